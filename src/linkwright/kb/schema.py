"""The arrays of a KB. docs/architecture.md explains them; a change here needs a new FORMAT once one is released."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from linkwright.kernels import Array, formula, helper
from linkwright.results import TYPES

FORMAT = 1

# Caps, which bound the size of a KB and the time that a mention takes.
MAX_SENSES = 48
MAX_NEIGHBOURS = 96
MAX_TELLING_WORDS = 48
PARAGRAPH_REACH = 12  # a link co-occurs with this many on each side, so a long paragraph takes linear time

ENOUGH_WORDS = 200_000  # of prose, to tell ordinary words by; a KB with fewer borrows them from wordfreq
IMAGINED_PAGES = 50_000  # and imagines a wiki the size of the one that the generic model learnt from

OTHER, PERSON, ORGANISATION, PLACE, WORK, EVENT = range(len(TYPES))

ENTITY = np.dtype(
    [
        ("lists", np.int64),  # where its title words, bracketed words, neighbours and telling words start, in turn
        ("record", np.int64),
        ("links", np.int32),
        ("mention_probability", np.float32),
        ("initials", np.int32),  # the name that its title's initials spell, or 0
        ("title_words", np.uint8),
        ("bracket_words", np.uint8),
        ("neighbours", np.uint8),
        ("telling_words", np.uint8),
        ("type", np.uint8),
        ("flags", np.uint8),
        ("proper", np.uint8),  # out of 255, how surely it is a name and not a common concept
    ],
    align=True,
)
HAS_PAGE, HAS_ROW, ON_WIKI, ADDED, REMOVED = (1 << bit for bit in range(5))
PROPER_FROM = 192  # an entity whose `proper` is lower is linked only with `concepts`

# Every word has a row too, even with no senses. Row 0 stands for any unknown word.
NAME = np.dtype(
    [
        ("senses", np.uint32),
        ("seen", np.int32, 3),  # pages whose prose has it, for each form in text.keys
        ("linked", np.int32, 2),  # pages whose prose links it, without a capital and with one
        ("common", np.uint16),  # its row in `contexts`, or 0 for a rare word
        ("sense_count", np.uint8),
        ("joints", np.uint8),  # the punctuation that it may hold
        ("tail", np.uint8),  # the character that it usually ends with, as in "Inc." and "Yahoo!"
        ("flags", np.uint8),
        ("given", np.uint8),  # out of 255, the share of the titles starting with it that are people
        ("surname", np.uint8),  # and of those ending with it
    ],
    align=True,
)
STOP_WORD, DATE_WORD, COMPANY_SUFFIX, HONORIFIC, REGION, ENDS_POSSESSIVE = (1 << bit for bit in range(6))
CONTINUES = 1 << 6  # on tokens only: a longer name starts so
_UNSEEN_LINK_RATE = 0.3  # of a name that no page holds; it counts as one page in any other name's rate

# A name's senses lie together, the most linked first. One with no sources has been removed.
SENSE = np.dtype(
    [
        ("entity", np.int32),
        ("links", np.int32),
        ("lower", np.int32),  # of the links, those written with no capital
        ("upper", np.uint16),  # and those in capitals only
        ("sources", np.uint8),
        ("form", np.uint8),  # how its title, redirect or alias is written
    ],
    align=True,
)
SOURCES = ("title", "bracketed title", "redirect", "alias", "anchor", "disambiguation", "bold", "shortened")
BY_TITLE, BY_BRACKETED, BY_REDIRECT, BY_ALIAS = (1 << bit for bit in range(4))
BY_ANCHOR, BY_DISAMBIGUATION, BY_BOLD, BY_SHORTENING = (1 << bit for bit in range(4, len(SOURCES)))
BY_LABEL = BY_TITLE | BY_BRACKETED | BY_REDIRECT | BY_ALIAS
BY_ANY = 0xFF

# For a common word, the log-odds that it adds to each type for a link just after it, and for one just before it.
# The last column is for there being a link at all.
CONTEXT = np.dtype([("before", np.float32, len(TYPES) + 1), ("after", np.float32, len(TYPES) + 1)])

# A neighbour or a telling word is one number: its row, whether it is on the entity's own page, and a rounded count.
ITEM_SHIFT, OWN_PAGE, COUNT_MASK = 5, 16, 15
COUNTS = np.array([0, 1, 2, 3, 4, 5, 6, 8, 12, 18, 30, 60, 150, 500, 2000, 10000], np.int32)
MAX_ROWS = 1 << 32 - ITEM_SHIFT


class Arrays(NamedTuple):
    """What kernels take. The two `added` tables hold the keys that `add` brought."""

    characters: Array
    name_slots: Array
    added_name_slots: Array
    names: Array
    senses: Array
    contexts: Array
    id_slots: Array
    added_id_slots: Array
    entities: Array
    lists: Array
    records: Array


DTYPES: dict[str, np.dtype[Any]] = {
    "characters": np.dtype(np.int64),
    "name_slots": np.dtype(np.uint64),
    "added_name_slots": np.dtype(np.uint64),
    "names": NAME,
    "senses": SENSE,
    "contexts": CONTEXT,
    "id_slots": np.dtype(np.uint64),
    "added_id_slots": np.dtype(np.uint64),
    "entities": ENTITY,
    "lists": np.dtype(np.uint32),
    "records": np.dtype(np.uint8),
}


def counted_pages(counts: Mapping[str, int]) -> int:
    """The pages that a name's `seen` and `linked` are out of."""
    return max(int(counts["articles"]), 1) if counts["sampled_words"] >= ENOUGH_WORDS else IMAGINED_PAGES


@helper
def count_code(count: int) -> int:
    code = 0
    while code < COUNT_MASK and COUNTS[code + 1] <= count:
        code += 1
    return code


@helper
def neighbours_start(entity: Any) -> int:
    return int(entity["lists"] + entity["title_words"] + entity["bracket_words"])


@helper
def capital_share(name: Any) -> float:
    """How often a name has a capital inside a sentence. One that prose never holds is taken to have one."""
    capital = name["seen"][1] + name["seen"][2]
    return float((capital + 0.8) / (capital + name["seen"][0] + 1.0))


@helper
def link_rate(name: Any) -> float:
    """Of the pages that hold a name in any case, the share that link it."""
    seen = name["seen"][0] + name["seen"][1] + name["seen"][2]
    return float(min((name["linked"][0] + name["linked"][1] + _UNSEEN_LINK_RATE) / (seen + 1.0), 1.0))


@helper
def capital_link_rate(name: Any) -> float:
    """The same for the pages that hold it with a capital."""
    return float(min((name["linked"][1] + _UNSEEN_LINK_RATE) / (name["seen"][1] + name["seen"][2] + 1.0), 1.0))


@formula
def fame_bonus(entity: Any, entities: int) -> Any:
    """The links that a surname is worth for its owner's fame, since news drops the first name that a wiki links.

    Entities are in the order of their links, so the row tells the fame.
    """
    return np.minimum(entities / 100 / (entity + 10), 20.0)

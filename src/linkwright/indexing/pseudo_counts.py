"""The counts that a wiki would have given, for entities that come from a table and words that no text shows."""

import numpy as np

from linkwright.arrays import owners_of, ranges
from linkwright.indexing.vocabulary import ENOUGH_WORDS, borrowed_words
from linkwright.indexing.workspace import Workspace
from linkwright.kb import schema, slots
from linkwright.kb.files import save_arrays
from linkwright.kernels import Array
from linkwright.text.keys import IN_LOWER, IN_TITLE, IN_UPPER, phrases
from linkwright.text.tokens import Text, tokenize_text

# The imagined wiki is the size of the one that the generic model learnt from.
PAGES, WORDS_PER_PAGE = 50_000, 300
USUAL_LINKS = 40  # of an entity with no weight, or of the median one
_LINKED_SHARE = 0.75  # of the pages that hold a name, those that link it
MENTION_PROBABILITY = _LINKED_SHARE / 2
WEIGHTS = "weights"  # a file in the KB: the links that a weight of 1 stands for, which `add` needs
# The share of an entity's links that each kind of name gets.
_SHARES = {
    schema.BY_TITLE: 1.0,
    schema.BY_BRACKETED: 1.0,
    schema.BY_ALIAS: 0.5,
    schema.BY_REDIRECT: 0.2,
    schema.BY_SHORTENING: 0.04,
}
LINK_SHARES = [max((share for by, share in _SHARES.items() if sources & by), default=0) for sources in range(256)]
# A word may be this many times more frequent than its entity's links explain before it is taken for an ordinary word.
_NAME_ALLOWANCE = 1.5


def add_pseudo_counts(work: Workspace, kb: schema.Arrays, weights: Array) -> None:
    weighed = ~np.isnan(weights)
    # Beside real links a weight is a count of them. Alone, weights have any scale.
    usual = float(np.median(weights[weights > 0])) if (weights > 0).any() and not work.counts["links"] else USUAL_LINKS
    save_arrays(work.kb / f"{WEIGHTS}.npz", {"links_per_unit": np.array(USUAL_LINKS / usual)})
    links = imagined_links(weights, USUAL_LINKS / usual)
    # With pages to count, a row that nothing links to is obscure, unless its weight says otherwise.
    unknown = (kb.entities["flags"] & schema.HAS_ROW != 0) & (kb.entities["flags"] & schema.ON_WIKI == 0)
    few_rows = work.counts["articles"] == 0 or unknown.sum() < work.counts["links"] / USUAL_LINKS / 100
    imagined = (kb.entities["links"] == 0) & (weighed | (work.counts["articles"] == 0) | (unknown & few_rows))
    if imagined.any():
        give_links(kb, np.flatnonzero(kb.names["sense_count"]), np.where(imagined, links, 0))
    if work.counts["articles"] == 0:
        kb.names["linked"][:] = 0
        kb.names["seen"][:] = 0
        _see_linked_names(kb, np.flatnonzero(kb.names["sense_count"]), kb.senses["links"], kb.senses["lower"])
    if work.counts["sampled_words"] < ENOUGH_WORDS:
        work.counts["counted_pages"] = PAGES
        _see_ordinary_words(kb, work.site["language"])


def imagined_links(weights: Array, links_per_unit: float) -> Array:
    return np.where(np.isnan(weights), USUAL_LINKS, np.clip(weights * links_per_unit, 1, PAGES))


def see_names(names: Array, rows: Array, forms: Array, links: Array) -> None:
    """Count the pages that some links would be on."""
    np.add.at(names["seen"], (rows, forms), links.astype(np.int32))
    np.add.at(names["linked"], (rows, np.minimum(forms, 1)), np.round(links * _LINKED_SHARE).astype(np.int32))


def see_words(kb: schema.Arrays, names: Text, pages: Array) -> Array:
    """Count the words that stand only inside names as those write them, and return their rows."""
    tokens = tokenize_text(names, kb.characters)
    words = phrases(tokens.rows, np.arange(len(tokens.rows)), np.arange(len(tokens.rows)) + 1)
    rows = slots.find_all(kb.name_slots, kb.added_name_slots, words["key"]) & slots.ROW
    inner = (rows > 0) & (kb.names["sense_count"][rows] == 0)
    np.add.at(
        kb.names["seen"], (rows[inner], words["form"][inner]), pages[owners_of(tokens.bounds)[inner]].astype(np.int32)
    )
    seen: Array = rows[inner]
    return seen


def give_links(kb: schema.Arrays, names: Array, entity_links: Array) -> None:
    """Share each entity's imagined links out among its names, and count the pages that they would be on."""
    shares = np.array(LINK_SHARES)
    links = np.round(entity_links[kb.senses["entity"]] * shares[kb.senses["sources"]]).astype(np.int32)
    lower = np.where(kb.senses["form"] == IN_LOWER, links, 0)
    kb.senses["links"] += links
    kb.senses["lower"] += lower
    kb.senses["upper"] += np.where(kb.senses["form"] == IN_UPPER, np.minimum(links, 30_000), 0).astype(np.uint16)
    kb.entities["links"] += entity_links.astype(np.int32)
    kb.entities["mention_probability"][entity_links > 0] = MENTION_PROBABILITY
    _see_linked_names(kb, names, links, lower)
    at, owners = _senses_of(kb, names)
    kb.senses[at] = kb.senses[at[np.lexsort((-kb.senses["links"][at], owners))]]


def _senses_of(kb: schema.Arrays, names: Array) -> tuple[Array, Array]:
    counts = kb.names["sense_count"][names]
    return ranges(kb.names["senses"][names].astype(np.int64), counts), np.repeat(np.arange(len(names)), counts)


def _see_linked_names(kb: schema.Arrays, names: Array, links: Array, lower: Array) -> None:
    at, owners = _senses_of(kb, names)
    upper = np.minimum(kb.senses["upper"], links - lower)
    for form, counts in ((IN_LOWER, lower), (IN_TITLE, links - lower - upper), (IN_UPPER, upper)):
        see_names(kb.names, names, np.full(len(names), form), np.bincount(owners, counts[at], len(names)))


def _see_ordinary_words(kb: schema.Arrays, language: str) -> None:
    borrowed = borrowed_words(language, kb.characters)
    rows = slots.find_all(kb.name_slots, kb.added_name_slots, borrowed.keys) & slots.ROW
    pages = PAGES * -np.expm1(-WORDS_PER_PAGE * borrowed.shares)
    seen = kb.names["seen"][rows]
    as_a_name = _NAME_ALLOWANCE * (seen[:, IN_TITLE] + seen[:, IN_UPPER])
    kb.names["seen"][rows, IN_LOWER] += np.maximum(pages - as_a_name, 0).astype(np.int32)

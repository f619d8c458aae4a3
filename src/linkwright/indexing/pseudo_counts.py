"""The counts that a wiki would have given, for entities that come from a table and words that no text shows."""

import numpy as np

from linkwright.arrays import owners_of, ranges
from linkwright.indexing.columns import text_in
from linkwright.indexing.joining import TEXTS
from linkwright.indexing.name_notes import table_names
from linkwright.indexing.proper_words import proper_words
from linkwright.indexing.vocabulary import borrowed_words, word_frequencies
from linkwright.indexing.workspace import Workspace, batches_of
from linkwright.kb import schema
from linkwright.kb.files import save_arrays
from linkwright.kb.matcher import name_rows
from linkwright.kernels import Array
from linkwright.text.keys import IN_LOWER, IN_TITLE, IN_UPPER, keys_of, phrases, word_keys
from linkwright.text.tokens import LOWER, Text, tokenize_text

WORDS_PER_PAGE = 300  # of the imagined wiki
USUAL_LINKS = 20  # of an entity with no weight, or of the median one
_LEAST_LINKS = 2  # added to each entity where a source such as DBpedia has counted real ones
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
_LEAST_AS_A_WORD = 0.4  # of its uses, for a word of the dictionary, however famous its namesake ("turkey")
_FEW_ROWS = 1_000
_SAMPLE_BATCHES = 4  # of names and of descriptions, whose words are looked at


def add_pseudo_counts(work: Workspace, kb: schema.Arrays, weights: Array) -> None:
    # Beside real links a weight is a count of them. Alone, weights have any scale.
    usual = float(np.median(weights[weights > 0])) if (weights > 0).any() and not work.counts["links"] else USUAL_LINKS
    save_arrays(work.kb / f"{WEIGHTS}.npz", {"links_per_unit": np.array(USUAL_LINKS / usual)})
    links, weighed = imagined_links(weights, USUAL_LINKS / usual), ~np.isnan(weights)
    flags, own_names = kb.entities["flags"], _own_names(work, kb)
    own = np.zeros(len(flags), bool)
    own[kb.senses["entity"][_senses_of(kb, own_names)[0]]] = True
    own &= flags & (schema.HAS_ROW | schema.ON_WIKI) == schema.HAS_ROW
    named, is_small = np.flatnonzero(kb.names["sense_count"]), work.counts["sampled_words"] < schema.ENOUGH_WORDS
    if work.counts["articles"]:
        # A table whose rows mostly join pages describes the wiki, and its other rows are the long tail.
        own &= own.sum() < _FEW_ROWS or 2 * own.sum() > np.count_nonzero(flags & schema.HAS_ROW)
        _give_links(kb, np.where((kb.entities["links"] == 0) & (weighed | own), links, 0))
        # That a small wiki never links a name says nothing against it.
        _give_aliases_links(kb, named if is_small else own_names)
    else:
        links[~(weighed | own)] = max(USUAL_LINKS - work.counts["links"] / len(flags), _LEAST_LINKS)
        _see_linked_names(kb, named, kb.senses)
        _give_links(kb, links)
    if is_small:
        _see_everyday_words(work, kb)


def imagined_links(weights: Array, links_per_unit: float) -> Array:
    return np.where(np.isnan(weights), USUAL_LINKS, np.clip(weights * links_per_unit, 1, schema.IMAGINED_PAGES))


def see_names(names: Array, rows: Array, forms: Array, links: Array) -> None:
    """Count the pages that some links would be on."""
    np.add.at(names["seen"], (rows, forms), links.astype(np.int32))
    np.add.at(names["linked"], (rows, np.minimum(forms, 1)), np.round(links * _LINKED_SHARE).astype(np.int32))


def see_words(kb: schema.Arrays, names: Text, pages: Array) -> Array:
    """A word that stands only inside names is on as many pages as the best known of them. Returns those words."""
    tokens = tokenize_text(names, kb.characters)
    words = phrases(tokens.rows, np.arange(len(tokens.rows)), np.arange(len(tokens.rows)) + 1)
    rows = name_rows(kb, words["key"])
    inner = (rows > 0) & (kb.names["sense_count"][rows] == 0)
    seen: Array = rows[inner]
    np.maximum.at(
        kb.names["seen"], (seen, words["form"][inner]), pages[owners_of(tokens.bounds)[inner]].astype(np.int32)
    )
    return seen


def _senses_of(kb: schema.Arrays, names: Array) -> tuple[Array, Array]:
    counts = kb.names["sense_count"][names]
    return ranges(kb.names["senses"][names].astype(np.int64), counts), np.repeat(np.arange(len(names)), counts)


def _own_names(work: Workspace, kb: schema.Arrays) -> Array:
    tokens = tokenize_text(text_in(table_names(work)), kb.characters)
    return np.unique(name_rows(kb, phrases(tokens.rows, tokens.bounds[:-1], tokens.bounds[1:])["key"]))


def _give_links(kb: schema.Arrays, entity_links: Array) -> None:
    """Share each entity's imagined links out among its names."""
    if entity_links.any():
        kb.entities["links"] += entity_links.astype(np.int32)
        kb.entities["mention_probability"][entity_links > 0] = MENTION_PROBABILITY
        links = entity_links[kb.senses["entity"]] * np.array(LINK_SHARES)[kb.senses["sources"]]
        _add_links(kb, np.flatnonzero(kb.names["sense_count"]), links)


def _give_aliases_links(kb: schema.Arrays, names: Array) -> None:
    """For the aliases that other sources give to pages, where the wiki never links them."""
    at, _ = _senses_of(kb, names[kb.names["linked"][names].sum(axis=1) == 0])
    at = at[(kb.senses["sources"][at] & schema.BY_ALIAS != 0) & (kb.senses["links"][at] == 0)]
    if len(at):
        links = np.zeros(len(kb.senses))
        links[at] = USUAL_LINKS * _SHARES[schema.BY_ALIAS]
        _add_links(kb, names, links)


def _add_links(kb: schema.Arrays, names: Array, links: Array) -> None:
    more = np.zeros(len(links), schema.SENSE)
    more["links"] = np.round(links)
    more["lower"] = more["links"] * (kb.senses["form"] == IN_LOWER)
    more["upper"] = np.minimum(more["links"], 0xFFFF - kb.senses["upper"]) * (kb.senses["form"] == IN_UPPER)
    for column in ("links", "lower", "upper"):
        kb.senses[column] += more[column]
    _see_linked_names(kb, names, more)
    at, owners = _senses_of(kb, names)
    kb.senses[at] = kb.senses[at[np.lexsort((-kb.senses["links"][at], owners))]]


def _see_linked_names(kb: schema.Arrays, names: Array, senses: Array) -> None:
    at, owners = _senses_of(kb, names)
    links, lower, upper = (senses[column][at] for column in ("links", "lower", "upper"))
    for form, counts in ((IN_LOWER, lower), (IN_TITLE, links - lower - upper), (IN_UPPER, upper)):
        see_names(kb.names, names, np.full(len(names), form), np.bincount(owners, counts, len(names)))


def _see_everyday_words(work: Workspace, kb: schema.Arrays) -> None:
    """Count a word's everyday uses in lower case, as far as they are not uses of a name."""
    in_names, described = np.zeros(len(kb.names), bool), np.zeros(len(kb.names), bool)
    done = 0
    for _, batch in zip(range(_SAMPLE_BATCHES), batches_of(work.scratch("entity.parquet"), ["title"]), strict=False):
        in_names[see_words(kb, text_in(batch["title"]), kb.entities["links"][done : (done := done + len(batch))])] = (
            True
        )
    for _, batch in zip(range(_SAMPLE_BATCHES), batches_of(work.pages / TEXTS, ["text"]), strict=False):
        tokens = tokenize_text(text_in(batch["text"]), kb.characters).rows
        described[name_rows(kb, word_keys(tokens[tokens["shape"] == LOWER]))] = True
    is_name, is_proper = kb.names["sense_count"] > 0, np.zeros(len(kb.names), bool)
    language = work.site["language"]
    proper, unlisted = (
        name_rows(kb, keys_of(words, kb.characters)) for words in proper_words(word_frequencies(language), language)
    )
    is_proper[proper], is_proper[unlisted] = True, (in_names | is_name)[unlisted]
    borrowed = borrowed_words(language, kb.characters)
    rows, pages = name_rows(kb, borrowed.keys), schema.IMAGINED_PAGES * -np.expm1(-WORDS_PER_PAGE * borrowed.shares)
    seen = kb.names["seen"][rows]
    # Where the dictionary calls a word ordinary, only an entity's unusual weight speaks against that.
    usual = USUAL_LINKS * (bool(len(proper)) & ~is_proper[rows])
    as_a_name = _NAME_ALLOWANCE * np.maximum(seen[:, IN_TITLE] + seen[:, IN_UPPER] - usual, 0) * ~described[rows]
    forms = np.where(is_proper[rows] & ~described[rows], IN_TITLE, IN_LOWER)
    at, owners = _senses_of(kb, rows)
    # A listed name is taken to mean its entity wherever it stands, but a surname is many people's.
    listed = np.bincount(owners, kb.senses["sources"][at] & schema.BY_LABEL != 0, len(rows)) > 0
    more = np.maximum(pages - as_a_name, _LEAST_AS_A_WORD * pages * (usual > 0)) * ~(listed & (forms == IN_TITLE))
    kb.names["seen"][rows, forms] += more.astype(np.int32)

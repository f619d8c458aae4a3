"""What linking needs of an entity's title: its words, its initials, and whether it is a name or a common concept."""

import numpy as np

from linkwright.arrays import ranges
from linkwright.indexing.bags import Lists
from linkwright.indexing.title_types import count_in, cut_before
from linkwright.kb import schema
from linkwright.kb.matcher import look_up_words, name_rows
from linkwright.kernels import Array, tight_kernel
from linkwright.text.characters import OPEN
from linkwright.text.keys import MAX_WORDS, initials_key
from linkwright.text.tokens import LOWER, MIXED, NUMBER, Text, tokenize_text

_TITLE_WEIGHT = 1.5  # the title's evidence counts as this many links


def describe_titles(kb: schema.Arrays, rows: Array, titles: Text, prose_links: Array, typed: Array) -> Lists:
    """Fill in the entities' rows, and return their title words."""
    tokens = tokenize_text(titles, kb.characters)
    look_up_words(kb, tokens.rows)
    firsts = tokens.bounds[:-1]
    ends = np.minimum(tokens.bounds[1:], firsts + 2 * MAX_WORDS)
    cuts = cut_before(tokens, OPEN, ends)
    rows["title_words"], rows["bracket_words"] = cuts - firsts, ends - cuts
    keys = np.empty(len(rows), np.uint64)
    _initials(titles.chars, tokens.rows, firsts, cuts, kb.characters, keys)
    rows["initials"] = np.where(keys, name_rows(kb, keys), 0)
    if len(tokens.rows):
        by_title = _proper_by_title(tokens.rows, firsts, cuts, rows, typed)
        capital, lower = prose_links.T
        # A concept may hold a name ("Roman emperor"), so a link's capital says little when the title is unsure.
        capital = capital * np.where(by_title < 0.2, 0.02 + 0.98 * (cuts - firsts == 1), 1)
        proper = (capital + _TITLE_WEIGHT * by_title) / (capital + lower + _TITLE_WEIGHT)
        dated = count_in(
            (tokens.rows["shape"] == NUMBER) | (tokens.rows["flags"] & schema.DATE_WORD != 0), firsts, ends
        )
        rows["proper"] = 255 * np.where(dated == ends - firsts, 0, proper)
    rows["proper"][rows["flags"] & schema.ON_WIKI == 0] |= schema.PROPER_FROM  # what a user lists, they want found
    return Lists(ends - firsts, tokens.rows["word"][ranges(firsts, ends - firsts)].astype(np.uint32))


def _proper_by_title(tokens: Array, firsts: Array, cuts: Array, rows: Array, typed: Array) -> Array:
    """A title's first capital tells nothing, but its last word's case does, and so does how prose writes that word."""
    last = tokens[np.maximum(cuts - 1, 0)]
    later_capitals = count_in(tokens["shape"] <= MIXED, np.minimum(firsts + 1, cuts), cuts) > 0
    named_first = (tokens["capital"][np.minimum(firsts, len(tokens) - 1)] > 215) & (cuts - firsts > 2)
    named_type = typed & (rows["type"] != schema.OTHER)
    usual = np.where(last["shape"] <= MIXED, last["capital"] / 255, 0.8)
    one_word = np.where(named_type, 0.95, np.where(rows["bracket_words"] > 0, 0.5 + usual / 2, usual))
    several = np.where(
        last["shape"] == LOWER, np.where(named_type, 0.8, np.where(later_capitals | named_first, 0.45, 0.1)), 0.9
    )
    return np.where(cuts - firsts > 1, several, one_word)


@tight_kernel
def _initials(chars: Array, tokens: Array, firsts: Array, lasts: Array, table: Array, keys: Array) -> None:
    for title in range(len(keys)):
        keys[title] = initials_key(chars, tokens, firsts[title], lasts[title], table, False)

"""The parts of a title, and a type for an entity that has only a title, from the titles that have one."""

from typing import NamedTuple

import numpy as np

from linkwright.kb.schema import OTHER, PERSON
from linkwright.kernels import Array
from linkwright.results import TYPES
from linkwright.text.characters import COMMA, OPEN, SPACE
from linkwright.text.keys import phrases
from linkwright.text.tokens import MIXED, NUMBER, Tokens

_SURE = 0.8
_GUESSED_AT_ONCE = 100_000
_SMOOTHING = 1.5  # so that one titled example decides nothing


class TitleWords(NamedTuple):
    first: Array
    last: Array
    qualifier: Array  # what is in brackets or after a comma; 0 where there is none
    shape: Array


class Roles(NamedTuple):
    """For the words that start or end titles: the share of those that are people, out of 255."""

    first_keys: Array
    given: Array
    last_keys: Array
    surname: Array


def cut_before(tokens: Tokens, gap: int, ends: Array | None = None) -> Array:
    """For each text, its first token after such a gap and a space, or else its end."""
    ends = tokens.bounds[1:] if ends is None else ends
    marked = np.append(np.flatnonzero(tokens.rows["gap"] & (gap | SPACE) == gap | SPACE), len(tokens.rows))
    cuts: Array = np.minimum(marked[np.minimum(np.searchsorted(marked, tokens.bounds[:-1] + 1), len(marked) - 1)], ends)
    return cuts


def count_in(flags: Array, firsts: Array, lasts: Array) -> Array:
    """How many tokens of each range are flagged."""
    totals = np.concatenate(([0], np.cumsum(flags, dtype=np.int32)))
    counts: Array = totals[lasts] - totals[firsts]
    return counts


def title_words(tokens: Tokens) -> TitleWords:
    firsts, ends = tokens.bounds[:-1], tokens.bounds[1:]
    cuts = cut_before(tokens, COMMA, cut_before(tokens, OPEN))
    small = count_in(tokens.rows["shape"] > MIXED, firsts, cuts) > 0
    numbered = count_in(tokens.rows["shape"] == NUMBER, firsts, cuts) > 0
    first, last, qualifier = (
        phrases(tokens.rows, start, end)["key"].copy()
        for start, end in (
            (firsts, np.minimum(firsts + 1, cuts)),
            (np.maximum(cuts - 1, firsts), cuts),
            (np.maximum(ends - 1, cuts), ends),
        )
    )
    return TitleWords(first, last, qualifier, np.minimum(cuts - firsts, 4) + 5 * (small.astype(np.int64) + numbered))


def guess_types(words: TitleWords, types: Array, typed: Array) -> Roles:
    """Fill in `types` where naive Bayes over a title's words and shape is sure."""
    prior = (np.bincount(types[typed], minlength=len(TYPES)) + 1) / (typed.sum() + len(TYPES))
    roles, evidence = [], []
    for keys in _clues(words, typed):
        known, places = np.unique(keys, return_inverse=True)
        cells = np.bincount(places * len(TYPES) + types[typed], minlength=len(known) * len(TYPES))
        counts = cells.reshape(-1, len(TYPES))
        totals = counts.sum(axis=1, keepdims=True) + _SMOOTHING
        roles += [known, (255 * counts[:, PERSON] / totals[:, 0]).astype(np.uint8)]
        evidence.append((known, ((counts + _SMOOTHING * prior) / totals / prior).astype(np.float32)))
    untyped = np.flatnonzero(~typed)
    for rows in np.array_split(untyped, len(untyped) // _GUESSED_AT_ONCE + 1):
        odds = np.tile(prior.astype(np.float32), (len(rows), 1))
        for keys, (known, ratios) in zip(_clues(words, rows), evidence, strict=True):
            if len(known):
                at = np.minimum(np.searchsorted(known, keys), len(known) - 1)
                met = (known[at] == keys) & (keys != 0)
                odds[met] *= ratios[at[met]]
        types[rows] = np.where(odds.max(axis=1) > _SURE * odds.sum(axis=1), odds.argmax(axis=1), OTHER)
    return Roles(*roles[:4])


def _clues(words: TitleWords, rows: Array) -> tuple[Array, ...]:
    first, last, qualifier, shape = (column[rows] for column in words)
    several_words = shape % 5 > 1
    return first * several_words, last * several_words, qualifier, shape

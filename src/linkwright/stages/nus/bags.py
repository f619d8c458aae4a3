"""What a text holds, as one sorted bag of case-sensitive keys: its words, named entities, countries and cities."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linkwright.arrays import owners_of
from linkwright.kb import slots
from linkwright.kernels import Array, helper, tight_kernel
from linkwright.text.characters import BARRIER, COMMA, PARAGRAPH
from linkwright.text.keys import NO_WORDS, extended, phrases, prefix_keys, word_keys
from linkwright.text.tokens import (
    EMPTY_KEY,
    MIXED,
    POSSESSIVE,
    Text,
    Tokens,
    text_of,
    tokenize_text,
    with_letter,
)

# A key's top two bits are its kind.
WORD, NAME, COUNTRY, CITY = KINDS = range(4)
KIND_SHIFT = 30
STATE = 4  # in the gazetteer only, so that New Mexico is not taken for Mexico
_MOST_COUNTED = np.iinfo(np.uint16).max


class Bags(NamedTuple):
    keys: Array
    counts: Array
    bounds: Array


def as_spelt(text: Text, tokens: Tokens) -> Tokens:
    """The same tokens, with keys that tell case and accents apart."""
    rows = tokens.rows.copy()
    _respell(text.chars, rows)
    return Tokens(rows, tokens.bounds)


def spelt_tokens(texts: Sequence[str], characters: Array) -> Tokens:
    text = text_of(texts)
    return as_spelt(text, tokenize_text(text, characters))


def gazetteer_of(places: Mapping[int, Sequence[str]], characters: Array) -> Array:
    """A table from names to their kinds. A name of several kinds keeps the first."""
    tokens = spelt_tokens([name for names in places.values() for name in names], characters)
    values = np.full(len(tokens.rows), slots.LONGER, np.int32)
    kinds = np.repeat(list(places), [len(names) for names in places.values()])
    worded = np.diff(tokens.bounds) > 0
    values[tokens.bounds[1:][worded] - 1] = kinds[worded]
    table = slots.empty_slots(2 * len(values))
    slots.insert(table, prefix_keys(tokens), values)
    return table


def short_keys(keys: Array, kind: int | Array) -> Array:
    shortened: Array = (keys >> np.uint64(64 - KIND_SHIFT)).astype(np.int64) | np.int64(kind) << KIND_SHIFT
    return shortened


def bags_of(spelt: Tokens, gazetteer: Array, names: Array | None = None) -> Bags:
    """`names` are the named entities, each with its `first` and `last` token."""
    owners = owners_of(spelt.bounds).astype(np.int64) << 32
    kinds, places = np.zeros(len(owners), np.int64), np.empty(len(owners), np.uint64)
    _find_places(gazetteer, spelt.rows, kinds, places)
    placed = np.flatnonzero((kinds == COUNTRY) | (kinds == CITY))
    words = (owners | short_keys(word_keys(spelt.rows), WORD))[spelt.rows["shape"] != POSSESSIVE]
    items = [words, owners[placed] | short_keys(places[placed], kinds[placed])]
    if names is not None:
        names = names[names["last"] > names["first"]]
        keys = phrases(spelt.rows, names["first"], names["last"])["key"]
        items.append(owners[names["first"]] | short_keys(keys, NAME))
    distinct, counts = np.unique(np.concatenate(items), return_counts=True)
    bounds = np.searchsorted(distinct, np.arange(len(spelt.bounds)) << 32)
    return Bags(distinct.astype(np.uint32), np.minimum(counts, _MOST_COUNTED).astype(np.uint16), bounds)


def sizes_of(bags: Bags) -> Array:
    """For each bag, its distinct keys of each kind."""
    cells = owners_of(bags.bounds).astype(np.int64) * len(KINDS) + (bags.keys >> KIND_SHIFT)
    return np.bincount(cells, minlength=(len(bags.bounds) - 1) * len(KINDS)).reshape(-1, len(KINDS))


def weights_of(bags: Bags, idf: Array) -> Array:
    """tf.idf for a word, and 0 for a key of another kind."""
    weights: Array = bags.counts * idf[bags.keys % len(idf)].astype(np.float64) * (bags.keys >> KIND_SHIFT == WORD)
    return weights


def norms_of(bags: Bags, idf: Array) -> Array:
    squares = np.bincount(owners_of(bags.bounds), weights_of(bags, idf) ** 2, len(bags.bounds) - 1)
    norms: Array = np.sqrt(squares)
    return norms


def overlaps(one: Bags, ones: Array, other: Bags, others: Array, idf: Array) -> tuple[Array, Array]:
    """For each pair of bags, the keys of each kind that both hold, and the product of their tf.idf vectors."""
    shared, products = np.zeros((len(ones), len(KINDS)), np.int64), np.zeros(len(ones))
    _overlaps(one, ones.astype(np.int64), other, others.astype(np.int64), idf, shared, products)
    return shared, products


@tight_kernel
def _respell(chars: Array, tokens: Array) -> None:
    for at in range(len(tokens)):
        token = tokens[at]
        key = tokens[at - 1]["key"] if token["shape"] == POSSESSIVE else EMPTY_KEY
        for place in range(token["start"], token["end"]):
            key = with_letter(key, chars[place])
        token["key"] = key


@tight_kernel
def _find_places(gazetteer: Array, tokens: Array, kinds: Array, keys: Array) -> None:
    """The longest name at each token that no earlier one covers."""
    reach = 0
    for first in range(len(tokens)):
        if first < reach or tokens[first]["shape"] > MIXED:
            continue
        key = NO_WORDS
        for at in range(first, len(tokens)):
            if at > first and tokens[at]["gap"] & (PARAGRAPH | BARRIER | COMMA):
                break
            key = extended(key, tokens[at]["key"])
            found = slots.find(gazetteer, gazetteer[:0], key)
            if found & slots.ROW:
                kinds[first], keys[first], reach = found & slots.ROW, key, at + 1
            if not found & slots.LONGER:
                break


@tight_kernel
def _overlaps(one: Bags, ones: Array, other: Bags, others: Array, idf: Array, shared: Array, products: Array) -> None:
    for pair in range(len(ones)):
        at, end = one.bounds[ones[pair]], one.bounds[ones[pair] + 1]
        place, stop = other.bounds[others[pair]], other.bounds[others[pair] + 1]
        while at < end and place < stop:
            key, rival = one.keys[at], other.keys[place]
            if key < rival:
                at = _seek(one.keys, at, end, rival)
            elif rival < key:
                place = _seek(other.keys, place, stop, key)
            else:
                shared[pair, key >> KIND_SHIFT] += 1
                if key >> KIND_SHIFT == WORD:
                    products[pair] += np.float64(idf[key % len(idf)]) ** 2 * one.counts[at] * other.counts[place]
                at, place = at + 1, place + 1


@helper
def _seek(keys: Array, at: int, end: int, key: int) -> int:
    """Skip keys below `key` in doubling steps, so that a long bag costs little beside a short one."""
    step = 1
    while at + step < end and keys[at + step] < key:
        at, step = at + step, 2 * step
    return at + 1

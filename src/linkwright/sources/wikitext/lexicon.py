"""What a wiki's namespaces, tags, templates and character entities mean, in a form that kernels can look up."""

import re
from collections.abc import Mapping
from functools import cache
from html.entities import html5
from typing import NamedTuple

import numpy as np

from linkwright.kernels import Array, helper
from linkwright.sources.wikitext import wordlists

# Constants are NumPy scalars throughout this package, since Numba compiles a callee again for each Python literal.
PREFIX, TAG, TEMPLATE, ENTITY, WORD = np.arange(1, 6)
UNKNOWN = np.int64(0)
# Meanings are negative, except that a positive one is the code point that a name stands for.
FILE, CATEGORY, LANGUAGE, ELSEWHERE = -np.arange(1, 5)
UNREAD_TAG, ASIDE_TAG, SPACING_TAG, NOWIKI_TAG = -np.arange(5, 9)
SHOWS_FIRST, SHOWS_LAST, MEASURE, RANGE, SHORT_DESCRIPTION, DISAMBIGUATION = -np.arange(9, 15)

_LONGEST_NAME = 100  # bytes
_MULTIPLIER, _HASH_MASK = 1_000_003, (1 << 62) - 1
_SLOTS = 1 << 14
_CASED_END = 0x2D00  # Latin, Greek, Cyrillic and Armenian lie below
_GEORGIAN = range(0x10D0, 0x1100)  # Unicode gives it capitals, which titles do not use
_FILE_KEY, _CATEGORY_KEY = 6, 14


def _capital(point: int) -> int:
    capital = chr(point).upper()
    return ord(capital) if len(capital) == 1 and point not in _GEORGIAN else point


CAPITALS = np.array([_capital(point) for point in range(_CASED_END)], np.int32)


class Dialect(NamedTuple):
    """What differs from one wiki to the next."""

    lexicon: Array  # an open hash table, each row a name's hash and its meaning
    capitalises: bool  # whether titles start with a capital


def dialect_of(namespaces: Mapping[int, str], capitalises: bool = True) -> Dialect:
    lexicon = _common_lexicon().copy()
    for key, name in namespaces.items():
        if name:
            _enter(lexicon, PREFIX, name, {_FILE_KEY: FILE, _CATEGORY_KEY: CATEGORY}.get(key, ELSEWHERE))
    return Dialect(lexicon, capitalises)


@cache
def _common_lexicon() -> Array:
    lexicon = np.zeros((_SLOTS, 2), np.int64)
    for group, names, meaning in [
        (PREFIX, wordlists.LANGUAGES, LANGUAGE),
        (PREFIX, wordlists.OTHER_WIKIS + wordlists.OTHER_NAMESPACES, ELSEWHERE),
        (PREFIX, wordlists.FILE_NAMESPACES, FILE),
        (PREFIX, "category", CATEGORY),
        (TAG, wordlists.UNREAD_TAGS, UNREAD_TAG),
        (TAG, wordlists.ASIDE_TAGS, ASIDE_TAG),
        (TAG, wordlists.SPACING_TAGS, SPACING_TAG),
        (TAG, "nowiki", NOWIKI_TAG),
        (TEMPLATE, wordlists.SHOWING_FIRST, SHOWS_FIRST),
        (TEMPLATE, wordlists.SHOWING_LAST, SHOWS_LAST),
        (TEMPLATE, wordlists.MEASURES, MEASURE),
        (TEMPLATE, wordlists.SHORT_DESCRIPTIONS, SHORT_DESCRIPTION),
        *((TEMPLATE, names, np.int64(ord(character))) for character, names in wordlists.CHARACTERS.items()),
        (WORD, wordlists.RANGE_WORDS, RANGE),
        (WORD, "disambig", DISAMBIGUATION),
        *((ENTITY, name[:-1], np.int64(ord(text[0]))) for name, text in html5.items() if name.endswith(";")),
    ]:
        for name in names.split():
            _enter(lexicon, group, name, meaning)
    return lexicon


def _enter(lexicon: Array, group: np.int64, name: str, meaning: np.int64) -> None:
    key = int(group)
    for point in map(ord, re.sub("[ _]", "", name)):
        key = (key * _MULTIPLIER + (point if group == ENTITY or point >= _CASED_END else _capital(point))) & _HASH_MASK
    slot = key % _SLOTS
    while lexicon[slot, 0] not in (0, key):
        slot = (slot + 1) % _SLOTS
    lexicon[slot] = key, meaning


@helper
def code_point(source: Array, at: int) -> tuple[int, int]:
    """The character that starts here, and where the next one does."""
    point = np.int64(source[at])
    if point < 0x80:
        return int(point), at + 1
    length = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
    point &= 0x7F >> length
    for following in range(at + 1, at + length):
        point = point << 6 | source[following] & 0x3F
    return int(point), at + length


@helper
def capital(point: int) -> int:
    return int(CAPITALS[point]) if point < _CASED_END else point


@helper
def meaning_of(lexicon: Array, group: np.int64, source: Array, start: int, end: int) -> np.int64:
    if end - start > _LONGEST_NAME:
        return UNKNOWN
    key = group
    while start < end:
        point, start = code_point(source, start)
        if point > ord(" ") and point != ord("_"):
            key = (key * _MULTIPLIER + (point if group == ENTITY else capital(point))) & _HASH_MASK
    slot = key & (_SLOTS - 1)
    while lexicon[slot, 0] != key and lexicon[slot, 0] != 0:
        slot = (slot + 1) & (_SLOTS - 1)
    return np.int64(lexicon[slot, 1])

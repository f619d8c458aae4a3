"""Tokens, the same for building and for linking. Each has a key that ignores case and accents."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.kernels import Array, helper, tight_kernel
from linkwright.text import characters as ch
from linkwright.text.characters import entry_of

TOKEN = np.dtype(
    [
        ("key", np.uint64),
        ("start", np.int32),
        ("end", np.int32),
        ("word", np.int32),  # its row among the KB's names, or 0; this and the three below come from the KB
        ("common", np.uint16),
        ("flags", np.uint8),
        ("capital", np.uint8),  # how often the word has a capital, out of 255
        ("gap", np.uint16),  # what precedes it
        ("shape", np.uint8),
        ("headline", np.uint8),  # how many of the sentence's ordinary words have a capital, out of 255
    ],
    align=True,
)
# Shapes. The first three hold a capital.
TITLE, UPPER, MIXED, LOWER, CASELESS, UNSPACED, NUMBER, SYMBOL, POSSESSIVE = range(9)

# FNV-1a, left unmixed so that a letter can be added to a key or taken off it.
EMPTY_KEY = np.uint64(0xCBF29CE484222325)
_PRIME = np.uint64(0x100000001B3)
_PRIME_INVERSE = np.uint64(pow(int(_PRIME), -1, 2**64))
_DOT, _BLANK, _HASH, _A, _D, _L, _N, _S = map(ord, ". #adlns")
_VOWELS = sum(1 << ord(letter) - _A for letter in "aeiouh")


class Text(NamedTuple):
    """Many texts end to end, as code points."""

    chars: Array
    bounds: Array


class Tokens(NamedTuple):
    rows: Array
    bounds: Array


def code_points(text: str) -> Array:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.int32)


def text_of(texts: Sequence[str]) -> Text:
    return Text(code_points("".join(texts)), bounds_of([len(text) for text in texts]))


def tokenize(chars: Array, starts: Array, ends: Array, table: Array) -> Tokens:
    """The tokens of each range of `chars`."""
    tokens = Tokens(np.empty(int((ends - starts).sum()), TOKEN), np.empty(len(starts) + 1, np.int64))
    count = _tokenize(chars, starts, ends, table, tokens.rows, tokens.bounds)
    return Tokens(tokens.rows[:count], tokens.bounds)


def tokenize_text(text: Text, table: Array) -> Tokens:
    return tokenize(text.chars, text.bounds[:-1], text.bounds[1:], table)


@helper
def with_letter(key: Any, code: int) -> Any:
    return (key ^ np.uint64(code)) * _PRIME


@helper
def without_letter(key: Any, code: int) -> Any:
    return (key * _PRIME_INVERSE) ^ np.uint64(code)


@helper
def with_entry(key: Any, entry: int) -> Any:
    """Add a character's folded form."""
    if entry >> 8:
        key = with_letter(key, entry >> 8 & 0xFFFFFF)
        if entry >> 32:
            key = with_letter(key, entry >> 32)
    return key


@helper
def _entry_at(chars: Array, at: int, end: int, table: Array) -> int:
    return entry_of(table, chars[at]) if at < end else ch.SEPARATOR


@helper
def _is_letter(chars: Array, at: int, end: int, table: Array) -> bool:
    return _entry_at(chars, at, end, table) & 0xFF <= ch.LETTER


@helper
def _is_possessive(chars: Array, at: int, end: int, table: Array) -> bool:
    return _entry_at(chars, at + 1, end, table) >> 8 == _S and not _is_letter(chars, at + 2, end, table)


@helper
def _is_elision(chars: Array, at: int, end: int, table: Array, letters: int) -> bool:
    """As in l'Italia and d'Espagne, where the name starts after the apostrophe."""
    before, after = entry_of(table, chars[at - 1]) >> 8, (_entry_at(chars, at + 1, end, table) >> 8) - _A
    return (before == _L or (before == _D and letters == 1)) and 0 <= after < 26 and _VOWELS >> after & 1 == 1


@helper
def _next_initial(chars: Array, at: int, end: int, table: Array) -> int:
    """Where the next letter of "U.S." or "J. K." is, given the place after a letter; else 0."""
    if at + 1 >= end or chars[at] != _DOT:
        return 0
    if _is_letter(chars, at + 1, end, table) and _entry_at(chars, at + 2, end, table) & 0xFF > ch.DIGIT:
        return at + 1
    spaced = at + 3 < end and chars[at + 1] == _BLANK and chars[at + 3] == _DOT
    same_case = entry_of(table, chars[at - 1]) & 0xFF == _entry_at(chars, at + 2, end, table) & 0xFF
    return at + 2 if spaced and same_case else 0


@helper
def _read_word(chars: Array, at: int, end: int, table: Array, token: Any) -> int:
    key, letters, capitals, dotted = EMPTY_KEY, 0, 0, False
    first = entry_of(table, chars[at]) & 0xFF
    while at < end:
        entry = entry_of(table, chars[at])
        kind = entry & 0xFF
        if kind <= ch.MARK:
            key = with_entry(key, entry)
            letters += kind != ch.MARK
            capitals += kind == ch.CAPITAL
            at += 1
        elif kind == ch.APOSTROPHE and _is_letter(chars, at + 1, end, table):
            if _is_possessive(chars, at, end, table) or _is_elision(chars, at, end, table, letters):
                break
            at += 1
        else:
            initial = _next_initial(chars, at, end, table) if letters == 1 or dotted else 0
            if initial == 0:
                break
            at, dotted = initial, True
    if dotted and at < end and chars[at] == _DOT:
        at += 1
    token["key"] = key
    if capitals == 0:
        token["shape"] = LOWER if first == ch.SMALL else CASELESS
    else:
        token["shape"] = UPPER if capitals == letters else TITLE if capitals == 1 and first == ch.CAPITAL else MIXED
    return at


@helper
def _read_run(chars: Array, at: int, end: int, table: Array, token: Any) -> int:
    """Digits, katakana, or one character of a script that has no spaces."""
    entry = entry_of(table, chars[at])
    kind, key = entry & 0xFF, EMPTY_KEY
    while True:
        key = with_entry(key, entry)
        at += 1
        entry = _entry_at(chars, at, end, table)
        if entry & 0xFF != ch.MARK and (entry & 0xFF != kind or kind == ch.IDEOGRAPH):
            break
    token["key"], token["shape"] = key, NUMBER if kind == ch.DIGIT else UNSPACED
    return at


@helper
def _finished_gap(gap: int, previous: Any) -> int:
    length = previous["end"] - previous["start"]
    if gap & ch.PERIOD and previous["shape"] < NUMBER and (length == 1 or (length == 2 and previous["shape"] == TITLE)):
        return gap ^ ch.PERIOD | ch.INITIAL  # "W." and "St." end no sentence
    if gap & (ch.STOP | ch.LINE | ch.BARRIER) or (gap & ch.PERIOD and gap != ch.PERIOD):
        return gap | ch.SENTENCE
    return gap


@tight_kernel
def _tokenize(chars: Array, starts: Array, ends: Array, table: Array, tokens: Array, bounds: Array) -> int:
    count = 0
    for text in range(len(starts)):
        bounds[text] = count
        at, end, gap = starts[text], ends[text], ch.PARAGRAPH | ch.SENTENCE
        while at < end:
            entry = entry_of(table, chars[at])
            kind = entry & 0xFF
            if kind in (ch.SEPARATOR, ch.MARK):
                gap |= entry >> 8 if kind == ch.SEPARATOR else 0
                at += 1
                continue
            token, start = tokens[count], at
            at += 1
            if kind <= ch.LETTER:
                at = _read_word(chars, start, end, table, token)
            elif kind <= ch.IDEOGRAPH:
                at = _read_run(chars, start, end, table, token)
            elif kind == ch.AMPERSAND:
                token["key"], token["shape"] = with_letter(with_letter(with_letter(EMPTY_KEY, _A), _N), _D), SYMBOL
            elif kind == ch.SIGN and gap == 0 and _entry_at(chars, at, end, table) & 0xFF > ch.IDEOGRAPH:
                token["key"], token["shape"] = with_letter(EMPTY_KEY, chars[start]), SYMBOL  # C++, C#
            elif kind == ch.APOSTROPHE and gap & ~ch.SPACE == 0 and _is_possessive(chars, start, end, table):
                # It carries the whole word's key, so that "McDonald's" and "mcdonalds" are one name.
                token["key"], token["shape"] = with_letter(tokens[count - 1]["key"], _S), POSSESSIVE
                at += 1
            else:
                if kind == ch.NEWLINE:
                    gap |= ch.PARAGRAPH if gap & ch.LINE else ch.LINE
                else:
                    gap |= ch.INITIAL if kind == ch.APOSTROPHE else ch.SIGIL if chars[start] == _HASH else ch.SLASH
                continue
            if gap != ch.SPACE and count > bounds[text]:
                gap = _finished_gap(gap, tokens[count - 1])
            token["start"], token["end"], token["gap"], token["headline"] = start, at, gap, 0
            count, gap = count + 1, 0
    bounds[len(starts)] = count
    return count

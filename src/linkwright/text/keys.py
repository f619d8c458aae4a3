"""A name's key: a hash of its tokens' keys, with no regard to the spaces and punctuation between them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from linkwright.kernels import Array, helper, tight_kernel
from linkwright.text.characters import HYPHEN, INITIAL, JOINTS, SPACE, entry_of
from linkwright.text.tokens import (
    EMPTY_KEY,
    LOWER,
    MIXED,
    NUMBER,
    POSSESSIVE,
    UPPER,
    Tokens,
    text_of,
    tokenize_text,
    with_entry,
)

MAX_WORDS = 20
NO_WORDS = np.uint64(0)
# How a name is written: with no capital, with some, or with nothing else.
IN_LOWER, IN_TITLE, IN_UPPER = range(3)
PHRASE = np.dtype([("key", np.uint64), ("form", np.uint8), ("joints", np.uint8), ("possessive", np.bool_)], align=True)


@helper
def extended(key: Any, token_key: Any) -> Any:
    mixed = (key + token_key) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(32))


@helper
def key_of(tokens: Array, first: int, last: int) -> Any:
    key = NO_WORDS
    for at in range(first, last):
        if at + 1 == last or tokens[at + 1]["shape"] != POSSESSIVE:
            key = extended(key, tokens[at]["key"])
    return key


@helper
def form_of(tokens: Array, first: int, last: int) -> int:
    capitals, small = 0, 0
    for at in range(first, last):
        shape = tokens[at]["shape"]
        capitals += shape <= MIXED
        small += shape <= LOWER and shape != UPPER
    return IN_LOWER if capitals == 0 else IN_TITLE if small else IN_UPPER


@helper
def initials_key(chars: Array, tokens: Array, first: int, last: int, table: Array, small_words: bool) -> Any:
    """The key of the abbreviation that the capitalised words spell, or all words; NO_WORDS if there are not two."""
    key, letters = EMPTY_KEY, 0
    for at in range(first, last):
        if tokens[at]["shape"] <= (LOWER if small_words else MIXED):
            key = with_entry(key, entry_of(table, chars[tokens[at]["start"]]))
            letters += 1
    return extended(NO_WORDS, key) if letters > 1 else NO_WORDS


@helper
def is_glued(tokens: Array, at: int) -> bool:
    """Whether a token and the one before it are parts of one written word, like "XR" and "200"."""
    shape, before = tokens[at]["shape"], tokens[at - 1]["shape"]
    return bool(
        tokens[at]["gap"] == 0 and (shape <= LOWER or shape == NUMBER) and (before <= LOWER or before == NUMBER)
    )


@helper
def is_joined(tokens: Array, at: int) -> bool:
    """Whether a token and the one before it could be words of one name."""
    gap = tokens[at]["gap"]
    return bool(gap in (0, SPACE, HYPHEN, INITIAL, INITIAL | SPACE))


def phrases(tokens: Array, firsts: Array, lasts: Array) -> Array:
    """The key and the spelling of each range of tokens."""
    rows = np.empty(len(firsts), PHRASE)
    _phrases(tokens, np.asarray(firsts, np.int64), np.asarray(lasts, np.int64), rows)
    return rows


def keys_of(names: Sequence[str], table: Array) -> Array:
    tokens = tokenize_text(text_of(names), table)
    return phrases(tokens.rows, tokens.bounds[:-1], tokens.bounds[1:])["key"].copy()


def prefix_keys(tokens: Tokens) -> Array:
    """For each token, the key of its text up to and including it."""
    keys = np.empty(len(tokens.rows), np.uint64)
    _prefix_keys(tokens.rows, tokens.bounds, keys)
    return keys


def word_keys(tokens: Array) -> Array:
    """The key that each token has as a name of one word."""
    return prefix_keys(Tokens(tokens, np.arange(len(tokens) + 1)))


@tight_kernel
def _phrases(tokens: Array, firsts: Array, lasts: Array, rows: Array) -> None:
    for at in range(len(rows)):
        row, first, last = rows[at], firsts[at], lasts[at]
        joints = 0
        for inner in range(first + 1, last):
            joints |= tokens[inner]["gap"]
        row["key"] = key_of(tokens, first, last)
        row["form"] = form_of(tokens, first, last)
        row["joints"] = joints & JOINTS
        row["possessive"] = last > first and tokens[last - 1]["shape"] == POSSESSIVE


@tight_kernel
def _prefix_keys(tokens: Array, bounds: Array, keys: Array) -> None:
    for text in range(len(bounds) - 1):
        key = before = NO_WORDS
        for at in range(bounds[text], bounds[text + 1]):
            if tokens[at]["shape"] != POSSESSIVE:
                before = key
            keys[at] = key = extended(before, tokens[at]["key"])

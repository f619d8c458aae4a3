"""Mentions as JSON Lines, written straight from the arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, filled
from linkwright.kb.records import ESCAPES, Pieces, pieces_of, put_piece
from linkwright.kernels import Array, helper, tight_kernel
from linkwright.text.tokens import Text

_SYNTAX = pieces_of(
    ['"mentions":[', ",", '{"start":', ',"end":', ',"text":"', '","entity":', "null", ',"score":', "}", "]}\n", "\\u"]
)
_OPEN, _COMMA, _START, _END, _TEXT, _ENTITY, _NULL, _SCORE, _CLOSE, _CLOSE_LINE, _UNICODE = range(11)
_ZERO, _POINT, _A = map(ord, "0.a")
_FRAME = 128  # bytes of a mention, beside its text and its pieces
_WIDEST_CHARACTER = 6  # bytes, as in \u001f


class _Parts(NamedTuple):
    syntax: Pieces
    escapes: Pieces
    heads: Pieces
    entities: Pieces
    extras: Pieces


def four_decimals(scores: Array) -> Array:
    """Rounded as `_write` rounds them, so that every form of an answer has the same score."""
    return np.floor(scores.astype(np.float64) * 10_000 + 0.5) / 10_000


def mention_lines(
    text: Text, links: Array, bounds: Array, heads: Sequence[bytes], entities: Pieces, extras: Pieces
) -> bytes:
    """A line for each head, with the links between its bounds."""
    if len(heads) != len(bounds) - 1:
        raise ValueError(f"there are {len(heads)} heads for {len(bounds) - 1} lines")
    joined = Pieces(np.frombuffer(bytearray().join(heads), np.uint8), bounds_of([len(head) for head in heads]))
    size = len(joined.utf8) + len(entities.utf8) + len(extras.utf8) + _FRAME * (len(links) + len(heads))
    size += _WIDEST_CHARACTER * int((links["end"] - links["start"]).sum())
    parts = _Parts(_SYNTAX, ESCAPES, joined, entities, extras)
    return filled(np.uint8, size, lambda out: _write(text, links, bounds, parts, out)).tobytes()


@helper
def _put_number(out: Array, at: int, number: int, least_digits: int) -> int:
    digits, rest = 1, number // 10
    while rest or digits < least_digits:
        digits, rest = digits + 1, rest // 10
    for place in range(digits - 1, -1, -1):
        out[at + place], number = _ZERO + number % 10, number // 10
    return at + digits


@helper
def _put_character(out: Array, at: int, code: int, parts: _Parts) -> int:
    if code < 0x80:
        if code >= 0x20 and code != 0x22 and code != 0x5C:
            out[at] = code
            return at + 1
        return put_piece(out, at, parts.escapes, code)
    if 0xD800 <= code < 0xE000:  # a lone surrogate has no UTF-8
        at = put_piece(out, at, parts.syntax, _UNICODE)
        for place in range(4):
            digit = code >> 12 - 4 * place & 15
            out[at + place] = _ZERO + digit if digit < 10 else _A + digit - 10
        return at + 4
    more = 1 if code < 0x800 else 2 if code < 0x10000 else 3
    out[at] = 0xFF80 >> more & 0xFF | code >> 6 * more
    for place in range(1, more + 1):
        out[at + place] = 0x80 | code >> 6 * (more - place) & 0x3F
    return at + more + 1


@tight_kernel
def _write(text: Text, links: Array, bounds: Array, parts: _Parts, out: Array) -> int:
    at, syntax = 0, parts.syntax
    for line in range(len(bounds) - 1):
        at = put_piece(out, put_piece(out, at, parts.heads, line), syntax, _OPEN)
        for place in range(bounds[line], bounds[line + 1]):
            link = links[place]
            offset = text.bounds[link["document"]]
            if place > bounds[line]:
                at = put_piece(out, at, syntax, _COMMA)
            at = _put_number(out, put_piece(out, at, syntax, _START), link["start"] - offset, 1)
            at = _put_number(out, put_piece(out, at, syntax, _END), link["end"] - offset, 1)
            at = put_piece(out, at, syntax, _TEXT)
            for character in range(link["start"], link["end"]):
                at = _put_character(out, at, text.chars[character], parts)
            at = put_piece(out, at, syntax, _ENTITY)
            at = put_piece(out, at, parts.entities, place) if link["entity"] >= 0 else put_piece(out, at, syntax, _NULL)
            score = int(max(np.float64(link["score"]), 0.0) * 10_000 + 0.5)
            at = _put_number(out, put_piece(out, at, syntax, _SCORE), score // 10_000, 1)
            out[at] = _POINT
            at = _put_number(out, at + 1, score % 10_000, 4)
            if len(parts.extras.bounds) > 1:
                at = put_piece(out, at, parts.extras, place)
            at = put_piece(out, at, syntax, _CLOSE)
        at = put_piece(out, at, syntax, _CLOSE_LINE)
    return at

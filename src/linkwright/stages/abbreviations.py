"""Schwartz and Hearst's (2003) test for "Long Form (ABBR)" and "ABBR (Long Form)"."""

from linkwright.kernels import Array, helper
from linkwright.text.characters import CLOSE, DIGIT, MARK, OPEN, PARAGRAPH, entry_of
from linkwright.text.keys import is_glued
from linkwright.text.tokens import MIXED, UPPER

_SHORTEST, _LONGEST = 2, 10  # characters of an abbreviation
_MOST_PIECES = 3  # its tokens, as in "W3C"


@helper
def is_beside_bracket(tokens: Array, first: int, last: int) -> bool:
    return bool(tokens[first]["gap"] & OPEN or (last < len(tokens) and tokens[last]["gap"] & OPEN))


@helper
def defined_abbreviation(table: Array, chars: Array, tokens: Array, first: int, last: int) -> tuple[int, int]:
    """The first and last tokens of the abbreviation that stands with these in brackets, or (0, 0)."""
    if last < len(tokens) and tokens[last]["gap"] & (OPEN | PARAGRAPH) == OPEN:
        end = last + 1
        while end < len(tokens) and end - last < _MOST_PIECES and is_glued(tokens, end):
            end += 1
        if _abbreviates(table, chars, tokens, last, end, first, last):
            return last, end
    closed = last == len(tokens) or tokens[last]["gap"] & (CLOSE | PARAGRAPH) != 0
    if closed and tokens[first]["gap"] & (OPEN | PARAGRAPH) == OPEN:
        begin = first - 1
        while first - begin < _MOST_PIECES and is_glued(tokens, begin):
            begin -= 1
        if _abbreviates(table, chars, tokens, begin, first, first, last):
            return begin, first
    return 0, 0


@helper
def _abbreviates(table: Array, chars: Array, tokens: Array, begin: int, end: int, first: int, last: int) -> bool:
    """Whether its letters lie in order in the long form, matched from the right, and both start alike."""
    start, stop, opening = tokens[begin]["start"], tokens[end - 1]["end"], tokens[first]["start"]
    if not (UPPER <= tokens[begin]["shape"] <= MIXED and _SHORTEST <= stop - start <= _LONGEST):
        return False
    at, letters = tokens[last - 1]["end"] - 1, 1
    for place in range(stop - 1, start, -1):
        entry = entry_of(table, chars[place])
        if entry & 0xFF <= DIGIT and entry & 0xFF != MARK:
            while at > opening and entry_of(table, chars[at]) >> 8 != entry >> 8:
                at -= 1
            if at <= opening:
                return False
            at, letters = at - 1, letters + 1
    alike = entry_of(table, chars[opening]) >> 8 == entry_of(table, chars[start]) >> 8
    return bool(alike and last - first <= min(letters + 5, 2 * letters))

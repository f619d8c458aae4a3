"""A run of tokens as a spot, with the bracket or the stop that belongs to its name."""

from typing import Any

from linkwright.kb.schema import COMPANY_SUFFIX, REGION, Arrays
from linkwright.kernels import Array, helper
from linkwright.text.characters import CLOSE, COMMA, OPEN, PARAGRAPH, SPACE
from linkwright.text.keys import form_of
from linkwright.text.tokens import MIXED, UPPER, Text

_DOT = ord(".")
_LONGEST_SHORT_FORM = 5  # characters, as in "Calif"


@helper
def place_spot(
    kb: Arrays, text: Text, tokens: Array, document: int, first: int, last: int, name: int, spot: Any
) -> bool:
    """Fill in a spot. It is no use, and this is false, if it would hold half a bracket."""
    chars, limit = text.chars, text.bounds[document + 1]
    end, depth = tokens[last - 1]["end"], 0
    for at in range(first + 1, last):
        gap = tokens[at]["gap"]
        depth += (gap & OPEN != 0) - (gap & CLOSE != 0)
        if depth < 0:
            return False
    if end < limit and depth == 1 and chars[end] == ord(")"):
        end, depth = end + 1, 0
    elif end < limit and _keeps_tail(kb, chars[end], tokens, last, name):
        end += 1
    spot["document"], spot["first"], spot["last"], spot["name"] = document, first, last, name
    spot["start"], spot["end"], spot["form"] = tokens[first]["start"], end, form_of(tokens, first, last)
    spot["variant"], spot["antecedent"], spot["candidates"], spot["count"] = 0, -1, 0, 0
    spot["score"], spot["nil"], spot["flags"], spot["varied"], spot["shortened"] = 0, 0, 0, 0, 0
    return depth == 0


@helper
def _keeps_tail(kb: Arrays, tail: int, tokens: Array, last: int, name: int) -> bool:
    """The stop of "Inc." and "Calif.", and the mark of "Yahoo!"."""
    word = tokens[last - 1]
    if last < len(tokens) and tokens[last]["gap"] & ~SPACE == 0:
        return False
    if name != 0 and kb.names[name]["tail"] == tail:
        return last == len(tokens) or tokens[last]["start"] > word["end"]
    short = word["flags"] & (COMPANY_SUFFIX | REGION) != 0 and word["end"] - word["start"] <= _LONGEST_SHORT_FORM
    return bool(tail == _DOT and short and word["shape"] != UPPER and _goes_on(tokens, last))


@helper
def _goes_on(tokens: Array, at: int) -> bool:
    """Whether the sentence plainly goes on, so that the stop before this token is not its end."""
    return bool(
        at < len(tokens)
        and not tokens[at]["gap"] & PARAGRAPH
        and (tokens[at]["shape"] > MIXED or tokens[at]["gap"] & (COMMA | OPEN))
    )

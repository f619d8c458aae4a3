"""Finds every name of the KB in a run of tokens."""

from typing import Any

import numpy as np

from linkwright.arrays import filled
from linkwright.kb.schema import CONTINUES, ENDS_POSSESSIVE, HONORIFIC, Arrays, capital_share
from linkwright.kb.slots import LONGER, ROW, find, home
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.text.characters import BARRIER, INITIAL, JOINTS, PARAGRAPH, PERIOD, SENTENCE, SPACE
from linkwright.text.keys import IN_LOWER, MAX_WORDS, NO_WORDS, extended, form_of, is_glued
from linkwright.text.tokens import LOWER, POSSESSIVE, SYMBOL, Tokens

MATCH = np.dtype([("first", np.int32), ("last", np.int32), ("name", np.int32), ("form", np.int32)])

# Floors for `match`: the least share of capitals that a name needs in the KB to be found in lower case.
EVERY_NAME, CAREFUL_TEXT, NO_LOWER_CASE = 0.0, 0.5, 2.0
_AHEAD = 12
_MOSTLY_LOWER = 100


def match(kb: Arrays, tokens: Tokens, floors: Array) -> tuple[Array, Array]:
    """The names in each text, overlapping ones too, by first token and then length; and the bounds of each text's.

    Under the floor CAREFUL_TEXT exactly, no name starts with two ordinary words in lower case, which halves the time.
    """
    bounds = np.empty(len(tokens.bounds), np.int64)
    guess = len(tokens.rows) * 2 + MAX_WORDS
    return filled(MATCH, guess, lambda rows: _match(kb, tokens.rows, tokens.bounds, floors, rows, bounds)), bounds


@helper
def find_name(kb: Arrays, key: Any) -> int:
    return find(kb.name_slots, kb.added_name_slots, key)


@helper
def describe_word(kb: Arrays, token: Any, found: int) -> None:
    word = kb.names[found & ROW]
    token["word"], token["common"], token["capital"] = found & ROW, word["common"], 255 * capital_share(word)
    token["flags"] = word["flags"] | (CONTINUES if found & LONGER else 0)


@tight_kernel
def look_up_words(kb: Arrays, tokens: Array) -> None:
    """Three passes in step, so that each finds in the cache what the one before asked for."""
    for at in range(-2 * _AHEAD, len(tokens)):
        if at + 2 * _AHEAD < len(tokens):
            prefetch(kb.name_slots, home(kb.name_slots, extended(NO_WORDS, tokens[at + 2 * _AHEAD]["key"])))
        if 0 <= at + _AHEAD < len(tokens):
            token = tokens[at + _AHEAD]
            token["word"] = find_name(kb, extended(NO_WORDS, token["key"]))
            prefetch(kb.names, token["word"] & ROW)
        if at >= 0:
            token = tokens[at]
            describe_word(kb, token, 0 if token["shape"] == POSSESSIVE else token["word"])
            if token["gap"] == PERIOD | SPACE | SENTENCE and tokens[at - 1]["flags"] & HONORIFIC:
                previous = tokens[at - 1]
                if previous["end"] - previous["start"] <= 4:  # "Gov." is short for something, and "mayor." is not
                    token["gap"] = INITIAL | SPACE


@helper
def _is_ordinary(token: Any) -> bool:
    return bool(token["shape"] == LOWER and token["capital"] < _MOSTLY_LOWER)


@helper
def _may_go_on(tokens: Array, first: int, floor: float) -> bool:
    return not (floor == CAREFUL_TEXT and _is_ordinary(tokens[first]) and _is_ordinary(tokens[first + 1]))


@tight_kernel
def _match(kb: Arrays, tokens: Array, token_bounds: Array, floors: Array, matches: Array, bounds: Array) -> int:
    count = 0
    for text in range(len(floors)):
        bounds[text] = count
        end, floor = token_bounds[text + 1], floors[text]
        for first in range(token_bounds[text], end):
            ahead = first + _AHEAD
            if ahead + 1 < end and _may_go_on(tokens, ahead, floor):
                pair = extended(extended(NO_WORDS, tokens[ahead]["key"]), tokens[ahead + 1]["key"])
                prefetch(kb.name_slots, home(kb.name_slots, pair))
                if floor == EVERY_NAME and ahead + 2 < end:  # then most pairs of words go on
                    prefetch(kb.name_slots, home(kb.name_slots, extended(pair, tokens[ahead + 2]["key"])))
            token = tokens[first]
            if token["shape"] >= SYMBOL or (token["gap"] == 0 and is_glued(tokens, first)):
                continue
            if count + MAX_WORDS > len(matches):
                return -1
            before, key = NO_WORDS, extended(NO_WORDS, token["key"])
            found, joints, last = token["word"] | (LONGER if token["flags"] & CONTINUES else 0), 0, first + 1
            while True:
                if found & ROW and not (last < end and is_glued(tokens, last)):
                    name, form = kb.names[found & ROW], form_of(tokens, first, last)
                    possessive = tokens[last - 1]["shape"] == POSSESSIVE and not name["flags"] & ENDS_POSSESSIVE
                    cased = form != IN_LOWER or floor == EVERY_NAME or capital_share(name) >= floor
                    if cased and not possessive and (joints == 0 or not joints & ~name["joints"]):
                        row = matches[count]
                        row["first"], row["last"], row["name"], row["form"] = first, last, found & ROW, form
                        count += 1
                if last == end or last - first == MAX_WORDS or tokens[last]["gap"] & (PARAGRAPH | BARRIER):
                    break
                if tokens[last]["shape"] != POSSESSIVE:
                    goes_on = found & LONGER and (last > first + 1 or _may_go_on(tokens, first, floor))
                    if not goes_on:
                        break
                    before = key
                key = extended(before, tokens[last]["key"])
                found, joints, last = find_name(kb, key), joints | tokens[last]["gap"] & JOINTS, last + 1
    bounds[len(floors)] = count
    return count

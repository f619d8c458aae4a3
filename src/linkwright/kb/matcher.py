"""Finds every name of the KB in a run of tokens."""

from typing import Any

import numpy as np

from linkwright.arrays import filled
from linkwright.kb.schema import CONTINUES, ENDS_POSSESSIVE, HONORIFIC, Arrays, capital_share
from linkwright.kb.slots import LONGER, ROW, find, find_all, home
from linkwright.kernels import Array, helper, prefetch, signed, tight_kernel
from linkwright.text.characters import BARRIER, INITIAL, JOINTS, PARAGRAPH, PERIOD, SENTENCE, SPACE
from linkwright.text.keys import IN_LOWER, MAX_WORDS, NO_WORDS, extended, form_of, is_glued
from linkwright.text.tokens import LOWER, MIXED, POSSESSIVE, SYMBOL, Tokens

MATCH = np.dtype([("first", np.int32), ("last", np.int32), ("name", np.int32), ("form", np.int32)])

# Floors for `match`: the least share of capitals that a name needs in the KB to be found in lower case.
EVERY_NAME, CAREFUL_TEXT, NO_LOWER_CASE = 0.0, 0.5, 2.0
_AHEAD = 12
_MOSTLY_LOWER = 100  # out of 255; a word that has a capital less often is an ordinary one


def match(kb: Arrays, tokens: Tokens, floors: Array) -> tuple[Array, Array]:
    """The names in each text, overlapping ones too, by first token and then length; and the bounds of each text's.

    Under the floor CAREFUL_TEXT exactly, no name starts with two ordinary words in lower case, which halves the time.
    """
    bounds, starts = np.empty(len(tokens.bounds), np.int64), np.empty(len(tokens.rows), np.int32)
    guess = len(tokens.rows) * 2 + MAX_WORDS
    matches = filled(MATCH, guess, lambda rows: _match(kb, tokens.rows, tokens.bounds, floors, starts, rows, bounds))
    return matches, bounds


def name_rows(kb: Arrays, keys: Array) -> Array:
    """The row of the name that has each key, or 0."""
    return find_all(kb.name_slots, kb.added_name_slots, keys) & ROW


@helper
def find_name(kb: Arrays, key: Any) -> int:
    return find(kb.name_slots, kb.added_name_slots, key)


@helper
def _describe_word(kb: Arrays, token: Any, found: int) -> None:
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
            _describe_word(kb, token, 0 if token["shape"] == POSSESSIVE else token["word"])
            if token["gap"] == PERIOD | SPACE | SENTENCE and tokens[at - 1]["flags"] & HONORIFIC:
                previous = tokens[at - 1]
                if previous["end"] - previous["start"] <= 4:  # "Gov." is short for something, and "mayor." is not
                    token["gap"] = INITIAL | SPACE


@helper
def _is_ordinary(token: Any) -> bool:
    return bool((token["shape"] == LOWER) & (token["capital"] < _MOSTLY_LOWER))


@helper
def _may_go_on(tokens: Array, first: int, floor: float) -> bool:
    return not ((floor == CAREFUL_TEXT) & _is_ordinary(tokens[first]) & _is_ordinary(tokens[first + 1]))


@helper
def _list_starts(tokens: Array, begin: int, end: int, floor: float, starts: Array) -> int:
    """The tokens that may start a name. No branch depends on a token, since the processor could not predict it."""
    count = 0
    for at in range(begin, end):
        token = tokens[at]
        alone = (token["word"] != 0) & ((token["shape"] <= MIXED) | (token["capital"] + 1 >= 255 * floor))
        longer = _may_go_on(tokens, at, floor) & (token["flags"] & CONTINUES != 0) if at + 1 < end else False
        possessive = tokens[min(at + 1, end - 1)]["shape"] == POSSESSIVE
        starts[count] = at
        count += (alone | longer | possessive) & (token["shape"] < SYMBOL)
    return count


@helper
def _keep_fitting(kb: Arrays, tokens: Array, floor: float, matches: Array, begin: int, end: int) -> int:
    """Drop the matches whose case or punctuation their name never has. Until here, `form` holds the punctuation."""
    count = begin
    for at in range(begin, end):
        prefetch(kb.names, matches[min(at + _AHEAD, end - 1)]["name"])
        found = matches[at]
        name, form, fits = kb.names[found["name"]], form_of(tokens, found["first"], found["last"]), True
        if found["form"] or tokens[found["last"] - 1]["shape"] == POSSESSIVE:
            owns = tokens[found["last"] - 1]["shape"] != POSSESSIVE or name["flags"] & ENDS_POSSESSIVE != 0
            fits = owns and not found["form"] & ~name["joints"]
        if fits and (floor == EVERY_NAME or form != IN_LOWER or capital_share(name) >= floor):
            matches[count] = found
            matches[count]["form"] = form
            count += 1
    return count


@tight_kernel
def _match(
    kb: Arrays, tokens: Array, token_bounds: Array, floors: Array, starts: Array, matches: Array, bounds: Array
) -> int:
    count = 0
    for text in range(len(floors)):
        bounds[text] = count
        end, floor = token_bounds[text + 1], floors[text]
        listed = _list_starts(tokens, token_bounds[text], end, floor, starts)
        for place in range(listed):
            first, ahead = signed(starts[place]), starts[min(place + _AHEAD, listed - 1)]
            if ahead + 2 < end:
                pair = extended(extended(NO_WORDS, tokens[ahead]["key"]), tokens[ahead + 1]["key"])
                prefetch(kb.name_slots, home(kb.name_slots, pair))
                prefetch(kb.name_slots, home(kb.name_slots, extended(pair, tokens[ahead + 2]["key"])))
            token = tokens[first]
            if token["gap"] == 0 and is_glued(tokens, first):
                continue
            if count + MAX_WORDS > len(matches):
                return -1
            before, key = NO_WORDS, extended(NO_WORDS, token["key"])
            found, joints, last = token["word"] | (LONGER if token["flags"] & CONTINUES else 0), 0, first + 1
            found &= ~ROW if token["shape"] > MIXED and token["capital"] + 1 < 255 * floor else -1
            while True:
                if found & ROW and not (last < end and is_glued(tokens, last)):
                    row = matches[count]
                    row["first"], row["last"], row["name"], row["form"] = first, last, found & ROW, joints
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
        count = _keep_fitting(kb, tokens, floor, matches, bounds[text], count)
    bounds[len(floors)] = count
    return count

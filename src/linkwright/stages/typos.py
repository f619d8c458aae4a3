"""Forgives one slip in a name of a query or a given span: a letter, two swapped, or a space. Never a digit."""

from typing import Any, NamedTuple

import numpy as np

from linkwright.kb.matcher import find_name
from linkwright.kb.schema import Arrays
from linkwright.kb.slots import ROW, home
from linkwright.kernels import Array, helper, prefetch, signed, tight_kernel
from linkwright.stages.batch import CORRECTED, GIVEN, SPOT, Batch
from linkwright.stages.placing import place_spot
from linkwright.stages.preparing import NAMELIKE
from linkwright.text.characters import SPACE, entry_of
from linkwright.text.keys import NO_WORDS, extended, is_joined, key_of
from linkwright.text.tokens import EMPTY_KEY, LOWER, Text, with_letter

_SHORTEST_WORD, _LONGEST_WORD = 3, 24
_SHORTEST_NAME = 6  # characters; a shorter one is one slip away from too many others
_RARE_RANK = 10_000  # a commoner word is taken to be spelt as it was meant
_REACH = 3  # words on each side of a misspelt one in a query
_LETTERS, _A = 26, ord("a")
_MOST_EDITS = (_LONGEST_WORD + 1) * (2 * _LETTERS + 3)
_EDIT = np.dtype([("word", np.uint64), ("split_off", np.uint64)])  # keys; the second is of a word before a new space


class _Scratch(NamedTuple):
    letters: Array
    edits: Array


def _scratch() -> _Scratch:
    return _Scratch(np.empty(_LONGEST_WORD, np.int64), np.empty(_MOST_EDITS, _EDIT))


def forgive_typos(batch: Batch) -> Batch:
    kb, chars, tokens = batch.kb.arrays, batch.text.chars, batch.tokens
    if batch.spans is not None:
        _correct_given(kb, chars, tokens.rows, batch.spots, _scratch())
    elif batch.queries and len(tokens.rows):
        found = np.empty(2 * len(tokens.rows), SPOT)
        count = _correct_queries(kb, batch.text, tokens.rows, tokens.bounds, _scratch(), found)
        if count:
            spots = np.concatenate((batch.spots, found[:count]), dtype=SPOT)
            places = spots["first"].astype(np.int64) << 32 | spots["last"]
            batch.spots = spots[np.unique(places, return_index=True)[1]]
    return batch


@helper
def _spell(kb: Arrays, chars: Array, token: Any, letters: Array) -> int:
    """Write a word's folded letters, and return how many; 0 if it is not one to correct."""
    length = 0
    if token["shape"] > LOWER or not _SHORTEST_WORD <= token["end"] - token["start"] <= _LONGEST_WORD:
        return 0
    for at in range(token["start"], token["end"]):
        letters[length] = entry_of(kb.characters, chars[at]) >> 8 & 0xFFFFFF
        length += letters[length] != 0
    return length


@helper
def _list_edits(kb: Arrays, letters: Array, length: int, edits: Array) -> int:
    """Every word that is one slip away, each with its slot on the way from memory."""
    begun, count = EMPTY_KEY, 0
    for place in range(length + 1):
        for letter in range(_A, _A + _LETTERS * (place > 0)):  # people seldom get the first letter wrong
            count = _add_edit(kb, with_letter(begun, letter), NO_WORDS, letters[place:length], edits, count)
            if place < length:
                count = _add_edit(kb, with_letter(begun, letter), NO_WORDS, letters[place + 1 : length], edits, count)
        if place + 1 < length:
            swapped = with_letter(with_letter(begun, letters[place + 1]), letters[place])
            count = _add_edit(kb, swapped, NO_WORDS, letters[place + 2 : length], edits, count)
        if 1 < place < length - 1:
            count = _add_edit(kb, EMPTY_KEY, begun, letters[place:length], edits, count)
        if place < length:
            count = _add_edit(kb, begun, NO_WORDS, letters[place + 1 : length], edits, count)
            begun = with_letter(begun, letters[place])
    return count


@helper
def _add_edit(kb: Arrays, key: Any, split_off: Any, rest: Array, edits: Array, count: int) -> int:
    for letter in rest:
        key = with_letter(key, letter)
    edits[count]["word"], edits[count]["split_off"] = key, split_off
    prefetch(kb.name_slots, home(kb.name_slots, extended(NO_WORDS, key)))
    return count + 1


@helper
def _best_correction(
    kb: Arrays, tokens: Array, at: int, scratch: _Scratch, length: int, firsts: tuple[int, int], lasts: tuple[int, int]
) -> tuple[int, int, int, int]:
    """Of the names that one edit of a token makes, the longest and then most linked: worth, row, first and last."""
    best = (0, 0, 0, 0)
    for trial in range(_list_edits(kb, scratch.letters, length, scratch.edits)):
        word, split_off = scratch.edits[trial]["word"], scratch.edits[trial]["split_off"]
        if word == tokens[at]["key"] or not find_name(kb, extended(NO_WORDS, word)):
            continue
        for first in range(firsts[0], firsts[1] + 1):
            key = key_of(tokens, first, at)
            key = extended(extended(key, split_off) if split_off else key, word)
            for last in range(at + 1, lasts[1] + 1):
                key = extended(key, tokens[last - 1]["key"]) if last > at + 1 else key
                row = find_name(kb, key) & ROW
                name, long_enough = kb.names[row], tokens[last - 1]["end"] - tokens[first]["start"] >= _SHORTEST_NAME
                if last >= lasts[0] and name["sense_count"] and long_enough:
                    worth = (last - first << 32) + kb.senses[name["senses"]]["links"]
                    best = (worth, row, first, last) if worth > best[0] else best
    return best


@helper
def _closed_up(kb: Arrays, chars: Array, tokens: Array, at: int, letters: Array) -> int:
    """The name that a word and the one before it make with no space, as in "you tube"."""
    key, length = tokens[at - 1]["key"], _spell(kb, chars, tokens[at], letters)
    if length == 0 or tokens[at - 1]["shape"] > LOWER or tokens[at]["gap"] != SPACE:
        return 0
    for place in range(length):
        key = with_letter(key, letters[place])
    row = find_name(kb, extended(NO_WORDS, key)) & ROW
    long_enough = tokens[at]["end"] - tokens[at - 1]["start"] > _SHORTEST_NAME
    return row if long_enough and kb.names[row]["sense_count"] else 0


@tight_kernel
def _correct_given(kb: Arrays, chars: Array, tokens: Array, spots: Array, scratch: _Scratch) -> None:
    for spot in spots:
        if spot["flags"] & GIVEN and spot["name"] == 0 and spot["variant"] == 0:
            first, last, best = signed(spot["first"]), signed(spot["last"]), 0
            for at in range(first, last):
                length = _spell(kb, chars, tokens[at], scratch.letters)
                if length and (tokens[at]["word"] == 0 or last - first > 1):
                    worth, name, _, _ = _best_correction(kb, tokens, at, scratch, length, (first, first), (last, last))
                    if worth > best:
                        best, spot["variant"], spot["varied"] = worth, name, CORRECTED


@helper
def _is_misfit(kb: Arrays, tokens: Array, at: int) -> bool:
    """Whether a word stands beside a name's word, and yet starts no name with either neighbour."""
    beside_name = False
    for second in range(at, min(at + 2, len(tokens))):
        if is_joined(tokens, second):
            if find_name(kb, key_of(tokens, second - 1, second + 1)):
                return False
            beside_name |= tokens[second - 1 if second == at else second]["capital"] > NAMELIKE
    return beside_name


@tight_kernel
def _correct_queries(kb: Arrays, text: Text, tokens: Array, bounds: Array, scratch: _Scratch, spots: Array) -> int:
    count = 0
    for query in range(len(bounds) - 1):
        for at in range(bounds[query], bounds[query + 1]):
            name = _closed_up(kb, text.chars, tokens, at, scratch.letters) if at > bounds[query] else 0
            if name and place_spot(kb, text, tokens, query, at - 1, at + 1, 0, spots[count]):
                spots[count]["variant"], spots[count]["varied"] = name, CORRECTED
                count += 1
            # A rare word may be a slip too, if another spelling makes a longer name.
            word = tokens[at]["word"]
            rare = word == 0 or (not 0 < tokens[at]["common"] < _RARE_RANK and _is_misfit(kb, tokens, at))
            length = _spell(kb, text.chars, tokens[at], scratch.letters) if rare else 0
            if length:
                first, last = at, at + 1
                while first > max(at - _REACH, bounds[query]) and is_joined(tokens, first):
                    first -= 1
                while last < min(at + 1 + _REACH, bounds[query + 1]) and is_joined(tokens, last):
                    last += 1
                _, name, first, last = _best_correction(kb, tokens, at, scratch, length, (first, at), (at + 1, last))
                if (
                    name
                    and (word == 0 or last - first > 1)
                    and place_spot(kb, text, tokens, query, first, last, 0, spots[count])
                ):
                    spots[count]["variant"], spots[count]["varied"] = name, CORRECTED
                    count += 1
    return count

"""Adds an entity to the later mentions that are one word of its title or an abbreviation of it (section 3.1)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linkwright.arrays import filled
from linkwright.kb.schema import MAX_SENSES, Arrays
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.stages.batch import CANDIDATE, Batch
from linkwright.stages.seznam.roster import Roster, cleared, roster_of, slot_of, table_for
from linkwright.text.characters import CLOSE, OPEN, PARAGRAPH
from linkwright.text.keys import MAX_WORDS, is_glued

# A word stands for this many entities at most, the latest, so that a long document takes linear time.
MOST_TRACED = MAX_SENSES + 16
_PIECES = 4  # tokens in one written word; "E72" has two
# An entity that a word stands for from the token `since` on, and the offer that was made to that word before.
_OFFER = np.dtype([(name, np.int32) for name in ("node", "since", "earlier")])
_AHEAD = 6


class _Words(NamedTuple):
    """One document's mentions of one word, with their beginnings, so that a title is read token by token."""

    table: Array
    keys: Array
    latest: Array  # offer to each
    of_spot: Array  # its place in `keys`, or -1


def trace_mentions(batch: Batch) -> Batch:
    """A traced candidate has `inherited` set to 1, whether it is new to its mention or not."""
    roster, found, spots = roster_of(batch), batch.candidates, batch.spots
    most = _PIECES * len(spots)
    words = _Words(table_for(2 * most), np.empty(most, np.int64), np.empty(most, np.int32), np.empty(len(spots), int))
    kb, tokens = batch.kb.arrays, batch.tokens.rows
    heads = np.empty(len(spots), np.int32)
    offers = filled(_OFFER, 3 * len(found), lambda rows: _offer(kb, tokens, spots, found, roster, words, heads, rows))
    places = np.empty(len(roster.entities), np.int64)
    guess = 2 * len(found) + MAX_SENSES + MOST_TRACED
    batch.candidates = filled(CANDIDATE, guess, lambda rows: _add(spots, found, roster, heads, offers, places, rows))
    return batch


@dataclass(frozen=True)
class BoostTraced:
    boost: float = 1.5

    def __call__(self, batch: Batch) -> Batch:
        traced = batch.candidates["inherited"]
        batch.candidates["score"] *= 1 + (self.boost - 1) * traced
        if batch.evidence is not None:
            batch.evidence["traced"] = traced.copy()
        return batch


@helper
def _word_end(tokens: Array, first: int) -> int:
    last = first + 1
    while last < len(tokens) and last - first < _PIECES and is_glued(tokens, last):
        last += 1
    return last


@helper
def _slot(words: _Words, mask: int, beginning: int, word: int) -> tuple[int, int]:
    """Of a token's word after a `beginning`, which is a place in `words.keys` or -1; and its key."""
    key = (beginning + 1) * 0x80000001 + word
    return slot_of(words.table, mask, words.keys, key), key


@helper
def _follow(words: _Words, mask: int, beginning: int, word: int) -> int:
    return int(words.table[_slot(words, mask, beginning, word)[0]]) if word else -1


@helper
def _list_words(tokens: Array, spots: Array, begin: int, end: int, words: _Words) -> int:
    count, mask = 0, cleared(words.table, (_PIECES + 1) * (end - begin))
    for at in range(begin, end):
        first, last, place = int(np.int64(spots[at]["first"])), spots[at]["last"], -1
        for token in range(first, last if first < last <= _word_end(tokens, first) else first):
            slot, key = _slot(words, mask, place, tokens[token]["word"])
            if words.table[slot] < 0:
                words.table[slot], words.keys[count], words.latest[count] = count, key, -1
                count += 1
            place = words.table[slot]
        words.of_spot[at] = place
    return mask


@helper
def _bracketed_word(tokens: Array, first: int, words: _Words, mask: int) -> int:
    """The place of the "IRB" of "Immigration and Refugee Board (IRB)", if it is a mention anywhere."""
    if first >= len(tokens) or tokens[first]["gap"] & (OPEN | PARAGRAPH) != OPEN:
        return -1
    last, place = _word_end(tokens, first), -1
    if last < len(tokens) and not tokens[last]["gap"] & (CLOSE | PARAGRAPH):
        return -1
    for at in range(first, last):
        place = _follow(words, mask, place, tokens[at]["word"])
        if place < 0:
            break
    return place


@helper
def _push(words: _Words, place: int, node: int, since: int, offers: Array, count: int) -> int:
    if place < 0:
        return count
    offers[count]["node"], offers[count]["since"], offers[count]["earlier"] = node, since, words.latest[place]
    words.latest[place] = count
    return count + 1


@helper
def _offer_title(kb: Arrays, candidate: Any, since: int, words: _Words, mask: int, offers: Array, count: int) -> int:
    entity = kb.entities[candidate["entity"]]
    end = entity["lists"] + min(entity["title_words"], MAX_WORDS)
    for first in range(entity["lists"], end):
        place = -1
        for at in range(first, end):
            place = _follow(words, mask, place, kb.lists[at])
            if place < 0:
                break
            count = _push(words, place, candidate["node"], since, offers, count)
    return _push(words, _follow(words, mask, -1, entity["initials"]), candidate["node"], since, offers, count)


@tight_kernel
def _offer(
    kb: Arrays, tokens: Array, spots: Array, found: Array, roster: Roster, words: _Words, heads: Array, offers: Array
) -> int:
    """Give each spot the head of the chain of offers that its word had when the text reached it."""
    count = met = 0
    entities = roster.entities
    for document in range(len(roster.bounds) - 1):
        begin, end, explained = roster.spot_bounds[document], roster.spot_bounds[document + 1], -1
        mask = _list_words(tokens, spots, begin, end, words)
        for at in range(begin, end):
            spot, known = spots[at], met
            heads[at] = words.latest[words.of_spot[at]] if words.of_spot[at] >= 0 else -1
            since = int(np.int64(spot["last"]))
            # Of the mentions that end at a bracket, the longest comes first.
            abbreviation = _bracketed_word(tokens, since, words, mask) if since > explained else -1
            explained = since if abbreviation >= 0 else explained
            # The commonest sense goes last, to be the latest.
            for place in range(spot["candidates"] + spot["count"] - 1, spot["candidates"] - 1, -1):
                if count + _PIECES * MAX_WORDS + 2 > len(offers):
                    return -1
                node = found[place]["node"]
                if node >= known:
                    prefetch(kb.entities, entities[min(met + 3 * _AHEAD, len(entities) - 1)])
                    prefetch(kb.lists, kb.entities[entities[min(met + _AHEAD, len(entities) - 1)]]["lists"])
                    count, met = _offer_title(kb, found[place], since, words, mask, offers, count), met + 1
                count = _push(words, abbreviation, node, since, offers, count)
    return count


@tight_kernel
def _add(spots: Array, found: Array, roster: Roster, heads: Array, offers: Array, places: Array, rows: Array) -> int:
    """`places` has the row that each entity was last written to."""
    for node in range(len(places)):
        places[node] = -1
    count = read = 0
    for at in range(len(spots)):
        before = count
        while read < len(found) and found[read]["spot"] == at:
            if count == len(rows):
                return -1
            rows[count], places[found[read]["node"]] = found[read], count
            count, read = count + 1, read + 1
        offer = heads[at]
        for _ in range(MOST_TRACED):
            if offer < 0:
                break
            node = offers[offer]["node"]
            if offers[offer]["since"] <= spots[at]["first"]:
                if places[node] < before:
                    if count == len(rows):
                        return -1
                    row, places[node] = rows[count], count
                    row["spot"], row["entity"], row["node"], row["sense"] = at, roster.entities[node], node, -1
                    row["prior"], row["varied"], row["score"] = 0, 0, 1
                    count += 1
                rows[places[node]]["inherited"] = 1
            offer = offers[offer]["earlier"]
        spots[at]["candidates"], spots[at]["count"] = before, count - before
    return count

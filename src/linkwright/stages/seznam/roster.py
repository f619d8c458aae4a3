"""The distinct entities among each document's candidates, so that the KB is read once for each."""

from typing import NamedTuple

import numpy as np

from linkwright.kernels import SPREAD, Array, helper, tight_kernel
from linkwright.stages.batch import Batch


class Roster(NamedTuple):
    """A candidate's `node` is its place in `entities`, which are in the order of their first mentions."""

    entities: Array
    bounds: Array  # of each document's entities
    spot_bounds: Array  # and of its spots


def roster_of(batch: Batch) -> Roster:
    documents, candidates = len(batch.texts), batch.candidates
    roster = Roster(np.empty(len(candidates), np.int32), *np.empty((2, documents + 1), np.int64))
    _enrol(batch.spots, candidates, table_for(2 * len(candidates)), roster)
    return roster._replace(entities=roster.entities[: roster.bounds[-1]])


def table_for(slots: int) -> Array:
    return np.empty(2 << int(slots).bit_length(), np.int32)


@helper
def cleared(table: Array, slots: int) -> int:
    """Empty as much of a hash table as one document needs, and return the mask for that part."""
    mask = 1
    while mask < slots:
        mask = 2 * mask + 1
    for at in range(mask + 1):
        table[at] = -1
    return mask


@helper
def slot_of(table: Array, mask: int, keys: Array, key: int) -> int:
    """The slot that holds a key's place in `keys`, or else the empty one that it would go in."""
    at = key * SPREAD >> 16 & mask
    while table[at] >= 0 and keys[table[at]] != key:
        at = at + 1 & mask
    return at


@tight_kernel
def _enrol(spots: Array, candidates: Array, table: Array, roster: Roster) -> None:
    count = spot = end = 0
    for document in range(len(roster.bounds)):
        roster.bounds[document], roster.spot_bounds[document], begin = count, spot, end
        while spot < len(spots) and spots[spot]["document"] == document:
            spot, end = spot + 1, end + spots[spot]["count"]
        mask = cleared(table, 2 * (end - begin))
        for at in range(begin, end):
            slot = slot_of(table, mask, roster.entities, candidates[at]["entity"])
            if table[slot] < 0:
                table[slot], roster.entities[count] = count, candidates[at]["entity"]
                count += 1
            candidates[at]["node"] = table[slot]

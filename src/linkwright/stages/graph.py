"""Which of a passage's candidate entities the KB connects. Passages keep a long document's time linear."""

from typing import Any, NamedTuple

import numpy as np

from linkwright.arrays import filled
from linkwright.kb.schema import (
    COUNT_MASK,
    ITEM_SHIFT,
    MAX_NEIGHBOURS,
    MAX_SENSES,
    MAX_TELLING_WORDS,
    OWN_PAGE,
    Arrays,
    neighbours_start,
)
from linkwright.kernels import SPREAD, Array, helper, prefetch, signed, tight_kernel, unchecked_helper
from linkwright.stages.batch import Batch

PASSAGE_TOKENS = 800
MAX_NODES = 1024  # of a passage, which ends early if it has more; this bounds the table of pairs
# Where its spots, nodes and edges start, and the tokens that it covers. A last row closes the bounds.
PASSAGE = np.dtype([(name, np.int32) for name in ("spots", "nodes", "edges", "first", "last")])
# Between two nodes: the code of their count in `schema.COUNTS`, and whether one's page links to the other.
EDGE = np.dtype([("one", np.int32), ("other", np.int32), ("count", np.uint8), ("page_link", np.bool_)], align=True)
_SLOTS_PER_NODE = 32  # nearly every neighbour then finds an empty slot
_AHEAD = 4
_LINE = 16  # items in a cache line


class Graph(NamedTuple):
    passages: Array
    entities: Array  # of each node; an entity has one node in each passage
    edges: Array


def connect(batch: Batch) -> Batch:
    batch.passed["graph"] = graph_of(batch)
    return batch


def graph_of(batch: Batch) -> Graph:
    """Also sets each candidate's node."""
    spots, candidates = batch.spots, batch.candidates
    most = min(len(candidates) + 1, MAX_NODES)
    table = np.zeros(1 << (most * _SLOTS_PER_NODE - 1).bit_length(), np.int16)
    passages, entities = np.empty(len(spots) + 1, PASSAGE), np.empty(len(candidates), np.int32)
    passages = passages[: _cut(batch.tokens.bounds, spots, candidates, table, passages, entities)]
    entities = entities[: passages[-1]["nodes"]]
    met = np.zeros(most * most // 8 + 1, np.uint8)

    def fill(edges: Array) -> int:
        return _connect(batch.kb.arrays, passages, entities, table, np.empty(MAX_NEIGHBOURS, np.uint32), met, edges)

    return Graph(passages, entities, filled(EDGE, 8 * len(entities) + most * min(most, MAX_NEIGHBOURS), fill))


@unchecked_helper
def _home(table: Array, entity: int) -> Any:
    return np.uint64(entity * SPREAD >> 12 & len(table) - 1)


@unchecked_helper
def _sift(items: Array, table: Array, hits: Array) -> int:
    """The few neighbours that may be in the table, found with no branch to mispredict."""
    count = np.uint64(0)
    for item in items:
        hits[count] = item
        count += np.uint64(table[_home(table, signed(item) >> ITEM_SHIFT)] != 0)
    return signed(count)


@helper
def _slot(table: Array, entities: Array, base: int, entity: int) -> int:
    """`table` holds a node's number in its passage, plus one."""
    at = signed(_home(table, entity))
    while table[at] != 0 and entities[base + table[at] - 1] != entity:
        at = at + 1 & len(table) - 1
    return at


@helper
def _empty(table: Array, entities: Array, base: int, end: int) -> None:
    for node in range(end - 1, base - 1, -1):  # the last in goes first, so no search meets a hole
        table[_slot(table, entities, base, entities[node])] = 0


@tight_kernel
def _cut(token_bounds: Array, spots: Array, candidates: Array, table: Array, passages: Array, entities: Array) -> int:
    count = nodes = at = 0
    while at < len(spots):
        document, passage, base = spots[at]["document"], passages[count], nodes
        begin, end = token_bounds[document], token_bounds[document + 1]
        parts = max(-(-(end - begin) // PASSAGE_TOKENS), 1)  # of equal length, so that the last is not a scrap
        length = max(-(-(end - begin) // parts), 1)
        first = begin + (spots[at]["first"] - begin) // length * length
        passage["spots"] = at
        passage["nodes"] = base
        passage["first"] = first
        passage["last"] = min(first + length, end)
        while at < len(spots) and spots[at]["document"] == document and spots[at]["first"] < first + length:
            if nodes - base + 3 * MAX_SENSES >= MAX_NODES:
                break
            for place in range(spots[at]["candidates"], spots[at]["candidates"] + spots[at]["count"]):
                slot = _slot(table, entities, base, candidates[place]["entity"])
                if table[slot] == 0:
                    entities[nodes], table[slot] = candidates[place]["entity"], nodes - base + 1
                    nodes += 1
                candidates[place]["node"] = base + table[slot] - 1
            at += 1
        _empty(table, entities, base, nodes)
        count += 1
    passages[count]["spots"], passages[count]["nodes"] = at, nodes
    return count + 1


@helper
def prefetch_lists(kb: Arrays, entities: Array, node: int, words: bool) -> None:
    """Start loading the rows of the nodes that come next, and their neighbours or their words."""
    prefetch(kb.entities, entities[min(node + 3 * _AHEAD, len(entities) - 1)])
    entity = kb.entities[entities[min(node + _AHEAD, len(entities) - 1)]]
    start = neighbours_start(entity) + entity["neighbours"] * words
    prefetch(kb.lists, entity["lists"])
    for line in range((MAX_TELLING_WORDS if words else MAX_NEIGHBOURS) // _LINE + 1):
        prefetch(kb.lists, start + min(line * _LINE, entity["telling_words"] if words else entity["neighbours"]))


@tight_kernel
def _connect(kb: Arrays, passages: Array, entities: Array, table: Array, hits: Array, met: Array, edges: Array) -> int:
    count = 0
    for place in range(len(passages) - 1):
        base, end, before = passages[place]["nodes"], passages[place + 1]["nodes"], count
        size = end - base
        passages[place]["edges"] = count
        if count + size * min(size, MAX_NEIGHBOURS) > len(edges):
            return -1
        for node in range(base, end):
            table[_slot(table, entities, base, entities[node])] = node - base + 1
        for node in range(base, end if size > 1 else base):
            prefetch_lists(kb, entities, node, False)
            entity = kb.entities[entities[node]]
            items = kb.lists[neighbours_start(entity) :][: min(entity["neighbours"], MAX_NEIGHBOURS)]
            for at in range(_sift(items, table, hits)):
                item = signed(hits[at])
                other = table[_slot(table, entities, base, item >> ITEM_SHIFT)] - 1
                if other >= 0 and item & (OWN_PAGE | COUNT_MASK) and other != node - base:
                    pair = min(other, node - base) * size + max(other, node - base)
                    if not met[pair >> 3] >> (pair & 7) & 1:  # both may list each other
                        met[pair >> 3] |= 1 << (pair & 7)
                        edge = edges[count]
                        edge["one"], edge["other"] = base + min(other, node - base), base + max(other, node - base)
                        edge["count"], edge["page_link"] = item & COUNT_MASK, item & OWN_PAGE != 0
                        count += 1
        for at in range(before, count):
            met[((edges[at]["one"] - base) * size + edges[at]["other"] - base) >> 3] = 0
        _empty(table, entities, base, end)
    passages[len(passages) - 1]["edges"] = count
    return count

"""The graph of mention-entity pairs, for a sliding window of mentions at a time (sections 3.2 and 4.1)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkwright.arrays import filled
from linkwright.errors import InputError
from linkwright.kb.schema import COUNT_MASK, ITEM_SHIFT, MAX_NEIGHBOURS, OWN_PAGE, Arrays, neighbours_start
from linkwright.kernels import Array, helper, tight_kernel
from linkwright.stages.batch import Batch
from linkwright.stages.graph import prefetch_lists
from linkwright.stages.seznam.roster import Roster, cleared, roster_of, slot_of, table_for

# Its nodes are the candidates from `begin` on. Edges between equal entities come first, and the others at `related`.
WINDOW = np.dtype([(name, np.int32) for name in ("begin", "nodes", "edges", "related", "end")])
EDGE = np.dtype([("one", np.uint32), ("other", np.uint32)])  # nodes, counted from the window's first
_EDGES_AT_ONCE = 1 << 19  # an ordinary batch has fewer, and a very repetitive one is worked through in parts
_SLOTS_PER_ENTITY = 16  # nearly every neighbour then finds an empty slot, which the processor predicts
_LOW = 0xFFFFFFFF


class Graphs(NamedTuple):
    windows: Array
    edges: Array


class _Relations(NamedTuple):
    """For each entity of the roster, the earlier ones of its document that the KB connects it with."""

    bounds: Array
    others: Array


class WindowGraphs:
    """A graph for each window of a batch."""

    def __init__(self, batch: Batch, size: int) -> None:
        roster, self.candidates, self.size = roster_of(batch), batch.candidates, size
        self._relations = _relations_of(batch.kb.arrays, roster)
        windows, self._shares = np.empty(len(batch.spots), WINDOW), np.zeros(len(batch.candidates), np.float32)
        self._windows = windows[: _slide(batch.spots, roster.spot_bounds, size, windows, self._shares)]
        self._first = self._part(0)

    def mean(self, measure: Callable[[Graphs, Array], None]) -> Array:
        """`measure` adds a value for each node to its candidate's total. This is their mean over its windows."""
        totals = np.zeros(len(self.candidates), np.float32)
        for graphs in self._parts():
            measure(graphs, totals)
        return totals / self._shares

    def _parts(self) -> Iterator[Graphs]:
        done = 0
        while done < len(self._windows):
            graphs = self._part(done) if done else self._first
            done += len(graphs.windows)
            yield graphs

    def _part(self, start: int) -> Graphs:
        windows, candidates = self._windows[start:], self.candidates
        latest, earlier = np.full(len(self._relations.bounds), -1, np.int32), np.empty(len(candidates), np.int32)
        room = min(len(candidates) ** 2, _EDGES_AT_ONCE)
        while True:
            edges = np.empty(room, EDGE)
            done = _connect(candidates, self._relations, latest, earlier, windows, edges)
            if done or not len(windows):
                return Graphs(windows[:done], edges)
            room *= 4


@dataclass(frozen=True)
class ConnectCandidates:
    """Joins two candidates of different mentions that are one entity, or that a page link or a paragraph connects.

    A window has `window` mentions, and overlaps the next by half. No real query fills a `query_window`.
    """

    window: int = 20
    query_window: int = 128

    def __post_init__(self) -> None:
        if min(self.window, self.query_window) < 2:
            raise InputError("a window needs at least 2 mentions")

    def __call__(self, batch: Batch) -> Batch:
        batch.passed["windows"] = WindowGraphs(batch, self.query_window if batch.queries else self.window)
        return batch


def graphs_of(batch: Batch) -> WindowGraphs:
    """They are made now if ConnectCandidates was left out, and again if a stage since has replaced the candidates."""
    if "windows" not in batch.passed:
        ConnectCandidates()(batch)
    if batch.passed["windows"].candidates is not batch.candidates:
        batch.passed["windows"] = WindowGraphs(batch, batch.passed["windows"].size)
    graphs: WindowGraphs = batch.passed["windows"]
    return graphs


def _relations_of(kb: Arrays, roster: Roster) -> _Relations:
    count = len(roster.entities)
    table = table_for(_SLOTS_PER_ENTITY * count)
    pairs = filled(np.int64, 12 * count + MAX_NEIGHBOURS, lambda rows: _find_pairs(kb, roster, table, rows))
    pairs.sort()
    relations = _Relations(np.empty(count + 1, np.int64), np.empty(len(pairs), np.int32))
    _group(pairs, relations)
    return relations


@tight_kernel
def _find_pairs(kb: Arrays, roster: Roster, table: Array, pairs: Array) -> int:
    count, entities = 0, roster.entities
    for document in range(len(roster.bounds) - 1):
        begin, end = roster.bounds[document], roster.bounds[document + 1]
        mask = cleared(table, _SLOTS_PER_ENTITY * (end - begin))
        for node in range(begin, end):
            table[slot_of(table, mask, entities, entities[node])] = node
        for node in range(begin, end if end - begin > 1 else begin):
            if count + MAX_NEIGHBOURS > len(pairs):
                return -1
            prefetch_lists(kb, entities, node, False)
            entity = kb.entities[entities[node]]
            items = kb.lists[neighbours_start(entity) :][: min(entity["neighbours"], MAX_NEIGHBOURS)]
            for at in range(len(items)):
                item = int(np.int64(items[at]))
                other = table[slot_of(table, mask, entities, item >> ITEM_SHIFT)]
                if other >= 0 and other != node and item & (OWN_PAGE | COUNT_MASK):
                    pairs[count] = max(node, other) << 32 | min(node, other)
                    count += 1
    return count


@tight_kernel
def _group(pairs: Array, relations: _Relations) -> None:
    count = at = 0
    for node in range(len(relations.bounds)):
        relations.bounds[node] = count
        while at < len(pairs) and pairs[at] >> 32 == node:
            relations.others[count] = pairs[at] & _LOW
            count += at == 0 or pairs[at] != pairs[at - 1]  # both may list each other
            at += 1


@tight_kernel
def _slide(spots: Array, spot_bounds: Array, size: int, windows: Array, shares: Array) -> int:
    count = 0
    for document in range(len(spot_bounds) - 1):
        first = last = spot_bounds[document]
        while last < spot_bounds[document + 1]:
            last = min(first + size, spot_bounds[document + 1])
            begin, end = spots[first]["candidates"], spots[last - 1]["candidates"] + spots[last - 1]["count"]
            windows[count]["begin"], windows[count]["nodes"] = begin, end - begin
            for at in range(begin, end):
                shares[at] += 1
            count, first = count + 1, first + size - size // 2
    return count


@helper
def _join(nodes: Array, earlier: Array, one: int, other: int, edges: Array, count: int) -> int:
    """Join a node to each in the chain of one entity's nodes. The count goes on past the room in `edges`."""
    while other >= 0:
        if count < len(edges):
            edges[count]["one"], edges[count]["other"] = one, other
        count += nodes[one]["spot"] != nodes[other]["spot"]
        other = earlier[other]
    return count


@tight_kernel
def _connect(
    candidates: Array, relations: _Relations, latest: Array, earlier: Array, windows: Array, edges: Array
) -> int:
    """Returns how many windows had room. `latest` and `earlier` chain the nodes that each entity has in a window."""
    count = 0
    for at in range(len(windows)):
        window = windows[at]
        nodes = candidates[window["begin"] :][: window["nodes"]]
        window["edges"] = count
        for one in range(len(nodes)):
            entity = nodes[one]["node"]
            earlier[one], latest[entity] = latest[entity], one
            count = _join(nodes, earlier, one, earlier[one], edges, count)
        window["related"] = count
        for one in range(len(nodes)):
            entity = nodes[one]["node"]
            for place in range(relations.bounds[entity], relations.bounds[entity + 1]):
                count = _join(nodes, earlier, one, latest[relations.others[place]], edges, count)
        window["end"] = count
        for one in range(len(nodes)):
            latest[nodes[one]["node"]] = -1
        if count > len(edges):
            return at
    return len(windows)

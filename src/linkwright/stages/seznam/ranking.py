"""PageRank and curvature on the graph of each window (section 3.2)."""

from dataclasses import dataclass

import numpy as np

from linkwright.errors import InputError
from linkwright.kernels import Array, unchecked_helper, unchecked_kernel
from linkwright.stages.batch import Batch
from linkwright.stages.seznam.windows import Graphs, graphs_of

_ONE = np.uint64(1)
_PAIRS, _NIBBLES, _BYTES, _EACH_BYTE = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F, 0x01))


@dataclass(frozen=True)
class PageRank:
    """Each node emits its score so far, which in the paper is its MentionProbability."""

    damping: float = 0.85
    iterations: int = 10

    def __post_init__(self) -> None:
        if not 0 <= self.damping <= 1:
            raise InputError(f"damping must be from 0 to 1, not {self.damping!r}")

    def __call__(self, batch: Batch) -> Batch:
        emitted, damping = batch.candidates["score"].copy(), np.float32(self.damping)
        ranks = graphs_of(batch).mean(lambda graphs, sums: add_ranks(graphs, emitted, damping, self.iterations, sums))
        batch.candidates["score"] = ranks
        if batch.evidence is not None:
            batch.evidence["pagerank"] = ranks
        return batch


@dataclass(frozen=True)
class WeighByCurvature:
    """Multiplies a score by 1 + `weight` times the share of the pairs of its node's neighbours that are joined."""

    weight: float = 0.25

    def __call__(self, batch: Batch) -> Batch:
        curvatures = graphs_of(batch).mean(add_curvatures)
        batch.candidates["score"] *= 1 + self.weight * curvatures
        if batch.evidence is not None:
            batch.evidence["curvature"] = curvatures
        return batch


@unchecked_kernel
def add_ranks(graphs: Graphs, emitted: Array, damping: np.float32, iterations: int, totals: Array) -> None:
    """rank = emitted + damping * the sum of each neighbour's rank / degree, which counts half from an equal entity."""
    scratch = np.empty((3, len(totals)), np.float32)
    ranks, outflow, sent = scratch[0], scratch[1], scratch[2]
    for window in graphs.windows:
        begin, nodes = window["begin"], window["nodes"]
        equal = graphs.edges[window["edges"] : window["related"]]
        related = graphs.edges[window["related"] : window["end"]]
        for node in range(nodes):
            outflow[node], sent[node], ranks[node] = 0, 1, emitted[begin + node]
        _spread(equal, sent, np.float32(1), outflow)
        _spread(related, sent, np.float32(1), outflow)
        for node in range(nodes):
            outflow[node] = damping / max(outflow[node], np.float32(1))
        for _ in range(iterations):
            for node in range(nodes):
                sent[node], ranks[node] = ranks[node] * outflow[node], emitted[begin + node]
            _spread(equal, sent, np.float32(0.5), ranks)
            _spread(related, sent, np.float32(1), ranks)
        for node in range(nodes):
            totals[begin + node] += ranks[node]


@unchecked_helper
def _spread(edges: Array, sent: Array, weight: np.float32, received: Array) -> None:
    for at in range(len(edges)):
        one, other = edges[at]["one"], edges[at]["other"]
        received[one] += weight * sent[other]
        received[other] += weight * sent[one]


@unchecked_helper
def _bit_count(bits: np.uint64) -> np.int64:
    """The compiler knows this for the processor's own instruction."""
    bits -= bits >> _ONE & _PAIRS
    bits = (bits & _NIBBLES) + (bits >> np.uint64(2) & _NIBBLES)
    return np.int64((bits + (bits >> np.uint64(4)) & _BYTES) * _EACH_BYTE >> np.uint64(56))


@unchecked_kernel
def add_curvatures(graphs: Graphs, totals: Array) -> None:
    """The triangles that a node is in, over those that it could be in. Each node's neighbours are a row of bits."""
    widest = 0
    for window in graphs.windows:
        widest = max(widest, window["nodes"])
    neighbours = np.empty(widest * (widest // 64 + 1), np.uint64)
    degrees, corners = np.empty(widest, np.int64), np.empty(widest, np.int64)
    for window in graphs.windows:
        nodes, edges = window["nodes"], graphs.edges[window["edges"] : window["end"]]
        width = nodes // 64 + 1
        for at in range(nodes * width):
            neighbours[at] = 0
        for node in range(nodes):
            degrees[node] = corners[node] = 0
        for edge in edges:
            for one, other in ((edge["one"], edge["other"]), (edge["other"], edge["one"])):
                neighbours[np.uint64(one * width + other // 64)] |= _ONE << np.uint64(other & 63)
                degrees[one] += 1
        for edge in edges:
            one, other, shared = edge["one"], edge["other"], np.int64(0)
            for at in range(width):
                shared += _bit_count(
                    neighbours[np.uint64(one * width + at)] & neighbours[np.uint64(other * width + at)]
                )
            corners[one] += shared  # a triangle is met along both of its edges at a node
            corners[other] += shared
        for node in range(nodes):
            totals[window["begin"] + node] += corners[node] / max(degrees[node] * (degrees[node] - 1), 1)

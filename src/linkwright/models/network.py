"""A small network with two hidden layers. Each row is worked out alone, so a result never depends on its batch."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkwright.kernels import Array, vector_helper, vector_kernel

WIDTH = 32
STEP = 4  # inputs are taken this many at a time, so their number is a multiple of it


class Network(NamedTuple):
    """It reads a row of its own and a row that several share, such as a candidate's and its spot's."""

    shared: Array
    own: Array
    bias: Array
    hidden: Array
    hidden_bias: Array
    output: Array  # with its bias last

    def arrays(self, prefix: str) -> dict[str, Array]:
        return {f"{prefix}.{name}": weights for name, weights in self._asdict().items()}


def network_in(arrays: Mapping[str, Array], prefix: str, shared: int, own: int) -> Network:
    network = Network(*(np.ascontiguousarray(arrays[f"{prefix}.{name}"], np.float32) for name in Network._fields))
    shapes = [(shared, WIDTH), (own, WIDTH), (WIDTH,), (WIDTH, WIDTH), (WIDTH,), (WIDTH + 1,)]
    if [weights.shape for weights in network] != shapes:  # the kernel checks no index
        raise IndexError("the model does not fit its features")
    return network


def logits(network: Network, shared: Array, own: Array, owners: Array) -> Array:
    """`owners` gives each own row's shared row. Rows with the same one should lie together."""
    out = np.empty(len(own), np.float32)
    _logits(network, shared, own, owners, out)
    return out


@vector_helper
def _add_product(sums: Array, row: Array, weights: Array) -> None:
    for at in range(0, len(row), STEP):
        a, b, c, d = row[at], row[at + 1], row[at + 2], row[at + 3]
        for unit in range(WIDTH):
            sums[unit] += (
                a * weights[at, unit]
                + b * weights[at + 1, unit]
                + c * weights[at + 2, unit]
                + d * weights[at + 3, unit]
            )


@vector_kernel
def _logits(network: Network, shared: Array, own: Array, owners: Array, out: Array) -> None:
    begun, first, second = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32)
    zero = np.float32(0)
    for row in range(len(own)):
        if row == 0 or owners[row] != owners[row - 1]:
            for unit in range(WIDTH):
                begun[unit] = network.bias[unit]
            _add_product(begun, shared[owners[row]], network.shared)
        for unit in range(WIDTH):
            first[unit], second[unit] = begun[unit], network.hidden_bias[unit]
        _add_product(first, own[row], network.own)
        for unit in range(WIDTH):
            first[unit] = max(first[unit], zero)
        _add_product(second, first, network.hidden)
        total = network.output[WIDTH]
        for unit in range(WIDTH):
            total += max(second[unit], zero) * network.output[unit]
        out[row] = total

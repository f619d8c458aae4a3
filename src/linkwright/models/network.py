"""A small network with two hidden layers. Each row is worked out alone, so a result never depends on its batch."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from linkwright.kernels import Array, address_of, vector_kernel

WIDTH = 32
STEP = 4  # inputs are taken this many at a time, so their number is a multiple of it
_LARGE = 1e30  # as a floor, its negative cuts nothing off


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
    network = Network(*(_aligned(arrays[f"{prefix}.{name}"]) for name in Network._fields))
    shapes = [(shared, WIDTH), (own, WIDTH), (WIDTH,), (WIDTH, WIDTH), (WIDTH,), (WIDTH + 1,)]
    if [weights.shape for weights in network] != shapes:  # the kernel checks no index
        raise IndexError("the model does not fit its features")
    return network


def _aligned(weights: Array) -> Array:
    """A copy that starts on a cache line, so that no vector is read from two."""
    room = np.empty(weights.size + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // 4 :][: weights.size].reshape(weights.shape)
    copy[:] = weights
    return copy


def logits(network: Network, shared: Array, own: Array, owners: Array) -> Array:
    """`owners` gives each own row's shared row. Rows with the same one should lie together."""
    out = np.empty(len(own), np.float32)
    _logits(network, np.ascontiguousarray(shared), np.ascontiguousarray(own), owners, out)
    return out


@intrinsic  # type: ignore[untyped-decorator]
def _layer(_context: Any, out: Any, begun: Any, rows: Any, row: Any, weights: Any, floor: Any) -> Any:
    """out = max(begun + rows[row] @ weights, floor), with the sums in vector registers. A plain loop is 4× slower."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, word, index = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32), ir.IntType(64)

        def address(argument: int, at: Any) -> Any:
            return address_of(context, builder, signature.args[argument], arguments[argument], at)

        def vector_at(argument: int, at: Any) -> Any:
            return builder.bitcast(address(argument, builder.mul(at, index(WIDTH))), vector.as_pointer())

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), value, word(0))
            return builder.shuffle_vector(first, first, ir.VectorType(word, WIDTH)([0] * WIDTH))

        inputs = builder.extract_value(context.make_array(weights)(context, builder, arguments[4]).shape, 0)
        starts = [builder.load(vector_at(1, index(0)), align=4), *[vector([0.0] * WIDTH)] * (STEP - 1)]
        sums = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range_slice(builder, index(0), inputs, index(STEP)) as (at, _):
            for offset, total in enumerate(sums):
                column = builder.add(at, index(offset))
                value = spread(builder.load(address(2, builder.add(builder.mul(arguments[3], inputs), column))))
                product = builder.fmul(value, builder.load(vector_at(4, column), align=4), flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        total, least = reduce(builder.fadd, map(builder.load, sums)), spread(arguments[5])
        floored = builder.select(builder.fcmp_ordered(">", total, least), total, least)
        builder.store(floored, vector_at(0, index(0)), align=4)
        return context.get_dummy_value()

    return numba.void(out, begun, rows, numba.int64, weights, numba.float32), generate


@vector_kernel
def _logits(network: Network, shared: Array, own: Array, owners: Array, out: Array) -> None:
    begun, first, second = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32)
    for row in range(len(own)):
        if row == 0 or owners[row] != owners[row - 1]:
            _layer(begun, network.bias, shared, owners[row], network.shared, -_LARGE)
        _layer(first, begun, own, row, network.own, 0)
        _layer(second, network.hidden_bias, first, 0, network.hidden, 0)
        total = network.output[WIDTH]
        for unit in range(WIDTH):
            total += second[unit] * network.output[unit]
        out[row] = total

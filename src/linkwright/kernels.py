"""Numba decorators with the settings that every kernel shares."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, makes a signed 64-bit number of any integer. Mixed with an unsigned one, a signed one would turn float.
signed: Callable[[Any], int] = cast(Any, np.int64)

_ROOT = Path(__file__).parent
_IMPORT = re.compile(rb"^from linkwright\.([\w.]+) import (.*)", re.MULTILINE)
# 2**32 over the golden ratio. Multiplying by it spreads neighbouring rows over a hash table.
SPREAD = 0x9E3779B1


@cache
def _has_kernels(file: Path) -> bool:
    return file.name == "kernels.py" or (file.exists() and b"linkwright.kernels" in file.read_bytes())


@cache
def _fingerprint(file: Path) -> int:
    """A checksum of a module and, in turn, of the modules with kernels that it imports, or imports from."""
    source = file.read_bytes()
    checksum = zlib.crc32(source)
    for module, names in _IMPORT.findall(source):
        place = _ROOT.joinpath(*module.decode().split("."))
        imported = [place / name.split()[0] for name in names.decode().split(", ")] if place.is_dir() else [place]
        for other in filter(_has_kernels, (path.with_suffix(".py") for path in imported)):
            checksum = zlib.crc32(_fingerprint(other).to_bytes(4), checksum)
    return checksum


def _decorator(**options: Any) -> Callable[[Function], Function]:
    def compile_lazily(function: Function) -> Function:
        if options.get("cache"):
            # Numba misses a change to a callee or constant in another file, so the cache entry's name covers them.
            function.__qualname__ += f"_{_fingerprint(Path(function.__code__.co_filename)):08x}"
        return cast(Function, numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function))

    return compile_lazily


# Called from Python. Indexes are checked, so a damaged KB raises IndexError and cannot crash the process.
kernel = _decorator(cache=True, nogil=True, boundscheck=True)
# The same, but the caller allocates every array, so no reference is counted and it compiles sooner.
tight_kernel = _decorator(cache=True, nogil=True, boundscheck=True, _nrt=False)
# Called from kernels only. It cannot allocate or return an array, and so pays for no reference counts.
helper = _decorator(boundscheck=True, _nrt=False, no_cpython_wrapper=True, forceinline=True)
# Without checks, for loops that must vectorise and take no index from disk.
unchecked_kernel = _decorator(cache=True, nogil=True, boundscheck=False)
unchecked_helper = _decorator(boundscheck=False, _nrt=False, no_cpython_wrapper=True, forceinline=True)
# An unchecked kernel whose sums may be reordered, which is what lets them run on vectors.
vector_kernel = _decorator(cache=True, nogil=True, boundscheck=False, fastmath=True)


def formula(function: Function) -> Function:
    """Plain NumPy, which kernels can call too."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False, forceinline=True)(function))


@helper
def rough_log(value: float) -> float:
    """The base-2 logarithm to within 0.09, read off the float's bits. It takes a tenth of the time."""
    return float(np.float32(np.float32(value).view(np.int32)) * np.float32(2.0**-23) - np.float32(127))


def address_of(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """For an intrinsic: a pointer to an item of a contiguous array, unchecked."""
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        item = address_of(context, builder, array, *arguments)
        hint = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], hint)
        builder.call(function, [builder.bitcast(item, pointer), word(0), word(3), word(1)])  # read, keep, data
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _copy_items(_context: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        into = address_of(context, builder, target, *arguments[:2])
        piece = address_of(context, builder, source, *arguments[2:4])
        cgutils.raw_memcpy(builder, into, piece, arguments[4], target.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return numba.void(target, numba.int64, source, numba.int64, numba.int64), generate


# In a kernel, starts loading array[index] and goes on. Most of linking's time is otherwise spent waiting for memory.
# A module's `_AHEAD` is how many items before their use it does so.
prefetch: Callable[[Array, int], None] = _prefetch
# (target, at, source, start, count), as one memcpy. The caller checks the ranges.
copy_items: Callable[[Array, int, Array, int, int], None] = _copy_items

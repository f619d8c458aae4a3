"""Numba decorators with the settings that every kernel shares."""

import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent
_IMPORT = re.compile(rb"^from linkwright\.([\w.]+) import", re.MULTILINE)


@cache
def _fingerprint(file: Path) -> int:
    """A checksum of a module and, in turn, of the package's modules that it imports from."""
    source = file.read_bytes()
    checksum = zlib.crc32(source)
    for module in _IMPORT.findall(source):
        imported = _ROOT.joinpath(*module.decode().split(".")).with_suffix(".py")
        if imported.exists() and (b"linkwright.kernels" in imported.read_bytes()):
            checksum = zlib.crc32(_fingerprint(imported).to_bytes(4), checksum)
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
# Called from kernels only. It cannot allocate or return an array, and so pays for no reference counts.
helper = _decorator(boundscheck=True, _nrt=False, no_cpython_wrapper=True, forceinline=True)
# The same two without checks, for loops that must vectorise and take no index from disk.
unchecked_kernel = _decorator(cache=True, nogil=True, boundscheck=False)
unchecked_helper = _decorator(boundscheck=False, _nrt=False, no_cpython_wrapper=True, forceinline=True)

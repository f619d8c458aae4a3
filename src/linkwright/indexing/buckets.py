"""Rows that may not fit in memory, split by their key's top byte so that each range of keys can be read alone."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from linkwright.kernels import Array

BUCKETS = 256  # keys are hashes, so English Wikipedia's links come to under two million in each
_BUFFERED_ROWS = 1 << 20


class Buckets:
    def __init__(self, folder: Path, dtype: Any) -> None:
        self._folder, self._dtype = folder, np.dtype(dtype)
        self._buffer = [np.zeros(0, np.uint8)]
        self.rows = self._stored = 0
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    def add(self, rows: Array) -> None:
        """A row's first eight bytes are its key."""
        self._buffer.append(rows.view(np.uint8))
        self.rows += len(rows)
        if self.rows - self._stored >= _BUFFERED_ROWS:
            for bucket, its_rows in enumerate(self._split()):
                with (self._folder / str(bucket)).open("ab") as file:
                    file.write(its_rows.data)
            self._buffer, self._stored = self._buffer[:1], self.rows

    def reader(self) -> Callable[[range], Array]:
        """Once all rows are added. The last stay in memory, so a small build writes no file."""
        last = self._split()

        def read(buckets: range) -> Array:
            stored = [np.fromfile(self._folder / str(bucket), np.uint64) for bucket in buckets if self._stored]
            rows: Array = np.concatenate([*stored, *(last[bucket] for bucket in buckets)]).view(self._dtype)
            return rows

        return read

    def _split(self) -> list[Array]:
        width = self._dtype.itemsize // 8
        rows = np.concatenate(self._buffer).view(np.uint64).reshape(-1, width)
        buckets = bucket_of(rows[:, 0])
        ends = np.cumsum(np.bincount(buckets, minlength=BUCKETS))
        return np.split(rows.take(np.argsort(buckets, kind="stable"), axis=0).ravel(), width * ends[:-1])


def bucket_of(keys: Array) -> Array:
    return (keys >> np.uint64(56)).astype(np.uint8)

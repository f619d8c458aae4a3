"""Rows that may not fit in memory, split by their key's top byte so that each range of keys can be read alone."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.kernels import Array

BUCKETS = 256  # keys are hashes, so English Wikipedia's links come to under two million in each
_BUFFERED_ROWS = 1 << 20


class Buckets:
    def __init__(self, folder: Path, dtype: Any) -> None:
        self._folder, self._dtype = folder, np.dtype(dtype)
        self._buffer: list[Array] = []
        self.rows = self._stored = 0
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    def add(self, rows: Array) -> None:
        """A row's first eight bytes are its key."""
        self._buffer.append(rows.view(np.uint8))
        self.rows += len(rows)
        if self.rows - self._stored >= _BUFFERED_ROWS:
            self.flush()

    def flush(self) -> None:
        if self.rows == self._stored:
            return
        rows = np.concatenate(self._buffer).view(np.uint64).reshape(-1, self._dtype.itemsize // 8)
        self._buffer, self._stored = [], self.rows
        buckets = (rows[:, 0] >> np.uint64(56)).astype(np.uint8)
        rows = rows.take(np.argsort(buckets, kind="stable"), axis=0)
        bounds = bounds_of(np.bincount(buckets, minlength=BUCKETS))
        for bucket in np.flatnonzero(np.diff(bounds)):
            with (self._folder / str(bucket)).open("ab") as file:
                file.write(rows[bounds[bucket] : bounds[bucket + 1]].data)

    def read(self, buckets: range) -> Array:
        """After `flush`."""
        files = [self._folder / str(bucket) for bucket in buckets]
        return np.frombuffer(bytearray().join(file.read_bytes() for file in files if file.exists()), self._dtype)

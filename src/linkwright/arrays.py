"""Ragged arrays: many short rows in one flat array, with the bounds between them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from linkwright.kernels import Array


def bounds_of(lengths: Any) -> Array:
    """Row i is `flat[bounds[i]:bounds[i + 1]]`."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def owners_of(bounds: Array) -> Array:
    """The row of each item."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))


def ranges(starts: Array, lengths: Array) -> Array:
    """The indexes of many ranges, one range after another."""
    bounds = bounds_of(lengths)
    indexes: Array = np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])
    return indexes


def run_starts(values: Array) -> Array:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])


def distinct(values: Array) -> Array:
    """The same as `np.unique`, which hashes and is slower on keys."""
    ordered = np.sort(values)
    return ordered.take(run_starts(ordered))


def filled(dtype: Any, guess: int, fill: Callable[[Array], int]) -> Array:
    """Run a kernel whose output has no tight bound. It returns the rows that it wrote, or -1 if it ran out."""
    while (count := fill(rows := np.empty(guess, dtype))) < 0:
        guess = 2 * guess + 1024
    return rows[:count]

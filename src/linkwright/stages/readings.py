"""The interpretations of one query: its best set of mentions, and those in which a close rival takes a place."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

MAX_READINGS = 8


class Option(NamedTuple):
    first: int
    last: int
    score: float
    place: int


def readings_of(options: Sequence[Option], rival: float, longest_first: bool) -> list[tuple[Option, ...]]:
    """`options` come best first, and so do the readings."""
    if len(options) == 1:
        return [(options[0],)]
    best = _without_overlaps(options)
    readings = {best: None}
    for option in options:
        if len(readings) >= MAX_READINGS:
            break
        if option not in best and _is_close(option, best, rival, longest_first):
            readings |= dict.fromkeys([_without_overlaps((option, *reading, *options)) for reading in readings])
    return list(readings)[:MAX_READINGS]


def _is_close(option: Option, best: Sequence[Option], rival: float, longest_first: bool) -> bool:
    """Whether what it would push out is neither much stronger nor, where that decides, longer."""
    return all(
        option.score >= rival * other.score
        and not (other.last - other.first > option.last - option.first and (longest_first or _holds(other, option)))
        for other in best
        if other.first < option.last and option.first < other.last
    )


def _holds(outer: Option, inner: Option) -> bool:
    return outer.first <= inner.first and inner.last <= outer.last


def _without_overlaps(options: Iterable[Option]) -> tuple[Option, ...]:
    taken: set[int] = set()
    kept = []
    for option in options:
        if taken.isdisjoint(tokens := range(option.first, option.last)):
            taken.update(tokens)
            kept.append(option)
    return tuple(sorted(kept))

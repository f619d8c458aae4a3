"""The measures, over answers whose entities are already named as the gold's are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linkwright.results import Label

Numbers = NDArray[np.float64]
_RESAMPLES = 1000
_CALIBRATION_BINS = 10


def precision_recall_f(right: float, answered: float, wanted: float) -> tuple[float, float, float]:
    precision, recall = right / answered if answered else 0.0, right / wanted if wanted else 0.0
    return precision, recall, harmonic_mean(precision, recall)


def harmonic_mean(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def share(marks: Collection[bool]) -> float | None:
    return sum(marks) / len(marks) if marks else None


def links(labels: Iterable[Label]) -> set[Label]:
    """NIL is no link, and a repeated link counts once."""
    return {label for label in labels if label.entity}


def overlap_matches(gold: Iterable[Label], answers: Iterable[Label]) -> int:
    """How many links can be paired off, each with one of the same entity whose span it overlaps."""
    sides: dict[str | None, tuple[list[Label], list[Label]]] = defaultdict(lambda: ([], []))
    for side, labels in enumerate((gold, answers)):
        for label in sorted(labels, key=lambda label: label.end, reverse=True):
            sides[label.entity][side].append(label)
    pairs = 0
    for ours, theirs in sides.values():
        # The span that ends first can do no better than its partner that ends first.
        while ours and theirs:
            first, others = (ours, theirs) if ours[-1].end <= theirs[-1].end else (theirs, ours)
            end = first.pop().end
            if (found := next((i for i in reversed(range(len(others))) if others[i].start < end), None)) is not None:
                del others[found]
                pairs += 1
    return pairs


def query_scores(gold: Collection[frozenset[str]], answers: Collection[frozenset[str]]) -> tuple[float, float, float]:
    """As in the ERD Challenge: a reading is right only as a whole, and so is no reading for a query that has none."""
    wanted, answered = set(filter(None, gold)), set(filter(None, answers))
    if not wanted and not answered:
        return 1.0, 1.0, 1.0
    return precision_recall_f(len(wanted & answered), len(answered), len(wanted))


def calibration_error(scores: Sequence[float], right: Sequence[bool]) -> float | None:
    """The gap between the mean score and the share that is right, averaged over ten equal ranges by their size."""
    if not len(scores):
        return None
    values = np.asarray(scores, np.float64)
    bins = np.clip(values * _CALIBRATION_BINS, 0, _CALIBRATION_BINS - 1).astype(np.intp)
    return float(np.abs(np.bincount(bins, values - np.asarray(right))).sum() / len(values))


def bootstrap_interval(rows: ArrayLike, figure: Callable[[Numbers], float]) -> tuple[float, float]:
    """The middle 95% of a `figure` of the columns' sums, when the rows are drawn again with a fixed seed."""
    table, random = np.asarray(rows, np.float64), np.random.default_rng(0)
    count = len(table)
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
    low, high = np.percentile([figure(times @ table) for times in draws], [2.5, 97.5])
    return float(low), float(high)

"""What an evaluation finds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# By kind, what went wrong.
KINDS = {
    "not in the KB": "the KB lacks the right entity",
    "not a candidate": "the right entity is in the KB, but not under this name",
    "wrong entity": "the right entity was a candidate and lost",
    "wrong span": "the right entity, with other boundaries",
    "missed": "the right entity could have been found, but nothing was linked",
    "linked a NIL": "the gold says that this has no entity",
    "spurious": "a link where the gold has none",
    "wrong reading": "other entities than the gold's",
    "no document": "the query's document or name was not found",
}
THRESHOLDS = tuple(step / 20 for step in range(20))
# The groups of given spans that TAC reports an accuracy for, each with its heading.
TAC_GROUPS = {"all": "All", "in_kb": "Non-NIL", "nil": "NIL", "org": "ORG", "gpe": "GPE", "per": "PER"}


class Mistake(NamedTuple):
    """`expected` and `answered` are entities' ids or None, and for a query its readings in words."""

    document: str
    start: int
    end: int
    kind: str
    expected: str | None
    answered: str | None


class CurvePoint(NamedTuple):
    threshold: float
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Any]
    """Counts and scores by name. A score of nothing is None, and an interval is a pair."""
    mistakes: Sequence[Mistake]
    curve: Sequence[CurvePoint] = field(default=())

    def errors_by_kind(self) -> dict[str, int]:
        return dict(Counter(mistake.kind for mistake in self.mistakes).most_common())

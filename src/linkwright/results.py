"""What callers get back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

# The types that the models know. A table may use others, which come back as written.
TYPES = ("other", "person", "organisation", "place", "work", "event")


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    title: str
    url: str | None = None
    type: str = "other"
    description: str = ""
    ids: Mapping[str, str] = field(default_factory=dict, hash=False)
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


class Candidate(NamedTuple):
    entity: Entity
    score: float


class Mention(NamedTuple):
    """A span of the input, in code points with the end exclusive. An `entity` of None is NIL."""

    start: int
    end: int
    text: str
    entity: Entity | None
    score: float
    candidates: tuple[Candidate, ...] = ()
    nil_id: str | None = None


class Mentions(list[Mention]):
    """A document's mentions. It is a list, which also knows the text so that a notebook can show it."""

    def __init__(self, mentions: Iterable[Mention] = (), text: str = "") -> None:
        super().__init__(mentions)
        self.text = text

    def _repr_html_(self) -> str:
        return _html(self)


class Interpretation(NamedTuple):
    """One reading of a query: mentions that do not overlap."""

    score: float
    mentions: tuple[Mention, ...]


class Sense(NamedTuple):
    """An entity that a name can mean, with the KB's evidence for the pairing."""

    entity: Entity
    links: int
    prior: float
    sources: tuple[str, ...]


class Neighbour(NamedTuple):
    """An entity that is linked from another's page, or shares paragraphs with it about `count` times."""

    entity: Entity
    count: int  # type: ignore[assignment]
    page_link: bool


class CandidateEvidence(NamedTuple):
    entity: Entity
    score: float
    evidence: Mapping[str, float]
    """What the pipeline measured, by name."""
    reasons: tuple[tuple[str, float], ...] = ()
    """The kinds of evidence that moved the score most, each with its push in log-odds."""


class MentionEvidence(NamedTuple):
    mention: Mention
    candidates: tuple[CandidateEvidence, ...]


class Explanation(NamedTuple):
    text: str
    mentions: tuple[MentionEvidence, ...]
    edges: tuple[tuple[str, str], ...]
    """Pairs of candidates' ids that the KB's graph connects."""

    def _repr_html_(self) -> str:
        return _html(self)


def _html(result: Mentions | Explanation) -> str:
    # By name, since formats sit above results and only a notebook calls this.
    return str(import_module("linkwright.formats.notebook").result_html(result))


class Label(NamedTuple):
    """A span with its right answer: an entity's id or title, or None for NIL."""

    start: int
    end: int
    entity: str | None


class LabelledDocument(NamedTuple):
    id: str
    text: str
    labels: tuple[Label, ...]

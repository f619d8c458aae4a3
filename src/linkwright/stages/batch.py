"""Many documents as flat arrays. A stage takes a Batch, fills in or changes some of them, and returns it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kernels import Array
from linkwright.text.tokens import Text, Tokens

# A span that may be a mention. Spots overlap, and are in the order of their first tokens.
SPOT = np.dtype(
    [
        ("document", np.int32),
        ("first", np.int32),  # tokens, the last exclusive
        ("last", np.int32),
        ("start", np.int32),  # code points in the batch's text
        ("end", np.int32),
        ("name", np.int32),  # its row in the KB, or 0
        ("variant", np.int32),  # another name that it may be a form of, or 0
        ("antecedent", np.int32),  # the longer spot that it may be short for, or -1
        ("candidates", np.int32),  # where they start
        ("count", np.int32),
        ("score", np.float32),  # the chance that it is a mention, of whatever entity
        ("nil", np.float32),  # the score that a candidate of a given span has to beat
        ("form", np.uint8),
        ("flags", np.uint8),
        ("varied", np.uint8),
        ("shortened", np.uint8),
    ],
    align=True,
)
# Flags: it is a whole run of capitalised words; the caller gave it; a longer name of the KB holds it.
WHOLE_RUN, GIVEN, COVERED = 1, 2, 4
# How a spot differs from its variant.
UNVARIED, SUFFIXED, INFLECTED, TRIMMED, LOCATED, REGION_CODE, CORRECTED, LENGTHENED = range(8)
# How it differs from its antecedent.
UNSHORTENED, ENDING, BEGINNING, ACRONYM = range(4)

# An entity that a spot may mean. A spot's candidates lie together, in the order of the spots.
CANDIDATE = np.dtype(
    [
        ("spot", np.int32),
        ("entity", np.int32),
        ("sense", np.int64),  # its row in the KB, under the spot's name or variant; else -1
        ("node", np.int32),  # in the graph
        ("prior", np.float32),  # its share of the links of the spot's name
        ("varied", np.float32),  # of the variant's
        ("inherited", np.float32),  # of the antecedent's
        ("score", np.float32),
    ],
    align=True,
)

# An answer. An entity of -1 is NIL, and offsets are into the batch's text.
LINK = np.dtype(
    [(name, np.int32) for name in ("document", "start", "end", "spot", "entity")] + [("score", np.float32)], align=True
)
SPAN = np.dtype([(name, np.int32) for name in ("document", "start", "end")])


_NO_FLAGS = np.zeros(0, np.bool_)


class Snapshot(NamedTuple):
    """The entities that answers are limited to."""

    allowed: Array  # a flag for each entity
    freebase_ids: Mapping[int, str]


class Settings(NamedTuple):
    min_score: float | None = None  # None is the pipeline's own threshold
    types: frozenset[str] | None = None
    concepts: bool = False
    top_k: int = 0
    nil: bool = False
    only: Snapshot | None = None

    @property
    def allowed(self) -> Array:
        """For kernels: a flag for each entity, or no flags where all are allowed."""
        return self.only.allowed if self.only else _NO_FLAGS


class Reading(NamedTuple):
    """One interpretation of a query: the next `length` links."""

    document: int
    length: int
    score: float


@dataclass(slots=True)
class Batch:
    kb: KnowledgeBase
    texts: Sequence[str]
    text: Text
    tokens: Tokens
    carelessness: Array  # for each document, the share of its names that lack their capital
    settings: Settings
    spans: Array | None = None  # the ones that the caller wants an answer for
    queries: bool = False
    spots: Array = field(default_factory=np.zeros(0, SPOT).view)
    asked: Array = field(default_factory=np.zeros(0, np.int64).view)  # the spot of each span
    candidates: Array = field(default_factory=np.zeros(0, CANDIDATE).view)
    links: Array = field(default_factory=np.zeros(0, LINK).view)
    readings: list[Reading] = field(default_factory=list)
    # For `explain`: a stage adds columns, each with a value for every candidate, when these are not None.
    evidence: dict[str, Array] | None = None
    reasons: dict[str, Array] | None = None
    # What one stage hands a later one, such as the graph.
    passed: dict[str, Any] = field(default_factory=dict)


Stage = Callable[[Batch], Batch]

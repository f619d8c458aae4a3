"""Each mention with its candidates and the evidence on them."""

import numpy as np

from linkwright.answers.links import Links, rounded
from linkwright.results import CandidateEvidence, Explanation, MentionEvidence
from linkwright.stages.batch import Batch
from linkwright.stages.graph import graph_of

_CANDIDATES = 8
_REASONS = 4
_LEAST_PUSH = 0.1  # in log-odds; a weaker reason is not worth showing


def explanation_of(batch: Batch) -> Explanation:
    """Of a batch with one text."""
    answers = Links(batch)
    mentions: dict[int, MentionEvidence] = {}
    shown: list[int] = []
    for at, (mention, spot) in enumerate(zip(answers.all_mentions(), batch.links["spot"].tolist(), strict=True)):
        places = answers.ranked(spot)[:_CANDIDATES]
        rows = batch.candidates[places]
        candidates = tuple(
            CandidateEvidence(entity, score, _evidence(batch, place), _reasons(batch, place))
            for place, entity, score in zip(
                places.tolist(), answers.entities(rows["entity"].tolist()), rounded(rows["score"]), strict=True
            )
        )
        # A query's readings share spots.
        mentions.setdefault(spot if batch.queries else at, MentionEvidence(mention, candidates))
        shown += rows["entity"].tolist()
    graph = graph_of(batch)
    ends = np.sort(np.column_stack((graph.entities[graph.edges["one"]], graph.entities[graph.edges["other"]])))
    ends = np.unique(ends[np.isin(ends, shown).all(axis=1)], axis=0)
    ids = [entity.id for entity in batch.kb.entities(ends.ravel().tolist())]
    return Explanation(batch.texts[0], tuple(mentions.values()), tuple(zip(ids[::2], ids[1::2], strict=True)))


def _evidence(batch: Batch, place: int) -> dict[str, float]:
    return {name: round(float(column[place]), 4) for name, column in (batch.evidence or {}).items()}


def _reasons(batch: Batch, place: int) -> tuple[tuple[str, float], ...]:
    pushes = [(name, round(float(column[place]), 2)) for name, column in (batch.reasons or {}).items()]
    strongest = sorted(pushes, key=lambda reason: -abs(reason[1]))[:_REASONS]
    return tuple(reason for reason in strongest if abs(reason[1]) >= _LEAST_PUSH)

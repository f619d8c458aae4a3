"""Labelled texts to the rows that the default model learns from, by the very stages that linking runs."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, ranges
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kernels import Array
from linkwright.learning.excerpts import Excerpts
from linkwright.learning.labelling import UNKNOWN
from linkwright.pipelines.default import EVIDENCE
from linkwright.stages.batch import GIVEN, Settings
from linkwright.stages.candidate_features import candidate_features
from linkwright.stages.preparing import prepare
from linkwright.stages.scoring import as_matrix
from linkwright.stages.spot_features import spot_features


class Examples(NamedTuple):
    spot_rows: Array
    counts: Array  # of each spot's candidates
    chances: Array  # of each spot being a mention; NaN teaches the detector nothing
    weights: Array  # of each spot for the ranker; 0 where its meaning is not known
    candidate_rows: Array
    right: Array  # for each candidate; a spot with none that is right is NIL

    def take(self, spots: Array) -> "Examples":
        candidates = ranges(bounds_of(self.counts)[spots], self.counts[spots])
        columns = [column[spots] for column in self[:4]] + [column[candidates] for column in self[4:]]
        return Examples(*columns)

    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)


_INFERRED_WEIGHT = 0.2  # a page repeats its subject's name many times, and an inferred label may be wrong


def joined(parts: Iterable[Examples]) -> Examples:
    return Examples(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def examples_of(kb: KnowledgeBase, excerpts: Excerpts, given: bool = False) -> Examples:
    """With `given`, the labels are given spans, which reach rarer candidates and names that spotting misses."""
    text, bounds, labels = excerpts.labelled
    texts = [text[start:end] for start, end in pairwise(bounds.tolist())]
    spans: list[list[tuple[int, int]]] = [[] for _ in texts]
    asked = labels[labels["linked"] & given]
    documents = np.searchsorted(bounds, asked["start"], "right") - 1
    offsets = bounds[documents]
    for document, start, end in zip(documents, asked["start"] - offsets, asked["end"] - offsets, strict=True):
        spans[document].append((start, end))
    batch = prepare(kb, texts, Settings(concepts=excerpts.concepts), spans if given else None, excerpts.queries)
    for stage in EVIDENCE:
        batch = stage(batch)
    spots, tokens = batch.spots, batch.tokens.rows
    # Matched by tokens, since a stop or a bracket may or may not be inside a span.
    label_firsts = np.searchsorted(tokens["end"], labels["start"], "right")
    label_keys = np.append(label_firsts << 32 | np.searchsorted(tokens["start"], labels["end"]), np.iinfo(np.int64).max)
    spot_keys = spots["first"].astype(np.int64) << 32 | spots["last"]
    nearest = np.searchsorted(label_keys, spot_keys)
    exact = label_keys[nearest] == spot_keys
    label = np.append(labels, np.zeros(1, labels.dtype))[nearest]
    meanings = np.where(exact, label["entity"], UNKNOWN)
    weights = np.where(label["linked"], 1, _INFERRED_WEIGHT) * (meanings != UNKNOWN) * (spots["count"] > 0)
    examples = Examples(
        as_matrix(spot_features(batch)),
        spots["count"].copy(),
        np.full(len(spots), np.nan, np.float32) if given else label["chance"] * exact,
        weights.astype(np.float32),
        as_matrix(candidate_features(batch)),
        batch.candidates["entity"] == meanings[batch.candidates["spot"]],
    )
    return examples.take(np.flatnonzero(spots["flags"] & GIVEN)) if given else examples

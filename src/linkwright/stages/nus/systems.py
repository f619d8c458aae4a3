"""The paper's three systems and their combination."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkwright.arrays import owners_of
from linkwright.kernels import Array
from linkwright.stages.batch import Batch
from linkwright.stages.nus.features import WORD_CATEGORY_PAIR, Features, features_of, ranks_within
from linkwright.stages.nus.queries import QUERIES, Queries, with_candidates
from linkwright.stages.nus.search import relevance
from linkwright.stages.nus.stored import Models, Texts, open_trained

SYSTEMS = ("ls", "rfs", "cfs")
COMBINED = "cs"
ACCEPTED = 0.5  # the score of a margin of 0
_CANDIDATES_AT_ONCE = 2048  # bounds the memory of their word-category pairs
_RUNNER_UP = 0.99  # keeps a candidate that ties with the answer below it


class Verdict(NamedTuple):
    """A system's opinion of the queries that have candidates."""

    merits: Array  # for each candidate; the highest of a query's is the answer
    best: Array  # for each query, that candidate
    scores: Array  # and its score, which is below ACCEPTED for NIL


@dataclass(frozen=True)
class Disambiguate:
    system: str

    def __call__(self, batch: Batch) -> Batch:
        texts, models = batch.kb.derived(open_trained)
        if batch.settings.only:
            batch = with_candidates(batch, batch.candidates[batch.settings.only.allowed[batch.candidates["entity"]]])
        queries: Queries = batch.passed[QUERIES]
        _, owners = np.unique(batch.candidates["spot"], return_inverse=True)
        verdicts = {}
        if self.system in ("ls", COMBINED):
            verdicts["ls"] = lucene_system(owners, search(batch, queries, texts))
        if self.system != "ls":
            verdicts |= supervised_systems(owners, *_margins(batch, features_of(batch, queries, texts), models))
        if self.system == COMBINED:
            trusted = trusted_systems(models.combiner, verdicts)
            verdict = combined(owners, verdicts, trusted)
            if batch.evidence is not None:
                batch.evidence |= {f"Trusts {name.upper()}": trusted[owners] == at for at, name in enumerate(SYSTEMS)}
        else:
            verdict = verdicts[self.system]
        shares = _RUNNER_UP * np.exp(verdict.merits - verdict.merits[verdict.best][owners])
        shares[verdict.best] = 1
        batch.candidates["score"] = verdict.scores[owners] * shares
        if batch.spans is not None:
            batch.spots["nil"][queries.spots] = 1
            batch.spots["nil"][batch.candidates["spot"][verdict.best]] = 1 - verdict.scores
        return batch


def search(batch: Batch, queries: Queries, texts: Texts) -> Array:
    scores = relevance(batch, queries, texts.search, texts.bags_for(batch.candidates["entity"]) > 0)
    if batch.evidence is not None:
        batch.evidence["Search score"] = scores
    return scores


def lucene_system(owners: Array, relevances: Array) -> Verdict:
    """It answers whenever there is a candidate."""
    best = _best(owners, relevances)
    return Verdict(relevances, best, _squashed(relevances[best]))


def supervised_systems(owners: Array, ranks: Array, margins: Array) -> dict[str, Verdict]:
    first = _best(owners, ranks)
    # With no positive candidate the answer is NIL, and its score is that of the nearest miss.
    lowest = np.full(len(first), np.inf)
    np.minimum.at(lowest, owners, ranks)
    sifted = np.where(margins >= 0, ranks, lowest[owners] - 1 + margins)
    positive = _best(owners, sifted)
    return {
        "rfs": Verdict(ranks, first, _squashed(margins[first])),
        "cfs": Verdict(sifted, positive, _squashed(margins[positive])),
    }


def system_scores(verdicts: dict[str, Verdict]) -> Array:
    """The combiner's three features."""
    return np.column_stack([verdicts[name].scores for name in SYSTEMS])


def trusted_systems(combiner: Array, verdicts: dict[str, Verdict]) -> Array:
    margins = (system_scores(verdicts)[:, None] * combiner[:, :-1]).sum(axis=2) + combiner[:, -1]
    trusted: Array = margins.argmax(axis=1)
    return trusted


def combined(owners: Array, verdicts: dict[str, Verdict], trusted: Array) -> Verdict:
    merits, best, scores = zip(*(verdicts[name] for name in SYSTEMS), strict=True)
    return Verdict(np.choose(trusted[owners], merits), np.choose(trusted, best), np.choose(trusted, scores))


def _best(owners: Array, merits: Array) -> Array:
    """Of equals it is the first, which is the commoner sense."""
    return np.flatnonzero(ranks_within(owners, merits) == 0)


def _squashed(margins: Array) -> Array:
    scores: Array = (1 + np.tanh(margins)) / 2
    return scores


def _margins(batch: Batch, features: Features, models: Models) -> tuple[Array, Array]:
    """Of the ranker and the classifier. No sum is left to BLAS, whose rounding would depend on the batch."""
    svms, dense = (models.ranker, models.classifier), len(features.columns)
    paired = np.zeros((len(svms), len(batch.candidates)))
    for start in range(0, len(batch.candidates), _CANDIDATES_AT_ONCE):
        part = slice(start, start + _CANDIDATES_AT_ONCE)
        values, columns, bounds = features.pairs.hashed(part)
        for sums, weights in zip(paired, svms, strict=True):
            sums[part] = np.bincount(owners_of(bounds), values * weights[dense + columns], len(bounds) - 1)
    ranks, margins = (
        sum((weight * column for weight, column in zip(weights, features.columns.values(), strict=False)), sums)
        + weights[-1]
        for sums, weights in zip(paired, svms, strict=True)
    )
    if batch.evidence is not None:
        batch.evidence |= features.columns
        batch.evidence |= {WORD_CATEGORY_PAIR: paired[0], "Ranking SVM": ranks, "Classifying SVM": margins}
    return ranks, margins

"""The default model. A ranker shares a spot out among its candidates and NIL; a detector says if it is a mention."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linkwright.kb.files import load_arrays
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kernels import Array, tight_kernel
from linkwright.models.network import Network, logits, network_in
from linkwright.stages.batch import ACRONYM, ENDING, GIVEN, Batch
from linkwright.stages.candidate_features import CANDIDATE_FEATURES, CANDIDATE_ROW, candidate_features
from linkwright.stages.spot_features import SPOT_FEATURES, SPOT_ROW, spot_features
from linkwright.text.keys import IN_LOWER

MODEL, ADAPTED = "default", "adapted"  # files in a KB: learnt from its links, and then from a user's labels
GENERIC = Path(__file__).parents[1] / "data" / "generic.npz"
SPOT_WIDTH, CANDIDATE_WIDTH = SPOT_ROW.itemsize // 4, CANDIDATE_ROW.itemsize // 4
# The detector reads the best candidate's row, then its chance, NIL's, its logit and whether there is one.
VERDICT_WIDTH = CANDIDATE_WIDTH + 4


_STRANGER = 0.25  # what a surname keeps of its own meanings when its full name is not in the KB
_LONGEST_PERSONAL_NAME = 3  # words
_CONCEPT_LEAN = 1.0  # in log-odds; editors link few of the common nouns that `concepts` asks for
_FOLLOWING = 0.6  # how much of a short form's meaning comes from its full name


class Model(NamedTuple):
    ranker: Network
    detector: Network
    usual_spot: Array  # the mean rows, which `explain` compares with
    usual_candidate: Array

    def arrays(self) -> dict[str, Array]:
        usual = {"usual_spot": self.usual_spot, "usual_candidate": self.usual_candidate}
        return self.ranker.arrays("ranker") | self.detector.arrays("detector") | usual


def model_in(arrays: Mapping[str, Array]) -> Model:
    try:
        return Model(
            network_in(arrays, "ranker", SPOT_WIDTH, CANDIDATE_WIDTH),
            network_in(arrays, "detector", SPOT_WIDTH, VERDICT_WIDTH),
            arrays["usual_spot"],
            arrays["usual_candidate"],
        )
    except KeyError as error:
        raise IndexError(f"the model lacks {error}") from error


def model_of(kb: KnowledgeBase) -> Model:
    return model_in(kb.models.get(ADAPTED) or kb.models.get(MODEL) or load_arrays(GENERIC))


def as_matrix(rows: Array) -> Array:
    return rows.view(np.float32).reshape(len(rows), rows.itemsize // 4)


def rank(ranker: Network, spot_rows: Array, candidate_rows: Array, owners: Array) -> tuple[Array, Array]:
    """Each candidate's chance if its spot is a mention, and the detector's row for each spot."""
    chances = logits(ranker, spot_rows, candidate_rows, owners)
    verdicts = np.zeros((len(spot_rows), VERDICT_WIDTH), np.float32)
    _share_out(owners, candidate_rows, chances, verdicts)
    return chances, verdicts


def score_by_model(batch: Batch) -> Batch:
    model = batch.kb.derived(model_of)
    spot_rows, candidate_rows = as_matrix(spot_features(batch)), as_matrix(candidate_features(batch))
    owners = batch.candidates["spot"].copy()
    chances, verdicts = rank(model.ranker, spot_rows, candidate_rows, owners)
    detected = logits(model.detector, spot_rows, verdicts, np.arange(len(verdicts), dtype=np.int32))
    _follow_antecedents(batch.spots, spot_rows.view(SPOT_ROW)[:, 0], batch.candidates, chances)
    if batch.settings.concepts:
        detected += np.float32(_CONCEPT_LEAN) * (batch.spots["form"] == IN_LOWER)
    _combine(chances, detected, batch.spots, batch.candidates)
    if batch.evidence is not None and batch.reasons is not None:
        batch.evidence["chance of a mention"] = batch.spots["score"][owners]
        batch.evidence["link_rate"] = spot_rows.view(SPOT_ROW)["link_rate"][owners, 0]
        batch.evidence |= dict(zip(CANDIDATE_ROW.names or (), candidate_rows.T, strict=True))
        batch.reasons |= _reasons(model, spot_rows, candidate_rows, owners)
    return batch


def columns_of(features: Mapping[str, str], kind: str) -> list[int]:
    """Where one kind of evidence lies in a row."""
    kinds = [its_kind for its_kind, names in features.items() for _ in names.split()]
    return [column for column, its_kind in enumerate(kinds) if its_kind == kind]


def _reasons(model: Model, spot_rows: Array, candidate_rows: Array, owners: Array) -> dict[str, Array]:
    """How far each kind of evidence moves a candidate's logit from where the usual values would leave it."""
    actual, pushes = logits(model.ranker, spot_rows, candidate_rows, owners), {}
    for kind in CANDIDATE_FEATURES:
        plain_spots, plain_candidates = spot_rows.copy(), candidate_rows.copy()
        for rows, usual, features in (
            (plain_spots, model.usual_spot, SPOT_FEATURES),
            (plain_candidates, model.usual_candidate, CANDIDATE_FEATURES),
        ):
            rows[:, columns_of(features, kind)] = usual[columns_of(features, kind)]
        pushes[kind] = actual - logits(model.ranker, plain_spots, plain_candidates, owners)
    return pushes


@tight_kernel
def _share_out(owners: Array, candidate_rows: Array, chances: Array, verdicts: Array) -> None:
    """Turn logits into chances, in place. NIL's logit is 0."""
    begin = 0
    while begin < len(owners):
        end = best = begin
        while end < len(owners) and owners[end] == owners[begin]:
            best, end = end if chances[end] > chances[best] else best, end + 1
        logit = chances[best]
        highest = max(logit, np.float32(0))
        total = nil = np.exp(-highest)
        for at in range(begin, end):
            chances[at] = np.exp(chances[at] - highest)
            total += chances[at]
        for at in range(begin, end):
            chances[at] /= total
        verdict, row = verdicts[owners[begin]], candidate_rows[best]
        for column in range(len(row)):
            verdict[column] = row[column]
        verdict[-4], verdict[-3], verdict[-2], verdict[-1] = chances[best], nil / total, logit, 1
        begin = end


@tight_kernel
def _combine(chances: Array, detected: Array, spots: Array, candidates: Array) -> None:
    for at in range(len(spots)):
        spot, nil = spots[at], 1.0
        spot["score"] = 1.0 if spot["flags"] & GIVEN else 1 / (1 + np.exp(-detected[at]))
        for place in range(spot["candidates"], spot["candidates"] + spot["count"]):
            candidates[place]["score"] = spot["score"] * chances[place]
            nil -= chances[place]
        spot["nil"] = max(nil, 0.0) if spot["flags"] & GIVEN else 0.0


@tight_kernel
def _follow_antecedents(spots: Array, spot_rows: Array, candidates: Array, chances: Array) -> None:
    """A surname or an acronym mostly means whatever its full name turned out to mean."""
    for at in range(len(spots)):
        spot = spots[at]
        if spot["antecedent"] >= 0 and (spot_rows[at]["antecedent_personal"] or spot["shortened"] == ACRONYM):
            full = spots[spot["antecedent"]]
            # "Dana Obamson" is unknown, and so is a later "Obamson".
            surname = spot["shortened"] == ENDING and spot["last"] - spot["first"] == 1
            stranger = surname and full["last"] - full["first"] <= _LONGEST_PERSONAL_NAME
            own = 1 - _FOLLOWING if full["count"] else _STRANGER if stranger else 1.0
            for place in range(spot["candidates"], spot["candidates"] + spot["count"]):
                chances[place] *= own
                for other in range(full["candidates"], full["candidates"] + full["count"]):
                    if candidates[other]["entity"] == candidates[place]["entity"]:
                        chances[place] += _FOLLOWING * chances[other]

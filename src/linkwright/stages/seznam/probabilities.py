"""MentionProbability and EntityProbability (section 3.2)."""

from dataclasses import dataclass

import numpy as np

from linkwright.kb.schema import Arrays
from linkwright.kernels import Array, tight_kernel
from linkwright.stages.batch import Batch
from linkwright.stages.candidates import name_weight, sense_weight


def weigh(batch: Batch, name: str, factors: Array) -> Batch:
    batch.candidates["score"] *= factors
    if batch.evidence is not None:
        batch.evidence[name] = factors
    return batch


def weigh_by_mention_probability(batch: Batch) -> Batch:
    """How often the detector was right about the entity, which the build counts on the wiki's own pages."""
    probabilities = batch.kb.arrays.entities["mention_probability"][batch.candidates["entity"]]
    return weigh(batch, "mention_probability", probabilities)


@dataclass(frozen=True)
class WeighByEntityProbability:
    """The entity's share of the links that have the mention as their anchor.

    `smoothing` of the probability is spread evenly over the candidates, so one that only tracing knows of can win.
    """

    smoothing: float = 0.2

    def __call__(self, batch: Batch) -> Batch:
        probabilities = np.empty(len(batch.candidates), np.float32)
        _shares(batch.kb.arrays, batch.spots, batch.candidates, float(self.smoothing), probabilities)
        return weigh(batch, "entity_probability", probabilities)


def bound_scores(batch: Batch) -> Batch:
    """The paper's scores have no upper limit. This keeps their order and puts them below 1, as in every pipeline."""
    batch.candidates["score"] /= 1 + batch.candidates["score"]
    return batch


@tight_kernel
def _shares(kb: Arrays, spots: Array, candidates: Array, smoothing: float, probabilities: Array) -> None:
    for at in range(len(candidates)):
        candidate = candidates[at]
        spot, share = spots[candidate["spot"]], np.float64(candidate["prior"])
        if candidate["sense"] < 0:  # the mention is not its label, but may be an anchor of links to it
            name = kb.names[spot["name"]]
            for place in range(name["senses"], name["senses"] + name["sense_count"]):
                if kb.senses[place]["entity"] == candidate["entity"] and kb.senses[place]["sources"]:
                    share = sense_weight(kb.senses[place]) / name_weight(kb, name)
        probabilities[at] = (1 - smoothing) * share + smoothing / spot["count"]

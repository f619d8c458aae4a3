"""MentionProbability and EntityProbability (section 3.2)."""

from dataclasses import dataclass

import numpy as np

from linkwright.kb.schema import Arrays
from linkwright.kernels import Array, prefetch, tight_kernel
from linkwright.stages.batch import Batch
from linkwright.stages.candidates import name_weight, sense_weight

_AHEAD = 8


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

    A traced candidate is given `traced_links` more, so that it can win a name that few links have.
    """

    traced_links: float = 20.0

    def __call__(self, batch: Batch) -> Batch:
        probabilities = np.empty(len(batch.candidates), np.float32)
        _shares(batch.kb.arrays, batch.spots, batch.candidates, float(self.traced_links), probabilities)
        return weigh(batch, "entity_probability", probabilities)


def bound_scores(batch: Batch) -> Batch:
    """The paper's scores have no upper limit. This keeps their order and puts them below 1, as in every pipeline."""
    batch.candidates["score"] /= 1 + batch.candidates["score"]
    return batch


@tight_kernel
def _shares(kb: Arrays, spots: Array, candidates: Array, traced_links: float, probabilities: Array) -> None:
    for number in range(len(spots)):
        prefetch(kb.names, spots[min(number + 2 * _AHEAD, len(spots) - 1)]["name"])
        prefetch(kb.senses, kb.names[spots[min(number + _AHEAD, len(spots) - 1)]["name"]]["senses"])
        spot = spots[number]
        name, begin, end = kb.names[spot["name"]], spot["candidates"], spot["candidates"] + spot["count"]
        total = anchors = name_weight(kb, name)
        for at in range(begin, end):
            candidate = candidates[at]
            links = candidate["prior"] * anchors
            if candidate["sense"] < 0:  # the mention is not its label, but may be an anchor of links to it
                for place in range(name["senses"], name["senses"] + name["sense_count"]):
                    if kb.senses[place]["entity"] == candidate["entity"] and kb.senses[place]["sources"]:
                        links = sense_weight(kb, kb.senses[place])
            probabilities[at] = links + traced_links * candidate["inherited"]
            total += traced_links * candidate["inherited"]
        for at in range(begin, end if total > 0 else begin):
            probabilities[at] /= total

"""The entities that each spot may mean: the senses of its name, of its variant and of its antecedent."""

from dataclasses import dataclass
from typing import Any

from linkwright.arrays import filled
from linkwright.kb.schema import (
    BY_ANCHOR,
    BY_ANY,
    BY_LABEL,
    BY_SHORTENING,
    BY_TITLE,
    MAX_SENSES,
    REMOVED,
    WORK,
    Arrays,
    fame_bonus,
)
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.stages.batch import CANDIDATE, COVERED, GIVEN, LOCATED, Batch

_OWN, _VARIED, _INHERITED = range(3)
_MOST_INHERITED = 3  # of the antecedent's senses
_AHEAD = 8


@dataclass(frozen=True)
class FindCandidates:
    """Takes the `most` commonest senses that have `least_prior`, from the KB's `sources`. A given span takes all."""

    most: int = MAX_SENSES
    least_prior: float = 0.0
    sources: int = BY_ANY
    most_when_covered: int = MAX_SENSES  # inside a longer name, where a spot seldom wins

    def __call__(self, batch: Batch) -> Batch:
        limits = (self.most, min(self.most, self.most_when_covered), self.least_prior, self.sources)
        guess = len(batch.spots) * min(self.most, 5) + 3 * MAX_SENSES
        batch.candidates = filled(CANDIDATE, guess, lambda rows: _find(batch.kb.arrays, batch.spots, *limits, rows))
        return batch


@helper
def sense_weight(kb: Arrays, sense: Any) -> float:
    """Its links, and a little for being a label, so that a sense that nothing links to still has a share."""
    sources = sense["sources"]
    label = 1.0 if sources & BY_TITLE else 0.5 if sources & BY_LABEL else 0.1 if sources & ~BY_ANCHOR else 0.0
    return float(
        sense["links"] + label + (fame_bonus(sense["entity"], len(kb.entities)) if sources & BY_SHORTENING else 0.0)
    )


@helper
def name_weight(kb: Arrays, name: Any) -> float:
    total = 0.0
    for at in range(name["senses"], name["senses"] + name["sense_count"]):
        total += sense_weight(kb, kb.senses[at]) if kb.senses[at]["sources"] else 0.0
    return total


@tight_kernel
def _find(kb: Arrays, spots: Array, most: int, most_covered: int, least: float, sources: int, candidates: Array) -> int:
    count = 0
    for at in range(len(spots)):
        prefetch(kb.names, spots[min(at + 2 * _AHEAD, len(spots) - 1)]["name"])
        prefetch(kb.senses, kb.names[spots[min(at + _AHEAD, len(spots) - 1)]["name"]]["senses"])
        prefetch(kb.senses, kb.names[spots[min(at + _AHEAD, len(spots) - 1)]["name"]]["senses"] + 4)
        if count + 3 * MAX_SENSES > len(candidates):
            return -1
        spot, before = spots[at], count
        given, located = spot["flags"] & GIVEN != 0, spot["varied"] == LOCATED
        for origin in range(3):
            row, room = spot["name"], MAX_SENSES if given else most_covered if spot["flags"] & COVERED else most
            if origin == _VARIED:
                row = spot["variant"]
            elif origin == _INHERITED:
                antecedent = spots[max(spot["antecedent"], 0)]
                row, room = (antecedent["name"] or antecedent["variant"]) * (spot["antecedent"] >= 0), _MOST_INHERITED
            if row == 0:
                continue
            name, earlier = kb.names[row], count
            total = name_weight(kb, name)
            for place in range(name["senses"], name["senses"] + name["sense_count"]):
                sense = kb.senses[place]
                share = sense_weight(kb, sense) / total
                if not (sense["sources"] & sources and share > 0) or (share < least and not given):
                    continue
                if len(kb.added_id_slots) and kb.entities[sense["entity"]]["flags"] & REMOVED:
                    continue
                if located and origin != _INHERITED and kb.entities[sense["entity"]]["type"] == WORK:
                    continue  # the film "Paris, Texas" is not meant by its first word
                same = before
                while same < earlier and candidates[same]["entity"] != sense["entity"]:
                    same += 1
                candidate = candidates[same if same < earlier else count]
                if same == earlier:
                    candidate["spot"], candidate["entity"], candidate["node"] = at, sense["entity"], -1
                    candidate["sense"] = -1 if origin == _INHERITED else place
                    candidate["prior"] = candidate["varied"] = candidate["inherited"] = candidate["score"] = 0
                    count += 1
                if origin == _OWN:
                    candidate["prior"] = share
                elif origin == _VARIED:
                    candidate["varied"] = share
                else:
                    candidate["inherited"] = share
                room -= 1
                if room == 0:
                    break
        spot["candidates"], spot["count"] = before, count - before
    return count

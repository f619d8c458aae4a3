"""Scores each candidate by how often its name is a link to it, with no regard to the rest of the text."""

from linkwright.kb.schema import Arrays, capital_link_rate, link_rate
from linkwright.kernels import Array, tight_kernel
from linkwright.stages.batch import GIVEN, Batch
from linkwright.stages.spotting import in_any_case
from linkwright.text.characters import SENTENCE
from linkwright.text.keys import IN_LOWER


def score_by_prior(batch: Batch) -> Batch:
    any_case = in_any_case(batch)
    _score(batch.kb.arrays, batch.tokens.rows, any_case, batch.spots, batch.candidates)
    if batch.evidence is not None:
        batch.evidence["prior"] = batch.candidates["prior"]
    return batch


@tight_kernel
def _score(kb: Arrays, tokens: Array, any_case: Array, spots: Array, candidates: Array) -> None:
    for at in range(len(candidates)):
        spot = spots[candidates[at]["spot"]]
        name, rate = kb.names[spot["name"]], 1.0
        if not spot["flags"] & GIVEN:
            opens_sentence = tokens[spot["first"]]["gap"] & SENTENCE and spot["last"] == spot["first"] + 1
            rate = link_rate(name) if spot["form"] == IN_LOWER or opens_sentence else capital_link_rate(name)
            rate *= spot["form"] != IN_LOWER or any_case[spot["document"]]
        candidates[at]["score"] = candidates[at]["prior"] * rate

"""Both papers' evidence under one small model, which a KB learns from its own links."""

from linkwright.stages.batch import Stage
from linkwright.stages.candidates import FindCandidates
from linkwright.stages.context import weigh_context
from linkwright.stages.coreference import find_antecedents
from linkwright.stages.given import spot_given
from linkwright.stages.graph import connect
from linkwright.stages.scoring import score_by_model
from linkwright.stages.selection import Select
from linkwright.stages.spotting import spot_names
from linkwright.stages.typos import forgive_typos
from linkwright.stages.variants import find_variants

# What comes before the model, which training runs too.
EVIDENCE: list[Stage] = [
    spot_names,
    spot_given,
    find_variants,
    forgive_typos,
    find_antecedents,
    FindCandidates(most=8, least_prior=0.003, most_when_covered=2),
    connect,
    weigh_context,
]
STAGES: dict[str, list[Stage]] = {"default": [*EVIDENCE, score_by_model, Select(threshold=0.35, query_threshold=0.5)]}

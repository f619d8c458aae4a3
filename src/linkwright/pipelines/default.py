"""The baseline: the longest name, and its commonest sense."""

from linkwright.stages.batch import Stage
from linkwright.stages.candidates import FindCandidates
from linkwright.stages.commonest import score_by_prior
from linkwright.stages.given import spot_given
from linkwright.stages.selection import Select
from linkwright.stages.spotting import spot_names

STAGES: dict[str, list[Stage]] = {
    "default": [
        spot_names,
        spot_given,
        FindCandidates(most=4),
        score_by_prior,
        Select(threshold=0.15, query_threshold=0.3, longest_first=True, rival=1),
    ]
}

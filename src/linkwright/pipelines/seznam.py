"""Seznam.cz's system for the ERD Challenge 2014. docs/seznam.md tells how its open settings were chosen."""

from linkwright.stages.batch import Stage
from linkwright.stages.given import spot_given
from linkwright.stages.selection import Select
from linkwright.stages.seznam.detection import detect_mentions, find_labelled
from linkwright.stages.seznam.probabilities import WeighByEntityProbability, bound_scores, weigh_by_mention_probability
from linkwright.stages.seznam.ranking import PageRank, WeighByCurvature
from linkwright.stages.seznam.tracing import BoostTraced, trace_mentions
from linkwright.stages.seznam.windows import ConnectCandidates

STAGES: dict[str, list[Stage]] = {
    "seznam": [
        detect_mentions,
        spot_given,
        find_labelled,
        trace_mentions,
        weigh_by_mention_probability,
        ConnectCandidates(),
        PageRank(),
        WeighByCurvature(),
        WeighByEntityProbability(),
        BoostTraced(),
        bound_scores,
        Select(threshold=0.3, query_threshold=0.125, longest_first=True),
    ]
}

"""The NUS-I2R system (TAC 2010): name variation, then one of its three systems or their combination."""

from linkwright.stages.batch import Stage
from linkwright.stages.coreference import find_antecedents
from linkwright.stages.given import spot_given
from linkwright.stages.nus.queries import DropRareSenses, vary_names
from linkwright.stages.nus.systems import ACCEPTED, COMBINED, SYSTEMS, Disambiguate
from linkwright.stages.selection import Select
from linkwright.stages.spotting import spot_names
from linkwright.stages.variants import find_variants

NAME_VARIATION: list[Stage] = [spot_names, spot_given, find_variants, find_antecedents, vary_names]

STAGES: dict[str, list[Stage]] = {
    "nus" if system == COMBINED else f"nus-{system}": [
        *NAME_VARIATION,
        DropRareSenses(),
        Disambiguate(system),
        Select(threshold=ACCEPTED, query_threshold=ACCEPTED, given_threshold=ACCEPTED, longest_first=True, rival=1),
    ]
    for system in (COMBINED, *SYSTEMS)
}

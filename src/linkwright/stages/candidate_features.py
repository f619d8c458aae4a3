"""What the default model knows of one entity as the meaning of one spot."""

from typing import Any

import numpy as np

from linkwright.kb import schema
from linkwright.kb.schema import Arrays
from linkwright.kernels import Array, helper, prefetch, rough_log, tight_kernel
from linkwright.stages.batch import Batch
from linkwright.stages.context import is_apart, name_of
from linkwright.stages.spot_features import words_beside
from linkwright.text.keys import IN_LOWER, IN_UPPER

CANDIDATE_FEATURES = {
    "prior": "prior log_prior sense_links entity_links name_share varied",
    "source of the name": "by_title by_bracketed by_redirect by_listing by_shortening",
    "case": "lower_share upper_share proper",
    "earlier mentions": "inherited other_vote",
    "type": "person organisation place work type_fit has_page",
    "related entities": "ties affinity best_affinity near_affinity page_ties affinity_lead neighbours",
    "context words": "telling telling_lead telling_words",
    "title words": "title_rarity title_missing title_length bracket_share",
}
CANDIDATE_ROW = np.dtype([(name, np.float32) for names in CANDIDATE_FEATURES.values() for name in names.split()])
# Coarse on purpose: a full list that training has shortened would give away which entities its pages link.
_ENOUGH_ITEMS = 24
_AHEAD = 8


def candidate_features(batch: Batch) -> Array:
    rows = np.zeros(len(batch.candidates), CANDIDATE_ROW)
    _describe(batch.kb.arrays, batch.tokens.rows, batch.spots, batch.candidates, batch.passed["fits"], rows)
    return rows


@helper
def _describe_sense(sense: Any, entity: Any, row: Any) -> None:
    links, sources = sense["links"], sense["sources"]
    row["sense_links"], row["name_share"] = rough_log(links + 1.0), (links + 0.1) / (entity["links"] + 1.0)
    row["lower_share"] = (sense["lower"] + 0.5 * (sense["form"] == IN_LOWER)) / (links + 0.5)
    row["upper_share"] = (sense["upper"] + 0.5 * (sense["form"] == IN_UPPER)) / (links + 0.5)
    row["by_title"], row["by_bracketed"] = sources & schema.BY_TITLE != 0, sources & schema.BY_BRACKETED != 0
    row["by_redirect"] = sources & (schema.BY_REDIRECT | schema.BY_ALIAS) != 0
    row["by_listing"] = sources & (schema.BY_DISAMBIGUATION | schema.BY_BOLD) != 0
    row["by_shortening"] = sources & schema.BY_SHORTENING != 0


@helper
def _describe_entity(entity: Any, fit: Any, row: Any) -> None:
    kind = entity["type"]
    row["person"], row["organisation"] = kind == schema.PERSON, kind == schema.ORGANISATION
    row["place"], row["work"] = kind == schema.PLACE, kind == schema.WORK
    row["entity_links"], row["proper"] = fit["fame"], (entity["proper"] >> 6) / 3
    row["has_page"] = entity["flags"] & (schema.HAS_PAGE | schema.HAS_ROW) != 0
    row["neighbours"] = rough_log(1.0 + min(entity["neighbours"], _ENOUGH_ITEMS))
    row["telling_words"] = rough_log(1.0 + min(entity["telling_words"], _ENOUGH_ITEMS))
    row["ties"], row["affinity"] = rough_log(1 + 4 * fit["ties"]), rough_log(1 + 4 * fit["affinity"])
    row["best_affinity"], row["near_affinity"] = fit["best_affinity"], rough_log(1 + 8 * fit["near_affinity"])
    row["page_ties"] = rough_log(1 + 4 * fit["page_ties"])
    row["telling"] = rough_log(1 + fit["words"])
    row["bracket_share"] = fit["bracket_share"]
    row["title_rarity"], row["title_missing"] = fit["title_rarity"], fit["title_missing"]
    row["title_length"] = rough_log(1.0 + entity["title_words"])


@tight_kernel
def _describe(kb: Arrays, tokens: Array, spots: Array, candidates: Array, fits: Array, rows: Array) -> None:
    for spot in spots:
        begin, end = spot["candidates"], spot["candidates"] + spot["count"]
        before, after = words_beside(tokens, spot) if len(kb.contexts) > 1 else (0, 0)
        best_affinity = best_telling = 0.0
        for at in range(begin, end):
            ahead = candidates[min(at + _AHEAD, len(candidates) - 1)]
            prefetch(kb.entities, ahead["entity"])
            prefetch(kb.senses, ahead["sense"])
            candidate, row = candidates[at], rows[at]
            entity, fit = kb.entities[candidate["entity"]], fits[candidate["node"]]
            row["prior"] = candidate["prior"]
            row["varied"] = candidate["varied"]
            row["inherited"] = candidate["inherited"]
            row["log_prior"] = rough_log(max(candidate["prior"], candidate["varied"]) + 1e-4)
            if candidate["sense"] >= 0:
                _describe_sense(kb.senses[candidate["sense"]], entity, row)
            _describe_entity(entity, fit, row)
            apart = is_apart(fit, name_of(spot), spot["first"], spot["last"])
            row["other_vote"] = fit["vote"] if apart else fit["other_vote"]
            kind = entity["type"]
            row["type_fit"] = kb.contexts[before]["before"][kind] + kb.contexts[after]["after"][kind]
            best_affinity, best_telling = max(best_affinity, row["affinity"]), max(best_telling, row["telling"])
        for at in range(begin, end):
            row = rows[at]
            row["affinity_lead"], row["telling_lead"] = row["affinity"] - best_affinity, row["telling"] - best_telling

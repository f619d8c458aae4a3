"""The named entities of each document and their types, from our own spotting unless a recogniser has found them."""

from typing import Any

import numpy as np

from linkwright.kb.schema import COMPANY_SUFFIX, ORGANISATION, OTHER, PERSON, Arrays, capital_link_rate, link_rate
from linkwright.kernels import Array, helper, tight_kernel
from linkwright.results import TYPES
from linkwright.stages.batch import GIVEN, Batch
from linkwright.stages.candidates import sense_weight
from linkwright.stages.coreference import is_personal
from linkwright.stages.ner import RECOGNISED
from linkwright.stages.spotting import in_any_case
from linkwright.text.characters import SENTENCE
from linkwright.text.keys import IN_LOWER

_LEAST_LINK_RATE = 0.15  # for a name of the KB to count as a named entity


def named_spots(batch: Batch) -> Array:
    """The given spots, and the longest likely names around them."""
    any_case = in_any_case(batch)
    named = np.zeros(len(batch.spots), np.bool_)
    _choose(batch.kb.arrays, batch.tokens.rows, any_case, batch.settings.allowed, batch.spots, named)
    return np.flatnonzero(named)


def types_of(batch: Batch, spots: Array) -> Array:
    """The recogniser's type, else the one that most links of the name have, else what its words suggest."""
    types = np.empty(len(spots), np.int64)
    _guess_types(batch.kb.arrays, batch.tokens.rows, spots, np.empty(len(TYPES)), types)
    if len(recognised := batch.passed.get(RECOGNISED, ())):
        nearest = recognised[np.searchsorted(recognised["first"], spots["last"]) - 1]
        overlaps = (nearest["first"] < spots["last"]) & (spots["first"] < nearest["last"])
        return np.where(overlaps & (nearest["type"] != OTHER), nearest["type"], types)
    return types


@helper
def _is_name(kb: Arrays, token: Any, any_case: bool, spot: Any) -> bool:
    if spot["form"] == IN_LOWER and not any_case:
        return False
    row = spot["name"] or spot["variant"]
    if spot["score"] > 0 or (spot["antecedent"] >= 0 and spot["form"] != IN_LOWER):
        return True
    plain = spot["form"] == IN_LOWER or (token["gap"] & SENTENCE != 0 and spot["last"] == spot["first"] + 1)
    rate = link_rate(kb.names[row]) if plain else capital_link_rate(kb.names[row])
    return bool(row != 0 and rate >= _LEAST_LINK_RATE)


@tight_kernel
def _choose(kb: Arrays, tokens: Array, any_case: Array, allowed: Array, spots: Array, named: Array) -> None:
    chosen = -1
    for at in range(len(spots)):
        spot = spots[at]
        if spot["flags"] & GIVEN:
            named[at] = True
        elif _is_name(kb, tokens[spot["first"]], any_case[spot["document"]], spot):
            if chosen >= 0 and spot["first"] < spots[chosen]["last"]:
                if _strength(spot) <= _strength(spots[chosen]):
                    continue
                named[chosen] = False
            named[at], chosen = True, at
    # A snapshot's filter comes before overlaps are settled, so every name that it may keep is left for selection.
    for at in range(len(spots) if len(allowed) else 0):
        spot = spots[at]
        name = kb.names[spot["name"]]
        for place in range(name["senses"], name["senses"] + name["sense_count"]):
            if allowed[kb.senses[place]["entity"]]:
                named[at] |= _is_name(kb, tokens[spot["first"]], any_case[spot["document"]], spot)


@helper
def _strength(spot: Any) -> int:
    return int(2 * (spot["last"] - spot["first"]) + (spot["name"] != 0 or spot["variant"] != 0))


@tight_kernel
def _guess_types(kb: Arrays, tokens: Array, spots: Array, votes: Array, types: Array) -> None:
    for at in range(len(spots)):
        spot, best = spots[at], OTHER
        name = kb.names[spot["name"] or spot["variant"]]
        for kind in range(len(votes)):
            votes[kind] = 0
        for place in range(name["senses"], name["senses"] + name["sense_count"]):
            kind = kb.entities[kb.senses[place]["entity"]]["type"]
            votes[kind] += sense_weight(kb, kb.senses[place])
            best = kind if votes[kind] > votes[best] else best
        if spot["last"] - spot["first"] > 1:
            if tokens[spot["last"] - 1]["flags"] & COMPANY_SUFFIX:
                best = ORGANISATION
            elif name["sense_count"] == 0 and is_personal(kb, tokens, spot):
                best = PERSON
        types[at] = best

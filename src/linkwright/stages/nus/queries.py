"""Name variation: each name becomes a query, is expanded to its fullest form, and takes that form's candidates."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.kb.schema import BY_ANCHOR, BY_DISAMBIGUATION, BY_LABEL, BY_TITLE, PERSON, PLACE
from linkwright.kernels import Array
from linkwright.stages.batch import ACRONYM, GIVEN, LOCATED, REGION_CODE, Batch
from linkwright.stages.candidates import FindCandidates
from linkwright.stages.ner import RECOGNISED, is_recognised
from linkwright.stages.nus.recognition import named_spots, types_of
from linkwright.text.characters import COMMA

QUERIES = "nus queries"
_DICTIONARY = FindCandidates(sources=BY_LABEL | BY_DISAMBIGUATION | BY_ANCHOR)


class Queries(NamedTuple):
    """The candidates of query i are `batch.candidates[bounds[i]:bounds[i + 1]]`."""

    spots: Array
    names: list[str]  # expanded
    types: Array
    bounds: Array
    named: Array  # the first and last tokens of all named entities, asked about or not


def vary_names(batch: Batch) -> Batch:
    recognised = batch.passed.get(RECOGNISED)
    named = named_spots(batch) if recognised is None else np.flatnonzero(is_recognised(batch))
    asked = named if batch.spans is None else np.flatnonzero(batch.spots["flags"] & GIVEN)
    full = batch.spots[_expansions(batch, asked)]
    coded = np.flatnonzero(full["varied"] == REGION_CODE)
    by_variant = (full["variant"] != 0) & ((full["name"] == 0) | (full["varied"] == LOCATED))
    by_variant[coded] |= batch.tokens.rows["gap"][full["first"][coded]] & COMMA != 0  # "Monroe, LA", but not "LA"
    full["name"] = np.where(by_variant, full["variant"], full["name"])
    full["variant"], full["antecedent"], full["flags"] = 0, -1, GIVEN
    candidates = _DICTIONARY(replace(batch, spots=full)).candidates
    names = _names(batch, full, candidates[by_variant[candidates["spot"]]])
    in_documents = batch.spots[named] if recognised is None else recognised
    batch.passed[QUERIES] = Queries(asked, names, types_of(batch, full), np.zeros(0), in_documents)
    candidates["spot"] = asked[candidates["spot"]]
    return with_candidates(batch, candidates)


@dataclass(frozen=True)
class DropRareSenses:
    """No feature knows how common a sense is, so a stray anchor would stand level with a name's usual meaning."""

    least_share: float = 0.1  # of the links of the commonest sense

    def __call__(self, batch: Batch) -> Batch:
        candidates, best = batch.candidates, np.zeros(len(batch.spots), np.float32)
        np.maximum.at(best, candidates["spot"], candidates["prior"])
        return with_candidates(batch, candidates[candidates["prior"] >= self.least_share * best[candidates["spot"]]])


def with_candidates(batch: Batch, candidates: Array) -> Batch:
    queries: Queries = batch.passed[QUERIES]
    counts = np.bincount(candidates["spot"], minlength=len(batch.spots))
    batch.candidates, batch.spots["candidates"], batch.spots["count"] = candidates, bounds_of(counts)[:-1], counts
    batch.passed[QUERIES] = queries._replace(bounds=bounds_of(counts[queries.spots]))
    return batch


def _expansions(batch: Batch, asked: Array) -> Array:
    """The spot that each stands for. A place stays itself beside a longer name, as China does beside China Daily."""
    short = batch.spots[asked]
    long = batch.spots[short["antecedent"]]
    known = (long["name"] != 0) | (long["variant"] != 0)
    personal, is_place = types_of(batch, long) == PERSON, types_of(batch, short) == PLACE
    corefers = (short["shortened"] == ACRONYM) | personal | (known & ~is_place)
    return np.where((short["antecedent"] >= 0) & corefers, short["antecedent"], asked)


def _names(batch: Batch, full: Array, varied: Array) -> list[str]:
    """Each query as written. One that is only a form of a title, such as "Best Buy Co Inc", becomes that title."""
    offsets = batch.text.bounds.tolist()
    names = [
        " ".join(batch.texts[document][start - offsets[document] : end - offsets[document]].split())
        if last > first
        else ""
        for document, first, last, start, end in full[["document", "first", "last", "start", "end"]].tolist()
    ]
    titled = varied[batch.kb.arrays.senses["sources"][varied["sense"]] & BY_TITLE != 0][::-1]
    for query, entity in zip(titled["spot"].tolist(), batch.kb.entities(titled["entity"].tolist()), strict=True):
        names[query] = entity.title
    return names

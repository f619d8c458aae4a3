"""From scored candidates to answers: the filters, the threshold, and overlaps."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linkwright.kb.schema import PROPER_FROM
from linkwright.kernels import Array, helper, tight_kernel
from linkwright.stages.batch import LINK, Batch, Reading
from linkwright.stages.readings import Option, readings_of

_LEAST_NIL_SCORE = 0.4  # the chance of being a mention that an unknown name needs to be reported
# Whoever gives a span mostly expects the KB to have it, so NIL has to be several times likelier to win.
_NIL_WEIGHT = 0.2
_NO_RIVALS = 2  # no candidate has twice the score of the best


class _Rules(NamedTuple):
    threshold: float
    fallback: float
    rival: float
    longest_first: bool
    concepts: bool
    nil: bool


@dataclass(frozen=True)
class Select:
    """A caller's `min_score` replaces all three thresholds."""

    threshold: float
    query_threshold: float
    given_threshold: float = 0.0
    longest_first: bool = False  # overlaps are settled by word count and then score, or by score alone
    fallback: float = 0.1  # a snapshot's best candidate needs this share of the score of the best of all
    rival: float = 0.5  # in a query, another reading needs this share of the score of the best

    def __call__(self, batch: Batch) -> Batch:
        settings, spots, given = batch.settings, batch.spots, batch.spans is not None
        own = self.given_threshold if given else self.query_threshold if batch.queries else self.threshold
        rules = _Rules(
            float(own if settings.min_score is None else settings.min_score),
            float(self.fallback),
            # Rivals count together towards the pipeline's threshold, but a caller's holds for each answer.
            float(self.rival if batch.queries and settings.min_score is None else _NO_RIVALS),
            self.longest_first,
            settings.concepts or given,
            settings.nil and not batch.queries,
        )
        allowed = settings.allowed
        links, ranks = np.empty(len(spots), LINK), np.empty(len(spots))
        _best(batch.kb.arrays.entities, allowed, spots, batch.candidates, rules, links, ranks)
        if given:
            batch.links = links[batch.asked]
            nil = ~_has_type(batch, batch.links["entity"]) | (batch.links["entity"] < 0)
            batch.links["entity"][nil], batch.links["score"][nil] = -1, spots["nil"][batch.asked[nil]]
            return batch
        eligible = np.flatnonzero(ranks < 0)
        order = eligible[np.argsort(ranks[eligible], kind="stable")]
        if batch.queries:
            if len(order):
                self._interpret(batch, links, order, allowed)
            return batch
        _settle_overlaps(spots, order, np.zeros(len(batch.tokens.rows), np.bool_), ranks)
        batch.links = links[ranks < 0]
        if settings.types is not None:  # after overlaps, so that the New York Times leaves no New York behind
            batch.links = batch.links[_has_type(batch, batch.links["entity"])]
        return batch

    def _interpret(self, batch: Batch, links: Array, order: Array, allowed: Array) -> None:
        spots, candidates = batch.spots, batch.candidates
        rank_of = np.full(len(spots), -1)
        rank_of[order] = np.arange(len(order))
        its_spot = candidates["spot"]
        least = np.maximum(self.rival * links["score"][its_spot], batch.settings.min_score or 0)
        kept = candidates[(rank_of[its_spot] >= 0) & (candidates["score"] >= least.astype(np.float32))]
        if len(allowed):
            kept = kept[allowed[kept["entity"]]]
        if not batch.settings.concepts:
            kept = kept[batch.kb.arrays.entities["proper"][kept["entity"]] >= PROPER_FROM]
        kept = kept[np.lexsort((-kept["score"], rank_of[kept["spot"]]))]
        wanted = _has_type(batch, kept["entity"]).tolist()
        options: dict[int, list[Option]] = {}
        places = spots[kept["spot"]][["document", "first", "last"]].tolist()
        for at, ((document, first, last), score) in enumerate(zip(places, kept["score"].tolist(), strict=True)):
            options.setdefault(document, []).append(Option(first, last, score, at))
        chosen: list[int] = []
        for document in sorted(options):
            readings = readings_of(options[document], self.rival, self.longest_first)
            typed = (tuple(option for option in reading if wanted[option.place]) for reading in readings)
            for reading in filter(None, dict.fromkeys(typed)):
                score = sum(option.score for option in reading) / len(reading)
                batch.readings.append(Reading(document, len(reading), round(score, 4)))
                chosen += [option.place for option in reading]
        batch.links = links[kept["spot"][chosen]]
        batch.links["entity"], batch.links["score"] = kept["entity"][chosen], kept["score"][chosen]


def _has_type(batch: Batch, entities: Array) -> Array:
    types = batch.settings.types
    if types is None:
        return np.ones(len(entities), np.bool_)
    distinct, places = np.unique(entities, return_inverse=True)
    known = batch.kb.entities(np.maximum(distinct, 0).tolist())
    wanted: Array = np.array([entity.type.casefold() in types for entity in known], np.bool_) & (distinct >= 0)
    return wanted.take(places)


@helper
def _is_allowed(allowed: Array, candidate: Any) -> bool:
    return bool(len(allowed) == 0 or allowed[candidate["entity"]])


@tight_kernel
def _best(
    entities: Array, allowed: Array, spots: Array, candidates: Array, rules: _Rules, links: Array, ranks: Array
) -> None:
    """Each spot's answer, and its rank among overlapping ones: the lowest wins, and one of 0 is no answer."""
    for at in range(len(spots)):
        spot, link = spots[at], links[at]
        begin, end = spot["candidates"], spot["candidates"] + spot["count"]
        entity, score, highest, together = -1, 0.0, 0.0, 0.0
        for place in range(begin, end):
            candidate = candidates[place]
            highest = max(highest, candidate["score"])
            better = (
                entity < 0
                or candidate["score"] > score
                or (candidate["score"] == score and candidate["entity"] < entity)
            )
            if better and _is_allowed(allowed, candidate):
                entity, score = candidate["entity"], candidate["score"]
        for place in range(begin, end if rules.rival <= 1 else begin):
            if candidates[place]["score"] >= rules.rival * score and _is_allowed(allowed, candidates[place]):
                together += candidates[place]["score"]
        together = max(together, score)
        link["document"], link["start"], link["end"], link["spot"] = spot["document"], spot["start"], spot["end"], at
        link["entity"], link["score"], ranks[at] = -1, spot["nil"], 0
        if (
            entity >= 0
            and together >= rules.threshold
            and score >= rules.fallback * highest
            and together >= _NIL_WEIGHT * spot["nil"]
        ):
            if rules.concepts or entities[entity]["proper"] >= PROPER_FROM:
                link["entity"], link["score"] = entity, score
                word_worth = 1.0 if rules.longest_first else 1e-6  # more than any score, or only to break a tie
                ranks[at] = -1 - together / (1 + together) - (spot["last"] - spot["first"]) * word_worth
        elif rules.nil and spot["score"] >= _LEAST_NIL_SCORE and highest < rules.threshold:
            link["score"], ranks[at] = spot["score"] - highest, -spot["score"] / 2


@tight_kernel
def _settle_overlaps(spots: Array, order: Array, taken: Array, ranks: Array) -> None:
    for at in order:
        for token in range(spots[at]["first"], spots[at]["last"]):
            if taken[token]:
                ranks[at] = 0
        for token in range(spots[at]["first"], spots[at]["last"] if ranks[at] < 0 else 0):
            taken[token] = True

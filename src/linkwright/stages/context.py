"""How well each entity of a passage fits it: its ties to the other entities, and its words among the passage's."""

import math
from typing import Any

import numpy as np

from linkwright.kb.schema import COUNT_MASK, COUNTS, ITEM_SHIFT, STOP_WORD, Arrays, capital_link_rate, link_rate
from linkwright.kernels import SPREAD, Array, helper, prefetch, rough_log, signed, tight_kernel, unchecked_helper
from linkwright.stages.batch import COVERED, GIVEN, WHOLE_RUN, Batch
from linkwright.stages.graph import Graph, prefetch_lists
from linkwright.text.characters import SENTENCE
from linkwright.text.keys import IN_LOWER

# An entity votes with the chance that it is meant at its likeliest spot, the voter, judged by priors alone.
FIT = np.dtype(
    [(name, np.int32) for name in ("name", "first", "last")]
    + [
        (name, np.float32)
        for name in (
            "vote",
            "other_vote",  # its best from another name
            "standing",  # how many spots that are plainly names have it as their commonest sense
            "fame",
            "ties",
            "affinity",
            "best_affinity",
            "near_affinity",
            "page_ties",
            "words",
            "title_rarity",
            "title_missing",
            "bracket_share",
        )
    ]
)
_LEAST_BACKING = 0.1  # so that a candidate with no ties keeps some of its vote
_WORD_SLOTS = 1 << 16
_OWN_WORD = 128  # in a slot, above the rarity: the word is part of the mention that is being read
_LINKS_PER_PAGE = 80  # a rough figure, which turns a KB's pages into its links
_SURE_LINK_RATE = 0.5  # a name that is linked this often has a whole vote
_DOUBT = 0.15  # for a name inside a longer one, or one that is probably short for another
_NEAR_TOKENS = 8.0  # the distance at which a tie counts half towards `near_affinity`
_RAREST = 15.0  # the base-2 logarithm of the rank of a word that is not among the common ones


def weigh_context(batch: Batch) -> Batch:
    graph: Graph = batch.passed["graph"]
    fits, company = np.zeros(len(graph.entities), FIT), np.zeros(len(graph.passages), np.float32)
    kb = batch.kb.arrays
    _vote(kb, batch.tokens.rows, batch.spots, batch.candidates, fits)
    _read_words(kb, batch.tokens.rows, graph, np.zeros(_WORD_SLOTS, np.uint8), fits)
    all_links = math.log2(_LINKS_PER_PAGE * batch.kb.pages)
    _tie(graph, all_links, fits, company)
    _vote_again(batch.spots, batch.candidates, fits)
    _tie(graph, all_links, fits, company)
    batch.passed["fits"], batch.passed["company"] = fits, company
    return batch


@helper
def is_apart(fit: Any, name: int, first: int, last: int) -> bool:
    """Rivals for one name, or for one place in the text, are no evidence for each other."""
    return bool((fit["name"] != name) & ((fit["last"] <= first) | (fit["first"] >= last)))


@helper
def name_of(spot: Any) -> int:
    return int(spot["name"] or spot["variant"] or -1 - spot["antecedent"])


@helper
def stands_alone(tokens: Array, spot: Any) -> bool:
    """Whether it is plainly a name: all of a run of capitals that no sentence's start explains."""
    return bool(spot["flags"] == WHOLE_RUN and not tokens[spot["first"]]["gap"] & SENTENCE)


@tight_kernel
def _vote(kb: Arrays, tokens: Array, spots: Array, candidates: Array, fits: Array) -> None:
    for at in range(len(spots)):
        prefetch(kb.names, spots[min(at + 8, len(spots) - 1)]["name"])
        spot = spots[at]
        name = kb.names[spot["name"] or spot["variant"]]
        rate = link_rate(name) if spot["form"] == IN_LOWER else capital_link_rate(name)
        chance = 1.0 if spot["flags"] & GIVEN else min(rate / _SURE_LINK_RATE, 1.0)
        chance *= _DOUBT if spot["flags"] & COVERED or spot["antecedent"] >= 0 else 1.0
        if spot["count"]:
            fits[candidates[spot["candidates"]]["node"]]["standing"] += stands_alone(tokens, spot)
        for place in range(spot["candidates"], spot["candidates"] + spot["count"]):
            candidate = candidates[place]
            fit, vote = fits[candidate["node"]], chance * max(candidate["prior"], candidate["varied"]) + 1e-6
            if is_apart(fit, name_of(spot), spot["first"], spot["last"]):
                fit["other_vote"] = max(fit["other_vote"], min(vote, fit["vote"]))
            if np.float32(vote) > fit["vote"]:
                fit["vote"], fit["name"], fit["first"], fit["last"] = vote, name_of(spot), spot["first"], spot["last"]


@helper
def _backing(fit: Any) -> float:
    return float((_LEAST_BACKING + fit["affinity"]) * np.sqrt(_LEAST_BACKING + fit["affinity"]))


@tight_kernel
def _vote_again(spots: Array, candidates: Array, fits: Array) -> None:
    """Each voter's votes move to its better connected candidates, and the ties are cleared to be counted anew."""
    for spot in spots:
        total = 0.01
        for place in range(spot["candidates"], spot["candidates"] + spot["count"]):
            candidate = candidates[place]
            total += max(candidate["prior"], candidate["varied"]) * _backing(fits[candidate["node"]])
        for place in range(spot["candidates"], spot["candidates"] + spot["count"]):
            fit = fits[candidates[place]["node"]]
            if fit["first"] == spot["first"] and fit["last"] == spot["last"]:
                fit["vote"] = min(fit["vote"] * _backing(fit) / total, 1.0)
    for fit in fits:
        fit["ties"] = fit["affinity"] = fit["best_affinity"] = fit["near_affinity"] = fit["page_ties"] = 0


@unchecked_helper
def _word_slot(word: int) -> Any:
    return np.uint16(word * SPREAD >> 16)


@unchecked_helper
def _worth_present(items: Array, rarities: Array) -> int:
    total = 0
    for item in items:
        rarity = max(signed(np.int8(rarities[_word_slot(signed(item) >> ITEM_SHIFT)])), 0)
        total += rarity * (2 + min(signed(item) & COUNT_MASK, 6))
    return total


@tight_kernel
def _read_words(kb: Arrays, tokens: Array, graph: Graph, rarities: Array, fits: Array) -> None:
    """`rarities` holds the passage's words, hashed. A mention's own words are left out while its entity is read."""
    for place in range(len(graph.passages) - 1):
        passage = graph.passages[place]
        for at in range(passage["first"], passage["last"]):
            token = tokens[at]
            rarity = rough_log(token["common"] + 2.0) if token["common"] else _RAREST
            rarities[_word_slot(token["word"])] = 4 * max(rarity - 4, 1) * (token["flags"] & STOP_WORD == 0)
        rarities[_word_slot(0)] = 0
        for node in range(passage["nodes"], graph.passages[place + 1]["nodes"]):
            prefetch_lists(kb, graph.entities, node, True)
            entity, fit = kb.entities[graph.entities[node]], fits[node]
            start, titled, bracketed = entity["lists"], entity["title_words"], entity["bracket_words"]
            fit["fame"] = rough_log(entity["links"] + 2.0)
            for at in range(fit["first"], fit["last"]):
                rarities[_word_slot(tokens[at]["word"])] |= _OWN_WORD
            for at in range(start, start + titled + bracketed):
                rarity = signed(rarities[_word_slot(signed(kb.lists[at]))])
                fit["title_rarity"] += rarity * (rarity < _OWN_WORD) / 32
                fit["title_missing"] += rarity == 0
                fit["bracket_share"] += (rarity > 0 and at >= start + titled) / max(bracketed, 1)
            items = kb.lists[start + titled + bracketed + entity["neighbours"] :][: entity["telling_words"]]
            fit["words"] = _worth_present(items, rarities) / 128
            for at in range(fit["first"], fit["last"]):
                rarities[_word_slot(tokens[at]["word"])] &= _OWN_WORD - 1
        for at in range(passage["first"], passage["last"]):
            rarities[_word_slot(tokens[at]["word"])] = 0


@helper
def _receive(fit: Any, vote: float, affinity: float, nearness: float, page_link: bool) -> None:
    fit["ties"] += vote
    fit["affinity"] += vote * affinity
    fit["best_affinity"] = max(fit["best_affinity"], vote * affinity)
    fit["near_affinity"] += vote * affinity * nearness
    fit["page_ties"] += vote * page_link


@tight_kernel
def _tie(graph: Graph, all_links: float, fits: Array, company: Array) -> None:
    for place in range(len(graph.passages) - 1):
        company[place] = 0
        for node in range(graph.passages[place]["nodes"], graph.passages[place + 1]["nodes"]):
            company[place] += fits[node]["vote"]
    for edge in graph.edges:
        one, other = fits[edge["one"]], fits[edge["other"]]
        if is_apart(one, other["name"], other["first"], other["last"]):
            # How much more often the two meet than their fame explains.
            surprise = rough_log(COUNTS[edge["count"]] + edge["page_link"]) + all_links - one["fame"] - other["fame"]
            affinity = max(surprise, 0.5) / 10
            nearness = _NEAR_TOKENS / (_NEAR_TOKENS + abs(one["first"] - other["first"]))
            _receive(one, other["vote"], affinity, nearness, edge["page_link"])
            _receive(other, one["vote"], affinity, nearness, edge["page_link"])

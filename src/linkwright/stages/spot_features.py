"""What the default model knows of a spot, whichever entity it means."""

from typing import Any

import numpy as np

from linkwright.kb.schema import (
    COMPANY_SUFFIX,
    HONORIFIC,
    STOP_WORD,
    Arrays,
    capital_link_rate,
    capital_share,
    link_rate,
)
from linkwright.kernels import Array, helper, prefetch, rough_log, tight_kernel
from linkwright.stages import batch as kinds
from linkwright.stages.batch import Batch
from linkwright.stages.context import stands_alone
from linkwright.stages.coreference import is_personal
from linkwright.text.characters import CLOSE, COMMA, HYPHEN, OPEN, QUOTE, SENTENCE, SPACE
from linkwright.text.keys import IN_LOWER, IN_UPPER, is_joined
from linkwright.text.tokens import MIXED, NUMBER, POSSESSIVE

# By the kind of evidence, which is how `explain` and the ablation speak of them.
SPOT_FEATURES = {
    "how often the name is linked": "known seen link_rate case_link_rate log_link_rate name_links capital_share",
    "case": "lower upper opens_sentence headline carelessness word_capitals least_capital small_ending",
    "shape": "one_word words length numbered stop_edge given_name surname",
    "neighbouring words": """
        whole_run capital_before capital_after name_before name_after given_before surname_after honorific_before
        linked_before linked_after hyphenated quoted number_after suffix_after
    """,
    "overlapping names": "covered outer_rate inner_rate crossing_rate",
    "form of the name": "suffixed inflected trimmed located region_code corrected lengthened",
    "earlier mentions": "ending beginning acronym antecedent_known antecedent_personal repeats",
    "length of the text": "company passage_length query",
}
SPOT_ROW = np.dtype([(name, np.float32) for names in SPOT_FEATURES.values() for name in names.split()])
_NEARBY_SPOTS = 6  # earlier ones that may overlap a spot; a bound keeps the time linear


def spot_features(batch: Batch) -> Array:
    rows = np.zeros(len(batch.spots), SPOT_ROW)
    passages, company = batch.passed["graph"].passages, batch.passed["company"]
    _describe(
        batch.kb.arrays,
        batch.tokens.rows,
        batch.spots,
        batch.candidates,
        batch.passed["fits"],
        passages,
        company,
        batch.carelessness,
        batch.queries,
        rows,
    )
    _describe_overlaps(batch.spots, batch.candidates, batch.settings.allowed, rows)
    return rows


@helper
def words_beside(tokens: Array, spot: Any) -> tuple[int, int]:
    """The rows in `contexts` of the words just before and after, or 0."""
    first, last = spot["first"], spot["last"]
    before = tokens[first - 1]["common"] if first < last and not tokens[first]["gap"] & ~SPACE else 0
    after = tokens[last]["common"] if last < len(tokens) and not tokens[last]["gap"] & ~SPACE else 0
    return before, after


@helper
def _describe_name(kb: Arrays, spot: Any, row: Any) -> None:
    name = kb.names[spot["name"] or spot["variant"]]
    row["known"] = spot["name"] != 0
    row["lower"], row["upper"] = spot["form"] == IN_LOWER, spot["form"] == IN_UPPER
    row["whole_run"], row["covered"] = spot["flags"] & kinds.WHOLE_RUN != 0, spot["flags"] & kinds.COVERED != 0
    if spot["name"] or spot["variant"]:
        row["seen"] = rough_log(name["seen"][0] + name["seen"][1] + name["seen"][2] + 1.0)
        row["name_links"] = rough_log(name["linked"][0] + name["linked"][1] + 1.0)
        row["link_rate"], row["case_link_rate"] = link_rate(name), capital_link_rate(name)
        row["log_link_rate"] = rough_log(row["link_rate"] if spot["form"] == IN_LOWER else row["case_link_rate"])
        row["capital_share"] = capital_share(name)
    varied, shortened = spot["varied"], spot["shortened"]
    row["lengthened"] = varied == kinds.LENGTHENED
    row["suffixed"] = varied == kinds.SUFFIXED
    row["inflected"] = varied == kinds.INFLECTED
    row["trimmed"] = varied == kinds.TRIMMED
    row["located"] = varied == kinds.LOCATED
    row["region_code"] = varied == kinds.REGION_CODE
    row["corrected"] = varied == kinds.CORRECTED
    row["ending"] = shortened == kinds.ENDING
    row["beginning"] = shortened == kinds.BEGINNING
    row["acronym"] = shortened == kinds.ACRONYM


@helper
def _describe_words(kb: Arrays, tokens: Array, spot: Any, row: Any) -> None:
    first, last = spot["first"], spot["last"]
    head, tail = tokens[first], tokens[last - 1]
    total, least = 0, 255
    for at in range(first, last):
        total, least = total + tokens[at]["capital"], min(least, tokens[at]["capital"])
        row["numbered"] = max(row["numbered"], tokens[at]["shape"] == NUMBER)
    row["word_capitals"], row["least_capital"] = total / 255 / (last - first), least / 255
    row["one_word"], row["words"] = last - first == 1, rough_log(last - first)
    row["length"] = rough_log(tail["end"] - head["start"])
    row["opens_sentence"], row["headline"] = head["gap"] & SENTENCE != 0, head["headline"] / 255
    row["small_ending"] = spot["form"] != IN_LOWER and (tail["shape"] > MIXED or head["shape"] > MIXED)
    row["stop_edge"] = (head["flags"] | tail["flags"]) & STOP_WORD != 0 or tail["shape"] == POSSESSIVE
    row["given_name"], row["surname"] = kb.names[head["word"]]["given"] / 255, kb.names[tail["word"]]["surname"] / 255
    if is_joined(tokens, first):
        before = tokens[first - 1]
        row["capital_before"] = (before["shape"] <= MIXED) * (0.5 if before["gap"] & SENTENCE else 1.0)
        row["name_before"], row["given_before"] = before["capital"] / 255, kb.names[before["word"]]["given"] / 255
        row["honorific_before"] = before["flags"] & HONORIFIC != 0
    closing = tokens[last]["gap"] if last < len(tokens) else SENTENCE
    if last < len(tokens) and is_joined(tokens, last):
        after = tokens[last]
        row["capital_after"], row["number_after"] = after["shape"] <= MIXED, after["shape"] == NUMBER
        row["name_after"], row["surname_after"] = after["capital"] / 255, kb.names[after["word"]]["surname"] / 255
    row["suffix_after"] = not closing & ~(SPACE | COMMA) and tokens[last]["flags"] & COMPANY_SUFFIX != 0
    row["hyphenated"] = head["gap"] == HYPHEN or closing == HYPHEN
    row["quoted"] = head["gap"] & (QUOTE | OPEN) != 0 and closing & (QUOTE | CLOSE) != 0 and not closing & SENTENCE
    word_before, word_after = words_beside(tokens, spot)
    row["linked_before"] = kb.contexts[word_before * (len(kb.contexts) > 1)]["before"][-1]
    row["linked_after"] = kb.contexts[word_after * (len(kb.contexts) > 1)]["after"][-1]


@tight_kernel
def _describe(
    kb: Arrays,
    tokens: Array,
    spots: Array,
    candidates: Array,
    fits: Array,
    passages: Array,
    company: Array,
    carelessness: Array,
    queries: bool,
    rows: Array,
) -> None:
    for place in range(len(passages) - 1):
        passage = passages[place]
        for at in range(passage["spots"], passages[place + 1]["spots"]):
            prefetch(kb.names, spots[min(at + 8, len(spots) - 1)]["name"])
            spot, row = spots[at], rows[at]
            _describe_name(kb, spot, row)
            if spot["last"] > spot["first"]:
                _describe_words(kb, tokens, spot, row)
            if spot["count"]:
                commonest = fits[candidates[spot["candidates"]]["node"]]
                row["repeats"] = commonest["standing"] - stands_alone(tokens, spot) > 0
            if spot["antecedent"] >= 0:
                antecedent = spots[spot["antecedent"]]
                row["antecedent_known"] = antecedent["name"] != 0 or antecedent["variant"] != 0
                row["antecedent_personal"] = is_personal(kb, tokens, antecedent)
            row["company"] = rough_log(1 + company[place])
            row["passage_length"] = rough_log(1 + passage["last"] - passage["first"])
            row["carelessness"], row["query"] = carelessness[spot["document"]], queries


@helper
def _rate_as_rival(spot: Any, row: Any, candidates: Array, allowed: Array) -> float:
    """Its link rate; but a name that a snapshot rules out is no rival to those that it overlaps."""
    answerable = len(allowed) == 0
    for at in range(spot["candidates"], spot["candidates"] + spot["count"] * (not answerable)):
        answerable |= allowed[candidates[at]["entity"]]
    return float(answerable * (row["link_rate"] if spot["form"] == IN_LOWER else row["case_link_rate"]))


@tight_kernel
def _describe_overlaps(spots: Array, candidates: Array, allowed: Array, rows: Array) -> None:
    for at in range(len(spots)):
        spot, row = spots[at], rows[at]
        for earlier in range(max(at - _NEARBY_SPOTS, 0), at):
            other, its_row = spots[earlier], rows[earlier]
            if other["last"] > spot["first"] and other["document"] == spot["document"]:
                rate = _rate_as_rival(spot, row, candidates, allowed)
                its_rate = _rate_as_rival(other, its_row, candidates, allowed)
                if other["last"] >= spot["last"]:
                    _nest(its_row, its_rate, row, rate)
                elif other["first"] == spot["first"]:
                    _nest(row, rate, its_row, its_rate)
                else:
                    row["crossing_rate"] = max(row["crossing_rate"], its_rate)
                    its_row["crossing_rate"] = max(its_row["crossing_rate"], rate)
    for at in range(len(rows) if len(allowed) else 0):
        rows[at]["covered"] *= rows[at]["outer_rate"] > 0


@helper
def _nest(outer: Any, outer_rate: float, inner: Any, inner_rate: float) -> None:
    inner["outer_rate"] = max(inner["outer_rate"], outer_rate)
    outer["inner_rate"] = max(outer["inner_rate"], inner_rate)

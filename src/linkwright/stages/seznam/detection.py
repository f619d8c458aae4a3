"""Mentions and their candidates, from titles and redirects only (section 3.1)."""

import numpy as np

from linkwright.kb.matcher import EVERY_NAME, NO_LOWER_CASE, match
from linkwright.kb.schema import BY_LABEL, STOP_WORD, Arrays
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.stages.batch import SPOT, Batch
from linkwright.stages.candidates import FindCandidates
from linkwright.stages.placing import place_spot
from linkwright.text.tokens import UPPER, Text

_AHEAD = 8
_LABELLED = FindCandidates(sources=BY_LABEL)


def detect_mentions(batch: Batch) -> Batch:
    """Every label that has a capital and is not only stop words, overlapping ones too. A query needs no capital."""
    floor = EVERY_NAME if batch.queries or batch.settings.concepts else NO_LOWER_CASE
    matches, bounds = match(batch.kb.arrays, batch.tokens, np.full(len(batch.texts), floor))
    spots = np.zeros(len(matches), SPOT)
    batch.spots = spots[: _detect(batch.kb.arrays, batch.text, batch.tokens.rows, matches, bounds, spots)]
    return batch


def find_labelled(batch: Batch) -> Batch:
    """The entities that have each mention as a label. All score 1, for the later stages to multiply."""
    batch = _LABELLED(batch)
    batch.candidates["score"] = 1
    return batch


@helper
def _is_label(kb: Arrays, row: int) -> bool:
    name = kb.names[row]
    at, end = np.int64(name["senses"]), name["senses"] + name["sense_count"]
    while at < end and not kb.senses[at]["sources"] & BY_LABEL:
        at += 1
    return bool(at < end)


@helper
def _is_only_stop_words(tokens: Array, first: int, last: int) -> bool:
    for at in range(first, last):
        token = tokens[at]
        abbreviation = token["shape"] == UPPER and token["end"] - token["start"] > 1  # "US" is not "us"
        if abbreviation or not token["flags"] & STOP_WORD:
            return False
    return True


@tight_kernel
def _detect(kb: Arrays, text: Text, tokens: Array, matches: Array, bounds: Array, spots: Array) -> int:
    count = 0
    for document in range(len(bounds) - 1):
        for at in range(bounds[document], bounds[document + 1]):
            prefetch(kb.names, matches[min(at + 2 * _AHEAD, len(matches) - 1)]["name"])
            prefetch(kb.senses, kb.names[matches[min(at + _AHEAD, len(matches) - 1)]["name"]]["senses"])
            first, last, name = matches[at]["first"], matches[at]["last"], matches[at]["name"]
            if not _is_only_stop_words(tokens, first, last) and _is_label(kb, name):
                count += place_spot(kb, text, tokens, document, first, last, name, spots[count])
    return count

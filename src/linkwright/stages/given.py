"""Makes a spot of each span that the caller gave. The other spots stay, as context."""

import numpy as np

from linkwright.arrays import ranges
from linkwright.kb.matcher import name_rows
from linkwright.kernels import Array
from linkwright.stages.batch import GIVEN, SPOT, WHOLE_RUN, Batch
from linkwright.text.keys import MAX_WORDS, phrases
from linkwright.text.tokens import tokenize

_LONGEST_NAME = 400  # characters; a longer span is no name, and is not read


def spot_given(batch: Batch) -> Batch:
    if batch.spans is None:
        return batch
    spans, asked = np.unique(batch.spans, return_inverse=True)
    tokens, given = batch.tokens, spots_at(batch, spans)
    taken = np.zeros(len(tokens.rows) + 1, np.int32)
    taken[ranges(given["first"], given["last"] - given["first"]) + 1] = 1
    taken = np.cumsum(taken)
    found = batch.spots[taken[batch.spots["last"]] == taken[batch.spots["first"]]]
    spots = np.concatenate((given, found), dtype=SPOT)
    order = np.lexsort((spots["first"], spots["document"]))
    batch.spots, batch.asked = spots[order], np.argsort(order)[asked]
    return batch


def spots_at(batch: Batch, spans: Array) -> Array:
    kb, tokens = batch.kb.arrays, batch.tokens
    given = np.zeros(len(spans), SPOT)
    for column in ("document", "start", "end"):
        given[column] = spans[column]
    starts, ends = spans["start"].astype(np.int64), spans["end"].astype(np.int64)
    given["first"] = np.searchsorted(tokens.rows["end"], spans["start"], "right")
    given["last"] = np.clip(np.searchsorted(tokens.rows["start"], spans["end"]), given["first"], None)
    unreadable = (ends - starts > _LONGEST_NAME) | (given["last"] - given["first"] > MAX_WORDS)
    given["last"][unreadable] = given["first"][unreadable]
    # A span may cut a token in two, so its name is read from its own characters.
    own = tokenize(batch.text.chars, starts, np.where(unreadable, starts, ends), kb.characters)
    spelt = phrases(own.rows, own.bounds[:-1], own.bounds[1:])
    names = name_rows(kb, spelt["key"])
    given["name"] = np.where((kb.names["sense_count"][names] > 0) & (given["last"] > given["first"]), names, 0)
    given["form"], given["flags"], given["antecedent"], given["score"] = spelt["form"], GIVEN | WHOLE_RUN, -1, 1
    return given

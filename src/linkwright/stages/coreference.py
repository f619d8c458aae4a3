"""Ties a short name or an acronym to the longer name that it stands for, anywhere in the document."""

from typing import Any

import numpy as np

from linkwright.kb.schema import COMPANY_SUFFIX, PERSON, STOP_WORD, Arrays, link_rate
from linkwright.kernels import Array, helper, signed, tight_kernel
from linkwright.stages.abbreviations import defined_abbreviation, is_beside_bracket
from linkwright.stages.batch import ACRONYM, BEGINNING, COVERED, ENDING, GIVEN, WHOLE_RUN, Batch
from linkwright.text.characters import COMMA
from linkwright.text.keys import IN_LOWER, NO_WORDS, extended, initials_key, key_of
from linkwright.text.tokens import LOWER, MIXED, UPPER

_SHORT_FORM = np.dtype([("key", np.uint64), ("spot", np.int32), ("rank", np.int16), ("how", np.int16)])
_FORMS_PER_SPOT = 12  # room in the table; a name has at most seven short forms
_LONGEST_BEGINNING = 3  # words of a short form
# A form goes to the name of the highest rank, and of those to the latest before it.
_WEAK, _LIKELY, _SURNAME, _DEFINED = 1, 2, 3, 4
_LEAST_LINK_RATE = 0.15  # for a name in lower case, or inside a longer run, to count as one


def find_antecedents(batch: Batch) -> Batch:
    bounds = np.searchsorted(batch.spots["document"], np.arange(len(batch.texts) + 1))
    most = int((bounds[1:] - bounds[:-1]).max(initial=1))
    table = np.empty(1 << (_FORMS_PER_SPOT * most).bit_length(), _SHORT_FORM)
    _resolve(batch.kb.arrays, batch.text.chars, batch.tokens.rows, batch.spots, bounds, table)
    return batch


@helper
def _entry(table: Array, mask: int, key: Any) -> Any:
    at = signed(key >> np.uint64(20)) & mask
    while table[at]["rank"] != 0 and table[at]["key"] != key:
        at = at + 1 & mask
    return table[at]


@helper
def _offer(table: Array, mask: int, key: Any, spot: int, rank: int, how: int, latest: bool) -> None:
    entry = _entry(table, mask, key)
    if key != NO_WORDS and (rank > entry["rank"] or (latest and rank == entry["rank"])):
        entry["key"], entry["spot"], entry["rank"], entry["how"] = key, spot, rank, how


@helper
def _is_full_name(kb: Arrays, spot: Any) -> bool:
    if spot["last"] - spot["first"] < 2 or spot["flags"] & COVERED:
        return False
    if spot["flags"] & (WHOLE_RUN | GIVEN) or spot["variant"]:
        return True
    return bool(spot["name"] != 0 and link_rate(kb.names[spot["name"]]) >= _LEAST_LINK_RATE)


@helper
def is_personal(kb: Arrays, tokens: Array, spot: Any) -> bool:
    """Whether a name is a person's, by its commonest sense or else by its first word."""
    name = kb.names[spot["name"] or spot["variant"]]
    if name["sense_count"] and kb.entities[kb.senses[name["senses"]]["entity"]]["type"] == PERSON:
        return True
    return bool(
        kb.names[tokens[spot["first"]]["word"]]["given"] > 128
        and not tokens[spot["last"] - 1]["flags"] & COMPANY_SUFFIX
    )


@helper
def _offer_forms(
    kb: Arrays, chars: Array, tokens: Array, spot: Any, at: int, table: Array, mask: int, latest: bool
) -> None:
    first, last = signed(spot["first"]), signed(spot["last"])
    known, personal = spot["name"] != 0 or spot["variant"] != 0, is_personal(kb, tokens, spot)
    whole = last
    while last > first + 1 and tokens[last - 1]["flags"] & COMPANY_SUFFIX:
        last -= 1
    first += tokens[first]["flags"] & STOP_WORD != 0 and last - first > 2
    key, plain = NO_WORDS, True
    for inside in range(first, last):
        plain &= inside == first or not tokens[inside]["gap"] & COMMA
        key = extended(key, tokens[inside]["key"])
        if inside - first < _LONGEST_BEGINNING and inside + 1 < whole:
            rank = _SURNAME if inside + 1 == last else _LIKELY if known else _WEAK
            _offer(table, mask, key, at, rank, BEGINNING, latest)
    if last - first > 1 and plain:
        if last == whole:
            rank = _SURNAME if personal else _LIKELY if known else _WEAK
            _offer(table, mask, key_of(tokens, last - 1, last), at, rank, ENDING, latest)
            if last - first > 2:
                _offer(table, mask, key_of(tokens, last - 2, last), at, rank, ENDING, latest)
        initials = initials_key(chars, tokens, first, whole, kb.characters, spot["form"] == IN_LOWER)
        _offer(table, mask, initials, at, _LIKELY if known else _WEAK, ACRONYM, latest)
        # Also with small words and without a suffix: "Department of Justice" is DOJ, "General Motors Corp" is GM.
        initials = initials_key(chars, tokens, first, last, kb.characters, True)
        _offer(table, mask, initials, at, _LIKELY if known else _WEAK, ACRONYM, latest)


@helper
def _offer_definition(
    kb: Arrays, chars: Array, tokens: Array, spot: Any, at: int, table: Array, mask: int, latest: bool
) -> None:
    first, last = signed(spot["first"]), signed(spot["last"])
    if last - first > 1 and is_beside_bracket(tokens, first, last):
        first += tokens[first]["flags"] & STOP_WORD != 0 and last - first > 2
        begin, end = defined_abbreviation(kb.characters, chars, tokens, first, last)
        known = spot["name"] != 0 or spot["variant"] != 0
        _offer(table, mask, key_of(tokens, begin, end), at, _DEFINED + known, ACRONYM, latest)


@tight_kernel
def _resolve(kb: Arrays, chars: Array, tokens: Array, spots: Array, bounds: Array, table: Array) -> None:
    for document in range(len(bounds) - 1):
        begin, end, mask = bounds[document], bounds[document + 1], 15
        full_names = 0
        for at in range(begin, end):
            first, last = signed(spots[at]["first"]), signed(spots[at]["last"])
            if last - first > 1:
                full_names += not spots[at]["flags"] & COVERED or is_beside_bracket(tokens, first, last)
        if full_names == 0:
            continue
        while mask < _FORMS_PER_SPOT * full_names:
            mask = 2 * mask + 1
        for at in range(mask + 1):
            table[at]["rank"] = 0
        # The first sweep offers each form to what comes before its name, and the second keeps it up to date.
        for sweep in range(2):
            for at in range(begin, end):
                spot = spots[at]
                first, last = signed(spot["first"]), signed(spot["last"])
                if sweep and 0 < last - first <= _LONGEST_BEGINNING and not spot["flags"] & COVERED:
                    entry = _entry(table, mask, key_of(tokens, first, last))
                    if entry["rank"]:
                        other = spots[entry["spot"]]
                        apart = other["last"] <= first or other["first"] >= last
                        spelt = (
                            entry["how"] != ACRONYM
                            or UPPER <= tokens[first]["shape"] <= MIXED
                            or (tokens[first]["shape"] == LOWER and other["form"] == IN_LOWER)
                        )
                        if apart and spelt:
                            spot["antecedent"], spot["shortened"] = entry["spot"], entry["how"]
                if _is_full_name(kb, spot):
                    _offer_forms(kb, chars, tokens, spot, at, table, mask, sweep == 1)
                _offer_definition(kb, chars, tokens, spot, at, table, mask, sweep == 1)

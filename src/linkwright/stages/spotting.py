"""Finds the spans that may be mentions: the KB's names, and runs of capitalised words."""

from typing import Any

import numpy as np

from linkwright.arrays import filled
from linkwright.kb.matcher import CAREFUL_TEXT, EVERY_NAME, match
from linkwright.kb.schema import (
    BY_ALIAS,
    BY_BRACKETED,
    BY_TITLE,
    COMPANY_SUFFIX,
    DATE_WORD,
    HONORIFIC,
    PERSON,
    PLACE,
    REGION,
    STOP_WORD,
    Arrays,
    capital_link_rate,
    capital_share,
    link_rate,
)
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.stages.batch import COVERED, SPOT, WHOLE_RUN, Batch
from linkwright.stages.placing import place_spot
from linkwright.stages.preparing import ORDINARY
from linkwright.text.characters import COMMA, INITIAL, PERIOD, SENTENCE, SIGIL, SPACE
from linkwright.text.keys import IN_LOWER, IN_UPPER, MAX_WORDS, is_glued, is_joined
from linkwright.text.tokens import LOWER, MIXED, NUMBER, UPPER, Text

_CARELESS = 0.25  # of a document's names lack their capital; then any name is looked for in lower case
_LEAST_LINK_RATE = 0.01  # of a name in lower case; this drops nearly every ordinary word before it costs anything
_LEAST_CAPITAL_LINK_RATE = 0.003
_COVERING_LINK_RATE = 0.35  # from here, a name that lacks its capitals still hides the names inside it
_HEADLINE = 150  # out of 255; a sentence with more of its ordinary words capitalised is a headline
_LONGEST_RUN = 8  # words; a longer run of capitals is a heading or a list, not one name
_AT = ord("@")
_AHEAD = 8


def in_any_case(batch: Batch) -> Array:
    """For each document, whether a name in lower case counts like any other."""
    return batch.carelessness >= (0 if batch.queries or batch.settings.concepts else _CARELESS)


def spot_names(batch: Batch) -> Batch:
    floors = np.where(in_any_case(batch), EVERY_NAME, CAREFUL_TEXT)
    kb, tokens = batch.kb.arrays, batch.tokens
    matches, bounds = match(kb, tokens, floors)
    batch.spots = filled(
        SPOT,
        len(matches) + len(tokens.rows) // 4 + 2 * MAX_WORDS,
        lambda spots: _spot(kb, batch.text, tokens.rows, tokens.bounds, matches, bounds, spots),
    )
    return batch


@helper
def _is_capitalised(token: Any) -> bool:
    """With a capital that neither the sentence's start nor a headline explains."""
    if token["shape"] > MIXED or token["flags"] & HONORIFIC:
        return False
    if token["capital"] >= ORDINARY:
        return True
    return not (
        token["gap"] & SENTENCE
        or token["headline"] > _HEADLINE
        or (token["flags"] & STOP_WORD and token["end"] - token["start"] > 1)
    )


@helper
def _run_end(tokens: Array, first: int, end: int) -> int:
    last = first + 1
    while last < end and is_joined(tokens, last) and (_is_capitalised(tokens[last]) or is_glued(tokens, last)):
        last += 1
    return last


@helper
def _is_meaningless(tokens: Array, first: int, last: int, form: int) -> bool:
    """Only a date, a number, one letter, or stop words."""
    dated = stops = 0
    for at in range(first, last):
        token = tokens[at]
        dated += token["shape"] == NUMBER or token["flags"] & DATE_WORD != 0
        stops += token["flags"] & STOP_WORD != 0
    head = tokens[first]
    letter = last - first == 1 and head["shape"] <= LOWER and head["end"] - head["start"] == 1
    plain = form == IN_LOWER or (form != IN_UPPER and last - first == 1)
    return bool(dated == last - first or letter or (stops == last - first and plain))


@helper
def _is_worth_trying(name: Any, token: Any, form: int, words: int) -> bool:
    if name["sense_count"] == 0:
        return False
    if form == IN_LOWER or (words == 1 and form != IN_UPPER and token["gap"] & SENTENCE):
        return link_rate(name) >= _LEAST_LINK_RATE or capital_share(name) >= CAREFUL_TEXT
    return form == IN_UPPER or capital_link_rate(name) >= _LEAST_CAPITAL_LINK_RATE


@helper
def _takes_too_much(kb: Arrays, tokens: Array, first: int, last: int, form: int, name: Any) -> bool:
    """Editors link "the Netherlands", "President Reagan" and "Paris, Texas" whole, where we want shorter names."""
    if last - first == 1:
        return False
    token = tokens[first]
    if not (token["flags"] & (STOP_WORD | HONORIFIC) or name["joints"] & COMMA):
        return False
    sense = kb.senses[name["senses"]]
    titled = sense["sources"] & (BY_TITLE | BY_BRACKETED | BY_ALIAS) != 0
    if token["flags"] & HONORIFIC and not titled and kb.entities[sense["entity"]]["type"] == PERSON:
        return True
    if token["flags"] & STOP_WORD and token["shape"] != UPPER:
        if form == IN_LOWER or token["gap"] & SENTENCE:
            return not titled
        if token["shape"] == LOWER:
            return bool(tokens[first + 1]["shape"] <= MIXED or not titled)
    return region_start(kb, tokens, first, last, sense["entity"]) != 0


@helper
def _covers(name: Any, head: Any, tail: Any, form: int) -> bool:
    """Whether a name is likely enough to cast doubt on those inside it, which "US citizen" is not."""
    if head["flags"] & STOP_WORD and head["gap"] & SENTENCE:  # "The Cowboys" may be the film or the team
        return False
    capitalised = head["shape"] <= MIXED and tail["shape"] != LOWER
    return bool((capitalised and form != IN_LOWER) or link_rate(name) >= _COVERING_LINK_RATE)


@helper
def _extended_end(tokens: Array, last: int, end: int) -> int:
    """Past the "Inc." or the state's code that follows a name, else 0."""
    if last == end or tokens[last]["gap"] & ~(SPACE | COMMA):
        return 0
    token = tokens[last]
    if token["flags"] & COMPANY_SUFFIX and (token["shape"] <= MIXED or token["capital"] >= ORDINARY):
        twice = (
            last + 1 < end
            and tokens[last + 1]["flags"] & COMPANY_SUFFIX
            and not tokens[last + 1]["gap"] & ~(SPACE | COMMA | PERIOD | INITIAL)
        )
        return last + 2 if twice else last + 1
    return last + 1 if is_postal_code(token) else 0


@helper
def is_postal_code(token: Any) -> bool:
    return bool(token["flags"] & REGION and token["end"] - token["start"] == 2 and token["shape"] == UPPER)


@helper
def region_start(kb: Arrays, tokens: Array, first: int, last: int, entity: int) -> int:
    """Where "Texas" starts in "Paris, Texas", which is two mentions; else 0. "Paris, TX" is one."""
    for at in range(first + 1, last):
        if tokens[at]["gap"] & COMMA:
            tail = tokens[last - 1]
            spelt_out = not is_postal_code(tail) and (tail["shape"] != UPPER or tail["flags"] & REGION != 0)
            return at if spelt_out and kb.entities[entity]["type"] == PLACE else 0
    return 0


@tight_kernel
def _spot(
    kb: Arrays, text: Text, tokens: Array, token_bounds: Array, matches: Array, bounds: Array, spots: Array
) -> int:
    count = 0
    for document in range(len(bounds) - 1):
        end, at, run_end, reach = token_bounds[document + 1], bounds[document], 0, 0
        for first in range(token_bounds[document], end):
            token = tokens[first]
            starts_run = (
                first >= run_end and _is_capitalised(token) and not (token["gap"] == 0 and is_glued(tokens, first))
            )
            stop = at
            while stop < bounds[document + 1] and matches[stop]["first"] == first:
                stop += 1
            coded = token["flags"] & REGION != 0 and token["gap"] & ~COMMA == SPACE
            if stop == at and not starts_run and not coded:
                continue
            if count + 2 * MAX_WORDS > len(spots):
                return -1
            run_end = _run_end(tokens, first, end) if starts_run else run_end
            if token["gap"] & SIGIL and text.chars[token["start"] - 1] == _AT:  # a handle
                at = stop
                continue
            before, longest, covering = count, 0, 0
            for place in range(at, stop):
                prefetch(kb.names, matches[min(place + _AHEAD, len(matches) - 1)]["name"])
                found = matches[place]
                last, form, name = found["last"], found["form"], kb.names[found["name"]]
                if (
                    _is_worth_trying(name, token, form, last - first)
                    and not _is_meaningless(tokens, first, last, form)
                    and not _takes_too_much(kb, tokens, first, last, form, name)
                    and place_spot(kb, text, tokens, document, first, last, found["name"], spots[count])
                ):
                    count, longest = count + 1, last
                    covering = last if _covers(name, token, tokens[last - 1], form) else covering
            at = stop
            # Spans that are no name of the KB may still be a form of one, or an unknown name.
            run = run_end if starts_run and run_end - first <= _LONGEST_RUN else 0
            extended = _extended_end(tokens, max(longest, run), end) if longest or run else 0
            unspotted = coded and count == before and run != first + 1
            code = first + 1 if unspotted and _follows_place(tokens, spots, before, first) else 0
            for last in (code, run, extended):
                known = False
                for other in range(before, count):
                    known |= spots[other]["last"] == last
                if last and not known and place_spot(kb, text, tokens, document, first, last, 0, spots[count]):
                    count += last == code or not _is_meaningless(tokens, first, last, spots[count]["form"])
            for other in range(before, count):
                spot = spots[other]
                whole = spot["last"] == run
                spot["flags"] = WHOLE_RUN * whole | COVERED * (spot["last"] <= reach or spot["last"] < covering)
                spot["score"] = (
                    whole and not spot["flags"] & COVERED and not (token["gap"] & SENTENCE and run == first + 1)
                )
            reach = max(reach, covering)
    return count


@helper
def _follows_place(tokens: Array, spots: Array, count: int, first: int) -> bool:
    """A state's code that is an ordinary word too ("in", "me") needs its capital."""
    token = tokens[first]
    plain = token["shape"] == LOWER and token["flags"] & STOP_WORD != 0
    return bool(count > 0 and spots[count - 1]["last"] == first and not plain)

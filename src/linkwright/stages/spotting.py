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
    capital_share,
)
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.stages.batch import COVERED, SPOT, WHOLE_RUN, Batch
from linkwright.stages.preparing import ORDINARY
from linkwright.text.characters import CLOSE, COMMA, HYPHEN, INITIAL, OPEN, PARAGRAPH, PERIOD, SENTENCE, SIGIL, SPACE
from linkwright.text.keys import IN_LOWER, IN_UPPER, MAX_WORDS, form_of, is_glued
from linkwright.text.tokens import LOWER, MIXED, NUMBER, UPPER, Text

CARELESS = 0.25  # of a document's names lack their capital; then any name is looked for in lower case
_LEAST_LINK_RATE = 0.01  # of a name in lower case; this drops nearly every ordinary word before it costs anything
_LEAST_CAPITAL_LINK_RATE = 0.003
_COVERING_LINK_RATE = 0.35
_HEADLINE = 150
_LONGEST_RUN = 8
_DOT, _AT = ord("."), ord("@")
_AHEAD = 8


def spot_names(batch: Batch) -> Batch:
    any_case = batch.queries or batch.settings.concepts
    floors = np.where(any_case or batch.carelessness >= CARELESS, EVERY_NAME, np.full(len(batch.texts), CAREFUL_TEXT))
    kb, tokens = batch.kb.arrays, batch.tokens
    matches, bounds = match(kb, tokens, floors)
    batch.spots = filled(
        SPOT,
        len(matches) + len(tokens.rows) // 4 + 2 * MAX_WORDS,
        lambda spots: _spot(kb, batch.text, tokens.rows, tokens.bounds, matches, bounds, spots),
    )
    return batch


@helper
def link_rate(name: Any) -> float:
    """Of the pages that hold a name in any case, the share that link it."""
    seen = name["seen"][0] + name["seen"][1] + name["seen"][2]
    return float(min((name["linked"][0] + name["linked"][1] + 0.3) / (seen + 1.0), 1.0))


@helper
def capital_link_rate(name: Any) -> float:
    return float(min((name["linked"][1] + 0.3) / (name["seen"][1] + name["seen"][2] + 1.0), 1.0))


@helper
def place_spot(
    kb: Arrays, text: Text, tokens: Array, document: int, first: int, last: int, name: int, spot: Any
) -> bool:
    """Fill in a spot. It is no use, and this is false, if it would hold half a bracket."""
    chars, limit = text.chars, text.bounds[document + 1]
    end, depth = tokens[last - 1]["end"], 0
    for at in range(first + 1, last):
        gap = tokens[at]["gap"]
        depth += (gap & OPEN != 0) - (gap & CLOSE != 0)
        if depth < 0:
            return False
    if end < limit and depth == 1 and chars[end] == ord(")"):
        end, depth = end + 1, 0
    elif end < limit and _keeps_tail(kb, chars[end], tokens, last, name):
        end += 1
    spot["document"], spot["first"], spot["last"], spot["name"] = document, first, last, name
    spot["start"], spot["end"], spot["form"] = tokens[first]["start"], end, form_of(tokens, first, last)
    spot["variant"], spot["antecedent"], spot["candidates"], spot["count"] = 0, -1, 0, 0
    spot["score"], spot["nil"], spot["flags"], spot["varied"], spot["shortened"] = 0, 0, 0, 0, 0
    return depth == 0


@helper
def _keeps_tail(kb: Arrays, tail: int, tokens: Array, last: int, name: int) -> bool:
    """The stop of "Inc." and "Calif.", and the mark of "Yahoo!"."""
    word = tokens[last - 1]
    if last < len(tokens) and tokens[last]["gap"] & ~SPACE == 0:
        return False
    if name != 0 and kb.names[name]["tail"] == tail:
        return last == len(tokens) or tokens[last]["start"] > word["end"]
    short = word["flags"] & (COMPANY_SUFFIX | REGION) != 0 and word["end"] - word["start"] <= 5
    return bool(tail == _DOT and short and word["shape"] != UPPER and _goes_on(tokens, last))


@helper
def _goes_on(tokens: Array, at: int) -> bool:
    """Whether the sentence plainly goes on, so that the stop before this token is not its end."""
    return bool(
        at < len(tokens)
        and not tokens[at]["gap"] & PARAGRAPH
        and (tokens[at]["shape"] > MIXED or tokens[at]["gap"] & (COMMA | OPEN))
    )


@helper
def is_joined(tokens: Array, at: int) -> bool:
    """Whether a token and the one before it could be words of one name."""
    gap = tokens[at]["gap"]
    return bool(gap in (0, SPACE, HYPHEN, INITIAL, INITIAL | SPACE))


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
def is_meaningless(tokens: Array, first: int, last: int, form: int) -> bool:
    """Only a date, a number, one letter, or stop words."""
    dated = stops = 0
    for at in range(first, last):
        token = tokens[at]
        dated += token["shape"] == NUMBER or token["flags"] & DATE_WORD != 0
        stops += token["flags"] & STOP_WORD != 0
    letter = (
        last - first == 1 and tokens[first]["shape"] <= LOWER and tokens[first]["end"] - tokens[first]["start"] == 1
    )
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
                    and not is_meaningless(tokens, first, last, form)
                    and not _takes_too_much(kb, tokens, first, last, form, name)
                    and place_spot(kb, text, tokens, document, first, last, found["name"], spots[count])
                ):
                    count, longest = count + 1, last
                    covering = last if _covers(name, token, tokens[last - 1], form) else covering
            at = stop
            # Spans that are no name of the KB may still be a form of one, or an unknown name.
            run = run_end if starts_run and run_end - first <= _LONGEST_RUN else 0
            extended = _extended_end(tokens, max(longest, run), end) if longest or run else 0
            code = (
                first + 1
                if coded and count == before and run != first + 1 and _follows_place(tokens, spots, before, first)
                else 0
            )
            for last in (code, run, extended):
                known = False
                for other in range(before, count):
                    known |= spots[other]["last"] == last
                if last and not known and place_spot(kb, text, tokens, document, first, last, 0, spots[count]):
                    count += last == code or not is_meaningless(tokens, first, last, spots[count]["form"])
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

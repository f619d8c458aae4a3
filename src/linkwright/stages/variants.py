"""For a spot, another name of the KB that it may be a form of: without "Inc.", in the singular, with its state."""

from typing import Any, NamedTuple

from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.matcher import find_name
from linkwright.kb.schema import BY_LABEL, COMPANY_SUFFIX, CONTINUES, HONORIFIC, PERSON, REGION, STOP_WORD, Arrays
from linkwright.kb.slots import ROW
from linkwright.kernels import Array, helper, signed, tight_kernel
from linkwright.stages.batch import (
    COVERED,
    GIVEN,
    INFLECTED,
    LENGTHENED,
    LOCATED,
    REGION_CODE,
    SUFFIXED,
    TRIMMED,
    WHOLE_RUN,
    Batch,
)
from linkwright.stages.preparing import ORDINARY
from linkwright.stages.spotting import is_postal_code
from linkwright.text.characters import CAPITAL, COMMA, INITIAL, SENTENCE, SIGIL, SMALL, SPACE, entry_of
from linkwright.text.keys import NO_WORDS, extended, key_of
from linkwright.text.tokens import (
    EMPTY_KEY,
    LOWER,
    MIXED,
    POSSESSIVE,
    UPPER,
    text_of,
    tokenize_text,
    with_entry,
    without_letter,
)
from linkwright.text.wordlists import region_abbreviations

_S = ord("s")
_NEARBY_SPOTS = 4  # on each side, among which those inside "Paris, TX" are sought


class Regions(NamedTuple):
    """For each short form of a state: its word's row, and the tokens of the state's name."""

    words: Array
    tokens: Array
    bounds: Array


def find_variants(batch: Batch) -> Batch:
    _vary(batch.kb.arrays, batch.kb.derived(_regions), batch.text.chars, batch.tokens.rows, batch.spots)
    return batch


def _regions(kb: KnowledgeBase) -> Regions:
    pairs = [(short, region) for region, forms in region_abbreviations(kb.language).items() for short in forms]
    tokens = tokenize_text(text_of([region for _, region in pairs]), kb.arrays.characters)
    return Regions(kb.names_of([short for short, _ in pairs]), tokens.rows, tokens.bounds)


@helper
def _named(kb: Arrays, key: Any) -> int:
    name = find_name(kb, key) & ROW
    return name if kb.names[name]["sense_count"] else 0


@helper
def _with_region(regions: Regions, key: Any, word: int) -> Any:
    for region in range(len(regions.words)):
        if regions.words[region] == word:
            for at in range(regions.bounds[region], regions.bounds[region + 1]):
                key = extended(key, regions.tokens[at]["key"])
            return key
    return NO_WORDS


@helper
def _located(kb: Arrays, regions: Regions, tokens: Array, first: int, last: int) -> int:
    """Finds "Paris, Texas" for the "Paris" of "Paris, TX" or of "Paris, Texas"."""
    if last == len(tokens) or tokens[last]["gap"] & ~COMMA != SPACE:
        return 0
    state, name = tokens[last], 0
    if state["flags"] & REGION and not (state["shape"] == LOWER and state["flags"] & STOP_WORD):
        name = _named(kb, _with_region(regions, key_of(tokens, first, last), state["word"]))
    if name == 0 and state["gap"] & COMMA and state["shape"] <= MIXED:
        key = extended(key_of(tokens, first, last), state["key"])
        name = _named(kb, key)
        if name == 0 and last + 1 < len(tokens) and tokens[last + 1]["gap"] == SPACE:
            name = _named(kb, extended(key, tokens[last + 1]["key"]))
    return name


@helper
def _trimmed(kb: Arrays, tokens: Array, first: int, last: int, given: bool) -> int:
    """Without a middle name; and for a given span, without a title or an article."""
    name = 0
    if last - first == 3 and tokens[first + 1]["shape"] <= MIXED:
        middle = tokens[first + 1]
        if middle["end"] - middle["start"] == 1 or kb.names[tokens[first]["word"]]["given"] > 128:
            name = _named(kb, extended(extended(NO_WORDS, tokens[first]["key"]), tokens[last - 1]["key"]))
    if name == 0 and given and last - first > 1 and tokens[first]["flags"] & (STOP_WORD | HONORIFIC):
        name = _named(kb, key_of(tokens, first + 1, last))
    if name == 0 and given and last - first > 2:  # "Education Secretary Arne Duncan"
        name = _named(kb, key_of(tokens, last - 2, last))
        name *= name != 0 and kb.entities[kb.senses[kb.names[name]["senses"]]["entity"]]["type"] == PERSON
    return name


@helper
def _with_word_before(kb: Arrays, tokens: Array, first: int, last: int) -> int:
    """Finds "The Exorcist" for "the Exorcist", and "President Reagan" for its "Reagan"."""
    if tokens[first]["shape"] > MIXED or not tokens[first - 1]["flags"] & CONTINUES:
        return 0
    name = _named(kb, key_of(tokens, first - 1, last))
    labelled = name != 0 and kb.senses[kb.names[name]["senses"]]["sources"] & BY_LABEL != 0
    return name if labelled or tokens[first - 1]["flags"] & HONORIFIC else 0


@helper
def _is_listed(tokens: Array, first: int, last: int) -> bool:
    """Whether "Washington, Oregon" may be two items of a list, and not a town with its state."""
    after = last + 1
    while after < len(tokens) and tokens[after]["gap"] == SPACE and tokens[after]["shape"] <= MIXED:
        after += 1
    after += after + 1 < len(tokens) and tokens[after]["flags"] & STOP_WORD != 0 and not tokens[after]["gap"] & SENTENCE
    goes_on = after < len(tokens) and tokens[after]["shape"] <= MIXED and not tokens[after]["gap"] & SENTENCE
    return bool(goes_on or tokens[first]["gap"] & COMMA or last == len(tokens) or not tokens[last]["gap"] & COMMA)


@helper
def _hashtag_key(kb: Arrays, chars: Array, tag: Any) -> Any:
    """That of "New York" for "#NewYork"."""
    key, word, after_small = NO_WORDS, EMPTY_KEY, False
    for at in range(tag["start"], tag["end"]):
        entry = entry_of(kb.characters, chars[at])
        if after_small and entry & 0xFF == CAPITAL:
            key, word = extended(key, word), EMPTY_KEY
        word, after_small = with_entry(word, entry), entry & 0xFF == SMALL
    return extended(key, word)


@tight_kernel
def _vary(kb: Arrays, regions: Regions, chars: Array, tokens: Array, spots: Array) -> None:
    for at in range(len(spots)):
        spot = spots[at]
        first, last = signed(spot["first"]), signed(spot["last"])
        if last == first or spot["variant"]:
            continue
        word, bare = tokens[last - 1], last
        while bare > first + 1 and (
            tokens[bare - 1]["flags"] & COMPANY_SUFFIX or tokens[bare - 1]["shape"] == POSSESSIVE
        ):
            bare -= 1
        name, how = _located(kb, regions, tokens, first, last), LOCATED
        if name == 0 and bare < last:
            name = _named(kb, key_of(tokens, first, bare))
            how = INFLECTED if word["shape"] == POSSESSIVE else SUFFIXED
        if name == 0 and word["flags"] & REGION:
            after_place = at > 0 and spots[at - 1]["last"] == first and word["gap"] & ~COMMA == SPACE
            after_place = after_place and (word["gap"] & COMMA != 0 or not word["flags"] & STOP_WORD)
            if (
                last - first > 1
                or after_place
                or spot["flags"] & GIVEN
                or (word["shape"] == UPPER and word["capital"] >= ORDINARY)
            ):
                name = _named(kb, _with_region(regions, key_of(tokens, first, last - 1), word["word"]))
                how = REGION_CODE if last - first == 1 else LOCATED
        if name == 0 and spot["name"] == 0 and last - first == 1 and word["shape"] == MIXED and word["gap"] & SIGIL:
            spot["name"] = _named(kb, _hashtag_key(kb, chars, word))
        if name == 0 and spot["name"] == 0:
            name, how = _trimmed(kb, tokens, first, last, spot["flags"] & GIVEN != 0), TRIMMED
            if name == 0 and chars[word["end"] - 1] == _S:
                name = _named(kb, extended(key_of(tokens, first, last - 1), without_letter(word["key"], _S)))
                how = INFLECTED
        if (
            name == 0
            and tokens[first]["gap"] & ~INITIAL == SPACE
            and tokens[first - 1]["flags"] & (STOP_WORD | HONORIFIC)
        ):
            name, how = _with_word_before(kb, tokens, first, last), LENGTHENED
        if name and how == LOCATED and last - first > 1 and is_postal_code(word):
            spot["name"], spot["flags"] = name, spot["flags"] | WHOLE_RUN  # "Paris, TX" is as good as "Paris, Texas"
            for other in range(max(at - _NEARBY_SPOTS, 0), min(at + _NEARBY_SPOTS, len(spots))):
                if other != at and first <= spots[other]["first"] and spots[other]["last"] <= last:
                    spots[other]["flags"] |= COVERED
        elif name and how == LOCATED and spot["name"] and not _is_listed(tokens, first, last):
            spot["name"], spot["varied"] = name, how
        elif name and name != spot["name"]:
            spot["variant"], spot["varied"] = name, how

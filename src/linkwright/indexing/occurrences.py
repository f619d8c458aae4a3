"""What one reading of some pages tells: how often each name is seen and linked, and the company of each link.

A build adds these counts up. Training takes those of its own pages off again.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, run_starts
from linkwright.indexing.bags import Bags
from linkwright.indexing.columns import Pages
from linkwright.indexing.vocabulary import COMMON_WORDS
from linkwright.kb import schema
from linkwright.kb.matcher import EVERY_NAME, look_up_words, match
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.text.characters import PARAGRAPH, SENTENCE, SPACE
from linkwright.text.keys import IN_LOWER, IN_TITLE
from linkwright.text.tokens import LOWER, MIXED, NUMBER, UNSPACED, Tokens, tokenize_text

# One for each name of each page. Editors link a name once a page, so pages are counted, not mentions.
SIGHTING = np.dtype([("name", np.int32), ("capitalised", np.uint16), ("seen", np.uint8), ("linked", np.uint8)])
_LINK = np.dtype(
    [
        ("luck", np.uint64),  # a hash of its words, for sampling
        *((name, np.int32) for name in ("first", "last", "entity", "page", "paragraph")),
        *((name, np.uint16) for name in ("word_before", "word_after")),
        *((name, np.bool_) for name in ("opens_sentence", "lower")),
    ],
    align=True,
)
_OPENING_WORDS = 120  # of a page's own, count as telling words
_CONTEXT_WORDS = 5  # on each side of a link
_CONTEXTS_PER_ENTITY = 150  # about this many of a hub's links are sampled
_AHEAD = 16


class Links(NamedTuple):
    """The links of some pages, in order."""

    entities: Array
    paragraph_bounds: Array
    page_bounds: Array
    page_entities: Array


class Scan(NamedTuple):
    sightings: Array
    links: Links
    words: Bags
    # For each link inside a sentence of prose:
    prose_entities: Array
    prose_lower: Array  # whether it has no capital, in a script that has them
    words_before: Array  # the row in `contexts` of the word on each side
    words_after: Array
    word_counts: Array  # of all prose, by row in `contexts`


def scan(kb: schema.Arrays, pages: Pages, link_counts: Array) -> Scan:
    tokens = tokenize_text(pages.text, kb.characters)
    rows = tokens.rows
    look_up_words(kb, rows)
    links, link_of = np.empty(len(pages.link_starts), _LINK), np.full(len(rows), -1, np.int32)
    links = links[: _place_links(rows, pages, links, link_of)]
    prose_ends, word_counts = np.empty_like(pages.prose_ends), np.zeros(COMMON_WORDS, np.int64)
    _count_prose(tokens, pages.prose_ends, prose_ends, word_counts)

    matches, bounds = match(kb, tokens, np.full(len(prose_ends), EVERY_NAME))
    sightings = np.empty(len(matches), SIGHTING)
    recent = np.full(1 << int(2 * np.diff(bounds).max(initial=1)).bit_length(), -1, np.int32)
    count = _sight(rows, matches, bounds, prose_ends, link_of, recent, sightings)

    entities, paragraph_bounds = links["entity"].copy(), np.append(run_starts(links["paragraph"]), len(links))
    page_bounds = bounds_of(np.bincount(links["page"], minlength=len(prose_ends)))
    prose = links.compress(links["last"] <= prose_ends[links["page"]])
    luck = (prose["luck"] + (prose["first"] - tokens.bounds[prose["page"]]).astype(np.uint64)) >> 8
    sampled = luck % np.maximum(link_counts[prose["entity"]], 1).astype(np.uint64) < _CONTEXTS_PER_ENTITY
    inner = prose.compress(~prose["opens_sentence"])
    return Scan(
        sightings[:count],
        Links(entities, paragraph_bounds, page_bounds, pages.entities),
        _word_bags(tokens, prose_ends, pages.entities, prose.compress(sampled)),
        inner["entity"],
        inner["lower"],
        inner["word_before"],
        inner["word_after"],
        word_counts,
    )


@tight_kernel
def _place_links(tokens: Array, pages: Pages, links: Array, link_of: Array) -> int:
    """Find each link's tokens, and leave out a link that has none."""
    count = first = paragraph = 0
    for at in range(len(links)):
        while first < len(tokens) and tokens[first]["end"] <= pages.link_starts[at]:
            paragraph += tokens[first]["gap"] & PARAGRAPH != 0
            first += 1
        last, capitals = first, 0
        while last < len(tokens) and tokens[last]["start"] < pages.link_ends[at]:
            link_of[last], capitals = count, capitals + (tokens[last]["shape"] <= MIXED)
            last += 1
        if last > first:
            link, token, before, after = (
                links[count],
                tokens[first],
                tokens[first - 1],
                tokens[min(last, len(tokens) - 1)],
            )
            link["first"], link["last"], link["luck"] = first, last, before["key"] + token["key"]
            link["entity"], link["page"] = pages.link_entities[at], pages.link_pages[at]
            link["paragraph"] = paragraph + (token["gap"] & PARAGRAPH != 0)
            link["opens_sentence"] = token["gap"] & SENTENCE != 0
            link["lower"] = capitals == 0 and token["shape"] == LOWER
            link["word_before"] = before["common"] * (token["gap"] | SPACE == SPACE)
            link["word_after"] = after["common"] * (after["gap"] | SPACE == SPACE)
            count += 1
    return count


@tight_kernel
def _count_prose(tokens: Tokens, character_ends: Array, prose_ends: Array, word_counts: Array) -> None:
    for page in range(len(prose_ends)):
        at = tokens.bounds[page]
        while at < tokens.bounds[page + 1] and tokens.rows[at]["start"] < character_ends[page]:
            word_counts[tokens.rows[at]["common"]] += 1
            at += 1
        prose_ends[page] = at


@helper
def _is_content(token: Any) -> bool:
    """Whether a token can tell one entity from another."""
    return bool((token["word"] != 0) & (token["flags"] & schema.STOP_WORD == 0) & (token["shape"] <= NUMBER))


def opening_words(tokens: Tokens, entities: Array) -> Bags:
    """The first words of each entity's text."""
    return _word_bags(tokens, tokens.bounds[1:], entities, np.zeros(0, _LINK))


def _word_bags(tokens: Tokens, prose_ends: Array, page_entities: Array, links: Array) -> Bags:
    known, pages = np.flatnonzero(page_entities >= 0), links["page"]
    # Each bag is read from a token towards a limit, up to a number of words.
    origins = np.concatenate((tokens.bounds[known], links["first"], links["last"]))
    limits = np.concatenate((prose_ends[known], tokens.bounds[pages], prose_ends[pages]))
    own_page = np.arange(len(origins)) < len(known)
    most = np.minimum(np.where(own_page, _OPENING_WORDS, _CONTEXT_WORDS), np.abs(limits - origins))
    items, bounds = np.empty(most.sum(), np.int32), np.zeros(len(origins) + 1, np.int64)
    _read_bags(tokens.rows, origins, limits, most, items, bounds)
    owners = np.concatenate((page_entities[known], links["entity"], links["entity"]))
    return Bags(owners, bounds[:-1], bounds[1:], own_page, items[: bounds[-1]])


@tight_kernel
def _read_bags(tokens: Array, origins: Array, limits: Array, most: Array, items: Array, bounds: Array) -> None:
    for bag in range(len(origins)):
        count, backwards = bounds[bag], limits[bag] < origins[bag]
        for step in range(abs(limits[bag] - origins[bag])):
            token = tokens[origins[bag] - 1 - step if backwards else origins[bag] + step]
            items[count] = token["word"]
            count += _is_content(token)
            if count == bounds[bag] + most[bag]:
                break
        bounds[bag + 1] = count


def link_bags(links: Links) -> Bags:
    """Each link with those near it in its paragraph; each page with its links; each link with its page."""
    count, at = len(links.entities), np.arange(len(links.entities))
    lengths = np.diff(links.paragraph_bounds)
    nearest = np.maximum(at - schema.PARAGRAPH_REACH, np.repeat(links.paragraph_bounds[:-1], lengths))
    farthest = np.minimum(at + schema.PARAGRAPH_REACH + 1, np.repeat(links.paragraph_bounds[1:], lengths))
    page_of = count + np.repeat(np.arange(len(links.page_entities)), np.diff(links.page_bounds))
    owners = np.concatenate((links.entities, links.page_entities, links.entities))
    starts = np.concatenate((nearest, links.page_bounds[:-1], page_of))
    ends = np.concatenate((farthest, links.page_bounds[1:], page_of + 1))
    return Bags(
        owners, starts, ends, np.arange(len(owners)) >= count, np.concatenate((links.entities, links.page_entities))
    )


@helper
def _forms_seen(tokens: Array, found: Any, link_of: Array) -> tuple[int, int]:
    """A bit for the form in which a match is seen, and one for the case in which it is linked."""
    first, last, form = found["first"], found["last"], found["form"]
    link = link_of[first]
    whole = link >= 0 and link_of[last - 1] == link
    if whole and (first == 0 or link_of[first - 1] != link) and (last == len(link_of) or link_of[last] != link):
        return 1 << form, 1 << (form != IN_LOWER)
    opens_sentence = tokens[first]["gap"] & SENTENCE and form == IN_TITLE
    if opens_sentence and (last == first + 1 or tokens[last - 1]["shape"] > MIXED):
        return 0, 0  # its capital tells nothing
    if link >= 0 or link_of[last - 1] >= 0:  # part of another name
        return int(form == IN_LOWER and tokens[first]["shape"] != UNSPACED), 0
    return 1 << form, 0


@tight_kernel
def _sight(
    tokens: Array, matches: Array, bounds: Array, prose_ends: Array, link_of: Array, recent: Array, sightings: Array
) -> int:
    """`recent` is a hash table of places in `sightings`; one from before the page counts as empty."""
    count = 0
    for page in range(len(prose_ends)):
        page_start, mask = count, 255
        while mask < 2 * (bounds[page + 1] - bounds[page]) and 2 * mask < len(recent):
            mask = 2 * mask + 1
        mask &= len(recent) - 1
        for at in range(bounds[page], bounds[page + 1]):
            found = matches[at]
            slot = found["name"] * 40503 >> 4 & mask
            while recent[slot] >= page_start and sightings[recent[slot]]["name"] != found["name"]:
                slot = slot + 1 & mask
            if recent[slot] < page_start:
                recent[slot], new = count, sightings[count]
                new["name"], new["capitalised"], new["seen"], new["linked"] = found["name"], 0, 0, 0
                count += 1
            sighting = sightings[recent[slot]]
            sighting["capitalised"] = min(sighting["capitalised"] + (found["form"] != IN_LOWER), 65535)
            if found["last"] <= prose_ends[page]:
                seen, linked = _forms_seen(tokens, found, link_of)
                sighting["seen"] |= seen
                sighting["linked"] |= linked
    return count


@tight_kernel
def add_sightings(names: Array, detections: Array, sightings: Array, sign: int) -> None:
    for at in range(len(sightings)):
        if at + _AHEAD < len(sightings):
            prefetch(names, sightings[at + _AHEAD]["name"])
        sighting = sightings[at]
        name = names[sighting["name"]]
        detections[sighting["name"]] += sign * sighting["capitalised"]
        for form in range(3):
            name["seen"][form] += sign * (sighting["seen"] >> form & 1)
        for case in range(2):
            name["linked"][case] += sign * (sighting["linked"] >> case & 1)

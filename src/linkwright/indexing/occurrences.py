"""What one reading of some pages tells: how often each name is seen and linked, and the company of each link.

A build adds these counts up. Training takes those of its own pages off again.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, ranges
from linkwright.indexing.bags import Bags
from linkwright.indexing.columns import Pages
from linkwright.kb import schema
from linkwright.kb.matcher import EVERY_NAME, look_up_words, match
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.text.characters import PARAGRAPH, SENTENCE, SPACE
from linkwright.text.keys import IN_LOWER, IN_TITLE
from linkwright.text.tokens import MIXED, NUMBER, UNSPACED, Tokens, tokenize_text

# One for each name of each page. Editors link a name once a page, so pages are counted, not mentions.
SIGHTING = np.dtype([("name", np.int32), ("capitalised", np.uint16), ("seen", np.uint8), ("linked", np.uint8)])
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
    starts = np.ascontiguousarray(rows["start"])
    firsts, lasts = np.searchsorted(rows["end"], pages.link_starts, "right"), np.searchsorted(starts, pages.link_ends)
    prose_ends = np.searchsorted(starts, pages.prose_ends)
    worded = lasts > firsts
    firsts, lasts, entities, link_pages = (
        column[worded] for column in (firsts, lasts, pages.link_entities, pages.link_pages)
    )

    link_of = np.full(len(rows), -1, np.int32)
    link_of[ranges(firsts, lasts - firsts)] = np.repeat(np.arange(len(firsts)), lasts - firsts)
    matches, bounds = match(kb, tokens, np.full(len(prose_ends), EVERY_NAME))
    sightings = np.empty(len(matches), SIGHTING)
    recent = np.full(1 << int(2 * np.diff(bounds).max(initial=1)).bit_length(), -1, np.int32)
    count = _sight(rows, matches, bounds, prose_ends, link_of, recent, sightings)

    paragraphs = np.searchsorted(np.flatnonzero(rows["gap"] & PARAGRAPH), firsts, "right")
    paragraph_bounds = np.append(np.flatnonzero(np.diff(paragraphs, prepend=-1)), len(firsts))
    page_bounds = bounds_of(np.bincount(link_pages, minlength=len(prose_ends)))
    in_prose = lasts <= prose_ends[link_pages]
    luck = (rows["key"][firsts - 1] + rows["key"][firsts] + (firsts - tokens.bounds[link_pages]).astype(np.uint64)) >> 8
    sampled = in_prose & (luck % np.maximum(link_counts[entities], 1).astype(np.uint64) < _CONTEXTS_PER_ENTITY)
    words = _word_bags(
        tokens, prose_ends, pages.entities, *(column[sampled] for column in (firsts, lasts, entities, link_pages))
    )

    inner = in_prose & (rows["gap"][firsts] & SENTENCE == 0)
    first, last = firsts[inner], lasts[inner]
    following = rows[np.minimum(last, len(rows) - 1)]
    capitals = np.concatenate(([0], np.cumsum(rows["shape"] <= MIXED, dtype=np.int32)))
    return Scan(
        sightings[:count].copy(),
        Links(entities, paragraph_bounds, page_bounds, pages.entities),
        words,
        entities[inner],
        (capitals[last] == capitals[first]) & (rows["shape"][first] <= MIXED + 1),
        np.where(rows["gap"][first] <= SPACE * (rows["gap"][first] % SPACE == 0), rows["common"][first - 1], 0),
        np.where(following["gap"] & ~np.uint16(SPACE) == 0, following["common"], 0),
        np.bincount(rows["common"][ranges(tokens.bounds[:-1], prose_ends - tokens.bounds[:-1])]),
    )


def content_words(tokens: Array) -> Array:
    """Which tokens can tell one entity from another."""
    telling: Array = (tokens["word"] != 0) & (tokens["flags"] & schema.STOP_WORD == 0) & (tokens["shape"] <= NUMBER)
    return telling


def opening_words(tokens: Tokens, entities: Array) -> Bags:
    """The first words of each entity's text."""
    nothing = np.zeros(0, np.int64)
    return _word_bags(tokens, tokens.bounds[1:], entities, nothing, nothing, nothing.astype(np.int32), nothing)


def _word_bags(
    tokens: Tokens, prose_ends: Array, page_entities: Array, firsts: Array, lasts: Array, entities: Array, pages: Array
) -> Bags:
    content = np.flatnonzero(content_words(tokens.rows))
    page_starts, page_ends = np.searchsorted(content, tokens.bounds[:-1]), np.searchsorted(content, prose_ends)
    before, after = np.searchsorted(content, firsts), np.searchsorted(content, lasts)
    known = page_entities >= 0
    starts = np.concatenate((page_starts[known], np.maximum(before - _CONTEXT_WORDS, page_starts[pages]), after))
    ends = np.concatenate(
        (
            np.minimum(page_starts + _OPENING_WORDS, page_ends)[known],
            before,
            np.minimum(after + _CONTEXT_WORDS, page_ends[pages]),
        )
    )
    bounds = bounds_of(ends - starts)
    items = tokens.rows["word"][content[ranges(starts, ends - starts)]]
    owners = np.concatenate((page_entities[known], entities, entities))
    return Bags(owners, bounds[:-1], bounds[1:], np.arange(len(owners)) < known.sum(), items)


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

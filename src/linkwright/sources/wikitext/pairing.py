"""The first pass over a page: what each byte is, and where each piece of markup that starts there ends.

Markup that is never closed stays unpaired, so the second pass can jump over any piece without looking for its end.
"""

from typing import NamedTuple

import numpy as np

from linkwright.kernels import Array, helper
from linkwright.sources.wikitext.lexicon import ASIDE_TAG, NOWIKI_TAG, SPACING_TAG, TAG, UNREAD_TAG, meaning_of

PADDING = b"\n\0\0\0\0\0\0\0"  # after each page, so that looking ahead needs no test; XML cannot hold a NUL

PLAIN, BLANK, NEWLINE, PIPE, EQUALS, AMPERSAND, SIGN, BRACKET = np.arange(8, dtype=np.uint8)
# These have an end. A BARE_TEMPLATE holds no link, and an ASIDE is an element such as <ref> that does.
HIDDEN, SPACING, ASIDE, LINK, TEMPLATE, BARE_TEMPLATE = np.arange(8, 14, dtype=np.uint8)

_KINDS = np.zeros(256, np.uint8)
for _kind, _bytes in {
    BLANK: b"\t\r\0",
    NEWLINE: b"\n",
    PIPE: b"|",
    EQUALS: b"=",
    AMPERSAND: b"&",
    SIGN: b"'_!()\xc2",  # the last starts a no-break space
    BRACKET: b"[]{}<",
}.items():
    _KINDS[list(_bytes)] = _kind

SEARCHES = 64  # more than there are names of elements whose end is looked for


class Page(NamedTuple):
    source: Array  # UTF-8, and then PADDING
    kinds: Array
    ends: Array  # just past the markup that starts at a byte, where its kind has an end


@helper
def find(page: Page, kind: np.uint8, at: int, end: int) -> int:
    """The next byte of a kind that lies in no nested markup, or `end`."""
    kinds = page.kinds
    while at < end:
        found = kinds[np.uint64(at)]
        if found == kind:
            return at
        if found >= HIDDEN:
            at = page.ends[at] - 1
        at += 1
    return end


@helper
def is_letter(byte: int) -> bool:
    return ord("a") <= byte | 0x20 <= ord("z")


@helper
def _tag(source: Array, at: int, end: int) -> tuple[int, int]:
    """Where a tag's name ends and where the tag does, or zeros if this "<" starts none."""
    name_end = at + 1 + (source[at + 1] == ord("/"))
    if not is_letter(source[name_end]):
        return 0, 0
    while is_letter(source[name_end]) or ord("0") <= source[name_end] <= ord("9"):
        name_end += 1
    words = values = False
    for close in range(name_end, end):
        if source[close] == ord(">"):
            return (name_end, close + 1) if values or not words else (0, 0)  # "a <b and c> d" is text
        if source[close] == ord("<"):
            break
        words |= is_letter(source[close])
        values |= source[close] == ord("=")
    return 0, 0


@helper
def _closing_tag(source: Array, name: int, name_end: int, searches: Array) -> tuple[int, int]:
    """The span of the next closing tag of this name. The last search for each name is kept, so none is repeated."""
    key = 1
    for at in range(name, name_end):
        key = key * 31 + (source[at] | 0x20)
    row = 0
    while searches[row, 0] != key and searches[row, 0] != 0:
        row += 1
    at = max(searches[row, 1], name_end)
    close = len(source)
    while at < len(source):
        if source[np.uint64(at)] == ord("<") and source[at + 1] == ord("/"):
            same = 0
            while name + same < name_end and source[at + 2 + same] | 0x20 == source[name + same] | 0x20:
                same += 1
            after = at + 2 + same + (source[at + 2 + same] == ord(" "))
            if name + same == name_end and source[after] == ord(">"):
                close = after + 1
                break
        at += 1
    searches[row, 0], searches[row, 1] = key, at
    return at, close


@helper
def _comment_end(source: Array, at: int, end: int) -> int:
    for close in range(at + 6, end):
        if source[close] == ord(">") and source[close - 1] == ord("-") and source[close - 2] == ord("-"):
            return close + 1
    return end


@helper
def pair(page: Page, lexicon: Array, stack: Array, searches: Array) -> None:
    source, kinds, ends = page
    size = len(source) - len(PADDING)
    for at in range(len(source)):
        kinds[at] = _KINDS[source[at]]
    for row in range(SEARCHES):
        searches[row, 0] = searches[row, 1] = 0
    # Brackets pair within the page, or within one aside: up to `end`, and above `floor` on the stack.
    at, end, depth, floor, templates = 0, size, 0, 0, 0
    aside = aside_end = outer_templates = last_link = single = -1
    while True:
        while at < end and kinds[np.uint64(at)] != BRACKET:
            at += 1
        if at >= end:
            if aside < 0:
                return
            kinds[aside], ends[aside] = ASIDE if last_link > aside else HIDDEN, aside_end
            kinds[end], ends[end] = HIDDEN, aside_end
            at, end, depth, floor, templates, aside = aside_end, size, floor, 0, outer_templates, -1
            continue
        byte, step = source[at], 1
        double = source[at + 1] == byte
        top = stack[depth - 1] if depth > floor else size
        if byte == ord("["):
            if double and source[at + 2] != byte:
                stack[depth], depth, step = at, depth + 1, 2
            else:
                single = at
        elif byte == ord("]"):
            # In "[[File:a|[http://b c]]]" the first bracket closes the outside link.
            if double and source[top] == ord("[") and not (single > top and source[at + 2] == byte):
                kinds[top], ends[top], last_link, depth, step = LINK, at + 2, at, depth - 1, 2
            single = -1
        elif byte == ord("{"):
            if double:
                stack[depth], depth, templates, step = at, depth + 1, templates + 1, 2
        elif byte == ord("}"):
            if double and templates:
                while source[stack[depth - 1]] != ord("{"):
                    depth -= 1
                top, depth, templates, step = stack[depth - 1], depth - 1, templates - 1, 2
                kinds[top], ends[top] = TEMPLATE if last_link > top else BARE_TEMPLATE, at + 2
        elif source[at + 1] == ord("!") and source[at + 2] == ord("-") and source[at + 3] == ord("-"):
            kinds[at], ends[at] = HIDDEN, _comment_end(source, at, end)
            step = ends[at] - at
        else:
            name_end, tag_end = _tag(source, at, end)
            if tag_end:
                closes = source[at + 1] == ord("/")
                meaning = meaning_of(lexicon, TAG, source, at + 1 + closes, name_end)
                kinds[at], ends[at], step = SPACING if meaning == SPACING_TAG else HIDDEN, tag_end, tag_end - at
                has_content = meaning in (UNREAD_TAG, NOWIKI_TAG) or (meaning == ASIDE_TAG and aside < 0)
                if has_content and not closes and source[tag_end - 2] != ord("/"):
                    close, close_end = _closing_tag(source, at + 1, name_end, searches)
                    if close < tag_end or close_end > end:
                        pass
                    elif meaning == ASIDE_TAG:
                        aside, aside_end, end, floor = at, close_end, close, depth
                        outer_templates, templates = templates, 0
                    elif meaning == UNREAD_TAG:
                        ends[at], step = close_end, close_end - at
                    else:
                        for literal in range(tag_end, close):
                            if kinds[literal] != AMPERSAND:
                                kinds[literal] = BLANK if source[literal] < ord(" ") else PLAIN
                        step = close - at
        at += step

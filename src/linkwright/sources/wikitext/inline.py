"""Markup within a line: links, templates, emphasis and single signs."""

from typing import Any

import numpy as np

from linkwright.kernels import Array, helper
from linkwright.sources.wikitext.blocks import FIELDS, field_start, line_start
from linkwright.sources.wikitext.lexicon import (
    CATEGORY,
    DISAMBIGUATION,
    FILE,
    LANGUAGE,
    MEASURE,
    PREFIX,
    RANGE,
    SHORT_DESCRIPTION,
    SHOWS_LAST,
    TEMPLATE,
    UNKNOWN,
    WORD,
    Dialect,
    capital,
    code_point,
    meaning_of,
)
from linkwright.sources.wikitext.pairing import BARE_TEMPLATE, BRACKET, HIDDEN, NEWLINE, PIPE, Page, find, is_letter
from linkwright.sources.wikitext.writing import (
    BOLD_NOTE,
    CATEGORY_NOTE,
    DESCRIPTION_NOTE,
    DISAMBIGUATION_NOTE,
    LINK_NOTE,
    SPACE,
    TEMPLATE_NOTE,
    VOID,
    Output,
    add_note,
    character,
    put,
    take_back,
    write_name,
)

_LONGEST_BOLD_NAME = 200  # bytes
_LONGEST_SCHEME = 6
_APOSTROPHE: Any = np.int64(ord("'"))
_CASE_KEPT: Any = np.False_


@helper
def enqueue(queue: Array, cursor: Any, start: int, end: int, mode: int) -> None:
    if start < end:
        queue[cursor.queued, 0], queue[cursor.queued, 1], queue[cursor.queued, 2] = start, end, mode
        cursor.queued += 1


@helper
def _first(page: Page, byte: np.uint8, at: int, end: int) -> int:
    """The first such byte before any markup, or 0."""
    while at < end and page.kinds[at] < BRACKET:
        if page.source[at] == byte:
            return at
        at += 1
    return 0


@helper
def read_link(page: Page, dialect: Dialect, opening: int, out: Output, queue: Array) -> tuple[int, int]:
    """Note what a link points to, and give the span of its label, or zeros if it shows nothing here."""
    source, cursor, end = page.source, out.cursor, page.ends[opening] - 2
    start = line_start(page, opening + 2, end)
    escaped = source[start] == ord(":")
    start += escaped
    pipe = find(page, PIPE, start, end)
    colon = _first(page, np.uint8(ord(":")), start, pipe)
    space = meaning_of(dialect.lexicon, PREFIX, source, start, colon) if colon else UNKNOWN
    category = space == CATEGORY and not escaped
    if not escaped and (space == FILE or (space == LANGUAGE and pipe == end)):
        enqueue(queue, cursor, pipe, end, FIELDS)
        return 0, 0
    if not category and cursor.link >= 0:  # of nested links only the inner one counts
        out.notes[cursor.link].kind, cursor.link = VOID, -1
    if space == UNKNOWN or category:
        name = colon + 1 if category else start
        written = write_name(page, dialect.lexicon, name, pipe, out.strings, cursor.strings, dialect.capitalises)
        if written > cursor.strings:
            cursor.link = cursor.link if category else cursor.notes
            add_note(out.notes, cursor, CATEGORY_NOTE if category else LINK_NOTE, written)
    if category:
        return 0, 0
    if pipe + 1 < end:
        return pipe + 1, end
    if pipe == end:
        return start, end
    # The pipe trick: "[[Paris (band)|]]" and "[[Paris, Texas|]]" show "Paris".
    start = start if space == UNKNOWN else colon + 1
    return start, _first(page, np.uint8(ord("(") if source[pipe - 1] == ord(")") else ord(",")), start, pipe) or pipe


@helper
def end_link(page: Page, at: int, end: int, out: Output) -> int:
    """Close the open link, with the small letters that trail it, as in "[[bus]]es"."""
    text, cursor = out.text, out.cursor
    while at < end:
        point, following = code_point(page.source, at)
        if capital(point) == point and point != ord("ß"):
            break
        put(text, cursor, point)
        at = following
    if cursor.link >= 0:
        note, cursor.link = out.notes[cursor.link], -1
        note.end = cursor.text
        while note.start < note.end and text[note.start] == SPACE:
            note.start += 1
        while note.start < note.end and text[note.end - 1] == SPACE:
            note.end -= 1
        if note.start < note.end:
            cursor.fixed = note.end
        else:
            note.kind = VOID
    return at


@helper
def read_template(page: Page, dialect: Dialect, opening: int, out: Output, queue: Array) -> tuple[int, int]:
    """Queue a template's fields, and give the span of those that it shows in the sentence, or zeros."""
    source, lexicon, cursor = page.source, dialect.lexicon, out.cursor
    start, end = opening + 2, page.ends[opening] - 2
    pipe = name_end = find(page, PIPE, start, end)
    meaning = meaning_of(lexicon, TEMPLATE, source, start, pipe)
    if meaning == UNKNOWN and pipe - start > len("lang-") and source[start + len("lang")] == ord("-"):
        meaning = meaning_of(lexicon, TEMPLATE, source, start, start + len("lang-"))
    if meaning > 0:
        put(out.text, cursor, int(meaning))
    shown = shown_end = 0
    wanted = 2 if meaning == MEASURE else 1 if meaning < 0 else 0
    while wanted and pipe < end:
        field, pipe = pipe + 1, find(page, PIPE, pipe + 1, end)
        value = field_start(page, field, pipe)
        if value == field or (value == field + 2 and ord("1") <= source[field] <= ord("9")):
            shown, shown_end = shown if shown and meaning == MEASURE else value, pipe
            ranged = meaning == MEASURE and meaning_of(lexicon, WORD, source, value, pipe) == RANGE
            wanted += 1 if ranged else 0 if meaning == SHOWS_LAST else -1
    if meaning == SHORT_DESCRIPTION or (meaning == UNKNOWN and cursor.prose):
        if meaning == UNKNOWN:
            shown, shown_end = start, name_end
            while shown < shown_end and source[shown] <= SPACE:
                shown += 1
            shown_end = find(page, NEWLINE, shown, shown_end)
        written = write_name(page, lexicon, shown, shown_end, out.strings, cursor.strings, _CASE_KEPT)
        if written > cursor.strings:
            add_note(out.notes, cursor, TEMPLATE_NOTE if meaning == UNKNOWN else DESCRIPTION_NOTE, written)
        shown = 0
    if page.kinds[opening] != BARE_TEMPLATE:
        enqueue(queue, cursor, start, shown or end, FIELDS)
        enqueue(queue, cursor, shown_end if shown else end, end, FIELDS)
    return shown, shown_end


@helper
def _toggle_bold(out: Output) -> None:
    cursor = out.cursor
    start, cursor.bold = cursor.bold, cursor.text if cursor.bold < 0 else -1
    if start >= 0 and 0 < cursor.text - start <= _LONGEST_BOLD_NAME:
        for at in range(start, cursor.text):
            out.strings[cursor.strings + at - start] = out.text[at]
        add_note(out.notes, cursor, BOLD_NOTE, cursor.strings + cursor.text - start)


@helper
def _starts_address(source: Array, at: int) -> bool:
    scheme_end = at
    while is_letter(source[scheme_end]) and scheme_end - at < _LONGEST_SCHEME:
        scheme_end += 1
    slashes = scheme_end + (source[scheme_end] == ord(":"))
    return bool(source[slashes] == ord("/") and source[slashes + 1] == ord("/"))


@helper
def read_sign(page: Page, lexicon: Array, at: int, end: int, out: Output) -> int:
    """Write or drop a byte that may be markup, and give the place after it."""
    source, text, cursor = page.source, out.text, out.cursor
    byte, run = source[at], at + 1
    if source[run] == byte and run < end:
        if byte == ord("'"):
            while run < end and source[run] == byte:
                run += 1
            if run - at == 4:
                put(text, cursor, _APOSTROPHE)
            if run - at >= 3 and cursor.paragraph == cursor.page and cursor.prose:
                _toggle_bold(out)
            return run
        if byte == ord("_"):  # perhaps a switch such as __NOTOC__
            run += 1
            while run < end and (ord("A") <= source[run] <= ord("Z") or source[run] >= 0x80):
                run += 1
            if at + 2 < run < end - 1 and source[run] == byte and source[run + 1] == byte:
                if meaning_of(lexicon, WORD, source, at, run) == DISAMBIGUATION:
                    add_note(out.notes, cursor, DISAMBIGUATION_NOTE, cursor.strings)
                return run + 2
        elif byte == ord("=") or (page.kinds[at] == BRACKET == page.kinds[run] and byte != ord("<")):
            return run + 1
    if byte == ord("[") and _starts_address(source, at + 1):
        while at < end and source[at] > SPACE and source[at] != ord("]") and page.kinds[at] < HIDDEN:
            at += 1
        cursor.outside_link = True
        return at + int(source[at] == SPACE)
    if (byte == ord("]") and cursor.outside_link) or (byte == ord("}") and source[at - 1] == byte):
        cursor.outside_link = False
        return at + 1
    if byte == ord(")") and cursor.link < 0:
        take_back(text, cursor, punctuation=True)
        # Brackets go too if all that they held was dropped.
        if cursor.text > max(cursor.fixed, cursor.bold) and text[cursor.text - 1] == ord("("):
            cursor.text -= 1
            take_back(text, cursor, punctuation=False)
            return at + 1
    point, at = character(source, lexicon, at)
    put(text, cursor, point)
    return at

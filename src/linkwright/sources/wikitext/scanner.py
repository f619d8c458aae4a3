"""The second pass over a page: its text and links.

Prose is written first. Lists, tables, templates, captions and references are put in a queue as they are met and
written afterwards in the same way, so nesting needs no recursion and each byte is written once.
"""

from typing import Any, NamedTuple

import numpy as np

from linkwright.kernels import Array, helper, tight_kernel
from linkwright.sources.wikitext.blocks import (
    FIELDS,
    LINE_MARKS,
    PROSE,
    TABLE,
    block_end,
    cell_start,
    field_start,
    line_start,
)
from linkwright.sources.wikitext.inline import end_link, enqueue, read_link, read_sign, read_template
from linkwright.sources.wikitext.lexicon import Dialect
from linkwright.sources.wikitext.pairing import (
    ASIDE,
    HIDDEN,
    LINK,
    NEWLINE,
    PADDING,
    PIPE,
    PLAIN,
    SPACING,
    Page,
    find,
    pair,
)
from linkwright.sources.wikitext.writing import (
    LINK_NOTE,
    REDIRECT_NOTE,
    SPACE,
    VOID,
    Output,
    end_paragraph,
    put,
    take_back,
)

# Where each page ends in the output; `prose` is in code points from the page's start.
EXTENT = np.dtype([("text", np.int32), ("notes", np.int32), ("prose", np.int32)])
_BORDER: Any = np.int64(ord("|"))


class Scratch(NamedTuple):
    """Each is as long as the longest page, except `searches`."""

    kinds: Array
    ends: Array
    stack: Array
    queue: Array  # rows of start, end and mode
    searches: Array


@helper
def _copy_words(page: Page, at: int, end: int, text: Array, cursor: Any) -> int:
    """Most bytes go through this loop. It makes one space of many."""
    written = cursor.text
    spaced = written == cursor.paragraph or text[written - 1] == SPACE
    if spaced and written > cursor.paragraph and (page.source[at] == ord(",") or page.source[at] == ord(";")):
        take_back(text, cursor, punctuation=True)
        written, spaced = cursor.text, False
    if written > cursor.fixed and text[written - 1] == ord("("):
        while at < end and (page.source[at] == ord(",") or page.source[at] == ord(";") or page.source[at] == SPACE):
            at += 1
    while at < end and page.kinds[np.uint64(at)] == PLAIN:
        byte = page.source[np.uint64(at)]
        text[np.uint64(written)] = byte
        written += not (spaced & (byte == SPACE))
        spaced = byte == SPACE
        at += 1
    cursor.text = written
    return at


@helper
def _start_line(page: Page, at: int, end: int, mode: int, out: Output, queue: Array) -> int:
    first = line_start(page, at, end)
    if first >= end:
        return end
    byte = page.source[first]
    stop, block_mode = block_end(page, first, end) if mode == PROSE else (first, mode)
    border = mode == TABLE and (byte == ord("|") or byte == ord("!") or byte == ord("{"))
    row = border and page.kinds[first] < HIDDEN and byte != ord("!") and not cell_start(page, first, end)
    if stop > first or row or mode == FIELDS or (mode == PROSE and byte == ord("\n")):
        end_paragraph(out.text, out.cursor)
    put(out.text, out.cursor, SPACE)
    if stop > first:
        enqueue(queue, out.cursor, first, stop, block_mode)
        return stop
    if row:  # the rest of the line is attributes, or a template that makes rows
        stop = find(page, NEWLINE, first, end)
        enqueue(queue, out.cursor, first + 2, stop, FIELDS)
        return stop
    if border and page.kinds[first] < HIDDEN:
        return _start_cell(page, first, end, out)
    while first < end and page.kinds[first] < HIDDEN and LINE_MARKS[page.source[first]]:
        first += 1
    return first


@helper
def _put_border(text: Array, cursor: Any) -> None:
    """So that the names in two cells or lines do not read as one."""
    take_back(text, cursor, punctuation=False)
    if cursor.text > cursor.paragraph:
        for point in (SPACE, _BORDER, SPACE):
            put(text, cursor, point)


@helper
def _start_cell(page: Page, at: int, end: int, out: Output) -> int:
    _put_border(out.text, out.cursor)
    return max(cell_start(page, at, end), at + 1)


@helper
def _write(page: Page, dialect: Dialect, at: int, end: int, mode: int, out: Output, scratch: Scratch) -> None:
    """Write one stretch of the page. Within a link's label or a shown field, the stack says where to go on."""
    source, kinds, ends = page
    text, cursor, stack = out.text, out.cursor, scratch.stack
    depth, new_line, cursor.prose = 0, True, mode == PROSE
    while True:
        if new_line:
            at, new_line = _start_line(page, at, end, mode, out, scratch.queue), False
        if at >= end:
            if not depth:
                break
            depth -= 2
            opening, end = stack[depth], stack[depth + 1]
            at = end_link(page, ends[opening], end, out) if kinds[opening] == LINK else ends[opening]
            continue
        kind = kinds[at]
        if kind == PLAIN:
            at = _copy_words(page, at, end, text, cursor)
        elif kind >= LINK:
            if kind == LINK:
                shown, shown_end = read_link(page, dialect, at, out, scratch.queue)
            else:
                shown, shown_end = read_template(page, dialect, at, out, scratch.queue)
            if shown:
                stack[depth], stack[depth + 1], depth = at, end, depth + 2
                at, end = shown, shown_end
            else:
                at = ends[at]
        elif kind >= HIDDEN:
            if kind == SPACING and mode != PROSE and not depth:
                _put_border(text, cursor)
            elif kind == SPACING:
                put(text, cursor, SPACE)
            elif kind == ASIDE:
                content = at
                while source[content] != ord(">"):
                    content += 1
                enqueue(scratch.queue, cursor, content + 1, ends[at], FIELDS)
            at = ends[at]
        elif depth and kind in (NEWLINE, PIPE):
            put(text, cursor, SPACE)
            at += 1
        elif kind == NEWLINE:
            at, new_line = at + 1, True
        elif kind == PIPE and mode == FIELDS:
            end_paragraph(text, cursor)
            at = field_start(page, at + 1, end)
        elif mode == TABLE and not depth and source[at] == source[at + 1] and (kind == PIPE or source[at] == ord("!")):
            at = _start_cell(page, at + 1, end, out)
        else:
            at = read_sign(page, dialect.lexicon, at, end, out)
    end_paragraph(text, cursor)


@helper
def _characters(text: Array, start: int, end: int) -> int:
    count = 0
    for byte in text[start:end]:
        count += byte & 0xC0 != 0x80
    return count


@tight_kernel
def scan(
    source: Array, bounds: Array, redirects: Array, dialect: Dialect, scratch: Scratch, out: Output, extents: Array
) -> None:
    """Write the text and notes of each page of `source`. Links end up in code points from their page's start."""
    cursor, queue = out.cursor, scratch.queue
    for number in range(len(extents)):
        page = Page(source[bounds[number] : bounds[number + 1]], scratch.kinds, scratch.ends)
        pair(page, dialect.lexicon, scratch.stack, scratch.searches)
        start = prose_end = cursor.page = cursor.paragraph = cursor.fixed = cursor.text
        first_note, cursor.link, cursor.bold, cursor.outside_link = cursor.notes, -1, -1, False
        queue[0, 0], queue[0, 1], queue[0, 2], cursor.queued = 0, len(page.source) - len(PADDING), PROSE, 1
        done = 0
        while done < cursor.queued:
            start_at, end_at, mode = queue[done]
            _write(page, dialect, start_at, end_at, mode, out, scratch)
            if done == 0:
                prose_end = max(cursor.text - 2, start)
            done += 1
        cursor.text = max(cursor.text - 2, start)  # without the last blank line
        if redirects[number]:  # only its link's target is wanted
            cursor.text = prose_end = start
            for note in out.notes[first_note : cursor.notes]:
                note.kind = REDIRECT_NOTE if note.kind == LINK_NOTE else VOID
        extent = extents[number]
        extent.text, extent.notes, extent.prose = cursor.text, cursor.notes, _characters(out.text, start, prose_end)
        counted = 0
        for note in out.notes[first_note : cursor.notes]:
            if note.kind == LINK_NOTE:
                before = counted + _characters(out.text, start, note.start)
                counted, start = before + _characters(out.text, note.start, note.end), note.end
                note.start, note.end = before, counted

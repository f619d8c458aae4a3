"""Markup that goes by lines: lists, headings, tables and their cells, and the fields of templates."""

from typing import cast

import numpy as np

from linkwright.kernels import helper
from linkwright.sources.wikitext.pairing import BRACKET, EQUALS, NEWLINE, PIPE, Page, find

# How a stretch is read. In FIELDS each line and each piece between pipes is a paragraph; in a TABLE each row is.
PROSE, FIELDS, TABLE = cast(list[int], np.arange(3))
LINE_MARKS = np.isin(np.arange(256), list(b"*#:;="))


@helper
def line_start(page: Page, at: int, end: int) -> int:
    while at < end and page.source[at] <= ord(" ") and page.source[at] != ord("\n"):
        at += 1
    return at


@helper
def block_end(page: Page, first: int, end: int) -> tuple[int, int]:
    """The end and the mode of what a line starts, given its first visible byte. Prose ends at that byte."""
    source = page.source
    mode, depth, stop = FIELDS, 0, first
    while first < end:
        marks = first
        while source[marks] == ord(":"):
            marks += 1
        byte = source[first]
        if source[marks] == ord("{") and source[marks + 1] == ord("|"):
            mode, depth = TABLE, depth + 1
        elif byte == ord("|") or (byte == ord("!") and mode == TABLE):
            mode, depth = TABLE, depth - (source[first + 1] == ord("}"))
        elif mode == TABLE:
            if depth <= 0 or (byte == ord("=") and source[first + 1] == byte):  # a heading ends an unclosed table
                break
        elif LINE_MARKS[byte] or (byte == ord("-") and source[first + 1] == byte and source[first + 2] == byte):
            return find(page, NEWLINE, first, end), FIELDS
        else:
            break
        stop = find(page, NEWLINE, first, end)
        first = line_start(page, stop + 1, end)
    return stop, mode


@helper
def cell_start(page: Page, border: int, end: int) -> int:
    """Where a cell's content starts, after any attributes; 0 if this border is a row's or a table's."""
    source = page.source
    after = source[border + 1]
    if source[border] == ord("{") or (source[border - 1] <= ord(" ") and (after == ord("-") or after == ord("}"))):
        return 0
    at = content = border + 1 + int(after == ord("+"))
    while at < end and page.kinds[at] != NEWLINE and page.kinds[at] < BRACKET and source[at] != ord("!"):
        if page.kinds[at] == PIPE:
            return content if source[at + 1] == ord("|") else at + 1
        at += 1
    return content


@helper
def field_start(page: Page, start: int, end: int) -> int:
    """Where a field's value starts, after any "name ="."""
    at = start
    while at < end and page.kinds[at] != PIPE and page.kinds[at] < BRACKET:
        if page.kinds[at] == EQUALS:
            return at + 1
        at += 1
    return start

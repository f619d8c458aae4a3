"""The scanner's output: clean text, and notes on what a page holds, each with a string."""

from typing import Any, NamedTuple

import numpy as np

from linkwright.kernels import Array, helper
from linkwright.sources.wikitext.lexicon import ENTITY, capital, code_point, meaning_of
from linkwright.sources.wikitext.pairing import HIDDEN, Page, is_letter

NOTE = np.dtype([("kind", np.int32), ("start", np.int32), ("end", np.int32), ("string_end", np.int32)])
VOID, LINK_NOTE, REDIRECT_NOTE, CATEGORY_NOTE, BOLD_NOTE = np.arange(5)
TEMPLATE_NOTE, DESCRIPTION_NOTE, DISAMBIGUATION_NOTE = np.arange(5, 8)
CURSOR = np.dtype(
    [
        ("text", np.int64),  # how much of each output is written
        ("notes", np.int64),
        ("strings", np.int64),
        ("paragraph", np.int64),  # where the current one starts
        ("fixed", np.int64),  # text up to here is never taken back: it ends a link or starts the paragraph
        ("link", np.int64),  # the note of the link whose text is being written, or -1
        ("bold", np.int64),  # where bold text started, or -1
        ("queued", np.int64),
        ("prose", np.int64),  # whether prose is being written
        ("page", np.int64),  # where its text starts
        ("outside_link", np.int64),  # whether the next "]" closes one
    ]
)
SPACE: Any = np.int64(ord(" "))
_LONGEST_TITLE = 255  # bytes; MediaWiki's limit
_LONGEST_ENTITY = 32
_NOT_IN_TITLES = np.isin(np.arange(128), list(b"<>[]{}|\n"))


class Output(NamedTuple):
    text: Array
    notes: Array
    strings: Array
    cursor: Any  # one CURSOR record


@helper
def _encode(buffer: Array, at: int, point: int) -> int:
    if point < 0x80:
        buffer[at] = point
        return at + 1
    length = 2 if point < 0x800 else 3 if point < 0x10000 else 4
    for following in range(at + length - 1, at, -1):
        buffer[following] = 0x80 | point & 0x3F
        point >>= 6
    buffer[at] = (0xF00 >> length) & 0xFF | point
    return at + length


@helper
def _is_space(point: int) -> bool:
    return point <= ord(" ") or point == 0xA0 or 0x2000 <= point <= 0x200A or point == 0x202F or point == 0x3000


@helper
def _is_invisible(point: int) -> bool:
    """A soft hyphen, or a mark of writing direction."""
    return point == 0xAD or 0x200E <= point <= 0x200F or 0x202A <= point <= 0x202E


@helper
def _digit(byte: int) -> int:
    return byte - ord("0") if ord("0") <= byte <= ord("9") else (byte | 0x20) - 87 if is_letter(byte) else 99


@helper
def character(source: Array, lexicon: Array, at: int) -> tuple[int, int]:
    """Like `code_point`, but "&eacute;" and "&#233;" are one character too."""
    if source[at] != ord("&"):
        return code_point(source, at)
    numeric = source[at + 1] == ord("#")
    base = 16 if numeric and source[at + 2] | 0x20 == ord("x") else 10 if numeric else 36
    end, point = at + 1 + numeric + (base == 16), 0
    while _digit(source[end]) < base and end - at < _LONGEST_ENTITY:
        point, end = min(point * base + _digit(source[end]), 0x110000), end + 1
    if source[end] == ord(";"):
        point = point if numeric else int(meaning_of(lexicon, ENTITY, source, at + 1, end))
        if 0 < point < 0xD800 or 0xE000 <= point < 0x110000:
            return point, end + 1
    return ord("&"), at + 1


@helper
def put(text: Array, cursor: Any, point: int) -> None:
    if _is_space(point):
        if cursor.text > cursor.paragraph and text[cursor.text - 1] != SPACE:
            text[cursor.text] = SPACE
            cursor.text += 1
    elif not _is_invisible(point):
        cursor.text = _encode(text, cursor.text, point)


@helper
def take_back(text: Array, cursor: Any, punctuation: bool) -> None:
    """Drop the spaces and cell borders at the end of the text, and perhaps what else a dropped template leaves."""
    while cursor.text > max(cursor.fixed, cursor.bold) and cursor.link < 0:
        last = text[cursor.text - 1]
        if not (last == SPACE or last == ord("|") or (punctuation and (last == ord(",") or last == ord(";")))):
            break
        cursor.text -= 1


@helper
def end_paragraph(text: Array, cursor: Any) -> None:
    cursor.bold = -1
    take_back(text, cursor, punctuation=False)
    if not cursor.prose and cursor.fixed == cursor.paragraph:
        cursor.text = cursor.paragraph
    elif cursor.text > cursor.paragraph:
        text[cursor.text] = text[cursor.text + 1] = ord("\n")
        cursor.text += 2
    cursor.paragraph = cursor.fixed = cursor.text
    cursor.outside_link = False


@helper
def add_note(notes: Array, cursor: Any, kind: np.int64, string_end: int) -> None:
    note = notes[cursor.notes]
    note.kind, note.start, note.end, note.string_end = kind, cursor.text, cursor.text, string_end
    cursor.notes += 1
    cursor.strings = string_end


@helper
def write_name(page: Page, lexicon: Array, at: int, end: int, strings: Array, start: int, capitalise: bool) -> int:
    """Write a title as MediaWiki stores it, without its section. Gives its end, which is `start` if it is no title."""
    source = page.source
    written, spaced = start, False
    while at < end:
        if page.kinds[at] == HIDDEN and source[at + 1] == ord("!"):
            at = page.ends[at]
            continue
        point, at = character(source, lexicon, at)
        if point == ord("%"):
            point, at = _percent_escape(source, at)
        if point == ord("#"):
            break
        if (point < 128 and _NOT_IN_TITLES[point]) or written - start > _LONGEST_TITLE:
            return start
        if _is_space(point) or point == ord("_"):
            spaced = written > start
        elif not _is_invisible(point):
            if spaced:
                strings[written], written, spaced = SPACE, written + 1, False
            written = _encode(strings, written, capital(point) if capitalise and written == start else point)
    return written


@helper
def _percent_escape(source: Array, after: int) -> tuple[int, int]:
    """The character of "%C3%A9", given the place after its first sign; or that sign if this is no such escape."""
    at, point, missing, least = after - 1, 0, 0, 1
    while source[at] == ord("%") and _digit(source[at + 1]) < 16 and _digit(source[at + 2]) < 16:
        byte = 16 * _digit(source[at + 1]) + _digit(source[at + 2])
        if (missing > 0) != (0x80 <= byte < 0xC0):
            break
        if missing:
            point, missing = point << 6 | byte & 0x3F, missing - 1
        elif byte < 0x80:
            point = byte
        else:
            missing, least = 1 if byte < 0xE0 else 2 if byte < 0xF0 else 3, 0x80
            point = byte & (0x3F >> missing)
        at += 3
        if not missing:
            if least <= point < 0xD800 or 0xE000 <= point < 0x110000:
                return point, at
            break
    return ord("%"), after

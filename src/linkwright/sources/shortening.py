"""The first sentence of each text in a column, without its asides."""

import numpy as np
import pyarrow as pa

from linkwright.kernels import Array, helper, tight_kernel

_LONGEST = 140  # characters
_LONGEST_ASIDE = 400  # bytes; a bracket that is open for longer is text
_ELLIPSIS = np.frombuffer("…".encode(), np.uint8)
_SPACE = ord(" ")
# Words that show a sentence to have ended, even after "U.S."
_OPENERS = tuple(
    int.from_bytes(f"{word} ".encode()) for word in ("The", "It", "Its", "He", "She", "They", "In", "This")
)
_WIDE_OPENING, _WIDE_CLOSING, _WIDE_STOP = (int.from_bytes(sign.encode()) for sign in "（）。")


def shorten(descriptions: pa.Array) -> pa.Array:
    """The first sentence without what is in brackets, cut at a word if it is still long."""
    texts = descriptions.cast(pa.large_string()).fill_null("")
    _, offsets, content = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1].copy()
    source = np.frombuffer(content or b"", np.uint8)
    source.flags.writeable = False  # one compiled version serves every buffer
    short, short_bounds = np.empty(len(source) + len(_ELLIPSIS) * len(texts), np.uint8), np.zeros_like(bounds)
    _shorten_each(source, bounds, short, short_bounds)
    result = pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(short_bounds), pa.py_buffer(short))
    missing = descriptions.is_null().to_numpy(zero_copy_only=False)
    return result.take(pa.array(np.arange(len(texts)), mask=missing)).cast(descriptions.type)


@helper
def _three_bytes(text: Array, at: int) -> int:
    return int(text[at] << 16 | text[at + 1] << 8 | text[at + 2]) if text[at] >= 0xE0 else 0


@helper
def _aside_end(text: Array, start: int) -> int:
    """Just past the brackets that open here, or `start` if none do."""
    depth = 0
    for at in range(start, min(start + _LONGEST_ASIDE, len(text))):
        wide = _three_bytes(text, at)
        depth += text[at] == ord("(") or text[at] == ord("[") or wide == _WIDE_OPENING
        if not depth:
            break
        depth -= text[at] == ord(")") or text[at] == ord("]") or wide == _WIDE_CLOSING
        if not depth:
            return at + (3 if wide else 1)
    return start


@helper
def _ends_sentence(text: Array, stop: int) -> bool:
    """Not after an initial or a short word such as "St." and "Inc.", nor before a small letter."""
    if stop + 2 >= len(text) or ord("a") <= text[stop + 2] <= ord("z"):
        return False
    if text[stop + 1] > _SPACE and text[stop + 1] != ord("["):  # a footnote may follow
        return False
    following = 0
    for at in range(stop + 2, min(stop + 7, len(text))):
        following = following << 8 | text[at]
        if following in _OPENERS:
            return True
    start, letters = stop, 0
    while start and text[start - 1] > _SPACE and text[start - 1] != ord(".") and letters < 4:
        start -= 1
        letters += text[start] & 0xC0 != 0x80
    if letters == 4 or (letters and text[stop - 1] <= ord("9")):
        return True
    capitals = letters > 1 and text[stop - 1] <= ord("Z")
    return bool(capitals or (letters == 3 and ord("a") <= text[start] <= ord("z")))


@tight_kernel
def _shorten_each(source: Array, bounds: Array, short: Array, short_bounds: Array) -> None:
    for row in range(len(bounds) - 1):
        text = source[bounds[row] : bounds[row + 1]]
        start = written = word_end = character_start = short_bounds[row]
        at, characters, spaced = 0, 0, False
        while at < len(text) and characters <= _LONGEST:
            byte, after = text[at], _aside_end(text, at)
            if after > at or byte <= _SPACE:
                at, spaced = max(after, at + 1), after == at and written > start
                continue
            if spaced:
                word_end = written if characters < _LONGEST else word_end
                short[written], written, characters = _SPACE, written + 1, characters + 1
            if byte & 0xC0 != 0x80:
                characters += 1
                character_start = written if characters <= _LONGEST else character_start
            short[written], written, at, spaced = byte, written + 1, at + 1, False
            if byte == ord(".") and _ends_sentence(text, at - 1):
                break
            if at >= 3 and byte == _WIDE_STOP & 0xFF and _three_bytes(text, at - 3) == _WIDE_STOP:
                break
        if characters > _LONGEST:
            # Scripts without spaces are cut anywhere.
            written = word_end if 2 * (word_end - start) > written - start else character_start
            while written > start and (short[written - 1] == ord(",") or short[written - 1] == ord(";")):
                written -= 1
            for byte in _ELLIPSIS:
                short[written], written = byte, written + 1
        short_bounds[row + 1] = written

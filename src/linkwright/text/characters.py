"""The class and the folded form of every character. A KB stores this table, so no Python version changes its keys."""

import unicodedata
from functools import cache

import numpy as np

from linkwright.kernels import Array, helper

# Classes. Those up to MARK continue a word.
SMALL, CAPITAL, LETTER, MARK, DIGIT, KATAKANA, IDEOGRAPH, AMPERSAND, SIGN, APOSTROPHE, NEWLINE, SEPARATOR = range(12)

# What lies between two tokens. A name that holds one of the first eight is matched across it.
PERIOD, COMMA, SLASH, COLON, OPEN, CLOSE, QUOTE, STOP = (1 << bit for bit in range(8))
SPACE, HYPHEN, INITIAL, LINE, SIGIL, BARRIER, PARAGRAPH, SENTENCE = (1 << bit for bit in range(8, 16))
JOINTS = 0xFF

MASKED = "\ufffc"  # stands for markup, which no name crosses
IGNORED = "\u200d"

_TABLE_SIZE = 0x20000  # above lie rare ideographs, then tags and private use
_LAST_IDEOGRAPH = 0x3FFFF
_GAPS = {
    ".": PERIOD,
    ",、،": COMMA,
    "/\\": SLASH,
    ":": COLON,
    "([{「『【《〈": OPEN,
    ")]}」』】》〉": CLOSE,
    '"“”„«»‹›': QUOTE,
    "!?…。؟।": STOP,
    "-‐‑‒–−_·・=": HYPHEN,
    "@": SIGIL,
    "\t|" + MASKED: BARRIER,
    "\u2029\f": PARAGRAPH | SENTENCE,
    "®™©\r": SPACE,
}
_CLASSES = {"&": AMPERSAND, "+#": SIGN, "'’‘`´ʼʻ": APOSTROPHE, "\n\u2028\x85": NEWLINE}
# Letters that Unicode does not decompose, as people type them without the key.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"})
# Scripts written without spaces, or with particles joined on: each character is a token.
_UNSPACED = ((0xE00, 0x109F), (0x1780, 0x17FF), (0x3005, 0x3007), (0x3040, 0x309F), (0x3400, 0x9FFF), (0xAC00, 0xFAFF))
_ACCENTS = ((0x300, 0x36F), (0x591, 0x5C7), (0x610, 0x65F), (0x1AB0, 0x1DFF), (0x20D0, 0x20FF), (0xFE00, 0xFE2F))


@cache
def character_table() -> Array:
    """For each code point: its class in the low byte, then two 24-bit fields with its folded form or its gap."""
    table = np.array([_entry(chr(code)) for code in range(_TABLE_SIZE)], np.int64)
    for characters, gap in _GAPS.items():
        table[[ord(character) for character in characters]] = SEPARATOR | gap << 8
    for characters, kind in _CLASSES.items():
        table[[ord(character) for character in characters]] = kind
    table[0xFF01:0xFF5F] = table[0x21:0x7F]  # full-width ASCII
    return table


def _within(character: str, blocks: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= ord(character) <= last for first, last in blocks)


def _entry(character: str) -> int:
    category = unicodedata.category(character)
    if category == "Zs" or character == "\u200b":
        return SEPARATOR | SPACE << 8
    if category == "Cf" or (category == "Mn" and _within(character, _ACCENTS)):
        return MARK
    if category == "Nd":
        return DIGIT | (ord("0") + unicodedata.digit(character)) << 8
    if category[0] not in "LM" and category != "Nl":
        return SEPARATOR | SLASH << 8
    if category == "Lo" and character >= "\u3400" and _within(character, _UNSPACED):
        return IDEOGRAPH | ord(character) << 8
    parts = unicodedata.normalize("NFKD", character).casefold().translate(_PLAIN)
    plain = [ord(part) for part in parts if not (unicodedata.combining(part) and _within(part, _ACCENTS))]
    first, second, *_ = *plain, 0, 0
    if category[0] == "M":
        kind = MARK
    elif 0x30A0 <= first <= 0x30FF:
        kind = KATAKANA
    elif _within(character, _UNSPACED):
        kind = IDEOGRAPH
    else:
        kind = SMALL if character.islower() else CAPITAL if character.istitle() else LETTER
    return kind | first << 8 | second << 32


@helper
def entry_of(table: Array, code: int) -> int:
    if code < len(table):
        return int(table[code])
    return IDEOGRAPH | code << 8 if code <= _LAST_IDEOGRAPH else MARK

"""What is not prose: URLs, e-mail addresses, HTML tags, Markdown link targets and code."""

import html
import re
from collections.abc import Iterator, Sequence

from linkwright.kernels import Array
from linkwright.text.characters import IGNORED, MASKED
from linkwright.text.tokens import Text

_ADDRESS = r"[^\s<>\"]*"
# Each pattern runs only on a text that holds its sign. Repeats are bounded, so unclosed markup takes linear time.
_PATTERNS = [
    (sign, re.compile(pattern))
    for sign, pattern in [
        ("/", r"://" + _ADDRESS),
        ("www.", r"www\." + _ADDRESS),
        ("/", r"\.(?:com|org|net|edu|gov|io|co|ly|uk|de)/" + _ADDRESS),
        ("@", r"@(?<=[\w.+-]@)[\w-]+\.[\w.-]*\w"),
        ("<", r"(?is)<(script|style|code|pre)\b[^<>]*>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)"),
        ("<", r"</?[A-Za-z][\w:-]*(?:\s+[\w:-]+=[^<>]{0,2000}|\s*/?)>"),
        ("]", r"\]\([^\s()]{0,2000}(?:\([^\s()]{0,200}\)[^\s()]{0,200})?(?: \"[^\"\n]{0,200}\")?\)"),
        ("`", r"(?s)```.*?(?:```|\Z)|`(?<![`\w]`)[^`\n]{1,200}`(?![`\w])"),
        ("~", r"(?ms)^~~~\w*\r?$.*?(?:^~~~|\Z)"),
    ]
]
_REFERENCE = re.compile(r"&#?\w{1,10};(?=([^\W\d]{2})?)")
_ADDRESS_START = re.compile(r"[\w.+-]{0,64}\Z")
_ADDRESS_MIDDLE = ":.@"


def without_markup(texts: Sequence[str], text: Text) -> Array:
    """The code points, with markup overwritten so that offsets stay."""
    chars, whole = text.chars, "".join(texts)
    patterns = [entry for entry in _PATTERNS if entry[0] in whole]
    if "&" in whole:
        chars = chars.copy()
        for document, offset in zip(texts, text.bounds.tolist(), strict=False):
            for found in _REFERENCE.finditer(document):
                _decode(found, chars[offset + found.start() : offset + found.end()])
    for document, offset in zip(texts, text.bounds.tolist(), strict=False) if patterns else ():
        for sign, pattern in patterns:
            for start, end in _spans(document, pattern) if sign in document else ():
                if chars is text.chars:
                    chars = chars.copy()
                chars[offset + start : offset + end] = ord(MASKED)
    return chars


def _decode(reference: re.Match[str], chars: Array) -> None:
    """Write the character that "&eacute;" stands for, and fill the rest with what tokens pass over."""
    character = html.unescape(reference[0])
    if len(character) == 1:
        chars[:] = ord(IGNORED)
        if not (character in "'’" and reference[1]):  # the apostrophe inside O'Brien counts for nothing anyway
            chars[0] = ord(character)


def _spans(document: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for found in pattern.finditer(document):
        start, end = found.span()
        # A search that starts from a fixed sign is many times faster, so an address is found by its middle.
        if document[start] in _ADDRESS_MIDDLE and (head := _ADDRESS_START.search(document, max(start - 64, 0), start)):
            start = head.start()
        yield start, end

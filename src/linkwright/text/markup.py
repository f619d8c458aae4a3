"""What is not prose: URLs, e-mail addresses, HTML tags, Markdown link targets and code."""

import re
from collections.abc import Iterator, Sequence

from linkwright.kernels import Array
from linkwright.text.characters import IGNORED, MASKED
from linkwright.text.tokens import Text

_ADDRESS = r"[^\s<>\"]*"
# Each pattern runs only on a text that holds its sign. Repeats are bounded, so unclosed markup takes linear time.
_PATTERNS = [
    (sign, re.compile(pattern), stand_in)
    for sign, pattern, stand_in in [
        ("/", r"://" + _ADDRESS, MASKED),
        ("www.", r"www\." + _ADDRESS, MASKED),
        ("/", r"\.(?:com|org|net|edu|gov|io|co|ly|uk|de)/" + _ADDRESS, MASKED),
        ("@", r"@(?<=[\w.+-]@)[\w-]+\.[\w.-]*\w", MASKED),
        ("<", r"(?is)<(script|style|code|pre)\b[^<>]*>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", MASKED),
        ("<", r"</?[A-Za-z][\w:-]*(?:\s+[\w:-]+=[^<>]{0,2000}|\s*/?)>", MASKED),
        ("]", r"\]\([^\s()]{0,2000}(?:\([^\s()]{0,200}\)[^\s()]{0,200})?(?: \"[^\"\n]{0,200}\")?\)", MASKED),
        ("`", r"(?s)```.*?(?:```|\Z)|`(?<![`\w]`)[^`\n]{1,200}`(?![`\w])", MASKED),
        ("~", r"(?ms)^~~~\w*\r?$.*?(?:^~~~|\Z)", MASKED),
        ("&", r"&(?:nbsp|quot|lt|gt|apos|[lr][sd]quo|[mn]dash|#x?[0-9a-fA-F]{1,6});", MASKED),
        ("&", r"amp;(?<=&amp;)", IGNORED),
    ]
]
_ADDRESS_START = re.compile(r"[\w.+-]{0,64}\Z")
_ADDRESS_MIDDLE = ":.@"


def without_markup(texts: Sequence[str], text: Text) -> Array:
    """The code points, with markup overwritten so that offsets stay."""
    chars, whole = text.chars, "".join(texts)
    patterns = [entry for entry in _PATTERNS if entry[0] in whole]
    for document, offset in zip(texts, text.bounds.tolist(), strict=False) if patterns else ():
        for sign, pattern, stand_in in patterns:
            for start, end in _spans(document, pattern) if sign in document else ():
                if chars is text.chars:
                    chars = chars.copy()
                chars[offset + start : offset + end] = ord(stand_in)
    return chars


def _spans(document: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for found in pattern.finditer(document):
        start, end = found.span()
        # A search that starts from a fixed sign is many times faster, so an address is found by its middle.
        if document[start] in _ADDRESS_MIDDLE and (head := _ADDRESS_START.search(document, max(start - 64, 0), start)):
            start = head.start()
        yield start, end

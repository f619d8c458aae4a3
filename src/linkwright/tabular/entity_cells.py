"""The cells of an entity table that have a form of their own. A bad one raises ValueError with the cause."""

import logging
import math
import re
from collections.abc import Iterable

from linkwright.results import TYPES
from linkwright.tabular.cells import header_key
from linkwright.tabular.lists import one_line

_TYPE_SPELLINGS = {
    "person": "per people persons",
    "organisation": "org organization organisations organizations company companies",
    "place": "loc gpe location places locations",
    "work": "works workofart creativework",
    "event": "events",
    "other": "misc ukn",
}
TYPE_OF = {spelling: name for name in TYPES for spelling in (name, *_TYPE_SPELLINGS[name].split())}
_YES = ("yes", "y", "true", "1", "x")
_NO = ("no", "n", "false", "0", "")
_MISSING = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-"})
_DECIMAL_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_OTHER_MARK = {".": ",", ",": "."}
_WIKIDATA = re.compile(r"(?:\S*wikidata\.org/\w+/|wd:|wikidata:)?(Q[1-9]\d*)", re.IGNORECASE)
_FREEBASE = re.compile(r"(?:\S*freebase\.com(?:/ns)?)?/?([mg])[./]([0-9a-z_]+)")


def entity_type(cell: object) -> str:
    text = one_line(cell)
    return TYPE_OF.get(header_key(text), text)


def decimal_mark(weights: Iterable[tuple[int, object]], table: str) -> str:
    """Whether a column writes 2.5 or 2,5, which also tells what 1.500 and 1,500 are."""
    unclear = None
    for line, cell in weights:
        text = _given(cell) if isinstance(cell, str) else ""
        if _DECIMAL_OR_THOUSANDS.fullmatch(text):
            unclear = unclear or (line, text)
        elif marks := re.findall("[.,]", text):
            return marks[-1] if marks.count(marks[-1]) == 1 else _OTHER_MARK[marks[-1]]
    if unclear:
        line, text = unclear
        logging.getLogger(__name__).warning(
            f"{table}, line {line}: read the weight {text} as {weight(text, '.'):g}, and others likewise; "
            "if that is wrong, write weights with a decimal point and no thousands separator"
        )
    return "."


def weight(cell: object, mark: str) -> float | None:
    text = _given(cell)
    if not text:
        return None
    if isinstance(cell, str):
        thousands = rf"(?<=\d)[{_OTHER_MARK[mark]} '’](?=\d{{3}}(?!\d))"
        text = re.sub(thousands, "", text).replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError("must be a number of 0 or more, for how well known the entity is")
    return number


def _given(cell: object) -> str:
    """Empty where a program wrote its word for a missing value. Only for cells that cannot hold a name."""
    text = one_line(cell)
    return "" if text.lower() in _MISSING else text


def yes_or_no(cell: object) -> bool:
    text = one_line(cell).lower()
    if text not in _YES + _NO:
        raise ValueError("must be yes, no or empty")
    return text in _YES


def wikidata_id(cell: object) -> str:
    text = _given(cell)
    if found := _WIKIDATA.fullmatch(text):
        return found[1].upper()
    if text:
        raise ValueError("must be an id such as Q64")
    return ""


def as_freebase_id(text: str) -> str | None:
    """The form "/m/0156q" of itself, of "m.0156q" and of its URL."""
    found = _FREEBASE.fullmatch(text)
    return f"/{found[1]}/{found[2]}" if found else None


def freebase_id(cell: object) -> str:
    text = _given(cell)
    if text and not as_freebase_id(text):
        raise ValueError("must be an id such as /m/0156q")
    return as_freebase_id(text) or ""

"""The cells of an entity table that have a form of their own. A bad one raises ValueError with the cause."""

import math
import re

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
_TYPE_OF = {spelling: name for name in TYPES for spelling in (name, *_TYPE_SPELLINGS[name].split())}
_YES = ("yes", "y", "true", "1", "x")
_NO = ("no", "n", "false", "0", "")
# A weight of either form is a thousand times the other reading's.
_COMMA_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' ’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_WIKIDATA = re.compile(r"(?:\S*wikidata\.org/\w+/|wd:|wikidata:)?(Q[1-9]\d*)", re.IGNORECASE)
_FREEBASE = re.compile(r"(?:\S*freebase\.com(?:/ns)?)?/?([mg])[./]([0-9a-z_]+)")


def entity_type(cell: object) -> str:
    text = one_line(cell)
    return _TYPE_OF.get(header_key(text), text)


def weight(cell: object) -> float | None:
    text = one_line(cell)
    if not text:
        return None
    if _COMMA_OR_THOUSANDS.fullmatch(text):
        raise ValueError(f"could be {text.replace(',', '')} or {text.replace(',', '.')}; write it as one of those")
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[1] != "." or grouped[2] or grouped[3]):
        text = text.replace(grouped[1], "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError("must be a number of 0 or more, for how well known the entity is")
    return number


def yes_or_no(cell: object) -> bool:
    text = one_line(cell).lower()
    if text not in _YES + _NO:
        raise ValueError("must be yes, no or empty")
    return text in _YES


def wikidata_id(cell: object) -> str:
    text = one_line(cell)
    if found := _WIKIDATA.fullmatch(text):
        return found[1].upper()
    if text:
        raise ValueError("must be an id such as Q64")
    return ""


def as_freebase_id(text: str) -> str | None:
    """ "/m/0156q" of that, of "m.0156q" and of its URL."""
    found = _FREEBASE.fullmatch(text)
    return f"/{found[1]}/{found[2]}" if found else None


def freebase_id(cell: object) -> str:
    text = one_line(cell)
    if text and not as_freebase_id(text):
        raise ValueError("must be an id such as /m/0156q")
    return as_freebase_id(text) or ""

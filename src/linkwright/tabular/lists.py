"""Several values in one cell."""

import ast
import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import orjson

from linkwright.tabular.cells import cell_text

_OTHER_SEPARATORS = re.compile(r"[;\r\n]")
# A comma belongs to a name within a number or brackets, and before a legal form or a suffix such as "Jr.".
_LISTING_COMMA = re.compile(
    r",(?!(?<=\d,)\d{3}\b|[^(),]*\)"
    r"|\s*(?:inc|incorporated|ltd|limited|llc|llp|l\.?p|plc|co|corp|gmbh|s\.a|n\.a|jr|sr|ii|iii|iv|d\.c)\.?\s*(?:,|$))",
    re.IGNORECASE,
)


def one_line(value: object) -> str:
    return " ".join((value if type(value) is str else cell_text(value)).replace("\0", " ").split())


class ListSplitter:
    """Splits one column's cells on the surest separator that it uses, so that the others can be part of a name."""

    def __init__(self, table: str, sample: Iterable[object], names: Collection[str]) -> None:
        self._table = table
        self._names = names
        self._uses_bars = self._uses_semicolons = self._warned = False
        for cell in sample:
            self._note(cell)

    def split(self, cell: object, line: int, name: str) -> tuple[str, ...]:
        self._note(cell)
        items = _array(cell)
        if items is None:
            text = cell_text(cell)
            if self._uses_bars:
                items = text.split("|")
            elif (whole := one_line(text)) in self._names:
                items = [whole]
            elif self._uses_semicolons:
                items = _OTHER_SEPARATORS.split(text)
            else:
                items = self._split_commas(whole, line, name)
        if any(isinstance(item, Mapping | list) for item in items):
            raise ValueError("must be a list of plain names")
        return tuple(dict.fromkeys(filter(None, map(one_line, items))))

    def _note(self, cell: object) -> None:
        if not self._uses_bars and cell is not None:
            if _array(cell) is not None or "|" in cell_text(cell):
                self._uses_bars = True
            elif _OTHER_SEPARATORS.search(cell_text(cell).strip()):
                self._uses_semicolons = True

    def _split_commas(self, text: str, line: int, name: str) -> list[str]:
        items = _LISTING_COMMA.split(text)
        if len(items) == 1 or _words(text) == _words(name):  # as "Smith, John"
            return [text]
        if not self._warned and not all(item.strip() in self._names for item in items):
            self._warned = True
            logging.getLogger(__name__).warning(
                f"{self._table}, line {line}: read {text[:100]!r} as {len(items)} names, and other lists likewise; "
                'if such commas are part of a name, put "|" between or after the names'
            )
        return items


def _words(text: str) -> list[str]:
    return sorted(re.findall(r"\w+", text.casefold()))


def _array(cell: object) -> Sequence[object] | None:
    """The items of a real list, or of one written out as JSON or as pandas writes it."""
    if isinstance(cell, Mapping):
        return [cell]
    if isinstance(cell, set | frozenset):
        return sorted(cell, key=str)
    if not isinstance(cell, str):
        return list(cell) if isinstance(cell, Iterable) and not isinstance(cell, bytes) else None
    text = cell.strip()
    if text.startswith("[") and text.endswith("]"):
        for parse in (orjson.loads, ast.literal_eval):
            try:
                return list(parse(text))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return None

"""The rows of an entity table, checked and given distinct subjects."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, TypeGuard

from linkwright.errors import InputError
from linkwright.tabular import entity_cells
from linkwright.tabular.cells import NoHeaderError, Reading, Row, cell_text, header_key
from linkwright.tabular.lists import ListSplitter, one_line
from linkwright.tabular.rows import read_rows
from linkwright.tabular.streams import FileOrStream, name_of

# A path, a binary stream, mappings, or a pandas, Polars or Arrow table.
TableSource = FileOrStream | Iterable[Mapping[str, Any]]


def _prose(cell: object) -> str:
    return cell_text(cell).strip().replace("\r\n", "\n")


_PARSERS: dict[str, Callable[[object], object]] = {
    "id": one_line,
    "name": one_line,
    "type": entity_cells.entity_type,
    "description": _prose,
    "url": one_line,
    "wikidata": entity_cells.wikidata_id,
    "freebase": entity_cells.freebase_id,
    "remove": entity_cells.yes_or_no,
}
_LISTS = ("aliases", "related", "categories", "remove_aliases")
FIELDS = (
    "id",
    "name",
    "aliases",
    "type",
    "description",
    "related",
    "weight",
    "url",
    "categories",
    "wikidata",
    "freebase",
)
CHANGE_FIELDS = ("remove", "remove_aliases")
# Enough rows to see how a table writes its lists, and few enough to hold.
_SAMPLE_ROWS = 10_000
_CONTAINERS = (list, dict)


@dataclass(slots=True)
class EntityRow:
    """One row. What the table leaves out is empty."""

    line: int
    subject: str = ""  # the id, else the name, numbered if an earlier row has taken it
    id: str = ""
    name: str = ""
    aliases: tuple[str, ...] = ()
    type: str = ""
    description: str = ""
    related: tuple[str, ...] = ()
    weight: float | None = None
    url: str = ""
    categories: tuple[str, ...] = ()
    wikidata: str = ""
    freebase: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    remove: bool = False
    remove_aliases: tuple[str, ...] = ()


class Subjects:
    """The subjects taken so far. Tables that share one never merge their rows."""

    def __init__(self) -> None:
        self._owners: dict[str, tuple[str, int, bool]] = {}
        self._last_number: dict[str, int] = {}

    def claim(self, row: EntityRow, table: str) -> str:
        subject = row.id or row.name
        if row.id and subject in self._owners:
            other_table, other_line, has_id = self._owners[subject]
            other = f"line {other_line}" if other_table == table else f"{other_table}, line {other_line}"
            clash = f"also the id of {other}" if has_id else f"taken by the name on {other}, which has no id"
            raise InputError(f"{table}, line {row.line}: the id {subject!r} is {clash}; give each row its own")
        while subject in self._owners:
            number = self._last_number[row.name] = self._last_number.get(row.name, 1) + 1
            subject = f"{row.name} ({number})"
        self._owners[subject] = table, row.line, bool(row.id)
        return subject


def entity_rows(
    source: TableSource,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    changes: bool = False,
    subjects: Subjects | None = None,
    name: str | None = None,
) -> Iterator[EntityRow]:
    """Yield a table's entities; the first bad row raises InputError.

    `columns` maps a field to its header, or to "" where the column of that name means something else. With
    `changes`, `remove` and `remove_aliases` are read too, and a row with an id needs no name.
    """
    headers = _headers(columns or {}, FIELDS + CHANGE_FIELDS if changes else FIELDS)
    wanted = [headers[key] for key in (("name", "id") if changes else ("name",)) if key in headers]
    reading = Reading(name or (name_of(source) if _is_file(source) else "the rows"), wanted, list(headers.values()))
    rows = _rows(source, reading, encoding)
    try:
        sample = list(islice(rows, _SAMPLE_ROWS))
    except NoHeaderError as error:
        raise NoHeaderError(f"{error}; {_header_hint(reading)}") from None
    present = dict.fromkeys(chain.from_iterable(cells for _, cells in sample))
    if sample:
        _check_headers(reading, present, [headers[key] for key in map(_field, columns or {}) if key in headers])
    parse = _RowParser(reading, headers, sample).parse
    claim = (subjects or Subjects()).claim
    for line, cells in chain(sample, rows):
        row = parse(line, cells)
        if row.name or (changes and row.id):
            row.subject = claim(row, reading.name)
            yield row
        elif row != EntityRow(line):
            raise reading.problem(line, f'the row has no "{wanted[0]}"' + (" and no id" if changes else ""))


def _field(spelling: str) -> str:
    return next((key for key in FIELDS + CHANGE_FIELDS if header_key(key) == header_key(spelling)), spelling)


def _headers(columns: Mapping[str, str], fields: tuple[str, ...]) -> dict[str, str]:
    """Each field's header. A header that is mapped to one field no longer stands for the field of its own name."""
    spellings: dict[str, str] = {}
    mapped = {_field(key): spellings.setdefault(header_key(header), header.strip()) for key, header in columns.items()}
    for key in mapped.keys() - set(fields):
        raise InputError(f'--column: "{key}" is not a field; write FIELD=HEADER with one of {", ".join(fields)}')
    headers = {key: key for key in fields if header_key(key) not in spellings}
    headers = {"name": spellings.get("name", "name")} | headers | mapped
    if not headers["name"]:
        raise InputError("--column: name needs a header, as in --column name=Title")
    return {key: header for key, header in headers.items() if header}


def _header_hint(reading: Reading) -> str:
    ids = ", or the ids with --column id=HEADER" if len(reading.wanted) > 1 else ""
    return f"say which column holds the names with --column name=HEADER{ids}"


def _check_headers(reading: Reading, present: Mapping[str, None], mapped: list[str]) -> None:
    found = ", ".join(islice(present, 30))
    if present.keys().isdisjoint(reading.wanted):
        raise NoHeaderError(f"{reading.no_header(found)}; {_header_hint(reading)}")
    for header in mapped:
        if header not in present:
            raise InputError(f'{reading.name}: --column names "{header}", but the columns are {found}')


def _is_file(source: object) -> TypeGuard[FileOrStream]:
    return isinstance(source, str | os.PathLike) or hasattr(source, "readinto")


def _rows(source: Any, reading: Reading, encoding: str | None) -> Iterator[Row]:
    if _is_file(source):
        return read_rows(source, wanted=reading.wanted, optional=reading.optional, encoding=encoding, name=reading.name)
    if hasattr(source, "notna"):  # pandas has several kinds of missing value
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    elif hasattr(source, "to_pylist"):
        source = source.to_pylist()
    elif hasattr(source, "to_dicts"):
        source = source.to_dicts()
    elif not isinstance(source, Iterable):
        raise InputError(f"a source must be a path, a list of dicts or a data frame, not {type(source).__name__}")
    return reading.mapped_rows(enumerate(source, 1))


class _RowParser:
    def __init__(self, reading: Reading, headers: Mapping[str, str], sample: list[Row]) -> None:
        self._reading = reading
        names = {one_line(cells.get(headers.get(key, ""))) for _, cells in sample for key in ("name", "id")}
        self._lists = {
            key: ListSplitter(reading.name, (cells.get(header) for _, cells in sample), names)
            for key, header in headers.items()
            if key in _LISTS
        }
        weights = ((line, cells.get(headers.get("weight", ""))) for line, cells in sample)
        mark = entity_cells.decimal_mark(weights, reading.name)
        self._parsers = _PARSERS | {"weight": partial(entity_cells.weight, mark=mark)}
        self._name_header = headers["name"]
        self._fields = {header: [key for key in headers if headers[key] == header] for header in headers.values()}

    def parse(self, line: int, cells: Mapping[str, Any]) -> EntityRow:
        row = EntityRow(line)
        for header, cell in cells.items():
            keys = self._fields.get(header)
            if keys is None:
                if cell_text(cell).strip():
                    row.extra[header] = _prose(cell) if isinstance(cell, str) else cell
                continue
            for key in keys:
                try:
                    if key in _LISTS:
                        value: object = self._lists[key].split(cell, line, cell_text(cells.get(self._name_header)))
                    elif isinstance(cell, _CONTAINERS):
                        raise ValueError("must be one value")
                    else:
                        value = self._parsers[key](cell)
                except ValueError as error:
                    hint = "" if key == "name" else f' (if the column means something else, pass --column "{key}=")'
                    raise self._reading.problem(line, f"{header} {cell!r:.100} {error}{hint}") from None
                setattr(row, key, value)
        return row

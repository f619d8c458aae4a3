"""Headers and cell values, whichever format they came in."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linkwright.errors import InputError

# A record's first line (in Excel, Parquet and Python, its row), counted from 1, and its cells by header.
Row = tuple[int, dict[str, Any]]
OnError = Callable[[InputError], None]

# A title, notes and empty rows above the header take a few lines, never this many.
HEADER_SEARCH_ROWS = 50
_LONGEST_QUOTE = 100


class NoHeaderError(InputError):
    """A table without any of the wanted columns."""


def header_key(header: object) -> str:
    """What "Remove aliases", "remove_aliases" and "REMOVE-ALIASES" have in common."""
    return "".join(str(header).strip("\ufeff").replace("_", " ").replace("-", " ").casefold().split())


def cell_text(value: object) -> str:
    """A cell as its writer saw it: 12.0 is "12", and a missing value is empty."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)


@dataclass(frozen=True)
class Reading:
    """What one caller asks of one table."""

    name: str
    wanted: Collection[str]
    optional: Collection[str] = ()
    on_error: OnError | None = None

    def problem(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

    def report(self, line: int, cause: str) -> None:
        if self.on_error is None:
            raise self.problem(line, cause) from None
        self.on_error(self.problem(line, cause))

    def _spellings(self) -> dict[str, str]:
        return {header_key(header): header for header in (*self.optional, *self.wanted)}

    def header_score(self, cells: Iterable[str]) -> int:
        """How many known columns a row names; 0 unless a wanted one is among them."""
        keys = set(map(header_key, cells))
        return 0 if keys.isdisjoint(map(header_key, self.wanted)) else len(keys & self._spellings().keys())

    def no_header(self, first_row: str) -> NoHeaderError:
        names = " or ".join(f'"{header}"' for header in self.wanted)
        found = f"it begins {first_row.strip()[:_LONGEST_QUOTE]!r}" if first_row else "it is empty"
        return NoHeaderError(f"{self.name}: no column is headed {names}; {found}")

    def columns(self, line: int, header: Sequence[str]) -> list[str]:
        """Known headers in the caller's spelling, and the others as written, made distinct."""
        spellings = self._spellings()
        columns: dict[str, None] = {}
        for position, cell in enumerate(header, 1):
            known = spellings.get(header_key(cell))
            if known in columns:
                raise self.problem(line, f'two columns are headed "{known}"; rename one')
            column = known or cell.strip() or f"column {position}"
            columns[f"{column} {position}" if column in columns else column] = None
        return list(columns)

    def mapped_rows(self, records: Iterable[tuple[int, Any]]) -> Iterator[Row]:
        """Rows from records that each carry their own headers."""
        spellings = self._spellings()
        as_written = set(spellings.values())
        for line, record in records:
            if type(record) is dict and as_written.issuperset(record):
                yield line, record
            elif isinstance(record, Mapping):
                cells = {}
                for key, value in record.items():
                    column = spellings.get(header_key(key), str(key))
                    if column == key:
                        as_written.add(key)
                    elif column in record or column in cells:
                        column = str(key)  # the exact spelling wins, and the other stays an ordinary column
                    cells[column] = value
                yield line, cells
            else:
                self.report(line, f"a record must be an object with named fields, not {type(record).__name__}")

"""A document to link, and what every reader of documents needs: its options, lines, texts and spans."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from linkwright.errors import InputError
from linkwright.tabular.cells import OnError, Reading
from linkwright.tabular.delimited import NOT_UTF8, UNDECODED
from linkwright.tabular.rows import head_text
from linkwright.tabular.streams import open_bytes, open_text

Span = tuple[int, int]


class Document(NamedTuple):
    id: str | int
    text: str
    spans: Sequence[Span] = ()
    kept: Sequence[Any] = ()
    """The values of the columns that are carried through to the output."""


def _refuse(problem: InputError) -> None:
    raise problem


@dataclass(frozen=True)
class InputOptions:
    form: str | None = None
    """One of "text", "table", "nif" or "tac"; None tells each file's form by its start and its name."""
    text_column: str | None = None
    id_column: str | None = None
    keep: Sequence[str] = ()
    encoding: str | None = None
    given: bool = False
    queries: bool = False
    """Plain text holds a query on each line, and is not one document."""
    on_error: OnError = _refuse
    """Takes each bad record or file; unless it raises, the rest go on."""


def checked_span(start: object, end: object, text: str) -> Span:
    """Offsets as numbers or as a table's cells. Raises ValueError."""
    first, last = _offset(start), _offset(end)
    if not 0 <= first < last <= len(text):
        raise ValueError(f"{first} to {last} is not a span of a text of {len(text)} characters")
    return first, last


def _offset(value: object) -> int:
    if type(value) is int:
        return value
    digits = str(value).strip().removesuffix(".0")
    if not digits.isdecimal():
        raise ValueError(f'"start" and "end" must be whole numbers, not {str(value)[:40]!r}')
    return int(digits)


def whole_text(stream: BufferedReader, encoding: str | None, name: str) -> str:
    with open_text(stream, encoding, name) as file:
        text = file.read()
    undecoded = None if text.isascii() else UNDECODED.search(text)
    if (position := undecoded.start() if undecoded else text.find("\0")) >= 0:
        raise Reading(name, ()).problem(text.count("\n", 0, position) + 1, NOT_UTF8)
    return text


def file_text(path: Path, encoding: str | None) -> str:
    with open_bytes(path) as stream:
        return whole_text(stream, encoding, str(path))


def numbered_lines(stream: BufferedReader, encoding: str | None, reading: Reading) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their line ends."""
    with open_text(stream, encoding, reading.name) as lines:
        for number, line in enumerate(lines, 1):
            if "\0" in line:  # UTF-16 or no text at all, so no later line is any better
                raise reading.problem(number, NOT_UTF8)
            if not line.isascii() and UNDECODED.search(line):
                reading.report(number, NOT_UTF8)
            elif not line.isspace():
                yield number, line.rstrip("\r\n")


def tab_rows(path: Path, encoding: str | None, reading: Reading) -> Iterator[tuple[int, list[str]]]:
    """The trimmed cells of a tab-separated file that has no quoting."""
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream, encoding, reading):
            yield number, [cell.strip() for cell in line.lstrip("\ufeff").rstrip().split("\t")]


def tab_line(*cells: object) -> str:
    """A line of such a file. A tab or a line end within a cell becomes a space."""
    return "\t".join(" ".join(str(cell).split()) for cell in cells) + "\n"


def opening(head: bytes, encoding: str | None) -> str:
    return head_text(head, encoding).lstrip()


def stamp(path: Path) -> tuple[object, ...]:
    """Equal only for a file that has not changed. A stream never equals another."""
    if not path.is_file():
        return (os.urandom(16).hex(),)
    status = path.stat()
    return ascii(path), status.st_size, status.st_mtime_ns


def files_under(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, in the same order on every system."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))

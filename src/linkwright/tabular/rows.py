"""Rows from any table, one at a time."""

import io
import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import IO

from linkwright.errors import InputError
from linkwright.tabular.binary_tables import excel_rows, parquet_rows
from linkwright.tabular.cells import OnError, Reading, Row
from linkwright.tabular.delimited import NOT_UTF8, delimited_rows
from linkwright.tabular.json_records import json_array, json_lines
from linkwright.tabular.streams import FileOrStream, format_suffix, name_of, open_bytes, open_text

_BINARY_SIGNATURES = {"parquet": rb"PAR1[\x00-\x1f]", "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0"}
_TEXT_SIGNATURES = {"json": r"\s*(\[\s*(\{|\]\s*$|$)|\{\s*\n)", "jsonl": r'\s*\{\s*["}]'}
_SUFFIXES = {
    "parquet": (".parquet", ".pq"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".ods"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "csv": (".csv", ".tsv", ".tab", ".xls"),  # a real .xls has a signature; many exports so named are text
}
_HEAD_BYTES = 4096


def head_text(head: bytes, encoding: str | None) -> str:
    """The start of a file, only to tell its format by. Reading it in earnest reports what is wrong with it."""
    try:
        return head[:_HEAD_BYTES].decode(encoding or "utf-8", "replace").lstrip("\ufeff")
    except LookupError:
        raise InputError(f'--encoding: "{encoding}" is not an encoding; try cp1252, utf-16 or shift_jis') from None


def table_format(name: str, head: bytes = b"", encoding: str | None = None) -> str | None:
    """Tell "csv", "excel", "json", "jsonl" or "parquet" by a file's first decompressed bytes, else by its name."""
    text = head_text(head, encoding)
    by_bytes = (form for form, signature in _BINARY_SIGNATURES.items() if re.match(signature, head))
    by_text = (form for form, signature in _TEXT_SIGNATURES.items() if re.match(signature, text))
    by_name = (form for form, suffixes in _SUFFIXES.items() if format_suffix(name) in suffixes)
    return next(chain(by_bytes, by_text, by_name), None)


def read_rows(
    source: FileOrStream,
    *,
    wanted: Collection[str],
    optional: Collection[str] = (),
    encoding: str | None = None,
    on_error: OnError | None = None,
    name: str | None = None,
) -> Iterator[Row]:
    """Yield `(line, cells)` for each record of a file or a binary stream, passing over empty rows.

    The header is the row that names at least one of `wanted`. Headers in `wanted` and `optional` match in any
    case and come back in the caller's spelling; others come back as written. CSV and Excel cells are strings;
    JSON and Parquet cells keep their types (see `cells.cell_text`), and a JSON record may lack any key.

    A bad record goes to `on_error` and the rest go on; without it, the InputError is raised. A file that cannot
    be read any further always raises. `name` is what messages call the source.
    """
    reading = Reading(name or name_of(source), wanted, optional, on_error)
    with open_bytes(source, reading.name) as stream:
        head = stream.peek()
        form = table_format(reading.name, head, encoding)
        if form == "parquet":
            yield from parquet_rows(_seekable(stream), reading)
        elif form == "excel":
            yield from excel_rows(_seekable(stream), reading)
        elif encoding is None and b"\0" in head[:4]:  # one message for the file, and not one for each of its lines
            raise reading.problem(1, NOT_UTF8)
        elif form == "jsonl" and encoding is None:
            yield from reading.mapped_rows(json_lines(stream, reading))
        else:
            with open_text(stream, encoding, reading.name) as text:
                if form == "jsonl":
                    lines = (line.encode(errors="surrogateescape") for line in text)
                    yield from reading.mapped_rows(json_lines(lines, reading))
                elif form == "json":
                    yield from reading.mapped_rows(json_array(text, reading))
                else:
                    yield from delimited_rows(text, reading)


def _seekable(stream: io.BufferedReader) -> IO[bytes]:
    """Excel and Parquet keep their index at the end, so a pipe or a compressed file is read whole."""
    return stream if isinstance(stream.raw, io.FileIO) and stream.seekable() else io.BytesIO(stream.read())

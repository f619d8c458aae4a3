"""Lists of entities: plain titles or ids, a table of them, `mid TAB title`, or ERD's entity.tsv."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from linkwright.errors import InputError
from linkwright.tabular.cells import NoHeaderError, Reading, header_key
from linkwright.tabular.delimited import NOT_UTF8, UNDECODED
from linkwright.tabular.entity_cells import as_freebase_id
from linkwright.tabular.lists import one_line
from linkwright.tabular.rows import read_rows, table_format
from linkwright.tabular.streams import open_bytes, open_text

_COLUMNS = ("id", "name", "title")  # the first that a row fills counts
_MAPPING_HEADER = re.compile(r"(mid|freebase[ _]?(id)?)\t.*", re.IGNORECASE)
_MAPPING_LINE = re.compile(r'"?(/[mg]/\w+|[mg]\.[01]\w+)"?\t')
_ERD_TITLE = re.compile(r'"?/wikipedia/\w+_title/(.*?)"?')
_ERD_NAME = re.compile(r'"(.*)"@[\w-]+')
_ERD_ESCAPE = re.compile(r"\$([0-9A-F]{4})")


class SnapshotEntry(NamedTuple):
    title_or_id: str
    freebase_id: str | None = None


def read_snapshot(path: str | os.PathLike[str], encoding: str | None = None) -> list[SnapshotEntry]:
    entries = list(snapshot_entries(path, encoding))
    if not entries:
        raise InputError(f"{os.fspath(path)}: lists no entities")
    return entries


def is_freebase_mapping(head: str) -> bool:
    first = head.lstrip("\ufeff \r\n").partition("\n")[0].strip()
    return bool(
        _MAPPING_LINE.match(first) or (_MAPPING_HEADER.fullmatch(first) and header_key(first).endswith("title"))
    )


def snapshot_entries(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[SnapshotEntry]:
    reading = Reading(os.fspath(path), _COLUMNS)
    with open_bytes(path) as stream:
        head = stream.peek()
    start = head.decode(errors="ignore").replace("\0", "").lstrip("\ufeff \r\n")
    mapping = is_freebase_mapping(start)
    form = table_format(reading.name, head, encoding)
    # Further down a plain list, "Name" is a title like any other.
    if not mapping and (form or reading.header_score(re.split(r"[,;\t]", start.partition("\n")[0]))):
        try:
            yield from _table_entries(reading, encoding)
            return
        except NoHeaderError:
            if form != "csv":
                raise
    with open_bytes(path) as stream, open_text(stream, encoding, reading.name) as lines:
        for number, line in enumerate(lines, 1):
            text = line.strip().lstrip("\ufeff")
            if "\0" in text or UNDECODED.search(text):
                raise reading.problem(number, NOT_UTF8)
            if text and not mapping:
                text = _unquoted(text) if form == "csv" else text
                yield SnapshotEntry(text, as_freebase_id(text) if text.startswith("/") else None)
            elif text and not _MAPPING_HEADER.fullmatch(text):
                yield _mapping_entry(text, number, reading)


def _table_entries(reading: Reading, encoding: str | None) -> Iterator[SnapshotEntry]:
    for line, cells in read_rows(reading.name, wanted=_COLUMNS, optional=["freebase"], encoding=encoding):
        key = next(filter(None, (one_line(cells.get(column)) for column in _COLUMNS)), None)
        if key is None:
            raise reading.problem(line, "the row has no id, name or title")
        yield SnapshotEntry(key, as_freebase_id(one_line(cells.get("freebase"))))


def _mapping_entry(text: str, line: int, reading: Reading) -> SnapshotEntry:
    first, *rest = (cell.strip() for cell in text.split("\t"))
    freebase = as_freebase_id(first.strip('"'))
    if not freebase or not rest:
        raise reading.problem(line, f"expected a Freebase id, a tab and a title, not {text[:100]!r}")
    if key := _ERD_TITLE.fullmatch(rest[-1]):
        escaped = _ERD_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), key[1])
        # A character beyond the basic plane is written as two escapes.
        title = escaped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    else:
        title = name[1] if (name := _ERD_NAME.fullmatch(rest[0])) else rest[0]
    return SnapshotEntry(title.replace("_", " "), freebase)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell

"""Lists of entities: plain titles or ids, a table of them, `mid TAB title`, or ERD's entity.tsv."""

import io
import os
import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from linkwright.errors import InputError
from linkwright.tabular.cells import NoHeaderError, Reading, header_key
from linkwright.tabular.delimited import NOT_UTF8, UNDECODED
from linkwright.tabular.entity_cells import as_freebase_id
from linkwright.tabular.lists import one_line
from linkwright.tabular.rows import head_text, read_rows, table_format
from linkwright.tabular.streams import open_bytes, open_text

_COLUMNS = ("id", "name", "title")  # the first that a row fills counts
_MAPPING_HEADER = re.compile(r"(mid|freebase[ _]?(id)?)\t.*", re.IGNORECASE)
_MAPPING_LINE = re.compile(r'"?(/[mg]/\w+|[mg]\.[01]\w+)"? *\t')
# Freebase escapes all punctuation in a key, so these are found whatever a spreadsheet has made of the file.
_ERD_ID = re.compile(r"(?<![\w/])/[mg]/[0-9a-z_]+")
_ERD_TITLE = re.compile(r'(?<![\w/])/wikipedia/\w+_title/([^\s",;]+)')
_ERD_NAME = re.compile(r'"?(.*?)"?@[a-z-]+')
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
    first = _first_line(head)
    headed = _MAPPING_HEADER.fullmatch(first) and header_key(first).endswith("title")
    return bool(headed or _MAPPING_LINE.match(first) or _ERD_TITLE.search(head))


def snapshot_entries(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[SnapshotEntry]:
    reading = Reading(os.fspath(path), _COLUMNS)
    with open_bytes(path) as stream:
        content = stream.read()  # it may be read twice, and may come from a pipe
    start = head_text(content, encoding)
    mapping = is_freebase_mapping(start)
    form = table_format(reading.name, content, encoding)
    # Further down a plain list, "Name" is a title like any other.
    if not mapping and (form or reading.header_score(re.split(r"[,;\t]", _first_line(start)))):
        try:
            yield from _table_entries(content, reading, encoding)
            return
        except NoHeaderError:
            if form != "csv":
                raise
    lines = _lines(content, reading, encoding)
    if mapping:
        # What stands above the first id is a title or a header.
        below = dropwhile(lambda line: not (_ERD_ID.search(line[1]) or _MAPPING_LINE.match(line[1])), lines)
        for number, text in below:
            yield _mapping_entry(text, number, reading)
        return
    for number, text in lines:
        if "\t" in text:
            raise reading.problem(number, 'several columns need a header, with "id", "name" or "title" among them')
        title = _unquoted(text) if form == "csv" else text
        yield SnapshotEntry(title, as_freebase_id(title) if title.startswith("/") else None)


def _lines(content: bytes, reading: Reading, encoding: str | None) -> Iterator[tuple[int, str]]:
    with open_bytes(io.BytesIO(content)) as stream, open_text(stream, encoding, reading.name) as lines:
        for number, line in enumerate(lines, 1):
            if "\0" in line or UNDECODED.search(line):
                raise reading.problem(number, NOT_UTF8)
            if text := line.lstrip("\ufeff").strip():
                yield number, text


def _first_line(head: str) -> str:
    return re.split(r"[\r\n]", head.lstrip(), maxsplit=1)[0].rstrip()


def _table_entries(content: bytes, reading: Reading, encoding: str | None) -> Iterator[SnapshotEntry]:
    rows = read_rows(io.BytesIO(content), wanted=_COLUMNS, optional=["freebase"], encoding=encoding, name=reading.name)
    for line, cells in rows:
        key = next(filter(None, (one_line(cells.get(column)) for column in _COLUMNS)), None)
        if key is None:
            raise reading.problem(line, "the row has no id, name or title")
        yield SnapshotEntry(key, as_freebase_id(one_line(cells.get("freebase"))))


def _mapping_entry(text: str, line: int, reading: Reading) -> SnapshotEntry:
    if (key := _ERD_TITLE.search(text)) and (mid := _ERD_ID.search(text)):
        escaped = _ERD_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), key[1])
        # A character beyond the basic plane is written as two escapes.
        title = escaped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return SnapshotEntry(title.replace("_", " "), mid[0])
    first, *rest = (cell.strip() for cell in text.split("\t"))
    freebase = as_freebase_id(first.strip('"'))
    if not freebase or not rest:
        raise reading.problem(line, f"expected a Freebase id, a tab and a title, not {text[:100]!r}")
    title = name[1] if (name := _ERD_NAME.fullmatch(rest[0])) else rest[0]
    return SnapshotEntry(title.replace("_", " "), freebase)


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell

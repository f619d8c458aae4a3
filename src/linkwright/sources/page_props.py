"""A wiki's page_props.sql: each page's Wikidata id and short description, and whether it disambiguates."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from linkwright.errors import InputError
from linkwright.sources.facts import Statement, fact_records
from linkwright.sources.records import Chunk, Fact, ReadOptions, Records, Site
from linkwright.tabular.streams import open_dump

_CHUNK_BYTES = 1 << 22
# A property is a blob of at most 64 KB, which escaping can double.
_LONGEST_ROW = 1 << 18
# Inside a value every quote has a backslash before it, so only a real row can start like this.
_ROW_START = re.compile(rb"\(\d{1,18},'[\w-]{1,60}','")
_ROW = re.compile(rb"\((\d{1,18}),'(wikibase_item|wikibase-shortdesc|disambiguation)','((?:[^'\\]++|\\.)*+)',", re.S)
_ESCAPE = re.compile(rb"\\(.)", re.S)
_ESCAPED_SPACES = b"0nrtbZ"
_WHOLE_END = re.compile(rb"(;|[\r\n]--[^\r\n]*)\s*\Z")


class PageProps:
    kind = "page_props"
    site: Site | None = None

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self._options = options

    def chunks(self) -> Iterator[Chunk]:
        with open_dump(self.path, self._options.jobs) as (stream, bytes_read):
            sql = stream.read(_CHUNK_BYTES)
            while more := stream.read(_CHUNK_BYTES):
                row = _ROW_START.search(sql, len(sql) - _LONGEST_ROW)
                cut = row.start() if row else len(sql)
                yield Chunk(partial(_parse, sql[:cut]), bytes_read())
                sql = sql[cut:] + more
            if not _WHOLE_END.search(sql[-256:]):
                if not self._options.allow_truncated:
                    raise InputError(f"{self.path}: is cut short; download it again, or give --allow-truncated")
                logging.getLogger(__name__).warning(f"{self.path}: is cut short, so some pages have no Wikidata id")
            yield Chunk(partial(_parse, sql), bytes_read())


def _parse(sql: bytes) -> Records:
    statements: list[Statement] = []
    for page, name, value in _ROW.findall(sql):
        if name == b"wikibase_item":
            statements.append((page.decode(), Fact.PAGE_OUTSIDE_ID, "wikidata:" + _text(value).upper()))
        elif name == b"disambiguation":
            statements.append((page.decode(), Fact.PAGE_DISAMBIGUATION, ""))
        elif description := _text(value).strip():
            statements.append((page.decode(), Fact.PAGE_DESCRIPTION, description))
    return fact_records(statements)


def _text(value: bytes) -> str:
    if b"\\" in value:
        value = _ESCAPE.sub(lambda escape: b" " if escape[1] in _ESCAPED_SPACES else escape[1], value)
    return value.decode(errors="replace")

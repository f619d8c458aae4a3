"""Documents from the rows of a table: JSON Lines, CSV, Excel or Parquet."""

from collections.abc import Iterator, Mapping
from io import BufferedReader
from typing import Any

import orjson

from linkwright.errors import InputError
from linkwright.formats.records import Document, InputOptions, Span, checked_span
from linkwright.tabular.cells import NoHeaderError, Reading, cell_text, header_key
from linkwright.tabular.rows import read_rows


def table_reading(name: str, options: InputOptions) -> Reading:
    """The columns that may hold the text are `wanted`, and those that may hold the id are `optional`."""
    texts, ids = (("text", "query"), ("id", "qid")) if options.queries else (("text",), ("id",))
    return Reading(
        name,
        (options.text_column,) if options.text_column else texts,
        (options.id_column,) if options.id_column else ids,
        options.on_error,
    )


def table_documents(
    stream: BufferedReader, name: str, options: InputOptions, *, id_prefix: str, has_header: bool
) -> Iterator[Document]:
    """A row without an id gets its line number after `id_prefix`."""
    reading = table_reading(name, options)
    text_column, *other_texts = reading.wanted
    id_column, *other_ids = reading.optional
    known = [*reading.optional, *(("mentions", "start", "end") if options.given else ())]
    spellings = {header_key(column): column for column in (*known, *reading.wanted)}
    keep = [spellings.get(header_key(column), column) for column in options.keep]
    unseen = {*keep, *([options.id_column] if options.id_column else [])}
    rows = read_rows(
        stream,
        wanted=reading.wanted,
        optional=(*known, *keep),
        encoding=options.encoding,
        on_error=options.on_error,
        name=name,
    )
    given, make = options.given, tuple.__new__  # this loop runs for every record of a corpus
    try:
        for line, cells in rows:
            if unseen:
                unseen -= cells.keys()
                if unseen and has_header:
                    break
            text, key = cells.get(text_column), cells.get(id_column)
            try:
                if type(text) is not str:
                    text = _other_text(cells, text_column, other_texts)
                spans = given_spans(cells, text) if given else ()
            except ValueError as cause:
                reading.report(line, str(cause))
                continue
            if type(key) is not int and (type(key) is not str or not key):
                key = next(filter(None, (cell_text(cells.get(c)) for c in (id_column, *other_ids))), None)
                key = key or f"{id_prefix}{line}"
            yield make(Document, (key, text, spans, [cells.get(column) for column in keep] if keep else ()))
    except NoHeaderError as error:
        raise InputError(f"{error}; name the column of texts with --text-column") from None
    if unseen:
        raise InputError(f'{name}: no column is headed "{min(unseen)}"')


def _other_text(cells: Mapping[str, Any], column: str, others: list[str]) -> str:
    for name in (column, *others):
        if name in cells:
            if isinstance(value := cells[name], str):
                return value
            raise ValueError(f'"{name}" must be text, not {"null" if value is None else type(value).__name__}')
    fields = ", ".join(cells)[:100] or "nothing"
    raise ValueError(f'the record has no "{column}" (it has {fields}); name the field of texts with --text-column')


def listed_mentions(cells: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """A record's "mentions", as a list or as JSON in a cell; else the record itself, if it has a "start"."""
    mentions = cells.get("mentions")
    if mentions is None and "start" in cells:
        return [cells]
    if isinstance(mentions, str):
        try:
            mentions = orjson.loads(mentions.strip() or "[]")
        except orjson.JSONDecodeError:
            mentions = None
    if not isinstance(mentions, list) or not all(isinstance(mention, Mapping) for mention in mentions):
        raise ValueError('the record needs "mentions", a list such as [{"start": 0, "end": 5}]')
    return mentions


def given_spans(cells: Mapping[str, Any], text: str) -> list[Span]:
    return [checked_span(mention.get("start"), mention.get("end"), text) for mention in listed_mentions(cells)]

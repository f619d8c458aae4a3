"""Results as a table: a row for each mention, or for each document and entity."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.formats.records import Document
from linkwright.formats.writers import Found, OutputOptions, Writer
from linkwright.results import Interpretation
from linkwright.tabular.cells import cell_text

_ENTITY = ("entity_id", "title", "type", "url", "description")
_MENTION_COLUMNS = ("start", "end", "text", *_ENTITY, "score", "nil_id")
_ENTITY_COLUMNS = (*_ENTITY, "nil_id", "text", "count", "score")
_QUERY_COLUMNS = ("interpretation", "interpretation_score", "start", "end", "text", *_ENTITY, "score")
_NUMBERS = dict.fromkeys(("document", "start", "end", "count", "interpretation"), pa.int64())
_NUMBERS |= dict.fromkeys(("score", "interpretation_score"), pa.float64())
# A spreadsheet runs a cell that starts so, unless it is a plain number.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?\d+([.,]\d+)?$"
_ROW_GROUP_ROWS = 100_000


def _schema(names: Sequence[str]) -> Any:
    return pa.schema([(name, _NUMBERS.get(name, pa.string())) for name in names])


class TableWriter(Writer):
    """Ids and kept columns are text, so that every batch has the same schema."""

    def __init__(self, options: OutputOptions) -> None:
        super().__init__(options)
        own = _QUERY_COLUMNS if options.queries else _ENTITY_COLUMNS if options.per_entity else _MENTION_COLUMNS
        self._own = own
        self.schema = pa.schema([*((name, pa.string()) for name in ("id", *options.kept_names(own))), *_schema(own)])

    def table(self, documents: Sequence[Document], found: Found) -> Any:
        if self.options.queries:
            rows = _reading_rows(found.interpretations())
        else:
            names = ("document", *_MENTION_COLUMNS)
            rows = found.to_arrow().select(names).cast(_schema(names))
            rows = _per_entity(rows) if self.options.per_entity else rows
        carried = zip(*((document.id, *document.kept) for document in documents), strict=True)
        columns = [pa.array(map(_text, values), pa.string()).take(rows["document"]) for values in carried]
        columns += [pc.round(rows[name], 4) if name.endswith("score") else rows[name] for name in self._own]
        return pa.table(columns, schema=self.schema)


def _text(value: object) -> str | None:
    if isinstance(value, list | dict):
        return orjson.dumps(value, default=cell_text).decode()
    return None if value is None else cell_text(value)


def _per_entity(rows: Any) -> Any:
    """Each entity or unknown name of a document in order of first mention, with its best score."""
    rows = rows.filter(pc.or_(pc.is_valid(rows["entity_id"]), pc.is_valid(rows["nil_id"])))
    rows = rows.append_column("row", pa.array(range(len(rows)), pa.int64()))
    groups = rows.group_by(["document", "entity_id", "nil_id"], use_threads=False)
    totals = groups.aggregate([("row", "min"), ("row", "count"), ("score", "max")]).sort_by("row_min")
    firsts = rows.take(totals["row_min"]).drop_columns("score")
    return firsts.append_column("count", totals["row_count"]).append_column("score", totals["score_max"])


def _reading_rows(queries: Sequence[Sequence[Interpretation]]) -> Any:
    names = ("document", *_QUERY_COLUMNS)
    rows = [
        (index, number, reading.score, *mention[:3], e.id, e.title, e.type, e.url, e.description, mention.score)
        for index, readings in enumerate(queries)
        for number, reading in enumerate(readings)
        for mention in reading.mentions
        if (e := mention.entity)
    ]
    return pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows], _schema(names))


class DelimitedWriter(TableWriter):
    def __init__(self, options: OutputOptions) -> None:
        super().__init__(options)
        self._separator = "\t" if options.format == "tsv" else ","
        self.header = self._lines([pa.array([name]) for name in self.schema.names])

    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        return self._lines(self.table(documents, found).columns)

    def _lines(self, columns: Sequence[Any]) -> bytes:
        cells = [self._cells(c) if c.type == pa.string() else c.cast(pa.string()) for c in columns]
        lines = pc.binary_join_element_wise(*cells, self._separator, null_handling="replace")
        return "".join(f"{line}\n" for line in lines.to_pylist()).encode()

    def _cells(self, texts: Any) -> Any:
        """Arrow's own CSV writer quotes every text, which tools that cut at separators cannot read."""
        risky = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER))
        texts = pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(texts, f'[{self._separator};"\t\r\n]'), quoted, texts)


class JsonRowsWriter(TableWriter):
    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        return b"".join(orjson.dumps(row) + b"\n" for row in self.table(documents, found).to_pylist())


class ParquetWriter(TableWriter):
    def render(self, documents: Sequence[Document], found: Found) -> Any:
        return self.table(documents, found)

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Callable[[Any], object]]:
        import pyarrow.parquet as pq

        waiting: list[Any] = []
        with pq.ParquetWriter(stream, self.schema, compression="zstd") as file:

            def write(table: Any, enough: int = _ROW_GROUP_ROWS) -> None:
                waiting.extend([table] if len(table) else [])
                if sum(map(len, waiting)) >= enough:
                    file.write_table(pa.concat_tables(waiting))
                    waiting.clear()

            yield write
            write(self.schema.empty_table(), enough=1)


TABLE_WRITERS = {"csv": DelimitedWriter, "tsv": DelimitedWriter, "jsonl": JsonRowsWriter, "parquet": ParquetWriter}

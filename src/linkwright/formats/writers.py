"""Results as JSON Lines, HTML, NIF, ERD or TAC, and the choice of a writer."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from typing import IO, Any, Protocol

import orjson

from linkwright.errors import InputError
from linkwright.formats import html
from linkwright.formats.records import Document
from linkwright.results import Interpretation, Mention
from linkwright.tabular.cells import cell_text
from linkwright.tabular.streams import format_suffix

SUFFIXES = {
    "jsonl": ".jsonl",
    "csv": ".csv",
    "tsv": ".tsv",
    "parquet": ".parquet",
    "html": ".html",
    "nif": ".ttl",
    "erd": ".tsv",
    "tac": ".tab",
    "text": ".txt",
}
_FORMAT_OF_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".html": "html", ".htm": "html"}
_FORMAT_OF_SUFFIX |= {".ttl": "nif", ".nif": "nif", ".erd": "erd", ".tac": "tac", ".pq": "parquet"}


class Found(Protocol):
    """What the linker gives for a batch. Documents have the first two methods, and queries the third."""

    def mentions(self) -> list[list[Mention]]: ...
    def to_arrow(self) -> Any: ...
    def interpretations(self) -> list[list[Interpretation]]: ...
    def jsonl(self, heads: Sequence[bytes]) -> bytes: ...


@dataclass(frozen=True)
class OutputOptions:
    format: str = "jsonl"
    queries: bool = False
    per_entity: bool = False
    keep: Sequence[str] = ()
    colour: bool = False
    tac_kb: bool = False

    def kept_names(self, taken: Iterable[str]) -> list[str]:
        """The input's "title" becomes "document_title" where the output has a "title" of its own."""
        own = {"id", *taken}
        return [f"document_{name}" if name.lower() in own else name for name in self.keep]


class Writer:
    """Renders batches, on any thread, and writes what was rendered in order."""

    header = footer = b""

    def __init__(self, options: OutputOptions) -> None:
        self.options = options

    def render(self, documents: Sequence[Document], found: Found) -> Any:
        raise NotImplementedError

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Callable[[Any], object]]:
        stream.write(self.header)
        yield stream.write
        stream.write(self.footer)


class JsonLinesWriter(Writer):
    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        dumps = orjson.dumps
        if not self.options.keep:
            return found.jsonl([b'{"id":%b,' % dumps(document[0]) for document in documents])
        names = ["id", *self.options.kept_names(["mentions", "interpretations"])]
        records = (dict(zip(names, (document.id, *document.kept), strict=True)) for document in documents)
        return found.jsonl([dumps(record, default=cell_text)[:-1] + b"," for record in records])


class HtmlWriter(Writer):
    header, footer = html.page_start("Linked documents").encode(), html.PAGE_END.encode()

    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        articles = []
        for document, mentions in zip(documents, found.mentions(), strict=True):
            heading = " · ".join(filter(None, map(cell_text, (document.id, *document.kept))))
            body = html.highlighted_html(document.text, mentions)
            articles.append(f"<article><h2>{escape(heading)}</h2>\n{body}</article>\n")
        return "".join(articles).encode()


class NifWriter(Writer):
    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        from linkwright.formats.nif import write_nif

        pairs = zip(documents, found.mentions(), strict=True)
        return write_nif((str(document.id), document.text, mentions) for document, mentions in pairs)


class TacWriter(Writer):
    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        from linkwright.formats.tac import answer_lines

        pairs = zip(documents, found.mentions(), strict=True)
        answers = (answer_lines(str(query.id), mentions, self.options.tac_kb) for query, mentions in pairs)
        return "".join(line for lines in answers for line in lines).encode()


class ErdWriter(Writer):
    _warned = False

    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        from linkwright.formats.erd import long_track_lines, short_track_lines

        lines: list[str] = []
        if self.options.queries:
            for query, readings in zip(documents, found.interpretations(), strict=True):
                lines += short_track_lines(str(query.id), readings)
                self._check_ids(mention for reading in readings for mention in reading.mentions)
        else:
            for document, mentions in zip(documents, found.mentions(), strict=True):
                lines += long_track_lines(str(document.id), document.text, mentions)
                self._check_ids(mentions)
        return "".join(lines).encode()

    def _check_ids(self, mentions: Iterable[Mention]) -> None:
        if not self._warned and any(m.entity and "freebase" not in m.entity.ids for m in mentions):
            self._warned = True
            logging.getLogger(__name__).warning(
                "entities without a Freebase id are written under their own id; "
                "give the ids with --only entity.tsv, or build the KB with a table of them"
            )


def format_of(name: str) -> str | None:
    """The format that a file's name asks for."""
    if format_suffix(name) in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{name}: workbooks are not written; a spreadsheet opens a file that ends in .csv")
    return _FORMAT_OF_SUFFIX.get(format_suffix(name))


def writer_for(options: OutputOptions) -> Writer:
    form = options.format
    if form not in SUFFIXES or (options.queries and form in ("html", "nif", "tac")):
        raise InputError(f"{'queries' if options.queries else 'results'} cannot be written as {form}")
    if options.per_entity and form not in ("csv", "tsv", "parquet", "jsonl"):
        raise InputError(f"--per entity makes a table; write it as csv, tsv, parquet or jsonl, not {form}")
    if options.keep and form in ("nif", "erd", "tac"):
        raise InputError(f"{form} has no place for the columns of --keep")
    if options.per_entity or form in ("csv", "tsv", "parquet"):
        from linkwright.formats.tables import TABLE_WRITERS

        return TABLE_WRITERS[form](options)
    if form == "text":
        from linkwright.formats.terminal import TerminalWriter

        return TerminalWriter(options)
    writers = {"jsonl": JsonLinesWriter, "html": HtmlWriter, "nif": NifWriter, "erd": ErdWriter, "tac": TacWriter}
    return writers[form](options)

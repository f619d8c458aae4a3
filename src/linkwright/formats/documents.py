"""Documents or queries from files, folders and standard input, one at a time."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import IO

from linkwright.errors import InputError
from linkwright.formats.records import Document, InputOptions, files_under, numbered_lines, opening, stamp, whole_text
from linkwright.formats.table_documents import table_documents, table_reading
from linkwright.tabular.cells import Reading
from linkwright.tabular.rows import table_format
from linkwright.tabular.streams import format_suffix, open_bytes

STANDARD_INPUT = Path("-")
_TURTLE = re.compile(r"(#.*\s+)*(@prefix|@base|PREFIX)\s+[\w-]*:?\s*<")
_LIST_SUFFIXES = (".tsv", ".tab")
_OFFICE_SUFFIXES = (".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp")  # these begin as a workbook does


def is_nif(name: str, start: str) -> bool:
    return format_suffix(name) in (".ttl", ".nif", ".nt") or bool(_TURTLE.match(start))


def is_tac_queries(start: str) -> bool:
    return start.startswith("<") and "<kbpentlink" in start


class Corpus:
    """The documents of `paths`, in order. Folders are searched all the way down, except for the path `skip`.

    Beside a file of TAC queries, the folders hold the documents that the queries refer to.
    """

    def __init__(self, paths: Sequence[Path], options: InputOptions, *, skip: Path | None = None) -> None:
        for path in paths:
            if path != STANDARD_INPUT and not path.exists():
                raise InputError(f"{str(path)[:200]}: no such file or folder; to link a text itself, use --text")
        self._options = options
        self._folders = [path for path in paths if path.is_dir()]
        if self._folders and not options.queries and any(map(self._holds_tac_queries, paths)):
            paths = [path for path in paths if not path.is_dir()]
        self._paths = paths
        self._skip = skip.resolve() if skip else None
        if any(path.resolve() == self._skip for path in paths):
            raise InputError(f"{skip} is also an input; name another place with --out")
        self._finished_bytes = 0
        self._file: IO[bytes] | None = None

    def size(self) -> int:
        """The bytes of all inputs, or 0 if one is a stream."""
        if any(not (path.is_file() or path.is_dir()) for path in self._paths):
            return 0
        return sum(path.stat().st_size for path in self._files() if path.is_file())

    def stamps(self) -> Iterator[tuple[object, ...]]:
        """What tells this input from another, or from itself after a change."""
        referred_to = (file for folder in self._folders if folder not in self._paths for file in files_under(folder))
        return map(stamp, chain(self._files(), referred_to))

    def bytes_read(self) -> int:
        return self._finished_bytes + (self._file.tell() if self._file else 0)

    def __iter__(self) -> Iterator[Document]:
        self._finished_bytes, empty = 0, True
        for path in self._files():
            empty = False
            try:
                yield from self._read_file(path)
            except InputError as problem:
                self._options.on_error(problem)
        if empty:
            raise InputError(f"{', '.join(map(str, self._paths))}: holds no files")

    def _files(self) -> Iterator[Path]:
        for path in self._paths:
            if not path.is_dir():
                yield path
                continue
            inside = self._skip and self._skip.is_relative_to(path.resolve())
            skipped = path / self._skip.relative_to(path.resolve()) if self._skip and inside else None
            yield from (file for file in files_under(path) if not (skipped and file.is_relative_to(skipped)))

    def _holds_tac_queries(self, path: Path) -> bool:
        if self._options.form or not path.is_file():
            return self._options.form == "tac"
        with path.open("rb") as file:
            return is_tac_queries(opening(file.read(4096), self._options.encoding))

    def _read_file(self, path: Path) -> Iterator[Document]:
        piped = path == STANDARD_INPUT
        name = "standard input" if piped else os.fsencode(path.as_posix()).decode(errors="replace")
        try:
            opened = nullcontext(sys.stdin.buffer) if piped else path.open("rb", 1 << 16)
        except OSError as error:
            raise InputError(f"{name}: cannot be read ({error.strerror})") from None
        with opened as file, open_bytes(file, name) as stream:
            self._file = file if path.is_file() else None
            try:
                yield from self._read_stream(stream, name, "stdin" if piped else name)
            finally:
                self._finished_bytes += path.stat().st_size if self._file else 0
                self._file = None

    def _read_stream(self, stream: BufferedReader, name: str, own_id: str) -> Iterator[Document]:
        options, head = self._options, stream.peek()
        if head.startswith(b"%PDF-") or (format_suffix(name) in _OFFICE_SUFFIXES and table_format("", head) == "excel"):
            raise InputError(f"{name}: PDF, Word and PowerPoint files are not read; save it as plain text")
        table = table_format(name, head, options.encoding)
        form = options.form or self._form(name, opening(head, options.encoding), table)
        id_prefix = f"{own_id}:" if len(self._paths) > 1 or self._folders else ""
        nothing_kept = [None] * len(options.keep)
        if form == "table":
            if head:
                has_header = table not in ("json", "jsonl")
                yield from table_documents(stream, name, options, id_prefix=id_prefix, has_header=has_header)
        elif form == "nif":
            from linkwright.formats.nif import read_nif

            for key, text, labels in read_nif(whole_text(stream, options.encoding, name), name, options.on_error):
                yield Document(key, text, [label[:2] for label in labels], nothing_kept)
        elif form == "tac":
            from linkwright.formats.tac import query_documents, read_queries

            if not options.given or not self._folders:
                raise InputError(f"{name}: holds TAC queries; link them with --given and their folder of documents")
            queries = read_queries(stream, name, options.on_error)
            for document in query_documents(queries, self._folders, options.encoding, options.on_error):
                yield document._replace(kept=nothing_kept)
        elif options.queries:
            for key, text in query_lines(stream, name, options, id_prefix):
                yield Document(key, text, (), nothing_kept)
        elif options.given:
            raise InputError(f"{name}: plain text has no spans; --given needs JSON Lines, a table, NIF or TAC queries")
        else:
            yield Document(own_id, whole_text(stream, options.encoding, name), (), nothing_kept)

    def _form(self, name: str, start: str, table: str | None) -> str:
        options = self._options
        if is_nif(name, start):
            return "nif"
        if is_tac_queries(start):
            return "tac"
        reading, lines = table_reading(name, options), start.splitlines() or [""]
        known = [reading.header_score(re.split(r'"?[,;\t|]\s*"?', line.strip('" '))) for line in lines]
        if options.queries and table == "csv" and format_suffix(name) in _LIST_SUFFIXES:
            return "table" if known[0] or max(known) > 1 or options.text_column else "text"
        # With no name to go by, a header must name both the text and the id, which no sentence does.
        return "table" if table or known[0] > 1 or (options.text_column and max(known)) else "text"


def query_lines(
    stream: BufferedReader, name: str, options: InputOptions, id_prefix: str = ""
) -> Iterator[tuple[str, str]]:
    """The id and the text of each line, which is `id TAB text` or a query alone, named by its line number."""
    reading = Reading(name, (), (), options.on_error)
    first_lines = [line.strip() for line in opening(stream.peek(), options.encoding).splitlines() if line.strip()]
    has_ids = 2 * sum("\t" in line for line in first_lines) > len(first_lines)
    for number, line in numbered_lines(stream, options.encoding, reading):
        key, text, *_ = (*line.split("\t"), "")
        if has_ids and "\t" not in line:
            reading.report(number, "expected an id, a tab and a query, as on the other lines")
            continue
        if not has_ids and not text.strip():
            key, text = "", key
        if key.startswith('"') and key.endswith('"'):  # a spreadsheet has quoted every cell
            key, text = key[1:-1], text.removeprefix('"').removesuffix('"').replace('""', '"')
        yield key.strip() or f"{id_prefix}{number}", text

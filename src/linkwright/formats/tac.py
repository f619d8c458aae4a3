"""TAC KBP entity linking: query XML, SGML documents, keys and answers."""

import logging
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from html import unescape
from pathlib import Path
from typing import IO, Any, NamedTuple

from linkwright.errors import InputError
from linkwright.formats.records import Document, Span, file_text, files_under, tab_line, tab_rows
from linkwright.results import Mention
from linkwright.tabular.cells import OnError, Reading

TAC_TYPES = {"organisation": "ORG", "place": "GPE", "person": "PER"}

_NIL = re.compile(r"NIL\d*", re.IGNORECASE)
_DOCUMENT_START = re.compile(r"(?=<DOC[\s>])", re.IGNORECASE)
_DOCUMENT_ID = re.compile(r"""<DOC\s[^<>]*?\bid\s*=\s*["']?([^\s"'>]+)|<DOC(?:ID|NO)>\s*([^\s<]+)""", re.IGNORECASE)
_MARKUP = re.compile(r"<(DOCID|DOCNO|DOCTYPE|DATETIME|POSTDATE)\b[^<>]*>[^<]*|<[/?!]?([A-Z]\w*)[^<>]*>", re.IGNORECASE)
_INLINE_TAGS = {"a", "b", "i", "em", "img", "span", "strong"}
_ESCAPE = re.compile(r"&#?\w{1,10};\S*")
_FIRST_UNSPACED_SCRIPT = "\u2e80"


class TacQuery(NamedTuple):
    id: str
    name: str
    document: str
    start: int | None
    answer: str
    """The `<entity>` of a training query, as written; else empty."""


class KeyEntry(NamedTuple):
    entity: str | None
    type: str | None = None


def is_tac_kb(manifest: Mapping[str, Any]) -> bool:
    """Then an entity that another source added is outside TAC's KB, and so NIL in its task."""
    return any(source["kind"] == "tac" for source in manifest["sources"])


def entity_or_nil(answer: str) -> str | None:
    return None if _NIL.fullmatch(answer) else answer


def read_queries(stream: IO[bytes], name: str, on_error: OnError) -> list[TacQuery]:
    from lxml import etree

    try:
        root = etree.parse(stream, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: not well-formed XML ({error.msg})") from None
    queries, reading = [], Reading(name, (), (), on_error)
    for query in root.iter("query"):
        key = query.get("id", "").strip()
        mention, document, start, answer = (
            query.findtext(tag, "").strip() for tag in ("name", "docid", "beg", "entity")
        )
        if not (key and mention and document) or (start and not start.isdecimal()):
            reading.report(query.sourceline, f"query {key} needs an id, a <name>, a <docid> and a number in any <beg>")
        else:
            queries.append(TacQuery(key, mention, document, int(start) if start else None, answer))
    return queries


def read_key(path: Path, encoding: str | None, on_error: OnError) -> dict[str, KeyEntry]:
    """The answer and the type by query id, from a key or from a system's answers."""
    key, reading = {}, Reading(str(path), (), (), on_error)
    for line, cells in tab_rows(path, encoding, reading):
        cells = cells if len(cells) > 1 else cells[0].split()
        if len(cells) < 2 or not cells[1]:
            reading.report(line, "expected a query id, a tab, and an entity's id or NIL")
        elif cells[0] in key:
            reading.report(line, f"query {cells[0]} already has an answer")
        elif cells[0].lower() not in ("query_id", "qid"):
            key[cells[0]] = KeyEntry(entity_or_nil(cells[1]), cells[2].upper() if len(cells) > 2 else None)
    return key


def answer_lines(key: str, mentions: Sequence[Mention], tac_kb: bool = False) -> Iterator[str]:
    """`id TAB entity TAB type TAB score`. Unknown names that are spelt alike share a NIL id."""
    for number, mention in enumerate(mentions, 1):
        entity = mention.entity
        spelling = " ".join(mention.text.casefold().split())
        answer = entity and entity.ids.get("tac", None if tac_kb else entity.id)
        answer = answer or f"NIL{zlib.crc32(spelling.encode()):010}"
        kind = TAC_TYPES.get(entity.type if entity else "", "UKN")
        score = max(mention.score, 0.0001)  # neleval cannot read a score of 0
        yield tab_line(key if len(mentions) == 1 else f"{key}_{number}", answer, kind, f"{score:.4f}")


def query_documents(
    queries: Sequence[TacQuery], folders: Sequence[Path], encoding: str | None, on_error: OnError
) -> Iterator[Document]:
    """For each query, its document's text with the name as the one span, under the query's id."""
    files = _find_files({query.document for query in queries}, folders, encoding)
    for query in queries:
        try:
            if query.document not in files:
                raise InputError(f"its document {query.document} is not in {', '.join(map(str, folders))}")
            whole = file_text(files[query.document], encoding)
            documents = dict(_documents_in(whole))
            text, span = _locate(query, documents.get(query.document, whole) if len(documents) > 1 else whole)
        except InputError as cause:
            on_error(InputError(f"query {query.id}: {cause}"))
        else:
            yield Document(query.id, text, [span])


def _find_files(wanted: Collection[str], folders: Iterable[Path], encoding: str | None) -> dict[str, Path]:
    """By file name, and only for the documents that this leaves, by the ids inside the other files."""
    found: dict[str, Path] = {}
    for path in (path for folder in folders for path in files_under(folder)):
        for name in (path.name, path.stem, Path(path.stem).stem if path.suffix in (".gz", ".bz2", ".xz") else ""):
            if name in wanted:
                found.setdefault(name, path)
    named = set(found.values())
    for path in (path for folder in folders for path in files_under(folder) if path not in named):
        if len(found) == len(wanted):
            break
        try:
            found = {key: path for key, _ in _documents_in(file_text(path, encoding)) if key in wanted} | found
        except InputError:
            continue  # a folder holds other things too, and a document that stays missing is reported
    return found


def _documents_in(sgml: str) -> Iterator[tuple[str, str]]:
    for document in _DOCUMENT_START.split(sgml):
        if key := _DOCUMENT_ID.search(document):
            yield key[1] or key[2], document


def _plain_text(sgml: str) -> str:
    """Markup becomes white space of the same length, so every word starts where it does in the file."""
    text = _MARKUP.sub(lambda tag: (" " if (tag[2] or "").lower() in _INLINE_TAGS else "\n") * len(tag[0]), sgml)
    return _ESCAPE.sub(lambda word: unescape(word[0]).ljust(len(word[0])), text)


def _locate(query: TacQuery, sgml: str) -> tuple[str, Span]:
    text, start = _plain_text(sgml), query.start
    name = r"\s+".join(map(re.escape, unescape(query.name).split()))
    if start is not None and start < len(text):
        exact = re.compile(name, re.IGNORECASE)
        if found := exact.match(text, start):
            return text, found.span()
        if found := exact.match(sgml, start):  # inside a tag, as the author of a post is
            return text[:start] + found[0] + text[found.end() :], found.span()
    word = name if max(query.name) >= _FIRST_UNSPACED_SCRIPT else rf"(?<!\w){name}(?!\w)"
    spans = [found.span() for found in re.finditer(word, text)]
    spans = spans or [found.span() for found in re.finditer(word, text, re.IGNORECASE)]
    if not spans:
        raise InputError(f"the name {query.name!r} is not in its document {query.document}")
    span = min(spans, key=lambda span: abs(span[0] - (start or 0)))
    if start is not None:
        logging.getLogger(__name__).warning(f"query {query.id}: {query.name!r} is not at {start}; took it at {span[0]}")
    return text, span

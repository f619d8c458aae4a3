"""Which reader each source needs, by its first bytes and its name. A reader is imported only when it is used."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from linkwright.errors import InputError
from linkwright.sources.records import ReadOptions, Source
from linkwright.sources.table import EntityTable
from linkwright.tabular.cells import NoHeaderError
from linkwright.tabular.entities import TableSource, entity_rows
from linkwright.tabular.rows import table_format
from linkwright.tabular.snapshot import is_freebase_mapping
from linkwright.tabular.streams import format_suffix, open_bytes

_HEAD_BYTES = 8192
_XML_START = r"\s*(<[?!][^>]*>\s*)*<"
# The first that matches counts.
_KIND_BY_CONTENT = {
    "mediawiki": _XML_START + r"mediawiki\b",
    "tac": _XML_START + r"knowledge_base\b",
    "dbpedia": r"\s*(#[^\n]*\n\s*)*(<https?://|@prefix\s|PREFIX\s)",
    "xml": _XML_START + r"[A-Za-z][\w:.-]*[\s>/]",
    "wikidata": r'\[?\s*\{(?=[^\n]*?"type": ?"(item|property)")(?=[^\n]*?"id": ?"[QP]\d+")[^\n]*?"labels": ?(\{|\[\])',
    "page_props": r"(?s)\s*(--|/\*|DROP|CREATE|INSERT).*?(CREATE TABLE|INSERT INTO) `page_props`",
    "unneeded": r"\s*(-- (MySQL|MariaDB) dump|/\*M?!\d|\d+:\d+:[^\n]+\n\d+:\d+:|[0-9a-f]{32,64}  \S)",
}
_KIND_BY_SUFFIX = {".xml": "mediawiki", ".ttl": "dbpedia", ".nt": "dbpedia", ".tql": "dbpedia", ".sql": "unneeded"}
_UNNEEDED_NAME = re.compile(
    r"multistream-index|-stub-(articles|meta)|-pages-logging|-abstract\d*\.xml|-all-titles[\w-]*(\.gz)?$"
    r"|-siteinfo[\w-]*\.json|^dump(status|runinfo)\.|-rss\.xml$|^_SUCCESS$"
)
_ARCHIVES = {b"7z\xbc\xaf": "7z", b"\x28\xb5\x2f\xfd": "zstd"}
_SUPPORTED = "a wiki's pages-articles XML, an entity table, Wikidata JSON, DBpedia Turtle or the TAC KB's XML"


def open_sources(sources: TableSource | Iterable[TableSource], options: ReadOptions) -> list[Source]:
    """Readers, in the order given, for one source or a list of them: files, folders and rows in Python."""
    found: list[tuple[str, Any]] = []
    given = as_list(sources)
    for source in given:
        if isinstance(source, str | os.PathLike):
            found += _files(Path(source).expanduser(), options)
        else:
            found.append(("table", source))
    needed = _each_file_once([(kind, source) for kind, source in found if kind != "unneeded"])
    if not needed:
        cause = f"{given[0]}: holds no pages or entities" if given else "there are no sources"
        raise InputError(f"{cause}; give {_SUPPORTED}")
    tables: list[EntityTable] = []
    readers: dict[int, Source] = {}
    for place, (kind, source) in enumerate(needed):
        if kind == "table":
            tables.append(EntityTable(source, options, tables))
            readers[place] = tables[-1]
        elif kind != "wikidata":
            readers[place] = _reader(kind, source, options)
    wikis = [reader for reader in readers.values() if reader.kind in ("mediawiki", "dbpedia")]
    if site := next((wiki.site for wiki in wikis if wiki.site), None):
        options = replace(options, wiki=options.wiki or site.name, language=options.language or site.language)
    for place, (kind, source) in enumerate(needed):
        if kind == "wikidata":
            from linkwright.sources.wikidata import WikidataDump

            readers[place] = WikidataDump(source, options, joined=bool(wikis))
    return [readers[place] for place in range(len(needed))]


def as_list(sources: Any) -> list[Any]:
    if isinstance(sources, str | os.PathLike) or any(hasattr(sources, sign) for sign in ("columns", "readinto")):
        return [sources]
    items = list(sources)
    return [items] if items and isinstance(items[0], Mapping) else items


def _each_file_once(found: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    keys = [source.resolve() if isinstance(source, Path) else place for place, (_, source) in enumerate(found)]
    return list(dict(zip(keys, found, strict=True)).values())


def _files(path: Path, options: ReadOptions) -> list[tuple[str, Path]]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        # A pipe can be read only once. What the user names and nothing else claims is tried as a table.
        kind = (_kind(path, options) if path.is_file() else None) or "table"
        if kind == "xml":
            raise InputError(f"{path}: this XML is not a wiki's dump; give {_SUPPORTED}")
        return [(kind, path)]
    files = [file for file in path.iterdir() if file.is_file() and not file.name.startswith((".", "~$"))]
    kinds = [(_kind(file, options), file) for file in sorted(files, key=_natural_order)]
    found = [(kind, file) for kind, file in kinds if kind and kind not in ("xml", "unneeded")]
    if any(kind != "table" for kind, _ in found):
        found = [(kind, file) for kind, file in found if kind != "table" or _has_names(file, options)]
    return found


def _natural_order(path: Path) -> list[str]:
    """Part 2 before part 10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name), path.name]


def _has_names(path: Path, options: ReadOptions) -> bool:
    """A dump's folder may hold tables that are not about entities."""
    try:
        list(islice(entity_rows(path, columns=options.columns, encoding=options.encoding), 1))
    except NoHeaderError:
        logging.getLogger(__name__).warning(f"{path}: passed over, since it has no column of names")
        return False
    return True


def _kind(path: Path, options: ReadOptions) -> str | None:
    if _UNNEEDED_NAME.search(path.name):
        return "unneeded"
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    for signature, archive in _ARCHIVES.items():
        if head.startswith(signature):
            raise InputError(f"{path}: unpack this {archive} archive first; gz, bz2 and xz are read as they are")
    # Every signature is ASCII, so dropping the rest reads UTF-16 as well.
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    if is_freebase_mapping(text):
        return "freebase"
    by_content = (kind for kind, signature in _KIND_BY_CONTENT.items() if re.match(signature, text))
    kind = next(by_content, None) or _KIND_BY_SUFFIX.get(format_suffix(path.name))
    return kind or ("table" if table_format(path.name, head, options.encoding) else None)


def _reader(kind: str, path: Path, options: ReadOptions) -> Source:
    if kind == "mediawiki":
        from linkwright.sources.mediawiki import MediaWikiDump

        return MediaWikiDump(path, options)
    if kind == "page_props":
        from linkwright.sources.page_props import PageProps

        return PageProps(path, options)
    if kind == "dbpedia":
        from linkwright.sources.dbpedia import DBpediaFile

        return DBpediaFile(path, options)
    if kind == "tac":
        from linkwright.sources.tac import TacKnowledgeBase

        return TacKnowledgeBase(path, options)
    from linkwright.sources.freebase import FreebaseIds

    return FreebaseIds(path, options)

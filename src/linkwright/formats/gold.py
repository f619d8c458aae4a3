"""Labelled documents and queries, from our JSON Lines and from the files of ERD, TAC and NIF."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from linkwright.errors import InputError
from linkwright.formats import erd, tac
from linkwright.formats.documents import Corpus, is_nif, is_tac_queries
from linkwright.formats.erd import LabelledQuery
from linkwright.formats.records import InputOptions, checked_span, file_text, opening
from linkwright.formats.table_documents import listed_mentions
from linkwright.results import Label, LabelledDocument
from linkwright.tabular.cells import NoHeaderError, OnError, Reading, cell_text
from linkwright.tabular.rows import read_rows
from linkwright.tabular.snapshot import read_snapshot
from linkwright.tabular.streams import open_bytes

_LONG_TRACK = re.compile(r"^[^\t\n]+\t *\d+ *\t *\d+ *\t", re.MULTILINE)
_SHORT_TRACK = re.compile(r"^[^\t\n]+\t *\d+ *\t[^\t\n]+(\t|\r?$)", re.MULTILINE)
_Y_ERD = re.compile(r"\bqid\b.*\bset.id\b", re.IGNORECASE)
_TAC_KEY = re.compile(r"^\S+[\t ]+(NIL\d*|E\d+)(\s|$)|^[^\t\n]+\t[^\t\n]+\t(PER|ORG|GPE)\b", re.MULTILINE)

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Gold:
    """Either documents or queries. A TAC query whose document could not be used has an empty text."""

    documents: Sequence[LabelledDocument] = ()
    queries: Sequence[LabelledQuery] = ()
    spans_given: bool = False
    """The task has no spotting, as in TAC."""
    types: Mapping[str, str] = field(default_factory=dict)
    """PER, ORG or GPE by document id, where a key says so."""

    def half(self, which: str) -> "Gold":
        """The records at "even" positions (the first, the third...) or at "odd" ones."""
        if which not in ("even", "odd"):
            raise InputError(f'a half is "even" or "odd", not {which!r}')
        first = int(which == "odd")
        return replace(self, documents=self.documents[first::2], queries=self.queries[first::2])


def read_gold(
    path: PathLike,
    *,
    documents: PathLike | None = None,
    queries: PathLike | None = None,
    freebase_ids: PathLike | None = None,
    encoding: str | None = None,
    on_error: OnError = InputOptions.on_error,
) -> Gold:
    """Read a gold file of any known format, told by its content.

    `documents` is the folder of texts for ERD's long track and for TAC; `queries` is the query file for ERD's short
    track and for a TAC key; `freebase_ids` is a table that turns Freebase ids into titles.
    """
    file, options = Path(path), InputOptions(encoding=encoding, on_error=on_error)
    gold = _read(file, Path(documents) if documents else None, Path(queries) if queries else None, options)
    if not gold.documents and not gold.queries:
        raise InputError(f"{file}: holds no labelled documents or queries")
    if freebase_ids:
        gold = _retitled(gold, {mid: title for title, mid in read_snapshot(freebase_ids, encoding) if mid})
    return gold


def _read(path: Path, folder: Path | None, queries: Path | None, options: InputOptions) -> Gold:
    encoding, on_error = options.encoding, options.on_error
    with open_bytes(path) as stream:
        start = opening(stream.peek(), encoding)
    # ERD's files are often named alike: X.gold.tsv beside X.queries.tsv or the folder X.
    stem = path.name.partition(".")[0]
    if is_nif(str(path), start):
        from linkwright.formats.nif import read_nif

        return Gold(read_nif(file_text(path, encoding), str(path), on_error))
    if is_tac_queries(start):
        return _tac_gold(path, None, _beside(folder, path, stem, "--documents"), options)
    if start.startswith(("{", "[", "PAR1")):
        return _own_gold(path, options)
    if _Y_ERD.search(start):
        return Gold(queries=erd.read_y_erd(path, encoding, on_error))
    if _TAC_KEY.search(start):
        queries = _beside(queries, path, f"{stem}.xml", "--queries")
        return _tac_gold(queries, path, _beside(folder, path, stem, "--documents"), options)
    if _LONG_TRACK.search(start):
        return Gold(erd.read_long_track(path, _beside(folder, path, stem, "--documents"), encoding, on_error))
    if _SHORT_TRACK.search(start):
        queries = _beside(queries, path, f"{stem}.queries.tsv", "--queries")
        texts = {str(query.id): query.text for query in Corpus([queries], replace(options, queries=True))}
        return Gold(queries=erd.read_short_track(path, texts, encoding, on_error))
    try:
        return _own_gold(path, options)
    except NoHeaderError as error:
        raise InputError(f"{error}. ERD's and TAC's files need tabs between their cells, and no quotes") from None


def _beside(named: Path | None, gold: Path, usual_name: str, option: str) -> Path:
    if named and not named.exists():
        raise InputError(f"{option}: {named} does not exist")
    if not named and not (usual_name and gold.with_name(usual_name).exists()):
        raise InputError(f"{gold}: does not hold the {option[2:]} themselves; say where they are with {option}")
    return named or gold.with_name(usual_name)


def _tac_gold(xml: Path, key_file: Path | None, folder: Path, options: InputOptions) -> Gold:
    with open_bytes(xml) as stream:
        queries = tac.read_queries(stream, str(xml), options.on_error)
    key = {query.id: tac.KeyEntry(tac.entity_or_nil(query.answer)) for query in queries if query.answer}
    if key_file:
        key = tac.read_key(key_file, options.encoding, options.on_error)
    elif not key:
        raise InputError(f"{xml}: these queries have no answers; evaluate their key, with --queries {xml}")
    asked = {query.id for query in queries}
    for name in sorted(asked ^ key.keys()):
        options.on_error(InputError(f"query {name}: " + ("has no answer" if name in asked else f"is not in {xml}")))
    answered = [query for query in queries if query.id in key]
    found = {d.id: d for d in tac.query_documents(answered, [folder], options.encoding, options.on_error)}
    documents = []
    for name in (query.id for query in answered):
        text, span = (found[name].text, found[name].spans[0]) if name in found else ("", (0, 0))
        documents.append(LabelledDocument(name, text, (Label(*span, key[name].entity),)))
    return Gold(documents, spans_given=True, types={name: entry.type for name, entry in key.items() if entry.type})


def _own_gold(path: Path, options: InputOptions) -> Gold:
    documents, queries, seen = [], [], set()
    columns = ("id", "mentions", "interpretations", "start", "end", "entity")
    reading = Reading(str(path), ["text"], columns, options.on_error)
    rows = read_rows(path, wanted=["text"], optional=columns, encoding=options.encoding, on_error=options.on_error)
    for line, cells in rows:
        key, text = cell_text(cells.get("id")) or str(line), cells.get("text")
        try:
            if not isinstance(text, str):
                raise ValueError('the record needs a "text"')
            if key in seen:
                raise ValueError(f"the id {key!r} is used twice")
            if "interpretations" in cells:
                queries.append(LabelledQuery(key, text, tuple(filter(None, _readings(cells["interpretations"])))))
            else:
                labels = (
                    Label(*checked_span(mention.get("start"), mention.get("end"), text), _entity(mention))
                    for mention in listed_mentions(cells)
                )
                documents.append(LabelledDocument(key, text, tuple(labels)))
            seen.add(key)
        except ValueError as cause:
            reading.report(line, str(cause))
    if documents and queries:
        raise InputError(f'{path}: mixes documents ("mentions") and queries ("interpretations"); split it in two')
    return Gold(documents, queries)


def _entity(mention: object) -> str | None:
    """An entity is an id or a title, null for NIL, or an object as `link` writes it."""
    if not isinstance(mention, Mapping) or "entity" not in mention:
        raise ValueError('each mention needs an "entity": an id, a title, or null')
    entity = mention["entity"]
    if isinstance(entity, Mapping):
        entity = entity.get("id") or entity.get("title") or []
    if isinstance(entity, list):
        raise ValueError('an "entity" must be one id or title, or null')
    return cell_text(entity).strip() or None


def _readings(interpretations: Any) -> Iterator[frozenset[str]]:
    for reading in interpretations if isinstance(interpretations, list) else [None]:
        if isinstance(reading, list):
            yield frozenset(filter(None, (_entity({"entity": entity}) for entity in reading)))
        elif isinstance(reading, Mapping):
            yield frozenset(filter(None, map(_entity, listed_mentions(reading))))
        else:
            raise ValueError('"interpretations" must be a list of lists of entities')


def _retitled(gold: Gold, titles: Mapping[str, str]) -> Gold:
    def retitled(label: Label) -> Label:
        return label._replace(entity=titles.get(label.entity or "", label.entity))

    return replace(
        gold,
        documents=[document._replace(labels=tuple(map(retitled, document.labels))) for document in gold.documents],
        queries=[
            query._replace(readings=tuple(frozenset(titles.get(e, e) for e in reading) for reading in query.readings))
            for query in gold.queries
        ],
    )

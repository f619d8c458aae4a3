"""The user's own table of entities."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import orjson

from linkwright.errors import InputError
from linkwright.sources.facts import Statement, fact_chunks
from linkwright.sources.records import Chunk, Fact, ReadOptions, Site
from linkwright.tabular.cells import cell_text
from linkwright.tabular.entities import EntityRow, Subjects, TableSource, entity_rows
from linkwright.tabular.streams import open_dump

_EXTRA_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS


class EntityTable:
    """A file or rows in Python. Its rows stay distinct from those of the `earlier` tables of the same build."""

    kind = "table"
    site: Site | None = None

    def __init__(self, source: TableSource, options: ReadOptions, earlier: Sequence["EntityTable"] = ()) -> None:
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        # Chunks must be the same on every pass, and a generator has only one.
        is_generator = isinstance(source, Iterator) and not hasattr(source, "readinto")
        self._source: TableSource = list(cast(Iterator[Any], source)) if is_generator else source
        self._options = options
        self._earlier = tuple(earlier)
        self._subjects: Subjects | None = None

    def chunks(self) -> Iterator[Chunk]:
        subjects = self._earlier_subjects()
        with ExitStack() as stack:
            source = self._source
            bytes_read: Callable[[], int] = int
            if self.path and self.path.is_file() and self.path.suffix == ".bz2":
                source, bytes_read = stack.enter_context(open_dump(self.path, self._options.jobs))
            elif self.path and self.path.is_file():
                source = stack.enter_context(self.path.open("rb"))
                bytes_read = source.tell
            yield from fact_chunks(self._facts(self._rows(source, subjects)), bytes_read)
        self._subjects = subjects

    def _rows(self, source: TableSource, subjects: Subjects) -> Iterator[EntityRow]:
        options, name = self._options, str(self.path) if self.path else None
        return entity_rows(source, columns=options.columns, encoding=options.encoding, subjects=subjects, name=name)

    def _earlier_subjects(self) -> Subjects:
        """Taken over from the table before, or gathered again where a resumed build has not read that."""
        if self._earlier and (subjects := self._earlier[-1]._subjects):
            self._earlier[-1]._subjects = None
            return subjects
        subjects = Subjects()
        for table in self._earlier:
            for _ in table._rows(table._source, subjects):
                pass
        return subjects

    def _facts(self, rows: Iterator[EntityRow]) -> Iterator[Statement]:
        row = None
        for row in rows:
            try:
                yield from row_facts(row)
            except orjson.JSONEncodeError as error:
                raise InputError(f"{self.path or 'the rows'}, line {row.line}: cannot be stored ({error})") from None
        if row is None:
            raise InputError(f"{self.path or 'the rows'}: there are no entities; a table needs a row with a name")


def row_facts(row: EntityRow) -> list[Statement]:
    subject = row.subject
    facts = [(subject, Fact.ENTITY, row.name)] if row.name else []
    if row.description:
        facts.append((subject, Fact.DESCRIPTION, row.description))
    if row.type:
        facts.append((subject, Fact.TYPE, row.type))
    if row.aliases:
        facts += [(subject, Fact.ALIAS, alias) for alias in row.aliases]
    if row.related:
        facts += [(subject, Fact.RELATED, other) for other in row.related]
    if row.categories:
        facts += [(subject, Fact.CATEGORY, category) for category in row.categories]
    if row.weight is not None:
        facts.append((subject, Fact.WEIGHT, cell_text(row.weight)))
    if row.url:
        facts.append((subject, Fact.URL, row.url))
    if row.wikidata:
        facts.append((subject, Fact.OUTSIDE_ID, f"wikidata:{row.wikidata}"))
    if row.freebase:
        facts.append((subject, Fact.OUTSIDE_ID, f"freebase:{row.freebase}"))
    if row.extra:
        facts.append((subject, Fact.EXTRA, extra_json(row.extra).decode()))
    return facts


def extra_json(extra: dict[str, Any]) -> bytes:
    return orjson.dumps(extra, cell_text, _EXTRA_OPTIONS)

"""Adds, corrects and removes entities and aliases in a built KB."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path

import orjson
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.indexing.additions import ADDITIONS, Addition, additions_text, read_additions
from linkwright.indexing.name_notes import name_notes, note
from linkwright.indexing.overlaying import seal_with_overlay
from linkwright.kb import store
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.sources.detect import as_list
from linkwright.sources.table import extra_json
from linkwright.tabular.entities import EntityRow, Subjects, TableSource, entity_rows
from linkwright.workflows.build import BuildReport
from linkwright.workflows.train import writable

_WAIT_SECONDS = 30  # enough for other additions to finish, but not for a build
_CELLS = [cell.name for cell in fields(Addition) if cell.name not in ("id", "corrects", "page", "extra")]


def add(
    tables: TableSource | Iterable[TableSource],
    kb: str | os.PathLike[str] | None,
    *,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> BuildReport:
    """Put the rows of tables on top of a KB: all of them, or none if one is bad.

    A row corrects the entity that has its id, or else makes a new one. The columns are those of `build`, with
    `remove` and `remove_aliases`. A Linker that is open already keeps the KB as it was.
    """
    folder, rows = writable(kb), _read(tables, encoding, columns)
    with store.writing(folder, wait=_WAIT_SECONDS):
        current = KnowledgeBase.open(folder)
        base = KnowledgeBase(current.generation, overlaid=False)
        kept = {addition.id: addition for addition in read_additions(folder)}
        with base.reading():
            changes = _identified(base, kept, rows)
            _refuse_doubles(current, kept, rows, changes)
            counts = _counts(changes, kept)
            for change in changes:
                kept[change.id] = kept.get(change.id, Addition(change.id)).then(change)
            draft = store.new_draft(folder, like=base.generation)
            notes = seal_with_overlay(base, list(kept.values()), draft) + _absent_aliases(current, changes)
            notes += _name_notes(draft, changes)
        # The rows first: if the process dies between the two, the next writer applies them.
        store.replace_file(folder / ADDITIONS, additions_text(kept.values()))
        store.publish(folder, draft)
    return BuildReport(folder, counts, notes)


def _read(
    tables: TableSource | Iterable[TableSource], encoding: str | None, columns: Mapping[str, str] | None
) -> list[tuple[str, EntityRow]]:
    """Each row, after where it stands."""
    rows, subjects = [], Subjects()
    for table in as_list(tables):
        source = Path(table).expanduser() if isinstance(table, str | os.PathLike) else table
        name = str(source) if isinstance(source, Path) else "the rows"
        found = entity_rows(source, columns=columns, encoding=encoding, changes=True, subjects=subjects, name=name)
        its_rows = [(f"{name}, line {row.line}", row) for row in found]
        if not its_rows:
            raise InputError(f"{name}: there is nothing to add; a table needs a row with a name or an id")
        rows += its_rows
    if not rows:
        raise InputError("there is nothing to add; give a table with a name or an id in each row")
    return rows


def _identified(
    base: KnowledgeBase, kept: Mapping[str, Addition], rows: Sequence[tuple[str, EntityRow]]
) -> list[Addition]:
    """The rows under their entities' own ids. A row that cannot be a new entity may spell a title as a wiki does."""
    subjects = [row.subject for _, row in rows]
    exact, loose = base.rows_of(subjects, exactly=True).tolist(), base.rows_of(subjects).tolist()
    changes = []
    for (place, row), exact_row, loose_row in zip(rows, exact, loose, strict=True):
        may_be_new = bool(row.name) and not row.remove
        found = exact_row if may_be_new else loose_row
        cells = {name: getattr(row, name) for name in _CELLS}
        try:
            change = Addition(row.subject, extra=orjson.loads(extra_json(row.extra)), **cells)
            additions_text([change])  # Python's strings may hold what UTF-8 cannot
        except orjson.JSONEncodeError as error:
            raise InputError(f"{place}: cannot be stored ({error})") from None
        is_own = row.subject in kept and not kept[row.subject].corrects
        if found >= 0 and not is_own:
            [entity] = base.entities([found])
            change.id, change.corrects, change.page = entity.id, True, entity.ids.get("page", "")
        elif not (may_be_new or is_own or (row.remove and row.subject in kept)):
            raise InputError(f"{place}: the KB has no entity with the id {row.subject!r}{_hint(base, row)}")
        changes.append(change)
    return changes


def _refuse_doubles(
    kb: KnowledgeBase, kept: Mapping[str, Addition], rows: Sequence[tuple[str, EntityRow]], changes: Sequence[Addition]
) -> None:
    """A row that has an entity's title and no id is most likely meant to correct it, and would double it."""
    for (place, row), change in zip(rows, changes, strict=True):
        is_new = row.subject == row.name and not (row.id or change.corrects or change.id in kept)
        for sense in kb.senses(row.name) if is_new else ():
            if sense.entity.title == row.name:
                raise InputError(
                    f"{place}: {row.name!r} is the name of the id {sense.entity.id!r}; "
                    'put that in an "id" column to change it, or a new id to add a namesake'
                )


def _hint(kb: KnowledgeBase, row: EntityRow) -> str:
    if senses := kb.senses(row.subject):
        return f"; that is a name of the id {senses[0].entity.id!r}"
    return "" if row.remove else "; a new one needs a name"


def _counts(changes: Sequence[Addition], kept: Mapping[str, Addition]) -> dict[str, int]:
    removed = sum(change.remove for change in changes)
    added = sum(not (change.remove or change.corrects or change.id in kept) for change in changes)
    return {"added": added, "changed": len(changes) - added - removed, "removed": removed}


def _absent_aliases(kb: KnowledgeBase, changes: Sequence[Addition]) -> list[str]:
    absent = [
        alias
        for change in changes
        for alias in change.remove_aliases
        if kb.rows_of([change.id])[0] not in kb.sense_rows(kb.names_of([alias])[0])["entity"]
    ]
    return note("aliases to remove that were not names of their entity", absent)


def _name_notes(draft: Path, changes: Sequence[Addition]) -> list[str]:
    names = [name for change in changes if not change.remove for name in (change.name, *change.aliases) if name]
    return name_notes(KnowledgeBase(draft).arrays, pa.array(names, pa.string()))

"""Step 2: which entities there are, and what the sources say of each. The queries are in joining.sql."""

from pathlib import Path

import duckdb

from linkwright.errors import InputError
from linkwright.indexing.name_notes import EXAMPLES, UNRESOLVED, note
from linkwright.indexing.workspace import Workspace, parts_in
from linkwright.kb import schema
from linkwright.sources.records import Fact

STEP = "Joining entities"
TEXTS = "texts.parquet"  # beside the pages: the texts and descriptions that came as facts


def join_entities(work: Workspace, rows_are_pages: bool) -> None:
    constants = {**vars(schema), **{fact.name: fact.value for fact in Fact}}
    statements = Path(__file__).with_suffix(".sql").read_text("utf-8").format(**constants).split(";\n")
    outputs = {name: work.scratch(f"{name}.parquet") for name in ("entity", "id", "label", "relation")}
    outputs["text"] = work.pages / TEXTS
    with work.database() as database:
        database.execute(f"set variable partial = {work.partial}; set variable rows_are_pages = {rows_are_pages}")
        for view, folder in (("stored_page", work.pages), ("fact", work.scratch("facts"))):
            database.read_parquet([_unglobbed(part) for part in parts_in(folder)]).create_view(view)
        for done, statement in enumerate(filter(str.strip, statements)):
            work.progress(STEP, done, len(statements) + len(outputs))
            database.execute(statement)
        for done, (name, path) in enumerate(outputs.items(), len(statements) + 1):
            database.table(f"{name}_out").write_parquet(str(path), compression="snappy")
            work.progress(STEP, done, len(statements) + len(outputs))
        for name, table in (("entities", "entity"), ("articles", "article"), ("redirects", "moved")):
            work.counts[name] = database.table(table).shape[0]
        work.notes += _notes(database, work.counts["articles"] > 0)
    if not 0 < work.counts["entities"] < schema.MAX_ROWS:
        limit = f"a KB holds 1 to {schema.MAX_ROWS - 1:,}"
        raise InputError(f"the sources give {work.counts['entities']:,} entities, and {limit}")


def _unglobbed(path: Path) -> str:
    """DuckDB takes every path as a pattern."""
    return "".join(f"[{character}]" if character in "[*?" else character for character in str(path))


def _notes(database: duckdb.DuckDBPyConnection, has_pages: bool) -> list[str]:
    queries = {
        "entries that name a wiki page which they could not join, and stand alone": (
            f"select title from subject where wants_page and not joins and {has_pages}"
        ),
        UNRESOLVED: "select distinct value from relation where other is null and kind = 'table'",
    }
    notes = []
    for finding, query in queries.items():
        found = database.sql(query)
        if count := found.shape[0]:
            notes += note(finding, [case for (case,) in found.order("1").limit(EXAMPLES).fetchall()], count)
    return notes

"""Tells a user which of their names several entities share, and which are common words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.arrays import ranges
from linkwright.indexing.columns import text_in
from linkwright.indexing.workspace import Workspace, parts_in, read_table
from linkwright.kb import schema
from linkwright.kb.files import arrays_so_far
from linkwright.kb.matcher import name_rows
from linkwright.sources.records import Fact
from linkwright.text.keys import IN_LOWER, IN_TITLE, IN_UPPER, MAX_WORDS, phrases
from linkwright.text.tokens import tokenize_text

UNRESOLVED = "values of `related` that are no id and no single row's name, and count only as context words"
EXAMPLES = 5


def note(finding: str, cases: Sequence[str], count: int | None = None) -> list[str]:
    """One line, or none if there are no cases."""
    count = len(cases) if count is None else count
    examples = ", ".join(f"{case!r:.80}" for case in cases[:EXAMPLES]) + ", …" * (count > EXAMPLES)
    return [f"{finding} ({count:,}): {examples}"] if count else []


def table_names(work: Workspace) -> pa.ChunkedArray:
    """The names and aliases in the user's tables."""
    names = []
    for part in parts_in(work.scratch("facts")):
        if read_table(part, ["kind"])["kind"][:1].to_pylist() == ["table"]:  # a part has one source
            facts = read_table(part, ["fact", "value"])
            names += facts["value"].filter(np.isin(facts["fact"], (Fact.ENTITY, Fact.ALIAS))).cast(pa.string()).chunks
    return pa.chunked_array(names, pa.string())


def note_table_names(work: Workspace) -> None:
    work.notes += name_notes(arrays_so_far(work.kb), table_names(work))


def name_notes(kb: schema.Arrays, names: pa.Array | pa.ChunkedArray) -> list[str]:
    """Names that only a wiki's pages have are left out, since the wiki's counts tell those apart."""
    tokens = tokenize_text(text_in(names), kb.characters)
    words = np.diff(tokens.bounds)
    keys = phrases(tokens.rows, tokens.bounds[:-1], tokens.bounds[1:])["key"]
    rows, firsts = np.unique(name_rows(kb, keys), return_index=True)
    found = kb.names[rows]
    senses = kb.senses[ranges(found["senses"].astype(np.int64), found["sense_count"])]
    owners, flags = np.repeat(np.arange(len(rows)), found["sense_count"]), kb.entities["flags"][senses["entity"]]
    labelled = (senses["sources"] & schema.BY_LABEL != 0) & (flags & schema.REMOVED == 0)
    own = np.bincount(owners, labelled & (flags & schema.ON_WIKI == 0), len(rows)) > 0
    shared = np.bincount(owners, labelled, len(rows)) > 1
    ordinary = found["seen"][:, IN_LOWER] - np.bincount(owners, senses["lower"], len(rows))
    common = ordinary > found["seen"][:, IN_TITLE] + found["seen"][:, IN_UPPER]
    findings = {
        "names that several entities have; `description`, `related` and `weight` tell them apart": firsts[own & shared],
        "names that are also common words, and need a capital or a telling context": firsts[own & common],
        f"names with no letter or digit, or over {MAX_WORDS} words, which are never found": np.flatnonzero(
            (words == 0) | (words > MAX_WORDS)
        ),
    }
    return [
        line
        for finding, at in findings.items()
        for line in note(finding, pc.take(names, np.sort(at)[:EXAMPLES]).to_pylist(), len(at))
    ]

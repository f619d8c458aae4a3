"""Trains the generic model, which KBs with too few links of their own use, and above all tables.

A table has imagined counts, a line of description and a few relations, and a model that has seen only a wiki misreads
those. So beside a wiki's own examples it learns from tables that are drawn from that wiki's entities.

    python benchmarks/generic_model.py WIKI_KB [--out src/linkwright/data/generic.npz]
"""

import argparse
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import linkwright
from linkwright.kb import schema, store
from linkwright.kb.files import save_arrays
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.learning.default import SCHEDULE, examples_from, held_out
from linkwright.learning.examples import Examples, joined
from linkwright.learning.fitting import fit
from linkwright.learning.labelling import NIL, Labelled
from linkwright.stages.scoring import GENERIC


class Style(NamedTuple):
    """How much a table's author wrote down. Each is a chance."""

    listed: float  # of an entity that the pages link
    aliased: float  # of a way in which they write it
    described: float
    related: float
    weighed: bool


STYLES = (
    Style(0.8, 0.5, 1.0, 0.8, False),
    Style(0.9, 0.6, 1.0, 0.9, True),
    Style(0.7, 0.3, 0.5, 0.3, False),
    Style(0.9, 0.5, 1.0, 0.6, False),
    Style(0.7, 0.4, 0.5, 0.3, True),
    Style(0.6, 0.2, 0.0, 0.0, False),
)
NAMESAKES = 2  # at most, for a name that has any
NAMESAKE_SHARE = 0.5
UNMENTIONED = 8_000  # rows that no page means, so that a name can also be a common word or someone else's
MOST_RELATED = 3


def part_of(pages: Labelled, part: int, parts: int) -> Labelled:
    count = len(pages.bounds) - 1
    bounds = pages.bounds[count * part // parts : count * (part + 1) // parts + 1]
    labels = pages.labels[(pages.labels["start"] >= bounds[0]) & (pages.labels["end"] <= bounds[-1])]
    for side in ("start", "end"):
        labels[side] -= bounds[0]
    return Labelled(pages.text[bounds[0] : bounds[-1]], bounds - bounds[0], labels)


def drawn_table(wiki: KnowledgeBase, pages: Labelled, style: Style, rng: random.Random) -> list[dict[str, Any]]:
    """Rows under their numbers in the wiki."""
    entities = wiki.arrays.entities
    proper = entities["proper"] >= schema.PROPER_FROM
    written = defaultdict(set)
    for start, end, row in pages.labels[pages.labels["linked"]][["start", "end", "entity"]].tolist():
        if proper[row]:
            written[row].add(pages.text[start:end])
    names = {row: sorted(its_names) for row, its_names in written.items() if rng.random() < style.listed}
    aliases = {row: [name for name in its_names if rng.random() < style.aliased] for row, its_names in names.items()}
    for row, its_names in names.items():
        if rng.random() < NAMESAKE_SHARE:
            senses = wiki.sense_rows(wiki.names_of(its_names[:1])[0])
            for other in senses["entity"][proper[senses["entity"]] & (senses["links"] > 0)][: NAMESAKES + 1].tolist():
                aliases.setdefault(other, its_names[:1] if rng.random() < style.aliased else [])
    known = np.flatnonzero(proper & (entities["links"] > 2) & (entities["title_words"] <= 2)).tolist()
    aliases = dict.fromkeys(rng.sample(known, min(UNMENTIONED, len(known))), []) | aliases
    rows = []
    for row, entity in zip(aliases, wiki.entities(list(aliases)), strict=True):
        name, _, kind = entity.title.removesuffix(")").partition(" (")
        start = int(entities[row]["lists"]) + int(entities[row]["title_words"]) + int(entities[row]["bracket_words"])
        items = wiki.arrays.lists[start : start + int(entities[row]["neighbours"])].tolist()
        items.sort(key=lambda item: -(item & schema.COUNT_MASK))
        related = [item >> schema.ITEM_SHIFT for item in items if item & schema.COUNT_MASK]
        related = [str(other) for other in related if other in aliases][: rng.randint(1, MOST_RELATED)]
        said = entity.description.removeprefix(name).split()[: rng.randint(4, 16)]
        rows.append(
            {
                "id": str(row),
                "name": name or entity.title,
                "aliases": [alias for alias in aliases[row] if alias != name and not alias.islower()],
                "type": entity.type,
                "description": " ".join([kind, *said]) if rng.random() < style.described else "",
                "related": related if rng.random() < style.related else [],
                "weight": int(entities[row]["links"]) + 1 if style.weighed else None,
            }
        )
    return rows


def table_examples(wiki: KnowledgeBase, pages: Labelled, seed: int) -> Iterator[Examples]:
    """A table for each part of the pages. A mention of an entity that its table lacks is NIL."""
    for number, style in enumerate(STYLES):
        part = part_of(pages, number, len(STYLES))
        rows = drawn_table(wiki, part, style, random.Random(seed + number))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            table = KnowledgeBase.open(linkwright.build(rows, Path(scratch) / "kb", language=wiki.language).path)
            meant = part.labels["entity"] >= 0
            ids = [str(row) for row in part.labels["entity"][meant].tolist()]
            part.labels["entity"][meant] = np.maximum(table.rows_of(ids, exactly=True), NIL)
            examples = examples_from(table, part, seed + number)
        yield examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kb", type=Path, help="a KB of an English wiki, with its parsed pages")
    parser.add_argument("--out", type=Path, default=GENERIC)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sample = held_out(store.current_generation(options.kb), options.seed)
    if sample is None:
        parser.error("this KB has no pages with links")
    examples = joined([examples_from(*sample, options.seed), *table_examples(*sample, options.seed)])
    save_arrays(options.out, fit(examples, SCHEDULE, options.seed).arrays())


if __name__ == "__main__":
    main()

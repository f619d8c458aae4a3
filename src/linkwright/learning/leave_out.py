"""A view of a KB as it would be without some of its pages, so that examples from them meet no count of their own."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.indexing.bags import Bags, gathered_items, take_off
from linkwright.indexing.columns import PAGE_COLUMNS, Pages
from linkwright.indexing.occurrences import add_sightings, link_bags, scan
from linkwright.indexing.workspace import parts_in, read_table
from linkwright.kb import schema, store
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.matcher import name_rows
from linkwright.kernels import Array, tight_kernel
from linkwright.text.keys import IN_LOWER, IN_UPPER, phrases
from linkwright.text.tokens import tokenize

_MOST_PARTS = 60  # are read, however large the wiki
_LEAST_PROSE = 200  # characters, for a page to be sampled
# Text outside a wiki names many who are too obscure for it, so some obscure entities are taken out whole.
_OBSCURE_LINKS, _WITHHELD_SHARE = 3, 0.2


def sample_pages(generation: Path, articles: int, most_pages: int, most_share: float, fold: int) -> pa.Table | None:
    """No two folds share a page."""
    parts = parts_in(generation / store.PAGES)[1:]
    if not parts or not articles:
        return None
    random = np.random.default_rng(0)
    chosen = [parts[at] for at in sorted(random.permutation(len(parts))[:_MOST_PARTS])]
    share = min(most_pages / articles * len(parts) / len(chosen), most_share)
    tables = []
    for part in chosen:
        table = read_table(part, PAGE_COLUMNS)
        has_prose = np.asarray(pc.fill_null(table["prose_end"], 0)) >= _LEAST_PROSE
        tables.append(table.filter(has_prose & (random.random(len(table)) // share == fold)))
    return pa.concat_tables(tables)


def leave_out(view: KnowledgeBase, pages: Pages, seed: int) -> None:
    """Change a KB that is open for this alone. Its files stay as they are."""
    kb = view.arrays
    scanned = scan(kb, pages, kb.entities["links"].copy())
    add_sightings(kb.names, np.zeros(len(kb.names), np.int64), scanned.sightings, -1)
    neighbours = kb.entities["lists"] + kb.entities["title_words"] + kb.entities["bracket_words"]
    _take_off(kb, link_bags(scanned.links), neighbours, "neighbours")
    _take_off(kb, scanned.words, neighbours + kb.entities["neighbours"], "telling_words")

    anchors = tokenize(pages.text.chars, pages.link_starts, pages.link_ends, kb.characters)
    spelt = phrases(anchors.rows, anchors.bounds[:-1], anchors.bounds[1:])
    names = name_rows(kb, spelt["key"])
    _unlink(kb, names, spelt["form"].copy(), pages.link_entities)

    linked = np.unique(pages.link_entities)
    rows = kb.entities[linked]
    luck = np.random.default_rng(seed).random(len(linked))
    only_linked = rows["flags"] & (schema.HAS_PAGE | schema.HAS_ROW) == 0
    gone = np.zeros(len(kb.entities), np.bool_)
    gone[linked] = (only_linked & (rows["links"] <= 0)) | ((rows["links"] <= _OBSCURE_LINKS) & (luck < _WITHHELD_SHARE))
    # A page's entity stays, but as one that has no page.
    subjects = pages.entities[pages.entities >= 0]
    kb.entities["flags"][subjects] &= ~np.uint8(schema.HAS_PAGE)
    is_subject = np.zeros(len(kb.entities), np.bool_)
    is_subject[subjects] = True
    _drop_senses(kb, gone, is_subject)


def _take_off(kb: schema.Arrays, bags: Bags, starts: Array, column: str) -> None:
    gathered, bounds = gathered_items(bags, len(kb.entities))
    tallies = np.zeros(max(len(kb.entities), len(kb.names)), np.int32)
    lengths = kb.entities[column].copy()
    take_off(kb.lists, starts, lengths, gathered, bounds, column == "neighbours", tallies)
    close_gaps(kb, np.flatnonzero(np.diff(bounds)))


@tight_kernel
def close_gaps(kb: schema.Arrays, owners: Array) -> None:
    """Shorten the lists, since their lengths are evidence too."""
    for owner in owners:
        entity = kb.entities[owner]
        start = kept = schema.neighbours_start(entity)
        words, neighbours = start + entity["neighbours"], 0
        for at in range(start, words + entity["telling_words"]):
            if kb.lists[at] & (schema.OWN_PAGE | schema.COUNT_MASK):
                kb.lists[kept] = kb.lists[at]
                kept, neighbours = kept + 1, neighbours + (at < words)
        entity["neighbours"], entity["telling_words"] = neighbours, kept - start - neighbours


@tight_kernel
def _unlink(kb: schema.Arrays, names: Array, forms: Array, entities: Array) -> None:
    for link in range(len(names)):
        name = kb.names[names[link]]
        for at in range(name["senses"], name["senses"] + name["sense_count"]):
            sense = kb.senses[at]
            if sense["entity"] == entities[link] and sense["links"] > 0:
                kb.entities[entities[link]]["links"] -= 1
                sense["links"] -= 1
                sense["lower"] -= forms[link] == IN_LOWER and sense["lower"] > 0
                sense["upper"] -= forms[link] == IN_UPPER and sense["upper"] > 0
                if sense["links"] == 0:
                    sense["sources"] &= ~schema.BY_ANCHOR


@tight_kernel
def _drop_senses(kb: schema.Arrays, gone: Array, is_subject: Array) -> None:
    for name in kb.names:
        kept = start = np.int64(name["senses"])
        for at in range(start, start + name["sense_count"]):
            if is_subject[kb.senses[at]["entity"]]:
                kb.senses[at]["sources"] &= ~schema.BY_BOLD
            if kb.senses[at]["sources"] and not gone[kb.senses[at]["entity"]]:
                if kept < at:  # a write copies the page, so none is made without need
                    kb.senses[kept] = kb.senses[at]
                kept += 1
        if kept - start < name["sense_count"]:
            name["sense_count"] = kept - start

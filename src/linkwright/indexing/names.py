"""Step 4: the table of names and their senses."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.arrays import bounds_of, distinct
from linkwright.indexing.buckets import BUCKETS, Buckets, bucket_of
from linkwright.indexing.columns import PAGE_COLUMNS, pages_in, text_in
from linkwright.indexing.entities import ROLES, ROWS
from linkwright.indexing.labels import PAIRING, Labels, anchor_labels, written_labels
from linkwright.indexing.senses import names_of
from linkwright.indexing.title_types import Roles
from linkwright.indexing.vocabulary import Vocabulary, flag_words, vocabulary
from linkwright.indexing.workspace import BATCH_ROWS, Workspace, batches_of, parts_in, read_arrays, read_table
from linkwright.kb import schema, slots
from linkwright.kb.files import arrays_so_far, save_array
from linkwright.kernels import Array
from linkwright.parallel import in_order

STEP, RANKING = "Gathering names", "Ranking senses"
NAMES, SENSES = "names.bin", "senses.bin"  # in the scratch folder, before the counts of the next step
_LABELS, _UNRANKED, _PREFIXES = "labels", "unranked.bin", "prefixes.bin"


class _Range(NamedTuple):
    """The names and words in a range of keys."""

    keys: Array
    rarity: Array
    names: Array
    senses: Array
    prefixes: Array
    slots: int


def gather_names(work: Workspace) -> None:
    kb, types = arrays_so_far(work.kb), next(read_arrays(work.scratch(ROWS)))["type"].copy()
    words = vocabulary(work, kb)
    keys, rarity, slot_count = _store_ranges(work, _ranges(work, kb, types, words))
    shutil.rmtree(work.scratch(_LABELS))
    # The most used come first, for the processor's caches. Row 0 is the unknown word.
    by_use, numbers = np.argsort(rarity, kind="stable"), np.arange(1, len(keys) + 1, dtype=np.int32)
    table, rows = slots.empty_slots(slot_count), np.empty_like(numbers)
    slots.insert(table, keys[by_use], numbers)  # so that they get their own slot, with no search
    rows[by_use] = numbers
    del keys, by_use, numbers
    for prefixes in _stored(work.scratch(_PREFIXES), np.dtype(np.uint64)):
        slots.insert(table, prefixes, np.full(len(prefixes), slots.LONGER, np.int32))
    save_array(work.kb, "name_slots", table)
    names = np.zeros(len(rows) + 1, schema.NAME)
    for number, unranked in enumerate(_stored(work.scratch(_UNRANKED), schema.NAME)):
        names.put(rows[number * BATCH_ROWS :][:BATCH_ROWS], unranked)
    flag_words(
        kb._replace(name_slots=table, names=names),
        words,
        Roles(*read_arrays(work.scratch(ROLES))),
        work.site["language"],
    )
    work.scratch(NAMES).write_bytes(names.data)


def _ranges(work: Workspace, kb: schema.Arrays, types: Array, words: Vocabulary) -> Iterator[_Range]:
    kinds = zip(Labels._fields, (PAIRING, np.uint64, np.uint64), strict=True)
    stores = [Buckets(work.scratch(f"{_LABELS}/{name}"), dtype) for name, dtype in kinds]
    for labels in _all_labels(work, kb, types):
        for store, rows in zip(stores, labels, strict=True):
            store.add(rows)
    readers, word_bounds = (
        [store.reader() for store in stores],
        bounds_of(np.bincount(bucket_of(words.keys), minlength=BUCKETS)),
    )

    def range_of(buckets: range) -> _Range:
        labels = Labels(*(read(buckets) for read in readers))
        named, prefixes = names_of(labels.pairings, work.counts["entities"]), distinct(labels.prefixes)
        here = slice(word_bounds[buckets.start], word_bounds[buckets.stop])
        keys = distinct(np.concatenate((named.keys, labels.words, words.keys[here])))
        names, uses, at = np.zeros(len(keys), schema.NAME), np.zeros(len(keys), np.int64), keys.searchsorted(named.keys)
        names.put(at, named.names)
        uses[at] = named.uses
        uses[keys.searchsorted(words.keys[here])] += words.counts[here]
        slot_count = len(distinct(np.concatenate((keys, prefixes))))
        return _Range(keys, -np.log2(uses + 1).astype(np.int8), names, named.senses, prefixes, slot_count)

    width = max(BUCKETS * BATCH_ROWS // max(stores[0].rows, 1), 1)
    return work.each(RANKING, range_of, [range(BUCKETS)[at : at + width] for at in range(0, BUCKETS, width)])


def _store_ranges(work: Workspace, ranges: Iterator[_Range]) -> tuple[Array, Array, int]:
    keys, rarity, slot_count, work.counts["names"] = [], [], 0, 0
    with (
        work.scratch(SENSES).open("wb") as senses,
        work.scratch(_UNRANKED).open("wb") as names,
        work.scratch(_PREFIXES).open("wb") as prefixes,
    ):
        for some in ranges:
            named = some.names["sense_count"] > 0
            some.names["senses"][named] += senses.tell() // schema.SENSE.itemsize
            senses.write(some.senses.data)
            names.write(some.names.data)
            prefixes.write(some.prefixes.data)
            keys.append(some.keys)
            rarity.append(some.rarity)
            slot_count += some.slots
            work.counts["names"] += int(named.sum())
    return np.concatenate(keys), np.concatenate(rarity), slot_count


def _stored(path: Path, dtype: np.dtype[np.generic]) -> Iterator[Array]:
    with path.open("rb") as file:
        while len(rows := np.fromfile(file, dtype, BATCH_ROWS)):
            yield rows


def _all_labels(work: Workspace, kb: schema.Arrays, types: Array) -> Iterator[Labels]:
    def of_titles(item: tuple[int, pa.RecordBatch]) -> Labels:
        rows = item[0] + np.arange(len(item[1]), dtype=np.int32)
        return written_labels(
            text_in(item[1]["title"]), rows, np.full(len(rows), schema.BY_TITLE), types[rows], kb.characters
        )

    def of_others(batch: pa.RecordBatch) -> Labels:
        rows = np.asarray(batch["row"])
        return written_labels(text_in(batch["text"]), rows, np.asarray(batch["source"]), types[rows], kb.characters)

    def of_anchors(part: Path) -> Labels:
        pages = pages_in(read_table(part, PAGE_COLUMNS), kb)
        return anchor_labels(pages.text.chars, pages.link_starts, pages.link_ends, pages.link_entities, kb.characters)

    def numbered_titles() -> Iterator[tuple[int, pa.RecordBatch]]:
        done = 0
        for batch in batches_of(work.scratch("entity.parquet"), ["title"]):
            yield done, batch
            done += len(batch)

    yield from in_order(of_titles, numbered_titles(), work.jobs)
    yield from in_order(of_others, batches_of(work.scratch("label.parquet")), work.jobs)
    yield from work.each(STEP, of_anchors, parts_in(work.pages)[1:])

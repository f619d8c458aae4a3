"""Step 4: the table of names and their senses."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from linkwright.arrays import bounds_of
from linkwright.indexing.columns import PAGE_COLUMNS, pages_in, text_in
from linkwright.indexing.entities import ROWS
from linkwright.indexing.labels import Labels, anchor_labels, written_labels
from linkwright.indexing.vocabulary import flag_words, vocabulary
from linkwright.indexing.workspace import BATCH_ROWS, Workspace, batches_of, parts_in, read_table
from linkwright.kb import schema, slots
from linkwright.kb.files import arrays_so_far, load_arrays, save_array
from linkwright.kernels import Array
from linkwright.parallel import in_order
from linkwright.text.keys import IN_LOWER, IN_TITLE, IN_UPPER

STEP = "Gathering names"
NAMES, SENSES = "names.npy", "senses.bin"  # in the scratch folder, before the counts of the next step

_SENSES = f"""
create table sense as
select key, entity, bit_or(source)::utinyint as sources, bit_or(joints)::utinyint as joints, count(*) as uses,
    count_if(source = {schema.BY_ANCHOR})::int as links,
    count_if(source = {schema.BY_ANCHOR} and form = {IN_LOWER})::int as lower,
    least(count_if(source = {schema.BY_ANCHOR} and form = {IN_UPPER}), 65535)::usmallint as upper,
    coalesce(min(source::int * 4 + form) filter (source <> {schema.BY_ANCHOR}) % 4, {IN_TITLE})::utinyint as form,
    max(tail) as tail, count_if(tail <> 0) as tailed, count_if(possessive) as possessive
from pairing group by key, entity;
drop table pairing
"""
# A title counts as a few links, so that the cap on senses does not cut it.
_ORDERED_SENSES = f"""
select * from sense order by key,
    links + if(sources & {schema.BY_TITLE} <> 0, 4, if(sources & {schema.BY_LABEL} <> 0, 0.5, 0)) desc, entity
"""
_NAME_PARTS = np.dtype([("key", np.uint64), ("uses", np.int64), ("row", schema.NAME)])


def gather_names(work: Workspace) -> None:
    kb, entities = arrays_so_far(work.kb), load_arrays(work.scratch(ROWS))
    words = vocabulary(work, kb)
    with work.database() as database:
        for number, labels in enumerate(_all_labels(work, kb, entities["rows"]["type"])):
            _append(
                database, "pairing", {name: labels.pairings[name] for name in labels.pairings.dtype.names or ()}, number
            )
            _append(database, "prefix", {"key": labels.prefixes}, number)
            _append(database, "word", {"key": labels.words}, number)
        database.execute(_SENSES)
        with work.scratch(SENSES).open("wb") as file:
            parts = []
            for columns in _whole_names(database.sql(_ORDERED_SENSES).to_arrow_reader(BATCH_ROWS)):
                names, senses = _names_of(columns, file.tell() // schema.SENSE.itemsize)
                file.write(senses.data)
                parts.append(names)
        prefixes, named_words = (
            database.sql(f"select distinct key from {table}").fetchnumpy()["key"] for table in ("prefix", "word")
        )
    named = np.concatenate([np.zeros(0, _NAME_PARTS), *parts])
    work.counts["names"] = len(named)
    bare_words = _absent(np.union1d(named_words, words.keys), named["key"])
    keys, uses = (
        np.concatenate((named["key"], bare_words)),
        np.concatenate((named["uses"], np.zeros(len(bare_words), int))),
    )
    by_key = np.argsort(keys, kind="stable")
    uses[by_key[np.searchsorted(keys, words.keys, sorter=by_key)]] += words.counts
    # The most used come first, for the processor's caches. Row 0 is the unknown word.
    rows = np.empty(len(keys), np.int32)
    rows[np.argsort(-np.log2(uses + 1).astype(np.int8), kind="stable")] = np.arange(1, len(keys) + 1)
    names = np.zeros(len(keys) + 1, schema.NAME)
    names[rows[: len(named)]] = named["row"]
    prefixes = np.sort(prefixes)
    table = slots.empty_slots(len(keys) + len(_absent(prefixes, keys[by_key])))
    by_use = np.argsort(rows)
    slots.insert(table, keys[by_use], rows[by_use])  # so that they get their own slot, with no search
    slots.insert(table, prefixes, np.full(len(prefixes), slots.LONGER, np.int32))
    save_array(work.kb, "name_slots", table)
    flag_words(kb._replace(name_slots=table, names=names), words, entities, work.site["language"])
    np.save(work.scratch(NAMES), names)


def _absent(keys: Array, sorted_keys: Array) -> Array:
    at = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return keys[sorted_keys[at] != keys] if len(sorted_keys) else keys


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


def _append(database: duckdb.DuckDBPyConnection, table: str, columns: dict[str, Array], number: int) -> None:
    rows = database.from_arrow(pa.table({name: np.ascontiguousarray(column) for name, column in columns.items()}))
    (rows.insert_into if number else rows.create)(table)


def _whole_names(batches: pa.RecordBatchReader) -> Iterator[dict[str, Array]]:
    """The batches, cut again so that no name's senses are split."""
    rest: dict[str, Array] = {}
    for batch in batches:
        columns = {
            name: np.asarray(batch[name].cast(pa.int64()) if name != "key" else batch[name])
            for name in batch.schema.names
        }
        columns = {name: np.concatenate((rest[name], column)) if rest else column for name, column in columns.items()}
        cut = int(np.searchsorted(columns["key"], columns["key"][-1]))
        rest = {name: column[cut:] for name, column in columns.items()}
        if cut:
            yield {name: column[:cut] for name, column in columns.items()}
    if rest:
        yield rest


def _names_of(columns: dict[str, Array], senses_before: int) -> tuple[Array, Array]:
    keys = columns["key"]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    lengths = np.diff(np.append(starts, len(keys)))
    kept = np.arange(len(keys)) - np.repeat(starts, lengths) < schema.MAX_SENSES
    senses = np.zeros(kept.sum(), schema.SENSE)
    for name in schema.SENSE.names or ():
        senses[name] = columns[name][kept]
    names = np.zeros(len(starts), _NAME_PARTS)
    uses, tailed, possessive = (np.add.reduceat(columns[name], starts) for name in ("uses", "tailed", "possessive"))
    names["key"], names["uses"], row = keys[starts], uses, names["row"]
    row["sense_count"] = np.minimum(lengths, schema.MAX_SENSES)
    row["senses"] = senses_before + bounds_of(row["sense_count"])[:-1]
    row["joints"] = np.bitwise_or.reduceat(columns["joints"], starts)
    row["tail"] = np.where(2 * tailed > uses, np.maximum.reduceat(columns["tail"], starts), 0)
    # "Ford's" is a name only if it is a title, or is linked so more often than "Fords".
    labelled = np.logical_or.reduceat(
        (columns["possessive"] > 0) & (columns["sources"] & ~schema.BY_ANCHOR != 0), starts
    )
    row["flags"] = np.where((2 * possessive > uses) & labelled, schema.ENDS_POSSESSIVE, 0)
    return names, senses

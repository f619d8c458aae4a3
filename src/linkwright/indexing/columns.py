"""Arrow columns as the arrays that kernels take, with no Python object for each string."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.arrays import bounds_of
from linkwright.kb import slots
from linkwright.kb.records import Pieces
from linkwright.kb.schema import Arrays
from linkwright.kernels import Array
from linkwright.text.tokens import Text, code_points

PAGE_COLUMNS = ("title", "disambiguation", "text", "prose_end", "link_starts", "link_ends", "link_targets")


class Pages(NamedTuple):
    """Articles, with their links to entities. Offsets are into `text.chars`."""

    text: Text
    prose_ends: Array
    entities: Array
    link_pages: Array
    link_starts: Array
    link_ends: Array
    link_entities: Array


def utf8_of(strings: pa.Array | pa.ChunkedArray) -> Pieces:
    column = pc.fill_null(strings, "").cast(pa.large_string())
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if not len(column):
        return Pieces(np.zeros(0, np.uint8), np.zeros(1, np.int64))
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int64)[column.offset :][: len(column) + 1]
    return Pieces(np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]].copy(), bounds - bounds[0])


def text_in(strings: pa.Array | pa.ChunkedArray) -> Text:
    lengths = pc.fill_null(pc.utf8_length(strings), 0)
    return Text(code_points(str(utf8_of(strings).utf8.data, "utf-8")), bounds_of(np.asarray(lengths)))


def entities_titled(kb: Arrays, titles: pa.Array | pa.ChunkedArray) -> Array:
    """The entity that each wiki title leads to, or -1."""
    return slots.find_all(kb.id_slots, kb.added_id_slots, slots.id_keys(*utf8_of(titles), slots.AS_TITLE)) - 1


def pages_in(table: pa.Table, kb: Arrays) -> Pages:
    """The articles of a stored part."""
    wanted = pc.and_(
        pc.invert(pc.fill_null(table["disambiguation"], False)), pc.greater(pc.binary_length(table["text"]), 0)
    )
    table = table.filter(wanted)
    text = text_in(table["text"])
    targets = entities_titled(kb, pc.list_flatten(table["link_targets"]))
    known = targets >= 0
    pages = np.asarray(pc.list_parent_indices(table["link_targets"]))[known]
    starts, ends = (np.asarray(pc.list_flatten(table[side]))[known] + text.bounds[pages] for side in PAGE_COLUMNS[4:6])
    prose_ends = text.bounds[:-1] + np.asarray(table["prose_end"])
    return Pages(text, prose_ends, entities_titled(kb, table["title"]), pages, starts, ends, targets[known])

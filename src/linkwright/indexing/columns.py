"""Arrow columns as the arrays that kernels take, with no Python object for each string."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.kb import slots
from linkwright.kb.records import Pieces
from linkwright.kb.schema import Arrays
from linkwright.kernels import Array, tight_kernel
from linkwright.text.tokens import Text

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
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if not len(column):
        return Pieces(np.zeros(0, np.uint8), np.zeros(1, np.int64))
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int64)[column.offset :][: len(column) + 1]
    utf8 = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return Pieces(np.require(utf8, requirements="W"), bounds - bounds[0])  # kernels compile again for a read-only one


def text_in(strings: pa.Array | pa.ChunkedArray, rows: Array | None = None) -> Text:
    utf8, rows = utf8_of(strings), np.arange(len(strings)) if rows is None else rows
    chars, bounds = np.empty(len(utf8.utf8), np.int32), np.zeros(len(rows) + 1, np.int64)
    _decode(utf8, rows, chars, bounds)
    return Text(chars[: bounds[-1]], bounds)


@tight_kernel
def _decode(pieces: Pieces, rows: Array, chars: Array, bounds: Array) -> None:
    """Arrow's strings are valid UTF-8. Going through a `str` is slower, and holds the GIL."""
    count = 0
    for text in range(len(bounds) - 1):
        code = 0
        for byte in pieces.utf8[pieces.bounds[rows[text]] : pieces.bounds[rows[text] + 1]]:
            if byte < 0x80:
                chars[count] = byte
                count += 1
            elif byte < 0xC0:
                chars[count - 1] = code = code << 6 | byte & 0x3F
            else:
                code = byte & (0x1F if byte < 0xE0 else 0x0F if byte < 0xF0 else 0x07)
                count += 1
        bounds[text + 1] = count


def entities_titled(kb: Arrays, titles: pa.Array | pa.ChunkedArray) -> Array:
    """The entity that each wiki title leads to, or -1."""
    return slots.find_all(kb.id_slots, kb.added_id_slots, slots.id_keys(*utf8_of(titles), slots.AS_TITLE)) - 1


def pages_in(table: pa.Table, kb: Arrays) -> Pages:
    """The articles of a stored part."""
    wanted = pc.and_(
        pc.invert(pc.fill_null(table["disambiguation"], False)), pc.greater(pc.binary_length(table["text"]), 0)
    )
    text = text_in(table["text"], np.flatnonzero(pc.fill_null(wanted, False)))
    table = table.drop_columns("text").filter(wanted)
    targets = entities_titled(kb, pc.list_flatten(table["link_targets"]))
    known = targets >= 0
    pages = np.asarray(pc.list_parent_indices(table["link_targets"]))[known]
    starts, ends = (np.asarray(pc.list_flatten(table[side]))[known] + text.bounds[pages] for side in PAGE_COLUMNS[4:6])
    prose_ends = text.bounds[:-1] + np.asarray(table["prose_end"])
    return Pages(text, prose_ends, entities_titled(kb, table["title"]), pages, starts, ends, targets[known])

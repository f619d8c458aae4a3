"""Mentions as an Arrow table, with no Python object for each."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.json

from linkwright.answers.json_lines import four_decimals
from linkwright.arrays import bounds_of, ranges
from linkwright.kb.records import Pieces
from linkwright.kernels import Array
from linkwright.stages.batch import Batch

_ENTITY_COLUMNS = {"entity_id": "id", "title": "title", "type": "type", "url": "url", "description": "description"}
_ENTITY_SCHEMA = pa.schema([(name, pa.string()) for name in _ENTITY_COLUMNS.values()])


def mention_table(batch: Batch, entities_json: Callable[[Array], Pieces], nil_ids: Mapping[int, str]) -> pa.Table:
    links = batch.links
    offsets = batch.text.bounds[links["document"]]
    distinct, places = np.unique(np.maximum(links["entity"], 0), return_inverse=True)
    entities = _parsed(entities_json(distinct)).take(pa.array(places, mask=links["entity"] < 0))
    labels = pa.array([nil_ids.get(at) for at in range(len(links))], pa.string()) if nil_ids else None
    return pa.table(
        {
            "document": links["document"].astype(np.int64),
            "start": links["start"] - offsets,
            "end": links["end"] - offsets,
            "text": _slices(batch.text.chars, links["start"], links["end"]),
            **{column: entities[name] for column, name in _ENTITY_COLUMNS.items()},
            "score": four_decimals(links["score"]),
            "nil_id": pa.nulls(len(links), pa.string()) if labels is None else labels,
        }
    )


def _parsed(entities: Pieces) -> pa.Table:
    if not len(entities.utf8):
        return _ENTITY_SCHEMA.empty_table()
    try:
        return pyarrow.json.read_json(
            pa.BufferReader(pa.py_buffer(entities.utf8)),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(entities.utf8) + 1),
            pyarrow.json.ParseOptions(explicit_schema=_ENTITY_SCHEMA, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid as error:
        raise IndexError("a record is not JSON") from error  # which is reported as damage to the KB


def _slices(chars: Array, starts: Array, ends: Array) -> pa.Array:
    codes = chars[ranges(starts, ends - starts)]
    codes[(codes >= 0xD800) & (codes < 0xE000)] = 0xFFFD  # Arrow holds no lone surrogate
    widths = 1 + np.searchsorted([0x80, 0x800, 0x10000], codes, "right")
    offsets = bounds_of(widths)[bounds_of(ends - starts)].astype(np.int32)
    utf8 = str(codes.data, "utf-32-le").encode()
    return pa.StringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(utf8))

"""An entity's record, and the JSON that is made from it.

A record is fields of JSON text, each ended by FIELD_END: id, title, url, type and description without their quotes,
then the members of `ids`, of `extra` and of its categories. An empty title, url or type follows from the rest.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import orjson

from linkwright.arrays import bounds_of, filled
from linkwright.kb.schema import ON_WIKI, Arrays
from linkwright.kernels import Array, copy_items, helper, prefetch, tight_kernel
from linkwright.results import TYPES

FIELD_END = 0x1F  # JSON text never holds a control character
FIELDS = 8
_ID, _TITLE, _URL, _TYPE, _DESCRIPTION, _IDS, _EXTRA, _CATEGORIES = range(FIELDS)
_PIECES = ['{"id":"', '","title":"', '","url":', 'null,"type":"', '","type":"', '","description":"', '","ids":{']
_PIECES += ['},"extra":{', "}}", '"']
_OPEN, _TO_TITLE, _TO_URL, _NO_URL, _TO_TYPE, _TO_DESCRIPTION, _TO_IDS, _TO_EXTRA, _CLOSE, _QUOTE = range(10)
_ARTICLE_URL, _FIRST_TYPE = 10, 11
_BLANK, _UNDERSCORE = ord(" "), ord("_")
_AHEAD = 8
_USUAL_BYTES = 400  # of an entity's JSON, as a first guess


class Pieces(NamedTuple):
    """Byte strings end to end."""

    utf8: Array
    bounds: Array

    def split(self) -> list[bytes]:
        whole, bounds = self.utf8.tobytes(), self.bounds.tolist()
        return [whole[start:end] for start, end in pairwise(bounds)]


def pieces_of(texts: Sequence[str]) -> Pieces:
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    return Pieces(np.frombuffer(bytearray().join(encoded), np.uint8), bounds_of([len(piece) for piece in encoded]))


# Each ASCII character as it stands in a JSON string.
ESCAPES = pieces_of([orjson.dumps(chr(code)).decode()[1:-1] for code in range(128)])


def json_pieces(article_url: str) -> Pieces:
    return pieces_of([*_PIECES, orjson.dumps(article_url).decode()[:-1] if article_url else "", *TYPES])


def record_of(
    texts: Sequence[str], ids: Mapping[str, str], extra: Mapping[str, Any], categories: Sequence[str]
) -> bytes:
    """A record from its five texts and the rest."""
    return b"".join(orjson.dumps(field)[1:-1] + bytes([FIELD_END]) for field in (*texts, ids, extra, categories))


def categories_of(kb: Arrays, entity: int) -> list[str]:
    start, length = int(kb.entities[entity]["record"]), 1024
    while len(fields := kb.records[start : start + length].tobytes().split(bytes([FIELD_END]))) <= FIELDS:
        if start + length > len(kb.records):
            raise IndexError("a record has no end")
        length *= 8
    categories: list[str] = orjson.loads(b"[" + fields[_CATEGORIES] + b"]")
    return categories


def entities_json(kb: Arrays, pieces: Pieces, entities: Array) -> Pieces:
    """Each entity's JSON object."""
    bounds = np.empty(len(entities) + 1, np.int64)
    utf8 = filled(np.uint8, _USUAL_BYTES * len(entities), lambda out: _render(kb, pieces, entities, out, bounds))
    return Pieces(utf8, bounds)


@helper
def put(out: Array, at: int, source: Array, start: int, end: int) -> int:
    """Copy bytes if there is room, and move on in any case."""
    if not 0 <= start <= end <= len(source):
        raise IndexError("a record lies outside its file")
    if at + end - start <= len(out):
        copy_items(out, at, source, start, end - start)
    return at + end - start


@helper
def put_piece(out: Array, at: int, pieces: Pieces, piece: int) -> int:
    return put(out, at, pieces.utf8, pieces.bounds[piece], pieces.bounds[piece + 1])


@helper
def _field_end(records: Array, at: int) -> int:
    rest = records[at:]
    for offset in range(len(rest)):
        if rest[offset] == FIELD_END:
            return at + offset
    raise IndexError("a record has no end")


@tight_kernel
def _render(kb: Arrays, pieces: Pieces, entities: Array, out: Array, bounds: Array) -> int:
    at, records = 0, kb.records
    has_site = pieces.bounds[_ARTICLE_URL + 1] > pieces.bounds[_ARTICLE_URL]
    for place in range(len(entities)):
        if place + _AHEAD < len(entities):
            prefetch(kb.entities, entities[min(place + 2 * _AHEAD, len(entities) - 1)])
            for line in range(0, 256, 64):
                prefetch(records, kb.entities[entities[place + _AHEAD]]["record"] + line)
        bounds[place] = at
        entity = kb.entities[entities[place]]
        id_start = start = entity["record"]
        id_end = _field_end(records, id_start)
        for field in range(_CATEGORIES):
            end = _field_end(records, start)
            if field == _URL:
                at = put_piece(out, at, pieces, _TO_URL)
                if end > start:
                    at = put(out, put_piece(out, at, pieces, _QUOTE), records, start, end)
                    at = put_piece(out, at, pieces, _TO_TYPE)
                elif has_site and entity["flags"] & ON_WIKI:
                    path = put_piece(out, at, pieces, _ARTICLE_URL)
                    at = put(out, path, records, id_start, id_end)
                    for byte in range(path, min(at, len(out))):
                        out[byte] = _UNDERSCORE if out[byte] == _BLANK else out[byte]
                    at = put_piece(out, at, pieces, _TO_TYPE)
                else:
                    at = put_piece(out, at, pieces, _NO_URL)
            elif field == _TYPE and end == start:
                at = put_piece(out, at, pieces, _FIRST_TYPE + entity["type"])
            else:
                if field != _TYPE:
                    at = put_piece(out, at, pieces, field if field < _URL else field + 1)
                as_id = field == _TITLE and end == start
                at = put(out, at, records, id_start if as_id else start, id_end if as_id else end)
            start = end + 1
        at = put_piece(out, at, pieces, _CLOSE)
    bounds[len(entities)] = at
    return at if at <= len(out) else -1

"""JSON Lines, and JSON arrays of objects, a record at a time."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from linkwright.tabular.cells import Reading
from linkwright.tabular.delimited import NOT_UTF8, UNDECODED

_BLOCK_CHARACTERS = 1 << 16
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
# A record that is only cut off by the end of a block fails within a literal or an escape of that end.
_LONGEST_TOKEN = 16


def json_lines(lines: Iterable[bytes], reading: Reading) -> Iterator[tuple[int, Any]]:
    loads = orjson.loads
    for number, line in enumerate(lines, 1):
        try:
            yield number, loads(line)
        except orjson.JSONDecodeError:
            # Python's parser also takes the NaN that pandas writes, and explains a failure better.
            try:
                if text := line.removeprefix(codecs.BOM_UTF8).decode().strip():
                    yield number, _encodable(json.loads(text))
            except UnicodeDecodeError:
                reading.report(number, NOT_UTF8)
            except (ValueError, RecursionError) as error:
                reading.report(number, _invalid(error))


def json_array(text: IO[str], reading: Reading) -> Iterator[tuple[int, Any]]:
    """The objects of an array, or indented objects one after another. No record can be found after a bad one."""
    decode = json.JSONDecoder().raw_decode
    block, position, line, open_arrays = "", 0, 1, 0
    while True:
        gap = _BETWEEN_RECORDS.match(block, position)
        assert gap
        line += gap[0].count("\n")
        open_arrays += gap[0].count("[") - gap[0].count("]")
        position = gap.end()
        try:
            record, end = decode(block, position)
        except json.JSONDecodeError as error:
            cut_off = error.pos >= len(block) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
            # Doubling keeps the time for a huge record linear.
            if cut_off and (more := text.read(max(_BLOCK_CHARACTERS, len(block) - position))):
                block, position = block[position:] + more, 0
                continue
            if position < len(block):
                raise reading.problem(line + block.count("\n", position, error.pos), _invalid(error)) from None
            if open_arrays:
                raise reading.problem(line, "the JSON array is not closed; the file may be cut short") from None
            return
        except (ValueError, RecursionError) as error:
            raise reading.problem(line, _invalid(error)) from None
        try:
            yield line, _encodable(record)
        except (ValueError, RecursionError) as error:
            reading.report(line, NOT_UTF8 if UNDECODED.search(block, position, end) else _invalid(error))
        line += block.count("\n", position, end)
        position = end


def _encodable(record: Any) -> Any:
    """Refuse half a surrogate pair, which no later step could write."""
    json.dumps(record, ensure_ascii=False).encode()
    return record


def _invalid(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', None) or getattr(error, 'reason', None) or error})"

"""CSV and TSV, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from linkwright.tabular.cells import HEADER_SEARCH_ROWS, Reading, Row

NOT_UTF8 = "this is not UTF-8 text; name its encoding with --encoding (such as cp1252 or utf-16)"

_SEPARATORS = ",;\t|"
# A table of one column has no separator, so a comma in it is text.
_NO_SEPARATOR = "\x1f"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# What errors="surrogateescape" leaves of a byte that cannot be decoded.
UNDECODED = re.compile("[\udc80-\udcff]")
# The largest limit that the csv module takes on Windows.
_LONGEST_FIELD = 2**31 - 1


def delimited_rows(lines: Iterator[str], reading: Reading) -> Iterator[Row]:
    csv.field_size_limit(_LONGEST_FIELD)
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    start, separator = _find_header(top, reading)
    records = _records(chain(top[start:], lines), start + 1, separator, reading)
    line, header = next(records, (start + 1, []))
    if line != start + 1 or not header:
        raise reading.problem(start + 1, "the header cannot be read")
    columns = reading.columns(line, header)
    # Files joined end to end repeat their header, and their byte order mark.
    repeats = header, ["\ufeff" + header[0], *header[1:]]
    for line, cells in records:
        if len(cells) > len(columns) and "".join(cells[len(columns) :]).strip():
            cause = (
                f"{len(cells)} cells under {len(columns)} headers; put quotes around a cell that holds {separator!r}"
            )
            reading.report(line, cause)
        elif any(map(str.strip, cells)) and cells not in repeats:
            cells += [""] * (len(columns) - len(cells))
            yield line, dict(zip(columns, cells, strict=False))


def _find_header(top: list[str], reading: Reading) -> tuple[int, str]:
    """The earliest line, and the separator, that give the most known columns."""
    declared = _DECLARED_SEPARATOR.fullmatch(top[0]) if top else None
    best, found = 0, None
    for index, line in enumerate(top):
        for separator in declared[1] if declared else _NO_SEPARATOR + _SEPARATORS:
            score = reading.header_score(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            if score > best:
                best, found = score, (index, separator)
    if found:
        return found
    for number, line in enumerate(top, 1):
        if "\0" in line or UNDECODED.search(line):
            raise reading.problem(number, NOT_UTF8)
    raise reading.no_header(next(filter(str.strip, top), ""))


def _parser(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _records(lines: Iterator[str], number: int, separator: str, reading: Reading) -> Iterator[tuple[int, list[str]]]:
    taken: list[str] = []  # the lines of the record being read

    def remembered(again: list[str]) -> Iterator[str]:
        for line in chain(again, lines):
            taken.append(line)
            yield line

    parser = _parser(remembered([]), separator)
    while True:
        taken.clear()
        try:
            records = [(number, next(parser))]
        except StopIteration:
            return
        except csv.Error:
            # A stray quote swallowed these lines. Each is read alone, but the last, which may open a sound record.
            parser = _parser(remembered([taken.pop()] if len(taken) > 1 else []), separator)
            records = [(at, _lone_line(line, at, separator, reading)) for at, line in enumerate(taken, number)]
        suspect = not all(map(str.isascii, taken)) and any(map(UNDECODED.search, taken))
        for at, cells in records:
            if suspect and any(map(UNDECODED.search, cells)):
                reading.report(at, NOT_UTF8)
            else:
                yield at, cells
        number += len(taken)


def _lone_line(line: str, number: int, separator: str, reading: Reading) -> list[str]:
    try:
        return next(_parser([line], separator))
    except csv.Error:
        if separator in ("\t", _NO_SEPARATOR):  # these are mostly written with no quoting, so the quote is text
            return line.rstrip("\r\n").split(separator)
        reading.report(number, 'a quoted cell does not end at its closing quote; write a quote inside it as ""')
        return []

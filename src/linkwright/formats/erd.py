"""The files of the ERD Challenge 2014: the long track's annotations, the short track's, and Y-ERD."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from linkwright.errors import InputError
from linkwright.formats.records import file_text, files_under, tab_line, tab_rows
from linkwright.results import Entity, Interpretation, Label, LabelledDocument, Mention
from linkwright.tabular.cells import OnError, Reading
from linkwright.tabular.rows import read_rows


class LabelledQuery(NamedTuple):
    id: str
    text: str
    readings: tuple[frozenset[str], ...]
    """Each right interpretation, as its entities' ids or titles. A query that names nothing has none."""


def _mid(entity: Entity) -> str:
    return entity.ids.get("freebase", entity.id)


def long_track_lines(key: str, text: str, mentions: Sequence[Mention]) -> Iterator[str]:
    """Offsets are UTF-8 bytes. A text file is named without its folder and ending, as the challenge names it."""
    key = Path(key).stem if key.endswith(".txt") else key
    position = offset = 0
    for mention in sorted(mentions, key=lambda mention: mention.start):
        offset += len(text[position : mention.start].encode())
        position = mention.start
        if entity := mention.entity:
            end, score = offset + len(mention.text.encode()), f"{mention.score:.4f}"
            yield tab_line(key, offset, end, _mid(entity), entity.title, mention.text, score, score)


def short_track_lines(key: str, readings: Sequence[Interpretation]) -> Iterator[str]:
    for number, reading in enumerate(readings):
        for mention in reading.mentions:
            if mention.entity:
                yield tab_line(key, number, _mid(mention.entity), mention.text, f"{mention.score:.4f}")


def read_long_track(path: Path, folder: Path, encoding: str | None, on_error: OnError) -> list[LabelledDocument]:
    """Every text in the folder, with its annotations in code points."""
    files = {file.name.removesuffix(".txt"): file for file in files_under(folder)}
    files = {key: file for key, file in files.items() if file.suffix == ".txt"} or files
    texts = {key: file_text(file, encoding) for key, file in files.items()}
    encoded = {key: text.encode() for key, text in texts.items()}
    labels: dict[str, set[Label]] = {key: set() for key in texts}
    reading, astray = Reading(str(path), (), (), on_error), []
    for line, cells in tab_rows(path, encoding, reading):
        if len(cells) < 4 or not (cells[1].isdecimal() and cells[2].isdecimal()):
            reading.report(line, "expected a document's id, two byte offsets and a Freebase id, between tabs")
            continue
        key, first, last = cells[0], int(cells[1]), int(cells[2])
        if key not in texts:
            reading.report(line, f"{key}.txt is not in {folder}")
            continue
        start, end = (len(encoded[key][:offset].decode(errors="ignore")) for offset in (first, last))
        if start >= end or last > len(encoded[key]):
            reading.report(line, f"{first} to {last} is not a span of the {len(encoded[key])} bytes of {key}")
            continue
        labels[key].add(Label(start, end, cells[3]))
        if len(cells) > 5 and cells[5].split() != texts[key][start:end].split():
            astray.append(line)
    if astray:
        logging.getLogger(__name__).warning(
            f"{path}: the mention differs from the text at its offsets on {len(astray)} lines, first on line "
            f"{astray[0]}; the offsets count"
        )
    return [LabelledDocument(key, text, tuple(sorted(labels[key]))) for key, text in texts.items()]


def read_short_track(
    path: Path, queries: Mapping[str, str], encoding: str | None, on_error: OnError
) -> list[LabelledQuery]:
    """`queries` gives the text of each id, also of the queries that name nothing and so have no line."""
    readings: dict[str, dict[int, set[str]]] = {key: defaultdict(set) for key in queries}
    reading = Reading(str(path), (), (), on_error)
    for line, cells in tab_rows(path, encoding, reading):
        if cells[0] not in queries:
            reading.report(line, f"no query has the id {cells[0][:60]!r}")
        elif len(cells) > 2 and cells[1].isdecimal():
            readings[cells[0]][int(cells[1])].add(cells[2])
        elif len(cells) > 1:
            reading.report(line, "expected a query's id, an interpretation's number and a Freebase id, between tabs")
    return _labelled(queries, readings)


def read_y_erd(path: Path, encoding: str | None, on_error: OnError) -> list[LabelledQuery]:
    queries: dict[str, str] = {}
    readings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    columns = ("query", "entity", "set_id")
    for _, cells in read_rows(path, wanted=["qid"], optional=columns, encoding=encoding, on_error=on_error):
        if not cells.keys() >= set(columns):
            raise InputError(f"{path}: needs the columns qid, query, entity and set_id")
        queries[cells["qid"]] = cells["query"]
        if title := cells["entity"].strip().removeprefix("<dbpedia:").removesuffix(">"):
            readings[cells["qid"]][cells["set_id"]].add(unquote(title).replace("_", " "))
    return _labelled(queries, readings)


def _labelled(queries: Mapping[str, str], readings: Mapping[str, Mapping[Any, set[str]]]) -> list[LabelledQuery]:
    return [LabelledQuery(key, text, tuple(map(frozenset, readings[key].values()))) for key, text in queries.items()]

"""Results for people at a terminal: highlighted text and tables."""

import io
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from linkwright.formats.html import pieces
from linkwright.formats.records import Document
from linkwright.formats.writers import Found, Writer
from linkwright.results import Entity, Mention
from linkwright.tabular.cells import cell_text

_COLOURS = {"person": "magenta", "organisation": "blue", "place": "green", "work": "yellow", "event": "red"}
# A document or a KB must not be able to send commands to the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPED_COLUMNS = 160
_DESCRIPTION_CHARACTERS = 60


def plain(text: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("", str(text)), style)


def named(entity: Entity) -> str:
    """Rows of a table may share a name, and then only their ids tell them apart."""
    return entity.title if entity.id == entity.title else f"{entity.title} [{entity.id}]"


def shorten(description: str) -> str:
    if len(description) <= _DESCRIPTION_CHARACTERS:
        return description
    return description[:_DESCRIPTION_CHARACTERS].rsplit(" ", 1)[0] + "…"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    grid = Table(box=None, pad_edge=False, show_header=any(headers))
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return grid


def facts(values: Mapping[str, object]) -> Table:
    """A row for each value, and for each value within one."""

    def rows(values: Mapping[str, object], indent: str) -> Iterator[tuple[str, str]]:
        for name, value in values.items():
            label = indent + name.replace("_", " ")
            if isinstance(value, Mapping):
                yield from [(label, ""), *rows(value, indent + "  ")] if value else ()
            elif value is not None and value != "":
                yield label, format(value, "," if type(value) is int else ".4g" if isinstance(value, float) else "")

    return table(("", ""), rows(values, ""))


def rendered(parts: Iterable[RenderableType], colour: bool) -> str:
    width, page = shutil.get_terminal_size((_PIPED_COLUMNS, 0)).columns, io.StringIO()
    console = Console(file=page, force_terminal=colour, width=width, legacy_windows=False)
    for part in parts:
        console.print(part)
    return "".join(line.rstrip(" ") + "\n" for line in page.getvalue().splitlines())


def highlighted(text: str, mentions: Iterable[Mention], colour: bool) -> Text:
    """Without colour, mentions stand in square brackets."""
    marks = ((mention.start, mention.end, _style(mention)) for mention in mentions)
    return Text().join(
        plain(f"[{piece}]" if style and not colour else piece, style or "") for piece, style in pieces(text, marks)
    )


def _style(mention: Mention) -> str:
    return f"bold {_COLOURS.get(mention.entity.type, 'cyan')}" if mention.entity else "underline"


def _mention_table(mentions: Iterable[Mention]) -> Table:
    rows: list[Sequence[object]] = []
    for mention in mentions:
        span, words = f"{mention.start}-{mention.end}", plain(" ".join(mention.text.split()), _style(mention))
        if entity := mention.entity:
            rows.append((span, words, named(entity), entity.type, f"{mention.score:.2f}", shorten(entity.description)))
        else:
            rows.append((span, words, mention.nil_id or "NIL", "", f"{mention.score:.2f}", "not in the KB"))
        rows += [
            ("", "", plain(f"or {named(other)}", "dim"), other.type, f"{score:.2f}", shorten(other.description))
            for other, score in mention.candidates
            if other != mention.entity
        ]
    return table(("Span", "Mention", "Entity", "Type", "Score", "Description"), rows)


class TerminalWriter(Writer):
    def render(self, documents: Sequence[Document], found: Found) -> bytes:
        parts = self._queries(documents, found) if self.options.queries else self._documents(documents, found)
        return rendered(parts, self.options.colour).encode()

    def _documents(self, documents: Sequence[Document], found: Found) -> Iterator[RenderableType]:
        for document, mentions in zip(documents, found.mentions(), strict=True):
            yield _heading(document)
            yield highlighted(document.text.rstrip(), mentions, self.options.colour)
            yield from ("", _mention_table(mentions) if mentions else plain("No links.", "dim"), "")

    def _queries(self, queries: Sequence[Document], found: Found) -> Iterator[RenderableType]:
        for query, readings in zip(queries, found.interpretations(), strict=True):
            yield _heading(query)
            if not readings:
                yield from (plain(query.text), plain("Names nothing.", "dim"), "")
            for reading in readings:
                text = highlighted(query.text, reading.mentions, self.options.colour)
                yield from (text + plain(f"  ({reading.score:.2f})", "dim"), _mention_table(reading.mentions), "")


def _heading(document: Document) -> Text:
    return plain(" · ".join(filter(None, map(cell_text, (document.id, *document.kept)))), "dim")

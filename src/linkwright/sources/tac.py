"""The XML files of the TAC KBP reference knowledge base."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from lxml import etree

from linkwright.errors import InputError
from linkwright.sources.facts import Statement, fact_chunks
from linkwright.sources.records import Chunk, Fact, ReadOptions, Site
from linkwright.tabular.lists import one_line
from linkwright.tabular.streams import open_dump

# UKN is "unknown", which leaves the type to a wiki page that the entry joins.
_TYPES = {"PER": "person", "ORG": "organisation", "GPE": "place"}
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_DESCRIPTION_CHARACTERS = 300


class TacKnowledgeBase:
    kind = "tac"
    site: Site | None = None

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self._options = options

    def chunks(self) -> Iterator[Chunk]:
        with open_dump(self.path, self._options.jobs) as (stream, bytes_read):
            yield from fact_chunks(self._facts(stream), bytes_read)

    def _facts(self, stream: IO[bytes]) -> Iterator[Statement | None]:
        try:
            for _, entity in etree.iterparse(stream, tag="entity", resolve_entities=False, huge_tree=True):
                yield from _entity_facts(entity)
                entity.clear()
                while entity.getprevious() is not None:
                    del entity.getparent()[0]
        except etree.XMLSyntaxError as error:
            if not self._options.allow_truncated or stream.read(1):
                raise InputError(
                    f"{self.path}, line {error.lineno}: the XML is damaged or cut short ({error.msg}); "
                    "--allow-truncated reads the entries before a cut"
                ) from None


def _entity_facts(entity: Any) -> Iterator[Statement | None]:
    subject = one_line(entity.get("id"))
    title = one_line(entity.get("wiki_title", "").replace("_", " "))
    name = one_line(entity.get("name")) or title
    if not subject or not name:
        yield None
        return
    yield subject, Fact.ENTITY, name
    yield subject, Fact.OUTSIDE_ID, f"tac:{subject}"  # an entry that joins a page takes the title as its id
    yield subject, Fact.ALIAS, name  # a page that the entry joins may have been renamed since
    if title:
        yield subject, Fact.WIKI_TITLE, title
    if title and title != name:
        yield subject, Fact.ALIAS, title
    if kind := _TYPES.get(one_line(entity.get("type")).upper()):
        yield subject, Fact.TYPE, kind
    for infobox in entity.iterfind("facts[@class]"):
        if category := one_line(infobox.get("class").replace("_", " ")):
            yield subject, Fact.CATEGORY, category
    for link in entity.iterfind("facts/fact/link[@entity_id]"):
        target = one_line(link.get("entity_id"))
        yield subject, Fact.RELATED, target
        if anchor := one_line(link.text):
            yield target, Fact.ANCHOR, anchor
    if text := entity.findtext("wiki_text", "").strip():
        yield subject, Fact.TEXT, text
        # The text opens with its title, as a paragraph.
        paragraphs = map(one_line, _PARAGRAPH_BREAK.split(text, maxsplit=2)[:2])
        if opening := next((paragraph for paragraph in paragraphs if paragraph not in (name, title)), ""):
            if len(opening) > _DESCRIPTION_CHARACTERS:
                opening = opening[:_DESCRIPTION_CHARACTERS].rsplit(" ", 1)[0] + "…"
            yield subject, Fact.DESCRIPTION, opening

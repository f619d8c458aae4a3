"""Wikidata's JSON dump: an array with one item on each line, or the same lines without the array."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from linkwright.errors import InputError
from linkwright.sources.facts import Statement, fact_records
from linkwright.sources.records import Chunk, Fact, ReadOptions, Records, Site
from linkwright.sources.wikidata_classes import SCHOLARLY_ARTICLE, WIKI_HOUSEKEEPING, item_type
from linkwright.tabular.streams import open_dump

_CHUNK_BYTES = 8 << 20
_ITEM_URL = "https://www.wikidata.org/wiki/"
# Labels that are the same in every language are stored once, under this code.
_ALL_LANGUAGES = "mul"
_INSTANCE_OF = "P31"
_FREEBASE_ID = "P646"
# These would tie millions of unrelated items to one hub: instance of, sex or gender, given name,
# languages spoken, described by source, main category, on focus list of a project, different from.
_NOT_RELATIONS = frozenset({_INSTANCE_OF, "P21", "P735", "P1412", "P1343", "P910", "P5008", "P1889"})
# A sitelink with one of these badges leads to a page about something else.
_REDIRECT_BADGES = frozenset({"Q70893996", "Q70894304"})
_AROUND_AN_ITEM = b"\xef\xbb\xbf[], \t\r\n"


class WikidataDump:
    """With `joined`, a wiki is among the sources: only its items are read, and its links give the weights."""

    kind = "wikidata"

    def __init__(self, path: Path, options: ReadOptions, joined: bool = False) -> None:
        self.path = path
        self._options = options
        self._joined = joined
        self._language = options.language or "en"
        self._wiki = options.wiki or f"{self._language.replace('-', '_')}wiki"
        self._sitelink = f'"{self._wiki}"'.encode()
        self.site: Site | None = None if joined else Site("wikidata", self._language)

    def chunks(self) -> Iterator[Chunk]:
        with open_dump(self.path, self._options.jobs) as (stream, bytes_read):
            first = last = b""
            fits = not self._joined
            while lines := stream.readlines(_CHUNK_BYTES):
                first = first or lines[0].lstrip(b"\xef\xbb\xbf ")[:1]
                last = next(filter(None, map(bytes.strip, reversed(lines))), last)
                fits = fits or any(self._sitelink in line for line in lines)
                yield Chunk(partial(self._parse, lines), bytes_read())
        if not last.endswith(b"]" if first == b"[" else (b"}", b"},", b"]")) and not self._options.allow_truncated:
            raise InputError(f"{self.path}: the dump is cut short; download it again, or pass --allow-truncated")
        if not fits:
            logging.getLogger(__name__).warning(f"{self.path}: gives nothing, since no item has a page in {self._wiki}")

    def _parse(self, lines: list[bytes]) -> Records:
        facts: list[Statement] = []
        skipped = 0
        for line in lines:
            # Nine items in ten have no page in any one wiki, and a search costs far less than parsing.
            if (not self._joined or self._sitelink in line) and (text := line.strip(_AROUND_AN_ITEM)):
                try:
                    record = orjson.loads(text)
                    # Wikidata's API wraps its items.
                    for item in record["entities"].values() if "entities" in record else [record]:
                        facts += [(subject, fact, value.strip()) for subject, fact, value in self._facts(item)]
                except (ValueError, LookupError, TypeError, AttributeError):
                    skipped += 1
        return fact_records(facts, skipped)

    def _facts(self, item: dict[str, Any]) -> Iterator[Statement]:
        subject = item["id"]
        # An empty map is written as [] in some dumps.
        sitelinks, claims = item.get("sitelinks") or {}, item.get("claims") or {}
        sitelink = sitelinks.get(self._wiki)
        page = sitelink["title"] if sitelink and _REDIRECT_BADGES.isdisjoint(sitelink.get("badges", ())) else None
        labels = [label["value"] for label in self._in_language(item, "labels")]
        classes = [value["id"] for value in _values(claims, _INSTANCE_OF)]
        if not subject.startswith("Q") or not (page or (labels and not self._joined)):
            return
        if any(name in WIKI_HOUSEKEEPING for name in classes) or (SCHOLARLY_ARTICLE in classes and not sitelinks):
            return
        title = labels[0] if labels else str(page)
        yield subject, Fact.ENTITY, title
        yield subject, Fact.OUTSIDE_ID, f"wikidata:{subject}"
        if page:
            yield subject, Fact.WIKI_TITLE, page
        if not self._joined:
            yield subject, Fact.URL, _ITEM_URL + subject
            yield subject, Fact.WEIGHT, str(len(sitelinks))
        aliases = [alias["value"] for group in self._in_language(item, "aliases") for alias in group]
        for alias in dict.fromkeys([*labels, page, *aliases]):
            if alias and (self._joined or alias != title):  # a joined item takes its page's title
                yield subject, Fact.ALIAS, alias
        for description in self._in_language(item, "descriptions")[:1]:
            yield subject, Fact.DESCRIPTION, description["value"]
        if kind := item_type(classes, claims):
            yield subject, Fact.TYPE, kind
        for freebase in _values(claims, _FREEBASE_ID)[:1]:
            yield subject, Fact.OUTSIDE_ID, f"freebase:{freebase}"
        for other in dict.fromkeys(_related(claims)):
            if other != subject:
                yield subject, Fact.RELATED, other

    def _in_language(self, item: dict[str, Any], part: str) -> list[Any]:
        terms = item.get(part) or {}
        return [terms[language] for language in (self._language, _ALL_LANGUAGES) if language in terms]


def _values(claims: dict[str, Any], key: str) -> list[Any]:
    """A property's known values, the preferred first and the deprecated left out."""
    statements = sorted(claims.get(key, ()), key=lambda statement: statement.get("rank") != "preferred")
    snaks = [statement["mainsnak"] for statement in statements if statement.get("rank") != "deprecated"]
    return [snak["datavalue"]["value"] for snak in snaks if "datavalue" in snak]


def _related(claims: dict[str, Any]) -> Iterator[str]:
    for key, statements in claims.items():
        if statements and key not in _NOT_RELATIONS and statements[0]["mainsnak"].get("datatype") == "wikibase-item":
            yield from (value["id"] for value in _values(claims, key))

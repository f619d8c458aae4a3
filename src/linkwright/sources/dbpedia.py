"""DBpedia's Turtle and N-Triples files. A fact is known by its predicate, whichever file holds it."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from linkwright.errors import InputError
from linkwright.sources.facts import Statement, fact_chunks, fact_records
from linkwright.sources.records import Chunk, Fact, ReadOptions, Records, Site
from linkwright.tabular.entity_cells import as_freebase_id
from linkwright.tabular.streams import open_bytes, open_dump

_ONTOLOGY = "http://dbpedia.org/ontology/"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
_CATEGORY = "http://purl.org/dc/terms/subject"
_PAGE_ID = _ONTOLOGY + "wikiPageID"
_WIKIDATA = "http://www.wikidata.org/entity/"
_TEXT_FACTS = {
    _RDFS + "label": Fact.ENTITY,
    _RDFS + "comment": Fact.DESCRIPTION,
    _ONTOLOGY + "abstract": Fact.TEXT,
    _ONTOLOGY + "wikiPageWikiLinkText": Fact.ANCHOR,
}
_LINK_FACTS = {
    _ONTOLOGY + "wikiPageWikiLink": Fact.RELATED,
    _ONTOLOGY + "wikiPageRedirects": Fact.REDIRECT,
    _ONTOLOGY + "wikiPageDisambiguates": Fact.DISAMBIGUATES,
}
# The transitive types file always gives the first class of each; the plain one gives only the narrowest.
_CLASSES = {
    "person": "Person Athlete SoccerPlayer Politician OfficeHolder Artist MusicalArtist Writer Scientist Actor",
    "organisation": "Organisation Company Airline Band University School SoccerClub SportsTeam PoliticalParty",
    "place": "Place Location PopulatedPlace Settlement City Town Village Country AdministrativeRegion River Mountain",
    "work": "Work Film Album Single Song Book TelevisionShow VideoGame Software",
    "event": "Event MilitaryConflict Election SportsEvent",
}
_TYPE_OF = {_ONTOLOGY + name: kind for kind, names in _CLASSES.items() for name in names.split()}
_RESOURCE = re.compile(r"https?://(?:([a-z-]+)\.)?dbpedia\.org/resource/")
_NOT_AN_ARTICLE = ("Category:", "File:", "Image:", "Template:", "Wikipedia:", "Portal:", "Help:")
_HEAD_BYTES = 1 << 16
_CHUNK_BYTES = 4 << 20


class DBpediaFile:
    kind = "dbpedia"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self._options = options
        with open_bytes(path) as stream:
            head = stream.read(_HEAD_BYTES).decode(errors="ignore")
        resource = _RESOURCE.search(head)
        if not resource and re.search(r"^\s*[^#\s]", head, re.MULTILINE):
            raise InputError(f"{path}: this RDF has no DBpedia resources; give other entities as a table")
        edition = (resource and resource[1]) or "en"
        languages = re.findall(r'"@([a-z-]+)\s*[.,;]', head)
        # The files named "en_uris" give another language's labels for the English resources.
        self._language = options.language or (edition if edition in languages or not languages else languages[0])
        self.site: Site | None = Site(f"{edition}wiki", self._language, resource[0]) if resource else None
        self._is_turtle = bool(re.search(r"^\W?@?prefix\s", head, re.MULTILINE | re.IGNORECASE))

    def chunks(self) -> Iterator[Chunk]:
        with open_dump(self.path, self._options.jobs) as (stream, bytes_read):
            if stream.peek().startswith(codecs.BOM_UTF8):
                stream.read(len(codecs.BOM_UTF8))
            if self._is_turtle:
                yield from fact_chunks(self._turtle_facts(stream), bytes_read)
                return
            # The dumps have a triple on each line, so a bad line costs no others.
            last, count = b"", 0
            while lines := stream.readlines(_CHUNK_BYTES):
                last, count = lines[-1], count + len(lines)
                yield Chunk(partial(self._parse, lines), bytes_read())
        if _holds_triple(last) and _triples([last]) is None and not self._options.allow_truncated:
            raise InputError(
                f"{self.path}, line {count}: the last triple is damaged, so the file may be cut short; "
                "download it again, or pass --allow-truncated"
            )

    def _turtle_facts(self, stream: IO[bytes]) -> Iterator[Statement]:
        try:
            yield from filter(None, map(self._fact, parse(stream, RdfFormat.TURTLE, lenient=True)))
        except SyntaxError as error:
            raise InputError(f"{self.path}, line {error.lineno}: not valid Turtle ({error.msg})") from None

    def _parse(self, lines: list[bytes]) -> Records:
        lines = list(filter(_holds_triple, lines))
        triples = _triples(lines) or [triple for line in lines for triple in _triples([line]) or ()]
        return fact_records(list(filter(None, map(self._fact, triples))), skipped=len(lines) - len(triples))

    def _fact(self, triple: Quad) -> Statement | None:
        subject = _article(triple.subject)
        if not subject:
            return None
        predicate, term = triple.predicate.value, triple.object
        if isinstance(term, Literal):
            if predicate == _PAGE_ID:
                return subject, Fact.OUTSIDE_ID, f"page:{term.value}"
            fact, text = _TEXT_FACTS.get(predicate), term.value.strip()
            if fact is not None and text and term.language in (self._language, None):
                return subject, fact, text
        elif predicate in _LINK_FACTS:
            if target := _article(term):
                return subject, _LINK_FACTS[predicate], target
        elif isinstance(term, NamedNode):
            iri = term.value
            if predicate == _TYPE and iri in _TYPE_OF:
                return subject, Fact.TYPE, _TYPE_OF[iri]
            if predicate == _CATEGORY and (category := _title(term).partition(":")[2]):
                return subject, Fact.CATEGORY, category
            if predicate == _SAME_AS and iri.startswith(_WIKIDATA):
                return subject, Fact.OUTSIDE_ID, f"wikidata:{iri.removeprefix(_WIKIDATA)}"
            if predicate == _SAME_AS and (freebase := as_freebase_id(iri)):
                return subject, Fact.OUTSIDE_ID, f"freebase:{freebase}"
        return None


def _holds_triple(line: bytes) -> bool:
    return line.lstrip()[:1] not in (b"", b"#")


def _triples(lines: list[bytes]) -> list[Quad] | None:
    """None unless each line gives one triple: an unclosed quote or bracket swallows the next lines."""
    try:
        triples = list(parse(b"".join(lines), RdfFormat.N_QUADS, lenient=True))  # the dumps hold forbidden IRIs
    except SyntaxError:
        return None
    return triples if len(triples) == len(lines) else None


def _title(term: object) -> str:
    iri = term.value if isinstance(term, NamedNode) else ""
    resource = _RESOURCE.match(iri)
    return unquote(iri[resource.end() :]).replace("_", " ") if resource else ""


def _article(term: object) -> str:
    """Empty for other namespaces, and for the nodes such as "Pelé__1" that DBpedia adds; no title has two spaces."""
    title = _title(term)
    return "" if title.startswith(_NOT_AN_ARTICLE) or "  " in title else title

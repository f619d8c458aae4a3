"""NIF 2 in Turtle, as GERBIL sends and reads it. Nothing that a file refers to is fetched."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from linkwright.errors import InputError
from linkwright.results import Entity, Label, LabelledDocument, Mention
from linkwright.tabular.cells import OnError

NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
ITS = "http://www.w3.org/2005/11/its/rdf#"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_NIL = "http://aksw.org/notInWiki/"
_OWN_ENTITY = "urn:linkwright:entity:"
_OWN_DOCUMENT = "urn:linkwright:document:"
_ENGLISH_WIKIPEDIA = re.compile(r"https?://en\.wikipedia\.org/wiki/(.+)")
_TITLE_IRI = re.compile(r"https?://(?:[\w-]+\.)*(?:dbpedia\.org/(?:resource|page)|wikipedia\.org/wiki)/(.+)")
_WIKIDATA_IRI = re.compile(r"https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/(Q\d+)")
_NIL_IRI = re.compile(r"notInWiki|/unknown_entity/|/NIL\d*$")
# Parts of a text that are tied to it as mentions are.
_STRUCTURE = {NIF + name for name in ("Context", "Sentence", "Paragraph", "Section", "Title", "Word")}

_Node = dict[str, list[str]]


def read_nif(
    turtle: bytes | str | IO[bytes] | IO[str], name: str = "the NIF", on_error: OnError | None = None
) -> list[LabelledDocument]:
    """A document for each context, with the context's IRI as its id and its mentions in order of position.

    A mention without an entity has the label None. A faulty one goes to `on_error`, or raises InputError.
    """
    nodes: dict[str, _Node] = defaultdict(lambda: defaultdict(list))
    try:
        for quad in parse(turtle, RdfFormat.TURTLE, base_iri="file:///", lenient=True):
            if not isinstance(quad.subject, Triple) and not isinstance(quad.object, Triple):
                nodes[quad.subject.value][quad.predicate.value].append(quad.object.value)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{name}: not valid Turtle ({' '.join(str(error).split())[:200]})") from None
    texts = {iri: node[NIF + "isString"][0] for iri, node in nodes.items() if node[NIF + "isString"]}
    if not texts:
        raise InputError(f"{name}: holds no text (no node has nif:isString)")
    labels: dict[str, list[Label]] = {iri: [] for iri in texts}
    for iri, node in nodes.items():
        is_mention = node[ITS + "taIdentRef"] or _STRUCTURE.isdisjoint(node[_TYPE])
        for context in node[NIF + "referenceContext"][:1] if is_mention and iri not in texts else ():
            try:
                if context not in texts:
                    raise ValueError("its nif:referenceContext has no nif:isString")
                labels[context].append(_label(node, texts[context]))
            except ValueError as cause:
                problem = InputError(f"{name}, mention <{iri[:200]}>: {cause}")
                if on_error is None:
                    raise problem from None
                on_error(problem)
    return [
        LabelledDocument(_document_id(iri), text, tuple(sorted(labels[iri], key=lambda label: label[:2])))
        for iri, text in texts.items()
    ]


def _document_id(iri: str) -> str:
    return unquote(iri.removeprefix(_OWN_DOCUMENT).partition("#")[0]) if iri.startswith(_OWN_DOCUMENT) else iri


def _label(node: _Node, text: str) -> Label:
    try:
        start, end = int(node[NIF + "beginIndex"][0]), int(node[NIF + "endIndex"][0])
    except (IndexError, ValueError):
        raise ValueError("needs nif:beginIndex and nif:endIndex as whole numbers") from None
    if not 0 <= start < end <= len(text):
        raise ValueError(f"{start} to {end} is not a span of a text of {len(text)} characters")
    for anchor in node[NIF + "anchorOf"][:1]:
        if anchor.split() != text[start:end].split():
            raise ValueError(f"its offsets give {text[start:end][:60]!r}, not {anchor[:60]!r}; count code points")
    # Of several IRIs for one entity, a title is the one that most KBs know.
    iris = sorted(node[ITS + "taIdentRef"], key=lambda iri: (not _TITLE_IRI.match(iri), iri))
    return Label(start, end, next(filter(None, map(entity_name, iris)), None))


def entity_name(iri: str) -> str | None:
    """The title, Wikidata id or own id that an IRI stands for; None for NIL; else the IRI itself."""
    if title := _TITLE_IRI.fullmatch(iri):
        return unquote(title[1]).replace("_", " ")
    if item := _WIKIDATA_IRI.fullmatch(iri):
        return item[1]
    if iri.startswith(_OWN_ENTITY):
        return unquote(iri.removeprefix(_OWN_ENTITY))
    return None if _NIL_IRI.search(iri) else iri


def entity_iri(entity: Entity) -> str:
    """GERBIL knows DBpedia and Wikidata, and counts any other IRI as an entity outside them."""
    if page := _ENGLISH_WIKIPEDIA.fullmatch(entity.url or ""):
        title = unquote(page[1]).replace(" ", "_")
        return "http://dbpedia.org/resource/" + re.sub(r"[^\w!$&'()*,./:;=@~-]", lambda c: quote(c[0]), title)
    if item := entity.ids.get("wikidata"):
        return "http://www.wikidata.org/entity/" + quote(item)
    return _iri_or(entity.url or "", _OWN_ENTITY + quote(entity.id, safe=""))


def write_nif(documents: Iterable[tuple[str, str, Sequence[Mention]]]) -> bytes:
    """Turtle for each `(id, text, mentions)`. An id that is an IRI, as from `read_nif`, names the context."""
    triples = (triple for document in documents for triple in _triples(*document))
    turtle = serialize(triples, format=RdfFormat.TURTLE, prefixes={"nif": NIF, "itsrdf": ITS, "xsd": _XSD})
    assert turtle is not None
    return turtle


def _triples(name: str, text: str, mentions: Sequence[Mention]) -> Iterator[Triple]:
    context = NamedNode(_iri_or(name, f"{_OWN_DOCUMENT}{quote(name)}#char=0,{len(text)}"))
    yield from _string(context, "Context", 0, len(text))
    yield Triple(context, NamedNode(NIF + "isString"), Literal(text))
    for mention in mentions:
        iri = f"{context.value.partition('#')[0]}#char={mention.start},{mention.end}"
        node = NamedNode(iri + ";mention" if iri == context.value else iri)  # a mention may be the whole text
        target = entity_iri(mention.entity) if mention.entity else _NIL + quote(mention.text, safe="")
        confidence = Literal(f"{mention.score:.4f}", datatype=NamedNode(_XSD + "double"))
        yield from _string(node, "Phrase", mention.start, mention.end)
        yield Triple(node, NamedNode(NIF + "anchorOf"), Literal(mention.text))
        yield Triple(node, NamedNode(NIF + "referenceContext"), context)
        yield Triple(node, NamedNode(ITS + "taIdentRef"), NamedNode(target))
        yield Triple(node, NamedNode(ITS + "taConfidence"), confidence)


def _string(node: NamedNode, kind: str, start: int, end: int) -> Iterator[Triple]:
    for name in (kind, "String", "RFC5147String"):
        yield Triple(node, NamedNode(_TYPE), NamedNode(NIF + name))
    for name, offset in (("beginIndex", start), ("endIndex", end)):
        yield Triple(node, NamedNode(NIF + name), Literal(str(offset), datatype=NamedNode(_XSD + "nonNegativeInteger")))


def _iri_or(wish: str, otherwise: str) -> str:
    try:
        return NamedNode(wish).value
    except ValueError:
        return otherwise

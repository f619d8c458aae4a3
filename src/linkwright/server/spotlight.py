"""DBpedia Spotlight's REST protocol. Every scalar in its JSON is a string, and a key with @ is an XML attribute."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote_plus

from fastapi import APIRouter
from lxml import etree
from starlette.requests import Request
from starlette.responses import Response

from linkwright.errors import InputError
from linkwright.formats import html
from linkwright.formats.nif import entity_iri, write_nif
from linkwright.results import Candidate, Entity, Mention
from linkwright.server import limits
from linkwright.server.exchange import Form, form_endpoint, html_response, json_response, number
from linkwright.server.service import Service

_TYPES = {
    "person": ("Schema:Person", "DBpedia:Agent", "DBpedia:Person"),
    "organisation": ("Schema:Organization", "DBpedia:Agent", "DBpedia:Organisation"),
    "place": ("Schema:Place", "DBpedia:Location", "DBpedia:Place"),
    "work": ("Schema:CreativeWork", "DBpedia:Work"),
    "event": ("Schema:Event", "DBpedia:Event"),
    "other": (),
}
_LISTED_CANDIDATES = 10
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def spotlight_router(service: Service) -> APIRouter:
    router, linker = APIRouter(tags=["DBpedia Spotlight"]), service.linker

    def linked(form: Form, text: str, spans: list[tuple[int, int]] | None = None, top_k: int = 2) -> list[Mention]:
        floor: dict[str, Any] = {"min_score": number(form, "confidence", 0, most=1)} if "confidence" in form else {}
        limits.check_candidates(len(text), 0, top_k)
        support = number(form, "support", 0)
        wanted = {_bare(name) for name in form.get("types", "").split(",") if name.strip()}
        keeps = form.get("policy", "").lower() != "blacklist"
        return [
            mention
            for mention in linker.link(text, spans, top_k=top_k, **floor)
            if mention.entity
            and (not support or linker.link_count(mention.entity.id) >= support)
            and (not wanted or keeps != wanted.isdisjoint(map(_bare, _types(mention.entity))))
        ]

    def annotation(request: Request, form: Form, text: str, mentions: list[Mention]) -> Response:
        accepted = request.headers.get("accept", "")
        if "turtle" in accepted:
            return Response(write_nif([("text", text, mentions)]), media_type="text/turtle")
        if "html" in accepted and "json" not in accepted:
            return html_response(html.page_start("Annotation") + html.highlighted_html(text, mentions) + html.PAGE_END)
        defaults = {"confidence": "0.5", "support": "0", "types": "", "sparql": "", "policy": "whitelist"}
        head = {"@text": text} | {"@" + name: form.get(name, default) for name, default in defaults.items()}
        resources = [
            {
                "@URI": entity_iri(mention.entity),
                "@support": str(linker.link_count(mention.entity.id)),
                "@types": ",".join(_types(mention.entity)),
                "@surfaceForm": mention.text,
                "@offset": str(mention.start),
                "@similarityScore": f"{mention.score:.4f}",
                "@percentageOfSecondRank": _second_rank(mention),
            }
            for mention in mentions
            if mention.entity
        ]
        if _wants_xml(request):
            return _xml_response("Annotation", head | {"Resources": {"Resource": resources}})
        return json_response(head | {"Resources": resources})

    def resources(mention: Mention) -> Iterator[dict[str, str]]:
        priors = {sense.entity.id: sense.prior for sense in linker.lookup(mention.text)}
        for entity, score in _ranked(mention):
            yield {
                "@label": entity.title,
                "@uri": entity.id.replace(" ", "_"),
                "@contextualScore": f"{score:.4f}",
                "@percentageOfSecondRank": _second_rank(mention),
                "@support": str(linker.link_count(entity.id)),
                "@priorScore": f"{priors.get(entity.id, 0):.4f}",
                "@finalScore": f"{score:.4f}",
                "@types": ", ".join(_types(entity)),
            }

    def annotate(request: Request, form: Form) -> Response:
        """Link the names in `text`. Filters: `confidence`, `support`, `types` and `policy`."""
        return annotation(request, form, _text(form), linked(form, _text(form)))

    def disambiguate(request: Request, form: Form) -> Response:
        """Link the spots in `text`, which is <annotation text=""><surfaceForm name="" offset=""/></annotation>."""
        text, spans = _read_spots(_text(form))
        return annotation(request, form, text, linked(form, text, spans))

    def spot(request: Request, form: Form) -> Response:
        """The names in `text`, without their entities."""
        return _spots_response(request, _text(form), [_spot(mention) for mention in linked(form, _text(form))])

    def candidates(request: Request, form: Form) -> Response:
        """The names in `text`, each with its best candidates. The filters are those of annotate."""
        spots = []
        for mention in linked(form, _text(form), top_k=_LISTED_CANDIDATES):
            listed = list(resources(mention))
            spots.append(_spot(mention) | {"resource": listed if len(listed) > 1 else listed[0]})
        return _spots_response(request, _text(form), spots)

    for answer in (annotate, spot, candidates, disambiguate):
        for method in ("GET", "POST"):
            router.add_api_route(f"/rest/{answer.__name__}", form_endpoint(answer), methods=[method])
    return router


def _text(form: Form) -> str:
    if form.get("url"):
        raise InputError("url: this server fetches nothing; send the page's text as text")
    if form.get("sparql", "").strip():
        raise InputError("sparql: is not supported; filter with types")
    if not form.get("text", "").strip():
        raise InputError("text: is missing or blank; send it as a form field or in the query string")
    return form["text"]


def _types(entity: Entity) -> tuple[str, ...]:
    return _TYPES.get(entity.type, (entity.type,))


def _bare(type_name: str) -> str:
    return re.split("[:/]", type_name.strip())[-1].lower()


def _ranked(mention: Mention) -> list[Candidate]:
    """The chosen entity, then the others."""
    assert mention.entity
    others = (candidate for candidate in mention.candidates if candidate.entity.id != mention.entity.id)
    return [Candidate(mention.entity, mention.score), *others]


def _second_rank(mention: Mention) -> str:
    best, *others = _ranked(mention)
    return f"{others[0].score / best.score if others and best.score else 0:.4f}"


def _spot(mention: Mention) -> dict[str, Any]:
    return {"@name": mention.text, "@offset": str(mention.start)}


def _spots_response(request: Request, text: str, spots: list[dict[str, Any]]) -> Response:
    # pyspotlight fails on an empty list here.
    annotation = {"@text": text, "surfaceForm": spots} if spots else {"@text": text}
    return _xml_response("annotation", annotation) if _wants_xml(request) else json_response({"annotation": annotation})


def _wants_xml(request: Request) -> bool:
    accepted = request.headers.get("accept", "")
    return "xml" in accepted and "json" not in accepted


def _xml_response(tag: str, content: dict[str, Any]) -> Response:
    root = etree.Element(tag)
    _fill(root, content)
    return Response(etree.tostring(root, encoding="utf-8", xml_declaration=True), media_type="text/xml")


def _fill(element: Any, content: dict[str, Any]) -> None:
    for key, value in content.items():
        if key.startswith("@"):
            element.set(key[1:], _NOT_XML.sub(" ", value))  # one for one, so offsets hold
        else:
            for child in value if isinstance(value, list) else [value]:
                _fill(etree.SubElement(element, key), child)


def _read_spots(xml: str) -> tuple[str, list[tuple[int, int]]]:
    if "<!DOCTYPE" in xml:
        raise InputError("text: XML with a DOCTYPE is not read")
    try:
        root = etree.fromstring(xml.strip().encode(), etree.XMLParser(encoding="utf-8", resolve_entities=False))
        text = root.attrib["text"]
        spots = [(spot.attrib["name"], int(spot.attrib["offset"])) for spot in root.iter("surfaceForm")]
    except (etree.XMLSyntaxError, KeyError, ValueError) as error:
        shape = '<annotation text="…"><surfaceForm name="…" offset="…"/></annotation>'
        raise InputError(f"text: must be XML like {shape} ({str(error)[:200]})") from None
    # GERBIL URL-encodes the attributes once more, which leaves no space in them.
    for decode in (str,) if " " in text else (unquote_plus, str):
        plain, names = decode(text), [(decode(name), start) for name, start in spots]
        if all(name and start >= 0 and plain.startswith(name, start) for name, start in names):
            spans = [(start, start + len(name)) for name, start in names]
            limits.check_spans(spans)
            return plain, spans
    raise InputError("text: a surfaceForm's name is not at its offset; count code points")

"""The Reconciliation API 0.2, through which OpenRefine matches a column against the KB."""

from collections.abc import Iterator
from html import escape
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, TypeAdapter
from starlette.requests import Request
from starlette.responses import Response

from linkwright import __version__
from linkwright.formats import html
from linkwright.results import TYPES, Candidate, Entity
from linkwright.server import limits
from linkwright.server.exchange import Form, form_endpoint, html_response, json_response, number, parse_json
from linkwright.server.service import Service

_SURE_SCORE = 0.8  # from here on a cell is matched without asking
_DEFAULT_LIMIT = 5
_SUGGESTIONS = 10
_OPENREFINE_BATCH = 50
_PROPERTIES = {
    "context": "Context (any text about the entity)",
    "id": "Id",
    "description": "Description",
    "type": "Type",
    "url": "URL",
    "wikidata": "Wikidata id",
    "freebase": "Freebase id",
}


class _Property(BaseModel):
    pid: str
    v: Any

    def texts(self) -> Iterator[str]:
        for value in self.v if isinstance(self.v, list) else [self.v]:
            named = value.get("name") or value.get("id") if isinstance(value, dict) else value
            if text := "" if named is None else str(named).strip():
                yield text


class _Query(BaseModel, coerce_numbers_to_str=True):
    query: str | None = None
    type: str | list[str] | None = None
    limit: int | None = Field(None, ge=0)
    properties: list[_Property] = Field([], max_length=limits.FORM_FIELDS)


class _Wanted(BaseModel):
    id: str = Field(max_length=limits.IRI_CHARACTERS)


class _Extension(BaseModel):
    ids: list[str] = Field(max_length=limits.BATCH)
    properties: list[_Wanted] = Field(max_length=limits.FORM_FIELDS)


_QUERIES: TypeAdapter[dict[str, _Query]] = TypeAdapter(Annotated[dict[str, _Query], Field(max_length=limits.BATCH)])
_EXTENSION = TypeAdapter(_Extension)


def reconciliation_router(service: Service) -> APIRouter:
    router, linker = APIRouter(prefix="/reconcile", tags=["Reconciliation"]), service.linker

    def candidates(query: _Query) -> list[Candidate]:
        name = (query.query or "").strip()
        for key in (text for given in query.properties if given.pid == "id" for text in given.texts()):
            if entity := linker.entity(key):
                return [Candidate(entity, 1.0)]
        if not name:
            return []
        # The row's other cells are the name's context.
        text = ", ".join([name, *(text for given in query.properties for text in given.texts())])
        (mention,) = linker.link(text, [(0, len(name))], top_k=limits.CANDIDATES, min_score=0)
        found = list(mention.candidates)
        if (entity := linker.entity(name)) and all(entity.id != candidate.entity.id for candidate in found):
            found.insert(0, Candidate(entity, 1.0))
        return found

    def results(query: _Query) -> list[dict[str, Any]]:
        wanted = {kind.lower() for kind in ([query.type] if isinstance(query.type, str) else query.type or ()) if kind}
        found = [item for item in candidates(query) if not wanted or item.entity.type.lower() in wanted]
        sure = [item for item in found if item.score >= _SURE_SCORE]
        return [
            _named(entity)
            | {"type": [_type(entity.type)], "score": round(100 * score, 1), "match": sure == [(entity, score)]}
            for entity, score in found[: _DEFAULT_LIMIT if query.limit is None else query.limit]
        ]

    def extended(asked: _Extension) -> dict[str, Any]:
        keys = [wanted.id for wanted in asked.properties]
        rows = {}
        for entity_id in asked.ids:
            values = _values(entity) if (entity := linker.entity(entity_id)) else {}
            rows[entity_id] = {
                key: [] if values.get(key) in (None, "") else [{"str": str(values[key])}] for key in keys
            }
        return {"meta": [{"id": key, "name": _PROPERTIES.get(key, key)} for key in keys], "rows": rows}

    def reconcile(request: Request, form: Form) -> Response:
        """The service's manifest, or the answer to the JSON in `queries` or in `extend`."""
        if "queries" in form:
            queries = parse_json(_QUERIES, form["queries"])
            return json_response({key: {"result": results(query)} for key, query in queries.items()})
        if "extend" in form:
            return json_response(extended(parse_json(_EXTENSION, form["extend"])))
        return json_response(_manifest(service, f"{str(request.base_url).rstrip('/')}/reconcile"))

    def suggest_entity(_: Request, form: Form) -> Response:
        """Entities that have a title which begins with `prefix`, from `cursor` on."""
        skipped = int(number(form, "cursor", 0, most=limits.BATCH))
        found = linker.suggest(form.get("prefix", ""), skipped + _SUGGESTIONS)[skipped:]
        return json_response({"result": [_named(entity) | {"notable": [_type(entity.type)]} for entity in found]})

    def suggest_type(_: Request, form: Form) -> Response:
        """Types that begin with `prefix`."""
        return _suggestions({kind: kind.capitalize() for kind in TYPES}, form)

    def suggest_property(_: Request, form: Form) -> Response:
        """Properties that begin with `prefix`."""
        return _suggestions(_PROPERTIES, form)

    def properties(_: Request, form: Form) -> Response:
        """The properties with which a matched column can be extended."""
        offered = [{"id": key, "name": name} for key, name in _PROPERTIES.items() if key != "context"]
        return json_response({"type": form.get("type", ""), "properties": offered})

    def preview(_: Request, form: Form) -> Response:
        """A small page about the entity `id`."""
        return html_response(_preview(service.entity(form.get("id", ""))))

    router.post("")(form_endpoint(reconcile))
    for path, answer in {
        "": reconcile,
        "/suggest/entity": suggest_entity,
        "/suggest/type": suggest_type,
        "/suggest/property": suggest_property,
        "/properties": properties,
        "/preview": preview,
    }.items():
        router.get(path)(form_endpoint(answer))
    return router


def _manifest(service: Service, address: str) -> dict[str, Any]:
    preview = address + "/preview?id={{id}}"
    return {
        "versions": ["0.2"],
        "name": f"linkwright: {service.name}",
        "serviceVersion": __version__,
        "identifierSpace": service.linker.manifest["site"]["article_url"] or "urn:linkwright:entity:",
        "schemaSpace": "urn:linkwright:schema:",
        "defaultTypes": list(map(_type, TYPES)),
        "batchSize": _OPENREFINE_BATCH,
        "view": {"url": preview},
        "preview": {"url": preview, "width": 400, "height": 120},
        "suggest": {
            kind: {"service_url": address, "service_path": f"/suggest/{kind}"}
            for kind in ("entity", "type", "property")
        },
        "extend": {"propose_properties": {"service_url": address, "service_path": "/properties"}},
    }


def _named(entity: Entity) -> dict[str, Any]:
    return {"id": entity.id, "name": entity.title, "description": entity.description}


def _type(kind: str) -> dict[str, str]:
    return {"id": kind, "name": kind.capitalize()}


def _values(entity: Entity) -> dict[str, Any]:
    own = {"id": entity.id, "description": entity.description, "type": entity.type, "url": entity.url}
    return {**entity.extra, **entity.ids, **own}


def _suggestions(known: dict[str, str], form: Form) -> Response:
    """What was typed is offered too, since a table may have any type or column."""
    prefix = form.get("prefix", "").strip()
    found = {key: name for key, name in known.items() if key.startswith(prefix.lower())}
    if prefix and prefix.lower() not in found:
        found[prefix] = prefix
    skipped = int(number(form, "cursor", 0))
    return json_response({"result": [{"id": key, "name": name} for key, name in found.items()][skipped:]})


def _preview(entity: Entity) -> str:
    title = escape(entity.title)
    if entity.url and entity.url.lower().startswith(("http://", "https://")):
        title = f'<a href="{escape(entity.url)}" target="_blank" rel="noreferrer">{title}</a>'
    start = html.page_start(entity.title, "body { margin: .5rem 0; font-size: 14px }")
    return f"{start}<b>{title}</b> · {escape(entity.type)}<p>{escape(entity.description)}</p>{html.PAGE_END}"

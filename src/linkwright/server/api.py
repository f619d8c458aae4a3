"""linkwright's own JSON API."""

from codecs import BOM_UTF8
from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

import orjson
from fastapi import APIRouter
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import Response

from linkwright.errors import InputError
from linkwright.results import Entity, MentionEvidence
from linkwright.server import limits, schemas
from linkwright.server.exchange import json_response, on_thread, parse_json
from linkwright.server.gathering import Gatherer
from linkwright.server.service import Service

# Up to here a plain text is linked on the event loop, which is quicker than handing it to a thread and back.
_SHORT_BYTES = 8_000


def api_router(service: Service) -> APIRouter:
    router, linker = APIRouter(prefix="/api", tags=["JSON API"]), service.linker
    gatherer = Gatherer(linker)

    class LinkingRoute(APIRoute):
        """Parses the body in one step and picks its thread. FastAPI's general way takes longer than linking."""

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            answer, shape = self.endpoint, TypeAdapter(get_type_hints(self.endpoint)["asked"])

            async def handle(request: Request) -> Response:
                body = (await request.body()).removeprefix(BOM_UTF8)
                if answer is link and service.is_quick and len(body) <= _SHORT_BYTES:
                    asked = parse_json(shape, body)
                    if asked.spans is None and not asked.overrides():
                        return json_response(await gatherer.link(asked.text))
                return json_response(await on_thread(len(body), lambda: answer(parse_json(shape, body))))

            return handle

    def link(asked: schemas.LinkRequest) -> bytes:
        """Find the names in a text and link them, or link the given spans."""
        if asked.spans:
            limits.check_spans(asked.spans)
        limits.check_candidates(len(asked.text), len(asked.spans or ()), asked.top_k)
        spans = None if asked.spans is None else [asked.spans]
        return linker.link_batch([asked.text], spans, **asked.overrides()).jsonl([b"{"])

    def link_batch(asked: schemas.BatchRequest) -> bytes:
        """Link many documents. Each gets the result that it would get alone."""
        spans = [document.spans for document in asked.documents if document.spans is not None]
        if 0 < len(spans) < len(asked.documents):
            raise InputError("give spans for every document, or for none")
        limits.check_spans(span for listed in spans for span in listed)
        texts = [document.text for document in asked.documents]
        limits.check_candidates(sum(map(len, texts)), sum(map(len, spans)), asked.top_k)
        ids = (place if document.id is None else document.id for place, document in enumerate(asked.documents))
        links = linker.link_batch(texts, spans or None, **asked.overrides())
        lines = links.jsonl([b'{"id":%b,' % orjson.dumps(key) for key in ids])
        return b'{"documents":[%b]}\n' % lines.rstrip().replace(b"\n", b",")

    def interpret(asked: schemas.InterpretRequest) -> bytes:
        """The readings of a search query, best first."""
        return linker.interpret_batch([asked.text], **asked.overrides()).jsonl([b"{"])

    def explain(asked: schemas.ExplainRequest) -> bytes:
        """Each mention's candidates with their evidence, and the graph between them."""
        limits.check_spans(asked.spans or ())
        limits.check(len(asked.spans or ()), limits.BATCH, "spans to explain")
        explanation = linker.explain(asked.text, asked.spans, query=asked.query, **asked.overrides())
        return orjson.dumps({"mentions": list(map(_explained, explanation.mentions)), "edges": explanation.edges})

    for path, answer, reply in (
        ("/link", link, schemas.Linked),
        ("/link/batch", link_batch, schemas.LinkedBatch),
        ("/interpret", interpret, schemas.Interpreted),
        ("/explain", explain, schemas.Explained),
    ):
        router.add_api_route(path, answer, methods=["POST"], response_model=reply, route_class_override=LinkingRoute)

    @router.get("/entity", response_model=Entity)
    async def entity(id: str) -> Response:
        """The entity that has this id, title or former title."""
        return json_response(service.entity(id))

    @router.get("/health", response_model=schemas.Health)
    async def health() -> Response:
        """Answers once the linker is ready."""
        return json_response({"status": "ok", "kb": linker.manifest["id"]})

    @router.get("/kb", response_model=schemas.About)
    async def kb() -> Response:
        """The KB's manifest, and the pipelines."""
        pipelines = {"pipeline": service.pipeline, "pipelines": service.pipelines}
        return json_response({"name": service.name, **pipelines, "manifest": linker.manifest})

    return router


def _explained(found: MentionEvidence) -> dict[str, Any]:
    return {**found.mention._asdict(), "candidates": [candidate._asdict() for candidate in found.candidates]}

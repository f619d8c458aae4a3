"""The protocols of evaluation platforms: GERBIL's NIF web service, and the ERD Challenge's two tracks."""

import re
from collections.abc import Awaitable, Callable

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from linkwright.errors import InputError
from linkwright.formats.erd import long_track_lines, short_track_lines
from linkwright.formats.nif import read_nif, write_nif
from linkwright.server import limits
from linkwright.server.exchange import Form, form_endpoint, on_thread
from linkwright.server.service import Service

# Brackets and IRIs, and the literals, comments and escapes within which a bracket is only text.
_TURTLE_TOKEN = re.compile(
    rb"(?P<opens><<|[\[({])|(?P<closes>>>|[\])}])|(?P<iri><[^>]*+>?)|#[^\r\n]*+|\\.|(?P<base>(?i:base)(?=\s*+<))"
    rb'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?|"(?:[^"\\]++|\\.)*+"?'
    rb"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?|'(?:[^'\\]++|\\.)*+'?",
    re.S,
)
_TURTLE_BODY = {"requestBody": {"required": True, "content": {"text/turtle": {"schema": {"type": "string"}}}}}
_NIF_TASKS = {
    "/nif": (None, "Link the mentions of a NIF document, or find them if it has none."),
    "/nif/a2kb": (False, "Find and link the names in a NIF document."),
    "/nif/d2kb": (True, "Link just the mentions that a NIF document gives."),
}


def contest_router(service: Service) -> APIRouter:
    router, linker = APIRouter(tags=["GERBIL and ERD"]), service.linker

    def link_nif(turtle: bytes, given: bool | None) -> Response:
        _check_turtle(turtle)
        documents = read_nif(turtle, "the body")
        limits.check(len(documents), limits.BATCH, "documents in a request")
        limits.check_spans(label[:2] for document in documents for label in document.labels)
        limits.check(max(len(document.id) for document in documents), limits.IRI_CHARACTERS, "characters in an IRI")
        linked = []
        for key, text, labels in documents:
            spans = list(dict.fromkeys((label.start, label.end) for label in labels))
            linked.append((key, text, linker.link(text, spans if given or (spans and given is None) else None)))
        return Response(write_nif(linked), media_type="application/x-turtle; charset=utf-8")

    def nif_endpoint(given: bool | None) -> Callable[[Request], Awaitable[Response]]:
        async def nif(request: Request) -> Response:
            turtle = await request.body()
            return await on_thread(len(turtle), lambda: link_nif(turtle, given))

        return nif

    def short_track(_: Request, form: Form) -> Response:
        """Interpret the query `Text`, and answer in lines of TSV that begin with `TextID`."""
        return PlainTextResponse("".join(short_track_lines(_text_id(form), linker.interpret(form.get("Text", "")))))

    def long_track(_: Request, form: Form) -> Response:
        """Link the document `Text`, and answer in lines of TSV that begin with `TextID`."""
        text = form.get("Text", "")
        return PlainTextResponse("".join(long_track_lines(_text_id(form), text, linker.link(text))))

    for path, (given, purpose) in _NIF_TASKS.items():
        router.post(path, description=purpose, openapi_extra=_TURTLE_BODY, response_class=Response)(nif_endpoint(given))
    router.post("/shortTrack", response_class=PlainTextResponse)(form_endpoint(short_track))
    router.post("/longTrack", response_class=PlainTextResponse)(form_endpoint(long_track))
    return router


def _text_id(form: Form) -> str:
    if "TextID" not in form:
        raise InputError("TextID: is missing; send TextID and Text as form fields")
    limits.check(len(form["TextID"]), limits.IRI_CHARACTERS, "characters in TextID")
    return form["TextID"]


def _check_turtle(turtle: bytes) -> None:
    """The parser recurses into nested triples, and copies a prefix or a base into every IRI that uses it."""
    depth = bases = 0
    for token in _TURTLE_TOKEN.finditer(turtle):
        if token.lastgroup == "iri":
            limits.check(len(token[0]) - 2, limits.IRI_CHARACTERS, "characters in an IRI")
        elif token.lastgroup == "base":
            limits.check(bases := bases + 1, 1, "base IRI in a body")
        elif token.lastgroup:
            depth += 1 if token.lastgroup == "opens" else -1
            limits.check(depth, limits.NESTING, "levels of nesting")

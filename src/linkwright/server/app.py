"""The ASGI application: every protocol, the page and the reference, behind the gate."""

from collections.abc import Awaitable, Callable, Sequence
from importlib.resources import files

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from linkwright import __version__
from linkwright.errors import InputError, LinkwrightError
from linkwright.linker import Linker
from linkwright.server import schemas
from linkwright.server.api import api_router
from linkwright.server.contests import contest_router
from linkwright.server.exchange import error_response, html_response, refusal
from linkwright.server.gate import Access, Gate
from linkwright.server.reconciliation import reconciliation_router
from linkwright.server.reference import reference_page
from linkwright.server.service import Service
from linkwright.server.spotlight import spotlight_router

_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/graph.js": ("graph.js", "text/javascript"),
}
_PAGE_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:"


def create_app(linker: Linker, *, token: str | None = None, cors: Sequence[str] = (), loopback: bool = True) -> ASGIApp:
    """Without `loopback`, any Host header is accepted."""
    service = Service(linker)
    origins = [origin.rstrip("/").lower() for origin in cors] or ([] if service.is_private else ["*"])
    access = Access(token, origins, loopback)
    app = FastAPI(
        title="linkwright",
        version=__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere
        redoc_url=None,
        responses={"4XX": {"model": schemas.Error, "description": "Refused, with the cause"}},
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, LinkwrightError), _refused),
    )
    for router in (api_router, spotlight_router, contest_router, reconciliation_router):
        app.include_router(router(service))
    for path, (name, media_type) in _PAGE_FILES.items():
        app.add_route(path, _page_file(name, media_type), include_in_schema=False)

    @app.get("/docs", include_in_schema=False)
    def reference() -> Response:
        return html_response(reference_page(app.openapi()))

    return Gate(app, access)


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = refusal(error.errors()[0])
    if isinstance(error, HTTPException):
        return error_response(error.status_code, error.detail, error.headers)
    # Otherwise the KB or an extra lacks what the request asks for.
    return error_response(400 if isinstance(error, InputError) else 409, str(error))


def _page_file(name: str, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    content = (files("linkwright.server") / "page" / name).read_bytes()

    async def endpoint(_: Request) -> Response:
        return Response(content, headers={"content-security-policy": _PAGE_POLICY}, media_type=media_type)

    return endpoint

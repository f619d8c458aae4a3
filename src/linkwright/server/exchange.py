"""What the protocols share: reading JSON and forms, choosing where work runs, and making replies."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import orjson
from pydantic import TypeAdapter, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from linkwright.errors import InputError
from linkwright.server import limits

Parsed = TypeVar("Parsed")
Form = Mapping[str, str]

_HUGE_BYTES = 200_000
_THREADS = ThreadPoolExecutor(4, "linkwright")
# One at a time, which bounds memory and leaves the other threads free.
_HUGE_THREAD = ThreadPoolExecutor(1, "linkwright-huge")
_STATIC_POLICY = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'"}


async def on_thread(size: int, work: Callable[[], Parsed]) -> Parsed:
    """Do the work of a request of `size` bytes where it holds up no smaller one."""
    return await asyncio.get_running_loop().run_in_executor(_HUGE_THREAD if size > _HUGE_BYTES else _THREADS, work)


def form_endpoint(answer: Callable[[Request, Form], Response]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint whose fields come from the query string, and from a URL-encoded or multipart body."""

    async def endpoint(request: Request) -> Response:
        query, body = request.scope["query_string"], await request.body()
        kind, parts = request.headers.get("content-type", "").lower(), {}
        if kind.startswith("multipart/form-data"):
            parsing = request.form(max_files=0, max_fields=limits.FORM_FIELDS, max_part_size=limits.BODY_BYTES)
            async with parsing as form:
                parts = {name: str(value) for name, value in form.items()}

        def work() -> Response:
            return answer(request, _fields(query) | (parts if kind.startswith("multipart/") else _fields(body)))

        return await on_thread(len(query) + len(body), work)

    endpoint.__name__, endpoint.__doc__ = answer.__name__, answer.__doc__
    return endpoint


def _fields(encoded: bytes) -> dict[str, str]:
    limits.check(encoded.count(b"&") + 1, limits.FORM_FIELDS, "fields in a form (an & in a text must be sent as %26)")
    try:
        return dict(parse_qsl(encoded.decode(), errors="strict"))
    except UnicodeError:
        raise InputError("the form is not UTF-8") from None


def parse_json(shape: TypeAdapter[Parsed], text: bytes | str) -> Parsed:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        raise refusal(error.errors(include_url=False, include_input=False)[0]) from None


def refusal(problem: Mapping[str, Any]) -> HTTPException:
    """One of pydantic's findings, in one line."""
    place, message = ".".join(map(str, problem["loc"]))[:100], problem["msg"]
    if "recursion limit" in message:
        return HTTPException(413, f"the limit is {limits.NESTING} levels of nesting")
    if problem["type"] in ("too_long", "string_too_long"):
        unit = "items" if problem["type"] == "too_long" else "characters"
        return HTTPException(413, f"the limit is {problem['ctx']['max_length']:,} {unit} in {place or 'a batch'}")
    if "hex escape" in message or "surrogate" in message:
        message += "; half of a surrogate pair is not text"
    return HTTPException(400, f"{place}: {message}" if place else message)


def number(form: Form, name: str, default: float, most: float = 1e18) -> float:
    try:
        if 0 <= (value := float(form.get(name, default))) <= most:
            return value
    except ValueError:
        pass
    raise InputError(f"{name}: must be a number from 0 to {most:g}")


def json_response(content: object) -> Response:
    return Response(content if isinstance(content, bytes) else orjson.dumps(content), media_type="application/json")


def html_response(page: str) -> Response:
    return Response(page, headers=_STATIC_POLICY, media_type="text/html")


def error_response(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    body = orjson.dumps({"error": message.encode(errors="replace").decode()})
    return Response(body, status, headers, "application/json")

"""What every request passes first: its host, origin, token and size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkwright.errors import InputError
from linkwright.server import limits
from linkwright.server.exchange import error_response

_OPEN_TO_ORIGINS = re.compile(r"(/token/[^/]+)?/(reconcile|rest/\w+/?$)")
# No stranger's DNS can point these at this machine.
_OWN_HOST = re.compile(rb"(?i)(([\w.-]+\.)?localhost|[\d.]+|\[[\da-f:.]+\])(:\d+)?")
_ORIGIN = re.compile(r"\*|https?://[\w.:\[\]-]+", re.ASCII)
_SAFETY_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_PREFLIGHT_HEADERS = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "authorization, content-type, x-requested-with",
    "access-control-max-age": "600",
}


@dataclass(frozen=True)
class Access:
    token: str | None = None
    origins: Sequence[str] = ()
    """Those whose pages may read the Spotlight and reconciliation endpoints; "*" is all."""
    loopback: bool = True

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[\w.~+=-]+", self.token, re.ASCII):
            raise InputError("--token: must fit in a URL, so use one or more letters, digits and . _ ~ + = -")
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise InputError(f'--cors: "{origin}" is not an origin such as http://127.0.0.1:3333, or *')


class Gate:
    """Plain ASGI, since a request spends longer in a framework's middleware than in the linker."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._origins = {origin.encode() for origin in access.origins}
        self._hosts = {urlsplit(origin).netloc for origin in self._origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        cors = self._cors_headers(scope["path"], headers.get(b"origin"))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS, *cors]
            await send(message)

        reply = self._app
        try:
            self._check_host(headers.get(b"host", b"localhost"))
            if scope["method"] == "OPTIONS" and b"access-control-request-method" in headers:
                reply = Response(status_code=204, headers=_PREFLIGHT_HEADERS)  # a browser sends no token with it
            else:
                self._check_token(scope, headers.get(b"authorization", b""))
                receive = await _whole_body(receive, int(headers.get(b"content-length", 0)))
        except HTTPException as refusal:
            reply = error_response(refusal.status_code, refusal.detail, refusal.headers)
        await reply(scope, receive, send_with_headers)

    def _cors_headers(self, path: str, origin: bytes | None) -> list[tuple[bytes, bytes]]:
        if not _OPEN_TO_ORIGINS.match(path):
            return []
        allowed = b"*" if b"*" in self._origins else origin if origin in self._origins else None
        return [(b"vary", b"origin")] + ([(b"access-control-allow-origin", allowed)] if allowed else [])

    def _check_host(self, host: bytes) -> None:
        """A page whose own name is made to resolve to loopback would otherwise count as the same origin."""
        if self._access.loopback and not self._access.token and not (_OWN_HOST.fullmatch(host) or host in self._hosts):
            raise HTTPException(403, "this Host is not localhost; behind a proxy, give --token or name it with --cors")

    def _check_token(self, scope: Scope, authorization: bytes) -> None:
        if not (token := self._access.token):
            return
        prefix = f"/token/{token}"
        if compare_digest("/".join(scope["path"].split("/")[:3]).encode(), prefix.encode()):
            scope["root_path"] = prefix
            return
        scheme, _, given = authorization.partition(b" ")
        if scheme.lower() != b"bearer" or not compare_digest(given.strip(), token.encode()):
            advice = 'this needs the token: send "Authorization: Bearer TOKEN", or begin the path with /token/TOKEN'
            raise HTTPException(401, advice, {"www-authenticate": "Bearer"})


async def _whole_body(receive: Receive, declared: int) -> Receive:
    """Read the body, up to the limit, and give it back in one piece."""
    parts, size, more = [], 0, True
    while more:
        limits.check(max(size, declared), limits.BODY_BYTES, "bytes in a body")
        message = await receive()
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "the body is cut short")
        parts.append(message.get("body", b""))
        size, more = size + len(parts[-1]), message.get("more_body", False)
    limits.check(size, limits.BODY_BYTES, "bytes in a body")
    unread: list[Message] = [{"type": "http.request", "body": b"".join(parts)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay

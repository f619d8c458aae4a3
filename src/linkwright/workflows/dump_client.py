"""Requests to a dump server, by Wikimedia's rules: a named client, one connection, and a pause when told."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

import httpx

from linkwright import __version__
from linkwright.errors import InputError

TRIES = 6  # in a row without a new byte
FIRST_PAUSE_SECONDS = 1.0  # doubled after each failure
_LONGEST_PAUSE_SECONDS = 600
_TIMEOUT = httpx.Timeout(60, connect=10)
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class UnreachableError(InputError):
    """The server did not answer, or kept failing."""


class Patience:
    """Counts failures. Code under `attempt` that fails in a way that may pass is paused, for the caller to repeat."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.failures = 0

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            cause = f"HTTP {status} {error.response.reason_phrase}"
            if status not in _PASSING_STATUSES:
                advice = "; set LINKWRIGHT_CONTACT to your e-mail address" if status == HTTPStatus.FORBIDDEN else ""
                raise UnreachableError(f"{self.url}: {cause}{advice}") from None
            self._pause(cause, _asked_pause(error.response))
        except httpx.RequestError as error:
            self._pause(str(error) or type(error).__name__)

    def _pause(self, cause: str, asked: float = 0) -> None:
        self.failures += 1
        if asked > _LONGEST_PAUSE_SECONDS:
            raise UnreachableError(f"{self.url}: {cause}, and the server asks to wait {asked / 60:.0f} minutes")
        if self.failures >= TRIES:
            raise UnreachableError(f"{self.url}: {cause}, after {TRIES} tries")
        seconds = max(asked, FIRST_PAUSE_SECONDS * 2 ** (self.failures - 1))
        logging.getLogger(__name__).warning(f"{self.url}: {cause}; trying again in {seconds:.0f} s")
        time.sleep(seconds)


def _asked_pause(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    return mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else 0


def open_client() -> httpx.Client:
    contact = os.environ.get("LINKWRIGHT_CONTACT") or "entity linker, downloading a dump for its user"
    agent = " ".join(f"linkwright/{__version__} ({contact}) httpx/{httpx.__version__}".split())
    # Ranges and checksums are of the file as stored, so it must not be encoded on the way.
    headers = {b"User-Agent": agent.encode(), b"Accept-Encoding": b"identity"}
    return httpx.Client(
        headers=headers, timeout=_TIMEOUT, follow_redirects=True, limits=httpx.Limits(max_connections=1)
    )


def ask(client: httpx.Client, url: str, method: str = "GET") -> httpx.Response | None:
    """A small reply, or None if there is no such file."""
    patience = Patience(url)
    while True:
        with patience.attempt():
            try:
                response = client.request(method, url)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                # Nothing has been downloaded yet, so someone who is offline should not be kept waiting.
                raise UnreachableError(f"{url}: cannot be reached ({error})") from None
            return None if response.status_code == HTTPStatus.NOT_FOUND else response.raise_for_status()

"""Short texts that arrive together are linked together, since most of a short call's time is its overhead."""

import asyncio

from linkwright.linker import Linker


class Gatherer:
    """Nothing waits for company: a batch is what arrived in one turn of the event loop."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._waiting: dict[asyncio.Future[bytes], str] = {}

    def link(self, text: str) -> "asyncio.Future[bytes]":
        """The text's mentions, as a line of JSON."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._link_waiting)
        reply: asyncio.Future[bytes] = loop.create_future()
        self._waiting[reply] = text
        return reply

    def _link_waiting(self) -> None:
        waiting, self._waiting = {reply: text for reply, text in self._waiting.items() if not reply.done()}, {}
        self._answer(waiting)

    def _answer(self, waiting: dict[asyncio.Future[bytes], str]) -> None:
        try:
            lines = self._linker.link_batch(list(waiting.values())).jsonl([b"{"] * len(waiting))
        except Exception as error:
            for reply, text in waiting.items():
                if len(waiting) == 1:
                    reply.set_exception(error)
                else:  # one text's failure is not the others'
                    self._answer({reply: text})
        else:
            for reply, line in zip(waiting, lines.splitlines(keepends=True), strict=True):
                reply.set_result(line)

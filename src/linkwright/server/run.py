"""Running the server, in one process or several."""

import gc
import logging
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from linkwright.errors import InputError, require

if TYPE_CHECKING:
    from linkwright.linker import Linker

_BACKLOG = 2048
_GRACE_SECONDS = 60
# Each kernel call hands the GIL over, and by default a thread busy with a huge document then keeps it for 5 ms.
_SWITCH_SECONDS = 0.0005


def serve(
    linker: "Linker",
    *,
    host: str = "127.0.0.1",
    port: int = 2222,
    workers: int = 1,
    token: str | None = None,
    cors: Sequence[str] = (),
) -> None:
    """Serve until SIGTERM or Ctrl-C, and then finish the requests under way. Port 0 takes any free port."""
    for module in ("fastapi", "uvicorn", "httptools"):
        require(module, "server")
    from uvicorn import Config, Server
    from uvicorn.supervisors import Multiprocess

    if workers < 1:
        raise InputError(f"--workers: must be at least 1, not {workers}")
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        loopback = ip_address(address).is_loopback
        make_app = partial(_ready_app, linker, token=token, cors=cors, loopback=loopback)
        app = make_app()  # with several workers too: it checks the settings, and compiles once for all
        config = Config(
            app if workers == 1 else make_app,
            factory=workers > 1,
            workers=workers,
            loop="asyncio",  # uvloop starves some of many connections
            http="httptools",
            ws="none",
            lifespan="off",
            access_log=False,
            log_level="warning",
            backlog=_BACKLOG,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        if not loopback and not token:
            logging.getLogger(__name__).warning("anyone who can reach this port can read the KB; --token guards it")
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}/{'token/TOKEN/' if token else ''}"
        # uvicorn raises the signal again when it has finished, which would end the process as a failure.
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print(f"Serving on {url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
            if workers == 1:
                Server(config).run([listener])
            else:
                Multiprocess(config, sockets=[listener]).run()
        signal.signal(signal.SIGTERM, previous)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError, TypeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}; choose another --host or --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _ready_app(linker: "Linker", **access: Any) -> Any:
    from linkwright.server.app import create_app

    app = create_app(linker, **access)
    # Short requests run on the event loop, which must never wait for a kernel to load.
    text = f"Ready to link {linker.kb.entities([0])[0].title}."
    linker.link_batch([text]).jsonl([b"{"])
    linker.link_batch([text], [[(0, 5)]], top_k=1).mentions()
    linker.interpret_batch([text]).jsonl([b"{"])
    linker.entity(text)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.enable()
    return app

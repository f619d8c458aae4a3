"""Real servers on loopback, and the small table that most of their tests link against."""

import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from linkwright.server.app import create_app

MARKUP = '<img src=x onerror="alert(1)"> & "Sons"\t\\'
ROWS = [
    {"id": "oslo", "name": "Oslo", "type": "place", "description": "Capital of Norway", "related": "norway"},
    {"id": "norway", "name": "Norway", "type": "place", "url": "https://en.wikipedia.org/wiki/Norway"},
    {"id": "france", "name": "France", "type": "place", "description": "Country in Europe"},
    {"id": "texas", "name": "Texas", "type": "place", "description": "American state"},
    {"id": "paris-fr", "name": "Paris", "type": "place", "description": "Capital of France", "related": "france"},
    {"id": "paris-tx", "name": "Paris", "type": "place", "description": "Town in Texas", "related": "texas"},
    {"id": "munch", "name": "Edvard Munch", "type": "person", "related": "oslo", "born": "1863"},
    {"id": "a/b c", "name": MARKUP, "aliases": "Zorblax", "description": MARKUP, "url": "javascript:alert(1)"},
]
TEXT = "🙂 Edvard Munch left Oslo for Paris, France."


@contextmanager
def serving(linker, **access):
    """A client of the application, which runs on a thread."""
    config = uvicorn.Config(create_app(linker, **access), loop="asyncio", lifespan="off", log_config=None, ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=120) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serve_command(*arguments):
    """`linkwright serve` on a free port: its process and its port."""
    command = [sys.executable, "-m", "linkwright", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = next(filter(None, (re.match(r"Serving on .*:(\d+)/", line) for line in process.stderr)))
            yield process, int(ready[1])
        finally:
            process.terminate()

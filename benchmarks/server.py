"""Load on `linkwright serve` over loopback, with one worker: python benchmarks/server.py --kb KB"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import count, cycle
from pathlib import Path

import numpy as np
import psutil

SHORT_WORDS, DOCUMENT_WORDS, CLIENTS = 15, 500, 128
HUGE_CHARACTERS = 5_000_000
DEFAULT_TEXT = """Nokia, once the largest maker of mobile phones, is based in Espoo, a short drive from Helsinki. It
sold that arm to Microsoft after Apple and Google had taken the market. The same year, Angela Merkel met Barack Obama
in Berlin to talk about trade between the European Union and the United States. Prices rose in London and Tokyo. Few
people noticed, since Brazil was getting ready for the World Cup and the papers wrote of little else. Michael Jordan,
who won six titles with the Chicago Bulls, watched a game in Paris and then flew home to North Carolina by way of New
York, where it had been raining for a week and the trains were late again."""


def request(text: str) -> bytes:
    body = json.dumps({"text": text}).encode()
    head = b"POST /api/link HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    return head % len(body) + body


def requests_of(words: list[str], size: int) -> Iterator[bytes]:
    stream = cycle(words)
    return cycle([request(" ".join(next(stream) for _ in range(size))) for _ in range(1000)])


async def client(port: int, requests: Iterator[bytes], until: float) -> list[float]:
    """Each request's seconds, or NaN for a failure. Raw sockets, since an HTTP library is slower than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    seconds = []
    while (began := time.perf_counter()) < until:
        try:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        except (OSError, EOFError):
            return [*seconds, np.nan]
        seconds.append(time.perf_counter() - began if head.startswith(b"HTTP/1.1 200") else np.nan)
    writer.close()
    return seconds


async def load(name: str, port: int, requests: Iterator[bytes], clients: int, duration: float) -> None:
    began = time.perf_counter()
    results = await asyncio.gather(*(client(port, requests, began + duration) for _ in range(clients)))
    times = 1000 * np.concatenate(results)
    median, tail = np.nanpercentile(times, [50, 99])
    rate = len(times) / (time.perf_counter() - began)
    print(f"{name:<46}{rate:>11,.1f}{median:>11.2f}{tail:>10.1f}{np.isnan(times).sum():>8}", flush=True)


async def measure(port: int, server: psutil.Process, words: list[str], seconds: float) -> None:
    def memory() -> float:
        """Without the KB's mapped pages, which the system may drop."""
        info = server.memory_info()
        return (info.rss - getattr(info, "shared", 0)) / 1e6

    short, brief = requests_of(words, SHORT_WORDS), seconds / 6
    print(f"{'':<46}{'requests/s':>11}{'median ms':>11}{'99% ms':>10}{'errors':>8}")
    await load(f"{SHORT_WORDS} words, 1 client", port, short, 1, brief)
    await load(f"{DOCUMENT_WORDS} words, 1 client", port, requests_of(words, DOCUMENT_WORDS), 1, brief)
    await load(f"{SHORT_WORDS} words, {CLIENTS} clients, warming up", port, short, CLIENTS, brief)
    before, cpu = memory(), sum(server.cpu_times()[:2])
    sent = count()
    await load(
        f"{SHORT_WORDS} words, {CLIENTS} clients, {seconds:g} s",
        port,
        (r for r, _ in zip(short, sent, strict=False)),
        CLIENTS,
        seconds,
    )
    after, cpu = memory(), sum(server.cpu_times()[:2]) - cpu
    huge = request((" ".join(words) + "\n") * (HUGE_CHARACTERS // len(" ".join(words)) + 1))
    await asyncio.gather(
        load(f"{SHORT_WORDS} words, 1 client, beside huge documents", port, short, 1, brief),
        load(f"those documents of {len(huge) / 1e6:.0f} MB", port, cycle([huge]), 1, brief),
    )
    print(f"With {CLIENTS} clients: {1e6 * cpu / next(sent):.0f} µs of the server's CPU a request; ", end="")
    print(f"its memory went from {before:.1f} MB to {after:.1f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", help="by default the starter")
    parser.add_argument("--text", type=Path, help="a UTF-8 file to cut the requests from; by default one paragraph")
    parser.add_argument("--seconds", type=float, default=60, help="of the run with many clients")
    options = parser.parse_args()
    words = (options.text.read_text("utf-8")[:HUGE_CHARACTERS] if options.text else DEFAULT_TEXT).split()
    command = [
        sys.executable,
        "-m",
        "linkwright",
        "serve",
        "--port",
        "0",
        *(["--kb", options.kb] if options.kb else []),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                if ready := re.match(r"Serving on .*:(\d+)/", line):
                    return asyncio.run(measure(int(ready[1]), psutil.Process(server.pid), words, options.seconds))
                print(line, end="", file=sys.stderr)
            sys.exit("the server did not start")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

"""Uses a KB after each kind of damage to each array. It runs as a process of its own, which may crash or hang."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from linkwright import KBError, Linker

TEXT = (
    "Barack Obama's family flew from Paris, Texas to New York. Obama told the International Olympic Committee (IOC) "
    "that the Nokia E72 runs Symbian, and Schwarzeneger ate a cherry tomato in Zürich."
)


def uses(kb):
    for pipeline in ("default", "seznam", "prior"):
        linker = Linker(kb, pipeline, top_k=3)
        yield partial(linker.link, TEXT)
        yield partial(linker.link, TEXT, spans=[(0, 12), (32, 37)])
        yield partial(linker.interpret, "total recal movie paris")
        yield lambda linker=linker: linker.link_batch([TEXT]).jsonl([b"{"])
        yield partial(linker.link_arrow, pa.array([TEXT]))
        yield partial(linker.explain, TEXT)
    for method in (linker.lookup, linker.entity, linker.related, linker.link_count, partial(linker.suggest, limit=5)):
        yield partial(method, "Paris")


def damages(whole, chance, rounds):
    yield np.zeros_like(whole)
    yield np.full_like(whole, 0xFF)
    for share in (0.003, 0.03, 0.3) * rounds:
        yield np.where(chance.random(len(whole)) < share, chance.integers(256, size=len(whole), dtype=np.uint8), whole)


def main(kb, rounds):
    chance = np.random.default_rng(0)
    for file in sorted(Path(kb).glob("generation-*/*.bin")):
        whole = np.fromfile(file, np.uint8)
        for damaged in damages(whole, chance, int(rounds)) if len(whole) else ():
            damaged.tofile(file)
            for use in uses(kb):
                try:
                    use()
                    print(file.name, "answered")
                except KBError:
                    print(file.name, "refused")
        whole.tofile(file)


if __name__ == "__main__":
    main(*sys.argv[1:])

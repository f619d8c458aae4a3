"""Builds the sample and a generated wiki of several times its size: python benchmarks/scale.py SAMPLE_FOLDER

It needs about 2 GB of disk for each copy, in the temporary folder, and Linux or macOS.
"""

import argparse
import math
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from larger_wiki import generate, pieces_of

import linkwright
from linkwright.indexing.workspace import parts_in, read_table
from linkwright.kb import store
from linkwright.kb.knowledge_base import KnowledgeBase

DISK_PER_COPY = 2e9
XML_BYTES = {"Simple English": 4.5 * 360e6, "English": 4.5 * 25e9}  # 4.5 times their bz2
LINKED_PARTS, PAGES_PER_PART = 40, 50


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, whose peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def megabytes(folder: Path) -> float:
    files = {stat.st_ino: stat.st_size for stat in map(Path.stat, folder.rglob("*"))}
    return sum(files.values()) / 1e6


def built(sources: list[Path], out: Path, memory: str, jobs: int) -> dict[str, float]:
    seconds: Counter[str] = Counter()
    peaks, disk, began = {}, 0.0, time.process_time()

    def progress(step: str, done: int, total: int) -> None:
        nonlocal disk
        seconds[step] += time.process_time() - began - seconds.total()
        peaks[step] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)
        if done == total:
            disk = max(disk, megabytes(out))

    report = linkwright.build(sources, out, partial=True, train=False, jobs=jobs, memory=memory, progress=progress)
    progress("Sealing", 1, 1)
    kb = KnowledgeBase.open(out)
    pages = megabytes(kb.generation / store.PAGES)
    return {
        **{name: report.counts[name] for name in ("articles", "entities", "names", "links", "neighbours")},
        "links to the largest hub": kb.arrays.entities["links"].max(),
        "names with over 5 senses": (kb.arrays.names["sense_count"] > 5).sum(),
        "build, CPU s": seconds.total(),
        **{f"  {step}": spent for step, spent in seconds.items()},
        "peak memory, MB": max(peaks.values()),
        **{f"  after {step}": peak for step, peak in peaks.items()},
        "peak disk, MB": disk,
        "KB without pages, MB": megabytes(out) - pages,
        "pages, MB": pages,
    }


def linked(out: Path) -> dict[str, float]:
    """Each KB links articles from all over its own wiki, so the larger one's memory is really used."""
    parts = parts_in(store.current_generation(out) / store.PAGES)[1:]
    spread = [parts[at * len(parts) // LINKED_PARTS] for at in range(LINKED_PARTS)]
    batches = [list(filter(None, read_table(part, ["text"])["text"].to_pylist()))[:PAGES_PER_PART] for part in spread]
    batches = [texts[at : at + 10] for texts in batches for at in range(0, len(texts), 10)]
    words = sum(len(text.split()) for texts in batches for text in texts)
    openings = []
    for _ in range(9):
        began = time.perf_counter()
        linkwright.Linker(out)
        openings.append(time.perf_counter() - began)
    figures = {"opening, ms": 1000 * statistics.median(openings)}
    for pipeline in ("default", "seznam", "prior"):
        linker = linkwright.Linker(out, pipeline)
        linker.link_batch(batches[0]).jsonl([b"{"] * len(batches[0]))
        began = time.process_time()
        for texts in batches:
            linker.link_batch(texts).jsonl([b"{"] * len(texts))
        figures[f"{pipeline}, words a CPU s"] = words / (time.process_time() - began)
    return figures


def real_wikitext(dump: Path, out: Path, memory: str) -> dict[str, float]:
    """The second build, which loads no kernel."""
    built([dump], out, memory, 1)
    return built([dump], out, memory, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--memory", default="4GB")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    dumps, table = sorted(options.sample.glob("*multistream?.xml.bz2")), options.sample / "descriptions.jsonl.bz2"
    if not dumps or options.copies < 2:
        parser.error("give the sample's folder, and at least 2 copies")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if shutil.disk_usage(folder).free < DISK_PER_COPY * options.copies:
            parser.error(f"{folder} needs {DISK_PER_COPY * options.copies / 1e9:.0f} GB free; set TMPDIR")
        real = alone(real_wikitext, dumps[0], folder / "real", options.memory)  # it also compiles
        copies, runs = alone(generate, dumps, table, options.copies, folder), []
        for count in (1, options.copies):
            sources, out = [file for files in copies[:count] for file in files], folder / f"kb-{count}"
            xml = sum(file.stat().st_size for file in sources if file.suffix == ".xml")
            figures = alone(built, sources, out, options.memory, options.jobs)
            runs.append({"XML, MB": xml / 1e6, **figures, **alone(linked, out)})
    small, large = runs
    print(f"{'':34}{'sample':>14}{f'{options.copies} copies':>14}{'ratio':>8}")
    for name in small:
        print(f"{name:34}{small[name]:14,.1f}{large[name]:14,.1f}{large[name] / small[name]:8.2f}")
    estimate(real, sum(map(len, pieces_of(dumps[0]))), small, large)


def estimate(real: dict[str, float], real_bytes: int, small: dict[str, float], large: dict[str, float]) -> None:
    """From the part of untouched wikitext, with time growing as the power of size that the copies show."""
    power = math.log(large["build, CPU s"] / small["build, CPU s"], large["XML, MB"] / small["XML, MB"])
    print(f"\nPart 1: {real_bytes / 1e6:.0f} MB of XML from bz2 in {real['build, CPU s']:.1f} CPU s,", end=" ")
    print(f"with {real['links']:,} links and {real['pages, MB']:.0f} MB of pages. Time grows as size^{power:.2f}.")
    for wiki, size in XML_BYTES.items():
        times = size / real_bytes
        seconds = real["build, CPU s"] * times * (size / small["XML, MB"] / 1e6) ** max(power - 1, 0)
        print(f"Estimate for {wiki}: {seconds / 60:,.0f} CPU minutes,", end=" ")
        print(f"{real['links'] * times / 1e6:,.0f} M links, {real['pages, MB'] * times / 1e3:,.1f} GB of pages")


if __name__ == "__main__":
    main()

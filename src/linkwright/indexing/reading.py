"""Step 1: every source to Parquet parts of pages and of facts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa

from linkwright.errors import InputError
from linkwright.indexing.workspace import Workspace, write_table
from linkwright.parallel import in_order
from linkwright.sources.records import FACTS, PAGES, Chunk, Records, Source

STEP = "Reading"


def read_sources(work: Workspace, sources: Sequence[Source]) -> None:
    work.pages.mkdir(parents=True, exist_ok=True)
    sizes = [source.path.stat().st_size if source.path else 0 for source in sources]
    _store(work, 0, "", Records(PAGES.empty_table(), FACTS.empty_table()))  # so that no query lacks a file

    def numbered() -> Iterator[tuple[int, int, Chunk]]:
        number = 0
        for place, source in enumerate(sources):
            for chunk in source.chunks():
                number += 1
                yield number, place, chunk

    def parse(item: tuple[int, int, Chunk]) -> tuple[int, int, dict[str, int]]:
        number, place, chunk = item
        receipt = work.scratch(f"receipts/{number}.json")
        if not receipt.exists():
            _write_receipt(receipt, _store(work, number, sources[place].kind, chunk.parse()))
        return place, chunk.bytes_read, orjson.loads(receipt.read_bytes())

    totals = {"articles": 0, "skipped": 0}
    for place, bytes_read, counts in in_order(parse, numbered(), work.jobs):
        totals = {name: total + counts[name] for name, total in totals.items()}
        work.progress(STEP, sum(sizes[:place]) + min(bytes_read, sizes[place]), sum(sizes))
    work.progress(STEP, sum(sizes), sum(sizes))
    dumps = [source.path for source in sources if source.kind == "mediawiki"]
    if dumps and not totals["articles"]:
        raise InputError(f"{dumps[0]}: there are no articles in {'this dump' if len(dumps) == 1 else 'these dumps'}")
    work.counts["skipped"] = totals["skipped"]
    if totals["skipped"]:
        work.notes.append(f"{totals['skipped']:,} pages or lines could not be read and were skipped")


def _store(work: Workspace, number: int, kind: str, records: Records) -> dict[str, int]:
    name = f"{number:07}.parquet"
    if records.pages is not None:
        write_table(_placed(records.pages, number), work.pages / name)
    if records.facts is not None:
        kinds = pa.repeat(pa.scalar(kind, pa.string()), len(records.facts))
        write_table(_placed(records.facts, number).append_column("kind", kinds), work.scratch(f"facts/{name}"))
    articles = 0 if records.pages is None else records.pages["redirect"].null_count
    return {"articles": articles, "skipped": records.skipped}


def _placed(table: pa.Table, number: int) -> pa.Table:
    """A row's place among all rows breaks ties, whatever order the database reads them in."""
    return table.append_column("place", pa.array((number << 32) + np.arange(len(table), dtype=np.int64)))


def _write_receipt(receipt: Path, counts: dict[str, int]) -> None:
    draft = receipt.with_suffix(".part")
    draft.write_bytes(orjson.dumps(counts))
    draft.replace(receipt)

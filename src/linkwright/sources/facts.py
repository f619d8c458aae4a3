"""What the sources of facts share: reading a file with its progress, and gathering facts into chunks."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa

from linkwright.sources.records import FACTS, Chunk, Fact, Records
from linkwright.tabular.streams import open_bytes

Statement = tuple[str, Fact, str]

# A few megabytes, unless the facts are whole texts.
_CHUNK_FACTS = 20_000


@contextmanager
def open_source(path: Path, jobs: int) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """The decompressed bytes, and a function that tells how much of the file has been read."""
    with path.open("rb") as file, open_bytes(file) as stream:
        yield stream, file.tell


def fact_records(statements: list[Statement], skipped: int = 0) -> Records:
    columns = [pa.array([statement[at] for statement in statements], kind) for at, kind in enumerate(FACTS.types)]
    return Records(facts=pa.table(columns, schema=FACTS), skipped=skipped)


def fact_chunks(statements: Iterable[Statement | None], bytes_read: Callable[[], int]) -> Iterator[Chunk]:
    """Cut a stream of facts. None stands for a record that could not be read."""
    remaining = iter(statements)
    while batch := list(islice(remaining, _CHUNK_FACTS)):
        sound = list(filter(None, batch))
        yield Chunk(partial(fact_records, sound, len(batch) - len(sound)), bytes_read())

"""What the sources of facts share: gathering facts into chunks."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

import pyarrow as pa

from linkwright.sources.records import FACTS, Chunk, Fact, Records

Statement = tuple[str, Fact, str]

# A few megabytes, unless the facts are whole texts.
_CHUNK_FACTS = 20_000


def fact_records(statements: list[Statement], skipped: int = 0) -> Records:
    columns = [pa.array([statement[at] for statement in statements], kind) for at, kind in enumerate(FACTS.types)]
    return Records(facts=pa.table(columns, schema=FACTS), skipped=skipped)


def fact_chunks(statements: Iterable[Statement | None], bytes_read: Callable[[], int]) -> Iterator[Chunk]:
    """Cut a stream of facts. None stands for a record that could not be read."""
    remaining = iter(statements)
    while batch := list(islice(remaining, _CHUNK_FACTS)):
        sound = list(filter(None, batch))
        yield Chunk(partial(fact_records, sound, len(batch) - len(sound)), bytes_read())

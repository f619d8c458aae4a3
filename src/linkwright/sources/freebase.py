"""A table of Freebase ids for titles: `mid TAB title`, or ERD's entity.tsv. It adds ids, never entities."""

from collections.abc import Iterator
from pathlib import Path

from linkwright.sources.facts import fact_chunks
from linkwright.sources.records import Chunk, Fact, ReadOptions, Site
from linkwright.tabular.snapshot import snapshot_entries


class FreebaseIds:
    kind = "freebase"
    site: Site | None = None

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self._encoding = options.encoding

    def chunks(self) -> Iterator[Chunk]:
        entries = snapshot_entries(self.path, self._encoding)
        size = self.path.stat().st_size  # read in seconds, so progress is one step
        return fact_chunks(((title, Fact.OUTSIDE_ID, f"freebase:{mid}") for title, mid in entries), lambda: size)

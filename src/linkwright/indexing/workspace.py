"""What the steps of a build share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from linkwright.kb.store import PAGES
from linkwright.kernels import Array
from linkwright.parallel import in_order

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]

BATCH_ROWS = 131_072
_DATABASE_SHARE = 0.45  # of the memory; DuckDB counts only its buffers, and mapped arrays need the rest
_THREAD_BYTES = 400_000_000  # with less for each thread, a join can fail where it would have spilt


@dataclass
class Workspace:
    """Each step reads the files of earlier ones and writes its own, so a killed build redoes only one."""

    folder: Path
    partial: bool
    jobs: int
    memory: int
    progress: Progress
    site: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def kb(self) -> Path:
        """Becomes the generation."""
        return self.folder / "kb"

    @property
    def pages(self) -> Path:
        return self.kb / PAGES

    def scratch(self, name: str) -> Path:
        path = self.folder / "scratch" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def each(self, step: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        for done, result in enumerate(in_order(work, items, self.jobs), 1):
            yield result
            self.progress(step, done, len(items))

    @contextmanager
    def database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        settings: dict[str, Any] = {
            "threads": max(min(self.jobs, int(self.memory * _DATABASE_SHARE) // _THREAD_BYTES), 1),
            "memory_limit": f"{int(self.memory * _DATABASE_SHARE)}B",
            "temp_directory": str(self.scratch("spill")),
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as database:
            database.execute("set enable_progress_bar = false")
            yield database


def write_table(table: pa.Table, path: Path) -> None:
    draft = path.with_suffix(".part")
    pq.write_table(table, draft, compression="lz4", use_dictionary=False, write_statistics=False)
    draft.replace(path)


def read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def batches_of(path: Path, columns: Sequence[str] | None = None, rows: int = BATCH_ROWS) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path) as file:
        yield from file.iter_batches(rows, columns=columns, use_threads=False)


def write_arrays(path: Path, arrays: Iterable[Array]) -> None:
    """One after another, and byte for byte: loading an .npz file fills the padding of records with garbage."""
    with path.open("wb") as file:
        for rows in map(np.ascontiguousarray, arrays):
            np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(rows))
            file.write(rows.data)  # np.save would hide that the disk is full


def read_arrays(path: Path) -> Iterator[Array]:
    with path.open("rb") as file:
        while file.peek(1):
            yield np.lib.format.read_array(file)


def parts_in(folder: Path) -> list[Path]:
    """In order. The first has no rows, and is there so that no query lacks a file."""
    return sorted(folder.glob("[0-9]*.parquet"))

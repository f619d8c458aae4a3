"""Arrays on disk. They are mapped copy-on-write, so an overlay or a training view changes only its own pages."""

import mmap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from linkwright.kb.schema import DTYPES, Arrays
from linkwright.kernels import Array

# For each changed array: "NAME.rows" replace those at "NAME.at", and "NAME.more" follow its end.
OVERLAY = "overlay.npz"
_GROWING = ("names", "senses", "entities", "lists", "records")
_SPARE_SHARE = 0.01  # room for an overlay's new rows; one that needs more makes the array a copy in memory


def array_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.bin"


@contextmanager
def array_writer(folder: Path, name: str) -> Iterator[BinaryIO]:
    path = array_path(folder, name)
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        yield file
    draft.replace(path)


def save_array(folder: Path, name: str, rows: Array) -> None:
    with array_writer(folder, name) as file:
        file.write(rows.data)


def map_file(path: Path, dtype: Any) -> Array:
    with path.open("rb") as file:
        size = file.seek(0, 2)
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) if size else bytearray(), dtype)


def map_array(folder: Path, name: str) -> Array:
    return map_file(array_path(folder, name), DTYPES[name])


def leave_room(folder: Path, rows: Mapping[str, int]) -> None:
    for name in _GROWING:
        with array_path(folder, name).open("r+b") as file:
            file.truncate(int(rows[name] * (1 + _SPARE_SHARE)) * DTYPES[name].itemsize)


def arrays_so_far(folder: Path) -> Arrays:
    """During a build, with the arrays that are not written yet empty."""
    written = {name: map_array(folder, name) for name in DTYPES if array_path(folder, name).exists()}
    return Arrays(**{name: written.get(name, np.zeros(0, dtype)) for name, dtype in DTYPES.items()})


def lengthened(rows: Array, length: int) -> Array:
    """The array itself if it has room, else a longer copy."""
    missing = (length - len(rows)) * rows.itemsize
    return np.pad(rows.view(np.uint8), (0, missing)).view(rows.dtype) if missing > 0 else rows


def open_arrays(generation: Path, manifest: Mapping[str, Any], overlaid: bool = True) -> Arrays:
    overlay = load_arrays(generation / OVERLAY) if overlaid and OVERLAY in manifest["files"] else {}
    arrays = {}
    for name in DTYPES:
        rows, length = map_array(generation, name), manifest["rows"][name]
        if not 0 <= length <= len(rows):
            raise ValueError(f"{name} is too short")
        if len(changed := overlay.get(f"{name}.at", ())):
            rows[changed] = overlay[f"{name}.rows"].view(rows.dtype)
        if f"{name}.more" in overlay:
            more = overlay[f"{name}.more"].view(rows.dtype)
            rows = lengthened(rows, length := length + len(more))
            rows[length - len(more) : length] = more
        arrays[name] = rows[:length]
    return Arrays(**arrays)


def save_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    """An .npz file whose bytes depend on the arrays alone."""
    import zipfile

    with zipfile.ZipFile(path, "w") as archive:
        for name, rows in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(rows), allow_pickle=False)


def load_arrays(path: Path) -> dict[str, Array]:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)

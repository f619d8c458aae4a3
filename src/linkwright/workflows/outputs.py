"""Output that is whole or absent: one file, or a folder of parts that a later run can go on with."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import orjson

from linkwright.errors import InputError

# Spark, Arrow and DuckDB's globs pass over names that start so.
STATE, SUCCESS, _LOCK = "_linkwright", "_SUCCESS", ".lock"
# /dev/stdout may lead to a file, which the shell holds open and so must not be replaced.
_OPEN_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """The file takes its name only once it is complete. It is compressed if its name says so."""
    if path.parent in _OPEN_STREAMS or (path.exists() and not path.is_file()):
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    compressor = _COMPRESSORS.get(path.suffix.lower())
    try:
        with draft.open("wb") as file:
            with import_module(compressor).open(file, "wb") if compressor else nullcontext(file) as stream:
                yield stream
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise InputError(f"{path}: cannot be written ({error.strerror or error})") from None
    finally:
        draft.unlink(missing_ok=True)


class Parts:
    """A part counts once it is committed. One that was written but not committed is written again, the same."""

    def __init__(self, folder: Path, state: dict[str, Any], suffix: str) -> None:
        self._folder, self._state, self._suffix = folder, state, suffix

    @property
    def documents(self) -> int:
        return int(self._state["documents"])

    def path(self, number: int) -> Path:
        return self._folder / f"part-{number:06}{self._suffix}"

    def next_path(self) -> Path:
        return self.path(self._state["parts"])

    def commit(self, documents: int) -> None:
        self._state["parts"] += 1
        self._state["documents"] += documents
        self.save()

    def save(self) -> None:
        with whole_file(self._folder / STATE) as file:
            file.write(orjson.dumps(self._state, option=orjson.OPT_INDENT_2))


@contextmanager
def part_folder(folder: Path, plan: Mapping[str, Any], suffix: str) -> Iterator[Parts]:
    """A new or empty folder, or one that a run with the same `plan` began."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / STATE).exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
        raise InputError(f"{folder}: holds other files, so it is left alone; name a new folder or a file with --out")
    try:
        lock = filelock.FileLock(folder / _LOCK, timeout=0).acquire()
    except filelock.Timeout:
        raise InputError(f"{folder}: another run is writing here; wait for it to finish") from None
    with lock:
        state = _state(folder, orjson.loads(orjson.dumps(plan, default=str)))
        parts = Parts(folder, state, suffix)
        for path in map(parts.path, range(state["parts"])):
            if not path.exists():
                raise InputError(f"{path}: is gone, so the run cannot go on; put it back, or name another folder")
        for draft in folder.glob(".*.draft"):
            draft.unlink()
        parts.save()
        yield parts
        (folder / SUCCESS).touch()


def _state(folder: Path, plan: dict[str, Any]) -> dict[str, Any]:
    if not (folder / STATE).exists():
        return {"plan": plan, "parts": 0, "documents": 0}
    again = "delete it to start again, or name another folder"
    try:
        state = orjson.loads((folder / STATE).read_bytes())
        begun = {name: state["plan"][name] for name in plan}
        counts = {name: int(state[name]) for name in ("parts", "documents")}
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{folder}: its file {STATE} is damaged; {again}") from None
    for name, now in plan.items():
        if (before := begun[name]) != now:
            what = f"another {name}"
            if isinstance(now, dict):
                what = f"other {name} ({', '.join(key for key in before | now if before.get(key) != now.get(key))})"
            raise InputError(f"{folder}: was begun with {what}, so this run cannot go on with it; {again}")
    return {"plan": plan, **counts}

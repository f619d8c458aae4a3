"""A KB's folder: immutable generations, and a pointer to the current one that writers swap under a lock."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from linkwright.errors import KBError
from linkwright.kb.schema import FORMAT

POINTER = "current"
MANIFEST = "manifest.json"
PAGES = "pages"  # inside a generation; only training reads it, and it may be deleted
WORK = "building"
_LOCK = "linkwright.lock"
_GENERATION = "generation-"
_DRAFT = "draft"


def current_generation(folder: Path) -> Path:
    if not folder.exists():
        raise KBError(f"{folder}: there is no such KB; make one with linkwright build")
    if not (folder / POINTER).is_file():
        if (folder / _LOCK).exists():
            raise KBError(f"{folder}: its build has not finished; run it again to go on")
        raise KBError(f"{folder}: this is not a KB; a KB is the folder that linkwright build makes of a table or dump")
    name = (folder / POINTER).read_bytes().decode(errors="replace").strip()
    if not (name.startswith(_GENERATION) and name.removeprefix(_GENERATION).isalnum()):
        raise damaged(folder, f"its file {POINTER!r} names no generation")
    return folder / name


def damaged(folder: Path, cause: object) -> KBError:
    return KBError(f"{folder}: the KB is damaged ({cause}); build it again or restore a copy")


def read_manifest(generation: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = orjson.loads((generation / MANIFEST).read_bytes())
    if manifest["format"] > FORMAT:
        raise KBError(
            f"{generation.parent}: the KB has format {manifest['format']} and this linkwright reads up to {FORMAT}; "
            "upgrade linkwright"
        )
    return manifest


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def writing(folder: Path, wait: float = 0) -> Iterator[None]:
    """Hold the writer's lock of a folder that is a KB, is empty or does not exist yet."""
    import filelock

    ours = (folder / _LOCK).exists() or ((folder / POINTER).is_file() and any(folder.glob(_GENERATION + "*")))
    if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
        raise KBError(f"{folder}: this exists and is not a KB, so it is left alone; choose another place")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _LOCK).touch()  # marks the folder as ours, whether or not the lock's own file outlives it
    lock = filelock.FileLock(folder / f".{_LOCK}", timeout=wait)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise KBError(f"{folder}: another process is writing this KB; wait for it to finish") from None
    try:
        yield
    finally:
        lock.release()


def new_draft(folder: Path, like: Path | None = None, without: tuple[str, ...] = ()) -> Path:
    """A folder for the next generation. It shares the files of `like`, so never write into one of those."""
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    if like is None:
        draft.mkdir()
    else:

        def left_out(parent: str, names: list[str]) -> list[str]:
            return [name for name in names if Path(parent) == like and name in (MANIFEST, *without)]

        shutil.copytree(like, draft, copy_function=_share, ignore=left_out)
    return draft


def _share(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system with no hard links
        shutil.copy2(source, target)


def seal(draft: Path, manifest: Mapping[str, Any], like: Path | None = None) -> dict[str, Any]:
    """Write the manifest, with every file's size and checksum. A file shared with `like` is not read again."""
    known, files = read_manifest(like)["files"] if like else {}, {}
    for file in sorted(draft.rglob("*")):
        name = file.relative_to(draft).as_posix()
        if like and name in known and (like / name).exists() and file.samefile(like / name):
            files[name] = known[name]
        elif file.is_file() and name != MANIFEST and not name.startswith(PAGES + "/"):
            files[name] = {"bytes": file.stat().st_size, "sha256": checksum(file)}
            _flush(file)
    sealed = {**manifest, "format": FORMAT, "files": files, "id": ""}
    sealed["id"] = hashlib.sha256(orjson.dumps(sealed, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]
    (draft / MANIFEST).write_bytes(orjson.dumps(sealed, option=orjson.OPT_INDENT_2))
    _flush(draft / MANIFEST)
    return sealed


def publish(folder: Path, draft: Path) -> None:
    """Make a sealed draft the current generation. Readers that have the last one open keep its files."""
    numbers = [int(old.name.removeprefix(_GENERATION)) for old in folder.glob(_GENERATION + "[0-9]*")]
    generation = draft.rename(folder / f"{_GENERATION}{max(numbers, default=0) + 1}")
    replace_file(folder / POINTER, f"{generation.name}\n".encode())
    for old in folder.glob(_GENERATION + "*"):
        if old != generation:
            shutil.rmtree(old, ignore_errors=True)  # Windows keeps what is open, and the next writer removes it


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{path.name}.new")
    draft.write_bytes(content)
    _flush(draft)
    draft.replace(path)


def _flush(file: Path) -> None:
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())

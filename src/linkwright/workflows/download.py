"""Downloading a wiki's dump by name. A file gets its own name only once its checksum is right."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from linkwright.errors import InputError
from linkwright.workflows.dump_client import Patience, UnreachableError, open_client
from linkwright.workflows.dump_listing import Dump, DumpFile, find_dump, is_wiki_name, size_in_words

__all__ = ["Dump", "fetch", "find_dump", "is_wiki_name"]


def fetch(
    dump: Dump, folder: str | os.PathLike[str], progress: Callable[[str, int, int], None] | None = None
) -> list[Path]:
    """The dump's files in `folder`. What an earlier call left there, whole or in part, is not downloaded again."""
    paths = [Path(folder) / file.name for file in dump.files]
    done, total = 0, dump.size

    def report(of_this_file: int) -> None:
        if progress:
            progress("download", done + of_this_file, total)

    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with FileLock(Path(folder) / ".download.lock", timeout=0), open_client() as client:
            missing = total - sum(_size(path) or _size(_partial(path)) for path in paths)
            if missing > (free := shutil.disk_usage(folder).free):
                raise InputError(
                    f"{folder}: the download needs {size_in_words(missing)}, and {size_in_words(free)} is free"
                )
            for file, path in zip(dump.files, paths, strict=True):
                if not _is_sound(path, file):
                    _download(client, file, path, report)
                report(file.size)
                done += file.size
    except Timeout:
        raise InputError(f"{folder}: another process is downloading into this folder") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}); a new run keeps what has arrived") from None
    except UnreachableError as error:
        raise UnreachableError(f"{error}. Run again to resume, or download that file by hand into {folder}") from None
    return paths


def _partial(path: Path) -> Path:
    """Hidden, so that a build from the folder passes over it."""
    return path.with_name(f".{path.name}.part")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _is_sound(path: Path, file: DumpFile) -> bool:
    if not path.exists() or _size(path) != file.size:
        return False
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, file.algorithm).hexdigest() == file.checksum


def _download(client: httpx.Client, file: DumpFile, path: Path, report: Callable[[int], None]) -> None:
    partial = _partial(path)
    for is_last_try in (False, True):
        patience, furthest = Patience(file.url), _size(partial)
        while _size(partial) < file.size:
            with patience.attempt():
                _append(client, file, partial, report)
            if _size(partial) > furthest:
                patience.failures, furthest = 0, _size(partial)
        if _is_sound(partial, file):
            partial.replace(path)
            return
        partial.unlink(missing_ok=True)
        if not is_last_try:
            logging.getLogger(__name__).warning(f"{file.name}: its checksum is wrong; downloading it again")
    raise InputError(f"{file.url}: its {file.algorithm} checksum was wrong twice; try another --mirror or --date")


def _append(client: httpx.Client, file: DumpFile, partial: Path, report: Callable[[int], None]) -> None:
    have = _size(partial)
    with client.stream("GET", file.url, headers={"Range": f"bytes={have}-"} if have else {}) as response:
        resumed = response.raise_for_status().status_code == HTTPStatus.PARTIAL_CONTENT
        with partial.open("ab" if resumed else "wb") as out:
            for block in response.iter_raw():
                out.write(block)
                if out.tell() > file.size:
                    return  # not the listed file, as the checksum will show
                report(out.tell())
    if _size(partial) < file.size:
        raise httpx.ReadError(f"the server sent {_size(partial):,} of {file.size:,} bytes")

"""Builds a KB from sources, step by step, so that a killed build goes on where it stopped."""

import errno
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import orjson

from linkwright import __version__
from linkwright.errors import InputError, KBError
from linkwright.indexing.additions import read_additions
from linkwright.indexing.counting import count_mentions
from linkwright.indexing.entities import store_entities
from linkwright.indexing.joining import join_entities
from linkwright.indexing.lists import build_lists
from linkwright.indexing.name_notes import note_table_names
from linkwright.indexing.names import gather_names
from linkwright.indexing.overlaying import seal_with_overlay
from linkwright.indexing.reading import read_sources
from linkwright.indexing.workspace import Progress, Workspace
from linkwright.kb import schema, store
from linkwright.kb.files import array_path, leave_room
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.parallel import cores
from linkwright.sources.detect import open_sources
from linkwright.sources.records import ReadOptions, Site, Source
from linkwright.tabular.entities import TableSource

DEFAULT_MEMORY = "8GB"
_LEAST_MEMORY = 1_000_000_000
_STATE, _ROWS = "state.json", "rows.json"


class BuildReport(NamedTuple):
    path: Path
    counts: dict[str, int]
    notes: list[str]


def build(
    sources: TableSource | Iterable[TableSource],
    out: str | os.PathLike[str],
    *,
    partial: bool = False,
    train: bool = True,
    jobs: int | None = None,
    memory: str | None = None,
    allow_truncated: bool = False,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    language: str | None = None,
    progress: Progress | None = None,
    site: Site | None = None,
) -> BuildReport:
    """Build a KB in the folder `out`. A KB that is there already stays whole until the new one is ready.

    `site` says that the rows of the tables are that wiki's pages, which gives them URLs.
    """
    folder = Path(out).expanduser()
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    if language and not re.fullmatch(r"[a-z]{2,3}(-[a-z]+)*", language):
        raise InputError(f"language must be a code in lower case, such as en or de, not {language!r}")
    jobs = jobs or cores()
    # Decompressing is under half of reading, and costs more on several threads than on one.
    options = ReadOptions(allow_truncated, encoding, columns or {}, language, jobs=(jobs + 1) // 2)
    readers = open_sources(sources, options)
    work = Workspace(folder / store.WORK, partial, jobs, _bytes(memory or DEFAULT_MEMORY), progress or _quiet)
    wikis_first = sorted(readers, key=lambda reader: reader.kind != "mediawiki")
    found = site or next((reader.site for reader in wikis_first if reader.site), Site())
    work.site = found._replace(language=language or found.language or "en")._asdict()
    settings = {
        "partial": partial,
        "allow_truncated": allow_truncated,
        "encoding": encoding,
        "columns": dict(options.columns),
    }
    steps: dict[str, Callable[[Workspace], None]] = {
        "read": lambda work: read_sources(work, readers),
        "join": lambda work: join_entities(work, rows_are_pages=site is not None),
        "entities": store_entities,
        "names": gather_names,
        "count": count_mentions,
        "lists": build_lists,
        "notes": note_table_names,
        "measure": _measure,
    }
    with _plain_errors(folder), _building(folder):
        additions = read_additions(folder)
        _run(work, steps, _plan(readers, settings, work.site))
        draft = store.new_draft(folder, like=work.kb)
        manifest = _seal(work, draft, readers, settings)
        if train and work.counts["articles"]:
            _train(work, draft, manifest)
        if additions:
            work.notes += seal_with_overlay(KnowledgeBase(draft), additions, draft)
        work.notes += _dropped_models(folder)
        store.publish(folder, draft)
        _discard(work.folder)
    return BuildReport(folder, work.counts, work.notes)


def _quiet(step: str, done: int, total: int) -> None:
    """Progress that nobody asked for goes nowhere."""


def _bytes(memory: str) -> int:
    parsed = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([MGT])(i?)B?\s*", memory, re.IGNORECASE)
    if not parsed:
        raise InputError(f"memory must be a size such as 4GB or 1500MB, not {memory!r}")
    size = int(float(parsed[1]) * (1024 if parsed[3] else 1000) ** ("MGT".index(parsed[2].upper()) + 2))
    if size < _LEAST_MEMORY:
        raise InputError(f"a build needs at least {_LEAST_MEMORY // 10**9}GB of memory, not {memory}")
    return size


@contextmanager
def _building(folder: Path) -> Iterator[None]:
    """Bad input leaves nothing behind, since that build can never go on."""
    is_new = not folder.exists()
    try:
        with store.writing(folder):
            try:
                yield
            except InputError:
                _discard(folder / store.WORK)
                raise
    except InputError:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise


@contextmanager
def _plain_errors(folder: Path) -> Iterator[None]:
    kept = "run the same build again to go on from the last finished step"
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise KBError(f"{folder}: the build ran out of memory or of disk; give it more, and {kept}") from error
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except (OSError, duckdb.IOException) as error:
        causes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if any(os.strerror(cause) in str(error) for cause in causes):
            raise KBError(f"{folder}: the disk is full; free some space and {kept}") from error
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST):
            raise KBError(f"{folder}: cannot be written ({error.strerror}: {error.filename})") from error
        raise


def _plan(readers: Sequence[Source], settings: Mapping[str, Any], site: Mapping[str, str]) -> str | None:
    """What makes two builds the same. Rows in Python and pipes cannot be compared, so they never resume."""
    files = [reader.path for reader in readers if reader.path and reader.path.is_file()]
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return repr((__version__, stamps, settings, site)) if len(files) == len(readers) else None


def _run(work: Workspace, steps: Mapping[str, Callable[[Workspace], None]], plan: str | None) -> None:
    path = work.folder / _STATE
    state = orjson.loads(path.read_bytes()) if path.exists() else {}
    if plan is None or state.get("plan") != plan:
        _discard(work.folder)
        state = {"plan": plan, "done": [], "counts": {}, "notes": []}
    work.counts, work.notes = state["counts"], state["notes"]
    work.kb.mkdir(parents=True, exist_ok=True)
    for name, step in steps.items():
        _save(path, state)
        if name not in state["done"]:
            step(work)
            state["done"].append(name)
    _save(path, state)


def _discard(folder: Path) -> None:
    """The state goes first, so that a kill cannot leave it vouching for files that are gone."""
    (folder / _STATE).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def _dropped_models(folder: Path) -> list[str]:
    """Notes on the models of the KB that is being replaced, where a build does not train them again."""
    try:
        models = KnowledgeBase.open(folder).manifest.get("models", {})
    except KBError:  # there is none, or it is damaged
        return []
    lost = {}
    if "nus" in models:
        lost["the nus model"] = "--pipeline nus"
    if models.get("default", {}).get("model") == "adapted":
        lost["what the default model learnt from labelled documents"] = "--gold FILE"
    return [f"a rebuild drops {what}; run linkwright train {options} again" for what, options in lost.items()]


def _save(path: Path, state: Mapping[str, Any]) -> None:
    draft = path.with_suffix(".part")
    draft.write_bytes(orjson.dumps(state))
    draft.replace(path)


def _measure(work: Workspace) -> None:
    """Note each array's length, before its file is given room to grow."""
    for name in schema.DTYPES:
        array_path(work.kb, name).touch()
    sizes = {name: array_path(work.kb, name).stat().st_size for name in schema.DTYPES}
    _save(work.scratch(_ROWS), {name: size // schema.DTYPES[name].itemsize for name, size in sizes.items()})


def _seal(work: Workspace, draft: Path, readers: Sequence[Source], settings: Mapping[str, Any]) -> dict[str, Any]:
    rows = orjson.loads(work.scratch(_ROWS).read_bytes())
    leave_room(draft, rows)
    caps = {
        "senses": schema.MAX_SENSES,
        "neighbours": schema.MAX_NEIGHBOURS,
        "telling_words": schema.MAX_TELLING_WORDS,
        "paragraph_reach": schema.PARAGRAPH_REACH,
    }
    sources = [
        {
            "kind": reader.kind,
            "name": reader.path.name,
            "bytes": reader.path.stat().st_size,
            "sha256": store.checksum(reader.path),
        }
        if reader.path and reader.path.is_file()
        else {"kind": reader.kind, "name": "rows"}
        for reader in readers
    ]
    manifest = {"linkwright": __version__, "site": work.site, "sources": sources, "settings": settings, "caps": caps}
    return store.seal(draft, {**manifest, "counts": work.counts, "rows": rows})


def _train(work: Workspace, draft: Path, manifest: Mapping[str, Any]) -> None:
    from linkwright.workflows.train import STEP, train_default

    work.progress(STEP, 0, 1)
    store.seal(draft, {**manifest, "models": {"default": train_default(draft, draft)}}, like=draft)
    work.progress(STEP, 1, 1)

"""The starter KB, built from the package's tables on first use and kept in the user's cache."""

import logging
import os
import zlib
from functools import cache
from importlib import import_module
from pathlib import Path

from linkwright.kb import store
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.version import __version__

_TABLES = Path(__file__).parent / "data" / "starter"
_MAKERS = ("text/*.py", "kb/*.py", "indexing/*.py", "indexing/*.sql")  # a change to these makes a new starter too
_WAIT_SECONDS = 600  # for another process that is building it


@cache
def open_starter() -> KnowledgeBase:
    import platformdirs

    tables = sorted(_TABLES.glob("*.tsv"))
    makers = [file for pattern in _MAKERS for file in sorted(_TABLES.parents[1].glob(pattern))]
    checksum = zlib.crc32(b"".join(file.read_bytes() for file in (*tables, *makers)))
    cache_folder = Path(
        os.environ.get("LINKWRIGHT_CACHE") or platformdirs.user_cache_dir("linkwright", appauthor=False)
    )
    folder = cache_folder / f"starter-{__version__}-{checksum:08x}"
    if not (folder / store.POINTER).exists():
        import filelock

        cache_folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(cache_folder / "starter.lock", timeout=_WAIT_SECONDS):
            if not (folder / store.POINTER).exists():
                # By name, since building sits above linking and only a first run needs it.
                builder = import_module("linkwright.workflows.build")
                site = builder.Site("starter", "en", "https://en.wikipedia.org/wiki/")
                builder.build(tables, folder, train=False, jobs=1, site=site)
    kb = KnowledgeBase.open(folder)
    logging.getLogger("linkwright").warning(
        f"Using the starter KB, which has only {len(kb.arrays.entities):,} entities. "
        "For real use, run: linkwright build simplewiki, then pass --kb simplewiki"
    )
    return kb

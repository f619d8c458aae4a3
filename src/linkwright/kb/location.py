"""Where KBs are kept."""

import os
from pathlib import Path


def data_folder() -> Path:
    """The home of the KBs that were built by name."""
    import platformdirs

    return Path(os.environ.get("LINKWRIGHT_HOME") or platformdirs.user_data_dir("linkwright", appauthor=False))


def locate(kb: str | os.PathLike[str] | None) -> Path | None:
    """A path, or a name in the data folder, else LINKWRIGHT_KB. None means the starter."""
    given = os.environ.get("LINKWRIGHT_KB") or None if kb is None else os.fspath(kb)
    if given is None:
        return None
    path = Path(given).expanduser()
    if not path.exists() and path.name == given and (named := data_folder() / given).exists():
        return named
    return path

"""linkwright finds the names in a text and links each to its entity in a knowledge base."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linkwright.errors import InputError, KBError, LinkwrightError
from linkwright.results import Candidate, Entity, Interpretation, Mention
from linkwright.version import __version__

if TYPE_CHECKING:
    from linkwright.linker import Linker
    from linkwright.workflows.add import add
    from linkwright.workflows.build import build
    from linkwright.workflows.train import train

__all__ = [
    "Candidate",
    "Entity",
    "InputError",
    "Interpretation",
    "KBError",
    "Linker",
    "LinkwrightError",
    "Mention",
    "__version__",
    "add",
    "build",
    "train",
]

# Imported on first use, so that linking never loads what only building needs.
_HOMES = {"Linker": "linker", "add": "workflows.add", "build": "workflows.build", "train": "workflows.train"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

"""Errors whose message is one line for the user: the cause, and what to do next."""

from importlib import import_module
from types import ModuleType


class LinkwrightError(Exception):
    """Base of every error that the user can put right."""


class InputError(LinkwrightError, ValueError):
    """A file, text or option that cannot be used."""


class KBError(LinkwrightError):
    """A KB that is missing, damaged, locked or of a newer format."""


class MissingExtraError(LinkwrightError, ImportError):
    """A feature whose libraries are not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import a library that comes with an extra."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'this needs the "{extra}" extra ({error}): run pip install ".[{extra}]" in the linkwright checkout'
        ) from error

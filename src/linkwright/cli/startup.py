"""Loading the linker, which is most of the time of a short run."""

import gc
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from linkwright.cli.messages import say

if TYPE_CHECKING:
    from linkwright.linker import Linker

_BLAS = "scipy.linalg.cython_blas"
_SETTINGS = ("pipeline", "min_score", "types", "concepts", "top_k", "nil", "only", "ner")


def linker_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's options that `Linker` takes, where the user gave them."""
    given = {name: options.get(name) for name in _SETTINGS}
    given["types"] = comma_separated(given["types"]) or None
    return {name: value for name, value in given.items() if value is not None and value is not False}


def comma_separated(values: list[str] | None) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def open_linker(options: Mapping[str, Any]) -> "Linker":
    load_numba()
    from linkwright.linker import Linker

    return Linker(options["kb"], **linker_settings(options))


@cache
def load_numba() -> None:
    """Load it sooner than it would by itself, and have it say when it compiles."""
    # Where SciPy is installed, Numba loads its linear algebra only to choose how to convolve, which no kernel does.
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                finish()
                say("Compiling for this machine. Each feature does so only on its first use.")

        def on_end(self, _: object) -> None:
            """Only the start is news."""

    event.register("numba:compile", Notice())


def finish() -> None:
    """Collect garbage again, but never among what was imported."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()

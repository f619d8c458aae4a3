"""Each pipeline is a list of stages. A module is imported only when its pipeline is used."""

from importlib import import_module

from linkwright.errors import InputError
from linkwright.stages.batch import Stage

_MODULES = {
    "default": "default",
    "prior": "prior",
    "seznam": "seznam",
    "nus": "nus",
    "nus-ls": "nus",
    "nus-rfs": "nus",
    "nus-cfs": "nus",
}
PIPELINES = tuple(_MODULES)


def stages(pipeline: str = "default") -> list[Stage]:
    """A new list, for a caller to change. Its last stage selects the answers."""
    if pipeline not in _MODULES:
        raise InputError(f"there is no pipeline {pipeline!r}; choose one of {', '.join(PIPELINES)}")
    return list(import_module(f"{__name__}.{_MODULES[pipeline]}").STAGES[pipeline])

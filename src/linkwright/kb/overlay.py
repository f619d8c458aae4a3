"""Changes a generation's arrays in this process only, and gives the difference as an overlay."""

import numpy as np

from linkwright.kb.files import lengthened, map_array
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.schema import DTYPES, Arrays
from linkwright.kernels import Array


class Overlay:
    def __init__(self, base: KnowledgeBase) -> None:
        self._base_lengths: dict[str, int] = base.manifest["rows"]
        self._lengths: dict[str, int] = dict(self._base_lengths)
        self._rows = {name: map_array(base.generation, name) for name in DTYPES}
        self._touched = {name: [np.zeros(0, np.int64)] for name in DTYPES}

    @property
    def arrays(self) -> Arrays:
        """To be taken again after `extend`, which may move an array."""
        return Arrays(**{name: rows[: self._lengths[name]] for name, rows in self._rows.items()})

    def extend(self, name: str, rows: Array) -> int:
        """Append rows, and return where they start."""
        start = self._lengths[name]
        end = self._lengths[name] = start + len(rows)
        self._rows[name] = lengthened(self._rows[name], end)
        self._rows[name][start:end] = rows
        return start

    def touch(self, name: str, at: Array) -> None:
        """Say which of the base's rows were written to."""
        self._touched[name].append(at[at < self._base_lengths[name]])

    def difference(self) -> dict[str, Array]:
        parts: dict[str, Array] = {}
        for name, rows in self._rows.items():
            at = np.unique(np.concatenate(self._touched[name]))
            as_bytes = rows.view(np.uint8).reshape(len(rows), rows.itemsize)
            if len(at):
                parts |= {f"{name}.at": at, f"{name}.rows": as_bytes[at].ravel()}
            if self._lengths[name] > self._base_lengths[name]:
                parts[f"{name}.more"] = as_bytes[self._base_lengths[name] : self._lengths[name]].ravel()
        return parts

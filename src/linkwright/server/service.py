"""The linker as the endpoints see it."""

from starlette.exceptions import HTTPException

from linkwright.linker import Linker
from linkwright.pipelines import PIPELINES
from linkwright.results import Entity


class Service:
    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self.name: str = linker.manifest["site"]["name"] or linker.path.name
        self.pipeline = linker.pipeline
        self.pipelines = list(PIPELINES)

    @property
    def is_private(self) -> bool:
        """Whether the KB holds a user's own table."""
        manifest = self.linker.manifest
        return bool(manifest.get("additions")) or any(source["kind"] == "table" for source in manifest["sources"])

    def is_slow(self, pipeline: str | None) -> bool:
        """Whether even a short text may take long: another pipeline loads on first use, and some run a model."""
        return pipeline not in (None, self.pipeline)

    def entity(self, key: str) -> Entity:
        if entity := self.linker.entity(key):
            return entity
        raise HTTPException(404, f"no entity has the id {key[:200]!r}")

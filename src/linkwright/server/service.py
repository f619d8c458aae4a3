"""The linker as the endpoints see it."""

from starlette.exceptions import HTTPException

from linkwright.linker import Linker
from linkwright.pipelines import PIPELINES
from linkwright.results import Entity

# These link a short text in well under a millisecond, so they may run on the event loop.
_QUICK_PIPELINES = ("default", "prior", "seznam")


class Service:
    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self.name: str = linker.manifest["site"]["name"] or (linker.path.name if linker.path else "")
        pipeline = linker.options["pipeline"]
        self.pipeline = pipeline if isinstance(pipeline, str) else "custom"
        self.pipelines = list(dict.fromkeys((*PIPELINES, self.pipeline)))
        self.is_quick = self.pipeline in _QUICK_PIPELINES and not linker.options.get("ner")

    @property
    def is_private(self) -> bool:
        """Whether the KB holds a user's own table."""
        manifest = self.linker.manifest
        has_table = any(source["kind"] == "table" for source in manifest["sources"])
        return self.linker.path is not None and (has_table or bool(manifest.get("additions")))

    def entity(self, key: str) -> Entity:
        if entity := self.linker.entity(key):
            return entity
        raise HTTPException(404, f"no entity has the id {key[:200]!r}")

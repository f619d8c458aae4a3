"""One name for each entity, whether a gold file calls it by a former title or by an outside id."""

import logging
from collections.abc import Collection, Iterable
from functools import cache

from linkwright.linker import Linker
from linkwright.results import Entity


class Naming:
    """`seen` are the entities that the linker proposed; their Freebase, TAC and Wikidata ids are known too."""

    def __init__(self, linker: Linker, seen: Iterable[Entity]) -> None:
        self._linker = linker
        self._outside = {key: e for e in seen for scheme, key in e.ids.items() if scheme != "page"}
        self.entity = cache(self._entity)

    def _entity(self, name: str) -> Entity | None:
        return self._linker.entity(name) or self._outside.get(name) or self._linker.entity(_as_title(name))

    def warn_if_none_is_known(self, names: Collection[str]) -> None:
        if names and not any(map(self.entity, names)):
            example = min(names)
            advice = "; translate Freebase ids with --freebase-ids" if example.startswith("/") else ""
            logging.getLogger(__name__).warning(f"the KB has none of the gold's entities, such as {example!r}{advice}")

    def key(self, name: str) -> str:
        entity = self.entity(name)
        return entity.id if entity else name if name.startswith("/") else _as_title(name)


def _as_title(name: str) -> str:
    return (name[:1].upper() + name[1:]).replace("_", " ")

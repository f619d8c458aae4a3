"""One generation of a KB, open for reading."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson

from linkwright.errors import KBError
from linkwright.kb import records, schema, slots, store
from linkwright.kb.files import OVERLAY, load_arrays, open_arrays
from linkwright.kb.matcher import name_rows
from linkwright.kernels import Array
from linkwright.results import Entity, Neighbour, Sense
from linkwright.text.keys import keys_of

Derived = TypeVar("Derived")
_CACHED_ENTITIES = 100_000
_OPEN_ATTEMPTS = 5  # a writer may replace the generation while it is being opened


class KnowledgeBase:
    """Entities are known by their row in `arrays.entities`, and names by theirs in `arrays.names`."""

    def __init__(self, generation: Path, overlaid: bool = True) -> None:
        self.generation, self.folder = generation, generation.parent
        try:
            self.manifest = store.read_manifest(generation)
            for name, recorded in self.manifest["files"].items():
                if (generation / name).stat().st_size != recorded["bytes"]:
                    raise ValueError(f"{name} has the wrong size")
            self.arrays = open_arrays(generation, self.manifest, overlaid)
            # Read now, since a writer may remove this generation at any time.
            small = [name for name in self.manifest["files"] if name.endswith(".npz") and "/" not in name]
            self.models = {name[:-4]: load_arrays(generation / name) for name in small if name != OVERLAY}
            self.pieces = records.json_pieces(self.manifest["site"]["article_url"])
            self.language: str = self.manifest["site"]["language"]
            self.pages = schema.counted_pages(self.manifest["counts"])
        except (KBError, PermissionError, MemoryError):
            raise
        except Exception as error:  # damaged JSON and zip files raise errors of every kind
            raise store.damaged(self.folder, error) from error
        self._entities: dict[int, Entity] = {}
        self._derived: dict[object, Any] = {}

    @classmethod
    def open(cls, folder: Path) -> "KnowledgeBase":
        generation = store.current_generation(folder)
        for _ in range(_OPEN_ATTEMPTS):
            try:
                return cls(generation)
            except KBError:
                if generation == (generation := store.current_generation(folder)):
                    raise
        return cls(generation)

    def verify(self) -> None:
        for name, recorded in self.manifest["files"].items():
            if store.checksum(self.generation / name) != recorded["sha256"]:
                raise store.damaged(self.folder, f"{name} has the wrong checksum")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Kernels check each index that came from disk. One that is out of range means a damaged file."""
        try:
            yield
        except (IndexError, orjson.JSONDecodeError) as error:
            raise store.damaged(self.folder, f"{error}; linkwright info --verify names the file") from error

    def derived(self, make: Callable[["KnowledgeBase"], Derived]) -> Derived:
        """What a stage works out from the KB, made once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        made: Derived = self._derived[make]
        return made

    def rows_of(self, ids: Sequence[str], exactly: bool = False) -> Array:
        """The entity that has each id, title or former title, or -1."""
        rows = self._find_ids(ids, slots.AS_ID)
        if len(missing := np.flatnonzero(rows < 0)):
            rows[missing] = self._find_ids([ids[at] for at in missing.tolist()], slots.AS_TITLE)
        if not exactly and len(missing := np.flatnonzero(rows < 0)):  # as a wiki reads a title
            titles = [ids[at].replace("_", " ").strip() for at in missing.tolist()]
            rows[missing] = self._find_ids([title[:1].upper() + title[1:] for title in titles], slots.AS_TITLE)
        rows[self.arrays.entities["flags"][rows] & schema.REMOVED != 0] = -1
        return rows

    def _find_ids(self, ids: Sequence[str], kind: int) -> Array:
        keys = slots.id_keys(*records.pieces_of(ids), kind)
        return slots.find_all(self.arrays.id_slots, self.arrays.added_id_slots, keys) - 1

    def names_of(self, names: Sequence[str]) -> Array:
        """Each name's row, or 0."""
        return name_rows(self.arrays, keys_of(names, self.arrays.characters))

    def entities_json(self, rows: Any) -> records.Pieces:
        return records.entities_json(self.arrays, self.pieces, np.ascontiguousarray(rows, np.int32))

    def entities(self, rows: Sequence[int]) -> list[Entity]:
        known = self._entities  # another thread may swap in a new one
        if missing := list({row for row in rows if row not in known}):
            if len(known) > _CACHED_ENTITIES:
                known = self._entities = {}
                missing = list(set(rows))
            made = [Entity(**orjson.loads(record)) for record in self.entities_json(missing).split()]
            known.update(zip(missing, made, strict=True))
        return [known[row] for row in rows]

    def sense_rows(self, name: int) -> Array:
        row = self.arrays.names[name]
        senses = self.arrays.senses[row["senses"] :][: row["sense_count"]]
        alive: Array = senses[
            (senses["sources"] != 0) & (self.arrays.entities["flags"][senses["entity"]] & schema.REMOVED == 0)
        ]
        return alive

    def senses(self, name: str) -> list[Sense]:
        rows = self.sense_rows(self.names_of([name])[0])
        total = int(rows["links"].sum())
        return [
            Sense(
                entity,
                links,
                links / total if total else 1 / len(rows),
                tuple(source for bit, source in enumerate(schema.SOURCES) if sources >> bit & 1),
            )
            for entity, (links, sources) in zip(
                self.entities(rows["entity"].tolist()), rows[["links", "sources"]].tolist(), strict=True
            )
        ]

    def neighbours(self, row: int) -> list[Neighbour]:
        entity = self.arrays.entities[row]
        start = int(entity["lists"]) + int(entity["title_words"]) + int(entity["bracket_words"])
        items = self.arrays.lists[start : start + int(entity["neighbours"])]
        items = items[self.arrays.entities["flags"][items >> schema.ITEM_SHIFT] & schema.REMOVED == 0]
        found = [
            Neighbour(other, int(schema.COUNTS[item & schema.COUNT_MASK]), bool(item & schema.OWN_PAGE))
            for other, item in zip(self.entities((items >> schema.ITEM_SHIFT).tolist()), items.tolist(), strict=True)
        ]
        return sorted(found, key=lambda neighbour: (-neighbour.count, not neighbour.page_link, neighbour.entity.id))

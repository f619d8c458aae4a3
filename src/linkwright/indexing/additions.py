"""What a user has added to a KB. It is kept by id, outside the generations, so that it outlives a rebuild."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from linkwright.errors import KBError
from linkwright.text.characters import character_table
from linkwright.text.keys import keys_of

ADDITIONS = "additions.jsonl"
_TEXTS = ("name", "type", "description", "url", "wikidata", "freebase", "page")


@dataclass(slots=True)
class Addition:
    """All that the user has said of one entity. What is empty stays as the KB has it."""

    id: str
    corrects: bool = False  # the entity came from the KB's sources
    page: str = ""  # and had this page id, which tells a moved page from one that was merged into another
    name: str = ""
    aliases: tuple[str, ...] = ()
    type: str = ""
    description: str = ""
    related: tuple[str, ...] = ()
    weight: float | None = None
    url: str = ""
    categories: tuple[str, ...] = ()
    wikidata: str = ""
    freebase: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    remove: bool = False
    remove_aliases: tuple[str, ...] = ()

    def then(self, later: "Addition") -> "Addition":
        """Later cells replace earlier ones, lists grow, and a former name becomes an alias."""
        former = (self.name,) if self.name and later.name not in ("", self.name) else ()
        aliases = _without(_union(self.aliases, former, later.aliases), later.remove_aliases)
        restored = (*later.aliases, later.name) if later.name != self.name else later.aliases
        texts: dict[str, Any] = {name: getattr(later, name) or getattr(self, name) for name in _TEXTS}
        return replace(
            self,
            **texts,
            corrects=self.corrects or later.corrects,
            aliases=aliases,
            related=_union(self.related, later.related),
            categories=_union(self.categories, later.categories),
            weight=self.weight if later.weight is None else later.weight,
            extra=self.extra | later.extra,
            remove=later.remove,
            remove_aliases=_union(_without(self.remove_aliases, restored), later.remove_aliases),
        )


def _union(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))


def _without(names: tuple[str, ...], unwanted: tuple[str, ...]) -> tuple[str, ...]:
    """In any spelling that the matcher takes for the same."""
    if not (names and unwanted):
        return names
    keys = keys_of(names + unwanted, character_table()).tolist()
    gone = set(keys[len(names) :])
    return tuple(name for name, key in zip(names, keys, strict=False) if key not in gone)


def read_additions(folder: Path) -> list[Addition]:
    path, additions = folder / ADDITIONS, []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else (), 1):
        try:
            cells: dict[str, Any] = orjson.loads(line)
            cells |= {name: tuple(cell) for name, cell in cells.items() if isinstance(cell, list)}
            additions.append(Addition(**cells))
        except (ValueError, TypeError, AttributeError) as error:
            raise KBError(f"{path}, line {number}: this addition is damaged ({error}); delete the line") from None
    return additions


def additions_text(additions: Iterable[Addition]) -> bytes:
    return b"".join(orjson.dumps(addition, option=orjson.OPT_APPEND_NEWLINE) for addition in additions)

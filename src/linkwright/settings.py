"""A caller's options, checked and turned into what the stages take."""

import logging
import os
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, TypedDict

import numpy as np

from linkwright.errors import InputError
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.schema import HAS_ROW, OTHER
from linkwright.results import TYPES
from linkwright.stages.batch import Settings, Snapshot, Stage

Only = str | os.PathLike[str] | Iterable[str]


class Options(TypedDict, total=False):
    pipeline: str | Sequence[Stage]
    min_score: float | None
    types: str | Iterable[str] | None
    concepts: bool
    top_k: int
    nil: bool
    only: Only | None
    ner: str | os.PathLike[str] | None


def changed(settings: Settings, kb: KnowledgeBase, options: Options) -> Settings:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"there is no option {min(unknown)!r}; choose from {', '.join(Options.__annotations__)}")
    changes: dict[str, Any] = {name: bool(options.get(name)) for name in ("concepts", "nil") if name in options}
    if "min_score" in options:
        score = changes["min_score"] = options["min_score"]
        if score is not None and not (isinstance(score, Real) and 0 <= float(score) <= 1):
            raise InputError(f"min_score must be a number from 0 to 1, not {score!r}")
    if "top_k" in options:
        top_k = changes["top_k"] = options["top_k"] or 0
        if not isinstance(top_k, Integral) or top_k < 0:
            raise InputError(f"top_k must be a whole number of at least 0, not {top_k!r}")
    if "types" in options:
        changes["types"] = _types(kb, options["types"])
    if "only" in options:
        changes["only"] = None if options["only"] is None else _snapshot(kb, options["only"])
    return settings._replace(**changes)


def _types(kb: KnowledgeBase, types: str | Iterable[str] | None) -> frozenset[str] | None:
    listed = [name.strip().casefold() for name in (types.split(",") if isinstance(types, str) else types or ())]
    wanted = frozenset(filter(None, listed))
    if not wanted <= set(TYPES):
        from linkwright.tabular.entity_cells import TYPE_OF

        known = kb.derived(_types_in_use)
        if unknown := [name for name in sorted(wanted) if TYPE_OF.get(name, name) not in known]:
            raise InputError(f"this KB has no type {unknown[0]!r}; it has {', '.join(sorted(known)[:30])}")
        wanted |= {TYPE_OF.get(name, name) for name in wanted}
    return wanted or None


def _types_in_use(kb: KnowledgeBase) -> set[str]:
    """Only a row can bring a type of its own, and the models then take it for "other"."""
    entities = kb.arrays.entities
    rows = np.flatnonzero((entities["flags"] & HAS_ROW != 0) & (entities["type"] == OTHER)).tolist()
    batches = (kb.entities(rows[start : start + 10_000]) for start in range(0, len(rows), 10_000))
    return {*TYPES, *(entity.type.casefold() for batch in batches for entity in batch)}


def _snapshot(kb: KnowledgeBase, only: Only) -> Snapshot:
    entries: Sequence[tuple[str, str | None]]
    if isinstance(only, str | os.PathLike):
        from linkwright.tabular.snapshot import read_snapshot

        entries, source = read_snapshot(only), os.fspath(only)
    else:
        entries, source = [(entity, None) for entity in only], "only"
    rows = kb.rows_of([entity for entity, _ in entries])
    missing = np.flatnonzero(rows < 0)
    rows[missing] = kb.rows_of([entries[at][1] or "" for at in missing])
    missing = np.flatnonzero(rows < 0)
    if len(missing):
        example = entries[missing[0]][0]
        if len(missing) == len(entries):
            raise InputError(f"{source}: none of its entities, such as {example!r}, is in the KB; give ids or titles")
        logging.getLogger("linkwright").warning(
            f"{source}: {len(missing):,} of {len(entries):,} entities are not in the KB, such as {example!r}"
        )
    allowed = np.zeros(len(kb.arrays.entities), np.bool_)
    allowed[rows[rows >= 0]] = True
    return Snapshot(
        allowed, {row: mid for row, (_, mid) in zip(rows.tolist(), entries, strict=True) if mid and row >= 0}
    )

"""Makes the overlay of a generation afresh from all of a user's additions. Its time does not depend on the base."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from linkwright.arrays import bounds_of
from linkwright.indexing.added_lists import change_lists
from linkwright.indexing.added_names import Claim, Written, add_keys, change_senses, labels_of, unwanted_senses
from linkwright.indexing.additions import Addition
from linkwright.indexing.name_notes import UNRESOLVED, note
from linkwright.indexing.pseudo_counts import MENTION_PROBABILITY, USUAL_LINKS, WEIGHTS, imagined_links, see_words
from linkwright.kb import records, schema, slots, store
from linkwright.kb.files import OVERLAY, save_arrays
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.overlay import Overlay
from linkwright.results import TYPES, Entity
from linkwright.sources.describing import types_from_descriptions
from linkwright.text.tokens import text_of


class _Change(NamedTuple):
    row: int
    said: Addition
    before: Entity | None
    after: Entity


def seal_with_overlay(base: KnowledgeBase, additions: Sequence[Addition], draft: Path) -> list[str]:
    """Write the overlay and the manifest into a draft that has the base's files, and return notes for the user."""
    overlay = Overlay(base)
    changes, gone = _changes(base, additions)
    claims = _store_entities(overlay, base, changes)
    living = [change for change in changes if not change.said.remove]
    relations, unresolved = _relations(base, living)
    texts = {
        row: "\n".join((said.description, *said.categories, *unresolved.get(row, ()))) for row, said, _, _ in living
    }
    titles = {row: after.title for row, _, before, after in living if not before or before.title != after.title}
    # A page's words come from its whole text, so a new description takes none of them away.
    former_texts = {
        row: before.description
        for row, said, before, _ in living
        if before and said.description and not base.arrays.entities[row]["flags"] & schema.HAS_PAGE
    }
    _store_names(overlay, changes, claims, list(texts.values()))
    change_lists(overlay, titles, texts, former_texts, relations)
    (draft / OVERLAY).unlink(missing_ok=True)  # it may be shared with the generation before
    save_arrays(draft / OVERLAY, overlay.difference())
    store.seal(draft, {**base.manifest, "additions": len(additions)}, like=base.generation)
    return [
        *note("additions about an entity that the KB no longer has, which are kept but not applied", gone),
        *note(UNRESOLVED, sorted({value for values in unresolved.values() for value in values})),
    ]


def _changes(base: KnowledgeBase, additions: Sequence[Addition]) -> tuple[list[_Change], list[str]]:
    """New entities take rows in the order of the additions, so each keeps its row through later ones."""
    rows = base.rows_of([addition.id for addition in additions], exactly=True).tolist()
    found = [row for row in rows if row >= 0]
    stored = dict(zip(found, base.entities(found), strict=True))
    said: dict[int, Addition] = {}
    gone, next_row = [], len(base.arrays.entities)
    for row, addition in zip(rows, additions, strict=True):
        entity = stored.get(row)
        if entity and entity.id != addition.id and entity.ids.get("page", "") != addition.page:
            entity = None  # its id now redirects to a page about something else
        if entity:
            said[row] = said[row].then(addition) if row in said else addition
        elif addition.corrects:
            gone += [] if addition.remove else [addition.id]
        else:
            said[next_row], next_row = addition, next_row + 1
    names, descriptions = (
        pa.array([getattr(addition, name) or None for addition in said.values()], pa.string())
        for name in ("name", "description")
    )
    guessed = types_from_descriptions(names, descriptions).to_pylist() if said else []
    changes = []
    for (row, addition), guess in zip(said.items(), guessed, strict=True):
        before = stored.get(row)
        on_wiki = before is not None and base.arrays.entities[row]["flags"] & schema.ON_WIKI
        start = before or Entity(addition.id, addition.name, type=guess or "other")
        changes.append(_Change(row, addition, before, _corrected(start, addition, keeps_title=bool(on_wiki))))
    return changes, gone


def _corrected(entity: Entity, said: Addition, keeps_title: bool) -> Entity:
    ids = {scheme: id for scheme, id in (("freebase", said.freebase), ("wikidata", said.wikidata)) if id}
    cells: dict[str, Any] = {
        name: getattr(said, name) or getattr(entity, name) for name in ("url", "type", "description")
    }
    title = entity.title if keeps_title else said.name or entity.title
    return replace(entity, **cells, title=title, ids={**entity.ids, **ids}, extra={**entity.extra, **said.extra})


def _store_entities(overlay: Overlay, base: KnowledgeBase, changes: Sequence[_Change]) -> dict[int, Claim]:
    stored, ids = [], []
    for row, said, before, after in changes:
        categories = [*(records.categories_of(base.arrays, row) if before else ()), *said.categories]
        texts = (after.id, after.title, after.url or "", after.type, after.description)
        stored.append(records.record_of(texts, after.ids, after.extra, list(dict.fromkeys(categories))))
        ids += [(id, row + 1) for id in ("" if before else after.id, said.wikidata, said.freebase) if id]
    table = slots.empty_slots(len(ids))  # never of length 0, which is how kernels know of an overlay
    keys = slots.id_keys(*records.pieces_of([id for id, _ in ids]), slots.AS_ID)
    slots.insert(table, keys, np.array([value for _, value in ids], np.int32))
    overlay.extend("added_id_slots", table)
    overlay.extend("entities", np.zeros(sum(change.before is None for change in changes), schema.ENTITY))
    entities, rows = overlay.arrays.entities, np.array([change.row for change in changes], np.int64)
    start = overlay.extend("records", np.frombuffer(b"".join(stored), np.uint8))
    entities["record"][rows] = start + bounds_of([len(record) for record in stored])[:-1]
    entities["type"][rows] = [TYPES.index(after.type) if after.type in TYPES else schema.OTHER for *_, after in changes]
    flags = [schema.HAS_ROW | schema.ADDED | schema.REMOVED * change.said.remove for change in changes]
    entities["flags"][rows] |= np.array(flags, np.uint8)
    overlay.touch("entities", rows)
    return _weigh(base, entities, changes)


def _weigh(base: KnowledgeBase, entities: Any, changes: Sequence[_Change]) -> dict[int, Claim]:
    """In a KB made of the user's tables every count is imagined, and every namesake is the user's own."""
    own_kb = all(source["kind"] == "table" for source in base.manifest["sources"])
    weights = np.array([change.said.weight for change in changes], float)
    scale = float(base.models[WEIGHTS]["links_per_unit"]) if WEIGHTS in base.models else 1.0
    claims = {}
    for (row, said, before, _), links in zip(changes, imagined_links(weights, scale).tolist(), strict=True):
        weighed, entity = said.weight is not None, entities[row]
        if before and own_kb and not weighed:
            links = float(entity["links"])
        entity["links"] = links if own_kb else max(links * bool(weighed or not before or said.name), entity["links"])
        if not before:
            entity["mention_probability"] = MENTION_PROBABILITY
        claims[row] = Claim(links if weighed or own_kb else USUAL_LINKS, own_kb and weighed, not (own_kb or weighed))
    return claims


def _relations(base: KnowledgeBase, changes: Sequence[_Change]) -> tuple[list[tuple[int, int]], dict[int, list[str]]]:
    """As in a build, a value is an id, a title, or the name of just one row. Any other counts as words."""
    by_id = {change.after.id: change.row for change in changes}
    by_name: dict[str, set[int]] = {}
    for change in changes:
        by_name.setdefault(change.after.title.lower(), set()).add(change.row)
    values = list({value: None for change in changes for value in change.said.related if value not in by_id})
    found = zip(values, base.rows_of(values, exactly=True).tolist(), base.names_of(values).tolist(), strict=True)
    for value, row, name in found:
        if row < 0:
            senses = base.sense_rows(name)
            listed = base.arrays.entities["flags"][senses["entity"]] & schema.HAS_ROW != 0
            titled = senses["entity"][listed & (senses["sources"] & schema.BY_TITLE != 0)]
            owners = by_name.get(value.lower(), set()) | set(titled.tolist())
            row = owners.pop() if len(owners) == 1 else -1
        by_id[value] = row
    relations, unresolved = [], dict[int, list[str]]()
    for row, said, _, _ in changes:
        for value in said.related:
            if by_id[value] < 0:
                unresolved.setdefault(row, []).append(value)
            elif by_id[value] != row:
                relations.append((row, by_id[value]))
    return relations, unresolved


def _store_names(overlay: Overlay, changes: Sequence[_Change], claims: dict[int, Claim], texts: list[str]) -> None:
    given, unwanted, kept, novel = [], [], [], []
    flags = overlay.arrays.entities["flags"]
    for row, said, before, after in changes:
        title = Written(after.title, row, schema.BY_TITLE)
        unwanted += [Written(alias, row, schema.BY_ALIAS) for alias in said.remove_aliases]
        if said.remove:
            # A wiki's counts still say that its names mostly mean this entity, so they do not pass to namesakes.
            unwanted += [title._replace(text=before.title)] if before and not flags[row] & schema.ON_WIKI else []
            continue
        aliases = (*said.aliases, said.name) if said.name not in ("", after.title) else said.aliases
        names = [Written(alias, row, schema.BY_ALIAS) for alias in aliases]
        given += [title, *names] if said.name or said.weight is not None else names
        kept += [title, *names] if said.remove_aliases else []
        novel += names if before else [title, *names]
    labels = labels_of(overlay.arrays, given)
    add_keys(overlay, labels, texts)
    change_senses(overlay, labels.pairings, claims, unwanted_senses(overlay.arrays, unwanted, kept))
    pages = np.array([claims[name.entity].links for name in novel])
    overlay.touch("names", see_words(overlay.arrays, text_of([name.text for name in novel]), pages))

"""The names in an overlay. A name that gains or loses a sense gets a new run of senses, after the base's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.indexing.labels import Labels, written_labels
from linkwright.indexing.pseudo_counts import LINK_SHARES, see_names
from linkwright.kb import schema, slots
from linkwright.kb.matcher import name_rows
from linkwright.kb.overlay import Overlay
from linkwright.kernels import Array
from linkwright.text.keys import IN_LOWER, IN_UPPER, keys_of, word_keys
from linkwright.text.tokens import text_of, tokenize_text

# Namesakes are obscure while they have no more than this many links together, and are then outweighed so many times.
_OBSCURE_LINKS, _MARGIN = 50, 20


class Written(NamedTuple):
    text: str
    entity: int
    source: int


class Claim(NamedTuple):
    """How an entity's new names are weighed."""

    links: float
    replaces: bool  # the links that those names had
    outweighs: bool  # obscure namesakes


class _Sense(NamedTuple):
    entity: int
    links: int
    lower: int
    upper: int
    sources: int
    form: int


def labels_of(kb: schema.Arrays, names: Sequence[Written]) -> Labels:
    entities = np.array([name.entity for name in names], np.int32)
    sources = np.array([name.source for name in names], np.int32)
    text = text_of([name.text for name in names])
    return written_labels(text, entities, sources, kb.entities["type"][entities], kb.characters)


def add_keys(overlay: Overlay, labels: Labels, texts: Sequence[str]) -> None:
    """Give a row to each new name, and to each new word of the names and the texts."""
    kb = overlay.arrays
    words = word_keys(tokenize_text(text_of(texts), kb.characters).rows)
    named = np.unique(np.concatenate((labels.pairings["key"], labels.words, words)))
    keys = np.union1d(named, labels.prefixes)
    stored = slots.find_all(kb.name_slots, kb.added_name_slots, keys)
    values = stored | np.where(np.isin(keys, labels.prefixes), slots.LONGER, 0).astype(np.int32)
    new = (stored & slots.ROW == 0) & np.isin(keys, named)
    values[new] |= overlay.extend("names", np.zeros(new.sum(), schema.NAME)) + np.arange(new.sum(), dtype=np.int32)
    changed = values != stored
    if changed.any():
        table = slots.empty_slots(4 * int(changed.sum()))  # roomy, since nearly every search of it is a miss
        slots.insert(table, keys[changed], values[changed])
        overlay.extend("added_name_slots", table)


def unwanted_senses(kb: schema.Arrays, unwanted: Sequence[Written], kept: Sequence[Written]) -> dict[int, Array]:
    """Pairs of a name's row and an entity, by the sources that must be the sense's only ones for it to go.

    An unwanted name takes its shorter forms with it, unless a kept name is shortened in the same way.
    """
    whole = name_rows(kb, keys_of([name.text for name in unwanted], kb.characters))
    derived, still = (
        {
            (row, entity)
            for row, entity in zip(name_rows(kb, found["key"]).tolist(), found["entity"].tolist(), strict=True)
        }
        for found in (labels_of(kb, unwanted).pairings, labels_of(kb, kept).pairings)
    )
    return {
        schema.BY_ANY: np.column_stack((whole, np.array([name.entity for name in unwanted], np.int32))),
        schema.BY_SHORTENING | schema.BY_ALIAS: np.array(sorted(derived - still), np.int32).reshape(-1, 2),
    }


def change_senses(overlay: Overlay, pairings: Array, claims: dict[int, Claim], unwanted: dict[int, Array]) -> None:
    kb = overlay.arrays
    rows = name_rows(kb, pairings["key"])
    _spell(kb.names, rows, pairings)
    offers: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
    by_source = np.argsort(pairings["source"], kind="stable")  # a title's spelling counts before an alias's
    for row, (entity, source, form) in zip(
        rows[by_source].tolist(), pairings[["entity", "source", "form"]][by_source].tolist(), strict=True
    ):
        sources, form = offers[row].get(entity, (0, form))
        offers[row][entity] = sources | source, form
    drops: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for sources, pairs in unwanted.items():
        for row, entity in pairs[pairs[:, 0] > 0].tolist():
            drops[row][entity] |= sources
    changed = np.array(sorted(offers.keys() | drops.keys()), np.int64)
    runs, sightings, entity_links = [], [], kb.entities["links"]
    for row, (start, count) in zip(
        changed.tolist(), kb.names[["senses", "sense_count"]][changed].tolist(), strict=True
    ):
        senses = {sense[0]: _Sense(*sense) for sense in kb.senses[start : start + count].tolist()}
        rivals = sum(sense.links for entity, sense in senses.items() if entity not in offers[row])
        for entity, (sources, form) in offers[row].items():
            before = senses.get(entity) or _Sense(entity, 0, 0, 0, 0, form)
            senses[entity] = _claimed(before, sources, claims[entity], rivals)
            gain = max(senses[entity].links - before.links, 0)
            sightings.append((row, form, gain))
            if gain > claims[entity].links * LINK_SHARES[sources] + 1:  # the model reads a name's share of the links
                entity_links[entity] = max(entity_links[entity], gain / LINK_SHARES[sources])
        alive = [sense for sense in senses.values() if sense.sources & ~drops[row][sense.entity]]
        alive.sort(key=lambda sense: (sense.entity not in offers[row], -sense.links))  # the cap spares the user's
        runs.append(sorted(alive[: schema.MAX_SENSES], key=lambda sense: -sense.links))
    see_names(kb.names, *np.array(sightings, np.int64).reshape(-1, 3).T)
    lengths = [len(run) for run in runs]
    start = overlay.extend("senses", np.array([tuple(sense) for run in runs for sense in run], schema.SENSE))
    kb.names["senses"][changed], kb.names["sense_count"][changed] = start + bounds_of(lengths)[:-1], lengths
    overlay.touch("names", changed)


def _spell(names: Array, rows: Array, pairings: Array) -> None:
    first_use = names["sense_count"][rows] == 0
    names["tail"][rows[first_use]] = pairings["tail"][first_use]
    names["flags"][rows[pairings["possessive"]]] |= schema.ENDS_POSSESSIVE
    np.bitwise_or.at(names["joints"], rows, pairings["joints"])


def _claimed(sense: _Sense, sources: int, claim: Claim, rivals: int) -> _Sense:
    links = round(claim.links * LINK_SHARES[sources])
    if claim.outweighs and sources & schema.BY_LABEL and rivals <= _OBSCURE_LINKS:
        links = max(links, round(claim.links), _MARGIN * rivals)
    if claim.replaces:
        sense = sense._replace(links=0, lower=0, upper=0)
    more = max(links - sense.links, 0)
    return sense._replace(
        links=sense.links + more,
        lower=sense.lower + more * (sense.form == IN_LOWER),
        upper=min(sense.upper + more * (sense.form == IN_UPPER), 0xFFFF),
        sources=sense.sources | sources,
    )

"""Adds up the pairings of names and entities, for one range of keys."""

from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, run_starts
from linkwright.kb import schema
from linkwright.kernels import Array
from linkwright.text.keys import IN_LOWER, IN_TITLE, IN_UPPER

# A title counts as a few links, and any other label as half of one, so that the cap on senses does not cut it.
_TITLE_HALF_LINKS, _LABEL_HALF_LINKS = 8, 1
_UNWRITTEN = 1024 + IN_TITLE  # above every source's code, for a sense that has only anchors


class Named(NamedTuple):
    keys: Array  # sorted
    uses: Array
    names: Array  # their `senses` count from the start of these senses
    senses: Array


def names_of(pairings: Array, entities: int) -> Named:
    if not len(pairings):
        return Named(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros(0, schema.NAME), np.zeros(0, schema.SENSE))
    pairings = pairings.take(np.argsort(pairings["key"].copy()))
    starts = run_starts(pairings["key"])
    uses = np.diff(starts, append=len(pairings))
    pairs = np.repeat(np.arange(len(starts)), uses) << 32 | pairings["entity"]
    order = np.argsort(pairs)
    pairings, pairs = pairings.take(order), pairs[order]
    sense_starts = run_starts(pairs)
    senses, owners = _senses(pairings, sense_starts), pairs[sense_starts] >> 32

    names, counts = np.zeros(len(starts), schema.NAME), np.bincount(owners)
    names["sense_count"] = np.minimum(counts, schema.MAX_SENSES)
    names["senses"] = bounds_of(names["sense_count"])[:-1]
    names["joints"] = np.bitwise_or.reduceat(pairings["joints"], starts)
    names["tail"] = np.maximum.reduceat(pairings["tail"], starts) * (2 * _count(pairings["tail"] != 0, starts) > uses)
    # "Ford's" is a name only if it is a title, or is linked so more often than "Fords".
    labelled = (_count(pairings["possessive"], sense_starts) > 0) & (
        senses["sources"] | schema.BY_ANCHOR != schema.BY_ANCHOR
    )
    possessive = (2 * _count(pairings["possessive"], starts) > uses) & (np.bincount(owners, labelled) > 0)
    titled = _count(pairings["possessive"] & (pairings["source"] == schema.BY_TITLE), starts)
    possessive |= titled > _count(~pairings["possessive"] & (pairings["source"] == schema.BY_ANCHOR), starts)
    names["flags"] = possessive * schema.ENDS_POSSESSIVE

    labels = np.where(senses["sources"] & schema.BY_LABEL, _LABEL_HALF_LINKS, 0)
    worth = 2 * senses["links"].astype(np.int64) + np.where(
        senses["sources"] & schema.BY_TITLE, _TITLE_HALF_LINKS, labels
    )
    shortened = np.flatnonzero(senses["sources"] & schema.BY_SHORTENING)
    worth[shortened] += (2 * schema.fame_bonus(senses["entity"][shortened], entities)).astype(np.int64)
    best_first = np.argsort((owners << 32) - worth, kind="stable")
    kept = np.arange(len(senses)) - bounds_of(counts)[owners] < schema.MAX_SENSES
    return Named(pairings["key"][starts], uses, names, senses.take(best_first[kept]))


def _senses(pairings: Array, starts: Array) -> Array:
    sources, forms = pairings["source"].copy(), pairings["form"].copy()
    anchors = sources == schema.BY_ANCHOR
    senses = np.zeros(len(starts), schema.SENSE)
    senses["entity"], senses["sources"] = pairings["entity"][starts], np.bitwise_or.reduceat(sources, starts)
    senses["links"], senses["lower"] = _count(anchors, starts), _count(anchors & (forms == IN_LOWER), starts)
    senses["upper"] = np.minimum(_count(anchors & (forms == IN_UPPER), starts), 0xFFFF)
    # The form of the most official source counts.
    senses["form"] = (
        np.minimum.reduceat(np.where(anchors, _UNWRITTEN, 4 * sources.astype(np.int16) + forms), starts) % 4
    )
    return senses


def _count(flags: Array, starts: Array) -> Array:
    return np.add.reduceat(flags.astype(np.int32), starts)

"""Counts the items that keep each entity company, and keeps its best. The items are other entities, or words."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.kb.schema import COUNT_MASK, COUNTS, ITEM_SHIFT, OWN_PAGE, count_code
from linkwright.kernels import Array, helper, prefetch, tight_kernel
from linkwright.parallel import in_order

_GRADES = 256
_ON_PAGE = 1 << 30  # in a tally, beside the count
_AHEAD = 12
_LOGS = np.log2(np.arange(1, 65, dtype=np.float32))


class Bags(NamedTuple):
    """Bag i gives `items[starts[i]:ends[i]]` to an entity. An owner or an item below 0 is passed over."""

    owners: Array
    starts: Array
    ends: Array
    own_page: Array
    items: Array


class Choice(NamedTuple):
    """An item's worth is its weight times the log of its count, to which being on the own page adds."""

    weights: Array  # 0 to 1; an item of weight 0 is never kept
    cap: int
    own_page_worth: int
    items_are_entities: bool  # then no entity lists itself, and a page link is not a co-occurrence


class Lists(NamedTuple):
    lengths: Array
    items: Array


def best_items(
    bags: Callable[[], Iterable[Bags]], entities: int, choice: Choice, memory: int, jobs: int
) -> Iterator[Lists]:
    """The lists of all entities in order, a range at a time. `bags` is read once more for each range."""
    sizes = np.zeros(entities, np.int64)
    for some in bags():
        owned = some.owners >= 0
        np.add.at(sizes, some.owners[owned], (some.ends - some.starts)[owned])
    bounds = bounds_of(sizes)
    del sizes
    for first, last in _cuts(bounds, -(-int(bounds[-1]) * 4 // memory)):
        yield from _best_in_range(bags(), first, bounds[first : last + 1] - bounds[first], choice, jobs)


def _cuts(bounds: Array, count: int) -> list[tuple[int, int]]:
    """Ranges of entities that have about as many items each."""
    inner = np.searchsorted(bounds, np.linspace(0, bounds[-1], max(count, 1) + 1)[1:-1])
    return list(pairwise(sorted({0, *inner.tolist(), len(bounds) - 1})))


def _best_in_range(bags: Iterable[Bags], first: int, bounds: Array, choice: Choice, jobs: int) -> Iterator[Lists]:
    """All jobs share one reading of the bags, so that more jobs do not mean more readings."""
    gathered, cursors, shares = np.empty(bounds[-1], np.int32), bounds[:-1].copy(), _cuts(bounds, jobs)

    def gather(some: Bags, cut: tuple[int, int]) -> None:
        _gather(some, first + cut[0], cursors[cut[0] : cut[1]], gathered)

    def choose(cut: tuple[int, int]) -> Lists:
        start, end = cut
        items, its_bounds = gathered[bounds[start] : bounds[end]], bounds[start : end + 1] - bounds[start]
        lengths, tallies = np.empty(end - start, np.uint8), np.zeros(len(choice.weights), np.int32)
        count = _choose(items, its_bounds, first + start, choice, tallies, np.zeros(_GRADES, np.int64), lengths)
        return Lists(lengths, items[:count].view(np.uint32).copy())

    for some in bags:
        list(in_order(partial(gather, some), shares, jobs))
    yield from in_order(choose, _cuts(bounds, 4 * jobs), jobs)


@tight_kernel
def _gather(bags: Bags, first: int, cursors: Array, gathered: Array) -> None:
    for bag in range(len(bags.owners)):
        ahead = bags.owners[min(bag + _AHEAD, len(bags.owners) - 1)] - first
        if 0 <= ahead < len(cursors):
            prefetch(gathered, cursors[ahead])
        owner = bags.owners[bag] - first
        if 0 <= owner < len(cursors):
            cursor = cursors[owner]
            for at in range(bags.starts[bag], bags.ends[bag]):
                gathered[cursor] = bags.items[at] * 2 + bags.own_page[bag]
                cursor += 1
            cursors[owner] = cursor


@helper
def _grade(item: int, tally: int, choice: Choice) -> int:
    count = (tally & _ON_PAGE - 1) + (choice.own_page_worth if tally & _ON_PAGE else 0)
    return min(
        int(choice.weights[item] * (_LOGS[count] if count < len(_LOGS) else np.log2(np.float32(1 + count))) * 24),
        _GRADES - 1,
    )


@tight_kernel
def _choose(
    gathered: Array, bounds: Array, first: int, choice: Choice, tallies: Array, grades: Array, lengths: Array
) -> int:
    """Write the kept items over the start of `gathered`. Of equal ones, those met first are kept."""
    kept = 0
    for owner in range(len(lengths)):
        start = end = bounds[owner]
        for at in range(start, bounds[owner + 1]):
            if at + _AHEAD < len(gathered):
                prefetch(tallies, gathered[at + _AHEAD] >> 1)
            item, own_page = gathered[at] >> 1, gathered[at] & 1
            if item < 0 or (choice.items_are_entities and item == first + owner):
                continue
            if tallies[item] == 0:
                gathered[end] = item
                end += 1
            tallies[item] = (tallies[item] + (not (own_page and choice.items_are_entities))) | own_page * _ON_PAGE
        lowest, room = -1, 0
        if end - start > choice.cap:
            for at in range(start, end):
                grades[_grade(gathered[at], tallies[gathered[at]], choice)] += 1
            room = choice.cap
            for grade in range(_GRADES - 1, -1, -1):
                if lowest < 0 and grades[grade] >= room:
                    lowest = grade
                room -= grades[grade] if lowest < 0 else 0
                grades[grade] = 0
        before = kept
        for at in range(start, end):
            item = gathered[at]
            tally, tallies[item] = tallies[item], 0
            grade = _grade(item, tally, choice) if lowest >= 0 else 0
            room -= grade == lowest
            if (grade > lowest or (grade == lowest and room >= 0)) and (
                choice.items_are_entities or choice.weights[item]
            ):
                gathered[kept] = (
                    item << ITEM_SHIFT | (OWN_PAGE if tally & _ON_PAGE else 0) | count_code(tally & _ON_PAGE - 1)
                )
                kept += 1
        lengths[owner] = kept - before
    return kept


@tight_kernel
def take_off(
    lists: Array, starts: Array, lengths: Array, gathered: Array, bounds: Array, are_entities: bool, tallies: Array
) -> None:
    """Undo what some bags gave to the stored lists. An item that nothing is left of gets the code 0."""
    for owner in range(len(starts)):
        for at in range(bounds[owner], bounds[owner + 1]):
            item, own_page = gathered[at] >> 1, gathered[at] & 1
            if item >= 0:
                tallies[item] = (tallies[item] + (not (own_page and are_entities))) | own_page * _ON_PAGE
        for at in range(starts[owner], starts[owner] + lengths[owner] if bounds[owner + 1] > bounds[owner] else 0):
            entry = np.int64(lists[at])
            tally = tallies[entry >> ITEM_SHIFT]
            left = count_code(COUNTS[entry & COUNT_MASK] - (tally & _ON_PAGE - 1))
            lists[at] = entry >> ITEM_SHIFT << ITEM_SHIFT | (0 if tally & _ON_PAGE else entry & OWN_PAGE) | left
        for at in range(bounds[owner], bounds[owner + 1]):
            tallies[max(gathered[at] >> 1, 0)] = 0


def gathered_items(bags: Bags, entities: int) -> tuple[Array, Array]:
    """All of each entity's items, as `take_off` reads them, and their bounds."""
    owned = bags.owners >= 0
    bounds = bounds_of(np.bincount(bags.owners[owned], (bags.ends - bags.starts)[owned], entities).astype(np.int64))
    gathered = np.empty(bounds[-1], np.int32)
    _gather(bags, 0, bounds[:-1].copy(), gathered)
    return gathered, bounds

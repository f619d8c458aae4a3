"""The title words, neighbours and telling words of the entities in an overlay."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.indexing.occurrences import opening_words
from linkwright.indexing.titles import describe_titles
from linkwright.kb import schema
from linkwright.kb.matcher import look_up_words
from linkwright.kb.overlay import Overlay
from linkwright.text.tokens import text_of, tokenize_text

_CODES = (np.searchsorted(schema.COUNTS, np.arange(schema.COUNTS[-1]), "right") - 1).tolist()


def change_lists(
    overlay: Overlay,
    titles: Mapping[int, str],
    texts: Mapping[int, str],
    former_texts: Mapping[int, str],
    relations: Iterable[tuple[int, int]],
) -> None:
    """What the user gave comes first in each list, so a cap cuts only the base's items."""
    kb = overlay.arrays
    neighbours: dict[int, dict[int, int]] = defaultdict(dict)
    for one, other in relations:
        neighbours[one][other] = neighbours[other][one] = 0
    changed = np.array(sorted(titles.keys() | texts.keys() | neighbours.keys()), np.int64)
    columns = ["lists", "title_words", "bracket_words", "neighbours", "telling_words"]
    before = kb.entities[columns][changed].tolist()
    title_words, words, former_words = _title_words(kb, titles), _words(kb, texts), _words(kb, former_texts)
    lists, lengths = [], []
    for row, (start, titled, bracketed, related, telling) in zip(changed.tolist(), before, strict=True):
        titled += bracketed
        items = kb.lists[start : start + titled + related + telling].tolist()
        former = former_words.get(row, ())
        told = [item for item in items[titled + related :] if item >> schema.ITEM_SHIFT not in former]
        its_neighbours = _joined(neighbours[row], items[titled : titled + related])[: schema.MAX_NEIGHBOURS]
        its_words = _joined(words.get(row, {}), told)[: schema.MAX_TELLING_WORDS]
        lists.append(title_words.get(row, items[:titled]) + its_neighbours + its_words)
        lengths.append((len(its_neighbours), len(its_words)))
    start = overlay.extend("lists", np.array([item for items in lists for item in items], np.uint32))
    kb.entities["lists"][changed] = start + bounds_of([len(items) for items in lists])[:-1]
    kb.entities["neighbours"][changed], kb.entities["telling_words"][changed] = np.reshape(lengths, (-1, 2)).T
    overlay.touch("entities", changed)


def _title_words(kb: schema.Arrays, titles: Mapping[int, str]) -> dict[int, list[int]]:
    rows = kb.entities[list(titles)]
    no_links, typed = np.zeros((len(rows), 2), np.int32), rows["type"] != schema.OTHER
    lengths, items = describe_titles(kb, rows, text_of(list(titles.values())), no_links, typed)
    kb.entities[list(titles)] = rows
    return {
        row: items[start:end].tolist() for row, (start, end) in zip(titles, pairwise(bounds_of(lengths)), strict=True)
    }


def _words(kb: schema.Arrays, texts: Mapping[int, str]) -> dict[int, Counter[int]]:
    tokens = tokenize_text(text_of(list(texts.values())), kb.characters)
    look_up_words(kb, tokens.rows)
    bags = opening_words(tokens, np.array(list(texts), np.int32))
    items, spans = bags.items.tolist(), zip(bags.starts.tolist(), bags.ends.tolist(), strict=True)
    return {row: Counter(items[start:end]) for row, (start, end) in zip(bags.owners.tolist(), spans, strict=True)}


def _joined(counts: Mapping[int, int], items: Sequence[int]) -> list[int]:
    stored = {item >> schema.ITEM_SHIFT: item for item in items}
    given = [
        row << schema.ITEM_SHIFT | schema.OWN_PAGE | max(_CODES[count], stored.pop(row, 0) & schema.COUNT_MASK)
        for row, count in counts.items()
    ]
    return given + list(stored.values())

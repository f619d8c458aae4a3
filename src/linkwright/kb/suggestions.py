"""Titles that start with what someone has typed so far."""

from bisect import bisect_left
from heapq import nsmallest

import numpy as np
import orjson

from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.schema import ADDED, REMOVED

_INDEXED = 200_000  # the most linked; any other entity is found by its whole name


def suggest(kb: KnowledgeBase, prefix: str, limit: int) -> list[int]:
    typed = " ".join(prefix.casefold().split())
    if not typed:
        return []
    titles = kb.derived(_sorted_titles)
    begun = titles[bisect_left(titles, (typed,)) : bisect_left(titles, (typed + "\U0010ffff",))]
    named = kb.sense_rows(kb.names_of([prefix])[0])["entity"].tolist()
    popular = nsmallest(limit, (row for _, row in begun))
    return list(dict.fromkeys([*named[:1], *popular, *named]))[:limit]


def _sorted_titles(kb: KnowledgeBase) -> list[tuple[str, int]]:
    flags = kb.arrays.entities["flags"]
    rows = np.flatnonzero(((np.arange(len(flags)) < _INDEXED) | (flags & ADDED != 0)) & (flags & REMOVED == 0))
    titles = (orjson.loads(record)["title"].casefold() for record in kb.entities_json(rows).split())
    return sorted(zip(titles, rows.tolist(), strict=True))

"""The answers for a batch. They stay arrays until a caller asks for objects."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import orjson

from linkwright.answers.json_lines import four_decimals, mention_lines
from linkwright.kb.records import Pieces, pieces_of
from linkwright.kernels import Array
from linkwright.results import Candidate, Entity, Interpretation, Mention, Mentions
from linkwright.stages.batch import Batch
from linkwright.text.keys import phrases


def rounded(scores: Array) -> list[float]:
    values: list[float] = four_decimals(scores).tolist()
    return values


class _Answers:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch

    def __len__(self) -> int:
        return len(self.batch.texts)

    def entities(self, rows: Sequence[int]) -> list[Entity]:
        entities, only = self.batch.kb.entities(rows), self.batch.settings.only
        if not (only and only.freebase_ids):
            return entities
        return [
            replace(entity, ids={**entity.ids, "freebase": only.freebase_ids[row]})
            if row in only.freebase_ids
            else entity
            for row, entity in zip(rows, entities, strict=True)
        ]

    def ranked(self, spot: int) -> Array:
        """The places of a spot's candidates that may be an answer, best first."""
        batch = self.batch
        places = batch.spots["candidates"][spot] + np.arange(batch.spots["count"][spot])
        if batch.settings.only:
            places = places[batch.settings.only.allowed[batch.candidates["entity"][places]]]
        ordered: Array = places[np.lexsort((batch.candidates["entity"][places], -batch.candidates["score"][places]))]
        return ordered

    def _candidates(self, spot: int) -> tuple[Candidate, ...]:
        best = self.batch.candidates[self.ranked(spot)[: self.batch.settings.top_k]]
        return tuple(map(Candidate, self.entities(best["entity"].tolist()), rounded(best["score"])))

    def _nil_ids(self) -> dict[int, str]:
        """For each unknown name, a label that it shares with its other forms in the document."""
        batch = self.batch
        if not batch.settings.nil:
            return {}
        unknown = np.flatnonzero(batch.links["entity"] < 0)
        spots = batch.spots[batch.links["spot"][unknown]]
        full = np.where(spots["antecedent"] >= 0, batch.spots[spots["antecedent"]], spots)
        keys = phrases(batch.tokens.rows, full["first"], full["last"])["key"].tolist()
        numbers: dict[int, dict[int, int]] = {}
        labels = {}
        for link, document, key in zip(unknown.tolist(), spots["document"].tolist(), keys, strict=True):
            known = numbers.setdefault(document, {})
            labels[link] = f"NIL{known.setdefault(key, len(known) + 1)}"
        return labels

    def all_mentions(self) -> list[Mention]:
        batch, links = self.batch, self.batch.links
        offsets, texts, top_k = batch.text.bounds.tolist(), batch.texts, batch.settings.top_k
        rows = links["entity"].tolist()
        with batch.kb.reading():
            known = iter(self.entities([row for row in rows if row >= 0]))
            nil_ids = self._nil_ids()
            return [
                Mention(
                    start := begin - offsets[document],
                    end := stop - offsets[document],
                    texts[document][start:end],
                    next(known) if row >= 0 else None,
                    score,
                    self._candidates(spot) if top_k else (),
                    nil_ids.get(at),
                )
                for at, ((document, begin, stop, spot, row, _), score) in enumerate(
                    zip(links.tolist(), rounded(links["score"]), strict=True)
                )
            ]

    def entities_json(self, rows: Array) -> Pieces:
        if self.batch.settings.only and self.batch.settings.only.freebase_ids:
            return pieces_of([orjson.dumps(entity).decode() for entity in self.entities(rows.tolist())])
        return self.batch.kb.entities_json(rows)

    def _extras(self) -> list[str]:
        """The JSON members that only some settings add to each mention."""
        settings = self.batch.settings
        if not (settings.top_k or settings.nil):
            return []
        extras = []
        for mention in self.all_mentions():
            members: dict[str, Any] = {"nil_id": mention.nil_id} if mention.nil_id else {}
            if settings.top_k:
                members["candidates"] = [candidate._asdict() for candidate in mention.candidates]
            extras.append("," + orjson.dumps(members).decode()[1:-1] if members else "")
        return extras

    def _lines(self, heads: Sequence[bytes], bounds: Array) -> bytes:
        links = self.batch.links
        with self.batch.kb.reading():
            entities = self.entities_json(np.maximum(links["entity"], 0))
            return mention_lines(self.batch.text, links, bounds, heads, entities, pieces_of(self._extras()))


class Links(_Answers):
    """The mentions of each document."""

    def _bounds(self) -> Array:
        return np.searchsorted(self.batch.links["document"], np.arange(len(self) + 1))

    def mentions(self) -> list[list[Mention]]:
        mentions, texts = self.all_mentions(), self.batch.texts
        bounds = [0, len(mentions)] if len(texts) == 1 else self._bounds().tolist()
        return [Mentions(mentions[begin:end], text) for text, (begin, end) in zip(texts, pairwise(bounds), strict=True)]

    def jsonl(self, heads: Sequence[bytes]) -> bytes:
        """A line for each document: its head, such as `{"id":"a",`, and then its mentions."""
        return self._lines(heads, self._bounds())

    def to_arrow(self) -> Any:
        """A pyarrow.Table with a row for each mention."""
        from linkwright.answers.arrow import mention_table

        with self.batch.kb.reading():
            return mention_table(self.batch, self.entities_json, self._nil_ids())


class Readings(_Answers):
    """The interpretations of each query."""

    def _bounds(self) -> list[int]:
        return list(accumulate((reading.length for reading in self.batch.readings), initial=0))

    def interpretations(self) -> list[list[Interpretation]]:
        found: list[list[Interpretation]] = [[] for _ in range(len(self))]
        mentions = self.all_mentions() if self.batch.readings else []
        for reading, (begin, end) in zip(self.batch.readings, pairwise(self._bounds()), strict=True):
            found[reading.document].append(Interpretation(reading.score, tuple(mentions[begin:end])))
        return found

    def jsonl(self, heads: Sequence[bytes]) -> bytes:
        readings = self.batch.readings
        lines = self._lines([b'{"score":%r,' % reading.score for reading in readings], np.array(self._bounds()))
        found: list[list[bytes]] = [[] for _ in heads]
        for reading, line in zip(readings, lines.split(b"\n"), strict=False):
            found[reading.document].append(line)
        return b"".join(
            b'%b"interpretations":[%b]}\n' % (head, b",".join(its)) for head, its in zip(heads, found, strict=True)
        )

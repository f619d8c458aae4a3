"""The public face: a KB, a pipeline and settings."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, repeat, zip_longest
from pathlib import Path
from typing import Any, Unpack

from linkwright import pipelines
from linkwright.answers.links import Links, Readings
from linkwright.errors import InputError
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.location import locate
from linkwright.parallel import in_order
from linkwright.results import Entity, Explanation, Interpretation, Mention, Mentions, Neighbour, Sense
from linkwright.settings import Only, Options, changed
from linkwright.stages.batch import Batch, Settings, Stage
from linkwright.stages.preparing import Spans, prepare
from linkwright.starter import open_starter

# A batch of this size spreads the cost of each call and still fits the processor's caches.
BATCH_CHARACTERS = 200_000
_BATCH_TEXTS = 2_000


class Linker:
    """Links the names in texts to the entities of a KB. It is thread-safe, and pickles as its path and options.

    `kb` is a folder or a name that `build` made; without one, LINKWRIGHT_KB and then the starter are used.
    Every call can override these options:

    - `min_score`: the least score of an answer; each pipeline has its own default.
    - `types`: only entities of these types.
    - `concepts`: link common nouns too.
    - `top_k`: give each mention its best candidates.
    - `nil`: report unknown names too.
    - `only`: only these entities, as a file or a list of ids.
    - `ner`: find names with this Hugging Face token-classification model.
    """

    def __init__(
        self,
        kb: str | os.PathLike[str] | None = None,
        pipeline: str | Sequence[Stage] = "default",
        *,
        min_score: float | None = None,
        types: str | Iterable[str] | None = None,
        concepts: bool = False,
        top_k: int = 0,
        nil: bool = False,
        only: Only | None = None,
        ner: str | os.PathLike[str] | None = None,
    ) -> None:
        folder = locate(kb)
        self.kb = open_starter() if folder is None else KnowledgeBase.open(folder)
        self.path: Path | None = folder and folder.resolve()
        self.options = Options(
            pipeline=pipeline,
            min_score=min_score,
            types=types if isinstance(types, str | None) else list(types),
            concepts=concepts,
            top_k=top_k,
            nil=nil,
            only=only if isinstance(only, str | os.PathLike | None) else list(only),
            ner=ner,
        )
        self._settings = changed(Settings(), self.kb, self.options)
        self._stages = _stages(self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Linker, self.path, **self.options), ()

    def __repr__(self) -> str:
        return f"Linker({self.path and str(self.path)!r}, pipeline={self.options['pipeline']!r})"

    def link(self, text: str, spans: Spans | None = None, **options: Unpack[Options]) -> list[Mention]:
        """The mentions of a text in order or, with `spans`, one answer for each (start, end)."""
        return self.link_batch([text], None if spans is None else [spans], **options).mentions()[0]

    def link_many(
        self, texts: Iterable[str], spans: Iterable[Spans] | None = None, jobs: int = 1, **options: Unpack[Options]
    ) -> Iterator[list[Mention]]:
        """Each text's mentions, lazily and in order."""
        if isinstance(texts, str):
            raise InputError("link_many takes many texts; for one, use link")
        plan = self._plan(options)

        def link(batch: list[tuple[str, Any]]) -> list[list[Mention]]:
            its_texts, its_spans = zip(*batch, strict=True)
            return Links(self._run(plan, its_texts, None if spans is None else its_spans)).mentions()

        return chain.from_iterable(in_order(link, _batches(texts, spans), jobs))

    def link_batch(
        self, texts: Sequence[str], spans: Sequence[Spans] | None = None, **options: Unpack[Options]
    ) -> Links:
        """The answers for texts that fit in memory together, to be taken as objects, JSON Lines or Arrow."""
        return Links(self._run(self._plan(options), texts, spans))

    def link_chunks(self, text: str, boundaries: Iterable[Any], **options: Unpack[Options]) -> list[list[Mention]]:
        """Link a document once, and give each chunk the mentions that start in it, with the document's offsets.

        `boundaries` are (start, end) pairs, which may overlap, or the offsets at which the text is cut.
        """
        chunks = list(boundaries)
        if not any(isinstance(chunk, Iterable) for chunk in chunks):
            chunks = list(pairwise([0] * (chunks[:1] != [0]) + chunks + [len(text)] * (chunks[-1:] != [len(text)])))
        for start, end in chunks:
            if not 0 <= start <= end <= len(text):
                raise InputError(f"the chunk ({start}, {end}) runs backwards or lies outside the text")
        mentions = self.link(text, None, **options)
        starts = [mention.start for mention in mentions]
        return [
            Mentions(mentions[bisect_left(starts, start) : bisect_left(starts, end)], text) for start, end in chunks
        ]

    def link_arrow(self, texts: Any, **options: Unpack[Options]) -> Any:
        """From an Arrow column of strings to a table with a row for each mention. `document` is the text's row."""
        import pyarrow as pa
        import pyarrow.compute as pc

        plan, tables, done = self._plan(options), [], 0
        for batch in chain(_batches((text or "" for text in texts.to_pylist()), None), [[]]):
            table = Links(self._run(plan, [text for text, _ in batch])).to_arrow()
            tables.append(table.set_column(0, "document", pc.add(table["document"], done)))
            done += len(batch)
        return pa.concat_tables(tables)

    def interpret(self, query: str, **options: Unpack[Options]) -> list[Interpretation]:
        """Every plausible reading of a search query, the best first; none if it names nothing."""
        return self.interpret_batch([query], **options).interpretations()[0]

    def interpret_batch(self, queries: Sequence[str], **options: Unpack[Options]) -> Readings:
        return Readings(self._run(self._plan(options), queries, queries=True))

    def explain(
        self, text: str, spans: Spans | None = None, query: bool = False, **options: Unpack[Options]
    ) -> Explanation:
        from linkwright.answers.explaining import explanation_of

        batch = self._run(self._plan(options), [text], None if spans is None else [spans], query, explained=True)
        with self.kb.reading():
            return explanation_of(batch)

    def entity(self, id: str) -> Entity | None:
        """By its id, its title, a former title, or its Wikidata or Freebase id."""
        with self.kb.reading():
            return next(iter(self.kb.entities(self._rows(id))), None)

    def lookup(self, name: str) -> list[Sense]:
        """What a name can mean, the commonest first."""
        with self.kb.reading():
            return self.kb.senses(name)

    def related(self, id: str) -> list[Neighbour]:
        with self.kb.reading():
            return [neighbour for row in self._rows(id) for neighbour in self.kb.neighbours(row)]

    def link_count(self, id: str) -> int:
        with self.kb.reading():
            return int(self.kb.arrays.entities["links"][self._rows(id)].sum())

    def suggest(self, prefix: str, limit: int = 10) -> list[Entity]:
        """Entities whose title starts so, the most linked first."""
        from linkwright.kb.suggestions import suggest

        with self.kb.reading():
            return self.kb.entities(suggest(self.kb, prefix, limit))

    @property
    def manifest(self) -> dict[str, Any]:
        return self.kb.manifest

    def verify(self) -> None:
        """Raise KBError unless every file of the KB has its checksum."""
        self.kb.verify()

    def _rows(self, id: str) -> list[int]:
        if not isinstance(id, str):
            raise InputError(f"an id must be a str, not {type(id).__name__}")
        return [row for row in self.kb.rows_of([id]).tolist() if row >= 0]

    def _plan(self, options: Options) -> tuple[list[Stage], Settings]:
        if not options:
            return self._stages, self._settings
        restaged = "pipeline" in options or "ner" in options
        return _stages(self.options | options) if restaged else self._stages, changed(self._settings, self.kb, options)

    def _run(
        self,
        plan: tuple[list[Stage], Settings],
        texts: Sequence[str],
        spans: Sequence[Spans] | None = None,
        queries: bool = False,
        explained: bool = False,
    ) -> Batch:
        with self.kb.reading():
            batch = prepare(self.kb, texts, plan[1], spans, queries)
            if explained:
                batch.evidence, batch.reasons = {}, {}
            for stage in plan[0]:
                batch = stage(batch)
        return batch


def _stages(options: Options) -> list[Stage]:
    pipeline = options.get("pipeline") or "default"
    stages = pipelines.stages(pipeline) if isinstance(pipeline, str) else list(pipeline)
    if model := options.get("ner"):
        from linkwright.stages.ner import with_recogniser

        return with_recogniser(stages, model)
    return stages


def _batches(texts: Iterable[str], spans: Iterable[Spans] | None) -> Iterator[list[tuple[str, Any]]]:
    batch: list[tuple[str, Any]] = []
    size = 0
    for text, its_spans in zip(texts, repeat(())) if spans is None else zip_longest(texts, spans):
        if not isinstance(text, str) or its_spans is None:
            raise InputError(
                f"each text must be a str{'' if spans is None else ' with a list of spans'}, not {text!r:.40}"
            )
        batch.append((text, its_spans))
        size += len(text)
        if size >= BATCH_CHARACTERS or len(batch) >= _BATCH_TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

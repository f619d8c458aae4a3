"""The paper's Lucene system, on tantivy: the words around a name, searched for among its candidates' texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from linkwright.arrays import owners_of, ranges
from linkwright.errors import KBError, require
from linkwright.kb.schema import STOP_WORD
from linkwright.kernels import Array
from linkwright.stages.batch import Batch
from linkwright.stages.nus.queries import Queries
from linkwright.text.characters import PARAGRAPH
from linkwright.text.keys import phrases
from linkwright.text.tokens import SYMBOL

ENTITY, TEXT = "entity", "text"
# These keep the time linear in a document that has no paragraphs, or a name in every one.
LONGEST_PARAGRAPH = 250  # tokens; a longer one counts as several
MOST_TOKENS = 1000  # of a query


def new_index(folder: Path) -> Any:
    tantivy = require("tantivy", "nus")
    schema = tantivy.SchemaBuilder()
    schema.add_integer_field(ENTITY, indexed=True, fast=True)
    schema.add_text_field(TEXT, index_option="freq")
    folder.mkdir()
    return tantivy.Index(schema.build(), str(folder))


class TextIndex:
    def __init__(self, folder: Path) -> None:
        self._tantivy = tantivy = require("tantivy", "nus")
        try:
            index = tantivy.Index.open(str(folder))
        except ValueError as error:
            if "Lockfile" in str(error):
                raise KBError(
                    f"{folder}: tantivy needs to write a lock file here; make this folder writable"
                ) from error
            raise
        index.config_reader("manual")
        self._schema, self._searcher = index.schema, index.searcher()
        # The same steps as tantivy's "default", which the index uses.
        builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        self._analyzer = builder.filter(tantivy.Filter.lowercase()).build()

    def scores(self, words: str, entities: Sequence[int]) -> list[float]:
        """Each entity's BM25 for the OR of the words, divided by their number."""
        query, occur, schema = self._tantivy.Query, self._tantivy.Occur, self._schema
        terms = dict.fromkeys(self._analyzer.analyze(words))
        among = query.boolean_query([(occur.Should, query.term_query(schema, ENTITY, row)) for row in entities])
        clauses = [(occur.Should, query.term_query(schema, TEXT, term, "freq")) for term in terms]
        clauses.append((occur.Must, query.const_score_query(among, 0.0)))
        hits = self._searcher.search(query.boolean_query(clauses), len(entities), count=False).hits
        rows = self._searcher.fast_field_values(ENTITY, [address for _, address in hits])
        found = {row: score / max(len(terms), 1) for row, (score, _) in zip(rows, hits, strict=True)}
        return [found.get(row, 0.0) for row in entities]


def relevance(batch: Batch, queries: Queries, index: TextIndex, has_text: Array) -> Array:
    """For each candidate. A name is searched for once in each document."""
    scores = np.zeros(len(batch.candidates))
    wanted = np.unique(owners_of(queries.bounds)[has_text])
    spots = batch.spots[queries.spots[wanted]]
    for group, words in _contexts(batch, spots):
        starts = queries.bounds[wanted[group]]
        places = ranges(starts, queries.bounds[wanted[group] + 1] - starts)
        places = places[has_text[places]]
        entities, which = np.unique(batch.candidates["entity"][places], return_inverse=True)
        scores[places] = np.array(index.scores(words, entities.tolist()))[which]
    return scores


def _contexts(batch: Batch, spots: Array) -> Iterator[tuple[list[int], str]]:
    """The spots that share a name and a document, with the non-stop words of the paragraphs that hold that name."""
    tokens, documents = batch.tokens.rows, owners_of(batch.tokens.bounds)
    places = np.arange(len(tokens))
    opened = np.maximum.accumulate(np.where(tokens["gap"] & PARAGRAPH, places, 0))
    opens = (places - opened) % LONGEST_PARAGRAPH == 0
    paragraph_of, bounds = np.cumsum(opens) - 1, [*np.flatnonzero(opens).tolist(), len(tokens)]
    telling = (tokens["flags"] & STOP_WORD == 0) & (tokens["shape"] < SYMBOL)

    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    keys = phrases(tokens, spots["first"], spots["last"])["key"]
    for at, name in enumerate(zip(spots["document"].tolist(), keys.tolist(), strict=True)):
        groups[name].append(at)
    holders: dict[tuple[int, int], set[int]] = {name: set() for name in groups}
    lengths = spots["last"] - spots["first"]
    for length in np.unique(lengths).tolist():
        firsts = np.flatnonzero(np.isin(tokens["key"], tokens["key"][spots["first"][lengths == length]]))
        firsts = firsts[firsts + length <= batch.tokens.bounds[documents[firsts] + 1]]
        found = zip(documents[firsts].tolist(), phrases(tokens, firsts, firsts + length)["key"].tolist(), strict=True)
        for name, paragraph in zip(found, paragraph_of[firsts].tolist(), strict=True):
            if name in holders:
                holders[name].add(paragraph)

    @cache
    def words_in(paragraph: int) -> list[str]:
        inside = slice(bounds[paragraph], bounds[paragraph + 1])
        document = documents[inside.start]
        text, offset, kept = batch.texts[document], batch.text.bounds[document], tokens[inside][telling[inside]]
        spans = zip((kept["start"] - offset).tolist(), (kept["end"] - offset).tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    for name, group in groups.items():
        words = chain.from_iterable(map(words_in, sorted(holders[name])))
        yield group, " ".join(islice(words, MOST_TOKENS))

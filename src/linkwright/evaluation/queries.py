"""Scores of interpreted queries, as the ERD Challenge's short track gave them."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from linkwright.evaluation import scores
from linkwright.evaluation.naming import Naming
from linkwright.evaluation.outcome import THRESHOLDS, CurvePoint, Evaluation, Mistake
from linkwright.formats.erd import LabelledQuery
from linkwright.linker import Linker

_Readings = set[frozenset[str]]
_BATCH_QUERIES = 5000


def evaluate_queries(
    linker: Linker, queries: Sequence[LabelledQuery], *, curve: bool, options: Mapping[str, Any]
) -> Evaluation:
    def compare(**changes: Any) -> tuple[list[tuple[_Readings, _Readings]], Naming]:
        found = []
        for start in range(0, len(queries), _BATCH_QUERIES):
            texts = [query.text for query in queries[start : start + _BATCH_QUERIES]]
            found += linker.interpret_batch(texts, **{**options, **changes}).interpretations()
        entities = [[[m.entity for m in reading.mentions if m.entity] for reading in query] for query in found]
        naming = Naming(linker, (entity for query in entities for reading in query for entity in reading))
        wanted = [{frozenset(map(naming.key, reading)) for reading in query.readings} for query in queries]
        answered = [{frozenset(entity.id for entity in reading) for reading in query if reading} for query in entities]
        return list(zip(wanted, answered, strict=True)), naming

    pairs, naming = compare()
    naming.warn_if_none_is_known({name for query in queries for reading in query.readings for name in reading})
    precision, recall, f = _means(pairs)
    rows = [(scores.query_scores(*pair)[2], 1) for pair in pairs]
    figures = {
        "queries": len(queries),
        "mean_p": precision,
        "mean_r": recall,
        "mean_f": f,
        "f_of_means": scores.harmonic_mean(precision, recall),
        "mean_f_interval": scores.bootstrap_interval(rows, lambda sums: sums[0] / sums[1]),
    }
    mistakes = [
        Mistake(query.id, 0, len(query.text), _cause(wanted, answered, naming), _in_words(wanted), _in_words(answered))
        for query, (wanted, answered) in zip(queries, pairs, strict=True)
        if wanted != answered
    ]
    # A threshold changes which readings there are, so each point is a run of its own.
    points = [CurvePoint(limit, *_means(compare(min_score=limit)[0])) for limit in (THRESHOLDS if curve else ())]
    return Evaluation(figures, mistakes, points)


def _means(pairs: Sequence[tuple[_Readings, _Readings]]) -> tuple[float, float, float]:
    precision, recall, f = map(fmean, zip(*(scores.query_scores(*pair) for pair in pairs), strict=True))
    return precision, recall, f


def _cause(wanted: _Readings, answered: _Readings, naming: Naming) -> str:
    if any(naming.entity(name) is None for reading in wanted for name in reading):
        return "not in the KB"
    return "spurious" if wanted < answered else "missed" if answered < wanted else "wrong reading"


def _in_words(readings: _Readings) -> str | None:
    return " | ".join(sorted(" + ".join(sorted(reading)) for reading in readings)) or None

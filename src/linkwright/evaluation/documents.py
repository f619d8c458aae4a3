"""Scores of linked documents: end to end, and on the gold's own spans."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from linkwright.evaluation import scores
from linkwright.evaluation.naming import Naming
from linkwright.evaluation.outcome import TAC_GROUPS, THRESHOLDS, CurvePoint, Evaluation, Mistake
from linkwright.formats.gold import Gold
from linkwright.formats.tac import TAC_TYPES, is_tac_kb
from linkwright.linker import Linker
from linkwright.results import Label, LabelledDocument, Mention

# More than the KB keeps for a name, with those that the document adds.
_ALL_CANDIDATES = 1000


class _Span(NamedTuple):
    """A gold span, and what the linker says when it is given."""

    label: Label
    answer: str | None
    in_kb: bool
    is_candidate: bool
    type: str | None
    asked: bool

    @property
    def right(self) -> bool:
        return self.asked and self.answer == self.label.entity


def evaluate_documents(
    linker: Linker, gold: Gold, *, given: bool, absent_as_nil: bool, curve: bool, options: Mapping[str, Any]
) -> Evaluation:
    documents = gold.documents
    only_tac = gold.spans_given and is_tac_kb(linker.manifest)

    def link(on_spans: bool, **changes: Any) -> list[list[Mention]]:
        spans = [sorted({label[:2] for label in d.labels}) if d.text else [] for d in documents] if on_spans else None
        found = linker.link_many([document.text for document in documents], spans, **{**options, **changes})
        if not only_tac:
            return list(found)
        return [[m if m.entity and "tac" in m.entity.ids else m._replace(entity=None) for m in ms] for ms in found]

    on_spans = link(True, top_k=_ALL_CANDIDATES)
    found = on_spans if given else link(False)
    every = [mention for mentions in (*on_spans, *found) for mention in mentions]
    proposed = {e.id: e for m in every for e in (m.entity, *(c.entity for c in m.candidates)) if e}
    naming = Naming(linker, proposed.values())
    naming.warn_if_none_is_known({label.entity for d in documents for label in d.labels if label.entity})
    spans = [
        list(_judged(document, mentions, naming, gold.types.get(document.id), absent_as_nil))
        for document, mentions in zip(documents, on_spans, strict=True)
    ]
    wanted = [scores.links(span.label for span in judged) for judged in spans]
    figures = _link_figures(wanted, found) | _span_figures(spans)
    mistakes = [
        mistake
        for document, judged, mentions in zip(documents, spans, found, strict=True)
        for mistake in (_span_mistakes(document.id, judged) if given else _link_mistakes(document.id, judged, mentions))
    ]
    return Evaluation(figures, mistakes, _curve(wanted, link(given, min_score=0.0)) if curve else ())


def _judged(
    document: LabelledDocument, mentions: Sequence[Mention], naming: Naming, tac_type: str | None, absent_as_nil: bool
) -> Iterator[_Span]:
    answers = {(mention.start, mention.end): mention for mention in mentions}
    for start, end, name in document.labels:
        entity = naming.entity(name) if name else None
        key = naming.key(name) if name and (entity or not absent_as_nil) else None
        mention = answers.get((start, end))
        answer = mention.entity.id if mention and mention.entity else None
        is_candidate = key == answer or any(c.entity.id == key for c in (mention.candidates if mention else ()))
        kind = tac_type or (TAC_TYPES.get(entity.type) if entity else None)
        yield _Span(Label(start, end, key), answer, entity is not None, is_candidate, kind, bool(document.text))


def _scored(mentions: Sequence[Mention]) -> dict[Label, float]:
    return {Label(m.start, m.end, m.entity.id): m.score for m in mentions if m.entity}


def _link_figures(wanted: Sequence[set[Label]], found: Sequence[Sequence[Mention]]) -> dict[str, Any]:
    pairs = list(zip(wanted, map(_scored, found), strict=True))
    rows = [(len(gold & answers.keys()), len(answers), len(gold)) for gold, answers in pairs]
    exact, answered, total = map(sum, zip(*rows, strict=True))
    overlap = sum(scores.overlap_matches(*pair) for pair in pairs)
    figures: dict[str, Any] = {"documents": len(pairs), "gold_links": total, "predicted_links": answered}
    for rule, right in (("exact", exact), ("overlap", overlap)):
        names = (f"{rule}_p", f"{rule}_r", f"{rule}_f1")
        figures |= dict(zip(names, scores.precision_recall_f(right, answered, total), strict=True))
    figures["exact_f1_interval"] = scores.bootstrap_interval(rows, lambda sums: scores.precision_recall_f(*sums)[2])
    figures["calibration_error"] = scores.calibration_error(
        [score for _, answers in pairs for score in answers.values()],
        [label in gold for gold, answers in pairs for label in answers],
    )
    return figures


def _span_figures(by_document: Sequence[Sequence[_Span]]) -> dict[str, Any]:
    spans = [span for judged in by_document for span in judged]
    linked = [span for span in spans if span.label.entity]
    groups = {"all": spans, "in_kb": linked, "nil": [span for span in spans if not span.label.entity]}
    groups |= {
        name: [s for s in spans if s.type == heading] for name, heading in TAC_GROUPS.items() if name not in groups
    }
    figures: dict[str, Any] = {"gold_nil": len(groups["nil"])}
    for name, group in groups.items():
        figures |= {f"accuracy_{name}": scores.share([span.right for span in group]), f"spans_{name}": len(group)}
    rows = [(sum(span.right for span in judged), len(judged)) for judged in by_document if judged]
    figures["accuracy_all_interval"] = scores.bootstrap_interval(rows, lambda s: s[0] / s[1]) if rows else None
    figures["kb_coverage"] = scores.share([span.in_kb for span in linked])
    figures["candidate_recall"] = scores.share([span.is_candidate for span in linked])
    return figures


def _cause(span: _Span, answer: str | None) -> str:
    if not span.asked:
        return "no document"
    if not span.label.entity:
        return "linked a NIL"
    if answer == span.label.entity:
        return "wrong span"
    if not span.is_candidate:
        return "not a candidate" if span.in_kb else "not in the KB"
    return "wrong entity" if answer else "missed"


def _span_mistakes(document: str, spans: Sequence[_Span]) -> Iterator[Mistake]:
    for span in (span for span in spans if not span.right):
        yield Mistake(document, *span.label[:2], _cause(span, span.answer), span.label.entity, span.answer)


def _link_mistakes(document: str, spans: Sequence[_Span], mentions: Sequence[Mention]) -> list[Mistake]:
    """One for each gold link that was not found, and one for each wrong link that none of those accounts for."""
    answers = _scored(mentions).keys()
    wrong = sorted(answers - {span.label for span in spans})
    reach = list(accumulate((label.end for label in wrong), max))
    mistakes, explained = [], set()
    for span in {span.label: span for span in spans if span.label not in answers}.values():
        start, end, entity = span.label
        near = wrong[bisect_left(reach, start + 1) : bisect_left(wrong, end, key=lambda label: label.start)]
        answer = max(near, key=lambda label: label.entity == entity, default=None)
        if entity or answer:
            explained.add(answer)
            answered = answer.entity if answer else None
            mistakes.append(Mistake(document, start, end, _cause(span, answered), entity, answered))
    mistakes += [Mistake(document, *link[:2], "spurious", None, link.entity) for link in wrong if link not in explained]
    return sorted(mistakes, key=lambda mistake: mistake[1:3])


def _curve(wanted: Sequence[set[Label]], found: Sequence[Sequence[Mention]]) -> list[CurvePoint]:
    marks = [(s, link in gold) for gold, ms in zip(wanted, found, strict=True) for link, s in _scored(ms).items()]
    total, points = sum(map(len, wanted)), []
    for threshold in THRESHOLDS:
        if kept := [right for score, right in marks if score >= threshold]:  # no links have no precision
            points.append(CurvePoint(threshold, *scores.precision_recall_f(sum(kept), len(kept), total)))
    return points

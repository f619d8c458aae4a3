"""An evaluation's figures as titled tables of text, for a terminal or a page."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from linkwright.evaluation.outcome import KINDS, TAC_GROUPS, Evaluation


class Section(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


def sections(evaluation: Evaluation, *, given: bool, typed_by_gold: bool) -> Iterator[Section]:
    figures = evaluation.figures

    def row(label: str, *names: str) -> list[str]:
        return [label, *(_shown(figures[name]) for name in names)]

    if "queries" in figures:
        headers = ("", "Precision", "Recall", "F", "95% interval of F", "F of the means")
        means = row("Mean", "mean_p", "mean_r", "mean_f", "mean_f_interval", "f_of_means")
        yield Section(f"{figures['queries']:,} queries", headers, [means])
    else:
        title = "{documents:,} documents, {gold_links:,} gold links, {predicted_links:,} links made".format(**figures)
        exact = row("Exact", "exact_p", "exact_r", "exact_f1", "exact_f1_interval")
        overlap = [*row("Overlap", "overlap_p", "overlap_r", "overlap_f1"), ""]
        headers_of_links = ("", "Precision", "Recall", "F1", "95% interval of F1")
        yield Section(title + (" on the given spans" if given else ""), headers_of_links, [exact, overlap])
        accuracy = row("Accuracy", *(f"accuracy_{name}" for name in TAC_GROUPS), "accuracy_all_interval")
        counts = [*row("Spans", *(f"spans_{name}" for name in TAC_GROUPS)), ""]
        title = f"Given spans (non-NIL is in-KB; types are from the {'key' if typed_by_gold else 'KB'})"
        yield Section(title, ("", *TAC_GROUPS.values(), "95% interval of all"), [accuracy, counts])
        rest = [row("Gold entities in the KB", "kb_coverage"), row("Candidate recall", "candidate_recall")]
        yield Section("Candidates and scores", ("", ""), [*rest, row("Calibration error", "calibration_error")])
    errors = [(kind, f"{count:,}", KINDS[kind]) for kind, count in evaluation.errors_by_kind().items()]
    yield Section(f"{len(evaluation.mistakes):,} errors", ("", "", ""), errors)


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return "{:.3f} to {:.3f}".format(*value)
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"

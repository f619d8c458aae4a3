"""An evaluation as one HTML page: the figures, the curves against the threshold, and each error in its text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from linkwright.evaluation.outcome import KINDS, CurvePoint, Evaluation, Mistake
from linkwright.evaluation.summary import Section
from linkwright.formats.html import PAGE_END, page_start

_CONTEXT_CHARACTERS = 90
_LINES = {"precision": ("Precision", "#0284c7"), "recall": ("Recall", "#d97706"), "f": ("F", "#16a34a")}
_LEFT, _TOP, _WIDTH, _HEIGHT = 40, 30, 540, 260
_STYLE = """table { border-collapse: collapse } th, td { padding: .2rem 1rem .2rem 0; text-align: left }
td { vertical-align: top; font-variant-numeric: tabular-nums } summary { cursor: pointer; margin: .4rem 0 }
details table { width: 100%; font-size: .9rem } details td { border-top: 1px solid #8884; overflow-wrap: anywhere }
details td:not(:nth-child(2)) { width: 17% } mark { color: inherit; background: #ef444455 }
svg { max-width: 100%; font-size: 12px; fill: currentColor }
"""


def report_page(title: str, evaluation: Evaluation, summary: Iterable[Section], texts: Mapping[str, str]) -> str:
    """`texts` holds the text of each document or query by its id."""
    parts = [page_start(title, _STYLE), f"<h1>{escape(title)}</h1>"]
    *figures, errors = summary
    for section in figures:
        parts += [f"<h2>{escape(section.title)}</h2>", _table(section.headers, (map(escape, r) for r in section.rows))]
    if evaluation.curve:
        parts += ["<h2>Against the threshold (--min-score)</h2>", *_chart(evaluation.curve)]
    parts.append(f"<h2>{escape(errors.title)}</h2>")
    for kind, count in evaluation.errors_by_kind().items():
        rows = (_cells(mistake, texts[mistake.document]) for mistake in evaluation.mistakes if mistake.kind == kind)
        parts.append(f"<details open><summary><b>{kind}</b> ({count:,}): {KINDS[kind]}</summary>")
        parts += [_table(("Id", "Text", "Gold", "Answer"), rows), "</details>"]
    return "\n".join([*parts, PAGE_END])


def _table(headers: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f"<th>{escape(header)}</th>" for header in headers)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>\n" for row in rows)
    return f"<table><tr>{head}</tr>\n{body}</table>"


def _cells(mistake: Mistake, text: str) -> list[str]:
    start, end = mistake.start, mistake.end
    first, last = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
    before, after = "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
    context = f"{escape(before)}<mark>{escape(text[start:end])}</mark>{escape(after)}"
    return [escape(mistake.document), context, escape(mistake.expected or "—"), escape(mistake.answered or "—")]


def _chart(curve: Sequence[CurvePoint]) -> Iterator[str]:
    def x(value: float) -> float:
        return round(_LEFT + value * _WIDTH, 1)

    def y(value: float) -> float:
        return round(_TOP + (1 - value) * _HEIGHT, 1)

    yield '<svg viewBox="0 0 600 315" width="600" role="img" aria-label="Precision, recall and F by threshold">'
    for tick in (0.0, 0.2, 0.4, 0.6, 0.8, 1.0):
        yield f'<path d="M{x(0)} {y(tick)}H{x(1)}M{x(tick)} {y(0)}V{y(1)}" stroke="#8884"/>'
        yield f'<text x="{x(0) - 26}" y="{y(tick) + 4}">{tick}</text>'
        yield f'<text x="{x(tick) - 8}" y="{y(0) + 18}">{tick}</text>'
    for place, (name, (label, colour)) in enumerate(_LINES.items()):
        points = " ".join(f"{x(point.threshold)},{y(getattr(point, name))}" for point in curve)
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield f'<text x="{x(place / 5)}" y="16" fill="{colour}">━ {label}</text>'
    yield "</svg><details><summary>As a table</summary>"
    yield _table(("Threshold", "Precision", "Recall", "F"), ((f"{value:.3f}" for value in point) for point in curve))
    yield "</details>"

"""Results as a notebook shows them."""

from collections.abc import Iterator
from html import escape

from linkwright.formats.html import highlighted_html
from linkwright.results import Explanation, MentionEvidence, Mentions

_CELL = 'style="text-align:start"'


def result_html(result: Mentions | Explanation) -> str:
    if isinstance(result, Mentions):
        return highlighted_html(result.text, result)
    head = "".join(f"<th {_CELL}>{name}</th>" for name in ("Mention", "Candidate", "Score", "Evidence"))
    rows = (
        "<tr>" + "".join(f"<td {_CELL}>{cell}</td>" for cell in cells) + "</tr>"
        for found in result.mentions
        for cells in _rows(found)
    )
    text = highlighted_html(result.text, (found.mention for found in result.mentions))
    return f'{text}<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{"".join(rows)}</table>'


def _rows(found: MentionEvidence) -> Iterator[tuple[str, str, str, str]]:
    name = escape(found.mention.text)
    if found.mention.entity is None:
        yield name, "<b>Not in the KB</b>", "", ""
        name = ""
    for entity, score, evidence, reasons in found.candidates:
        title = f"<b>{escape(entity.title)}</b>" if entity == found.mention.entity else escape(entity.title)
        pushes = ", ".join(f"{reason} {push:+.1f}" for reason, push in reasons)
        measured = ", ".join(f"{kind} {value:.3g}" for kind, value in evidence.items())
        yield name, title, f"{score:.2f}", escape(pushes or measured)
        name = ""

"""A text with its mentions highlighted, as HTML that needs no style sheet, script or outside request."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import TypeVar

from linkwright.results import Mention

# Translucent, so that the page's own text colour stays readable in light and dark themes.
_COLOURS = {"person": "#8b5cf6", "organisation": "#0ea5e9", "place": "#22c55e", "work": "#f59e0b", "event": "#ef4444"}
_OTHER_COLOUR = "#94a3b8"
_PAGE_START = """<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }}
h2 {{ font-size: 1.1rem; margin-top: 2rem; border-bottom: 1px solid #8884; overflow-wrap: anywhere }}
{style}</style></head><body>
"""
PAGE_END = "</body></html>\n"

Mark = TypeVar("Mark")


def page_start(title: str, style: str = "") -> str:
    return _PAGE_START.format(title=escape(title), style=style)


def pieces(text: str, marks: Iterable[tuple[int, int, Mark]]) -> Iterator[tuple[str, Mark | None]]:
    """The whole text, cut at its marked spans. Of spans that overlap, the first and longest is marked."""
    position = 0
    for start, end, mark in sorted(marks, key=lambda span: (span[0], -span[1])):
        if start >= position:
            yield text[position:start], None
            yield text[start:end], mark
            position = end
    yield text[position:], None


def highlighted_html(text: str, mentions: Iterable[Mention]) -> str:
    """One element, fit for a page or for a notebook's `_repr_html_`."""
    marks = ((mention.start, mention.end, mention) for mention in mentions)
    body = "".join(_mark(piece, mention) if mention else escape(piece) for piece, mention in pieces(text, marks))
    # The classes keep a notebook from reading dollar signs as mathematics.
    return (
        '<div class="linkwright tex2jax_ignore mathjax_ignore" dir="auto" '
        f'style="white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9">{body}</div>'
    )


def _mark(text: str, mention: Mention) -> str:
    entity, inner = mention.entity, escape(text)
    colour = _COLOURS.get(entity.type, _OTHER_COLOUR) if entity else _OTHER_COLOUR
    hint = "Not in the KB"
    if entity:
        hint = f"{entity.title} ({entity.type}, {mention.score:.2f})\n{entity.description}".strip()
        if entity.url and entity.url.lower().startswith(("http://", "https://")):
            inner = f'<a href="{escape(entity.url)}" style="color:inherit;text-decoration:none">{inner}</a>'
    return (
        f'<mark title="{escape(hint)}" style="color:inherit;background:{colour}33;padding:.1em .15em;'
        f'border-radius:.2em;border-bottom:2px {"solid" if entity else "dotted"} {colour}">{inner}</mark>'
    )

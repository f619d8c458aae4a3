from live_server import MARKUP
from lxml import html

TEXT = "Zorblax <b>left</b> Oslo"


def test_mentions_show_as_the_highlighted_text(table_linker):
    shown = html.fromstring(table_linker.link(TEXT)._repr_html_())
    assert shown.text_content() == TEXT
    assert [mark.text_content() for mark in shown.iter("mark")] == ["Zorblax", "Oslo"]


def test_an_explanation_lists_candidates_with_the_winner_in_bold(table_linker):
    text = "Zorblax, Paris, Qwxz"
    shown = html.fromstring(table_linker.explain(text, [(0, 7), (9, 14), (16, 20)], min_score=0)._repr_html_())
    assert [row[0].text_content() for row in shown.iter("tr")] == ["Mention", "Zorblax", "Paris", "", "Qwxz"]
    assert [bold.text.split() for bold in shown.iter("b")] == [MARKUP.split(), ["Paris"], ["Not", "in", "the", "KB"]]
    assert not shown.xpath("//img")

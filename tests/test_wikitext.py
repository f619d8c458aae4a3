import bz2
import html
import random
import re
from collections import Counter
from urllib.parse import unquote

import pyarrow as pa
import pytest
from environment import shared
from lxml import etree
from mwparserfromhell.parser import Builder, CTokenizer, tokens

from linkwright.sources.mediawiki import MediaWikiDump
from linkwright.sources.records import ReadOptions
from linkwright.sources.wikitext.lexicon import dialect_of
from linkwright.sources.wikitext.pages import RawPage, pages_table

DIALECT = dialect_of({6: "Datei", 14: "Kategorie", 100: "Portal", 1: "Обсуждение"})


def read_all(wikitexts, title="Page"):
    table = pages_table([RawPage(title, 1, False, wikitext.encode()) for wikitext in wikitexts], DIALECT)
    table.validate(full=True)
    return table.to_pylist()


def read(wikitext, title="Page"):
    return read_all([wikitext], title)[0]


def links(page):
    spans = zip(page["link_starts"], page["link_ends"], page["link_targets"], strict=True)
    return [(page["text"][start:end], target) for start, end, target in spans]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("[[bus]]es, [[Bus]]Stop and [[кот]]ы", [("buses", "Bus"), ("Bus", "Bus"), ("коты", "Кот")]),
        ("[[bus]]<nowiki/>es, [[Nokia]]'s", [("bus", "Bus"), ("Nokia", "Nokia")]),
        ("😀 [[ new_york  city #Parks| the ''city'' ]]!", [("the city", "New york city")]),
        ("[[#History|above]]", []),
        ("[[Paris (band)|]] [[Paris, Texas|]]", [("Paris", "Paris (band)"), ("Paris", "Paris, Texas")]),
        ("[[AT&amp;T]] [[&eacute;t&#233;&nbsp;x|a]]", [("AT&T", "AT&T"), ("a", "Été x")]),
        ("[[Caf%C3%A9%20Noir|a]] [[100%]]", [("a", "Café Noir"), ("100%", "100%")]),
        ("[[Os<!-- c -->lo]] <!-- [[No]] -->", [("Oslo", "Oslo")]),
        ("<nowiki>[[A]]</nowiki><pre>[[B]]</pre><MATH>[[C]]</math><!-- [[D]]", []),
        ("[[de:Oslo]] [[:fr:Oslo|a]] [[wikt:b]] [[portal:C]] [[обсуждение:D]] [[:Category:E]] [[User_talk:F]]", []),
        ("[[CSI: Miami]] [[:Oslo]]", [("CSI: Miami", "CSI: Miami"), ("Oslo", "Oslo")]),
        ("[[Datei:a.jpg|thumb|By [[Munch]] [http://example.org x]]] [[Oslo]]", [("Oslo", "Oslo"), ("Munch", "Munch")]),
        ("[[Outer|an [[inner]] one]]", [("inner", "Inner")]),
        ("[[{{name}}|a]] [[b\nc]] [[Empty|{{icon}}]]", []),
        ("[[Oslo|{{lang|no|Christiania}}]]", [("Christiania", "Oslo")]),
        ("{{a|b={{c|[[D]]}}}} [[unclosed {{e|[[F]]", [("F", "F"), ("D", "D")]),
        ("<gallery>\na.jpg|[[A]]\nb.jpg|[[B]]\n</gallery>", [("A", "A"), ("B", "B")]),
        ("{{a|<ref>}} [[B]]</ref>}}<ref>[[C]]", [("C", "C"), ("B", "B")]),
        ("{|{{Infobox\n|a=[[A]]\n}}\n|}", [("A", "A")]),
        ("[[ßeta]] [[თბილისი]]", [("ßeta", "ßeta"), ("თბილისი", "თბილისი")]),
    ],
)
def test_links(wikitext, expected):
    assert links(read(wikitext)) == expected


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("'''A''' ({{IPA|a}}; born 1950) is ''b''.<ref name=x>c</ref><ref name=x />", "A (born 1950) is b."),
        ("A ({{IPA|a}}), b{{cn}}, {{x}}, c", "A, b, c"),
        ("{{convert|5|to|9|km|mi}}{{ndash}}{{nowrap|1=a b}} {{lang-fr|c|links=no}}", "5 to 9 km–a b c"),
        ("See [https://example.org/a?b=c the site][//example.org] [sic]", "See the site [sic]"),
        ("a<br>b <span style='c'>d</span> 1 < 2 &bogus; &#xD800; __NOTOC__", "a b d 1 < 2 &bogus; &#xD800;"),
        ("a\r\n<!-- c -->\r\nb\r\n\r\n\r\nc\n== D ==\ne\n----\nf", "a b\n\nc\n\ne\n\nf"),
        ("<nowiki>''a'' &amp; {{b}}</nowiki>", "''a'' & {{b}}"),
        ("{|\n| unclosed\n== H ==\nprose", "prose"),
    ],
)
def test_prose_is_clean(wikitext, expected):
    page = read(wikitext)
    assert (page["text"], page["prose_end"]) == (expected, len(expected))


def test_what_is_not_prose_follows_it_where_it_holds_a_link():
    page = read(
        "{{Infobox settlement\n| country = [[Norway]]\n| mayor = Nobody\n}}\n"
        "'''Oslo''' (once '''''[[Christiania]]''''') is big.<ref>In [[VG]].</ref>\n"
        "* [[Bergen]] is wet\n* no link\n"
        '{| class="x"\n! Name !! Year\n|-\n| style="y" | [[Viking]] || 1899\n|-\n| [[Lyn]]\n| 1896\n|}\n'
        "It is '''old'''.\n[[Kategorie:capitals_in Europe|Oslo]]"
    )
    assert page["text"][: page["prose_end"]] == "Oslo (once Christiania) is big.\n\nIt is old."
    rest = ["", "Norway", "In VG.", "Bergen is wet", "Viking | 1899", "Lyn | 1896"]
    assert page["text"][page["prose_end"] :].split("\n\n") == rest
    assert page["bold_names"] == ["Oslo", "Christiania"]
    assert (page["type"], page["categories"]) == ("place", ["Capitals in Europe"])
    assert page["description"] == "Oslo (once Christiania) is big."


def test_description_and_type():
    pages = read_all(
        [
            "{{Short description|capital of Norway|noreplace}}Text",
            "{{short_description|none}}Text [[Category:1950 births]]",
            "{{Infobox football biography <!-- c -->\n|a=b}}{{Infobox album}}",
        ]
    )
    expected = [("capital of Norway", None), ("Text", "person"), (None, "person")]
    assert [(page["description"], page["type"]) for page in pages] == expected


def test_disambiguation_pages():
    wikitexts = ["__DISAMBIG__", "{{Disambiguation|geo}}", "{{Begriffsklärung}}", "{{disambiguation needed}}", "a"]
    assert [page["disambiguation"] for page in read_all(wikitexts)] == [True, True, True, False, False]
    assert read("a", "Oslo (disambiguation)")["disambiguation"]


MARKUP = """
    [[ ]] [[ ]] {{ }} [ ] { } | || ! !! {| |} |- ''' '' = == * : # ( ) , ; & &amp; &# %C3 %A9 % < > <ref> </ref> <br>
    <nowiki> </nowiki> <math> </math> <gallery> </gallery> <!-- --> __ A b é 語 😀 File: Category: de: http://
    [[A]] [[A| {{nowrap| {{convert| {{lang| {{ndash}} {{short_description| to 1=
"""
PIECES = [*MARKUP.split(), *"    \n\n\n\t\xa0"]


def test_no_markup_breaks_the_scanner_and_pages_do_not_affect_each_other():
    choice = random.Random(1)
    wikitexts = ["".join(choice.choices(PIECES, k=choice.randrange(60))) for _ in range(20_000)]
    pages = read_all(wikitexts)
    for wikitext, page in zip(wikitexts, pages, strict=True):
        edges = [edge for span in zip(page["link_starts"], page["link_ends"], strict=True) for edge in span]
        assert edges == sorted(edges) and max([*edges, page["prose_end"]]) <= len(page["text"]), wikitext
        for label, target in links(page):
            assert label and label == label.strip(" ") and "\n" not in label, wikitext
            assert target and not re.search(r"[\[\]{}<>|#_\n]|^ | $", target), wikitext
    assert read_all(wikitexts[::-1]) == pages[::-1]
    assert sum(len(page["link_targets"]) for page in pages) > 5000


@pytest.mark.parametrize(
    ("opening", "closing"),
    [(piece, "") for piece in ["[[", "{{", "<ref>", "<math>", "<a ", "{|\n", "&a", "__A", "[http://", "(,", "|", "'"]]
    + [("[[a|", "]]"), ("[[", "]]"), ("{{a|", "}}"), ("{{nowrap|", "}}"), ("[[File:a|", "]]"), ("[[", "}}")]
    + [("\n{|\n|{{a|", "}}\n|}"), ("\n", ":"), (",", "), "), ("{{convert|to|", "}}"), ("'''a", "{{a}}")],
)
def test_endless_or_deep_markup_is_read(opening, closing):
    """At this size, quadratic time would be many minutes."""
    page = read(opening * 300_000 + " [[Oslo]] " + closing * 300_000)
    assert "Oslo" in page["link_targets"]


def oracle_titles(wikitext):
    """From mwparserfromhell's tokens, since building its tree takes far longer."""
    found = CTokenizer().tokenize(wikitext, 0, True)
    for at in (at for at, token in enumerate(found) if type(token) is tokens.WikilinkOpen):
        end = at + 1
        while type(found[end]) not in (tokens.WikilinkSeparator, tokens.WikilinkClose):
            end += 1
        yield found[at + 1].text if end == at + 2 else str(Builder().build(found[at + 1 : end]))


def oracle_targets(wikitext, namespaces):
    """A prefix in lower case is taken for another wiki's."""
    for written in oracle_titles(wikitext):
        title = html.unescape(unquote(re.sub(r"<!--.*?-->", "", written)))
        title = " ".join(title.partition("#")[0].replace("_", " ").split()).removeprefix(":").strip()
        prefix, colon, _ = title.partition(":")
        if title and not (colon and (prefix.strip().lower() in namespaces or prefix.islower())):
            yield title[0].upper() + title[1:]


def test_links_agree_with_mwparserfromhell():
    path = shared("data/enwiki-sample/enwiki-sample-pages-articles-multistream1.xml.bz2")
    table = pa.concat_tables(chunk.parse().pages for chunk in MediaWikiDump(path, ReadOptions()).chunks())
    ours = dict(zip(table["page_id"].to_pylist(), table["link_targets"].to_pylist(), strict=True))
    dump = etree.fromstring(bz2.decompress(path.read_bytes()))
    namespaces = {space.text.lower() for space in dump.iterfind(".//{*}namespace") if space.text} | {"image"}
    both = either = 0
    for page in dump.iterfind("{*}page"):
        if page.find("{*}redirect") is None:
            expected = Counter(oracle_targets(page.findtext(".//{*}text"), namespaces))
            found = Counter(ours[int(page.findtext("{*}id"))])
            both, either = both + (expected & found).total(), either + (expected | found).total()
    assert either > 290_000 and both / either >= 0.995, (both, either)

import bz2
import gzip
import random
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from environment import shared

from linkwright.errors import InputError
from linkwright.sources import mediawiki
from linkwright.sources.records import PAGES, ReadOptions, Site

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="nb"><siteinfo><dbname>nowiki</dbname>
<base>https://no.wikipedia.org/wiki/Portal:Forside</base><case>first-letter</case><namespaces><namespace key="0" />
<namespace key="14">Kategori</namespace><namespace key="10">Mal</namespace></namespaces></siteinfo>\n"""
END = "</mediawiki>\n"


def revision(text, year=2020):
    return f"<revision><id>9</id><timestamp>{year}-01-01T00:00:00Z</timestamp><text>{escape(text)}</text></revision>"


def page(title, text="", fields="<ns>0</ns><id>7</id>", history=""):
    return f"<page><title>{title}</title>{fields}{revision(text)}{history}</page>\n"


OSLO = page("Oslo", "Oslo er i [[norge]] & 😀.\n\n[[Mal:By]] [[kategori:Byer]]")
DUMP = HEAD + OSLO + page("Bergen", "Regn") + END


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "dump.xml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, **options)

    return read


def read_file(path, **options):
    records = [chunk.parse() for chunk in mediawiki.MediaWikiDump(path, ReadOptions(**options)).chunks()]
    table = pa.concat_tables([PAGES.empty_table(), *(record.pages for record in records)])
    return table.to_pylist(), sum(record.skipped for record in records)


def titles(result):
    return [row["title"] for row in result[0]]


def test_site_and_namespaces_come_from_siteinfo(read, tmp_path):
    oslo = read(DUMP)[0][0]
    assert (oslo["page_id"], oslo["link_targets"], oslo["categories"]) == (7, ["Norge"], ["Byer"])
    site = mediawiki.MediaWikiDump(tmp_path / "dump.xml", ReadOptions()).site
    assert site == Site("nowiki", "nb", "https://no.wikipedia.org/wiki/")
    assert read(DUMP.replace("first-letter", "case-sensitive"))[0][0]["link_targets"] == ["norge"]


@pytest.mark.parametrize(
    "content",
    [
        bz2.compress(DUMP.encode()),
        b"".join(bz2.compress(line.encode()) for line in DUMP.splitlines(keepends=True)),
        gzip.compress(DUMP.encode()),
        ('<?xml version="1.0" encoding="UTF-16"?>' + DUMP).encode("utf-16"),
        DUMP.encode("utf-16-be"),
        DUMP.replace("\n", "\r\n").encode("utf-8-sig"),
        DUMP.replace("Regn", "<![CDATA[Regn]]>").replace("<title>", "<!-- c --><title>"),
        b'<?xml version="1.0" encoding="ISO-8859-1"?>' + DUMP.encode("latin-1", "xmlcharrefreplace"),
    ],
    ids=["bz2", "multistream", "gz", "utf-16", "utf-16-be", "windows", "cdata", "latin-1"],
)
def test_however_it_is_saved(read, content):
    assert read(content, jobs=2) == read(DUMP)


def test_a_declared_encoding_is_used(read):
    declared = '<?xml version="1.0" encoding="windows-1252"?>' + HEAD + page("Tromsø") + END
    assert titles(read(declared.encode("cp1252"))) == ["Tromsø"]


def test_redirects_and_other_namespaces(read):
    pages = [
        page("A", "#OMDIRIGERING [[x]]", '<ns>0</ns><redirect title="Oslo" />'),
        page("B", "#OMDIRIGERING [[oslo_by#Navn]]", "<redirect />"),
        page("C", "#redirect: [[Oslo|by]] [[Bergen]]"),
        page("D", "#REDIRECT [[Kategori:Byer]]"),
        page("Mal:E", "a", "<ns>10</ns>"),
        page("Mal:F", "a", ""),
    ]
    rows, skipped = read(HEAD + "".join(pages) + END)
    assert [(row["title"], row["redirect"]) for row in rows] == [("A", "Oslo"), ("B", "Oslo by"), ("C", "Oslo")]
    assert not skipped and not any(row["text"] or row["link_targets"] for row in rows)


@pytest.mark.parametrize("chunk_bytes", [300, 1 << 20])
def test_the_latest_revision_counts(read, monkeypatch, chunk_bytes):
    monkeypatch.setattr(mediawiki, "CHUNK_BYTES", chunk_bytes)
    history = "".join(revision(f"of {year}", year) for year in [*range(2001, 2030), 2002, 2003, 2004, 2005, 2006])
    rows, _ = read(HEAD + page("Oslo", history=history) + page("Bergen", "old", history=revision("new")) + END)
    assert [row["text"] for row in rows] == ["of 2029", "new"]


@pytest.mark.parametrize(
    "bad",
    [
        b"<page><title>A &</title></page>",
        page("A", "ø").encode("latin-1"),
        page("").encode(),
        page("A", fields="<id>x</id>").encode(),
        page("A", fields=f"<id>{10**30}</id>").encode(),
        b"<page><title>never closed",
        b"<pa??><title>A</title></page>",
    ],
)
def test_a_bad_page_is_counted_and_skipped(read, bad):
    assert read(HEAD.encode() + bad + DUMP.removeprefix(HEAD).encode()) == (read(DUMP)[0], 1)
    assert read((HEAD + OSLO).encode() + bad + DUMP.removeprefix(HEAD + OSLO).encode()) == (read(DUMP)[0], 1)


def test_entities_are_not_resolved(read, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    result = read(doctype + DUMP.replace("Regn", "&e;"))
    assert (titles(result), result[1]) == (["Oslo"], 1)


def long_streams():
    letters = random.Random(1)
    pages = [page(f"P{number}", letters.randbytes(100_000).hex()) for number in range(6)]
    return [bz2.compress(part.encode()) for part in [HEAD, *pages, END]]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("damage", ["between streams", "within a stream", "header", "data"])
def test_damaged_bz2(read, damage, jobs):
    streams = long_streams()
    before, hit, after = b"".join(streams[:5]), streams[5], b"".join(streams[6:])
    rest = {
        "between streams": b"",
        "within a stream": hit[:500],
        "header": bytes(12) + hit[12:] + after,
        "data": hit[:500] + bytes(8) + hit[508:] + after,
    }
    with pytest.raises(InputError, match=r"dump\.xml: .*cut short.*--allow-truncated"):
        read(before + rest[damage], jobs=jobs)
    intact = ["P0", "P1", "P2", "P3"]  # the read that meets the damage may take the last with it
    assert titles(read(before + rest[damage], jobs=jobs, allow_truncated=True)) in (intact, intact[:-1])


@pytest.mark.parametrize(
    "content",
    [DUMP[:-30], DUMP.removesuffix(END), gzip.compress((HEAD + OSLO + page("Long", "a" * 10**6)).encode())[:-12]],
    ids=["in a page", "after a page", "gz"],
)
def test_a_cut_dump_needs_permission(read, content):
    with pytest.raises(InputError, match=r"dump\.xml: .*cut short"):
        read(content)
    assert titles(read(content, allow_truncated=True))[0] == "Oslo"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "not a wiki's"), ("<html/>", "not a wiki's"), (HEAD[:150], "siteinfo"), (long_streams()[0][:50], "damaged")],
    ids=["empty", "html", "cut head", "cut bz2"],
)
def test_what_is_no_dump(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("name", "articles"),
    [
        ("wikis/itwiki-sample.xml.gz", 608),
        ("wikis/jawiki-truncated.xml.bz2", 204),
        ("wikis/bgwiki-utf16.xml.bz2", 1),
        ("wikis/aawiki-20260101-pages-meta-current.xml.bz2", 1),
        ("wikis/inception_pages_full.xml.gz", 125),
        ("wikis/weirdal_pages_current.xml.gz", 731),
        ("multistream/pages-articles-p2566p2583.multistream.xml.bz2", 16),
    ],
)
def test_real_dumps(name, articles):
    rows, skipped = read_file(shared(f"data/formats/{name}"), allow_truncated="truncated" in name)
    assert (sum(row["redirect"] is None for row in rows), skipped) == (articles, 0)


def test_the_parts_of_a_dump():
    parts = [read_file(path) for path in shared("data/formats/enwiki-20210701").glob("*pages-articles*")]
    assert len(parts) == 4 and all(rows and not skipped for rows, skipped in parts)

"""What a built KB holds, and that it does not depend on how it was built."""

import random

import pytest
from environment import shared
from fixture_wiki import PAGES, write_dump

import linkwright
from linkwright import InputError, Linker
from linkwright.indexing import buckets, lists, names
from linkwright.kb import schema
from linkwright.sources import mediawiki


def built(folder, pages, redirects=None, tables=(), **options):
    dump = write_dump(folder / "wiki.xml", pages, redirects)
    return Linker(linkwright.build([dump, *tables], folder / "kb", train=False, **options).path)


def meanings(linker, name):
    return {sense.entity.id: sense.links for sense in linker.lookup(name)}


def random_pages(count):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdeklmné", k=5)) for _ in range(400)]
    titles = [f"{chance.choice(words).title()} {number}" for number in range(count)]

    def paragraph():
        targets = chance.choices(titles, [1 / rank for rank in range(1, count + 1)], k=6)
        return " ".join(f"{chance.choice(words)} [[{title}|{title.split()[0]}]]" for title in targets)

    return {title: "\n\n".join(paragraph() for _ in range(4)) for title in titles}


def test_jobs_and_memory_do_not_change_the_kb(tmp_path, monkeypatch):
    monkeypatch.setattr(mediawiki, "CHUNK_BYTES", 30_000)
    dump = write_dump(tmp_path / "wiki.xml", random_pages(400))
    sources = [dump, [{"name": "Acme", "description": "anvils", "related": "Zeta"}, {"name": "Zeta"}]]
    roomy = Linker(linkwright.build(sources, tmp_path / "one", train=False, jobs=1).path)
    # So that this small wiki is split and spilt as a large one is.
    monkeypatch.setattr(buckets, "_BUFFERED_ROWS", 3_000)
    monkeypatch.setattr(names, "BATCH_ROWS", 500)
    monkeypatch.setattr(lists, "_MEMORY_SHARE", 1e-4)
    tight = Linker(linkwright.build(sources, tmp_path / "three", train=False, jobs=3, memory="1GB").path)
    assert roomy.manifest["counts"]["links"] == 400 * 24
    assert tight.manifest == roomy.manifest


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"jobs": 0}, "at least 1"), ({"memory": "lots"}, "such as 4GB"), ({"memory": "10MB"}, "at least 1GB")],
)
def test_bad_options(fixture_dump, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        linkwright.build(fixture_dump, tmp_path / "kb", **options)
    assert not (tmp_path / "kb").exists()


@pytest.mark.parametrize("partial", [False, True])
def test_redirect_chains_are_followed_and_loops_dropped(tmp_path, partial):
    pages = {"Oslo": "A city.", "Norway": "See [[Christiania]], [[Tigerstaden]], [[Ping]], [[Self]] and [[Lost]]."}
    redirects = {"Tigerstaden": "Christiania", "Christiania": "Kristiania", "Kristiania": "Oslo"}
    redirects |= {"Ping": "Pong", "Pong": "Ping", "Into": "Ping", "Self": "Self", "Lost": "Nowhere"}
    linker = built(tmp_path, pages, redirects, partial=partial)
    assert {linker.entity(title).id for title in ("Tigerstaden", "Christiania", "Kristiania")} == {"Oslo"}
    assert linker.link_count("Oslo") == 2
    assert [linker.entity(title) for title in ("Ping", "Pong", "Into", "Self")] == [None] * 4
    assert meanings(linker, "Lost") == ({"Nowhere": 1} if partial else {})


def test_a_target_without_a_page_is_an_entity_only_in_a_partial_kb(tmp_path):
    pages = {"Oslo": "A city near [[Drammen]] and [[drammen|the port]]."}
    assert built(tmp_path, pages).entity("Drammen") is None
    partial = built(tmp_path, pages, partial=True)
    assert partial.link_count("Drammen") == 2
    assert [neighbour.entity.id for neighbour in partial.related("Oslo")] == ["Drammen"]


def test_tables_merge_with_pages_by_title(tmp_path):
    rows = [
        {"name": "Christiania", "description": "capital of Norway", "aliases": "Tigerstaden"},
        {"name": "Drammen", "description": "a port"},
    ]
    linker = built(tmp_path, {"Oslo": "A city.", "Norway": "See [[Oslo]]."}, {"Christiania": "Oslo"}, [rows])
    assert linker.manifest["counts"]["entities"] == 3
    assert linker.entity("Oslo").description == "capital of Norway"
    assert list(meanings(linker, "Tigerstaden")) == ["Oslo"]
    assert linker.entity("Drammen").url is None


@pytest.mark.parametrize("partial", [False, True])
def test_a_disambiguation_page_is_never_an_answer(tmp_path, partial):
    pages = {
        "Mercury": "'''Mercury''' may be:\n* [[Mercury (planet)]]\n* [[Quicksilver]]\n{{disambiguation}}",
        "Mercury (planet)": "A planet.",
        "Quicksilver": "A metal.",
        "Notes": "On [[Mercury]], [[Mercurius]] and [[Venus (disambiguation)|Venus]].",
    }
    linker = built(tmp_path, pages, {"Mercurius": "Mercury"}, partial=partial)
    assert [linker.entity(title) for title in ("Mercury", "Mercurius", "Venus (disambiguation)")] == [None] * 3
    assert set(meanings(linker, "Mercury")) == set(meanings(linker, "Mercurius")) == {"Mercury (planet)", "Quicksilver"}


def test_a_name_keeps_its_most_linked_senses_and_its_title(tmp_path):
    count = schema.MAX_SENSES + 10
    pages = {f"Town {number}": f"[[Town {number}|Springfield]] " * (1 + (number >= 20)) for number in range(count)}
    senses = meanings(built(tmp_path, pages | {"Springfield": "A town."}), "Springfield")
    assert len(senses) == schema.MAX_SENSES
    assert {"Springfield", *(f"Town {number}" for number in range(20, count))} <= set(senses)


def test_text_of_any_width_keeps_its_links_in_place(tmp_path):
    pages = {"Łódź": "A city.", "東京": "A city.", "Notes": "é € 😀 𝔘 [[Łódź|Lodsch]] 😀😀 [[東京|江戸]]."}
    linker = built(tmp_path, pages)
    assert (meanings(linker, "Lodsch"), meanings(linker, "江戸")) == ({"Łódź": 1}, {"東京": 1})


def test_a_wiki_without_links_or_text(tmp_path):
    assert list(meanings(built(tmp_path, {"Oslo": "", "!!!": "{{stub}}"}), "Oslo")) == ["Oslo"]


def test_the_counts_are_real_ones(linker):
    counts = linker.manifest["counts"]
    assert counts["articles"] == counts["entities"] == len(PAGES) - 1 + 12
    assert schema.IMAGINED_PAGES not in counts.values()


def test_a_folder_whose_name_is_a_pattern(fixture_dump, linker, tmp_path):
    assert Linker(linkwright.build(fixture_dump, tmp_path / "it's [a] kb=é").path).manifest == linker.manifest


@pytest.mark.parametrize(
    "name",
    [
        "aawiki-20260101-pages-meta-current.xml.bz2",
        "bgwiki-utf16.xml.bz2",
        "inception_pages_full.xml.gz",
        "itwiki-sample.xml.gz",
        "jawiki-truncated.xml.bz2",
        "weirdal_pages_current.xml.gz",
    ],
)
def test_real_wikis_build_and_link(tmp_path, name):
    dump, truncated = shared(f"data/formats/wikis/{name}"), "truncated" in name
    if truncated:
        with pytest.raises(InputError, match="--allow-truncated"):
            linkwright.build(dump, tmp_path / "kb")
    linker = Linker(linkwright.build(dump, tmp_path / "kb", train=False, partial=True, allow_truncated=truncated).path)
    titles = [entity.id for entity in linker.kb.entities(range(min(50, linker.manifest["counts"]["entities"])))]
    found = [linker.link(title, spans=[(0, len(title))])[0].entity for title in titles]
    right = sum(entity is not None and entity.id == title for entity, title in zip(found, titles, strict=True))
    assert right >= 0.7 * len(titles) > 0
    assert {mention.entity.id for mention in linker.link(", ".join(titles), concepts=True)} & set(titles)


def test_real_page_props_build_beside_a_dump(fixture_dump, tmp_path):
    props = shared("data/formats/wikis/rmwiki-20240301-page_props.sql.gz")
    linker = Linker(linkwright.build([fixture_dump, props], tmp_path / "kb").path)
    assert linker.link("Nokia left Espoo.")[0].entity.ids["wikidata"].startswith("Q")

"""Adding to a built KB, correcting it and removing from it."""

import random
import shutil
import threading

import pytest
from fixture_wiki import write_dump

import linkwright
from linkwright import InputError, KBError, Linker

ZORBLAT = {
    "id": "007",
    "name": "Zorblat Robotics Inc.",
    "aliases": "ZRI|Zorblat ZR-200",
    "type": "company",
    "description": "Maker of warehouse gantries",
    "related": "Espoo",
    "url": "https://zorblat.example",
    "wikidata": "Q4242",
    "Owner": "Ada",
}
STOCK = [
    {"id": "p1", "name": "Quuxinator", "aliases": "Frobnitz Ltd", "description": "label printer", "weight": 3000},
    {"id": "p2", "name": "Quuxinator", "description": "email client", "weight": 1000},
    {"id": "c1", "name": "Blorvex Corporation", "weight": 2000, "Region": "north", "categories": "makers"},
]


@pytest.fixture
def kb(fixture_kb, tmp_path):
    return shutil.copytree(fixture_kb, tmp_path / "kb")


@pytest.fixture(scope="module")
def built_stock(tmp_path_factory):
    return linkwright.build(STOCK, tmp_path_factory.mktemp("stock") / "kb").path


@pytest.fixture
def stock(built_stock, tmp_path):
    return shutil.copytree(built_stock, tmp_path / "stock")


def links(kb, text, **options):
    return [(mention.text, mention.entity.id) for mention in Linker(kb, **options).link(text)]


def meanings(kb, name):
    return [sense.entity.id for sense in Linker(kb).lookup(name)]


def related(kb, id):
    return {neighbour.entity.id for neighbour in Linker(kb).related(id)}


def test_a_new_entity_comes_back_whole(kb):
    assert linkwright.add([ZORBLAT], kb).counts == {"added": 1, "changed": 0, "removed": 0}
    linker = Linker(kb)
    linker.verify()
    assert (
        linker.entity("007")
        == linker.entity("Q4242")
        == linkwright.Entity(
            "007",
            ZORBLAT["name"],
            ZORBLAT["url"],
            "organisation",
            ZORBLAT["description"],
            {"wikidata": "Q4242"},
            {"Owner": "Ada"},
        )
    )
    assert related(kb, "007") == {"Espoo"}
    assert related(kb, "Espoo") >= {"007", "Nokia"}
    assert [entity.id for entity in linker.suggest("zorb")] == ["007"]
    assert linker.manifest["additions"]


@pytest.mark.parametrize("pipeline", ["default", "prior", "seznam"])
def test_each_pipeline_links_a_new_entity(kb, pipeline):
    linkwright.add([ZORBLAT], kb)
    found = links(kb, "We bought a Zorblat ZR200 in Espoo.", pipeline=pipeline)
    assert found == [("Zorblat ZR200", "007"), ("Espoo", "Espoo")]


def test_new_names_are_shortened_and_extend_old_ones(kb):
    linkwright.add([ZORBLAT, {"name": "Nokia Tyres"}, {"name": "New"}, {"name": "Zorblat's"}], kb)
    assert links(kb, "Zorblat Robotics sued Nokia Tyres in New York City.") == [
        ("Zorblat Robotics", "007"),
        ("Nokia Tyres", "Nokia Tyres"),
        ("New York City", "New York City"),
    ]
    assert links(kb, "We ate at Zorblat's today.") == [("Zorblat's", "Zorblat's")]


def test_a_correction_changes_only_its_cells(kb, linker):
    report = linkwright.add([{"id": "nokia_Corporation", "aliases": "Nokian Kumi", "description": "Networks"}], kb)
    assert report.counts["changed"] == 1
    before, after = linker.entity("Nokia"), Linker(kb).entity("Nokia")
    assert (after.description, after.url, after.type, after.ids) == ("Networks", before.url, before.type, before.ids)
    assert links(kb, "He joined Nokian Kumi in May.") == [("Nokian Kumi", "Nokia")]
    assert Linker(kb).related("Nokia") == linker.related("Nokia")


def test_an_entity_wins_against_obscure_namesakes_only(kb):
    report = linkwright.add([{"id": "mine", "name": "Dana"}, {"id": "Tampere", "aliases": "E72"}], kb)
    assert "'Dana'" in report.notes[0]
    assert links(kb, "We asked Dana about the E72.") == [("Dana", "mine"), ("E72", "Tampere")]
    linkwright.add([{"id": "Paris", "weight": 5000}, {"id": "cafe", "name": "Paris"}], kb)
    assert meanings(kb, "Paris")[:2] == ["Paris", "cafe"]


def test_new_namesakes_are_told_apart(kb):
    rows = [
        {"name": "Vantor", "description": "portable document scanner"},
        {"name": "Vantor", "description": "ferry line", "related": "Tampere"},
    ]
    linkwright.add(rows, kb)
    assert links(kb, "The Vantor is a scanner for any document.") == [("Vantor", "Vantor")]
    assert links(kb, "We took Vantor from Tampere.")[0] == ("Vantor", "Vantor (2)")


def test_an_entity_is_removed_and_restored(kb, linker):
    assert linkwright.add([{"id": "Espoo", "remove": "yes"}], kb).counts["removed"] == 1
    assert (Linker(kb).entity("Espoo"), meanings(kb, "Espoo")) == (None, [])
    assert "Espoo" not in related(kb, "Nokia")
    for pipeline in ("default", "prior", "seznam"):
        assert links(kb, "Symbian left Espoo.", pipeline=pipeline) == [("Symbian", "Symbian")]
    linkwright.add([{"id": "Espoo"}], kb)
    assert Linker(kb).lookup("Espoo") == linker.lookup("Espoo")


def test_an_alias_is_removed_and_restored(kb):
    linkwright.add([ZORBLAT], kb)
    rows = [
        {"id": "United States", "remove_aliases": "usa|Freedonia"},
        {"id": "007", "remove_aliases": "zorblat zr200"},
    ]
    assert linkwright.add(rows, kb).notes == ["aliases to remove that were not names of their entity (1): 'Freedonia'"]
    assert links(kb, "The USA bought a Zorblat ZR-200 from ZRI.") == [("ZRI", "007")]
    linkwright.add([{"id": "United States", "aliases": "U.S.A."}], kb)
    assert meanings(kb, "USA") == ["United States"]


def test_a_removed_alias_takes_its_short_form_along(stock):
    assert meanings(stock, "Frobnitz") == ["p1"]
    linkwright.add([{"id": "p1", "remove_aliases": "Frobnitz Ltd"}], stock)
    assert links(stock, "We rang Frobnitz Ltd twice.") == []


def test_a_table_row_is_renamed_and_reweighed(stock):
    linkwright.add([{"id": "c1", "name": "Glimmerax", "Size": 3}, {"id": "p2", "weight": 9000}], stock)
    entity = Linker(stock).entity("c1")
    assert (entity.title, entity.extra) == ("Glimmerax", {"Region": "north", "Size": 3})
    assert meanings(stock, "Glimmerax") == meanings(stock, "Blorvex Corporation") == ["c1"]
    assert [(sense.entity.id, sense.prior) for sense in Linker(stock).lookup("Quuxinator")] == [
        ("p2", 0.75),
        ("p1", 0.25),
    ]


def test_a_new_description_replaces_the_old_words(stock):
    text = "The Quuxinator is our label printer."
    rows = [
        {"id": "p1", "description": "email client", "weight": 9},
        {"id": "p2", "description": "label printer", "weight": 9},
    ]
    assert links(stock, text) == [("Quuxinator", "p1")]
    linkwright.add([row | {"weight": 2000} for row in rows], stock)
    assert links(stock, text) == [("Quuxinator", "p2")]


def test_a_removed_row_leaves_its_name_to_its_namesake(stock):
    linkwright.add([{"id": "p1", "remove": True}], stock)
    assert links(stock, "We like the Quuxinator a lot.") == [("Quuxinator", "p2")]


def test_adding_in_steps_or_twice_is_the_same_as_adding_at_once(stock, built_stock, tmp_path):
    rng = random.Random(0)
    words = ["Blorvex", "Quux", "Tal", "Miro", "Zen", "40", "Ltd"]
    rows = [
        {"id": f"n{n}", "name": " ".join(rng.sample(words, 2)), "description": rng.choice(words), "related": "c1"}
        for n in range(200)
    ]
    for part in (rows[:3], rows[3:], rows[:50]):
        linkwright.add(part, stock)
    other = linkwright.add(rows, shutil.copytree(built_stock, tmp_path / "other")).path
    assert Linker(stock).manifest["id"] == Linker(other).manifest["id"]
    assert all(row["id"] in meanings(other, row["name"]) for row in rows[::10])


def test_additions_survive_a_rebuild(tmp_path):
    pages = {name: f"'''{name}''' is a town near [[Oslo]]." for name in ("Oslo", "Moss", "Horten", "Tune", "Ski")}
    kb = linkwright.build(write_dump(tmp_path / "old.xml", pages), tmp_path / "kb").path
    rows = [{"id": "Moss", "aliases": "Mossby"}, {"name": "Ski", "aliases": "Skiby"}, {"id": "Horten", "remove": "x"}]
    linkwright.add([*rows, {"id": "Tune", "remove": "x"}, ZORBLAT | {"related": "Oslo"}], kb)
    # Moss is moved and keeps its page id, Tune is merged into Oslo, and Ski is deleted.
    pages = dict.fromkeys(("Oslo", "Moss, Norway", "Horten"), "A town near [[Oslo]].")
    report = linkwright.build(write_dump(tmp_path / "new.xml", pages, {"Moss": "Moss, Norway", "Tune": "Oslo"}), kb)
    [gone] = report.notes
    assert "no longer has" in gone
    assert gone.endswith(": 'Ski'")
    found = [meanings(kb, name) for name in ("Mossby", "ZRI", "Oslo", "Horten", "Skiby")]
    assert found == [["Moss, Norway"], ["007"], ["Oslo"], [], []]
    assert related(kb, "007") == {"Oslo"}
    Linker(kb).verify()


def test_additions_survive_training(kb):
    linkwright.add([ZORBLAT], kb)
    linkwright.train(kb)
    assert meanings(kb, "ZRI") == ["007"]


def test_a_reader_never_sees_half_an_update(kb):
    first = Linker(kb)

    def write(side):
        for number in range(4):
            linkwright.add([{"id": f"{side}{half}{number}", "name": f"Zorb{half}"} for half in "ab"], kb)

    writers = [threading.Thread(target=write, args=(side,)) for side in "xy"]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        reader = Linker(kb)
        assert len(reader.lookup("Zorba")) == len(reader.lookup("Zorbb"))
    assert len(meanings(kb, "Zorba")) == 8
    assert (first.lookup("Zorba"), first.link("We left Espoo.")[0].entity.id) == ([], "Espoo")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            "id,name,aliases\nnew,Fine,\nNowhere,,Nix\n",
            "line 3: the KB has no entity with the id 'Nowhere'; a new one needs",
        ),
        ("name,remove\nApple Inc,yes\n", "a name of the id 'Apple Inc.'"),
        ("id,name\na,One\na,Two\n", "line 3: the id 'a' is also the id of line 2"),
        ("id,remove\nEspoo,perhaps\n", "must be yes, no or empty"),
        ("name\n", "nothing to add"),
        (None, "changes.csv"),
    ],
)
def test_a_bad_table_changes_nothing(kb, linker, tmp_path, table, cause):
    if table:
        (tmp_path / "changes.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        linkwright.add(tmp_path / "changes.csv", kb)
    assert Linker(kb).manifest == linker.manifest
    assert not (kb / "additions.jsonl").exists()


def test_a_value_that_cannot_be_stored_is_refused(kb):
    with pytest.raises(InputError, match="line 1: cannot be stored"):
        linkwright.add([{"name": "Zorblat\ud800"}], kb)


def test_only_a_built_kb_is_added_to(kb, tmp_path):
    with pytest.raises(KBError, match="starter"):
        linkwright.add([ZORBLAT], None)
    with pytest.raises(KBError, match="no such KB"):
        linkwright.add([ZORBLAT], tmp_path / "missing")
    (kb / "additions.jsonl").write_text('{"id": "a"')
    with pytest.raises(KBError, match="line 1: this addition is damaged"):
        linkwright.add([ZORBLAT], kb)


def test_a_name_without_its_id_does_not_double_an_entity(tmp_path):
    kb = linkwright.build(STOCK, tmp_path / "stock").path
    row = {"name": "Blorvex Corporation", "aliases": "BVX"}
    with pytest.raises(InputError, match="is the name of the id 'c1'"):
        linkwright.add([row], kb)
    with pytest.raises(InputError, match="--column id=HEADER"):
        linkwright.add([{"SKU": "c1", "aliases": "BVX"}], kb)
    assert linkwright.add([row | {"id": "c2"}], kb).counts["added"] == 1

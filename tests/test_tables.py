"""A user's table, from the file to the links."""

import csv
import gzip
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from workbooks import write_workbook

import linkwright
from linkwright import InputError, Linker

HEADER = ["id", "name", "aliases", "type", "description", "related", "Owner"]
CELLS = [
    ["007", "ACME Corporation", "", "company", "Maker of label printers", "", "Zoë"],
    ["008", "Blorvex Software Ltd", "", "company", "Maker of office programs", "", ""],
    ["p1", "ACME XR-200", "XR-200", "product", "Thermal label printer", "007", ""],
    ["p2", "ACME XR-210", "XR-210", "product", "Thermal label printer", "007", ""],
    ["p3", "Mercury", "", "product", "Portable document scanner", "007", ""],
    ["p4", "Mercury", "", "product", "Email client with a shared inbox", "Blorvex Software Ltd", ""],
    ["p5", "Notion", "", "product", "App for notes", "", ""],
    ["p6", "Torquemaster", "TorqueLine|Big Torque", "product", "Cordless drill", "", ""],
]
ROWS = [dict(zip(HEADER, cells, strict=True)) for cells in CELLS]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return linkwright.build(ROWS, tmp_path_factory.mktemp("table") / "kb")


@pytest.fixture(scope="module")
def products(report):
    return Linker(report.path)


def links(linker, text):
    return [(mention.text, mention.entity.id) for mention in linker.link(text)]


def given(linker, name):
    [mention] = linker.link(f"We asked about {name} today.", spans=[(15, 15 + len(name))])
    return mention.entity and mention.entity.id


def delimited(path, rows, separator=",", encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


UNTIDY = [["Stock list"], [], [header.upper() for header in HEADER], *CELLS[:3], [""] * len(HEADER), *CELLS[3:]]
SAVED = {
    "untidy.csv": lambda path: delimited(path, UNTIDY, ";", "utf-8-sig"),
    "clean.tsv": lambda path: delimited(path, [HEADER, *CELLS], "\t"),
    "untidy.xlsx": lambda path: write_workbook(path, {"Notes": [["Ask Zoë"]], "Stock": UNTIDY}),
    "rows.jsonl.gz": lambda path: path.write_bytes(gzip.compress("\n".join(map(json.dumps, ROWS)).encode())),
    "rows.parquet": lambda path: pq.write_table(pa.Table.from_pylist(ROWS), path),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_kb(products, tmp_path, name):
    SAVED[name](tmp_path / name)
    kb = linkwright.build(tmp_path / name, tmp_path / "kb").path
    if "untidy" in name:  # an extra column keeps its header as it is written
        assert Linker(kb).entity("007").extra == {"OWNER": "Zoë"}
    files, expected = Linker(kb).manifest["files"], products.manifest["files"]
    assert {file for file in expected if files[file] != expected[file]} == (
        {"records.bin"} if "untidy" in name else set()
    )


def test_columns_are_mapped_and_an_encoding_is_named(products, tmp_path):
    delimited(tmp_path / "stock.csv", [["SKU", "Product name", *HEADER[2:]], *CELLS], encoding="cp1252")
    columns = {"id": "sku", "name": "Product name"}
    with pytest.raises(InputError, match="--encoding"):
        linkwright.build(tmp_path / "stock.csv", tmp_path / "kb", columns=columns)
    kb = linkwright.build(tmp_path / "stock.csv", tmp_path / "kb", columns=columns, encoding="cp1252").path
    assert Linker(kb).manifest["files"] == products.manifest["files"]


def test_cells_come_back_on_the_entity(products):
    assert products.entity("007") == linkwright.Entity(
        "007", "ACME Corporation", None, "organisation", "Maker of label printers", {}, {"Owner": "Zoë"}
    )
    assert products.entity("7") is None
    assert [mention.text for mention in products.link("Acme Corp. sent an XR-200.", types="product")] == ["XR-200"]
    assert {neighbour.entity.id for neighbour in products.related("007")} == {"p1", "p2", "p3"}


def test_two_rows_with_one_id_leave_no_kb(tmp_path):
    delimited(tmp_path / "stock.csv", [HEADER, *CELLS, CELLS[0]])
    with pytest.raises(InputError, match=r"line 10: the id '007' is also the id of line 2"):
        linkwright.build(tmp_path / "stock.csv", tmp_path / "kb")
    assert not (tmp_path / "kb").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Mercury scanner jams on any long document.", "p3"),
        ("My email never reaches the inbox in Mercury.", "p4"),
        ("We got Mercury from ACME Corporation.", "p3"),
        ("We got Mercury from Blorvex Software.", "p4"),
    ],
)
def test_namesakes_are_told_apart_by_description_and_related(products, text, expected):
    assert ("Mercury", expected) in links(products, text)


@pytest.mark.parametrize("name", ["Acme Corp.", "ACME Corporation", "Acme, Inc.", "Acme"])
def test_a_company_is_found_under_any_legal_form(products, name):
    assert links(products, f"We wrote to {name} last week.") == [(name, "007")]


@pytest.mark.parametrize(
    "text",
    ["I reject the notion that it broke.", "i reject the notion that it broke", "The notion that it broke is odd."],
)
def test_a_common_word_is_not_a_product(products, text):
    assert links(products, text) == []


def test_a_product_named_by_a_common_word_is_found(products):
    assert links(products, "We keep our notes in Notion now.") == [("Notion", "p5")]


@pytest.mark.parametrize("code", ["XR-200", "XR200", "xr 200", "xr200", "Xr–200"])
@pytest.mark.parametrize("ticket", ["Hello, my {} has stopped.", "hi my {} wont print"])
def test_a_code_matches_however_it_is_spaced(products, ticket, code):
    assert links(products, ticket.format(code)) == [(code, "p1")]


@pytest.mark.parametrize("code", ["XR-201", "XR-2000", "XR-20", "XR-020", "ACME XR-300", "XR-200S"])
def test_a_digit_is_never_changed(products, code):
    assert given(products, code) is None
    assert {id for _, id in links(products, f"Hello, my {code} has stopped.")} <= {"007"}


@pytest.mark.parametrize(("name", "id"), [("Torqemaster", "p6"), ("Blorvex Sofware", "008"), ("AMCE XR-210", "p2")])
def test_a_given_misspelt_name_finds_its_entity(products, name, id):
    assert given(products, name) == id


def test_names_that_collide_or_are_common_words_are_reported(report):
    shared, common = report.notes
    assert re.fullmatch(r"names that several entities have.* \(1\): 'Mercury'", shared)
    assert re.fullmatch(r"names that are also common words.* \(1\): 'Notion'", common)


def test_a_proper_noun_is_no_common_word_however_frequent(tmp_path):
    report = linkwright.build([{"name": name} for name in ("Germany", "Samsung", "Ticket")], tmp_path / "kb")
    assert report.notes[0].endswith("(1): 'Ticket'")
    assert links(Linker(report.path), "my samsung from germany needs a ticket") == [
        ("samsung", "Samsung"),
        ("germany", "Germany"),
    ]


def test_only_a_name_is_required(tmp_path):
    report = linkwright.build([{"name": "Zorblat"}, {"name": "Zorblat"}, {"name": "???"}], tmp_path / "kb")
    assert [sense.entity.id for sense in Linker(report.path).lookup("zorblat")] == ["Zorblat", "Zorblat (2)"]
    assert report.notes[-1].endswith("never found (1): '???'")


def test_weight_decides_between_namesakes_without_context(tmp_path):
    rows = [
        {"id": "a", "name": "Vantor", "weight": 0.1},
        {"id": "b", "name": "Vantor", "weight": 0.9, "related": "Nix"},
    ]
    report = linkwright.build(rows, tmp_path / "kb")
    assert links(Linker(report.path), "We spoke of Vantor.") == [("Vantor", "b")]
    assert report.notes[0].endswith("(1): 'Nix'")


def test_common_words_are_those_of_the_language(tmp_path):
    linker = Linker(linkwright.build([{"name": "Schnell"}, {"name": "Zorblat"}], tmp_path / "kb", language="de").path)
    assert links(linker, "der zorblat ist sehr schnell") == [("zorblat", "Zorblat")]


def test_a_table_joins_a_wiki(fixture_dump, tmp_path):
    rows = [{"name": "Nokia Corporation", "aliases": "Nokian Kumi", "Ticker": "NOK"}, *ROWS]
    linker = Linker(linkwright.build([fixture_dump, rows], tmp_path / "kb").path)
    assert linker.entity("Nokia").extra == {"Ticker": "NOK"}
    assert links(linker, "We hear that Nokian Kumi sold Acme Corp. an XR200 in Espoo.") == [
        ("Nokian Kumi", "Nokia"),
        ("Acme Corp.", "007"),
        ("XR200", "p1"),
        ("Espoo", "Espoo"),
    ]


def test_the_manuals_example(tmp_path):
    manual = (Path(__file__).parents[1] / "docs" / "tables.md").read_text("utf-8")
    (tmp_path / "products.csv").write_text(re.search(r"```csv\n(.*?)```", manual, re.DOTALL)[1])
    linker = Linker(linkwright.build(tmp_path / "products.csv", tmp_path / "kb").path)
    assert [id for _, id in links(linker, re.search(r'--text "(.*)"', manual)[1])] == ["007", "p1", "p2"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Barack Obama ate at McDonald's in Chicago.", ["Barack Obama", "McDonald's", "Chicago"]),
        ("barack obama ate an apple in germany", ["Barack Obama", "Germany"]),
        ("Microsoft's shares rose, and so did those of Apple.", ["Microsoft", "Apple Inc."]),
    ],
)
def test_the_starter_is_a_table_that_links_news(text, expected):
    assert [id for _, id in links(Linker(), text)] == expected


@pytest.mark.parametrize("language", ["german", "DE", "de_DE"])
def test_a_language_must_be_a_code(tmp_path, language):
    with pytest.raises(linkwright.InputError, match="such as en or de"):
        linkwright.build([{"name": "Schnell"}], tmp_path / "kb", language=language)


def test_a_number_is_not_an_id(linker):
    with pytest.raises(linkwright.InputError, match="an id must be a str, not int"):
        linker.entity(7)

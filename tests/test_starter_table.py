"""The starter KB's tables, read as a user's own tables are."""

import bz2
import re
from collections import Counter
from importlib.resources import files

import pytest
from environment import shared

from linkwright.results import TYPES
from linkwright.tabular.entities import entity_rows

COLUMNS = "id\tname\taliases\ttype\tdescription\trelated\tweight"
TABLES = [path for path in files("linkwright").joinpath("data", "starter").iterdir() if path.name.endswith(".tsv")]


@pytest.fixture(scope="module")
def tables():
    return {path.stem: list(entity_rows(path)) for path in TABLES}


@pytest.fixture(scope="module")
def rows(tables):
    return [row for table in tables.values() for row in table]


def test_every_line_is_one_row_of_the_documented_columns(tables):
    for path in TABLES:
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        assert header == COLUMNS
        assert [line for line in lines if line.count("\t") != COLUMNS.count("\t")] == []
        assert len(lines) == len(tables[path.stem])


def test_there_are_enough_entities_each_with_its_own_id(rows):
    assert len(rows) >= 3100
    assert [title for title, count in Counter(row.id for row in rows).items() if count > 1] == []


def test_ids_have_the_form_of_wikipedia_titles(rows):
    assert [row.id for row in rows if row.id[0].islower() or re.search(r"[_#<>\[\]{}|]", row.id)] == []
    # A name differs only where Wikipedia displays a small first letter, as in iPhone.
    assert [row.id for row in rows if row.id != row.name[0].upper() + row.name[1:]] == []


def test_every_row_has_a_type_a_description_and_a_weight(rows):
    assert {row.type for row in rows} == set(TYPES)
    assert [row.id for row in rows if not (row.description and row.weight and row.weight > 0)] == []


def test_every_row_is_related_to_a_few_other_rows(rows):
    ids = {row.id for row in rows}
    assert {other for row in rows for other in row.related} - ids == set()
    assert [row.id for row in rows if row.id in row.related or not 1 <= len(row.related) <= 4] == []


def test_every_country_is_there(tables):
    nations = {"England", "Scotland", "Wales", "Northern Ireland"}
    former = {"Soviet Union", "Yugoslavia", "Czechoslovakia", "East Germany", "West Germany", "Nazi Germany"}
    empires = {"Ottoman Empire", "Roman Empire"}
    outside_the_un = {"Kosovo", "Palestine", "Taiwan", "Vatican City"}
    assert len({row.id for row in tables["countries"]} - nations - former - empires - outside_the_un) == 193


def test_every_us_state_is_there(tables):
    assert len({row.id for row in tables["states"]} - {"Puerto Rico", "Guam"}) == 50


@pytest.mark.parametrize("name", ["Paris", "Jordan", "Georgia", "Bush", "Apple", "Jaguar", "Washington"])
def test_well_known_names_have_namesakes_of_several_types(rows, name):
    senses = [row for row in rows if name == row.name.split(" (")[0] or name in row.aliases]
    assert len(senses) >= 5
    assert len({row.type for row in senses}) >= 2


def test_nokia_and_espoo_are_related_both_ways(rows):
    related = {row.id: row.related for row in rows}
    assert "Espoo" in related["Nokia"]
    assert "Nokia" in related["Espoo"]


def test_the_sample_knows_most_titles(rows):
    """Only the first of the five parts is read, for speed."""
    dump = shared("data/enwiki-sample/enwiki-sample-pages-articles-multistream1.xml.bz2")
    descriptions = shared("data/enwiki-sample/descriptions.jsonl.bz2")
    xml = bz2.decompress(dump.read_bytes()).decode().replace("&amp;", "&")
    known = {target[0].upper() + target[1:] for target in re.findall(r"\[\[([^\[\]|#]+)", xml)}
    known.update(re.findall(r'^{"name": "([^"]+)"', bz2.decompress(descriptions.read_bytes()).decode(), re.MULTILINE))
    share = sum(row.id in known for row in rows) / len(rows)
    assert share >= 0.8

import io

import pyarrow as pa
import pytest
from source_facts import read_facts

from linkwright.errors import InputError
from linkwright.sources.detect import open_sources
from linkwright.sources.records import ReadOptions
from linkwright.tabular.entities import entity_rows


def table(text):
    return io.BytesIO(text.encode())


def column(field, *cells):
    return [getattr(row, field) for row in entity_rows({"name": "Smith John", field: cell} for cell in cells)]


def test_every_field_becomes_a_fact():
    text = (
        "id,name,aliases,type,description,related,weight,url,categories,wikidata,freebase,Price\n"
        "007,Acme,ACME Inc|Acme Co,Company,Anvils,008,12,https://example.org,Tools,wd:q64,m.0156q,9.50\n"
    )
    assert read_facts(table(text)) == {
        "007": {
            "entity": ["Acme"],
            "alias": ["ACME Inc", "Acme Co"],
            "type": ["organisation"],
            "description": ["Anvils"],
            "related": ["008"],
            "weight": ["12"],
            "url": ["https://example.org"],
            "category": ["Tools"],
            "outside_id": ["wikidata:Q64", "freebase:/m/0156q"],
            "extra": ['{"Price":"9.50"}'],
        }
    }


def test_rows_in_python_give_the_facts_of_a_file():
    rows = [{"id": 1, "name": "Acme", "aliases": ["A", "B"]}, {"id": 2.0, "name": " Bolt  Ltd", "aliases": None}]
    expected = read_facts(table("id,name,aliases\n1,Acme,A|B\n2,Bolt Ltd,\n"))
    assert list(expected) == ["1", "2"]
    assert read_facts(rows) == read_facts(iter(rows)) == read_facts(pa.Table.from_pylist(rows)) == expected


def test_columns_are_mapped_or_set_aside():
    text = "SKU,Product Name,name,weight\n01,Kettle,KTL,2 kg\n"
    [row] = entity_rows(table(text), columns={"id": "sku", "Name": "product_name", "weight": ""})
    assert (row.id, row.name, row.weight, row.extra) == ("01", "Kettle", None, {"name": "KTL", "weight": "2 kg"})


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("id,name\n1,A\n2,B\n1,C\n", {}, "line 4: the id '1' is also the id of line 2"),
        ("id,name\n,A\nA,B\n", {}, "line 3: the id 'A' is taken by the name on line 2"),
        ("id,name\n1,A\n2,\n", {}, 'line 3: the row has no "name"'),
        ("sku,label\n1,A\n", {}, "--column name=HEADER"),
        ('{"label":"A"}\n', {}, "--column name=HEADER"),
        ("name\nA\n", {"id": "sku"}, '--column names "sku"'),
        ("name\nA\n", {"colour": "name"}, '"colour" is not a field'),
        ("name,weight\nA,2 kg\n", {}, 'line 2: weight .* --column "weight="'),
        ("name,weight\nA,-1\n", {}, "0 or more"),
        ("name,wikidata\nA,64\n", {}, "such as Q64"),
        ('{"name":["A"]}\n', {}, "must be one value"),
        ("id,name\n", {}, "there are no entities"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(text, columns, message):
    with pytest.raises(InputError, match=message):
        read_facts(table(text), columns=columns)


@pytest.mark.parametrize(
    "cell", ["A | B", "A; B;", "A\nB", "A, B", '["A", "B"]', "['A', 'B']", ["A", "B", "A"], ("A", None, "B")]
)
def test_lists(cell):
    assert column("aliases", cell) == [("A", "B")]


@pytest.mark.parametrize("name", ["Acme, Inc.", "John, Smith", "10,000 Maniacs", "Georgia (Atlanta, US)"])
def test_a_comma_within_a_name_is_kept(name, caplog):
    assert column("aliases", name) == [(name,)]
    assert not caplog.records


def test_splitting_on_commas_is_announced_and_a_surer_separator_stops_it(caplog):
    assert column("aliases", "Paris, Texas", "a|b;c") == [("Paris, Texas",), ("a", "b;c")]
    assert not caplog.records
    assert column("aliases", "Paris, Texas") == [("Paris", "Texas")]
    assert "line 1: read 'Paris, Texas' as 2 names" in caplog.text


def test_each_column_has_its_own_separator():
    [row] = entity_rows([{"name": "A", "aliases": "x|y", "categories": "Tools; Toys"}])
    assert (row.aliases, row.categories) == (("x", "y"), ("Tools", "Toys"))


@pytest.mark.parametrize(
    ("cells", "weights"),
    [
        (["1,500", "2.5"], [1500, 2.5]),
        (["1.500", "2,5"], [1500, 2.5]),
        (["1.500", "0.25"], [1.5, 0.25]),
        (["1.500", "2.000.000"], [1500, 2e6]),
        (["1.234,5", "1 500", "1e3"], [1234.5, 1500, 1000]),
        ([1.125, float("nan"), "n/a", ""], [1.125, None, None, None]),
    ],
)
def test_weights_follow_the_columns_decimal_mark(cells, weights, caplog):
    assert column("weight", *cells) == weights
    assert not caplog.records


def test_a_weight_that_could_be_read_two_ways_is_announced(caplog):
    assert column("weight", "3", "1,500") == [3, 1500]
    assert "line 2: read the weight 1,500 as 1500" in caplog.text


def test_namesakes_stay_apart_across_tables_even_when_the_first_is_not_read_again():
    tables = [[{"name": "Mercury"}, {"name": "Mercury"}], [{"name": "Mercury"}]]
    assert list(read_facts(tables)) == ["Mercury", "Mercury (2)", "Mercury (3)"]
    [chunk] = open_sources(tables, ReadOptions())[1].chunks()
    assert chunk.parse().facts["subject"].to_pylist() == ["Mercury (3)"]


def test_a_table_of_changes_needs_no_names():
    gone, trimmed = entity_rows(table("id,Remove,Remove aliases\n1,yes,\n2,,a|b\n"), changes=True)
    assert (gone.subject, gone.remove, trimmed.remove, trimmed.remove_aliases) == ("1", True, False, ("a", "b"))

import pytest
from environment import shared
from source_facts import read_facts

from linkwright.errors import InputError
from linkwright.tabular.snapshot import read_snapshot


@pytest.fixture
def read(tmp_path):
    def read(text, name="only.txt", saved_as="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return read_snapshot(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("only.txt", "\ufeffWest, Texas\r\n\r\n Name \r\n"),
        ("only.csv", 'Title\n"West, Texas"\nName\n'),
        ("only.txt", 'rank,name\n1,"West, Texas"\n2,Name\n'),
        ("only.jsonl", '{"id": "West, Texas", "name": "West"}\n{"name": "Name"}\n'),
    ],
)
def test_titles(read, name, text):
    assert read(text, name) == [("West, Texas", None), ("Name", None)]


def test_one_column_saved_by_a_spreadsheet(read):
    assert read('"West, Texas"\n007\n', "only.csv") == [("West, Texas", None), ("007", None)]


@pytest.mark.parametrize(
    "text",
    [
        '/m/0106f8\t"West"@en\t"/wikipedia/en_title/West$002C_Texas"\n',
        "Snapshot\n\n/m/0106f8;West@en;/wikipedia/en_title/West$002C_Texas;checked\n",
        "/m/0106f8\tWest, Texas\n",
        "mid\ttitle\nm.0106f8\tWest,_Texas\n",
        "freebase\tname\n/m/0106f8\tWest, Texas\n",
    ],
)
def test_freebase_ids(read, text):
    assert read(text, "entity.tsv") == [("West, Texas", "/m/0106f8")]


def test_an_escaped_character_beyond_the_basic_plane(read):
    assert read('/m/01\t"x"@en\t"/wikipedia/en_title/$D835$DD38"') == [("𝔸", "/m/01")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read("title\nZürich\n", saved_as=encoding)
    assert read("title\nZürich\n", saved_as=encoding, encoding=encoding) == [("Zürich", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n", "lists no entities"), ("/m/01\tA\nB\n", "line 2: expected a Freebase id"), ("A\t3\n", "need a header")],
)
def test_a_bad_list_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_challenges_snapshot():
    path = shared("data/gold/native/entity.tsv")
    entries = read_snapshot(path)
    assert len(entries) == 1000
    assert entries[1] == ("Carmine, Texas", "/m/01012t")
    assert not any("$00" in title or "_" in title for title, _ in entries)
    assert read_facts(path)["Fort Bliss"] == {"outside_id": ["freebase:/m/0100nn"]}

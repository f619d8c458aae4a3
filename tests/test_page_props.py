import pytest
from environment import shared
from source_facts import read_facts, read_records

from linkwright import InputError

INSERT = b"-- MySQL dump\nINSERT INTO `page_props` VALUES "


def sql_file(tmp_path, rows, end=b";\n"):
    path = tmp_path / "props.sql"
    path.write_bytes(INSERT + rows + end)
    return path


def test_real_files():
    english = read_facts(shared("data/formats/enwiki-20210701/enwiki-20210701-page_props.sql.gz"))
    assert len(english) == 5
    assert english["76749"] == {
        "page_description": ["Fictional being in a narrative"],
        "page_outside_id": ["wikidata:Q95074"],
    }
    romansh = read_facts(shared("data/formats/wikis/rmwiki-20240301-page_props.sql.gz"))
    assert sorted(romansh) == ["1", "3824", "799"]


def test_escapes_blobs_and_rows_quoted_in_values(tmp_path):
    rows = (
        rb"(1,'wikibase-shortdesc','Z" + "ü".encode() + rb"rich\'s \"old\"\ntown \\',NULL),"
        b"\n"
        rb"(2,'disambiguation','',NULL),(3,'templatedata','" + b"\xff\x8b" + rb"(4,\'wikibase_item\',\'Q4\',',NULL)"
    )
    assert read_facts(sql_file(tmp_path, b"\n" + rows)) == {
        "1": {"page_description": ['Zürich\'s "old" town \\']},
        "2": {"page_disambiguation": [""]},
    }


def test_no_row_is_lost_between_chunks(tmp_path):
    rows = b",".join(b"(%d,'wikibase-shortdesc','%s',NULL)" % (page, b"word " * 200) for page in range(9000))
    records = read_records(sql_file(tmp_path, rows))
    assert len(records) > 1
    assert [page for part in records for page in part.facts["subject"].to_pylist()] == list(map(str, range(9000)))


def test_a_cut_file_needs_allow_truncated(tmp_path):
    path = sql_file(tmp_path, b"(1,'wikibase_item','Q1',NULL),(2,'wikibase_item','Q2", end=b"")
    with pytest.raises(InputError, match="cut short"):
        read_facts(path)
    assert list(read_facts(path, allow_truncated=True)) == ["1"]

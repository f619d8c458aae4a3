import pytest
from environment import shared

from linkwright.errors import InputError
from linkwright.sources.detect import open_sources
from linkwright.sources.records import ReadOptions


def kinds(sources):
    return [(source.path.name, source.kind) for source in open_sources(sources, ReadOptions())]


def test_a_dumps_folder_gives_what_a_build_needs():
    found = kinds(shared("data/formats/enwiki-20210701"))
    assert [kind for _, kind in found] == ["page_props", *["mediawiki"] * 4, "wikidata"]
    assert "articles2." in found[1][0]
    assert [kind for _, kind in kinds(shared("data/formats/multistream"))] == ["mediawiki"]


def test_a_folder_is_read_in_natural_order_and_each_file_once(tmp_path):
    for name in ("part10.csv", "part2.csv", "README.md", ".hidden.csv", "~$part2.csv", "part30-all-titles.csv"):
        (tmp_path / name).write_text("name\nA\n")
    found = [name for name, _ in kinds([tmp_path, tmp_path / "part2.csv"])]
    assert found == ["part2.csv", "part10.csv", "part30-all-titles.csv"]


def test_content_counts_before_the_name(tmp_path):
    (tmp_path / "entries.txt").write_text("<knowledge_base/>")
    (tmp_path / "names.txt").write_text("name\nA\n")
    assert [kind for _, kind in kinds([tmp_path / "entries.txt", tmp_path / "names.txt"])] == ["tac", "table"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no such file"), (b"7z\xbc\xaf\x27\x1c", "unpack this 7z"), (b"<html></html>", "not a wiki's dump")],
)
def test_what_cannot_be_a_source_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "dump").write_bytes(content)
    with pytest.raises(InputError, match=message):
        kinds(tmp_path / "dump")


def test_no_sources(tmp_path):
    with pytest.raises(InputError, match="holds no pages or entities"):
        kinds(tmp_path)
    with pytest.raises(InputError, match="there are no sources"):
        kinds([])

import pytest
from source_facts import read_facts, read_records

from linkwright.errors import InputError

KB = """<?xml version='1.0' encoding='UTF-8'?>
<knowledge_base>
<entity wiki_title="Zürich_Zoo_(park)" type="ORG" id="E01" name="Zürich Zoo">
<facts class="Infobox_zoo"><fact name="location">in <link entity_id="E02">Zurich</link>, <link>CH</link></fact></facts>
<wiki_text><![CDATA[Zürich Zoo

A zoo in the
city.

It has bears.
]]></wiki_text>
</entity>
<entity wiki_title="Zürich" type="UKN" id="E02" name="Zürich"/>
</knowledge_base>
"""


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "kb_part-0001.xml").write_text(text, encoding="utf-8")
        return tmp_path

    return saved


def test_an_entry_gives_its_names_links_and_text(saved):
    facts = read_facts(saved(KB))
    assert facts["E01"] == {
        "entity": ["Zürich Zoo"],
        "outside_id": ["tac:E01"],
        "alias": ["Zürich Zoo", "Zürich Zoo (park)"],
        "wiki_title": ["Zürich Zoo (park)"],
        "type": ["organisation"],
        "category": ["Infobox zoo"],
        "related": ["E02"],
        "text": ["Zürich Zoo\n\nA zoo in the\ncity.\n\nIt has bears."],
        "description": ["A zoo in the city."],
    }
    assert facts["E02"]["anchor"] == ["Zurich"]
    assert "type" not in facts["E02"]


def test_an_entry_without_an_id_is_counted(saved):
    assert [records.skipped for records in read_records(saved(KB.replace(' id="E02"', "")))] == [1]


def test_a_cut_file_is_refused(saved):
    folder = saved(KB[: KB.index('type="UKN"')])
    with pytest.raises(InputError, match="line 13: the XML is damaged or cut short"):
        read_facts(folder)
    assert [subject for subject, facts in read_facts(folder, allow_truncated=True).items() if "entity" in facts] == [
        "E01"
    ]

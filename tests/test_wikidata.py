import json

import pytest
from environment import shared
from source_facts import read_facts, read_records

from linkwright.errors import InputError


def claim(value, rank="normal"):
    is_item = value.startswith("Q")
    snak = {"datatype": "wikibase-item" if is_item else "external-id"}
    return {"rank": rank, "mainsnak": snak | {"datavalue": {"value": {"id": value} if is_item else value}}}


def item(qid, labels, page=None, badges=(), **claims):
    return {
        "type": "item",
        "id": qid,
        "labels": {language: {"value": label} for language, label in labels.items()},
        "claims": claims or [],
        "sitelinks": {"enwiki": {"title": page, "badges": list(badges)}} if page else [],
    }


VIENNA = item(
    "Q1741",
    {"en": "Vienna", "de": "Wien"},
    "Vienna (city)",
    P31=[claim("Q515")],
    P17=[claim("Q40"), claim("Q183", "deprecated"), {"mainsnak": {"snaktype": "novalue"}}],
    P646=[claim("/m/0old"), claim("/m/0fhp9", "preferred")],
) | {"aliases": {"en": [{"value": "Vindobona"}]}, "descriptions": {"en": {"value": "capital of Austria"}}}
ITEMS = [
    VIENNA,
    item("Q2", {"mul": "Ada Lovelace"}, P31=[claim("Q5")]),
    item("Q3", {"en": "Vienna"}, "Vienna", P31=[claim("Q4167410")]),
    item("Q4", {"en": "Old town"}, "Old Vienna", badges=["Q70893996"]),
    item("P17", {"en": "country"}),
]
DUMP = "[\n" + ",\n".join(map(json.dumps, ITEMS)) + "\n]\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="items.json"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


def test_a_kb_of_its_own(saved):
    facts = read_facts(saved(DUMP))
    assert list(facts) == ["Q1741", "Q2", "Q4"]
    assert facts["Q2"]["type"] == ["person"]
    assert facts["Q1741"] == {
        "entity": ["Vienna"],
        "outside_id": ["wikidata:Q1741", "freebase:/m/0fhp9"],
        "wiki_title": ["Vienna (city)"],
        "url": ["https://www.wikidata.org/wiki/Q1741"],
        "weight": ["1"],
        "alias": ["Vienna (city)", "Vindobona"],
        "description": ["capital of Austria"],
        "type": ["place"],
        "related": ["Q40"],
    }
    assert read_facts(saved(DUMP), language="de")["Q1741"]["entity"] == ["Wien"]


@pytest.mark.parametrize(
    "text", ["\n".join(map(json.dumps, ITEMS)), json.dumps({"entities": {each["id"]: each for each in ITEMS}})]
)
def test_bare_lines_and_a_reply_of_the_api_read_like_the_dump(saved, text):
    assert read_facts(saved(text, "other.json")) == read_facts(saved(DUMP))


def test_beside_a_wiki_only_items_with_a_page_of_their_own_are_read(saved):
    wiki = saved('<http://dbpedia.org/resource/A> <http://www.w3.org/2000/01/rdf-schema#label> "A"@en .\n', "a.ttl")
    facts = read_facts([saved(DUMP), wiki])
    assert list(facts) == ["Q1741", "A"]
    assert facts["Q1741"]["wiki_title"] == ["Vienna (city)"]
    assert "weight" not in facts["Q1741"]


def test_a_damaged_line_is_counted_and_a_cut_dump_is_refused(saved):
    assert sum(records.skipped for records in read_records(saved(DUMP.replace('"Q2",', '"Q2"')))) == 1
    cut = saved(DUMP[: DUMP.index("Lovelace")])
    with pytest.raises(InputError, match="cut short"):
        read_facts(cut)
    assert list(read_facts(cut, allow_truncated=True)) == ["Q1741"]


def test_real_items():
    facts = read_facts(shared("data/formats/wikidata/items.json.bz2"))
    assert len(facts) == 100
    assert (facts["Q31"]["entity"], facts["Q31"]["type"]) == (["Belgium"], ["place"])
    assert "Kingdom of Belgium" in facts["Q31"]["alias"]
    assert all(each["outside_id"][1].startswith("freebase:/m/") for each in facts.values())

import pytest
from environment import shared
from source_facts import read_facts, read_records

from linkwright.errors import InputError

TURTLE = """
@prefix : <http://dbpedia.org/resource/> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Who%3F_Ltd rdfs:label "Who? Ltd"@en, "Wer?"@de ; rdfs:comment "A firm."@en ; a dbo:Company, dbo:Agent ;
    dbo:wikiPageWikiLink :Oslo, :Category:Firms, :Oslo__1 ; dbo:wikiPageWikiLinkText "Who"@en ;
    <http://www.w3.org/2002/07/owl#sameAs> <http://rdf.freebase.com/ns/m.01>, <http://www.wikidata.org/entity/Q1> .
:Who_Limited dbo:wikiPageRedirects :Who%3F_Ltd .
:Who dbo:wikiPageDisambiguates :Who%3F_Ltd .
"""


def label(name):
    return f'<http://dbpedia.org/resource/{name}> <http://www.w3.org/2000/01/rdf-schema#label> "{name}"@en .\n'


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "facts.ttl").write_text(text, encoding="utf-8")
        return tmp_path / "facts.ttl"

    return saved


def test_each_predicate_gives_its_fact(saved):
    assert read_facts(saved("\ufeff" + TURTLE)) == {
        "Who? Ltd": {
            "entity": ["Who? Ltd"],
            "description": ["A firm."],
            "type": ["organisation"],
            "related": ["Oslo"],
            "anchor": ["Who"],
            "outside_id": ["freebase:/m/01", "wikidata:Q1"],
        },
        "Who Limited": {"redirect": ["Who? Ltd"]},
        "Who": {"disambiguates": ["Who? Ltd"]},
    }
    assert read_facts(saved(TURTLE), language="de")["Who? Ltd"]["entity"] == ["Wer?"]


@pytest.mark.parametrize("damage", ["not a triple\n", label("B")[:-8] + "\n", label("B")[:20] + "\n"])
def test_a_bad_line_costs_no_other(saved, damage):
    path = saved(label("A") + damage + label("C") + label("D"))
    assert list(read_facts(path)) == ["A", "C", "D"]
    assert sum(records.skipped for records in read_records(path)) == 1


def test_a_cut_file_is_refused(saved):
    path = saved(label("A") + label("B")[:-8])
    with pytest.raises(InputError, match=r"line 2: .* cut short"):
        read_facts(path)
    assert list(read_facts(path, allow_truncated=True)) == ["A"]


def test_other_rdf_and_bad_turtle_are_refused(saved):
    with pytest.raises(InputError, match="no DBpedia resources"):
        read_facts(saved(label("A").replace("dbpedia", "example")))
    with pytest.raises(InputError, match="line 10: not valid Turtle"):
        read_facts(saved(TURTLE + "oops oops oops ."))


def test_real_files():
    facts = read_facts(shared("data/formats/dbpedia-2015-10"))
    airline = facts["British Airways"]
    assert sum("entity" in each for each in facts.values()) == 98
    assert set(airline["type"]) == {"organisation"}
    assert "page:3970" in airline["outside_id"]
    assert "BA" in airline["anchor"]
    assert "Heathrow Airport" in airline["related"]
    assert "Airlines based in London" in airline["category"]
    assert facts["Chrysler Horizon"]["redirect"] == ["Simca-Talbot Horizon"]

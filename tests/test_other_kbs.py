"""KBs from Wikidata, DBpedia and TAC's files, alone and joined to a wiki."""

import json

import pytest
from environment import shared
from test_wikidata import claim, item

import linkwright
from linkwright import Linker

ITEMS = [
    item("Q1", {"en": "Nokia Oyj"}, "Nokia", P31=[claim("Q4830453")], P159=[claim("Q2")], P646=[claim("/m/01")])
    | {"aliases": {"en": [{"value": "Nokian Kumi"}]}, "descriptions": {"en": {"value": "maker of networks"}}},
    item("Q2", {"en": "Espoo", "sv": "Esbo"}, "Espoo", P31=[claim("Q515")]),
    item("Q3", {"en": "Zorblat"}),
]
TURTLE = """
@prefix : <http://dbpedia.org/resource/> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Nokia rdfs:label "Nokia"@en ; rdfs:comment "maker of networks"@en ; a dbo:Company ; dbo:wikiPageWikiLink :Espoo ;
    dbo:wikiPageWikiLinkText "Nokia"@en ; <http://www.w3.org/2002/07/owl#sameAs> <http://rdf.freebase.com/ns/m.01> .
:Espoo rdfs:label "Espoo"@en ; a dbo:City .
:Nokian_Kumi rdfs:label "Nokian Kumi"@en ; dbo:wikiPageRedirects :Nokia .
:Esbo rdfs:label "Esbo"@en ; dbo:wikiPageDisambiguates :Espoo .
"""
TAC = """<knowledge_base>
<entity wiki_title="Nokia_Corporation" type="ORG" id="E1" name="Nokian Kumi">
<facts class="Infobox_company"><fact name="seat"><link entity_id="E2">Esbo</link></fact></facts>
<wiki_text>Nokian Kumi

maker of networks</wiki_text></entity>
<entity wiki_title="Espoo" type="GPE" id="E2" name="Espoo"/>
<entity wiki_title="Espoo_(ship)" type="UKN" id="E3" name="Espoo"/>
</knowledge_base>"""
FILES = {
    "wikidata": ("items.json", "\n".join(map(json.dumps, ITEMS))),
    "dbpedia": ("all.ttl", TURTLE),
    "tac": ("kb.xml", TAC),
}


def saved(folder, kind):
    name, text = FILES[kind]
    (folder / name).write_text(text, "utf-8")
    return folder / name


def built(sources, folder, **options):
    return Linker(linkwright.build(sources, folder / "kb", **options).path)


def found(linker, text):
    return [mention.entity.id for mention in linker.link(text)]


@pytest.mark.parametrize("joined", [False, True], ids=["alone", "with a wiki"])
@pytest.mark.parametrize(
    ("kind", "own_ids", "outside_ids"),
    [
        ("wikidata", ["Q1", "Q2"], {"wikidata": "Q1", "freebase": "/m/01"}),
        ("dbpedia", ["Nokia", "Espoo"], {"freebase": "/m/01"}),
        ("tac", ["E1", "E2"], {"tac": "E1"}),
    ],
)
def test_a_source_gives_names_types_ids_and_relations(fixture_dump, tmp_path, kind, own_ids, outside_ids, joined):
    wiki = tmp_path / "wiki.xml"
    wiki.write_bytes(fixture_dump.read_bytes().replace(b"fixturewiki", b"enwiki"))
    linker = built([saved(tmp_path, kind), *[wiki] * joined], tmp_path)
    firm, city = ids = ["Nokia", "Espoo"] if joined else own_ids
    assert found(linker, "We hear that Nokian Kumi has left Espoo.") == ids
    entity = linker.entity(firm)
    assert (entity.type, entity.description) == ("organisation", "maker of networks")
    assert outside_ids.items() <= entity.ids.items()
    assert {linker.entity(id) for id in outside_ids.values()} == {entity}
    assert city in [neighbour.entity.id for neighbour in linker.related(firm)]
    assert bool(linker.entity("Q3")) == (kind == "wikidata" and not joined)
    if joined:
        assert entity.url == "https://wiki.example/wiki/Nokia"


def test_wikidata_about_another_wiki_is_announced(fixture_dump, tmp_path, caplog):
    assert built([fixture_dump, saved(tmp_path, "wikidata")], tmp_path).entity("Q1") is None
    assert "no item has a page in fixturewiki" in caplog.text


def test_wikidata_in_another_language(tmp_path):
    linker = built(saved(tmp_path, "wikidata"), tmp_path, language="sv")
    assert (linker.entity("Q2").title, linker.entity("Q3")) == ("Esbo", None)


def test_dbpedias_redirects_and_disambiguations_are_names_and_not_entities(tmp_path):
    linker = built(saved(tmp_path, "dbpedia"), tmp_path)
    assert linker.manifest["counts"]["entities"] == 2
    assert linker.entity("Nokian Kumi").url == "http://dbpedia.org/resource/Nokia"
    assert [(sense.entity.id, sense.sources) for sense in linker.lookup("Esbo")] == [("Espoo", ("disambiguation",))]


def test_an_entry_that_is_linked_to_is_commoner_than_one_that_is_not(tmp_path):
    (tmp_path / "kb.xml").write_text(TAC.replace(">Esbo<", ">Espoo<"))
    first, second = built(tmp_path / "kb.xml", tmp_path).lookup("Espoo")
    assert (first.entity.id, second.entity.id) == ("E2", "E3")
    assert first.prior > second.prior


def test_a_list_of_freebase_ids_adds_ids_and_no_entities(fixture_dump, linker, tmp_path):
    (tmp_path / "entity.tsv").write_text("/m/01\tParis, Texas\n/m/02\tNowhere\n")
    mapped = built([fixture_dump, tmp_path / "entity.tsv"], tmp_path)
    assert mapped.entity("Paris, Texas").ids["freebase"] == "/m/01"
    assert mapped.manifest["counts"]["entities"] == linker.manifest["counts"]["entities"]


def test_real_wikidata(tmp_path):
    linker = built(shared("data/formats/wikidata/items.json.bz2"), tmp_path)
    assert found(linker, "She moved to the Kingdom of Belgium last year.") == ["Q31"]


def test_real_dbpedia(tmp_path):
    linker = built(shared("data/formats/dbpedia-2015-10"), tmp_path)
    assert found(linker, "She flew with British Airways, as BA was cheap.") == ["British Airways"] * 2


def test_a_real_wiki_with_real_wikidata(tmp_path):
    folder = shared("data/formats/enwiki-20210701")
    sources = [*sorted(folder.glob("*pages-articles*")), folder / "wikidata-20210705-all.json.bz2"]
    linker = built(sources, tmp_path)
    entities = linker.kb.entities(range(linker.manifest["counts"]["entities"]))
    joined = [entity for entity in entities if {"page", "wikidata"} <= entity.ids.keys()]
    assert joined
    assert all(linker.entity(entity.ids["wikidata"]) == entity for entity in joined)

import pickle
import subprocess
import sys

import pytest
import spacy
from live_server import TEXT
from spacy import displacy

FOUND = [("Edvard Munch", "PERSON", "munch"), ("Oslo", "LOC", "oslo"), ("Paris", "LOC", "paris-fr")]
FOUND += [("France", "LOC", "france")]


def entities(doc):
    return [(span.text, span.label_, span.kb_id_) for span in doc.ents]


@pytest.fixture
def nlp(table_linker):
    blank = spacy.blank("en")
    blank.add_pipe("linkwright", config={"kb": str(table_linker.path)})
    return blank


def test_a_blank_pipeline_gets_entities_that_displacy_links(nlp):
    doc = nlp(TEXT)
    assert entities(doc) == FOUND
    assert doc.ents[0]._.link_entity.extra == {"born": "1863"}
    assert 0 < doc.ents[0]._.link_score <= 1
    assert doc[:1]._.link_entity is None
    assert 'href="/e/munch"' in displacy.render(doc, "ent", options={"kb_url_template": "/e/{}"})


def test_entities_that_are_there_are_linked_and_no_others(nlp):
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "GPE", "pattern": "Paris"}, {"label": "ORG", "pattern": "Qwxz"}])
    doc = nlp("Qwxz is in Paris, Texas")
    assert entities(doc) == [("Qwxz", "ORG", "NIL"), ("Paris", "GPE", "paris-tx")]
    assert doc.ents[0]._.link_entity is None
    assert entities(nlp("Only Oslo")) == []


def test_a_mention_inside_a_token_takes_the_token(nlp):
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["Oslo/Norway", "and", "Texas"]))
    assert [span.text for span in doc.ents] == ["Oslo/Norway", "Texas"]


def test_it_pickles_as_spawned_processes_need(nlp):
    assert entities(pickle.loads(pickle.dumps(nlp))(TEXT)) == FOUND


def test_a_new_process_loads_it_by_its_entry_point_and_pipes_on_two(nlp, tmp_path):
    nlp.to_disk(tmp_path / "nlp")
    script = (
        "import spacy, sys\n"
        "for doc in spacy.load(sys.argv[1]).pipe(['Oslo', '', 'Paris, Texas'], n_process=2, batch_size=1):\n"
        "    print([(span.kb_id_, span._.link_entity.title) for span in doc.ents])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "nlp"], text=True).splitlines()
    assert printed == ["[('oslo', 'Oslo')]", "[]", "[('paris-tx', 'Paris'), ('texas', 'Texas')]"]

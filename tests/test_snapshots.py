"""`only=` limits the answers and not what disambiguation sees, in every pipeline (the Seznam paper's section 3.3)."""

import shutil

import pytest

import linkwright
from linkwright import Linker
from linkwright.errors import InputError
from linkwright.pipelines import PIPELINES

SNAPSHOT = ["Barack Obama", "Tomato (musician)", "S60 (software platform)", "BMW 3 Series", "Symbian", "Paris, Texas"]


@pytest.fixture(scope="module")
def nus_kb(fixture_kb, tmp_path_factory):
    kb = shutil.copytree(fixture_kb, tmp_path_factory.mktemp("snapshots") / "kb")
    linkwright.train(kb, "nus")
    return kb


@pytest.fixture(scope="module", params=PIPELINES)
def limited(request):
    kb = request.getfixturevalue("nus_kb" if request.param.startswith("nus") else "fixture_kb")
    return Linker(kb, request.param, only=SNAPSHOT)


def readings(linker, query, **options):
    return [[(m.text, m.entity.id) for m in reading.mentions] for reading in linker.interpret(query, **options)]


def links(linker, text, spans=None, **options):
    return [(m.text, m.entity and m.entity.id) for m in linker.link(text, spans, **options)]


def test_a_longer_mention_outside_the_snapshot_does_not_hide_one_inside(limited):
    assert [sense.entity.id for sense in limited.lookup("obama family")] == ["Family of Barack Obama"]
    assert readings(limited, "obama family tree") == [[("obama", "Barack Obama")]]


def test_a_far_weaker_candidate_does_not_stand_in_for_the_best(limited):
    assert readings(limited, "cherry tomato seed kit") == []
    assert readings(limited, "cherry tomato seed kit", min_score=0) == []


# Not nus and nus-ls: a search score compares one name's candidates, and says nothing of which name is meant.
@pytest.mark.parametrize("pipeline", ["default", "prior", "seznam", "nus-rfs", "nus-cfs"])
def test_of_two_overlapping_mentions_of_one_length_the_stronger_wins(nus_kb, pipeline):
    limited = Linker(nus_kb, pipeline, only=SNAPSHOT)
    best = readings(limited, "Symbian 9.3 series 60", min_score=0)[0]  # so that both are in the running
    assert best == [("Symbian", "Symbian"), ("series 60", "S60 (software platform)")]


def test_a_document_is_filtered_before_its_overlaps_are_settled(limited):
    text = "We read The New York Times in Espoo."
    assert links(limited, text, only=None) == [("The New York Times", "The New York Times"), ("Espoo", "Espoo")]
    assert links(limited, text, only=["New York City"], min_score=0) == [("New York", "New York City")]


def test_a_given_span_outside_the_snapshot_is_nil(limited):
    assert links(limited, "Barack Obama saw Espoo.", [(0, 12), (17, 22)]) == [
        ("Barack Obama", "Barack Obama"),
        ("Espoo", None),
    ]


def test_entities_outside_the_snapshot_still_count_as_context(limited):
    text = "Arnold Schwarzenegger made Total Recall."
    whole = limited.link(text, only=None)[-1]
    (alone,) = limited.link(text, only=[whole.entity.id])
    assert (alone.text, alone.entity.id, alone.score) == ("Total Recall", whole.entity.id, whole.score)


def test_freebase_ids_come_from_an_erd_snapshot(limited, tmp_path):
    snapshot = tmp_path / "entity.tsv"
    snapshot.write_text('/m/0test1\t"Espoo"@en\t"/wikipedia/en_title/Espoo"\n', "utf-8")
    (mention,) = limited.link("Nokia left Espoo for Paris.", only=snapshot)
    assert (mention.entity.id, mention.entity.ids["freebase"]) == ("Espoo", "/m/0test1")


def test_a_snapshot_with_nothing_of_the_kb_is_refused(fixture_kb):
    with pytest.raises(InputError, match="none of its entities"):
        Linker(fixture_kb, only=["No such page"])

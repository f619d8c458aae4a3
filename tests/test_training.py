"""Learning from a KB's own links, and from a user's labels."""

import shutil

import numpy as np
import pytest
from environment import shared
from fixture_wiki import write_dump

import linkwright
from linkwright import InputError, KBError, Linker
from linkwright.evaluation import evaluate
from linkwright.learning.default import held_out
from linkwright.results import Label, LabelledDocument


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = shared("data/enwiki-sample")
    sources = [*sorted(folder.glob("*multistream?.xml.bz2")), folder / "descriptions.jsonl.bz2"]
    return linkwright.build(sources, tmp_path_factory.mktemp("sample") / "kb", partial=True).path


@pytest.fixture
def own_kb(fixture_kb, tmp_path):
    return shutil.copytree(fixture_kb, tmp_path / "kb")


def figures(kb, name, pipeline="default", **options):
    return evaluate(Linker(kb, pipeline), shared(f"data/gold/{name}.jsonl"), **options).figures


@pytest.mark.parametrize(("name", "least"), [("erd14-long", 0.62), ("tweeki", 0.58)])
def test_the_learned_model_beats_the_other_pipelines(sample, name, least):
    assert Linker(sample).manifest["models"]["default"]["model"] == "own"
    default, *others = (figures(sample, name, pipeline)["exact_f1"] for pipeline in ("default", "prior", "seznam"))
    assert default > max(least, *others)


@pytest.mark.parametrize("name", ["n3-reuters128", "n3-rss500"])
def test_it_knows_when_to_say_nil(sample, name):
    assert figures(sample, name, given=True)["accuracy_nil"] >= 0.7


def test_training_again_gives_the_same_model(sample):
    before = Linker(sample).manifest["files"]["default.npz"]
    linkwright.train(sample)
    assert Linker(sample).manifest["files"]["default.npz"] == before


def test_a_small_wiki_uses_the_generic_model(linker):
    assert linker.manifest["models"]["default"]["model"] == "generic"


def test_examples_meet_no_count_of_their_own_pages(tmp_path):
    filler = " and then some more words follow" * 10
    pages = {f"Page {n}": f"We saw [[Hub]] with [[Lone {n}]] there{filler}." for n in range(100)} | {"Hub": "A hub."}
    whole = Linker(linkwright.build(write_dump(tmp_path / "wiki.xml", pages), tmp_path / "kb", partial=True).path)
    view, labelled = held_out(whole.kb.generation, fold=0)
    taken = len(labelled.bounds) - 1
    lone = [labelled.text[start:end] for start, end in labelled.labels[["start", "end"]].tolist()][1::2]
    assert 0 < taken == len(lone) < 100
    assert view.senses("Hub")[0].links == 100 - taken
    assert view.arrays.names[view.names_of(["Hub"])[0]]["linked"][1] == 100 - taken
    assert not any(view.senses(name) for name in lone)
    assert not {neighbour.entity.id for neighbour in view.neighbours(view.rows_of(["Hub"])[0])} & set(lone)
    assert whole.lookup("Hub")[0].links == 100


def test_labels_adapt_the_model(own_kb):
    """These users never want places linked."""
    random = np.random.default_rng(0)
    people, places = ["Colin Farrell", "Barack Obama", "Paris Hilton"], ["Espoo", "Dallas", "France", "Texas"]
    gold = []
    for number in range(300):
        person = str(random.choice(people))
        text = f"We met {person} in {random.choice(places)} today."
        gold.append(LabelledDocument(str(number), text, (Label(7, 7 + len(person), person),)))
    text = "We met Michelle Obama in Tampere today."
    assert len(Linker(own_kb).link(text)) == 2
    linkwright.train(own_kb, gold=gold)
    assert [mention.text for mention in Linker(own_kb).link(text)] == ["Michelle Obama"]
    linkwright.train(own_kb)
    assert len(Linker(own_kb).link(text)) == 2


def test_what_cannot_be_trained_is_an_error(own_kb):
    with pytest.raises(InputError, match="none of the labelled entities"):
        linkwright.train(own_kb, gold=[LabelledDocument("a", "Atlantis", (Label(0, 8, "Atlantis"),))])
    with pytest.raises(InputError, match="default and nus"):
        linkwright.train(own_kb, "prior")
    with pytest.raises(KBError, match="starter"):
        linkwright.train(None)
    shutil.rmtree(Linker(own_kb).kb.generation / "pages")
    with pytest.raises(KBError, match="pages were deleted"):
        linkwright.train(own_kb)

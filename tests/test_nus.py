import shutil
from random import Random

import numpy as np
import pytest
from commands import records, run, write_records
from nus_wiki import SUBJECTS, span, trained

import linkwright
from linkwright.errors import InputError, KBError
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.learning.nus.annotation import automatic_documents
from linkwright.learning.nus.fitting import fit_combiner
from linkwright.results import Label, LabelledDocument
from linkwright.stages.nus.systems import ACCEPTED, supervised_systems

PIPELINES = ["nus", "nus-ls", "nus-rfs", "nus-cfs"]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return trained(tmp_path_factory.getbasetemp())[0]


@pytest.fixture(scope="module")
def nus(kb):
    return linkwright.Linker(kb, "nus")


@pytest.fixture
def own_kb(kb, tmp_path):
    return shutil.copytree(kb, tmp_path / "kb")


def answer(linker, text, name, pipeline="nus-ls"):
    (mention,) = linker.link(text, [span(text, name)], pipeline=pipeline)
    return mention.entity and mention.entity.id


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_the_context_chooses_among_namesakes_with_or_without_spans(nus, pipeline):
    for title, (name, _, _, words) in SUBJECTS.items():
        text = f"They liked {name} for its {', '.join(words.split()[:3])}."
        assert answer(nus, text, name, pipeline) == title
        assert [mention.entity.id for mention in nus.link(text, pipeline=pipeline)] == [title]
    assert answer(nus, "We met Zorblat.", "Zorblat", pipeline) is None
    (reading,) = nus.interpret("mercury orbit crater telescope", pipeline=pipeline)
    assert reading.mentions[0].entity.id == "Mercury (planet)"


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        ("Farrokh Bulsara sang.", "Farrokh Bulsara", "Freddie Mercury"),
        ("A Jaguar in the jungle.", "Jaguar", "Panthera onca"),
        ("Shares of Best Buy Co Inc fell.", "Best Buy Co Inc", "Best Buy"),
        ("The IAF flew.", "IAF", "Indian Air Force"),
        ("The Israeli Air Force (IAF) met the Indian Air Force. The IAF flew.", "IAF", "Israeli Air Force"),
        ("IAF (Israeli Air Force) met the Indian Air Force. The IAF flew.", "IAF", "Israeli Air Force"),
        ("The Israeli Air Force (IsAirF) trained. The IsAirF flew.", "IsAirF", "Israeli Air Force"),
        ("The Israeli Air Force (IFAX) trained. The IFAX flew.", "IFAX", None),
        ("The IAF flew.\n\nLater, the Israeli Air Force landed.", "IAF", "Israeli Air Force"),
        ("The DOJ sued, the Department of Justice said.", "DOJ", "Department of Justice"),
        ("The Ilmari Aalto Fund (IAF) met in the old town. The IAF voted.", "IAF", None),
        ("Freddie Mercury saw a crater in orbit. Then Mercury left.", "Mercury", "Freddie Mercury"),
    ],
)
def test_name_variation(nus, text, name, title):
    assert answer(nus, text, name) == title


def test_the_search_takes_every_paragraph_that_holds_the_name_and_no_other(nus):
    music = "An album, a singer, vinyl, a chart and a studio"
    assert answer(nus, f"{music}.\n\nThe orbit of Mercury.", "Mercury") == "Mercury (planet)"
    assert answer(nus, f"{music} for Mercury.\n\nThe orbit of Mercury.", "Mercury") == "Mercury Records"
    assert answer(nus, 'Mercury AND -orbit text:"crater* OR (', "Mercury") == "Mercury (planet)"


def test_ranking_first_gives_up_where_classifying_first_takes_the_next_best():
    owners = np.array([0, 0, 0, 1, 1])
    verdicts = supervised_systems(owners, np.array([3.0, 1, 2, 1, 2]), np.array([-1, 0.9, 0.1, -2, -1]))
    assert verdicts["rfs"].best[0] == 0
    assert verdicts["cfs"].best[0] == 2
    assert (verdicts["rfs"].scores >= ACCEPTED).tolist() == [False, False]
    assert (verdicts["cfs"].scores >= ACCEPTED).tolist() == [True, False]


@pytest.mark.parametrize("useful", [(0, 1, 2), (0, 2), (1,)])
def test_the_combiner_learns_which_system_to_trust(useful):
    scores = np.random.default_rng(0).random((600, 3))
    best = np.array(useful)[scores[:, useful].argmax(axis=1)]
    right = best[:, None] == np.arange(3)
    right[:100], right[100:200] = True, False
    weights = fit_combiner(scores, right)
    assert ((scores @ weights[:, :3].T + weights[:, 3]).argmax(axis=1) == best).mean() > 0.9


def test_training_queries_have_ambiguous_names_and_some_lack_their_entity(kb):
    opened = KnowledgeBase.open(kb)
    asked = [(d.text[q.start : q.end], q) for d in automatic_documents(opened, print) for q in d.questions]
    assert len(asked) == 40 * len(SUBJECTS)
    assert all(name == SUBJECTS[opened.entities([q.entity])[0].id][0] for name, q in asked)
    assert 0 < sum(question.withheld for _, question in asked) < len(asked) / 4


def test_the_combiner_has_queries_of_its_own(tmp_path_factory):
    _, figures = trained(tmp_path_factory.getbasetemp())
    assert 0 < figures["combiner_queries"] < figures["svm_queries"] <= 320 - figures["combiner_queries"]
    assert sum(figures[f"{system}_chosen"] for system in ("ls", "rfs", "cfs")) == pytest.approx(1, abs=0.001)


def test_gold_teaches_nil_through_the_command_line(own_kb, tmp_path):
    text = "Mercury in the thermometer, a toxic metal"
    gold = [{"id": n, "text": text, "mentions": [{"start": 0, "end": 7, "entity": None}]} for n in range(60)]
    run("train", "--kb", own_kb, "--pipeline", "nus", "--gold", write_records(tmp_path / "gold.jsonl", gold))
    for pipeline, is_nil in (("nus-ls", False), ("nus-rfs", True), ("nus-cfs", True), ("nus", True)):
        printed = run("link", tmp_path / "gold.jsonl", "--given", "--kb", own_kb, "--pipeline", pipeline).stdout
        assert (records(printed)[0]["mentions"][0]["entity"] is None) == is_nil


def test_the_tac_kb_trains_on_names_that_have_one_sense(tmp_path):
    texts = {title: words for title, (*_, words) in SUBJECTS.items() if title.startswith("Mercury")}
    texts |= {"Mercury (label)": texts.pop("Mercury Records")}
    texts |= {f"Note {n}{t[9]}": f"We saw {t} and its {words}" for t, words in texts.items() for n in range(20)}
    entries = "".join(
        f'<entity wiki_title="{title}" type="UKN" id="E{number}" name="{title}"><wiki_text>{text}</wiki_text></entity>'
        for number, (title, text) in enumerate(texts.items())
    )
    (tmp_path / "kb.xml").write_text(f"<knowledge_base>{entries}</knowledge_base>")
    linkwright.train(kb := linkwright.build(tmp_path / "kb.xml", tmp_path / "kb").path, "nus")
    linker = linkwright.Linker(kb)
    assert answer(linker, "Mercury has an orbit and a crater", "Mercury", "nus") == "E0"
    assert answer(linker, "Mercury has an album on vinyl", "Mercury", "nus") == "E1"


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_a_result_does_not_depend_on_its_batch(nus, pipeline):
    random = Random(0)
    words = [word for name, *_, its in SUBJECTS.values() for word in (name, name, *its.split())]
    words += ["\n\n", "(", ")", "IAF", "Canada", "'s", "\ud800", "東京", "."]
    texts = ["", " ", *(" ".join(random.choices(words, k=random.randrange(1, 30))) for _ in range(40))]
    spans = [[tuple(sorted(random.sample(range(len(text) + 1), 2))) for _ in text[:3]] for text in texts]
    for given in (spans, [None] * len(texts)):
        alone = [nus.link(text, its, pipeline=pipeline, top_k=3) for text, its in zip(texts, given, strict=True)]
        assert list(nus.link_many(texts, given if given is spans else None, pipeline=pipeline, top_k=3)) == alone
    assert nus.link_batch([], pipeline=pipeline).mentions() == []


def test_training_again_gives_the_same_models_and_disturbs_no_reader(own_kb):
    reader, text = linkwright.Linker(own_kb, "nus"), "We saw Mercury in orbit, with a crater."
    late = linkwright.Linker(own_kb, "nus")
    before = reader.link(text)
    linkwright.train(own_kb, "nus")
    assert reader.link(text) == linkwright.Linker(own_kb, "nus").link(text) == before != []
    linkwright.Linker(own_kb).verify()
    with pytest.raises(KBError, match="open it again"):
        late.link(text)


def test_an_entity_added_later_is_a_candidate_and_gets_its_text_at_the_next_training(own_kb):
    rows = [{"name": "Quill (pen)", "description": "ink feather"}, {"name": "Quill (band)", "description": "drums"}]
    linkwright.add(rows, own_kb)
    assert answer(linkwright.Linker(own_kb), "Quill", "Quill").startswith("Quill")
    linkwright.train(own_kb, "nus")
    assert answer(linkwright.Linker(own_kb), "Quill has ink", "Quill") == "Quill (pen)"
    assert answer(linkwright.Linker(own_kb), "Quill has drums", "Quill") == "Quill (band)"


def test_an_untrained_kb_names_the_command(linker):
    with pytest.raises(KBError, match=r"linkwright train --kb .*fixture.* --pipeline nus"):
        linker.link("Paris", pipeline="nus-ls")


def test_what_cannot_be_trained_on_is_named_and_the_kb_stays(own_kb, tmp_path):
    with pytest.raises(InputError, match="'Nowhere'"):
        linkwright.train(own_kb, "nus", gold=[LabelledDocument("a", "Mercury", (Label(0, 7, "Nowhere"),))])
    shutil.rmtree(next(own_kb.glob("generation-*/pages")))
    with pytest.raises(KBError, match="deleted"):
        linkwright.train(own_kb, "nus")
    assert answer(linkwright.Linker(own_kb), "Mercury in orbit", "Mercury") == "Mercury (planet)"
    with pytest.raises(InputError, match="--gold"):
        linkwright.train(linkwright.build([{"name": "Solo"}], tmp_path / "table").path, "nus")


@pytest.mark.parametrize("name", ["models.npz", "index/meta.json", "bag_of.bin"])
def test_a_damaged_file_is_reported(own_kb, name):
    file = next(own_kb.glob(f"generation-*/nus/{name}"))
    file.write_bytes(b"\x7f" * file.stat().st_size)
    with pytest.raises(KBError, match="damaged"):
        linkwright.Linker(own_kb, "nus").link("We saw Mercury in orbit.")


def test_the_answer_is_nil_exactly_when_the_binary_svm_rejects_the_top_candidate(nus):
    random, outcomes = Random(0), set()
    words = [word for *_, its in SUBJECTS.values() for word in its.split()]
    for _ in range(60):
        text = f"Mercury {' '.join(random.sample(words, 3))}"
        ((mention, candidates),) = nus.explain(text, [(0, 7)], pipeline="nus-rfs").mentions
        top = max(candidates, key=lambda candidate: candidate.evidence["Ranking SVM"])
        assert mention.entity == (top.entity if top.evidence["Classifying SVM"] >= 0 else None)
        outcomes.add(mention.entity is None)
    assert outcomes == {True, False}


def test_only_limits_the_candidates(nus):
    (mention,) = nus.link("Mercury in orbit", [(0, 7)], pipeline="nus-ls", only=["Mercury Records"])
    assert mention.entity.id == "Mercury Records"

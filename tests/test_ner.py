import pickle
from importlib.util import find_spec
from pathlib import Path

import pytest
from commands import records, run
from environment import need
from nus_wiki import span, trained

import linkwright
from linkwright.errors import InputError
from linkwright.stages.selection import Select

MODEL = "dslim/distilbert-NER"


@pytest.fixture(autouse=True)
def libraries():
    need(find_spec("torch") and find_spec("transformers"), "the ner extra")


@pytest.fixture(scope="module")
def folder():
    """Where the hub's client keeps the model."""
    need(find_spec("torch") and find_spec("transformers"), "the ner extra")
    import torch
    from huggingface_hub import snapshot_download

    torch.set_num_threads(1)  # its threads spin, which is very slow beside other tests

    try:
        return Path(snapshot_download(MODEL, allow_patterns=["config.json", "model.safetensors", "tokenizer*.json"]))
    except OSError as error:
        need(False, f"{MODEL} ({error})")


def found(mentions):
    return [(mention.text, mention.entity and mention.entity.id) for mention in mentions]


@pytest.mark.parametrize("pipeline", ["default", "prior", "seznam"])
def test_any_pipeline_takes_a_recogniser(linker, folder, pipeline):
    text = "😀\ud800 Barack Obama flew from Zürich to Finland."
    mentions = linker.link(text, pipeline=pipeline, ner=folder, min_score=0.1)
    assert found(mentions) == [(name, name) for name in ("Barack Obama", "Zürich", "Finland")]
    assert [text[mention.start : mention.end] for mention in mentions] == [mention.text for mention in mentions]
    assert found(linker.link(text, [span(text, "Zürich")], pipeline=pipeline, ner=folder)) == [("Zürich", "Zürich")]
    assert list(linker.link_many(["", " \n", "<b>"], pipeline=pipeline, ner=folder)) == [[], [], []]


def test_it_adds_a_name_that_spotting_misses_even_at_the_end_of_a_long_text(linker, folder):
    text = "it was a long and quiet day . " * 80 + "The prize went to Ludo van der Zwaag of Finland."
    name = ("Ludo van der Zwaag", None)
    assert name not in found(linker.link(text, pipeline="prior", nil=True))
    assert found(linker.link(text, pipeline="prior", nil=True, ner=folder)) == [name, ("Finland", "Finland")]


def test_a_span_that_it_does_not_recognise_loses_score(linker, folder):
    text = "She ate a cherry tomato in Finland."
    plain, helped = (linker.link(text, pipeline="prior", concepts=True, ner=model) for model in (None, folder))
    assert found(plain) == found(helped) == [("cherry tomato", "Cherry tomato"), ("Finland", "Finland")]
    assert helped[0].score < plain[0].score
    assert helped[1].score >= plain[1].score


def test_nus_takes_names_and_types_from_it(tmp_path_factory, folder):
    nus = linkwright.Linker(trained(tmp_path_factory.getbasetemp())[0], "nus", ner=folder)

    def typed_alike(text):
        (explained,) = nus.explain(text, [span(text, "Mercury")]).mentions
        return [candidate.entity.id for candidate in explained.candidates if candidate.evidence["NE Type"]]

    assert typed_alike("Mr. Mercury told reporters that he would sing.") == ["Freddie Mercury"]
    assert typed_alike("Shares of Mercury fell after the company reported a loss.") == ["Mercury Records"]
    text = "The Texas Rangers lost in the last inning."
    assert found(pickle.loads(pickle.dumps(nus)).link(text)) == [("Texas Rangers", "Texas Rangers")]


def test_the_command_loads_a_model_by_name(fixture_kb, folder):
    printed = run("link", "--text", "Barack Obama spoke.", "--kb", fixture_kb, "--ner", MODEL, "--format", "jsonl")
    assert [mention["entity"]["id"] for mention in records(printed.stdout)[0]["mentions"]] == ["Barack Obama"]


def test_what_is_no_recogniser_is_refused_at_once(fixture_kb, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        linkwright.Linker(fixture_kb, ner=tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "bert", "architectures": ["BertForMaskedLM"]}')
    with pytest.raises(InputError, match="not trained to label tokens"):
        linkwright.Linker(fixture_kb, ner=tmp_path)
    with pytest.raises(InputError, match="spot_given"):
        linkwright.Linker(fixture_kb, [Select(0.5, 0.5)], ner=tmp_path)

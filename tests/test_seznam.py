"""The `seznam` pipeline on the paper's own examples, through the public interface."""

from itertools import pairwise

import pytest
from environment import shared
from fixture_wiki import write_dump

import linkwright
from linkwright import Linker, pipelines
from linkwright.errors import InputError
from linkwright.evaluation import read_gold
from linkwright.stages.seznam.ranking import PageRank
from linkwright.stages.seznam.tracing import MOST_TRACED, trace_mentions
from linkwright.stages.seznam.windows import ConnectCandidates

FILMS = {"Total Recall (1990 film)", "Total Recall (2012 film)"}
SMITHS = [f"Ann{first}{second} Smith" for first in "bcdfghjklm" for second in "aeiouyxz"]
PAGES = {
    "Richard Desmond": "A publisher.",
    "Desmond": "A kingdom.",
    "Immigration and Refugee Board": "A tribunal.",
    "Refugee Board": "A committee.",
    "CISR": "A radio station.",
    "Mercury (planet)": "A planet.",
    "Planet": "A body.",
    "EBay": "A company.",
    "The Who": "A band.",
    "US": "A country.",
    "Smith": "A town.",
    "Gsm network": "A network.",
    "GSM": "A standard.",
    "GSM services": "Its services.",
    "Switching subsystem": "Its core.",
    "Helsinki": "A city, [[Helsinki|Stadi]] to its people.",
    "Hki": "It may be:\n* [[Helsinki]]\n{{disambiguation}}",
    "Anchors": "\n\n".join(
        ["See [[GSM|GSM Net]]."] * 400
        + ["See [[GSM services|GSM Net]]."] * 100
        + ["See [[Switching subsystem|GSM Net]]."] * 200
    ),
    "Counts": "We saw [[Espoo]] and [[Espoo]]. " * 20 + "We saw Espoo but not espoo. " * 60,
    "Espoo": "A city.",
} | dict.fromkeys(SMITHS, "A person.")


@pytest.fixture(scope="module")
def seznam(fixture_kb):
    return Linker(fixture_kb, "seznam")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seznam")
    dump = write_dump(folder / "small.xml", PAGES, {"GSM Net": "GSM"})
    return Linker(linkwright.build(dump, folder / "kb", train=False).path, "seznam")


def links(linker, text, spans=None, **options):
    return [(m.text, m.entity and m.entity.id) for m in linker.link(text, spans, **options)]


def detected(linker, text):
    """Every mention before any is chosen, with its candidates."""
    found = []

    def look(batch):
        for spot in batch.spots:
            rows = batch.candidates["entity"][spot["candidates"] :][: spot["count"]].tolist()
            found.append((text[spot["start"] : spot["end"]], {entity.id for entity in batch.kb.entities(rows)}))
        return batch

    *stages, select = pipelines.stages("seznam")
    linker.link(text, pipeline=[*stages, look, select])
    return found


def evidence(linker, text, span):
    (mention,) = linker.explain(text, [span]).mentions
    return {candidate.entity.id: candidate.evidence for candidate in mention.candidates}


def test_a_mention_needs_a_capital_and_more_than_stop_words(small):
    text = "On eBay, not ebay, The Who sold us the US."
    assert [name for name, _ in detected(small, text)] == ["eBay", "US"]


def test_names_are_titles_without_brackets_and_redirects_but_not_anchors_or_disambiguation_pages(small):
    assert small.lookup("Stadi") and small.lookup("Hki")
    assert detected(small, "Mercury, Stadi, Hki, GSM Net") == [
        ("Mercury", {"Mercury (planet)"}),
        ("GSM", {"GSM"}),
        ("GSM Net", {"GSM"}),
    ]


def test_overlapping_mentions_stay_until_the_longest_is_chosen(seznam):
    assert [name for name, _ in detected(seznam, "The Nokia E72")] == ["Nokia", "Nokia E72", "E72"]
    assert links(seznam, "The Nokia E72") == [("Nokia E72", "Nokia E72")]


def test_e72_is_traced_to_the_phone_only_after_it(seznam):
    found = detected(seznam, "The E72 is new. The Nokia E72 sells. The E72 is by Nokia.")
    assert [entities for name, entities in found if name == "E72"] == [{"E72"}, {"E72"}, {"E72", "Nokia E72"}]
    assert found[-1] == ("Nokia", {"Nokia", "Nokia E72"})
    assert links(seznam, "The Nokia E72 sells. The E72 is new.")[-1] == ("E72", "Nokia E72")


@pytest.mark.parametrize("short", ["IOC", "I.O.C", "I.O.C."])
def test_an_abbreviation_is_traced(seznam, short):
    text = f"The International Olympic Committee met, and the {short} voted"
    assert links(seznam, text)[-1] == (short, "International Olympic Committee")
    assert detected(seznam, f"the {short} voted") == [(short, {"Indian Oil Corporation"})]


def test_a_word_in_brackets_abbreviates_the_longest_mention_before_it(small):
    found = detected(small, "The Immigration and Refugee Board (CISR) met. CISR ruled.")
    assert found[-1] == ("CISR", {"CISR", "Immigration and Refugee Board"})
    assert detected(small, "The Immigration and Refugee Board (CISR office) met. CISR ruled.")[-1][1] == {"CISR"}


def test_tracing_makes_no_mention_and_skips_bracketed_terms(small):
    assert detected(small, "Richard Desmond came. Richard sat. Desmond left.")[2:] == [
        ("Desmond", {"Desmond", "Richard Desmond"})
    ]
    assert detected(small, "Mercury is a Planet")[-1] == ("Planet", {"Planet"})


def test_a_word_is_traced_to_the_latest_entities_only(small):
    entities = detected(small, ", ".join(SMITHS) + " and Smith")[-1][1]
    assert len(entities) <= MOST_TRACED + 1 < len(SMITHS)
    assert SMITHS[-1] in entities and SMITHS[0] not in entities


def test_a_candidate_that_was_there_already_is_boosted(seznam):
    assert evidence(seznam, "Barack Obama spoke. Obama left.", (20, 25))["Barack Obama"]["traced"] == 1
    assert evidence(seznam, "Somebody new spoke. Obama left.", (20, 25))["Barack Obama"]["traced"] == 0


def test_the_probabilities_are_the_papers_ratios(small):
    assert evidence(small, "GSM Net", (0, 7))["GSM"]["entity_probability"] == pytest.approx(0.571, abs=0.002)
    assert evidence(small, "Espoo", (0, 5))["Espoo"]["mention_probability"] == pytest.approx(40 / 100, abs=0.01)


def test_the_score_is_made_of_its_evidence(seznam):
    explanation = seznam.explain("Nokia of Espoo, Finland, made Symbian. Nokia left Tampere.")
    candidates = [candidate for mention in explanation.mentions for candidate in mention.candidates]
    assert any(c.evidence["curvature"] and c.evidence["traced"] for c in candidates)
    for candidate in candidates:
        parts = candidate.evidence
        score = parts["pagerank"] * (1 + parts["curvature"] / 4) * parts["entity_probability"]
        score *= 1 + parts["traced"] / 2
        assert candidate.score == pytest.approx(score / (1 + score), abs=0.001)


@pytest.mark.parametrize(("actor", "year"), [("Arnold Schwarzenegger", 1990), ("Colin Farrell", 2012)])
def test_the_graph_settles_a_name(seznam, actor, year):
    assert links(seznam, f"Total Recall stars {actor}.")[0] == ("Total Recall", f"Total Recall ({year} film)")


def test_given_spans_are_traced_and_an_unknown_one_is_nil(seznam):
    text = "Michelle Obama met Zork. Michelle left."
    assert links(seznam, text, [(25, 33), (19, 23)]) == [("Michelle", "Michelle Obama"), ("Zork", None)]


def test_a_query_keeps_close_readings_and_strikes_out_weak_ones(seznam):
    def readings(query, **options):
        return [{m.entity.id for m in reading.mentions} for reading in seznam.interpret(query, **options)]

    assert sorted(map(sorted, readings("total recall movie"))) == [[film] for film in sorted(FILMS)]
    assert readings("total recall schwarzenegger") == [{"Total Recall (1990 film)", "Arnold Schwarzenegger"}]
    assert readings("obama family tree", only=["Barack Obama"]) == [{"Barack Obama"}]
    assert readings("Symbian 9.3 series 60") == [{"Symbian", "S60 (software platform)"}]
    assert readings("how to boil an egg") == []


def test_a_result_does_not_depend_on_its_batch(seznam):
    texts = ["The Nokia E72", "", "(E72) and IOC", "no names", "International Olympic Committee", "IOC. " * 45, "Paris"]
    assert list(seznam.link_many(texts, min_score=0)) == [seznam.link(text, min_score=0) for text in texts]
    assert list(seznam.link_many([])) == []


@pytest.mark.parametrize("left_out", range(3, 11))
def test_any_scoring_stage_can_be_left_out(seznam, left_out):
    stages = pipelines.stages("seznam")
    del stages[left_out]
    assert links(seznam, "Louvre or Espoo.", pipeline=stages) == [("Louvre", "Louvre"), ("Espoo", "Espoo")]


def test_the_graph_follows_a_stage_that_replaces_the_candidates(seznam):
    stages = pipelines.stages("seznam")
    early = stages.copy()
    early.insert(early.index(trace_mentions), early.pop(early.index(ConnectCandidates())))
    text = "The Nokia E72 runs Symbian. The E72 is by Nokia."
    assert seznam.link(text, pipeline=early) == seznam.link(text, pipeline=stages)


def test_settings_that_make_no_sense_are_refused():
    with pytest.raises(InputError, match="at least 2"):
        ConnectCandidates(window=1)
    with pytest.raises(InputError, match="damping"):
        PageRank(damping=1.5)


def test_mentions_in_real_pages_are_in_order_and_apart():
    texts = [document.text for document in read_gold(shared("data/gold/erd14-long.jsonl")).documents]
    found = list(Linker(pipeline="seznam").link_many(texts))
    assert sum(map(len, found)) > len(texts)
    for text, mentions in zip(texts, found, strict=True):
        assert all(text[m.start : m.end] == m.text and 0 < m.score <= 1 for m in mentions)
        assert all(one.end <= other.start for one, other in pairwise(mentions))

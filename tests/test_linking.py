"""What holds for every pipeline that needs no training: offsets, spans, batches and options."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from linkwright import InputError, Linker, pipelines

PIPELINES = ("default", "prior", "seznam")
TEXTS = [
    "Nokia left Espoo for Tampere.",
    "",
    'He said "Barack Obama\\" flew to Zürich\r\nand Paris, France.',
    "nothing here",
    "The New York Times wrote on Dana Obamson and the Louvre. Obamson left.",
]
PIECES = ["Nokia", "Espoo", "Barack", "Obama", "New", "York", "Times", "The", "McDonald", "'s", "Inc", "Apple", "TX"]
PIECES += ["Paris", "Zu\u0308rich", "😀", "\ud800", "\x00", "東京", "72", *" \n\r\t.,()[]\"'-@#&<>", " ", " ", "\n\n"]


def found(mentions):
    return [(mention.text, mention.entity and mention.entity.id) for mention in mentions]


@pytest.fixture(scope="module", params=PIPELINES)
def each(request, fixture_kb):
    return Linker(fixture_kb, request.param)


def test_offsets_are_code_points_of_the_untouched_text(each):
    text = "😀\r\n\r\nWe saw Zu\u0308rich\r\nand then 😀 Finland."
    mentions = each.link(text)
    assert found(mentions) == [("Zu\u0308rich", "Zürich"), ("Finland", "Finland")]
    assert [(mention.start, mention.end) for mention in mentions] == [(12, 19), (32, 39)]


def test_a_possessive_stays_outside_unless_it_is_part_of_the_name(each):
    assert found(each.link("We saw Finland's best McDonald's there.")) == [
        ("Finland", "Finland"),
        ("McDonald's", "McDonald's"),
    ]


def test_a_name_does_not_cross_a_blank_line(each):
    assert ("Michelle\nObama", "Michelle Obama") in found(each.link("We met Michelle\nObama there."))
    assert all("\n" not in mention.text for mention in each.link("We met Michelle\n\nObama there."))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_well_formed_mentions(each, text):
    mentions = each.link(text, nil=True, min_score=0.01)
    for mention in mentions:
        assert text[mention.start : mention.end] == mention.text == mention.text.strip()
        assert mention.text.count("(") == mention.text.count(")")
        assert "\n\n" not in mention.text
        assert 0 <= mention.score <= 1
    assert all(first.end <= second.start for first, second in pairwise(mentions))
    assert len(each.interpret(text)) <= 8


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join), st.data())
def test_any_spans_get_one_answer_each_in_their_order(each, text, data):
    span = st.integers(0, len(text) - 1).flatmap(
        lambda start: st.tuples(st.just(start), st.integers(start + 1, len(text)))
    )
    spans = data.draw(st.lists(span, max_size=4))
    answers = each.link_batch(["Espoo ", text, " Nokia"], [[(5, 6)], spans, [(0, 1)]], nil=True).mentions()[1]
    assert [(mention.start, mention.end) for mention in answers] == spans
    assert answers == each.link(text, spans, nil=True)


def test_a_given_span_is_an_entity_or_nil(each):
    assert found(each.link("Espoo and Qwzx", [(10, 14), (0, 5)])) == [("Qwzx", None), ("Espoo", "Espoo")]


@pytest.mark.parametrize("span", [(3, 2), (0, 99), (-1, 2), (1, 1), (0.5, 2), "x", None])
def test_a_bad_span_is_an_error(linker, span):
    with pytest.raises(InputError, match="span"):
        linker.link("Espoo", [span])


def test_a_result_does_not_depend_on_its_batch_or_thread(each):
    alone = [each.link(text) for text in TEXTS]
    assert list(each.link_many(TEXTS * 900, jobs=2)) == alone * 900
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(each.link, TEXTS * 20)) == alone * 20


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), min_size=2, max_size=6))
@example(["Apple Inc", ". We saw", "Paris (Texas", ") and", "New York Times", "(NYT) NYT"])
def test_no_document_sees_its_neighbours(each, texts):
    options = {"nil": True, "min_score": 0.01}
    assert each.link_batch(texts, **options).mentions() == [each.link(text, **options) for text in texts]
    assert each.interpret_batch(texts).interpretations() == [each.interpret(text) for text in texts]


def test_link_many_is_lazy(linker):
    endless = (f"Espoo {number}" for number in count())
    assert len(list(islice(linker.link_many(endless), 3))) == 3


def test_a_long_document_is_linked_to_its_end(each):
    mentions = each.link("We went from Espoo to Tampere by train. " * 20_000)
    assert len(mentions) == 40_000


def test_objects_json_and_arrow_agree(linker):
    options = {"nil": True, "top_k": 2}
    links = linker.link_batch(TEXTS, **options)
    lines = [json.loads(line) for line in links.jsonl([b"{"] * len(TEXTS)).splitlines()]
    expected = [
        (document, mention.start, mention.text, mention.entity and mention.entity.id, mention.score, mention.nil_id)
        for document, mentions in enumerate(links.mentions())
        for mention in mentions
    ]
    assert {row[3] for row in expected} >= {None, "Zürich"}
    assert expected == [
        (document, row["start"], row["text"], row["entity"] and row["entity"]["id"], row["score"], row.get("nil_id"))
        for document, line in enumerate(lines)
        for row in line["mentions"]
    ]
    table = linker.link_arrow(pa.array([text or None for text in TEXTS]), **options)
    columns = table.select(["document", "start", "text", "entity_id", "score", "nil_id"]).to_pylist()
    assert expected == [tuple(row.values()) for row in columns]


def test_types_filter_after_overlaps(each):
    assert found(each.link("We read the New York Times in Espoo.", types="place")) == [("Espoo", "Espoo")]
    assert found(each.link("We saw Nokia in Espoo.", types=["Company"])) == [("Nokia", "Nokia")]
    with pytest.raises(InputError, match="no type 'planet'"):
        each.link("Espoo", types=["planet"])


def test_top_k_gives_the_runners_up(linker):
    (paris,) = linker.link("We flew to Paris.", top_k=2)
    assert [candidate.entity.id for candidate in paris.candidates] == ["Paris", "Paris, Texas"]
    assert paris.score == paris.candidates[0].score > paris.candidates[1].score


def test_a_call_overrides_the_linkers_options(fixture_kb):
    strict = Linker(fixture_kb, min_score=1)
    assert not strict.link("We saw Espoo.")
    assert strict.link("We saw Espoo.", min_score=None)
    with pytest.raises(TypeError, match="no option 'minscore'"):
        strict.link("Espoo", minscore=1)
    with pytest.raises(InputError, match="no pipeline 'best'"):
        strict.link("Espoo", pipeline="best")


def test_a_linker_pickles_as_its_path_and_options(fixture_kb):
    stored = pickle.dumps(Linker(fixture_kb, "prior", types=["place"]))
    assert len(stored) < 1000
    assert found(pickle.loads(stored).link("We saw Barack Obama in Espoo.")) == [("Espoo", "Espoo")]


def test_a_stage_of_ones_own_joins_a_pipeline(fixture_kb):
    def only_short_names(batch):
        spots = batch.spots[batch.candidates["spot"]]
        batch.candidates["score"] *= spots["end"] - spots["start"] <= 5
        return batch

    stages = pipelines.stages("default")
    stages.insert(-1, only_short_names)
    assert found(Linker(fixture_kb, stages).link("We saw Espoo and Tampere.")) == [("Espoo", "Espoo")]


def test_later_chunks_profit_from_earlier_ones(linker):
    first, second = "We met Michelle Obama in Paris. ", "Later we asked Obama about it."
    assert found(linker.link(second)) == [("Obama", "Barack Obama")]
    for boundaries in ([len(first)], [(0, len(first)), (len(first), len(first + second))]):
        chunks = linker.link_chunks(first + second, boundaries)
        assert [len(chunk) for chunk in chunks] == [2, 1]
        assert found(chunks[1]) == [("Obama", "Michelle Obama")]


def test_entities_are_found_by_id_former_title_and_name(linker):
    assert linker.entity("USA") == linker.entity("united_States")
    assert linker.entity("USA").url == "https://wiki.example/wiki/United_States"
    assert linker.entity("Atlantis") is None
    assert [sense.entity.id for sense in linker.lookup("nokia")] == ["Nokia", "Nokia, Finland"]
    assert {"Nokia", "Finland"} <= {neighbour.entity.id for neighbour in linker.related("Espoo")}
    assert [entity.id for entity in linker.suggest("Barack O")] == ["Barack Obama"]

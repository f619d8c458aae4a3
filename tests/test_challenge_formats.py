"""The files of ERD, TAC and GERBIL."""

import json

import pytest
from environment import shared
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright import Entity, InputError, Mention
from linkwright.formats import erd, nif, tac
from linkwright.formats.gold import read_gold
from linkwright.results import Label

OSLO = Entity("Oslo", "Oslo", "https://en.wikipedia.org/wiki/Oslo", "place", ids={"freebase": "/m/05l64"})


def test_the_long_track_counts_bytes_and_reads_back(tmp_path):
    text = "😀 Café\r\nin Oslo"
    lines = "".join(erd.long_track_lines("texts/d1.txt", text, [Mention(11, 15, "Oslo", OSLO, 0.5)]))
    assert lines == "d1\t15\t19\t/m/05l64\tOslo\tOslo\t0.5000\t0.5000\n"
    (tmp_path / "run").mkdir()
    (tmp_path / "run/d1.txt").write_bytes(text.encode())
    (tmp_path / "run.tsv").write_text(lines, "utf-8-sig")
    assert read_gold(tmp_path / "run.tsv").documents == [("d1", text, (Label(11, 15, "/m/05l64"),))]


def test_native_erd_files_hold_what_their_json_twins_do():
    folder = shared("data/gold")

    def both(native, twin):
        ids = folder / "native/freebase-ids.tsv"
        return read_gold(folder / "native" / native, freebase_ids=ids), read_gold(folder / twin)

    for names in (("erd14-short.gold.tsv", "erd14-short.jsonl"), ("y-erd-dev.tsv", "y-erd-dev.jsonl")):
        native, twin = ({q.id: (q.text.strip('"'), set(q.readings)) for q in gold.queries} for gold in both(*names))
        assert native == twin
    native, twin = both("erd14-long.gold.tsv", "erd14-long.jsonl")
    assert {d[:2] for d in native.documents} == {d[:2] for d in twin.documents}
    ours, theirs = ({(d.id, *label) for d in gold.documents for label in d.labels} for gold in (native, twin))
    assert (len(ours), len(theirs), len(theirs - ours)) == (1166, 1160, 6)  # the twin corrects six faulty offsets


def test_a_real_nif_file():
    documents = read_gold(shared("data/gold/native/five-affiliations.ttl")).documents
    assert len(documents) == 5
    assert {label.entity[0] for document in documents for label in document.labels} == {"Q"}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(min_size=1), st.text(min_size=1), st.text(min_size=1))
def test_any_text_and_id_survive_nif(key, text, entity):
    mention = Mention(0, len(text), text, Entity(entity, "title"), 0.5)
    [document] = nif.read_nif(nif.write_nif([(key, text, [mention])]))
    assert document == (key, text, (Label(0, len(text), entity),))


def test_nif_names_entities_as_gerbil_knows_them():
    turtle = nif.write_nif([("d", "Oslo, Xy", [Mention(0, 4, "Oslo", OSLO, 1), Mention(6, 8, "Xy", None, 1)])])
    assert b"<http://dbpedia.org/resource/Oslo>" in turtle
    assert nif.read_nif(turtle)[0].labels == ((0, 4, "Oslo"), (6, 8, None))
    with pytest.raises(InputError, match="count code points"):
        nif.read_nif(turtle.replace(b'"Oslo, Xy"', b'" Oslo, Xy"'))
    with pytest.raises(InputError, match="not valid Turtle"):
        nif.read_nif(turtle[:-20])


def test_tac_queries_with_and_without_offsets(tmp_path):
    sgml = "<DOC><DOCID> web-1 </DOCID><TEXT>AT&amp;T and R&D <br> Parisian Paris, then Paris\nHilton</TEXT></DOC>"
    (tmp_path / "tac").mkdir()
    (tmp_path / "tac/many.sgm").write_text(sgml + '<DOC id="news-2"><P>Only Oslo</P></DOC>')
    names = ["AT&amp;T", "Paris", "Paris Hilton", "Oslo", "Oslo", "Oslo"]
    places = [*["web-1</docid>"] * 2, f"web-1</docid><beg>{sgml.rindex('Paris')}</beg>", "news-2</docid>"]
    places += ["web-1</docid>", "gone</docid>"]
    pairs = enumerate(zip(names, places, strict=True))
    queries = "".join(f'<query id="Q{n}"><name>{name}</name><docid>{place}</query>' for n, (name, place) in pairs)
    (tmp_path / "tac.xml").write_text(f"<kbpentlink>{queries}</kbpentlink>")
    (tmp_path / "tac.tab").write_text("".join(f"Q{n}\t{'E1' if n else 'NIL7'}\tORG\tNO\tWL\n" for n in range(6)))
    problems = []
    gold = read_gold(tmp_path / "tac.tab", on_error=problems.append)
    found = [(d.text[start:end], entity) for d in gold.documents for start, end, entity in d.labels]
    assert found == [("AT&T", None), ("Paris", "E1"), ("Paris\nHilton", "E1"), ("Oslo", "E1"), ("", "E1"), ("", "E1")]
    assert gold.documents[1].labels[0].start == sgml.index("Paris,")
    assert [str(problem).split(":")[0] for problem in problems] == ["query Q4", "query Q5"]


def test_tac_answers_use_the_ids_of_its_kb():
    def answer(entity, tac_kb):
        return next(tac.answer_lines("Q1", [Mention(0, 4, "Oslo", entity, 1.0)], tac_kb)).split("\t")[1]

    assert answer(Entity("Oslo", "Oslo", ids={"tac": "E7"}), True) == "E7"
    assert answer(OSLO, False) == "Oslo"
    assert answer(OSLO, True) == answer(None, True)
    assert tac.entity_or_nil(answer(None, True)) is None


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"text": "a"}], '"mentions"'),
        ([{"text": "a", "mentions": [{"start": 0, "end": 1}]}], '"entity"'),
        ([{"text": "a", "mentions": [{"start": 0, "end": 2, "entity": "A"}]}], "not a span"),
        ([{"id": 1, "text": "a", "mentions": []}] * 2, "line 2: the id '1' is used twice"),
        ([{"text": "a", "mentions": []}, {"text": "a", "interpretations": []}], "mixes"),
        ([], "holds no labelled"),
    ],
)
def test_bad_gold_names_the_cause(tmp_path, records, cause):
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(InputError, match=cause):
        read_gold(tmp_path / "gold.jsonl")

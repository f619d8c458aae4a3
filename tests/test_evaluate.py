"""`evaluate`, on cases worked out by hand and against two independent scorers."""

import json
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import lxml.html
import pytest
from commands import run, small_kb, write_records
from environment import need, shared

from linkwright import Linker
from linkwright.evaluation import evaluate

TEXT = "<i>So</i> Nokia left Espoo for Helsinki, said Sibelius of Helsingfors, in Suomi and at Tampere with Nokia."
LABELS = {
    "Nokia": "nokia",
    "Espoo": None,
    "for Helsinki": "Helsinki",
    "Sibelius": "Sibelius_(software)",
    "Helsingfors": "Helsinki",
    "Suomi": "Helsinki",
    "Tampere": "Tampere",
}
# neleval 3.1.1 uses names that Python and NumPy have since removed.
NELEVAL = """
import collections, collections.abc, numpy, runpy
collections.Sequence, numpy.int = collections.abc.Sequence, int
runpy.run_module("neleval", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def kb(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = small_kb(tmp_path_factory.getbasetemp())
    monkeypatch.setenv("LINKWRIGHT_KB", str(path))
    return path


@pytest.fixture
def gold():
    mentions = [{"start": TEXT.index(w), "end": TEXT.index(w) + len(w), "entity": e} for w, e in LABELS.items()]
    return write_records(Path("gold.jsonl"), [{"id": "<d>", "text": TEXT, "mentions": mentions}])


def figures(*arguments, **more):
    return json.loads(run("evaluate", *arguments, "--json", **more).stdout)


def test_figures_and_errors_by_kind(kb, gold):
    result = evaluate(Linker(kb, "prior"), gold)
    assert [(TEXT[m.start : m.end], m.kind) for m in result.mistakes] == [
        ("Espoo", "linked a NIL"),
        ("for Helsinki", "wrong span"),
        ("Sibelius", "wrong entity"),
        ("Suomi", "not a candidate"),
        ("Tampere", "not in the KB"),
        ("Nokia", "spurious"),
    ]
    expected = {"exact_p": 2 / 6, "exact_r": 2 / 6, "overlap_f1": 3 / 6, "kb_coverage": 5 / 6, "accuracy_nil": 0}
    assert {name: result.figures[name] for name in expected} == pytest.approx(expected)
    assert evaluate(Linker(kb, "prior"), gold, given=True, absent_as_nil=True).figures["accuracy_nil"] == 1 / 2


def test_the_report_shows_each_error_in_its_text(gold):
    assert "Candidate recall" in run("evaluate", gold, "--pipeline", "prior", "--report", "report.html").stdout
    page = lxml.html.parse("report.html").getroot()
    assert {mark.text for mark in page.iter("mark")} == set(LABELS) - {"Helsingfors"}
    assert len(page.xpath("//polyline")) == 3
    assert not page.xpath("//i | //d")


@pytest.mark.parametrize(
    ("name", "options"), [("tweeki", []), ("n3-reuters128", ["--given"]), ("y-erd-dev", []), ("erd14-long", [])]
)
def test_the_shared_scorer_agrees(name, options, monkeypatch, capsys):
    monkeypatch.delenv("LINKWRIGHT_KB")
    gold = shared(f"data/gold/{name}.jsonl")
    run("query" if "y-erd" in name else "link", gold, *options, "--out", "found.jsonl")
    monkeypatch.syspath_prepend(shared("score.py").parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("score.redirects", dict)  # it follows those of a dump, and the starter has none
    monkeypatch.setattr(sys, "argv", ["score.py", str(gold), "found.jsonl", "--json"])
    import_module("score").main()
    theirs = json.loads(capsys.readouterr().out)
    theirs = {key: value for key, value in theirs.items() if options or not key.startswith("accuracy")}
    ours = figures(gold, *options)
    assert theirs.get("exact_f1", theirs.get("mean_f")) > 0.1
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs)


def test_erd_gold_by_freebase_id():
    Path("erd.queries.tsv").write_text("T1\tnokia espoo\nT2\tcheap shoes\nT3\tnokia phones\nT4\ttampere\n")
    Path("erd.gold.tsv").write_text("T1\t0\t/m/05b5c\tnokia\t1\nT1\t0\t/m/02q2t\tespoo\t1\nT4\t0\t/m/0ftjx\tx\t1\n")
    result = figures("erd.gold.tsv", "--report", "report.html")
    assert (result["mean_f"], result["errors"]) == (0.5, {"spurious": 1, "not in the KB": 1})
    Path("erd.gold.tsv").write_text("T4\t0\t/m/0ftjx\tx\t1\n")
    assert "--freebase-ids" in run("evaluate", "erd.gold.tsv").stderr


def write_tac(cases):
    Path("tac").mkdir()
    queries = key = ""
    for number, (name, answer, kind) in enumerate(cases):
        sgml = f'<DOC id="d{number}"><TEXT>We heard of {name} today.</TEXT></DOC>'
        Path(f"tac/d{number}.sgm").write_text(sgml)
        offsets = f"<beg>{sgml.index(name)}</beg><end>{sgml.index(name) + len(name) - 1}</end>"
        queries += f'<query id="Q{number}"><name>{name}</name><docid>d{number}</docid>{offsets}</query>'
        key += f"Q{number}\t{answer}\t{kind}\n"
    Path("tac.xml").write_text(f"<kbpentlink>{queries}</kbpentlink>")
    Path("tac.tab").write_text(key)


TAC = [
    ("Nokia", "Nokia", "ORG"),
    ("Espoo", "Espoo", "GPE"),
    ("Helsinki", "NIL0001", "GPE"),
    ("Obamson", "NIL0002", "PER"),
    ("Zorblat", "NIL0003", "ORG"),
    ("Suomi", "Helsinki", "GPE"),
    ("Helsingfors", "Helsinki", "GPE"),
]


def test_table_1_and_neleval_agree():
    need(find_spec("neleval"), "neleval")

    def neleval(*arguments):
        return subprocess.check_output([sys.executable, "-c", NELEVAL, *arguments])

    write_tac(TAC)
    ours = figures("tac.tab")
    table = [ours[f"accuracy_{name}"] for name in ("all", "in_kb", "nil", "org", "gpe", "per")]
    assert table == pytest.approx([5 / 7, 3 / 4, 2 / 3, 1, 2 / 4, 1])
    run("link", "tac.xml", "tac", "--given", "--format", "tac", "--out", "run.tab")
    for name in ("tac", "run"):
        Path(f"{name}.tsv").write_bytes(neleval("prepare-tac", "-q", "tac.xml", f"{name}.tab"))
    measures = ["strong_all_match", "strong_link_match", "strong_nil_match"]
    theirs = json.loads(neleval("evaluate", "-fjson", *(f"-m{name}" for name in measures), "-gtac.tsv", "run.tsv"))
    assert [theirs[name]["recall"] for name in measures] == pytest.approx(table[:3])


def test_a_tac_query_without_its_document_is_reported_and_wrong():
    write_tac(TAC)
    Path("tac/d3.sgm").unlink()
    result = run("link", "tac.xml", "tac", "--given", "--format", "tac", status=1)
    assert (len(result.stdout.splitlines()), result.stderr[:16]) == (6, "error: query Q3:")
    assert figures("tac.tab", status=1)["accuracy_all"] == pytest.approx(4 / 7)


def test_a_tac_kb_joined_to_other_entities_answers_with_its_own_ids():
    entry = '<entity wiki_title="Espoo" type="GPE" id="E0000007" name="Espoo"><wiki_text>A city.</wiki_text></entity>'
    Path("kb.xml").write_text(f"<knowledge_base>{entry}</knowledge_base>")
    Path("more.csv").write_text("name\nHelsinki\n")
    run("build", "kb.xml", "more.csv", "--out", "kb")
    write_tac([("Espoo", "E0000007", "GPE"), ("Helsinki", "NIL0001", "GPE")])
    answers = run("link", "tac.xml", "tac", "--given", "--format", "tac", "--kb", "kb").stdout.splitlines()
    assert [line.split("\t")[1][:3] for line in answers] == ["E00", "NIL"]
    assert figures("tac.tab", "--kb", "kb")["accuracy_all"] == 1

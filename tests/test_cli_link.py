"""`link` and `query`: what goes in, and what comes out."""

import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import lxml.html
import pyarrow.parquet as pq
import pytest
from commands import records, run, small_kb, write_records

from linkwright.formats.nif import read_nif

TEXT = "😀 Nokia left Espoo.\r\nNokia <script>stayed</script>."
SPANS = [(2, 7, "Nokia"), (13, 18, "Espoo"), (21, 26, "Nokia")]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINKWRIGHT_KB", str(small_kb(tmp_path_factory.getbasetemp())))
    write_records(Path("in.jsonl"), [{"id": "a", "text": TEXT, "title": "@news"}, {"id": 2, "text": "", "title": None}])


def spans(record):
    return [(m["start"], m["end"], m["entity"] and m["entity"]["id"]) for m in record["mentions"]]


def test_a_text_a_file_and_a_pipe_give_the_same_links():
    Path("a.txt").write_bytes(TEXT.encode())
    for result in (run("link", "--text", TEXT), run("link", "a.txt"), run("link", stdin=TEXT.encode())):
        assert list(map(spans, records(result.stdout))) == [SPANS]
    assert [(r["id"], spans(r)) for r in records(run("link", "in.jsonl").stdout)] == [("a", SPANS), (2, [])]


def test_the_linkers_options_reach_it():
    Path("only.txt").write_text("Espoo\n")
    for options in (["--types", "place,person"], ["--only", "only.txt"]):
        assert spans(records(run("link", "in.jsonl", *options).stdout)[0]) == [SPANS[1]]
    [record] = records(run("link", "--text", "We met Sibelius and Dana Obamson.", "--top-k", 2, "--nil").stdout)
    assert spans(record) == [(7, 15, "Jean Sibelius"), (20, 32, None)]
    assert len(record["mentions"][0]["candidates"]) == 2


def test_given_spans_get_an_entity_or_nil():
    given = [{"start": 2, "end": 7, "entity": "Espoo"}, {"start": 8, "end": 12}]
    write_records(Path("given.jsonl"), [{"id": "a", "text": TEXT, "mentions": given}])
    assert spans(json.loads(run("link", "given.jsonl", "--given").stdout)) == [SPANS[0], (8, 12, None)]


def test_tables_hold_the_same_rows_and_no_formula():
    for name in ("out.csv.gz", "out.parquet"):
        run("link", "in.jsonl", "--keep", "title", "--out", name)
    rows = list(csv.DictReader(io.StringIO(gzip.decompress(Path("out.csv.gz").read_bytes()).decode())))
    stored = pq.read_table("out.parquet").to_pylist()
    for table in (rows, stored):
        assert [(int(row["start"]), int(row["end"]), row["entity_id"]) for row in table] == SPANS
    assert (stored[1]["document_title"], stored[1]["description"]) == ("@news", '=1+1, a "city" <b>')
    assert (rows[1]["document_title"], rows[1]["description"]) == ("'@news", '\'=1+1, a "city" <b>')


def test_a_row_for_each_entity():
    rows = records(run("link", "in.jsonl", "--per", "entity").stdout)
    assert [(row["id"], row["entity_id"], row["count"]) for row in rows] == [("a", "Nokia", 2), ("a", "Espoo", 1)]


@pytest.mark.parametrize("form", ["csv", "parquet", "html", "nif", "erd", "tac", "text", "jsonl"])
def test_every_format_takes_a_document_without_links(form):
    run("link", "--text", "nothing here", "--format", form, "--out", "out.x")
    assert b"Nokia" not in Path("out.x").read_bytes()


def test_text_stays_text_in_a_page_and_on_a_terminal():
    run("link", "in.jsonl", "--out", "out.html")
    page = lxml.html.fromstring(Path("out.html").read_text("utf-8"))
    assert [mark.text_content() for mark in page.iter("mark")] == ["Nokia", "Espoo", "Nokia"]
    assert not page.xpath("//script | //b")
    shown = run("link", "--text", "In Espoo \x1b[2J[bold]", "--format", "text").stdout
    assert "In [Espoo] [2J[bold]" in shown


def test_nif_in_and_out():
    run("link", "in.jsonl", "--out", "first.ttl")
    run("link", "first.ttl", "--given", "--out", "second.ttl")
    for name in ("first.ttl", "second.ttl"):
        assert read_nif(Path(name).read_bytes()) == [("a", TEXT, tuple(SPANS)), ("2", "", ())]


def test_erd_on_both_tracks():
    long = run("link", "in.jsonl", "--format", "erd").stdout.splitlines()
    assert long[0].split("\t")[:4] == ["a", "5", "10", "/m/05b5c"]
    short = run("query", "--format", "erd", stdin="T-1\tnokia espoo\nT-2\tcheap shoes\n").stdout.splitlines()
    assert [line.split("\t")[:4] for line in short] == [
        ["T-1", "0", "/m/05b5c", "nokia"],
        ["T-1", "0", "/m/02q2t", "espoo"],
    ]


def test_queries():
    found = records(run("query", stdin="nokia espoo\ncheap shoes\n").stdout)
    assert [list(map(spans, r["interpretations"])) for r in found] == [[[(0, 5, "Nokia"), (6, 11, "Espoo")]], []]
    rows = csv.DictReader(io.StringIO(run("query", "--text", "nokia espoo", "--format", "csv").stdout))
    assert [row["entity_id"] for row in rows] == ["Nokia", "Espoo"]
    assert "[nokia] [espoo]" in run("query", "--text", "nokia espoo", "--format", "text").stdout


def test_a_bad_record_fails_the_run_after_the_rest():
    result = run("link", stdin='{"text": "In Espoo"}\n{bad\n{"text": "In Helsinki"}\n', status=1)
    assert [record["id"] for record in records(result.stdout)] == ["1", "3"]
    assert result.stderr.startswith("error: standard input, line 2: not valid JSON")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "no such file"),
        (["--text", "Nokia", "left"], "in quotes"),
        (["--text", "caf\udce9"], "not UTF-8"),
        (["in.jsonl", "--kb", "."], "not a KB"),
        (["in.jsonl", "--pipeline", "best"], "best"),
        (["in.jsonl", "--only", "missing.txt"], "missing.txt"),
        (["in.jsonl", "--out", "in.jsonl"], "also an input"),
        (["in.jsonl", "--out", "out.xlsx"], ".csv"),
        (["in.jsonl", "--out", "in.jsonl/out.csv"], "in.jsonl"),
        (["in.jsonl", "--per", "entity", "--format", "html"], "makes a table"),
    ],
)
def test_an_error_is_one_line(arguments, cause):
    result = run("link", *arguments, status=1)
    [line] = result.stderr.splitlines()
    assert cause in line
    assert not result.stdout


def test_a_run_that_reads_nothing_keeps_the_old_output():
    Path("out.csv").write_text("old")
    run("link", "in.jsonl", "--text-column", "body", "--out", "out.csv", status=1)
    assert Path("out.csv").read_text() == "old"


def test_linking_a_text_loads_no_heavy_library():
    run("link", "--text", "In Espoo")
    command = [sys.executable, "-X", "importtime", "-m", "linkwright", "link", "--text", "In Espoo"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "numba" in loaded
    assert loaded.isdisjoint({"pyarrow", "duckdb", "rich", "lxml", "httpx", "pyoxigraph", "sklearn", "wordfreq"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.jsonl", "--min-score", 50], "from 0 to 1"),
        (["in.jsonl", "--top-k", 3, "--format", "csv"], "no place for the candidates"),
        (["in.jsonl", "--kb", "in.jsonl"], "linkwright build"),
        (["report.pdf"], "save it as plain text"),
        (["report.docx"], "save it as plain text"),
    ],
)
def test_a_common_mistake_is_told_with_its_remedy(arguments, cause):
    Path("report.pdf").write_bytes(b"%PDF-1.4\n\xe2\xe3\n")
    with zipfile.ZipFile("report.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document>Nokia</document>")
    assert cause in run("link", *arguments, status=1).stderr

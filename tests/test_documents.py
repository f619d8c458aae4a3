"""Documents and queries, read from files as people save them."""

import bz2
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linkwright import InputError
from linkwright.formats.documents import Corpus
from linkwright.formats.records import InputOptions

PAIRS = [("007", "Nokia left Espoo."), ("b", 'Café "Zürich";\r\nsecond line 😀')]
LINES = "".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in PAIRS).encode()
CSV = 'id,text\n007,Nokia left Espoo.\nb,"Café ""Zürich"";\r\nsecond line 😀"\n'


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path, problems = tmp_path / name, []
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        documents = list(Corpus([path.relative_to(tmp_path)], InputOptions(on_error=problems.append, **options)))
        return documents, list(map(str, problems))

    return read


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.jsonl", LINES, {}),
        ("no-ending", LINES, {}),
        ("bom.jsonl", b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"), {}),
        ("a.jsonl.gz", gzip.compress(LINES), {}),
        ("a.csv.bz2", bz2.compress(CSV.encode()), {}),
        ("a.json", json.dumps([{"ID": key, "Text": text} for key, text in PAIRS], indent=1), {}),
        ("export", CSV, {}),
        ("excel.csv", "\ufeffExport;\n;\n" + CSV.replace(",", ";").replace("id;text", "Id;TEXT"), {}),
        ("utf16.csv", CSV.encode("utf-16"), {"encoding": "utf-16"}),
        ("own.csv", CSV.replace("id,text", "Ref,Body"), {"text_column": "body", "id_column": "ref"}),
    ],
)
def test_every_form_gives_the_same_documents(read, name, content, options):
    documents, problems = read(name, content, **options)
    assert ([document[:2] for document in documents], problems) == (PAIRS, [])


def test_parquet_with_kept_columns(read, tmp_path):
    pq.write_table(pa.table({"id": [4, 5], "text": ["One", "Two"], "Year": [1999, None]}), tmp_path / "t")
    documents, _ = read("a.parquet", (tmp_path / "t").read_bytes(), keep=["year"])
    assert [(d.id, d.text, d.kept) for d in documents] == [(4, "One", [1999]), (5, "Two", [None])]


def test_a_text_file_is_one_document_with_its_line_ends(read):
    documents, _ = read("note.txt", "\ufeffText, of course.\r\n\r\nMore")
    assert [document[:2] for document in documents] == [("note.txt", "Text, of course.\r\n\r\nMore")]


def test_bad_records_are_reported_by_line_and_the_rest_go_on(read):
    lines = [b'{"text":"ok"}', b"{oops", b'{"text":3}', b'{"body":"x"}', b"[1]", b'{"text":"\\ud800"}']
    documents, problems = read("a.jsonl", b"\n".join([*lines, b'{"text":"caf\xe9"}', b'{"text":"end"}']))
    assert [document[:2] for document in documents] == [("1", "ok"), ("8", "end")]
    assert [problem.split(":")[0] for problem in problems] == [f"a.jsonl, line {line}" for line in range(2, 8)]


@pytest.mark.parametrize(
    ("name", "content", "options", "advice"),
    [
        ("a.txt", "café".encode("cp1252"), {}, "--encoding"),
        ("a.txt", "Oslo".encode("utf-16"), {}, "--encoding"),
        ("a.csv", "id,body\n1,Oslo\n", {}, "--text-column"),
        ("a.csv", CSV, {"keep": ["date"]}, '"date"'),
        ("a.txt", "Oslo", {"given": True}, "--given needs"),
        ("a.gz", gzip.compress(LINES)[:30], {}, "cut short"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_cause(read, name, content, options, advice):
    documents, [problem] = read(name, content, **options)
    assert not documents
    assert advice in problem


def test_given_spans_are_checked(read):
    spans = [[{"start": 0, "end": 4, "entity": "ignored"}], [{"start": 2, "end": 9}], [{"start": "x", "end": 2}], None]
    documents, problems = read("a", "\n".join(json.dumps({"text": "Oslo", "mentions": m}) for m in spans), given=True)
    assert [document.spans for document in documents] == [[(0, 4)]]
    assert len(problems) == 3
    assert read("a.csv", "text,start,end\nIn Oslo,3,7\n", given=True)[0][0].spans == [(3, 7)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("q.txt", "total recall\r\n\r\ntext\n", [("1", "total recall"), ("3", "text")]),
        ("q.tsv", 'T-1\t"total recall\nT-2\tquery\n', [("T-1", '"total recall'), ("T-2", "query")]),
        ("q.tsv", "qid\tquery\nT-1\toslo\n", [("T-1", "oslo")]),
        ("q.tsv", '"T-1"\t"a ""b"""\nT-2\toslo\tremark\nT-3\t\n', [("T-1", 'a "b"'), ("T-2", "oslo"), ("T-3", "")]),
        ("q.jsonl", '{"id": 7, "query": "oslo"}', [(7, "oslo")]),
    ],
)
def test_queries(read, name, content, expected):
    documents, problems = read(name, content, queries=True)
    assert ([document[:2] for document in documents], problems) == (expected, [])


def test_a_title_above_queries_with_ids_is_no_query(read):
    documents, [problem] = read("q.tsv", "Report\nT-1\toslo\nT-2\tespoo\n", queries=True)
    assert ([document.id for document in documents], problem[:14]) == (["T-1", "T-2"], "q.tsv, line 1:")


def test_folders_are_read_in_order_without_hidden_files_or_the_output(tmp_path):
    for name in ("b.txt", "a/z.txt", ".git/x", "out/part-000000.jsonl", "a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    corpus = Corpus([tmp_path], InputOptions(), skip=tmp_path / "out")
    assert [document.text for document in corpus] == ["a.txt", "b.txt", "a/z.txt"]
    assert corpus.bytes_read() == corpus.size() == 17
    with pytest.raises(InputError, match="also an input"):
        Corpus([tmp_path / "a.txt"], InputOptions(), skip=tmp_path / "a.txt")

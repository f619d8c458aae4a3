"""The commands that make a KB and look into it."""

import bz2
import json
import shutil
from pathlib import Path

import pytest
from commands import run, small_kb, write_records
from dump_server import DumpServer

import linkwright
from linkwright.pipelines import PIPELINES

DUMP = b"""<mediawiki><siteinfo><base>https://simple.wikipedia.org/wiki/Main_Page</base></siteinfo>
<page><title>Oslo</title><ns>0</ns><id>1</id><revision><text>'''Oslo''' is in [[Norway]].</text></revision></page>
<page><title>Norway</title><ns>0</ns><id>2</id><revision><text>'''Norway''' has [[Oslo]].</text></revision></page>
</mediawiki>"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINKWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LINKWRIGHT_KB", str(small_kb(tmp_path_factory.getbasetemp())))


def meanings(name, *options):
    return [sense["entity"]["id"] for sense in json.loads(run("lookup", name, "--json", *options).stdout)]


def test_version_and_help():
    assert run("--version").stdout == f"linkwright {linkwright.__version__}\n"
    assert all(name in run("link", "--help").stdout for name in PIPELINES)


def test_build_a_table_then_add_to_it():
    Path("stock.csv").write_bytes("SKU;Product\n007;Café Zorblat\n".encode("cp1252"))
    columns = ["--column", "id=SKU", "--column", "name=Product"]
    assert "--encoding" in run("build", "stock.csv", "--out", "kb", *columns, status=1).stderr
    assert "Built kb" in run("build", "stock.csv", "--out", "kb", *columns, "--encoding", "cp1252").stderr
    Path("more.csv").write_text("SKU,Product\n008,Quuxinator\n")
    run("add", "more.csv", "--kb", "kb", *columns)
    assert (meanings("café zorblat", "--kb", "kb"), meanings("Quuxinator", "--kb", "kb")) == (["007"], ["008"])


def test_build_a_wiki_by_name():
    with DumpServer() as server:
        server.add_legacy("simplewiki", "20260101", {"simplewiki-20260101-pages-articles.xml.bz2": bz2.compress(DUMP)})
        run("build", "simplewiki", "--mirror", server.url, "--date", "20260101", "--no-train")
    assert meanings("oslo", "--kb", "simplewiki") == ["Oslo"]


def test_train_on_labelled_documents(fixture_kb):
    shutil.copytree(fixture_kb, "kb")
    before = json.loads(run("info", "--kb", "kb", "--json").stdout)["id"]
    mentions = [{"start": 0, "end": 5, "entity": "Nokia"}]
    write_records(Path("gold.jsonl"), [{"text": "Nokia makes phones.", "mentions": mentions}])
    run("train", "--kb", "kb", "--gold", "gold.jsonl")
    assert json.loads(run("info", "--kb", "kb", "--json").stdout)["id"] != before


def test_info_verifies_checksums():
    kb = linkwright.build([{"name": "Zorblat"}], "kb").path
    assert "rows (table)" in run("info", "--kb", kb, "--verify").stdout
    damaged = next(file for file in kb.rglob("*") if file.is_file() and b"Zorblat" in file.read_bytes())
    damaged.write_bytes(damaged.read_bytes().replace(b"Zorblat", b"Zorblot"))
    assert "damaged" in run("info", "--kb", kb, "--verify", status=1).stderr


def test_lookup_and_explain():
    assert meanings("Sibelius") == ["Jean Sibelius", "Sibelius (software)"]
    assert "scorewriter" in run("lookup", "sibelius").stdout
    assert "Helsinki" in run("lookup", "Hels").stderr
    shown = run("explain", "--text", "We met Sibelius.").stdout
    assert "7-15  Sibelius → Jean Sibelius" in shown
    assert "Sibelius (software)" in shown
    [item] = json.loads(run("explain", "--text", "We met Sibelius.", "--span", "3-6", "--json").stdout)["mentions"]
    assert (item["mention"]["text"], item["mention"]["entity"]) == ("met", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["build", "missing.csv", "--out", "kb"], "missing.csv"),
        (["build", "a.csv"], "--out"),
        (["build", "a.csv", "--out", "kb", "--date", "20260101"], "wiki's name"),
        (["build", "a.csv", "--out", "kb", "--column", "name"], "FIELD=HEADER"),
        (["add", "a.csv"], "starter KB is never changed"),
        (["train"], "starter KB is never changed"),
        (["evaluate", "missing.jsonl"], "missing.jsonl"),
        (["explain", "--text", "Oslo", "--span", "0-9"], "not a span"),
    ],
)
def test_an_error_is_one_line(arguments, cause, monkeypatch):
    monkeypatch.delenv("LINKWRIGHT_KB")
    [line] = run(*arguments, status=1).stderr.splitlines()
    assert cause in line

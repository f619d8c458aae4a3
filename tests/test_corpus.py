"""Long runs: threads, stopping and going on."""

import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from commands import PROGRAM, records, run, small_kb, write_records

import linkwright
from linkwright.workflows import corpus

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and devices")
# Dies without warning just before or after the third part is committed.
KILLED = """
import os, sys
from linkwright.cli.main import main
from linkwright.workflows import corpus, outputs

corpus.BATCH_CHARACTERS, corpus.PART_CHARACTERS = 500, 2000
commit, when = outputs.Parts.commit, sys.argv.pop()

def dying(parts, documents):
    last = parts.next_path() == parts.path(2)
    if not (last and when == "before"):
        commit(parts, documents)
    if last:
        os._exit(9)

outputs.Parts.commit = dying
main()
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINKWRIGHT_KB", str(small_kb(tmp_path_factory.getbasetemp())))
    monkeypatch.setattr(corpus, "BATCH_CHARACTERS", 500)
    monkeypatch.setattr(corpus, "PART_CHARACTERS", 2000)
    write_records(Path("in.jsonl"), ({"id": n, "text": "Nokia left Espoo. " * (n % 4)} for n in range(300)))


def parts(folder):
    return {file.name: file.read_text() for file in sorted(Path(folder).glob("part-*"))}


def test_jobs_and_parts_change_nothing():
    whole = run("link", "in.jsonl").stdout
    assert [record["id"] for record in records(whole)] == list(range(300))
    assert run("link", "in.jsonl", "--jobs", 3).stdout == whole
    run("link", "in.jsonl", "--jobs", 2, "--out", "out")
    assert len(parts("out")) > 3
    assert "".join(parts("out").values()) == whole


def test_a_folder_of_parquet_parts_is_one_table():
    run("link", "in.jsonl", "--out", "out", "--format", "parquet")
    run("link", "in.jsonl", "--out", "one.parquet")
    assert pq.read_table("out").to_pylist() == pq.read_table("one.parquet").to_pylist() != []


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_killed_run_goes_on_with_nothing_lost_or_doubled(when):
    run("link", "in.jsonl", "--out", "unbroken")
    assert subprocess.run([sys.executable, "-c", KILLED, "link", "in.jsonl", "--out", "out", when]).returncode == 9
    assert len(parts("out")) == 3
    assert not Path("out/_SUCCESS").exists()
    for _ in range(2):
        assert "were there already" in run("link", "in.jsonl", "--out", "out", "--jobs", 2).stderr
        assert parts("out") == parts("unbroken")
    assert Path("out/_SUCCESS").exists()


def test_a_run_goes_on_only_as_it_began():
    def refusal(*options, **more):
        return run("link", *options, "--out", "out", status=1, **more).stderr

    run("link", "in.jsonl", "--out", "out")
    before = parts("out")
    linkwright.build([{"name": "Espoo"}], "other")
    assert "another KB" in refusal("in.jsonl", "--kb", "other")
    assert "other settings (min_score)" in refusal("in.jsonl", "--min-score", 0.9)
    assert "other settings (format)" in refusal("in.jsonl", "--format", "csv")
    assert "another input" in refusal(stdin=Path("in.jsonl").read_bytes())
    write_records(Path("in.jsonl"), [{"text": "changed"}])
    assert "another input" in refusal("in.jsonl")
    assert parts("out") == before
    assert "holds other files" in run("link", "in.jsonl", "--out", "other", status=1).stderr


@posix
@pytest.mark.parametrize("stop", ["interrupt", "close"])
def test_ctrl_c_and_a_closed_pipe_end_it_quietly(stop):
    run("link", "in.jsonl")
    Path("long.jsonl").write_bytes(Path("in.jsonl").read_bytes() * 200)
    with subprocess.Popen(
        [*PROGRAM, "link", "long.jsonl", "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        assert process.stdout.readline().startswith(b'{"id":0,')
        if stop == "interrupt":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.stderr.read().strip(), process.wait()) == (b"", 130 if stop == "interrupt" else 141)


@posix
def test_a_redirected_stream_is_not_replaced():
    with Path("log").open("a+") as log:
        print("before", file=log, flush=True)
        run("link", "in.jsonl", "--out", f"/dev/fd/{log.fileno()}")
    assert Path("log").read_text() == "before\n" + run("link", "in.jsonl").stdout

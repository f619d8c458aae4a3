"""A build that is killed, runs out of disk or meets bad input loses nothing."""

import bz2
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec

import pytest
from commands import small_kb
from environment import need
from fixture_wiki import write_dump

import linkwright
from linkwright import InputError, KBError, Linker
from linkwright.results import Label, LabelledDocument

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
TEXT = "Nokia left Espoo."
KILLED_IN_STEP = """
import os, signal, sys, linkwright
def progress(step, done, total):
    print(step, flush=True)
    if step == sys.argv[3]:
        os.kill(os.getpid(), signal.SIGKILL)
linkwright.build(sys.argv[1], sys.argv[2], progress=progress)
"""
# Before a change to the KB's folder, this copies what a kill would leave of it.
COPIED_AT_CHANGES = """
import itertools, shutil, sys, linkwright
dump, kb, copies, stride = sys.argv[1:]
numbers, busy = itertools.count(), []
def copy(event, arguments):
    changes = event in ("os.rename", "os.remove", "os.rmdir") or (event == "open" and str(arguments[0]).startswith(kb))
    if changes and not busy and not (event == "open" and arguments[1] in ("r", "rb")):
        busy.append(number := next(numbers))
        if number % int(stride) == 0:
            shutil.copytree(kb, f"{copies}/{number:04}")
        busy.clear()
sys.addaudithook(copy)
linkwright.build(dump, kb, jobs=1, train=False)
"""
STRIDE = 13  # 1 tries every point, and takes minutes
DISK_FULL = """
import resource, signal, sys, linkwright
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
for limit in sys.argv[3:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), resource.RLIM_INFINITY))
    try:
        linkwright.build(sys.argv[1], sys.argv[2])
    except linkwright.KBError as error:
        print(error)
"""


def python(script, *arguments):
    return subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def old_kb(tmp_path, tmp_path_factory):
    return shutil.copytree(small_kb(tmp_path_factory.getbasetemp()), tmp_path / "kb")


@posix_only
def test_a_killed_build_goes_on_and_gives_the_same_kb(fixture_dump, linker, tmp_path):
    kb, finished = tmp_path / "kb", set()
    for step in ("Joining entities", "Counting mentions", "Training"):
        killed = python(KILLED_IN_STEP, fixture_dump, kb, step)
        assert killed.returncode == -signal.SIGKILL, killed.stderr
        assert not finished & set(killed.stdout.splitlines())
        finished |= set(killed.stdout.splitlines()) - {step}
        with pytest.raises(KBError, match="has not finished"):
            Linker(kb)
    linkwright.build(fixture_dump, kb)
    assert Linker(kb).manifest == linker.manifest


def test_a_rebuild_can_stop_at_any_point(fixture_dump, old_kb, tmp_path):
    old = Linker(old_kb).manifest
    run = python(COPIED_AT_CHANGES, fixture_dump, old_kb, tmp_path / "copies", STRIDE)
    assert run.returncode == 0, run.stderr
    new, copies = Linker(old_kb).manifest, sorted((tmp_path / "copies").iterdir())
    assert len(copies) * STRIDE > 100
    for copy in copies:
        Linker(copy).verify()
        assert Linker(copy).manifest in (old, new)
        linkwright.build(fixture_dump, copy, train=False)
        assert Linker(copy).manifest == new, copy.name
        assert len([path for path in copy.iterdir() if path.is_dir()]) == 1


def test_a_changed_source_is_read_again(tmp_path):
    def interrupt(step, done, total):
        if step == "Storing entities":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        linkwright.build(write_dump(tmp_path / "wiki.xml"), tmp_path / "kb", progress=interrupt)
    report = linkwright.build(write_dump(tmp_path / "wiki.xml", {"Oslo": "A city."}), tmp_path / "kb")
    assert report.counts["entities"] == 1


@posix_only
def test_a_full_disk_is_named_and_loses_nothing(fixture_dump, linker, old_kb):
    old, limits = Linker(old_kb).manifest, (0, 1_000, 100_000, 1_100_000)
    run = python(DISK_FULL, fixture_dump, old_kb, *limits)
    assert run.stdout.count("the disk is full") == len(limits), run.stderr
    assert Linker(old_kb).manifest == old
    linkwright.build(fixture_dump, old_kb)
    assert Linker(old_kb).manifest == linker.manifest


def test_a_second_build_into_the_same_place_is_refused(fixture_dump, linker, tmp_path):
    refused = []

    def build_again(step, done, total):
        with pytest.raises(KBError, match="another process is writing"):
            linkwright.build([{"name": "Oslo"}], tmp_path / "kb")
        refused.append(step)

    linkwright.build(fixture_dump, tmp_path / "kb", progress=build_again)
    assert refused and Linker(tmp_path / "kb").manifest == linker.manifest


@pytest.mark.parametrize("name", ["thesis.txt", "current", "building/plan.txt", "generation-1/photo.jpg"])
def test_what_is_not_a_kb_is_never_replaced(fixture_dump, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("years of work")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(KBError, match="is not a KB"):
            linkwright.build(fixture_dump, out)
    assert contents(tmp_path) == {tmp_path / name: b"years of work"}


def test_a_users_files_in_a_kb_survive_a_rebuild(fixture_dump, old_kb):
    (old_kb / "notes.txt").write_text("mine")
    linkwright.build(fixture_dump, old_kb)
    assert (old_kb / "notes.txt").read_text() == "mine"


def test_a_place_that_cannot_be_written_is_named(fixture_dump):
    with pytest.raises(KBError, match="cannot be written"):
        linkwright.build(fixture_dump, fixture_dump / "kb")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda xml: xml[: len(xml) // 2], "cut short"),
        (lambda xml: bz2.compress(xml)[:-200], "cut short"),
        (lambda xml: (packed := bz2.compress(xml))[:900] + bytes(50) + packed[950:], "Invalid data|damaged"),
        (lambda xml: xml[: xml.index(b"<page>")] + b"</mediawiki>", "no articles"),
        (lambda xml: b"", "not a wiki's XML dump"),
    ],
)
def test_a_bad_dump_leaves_the_kb_untouched(fixture_dump, old_kb, tmp_path, spoil, cause):
    dump, before = tmp_path / "bad.xml", contents(old_kb)
    dump.write_bytes(spoil(fixture_dump.read_bytes()))
    for out in (old_kb, tmp_path / "new"):
        with pytest.raises(InputError, match=f"bad.xml: .*({cause})"):
            linkwright.build(dump, out)
    assert contents(old_kb) == before
    assert not (tmp_path / "new").exists()


def test_a_reader_survives_a_rebuild(old_kb):
    reader = Linker(old_kb)
    expected = reader.link(TEXT)
    unused = Linker(old_kb)
    linkwright.build([{"name": "Oslo"}], old_kb)
    assert len(expected) == 2 and reader.link(TEXT) == unused.link(TEXT) == expected
    assert Linker(old_kb).link(TEXT) == []


def test_a_rebuild_says_that_it_drops_trained_models(fixture_dump, tmp_path):
    need(find_spec("tantivy"), "the nus extra")
    kb = tmp_path / "kb"
    linkwright.build(fixture_dump, kb)
    assert linkwright.build(fixture_dump, kb).notes == []
    linkwright.train(kb, gold=[LabelledDocument("1", TEXT, (Label(0, 5, "Nokia"),))])
    linkwright.train(kb, "nus")
    notes = linkwright.build(fixture_dump, kb).notes
    assert len(notes) == 2 and "--pipeline nus" in notes[0] and "--gold" in notes[1]

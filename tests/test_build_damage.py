"""What is not a sound KB gets a one-line error or an answer, and never a crash."""

import json
import shutil
import subprocess
import sys

import damaging
import pytest

import linkwright
from linkwright import KBError, Linker
from linkwright.kb import store


@pytest.fixture
def generation(fixture_kb, tmp_path):
    return store.current_generation(shutil.copytree(fixture_kb, tmp_path / "kb"))


def refused(kb, cause):
    with pytest.raises(KBError, match=cause) as error:
        Linker(kb).link("Nokia left Espoo.")
    assert "\n" not in str(error.value)


def test_what_is_not_a_kb(tmp_path, fixture_dump):
    refused(tmp_path / "absent", "no such KB")
    refused(tmp_path, "not a KB")
    refused(fixture_dump, "not a KB")


def test_a_newer_format(generation):
    (generation / store.MANIFEST).write_text(json.dumps({"format": 999}))
    refused(generation.parent, "format 999 .* upgrade linkwright")


@pytest.mark.parametrize("pointer", [b"", b"\xff\xfe", b"../other", b"generation-9"])
def test_a_damaged_pointer(generation, pointer):
    (generation.parent / store.POINTER).write_bytes(pointer)
    refused(generation.parent, "damaged")


def test_a_file_that_is_cut_or_missing(generation):
    for file in [file for file in generation.iterdir() if file.is_file() and file.stat().st_size]:
        whole = file.read_bytes()
        file.write_bytes(whole[:-1])
        refused(generation.parent, "damaged")
        file.unlink()
        refused(generation.parent, "damaged")
        file.write_bytes(whole)


@pytest.mark.parametrize("value", [None, "text", [], {"name": 1}])
def test_a_manifest_of_the_wrong_shape(generation, value):
    manifest = json.loads((generation / store.MANIFEST).read_text())
    for spoilt in (value, *({**manifest, key: value} for key in ("format", "files", "rows", "site", "counts"))):
        (generation / store.MANIFEST).write_text(json.dumps(spoilt))
        refused(generation.parent, "damaged")


def test_a_damaged_model_file(generation):
    for file in generation.glob("*.npz"):
        whole = file.read_bytes()
        for at in range(0, len(whole), len(whole) // 150):
            file.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
            with pytest.raises(KBError, match="damaged"):
                Linker(generation.parent).verify()


def test_the_pages_may_be_deleted(generation, linker):
    shutil.rmtree(generation / store.PAGES)
    Linker(generation.parent).verify()
    assert Linker(generation.parent).link(damaging.TEXT) == linker.link(damaging.TEXT)


def test_a_damaged_kb_is_built_again(generation, fixture_dump, linker):
    (generation / store.MANIFEST).write_text("{")
    assert Linker(linkwright.build(fixture_dump, generation.parent).path).manifest == linker.manifest


def test_flipped_bytes_give_an_error_or_an_answer(generation):
    command = [sys.executable, damaging.__file__, str(generation.parent), "1"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout[-100:] + run.stderr
    assert {"entities.bin answered", "entities.bin refused"} <= set(run.stdout.splitlines())

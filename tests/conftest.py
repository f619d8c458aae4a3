import os
import tempfile
from pathlib import Path

import pytest
from fixture_wiki import write_dump

# Tests never see the user's KBs, and share one starter, which is slow to build.
os.environ.pop("LINKWRIGHT_KB", None)
os.environ.setdefault("LINKWRIGHT_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "linkwright"))
os.environ["LINKWRIGHT_HOME"] = tempfile.mkdtemp(prefix="linkwright-home-")


@pytest.fixture(scope="session")
def fixture_dump(tmp_path_factory):
    return write_dump(tmp_path_factory.mktemp("dump") / "fixture.xml")


@pytest.fixture(scope="session")
def fixture_kb(tmp_path_factory, fixture_dump):
    import linkwright

    return linkwright.build(fixture_dump, tmp_path_factory.mktemp("kb") / "fixture").path


@pytest.fixture(scope="session")
def linker(fixture_kb):
    import linkwright

    return linkwright.Linker(fixture_kb)

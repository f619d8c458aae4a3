import pytest
from live_server import ROWS, serving

import linkwright


@pytest.fixture(scope="session")
def table_linker(tmp_path_factory):
    return linkwright.Linker(linkwright.build(ROWS, out=tmp_path_factory.mktemp("served") / "places").path)


@pytest.fixture(scope="session")
def client(table_linker):
    with serving(table_linker) as running:
        yield running

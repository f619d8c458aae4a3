import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import psutil
import pyarrow as pa
import pytest
from environment import need
from live_server import ROWS, TEXT

import linkwright
from linkwright.integrations.spark import link

TEXTS = [TEXT, None, "", "Paris, Texas", "nothing here", "Oslo and Norway"] * 10


@pytest.fixture(scope="module")
def spark():
    """Two executor processes of one core each."""
    need(shutil.which("java"), "Java 17")
    need(find_spec("pyspark"), "the spark extra")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", False)
        with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 7).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return linkwright.build(ROWS, out=tmp_path_factory.mktemp("spark") / "a kb").path


@pytest.fixture
def documents(spark):
    return spark.createDataFrame(spark.sparkContext.parallelize(list(enumerate(TEXTS)), 4), "id long, text string")


def on_one_machine(kb, **options):
    return [tuple(row.values()) for row in linkwright.Linker(kb, **options).link_arrow(pa.array(TEXTS)).to_pylist()]


def test_a_shared_path_and_options(documents, kb):
    linked = link(documents.toDF("title", "the.body"), kb, "the.body", ship=False, types=["person"])
    assert linked.columns[:3] == ["document_title", "start", "end"]
    assert sorted(map(tuple, linked.collect())) == on_one_machine(kb, types=["person"]) != []


def test_a_wrong_column_is_named_at_once(documents, kb):
    with pytest.raises(linkwright.InputError, match="no column 'body'; the DataFrame has id, text"):
        link(documents, kb, "body")
    with pytest.raises(linkwright.InputError, match="holds bigint"):
        link(documents, kb, "id")


def test_a_shipped_kb_gives_the_same_rows_though_an_executor_is_killed(documents, kb, tmp_path):
    held, released = tmp_path / "held", tmp_path / "released"

    def hold_half_way(batches):
        """The first attempt at the third partition stops after a batch, and tells which process it is."""
        import os

        from pyspark import TaskContext

        task = TaskContext.get()
        for batch in batches:
            yield batch
            if (task.partitionId(), task.attemptNumber()) == (2, 0):
                held.with_suffix(".new").write_text(str(os.getpid()))
                held.with_suffix(".new").replace(held)
                while not released.exists():
                    time.sleep(0.1)

    moved = shutil.copytree(kb, tmp_path / "kb")
    linked = link(documents, moved)
    shutil.rmtree(moved)  # the executors have only what was shipped
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(linked.mapInArrow(hold_half_way, linked.schema).collect)
        try:
            while not held.exists():
                assert not rows.done(), rows.exception()
                time.sleep(0.1)
            executor = next(
                parent for parent in psutil.Process(int(held.read_text())).parents() if parent.name() == "java"
            )
            assert "CoarseGrainedExecutorBackend" in " ".join(executor.cmdline())
            assert psutil.Process() in executor.parents()
            executor.kill()
        finally:
            released.touch()
        assert sorted(map(tuple, rows.result())) == on_one_machine(kb)

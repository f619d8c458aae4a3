"""Linking a Spark DataFrame, in Arrow batches."""

import os
import shutil
import tarfile
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
import pyarrow as pa

from linkwright.errors import InputError, KBError, require
from linkwright.kb import store
from linkwright.linker import Linker

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_shipped: set[tuple[str, str]] = set()  # each application's KBs


def link(
    df: "DataFrame",
    kb: str | os.PathLike[str] | None = None,
    text_column: str = "text",
    *,
    keep: Sequence[str] | None = None,
    ship: bool = True,
    **options: Any,
) -> "DataFrame":
    """A row for each mention, after the columns in `keep`: by default, all but the text.

    The KB is sent to the executors, or with `ship=False` read from the same path on each. `options` are Linker's.
    """
    sql = require("pyspark.sql", "spark")
    from pyspark.sql.pandas.types import from_arrow_schema

    kept = [name for name in df.columns if name != text_column] if keep is None else list(keep)
    for name in (text_column, *kept):
        if name not in df.columns:
            raise InputError(f"there is no column {name!r}; the DataFrame has {', '.join(df.columns)}")
    if not isinstance(kind := df.schema[text_column].dataType, sql.types.StringType):
        raise InputError(f"the column {text_column!r} holds {kind.simpleString()}, not strings")

    linker = Linker(kb, **options)  # bad options fail here, and not in every task
    found = linker.link_arrow(pa.array([], pa.string())).drop_columns("document").schema
    # mapInArrow trips over a dot in a column's name, so the input travels under numbers.
    quoted = ["`" + name.replace("`", "``") + "`" for name in (*kept, text_column)]
    inputs = df.select(*quoted).toDF(*(f"_{place}" for place in range(len(quoted))))
    schema = sql.types.StructType([*inputs.schema.fields[:-1], *from_arrow_schema(found).fields])
    place = _ship(df.sparkSession, linker) if ship else str(linker.kb.folder.resolve())
    linked = inputs.mapInArrow(partial(_link_batches, place, linker.manifest["id"], _plain(linker.options)), schema)
    # As in the command line's tables, an input's "title" becomes "document_title".
    return linked.toDF(*(f"document_{name}" if name.lower() in found.names else name for name in kept), *found.names)


def _plain(options: Any) -> bytes:
    try:
        return orjson.dumps(options, default=lambda value: os.fspath(value) if isinstance(value, Path) else list(value))
    except TypeError:
        raise InputError("on Spark, give the pipeline by its name") from None


def _ship(session: "SparkSession", linker: Linker) -> str:
    """Send the open generation, without the pages that only training reads. Gives its name on the executors."""
    context, name = session.sparkContext, f"linkwright-{linker.manifest['id']}"
    if (context.applicationId, name) not in _shipped:
        folder = Path(tempfile.mkdtemp(prefix="linkwright-"))
        weakref.finalize(context, shutil.rmtree, folder, ignore_errors=True)  # executors may join at any time
        generation = linker.kb.generation
        (folder / store.POINTER).write_text(generation.name, "ascii")
        with tarfile.open(folder / f"{name}.tar", "w", dereference=True) as archive:
            archive.add(folder / store.POINTER, store.POINTER)
            for file in (store.MANIFEST, *linker.manifest["files"]):
                archive.add(generation / file, f"{generation.name}/{file}")
        context.addArchive(f"{(folder / f'{name}.tar').as_uri()}#{name}")
        _shipped.add((context.applicationId, name))
    return name


@lru_cache(maxsize=4)
def _open(place: str, kb_id: str, settings: bytes) -> Linker:
    """Spark reuses its Python workers, so each opens the KB once."""
    from pyspark import SparkFiles

    linker = Linker(place if Path(place).is_absolute() else SparkFiles.get(place), **orjson.loads(settings))
    if linker.manifest["id"] != kb_id:
        raise KBError(f"{place}: is not the KB that the driver opened; give every machine the same, or use ship=True")
    return linker


def _link_batches(place: str, kb_id: str, settings: bytes, batches: Iterator[Any]) -> Iterator[Any]:
    linker = _open(place, kb_id, settings)
    for batch in batches:
        *kept, texts = batch.columns
        found = linker.link_arrow(texts)
        carried = [column.take(found["document"]) for column in kept]
        found = found.drop_columns("document")
        yield from pa.table(carried + found.columns, batch.schema.names[:-1] + found.column_names).to_batches()

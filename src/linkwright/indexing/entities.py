"""Step 3: each entity's record and type, and the index of ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.arrays import filled
from linkwright.indexing.columns import text_in, utf8_of
from linkwright.indexing.title_types import TitleWords, guess_types, title_words
from linkwright.indexing.workspace import Workspace, batches_of, write_arrays
from linkwright.kb import schema, slots
from linkwright.kb.files import array_writer, save_array
from linkwright.kb.records import ESCAPES, FIELD_END, FIELDS, Pieces, put, put_piece
from linkwright.kernels import Array, tight_kernel
from linkwright.parallel import in_order
from linkwright.results import TYPES
from linkwright.sources.describing import types_from_descriptions
from linkwright.sources.shortening import shorten
from linkwright.text.characters import character_table
from linkwright.text.tokens import tokenize_text

STEP = "Storing entities"
ROWS, ROLES = "entities", "roles"  # in the scratch folder: the rows so far, and what the titles tell of words
_BATCH_ROWS = 32_768  # a row holds a description and categories, and each job has a batch
_PLAIN_TEXTS = 5  # the fields that are not JSON yet
_URL_ESCAPES = {character: f"%{ord(character):02X}" for character in '%?"#\\^`'}


def store_entities(work: Workspace) -> None:
    save_array(work.kb, "characters", character_table())
    _store_rows(work)
    _index_ids(work)


def _store_rows(work: Workspace) -> None:
    rows = np.zeros(work.counts["entities"], schema.ENTITY)
    typed, weights = np.zeros(len(rows), bool), np.full(len(rows), np.nan, np.float32)
    words, done = TitleWords(*np.zeros((len(TitleWords._fields), len(rows)), np.uint64)), 0
    with array_writer(work.kb, "records") as file:
        prepared = in_order(
            lambda batch: _prepare(batch, work), batches_of(work.scratch("entity.parquet"), rows=_BATCH_ROWS), work.jobs
        )
        for batch, types, records, its_words in prepared:
            here = slice(done, done := done + len(batch))
            rows["record"][here], rows["flags"][here] = file.tell() + records.bounds[:-1], batch["flags"]
            rows["type"][here] = pc.fill_null(pc.index_in(types, pa.array(TYPES)), schema.OTHER)
            typed[here], weights[here] = pc.is_valid(types), batch["weight"].to_numpy(zero_copy_only=False)
            for column, its_column in zip(words, its_words, strict=True):
                column[here] = its_column
            file.write(records.utf8.data)
            work.progress(STEP, done, len(rows))
    roles = guess_types(words, rows["type"], typed)
    write_arrays(work.scratch(ROWS), (rows, weights, typed))
    write_arrays(work.scratch(ROLES), roles)


def _prepare(batch: pa.RecordBatch, work: Workspace) -> tuple[pa.RecordBatch, pa.Array, Pieces, TitleWords]:
    ids, titles, descriptions = batch["id"], batch["title"], batch["description"]
    types = pc.coalesce(batch["type"], types_from_descriptions(titles, descriptions))
    on_wiki = pa.array(np.asarray(batch["flags"]) & schema.ON_WIKI != 0)
    fields = [
        ids,
        pc.if_else(pc.equal(ids, titles), "", titles),
        pc.coalesce(batch["url"], _unusual_urls(ids, on_wiki, work.site["article_url"])),
        pc.if_else(pc.is_in(types, pa.array(TYPES)), "", types),
        pc.if_else(on_wiki, shorten(descriptions), descriptions),
        batch["ids"],
        *(pc.utf8_slice_codeunits(batch[name], 1, -1) for name in ("extra", "categories")),
    ]
    columns = utf8_of(pa.chunked_array([field.cast(pa.large_string()) for field in fields]))
    bounds = np.empty(len(batch) + 1, np.int64)
    utf8 = filled(np.uint8, len(columns.utf8) + 16 * len(batch), lambda out: _join(columns, ESCAPES, out, bounds))
    return batch, types, Pieces(utf8, bounds), title_words(tokenize_text(text_in(titles), character_table()))


def _unusual_urls(ids: pa.Array, on_wiki: pa.Array, article_url: str) -> pa.Array:
    """A page's URL is stored only where its title needs escaping."""
    unusual = pc.and_(pc.and_(on_wiki, bool(article_url)), pc.match_substring_regex(ids, r'[%?"#\\^`]'))
    paths = ids.filter(unusual)
    for character, escape in {**_URL_ESCAPES, " ": "_"}.items():
        paths = pc.replace_substring(paths, character, escape)
    urls = pc.binary_join_element_wise(pa.scalar(article_url, ids.type), paths, pa.scalar("", ids.type))
    return pc.replace_with_mask(pa.nulls(len(ids), ids.type), unusual, urls)


@tight_kernel
def _join(columns: Pieces, escapes: Pieces, out: Array, bounds: Array) -> int:
    at, count = 0, len(bounds) - 1
    for row in range(count):
        bounds[row] = at
        for field in range(FIELDS):
            start, end = columns.bounds[field * count + row], columns.bounds[field * count + row + 1]
            for byte in range(start, end if field < _PLAIN_TEXTS else start):
                code = columns.utf8[byte]
                if code < len(escapes.bounds) - 1 and escapes.bounds[code + 1] - escapes.bounds[code] > 1:
                    at, start = put_piece(out, put(out, at, columns.utf8, start, byte), escapes, code), byte + 1
            at = put(out, at, columns.utf8, start, end)
            if at >= len(out):
                return -1
            out[at], at = FIELD_END, at + 1
    bounds[count] = at
    return at


def _index_ids(work: Workspace) -> None:
    def keyed(batch: pa.RecordBatch) -> tuple[Array, Array]:
        utf8 = utf8_of(batch["text"])
        as_title, as_id = (slots.id_keys(*utf8, kind) for kind in (slots.AS_TITLE, slots.AS_ID))
        return np.where(batch["is_title"], as_title, as_id), np.asarray(batch["row"]) + 1

    keys, values = map(
        np.concatenate, zip(*in_order(keyed, batches_of(work.scratch("id.parquet")), work.jobs), strict=True)
    )
    order = np.lexsort((values, keys))  # the same table whatever order the rows came in
    table = slots.empty_slots(len(keys))
    slots.insert(table, keys[order], values[order])
    save_array(work.kb, "id_slots", table)

"""Step 6: each entity's title words, neighbours and telling words, side by side so that linking reads them together."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from linkwright.arrays import bounds_of, ranges
from linkwright.indexing.bags import Bags, Choice, Lists, best_items
from linkwright.indexing.columns import text_in
from linkwright.indexing.counting import COUNTED
from linkwright.indexing.joining import TEXTS
from linkwright.indexing.occurrences import Links, link_bags, opening_words
from linkwright.indexing.titles import describe_titles
from linkwright.indexing.workspace import Workspace, batches_of, read_arrays, write_arrays
from linkwright.kb import schema
from linkwright.kb.files import array_writer, arrays_so_far, save_array
from linkwright.kb.matcher import look_up_words
from linkwright.kernels import Array
from linkwright.parallel import in_order
from linkwright.text.tokens import tokenize_text

STEP = "Building the graph"
_MEMORY_SHARE = 0.25
_TEXT_ROWS = 4096  # a row may be a whole article


def build_lists(work: Workspace) -> None:
    entities, prose_links, typed = read_arrays(work.scratch(COUNTED))
    _store_text_words(work, arrays_so_far(work.kb))  # each use maps the arrays anew, so that none stays in memory
    # Of neighbours met equally often, the better known is the likelier to be in a document.
    fame = (0.5 + np.log1p(entities["links"]) / 30).astype(np.float32)
    choices = {
        "neighbours": (lambda: _graph_bags(work), Choice(fame, schema.MAX_NEIGHBOURS, 2, True)),
        "telling_words": (
            lambda: _stored(work, "words", Bags),
            Choice(_word_weights(arrays_so_far(work.kb), work), schema.MAX_TELLING_WORDS, 1, False),
        ),
    }
    for number, (column, (bags, choice)) in enumerate(choices.items()):
        done = 0
        with work.scratch(column).open("wb") as file:
            for lists in best_items(bags, len(entities), choice, int(work.memory * _MEMORY_SHARE), work.jobs):
                entities[column][done : done + len(lists.lengths)] = lists.lengths
                file.write(lists.items.data)
                done += len(lists.lengths)
                work.progress(STEP, number * len(entities) + done, 3 * len(entities))
        work.counts[column] = int(entities[column].sum())
    _interleave(work, arrays_so_far(work.kb)._replace(entities=entities), prose_links, typed)
    save_array(work.kb, "entities", entities)


def _word_weights(kb: schema.Arrays, work: Workspace) -> Array:
    """Rare words tell more, but one that hardly occurs will not be in a document either."""
    pages = kb.names["seen"].sum(axis=1, dtype=np.float32)
    counted = schema.counted_pages(work.counts)
    rarity = np.log((counted + 1) / np.maximum(pages + 1, counted / 500))
    weights: Array = np.clip(rarity / 7, 0.05, 1).astype(np.float32)
    return weights


def _stored(work: Workspace, folder: str, bags_of: Callable[..., Bags]) -> Iterator[Bags]:
    return in_order(lambda file: bags_of(*read_arrays(file)), sorted(work.scratch(folder).glob("*")), work.jobs)


def _graph_bags(work: Workspace) -> Iterator[Bags]:
    yield from _stored(work, "links", lambda *links: link_bags(Links(*links)))
    for batch in batches_of(work.scratch("relation.parquet")):
        rows, others, at = np.asarray(batch["row"]), np.asarray(batch["other"]), np.arange(2 * len(batch))
        yield Bags(np.concatenate((rows, others)), at, at + 1, at >= 0, np.concatenate((others, rows)))


def _store_text_words(work: Workspace, kb: schema.Arrays) -> None:
    def bags_of(batch: pa.RecordBatch) -> Bags:
        tokens = tokenize_text(text_in(batch["text"]), kb.characters)
        look_up_words(kb, tokens.rows)
        return opening_words(tokens, np.array(batch["row"]))

    for number, bags in enumerate(in_order(bags_of, batches_of(work.pages / TEXTS, rows=_TEXT_ROWS), work.jobs)):
        write_arrays(work.scratch(f"words/0-text-{number:07}"), bags)


def _interleave(work: Workspace, kb: schema.Arrays, prose_links: Array, typed: Array) -> None:
    def numbered() -> Iterator[tuple[slice, object]]:
        done = 0
        for batch in batches_of(work.scratch("entity.parquet"), ["title"]):
            yield slice(done, done := done + len(batch)), batch["title"]

    def titles_of(item: tuple[slice, object]) -> tuple[slice, Lists]:
        here, titles = item
        return here, describe_titles(kb, kb.entities[here], text_in(titles), prose_links[here], typed[here])

    with (
        array_writer(work.kb, "lists") as file,
        work.scratch("neighbours").open("rb") as neighbours,
        work.scratch("telling_words").open("rb") as words,
    ):
        for here, titles in in_order(titles_of, numbered(), work.jobs):
            rows = kb.entities[here]
            stored = (
                Lists(rows[column], np.frombuffer(source.read(4 * int(rows[column].sum())), np.uint32))
                for column, source in (("neighbours", neighbours), ("telling_words", words))
            )
            joined = side_by_side(titles, *stored)
            rows["lists"] = file.tell() // 4 + bounds_of(joined.lengths)[:-1]
            file.write(joined.items.data)
            work.progress(STEP, 2 * len(kb.entities) + here.stop, 3 * len(kb.entities))


def side_by_side(*parts: Lists) -> Lists:
    """For each entity, its items of every part in turn."""
    lengths: Array = np.array([part.lengths for part in parts], np.int64).sum(axis=0)
    cursors = bounds_of(lengths)
    items = np.empty(cursors[-1], np.uint32)
    for part in parts:
        items[ranges(cursors[:-1], part.lengths)] = part.items
        cursors[:-1] += part.lengths
    return Lists(lengths, items)

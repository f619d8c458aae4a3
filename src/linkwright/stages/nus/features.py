"""The 16 features of the paper's section 2.2.2, for each pair of a query and a candidate. Each lies in [0, 1]."""

import zlib
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, owners_of, ranges
from linkwright.kb.records import categories_of
from linkwright.kernels import Array
from linkwright.stages.batch import Batch
from linkwright.stages.nus.bags import (
    CITY,
    COUNTRY,
    NAME,
    WORD,
    Bags,
    as_spelt,
    bags_of,
    norms_of,
    overlaps,
    sizes_of,
    spelt_tokens,
    weights_of,
)
from linkwright.stages.nus.queries import Queries
from linkwright.stages.nus.stored import Texts

WORD_CATEGORY_PAIR = "Word Category Pair"
PAIR_BITS = 18
PAIRED_WORDS = 32  # a document's highest by tf.idf, so that a pair's cost does not grow with its length
_HALF_COUNT = 2  # a count of n becomes n / (n + this)


class Pairs(NamedTuple):
    """The words of each candidate's document, and its categories. Every word with every category is a feature."""

    words: Array
    word_starts: Array
    word_counts: Array
    categories: Array
    category_starts: Array
    category_counts: Array

    def hashed(self, candidates: slice = slice(None)) -> tuple[Array, Array, Array]:
        """A sparse matrix with rows of unit length, as its values, their columns and the bounds of its rows."""
        categories = self.categories[ranges(self.category_starts[candidates], self.category_counts[candidates])]
        starts = np.repeat(self.word_starts[candidates], self.category_counts[candidates])
        counts = np.repeat(self.word_counts[candidates], self.category_counts[candidates])
        keys = self.words[ranges(starts, counts)].astype(np.uint64) << np.uint64(32) | np.repeat(categories, counts)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys = (keys ^ keys >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(64 - PAIR_BITS)
        sizes = self.word_counts[candidates] * self.category_counts[candidates]
        return np.repeat(np.maximum(sizes, 1) ** -0.5, sizes), keys.astype(np.int32), bounds_of(sizes)


class Features(NamedTuple):
    columns: dict[str, Array]
    pairs: Pairs


def features_of(batch: Batch, queries: Queries, texts: Texts) -> Features:
    kb, idf = batch.kb.arrays, texts.idf
    entities, query_of = batch.candidates["entity"], owners_of(queries.bounds)
    document_of = batch.spots["document"][batch.candidates["spot"]]
    distinct, title_of = np.unique(entities, return_inverse=True)
    titles = [entity.title for entity in batch.kb.entities(distinct.tolist())]

    documents = bags_of(as_spelt(batch.text, batch.tokens), texts.gazetteer, queries.named)
    title_bags = bags_of(spelt_tokens(titles, kb.characters), texts.gazetteer)
    name_bags = bags_of(spelt_tokens(queries.names, kb.characters), texts.gazetteer)
    in_title, in_name = sizes_of(title_bags)[title_of], sizes_of(name_bags)[query_of]
    title_and_name, _ = overlaps(title_bags, title_of, name_bags, query_of, idf)
    title_and_document, _ = overlaps(title_bags, title_of, documents, document_of, idf)
    text_of = texts.bags_for(entities)
    text_and_document, products = overlaps(texts.bags, text_of, documents, document_of, idf)
    cosines = np.minimum(products / np.maximum(texts.norms[text_of] * norms_of(documents, idf)[document_of], 1e-9), 1)

    strings = [
        (titles[title], queries.names[query]) for title, query in zip(title_of.tolist(), query_of.tolist(), strict=True)
    ]
    equal = np.array([title == name for title, name in strings], np.bool_)
    columns = {
        "Exact Equal Surface": equal,
        "Start With Query": np.array([title.startswith(name) for title, name in strings], np.bool_) & ~equal,
        "End With Query": np.array([title.endswith(name) for title, name in strings], np.bool_) & ~equal,
        "Equal Word Num": _scaled(title_and_name[:, WORD]),
        "Miss Word Num": _scaled((in_title + in_name - 2 * title_and_name)[:, WORD]),
        "Bag of Words": cosines,
        "Similarity Rank": 1 / (1 + ranks_within(query_of, cosines)),
        "All Words in Text": title_and_document[:, WORD] == in_title[:, WORD],
        "NE Number Match": _scaled(text_and_document[:, NAME]),
        "NE Type": kb.entities["type"][entities] == queries.types[query_of],
        "Country in Text Match": _scaled(text_and_document[:, COUNTRY]),
        "Country in Text Miss": _scaled(sizes_of(documents)[document_of, COUNTRY] - text_and_document[:, COUNTRY]),
        "Country in Title Match": _scaled(title_and_document[:, COUNTRY]),
        "Country in Title Miss": _scaled((in_title - title_and_document)[:, COUNTRY]),
        "City in Title Match": _scaled(title_and_document[:, CITY]),
    }
    categories = [categories_of(kb, entity) for entity in distinct.tolist()]
    hashes = np.array([zlib.crc32(category.encode()) for its in categories for category in its], np.uint64)
    category_bounds = bounds_of([len(its) for its in categories])
    words, word_bounds = _telling_words(documents, idf)
    pairs = Pairs(
        words=words,
        word_starts=word_bounds[document_of],
        word_counts=np.diff(word_bounds)[document_of],
        categories=hashes,
        category_starts=category_bounds[title_of],
        category_counts=np.diff(category_bounds)[title_of],
    )
    return Features({name: column.astype(np.float64) for name, column in columns.items()}, pairs)


def ranks_within(owners: Array, values: Array) -> Array:
    """From 0 for the highest value of each owner; `owners` is sorted. Of equal values the earlier comes first."""
    ranks = np.empty(len(owners), np.int64)
    ranks[np.lexsort((-values, owners))] = np.arange(len(owners)) - np.searchsorted(owners, owners)
    return ranks


def _scaled(counts: Array) -> Array:
    scaled: Array = counts / (counts + _HALF_COUNT)
    return scaled


def _telling_words(documents: Bags, idf: Array) -> tuple[Array, Array]:
    owners, weights = owners_of(documents.bounds), weights_of(documents, idf)
    kept = (ranks_within(owners, weights) < PAIRED_WORDS) & (weights > 0)
    return documents.keys[kept], np.searchsorted(owners[kept], np.arange(len(documents.bounds)))

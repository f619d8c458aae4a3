"""The words of a KB: which are common, which are stop words, and what part they play in names."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from linkwright.arrays import distinct
from linkwright.indexing.columns import text_in
from linkwright.indexing.joining import TEXTS
from linkwright.indexing.title_types import Roles
from linkwright.indexing.workspace import Workspace, batches_of, parts_in, read_table
from linkwright.kb import schema
from linkwright.kb.matcher import name_rows
from linkwright.kb.schema import ENOUGH_WORDS
from linkwright.kernels import Array
from linkwright.parallel import in_order
from linkwright.text import wordlists
from linkwright.text.keys import keys_of, word_keys
from linkwright.text.tokens import LOWER, UNSPACED, tokenize_text

COMMON_WORDS = 20_000  # have a row in `contexts`
_SAMPLE_PARTS, _SAMPLE_CHARACTERS = 12, 1_500_000  # of pages; a word that they miss is too rare to matter
_SAMPLE_TEXTS = 500_000
_STOP_SHARE = 0.0012  # about sixty words of English


class Vocabulary(NamedTuple):
    keys: Array  # sorted
    counts: Array
    lower_shares: Array  # how much of the running text each is, with no capital


class Borrowed(NamedTuple):
    keys: Array
    shares: Array


def word_frequencies(language: str) -> dict[str, float]:
    """In everyday text, for a KB with little of its own. They ignore case."""
    import wordfreq

    if language not in wordfreq.available_languages("small"):
        return {}
    return {word: share for word, share in wordfreq.get_frequency_dict(language, "small").items() if word.isalpha()}


def borrowed_words(language: str, table: Array) -> Borrowed:
    frequencies = word_frequencies(language)
    keys, places = np.unique(keys_of(list(frequencies), table), return_inverse=True)
    return Borrowed(keys, np.bincount(places, list(frequencies.values())))


def listed_words(language: str) -> dict[int, list[str]]:
    regions = [short for forms in wordlists.region_abbreviations(language).values() for short in forms]
    return {
        schema.DATE_WORD: wordlists.date_words(language),
        schema.COMPANY_SUFFIX: wordlists.COMPANY_SUFFIXES.split(),
        schema.HONORIFIC: wordlists.honorifics(language),
        schema.REGION: regions,
    }


def vocabulary(work: Workspace, kb: schema.Arrays) -> Vocabulary:
    def words_of(part: Path) -> tuple[Array, Array]:
        texts = read_table(part, ["text"])["text"]
        pages = np.searchsorted(np.cumsum(pc.fill_null(pc.binary_length(texts), 0)), _SAMPLE_CHARACTERS) + 1
        tokens = tokenize_text(text_in(texts.slice(0, pages)), kb.characters).rows
        return word_keys(tokens), (tokens["shape"] >= LOWER) & (tokens["shape"] <= UNSPACED)

    parts = parts_in(work.pages)[1:]
    found = in_order(words_of, parts[:: -(-len(parts) // _SAMPLE_PARTS) or 1], work.jobs)
    keys, lower = zip((np.zeros(0, np.uint64), np.zeros(0, bool)), *found, strict=True)
    sampled = np.concatenate(keys)
    met, counts = np.unique(sampled, return_counts=True)
    met_lower, lower_counts = np.unique(sampled[np.concatenate(lower)], return_counts=True)
    shares = np.zeros(len(met))
    shares[np.searchsorted(met, met_lower)] = lower_counts / max(len(sampled), 1)
    work.counts["sampled_words"] = len(sampled)
    more = [keys_of([word for words in listed_words(work.site["language"]).values() for word in words], kb.characters)]
    for _, batch in zip(range(_SAMPLE_TEXTS // 100_000), batches_of(work.pages / TEXTS, ["text"]), strict=False):
        if work.counts["articles"] < _SAMPLE_TEXTS // 100:  # a large wiki's names and prose cover its descriptions
            more.append(word_keys(tokenize_text(text_in(batch["text"]), kb.characters).rows))
    borrowed = Borrowed(np.zeros(0, np.uint64), np.zeros(0))
    if len(sampled) < ENOUGH_WORDS:
        borrowed = borrowed_words(work.site["language"], kb.characters)
    keys_in_all = distinct(np.concatenate((met, borrowed.keys, *more)))
    words = Vocabulary(keys_in_all, np.zeros(len(keys_in_all), np.int64), np.zeros(len(keys_in_all)))
    at = np.searchsorted(keys_in_all, met)
    words.counts[at] = counts
    if len(borrowed.keys):
        at, shares = np.searchsorted(keys_in_all, borrowed.keys), borrowed.shares
        words.counts[at] += (shares * 1e7).astype(np.int64)
    words.lower_shares[at] = shares if len(borrowed.keys) or len(sampled) >= ENOUGH_WORDS // 100 else 0
    return words


def flag_words(kb: schema.Arrays, words: Vocabulary, roles: Roles, language: str) -> None:
    names, rows = kb.names, name_rows(kb, words.keys)
    names["flags"][rows[words.lower_shares >= _STOP_SHARE]] |= schema.STOP_WORD
    commonest = np.argsort(-words.counts, kind="stable")[: min(COMMON_WORDS - 1, np.count_nonzero(words.counts))]
    names["common"][rows[commonest]] = np.arange(1, len(commonest) + 1)
    for flag, listed in listed_words(language).items():
        names["flags"][name_rows(kb, keys_of(listed, kb.characters))] |= flag
    names["given"][name_rows(kb, roles.first_keys)] = roles.given
    names["surname"][name_rows(kb, roles.last_keys)] = roles.surname
    names[0] = np.zeros((), schema.NAME)

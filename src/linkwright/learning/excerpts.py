"""Labelled pages cut and recased to look like what users bring: articles, posts, headlines and search queries."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from linkwright.arrays import bounds_of, ranges
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.matcher import look_up_words
from linkwright.kb.schema import STOP_WORD
from linkwright.kernels import Array
from linkwright.learning.labelling import Labelled
from linkwright.learning.rewriting import rewritten
from linkwright.text.tokens import Text, code_points, tokenize_text

_SENTENCE_END = re.compile(r"(?<=[^\s.]{3}[.!?]) (?=\w)|\n+|(?<=。)")
_WORD = re.compile(r"\w[\w'’.-]*\w|\w")
_SCALE = 0.7  # of every share below; it sets the time that training takes
_SHORT_SENTENCE = 130
_QUERY_WORDS = (1, 2, 2, 3, 3, 4, 4, 5, 6, 8)


class Excerpts(NamedTuple):
    labelled: Labelled
    queries: bool = False
    concepts: bool = False


def excerpts(pages: Labelled, kb: KnowledgeBase, seed: int) -> Iterator[Excerpts]:
    random = np.random.default_rng(seed)
    whole = np.column_stack((pages.bounds[:-1], pages.bounds[1:]))
    cuts = np.union1d(pages.bounds, [found.end() for found in _SENTENCE_END.finditer(pages.text)]).astype(np.int64)
    sentences = np.column_stack((cuts[:-1], cuts[1:]))
    few = np.array(list(pairwise(np.union1d(pages.bounds, cuts[::4]))))

    def some(pieces: Array, share: float, recase: Callable[[str], str] = str, hasty: bool = False) -> Labelled:
        drawn = _cut(pages, pieces[random.random(len(pieces)) < share * _SCALE])
        return _recased(rewritten(drawn, kb, random, hasty), recase)

    yield Excerpts(some(whole, 0.6))
    yield Excerpts(some(few, 0.3))
    yield Excerpts(some(sentences, 0.35, hasty=True))
    yield Excerpts(some(few, 0.04), concepts=True)
    yield Excerpts(some(whole, 0.06, str.lower))
    yield Excerpts(some(sentences, 0.08, str.lower))
    yield Excerpts(some(sentences, 0.02, str.upper))
    yield Excerpts(some(sentences, 0.03, _as_headline))
    short = sentences[:, 1] - sentences[:, 0] < _SHORT_SENTENCE
    phrases = _phrases(pages, sentences[random.random(len(sentences)) < 0.3], random)
    yield Excerpts(some(phrases, 0.2, str.lower, hasty=True), queries=True)
    yield Excerpts(_as_keywords(some(phrases, 0.4, str.lower, hasty=True), kb, 1, random), queries=True)
    # Names that belong together, with little between them.
    yield Excerpts(_as_keywords(some(sentences[short], 0.25, str.lower), kb, 0.15, random), queries=True)
    yield Excerpts(some(phrases, 0.05), queries=True)


def _as_headline(text: str) -> str:
    return re.sub(r"\b\w{4,}", lambda word: word[0][0].upper() + word[0][1:], text)


def _as_keywords(pages: Labelled, kb: KnowledgeBase, share: float, random: np.random.Generator) -> Labelled:
    """With blanks between the mentions, except for a share of the words that are not stop words."""
    chars = code_points(pages.text)
    tokens = tokenize_text(Text(chars, pages.bounds), kb.arrays.characters).rows
    look_up_words(kb.arrays, tokens)
    kept = np.zeros(len(chars), np.bool_)
    for spans in (tokens[(tokens["flags"] & STOP_WORD == 0) & (random.random(len(tokens)) < share)], pages.labels):
        kept[ranges(spans["start"], spans["end"] - spans["start"])] = True
    return pages._replace(text=str(np.where(kept, chars, np.int32(ord(" "))).data, "utf-32-le"))


def _phrases(pages: Labelled, sentences: Array, random: np.random.Generator) -> Array:
    """A few words at a time, never cut inside a mention."""
    inside = np.zeros(len(pages.text) + 1, np.bool_)
    sure = pages.labels[pages.labels["chance"] > 0.5]
    inside[ranges(sure["start"] + 1, sure["end"] - sure["start"] - 1)] = True
    pieces = []
    lengths = iter(random.choice(_QUERY_WORDS, len(pages.text) // 2 + len(sentences) + 1).tolist())
    for begin, end in sentences.tolist():
        start, left = -1, next(lengths)
        for word in _WORD.finditer(pages.text, begin, end):
            start, left = word.start() if start < 0 else start, left - 1
            if left <= 0 and not inside[word.end()]:
                pieces.append((start, word.end()))
                start, left = -1, next(lengths)
    return np.array(pieces, np.int64).reshape(-1, 2)


def _cut(pages: Labelled, pieces: Array) -> Labelled:
    starts, ends = pieces.T
    bounds = bounds_of(ends - starts)
    firsts = np.searchsorted(pages.labels["start"], starts)
    counts = np.maximum(np.searchsorted(pages.labels["end"], ends, "right") - firsts, 0)
    labels = pages.labels[ranges(firsts, counts)]
    for side in ("start", "end"):
        labels[side] += np.repeat(bounds[:-1] - starts, counts)
    return Labelled("".join(pages.text[start:end] for start, end in pieces.tolist()), bounds, labels)


def _recased(pages: Labelled, recase: Callable[[str], str]) -> Labelled:
    texts = (pages.text[start:end] for start, end in pairwise(pages.bounds.tolist()))
    # A few letters change their length with their case, which would move the labels.
    return pages._replace(text="".join(new if len(new := recase(text)) == len(text) else text for text in texts))

"""Texts to a Batch of tokens, which is where every pipeline starts."""

import operator
from collections.abc import Iterable, Sequence

import numpy as np

from linkwright.errors import InputError
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.matcher import look_up_words
from linkwright.kb.schema import STOP_WORD
from linkwright.kernels import Array, tight_kernel
from linkwright.stages.batch import SPAN, Batch, Settings
from linkwright.text.characters import PARAGRAPH, SENTENCE, SIGIL
from linkwright.text.markup import without_markup
from linkwright.text.tokens import CASELESS, LOWER, MIXED, UNSPACED, Text, text_of, tokenize_text

Spans = Iterable[Sequence[int]]

MAX_CHARACTERS = 200_000_000  # of one batch, and so of one document; offsets are 32-bit, and this takes about 5 GB
ORDINARY, NAMELIKE = 90, 215  # a word's share of capitals in the KB, out of 255


def prepare(
    kb: KnowledgeBase,
    texts: Sequence[str],
    settings: Settings,
    spans: Sequence[Spans] | None = None,
    queries: bool = False,
) -> Batch:
    for document in texts:
        if not isinstance(document, str):
            raise InputError(f"a text must be a str, not {type(document).__name__}")
    if (size := sum(map(len, texts))) > MAX_CHARACTERS:
        raise InputError(f"{size:,} characters at once is past the limit of {MAX_CHARACTERS:,}; split the text")
    text = text_of(texts)
    given = None if spans is None else _checked(spans, texts, text)
    prose = text if queries or spans is not None else text._replace(chars=without_markup(texts, text))
    tokens = tokenize_text(prose, kb.arrays.characters)
    look_up_words(kb.arrays, tokens.rows)
    carelessness = np.empty(len(texts), np.float32)
    _judge_case(tokens.rows, tokens.bounds, carelessness)
    return Batch(kb, texts, text, tokens, carelessness, settings, given, queries)


def _checked(spans: Sequence[Spans], texts: Sequence[str], text: Text) -> Array:
    if len(spans) != len(texts):
        raise InputError(f"there are {len(texts)} texts and {len(spans)} lists of spans")
    rows = []
    for document, (its_spans, offset) in enumerate(zip(spans, text.bounds.tolist(), strict=False)):
        for span in its_spans:
            try:
                start, end = operator.index(span[0]), operator.index(span[1])
            except (TypeError, LookupError):
                raise InputError(f"a span is a pair of whole numbers, (start, end), not {span!r}") from None
            if not 0 <= start < end <= len(texts[document]):
                length = len(texts[document])
                raise InputError(f"the span ({start}, {end}) is empty or lies outside its text of {length} characters")
            rows.append((document, offset + start, offset + end))
    return np.array(rows, SPAN)


@tight_kernel
def _judge_case(tokens: Array, bounds: Array, carelessness: Array) -> None:
    """Find where a capital says nothing, as in a headline, and where the lack of one says nothing."""
    for document in range(len(carelessness)):
        sentence, end = bounds[document], bounds[document + 1]
        if sentence < end:  # the document before it looks at this gap, and must learn nothing from it
            tokens[sentence]["gap"] &= PARAGRAPH | SENTENCE | SIGIL
        names = careless = capitals = caseless = 0
        while sentence < end:
            at, ordinary, raised = sentence, 0, 0
            while at < end and (at == sentence or not tokens[at]["gap"] & SENTENCE):
                token = tokens[at]
                capital = token["shape"] <= MIXED
                cased = token["shape"] <= LOWER
                plain = cased & (token["capital"] < ORDINARY) & (token["flags"] & STOP_WORD == 0) & (at > sentence)
                namelike = cased & (token["capital"] > NAMELIKE)
                ordinary, raised = ordinary + plain, raised + (plain & capital)
                names, careless = names + namelike, careless + (namelike & (token["shape"] == LOWER))
                capitals += capital
                caseless += (token["shape"] == CASELESS) | (token["shape"] == UNSPACED)
                at += 1
            for inside in range(sentence, at if raised else sentence):
                tokens[inside]["headline"] = 255 * raised // (ordinary + 1)
            sentence = at
        carelessness[document] = 1.0 if capitals == 0 or caseless > 4 * capitals else careless / (names + 1.0)

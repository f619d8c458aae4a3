"""Names as rows of (key, entity, source): from titles and aliases, their shorter forms, and anchors."""

from functools import cache
from typing import NamedTuple

import numpy as np

from linkwright.arrays import distinct, owners_of
from linkwright.indexing.title_types import count_in, cut_before
from linkwright.kb import schema
from linkwright.kernels import Array
from linkwright.text.characters import COMMA, OPEN, character_table
from linkwright.text.keys import MAX_WORDS, phrases, prefix_keys, word_keys
from linkwright.text.tokens import MIXED, POSSESSIVE, TITLE, Text, Tokens, text_of, tokenize, tokenize_text
from linkwright.text.wordlists import COMPANY_SUFFIXES

PAIRING = np.dtype(
    [
        ("key", np.uint64),
        ("entity", np.int32),
        ("source", np.uint8),
        ("form", np.uint8),
        ("joints", np.uint8),
        ("tail", np.uint8),
        ("possessive", np.bool_),
    ],
    align=True,
)
_TAILS = [ord(character) for character in ".!?'"]


class Labels(NamedTuple):
    pairings: Array
    prefixes: Array  # the keys that some name goes on from
    words: Array


@cache
def _token_keys(words: str) -> Array:
    return tokenize_text(text_of([words]), character_table()).rows["key"].copy()


def anchor_labels(chars: Array, starts: Array, ends: Array, entities: Array, table: Array) -> Labels:
    tokens = tokenize(chars, starts, ends, table)
    pairings = _pairings(chars, tokens.rows, tokens.bounds[:-1], tokens.bounds[1:], ends, entities, schema.BY_ANCHOR)
    return Labels(pairings, _prefixes(tokens), distinct(word_keys(tokens.rows)))


def written_labels(text: Text, entities: Array, sources: Array, types: Array, table: Array) -> Labels:
    """Titles, redirects and aliases, each without its bracketed term too, and as people shorten it."""
    tokens = tokenize_text(text, table)
    rows, firsts, ends = tokens.rows, tokens.bounds[:-1], tokens.bounds[1:]
    if not len(rows):
        return Labels(np.zeros(0, PAIRING), np.zeros(0, np.uint64), np.zeros(0, np.uint64))
    found: list[Array] = []
    prefixes = [_prefixes(tokens)]

    def add(where: Array, first: Array, last: Array, source: Array | int) -> None:
        its_source = source if isinstance(source, int) else source[where]
        limits = text.bounds[1:][where]
        found.append(_pairings(text.chars, rows, first[where], last[where], limits, entities[where], its_source))

    def token(at: Array) -> Array:
        return rows.take(at, mode="clip")

    closed = text.chars[np.maximum(text.bounds[1:] - 1, 0)] == ord(")")
    bare = np.where(closed & (sources != schema.BY_ANCHOR), cut_before(tokens, OPEN), ends)
    add(
        bare >= firsts,
        firsts,
        bare,
        np.where((bare < ends) & (sources == schema.BY_TITLE), schema.BY_BRACKETED, sources),
    )
    add((bare < ends) & (sources == schema.BY_ALIAS), firsts, ends, sources)

    official = sources & (schema.BY_TITLE | schema.BY_ALIAS) != 0
    head = cut_before(tokens, COMMA, bare)  # "Paris, Texas"
    suffixed = (head - firsts > 1) & np.isin(token(head - 1)["key"], _token_keys(COMPANY_SUFFIXES))  # "Acme Corp."
    head = head - (suffixed & (types != schema.PERSON))
    add(official & (head < bare) & (token(head - 1)["shape"] < POSSESSIVE - 1), firsts, head, schema.BY_SHORTENING)

    with_article = official & (head - firsts > 2) & (token(firsts)["key"] == _token_keys("the")[0])
    add(with_article, firsts + 1, head, schema.BY_SHORTENING)
    prefixes.append(
        _prefixes(
            tokenize(
                text.chars,
                token(firsts + 1)["start"][with_article].astype(np.int64),
                text.bounds[1:][with_article],
                table,
            )
        )
    )

    plain_name = (head - firsts > 1) & (count_in(rows["shape"] > MIXED, firsts, head) <= 1)
    people = (sources == schema.BY_TITLE) & (types == schema.PERSON) & plain_name & (token(head - 1)["shape"] <= MIXED)
    add(people & (token(head - 1)["end"] - token(head - 1)["start"] > 2), head - 1, head, schema.BY_SHORTENING)
    # "John F. Kennedy" is also "John Kennedy".
    middled = np.flatnonzero(
        people & (head - firsts == 3) & (token(firsts)["shape"] == TITLE) & (token(firsts + 1)["shape"] <= MIXED)
    )
    pairs, at = rows[np.column_stack((firsts[middled], head[middled] - 1)).ravel()], np.arange(0, 2 * len(middled), 2)
    found.append(_pairings(text.chars, pairs, at, at + 2, np.zeros_like(at), entities[middled], schema.BY_SHORTENING))
    pairings = np.concatenate([some.view(np.uint8) for some in found]).view(PAIRING)  # not field by field
    return Labels(pairings, np.concatenate(prefixes), distinct(word_keys(rows)))


def _pairings(
    chars: Array, tokens: Array, firsts: Array, lasts: Array, limits: Array, entities: Array, sources: Array | int
) -> Array:
    usable = (lasts > firsts) & (lasts - firsts <= MAX_WORDS)
    spelt = phrases(tokens, firsts[usable], lasts[usable])
    rows = np.zeros(len(spelt), PAIRING)
    for column in ("key", "form", "joints", "possessive"):
        rows[column] = spelt[column]
    rows["entity"], rows["source"] = entities[usable], sources if isinstance(sources, int) else sources[usable]
    after = tokens["end"][lasts[usable] - 1]
    tails = chars[np.minimum(after, len(chars) - 1)]
    rows["tail"] = np.where((after + 1 == limits[usable]) & np.isin(tails, _TAILS), tails, 0)
    return rows


def _prefixes(tokens: Tokens) -> Array:
    owners = owners_of(tokens.bounds)
    goes_on = np.append(owners[1:] == owners[:-1], False)[: len(owners)]
    return distinct(prefix_keys(tokens)[goes_on & (np.arange(len(owners)) - tokens.bounds[owners] < MAX_WORDS)])

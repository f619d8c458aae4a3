"""Which everyday words are proper nouns. Word frequencies ignore case, so "germany" looks as ordinary as "notion"."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

# Simplemma's other dictionaries hold few proper nouns, or capitalise every noun, or take seconds to load.
_LANGUAGES = ("en",)
_SELDOM_INFLECTED = 0.01
_TOO_FREQUENT = 4e-4  # a share of all text that no name reaches


class Verdicts(NamedTuple):
    proper: list[str]  # listed with a capital, and not also as a word that people inflect
    unlisted: list[str]  # brands and abbreviations, but slang too


def proper_words(frequencies: Mapping[str, float], language: str) -> Verdicts:
    verdicts = Verdicts([], [])
    if language not in _LANGUAGES:
        return verdicts
    from simplemma.strategies import DictionaryLookupStrategy

    lemma_of = DictionaryLookupStrategy().get_lemma
    lemmas = {word: lemma_of(word, language) for word in frequencies}
    inflected: dict[str | None, float] = defaultdict(float)
    for word, lemma in lemmas.items():
        inflected[lemma] += frequencies[word] * (lemma != word)
    for word, lemma in lemmas.items():
        if len(word) <= 2 or frequencies[word] > _TOO_FREQUENT:
            continue
        if inflected[word] >= _SELDOM_INFLECTED * frequencies[word]:  # "turkeys" shows that "turkey" is a word too
            continue
        if lemma == word:
            lemma = lemma_of(word.capitalize(), language) or word
        if lemma is None:
            verdicts.unlisted.append(word)
        elif lemma[0].isupper():
            verdicts.proper.append(word)
    return verdicts

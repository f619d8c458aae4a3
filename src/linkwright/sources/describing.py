"""A type from an entity's title and opening words, a whole column at a time."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linkwright.results import TYPES
from linkwright.sources.head_nouns import BORN, COPULA, KINDS, LIVED, NOUNS, PAIRS, SEE_THROUGH, STOPS

_OPENING = 400  # characters within which the first sentence has said what a thing is
_PHRASE_WORDS = 12
_UNKNOWN, _STOP = len(TYPES), len(TYPES) + 1


def types_from_descriptions(titles: pa.Array, descriptions: pa.Array) -> pa.Array:
    """One of TYPES for each entity, or null where neither its description nor its title's bracket says."""
    codes = np.full(len(titles), _UNKNOWN, np.int8)
    bracketed = _where(pc.ends_with(titles, ")"))
    terms = pc.replace_substring_regex(titles.take(bracketed), r"^.*\(|\)$", "")
    codes[bracketed] = _head_types(pc.utf8_lower(terms))
    described = _where(pc.is_valid(descriptions))
    if len(described):
        said = _described_types(descriptions.take(described))
        codes[described] = np.where(said != _UNKNOWN, said, codes[described])
    return pa.array([*TYPES, None], pa.string()).take(codes)


def _where(flags: pa.Array) -> NDArray[np.intp]:
    return np.flatnonzero(flags.fill_null(False).to_numpy(zero_copy_only=False))


def _described_types(descriptions: pa.Array) -> NDArray[np.int8]:
    openings = pc.utf8_slice_codeunits(descriptions, 0, _OPENING)
    halves = pc.split_pattern_regex(openings, COPULA, max_splits=1)
    # Without a verb it is a short description, which is the phrase itself.
    phrases = halves.values.take(halves.offsets.to_numpy()[1:] - 1)
    phrases = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_slice_codeunits(phrases, 0, 120)), SEE_THROUGH, "")
    for pair, noun in PAIRS.items():
        phrases = pc.replace_substring_regex(phrases, pair, noun)
    codes = _head_types(phrases)
    codes[_where(pc.match_substring_regex(phrases, KINDS))] = TYPES.index("other")
    codes[_where(pc.match_substring_regex(openings, BORN))] = TYPES.index("person")
    unknown = np.flatnonzero(codes == _UNKNOWN)
    openings = openings.take(unknown)
    lived = pc.and_not(pc.match_substring_regex(openings, LIVED), pc.starts_with(openings, "The "))
    codes[unknown[_where(lived)]] = TYPES.index("person")
    return codes


@cache
def _vocabulary() -> tuple[pa.Array, NDArray[np.int8]]:
    codes = {noun: TYPES.index(kind) for kind, nouns in NOUNS.items() for noun in nouns.split()}
    codes |= dict.fromkeys(STOPS.split(), _STOP)
    return pa.array(list(codes)), np.array([*codes.values(), _UNKNOWN], np.int8)


def _head_types(phrases: pa.Array) -> NDArray[np.int8]:
    """The type of the last known noun before each phrase ends."""
    split = pc.ascii_split_whitespace(pc.replace_substring(phrases, "-", " "), max_splits=_PHRASE_WORDS)
    words, bounds = split.values, split.offsets.to_numpy()
    known, known_codes = _vocabulary()
    bare = pc.ascii_rtrim(words, ".,;:")
    codes = known_codes[pc.index_in(bare, known).fill_null(len(known)).to_numpy()]
    nouns = codes < _UNKNOWN
    last = nouns & (pc.binary_length(bare).to_numpy() < pc.binary_length(words).to_numpy())
    stops = np.append(np.flatnonzero((codes == _STOP) | last), len(codes))
    ends = np.minimum(stops[np.searchsorted(stops, bounds[:-1])] + 1, bounds[1:])
    places = np.append(-1, np.flatnonzero(nouns))
    heads = places[np.searchsorted(places, ends) - 1]
    return np.where(heads >= bounds[:-1], np.append(codes, _UNKNOWN)[heads], _UNKNOWN).astype(np.int8)

"""Names as people write them outside an encyclopedia: misspelt, cut short, with "Inc.", or as a state's code."""

import numpy as np

from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.schema import ORGANISATION, PERSON
from linkwright.learning.labelling import Labelled
from linkwright.text.wordlists import region_abbreviations

_SUFFIXES = (" Inc", " Corp", " Co", " Ltd", " plc", ", Inc", " Co Inc", " AG")
_CODE_SHARE, _SUFFIX_SHARE, _PLURAL_SHARE, _TYPO_SHARE = 0.3, 0.06, 0.005, 0.03
_INITIAL_SHARE = 0.025
_FAMOUS_SHARE = 0.02  # of the entities; in a short text, such a person often has only a surname
_SHORTEST_MISSPELT = 6


def rewritten(pages: Labelled, kb: KnowledgeBase, random: np.random.Generator, hasty: bool) -> Labelled:
    regions, labels = region_abbreviations(kb.language), pages.labels.copy()
    kinds = kb.arrays.entities["type"][np.maximum(labels["entity"], 0)]
    is_famous = labels["entity"] < _FAMOUS_SHARE * len(kb.arrays.entities)
    pieces, done, growth = [], 0, np.zeros(len(labels), np.int64)
    joins_town = np.zeros(len(labels), np.bool_)
    columns = (labels["start"], labels["end"], labels["entity"], kinds, is_famous, random.random(len(labels)))
    for at, (start, end, entity, kind, famous, luck) in enumerate(zip(*map(np.ndarray.tolist, columns), strict=True)):
        if luck > _CODE_SHARE or entity < 0:
            continue
        name = new = pages.text[start:end]
        if name in regions:
            new = regions[name][int(random.integers(len(regions[name])))]
        elif hasty and luck < _TYPO_SHARE and len(name) >= _SHORTEST_MISSPELT:
            place = int(random.integers(1, len(name) - 1))
            new = name[:place] + name[place + 1 :] if name[place].isalpha() else name
        elif kind == ORGANISATION and luck > _CODE_SHARE - _SUFFIX_SHARE:
            new = name + _SUFFIXES[int(random.integers(len(_SUFFIXES)))]
        elif kind == PERSON and luck > _CODE_SHARE - _INITIAL_SHARE and name.count(" ") == 1:
            new = name.replace(" ", f" {chr(ord('A') + at % 26)}. ")
        elif kind == PERSON and hasty and famous and name.count(" ") == 1:
            new = name.partition(" ")[2]
        elif kb.language == "en" and 0 < luck - _TYPO_SHARE < _PLURAL_SHARE and not name.endswith("s"):
            new = name + "s"
        pieces += [pages.text[done:start], new]
        done, growth[at] = end, len(new) - len(name)
        # "Paris, TX" is one mention.
        if len(new) == 2 and name in regions and at and pages.text[labels["end"][at - 1] : start] == ", ":
            joins_town[at] = new.isupper()
    moved = np.append(0, np.cumsum(growth))
    bounds = pages.bounds + moved[np.searchsorted(labels["end"], pages.bounds, "right")]
    labels["start"] += moved[:-1]
    labels["end"] += moved[1:]
    labels["end"][np.flatnonzero(joins_town) - 1] = labels["end"][joins_town]
    return Labelled("".join(pieces) + pages.text[done:], bounds, labels[~joins_town])

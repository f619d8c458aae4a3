"""What each name on a wiki's page means. Editors link only first mentions and skip the obvious, so we infer more."""

from typing import NamedTuple

import numpy as np

from linkwright.arrays import ranges
from linkwright.indexing.columns import Pages
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.schema import PERSON, STOP_WORD, Arrays
from linkwright.kernels import Array, tight_kernel
from linkwright.pipelines.default import EVIDENCE
from linkwright.stages.batch import ACRONYM, COVERED, ENDING, WHOLE_RUN, Batch, Settings
from linkwright.stages.preparing import prepare
from linkwright.stages.spot_features import spot_features
from linkwright.stages.spotting import region_start
from linkwright.text.keys import IN_LOWER, phrases
from linkwright.text.tokens import LOWER, MIXED

NIL, UNKNOWN = -1, -2
# `chance` is that of the span being a mention. An UNKNOWN entity teaches only the detector.
LABEL = np.dtype(
    [("start", np.int64), ("end", np.int64), ("entity", np.int32), ("chance", np.float32), ("linked", np.bool_)]
)
LONGEST_PAGE = 5_000  # characters of prose, so that no page outweighs the rest
_LEAST_PRIOR = 0.05  # for a name to be taken for an entity that the page links elsewhere
_OBVIOUS_LINK_RATE = 0.3  # a name that is linked this often is a mention even where it is not linked
_NAMELIKE_CHANCE, _MODIFIER_CHANCE = 0.7, 0.9


class Labelled(NamedTuple):
    """Texts end to end, with labels in order that do not overlap."""

    text: str
    bounds: Array
    labels: Array


def label_pages(view: KnowledgeBase, pages: Pages) -> Labelled:
    whole, starts = str(pages.text.chars.data, "utf-32-le"), pages.text.bounds[:-1]
    ends = np.minimum(pages.prose_ends, starts + LONGEST_PAGE)
    texts = [whole[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    batch = prepare(view, texts, Settings(concepts=True))
    for stage in EVIDENCE:
        batch = stage(batch)
    tokens, spots = batch.tokens.rows, batch.spots
    shift = (batch.text.bounds[:-1] - starts)[pages.link_pages]
    firsts = np.searchsorted(tokens["end"], pages.link_starts + shift, "right")
    lasts = np.searchsorted(tokens["start"], pages.link_ends + shift)
    kept = (pages.link_ends <= ends[pages.link_pages]) & (lasts > firsts)
    kept[kept] = np.append(True, firsts[kept][1:] >= np.maximum.accumulate(lasts[kept])[:-1])[: kept.sum()]
    firsts, lasts, entities = firsts[kept], lasts[kept], pages.link_entities[kept]
    _trim_links(view.arrays, tokens, firsts, lasts, entities)

    meanings, chances = _infer(batch, pages, firsts, lasts, entities)
    taken = np.zeros(len(tokens), np.bool_)
    taken[ranges(firsts, lasts - firsts)] = True
    inferred = []
    lengths = spots["last"] - spots["first"]
    hopeful = np.flatnonzero(chances > 0.01)
    for at in hopeful[np.lexsort((-lengths[hopeful], -np.round(chances[hopeful] * 4)))].tolist():
        place = slice(spots["first"][at], spots["last"][at])
        if not taken[place].any():
            taken[place] = True
            inferred.append(at)
    labels = np.zeros(len(firsts) + len(inferred), LABEL)
    labels["start"] = tokens["start"][np.append(firsts, spots["first"][inferred])]
    labels["end"] = tokens["end"][np.append(lasts, spots["last"][inferred]) - 1]
    labels["entity"] = np.append(entities, meanings[inferred])
    labels["chance"] = np.append(np.ones(len(firsts)), chances[inferred])
    labels["linked"][: len(firsts)] = True
    return Labelled("".join(texts), batch.text.bounds, np.sort(labels, order="start"))


@tight_kernel
def _trim_links(kb: Arrays, tokens: Array, firsts: Array, lasts: Array, entities: Array) -> None:
    """To the spans that spotting gives: without "the" before, or ", Texas" after."""
    for link in range(len(firsts)):
        token = tokens[firsts[link]]
        if lasts[link] - firsts[link] > 1 and token["flags"] & STOP_WORD and token["shape"] == LOWER:
            firsts[link] += tokens[firsts[link] + 1]["shape"] <= MIXED
        lasts[link] = region_start(kb, tokens, firsts[link], lasts[link], entities[link]) or lasts[link]


def _infer(batch: Batch, pages: Pages, firsts: Array, lasts: Array, entities: Array) -> tuple[Array, Array]:
    """For each spot: the entity that it means, and the chance that it is a mention."""
    tokens, spots, candidates = batch.tokens.rows, batch.spots, batch.candidates
    features = spot_features(batch)
    documents = spots["document"].astype(np.int64)
    free = spots["flags"] & COVERED == 0
    whole = free & (spots["flags"] & WHOLE_RUN != 0)
    several = spots["last"] - spots["first"] > 1
    # In a script with no capitals, nothing but the link rate speaks for a name.
    marked = spots["form"] != IN_LOWER
    alone = whole | (free & several) | (free & ~marked)
    meanings = np.full(len(spots), UNKNOWN, np.int32)

    on_page = np.append(
        pages.link_pages << 32 | pages.link_entities, np.arange(len(pages.entities)) << 32 | pages.entities
    )
    its_spot = candidates["spot"]
    share = np.maximum(candidates["prior"], candidates["varied"])
    is_subject = candidates["entity"] == pages.entities[documents[its_spot]]
    person = batch.kb.arrays.entities["type"][candidates["entity"]] == PERSON
    likely = (share >= _LEAST_PRIOR) | ((is_subject | person) & (share > 0))
    met = np.flatnonzero(
        np.isin(documents[its_spot] << 32 | candidates["entity"], on_page) & likely & (alone & marked)[its_spot]
    )
    met = met[np.lexsort((share[met], is_subject[met]))]  # the last written stands
    meanings[its_spot[met]] = candidates["entity"][met]

    link_documents = np.searchsorted(batch.tokens.bounds, firsts, "right") - 1
    anchors = phrases(tokens, firsts, lasts)
    anchor_keys = anchors["key"] + (2 * link_documents + (anchors["form"] != IN_LOWER)).astype(np.uint64)
    spot_keys = phrases(tokens, spots["first"], spots["last"])["key"] + (2 * documents + marked).astype(np.uint64)
    if len(firsts):
        order = np.argsort(anchor_keys, kind="stable")
        nearest = order[np.minimum(np.searchsorted(anchor_keys[order], spot_keys), len(order) - 1)]
        repeated = (anchor_keys[nearest] == spot_keys) & alone
        meanings[repeated] = entities[nearest[repeated]]

    antecedents, shortened = spots["antecedent"], spots["shortened"]
    personal = (features["antecedent_personal"] > 0) & (shortened != ACRONYM) & (features["word_capitals"] > 0.5)
    follows = whole & (antecedents >= 0) & (personal | several | (shortened == ACRONYM))
    unknown_person = personal & (features["antecedent_known"] == 0) & (shortened == ENDING)
    inherited = np.where((meanings[antecedents] == UNKNOWN) & unknown_person, NIL, meanings[antecedents])
    meanings = np.where(follows & (meanings == UNKNOWN), inherited, meanings)
    chances = _unlinked_chances(features, spots["count"] > 0) * marked * free
    return meanings, np.where((meanings != UNKNOWN) | follows, 1.0, chances)


def _unlinked_chances(features: Array, has_candidates: Array) -> Array:
    """That capitalised words which no editor linked are a mention all the same."""
    opens = (features["opens_sentence"] > 0) & (features["one_word"] > 0)
    rate = np.where(opens, features["link_rate"], features["case_link_rate"])
    obvious = np.minimum(rate / _OBVIOUS_LINK_RATE, 1) ** 2 * (features["name_links"] > 1)
    capitals = np.where(
        features["known"] > 0,
        features["capital_share"],
        np.maximum(features["word_capitals"], 1 - features["one_word"]),
    )
    namelike = (
        _NAMELIKE_CHANCE
        * np.clip((capitals - 0.5) / 0.4, 0, 1)
        * (1 - features["small_ending"] * (1 - features["whole_run"]))
    )
    # Inside a longer run, a name may be a modifier ("French President") or a piece of another name ("Dana Obamson").
    piece = np.maximum(
        np.maximum(features["given_before"], features["given_name"] * features["capital_after"]),
        np.maximum(features["surname"] * features["capital_before"], 1 - has_candidates),
    )
    inside = _MODIFIER_CHANCE * obvious * np.clip(1 - 2 * piece, 0, 1)
    in_a_run = features["capital_before"] + features["capital_after"] > 0.6
    chances: Array = np.select([features["whole_run"] > 0, in_a_run], [np.maximum(obvious, namelike), inside], obvious)
    return chances

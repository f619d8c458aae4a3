"""Training queries made from the KB's own text, after Zhang et al. (2010), and from the user's labelled documents."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np

from linkwright.errors import InputError
from linkwright.indexing.columns import pages_in
from linkwright.indexing.workspace import Progress, parts_in, read_table
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.schema import PROPER_FROM
from linkwright.kb.store import PAGES
from linkwright.learning.nus.texts import chunks_of, fact_texts
from linkwright.results import LabelledDocument
from linkwright.stages.batch import Settings
from linkwright.stages.nus.recognition import named_spots
from linkwright.stages.preparing import prepare
from linkwright.stages.spotting import spot_names

STEP = "Making training queries"
NIL = -1
DOCUMENTS = 20_000
_MOST_PARTS = 200
_QUESTIONS_A_DOCUMENT = 3
_REACHES = (40, 120, 400, 2000)  # characters on each side of a mention, so from a sentence to an article
WITHHELD = 0.15  # of the queries
_RARE_LINKS = 2  # an entity with this many is withheld half as often as one with none
_LEAST_WEIGHT = 0.03  # so that the famous are withheld now and then
_QUALIFIER = re.compile(r" \(.*|, .*")


class Question(NamedTuple):
    start: int
    end: int
    entity: int
    withheld: bool = False  # the entity is taken out of the candidates, which makes the answer NIL


class Document(NamedTuple):
    text: str
    questions: list[Question]
    subject: int = NIL  # the entity whose text this is, which would match itself and so is no candidate


def gold_documents(kb: KnowledgeBase, gold: Sequence[LabelledDocument]) -> Iterator[Document]:
    """An entity that the KB lacks is NIL."""
    named = sorted({label.entity for document in gold for label in document.labels if label.entity})
    rows = dict(zip(named, kb.rows_of(named).tolist(), strict=True))
    if named and max(rows.values()) < 0:
        raise InputError(f"none of the gold's entities, such as {named[0]!r}, is in the KB; give ids or titles")
    for document in gold:
        questions = {label[:2]: Question(*label[:2], rows.get(label.entity or "", NIL)) for label in document.labels}
        if document.text and questions:
            yield Document(document.text, list(questions.values()))


def automatic_documents(kb: KnowledgeBase, progress: Progress) -> list[Document]:
    random, anchors = Random(0), defaultdict[int, set[str]](set)
    passages = list(_linked_passages(kb, anchors, random, progress))
    if len(passages) < DOCUMENTS // 20:  # a table or the TAC KB, whose texts have no links
        passages += islice(_spotted_passages(kb, random), DOCUMENTS)
    documents = [_made_ambiguous(kb, passage, anchors, random) for passage in passages]
    _withhold(kb, documents, random)
    return documents


def _withhold(kb: KnowledgeBase, documents: list[Document], random: Random) -> None:
    """A KB mostly lacks the obscure, so those are withheld most often."""
    links = kb.arrays.entities["links"][[question.entity for document in documents for question in document.questions]]
    weights = np.maximum(_RARE_LINKS / (_RARE_LINKS + links), _LEAST_WEIGHT)
    chances = iter((WITHHELD * len(weights) * weights / weights.sum()).tolist())
    for _, questions, _ in documents:
        questions[:] = [question._replace(withheld=random.random() < next(chances)) for question in questions]


def _linked_passages(
    kb: KnowledgeBase, anchors: dict[int, set[str]], random: Random, progress: Progress
) -> Iterator[Document]:
    """A link leaves no doubt about its entity. `anchors` gathers the names that links give each entity."""
    parts = parts_in(kb.generation / PAGES)
    sample = random.sample(parts, min(len(parts), _MOST_PARTS))
    share = DOCUMENTS * len(parts) / len(sample) / max(kb.manifest["counts"]["articles"], 1)
    for done, part in enumerate(sample, 1):
        pages = pages_in(read_table(part), kb.arrays)
        whole, bounds = str(pages.text.chars.data, "utf-32-le"), pages.text.bounds.tolist()
        kept = (pages.link_ends <= pages.prose_ends[pages.link_pages]) & (pages.link_ends > pages.link_starts)
        kept &= kb.arrays.entities["proper"][pages.link_entities] >= PROPER_FROM
        links = np.column_stack((pages.link_starts, pages.link_ends, pages.link_entities))[kept]
        link_bounds = np.searchsorted(pages.link_pages[kept], np.arange(len(bounds)))
        for page in np.flatnonzero(np.diff(link_bounds)).tolist():
            if random.random() < share:
                mentions = links[link_bounds[page] : link_bounds[page + 1]].tolist()
                for start, end, entity in mentions:
                    anchors[entity].add(whole[start:end])
                prose = range(bounds[page], int(pages.prose_ends[page]))
                yield _passage(whole, prose, mentions, int(pages.entities[page]), random)
        progress(STEP, done, len(sample))


def _spotted_passages(kb: KnowledgeBase, random: Random) -> Iterator[Document]:
    """Around names that have only one sense."""
    for chunk in chunks_of(fact_texts(kb)):
        batch = spot_names(prepare(kb, [text for _, text in chunk], Settings()))
        spots = batch.spots[named_spots(batch)]
        spots = spots[kb.arrays.names["sense_count"][spots["name"]] == 1]
        entities = kb.arrays.senses["entity"][kb.arrays.names["senses"][spots["name"]]]
        mentions = defaultdict(list)
        for (document, start, end), entity in zip(
            spots[["document", "start", "end"]].tolist(), entities.tolist(), strict=True
        ):
            if entity != chunk[document][0]:
                mentions[document].append([start, end, entity])
        whole, bounds = "".join(batch.texts), batch.text.bounds.tolist()
        for document, found in mentions.items():
            yield _passage(whole, range(bounds[document], bounds[document + 1]), found, chunk[document][0], random)


def _passage(whole: str, prose: range, mentions: list[list[int]], subject: int, random: Random) -> Document:
    (start, end, _), reach = random.choice(mentions), random.choice(_REACHES)
    begin, stop = max(start - reach, prose.start), min(end + reach, prose.stop)
    inside = [
        Question(start - begin, end - begin, entity)
        for start, end, entity in mentions
        if begin <= start and end <= stop
    ]
    return Document(whole[begin:stop], sorted(random.sample(inside, min(len(inside), _QUESTIONS_A_DOCUMENT))), subject)


def _made_ambiguous(kb: KnowledgeBase, passage: Document, anchors: dict[int, set[str]], random: Random) -> Document:
    text, questions, done = "", [], 0
    for start, end, entity, _ in passage.questions:
        if start >= done:
            text += passage.text[done:start]
            name = _ambiguous_name(kb, passage.text[start:end], entity, anchors[entity], random)
            questions.append(Question(len(text), len(text) + len(name), entity))
            text, done = text + name, end
    return Document(text + passage.text[done:], questions, passage.subject)


def _ambiguous_name(kb: KnowledgeBase, written: str, entity: int, anchors: set[str], random: Random) -> str:
    """A name that the entity shares with others, drawn by its links to it; `written` if that is one, or none is."""
    words = _QUALIFIER.sub("", kb.entities([entity])[0].title).split()
    parts = {" ".join(part) for cut in range(len(words)) for part in (words[cut:], words[: cut + 1])}
    names = [written, *sorted(anchors | parts | {"".join(word[0] for word in words if word[0].isupper())})]
    weights = []
    for row in kb.names_of(names).tolist():
        senses = kb.sense_rows(row)
        weights.append(int((senses["links"][senses["entity"] == entity] + 1).sum()) * (len(senses) > 1))
        if weights[0]:
            return written
    return random.choices(names, weights)[0] if any(weights) else written

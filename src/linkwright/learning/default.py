"""Trains the default model from a KB's own links."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linkwright.arrays import bounds_of
from linkwright.errors import InputError
from linkwright.indexing.columns import pages_in
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.learning.examples import Examples, examples_of, joined
from linkwright.learning.excerpts import Excerpts, excerpts
from linkwright.learning.fitting import Schedule, fit
from linkwright.learning.labelling import LABEL, NIL, Labelled, label_pages
from linkwright.learning.leave_out import leave_out, sample_pages
from linkwright.results import LabelledDocument
from linkwright.stages.scoring import Model

PAGES = 5_500
MOST_SHARE = 0.15  # of a small wiki's pages; leaving out more would make its counts look poorer than they are
LEAST_LINKS = 20_000  # in the sample; with fewer, the generic model does better
SCHEDULE = Schedule(steps=5_000, rate=0.004)
# Gentle, so that a few documents move the model a little and many move it far.
_ADAPTING_RATE, _ADAPTING_EPOCHS, _SPOTS_A_STEP, _ADAPTING_STEPS = 0.001, 10, 512, (150, 3_000)


def held_out(generation: Path, fold: int, most_pages: int = PAGES) -> tuple[KnowledgeBase, Labelled] | None:
    """A sample of the KB's pages with their labels, and a view of the KB that has never seen them."""
    view = KnowledgeBase(generation, overlaid=False)
    table = sample_pages(generation, view.manifest["counts"]["articles"], most_pages, MOST_SHARE, fold)
    if table is None or not len((pages := pages_in(table, view.arrays)).link_entities):
        return None
    leave_out(view, pages, fold)
    return view, label_pages(view, pages)


def examples_from(view: KnowledgeBase, pages: Labelled, seed: int) -> Examples:
    kinds: list[Excerpts] = list(excerpts(pages, view, seed))
    spotted = [examples_of(view, kind) for kind in kinds]
    given = [examples_of(view, kind, given=True) for kind in kinds[:3]]  # pages, passages and sentences, as written
    return joined(spotted + given)


def learn_from_links(generation: Path) -> tuple[Model | None, int]:
    """The model, unless there are too few links to learn one from; and how many links the sample has."""
    sample = held_out(generation, fold=0)
    links = 0 if sample is None else int(sample[1].labels["linked"].sum())
    if sample is None or links < LEAST_LINKS:
        return None, links
    return fit(examples_from(*sample, seed=0), SCHEDULE, seed=0), links


def adapt(model: Model, kb: KnowledgeBase, gold: Sequence[LabelledDocument]) -> Model:
    """A span that the documents leave unlabelled counts as no mention, and an entity that the KB lacks as NIL."""
    bounds = bounds_of([len(document.text) for document in gold])
    spans = [
        (label, offset) for document, offset in zip(gold, bounds.tolist(), strict=False) for label in document.labels
    ]
    entities = kb.rows_of([label.entity or "" for label, _ in spans])
    if not (entities >= 0).any():
        raise InputError("none of the labelled entities is in the KB; labels must be its ids or titles")
    labels = np.zeros(len(spans), LABEL)
    labels["start"] = [label.start + offset for label, offset in spans]
    labels["end"] = [label.end + offset for label, offset in spans]
    labels["entity"], labels["chance"], labels["linked"] = np.maximum(entities, NIL), 1, True
    documents = Excerpts(Labelled("".join(document.text for document in gold), bounds, np.sort(labels, order="start")))
    examples = joined([examples_of(kb, documents), examples_of(kb, documents, given=True)])
    if not examples.weights.any():
        raise InputError("no labelled span is a name that the KB knows, so there is nothing to learn from")
    steps = int(np.clip(_ADAPTING_EPOCHS * len(examples.counts) // _SPOTS_A_STEP, *_ADAPTING_STEPS))
    return fit(examples, Schedule(steps, _ADAPTING_RATE), 0, start=model)

"""Accuracy and calibration on a wiki's own pages: python benchmarks/held_out.py KB...

The pages are left out of the KB's counts, and are not those that trained its model. Editors link only some mentions, so
the truth is their links and the repeats of those names; precision is therefore a lower bound.
"""

import sys
from itertools import pairwise

import numpy as np

from linkwright import Linker
from linkwright.evaluation.scores import calibration_error, precision_recall_f
from linkwright.learning.default import held_out

PAGES = 2000
FOLDS = (1, 4, 5)  # 0 trains a KB's model, and 2 and 3 the generic one


def judge(kb, pipeline):
    counts, found, given = np.zeros(3), [], []
    linker = Linker(kb, pipeline, concepts=True)
    generation = linker.kb.generation
    for fold in FOLDS:
        linker.kb, (text, bounds, labels) = held_out(generation, fold)
        bounds = bounds[: PAGES + 1]
        texts = [text[start:end] for start, end in pairwise(bounds.tolist())]
        labels = labels[(labels["entity"] >= 0) & (labels["end"] <= bounds[-1])]
        truth = dict(zip(labels["start"].tolist(), labels[["end", "entity"]].tolist(), strict=True))
        batch = linker.link_batch(texts).batch
        # A span may hold a closing stop or bracket that its label lacks.
        ends = batch.tokens.rows["end"][batch.spots["last"][batch.links["spot"]] - 1].tolist()
        links = batch.links[["start", "entity", "score"]].tolist()
        right = [truth.get(start) == (end, entity) for (start, entity, _), end in zip(links, ends, strict=True)]
        counts += sum(right), len(links), len(truth)
        found += [(score, ok) for (start, _, score), ok in zip(links, right, strict=True) if start in truth]

        linked, spans = labels[labels["linked"]], [[] for _ in texts]
        for document, (start, end) in zip(
            np.searchsorted(bounds, linked["start"], "right") - 1, linked[["start", "end"]].tolist(), strict=True
        ):
            spans[document].append((start - bounds[document], end - bounds[document]))
        answers = linker.link_batch(texts, spans).batch.links
        named = answers["entity"] >= 0
        given += zip(
            answers["score"][named].tolist(), (answers["entity"] == linked["entity"])[named].tolist(), strict=True
        )
    return *precision_recall_f(*counts), *(calibration_error(*zip(*pairs, strict=True)) for pairs in (given, found))


if __name__ == "__main__":
    print("| KB | Pipeline | Precision | Recall | F1 | Calibration error: given links | found links |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for kb in sys.argv[1:]:
        for pipeline in ("prior", "default"):
            print(
                f"| {kb} | `{pipeline}` | {' | '.join(f'{value:.3f}' for value in judge(kb, pipeline))} |", flush=True
            )

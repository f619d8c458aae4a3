"""Accuracy on the gold sets, whole and by half: python benchmarks/accuracy.py --kb KB --gold FOLDER [--ablation]

Settings are chosen on the even half (the first document, the third, ...), so the odd half is the fair one.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from linkwright import Linker
from linkwright.evaluation import evaluate, read_gold
from linkwright.learning.default import SCHEDULE, examples_from, held_out
from linkwright.learning.fitting import fit
from linkwright.models.network import logits
from linkwright.stages.candidate_features import CANDIDATE_FEATURES
from linkwright.stages.scoring import MODEL, columns_of, rank
from linkwright.stages.spot_features import SPOT_FEATURES

EXHAUSTIVE = ("erd14-long", "tweeki", "n3-reuters128")
DOCUMENTS = (*EXHAUSTIVE, "n3-rss500", "wned-wiki", "reddit-posts")
ROWS = [
    *((name, "exact_f1", {}) for name in EXHAUSTIVE),
    *((name, "calibration_error", {}) for name in EXHAUSTIVE),
    *((name, "accuracy_in_kb", {"given": True}) for name in (*DOCUMENTS, "nil-el-dev")),
    *((name, "accuracy_nil", {"given": True}) for name in ("n3-reuters128", "n3-rss500", "nil-el-dev")),
    *((name, "kb_coverage", {"given": True}) for name in ("erd14-long", "tweeki", "wned-wiki")),
    *((name, "candidate_recall", {"given": True}) for name in ("erd14-long", "tweeki", "wned-wiki")),
    ("y-erd-dev", "mean_f", {}),
    ("erd14-short", "mean_f", {}),
    ("gerdaq-dev", "mean_f", {"concepts": True}),
]


def table(linker, folder):
    print("| Set | Figure | `prior` | `seznam` | `default` | even half | odd half |\n|---|---|--:|--:|--:|--:|--:|")
    rows = [(name, figure, read_gold(folder / f"{name}.jsonl"), options) for name, figure, options in ROWS]
    gold = rows[0][2]
    lowered = [document._replace(text=document.text.lower()) for document in gold.documents]
    rows.append(("erd14-long, lower-cased", "exact_f1", replace(gold, documents=lowered), {}))
    for name, figure, gold, options in rows:
        runs = [
            (gold, "prior"),
            (gold, "seznam"),
            (gold, "default"),
            (gold.half("even"), "default"),
            (gold.half("odd"), "default"),
        ]
        values = (evaluate(linker, part, pipeline=pipeline, **options).figures[figure] for part, pipeline in runs)
        print(f"| `{name}` | {figure} | {' | '.join(f'{value or 0:.3f}' for value in values)} |", flush=True)


def blinded(examples, kinds, seed):
    """A model that is trained without some kinds of evidence, and gives them no weight."""
    of_spots = [column for kind in kinds for column in columns_of(SPOT_FEATURES, kind)]
    of_candidates = [column for kind in kinds for column in columns_of(CANDIDATE_FEATURES, kind)]
    blind = examples._replace(spot_rows=examples.spot_rows.copy(), candidate_rows=examples.candidate_rows.copy())
    blind.spot_rows[:, of_spots] = blind.candidate_rows[:, of_candidates] = 0
    model = fit(blind, SCHEDULE, seed)
    for network in (model.ranker, model.detector):
        network.shared[of_spots] = network.own[of_candidates] = 0
    return model


def losses(model, examples):
    """The log loss of the ranker and of the detector."""
    owners, count = examples.owners(), len(examples.counts)
    chances, verdicts = rank(model.ranker, examples.spot_rows, examples.candidate_rows, owners)
    right, nil = np.bincount(owners, chances * examples.right, count), 1 - np.bincount(owners, chances, count)
    truth = np.where(np.bincount(owners, examples.right, count) > 0, right, nil)
    detected = logits(model.detector, examples.spot_rows, verdicts, np.arange(count, dtype=np.int32))
    ranking = np.average(-np.log(np.maximum(truth, 1e-6)), weights=examples.weights)
    return ranking, np.nanmean(np.logaddexp(0, detected) - examples.chances * detected)


def ablation(kb, folder):
    generation = Linker(kb).kb.generation
    examples, unseen = (examples_from(*held_out(generation, fold), seed=fold) for fold in (0, 1))
    gold = {name: read_gold(folder / f"{name}.jsonl") for name in DOCUMENTS}
    cases = {"nothing": ([], 0), "nothing, another seed": ([], 1)}
    cases |= {kind: ([kind], 0) for kind in CANDIDATE_FEATURES | SPOT_FEATURES}
    cases["related entities, context words and title words"] = ["related entities", "context words", "title words"], 0
    print("\n| Without | Ranker's loss | Detector's loss | Mean F1 | Mean given-span accuracy |\n|---|--:|--:|--:|--:|")
    for name, (kinds, seed) in cases.items():
        model, linker = blinded(examples, kinds, seed), Linker(kb)
        linker.kb.models[MODEL] = model.arrays()
        found = mean(evaluate(linker, gold[name]).figures["exact_f1"] for name in EXHAUSTIVE)
        given = mean(evaluate(linker, gold[name], given=True).figures["accuracy_all"] for name in DOCUMENTS)
        print(
            f"| {name} | {' | '.join(f'{value:.3f}' for value in (*losses(model, unseen), found, given))} |", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--gold", type=Path, default=Path("../shared/data/gold"))
    parser.add_argument("--ablation", action="store_true")
    arguments = parser.parse_args()
    table(Linker(arguments.kb), arguments.gold)
    if arguments.ablation:
        ablation(arguments.kb, arguments.gold)

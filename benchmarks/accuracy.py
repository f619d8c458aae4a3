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
from linkwright.stages.candidate_features import CANDIDATE_FEATURES
from linkwright.stages.scoring import MODEL, columns_of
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


def ablation(kb, folder):
    """Train again without each kind of evidence."""
    examples = examples_from(*held_out(Linker(kb).kb.generation, fold=0), seed=0)
    gold = {name: read_gold(folder / f"{name}.jsonl") for name in (*DOCUMENTS, "y-erd-dev")}
    print("\n| Without | Mean F1 | Mean given-span accuracy | `y-erd-dev` |\n|---|--:|--:|--:|")
    for kind, seed in [
        ("nothing", 0),
        ("nothing, another seed", 1),
        *((kind, 0) for kind in CANDIDATE_FEATURES | SPOT_FEATURES),
    ]:
        of_spots, of_candidates = columns_of(SPOT_FEATURES, kind), columns_of(CANDIDATE_FEATURES, kind)
        blind = examples._replace(spot_rows=examples.spot_rows.copy(), candidate_rows=examples.candidate_rows.copy())
        blind.spot_rows[:, of_spots] = blind.candidate_rows[:, of_candidates] = 0
        model = fit(blind, SCHEDULE, seed)
        for network in (model.ranker, model.detector):
            network.shared[of_spots] = network.own[of_candidates] = np.float32(0)
        linker = Linker(kb)
        linker.kb.models[MODEL] = model.arrays()
        found = mean(evaluate(linker, gold[name]).figures["exact_f1"] for name in EXHAUSTIVE)
        given = mean(evaluate(linker, gold[name], given=True).figures["accuracy_all"] for name in DOCUMENTS)
        print(
            f"| {kind} | {found:.3f} | {given:.3f} | {evaluate(linker, gold['y-erd-dev']).figures['mean_f']:.3f} |",
            flush=True,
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

"""The experiments of the Seznam paper's section 4: its ablation, its plots against the threshold, and its speed.

    python benchmarks/seznam_paper.py --kb KB [--gold FOLDER] [--plots docs/images] [--settings]

Every threshold is chosen on the even half of its gold set, and the odd half is only measured.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq
from matplotlib.figure import Figure

from linkwright import Linker, pipelines
from linkwright.evaluation import Gold, evaluate, read_gold
from linkwright.linker import BATCH_CHARACTERS
from linkwright.stages.batch import Stage
from linkwright.stages.seznam.probabilities import WeighByEntityProbability
from linkwright.stages.seznam.ranking import PageRank, WeighByCurvature
from linkwright.stages.seznam.tracing import BoostTraced, trace_mentions
from linkwright.stages.seznam.windows import ConnectCandidates

GOLD = Path(__file__).resolve().parents[2] / "shared" / "data" / "gold"
THRESHOLDS = (0, 0.01, 0.02, *(step / 40 for step in range(1, 8)), *(step / 20 for step in range(4, 15)))
GRID = {
    (PageRank, "damping"): (0.4, 0.55, 0.7, 0.85),
    (WeighByCurvature, "weight"): (0.25, 0.5, 1.0),
    (WeighByEntityProbability, "traced_links"): (5.0, 20.0, 50.0),
    (BoostTraced, "boost"): (1.5, 2.0, 3.0),
}
SPEED_WORDS = 5_000_000


def without(*kinds: object) -> list[Stage]:
    return [stage for stage in pipelines.stages("seznam") if stage not in kinds and type(stage) not in kinds]


def changed(stages: Sequence[Stage], kind: type, **settings: float) -> list[Stage]:
    return [replace(stage, **settings) if type(stage) is kind else stage for stage in stages]


# Each step adds to the one before it, with the F that the paper gives.
STEPS = {
    "MentionProbability": (without(ConnectCandidates, PageRank, WeighByCurvature, WeighByEntityProbability), 0.585),
    "+ EntityProbability": (without(ConnectCandidates, PageRank, WeighByCurvature), 0.661),
    "+ PageRank": (changed(without(WeighByCurvature), ConnectCandidates, window=100_000), 0.724),
    "+ window": (without(WeighByCurvature), 0.727),
    "+ curvature": (without(), 0.731),
    "all but tracing": (without(trace_mentions), None),
}
QUERY_STEPS = ("MentionProbability", "+ EntityProbability", "+ PageRank", "+ curvature")


def measure(linker: Linker, gold: Gold, stages: Sequence[Stage], threshold: float | None) -> tuple[float, ...]:
    """Precision, recall and F, under the pipeline's own threshold or another."""
    if threshold is not None:
        stages = changed(stages, type(stages[-1]), threshold=threshold, query_threshold=threshold)
    figures = evaluate(linker, gold, pipeline=stages).figures
    names = ("mean_p", "mean_r", "mean_f") if gold.queries else ("exact_p", "exact_r", "exact_f1")
    return tuple(figures[name] for name in names)


def best_threshold(linker: Linker, gold: Gold, stages: Sequence[Stage], tried: Sequence[float] = THRESHOLDS) -> float:
    return max(tried, key=lambda threshold: measure(linker, gold.half("even"), stages, threshold)[2])


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_ablation(linker: Linker, gold: Gold, steps: Sequence[str], other: Gold | None = None) -> None:
    print_row("Step", "Threshold", "F, even", "F, odd", "P", "R", "F", "F, erd14-short" if other else "The paper's F")
    print_row(*["---"] * 8)
    for step in steps:
        stages, published = STEPS[step]
        threshold = best_threshold(linker, gold, stages)
        halves = [measure(linker, gold.half(half), stages, threshold)[2] for half in ("even", "odd")]
        last = measure(linker, other, stages, threshold)[2] if other else published or ""
        print_row(step, f"{threshold:g}", *halves, *measure(linker, gold, stages, threshold), last)
    print()


def print_shipped(linker: Linker, golds: dict[str, Gold]) -> None:
    print_row("As shipped", "F, even", "F, odd", "P", "R", "F")
    print_row(*["---"] * 6)
    for name, gold in golds.items():
        halves = [measure(linker, gold.half(half), without(), None)[2] for half in ("even", "odd")]
        print_row(name, *halves, *measure(linker, gold, without(), None))
    print()


def print_settings(linker: Linker, gold: Gold) -> None:
    rows = []
    for values in product(*GRID.values()):
        stages = without()
        for (kind, setting), value in zip(GRID, values, strict=True):
            stages = changed(stages, kind, **{setting: value})
        threshold = best_threshold(linker, gold, stages, (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4))
        rows.append((measure(linker, gold.half("even"), stages, threshold)[2], threshold, *values))
    rows.sort(reverse=True)
    print_row("F, even", "threshold", *(setting for _, setting in GRID))
    for row in (*rows[:5], rows[-1]):
        print_row(*row)
    print()


def plot(linker: Linker, name: str, gold: Gold, steps: Sequence[str], file: Path) -> None:
    figure = Figure(figsize=(11, 3.4), layout="constrained")
    panels = figure.subplots(1, 3)
    for step, style in zip(steps, ("-", "-", "-", "--", ":"), strict=False):
        precision, recall, f = zip(*(measure(linker, gold, STEPS[step][0], t) for t in THRESHOLDS), strict=True)
        for panel, curve in zip(panels, (f, precision, recall), strict=True):
            panel.plot(THRESHOLDS, curve, style, label=step)
    for panel, title in zip(panels, ("F", "Precision", "Recall"), strict=True):
        panel.set(title=f"{title} on {name}", xlabel="threshold")
        panel.grid(alpha=0.3)
    panels[0].legend(fontsize="small")
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=80)


def prose_batches(linker: Linker) -> Iterator[list[str]]:
    batch, size, words = [], 0, 0
    for part in sorted((linker.kb.generation / "pages").glob("[0-9]*.parquet")):
        for page in pq.read_table(part, columns=["text", "prose_end"]).to_pylist():
            batch.append((page["text"] or "")[: page["prose_end"]])
            size, words = size + len(batch[-1]), words + len(batch[-1].split())
            if size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
                if words >= SPEED_WORDS:
                    return
    yield batch


def print_speed(linker: Linker) -> None:
    batches = list(prose_batches(linker))
    words, seconds = sum(len(text.split()) for batch in batches for text in batch), []
    for _ in range(3):
        start = time.process_time()
        for batch in batches:
            linker.link_batch(batch).jsonl([b"{"] * len(batch))
        seconds.append(time.process_time() - start)
    print(f"{words / sorted(seconds)[1]:,.0f} words/s of CPU time on {words:,} words of the KB's pages (median of 3)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--gold", type=Path, default=GOLD, help="holds erd14-long, erd14-short and y-erd-dev as .jsonl")
    parser.add_argument("--plots", type=Path, default=Path(__file__).resolve().parents[1] / "docs" / "images")
    parser.add_argument("--settings", action="store_true", help="also search the settings that the paper leaves open")
    arguments = parser.parse_args()
    linker = Linker(arguments.kb, "seznam")
    golds = {name: read_gold(arguments.gold / f"{name}.jsonl") for name in ("erd14-long", "y-erd-dev", "erd14-short")}
    long, queries, short = golds.values()
    print_shipped(linker, golds)
    print_ablation(linker, long, list(STEPS))
    print_ablation(linker, queries, QUERY_STEPS, short)
    if arguments.settings:
        print_settings(linker, long)
    plot(linker, "erd14-long", long, list(STEPS)[:5], arguments.plots / "seznam-documents.png")
    plot(linker, "erd14-short", short, QUERY_STEPS, arguments.plots / "seznam-queries.png")
    print_speed(linker)


if __name__ == "__main__":
    main()

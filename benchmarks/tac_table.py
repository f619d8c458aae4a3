"""The NUS-I2R paper's Table 1 for six pipelines, on the given spans of labelled documents.

    linkwright train --kb KB --pipeline nus
    python benchmarks/tac_table.py --kb KB GOLD...

An entity that the KB lacks counts as NIL. Where the gold has no types, ORG, GPE and PER are the gold entity's type in
the KB, so those columns hold no NIL queries.
"""

import argparse
import time
from pathlib import Path
from statistics import mean

from linkwright import Linker
from linkwright.evaluation import evaluate, read_gold
from linkwright.evaluation.outcome import TAC_GROUPS
from linkwright.stages.nus.systems import SYSTEMS

PIPELINES = ("prior", "nus-ls", "nus-rfs", "nus-cfs", "nus", "default")


def print_table(title, headers, rows):
    print(f"\n{title}\n\n| Pipeline | {' | '.join(headers)} |\n|---|{'--:|' * len(headers)}")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")


def percent(shares):
    known = [share for share in shares if share is not None]
    return f"{100 * mean(known):.1f}" if known else "-"


def queries_a_second(linker, documents):
    """With one query for each document, as in TAC, so that no work is shared between queries."""
    texts = [document.text for document in documents for _ in document.labels]
    spans = [[label[:2]] for document in documents for label in document.labels]
    start = time.process_time()
    return sum(1 for _ in linker.link_many(texts, spans)) / (time.process_time() - start)


def trusted_shares(kb, documents):
    """Of the queries that have candidates."""
    counts = dict.fromkeys(SYSTEMS, 0)
    linker = Linker(kb, "nus")
    for document in documents:
        for mention in linker.explain(document.text, [label[:2] for label in document.labels]).mentions:
            for system in SYSTEMS if mention.candidates else ():
                counts[system] += mention.candidates[0].evidence[f"Trusts {system.upper()}"]
    return {system: count / max(sum(counts.values()), 1) for system, count in counts.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--kb", required=True)
    arguments = parser.parse_args()
    golds = {path.stem: read_gold(path) for path in arguments.gold}
    documents = [document for gold in golds.values() for document in gold.documents if document.text]
    tables = {name: {} for name in golds}
    means = {}
    for pipeline in PIPELINES:
        linker = Linker(arguments.kb, pipeline)
        found = [evaluate(linker, gold, given=True, absent_as_nil=True).figures for gold in golds.values()]
        for rows, figures in zip(tables.values(), found, strict=True):
            rows[pipeline] = [percent([figures[f"accuracy_{column}"]]) for column in TAC_GROUPS]
        means[pipeline] = [percent(figures[f"accuracy_{column}"] for figures in found) for column in TAC_GROUPS]
        means[pipeline].append(f"{queries_a_second(linker, documents):,.0f}")
    for name, rows in tables.items():
        print_table(name, list(TAC_GROUPS.values()), rows)
    print_table("The mean of the sets", [*TAC_GROUPS.values(), "Queries/s"], means)
    shares = trusted_shares(arguments.kb, documents)
    print("\nThe combiner trusts " + ", ".join(f"{system.upper()} {share:.0%}" for system, share in shares.items()))


if __name__ == "__main__":
    main()

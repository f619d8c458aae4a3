"""Times what users call, beside the peers: python benchmarks/speed.py --kb SAMPLE_KB --peers LAB [PART...]

LAB is the folder of ../shared/peers/README.md, with its `venv` and both peers built. Times are CPU seconds unless
they say otherwise, each the least of several runs that take turns, since a shared machine only ever adds time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import linkwright
from linkwright.indexing.workspace import parts_in

HERE = Path(__file__).parent
SHARED = HERE.parents[1] / "shared"
GOLD = SHARED / "data/gold"
COMMAND = [sys.executable, "-m", "linkwright"]
CORPUS_WORDS = 5_000_000
RUNS = 3


def run(command, out=None):
    """CPU seconds and wall seconds."""
    before, began = os.times(), time.perf_counter()
    with Path(out or os.devnull).open("wb") as stream:
        subprocess.run(list(map(str, command)), stdout=stream, stderr=subprocess.DEVNULL, check=True)
    after = os.times()
    return np.array([sum(after[2:4]) - sum(before[2:4]), time.perf_counter() - began])


def least(commands):
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(RUNS)]
    return {name: np.min([times[name] for times in rounds], axis=0) for name in commands}


def texts_in(path):
    return [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()]


def write_texts(path, texts):
    path.write_text("".join(json.dumps({"id": str(at), "text": text}) + "\n" for at, text in enumerate(texts)), "utf-8")
    return path


def words_in(texts):
    return sum(len(text.split()) for text in texts)


def corpus_of(kb):
    """The prose of pages from all over the KB."""
    linker = linkwright.Linker(kb)
    every = max(linker.manifest["counts"]["prose_words"] // CORPUS_WORDS, 1)
    tables = (pq.read_table(part, columns=["text", "prose_end"]) for part in parts_in(linker.kb.generation / "pages"))
    return [
        page["text"][: page["prose_end"]]
        for table in tables
        for page in table.to_pylist()[::every]
        if page["prose_end"]
    ]


def linkers(options):
    peers = {
        peer: [options.peers / "venv/bin/python", "-B", SHARED / f"peers/{peer}_peer.py", "link", options.peers / peer]
        for peer in ("wikipedia2vec", "spacy")
    }
    trained = ["nus"] if "nus" in linkwright.Linker(options.kb).manifest.get("models", {}) else []
    ours = ("prior", "seznam", "default", *trained)
    return peers | {name: [*COMMAND, "link", "--kb", options.kb, "--jobs", 1, "--pipeline", name] for name in ours}


def files(options, scratch):
    """JSON Lines to JSON Lines on one core, less the time for a file of one line."""
    corpus, rows = corpus_of(options.kb), {}
    inputs = {
        "articles": corpus,
        "tweets": texts_in(GOLD / "tweeki.jsonl") * 200,
        "news": texts_in(GOLD / "n3-reuters128.jsonl") * 100,
    }
    one = write_texts(scratch / "one.jsonl", ["Nokia left Espoo."])
    commands, sizes = {}, {}
    for name, command in linkers(options).items():
        run([*command, one])
        commands[name, "start"] = [*command, one]
        for kind, texts in inputs.items():
            some = texts[:: 100 if name in ("spacy", "nus") else 1]
            commands[name, kind] = [*command, write_texts(scratch / f"{kind}-{len(some)}.jsonl", some)]
            sizes[name, kind] = words_in(some)
    times = least(commands)
    print(f"\n| Words/s | {' | '.join(inputs)} | `erd14-long` F1 |\n|---|--:|--:|--:|--:|")
    for name, command in linkers(options).items():
        speeds = [sizes[name, kind] / (times[name, kind] - times[name, "start"])[0] for kind in inputs]
        run([*command, GOLD / "erd14-long.jsonl"], scratch / "answers.jsonl")
        scorer = [
            sys.executable,
            "-B",
            SHARED / "score.py",
            GOLD / "erd14-long.jsonl",
            scratch / "answers.jsonl",
            "--json",
        ]
        rows[name] = speeds, json.loads(subprocess.check_output(scorer))["exact_f1"]
        cells = (
            f"{speed:,.0f} ({speed / peer:.2f}×)" for speed, peer in zip(speeds, rows["wikipedia2vec"][0], strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} | {rows[name][1]:.3f} |")
    if options.chart:
        draw(rows, options.chart)


def draw(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.4), dpi=110, layout="tight")
    axes = figure.subplots()
    for name, (speeds, f1) in rows.items():
        ours = name not in ("wikipedia2vec", "spacy")
        axes.scatter(speeds[0], f1, s=60, color="#1f6feb" if ours else "#888888")
        axes.annotate(name, (speeds[0], f1), xytext=(0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second, one core", ylabel="Exact F1, ERD 2014 long track")
    axes.set_title("linkwright's pipelines (blue) and two peers, on a sample of Wikipedia", fontsize=10)
    axes.margins(0.12, 0.15)
    axes.grid(alpha=0.25)
    figure.savefig(path)


def processes(options, scratch):
    corpus = write_texts(scratch / "corpus.jsonl", corpus_of(options.kb) * 3)
    logs = {name: texts_in(GOLD / f"{name}.jsonl") * 80 for name in ("y-erd-dev", "gerdaq-dev")}
    kb = ["--kb", options.kb]
    commands = {f"link, {jobs} jobs": [*COMMAND, "link", corpus, *kb, "--jobs", jobs] for jobs in (1, 2)}
    commands["link --text"] = [*COMMAND, "link", "--text", "Nokia left Espoo.", *kb]
    commands["link --text, starter"] = commands["link --text"][:-2]
    commands["query --text"] = [*COMMAND, "query", "--text", "nokia phones", *kb]
    for name, queries in logs.items():
        commands[name] = [*COMMAND, "query", write_texts(scratch / f"{name}.jsonl", queries), *kb, "--jobs", 1]
    times = least(commands)
    start = times["link --text"][1]
    print(f"\n`link --text`: {start:.2f} s of wall time; on the starter, {times['link --text, starter'][1]:.2f} s")
    print(f"`link --jobs 2`: {(times['link, 1 jobs'][1] - start) / (times['link, 2 jobs'][1] - start):.2f}× one job")
    for name, queries in logs.items():
        print(f"`query`, {name}: {len(queries) / (times[name] - times['query --text'])[0]:,.0f} queries/s")
    caches = [f"{name}={scratch / name}" for name in ("NUMBA_CACHE_DIR", "LINKWRIGHT_CACHE")]
    print(f"The very first run: {run(['env', *caches, *commands['link --text, starter']])[1]:.0f} s")


def each_call(call, items):
    """Milliseconds, for each item the least of the runs."""
    times = np.empty((RUNS, len(items)))
    for number in range(RUNS):
        for at, item in enumerate(items):
            began = time.perf_counter()
            call(item)
            times[number, at] = time.perf_counter() - began
    return 1000 * times.min(axis=0)


def python(options, scratch):
    import spacy

    tweets, queries, corpus = (
        texts_in(GOLD / "tweeki.jsonl"),
        texts_in(GOLD / "y-erd-dev.jsonl"),
        corpus_of(options.kb)[::5],
    )
    articles = [" ".join(words[:500]) for text in corpus if len(words := text.split()) >= 500][:200]
    columns = ("tweet", "given span", "500 words", "query", "query p99", "`link_many`", "`link_arrow`", "spaCy `pipe`")
    print(f"\n| ms a call; words/s | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in ("prior", "seznam", "default"):
        linker, nlp = linkwright.Linker(options.kb, name), spacy.blank("en")
        nlp.add_pipe("linkwright", config={"kb": options.kb, "pipeline": name})
        asked = each_call(linker.interpret, queries)
        calls = (each_call(linker.link, tweets), each_call(lambda text, link=linker.link: link(text, [(0, 3)]), tweets))
        delays = [*map(np.median, (*calls, each_call(linker.link, articles), asked)), np.percentile(asked, 99)]
        bulk = [
            (lambda texts, linker=linker: sum(map(len, linker.link_many(texts))), corpus),
            (lambda texts, linker=linker: linker.link_arrow(pa.array(texts)), corpus),
            (lambda texts, nlp=nlp: sum(len(doc.ents) for doc in nlp.pipe(texts)), corpus[::10]),
        ]
        speeds = [1000 * words_in(texts) / each_call(call, [texts])[0] for call, texts in bulk]
        print(f"| {name} | {' | '.join([*(f'{ms:.2f}' for ms in delays), *(f'{speed:,.0f}' for speed in speeds)])} |")


def http(options, scratch):
    subprocess.run([sys.executable, HERE / "server.py", "--kb", options.kb], check=True)


def builds(options, scratch):
    sample, formats = SHARED / "data/enwiki-sample", SHARED / "data/formats"
    dumps = sorted(sample.glob("*multistream?.xml.bz2"))
    rows = scratch / "rows.csv"
    rows.write_text("name,description\n" + "".join(f"Widget {n} Pro,Model {n} of a widget\n" for n in range(1000)))
    whole = [*dumps, sample / "descriptions.jsonl.bz2", "--partial"]
    cases = {
        "1,000 rows": [rows],
        "Wikidata, 100 items": [formats / "wikidata/items.json.bz2"],
        "DBpedia excerpts": [formats / "dbpedia-2015-10"],
        "608 Italian articles": [formats / "wikis/itwiki-sample.xml.gz", "--partial"],
        "sample, `--no-train --jobs 1`": [*whole, "--no-train", "--jobs", 1],
        "sample, `--no-train --jobs 2`": [*whole, "--no-train", "--jobs", 2],
    }
    commands = {name: [*COMMAND, "build", *sources, "--out", scratch / "kb"] for name, sources in cases.items()}
    times = least(commands)
    arrays = (file for file in linkwright.Linker(scratch / "kb").kb.generation.iterdir() if file.is_file())
    print(f"\nThe sample KB without its pages: {sum(file.stat().st_size for file in arrays) / 1e6:.0f} MB")
    times["sample, `train`"] = run([*COMMAND, "train", "--kb", scratch / "kb"])
    peer = [options.peers / "venv/bin/python", "-B", SHARED / "peers/wikipedia2vec_peer.py", "build", *dumps]
    times["sample, wikipedia2vec"] = run([*peer, "--out", scratch / "peer"])
    print("\n| Build | CPU s | Wall s |\n|---|--:|--:|")
    for name, (cpu, wall) in times.items():
        print(f"| {name} | {cpu:.1f} | {wall:.1f} |")


PARTS = {part.__name__: part for part in (files, processes, python, http, builds)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kb", required=True)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--chart", type=Path, help="a PNG of accuracy against speed")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.parts:
            PARTS[part](arguments, Path(folder))

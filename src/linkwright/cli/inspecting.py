"""`info`, `lookup` and `explain`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from linkwright.cli import options as o
from linkwright.cli import startup
from linkwright.cli.linking import checked_text
from linkwright.cli.messages import say
from linkwright.cli.printing import print_json, print_parts, wants_colour
from linkwright.errors import InputError
from linkwright.results import Explanation

if TYPE_CHECKING:
    from rich.console import RenderableType

_SHOWN_CANDIDATES = 5


def info(
    kb: o.KB = None,
    verify: Annotated[bool, Option("--verify", help="Check every file against its checksum.")] = False,
    as_json: o.Json = False,
) -> None:
    """Show what a KB holds and what it was built from."""
    linker = startup.open_linker(locals())
    manifest = linker.manifest
    if verify:
        linker.verify()
        say("Every file matches its checksum.")
    if as_json:
        print_json({"path": str(linker.path), **manifest})
        return
    from linkwright.formats.terminal import facts

    megabytes = sum(file["bytes"] for file in manifest["files"].values()) / 1e6
    shown = {"path": linker.path, "id": manifest["id"], "size": f"{megabytes:,.1f} MB, without the parsed pages"}
    shown |= {name: value for name, value in manifest.items() if name not in ("files", "rows", "id")}
    shown["sources"] = "\n".join(f"{source['name']} ({source['kind']})" for source in manifest["sources"])
    print_parts([facts(shown)])


def lookup(
    name: Annotated[list[str], Argument(metavar="NAME", help="A name, as a text would have it.")],
    kb: o.KB = None,
    as_json: o.Json = False,
) -> None:
    """List the entities that a name can mean."""
    linker, words = startup.open_linker(locals()), checked_text(" ".join(name))
    senses = linker.lookup(words)
    if as_json:
        print_json(senses)
    elif senses:
        from linkwright.formats.terminal import named, shorten, table

        rows = (
            (named(entity), entity.type, f"{links:,}", f"{prior:.3f}", ", ".join(sources), shorten(entity.description))
            for entity, links, prior, sources in senses
        )
        print_parts([table(("Entity", "Type", "Links", "Prior", "From", "Description"), rows)])
    else:
        similar = ", ".join(entity.title for entity in linker.suggest(words, _SHOWN_CANDIDATES))
        say(f"The KB has no entity called {words!r}." + (f" These start so: {similar}" if similar else ""))


def explain(
    text: Annotated[str, Option("--text", metavar="TEXT", help="The text to link.")],
    kb: o.KB = None,
    pipeline: o.Pipeline = "default",
    query: Annotated[bool, Option("--query", help="The text is a search query.")] = False,
    span: Annotated[
        list[str] | None, Option(metavar="START-END", help="Explain this span, linked or not. May be repeated.")
    ] = None,
    min_score: o.MinScore = None,
    types: o.Types = None,
    concepts: o.Concepts = False,
    top_k: o.TopK = None,
    nil: o.Nil = False,
    only: o.Only = None,
    ner: o.Ner = None,
    as_json: o.Json = False,
) -> None:
    """Show each mention's candidates, their scores and the evidence that decided."""
    options = dict(locals())
    from linkwright.formats.records import checked_span

    try:
        spans = [checked_span(*offsets.partition("-")[::2], text) for offsets in span] if span else None
    except ValueError as cause:
        raise InputError(f"--span takes offsets such as 0-5: {cause}") from None
    explanation = startup.open_linker(options).explain(checked_text(text), spans, query=query)
    if as_json:
        print_json(explanation)
    else:
        print_parts(_explained(explanation, top_k or _SHOWN_CANDIDATES))


def _explained(explanation: Explanation, shown: int) -> Iterator["RenderableType"]:
    from linkwright.formats.terminal import highlighted, named, plain, table

    yield highlighted(explanation.text, (item.mention for item in explanation.mentions), wants_colour())
    if not explanation.mentions:
        yield plain("No links. To see why a name was not linked, give its offsets with --span.", "dim")
    for mention, candidates in explanation.mentions:
        answer = named(mention.entity) if mention.entity else "NIL"
        yield from ("", plain(f"{mention.start}-{mention.end}  {mention.text} → {answer}", "bold"))
        rows = []
        for entity, score, evidence, reasons in candidates[:shown]:
            why = [f"{name} {push:+.1f}" for name, push in reasons] or [f"{k} {v:.3g}" for k, v in evidence.items()]
            rows.append((f"{score:.3f}", named(entity), ", ".join(why)))
        if len(candidates) > shown:
            rows.append(("", f"and {len(candidates) - shown} more", ""))
        yield table(("Score", "Candidate", "Evidence"), rows) if rows else plain("No candidates.", "dim")

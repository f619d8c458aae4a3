"""`link` and `query`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from linkwright.cli import options as o
from linkwright.cli import startup
from linkwright.cli.messages import Problems, Progress, say
from linkwright.cli.printing import wants_colour
from linkwright.errors import InputError

Files = Annotated[
    list[Path] | None, Argument(metavar="FILE", help="Files or folders. With none, or -, standard input.")
]
Text = Annotated[list[str] | None, Option("--text", metavar="TEXT", help="Link this text. May be repeated.")]
Out = Annotated[
    str | None,
    Option("--out", "-o", metavar="PATH", help="A file, or a folder of parts with which a stopped run goes on."),
]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", min=1, help="Threads. The output is the same for any N.")]
TextColumn = Annotated[str | None, Option(metavar="NAME", help="The column or field of texts. [default: text]")]
IdColumn = Annotated[str | None, Option(metavar="NAME", help="The column or field of ids. [default: id]")]
Keep = Annotated[list[str] | None, Option(metavar="COLUMN", help="Carry this column through. May be repeated.")]
_FORMAT_HELP = "[default: by the name of --out; text on a terminal; else jsonl]"
_INPUT_HELP = "How to read the input. [default: by each file's start and name]"


def link(
    files: Files = None,
    text: Text = None,
    kb: o.KB = None,
    pipeline: o.Pipeline = "default",
    given: Annotated[bool, Option("--given", help="Answer for the input's own spans, with an entity or NIL.")] = False,
    min_score: o.MinScore = None,
    types: o.Types = None,
    concepts: o.Concepts = False,
    top_k: o.TopK = None,
    nil: o.Nil = False,
    only: o.Only = None,
    ner: o.Ner = None,
    out: Out = None,
    form: Annotated[
        Literal["jsonl", "text", "csv", "tsv", "parquet", "html", "nif", "erd", "tac"] | None,
        Option("--format", help=_FORMAT_HELP),
    ] = None,
    per: Annotated[
        Literal["mention", "entity"], Option(help="A row for each mention, or for each document and entity.")
    ] = "mention",
    keep: Keep = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    input_format: Annotated[Literal["text", "table", "nif", "tac"] | None, Option(help=_INPUT_HELP)] = None,
    encoding: o.Encoding = None,
    jobs: Jobs = 1,
) -> None:
    """Link the names in documents.

    Reads text files, folders, JSON Lines, CSV, Excel, Parquet, NIF and TAC queries, compressed or not.
    """
    _run(locals(), queries=False, given=given, per_entity=per == "entity")


def query(
    files: Files = None,
    text: Text = None,
    kb: o.KB = None,
    pipeline: o.Pipeline = "default",
    min_score: o.MinScore = None,
    types: o.Types = None,
    concepts: o.Concepts = False,
    top_k: o.TopK = None,
    only: o.Only = None,
    ner: o.Ner = None,
    out: Out = None,
    form: Annotated[
        Literal["jsonl", "text", "csv", "tsv", "parquet", "erd"] | None, Option("--format", help=_FORMAT_HELP)
    ] = None,
    keep: Keep = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    input_format: Annotated[Literal["text", "table"] | None, Option(help=_INPUT_HELP)] = None,
    encoding: o.Encoding = None,
    jobs: Jobs = 1,
) -> None:
    """Give every plausible reading of search queries.

    Reads a query on each line, "id TAB query", JSON Lines or a table.
    """
    _run(locals(), queries=True, given=False, per_entity=False)


def checked_text(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError("the text is not UTF-8; put it in a file, and name its encoding with --encoding") from None
    return text


def _run(options: Mapping[str, Any], *, queries: bool, given: bool, per_entity: bool) -> None:
    from linkwright.formats.documents import Corpus
    from linkwright.formats.tac import is_tac_kb
    from linkwright.formats.writers import OutputOptions, format_of, writer_for

    out, problems = None if options["out"] == "-" else options["out"], Problems()
    documents = _documents(options, Path(out) if out else None, problems, queries=queries, given=given)
    to_terminal = not out and sys.stdout.isatty()
    form = options["form"] or (out and format_of(out)) or "jsonl"
    if to_terminal and not options["form"]:
        form = "tsv" if per_entity else "text"
    if options["top_k"] and form in ("csv", "tsv", "parquet", "nif", "erd", "tac"):
        raise InputError(f"{form} has no place for the candidates of --top-k; use --format jsonl")
    linker = startup.open_linker(options)
    from linkwright.workflows.corpus import CorpusRun

    colour, tac_kb = not out and wants_colour(), is_tac_kb(linker.manifest)
    writer = writer_for(OutputOptions(form, queries, per_entity, options["keep"] or (), colour, tac_kb))
    size, linked = documents.size() if isinstance(documents, Corpus) else 0, 0
    noun = "queries" if queries else "documents"

    def on_batch(count: int) -> None:
        nonlocal linked
        linked += count
        startup.finish()
        if isinstance(documents, Corpus) and not to_terminal:
            progress("Linking", documents.bytes_read(), size, f"{linked:,} {noun}")

    run = CorpusRun(linker, writer, given, options["jobs"], on_batch)
    with Progress(log_steps=False) as progress:
        if not out:
            run.to_stream(documents, sys.stdout.buffer)
        elif not _is_folder(out):
            run.to_file(_failing_if_nothing_is_read(documents, problems, out), Path(out))
        elif skipped := run.to_folder(documents, Path(out), _settings(options)):
            say(f"{out}: {skipped:,} {noun} were there already, and {linked:,} were added")
    problems.exit_if_any()


def _documents(options: Mapping[str, Any], out: Path | None, problems: Problems, *, queries: bool, given: bool) -> Any:
    from linkwright.formats.documents import STANDARD_INPUT, Corpus
    from linkwright.formats.records import Document, InputOptions

    files, texts, keep = options["files"], options["text"], options["keep"] or ()
    if texts:
        if files or given or keep:
            other = "files" if files else "--given, which needs a file with spans" if given else "--keep"
            raise InputError(f"--text cannot go with {other}" + ("; put the whole text in quotes" if files else ""))
        return [Document(str(number), checked_text(text)) for number, text in enumerate(texts, 1)]
    if not files and (not sys.stdin or sys.stdin.isatty()):
        raise InputError('nothing to link; name a file, or try --text "Nokia left Espoo."')
    columns = options["text_column"], options["id_column"]
    reading = InputOptions(options["input_format"], *columns, keep, options["encoding"], given, queries, problems)
    return Corpus(files or [STANDARD_INPUT], reading, skip=out)


def _is_folder(out: str) -> bool:
    path = Path(out)
    return path.is_dir() or out.endswith(("/", os.sep)) or not (path.suffix or path.exists())


def _failing_if_nothing_is_read(documents: Any, problems: Problems, out: str) -> Any:
    """So that a mistaken option does not replace good results with an empty file."""
    rest = iter(documents)
    if (first := next(rest, None)) is not None:
        yield first
        yield from rest
    elif problems.count:
        raise InputError(f"{out}: not written, because nothing could be read")


def _settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """What must stay the same for a run to go on."""
    from linkwright.formats.records import stamp

    settings = startup.linker_settings(options)
    settings |= {name: options[name] for name in ("input_format", "text_column", "id_column", "encoding")}
    return settings | ({"only": stamp(options["only"])} if options["only"] else {})

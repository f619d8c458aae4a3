"""`evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from linkwright.cli import options as o
from linkwright.cli import startup
from linkwright.cli.messages import Problems
from linkwright.cli.printing import print_json, print_parts


def evaluate(
    gold: Annotated[Path, Argument(metavar="GOLD", help="JSON Lines, NIF, ERD's annotations, Y-ERD or a TAC key.")],
    kb: o.KB = None,
    pipeline: o.Pipeline = "default",
    given: Annotated[bool, Option("--given", help="Link only the gold's spans.")] = False,
    min_score: o.MinScore = None,
    types: o.Types = None,
    concepts: o.Concepts = False,
    only: o.Only = None,
    ner: o.Ner = None,
    absent_as_nil: Annotated[
        bool, Option("--absent-as-nil", help="NIL is right for an entity that the KB lacks.")
    ] = False,
    half: Annotated[Literal["even", "odd"] | None, Option(help="Use every other record, counting from 0.")] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write each error in its text, and curves by threshold.")
    ] = None,
    documents: o.Documents = None,
    queries: o.Queries = None,
    freebase_ids: o.FreebaseIds = None,
    encoding: o.Encoding = None,
    as_json: o.Json = False,
) -> None:
    """Score a pipeline against labelled documents or queries."""
    options, problems = dict(locals()), Problems()
    from linkwright import evaluation
    from linkwright.errors import InputError
    from linkwright.evaluation.report import report_page
    from linkwright.evaluation.summary import sections
    from linkwright.formats.terminal import plain, table
    from linkwright.workflows.outputs import whole_file

    if report and report.resolve() == gold.resolve():
        raise InputError(f"{report} is the gold; name another file with --report")
    labelled = evaluation.read_gold(
        gold, documents=documents, queries=queries, freebase_ids=freebase_ids, encoding=encoding, on_error=problems
    )
    labelled = labelled.half(half) if half else labelled
    linker = startup.open_linker(options)
    startup.finish()
    result = evaluation.evaluate(linker, labelled, given=given, absent_as_nil=absent_as_nil, curve=bool(report))
    summary = list(sections(result, given=given or labelled.spans_given, typed_by_gold=bool(labelled.types)))
    if as_json:
        print_json({**result.figures, "errors": result.errors_by_kind()})
    else:
        print_parts(part for s in summary for part in (plain(s.title, "bold"), table(s.headers, s.rows), ""))
    if report:
        texts = {record.id: record.text for records in (labelled.documents, labelled.queries) for record in records}
        with whole_file(report) as file:
            file.write(report_page(f"{gold.name}: {pipeline}", result, summary, texts).encode(errors="replace"))
    problems.exit_if_any()

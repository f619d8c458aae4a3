"""`build`, `add` and `train`."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from linkwright.cli import options as o
from linkwright.cli import startup
from linkwright.cli.messages import Progress, say
from linkwright.cli.printing import print_parts
from linkwright.errors import InputError
from linkwright.results import LabelledDocument

if TYPE_CHECKING:
    from linkwright.workflows.build import BuildReport

OwnKB = Annotated[str | None, Option("--kb", metavar="KB", help="A KB's folder or name. [default: $LINKWRIGHT_KB]")]


def build(
    sources: Annotated[
        list[str], Argument(metavar="SOURCE", help="Dumps, tables, folders of them, or a name such as simplewiki.")
    ],
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="KB", help="The KB's folder. A wiki by name needs none.")
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="The dump is part of a wiki: a link's target is an entity without its page.")
    ] = False,
    no_train: Annotated[bool, Option("--no-train", help="Use the generic model, and train none.")] = False,
    jobs: Annotated[int | None, Option("--jobs", "-j", metavar="N", min=1, help="[default: all cores]")] = None,
    memory: Annotated[str | None, Option(metavar="SIZE", help="Memory for sorting and joining, such as 4GB.")] = None,
    allow_truncated: Annotated[bool, Option("--allow-truncated", help="Use what a cut-off dump holds.")] = False,
    language: Annotated[
        str | None, Option(metavar="CODE", help="The names' language, such as de. [default: the wiki's, else en]")
    ] = None,
    column: o.Columns = None,
    encoding: o.Encoding = None,
    date: Annotated[str | None, Option(metavar="YYYYMMDD", help="The dump to download. [default: the newest]")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Download from this mirror of Wikimedia's dumps.")] = None,
) -> None:
    """Build a KB from a wiki, Wikidata, DBpedia, TAC's KB or your own tables.

    A build that was stopped goes on from its last finished step.
    """
    from linkwright.kb.location import data_folder

    columns, wiki = _columns(column), _wiki_among(sources, out)
    if not wiki and (date or mirror):
        raise InputError("--date and --mirror go with a wiki's name, as in: linkwright build simplewiki")
    if not (target := out or (wiki and data_folder() / wiki)):
        raise InputError("say where the KB goes, with --out FOLDER")
    startup.load_numba()
    from linkwright.workflows.build import build as build_kb

    startup.finish()
    paths = [Path(source) for source in sources if source != wiki]
    with Progress() as progress:
        if wiki:
            from linkwright.workflows.download import fetch, find_dump

            dump, downloads = find_dump(wiki, date=date, mirror=mirror), data_folder() / "downloads" / wiki
            say(dump.summary)
            paths = [*fetch(dump, downloads, progress), *paths]
            say(f"The dump is in {downloads}. You may delete it once the KB is built.")
        report = build_kb(
            paths,
            target,
            partial=partial,
            train=not no_train,
            jobs=jobs,
            memory=memory,
            allow_truncated=allow_truncated,
            encoding=encoding,
            columns=columns,
            language=language,
            progress=progress,
        )
    _tell(report)
    say(f'Built {report.path}. Try: linkwright link --kb {shlex.quote(str(out or wiki))} --text "..."')


def add(
    tables: Annotated[list[Path], Argument(metavar="TABLE", help="Tables of entities, as build reads them.")],
    kb: OwnKB = None,
    column: o.Columns = None,
    encoding: o.Encoding = None,
) -> None:
    """Add, correct or remove entities and aliases in a built KB."""
    folder, columns = _own_kb(kb), _columns(column)
    startup.load_numba()
    from linkwright.workflows.add import add as add_tables

    startup.finish()
    _tell(add_tables(tables, folder, encoding=encoding, columns=columns))


def train(
    more_gold: Annotated[list[Path] | None, Argument(metavar="FILE", help="More files for --gold.")] = None,
    kb: OwnKB = None,
    pipeline: o.Pipeline = "default",
    gold: Annotated[list[Path] | None, Option(metavar="FILE", help="Also learn from labelled documents.")] = None,
    documents: o.Documents = None,
    queries: o.Queries = None,
    freebase_ids: o.FreebaseIds = None,
    encoding: o.Encoding = None,
) -> None:
    """Train a pipeline's model on the KB's own links, and on your labelled documents."""
    from linkwright.formats.gold import read_gold

    if more_gold and not gold:
        raise InputError(f"{more_gold[0]}: name labelled files with --gold, and the KB with --kb")
    folder = _own_kb(kb)
    labelled: list[LabelledDocument] = []
    for path in (*(gold or ()), *(more_gold or ())):
        found = read_gold(path, documents=documents, queries=queries, freebase_ids=freebase_ids, encoding=encoding)
        if found.queries:
            raise InputError(f'{path}: holds search queries; training needs documents with "mentions"')
        labelled += found.documents
    startup.load_numba()
    from linkwright.workflows.train import train as train_kb

    startup.finish()
    with Progress() as progress:
        figures = train_kb(folder, pipeline, gold=labelled, progress=progress)
    _print_figures(figures)


def _wiki_among(sources: list[str], out: Path | None) -> str | None:
    """A file or folder wins over a wiki of the same name, unless it is where the KB goes."""
    absent = [name for name in sources if not os.path.lexists(name) or Path(name) == out]
    if not absent:
        return None
    from linkwright.workflows.download import is_wiki_name

    wikis = list(filter(is_wiki_name, absent))
    if len(wikis) > 1:
        raise InputError(f"a KB holds one wiki, not {' and '.join(wikis)}")
    if wikis and len(absent) > 1:  # found now, and not after hours of downloading
        raise InputError(f"{next(name for name in absent if name not in wikis)}: no such file or folder")
    return wikis[0] if wikis else None


def _own_kb(kb: str | None) -> Path:
    from linkwright.kb.location import locate

    if (folder := locate(kb)) is None:
        raise InputError("name a KB of your own with --kb; the starter KB is never changed")
    return folder


def _columns(pairs: list[str] | None) -> dict[str, str]:
    columns = {}
    for pair in pairs or ():
        field, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f"--column takes FIELD=HEADER, such as name=Product, not {pair!r}")
        columns[field.strip()] = header.strip()
    return columns


def _tell(report: "BuildReport") -> None:
    _print_figures(report.counts)
    for note in report.notes:
        say(f"note: {note}")


def _print_figures(figures: Mapping[str, Any]) -> None:
    from linkwright.formats.terminal import facts

    print_parts([facts(figures)])

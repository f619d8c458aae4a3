"""`serve`."""

from typing import Annotated

from typer import Option

from linkwright.cli import options as o
from linkwright.cli import startup
from linkwright.errors import require


def serve(
    kb: o.KB = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535)] = 2222,
    workers: Annotated[int, Option(metavar="N", min=1, help="Processes, which share the KB's memory.")] = 1,
    token: Annotated[
        str | None, Option(metavar="SECRET", envvar="LINKWRIGHT_TOKEN", help="Ask every request for this token.")
    ] = None,
    cors: Annotated[
        list[str] | None, Option(metavar="ORIGIN", help="Let this origin's pages read answers. May be repeated.")
    ] = None,
    pipeline: o.Pipeline = "default",
    min_score: o.MinScore = None,
    types: o.Types = None,
    concepts: o.Concepts = False,
    top_k: o.TopK = None,
    nil: o.Nil = False,
    only: o.Only = None,
    ner: o.Ner = None,
) -> None:
    """Serve a page to try, a JSON API, and the Spotlight, NIF and reconciliation protocols."""
    options = dict(locals())
    require("fastapi", "server")
    from linkwright.server.run import serve as run_server

    linker = startup.open_linker(options)
    startup.finish()
    run_server(linker, host=host, port=port, workers=workers, token=token, cors=startup.comma_separated(cors))

"""The `linkwright` command. Each command imports what it needs as it runs, since start-up is most of a short run."""

import gc
import io
import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from linkwright import __version__
from linkwright.errors import LinkwrightError

_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main() -> None:
    gc.disable()  # until `startup.finish`: imports make many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout.buffer, io.RawIOBase):  # under PYTHONUNBUFFERED, a full disk cuts a write short silently
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", buffering=1, closefd=False)
    try:
        application()(prog_name="linkwright")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # or the interpreter would search them all on its way out


def application() -> Any:
    import typer

    from linkwright.cli import building, evaluating, inspecting, linking, messages, serving

    messages.show_warnings()
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    def show_version(wanted: bool) -> None:
        if wanted:
            print(f"linkwright {__version__}")
            raise typer.Exit

    @app.callback()
    def introduce(
        version: Annotated[bool, typer.Option("--version", callback=show_version, help="Show the version.")] = False,
    ) -> None:
        """Find the names in a text, and link each to its entity in a knowledge base (KB).

        Try: linkwright link --text "Nokia left Espoo."
        """

    commands = (
        *(linking.link, linking.query, building.build, building.add, building.train, evaluating.evaluate),
        *(serving.serve, inspecting.info, inspecting.lookup, inspecting.explain),
    )
    for command in commands:
        app.command()(_with_plain_errors(command))
    return app


def _with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    from linkwright.cli.messages import say

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
            sys.stdout.flush()
        except BrokenPipeError:
            _drop_output()
            sys.exit(_PIPE_CLOSED)
        except LinkwrightError as error:
            say(f"error: {error}")
            sys.exit(1)
        except OSError as error:
            say(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
            _drop_output()
            sys.exit(1)

    return run


def _drop_output() -> None:
    """Python flushes standard output as it exits, and would fail on it again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

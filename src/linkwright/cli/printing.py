"""What the commands that answer a question write to standard output."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import RenderableType


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def print_parts(parts: Iterable["RenderableType"]) -> None:
    from linkwright.formats.terminal import rendered

    sys.stdout.buffer.write(rendered(parts, wants_colour()).encode(errors="replace"))


def print_json(value: object) -> None:
    import orjson

    def plain(other: Any) -> Any:
        return other._asdict() if hasattr(other, "_asdict") else dict(other)

    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    sys.stdout.buffer.write(orjson.dumps(value, plain, options))

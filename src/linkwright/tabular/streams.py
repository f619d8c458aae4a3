"""Opening a file or a stream, compressed or not, as bytes or as text."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

from linkwright.errors import InputError

FileOrStream = str | os.PathLike[str] | IO[bytes]

_BUFFER_BYTES = 1 << 16
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def name_of(source: FileOrStream) -> str:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return "standard input" if name == "<stdin>" else name if isinstance(name, str) else "the input"


def format_suffix(name: str) -> str:
    """The ending that tells a file's format: ".csv" of "Products.CSV.gz"."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix


@contextmanager
def open_bytes(source: FileOrStream, name: str | None = None) -> Iterator[io.BufferedReader]:
    """The decompressed bytes. A failure to read them is an InputError, and a caller's stream is left open."""
    name = name or name_of(source)
    try:
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                stream = stack.enter_context(Path(source).open("rb", _BUFFER_BYTES))
            elif isinstance(source, io.BufferedReader):
                stream = source
            else:
                stream = io.BufferedReader(cast(Any, source), _BUFFER_BYTES)
                stack.callback(stream.detach)
            buffered = cast(io.BufferedReader, stream)
            for magic, decompress in _DECOMPRESSORS.items():
                if re.match(magic, buffered.peek()):
                    buffered = stack.enter_context(io.BufferedReader(decompress(buffered), _BUFFER_BYTES))
            yield buffered
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name}: the compressed data is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror or error})") from None


@contextmanager
def open_text(stream: io.BufferedReader, encoding: str | None, name: str) -> Iterator[IO[str]]:
    """Text with its line ends untouched. Bytes that are not UTF-8 stay as surrogates, to be reported by line."""
    utf8 = encoding is None or encoding.lower().replace("_", "-") in ("utf-8", "utf8")
    try:
        text = io.TextIOWrapper(stream, "utf-8-sig" if utf8 else encoding, "surrogateescape" if utf8 else None, "")
    except LookupError:
        raise InputError(f'--encoding: "{encoding}" is not an encoding; try cp1252, utf-16 or shift_jis') from None
    try:
        yield text
    except UnicodeError as error:
        raise InputError(f"{name}: this is not {encoding} text ({error}); name another with --encoding") from None
    finally:
        if not stream.closed:
            text.detach()


def blocks_of(path: Path, size: int, jobs: int = 1) -> Iterator[tuple[bytes, int]]:
    """A large file's decompressed bytes in blocks of one size, each with how much of the file has been read."""
    with path.open("rb") as file, open_bytes(file) as stream:
        while block := stream.read(size):
            yield block, file.tell()

"""Opening a file or a stream, compressed or not, as bytes or as text."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, cast

from linkwright.errors import InputError

FileOrStream = str | os.PathLike[str] | IO[bytes]

_BUFFER_BYTES = 1 << 16
_PIECE_BYTES = 1 << 18  # a read that fails loses its piece; each read waits once for the GIL
_BZIP2 = rb"BZh[1-9](1AY&SY|\x17rE8P)"
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    _BZIP2: bz2.open,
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
    with _reported(name), ExitStack() as stack:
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


@contextmanager
def _reported(name: str) -> Iterator[None]:
    try:
        yield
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


@contextmanager
def open_dump(path: Path, jobs: int = 1) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """A large file's decompressed bytes, and a function that says how much of the file has been read."""
    with _reported(str(path)), io.BufferedReader(io.FileIO(path), _BUFFER_BYTES) as file:
        if re.match(_BZIP2, file.peek()) and path.is_file() and find_spec("indexed_bzip2"):
            raw = _FastBzip2(path, jobs)
            with io.BufferedReader(cast(Any, raw), _PIECE_BYTES) as stream:
                yield stream, raw.bytes_read
        else:
            with open_bytes(file, str(path)) as stream:
                yield stream, file.tell


class _FastBzip2(io.RawIOBase):
    """indexed_bzip2, which is five times as fast as bz2 on one thread, failing as bz2 does."""

    def __init__(self, path: Path, jobs: int) -> None:
        import indexed_bzip2

        # Given a file object in place of a path, it would hold the GIL.
        self._reader = indexed_bzip2.open(str(path), parallelization=jobs)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._reader.raw.readinto(buffer))
        except (RuntimeError, ValueError) as error:
            raise EOFError(" ".join(str(error).split())) from None

    def bytes_read(self) -> int:
        return int(self._reader.tell_compressed()) // 8

    def close(self) -> None:
        if hasattr(self, "_reader"):
            self._reader.close()
        super().close()


def blocks_of(path: Path, size: int, jobs: int = 1) -> Generator[tuple[bytes, int], None, None]:
    """A dump in blocks of one size, each with how much of the file has been read. What precedes damage comes too."""
    with open_dump(path, jobs) as (stream, bytes_read):
        pieces: list[bytes] = []
        missing, position = size, 0
        try:
            while piece := stream.read1(min(missing, _PIECE_BYTES)):
                pieces.append(piece)
                missing, position = missing - len(piece), bytes_read()
                if not missing:
                    block, pieces, missing = b"".join(pieces), [], size
                    yield block, position
        except Exception:
            yield b"".join(pieces), position
            raise
        yield b"".join(pieces), position

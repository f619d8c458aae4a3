"""Generates a wiki several times the size of a sample. The first copy is the sample, and each other is respelt.

In a copy, rare capitalised words get a new ending, so words, names, entities and pairs grow. Links to hubs are kept,
so hubs grow with the wiki. Some titles get a namesake in every copy, so names grow more ambiguous.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import orjson

from linkwright.tabular.streams import blocks_of, open_dump

HUBS, COMMON_WORDS = 10_000, 5_000
NAMESAKES = 3  # one in this many of the titles that have only common words
ENDING = b"\x01"  # stands for a copy's own ending
WORD = re.compile(rb"[A-Z][a-z]{2,}")
TARGET = re.compile(rb"\[\[([^\[\]|#:<\n]+)[\]|#]")
CHANGED = re.compile(rb'(<title>[^<]+</title>|<redirect title="[^"]+"|\[\[[^\[\]|#:<\n]+[\]|#]|' + WORD.pattern + rb")")


def pieces_of(dump: Path) -> Iterator[bytes]:
    """The XML, cut after whole pages."""
    rest = b""
    for block, _ in blocks_of(dump, 8 << 20):
        pages, end, rest = (rest + block).rpartition(b"</page>")
        yield pages + end
    yield rest


def normalised(title: bytes) -> bytes:
    title = title.replace(b"_", b" ").strip()
    return title[:1].upper() + title[1:]


class Respelling:
    def __init__(self, dumps: list[Path]) -> None:
        words: Counter[bytes] = Counter()
        targets: Counter[bytes] = Counter()
        for piece in (piece for dump in dumps for piece in pieces_of(dump)):
            words.update(WORD.findall(piece))
            targets.update(TARGET.findall(piece))
        self.common = {word for word, _ in words.most_common(COMMON_WORDS)}
        self.hubs = {normalised(title) for title, _ in targets.most_common(HUBS)}
        self.changed = cache(self._changed)

    def words(self, text: bytes) -> bytes:
        return WORD.sub(lambda word: word[0] if word[0] in self.common else word[0] + ENDING, text)

    def title(self, title: bytes) -> bytes:
        title = normalised(title)
        if (respelt := self.words(title)) != title:
            return respelt
        return title + b" (" + ENDING + b")" if zlib.crc32(title) % NAMESAKES == 0 else b"N" + ENDING + b" " + title

    def _changed(self, found: bytes) -> bytes:
        if found.startswith(b"<"):
            start, title, end = re.fullmatch(rb'(<title>|<redirect title=")(.*)(</title>|")', found, re.S).groups()
            return start + self.title(title) + end
        if not found.startswith(b"[["):
            return self.words(found)
        written, end = found[2:-1], found[-1:]
        if normalised(written) in self.hubs:
            return found
        title = self.title(written)
        return b"[[" + title + (b"|" + written if end == b"]" and title.endswith(ENDING + b")") else b"") + end

    def xml(self, piece: bytes) -> bytes:
        head, end, pages = piece.rpartition(b"</siteinfo>")
        parts = CHANGED.split(pages)
        parts[1::2] = map(self.changed, parts[1::2])
        return head + end + b"".join(parts)

    def row(self, line: bytes) -> bytes:
        row = orjson.loads(line)
        name, description = self.title(row["name"].encode()), self.words(row["description"].encode())
        written = orjson.dumps({"name": name.decode(), "description": description.decode()})
        return written.replace(rb"\u0001", ENDING) + b"\n"


def generate(dumps: list[Path], table: Path, copies: int, folder: Path) -> list[list[Path]]:
    """The files of each copy, uncompressed."""
    respelling = Respelling(dumps)
    endings = [bytes([b"kmrvzl"[copy % 6], b"aeiou"[copy // 6 % 5]]) * (1 + copy // 30) for copy in range(copies)]
    files = [[folder / f"{copy:02}-{source.stem}" for source in (*dumps, table)] for copy in range(copies)]
    for source, paths in zip((*dumps, table), zip(*files, strict=True), strict=True):
        with ExitStack() as stack:
            original, *others = (stack.enter_context(path.open("wb")) for path in paths)
            for piece in stack.enter_context(open_dump(table))[0] if source == table else pieces_of(source):
                original.write(piece)
                respelt = respelling.row(piece) if source == table else respelling.xml(piece)
                for file, ending in zip(others, endings, strict=False):
                    file.write(respelt.replace(ENDING, ending))
    return files

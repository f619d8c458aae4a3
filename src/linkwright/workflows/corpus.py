"""Links any number of documents or queries in constant memory, into a stream, a file or a folder."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from linkwright import __version__
from linkwright.formats.documents import Corpus
from linkwright.formats.records import Document
from linkwright.formats.writers import SUFFIXES, Writer
from linkwright.linker import BATCH_CHARACTERS, Linker
from linkwright.parallel import in_order
from linkwright.workflows.outputs import part_folder, whole_file

# What a killed run loses at most: a few seconds of work.
PART_CHARACTERS = 20_000_000
# A record costs about this much even when it is empty.
_RECORD_CHARACTERS = 20


class _Rendered(NamedTuple):
    output: Any
    documents: int
    characters: int


@dataclass(frozen=True)
class CorpusRun:
    """One way of linking and writing. `on_batch` is told how many documents each finished batch held."""

    linker: Linker
    writer: Writer
    given: bool = False
    jobs: int = 1
    on_batch: Callable[[int], None] = field(default=lambda documents: None)

    def to_stream(self, documents: Iterable[Document], stream: IO[bytes]) -> None:
        with closing(self._rendered(documents)) as batches, self.writer.writing(stream) as write:
            for batch in batches:
                write(batch.output)
                stream.flush()
                self.on_batch(batch.documents)
        stream.flush()

    def to_file(self, documents: Iterable[Document], path: Path) -> None:
        with whole_file(path) as stream:
            self.to_stream(documents, stream)

    def to_folder(self, corpus: Corpus | list[Document], folder: Path, settings: Mapping[str, Any]) -> int:
        """Write numbered parts, after those that a run with the same `settings` left. Returns how many documents
        were there already."""
        plan = {
            "KB": self.linker.manifest["id"],
            "input": _digest(corpus.stamps() if isinstance(corpus, Corpus) else corpus),
            "settings": {**settings, **asdict(self.writer.options), "given": self.given, "version": __version__},
        }
        with part_folder(folder, plan, SUFFIXES[self.writer.options.format]) as parts:
            skipped = parts.documents
            with closing(self._rendered(islice(corpus, skipped, None))) as batches:
                for first in batches:
                    documents = characters = 0
                    with whole_file(parts.next_path()) as stream, self.writer.writing(stream) as write:
                        for batch in chain([first], batches):
                            write(batch.output)
                            self.on_batch(batch.documents)
                            documents, characters = documents + batch.documents, characters + batch.characters
                            if characters >= PART_CHARACTERS:
                                break
                    parts.commit(documents)
        return skipped

    def _rendered(self, documents: Iterable[Document]) -> Any:
        return in_order(self._render, _batches(documents), self.jobs)

    def _render(self, work: tuple[list[Document], int]) -> _Rendered:
        batch, characters = work
        texts = [document[1] for document in batch]
        found: Any
        if self.writer.options.queries:
            found = self.linker.interpret_batch(texts)
        else:
            found = self.linker.link_batch(texts, [document.spans for document in batch] if self.given else None)
        return _Rendered(self.writer.render(batch, found), len(batch), characters)


def _batches(documents: Iterable[Document]) -> Iterator[tuple[list[Document], int]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += len(document[1]) + _RECORD_CHARACTERS
        if characters >= BATCH_CHARACTERS:
            yield batch, characters
            batch, characters = [], 0
    if batch:
        yield batch, characters


def _digest(items: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for item in items:
        digest.update(os.fsencode(repr(item)))
    return digest.hexdigest()

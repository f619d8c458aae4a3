"""What every source gives the indexer: parsed pages, or facts about entities, as Arrow tables."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Protocol

import pyarrow as pa

# One row for each article, redirect and disambiguation page of the main namespace.
PAGES = pa.schema(
    [
        ("title", pa.string()),
        ("page_id", pa.int64()),
        ("redirect", pa.string()),  # the normalised target; null unless the page is a redirect
        ("disambiguation", pa.bool_()),
        ("type", pa.string()),  # one of results.TYPES; null where the page does not say
        ("description", pa.string()),
        ("categories", pa.list_(pa.string())),
        ("bold_names", pa.list_(pa.string())),  # from the opening paragraph
        # Plain text with a blank line between paragraphs. Running prose comes first and ends at `prose_end`;
        # list items, table rows, infobox fields, captions and references follow, each as a paragraph.
        ("text", pa.string()),
        ("prose_end", pa.int32()),
        # Links to the main namespace, in the order of `text`, as code points into it with the end exclusive.
        ("link_starts", pa.list_(pa.int32())),
        ("link_ends", pa.list_(pa.int32())),
        ("link_targets", pa.list_(pa.string())),
    ]
)

# One row for each statement about a subject. A subject is an id or a wiki title; its facts may lie in many files.
FACTS = pa.schema([("subject", pa.string()), ("fact", pa.int8()), ("value", pa.string())])


class Fact(IntEnum):
    ENTITY = 0  # the subject is an entity, and the value is its title; without this or a page its facts are dropped
    WIKI_TITLE = 1  # the page that the subject joins, where that is not the subject itself
    ALIAS = 2
    ANCHOR = 3  # one link's text; repeats count
    REDIRECT = 4  # the subject is a former title, and the value is its target
    DISAMBIGUATES = 5  # the subject is a disambiguation page that lists the value
    RELATED = 6  # another subject, a title or, in a table, another row's name
    TYPE = 7  # of several, the first in the sources' order counts
    DESCRIPTION = 8
    CATEGORY = 9
    URL = 10
    WEIGHT = 11  # a number that stands in for a count of links
    OUTSIDE_ID = 12  # "scheme:id", such as "wikidata:Q64"
    EXTRA = 13  # a JSON object
    PAGE_OUTSIDE_ID = 14  # as OUTSIDE_ID, but the subject is a page id in decimal
    PAGE_DISAMBIGUATION = 15  # the subject is the id of a disambiguation page
    PAGE_DESCRIPTION = 16  # as DESCRIPTION, but the subject is a page id
    TEXT = 17  # the entity's whole text, where it has no page


class Records(NamedTuple):
    pages: pa.Table | None = None
    facts: pa.Table | None = None
    skipped: int = 0  # pages or lines that could not be read


class Chunk(NamedTuple):
    """A piece of a source. Cutting is cheap and serial; `parse` does the work, on any thread."""

    parse: Callable[[], Records]
    bytes_read: int  # of the file on disk so far, for progress


class Site(NamedTuple):
    name: str = ""  # such as "enwiki"
    language: str = ""
    article_url: str = ""  # a title is appended to this


@dataclass(frozen=True)
class ReadOptions:
    allow_truncated: bool = False
    encoding: str | None = None  # of a table
    columns: Mapping[str, str] = field(default_factory=dict)  # our field's name to the table's header
    language: str | None = None  # of labels, where a source has several
    wiki: str | None = None  # whose sitelinks to follow, such as "enwiki"
    jobs: int = 1  # threads for decompression


class Source(Protocol):
    """Chunks come in the same order, with the same cuts, on every run. Bad input raises InputError."""

    kind: str  # such as "mediawiki" or "table"
    site: Site | None

    @property
    def path(self) -> Path | None: ...

    def chunks(self) -> Iterator[Chunk]: ...

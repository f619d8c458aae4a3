"""Pages of wikitext to a table of PAGES."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.arrays import bounds_of, owners_of
from linkwright.kernels import Array
from linkwright.sources.records import PAGES
from linkwright.sources.wikitext import wordlists, writing
from linkwright.sources.wikitext.lexicon import Dialect
from linkwright.sources.wikitext.pairing import PADDING, SEARCHES
from linkwright.sources.wikitext.scanner import EXTENT, Scratch, scan

_OPENING = 500  # characters, which hold the first sentence


class RawPage(NamedTuple):
    title: str
    page_id: int | None
    redirect: bool  # then the wikitext is one link, to the target
    wikitext: bytes  # valid UTF-8 without a NUL


class _Notes:
    """The scanner's notes of one kind."""

    def __init__(self, notes: Array, strings: pa.Array, page_ends: Array, kind: np.int64) -> None:
        chosen = np.flatnonzero(notes["kind"] == kind)
        self.rows, self.strings = notes.take(chosen), strings.take(chosen)
        self.bounds = np.searchsorted(chosen, np.append(0, page_ends)).astype(np.int32)

    def lists(self, values: pa.Array) -> pa.Array:
        return pa.ListArray.from_arrays(self.bounds, values)

    def firsts(self) -> pa.Array:
        return self.strings.take(pa.array(self.bounds[:-1], mask=np.diff(self.bounds) == 0))

    def matching(self, patterns: Mapping[str, str]) -> pa.Array:
        """For each page, the key of the pattern that its first matching string matches."""
        names = pc.utf8_lower(self.strings)
        matched = np.flatnonzero(_matches(names, "|".join(patterns.values())))
        pages, firsts = np.unique(owners_of(self.bounds)[matched], return_index=True)
        names = names.take(matched[firsts])
        codes = np.full(len(self.bounds) - 1, len(patterns))
        codes[pages] = np.argmax([_matches(names, pattern) for pattern in patterns.values()], axis=0)
        return pa.array([*patterns, None], pa.string()).take(codes)


def _matches(names: pa.Array, pattern: str) -> Array:
    found: Array = pc.match_substring_regex(names, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
    return found


_BOXES = {
    kind: "|".join(filter(None, [f"infobox (?:{names})", wordlists.OTHER_BOXES.get(kind)]))
    for kind, names in wordlists.INFOBOXES.items()
}


def pages_table(pages: Sequence[RawPage], dialect: Dialect) -> pa.Table:
    """A redirect that leads out of the main namespace has no row."""
    if not pages:
        return PAGES.empty_table()
    titles, page_ids, redirects, wikitexts = zip(*pages, strict=True)
    redirect = np.array(redirects)
    out, extents = _scanned(wikitexts, redirect, dialect)
    notes = out.notes[: out.cursor["notes"]]
    strings = _strings(out.strings, notes["string_end"])
    links, categories, bold, templates, descriptions, switches = (
        _Notes(notes, strings, extents["notes"], kind)
        for kind in (
            writing.LINK_NOTE,
            writing.CATEGORY_NOTE,
            writing.BOLD_NOTE,
            writing.TEMPLATE_NOTE,
            writing.DESCRIPTION_NOTE,
            writing.DISAMBIGUATION_NOTE,
        )
    )
    title, text = pa.array(titles, pa.string()), _strings(out.text, extents["text"])
    targets = _Notes(notes, strings, extents["notes"], writing.REDIRECT_NOTE).firsts()
    disambiguation = ~redirect & (
        (np.diff(switches.bounds) > 0)
        | templates.matching({"": wordlists.DISAMBIGUATION_TEMPLATES}).is_valid().to_numpy(zero_copy_only=False)
        | _matches(pc.utf8_lower(title), wordlists.DISAMBIGUATION_TITLES)
    )
    opening = pc.list_element(pc.split_pattern(pc.utf8_slice_codeunits(text, 0, _OPENING), "\n", max_splits=1), 0)
    short = descriptions.firsts()
    short = pc.if_else(pc.equal(pc.utf8_lower(short), "none"), None, short)
    columns = {
        "title": title,
        "page_id": pa.array(page_ids, pa.int64()),
        "redirect": targets,
        "disambiguation": disambiguation,
        "type": pc.coalesce(templates.matching(_BOXES), categories.matching(wordlists.CATEGORIES)),
        "description": pc.coalesce(short, pc.if_else(extents["prose"] > 0, opening, None)),
        "categories": categories.lists(categories.strings),
        "bold_names": bold.lists(pc.utf8_trim(bold.strings, ' ,;:"“”')),
        "text": text,
        "prose_end": extents["prose"].copy(),
        "link_starts": links.lists(links.rows["start"].copy()),
        "link_ends": links.lists(links.rows["end"].copy()),
        "link_targets": links.lists(links.strings),
    }
    table = pa.table(columns, PAGES)
    lost = redirect & targets.is_null().to_numpy(zero_copy_only=False)
    return table.filter(~lost) if lost.any() else table


def _scanned(wikitexts: Sequence[bytes], redirect: Array, dialect: Dialect) -> tuple[writing.Output, Array]:
    source = np.frombuffer(PADDING.join([*wikitexts, b""]), np.uint8)
    lengths = np.fromiter(map(len, wikitexts), np.int64) + len(PADDING)
    longest, size = lengths.max(), len(source)
    # Sized for the worst case. Memory that is never written costs nothing.
    scratch = Scratch(
        kinds=np.empty(longest, np.uint8),
        ends=np.empty(longest, np.int64),
        stack=np.empty(longest, np.int64),
        queue=np.empty((longest, 3), np.int64),
        searches=np.empty((SEARCHES, 2), np.int64),
    )
    out = writing.Output(
        text=np.empty(2 * size, np.uint8),
        notes=np.empty(size // 4, writing.NOTE),
        strings=np.empty(3 * size, np.uint8),
        cursor=np.zeros(1, writing.CURSOR)[0],
    )
    extents = np.empty(len(lengths), EXTENT)
    scan(source, bounds_of(lengths), redirect, dialect, scratch, out, extents)
    return out, extents


def _strings(buffer: Array, ends: Array) -> pa.Array:
    bounds = np.append(np.int32(0), ends)
    return pa.StringArray.from_buffers(len(ends), pa.py_buffer(bounds), pa.py_buffer(buffer[: bounds[-1]]))

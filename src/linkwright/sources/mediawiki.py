"""A MediaWiki XML dump. The stream is cut between pages, and each piece is parsed on its own."""

import codecs
import logging
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from lxml import etree

from linkwright.errors import InputError
from linkwright.sources.records import Chunk, ReadOptions, Records, Site
from linkwright.sources.wikitext.lexicon import dialect_of
from linkwright.sources.wikitext.pages import RawPage, pages_table
from linkwright.tabular.streams import blocks_of

CHUNK_BYTES = 8 << 20
_HEAD_BYTES = 1 << 18
_LONGEST_REVISION = 64 << 20  # of XML; MediaWiki itself allows 2 MB of text
_REDIRECT = re.compile(rb"\s*#REDIRECT\s*:?\s*\[\[", re.IGNORECASE)
_FIRST_LINK = re.compile(rb"\[\[[^\[\]|]*")
_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]*encoding=.(iso-8859-[1-9]|windows-125[0-8])\b", re.IGNORECASE)
_TIMESTAMP = re.compile(rb"<timestamp>([^<]*)")


class MediaWikiDump:
    kind = "mediawiki"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self._options = path, options
        head = self._head()
        namespaces = {int(space.get("key")): space.text or "" for space in head.iterfind(".//{*}namespace[@key]")}
        self._prefixes = set(namespaces.values())
        self._dialect = dialect_of(namespaces, head.findtext(".//{*}case") != "case-sensitive")
        self.site: Site | None = _site(head)

    def _head(self) -> Any:
        with closing(self._blocks(_HEAD_BYTES, jobs=1)) as blocks:
            head = next(blocks)[0] or next(blocks, (b"", 0))[0]  # after an empty block, any damage is raised
        root = re.search(rb"<mediawiki\b", head)
        if not root:
            raise InputError(f"{self.path}: this is not a wiki's XML dump, which starts with <mediawiki>")
        end = re.search(rb"(?<=</siteinfo>)|<page>|</mediawiki>|\Z", head)
        try:
            return _parsed(head[root.start() : end and end.start()] + b"</mediawiki>")
        except etree.XMLSyntaxError as error:
            raise InputError(f"{self.path}: its <siteinfo> is damaged or cut short ({error.msg})") from None

    def _blocks(self, size: int, jobs: int) -> Generator[tuple[bytes, int], None, None]:
        """The dump in UTF-8, with how much of the file has been read."""
        decoder = None
        for number, (block, bytes_read) in enumerate(blocks_of(self.path, size, jobs)):
            if number == 0 and (encoding := _encoding(block)) != "utf-8":
                decoder = codecs.getincrementaldecoder(encoding)("replace")
            yield decoder.decode(block).encode() if decoder else block, bytes_read

    def chunks(self) -> Iterator[Chunk]:
        rest = b""
        try:
            for block, bytes_read in self._blocks(CHUNK_BYTES, self._options.jobs):
                xml = rest + block
                cut = xml.rfind(b"</page>")
                cut = 0 if cut < 0 else cut + len(b"</page>")
                rest = xml[cut:] if cut else _without_old_revisions(xml)
                if len(rest) > _LONGEST_REVISION:
                    raise InputError(f"{self.path}: a page is damaged, or is longer than {_LONGEST_REVISION >> 20} MB")
                if cut:
                    yield Chunk(partial(self._parse, xml, cut), bytes_read)
            if b"</mediawiki>" not in rest or b"<page>" in rest:
                raise InputError(f"{self.path}: the dump is cut short or damaged (it does not end with </mediawiki>)")
        except InputError as error:
            if not self._options.allow_truncated:
                raise InputError(f"{error}; fetch it again, or use what is there with --allow-truncated") from None
            logging.getLogger(__name__).warning(f"{error}; the pages before that are used")

    def _parse(self, xml: bytes, end: int) -> Records:
        start = max(xml.find(b"<page>", 0, end), 0)
        skipped = xml.count(b"</page>", 0, start)  # those whose opening tag is damaged
        try:
            elements = list(_parsed(b"".join([b"<pages>", memoryview(xml)[start:end], b"</pages>"])))
        except etree.XMLSyntaxError:
            elements = []
            for page in xml[start:end].split(b"<page>")[1:]:
                skipped += max(page.count(b"</page>") - 1, 0)
                try:
                    elements.append(_parsed(b"<page>" + b"".join(page.partition(b"</page>")[:2])))
                except etree.XMLSyntaxError:
                    skipped += 1
        pages = []
        for element in elements:
            try:
                if raw := self._page(element):
                    pages.append(raw)
            except ValueError:
                skipped += 1
        return Records(pages=pages_table(pages, self._dialect), skipped=skipped)

    def _page(self, element: Any) -> RawPage | None:
        """None for a page outside the main namespace."""
        fields = {child.tag: child for child in element}
        title = fields["title"].text if "title" in fields else None
        if not title or "revision" not in fields:
            raise ValueError("a page needs a title and a revision")
        prefix, colon, _ = title.partition(":")
        if int(fields["ns"].text or "") if "ns" in fields else colon and prefix in self._prefixes:
            return None
        # Of revisions made in the same second, the last counts.
        revisions = list(element.iterchildren("revision", reversed=True))
        latest = revisions[0] if len(revisions) == 1 else max(revisions, key=lambda one: one.findtext("timestamp", ""))
        text = next(latest.iterchildren("text"), None)
        wikitext = b"" if text is None else etree.tostring(text, method="text", encoding="utf-8", with_tail=False)
        redirect = "redirect" in fields or bool(_REDIRECT.match(wikitext))
        if "redirect" in fields and (target := fields["redirect"].get("title")):
            wikitext = f"[[{target}]]".encode()
        elif redirect:
            link = _FIRST_LINK.search(wikitext)
            wikitext = link[0] + b"]]" if link else b""
        page_id = int(fields["id"].text or "") if "id" in fields else None
        if page_id is not None and page_id.bit_length() > 63:
            raise ValueError("a page's id is out of range")
        return RawPage(title, page_id, redirect, wikitext)


def _encoding(start: bytes) -> str:
    if b"\0" in start[:4]:
        return "utf-16-be" if start.startswith((b"\0", codecs.BOM_UTF16_BE)) else "utf-16-le"
    declared = _DECLARED_ENCODING.match(start)
    return declared[1].decode().lower() if declared else "utf-8"


def _parsed(xml: bytes) -> Any:
    """What comes here has no DOCTYPE, so no entity is declared."""
    options = {"resolve_entities": False, "huge_tree": True, "remove_comments": True, "remove_pis": True}
    return etree.fromstring(xml, etree.XMLParser(collect_ids=False, **options))


def _site(head: Any) -> Site:
    base = head.findtext(".//{*}base") or ""
    article_url = re.match(r"https?://[^/](?:[^?]*\?title=|.*?/wiki/|.*/)", base)
    language = head.get("{http://www.w3.org/XML/1998/namespace}lang", "")
    wikipedia = re.match(r"https?://([\w-]+)\.wikipedia\.org/", base)
    name = head.findtext(".//{*}dbname") or (wikipedia[1].replace("-", "_") + "wiki" if wikipedia else "")
    return Site(name, language, article_url[0] if article_url else "")


def _without_old_revisions(xml: bytes) -> bytes:
    """Part of a page whose history is longer than a chunk, with only the latest of its whole revisions."""
    start, end = xml.find(b"<revision>"), xml.rfind(b"</revision>")
    if not 0 <= start < end:
        return xml
    latest = max(reversed(xml[start:end].split(b"</revision>")), key=lambda one: _TIMESTAMP.findall(one)[:1])
    return xml[:start] + latest + xml[end:]

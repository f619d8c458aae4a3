"""Which files make up a wiki's newest complete dump, in either of Wikimedia's layouts."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

import httpx

from linkwright.errors import InputError
from linkwright.workflows.dump_client import UnreachableError, ask, open_client

WIKIMEDIA = "https://dumps.wikimedia.org"
_EXPORTS = "other/mediawiki_content_current"
_WIKI_NAME = re.compile(r"[a-z][a-z0-9_]*(wiki(books|news|quote|source|versity|voyage)?|wiktionary)")
# A server's word for a file's name never leads out of the download folder.
_FILE_NAME = r"\w[\w.-]*\.(?:bz2|gz)"
_CHECKSUM_LINE = re.compile(rf"(?m)^([0-9a-f]{{64}}) [ *]?(?:\./)?({_FILE_NAME})\s*$")
_ARTICLE_JOBS = ("articlesdump", "articlesmultistreamdump")

# For the estimate alone; docs/building.md says where they come from.
_XML_PER_BZ2_BYTE = 4.5
_DOWNLOAD_BYTES_PER_SECOND = 4.5e6  # Wikimedia's cap for a connection
_CPU_SECONDS_PER_XML_BYTE = 0.07e-6
_PAGES_PER_XML_BYTE = 0.4
_ARRAYS_PER_XML_BYTE = 0.2
_SCRATCH_PER_XML_BYTE = 0.2  # beside a second copy of the arrays
_MOST_ARRAY_BYTES = 10e9  # the caps on candidates and neighbours hold a large wiki to about this


class DumpFile(NamedTuple):
    name: str
    url: str
    size: int
    algorithm: str  # as hashlib names it
    checksum: str


class Dump(NamedTuple):
    wiki: str
    date: str  # YYYYMMDD
    files: tuple[DumpFile, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def summary(self) -> str:
        xml = _XML_PER_BZ2_BYTE * sum(file.size for file in self.files if ".xml" in file.name)
        arrays = min(xml * _ARRAYS_PER_XML_BYTE, _MOST_ARRAY_BYTES)
        kb, scratch = arrays + xml * _PAGES_PER_XML_BYTE, arrays + xml * _SCRATCH_PER_XML_BYTE
        return (
            f"{self.wiki} of {_dashed(self.date)}: {size_in_words(self.size)} to download. Estimates: "
            f"{_time_in_words(self.size / _DOWNLOAD_BYTES_PER_SECOND)} to download at Wikimedia's rate, "
            f"{_time_in_words(xml * _CPU_SECONDS_PER_XML_BYTE)} of one core to build, "
            f"{size_in_words(kb)} more disk for the KB, and {size_in_words(scratch)} more while it is built."
        )


def size_in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _time_in_words(seconds: float) -> str:
    return f"{seconds / 3600:.1f} h" if seconds >= 5400 else f"{max(1, round(seconds / 60))} min"


def _dashed(date: str) -> str:
    return f"{date[:4]}-{date[4:6]}-{date[6:]}"


def is_wiki_name(name: str) -> bool:
    """Whether this reads like one of Wikimedia's database names, such as "simplewiki" or "enwikivoyage"."""
    return bool(_WIKI_NAME.fullmatch(name))


def find_dump(wiki: str, *, date: str | None = None, mirror: str | None = None) -> Dump:
    """The dump of that date, else the newest complete one. Only listings are downloaded."""
    if not is_wiki_name(wiki):
        raise InputError(f'"{wiki}" is not the name of a wiki, such as simplewiki, enwiki or cswiki')
    if date is not None and not re.fullmatch(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}", date):
        raise InputError(f'--date: "{date}" is not a date such as 2026-11-01')
    base = _address(mirror or WIKIMEDIA)
    try:
        with open_client() as client:
            return _Listing(client, base, wiki).dump(date and date.replace("-", ""))
    except UnreachableError as error:
        day = date.replace("-", "") if date else "latest"
        raise UnreachableError(
            f"{error}. Download {wiki}-{day}-pages-articles.xml.bz2 and {wiki}-{day}-page_props.sql.gz by hand from "
            f"{WIKIMEDIA}/{wiki}/{day}/ into a folder, and run: linkwright build FOLDER --out KB"
        ) from None


def _address(mirror: str) -> str:
    try:
        url = httpx.URL(mirror)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(f'--mirror: "{mirror}" is not an address such as {WIKIMEDIA}')
    return mirror.rstrip("/")


class _Listing:
    def __init__(self, client: httpx.Client, base: str, wiki: str) -> None:
        self._client, self._base, self._wiki = client, base, wiki
        self._legacy = f"{base}/{wiki}"
        self._exports = f"{base}/{_EXPORTS}/{wiki}"
        self._legacy_dates = self._dates(self._legacy)
        self._export_dates = self._dates(self._exports)
        self._finished_jobs: dict[str, dict[str, list[DumpFile]]] = {}

    def dump(self, wanted: str | None) -> Dump:
        dates = sorted({*self._legacy_dates, *self._export_dates}, reverse=True)
        for date in [wanted] if wanted else dates:
            # The legacy files leave out talk and user pages, so they are about half the size.
            articles = next(filter(None, map(self._jobs(date).get, _ARTICLE_JOBS)), None) or list(self._export(date))
            if articles:
                return Dump(self._wiki, date, (*articles, *self._page_props(date)))
        if not dates:
            raise InputError(f'{self._base} lists no dump of "{self._wiki}"; check the name, and --mirror if given')
        of_date = f" of {_dashed(wanted)}" if wanted else ""
        listed = ", ".join(map(_dashed, dates))
        raise InputError(f"{self._base} has no complete dump of {self._wiki}{of_date}; it lists {listed}")

    def _dates(self, folder: str) -> set[str]:
        listing = ask(self._client, folder + "/")
        found = re.findall(r'href="(?:[^"]*/)?(\d{8}|\d{4}-\d\d-\d\d)/?"', listing.text) if listing else []
        return {date.replace("-", "") for date in found}

    def _jobs(self, date: str) -> dict[str, list[DumpFile]]:
        if date not in self._finished_jobs:
            self._finished_jobs[date] = self._read_status(f"{self._legacy}/{date}")
        return self._finished_jobs[date]

    def _read_status(self, folder: str) -> dict[str, list[DumpFile]]:
        status = ask(self._client, f"{folder}/dumpstatus.json")
        try:
            return {
                job: [
                    DumpFile(name, f"{folder}/{name}", int(file["size"]), "sha1", file["sha1"])
                    for name, file in state["files"].items()
                    if re.fullmatch(_FILE_NAME, name) and "-index" not in name
                ]
                for job, state in (status.json()["jobs"] if status else {}).items()
                if job in (*_ARTICLE_JOBS, "pagepropstable") and state["status"] == "done"
            }
        except (ValueError, LookupError, TypeError, AttributeError):
            logging.getLogger(__name__).warning(f"{folder}/dumpstatus.json: passed over, since it cannot be read")
            return {}

    def _export(self, date: str) -> Iterator[DumpFile]:
        folder = f"{self._exports}/{_dashed(date)}/xml/bzip2"
        sums = ask(self._client, f"{folder}/SHA256SUMS")  # written last, so it is the sign of completion
        for checksum, name in _CHECKSUM_LINE.findall(sums.text if sums else ""):
            head = ask(self._client, f"{folder}/{name}", "HEAD")
            if head is None or "Content-Length" not in head.headers:
                raise InputError(f"{folder}/{name}: is listed but not served; try another --date or --mirror")
            yield DumpFile(name, f"{folder}/{name}", int(head.headers["Content-Length"]), "sha256", checksum)

    def _page_props(self, date: str) -> list[DumpFile]:
        """Exports have none. Page ids last, so that of the nearest date serves."""
        earlier = sorted((day for day in {date, *self._legacy_dates} if day <= date), reverse=True)
        for day in earlier + sorted(day for day in self._legacy_dates if day > date):
            if files := self._jobs(day).get("pagepropstable"):
                return files
        logging.getLogger(__name__).warning(f"{self._legacy}/ has no page_props, so the KB will have no Wikidata ids")
        return []

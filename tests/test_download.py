import random
import re
import socket
import time

import pytest
from dump_server import DumpServer
from environment import shared

from linkwright import InputError
from linkwright.workflows import dump_client
from linkwright.workflows.download import fetch, find_dump, is_wiki_name

XML = "xxwiki-20261101-pages-articles.xml.bz2"
PROPS = "xxwiki-20261101-page_props.sql.gz"
DATA = random.Random(0).randbytes(90_000)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(dump_client, "FIRST_PAUSE_SECONDS", 0.001)
    with DumpServer() as running:
        running.add_legacy("xxwiki", "20261101", {XML: DATA}, {PROPS: b"props"})
        yield running


def download(server, folder, progress=None):
    return fetch(find_dump("xxwiki", mirror=server.url), folder, progress)


def names(dump):
    return [file.name for file in dump.files]


def test_wiki_names():
    assert all(map(is_wiki_name, ["enwiki", "simplewiki", "zh_min_nanwiki", "enwikivoyage", "frwiktionary"]))
    assert not any(map(is_wiki_name, ["wiki", "enwiki.xml", "dumps/enwiki", "products.csv", "enwiki\n"]))


@pytest.mark.parametrize("layout", ["legacy", "export"])
def test_real_files_arrive_whole(server, tmp_path, layout):
    real = shared("data/formats/enwiki-20210701")
    articles = {path.name: path.read_bytes() for path in real.glob("*pages-articles*")}
    props = {path.name: path.read_bytes() for path in real.glob("*page_props*")}
    server.add_legacy("enwiki", "20210701", articles if layout == "legacy" else None, props)
    if layout == "export":
        articles = {f"enwiki-2021-08-01-p{n}p{n}.xml.bz2": data for n, data in enumerate(articles.values())}
        server.add_export("enwiki", "2021-08-01", articles)
    server.faults[min(articles)] = [(429, {}), "drop", "corrupt"]
    steps = []
    dump = find_dump("enwiki", mirror=server.url + "/")
    paths = fetch(dump, tmp_path, lambda *step: steps.append(step))
    assert {path.name: path.read_bytes() for path in paths} == articles | props
    assert steps[-1] == ("download", dump.size, dump.size)


def test_the_newest_complete_dump_of_either_layout_is_chosen(server):
    server.add_legacy("xxwiki", "20261201", {"running.xml.bz2": b"x"}, status="in-progress")
    server.add_export("xxwiki", "2026-11-01", {"same-day.xml.bz2": b"x"})
    server.add_export("xxwiki", "2027-02-01", {"unfinished.xml.bz2": b"x"}, complete=False)
    server.files["/xxwiki/20270301/dumpstatus.json"] = b"<html>"
    assert names(find_dump("xxwiki", mirror=server.url)) == [XML, PROPS]
    server.add_export("xxwiki", "2027-01-01", {"newer.xml.bz2": b"x"})
    assert names(find_dump("xxwiki", mirror=server.url)) == ["newer.xml.bz2", PROPS]
    for date in ("20261101", "2026-11-01"):
        assert names(find_dump("xxwiki", mirror=server.url, date=date)) == [XML, PROPS]


def test_multistream_serves_without_its_index_and_names_stay_in_the_folder(server, caplog):
    files = {"a-multistream.xml.bz2": b"x", "a-multistream-index.txt.bz2": b"x", "../outside.xml.bz2": b"x"}
    server.add_legacy("yywiki", "20261101", files, job="articlesmultistreamdump")
    assert names(find_dump("yywiki", mirror=server.url)) == ["a-multistream.xml.bz2"]
    assert "no Wikidata ids" in caplog.text


def test_the_summary_gives_disk_and_time(server):
    dump = find_dump("xxwiki", mirror=server.url)
    large = dump._replace(files=(dump.files[0]._replace(size=25 * 10**9),))
    assert re.fullmatch(r"xxwiki of 2026-11-01: 25.0 GB to download. Estimates: 1.5 h .* h .* GB .*", large.summary)


@pytest.mark.parametrize(
    ("wiki", "options", "cause"),
    [
        ("zzwiki", {}, 'no dump of "zzwiki"'),
        ("xxwiki", {"date": "20200101"}, "of 2020-01-01; it lists 2026-11-01"),
        ("xxwiki", {"date": "November"}, "--date"),
        ("xxwiki", {"mirror": "a mirror"}, "--mirror"),
        ("../xxwiki", {}, "not the name of a wiki"),
    ],
)
def test_what_cannot_be_found_is_named(server, wiki, options, cause):
    with pytest.raises(InputError, match=cause):
        find_dump(wiki, **{"mirror": server.url, **options})


def test_without_a_network_the_error_says_what_to_download():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"simplewiki-latest-pages-articles.xml.bz2 and .*page_props.* by hand"):
            find_dump("simplewiki", mirror=f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_dropped_connections_resume_for_as_long_as_bytes_arrive(server, tmp_path):
    server.faults[XML] = ["drop"] * 10
    assert download(server, tmp_path)[0].read_bytes() == DATA
    assert [headers["Range"] for headers in server.gets(XML)[:3]] == [None, "bytes=30000-", "bytes=50000-"]


def test_a_server_without_ranges_starts_again(server, tmp_path):
    server.faults[XML] = ["drop", "no-range"]
    assert download(server, tmp_path)[0].read_bytes() == DATA
    assert len(server.gets(XML)) == 2


def test_a_later_run_resumes_and_then_downloads_nothing(server, tmp_path):
    server.faults[XML] = ["drop"] + [(503, {})] * dump_client.TRIES
    with pytest.raises(InputError, match=r"503.*Run again to resume"):
        download(server, tmp_path)
    assert not (tmp_path / XML).exists()
    assert download(server, tmp_path)[0].read_bytes() == DATA
    assert server.gets(XML)[-1]["Range"] == "bytes=30000-"
    server.requests.clear()
    download(server, tmp_path)
    assert not server.gets(XML)


def test_retry_after_is_obeyed(server, tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.faults["dumpstatus.json"] = [(429, {"Retry-After": "7"})]
    server.faults[XML] = [(429, {"Retry-After": "30"}), (429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})]
    with pytest.raises(InputError, match="asks to wait"):
        download(server, tmp_path)
    assert pauses == [7, 30]


def test_a_wrong_checksum_leaves_no_file(server, tmp_path):
    server.faults[XML] = ["corrupt"] * 2
    with pytest.raises(InputError, match="checksum was wrong twice"):
        download(server, tmp_path)
    assert not list(tmp_path.glob("*xml*"))


def test_a_file_damaged_on_disk_is_replaced(server, tmp_path):
    (tmp_path / XML).write_bytes(DATA[::-1])
    assert download(server, tmp_path)[0].read_bytes() == DATA


def test_every_request_names_the_client_and_its_contact(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LINKWRIGHT_CONTACT", "ada@example.org\r\n")
    download(server, tmp_path)
    (agent,) = {headers["User-Agent"] for *_, headers in server.requests}
    assert re.fullmatch(r"linkwright/[\d.]+ \(ada@example.org ?\) httpx/[\d.]+", agent)


def test_too_little_disk_is_refused_before_the_download(server, tmp_path):
    dump = find_dump("xxwiki", mirror=server.url)
    with pytest.raises(InputError, match="is free"):
        fetch(dump._replace(files=(dump.files[0]._replace(size=10**18),)), tmp_path)
    assert not server.gets(XML)


def test_a_second_download_into_the_folder_is_refused(server, tmp_path):
    def start_another(*_):
        with pytest.raises(InputError, match="another process"):
            download(server, tmp_path)

    assert download(server, tmp_path, start_another)[0].read_bytes() == DATA

import json
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from live_server import serve_command, serving

from linkwright import InputError, Linker, pipelines
from linkwright.server import limits
from linkwright.server.app import create_app
from linkwright.server.run import serve

ORIGIN = "http://127.0.0.1:3333"
SHARED_PATHS = ("/reconcile", "/reconcile/suggest/type", "/rest/annotate?text=Oslo", "/rest/annotate")


@pytest.mark.parametrize(
    ("path", "body", "limit"),
    [
        ("/api/link", lambda: b" " * (limits.BODY_BYTES + 1), "10,000,000 bytes"),
        ("/nif", lambda: (b" " * 100_000 for _ in range(101)), "10,000,000 bytes"),
        ("/api/link/batch", lambda: json.dumps({"documents": [{"text": ""}] * 1001}), "1,000 items in documents"),
        ("/api/link", lambda: b'{"text":' + b"[" * 100_000, "200 levels"),
        ("/api/link", lambda: json.dumps({"text": "a" * 10**4, "spans": [[0, 10**4]] * 1001}), "all spans"),
        ("/api/link", lambda: json.dumps({"text": "a" * 300_000, "top_k": 100}), "listed candidates"),
        ("/api/explain", lambda: json.dumps({"text": "a" * 50_001}), "50,000 characters in text"),
        ("/reconcile", lambda: "queries=" + json.dumps(dict.fromkeys(range(1001), {})), "1,000 items"),  # noqa: RUF024
        ("/reconcile", lambda: "queries=" + "[" * 100_000, "200 levels"),
        ("/rest/spot", lambda: "a=1&" * 1000, "100 fields"),
        ("/nif", lambda: "<a> <b> " + "<<( <a> <b> " * 100_000, "200 levels"),
        ("/nif", lambda: f"@prefix a: <{'a' * 3000}> .", "2,000 characters in an IRI"),
    ],
)
def test_a_refusal_names_the_limit(client, path, body, limit):
    response = client.post(path, content=body())
    assert response.status_code == 413
    assert limit in response.json()["error"]


def test_brackets_in_a_text_are_not_nesting(client):
    nif = "<a> <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#isString> '''it's %s''' ." % ("[(" * 500)
    assert client.post("/nif", content=nif).status_code == 200


def test_a_body_declared_too_long_is_refused_before_it_is_sent(client):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        connection.sendall(b"POST /api/link HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def readers(client, path, origin=ORIGIN):
    return client.get(path, headers={"origin": origin}).headers.get("access-control-allow-origin")


def test_other_origins_read_two_protocols_of_a_public_kb(linker):
    with serving(linker) as client:
        assert {readers(client, path) for path in SHARED_PATHS} == {"*"}
        assert {readers(client, path) for path in ("/", "/api/kb", "/api/entity?id=x", "/openapi.json")} == {None}


def test_a_table_is_read_only_by_named_origins(client, table_linker):
    assert {readers(client, path) for path in SHARED_PATHS} == {None}
    with serving(table_linker, cors=[ORIGIN + "/"]) as named:
        assert {readers(named, path) for path in SHARED_PATHS} == {ORIGIN}
        assert readers(named, "/reconcile", "http://other.example") is None
        assert readers(named, "/api/kb") is None
        preflight = named.options("/reconcile", headers={"origin": ORIGIN, "access-control-request-method": "POST"})
        assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (204, ORIGIN)


def test_a_foreign_host_name_is_refused_on_loopback(client):
    assert client.get("/api/kb", headers={"host": "other.example:2222"}).status_code == 403
    assert client.get("/api/kb", headers={"host": "localhost:2222"}).status_code == 200


def test_the_token_guards_every_endpoint(client, table_linker):
    paths = [*client.get("/openapi.json").json()["paths"], "/", "/page.js", "/docs", "/openapi.json"]
    with serving(table_linker, token="s3cret") as guarded:
        for path in paths:
            assert guarded.get(path).status_code == guarded.post("/token/s3cre" + path).status_code == 401
            assert guarded.get(path, headers={"authorization": "Bearer wrong"}).status_code == 401
            expected = client.get(path).status_code
            assert guarded.get(path, headers={"authorization": "Bearer s3cret"}).status_code == expected
            assert guarded.get("/token/s3cret" + path).status_code == expected
        preview = guarded.get("/token/s3cret/reconcile").json()["preview"]["url"]
        assert guarded.get(preview.replace("{{id}}", "oslo")).status_code == 200


@pytest.mark.parametrize("access", [{"token": ""}, {"token": "a/b"}, {"cors": ["example.org"]}])
def test_unusable_access_settings_are_refused(table_linker, access):
    with pytest.raises(InputError, match="--" + next(iter(access))):
        create_app(table_linker, **access)


def test_a_port_in_use_is_one_line(client, table_linker):
    with pytest.raises(InputError, match=r"cannot listen on 127\.0\.0\.1"):
        serve(table_linker, port=client.base_url.port)


def test_small_requests_pass_a_huge_one(table_linker):
    began, may_end = threading.Event(), threading.Event()
    short = "We left Oslo. "
    medium = short + "It rained. " * 3_000

    def first_name(response):
        return response.json()["mentions"][0]["text"]

    def hold_huge(batch):
        if len(batch.texts[0]) > 100_000:
            began.set()
            assert may_end.wait(60)
        return batch

    with serving(Linker(table_linker.path, [hold_huge, *pipelines.stages()])) as client, ThreadPoolExecutor() as pool:
        huge = pool.submit(client.post, "/api/link", json={"text": medium * 10})
        try:
            assert began.wait(60)
            assert [first_name(client.post("/api/link", json={"text": text})) for text in (short, medium)] == [
                "Oslo"
            ] * 2
            assert not huge.done()
        finally:
            may_end.set()
        assert first_name(huge.result()) == "Oslo"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_requests_under_way(table_linker, workers):
    body = b'{"text": "Oslo"}'
    with serve_command("--kb", table_linker.path, "--workers", workers) as (process, port):
        assert httpx.get(f"http://127.0.0.1:{port}/api/health", timeout=120).status_code == 200
        with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
            head = b"POST /api/link HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
            connection.sendall(head % len(body))
            assert b"100 Continue" in connection.recv(100)
            process.terminate()
            time.sleep(1)  # for the shutdown to begin
            connection.sendall(body)
            reply = connection.makefile("rb").read()
        assert b'"id":"oslo"' in reply
        assert process.wait(60) == 0

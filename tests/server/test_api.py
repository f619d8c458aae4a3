import dataclasses
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from live_server import TEXT
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

LINKING = ("/api/link", "/api/link/batch", "/api/interpret", "/api/explain")


def ids(mentions):
    return [mention["entity"] and mention["entity"]["id"] for mention in mentions]


def post(client, path, **body):
    return client.post("/api/" + path, json=body).raise_for_status().json()


def test_link_gives_what_the_library_gives(client, table_linker):
    mentions = post(client, "link", text=TEXT)["mentions"]
    assert ids(mentions) == ["munch", "oslo", "paris-fr", "france"]
    assert mentions == [
        {"start": m.start, "end": m.end, "text": m.text, "entity": dataclasses.asdict(m.entity), "score": m.score}
        for m in table_linker.link(TEXT)
    ]


def test_spans_and_options(client):
    assert ids(client.post("/api/link", content='\ufeff{"text": "Oslo"}').json()["mentions"]) == ["oslo"]
    assert ids(post(client, "link", text="Oslo and Qwxz", spans=[[9, 13], [0, 4]])["mentions"]) == [None, "oslo"]
    assert post(client, "link", text=TEXT, spans=[]) == {"mentions": []}
    assert ids(post(client, "link", text=TEXT, types=["person"], pipeline="prior")["mentions"]) == ["munch"]
    paris, _ = post(client, "link", text="Paris, Texas", top_k=2)["mentions"]
    assert ids(paris["candidates"]) == ["paris-tx", "paris-fr"]


def test_a_batch_equals_its_documents_alone(client):
    texts = [TEXT, "", "Paris,\nTexas " * 1000]
    documents = [{"id": 'a\n"', "text": texts[0]}, {"text": texts[1]}, {"id": 7, "text": texts[2]}]
    assert post(client, "link/batch", documents=documents)["documents"] == [
        {"id": key, **post(client, "link", text=text)} for key, text in zip(['a\n"', 1, 7], texts, strict=True)
    ]
    assert post(client, "link/batch", documents=[]) == {"documents": []}
    (given,) = post(client, "link/batch", documents=[{"text": "Oslo, Norway", "spans": [[6, 12]]}])["documents"]
    assert ids(given["mentions"]) == ["norway"]


def test_requests_that_arrive_together_get_their_own_answers(client):
    texts = ["\r\u2028 " * shift + "Oslo" for shift in range(100)]
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda text: post(client, "link", text=text), texts))
    assert [[mention["end"] for mention in reply["mentions"]] for reply in replies] == [[len(text)] for text in texts]


def test_interpret_and_explain(client):
    assert ids(post(client, "interpret", text="edvard munch oslo")["interpretations"][0]["mentions"]) == [
        "munch",
        "oslo",
    ]
    explained = post(client, "explain", text="Paris, Texas")
    assert ids(explained["mentions"][0]["candidates"]) == ["paris-tx", "paris-fr"]
    assert explained["mentions"][0]["candidates"][0]["evidence"]
    assert [sorted(edge) for edge in explained["edges"]] == [["paris-tx", "texas"]]


def test_entity_health_manifest_and_reference(client, table_linker):
    assert client.get("/api/entity", params={"id": "a/b c"}).json()["id"] == "a/b c"
    assert client.get("/api/entity", params={"id": "nothing"}).status_code == 404
    assert client.get("/api/health").json() == {"status": "ok", "kb": table_linker.manifest["id"]}
    assert client.get("/api/kb").json()["manifest"] == table_linker.manifest
    reference = client.get("/docs").text
    assert all(path in reference for path in client.get("/openapi.json").json()["paths"])


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("link", b"", "Invalid JSON"),
        ("link", b'{"text": "Oslo"', "Invalid JSON"),
        ("link", b'{"text": "\xff"}', "Invalid JSON"),
        ("link", rb'{"text": "Oslo \ud800"}', "surrogate"),
        ("link", rb'{"text": "Oslo \udc00 x"}', "surrogate"),
        ("link", b"{}", "text: Field required"),
        ("link", b'{"text": "Oslo", "only": "ids.txt"}', "only: Extra"),
        ("link", b'{"text": "Oslo", "spans": [[2, 9]]}', "9"),
        ("link", b'{"text": "Oslo", "pipeline": "best"}', "no pipeline 'best'"),
        ("link/batch", b'{"documents": [{"text": "a"}, {"text": "a", "spans": []}]}', "every document"),
    ],
)
def test_a_bad_request_is_told_the_cause(client, path, body, cause):
    response = client.post("/api/" + path, content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_generated_requests_get_no_server_error(client):
    schema = schemathesis.openapi.from_url(str(client.base_url.join("/openapi.json")))

    @settings(max_examples=120, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.one_of([schema[path]["POST"].as_strategy(mode) for path in LINKING for mode in GenerationMode]))
    def check(case):
        case.call_and_validate(checks=[not_a_server_error, response_schema_conformance], timeout=120)

    check()

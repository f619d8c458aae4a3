import json
from urllib.parse import quote_plus

import pytest
import spacy
import spotlight
from hypothesis import given, settings
from hypothesis import strategies as st
from live_server import MARKUP, TEXT
from lxml import etree, html
from pyoxigraph import RdfFormat, parse

from linkwright.formats.nif import read_nif

SPOTS = '<annotation text="{}"><surfaceForm name="{}" offset="7"/></annotation>'
NIF = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
<http://example.org/1#char=0,22> a nif:Context ; nif:isString "🙂 Oslo, Norway \\"Qwxz\\"" .
"""
NIF_MENTIONS = """
<http://example.org/1#a> nif:beginIndex 2 ; nif:endIndex 6 ; nif:referenceContext <http://example.org/1#char=0,22> .
<http://example.org/1#m> nif:beginIndex 16 ; nif:endIndex 20 ; nif:referenceContext <http://example.org/1#char=0,22> .
"""


@pytest.fixture
def rest(client):
    return str(client.base_url.join("/rest"))


def test_pyspotlight(rest):
    found = spotlight.annotate(rest + "/annotate", "🙂 Edvard Munch of Norway")
    assert [(item["surfaceForm"], item["offset"]) for item in found] == [("Edvard Munch", 2), ("Norway", 18)]
    assert found[1]["URI"] == "http://dbpedia.org/resource/Norway"
    assert "DBpedia:Place" in found[1]["types"]
    assert spotlight.annotate(rest + "/annotate", "nothing here") == []
    paris, texas = spotlight.candidates(rest + "/candidates", "Paris, Texas")
    assert [resource["uri"] for resource in paris["resource"]] == ["paris-tx", "paris-fr"]
    assert texas["resource"]["label"] == "Texas"


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"filters": {"types": "DBpedia:Person"}}, ["Edvard Munch"]),
        ({"filters": {"types": "Schema:Place", "policy": "blacklist"}}, ["Edvard Munch"]),
        ({"support": 10**9}, []),
    ],
)
def test_spotlight_filters(rest, options, names):
    assert [item["surfaceForm"] for item in spotlight.annotate(rest + "/annotate", TEXT, **options)] == names


def test_spotlight_confidence_is_a_floor(rest):
    (paris,) = spotlight.annotate(rest + "/annotate", "We flew to Paris")
    assert not spotlight.annotate(rest + "/annotate", "We flew to Paris", confidence=paris["similarityScore"] + 0.01)


@pytest.mark.parametrize("process", ["annotate", "spot", "candidates"])
def test_spacy_dbpedia_spotlight(rest, process):
    nlp = spacy.blank("en")
    nlp.add_pipe("dbpedia_spotlight", config={"dbpedia_rest_endpoint": rest, "process": process})
    docs = nlp.pipe(["🙂 Edvard Munch of Norway", "In Oslo", "nothing here"])
    assert [[span.text for span in doc.ents] for doc in docs] == [["Edvard Munch", "Norway"], ["Oslo"], []]


@pytest.mark.parametrize("encode", [str, quote_plus], ids=["plain", "as GERBIL sends it"])
def test_disambiguate(client, encode):
    spots = SPOTS.format(encode("Painté Edvard Munch, Oslo"), encode("Edvard Munch"))
    (found,) = client.post("/rest/disambiguate", data={"text": spots}).json()["Resources"]
    assert (found["@surfaceForm"], found["@offset"]) == ("Edvard Munch", "7")


def test_text_and_names_stay_text_in_every_format(client):
    text = f"Zorblax\n{MARKUP}\x01"

    def get(operation, accept):
        return client.get("/rest/" + operation, params={"text": text}, headers={"accept": accept}).content

    annotation = etree.fromstring(get("candidates", "text/xml"))
    assert annotation.get("text") == text.replace("\x01", " ")
    assert annotation.find("surfaceForm/resource").get("label").split() == MARKUP.split()
    assert etree.fromstring(get("annotate", "text/xml")).find("Resources/Resource").get("surfaceForm") == "Zorblax"
    assert text in [quad.object.value for quad in parse(get("annotate", "text/turtle"), RdfFormat.TURTLE)]
    for page in (get("annotate", "text/html"), client.get("/reconcile/preview", params={"id": "a/b c"}).content):
        assert not html.fromstring(page).xpath("//img | //a")
        assert "<img src" in html.fromstring(page).body.text_content()
    lines = client.post("/longTrack", data={"TextID": "a\tb\n", "Text": text}).text.splitlines()
    assert {len(line.split("\t")) for line in lines} == {8}


@pytest.mark.parametrize(
    ("operation", "form", "cause"),
    [
        ("annotate", {"text": " "}, "blank"),
        ("annotate", {"text": "Oslo", "confidence": "nan"}, "confidence"),
        ("annotate", {"text": "Oslo", "sparql": "select"}, "sparql"),
        ("disambiguate", {"text": "<annotation"}, "must be XML"),
        ("disambiguate", {"text": SPOTS.format("Oslo is cold", "Oslo")}, "not at its offset"),
    ],
)
def test_spotlight_refusals(client, operation, form, cause):
    response = client.post("/rest/" + operation, data=form)
    assert (response.status_code, cause in response.text) == (400, True)


def test_nothing_is_fetched(client, tmp_path):
    (tmp_path / "private.txt").write_text("Norway")
    address = (tmp_path / "private.txt").as_uri()
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{address}">]><annotation text="a">&e;</annotation>'
    assert "DOCTYPE" in client.post("/rest/disambiguate", data={"text": xml}).json()["error"]
    assert "fetches nothing" in client.post("/rest/annotate", data={"url": address}).json()["error"]


@pytest.mark.parametrize(
    ("path", "mentions", "labels"),
    [
        ("/nif", "", [(2, 6, "oslo"), (8, 14, "Norway")]),
        ("/nif", NIF_MENTIONS, [(2, 6, "oslo"), (16, 20, None)]),
        ("/nif/a2kb", NIF_MENTIONS, [(2, 6, "oslo"), (8, 14, "Norway")]),
        ("/nif/d2kb", "", []),
    ],
    ids=["found", "given", "a2kb", "d2kb"],
)
def test_gerbil(client, path, mentions, labels):
    response = client.post(path, content=NIF + mentions, headers={"content-type": "application/x-turtle;charset=UTF-8"})
    assert read_nif(response.content) == [("http://example.org/1#char=0,22", '🙂 Oslo, Norway "Qwxz"', tuple(labels))]


def test_erd_tracks(client):
    def post(track, text):
        parts = {"runID": (None, "r"), "TextID": (None, "t1"), "Text": (None, text)}
        return [line.split("\t") for line in client.post(track, files=parts).text.splitlines()]

    assert [line[:4] for line in post("/shortTrack", "edvard munch")] == [["t1", "0", "munch", "edvard munch"]]
    assert [line[:4] for line in post("/longTrack", "é Oslo")] == [["t1", "3", "7", "oslo"]]


def reconcile(client, **query):
    return client.post("/reconcile", data={"queries": json.dumps({"q": query})}).json()["q"]["result"]


def test_reconciliation_matches_only_what_is_clear(client):
    assert [(hit["id"], hit["match"]) for hit in reconcile(client, query=" oslo ")] == [("oslo", True)]
    assert [hit["match"] for hit in reconcile(client, query="Paris")] == [False, False]
    assert reconcile(client, query="Edvard Munhc")[0]["id"] == "munch"
    assert reconcile(client, query="Qwxz") == reconcile(client, query="") == reconcile(client, query="?") == []


def test_reconciliation_takes_properties_types_limits_and_ids(client):
    for value, expected in (("Texas", "paris-tx"), ([{"id": "france", "name": "France"}, 75], "paris-fr")):
        (hit,) = reconcile(client, query="Paris", limit=1, properties=[{"pid": "context", "v": value}])
        assert hit["id"] == expected
    assert reconcile(client, query="Oslo", type="person") == []
    assert reconcile(client, query="Oslo", type=["person", "place"])[0]["type"] == [{"id": "place", "name": "Place"}]
    assert reconcile(client, query="paris-tx")[0]["id"] == "paris-tx"
    assert reconcile(client, properties=[{"pid": "id", "v": "munch"}])[0]["name"] == "Edvard Munch"


def test_the_manifest_leads_to_every_service(client):
    manifest = client.get("/reconcile").json()
    assert manifest["versions"] == ["0.2"]
    assert all(manifest[key] for key in ("name", "identifierSpace", "schemaSpace"))

    def ask(service, **params):
        return client.get(service["service_url"] + service["service_path"], params=params).json()

    def suggest(kind, **params):
        return [item["id"] for item in ask(manifest["suggest"][kind], **params)["result"]]

    assert sorted(suggest("entity", prefix="Par")) == ["paris-fr", "paris-tx"]
    assert suggest("entity", prefix="Par", cursor=1) == suggest("entity", prefix="Par")[1:]
    assert (suggest("type", prefix="pe")[0], suggest("property", prefix="con")[0]) == ("person", "context")
    assert "Capital of Norway" in client.get(manifest["preview"]["url"].replace("{{id}}", "oslo")).text
    assert {"id": "type", "name": "Type"} in ask(manifest["extend"]["propose_properties"])["properties"]
    extension = json.dumps({"ids": ["munch", "gone"], "properties": [{"id": "born"}]})
    rows = client.get("/reconcile", params={"extend": extension}).json()["rows"]
    assert rows == {"munch": {"born": [{"str": "1863"}]}, "gone": {"born": []}}


SOUND = {
    "/nif": (NIF + NIF_MENTIONS).encode(),
    "/rest/disambiguate": b"text=" + SPOTS.format("Painter Edvard Munch", " Edvard").encode(),
    "/rest/candidates": b"text=Paris,+Texas&confidence=0.1&support=0&types=Place",
    "/reconcile": b'queries={"q":{"query":"Paris","limit":2,"type":["place"],"properties":[{"pid":"id","v":[{}]}]}}',
    "/shortTrack": b"TextID=1&Text=paris+texas",
}
DAMAGE = [b"", b"\xff", b"\0", b"%00", b"%ED%A0%80", rb"\ud800", b"&#xD800;", b"-", b"9" * 30, b'"', b"<", b"[", b" "]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(SOUND)), st.integers(0, 500), st.integers(0, 3), st.sampled_from(DAMAGE))
def test_damaged_bodies_get_no_server_error(client, path, place, cut, damage):
    body, place = SOUND[path], place % len(SOUND[path])
    assert client.post(path, content=body[:place] + damage + body[place + cut :]).status_code in (200, 400)

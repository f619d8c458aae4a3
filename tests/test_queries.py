"""Search queries under the default pipeline. The ambiguous queries are model-written."""

import json

import pytest

import linkwright
from linkwright import Linker

# A name, and for each of its two meanings an entity that goes with it.
NAMESAKES = {
    "Marlow Falls": ("film", "Edda Quill", "novel", "Tobias Wrenfield"),
    "Solvane": ("company", "Pia Lindqvister", "band", "Rufus Okonjoh"),
    "Port Ellery": ("Maine", "Kettleby Island", "Tasmania", "Mount Orrowin"),
    "Jonah Verrick": ("footballer", "Harwick Rovers", "painter", "Delmont Gallery"),
    "Night Harbour": ("album", "Sela Varnum", "video game", "Brightmoor Studios"),
}
TEMPLATES = ("{}", "{} review", "where to find {}", "what is {} known for?")


def readings(linker, query, **options):
    return [{mention.entity.id for mention in reading.mentions} for reading in linker.interpret(query, **options)]


@pytest.fixture(scope="module")
def namesakes(tmp_path_factory):
    rows = []
    for name, (kind, friend, other_kind, other_friend) in NAMESAKES.items():
        for its_kind, its_friend in ((kind, friend), (other_kind, other_friend)):
            rows += [{"id": f"{name} ({its_kind})", "name": name, "related": its_friend}, {"name": its_friend}]
    return Linker(linkwright.build(rows, tmp_path_factory.mktemp("namesakes") / "kb").path)


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("name", NAMESAKES)
def test_an_ambiguous_query_keeps_each_reading(namesakes, name, template):
    expected = [{f"{name} ({kind})"} for kind in NAMESAKES[name][::2]]
    assert sorted(readings(namesakes, template.format(name.lower())), key=expected.index) == expected


@pytest.mark.parametrize("name", NAMESAKES)
def test_a_related_name_strikes_the_other_reading_out(namesakes, name):
    kind, friend = NAMESAKES[name][2:]
    assert readings(namesakes, f"{name} {friend}".lower()) == [{f"{name} ({kind})", friend}]


def test_total_recall(linker):
    films = ["Total Recall (1990 film)", "Total Recall (2012 film)"]
    assert sorted(map(sorted, readings(linker, "total recall movie"))) == [[film] for film in films]
    assert readings(linker, "total recall schwarzenegger") == [{films[0], "Arnold Schwarzenegger"}]


@pytest.mark.parametrize(
    ("query", "entity"),
    [
        ("arnold schwarzeneger age", "Arnold Schwarzenegger"),
        ("colin farerll age", "Colin Farrell"),
        ("michele obama book", "Michelle Obama"),
        ("barak obama", "Barack Obama"),
        ("colinfarrell age", "Colin Farrell"),
        ("mc donalds menu", "McDonald's"),
        ("zurich hotels", "Zürich"),
        ("mcdonalds menu", "McDonald's"),
        ("how tall is colin farrell?", "Colin Farrell"),
    ],
)
def test_a_slip_is_forgiven(linker, query, entity):
    assert readings(linker, query) == [{entity}]


@pytest.mark.parametrize("query", ["", "?!", "cheap flights", "how to boil an egg", "cats OR dogs"])
def test_a_query_that_names_nothing_has_no_reading(query):
    assert Linker().interpret(query) == []


def test_readings_are_bounded_and_the_best_comes_first(namesakes):
    found = namesakes.interpret(" and ".join([*NAMESAKES] * 15).lower())
    assert len(found) == 8
    assert found[0].score == max(reading.score for reading in found)


def test_json_agrees_with_the_objects(linker):
    queries = ["total recall movie", "", "espoo finland"]
    lines = linker.interpret_batch(queries).jsonl([b"{"] * 3).splitlines()
    for query, line in zip(queries, lines, strict=True):
        assert readings(linker, query) == [
            {mention["entity"]["id"] for mention in reading["mentions"]}
            for reading in json.loads(line)["interpretations"]
        ]

"""The default pipeline on the starter KB, with the generic model."""

import subprocess
import sys

import pytest

from linkwright import Linker


@pytest.fixture(scope="module")
def starter():
    return Linker()


def linked(linker, text, **options):
    return {mention.text: mention.entity and mention.entity.id for mention in linker.link(text, **options)}


@pytest.mark.parametrize(
    ("text", "name", "entity"),
    [
        ("Angela Merkel spoke first. Then they thanked Merkel.", "Merkel", "Angela Merkel"),
        ("Michelle Obama spoke first. Then they thanked Obama.", "Obama", "Michelle Obama"),
        ("Serena Williams won again, and the crowd cheered Serena.", "Serena", "Serena Williams"),
        ("The DOJ sued. The Department of Justice gave no reason.", "DOJ", "United States Department of Justice"),
        ("Shares of Microsoft Corp. fell on the news.", "Microsoft Corp.", "Microsoft"),
        ("They met Barack H. Obama at the airport.", "Barack H. Obama", "Barack Obama"),
        ("They met Chancellor Merkel at the airport.", "Merkel", "Angela Merkel"),
        ("Our shop is in Paris, TX and opens daily.", "Paris, TX", "Paris, Texas"),
        ("He grew up in Paris, Texas and left early.", "Paris", "Paris, Texas"),
        ("He grew up in Paris, Texas and left early.", "Texas", "Texas"),
        ("She flew to Sao Paulo on business.", "Sao Paulo", "São Paulo"),
        ("The school bought forty iPads last year.", "iPads", "IPad"),
        ("She flew to S&atilde;o Paulo on business.", "S&atilde;o Paulo", "São Paulo"),
        ("She lives in Los&nbsp;Angeles now.", "Los&nbsp;Angeles", "Los Angeles"),
        ("We read of Nokia&#39;s plans.", "Nokia", "Nokia"),
        ("She works for AT&amp;T now.", "AT&amp;T", "AT&T"),
        ("Back home in #LosAngeles at last", "LosAngeles", "Los Angeles"),
        ("MICROSOFT BUYS STAKE IN NOKIA", "NOKIA", "Nokia"),
        ("angela merkel flew to london today", "angela merkel", "Angela Merkel"),
        ("She left Tbilisi, the capital of Georgia, for Armenia.", "Georgia", "Georgia (country)"),
        ("She left Atlanta, the capital of Georgia, for Alabama.", "Georgia", "Georgia (U.S. state)"),
        ("He scored for the Chicago Bulls, where Jordan was the star of the NBA.", "Jordan", "Michael Jordan"),
        ("Refugees from Syria reached Amman in Jordan.", "Jordan", "Jordan"),
    ],
)
def test_a_name_is_found_in_its_many_forms(starter, text, name, entity):
    assert linked(starter, text).get(name) == entity


@pytest.mark.parametrize(
    "text",
    [
        "We met Dana Obamson at noon. Later Obamson left.",
        "He aims high.",
        "On 4 July 1999 it cost 300, and in May it cost more.",
        "Some turkey sandwiches were served.",
        "See https://example.org/Nokia/Paris or write to London@example.org now.",
        '<a href="Paris" title="London">a link</a> and [a page](Berlin/Nokia).',
        "Run this:\n```\nParis = London(Nokia)\n```\nor `Berlin` instead.",
    ],
)
def test_what_is_no_known_name_is_not_linked(starter, linker, text):
    assert linked(starter, text) == linked(linker, text) == {}


def test_a_surname_stays_with_its_unknown_owner(starter):
    assert linked(starter, "Our plumber is Peter Merkel. We paid Merkel in cash.") == {}


def test_unknown_names_are_clustered(starter):
    mentions = starter.link("We met Dana Obamson and Kim Quorble in London. Later we rang Obamson.", nil=True)
    assert [(mention.text, mention.nil_id) for mention in mentions] == [
        ("Dana Obamson", "NIL1"),
        ("Kim Quorble", "NIL2"),
        ("London", None),
        ("Obamson", "NIL1"),
    ]


def test_common_nouns_are_linked_only_on_request(linker):
    text = "In France we grew a cherry tomato from seed."
    assert linked(linker, text) == {"France": "France"}
    assert linked(linker, text, concepts=True)["cherry tomato"] == "Cherry tomato"


def test_explain_names_the_evidence_that_decided(starter):
    explanation = starter.explain("She left Atlanta, the capital of Georgia, for Alabama.")
    georgia = next(evidence for evidence in explanation.mentions if evidence.mention.text == "Georgia")
    state, *others = georgia.candidates
    assert "Georgia (country)" in [other.entity.id for other in others]
    assert state.score == georgia.mention.score
    assert dict(state.reasons)["related entities"] > 0
    assert {"Atlanta", "Georgia (U.S. state)"} in map(set, explanation.edges)


def test_the_starter_says_that_it_is_small():
    code = "from linkwright import Linker; Linker(); Linker()"
    (line,) = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stderr.splitlines()
    assert "starter" in line and "linkwright build" in line

"""The paper's 16 features, as `explain` shows them. A count of n is scaled to n / (n + 2)."""

import math
import re
from collections import Counter

import pytest
from nus_wiki import span, trained

import linkwright

ONE, TWO = 0.3333, 0.5


@pytest.fixture(scope="module")
def nus(tmp_path_factory):
    return linkwright.Linker(trained(tmp_path_factory.getbasetemp())[0], "nus")


@pytest.fixture
def feature(nus):
    def feature(name, text, mention):
        (explained,) = nus.explain(text, [span(text, mention)]).mentions
        return {candidate.entity.id: candidate.evidence[name] for candidate in explained.candidates}

    return feature


def victorias(film, canada, seychelles):
    return {"Victoria": film, "Victoria (Canada)": canada, "Victoria (Seychelles)": seychelles}


def mercuries(planet, label, singer):
    return {"Mercury (planet)": planet, "Mercury Records": label, "Freddie Mercury": singer}


def test_exact_equal_surface(feature):
    assert feature("Exact Equal Surface", "Victoria", "Victoria") == victorias(1, 0, 0)
    assert feature("Exact Equal Surface", "VICTORIA", "VICTORIA") == victorias(0, 0, 0)


def test_start_with_query(feature):
    assert feature("Start With Query", "Victoria", "Victoria") == victorias(0, 1, 1)
    assert feature("Start With Query", "Mercury", "Mercury") == mercuries(1, 1, 0)


def test_end_with_query(feature):
    assert feature("End With Query", "Mercury", "Mercury") == mercuries(0, 0, 1)
    assert feature("End With Query", "Victoria", "Victoria") == victorias(0, 0, 0)


def test_equal_word_num(feature):
    assert feature("Equal Word Num", "Texas Rangers", "Texas Rangers") == {"Texas Rangers": TWO}
    assert feature("Equal Word Num", "Texas rangers", "Texas rangers") == {"Texas Rangers": ONE}


def test_miss_word_num(feature):
    assert feature("Miss Word Num", "Victoria", "Victoria") == victorias(0, ONE, ONE)
    assert feature("Miss Word Num", "Texas rangers", "Texas rangers") == {"Texas Rangers": TWO}


def test_bag_of_words_is_the_cosine_of_tf_idf_over_the_whole_text(tmp_path):
    rows = {
        "Ajax (club)": "goal goal keeper league with Hector",
        "Ajax (hero)": "shield spear league with Hector",
        "Hector": "spear of Ajax (hero) and not Ajax (club)",
    }
    kb = linkwright.build([{"name": name, "description": text} for name, text in rows.items()], tmp_path / "kb").path
    gold = [linkwright.results.LabelledDocument("", "Ajax goal", (linkwright.results.Label(0, 4, "Ajax (club)"),))] * 9
    linkwright.train(kb, "nus", gold=gold)
    texts = {name: Counter(re.findall(r"\w+", f"{name} {text}")) for name, text in rows.items()}

    def unit(counts):
        vector = {w: n * math.log(4 / max(sum(w in text for text in texts.values()), 1)) for w, n in counts.items()}
        return {word: weight / math.hypot(*vector.values()) for word, weight in vector.items()}

    text = "Ajax goal goal league Spear"
    (explained,) = linkwright.Linker(kb, "nus").explain(text, [(0, 4)]).mentions
    assert len(explained.candidates) == 2
    for candidate in explained.candidates:
        entity = unit(texts[candidate.entity.id])
        cosine = sum(weight * entity.get(word, 0) for word, weight in unit(Counter(text.split())).items())
        assert candidate.evidence["Bag of Words"] == pytest.approx(cosine, abs=1e-4)


def test_similarity_rank(feature):
    assert feature("Similarity Rank", "Mercury: vinyl, chart, album, piano", "Mercury") == mercuries(ONE, 1, 0.5)


def test_all_words_in_text(feature):
    assert feature("All Words in Text", "A planet with records: Mercury", "Mercury") == mercuries(1, 0, 0)


def test_word_category_pair(feature):
    """Its value is what the ranker has learnt of the pairs."""
    sky = feature("Word Category Pair", "Mercury: orbit, crater, telescope", "Mercury")
    music = feature("Word Category Pair", "Mercury: album, vinyl, chart", "Mercury")
    assert sky["Mercury (planet)"] > music["Mercury (planet)"]
    assert music["Mercury Records"] > sky["Mercury Records"]
    assert feature("Word Category Pair", "orbit of Best Buy", "Best Buy") == {"Best Buy": 0}


def test_ne_number_match(feature):
    without, near = (feature("NE Number Match", f"We saw Rangers at {at}", "Rangers") for at in ("ibrox", "Ibrox"))
    assert near["Rangers (Glasgow)"] > without["Rangers (Glasgow)"]
    assert near["Texas Rangers"] == without["Texas Rangers"]


def test_ne_type(feature):
    assert feature("NE Type", "Victoria", "Victoria") == victorias(0, 1, 1)


def test_country_in_text_match(feature):
    assert feature("Country in Text Match", "Victoria, in Canada or Peru", "Victoria") == victorias(0, ONE, 0)


def test_country_in_text_miss(feature):
    text = "Victoria, in Canada or Peru but not chad or New Mexico"
    assert feature("Country in Text Miss", text, "Victoria") == victorias(TWO, ONE, TWO)


def test_country_in_title_match(feature):
    assert feature("Country in Title Match", "From Seychelles to Victoria", "Victoria") == victorias(0, 0, ONE)


def test_country_in_title_miss(feature):
    assert feature("Country in Title Miss", "From Seychelles to Victoria", "Victoria") == victorias(0, ONE, 0)


def test_city_in_title_match(feature):
    found = feature("City in Title Match", "In Glasgow we saw Rangers", "Rangers")
    assert found == {"Rangers (Glasgow)": ONE, "Texas Rangers": 0}

import bz2
import random

import orjson
import pyarrow as pa
import pytest
from environment import shared

from linkwright.sources.describing import types_from_descriptions
from linkwright.sources.shortening import shorten


def column(*texts):
    return pa.array(texts, pa.string())


@pytest.mark.parametrize(
    ("title", "description", "expected"),
    [
        ("Ann Lee", "Ann Lee is a Canadian film director from Ottawa.", "person"),
        ("Ann Lee", "Ann Lee (born 4 May 1970) is a mountain unicyclist.", "person"),
        ("Ann Lee", "Ann Lee (1801–1870) was a lacemaker.", "person"),
        ("The Thaw", "The Thaw (1953–1964) was a lull.", None),
        ("Oslo", "Capital of Norway", "place"),
        ("Bergen", "Bergen is one of the oldest cities in Norway.", "place"),
        ("Ulm", "Ulm ist eine Stadt an der Donau.", "place"),
        ("KXYZ", "KXYZ is a radio station in Texas.", "organisation"),
        ("Heat", "Heat is a 1995 crime film directed by a man.", "work"),
        ("Cup", "The Cup was the first edition of a tournament.", "event"),
        ("Sloop", "A sloop is a type of river boat.", "other"),
        ("Mercury (planet)", None, "place"),
        ("Mercury", "", None),
    ],
)
def test_types(title, description, expected):
    titles, descriptions = column("A", title, "B (band)"), column("A is a", description, None)
    assert types_from_descriptions(titles, descriptions).to_pylist() == [None, expected, "organisation"]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Oslo (once (long ago) Christiania) is a city.[1] It is old.", "Oslo is a city."),
        (
            "Dr. J. Lee of Acme Inc. lives in the U.S. since 1990. He is old.",
            "Dr. J. Lee of Acme Inc. lives in the U.S. since 1990.",
        ),
        (" A  town\nin the UK. More", "A town in the UK."),
        ("東京（とうきょう）は都市である。大きい。", "東京は都市である。"),
        ("A town in the U.S. It is old.", "A town in the U.S."),
        ("A smile :( stays", "A smile :( stays"),
        ("word, " * 40, "word, " * 22 + "word…"),
        ("語" * 200, "語" * 139 + "…"),
        ("a" * 140, "a" * 140),
        ("", ""),
        (None, None),
    ],
)
def test_shorten(description, expected):
    assert shorten(column("x", description, "y")[1:]).to_pylist() == [expected, "y"]


def test_no_text_breaks_either():
    choice = random.Random(1)
    pieces = [*"()[]（）。.,; \n語é😀Aa1", " is ", "city", ". A", "a" * 30]
    texts = column(*("".join(choice.choices(pieces, k=choice.randrange(120))) for _ in range(5000)))
    short = shorten(texts)
    short.validate(full=True)
    assert max(map(len, short.to_pylist())) <= 140
    assert set(types_from_descriptions(texts, texts).to_pylist()) == {None, "place"}
    assert len(shorten(column())) == len(types_from_descriptions(column(), column())) == 0


def test_most_real_descriptions_give_a_type():
    with bz2.open(shared("data/enwiki-sample/descriptions.jsonl.bz2")) as lines:
        rows = [orjson.loads(next(lines)) for _ in range(20_000)]
    types = types_from_descriptions(*(column(*(row[key] for row in rows)) for key in ("name", "description")))
    assert types.null_count < 0.3 * len(rows)

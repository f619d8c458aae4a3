"""A model-written wiki whose namesakes are linked about equally often, so that only the context tells them apart."""

from functools import cache
from random import Random

from fixture_wiki import write_dump

import linkwright

# Title: the name in links, the opening, a category and the words of its subject.
SUBJECTS = {
    "Mercury (planet)": ("Mercury", "a planet", "Planets", "orbit crater sun telescope probe gravity"),
    "Mercury Records": ("Mercury", "a record company", "Labels", "album singer vinyl chart studio contract"),
    "Freddie Mercury": ("Mercury", "a British singer", "Singers", "piano concert voice stage moustache anthem"),
    "Victoria (Canada)": ("Victoria", "a city in Canada", "Ports", "harbour ferry island whale garden rain"),
    "Victoria (Seychelles)": ("Victoria", "a city in Seychelles", "Capitals", "tuna vanilla coconut lagoon tortoise"),
    "Victoria": ("Victoria", "a film", "Films", "camera actor scene director cinema script"),
    "Rangers (Glasgow)": ("Rangers", "a football club near Ibrox", "Clubs", "goal striker league derby pitch keeper"),
    "Texas Rangers": ("Rangers", "a baseball team in Arlington", "Teams", "inning pitcher bat homer dugout glove"),
}
OTHERS = {
    "Israeli Air Force": "The '''Israeli Air Force''' is an air force.",
    "Indian Air Force": "The '''Indian Air Force''' is an air force.",
    "Department of Justice": "The '''Department of Justice''' is a government agency.",
    "Best Buy": "'''Best Buy''' is a company.",
    "Mercury Theatre": "A '''playhouse''' in a town.",
    "Jaguar Cars": "A '''maker''' of saloons and engines.",
    "Panthera onca": "A '''cat''' of the jungle.",
    "Jaguar": "It may be:\n* [[Jaguar Cars]]\n* [[Panthera onca]]\n{{disambig}}",
}
REDIRECTS = {"IAF": "Indian Air Force", "Farrokh Bulsara": "Freddie Mercury"}


def pages():
    random, written = Random(1), dict(OTHERS)
    for title, (name, opening, category, words) in SUBJECTS.items():
        written[title] = f"'''{name}''' is {opening}.\n\nIt is known for the {words}.\n[[Category:{category}]]"
        for number in range(40):
            one, two, three = random.sample(words.split(), 3)
            link = f"[[{title}|{name}]]" if number % 4 else f"[[{title}]]"
            written[f"Note {len(written)}"] = f"We saw the {one} and the {two} of {link}, and then the {three}."
    return written


@cache
def trained(base):
    """The KB's folder, and what training reported."""
    kb = linkwright.build(write_dump(base / "nus.xml", pages(), REDIRECTS), base / "nus-kb", train=False).path
    return kb, linkwright.train(kb, "nus")


def span(text, name):
    return text.rindex(name), text.rindex(name) + len(name)

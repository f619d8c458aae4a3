"""Precision and recall on support tickets, against a generated product catalogue.

The tickets and the entities that they name are model-written (see catalogue_data/). A seeded generator buries those
entities among near-duplicates. Tune on the "dev" half only; the "test" half shares its entities but not its sentences.

    python benchmarks/product_catalogue.py [--errors dev] [--keep FOLDER]
"""

import argparse
import csv
import random
import re
import string
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import linkwright
from linkwright.results import Label, LabelledDocument, Mention

DATA = Path(__file__).parent / "catalogue_data"
ROWS = 20_000
COMPANIES = 600
MARK = re.compile(r"\[(?P<name>[^]|]+)(?:\|(?P<id>[^]]+))?\]|\{(?P<absent>[^}]+)\}")
CODE = re.compile(r"([A-Z]+)-(\d+)[A-Z]*")

OPENINGS = "Al Bel Bren Cal Cor Dal Dun El Fen Gal Hal Jor Kel Kor Lum Mar Nor Or Pel Quin Ros Sel Tes Val Vol Wes"
ENDINGS = "ara beck dex dina dor ford gate ion lex mont nova rik sen tek ton tra vex via wick worth"
TRADES = "Systems Audio Appliances Imaging Power Tools Lighting Logistics Electronics Industries Trading Medical"
LEGAL_FORMS = ("Inc.", "Ltd", "LLC", "GmbH", "plc", "Corporation", "Co., Ltd.", "AG", "S.A.")
KINDS = (
    "router, switch, modem, access point, headset, speaker, microphone, dishwasher, kettle, freezer, oven, "
    "coffee machine, laser printer, scanner, toner cartridge, power supply, battery, drill, sander, desk lamp, "
    "monitor, keyboard, webcam, projector, vacuum cleaner, heater, docking station, barcode reader"
)
QUALITIES = "Compact Wireless Portable Professional Quiet Heavy-duty Budget Refurbished Smart Slim"
FEATURES = ("a two-year warranty", "a wall mount", "USB-C", "a steel housing", "a display", "a timer", "an eco mode")
EDITIONS = ("", " Pro", " Mini", " Plus", " Max")
# Names of products that no ticket means, though many tickets use the words.
WORDS = (
    "Account Air Anchor Arc Basket Beacon Bench Bolt Box Bridge Canvas Carbon Charge Circle Claim Click Cloud Core "
    "Cycle Dash Drive Drum Echo Edge Element Engineer Field Flow Focus Forge Form Frame Front Glass Guard Horizon Ice "
    "Impact Jet Label Light Line Link Loop Match Meter Motion Nest Note Office Orbit Order Page Paper Peak Pilot Pixel "
    "Point Prime Quote Rain Range Record Ring Salt Scout Screen Shelf Shift Signal Slate Solid Speed Spin Station "
    "Steam Stock Stone Stream Stripe Switch Ticket Total Trace Train Trust Vault Wave Window"
)

Row = dict[str, str]


def squashed(name: str) -> str:
    return re.sub(r"\W", "", name).casefold()


def names_of(row: Row) -> list[str]:
    return [row["name"], *filter(None, row["aliases"].split("|"))]


def named_entities() -> list[Row]:
    with (DATA / "entities.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=";"))


def read_tickets(entities: list[Row]) -> list[LabelledDocument]:
    """A label without an entity is a name that the catalogue must lack."""
    owners = defaultdict(set)
    for row in entities:
        for name in names_of(row):
            owners[squashed(name)].add(row["id"])
    ids = {row["id"] for row in entities}
    tickets = []
    for number, line in enumerate((DATA / "tickets.txt").read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("#"):
            continue
        text, labels, position = "", [], 0
        for mark in MARK.finditer(line):
            name = mark["name"] or mark["absent"]
            meant = ids & {mark["id"]} if mark["id"] else owners[squashed(name)]
            if len(meant) != (0 if mark["absent"] else 1):
                raise ValueError(f"tickets.txt, line {number}: {mark[0]} fits {len(meant)} entities")
            text += line[position : mark.start()]
            labels.append(Label(len(text), len(text) + len(name), next(iter(meant), None)))
            text, position = text + name, mark.end()
        tickets.append(LabelledDocument(f"line {number}", text + line[position:], tuple(labels)))
    return tickets


def new_row(name: str, alias: str, kind: str, description: str, related: str = "") -> Row:
    return {"name": name, "aliases": alias, "type": kind, "description": description, "related": related}


def described(kind: str, rng: random.Random) -> str:
    return f"{rng.choice(QUALITIES.split())} {kind} with {rng.choice(FEATURES)}"


def family(maker: Row, letters: str, number: int, kind: str, rng: random.Random) -> Iterator[Row]:
    """Models whose codes differ by a digit or a letter."""
    brand = maker["name"].split()[0]
    for model in (number, number + 1, number + 5, number + 10, number + 20, number + 50, number * 10):
        for suffix in ("", *rng.sample(("S", "X", "E", "W", "R", "DN"), rng.randrange(3))):
            code = f"{letters}-{model}{suffix}"
            yield new_row(f"{brand} {code}", code, "product", described(kind, rng), maker["name"])


def other_rows(entities: list[Row], rng: random.Random) -> Iterator[Row]:
    """Companies, siblings of the tickets' products, products named by common words, then families without end."""
    by_id = {row["id"]: row for row in entities}
    brands = ["".join(parts) for parts in product(OPENINGS.split(), ENDINGS.split())]
    makers = []
    for brand, trade in rng.sample(list(product(brands, TRADES.split())), COMPANIES):
        name = f"{brand} {trade} {rng.choice(LEGAL_FORMS)}"
        makers.append(new_row(name, "", "organisation", f"Supplier in the {trade.lower()} trade"))
    yield from makers
    for row in entities:
        if code := CODE.fullmatch(row["aliases"]):
            maker = by_id[row["related"].split("|")[0]]
            kind = re.split(" with | for ", row["description"])[0].lower()
            yield from family(maker, code[1], int(code[2]), kind, rng)
    kinds = KINDS.split(", ")
    for word in WORDS.split():
        maker, kind = rng.choice(makers), rng.choice(kinds)
        for edition in EDITIONS[: rng.randint(1, len(EDITIONS))]:
            yield new_row(word + edition, "", "product", described(kind, rng), maker["name"])
    while True:
        letters = "".join(rng.choices(string.ascii_uppercase, k=rng.choice((2, 2, 3))))
        number = rng.randint(1, 9) * rng.choice((10, 100, 100, 1000))
        yield from family(rng.choice(makers), letters, number, rng.choice(kinds), rng)


def catalogue(entities: list[Row], tickets: list[LabelledDocument], seed: int) -> list[Row]:
    rng = random.Random(seed)
    # A new namesake of what a ticket names would make its label wrong.
    reserved = {squashed(name) for row in entities for name in names_of(row)}
    reserved |= {squashed(ticket.text[start:end]) for ticket in tickets for start, end, _ in ticket.labels}
    rows = {row["name"] + row["id"]: row for row in entities}
    others = other_rows(entities, rng)
    while len(rows) < ROWS:
        row = next(others)
        if reserved.isdisjoint(map(squashed, names_of(row))):
            rows.setdefault(row["name"], {"id": f"{len(rows):06}"} | row)
    return rng.sample(list(rows.values()), ROWS)


def finds(mention: Mention, label: Label) -> bool:
    """Overlap is enough, so that the full stop of "Corp." decides nothing."""
    overlaps = mention.start < label.end and label.start < mention.end
    return overlaps and mention.entity is not None and mention.entity.id == label.entity


def report(half: str, tickets: Sequence[LabelledDocument], linker: "linkwright.Linker", show_errors: bool) -> None:
    right = exact = answers = gold = given_right = given = 0
    errors = []
    for ticket in tickets:
        missed = [label for label in ticket.labels if label.entity]
        gold += len(missed)
        for mention in linker.link(ticket.text):
            answers += 1
            if label := next((label for label in missed if finds(mention, label)), None):
                missed.remove(label)
                right += 1
                exact += (mention.start, mention.end) == (label.start, label.end)
            else:
                errors.append(f"{ticket.id}: wrong {mention.text!r} -> {mention.entity and mention.entity.title}")
        errors += [f"{ticket.id}: missed {ticket.text[start:end]!r} -> {entity}" for start, end, entity in missed]
        spans = [(label.start, label.end) for label in ticket.labels]
        for label, mention in zip(ticket.labels, linker.link(ticket.text, spans=spans), strict=True):
            answer = mention.entity.id if mention.entity else None
            given += 1
            given_right += answer == label.entity
            if answer != label.entity:
                errors.append(f"{ticket.id}: given {mention.text!r} -> {answer}, not {label.entity}")
    print(
        f"{half}: {len(tickets)} tickets, {gold} mentions; precision {right / max(answers, 1):.3f}, "
        f"recall {right / gold:.3f} ({exact} of {right} with the exact span); "
        f"accuracy on {given} given spans {given_right / given:.3f}"
    )
    if show_errors:
        print(*errors, sep="\n")


def write_table(rows: list[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pipeline", default="default")
    parser.add_argument("--errors", choices=("dev", "test"), help="list this half's mistakes")
    parser.add_argument("--keep", type=Path, help="leave the catalogue and its KB in this folder")
    options = parser.parse_args()
    entities = named_entities()
    tickets = read_tickets(entities)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        write_table(catalogue(entities, tickets, options.seed), folder / "catalogue.csv")
        started = time.process_time()
        linkwright.build([folder / "catalogue.csv"], out=folder / "kb")
        print(f"built {ROWS:,} rows in {time.process_time() - started:.1f} CPU s")
        linker = linkwright.Linker(folder / "kb", pipeline=options.pipeline)
        for half, part in (("dev", tickets[::2]), ("test", tickets[1::2])):
            report(half, part, linker, show_errors=options.errors == half)


if __name__ == "__main__":
    main()

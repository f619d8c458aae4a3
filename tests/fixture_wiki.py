"""A small model-written wiki: each page is a sentence, and the notes give its names their counts."""

from xml.sax.saxutils import escape, quoteattr

PAGES = {
    "Nokia": "'''Nokia''' is a Finnish company based in [[Espoo]], [[Finland]]. It made [[Symbian]] phones.",
    "Nokia, Finland": "'''Nokia''' is a town in [[Finland]], near [[Tampere]].",
    "Espoo": "'''Espoo''' is a city in [[Finland]], and the home of [[Nokia]].",
    "Tampere": "'''Tampere''' is a city in [[Finland]], beside the town of [[Nokia, Finland|Nokia]].",
    "Finland": "'''Finland''' is a country in northern Europe. Its cities include [[Espoo]] and [[Tampere]].",
    "Nokia E72": "The '''Nokia E72''' is a smartphone that runs [[Symbian]] with [[S60 (software platform)|S60]].",
    "E72": "The '''E72''' is a road in [[France]].",
    "Symbian": "'''Symbian''' is an operating system used by [[Nokia]] with [[S60 (software platform)|Series 60]].",
    "S60 (software platform)": "'''S60''' is a software platform for [[Symbian]] phones.",
    "BMW 3 Series": "The '''BMW 3 Series''' is a car.",
    "Paris": "'''Paris''' is a city and the capital of [[France]], on the [[Seine]], with the [[Louvre]].",
    "Paris, Texas": "'''Paris''' is a city in [[Texas]], northeast of [[Dallas]], among cattle ranches.",
    "Paris Hilton": "'''Paris Hilton''' is an American actress and heiress.",
    "France": "'''France''' is a country in Europe. Its capital is [[Paris]].",
    "Seine": "The '''Seine''' is a river in [[France]] that flows through [[Paris]].",
    "Louvre": "The '''Louvre''' is a museum in [[Paris]], [[France]].",
    "Texas": "'''Texas''' is a state of the [[United States]]. Its cities include [[Dallas]].",
    "Dallas": "'''Dallas''' is a city in [[Texas]]. A road leads to [[Paris, Texas|Paris]].",
    "United States": "The '''United States''' is a country in North America.",
    "Zürich": "'''Zürich''' is a city in Switzerland.",
    "Barack Obama": "'''Barack Obama''' is an American politician and a president of the [[United States]].",
    "Michelle Obama": "'''Michelle Obama''' is an American lawyer, married to [[Barack Obama]].",
    "Family of Barack Obama": "The family of [[Barack Obama]] includes [[Michelle Obama]].",
    "Family tree": "A '''family tree''' is a chart of relatives.",
    "Dana": "'''Dana''' is an Irish singer.",
    "Tomato": "The '''tomato''' is a fruit grown from [[seed]].",
    "Tomato (musician)": "'''Tomato''' is an American musician.",
    "Cherry tomato": "A '''cherry tomato''' is a small [[tomato]] grown from [[seed]].",
    "Seed": "A '''seed''' is the part of a plant from which a [[tomato]] grows.",
    "Total Recall (1990 film)": "'''Total Recall''' is a 1990 film starring [[Arnold Schwarzenegger]].",
    "Total Recall (2012 film)": "'''Total Recall''' is a 2012 film starring [[Colin Farrell]].",
    "Arnold Schwarzenegger": "'''Arnold Schwarzenegger''' is an actor in [[Total Recall (1990 film)|Total Recall]].",
    "Colin Farrell": "'''Colin Farrell''' is an actor in [[Total Recall (2012 film)|Total Recall]].",
    "International Olympic Committee": "The '''International Olympic Committee''' is a sports organisation.",
    "Indian Oil Corporation": "'''Indian Oil Corporation''' is an oil company.",
    "First Citizens BancShares": "'''First Citizens BancShares''' is a bank company in the [[United States]].",
    "McDonald's": "'''McDonald's''' is a fast food company in the [[United States]].",
    "Apple Inc.": "'''Apple Inc.''' is a company that makes the [[IPad|iPad]].",
    "Apple": "An '''apple''' is a fruit grown from [[seed]].",
    "IPad": "The '''iPad''' is a tablet computer made by [[Apple Inc.|Apple]].",
    "AIMS": "'''AIMS''' is a research institute.",
    "New York City": "'''New York City''' is a city in the [[United States]].",
    "The New York Times": "'''The New York Times''' is a newspaper company in [[New York City|New York]].",
    "Paris (disambiguation)": "'''Paris''' may be:\n* [[Paris]]\n* [[Paris, Texas]]\n* [[Paris Hilton]]\n{{disambig}}",
}
REDIRECTS = {
    "USA": "United States",
    "Obama": "Barack Obama",
    "Schwarzenegger": "Arnold Schwarzenegger",
    "Obama family": "Family of Barack Obama",
    "Series 60": "S60 (software platform)",
    "3 Series": "BMW 3 Series",
    "IOC": "Indian Oil Corporation",
    "Nokia Corporation": "Nokia",
    "New York": "New York City",
    "New York Times": "The New York Times",
}
_RARE = ("Nokia, Finland", "Paris, Texas", "Tomato (musician)", "Paris (disambiguation)", "E72", "AIMS", "Dana")
_COMMON_NOUNS = ("Tomato", "Cherry tomato", "Seed", "Apple", "Family tree")
_NOTES = 12


def _notes():
    """Pages that link each entity under its usual name."""
    links = [
        f"[[{title}|{title.lower() if title in _COMMON_NOUNS else title.split(' (')[0]}]]"
        for title in PAGES
        if title not in _RARE
    ]
    links += ["[[Barack Obama|Obama]]", "[[Apple Inc.|Apple]]", "[[Arnold Schwarzenegger|Schwarzenegger]]"]
    text = "\n\n".join(f"We wrote about {link} at some length, giving plenty of plain detail." for link in links)
    return {f"Note {number}": text for number in range(_NOTES)}


def dump_text(pages, redirects=None):
    entries = [(title, text, "") for title, text in pages.items()]
    entries += [
        (title, f"#REDIRECT [[{target}]]", f"<redirect title={quoteattr(target)} />")
        for title, target in (redirects or {}).items()
    ]
    body = "".join(
        f"<page>\n<title>{escape(title)}</title>\n<ns>0</ns>\n<id>{number}</id>\n{redirect}\n"
        f"<revision><id>{number}</id><text>{escape(text)}</text></revision>\n</page>\n"
        for number, (title, text, redirect) in enumerate(entries, 1)
    )
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n'
        "<siteinfo><sitename>Fixture</sitename><dbname>fixturewiki</dbname>"
        "<base>https://wiki.example/wiki/Main_Page</base><case>first-letter</case></siteinfo>\n"
        f"{body}</mediawiki>\n"
    )


def write_dump(path, pages=None, redirects=None):
    """The fixture wiki, or the given pages."""
    whole = dump_text(PAGES | _notes(), REDIRECTS) if pages is None else dump_text(pages, redirects)
    path.write_text(whole, "utf-8")
    return path

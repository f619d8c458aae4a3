"""An item's type from its own statements, since following "subclass of" would take a second pass over the dump."""

from collections.abc import Container, Iterable

_CLASSES = {
    "person": {"Q5": "human"},
    "organisation": {
        "Q43229": "organization",
        "Q4830453": "business",
        "Q783794": "company",
        "Q891723": "public company",
        "Q6881511": "enterprise",
        "Q163740": "nonprofit organization",
        "Q484652": "international organization",
        "Q327333": "government agency",
        "Q7278": "political party",
        "Q3918": "university",
        "Q3914": "school",
        "Q31855": "research institute",
        "Q215380": "musical group",
        "Q476028": "association football club",
        "Q12973014": "sports team",
        "Q46970": "airline",
    },
    "place": {
        "Q6256": "country",
        "Q3624078": "sovereign state",
        "Q3024240": "historical country",
        "Q5107": "continent",
        "Q35657": "U.S. state",
        "Q486972": "human settlement",
        "Q515": "city",
        "Q1549591": "big city",
        "Q3957": "town",
        "Q532": "village",
        "Q4022": "river",
        "Q23397": "lake",
        "Q8502": "mountain",
        "Q23442": "island",
    },
    "work": {
        "Q11424": "film",
        "Q5398426": "television series",
        "Q482994": "album",
        "Q134556": "single",
        "Q7366": "song",
        "Q571": "book",
        "Q7725634": "literary work",
        "Q47461344": "written work",
        "Q3305213": "painting",
        "Q7889": "video game",
        "Q7397": "software",
    },
    "event": {
        "Q1656682": "event",
        "Q198": "war",
        "Q178561": "battle",
        "Q40231": "election",
        "Q27020041": "sports season",
        "Q7944": "earthquake",
    },
}
_TYPE_OF_CLASS = {item: kind for kind, classes in _CLASSES.items() for item in classes}
# For the long tail of classes. In order, because an organisation or an event may have coordinates too.
_TYPE_OF_PROPERTY = {
    "P1082": "place",  # population
    "P159": "organisation",  # headquarters location
    "P1454": "organisation",  # legal form
    "P577": "work",  # publication date
    "P50": "work",  # author
    "P57": "work",  # director
    "P585": "event",  # point in time
    "P710": "event",  # participant
    "P625": "place",  # coordinate location
}
# Pages that keep a wiki in order, and name nothing in the world.
WIKI_HOUSEKEEPING = {
    "Q4167410": "disambiguation page",
    "Q22808320": "human name disambiguation page",
    "Q4167836": "category",
    "Q15647814": "administration category",
    "Q11266439": "template",
    "Q15184295": "module",
    "Q4663903": "portal",
    "Q14204246": "project page",
}
SCHOLARLY_ARTICLE = "Q13442814"


def item_type(classes: Iterable[str], properties: Container[str]) -> str | None:
    by_class = (_TYPE_OF_CLASS[item] for item in classes if item in _TYPE_OF_CLASS)
    by_property = (kind for key, kind in _TYPE_OF_PROPERTY.items() if key in properties)
    return next(by_class, None) or next(by_property, None)

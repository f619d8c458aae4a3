"""What sources say, as plain values."""

from linkwright.sources.detect import open_sources
from linkwright.sources.records import Fact, ReadOptions


def read_records(sources, **options):
    return [chunk.parse() for source in open_sources(sources, ReadOptions(**options)) for chunk in source.chunks()]


def read_facts(sources, **options):
    """Each subject's values, by the lower-case name of the fact."""
    subjects = {}
    for records in read_records(sources, **options):
        for row in records.facts.to_pylist() if records.facts else ():
            subjects.setdefault(row["subject"], {}).setdefault(Fact(row["fact"]).name.lower(), []).append(row["value"])
    return subjects

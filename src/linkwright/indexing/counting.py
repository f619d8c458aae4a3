"""Step 5: read the pages once with the table of names, and turn the counts into probabilities."""

from pathlib import Path

import numpy as np

from linkwright.arrays import ranges
from linkwright.indexing.columns import PAGE_COLUMNS, pages_in
from linkwright.indexing.entities import ROWS
from linkwright.indexing.names import NAMES, SENSES
from linkwright.indexing.occurrences import Scan, add_sightings, scan
from linkwright.indexing.pseudo_counts import add_pseudo_counts
from linkwright.indexing.vocabulary import COMMON_WORDS
from linkwright.indexing.workspace import BATCH_ROWS, Workspace, parts_in, read_arrays, read_table, write_arrays
from linkwright.kb import schema
from linkwright.kb.files import array_path, arrays_so_far, save_array
from linkwright.kernels import Array
from linkwright.results import TYPES

STEP = "Counting mentions"
COUNTED = "counted"  # in the scratch folder
_CONTEXT_SMOOTHING = 10.0
# An entity that was never detected is taken to be right about one time in ten.
_MENTION_PRIOR, _MENTION_PRIOR_WEIGHT = 0.1, 1.0


def count_mentions(work: Workspace) -> None:
    entities, weights, typed = read_arrays(work.scratch(ROWS))
    kb = arrays_so_far(work.kb)._replace(
        name_slots=np.fromfile(array_path(work.kb, "name_slots"), np.uint64),  # unlike a mapped file, on huge pages
        names=np.fromfile(work.scratch(NAMES), schema.NAME),
        senses=np.fromfile(work.scratch(SENSES), schema.SENSE),
    )
    np.add.at(entities["links"], kb.senses["entity"], kb.senses["links"])
    link_counts = entities["links"].copy()
    work.counts["links"] = int(link_counts.sum())

    def scan_part(part: Path) -> Scan:
        scanned = scan(kb, pages_in(read_table(part, PAGE_COLUMNS), kb), link_counts)
        write_arrays(work.scratch(f"links/{part.stem}"), scanned.links)
        write_arrays(work.scratch(f"words/{part.stem}"), scanned.words)
        return scanned

    detections = np.zeros(len(kb.names), np.int64)
    prose_links = np.zeros((len(entities), 2), np.int32)  # with a capital, and without
    beside = np.zeros((2, COMMON_WORDS, len(TYPES)))
    word_counts = np.zeros(COMMON_WORDS)
    for scanned in work.each(STEP, scan_part, parts_in(work.pages)[1:]):
        add_sightings(kb.names, detections, scanned.sightings, 1)
        np.add.at(prose_links.reshape(-1), 2 * scanned.prose_entities + scanned.prose_lower, np.int32(1))
        for side, words in enumerate((scanned.words_before, scanned.words_after)):
            cells = words.astype(np.int64) * len(TYPES) + entities["type"][scanned.prose_entities]
            beside[side] += np.bincount(cells[~scanned.prose_lower], minlength=beside[side].size).reshape(
                -1, len(TYPES)
            )
        word_counts += scanned.word_counts
    work.counts["prose_words"] = int(word_counts.sum())
    entities["mention_probability"] = _mention_probabilities(kb, detections, len(entities))
    add_pseudo_counts(work, kb._replace(entities=entities), weights)
    save_array(work.kb, "contexts", _contexts(beside, word_counts))
    save_array(work.kb, "names", kb.names)
    save_array(work.kb, "senses", kb.senses)
    write_arrays(work.scratch(COUNTED), (entities, prose_links, typed))


def _mention_probabilities(kb: schema.Arrays, detections: Array, entities: int) -> Array:
    """Of the mentions that the Seznam detector finds with an entity as a candidate, the share that link to it."""
    right, found = np.zeros(entities), np.zeros(entities)
    for start in range(0, len(kb.names), 8 * BATCH_ROWS):
        names = kb.names[start : start + 8 * BATCH_ROWS]
        senses = kb.senses.take(ranges(names["senses"].astype(np.int64), names["sense_count"]))
        its_detections = np.repeat(detections[start : start + len(names)], names["sense_count"])
        labelled = senses["sources"] & schema.BY_LABEL != 0
        linked = (senses["links"] - senses["lower"])[labelled]
        right += np.bincount(senses["entity"][labelled], linked, entities)
        found += np.bincount(senses["entity"][labelled], np.maximum(its_detections[labelled], linked), entities)
    probabilities: Array = (right + _MENTION_PRIOR * _MENTION_PRIOR_WEIGHT) / (found + _MENTION_PRIOR_WEIGHT)
    return probabilities


def _contexts(beside: Array, word_counts: Array) -> Array:
    contexts = np.zeros(COMMON_WORDS if beside.any() else 1, schema.CONTEXT)
    for side, counts in zip(("before", "after"), beside, strict=True) if beside.any() else ():
        prior = (counts.sum(axis=0) + 1) / (counts.sum() + len(TYPES))
        links, rate = counts.sum(axis=1, keepdims=True), (counts.sum() + 1) / (word_counts.sum() + 1)
        contexts[side][:, :-1] = np.log((counts + _CONTEXT_SMOOTHING * prior) / (links + _CONTEXT_SMOOTHING) / prior)
        contexts[side][:, -1] = np.log((links[:, 0] + 1) / (word_counts * rate + 1))
        contexts[side][0] = 0
    return contexts

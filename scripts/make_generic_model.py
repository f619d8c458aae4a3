"""Makes the generic model from a Wikipedia KB: python scripts/make_generic_model.py KB

It serves KBs with too few links to learn from, so half of its examples see the KB as bare as a table is.
"""

import sys
from pathlib import Path

import numpy as np

from linkwright.arrays import ranges
from linkwright.kb import schema, store
from linkwright.kb.files import save_arrays
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.learning.default import SCHEDULE, examples_from, held_out
from linkwright.learning.examples import joined
from linkwright.learning.fitting import fit
from linkwright.learning.leave_out import close_gaps
from linkwright.stages.scoring import GENERIC

_KEPT = {"neighbours": 5, "telling_words": 10}  # about what a row's `related` and description give


def strip_to_a_table(view: KnowledgeBase, random: np.random.Generator) -> None:
    kb = view.arrays
    kb.contexts[:] = np.zeros((), schema.CONTEXT)
    starts = kb.entities["lists"] + kb.entities["title_words"] + kb.entities["bracket_words"]
    for column, most in _KEPT.items():
        lengths = kb.entities[column].astype(np.int64)
        places = ranges(starts, lengths)
        # People list an entity's closest ties, not any that it has.
        items = kb.lists[places].astype(np.int64)
        closeness = (items & schema.COUNT_MASK) + 4 * (items & schema.OWN_PAGE > 0) + random.random(len(places))
        order = np.argsort(np.repeat(np.arange(len(lengths)), lengths) * 32 - closeness)
        kept = np.zeros(len(places), np.bool_)
        kept[order] = places - np.repeat(starts, lengths) < most
        count = int(column == "telling_words")
        rows = kb.lists[places] >> schema.ITEM_SHIFT << schema.ITEM_SHIFT
        kb.lists[places] = rows | np.uint32(schema.OWN_PAGE | count) * kept
        starts = starts + lengths
    close_gaps(kb, np.arange(len(kb.entities)))
    kb.entities["type"][random.random(len(kb.entities)) < 0.2] = schema.OTHER


def main(folder: str) -> None:
    parts = []
    for seed in (2, 3):
        sample = held_out(store.current_generation(Path(folder)), seed)
        if sample is None:
            sys.exit(f"{folder} has no pages to learn from")
        if parts:
            strip_to_a_table(sample[0], np.random.default_rng(seed))
        parts.append(examples_from(*sample, seed))
    save_arrays(GENERIC, fit(joined(parts), SCHEDULE._replace(steps=2 * SCHEDULE.steps), 0).arrays())


if __name__ == "__main__":
    main(*sys.argv[1:])

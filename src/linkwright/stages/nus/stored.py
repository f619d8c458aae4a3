"""What `train --pipeline nus` leaves in a KB: each entity's bag, the search index and the three SVMs."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from linkwright.errors import KBError
from linkwright.kb import store
from linkwright.kb.files import array_path, load_arrays, map_file
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kernels import Array
from linkwright.stages.nus.bags import Bags
from linkwright.stages.nus.search import TextIndex

FOLDER = "nus"
INDEX, MODELS = "index", "models.npz"
DTYPES = {
    "keys": np.uint32,
    "counts": np.uint16,
    "bounds": np.int64,
    "norms": np.float64,
    "bag_of": np.int32,
    "idf": np.float32,
    "gazetteer": np.uint64,
}


class Texts(NamedTuple):
    """The entities' texts. Bag 0 is empty, and stands for every entity that has none."""

    bags: Bags
    norms: Array
    bag_of: Array
    idf: Array
    gazetteer: Array
    search: TextIndex

    def bags_for(self, entities: Array) -> Array:
        """An entity that was added after training lies past the end, and has no text yet."""
        return np.where(entities < len(self.bag_of), self.bag_of.take(entities, mode="clip"), 0)


class Models(NamedTuple):
    """Linear SVMs. The first two have a weight for each feature, then for each hashed pair, then a bias."""

    ranker: Array
    classifier: Array
    combiner: Array  # a row for each system: three weights and a bias


def open_texts(folder: Path) -> Texts:
    arrays = {name: map_file(array_path(folder, name), dtype) for name, dtype in DTYPES.items()}
    bags = Bags(*(arrays.pop(name) for name in Bags._fields))
    return Texts(bags, search=TextIndex(folder / INDEX), **arrays)


def open_trained(kb: KnowledgeBase) -> tuple[Texts, Models]:
    if f"{FOLDER}/{MODELS}" not in kb.manifest["files"]:
        raise KBError(
            f"this KB is not trained for the nus pipelines; run: linkwright train --kb {kb.folder} --pipeline nus"
        )
    folder = kb.generation / FOLDER
    try:
        return open_texts(folder), Models(**load_arrays(folder / MODELS))
    except (FileNotFoundError, ValueError, TypeError, EOFError, BadZipFile) as error:
        if store.current_generation(kb.folder) != kb.generation:
            raise KBError(f"{kb.folder}: the KB has been replaced since it was opened; open it again") from error
        raise store.damaged(kb.folder, error) from error

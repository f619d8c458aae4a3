"""Prepares a KB for the nus pipelines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linkwright.errors import KBError
from linkwright.indexing.joining import TEXTS
from linkwright.indexing.workspace import Progress
from linkwright.kb.files import save_arrays
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kb.store import PAGES
from linkwright.learning.nus.annotation import automatic_documents, gold_documents
from linkwright.learning.nus.fitting import fit
from linkwright.learning.nus.texts import store_texts
from linkwright.results import LabelledDocument
from linkwright.stages.nus.stored import FOLDER, MODELS, open_texts


def train_nus(kb: KnowledgeBase, draft: Path, gold: Sequence[LabelledDocument], progress: Progress) -> dict[str, Any]:
    if not (kb.generation / PAGES / TEXTS).exists():
        raise KBError(f"{kb.folder}: training needs the KB's folder {PAGES!r}, which has been deleted; build it again")
    labelled = list(gold_documents(kb, gold))
    documents = [*automatic_documents(kb, progress), *labelled]
    folder = draft / FOLDER
    folder.mkdir()
    figures = {"entities_with_text": store_texts(kb, folder, progress)}
    models, fitted = fit(kb, open_texts(folder), documents, progress)
    save_arrays(folder / MODELS, models._asdict())
    return {**figures, "gold_queries": sum(len(document.questions) for document in labelled), **fitted}

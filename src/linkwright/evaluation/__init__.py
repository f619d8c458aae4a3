"""Scores against labelled documents and queries."""

import os
from typing import Any

from linkwright.errors import InputError
from linkwright.evaluation.documents import evaluate_documents
from linkwright.evaluation.outcome import Evaluation
from linkwright.evaluation.queries import evaluate_queries
from linkwright.formats.gold import Gold, read_gold
from linkwright.linker import Linker

__all__ = ["Evaluation", "Gold", "evaluate", "read_gold"]


def evaluate(
    linker: Linker,
    gold: Gold | str | os.PathLike[str],
    *,
    given: bool = False,
    absent_as_nil: bool = False,
    curve: bool = False,
    **options: Any,
) -> Evaluation:
    """Link the gold's texts and score the answers. `options` override the linker's, as in `Linker.link`.

    With `given`, only the gold's spans are linked. `absent_as_nil` makes NIL the right answer for an entity that the
    KB lacks, and `curve` also measures at each threshold.
    """
    gold = gold if isinstance(gold, Gold) else read_gold(gold)
    if gold.queries:
        if given or absent_as_nil:
            raise InputError("--given and --absent-as-nil are for documents; queries have no spans")
        return evaluate_queries(linker, gold.queries, curve=curve, options=options)
    if not gold.documents:
        raise InputError("the gold holds no documents or queries")
    given = given or gold.spans_given
    return evaluate_documents(linker, gold, given=given, absent_as_nil=absent_as_nil, curve=curve, options=options)

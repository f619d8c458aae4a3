"""Fits the ranking SVM and the binary SVM, and then the combiner on documents that those two have not seen."""

import warnings
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from linkwright.errors import InputError
from linkwright.indexing.workspace import Progress
from linkwright.kb.knowledge_base import KnowledgeBase
from linkwright.kernels import Array
from linkwright.learning.nus.annotation import NIL, Document
from linkwright.pipelines.nus import NAME_VARIATION
from linkwright.stages.batch import Settings
from linkwright.stages.nus import systems
from linkwright.stages.nus.features import PAIR_BITS, features_of
from linkwright.stages.nus.queries import QUERIES, DropRareSenses, with_candidates
from linkwright.stages.nus.stored import Models, Texts
from linkwright.stages.preparing import prepare

STEP = "Fitting the SVMs"
COMBINER_SHARE = 0.28  # as the paper's 1,500 of 5,404 queries
COST = 0.3  # the SVMs' C
_DOCUMENTS_AT_ONCE = 200


class Examples(NamedTuple):
    """A row for each candidate. A query with no right one is NIL."""

    rows: Any
    owners: Array
    right: Array
    relevances: Array


def fit(
    kb: KnowledgeBase, texts: Texts, documents: Sequence[Document], progress: Progress
) -> tuple[Models, dict[str, Any]]:
    shuffled = Random(0).sample(documents, len(documents))
    cut = int(COMBINER_SHARE * len(shuffled))
    progress(STEP, 0, 3)
    examples = _examples(kb, texts, shuffled[cut:], searched=False) if cut else None
    if examples is None or not len(rivals := _rivals(examples)):
        raise InputError(
            f"{kb.folder}: its texts have too few mentions of entities that share a name to learn from; "
            "add labelled documents with --gold"
        )
    progress(STEP, 1, 3)
    ranker = _ranking_svm(examples.rows[rivals[:, 0]] - examples.rows[rivals[:, 1]])
    classifier = _svm(examples.rows, examples.right)[0]
    progress(STEP, 2, 3)
    held_out = _examples(kb, texts, shuffled[:cut], searched=True)
    ranks, margins = (held_out.rows @ weights[:-1] + weights[-1] for weights in (ranker, classifier))
    verdicts = systems.supervised_systems(held_out.owners, ranks, margins)
    verdicts["ls"] = systems.lucene_system(held_out.owners, held_out.relevances)
    right = np.column_stack([_is_right(held_out, verdicts[name]) for name in systems.SYSTEMS])
    combiner = fit_combiner(systems.system_scores(verdicts), right)
    progress(STEP, 3, 3)

    trusted, queries = systems.trusted_systems(combiner, verdicts), max(len(right), 1)
    figures: dict[str, Any] = {"svm_queries": int(examples.owners[-1]) + 1, "combiner_queries": len(right)}
    for at, name in enumerate(systems.SYSTEMS):
        figures[f"{name}_accuracy"] = round(float(right[:, at].sum() / queries), 4)
        figures[f"{name}_chosen"] = round(float((trusted == at).sum() / queries), 4)
    return Models(ranker, classifier, combiner), figures


def fit_combiner(scores: Array, right: Array) -> Array:
    """A query is an example of each system that is right on it. One where all or none are right teaches nothing."""
    queries, labels = np.nonzero(right & ~right.all(axis=1, keepdims=True))
    classes = np.unique(labels)
    weights = np.zeros((right.shape[1], scores.shape[1] + 1))
    weights[np.setdiff1d(np.arange(len(weights)), classes), -1] = -np.inf  # never right alone, so never trusted
    if len(classes) > 1:
        fitted = _svm(scores[queries], labels, cost=1)
        weights[classes[-len(fitted) :]] = fitted  # two classes share one row, which speaks for the second
    return weights


def _examples(kb: KnowledgeBase, texts: Texts, documents: Sequence[Document], searched: bool) -> Examples:
    """By the very stages that linking runs."""
    from scipy import sparse

    rows, columns, spots_before = [], [], 0
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        part = documents[start : start + _DOCUMENTS_AT_ONCE]
        spans = [[question[:2] for question in document.questions] for document in part]
        batch = prepare(kb, [document.text for document in part], Settings(), spans)
        for stage in NAME_VARIATION:
            batch = stage(batch)
        meant, withheld = np.full(len(batch.spots), NIL), np.zeros(len(batch.spots), np.bool_)
        meant[batch.asked] = [question.entity for document in part for question in document.questions]
        withheld[batch.asked] = [question.withheld for document in part for question in document.questions]
        spots, entities = batch.candidates["spot"], batch.candidates["entity"]
        own = entities == np.array([document.subject for document in part])[batch.spots["document"][spots]]
        kept = ~(own | (entities == meant[spots]) & withheld[spots])
        batch = DropRareSenses()(with_candidates(batch, batch.candidates[kept]))
        # A query whose entity is in the KB but is no candidate has no right answer, not even NIL.
        spots, answerable = batch.candidates["spot"], withheld | (meant == NIL)
        answerable[spots[batch.candidates["entity"] == meant[spots]]] = True
        batch = with_candidates(batch, batch.candidates[answerable[spots]])
        queries, spots = batch.passed[QUERIES], batch.candidates["spot"]
        features = features_of(batch, queries, texts)
        pairs = sparse.csr_matrix(features.pairs.hashed(), shape=(len(spots), 1 << PAIR_BITS))
        rows.append(sparse.hstack([sparse.csr_matrix(np.column_stack(list(features.columns.values()))), pairs], "csr"))
        relevances = systems.search(batch, queries, texts) if searched else np.zeros(len(spots))
        columns.append((spots + spots_before, batch.candidates["entity"] == meant[spots], relevances))
        spots_before += len(batch.spots)
    spots, right, relevances = map(np.concatenate, zip(*columns, strict=True))
    return Examples(sparse.vstack(rows, "csr"), np.unique(spots, return_inverse=True)[1], right, relevances)


def _rivals(examples: Examples) -> Array:
    """Pairs of a query's right candidate and a wrong one."""
    right_of = np.full(len(examples.owners), -1)
    right_of[examples.owners[examples.right]] = np.flatnonzero(examples.right)
    wrong = np.flatnonzero(~examples.right & (right_of[examples.owners] >= 0))
    return np.column_stack((right_of[examples.owners[wrong]], wrong))


def _ranking_svm(differences: Any) -> Array:
    """Joachims (2002): a classifier, with no bias, of the differences between a better and a worse candidate."""
    from scipy import sparse

    signs = np.repeat([1, -1], differences.shape[0])
    weights: Array = _svm(sparse.vstack((differences, -differences), "csr"), signs, COST / 2, biased=False)[0]
    return weights


def _svm(rows: Any, labels: Array, cost: float = COST, biased: bool = True) -> Array:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    svm = LinearSVC(C=cost, fit_intercept=biased, tol=0.01, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(rows, labels)
    return np.column_stack((svm.coef_, np.broadcast_to(svm.intercept_, len(svm.coef_))))


def _is_right(examples: Examples, verdict: systems.Verdict) -> Array:
    is_nil = np.bincount(examples.owners, examples.right) == 0
    return np.where(verdict.scores >= systems.ACCEPTED, examples.right[verdict.best], is_nil)

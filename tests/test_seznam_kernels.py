"""The graph, PageRank and curvature kernels against the same formulas on dense matrices."""

import random

import numpy as np
import pytest
from fixture_wiki import PAGES, REDIRECTS

from linkwright import Linker, pipelines
from linkwright.stages.seznam.ranking import PageRank, add_curvatures
from linkwright.stages.seznam.windows import EDGE, WINDOW, ConnectCandidates, Graphs

NAMES = [title.split(" (")[0] for title in (*PAGES, *REDIRECTS)]


def plain_ranks(joined, equal, emitted, damping):
    passing = damping * np.where(equal, 0.5, 1) * joined / np.maximum(joined.sum(axis=0), 1)
    ranks = emitted
    for _ in range(10):
        ranks = emitted + passing @ ranks
    return ranks


def plain_curvatures(joined):
    degrees = joined.sum(axis=0)
    return ((joined @ joined) * joined).sum(axis=0) / np.maximum(degrees * (degrees - 1), 1)


def plain_windows(batch, size):
    """Each window's candidates, which of them are joined, and which are one entity."""
    rows = np.unique(batch.candidates["entity"]).tolist()
    ids = [entity.id for entity in batch.kb.entities(rows)]
    listed = [{neighbour.entity.id for neighbour in batch.kb.neighbours(row)} for row in rows]
    related = np.array([[other in neighbours for other in ids] for neighbours in listed])
    for document in np.unique(batch.spots["document"]):
        spots = np.flatnonzero(batch.spots["document"] == document)
        for first in range(0, max(len(spots) - size // 2, 1), size // 2):
            nodes = np.flatnonzero(np.isin(batch.candidates["spot"], spots[first : first + size]))
            spot, entity = batch.candidates["spot"][nodes], np.searchsorted(rows, batch.candidates["entity"][nodes])
            equal = entity[:, None] == entity
            joined = (equal | (related | related.T)[np.ix_(entity, entity)]) & (spot[:, None] != spot)
            yield nodes, joined.astype(float), equal


def check(kb, texts, size, damping):
    batches = []

    def keep_evidence(batch):
        batch.evidence = {}
        batches.append(batch)
        return batch

    changed = {ConnectCandidates: ConnectCandidates(size), PageRank: PageRank(damping)}
    stages = [changed.get(type(stage), stage) for stage in pipelines.stages("seznam")]
    Linker(kb, [keep_evidence, *stages]).link_batch(texts)
    (batch,) = batches
    ranks, curvatures, windows = np.zeros((3, len(batch.candidates)))
    for nodes, joined, equal in plain_windows(batch, size):
        ranks[nodes] += plain_ranks(joined, equal, batch.evidence["mention_probability"][nodes], damping)
        curvatures[nodes] += plain_curvatures(joined)
        windows[nodes] += 1
    assert curvatures.any()
    np.testing.assert_allclose(batch.evidence["pagerank"], ranks / windows, rtol=1e-3)
    np.testing.assert_allclose(batch.evidence["curvature"], curvatures / windows, rtol=1e-4)


@pytest.mark.parametrize(("size", "damping"), [(20, 0.85), (6, 0.5), (200, 0.3)])
@pytest.mark.parametrize("seed", range(3))
def test_random_documents(fixture_kb, seed, size, damping):
    pick = random.Random(seed)
    texts = [" and ".join(pick.choices(NAMES, k=length)) for length in (1, 0, 7, 20, 21, 33, 150)]
    check(fixture_kb, texts, size, damping)


def test_a_repetitive_document_with_more_edges_than_are_held_at_once(fixture_kb):
    check(fixture_kb, ["Nokia and Finland and " * 2500], 200, 0.85)


def test_one_window_with_more_edges_than_are_held_at_once(fixture_kb):
    check(fixture_kb, ["Espoo and Finland and " * 550], 2000, 0.85)


def test_the_curvature_of_logitech():
    """The paper's figure 5: five neighbours, with seven of their ten pairs joined."""
    spokes = [(0, neighbour) for neighbour in range(1, 6)]
    edges = np.array([*spokes, (1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4), (4, 5)], EDGE)
    curvatures = np.zeros(6, np.float32)
    add_curvatures(Graphs(np.array([(0, 6, 0, 0, len(edges))], WINDOW), edges), curvatures)
    assert curvatures[0] == pytest.approx(0.7)

"""Fits the default model's two networks by Adam. Seeded and on one thread, so the same examples give the same model."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from linkwright.arrays import bounds_of, ranges
from linkwright.kernels import Array
from linkwright.learning.examples import Examples
from linkwright.models.network import WIDTH, Network
from linkwright.stages.scoring import Model, rank

_BATCH_SPOTS = 512
_DECAY = 0.1  # of the weights, as in AdamW
_MOMENTUM, _SCALE_MOMENTUM = 0.9, 0.99


class Schedule(NamedTuple):
    steps: int
    rate: float


class _Rows(NamedTuple):
    """One step's spots. `slopes` takes their own rows' logits to the loss's gradient."""

    shared: Array
    own: Array
    counts: Array
    slopes: Callable[[Array], Array]


def fit(examples: Examples, schedule: Schedule, seed: int, start: Model | None = None) -> Model:
    random = np.random.default_rng(seed)
    with threadpool_limits(1):
        ranked = examples.take(np.flatnonzero(examples.weights))
        batches = _ranking_batches(ranked, random)
        ranker = _descend(batches, ranked.spot_rows, ranked.candidate_rows, schedule, random, start and start.ranker)
        _, verdicts = rank(ranker, examples.spot_rows, examples.candidate_rows, examples.owners())
        judged = np.flatnonzero(~np.isnan(examples.chances))
        if start and not len(judged):
            return start._replace(ranker=ranker)
        spot_rows, verdicts = examples.spot_rows[judged], verdicts[judged]
        batches = _detection_batches(spot_rows, verdicts, examples.chances[judged], random)
        detector = _descend(batches, spot_rows, verdicts, schedule, random, start and start.detector)
    if start:
        return start._replace(ranker=ranker, detector=detector)
    return Model(ranker, detector, ranked.spot_rows.mean(axis=0), ranked.candidate_rows.mean(axis=0))


def _shuffled(count: int, random: np.random.Generator) -> Iterator[Array]:
    while True:
        yield from np.array_split(random.permutation(count), -(-count // _BATCH_SPOTS))


def _ranking_batches(examples: Examples, random: np.random.Generator) -> Iterator[_Rows]:
    bounds = bounds_of(examples.counts)
    for spots in _shuffled(len(examples.counts), random):
        counts = examples.counts[spots]
        candidates, starts = ranges(bounds[spots], counts), bounds_of(counts)[:-1]

        def slopes(
            logits: Array,
            spots: Array = spots,
            counts: Array = counts,
            candidates: Array = candidates,
            starts: Array = starts,
        ) -> Array:
            odds = np.exp(np.minimum(logits, 40))
            chances = odds / np.repeat(np.add.reduceat(odds, starts) + 1, counts)
            errors: Array = (chances - examples.right[candidates]) * np.repeat(examples.weights[spots], counts)
            return errors

        yield _Rows(examples.spot_rows[spots], examples.candidate_rows[candidates], counts, slopes)


def _detection_batches(
    spot_rows: Array, verdicts: Array, chances: Array, random: np.random.Generator
) -> Iterator[_Rows]:
    for spots in _shuffled(len(chances), random):

        def slopes(logits: Array, spots: Array = spots) -> Array:
            errors: Array = 0.5 + 0.5 * np.tanh(logits / 2) - chances[spots]
            return errors

        yield _Rows(spot_rows[spots], verdicts[spots], np.ones(len(spots), np.int64), slopes)


class _Scale(NamedTuple):
    """Learning is on standardised rows. The stored network has this folded in, so linking pays nothing for it."""

    mean: Array
    spread: Array


def _scale_of(rows: Array) -> _Scale:
    some = rows[:: len(rows) // 50_000 + 1]
    return _Scale(some.mean(axis=0), np.maximum(some.std(axis=0), 0.2))


def _fresh(shared: int, own: int, random: np.random.Generator) -> Network:
    first = random.normal(0, (2 / (shared + own)) ** 0.5, (shared + own, WIDTH))
    hidden, output = random.normal(0, (2 / WIDTH) ** 0.5, (WIDTH, WIDTH)), random.normal(0, 0.1, WIDTH + 1)
    return Network(first[:shared], first[shared:], np.zeros(WIDTH), hidden, np.zeros(WIDTH), output)


def _descend(
    batches: Iterator[_Rows],
    shared_rows: Array,
    own_rows: Array,
    schedule: Schedule,
    random: np.random.Generator,
    start: Network | None,
) -> Network:
    shared, own = _scale_of(shared_rows), _scale_of(own_rows)
    if start is None:
        begun = _fresh(len(shared.mean), len(own.mean), random)
    else:
        bias = start.bias + shared.mean @ start.shared + own.mean @ start.own
        begun = start._replace(
            shared=start.shared * shared.spread[:, None], own=start.own * own.spread[:, None], bias=bias
        )
    flat = np.concatenate([weights.ravel() for weights in begun]).astype(np.float32)
    pieces = np.split(flat, np.cumsum([weights.size for weights in begun])[:-1])
    network = Network(*(piece.reshape(weights.shape) for piece, weights in zip(pieces, begun, strict=True)))
    anchor = np.zeros_like(flat) if start is None else flat.copy()  # what the weights decay towards
    momentum, scale = np.zeros_like(flat), np.zeros_like(flat)
    for step, rows in zip(range(1, schedule.steps + 1), batches, strict=False):
        standard = rows._replace(
            shared=(rows.shared - shared.mean) / shared.spread, own=(rows.own - own.mean) / own.spread
        )
        gradient = _gradient(network, standard)
        momentum += (1 - _MOMENTUM) * (gradient - momentum)
        scale += (1 - _SCALE_MOMENTUM) * (gradient * gradient - scale)
        rate = schedule.rate * min(step / 50, 1 - step / (schedule.steps + 1))
        flat -= rate * (momentum / (np.sqrt(scale / (1 - _SCALE_MOMENTUM**step)) + 1e-6) + _DECAY * (flat - anchor))
    on_shared, on_own = network.shared / shared.spread[:, None], network.own / own.spread[:, None]
    return network._replace(
        shared=on_shared, own=on_own, bias=network.bias - shared.mean @ on_shared - own.mean @ on_own
    )


def _gradient(network: Network, rows: _Rows) -> Array:
    first = np.maximum(
        np.repeat(rows.shared @ network.shared + network.bias, rows.counts, axis=0) + rows.own @ network.own, 0
    )
    second = np.maximum(first @ network.hidden + network.hidden_bias, 0)
    slopes = (rows.slopes(second @ network.output[:-1] + network.output[-1]) / len(rows.counts)).astype(np.float32)
    at_second = np.outer(slopes, network.output[:-1]) * (second > 0)
    at_first = at_second @ network.hidden.T * (first > 0)
    ones = np.ones_like(slopes)
    gradients = Network(
        np.repeat(rows.shared, rows.counts, axis=0).T @ at_first,
        rows.own.T @ at_first,
        ones @ at_first,
        first.T @ at_second,
        ones @ at_second,
        np.append(slopes @ second, slopes.sum()),
    )
    return np.concatenate([gradient.ravel() for gradient in gradients])

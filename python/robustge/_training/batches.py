"""The two sums of an objective, over the whole graph or a sample of it. Each is a mean, of order 1."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array
from robustge._core.edges import Edges
from robustge._core.kernels import PairSum, Sums, Term
from robustge._core.pairs import Pairs, is_dense, pair_count, random_pairs

BACKGROUND_PER_EDGE = 4
MIN_HELD_OUT, MAX_HELD_OUT = 30, 2048

Background = Literal["draw", "ends", "mean", "all"]
"""Weights shuffled over all pairs, or over pairs of edges' ends; the mean over shuffles; or every pair."""


class Batch(NamedTuple):
    """Sums over the embeddings of `rows` (None for all vertices). The background is shuffled or all pairs."""

    rows: Array | None
    observed: PairSum
    background: PairSum


class Listed(NamedTuple):
    """Pairs with their weights, and with masses that sum to about 1."""

    i: Array
    j: Array
    values: Array
    masses: Array


@dataclass(frozen=True, eq=False)
class Sample:
    """What a fit learns from: for each edge, the value that its loss reads and its mass.

    If `zeros_count`, unlinked pairs are observations too, of value 0 and mass 1.
    `held_edges` and `held_pairs`, which include them, are hidden from training: they have no mass.
    """

    edges: Edges
    values: Array
    masses: Array
    zeros_count: bool
    background: Background
    held_edges: Array
    held_pairs: tuple[Array, Array]

    def whole(self, rng: np.random.Generator) -> Batch:
        pairs, n = self._pairs, self.edges.n
        observed = _scaled(pairs.sum, 1 / self._total)
        if self.background == "draw":
            shuffled = partial(pairs.shuffled_sum, kernels.permutation(n, int(rng.integers(2**63))))
            return Batch(None, observed, _scaled(shuffled, 1 / self._total))
        if self.background == "ends":
            return Batch(None, observed, _listed_sum(_rewired(self._draw(len(self.edges), rng), 1, rng)))
        return Batch(None, observed, self._every_pair(n))

    def drawn(self, size: int, rng: np.random.Generator) -> Batch:
        """An unbiased estimate of `whole`, from `size` pairs and, for uniform shuffles, as many vertices."""
        return self._batch(self._draw(size, rng), self.background, rng)

    def held_out(self, rng: np.random.Generator) -> Batch | None:
        i, j = self.held_pairs
        if not len(i):
            return None
        numbers = self.edges.numbers(i, j)
        values = np.where(numbers < 0, np.float32(0), self.values[numbers])
        masses = np.where(numbers < 0, np.float32(self.zeros_count), self.masses[numbers])
        listed = Listed(i, j, values, masses / max(masses.sum(), np.float32(1e-30)))
        return self._batch(listed, "draw" if self.background == "mean" else self.background, rng)

    def _batch(self, listed: Listed, background: Background, rng: np.random.Generator) -> Batch:
        size, n = len(listed.i), self.edges.n
        pool = np.arange(0)
        if background != "ends":
            pool = np.arange(n) if n <= size else rng.choice(n, size, replace=False)
        rows, first = np.concatenate([pool, listed.i, listed.j]), len(pool) + np.arange(size)
        listed = listed._replace(i=first, j=first + size)
        observed = _listed_sum(listed)
        if background == "ends":
            return Batch(rows, observed, _listed_sum(_rewired(listed, BACKGROUND_PER_EDGE, rng)))
        if background == "mean":
            return Batch(rows, observed, _on_first(len(pool), self._every_pair(len(pool))))
        i, j = random_pairs(len(pool), BACKGROUND_PER_EDGE * size, rng)
        if background == "all":
            return Batch(rows, observed, _listed_sum(self._all_pairs(listed, i, j, rows)))
        repeated = (
            np.tile(part, BACKGROUND_PER_EDGE)
            for part in (listed.values, listed.masses / BACKGROUND_PER_EDGE)
        )
        return Batch(rows, observed, _on_first(len(pool), _listed_sum(Listed(i, j, *repeated))))

    def _all_pairs(self, drawn: Listed, i: Array, j: Array, rows: Array) -> Listed:
        """The mean over all pairs: the unlinked ones from the uniform (i, j), and the edges from `drawn`.

        Uniform pairs alone seldom hold an edge, so nothing would stop its exp(s) from running away.
        """
        numbers = self.edges.numbers(rows[drawn.i], rows[drawn.j])
        chances = np.where(numbers < 0, np.inf, self.masses[numbers] / self.masses.sum(dtype=np.float64))
        masses = np.concatenate(
            [
                drawn.masses / chances / pair_count(self.edges.n),
                (self.edges.numbers(rows[i], rows[j]) < 0) / len(i),
            ],
            dtype=np.float32,
        )
        return Listed(np.append(drawn.i, i), np.append(drawn.j, j), np.zeros_like(masses), masses)

    def _draw(self, size: int, rng: np.random.Generator) -> Listed:
        if self.zeros_count:
            i, j = random_pairs(self.edges.n, size, rng)
            assert self._pairs.masses is not None
            share = np.float32(pair_count(self.edges.n) / (size * self._total))
            return Listed(i, j, self._pairs.values[i, j], self._pairs.masses[i, j] * share)
        # One edge from each of `size` equal slices of the mass: less noise, and memory read in order.
        marks = (np.arange(size) + rng.random(size)) / size
        if (equals := self._equal_edges) is not None:
            chosen = equals.take((marks * len(equals)).astype(np.int64), mode="clip")
        else:
            chosen = np.searchsorted(self._running_mass[:-1], marks * self._total, "right")
        return Listed(*self.edges.ends(chosen), self.values[chosen], np.full(size, 1 / size, np.float32))

    def _every_pair(self, n: int) -> PairSum:
        if self.background == "mean":
            return _scaled(self._pairs.mean_sum, 1 / self._total)
        mask = self._mask if is_dense(self.edges.W) else None
        pairs = pair_count(n) - (0 if mask is None else len(self.held_pairs[0]))
        return _scaled(lambda term, F, dF: kernels.tile_pass(term, F, dF, [(0.0, mask)]), 1 / pairs)

    @cached_property
    def _training_masses(self) -> Array:
        masses = self.masses.copy()
        masses[self.held_edges] = 0
        return masses

    @cached_property
    def _equal_edges(self) -> Array | None:
        """The edges that have any mass, if all have the same: they need no search."""
        edges = np.flatnonzero(self._training_masses)
        return edges if np.ptp(self._training_masses[edges]) == 0 else None

    @cached_property
    def _running_mass(self) -> Array:
        return np.cumsum(self._training_masses, dtype=np.float64)

    @cached_property
    def _total(self) -> float:
        held_zeros = len(self.held_pairs[0]) - len(self.held_edges)
        zeros = pair_count(self.edges.n) - len(self.edges) - held_zeros
        return float(self._training_masses.sum(dtype=np.float64) + self.zeros_count * zeros)

    @cached_property
    def _mask(self) -> Array:
        mask = 1 - np.eye(self.edges.n, dtype=np.float32)
        mask[self.held_pairs] = mask[self.held_pairs[::-1]] = 0
        return mask

    @cached_property
    def _pairs(self) -> Pairs:
        values, masses = self.edges.matrix(self.values), self.edges.matrix(self._training_masses)
        is_plain = bool((self._training_masses == 1).all()) and not self.zeros_count
        if not is_dense(values):
            return Pairs(values, None if is_plain else masses.data)
        dense_values = values.toarray()
        if is_plain and self.values.all():
            return Pairs(dense_values)
        dense_masses = masses.toarray()
        if self.zeros_count:
            dense_masses += self._mask * (dense_values == 0)
        return Pairs(dense_values, dense_masses)


def hold_out(edges: Edges, fraction: float, rng: np.random.Generator) -> tuple[Array, tuple[Array, Array]]:
    """The held-out edges' numbers, and the held-out pairs: on a dense graph, linked or not."""
    dense = is_dense(edges.W)
    count = min(int(fraction * (pair_count(edges.n) if dense else len(edges))), MAX_HELD_OUT)
    if count < MIN_HELD_OUT:
        return np.arange(0), (np.arange(0), np.arange(0))
    if not dense:
        numbers = np.sort(rng.choice(len(edges), count, replace=False))
        return numbers, edges.ends(numbers)
    i, j = np.unique(np.sort(random_pairs(edges.n, count, rng), axis=0), axis=1).copy()
    numbers = edges.numbers(i, j)
    return numbers[numbers >= 0], (i, j)


def _rewired(pairs: Listed, copies: int, rng: np.random.Generator) -> Listed:
    """`copies` times as many pairs, of ends picked at random: a shuffle that keeps the degrees."""
    size, ends = len(pairs.i), np.concatenate([pairs.i, pairs.j])
    left, right = rng.integers(2 * size, size=(2, copies * size))
    masses = pairs.masses[left % size] * pairs.masses[right % size] * np.float32(size / copies)
    return Listed(ends[left], ends[right], np.tile(pairs.values, copies), masses)


def _scaled(run: PairSum, scale: float) -> PairSum:
    return lambda term, F, dF: run(term._replace(scale=scale), F, dF)


def _listed_sum(pairs: Listed) -> PairSum:
    return lambda term, F, dF: kernels.pair_pass(term, F, dF, *pairs)


def _on_first(count: int, run: PairSum) -> PairSum:
    def on_first(term: Term, F: Array, dF: Array | None) -> Sums:
        return run(term, F[:count], None if dF is None else dF[:count])

    return on_first

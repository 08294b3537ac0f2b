"""A fitted model's state, and what can be asked of it."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.edges import Edges
from robustge._core.ties import LearnedTies, typical_ties
from robustge._features.directions import Agreement, draw_folds, leading
from robustge._features.reducers import BagReducer, TableReducer, single
from robustge._judging.evidence import EIGENVECTORS, Evidence
from robustge._judging.ratio import Ratio
from robustge._judging.verdict import judge, no_verdict
from robustge._refining.embedder import Embedder


class Stage(IntEnum):
    """Each stage draws from its own stream, so that repeating one alone repeats its result."""

    FEATURES, TRUST, STRUCTURE, SET_UP, REFINEMENT, LINKS = range(6)

    def rng(self, seed: int) -> np.random.Generator:
        return np.random.default_rng([seed, 0, 2 + self])


@dataclass(frozen=True, eq=False)
class Model:
    """`reduced` holds the fitted vertices' reduced features; if `from_structure`, the graph supplied them.

    `weights` follows the upper triangle of `trust`, row by row.
    """

    seed: int
    judges_edges: bool
    from_structure: bool
    reducer: BagReducer | TableReducer | None
    raw: bool
    ties: LearnedTies | None
    embedder: Embedder
    link_ratio: Ratio | None
    reduced: Array | None
    weights: Array
    trust: Sparse
    contamination: float
    embedding: Array
    history: Array

    def transform(self, X: Matrix, W: Sparse | None) -> Array:
        """Embed vertices by their features and, if there are any, their edges."""
        inputs = single(X) if self.raw or self.reducer is None else self.reducer(X)
        if W is None or not W.nnz or not self.embedder.hops:
            return self.embedder(inputs, None)
        edges = Edges.of(W)
        verdict = no_verdict(edges)
        if self.judges_edges:
            Z = None if self.reducer is None else self.reducer(X) if self.raw else np.asarray(inputs)
            verdict = judge(edges, Z, Stage.TRUST.rng(self.seed))
        return self.embedder(inputs, edges.matrix(tie_strengths(edges, self.ties) * verdict.trust))

    def score_pairs(self, i: Array, j: Array) -> Array:
        if self.link_ratio is None:
            return kernels.pair_dots(self.embedding if self.raw else self._unit_embedding, i, j)
        # The last column is the pair's weight, which is not known: take the typical one.
        weight = np.full(len(i), self.link_ratio.centre[-1])
        return self.link_ratio(np.column_stack([self._evidence(i, j), weight]))

    @cached_property
    def _unit_embedding(self) -> Array:
        return kernels.unit_rows(self.embedding.copy())

    @cached_property
    def _evidence(self) -> Evidence:
        edges, rng = Edges.of(self.trust), Stage.LINKS.rng(self.seed)
        ties = typical_ties(self.weights) * edges.weights
        Z, directions = None if self.from_structure else self.reduced, None
        if Z is not None:
            agreement = Agreement.measure(leading(Z), edges, ties, draw_folds(len(edges), rng), rng)
            directions = agreement.shared_directions()
        eigenvectors = self.link_ratio is not None and bool(self.link_ratio.scale[EIGENVECTORS])
        return Evidence(edges.matrix(ties).copy(), Z, directions, eigenvectors, rng)


def tie_strengths(edges: Edges, ties: LearnedTies | None) -> Array:
    return (ties or typical_ties)(edges.weights)

"""Which feature directions the edges bear out: those along which an edge's two ends are correlated."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from robustge import kernels, linalg
from robustge.arrays import Array
from robustge.edges import Edges

FOLDS = 5
SAMPLE_EDGES = 1 << 16
RIDGE = 1.5
"""In mean variances. Without it, whitening would let noise in faint directions pass for agreement."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """The covariance between the ends of each fold's edges, in whitened feature coordinates."""

    whitening: Array
    by_fold: Array
    standard_error: float

    @classmethod
    def measure(
        cls, Z: Array, edges: Edges, ties: Array, folds: Array, rng: np.random.Generator
    ) -> "Agreement":
        covariance = linalg.gram(kernels.take_rows(Z, rows := linalg.sample_rows(len(Z), rng))) / len(rows)
        covariance += np.eye(len(covariance)) * (RIDGE * covariance.diagonal().mean() + 1e-30)
        whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T

        chosen = linalg.sample_rows(len(edges), rng, SAMPLE_EDGES)
        (i, j), degrees = edges.ends(chosen), edges.degrees(np.abs(ties)) + 1
        shares = ties[chosen] / np.sqrt(degrees[i] * degrees[j])
        shares = (shares / max(np.abs(shares).sum(), 1e-30)).astype(np.float32)
        by_fold = np.zeros((FOLDS, *covariance.shape))
        for fold in np.unique(folds[chosen]):
            held = folds[chosen] == fold
            left, right = kernels.take_rows(Z, i[held]), kernels.take_rows(Z, j[held])
            right *= shares[held, None]
            by_fold[fold] = whitening.T @ linalg.gram(left, right) @ whitening
        return cls(whitening, by_fold, max(float(np.linalg.norm(shares)), 1e-6))

    def strongest(self) -> float:
        return float(self._eigen(None)[0][-1])

    def shared_directions(self, count: int, without: int | None = None) -> Array:
        """The map onto the `count` directions of most agreement, leaving out one fold's edges if asked."""
        correlations, axes = self._eigen(without)
        return self._map(np.maximum(correlations[-count:], 0), axes[:, -count:])

    def confirmed_directions(self) -> Array:
        """The map onto all directions, each weighted by its correlation along edges that did not pick it."""
        held_out = np.zeros(len(self.whitening))
        for fold, moments in enumerate(self.by_fold):
            axes = self._eigen(fold)[1]
            held_out += (axes * (moments @ axes)).sum(axis=0)
        return self._map(np.abs(isotonic_regression(held_out).x), self._eigen(None)[1])

    def _eigen(self, without: int | None) -> tuple[Array, Array]:
        return np.linalg.eigh(self.by_fold.sum(axis=0) - (0 if without is None else self.by_fold[without]))

    def _map(self, correlations: Array, axes: Array) -> Array:
        # The standard error is a floor: where the edges say nothing, every direction stays.
        weights = np.sqrt(correlations + self.standard_error)
        return np.ascontiguousarray((self.whitening @ axes * weights)[:, ::-1], np.float32)


def draw_folds(count: int, rng: np.random.Generator) -> Array:
    return rng.integers(FOLDS, size=count, dtype=np.uint8)

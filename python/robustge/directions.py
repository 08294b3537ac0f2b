"""Which feature directions the edges bear out: those along which an edge's two ends are correlated."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from robustge import kernels, linalg
from robustge.arrays import Array
from robustge.edges import Edges

FOLDS = 5
LEADING_FEATURES, SHARED_DIRECTIONS = 192, 96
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
        rows = linalg.sample_rows(len(Z), rng)
        covariance = linalg.gram(Z[rows]) / len(rows)
        covariance += np.eye(len(covariance)) * (RIDGE * covariance.diagonal().mean() + 1e-30)
        whitening = linalg.whitening(covariance)

        chosen = linalg.sample_rows(len(edges), rng, SAMPLE_EDGES)
        (i, j), degrees = edges.ends(chosen), edges.degrees(np.abs(ties)) + 1
        shares = ties[chosen] / np.sqrt(degrees[i] * degrees[j])
        shares = (shares / max(np.abs(shares).sum(), 1e-30)).astype(np.float32)
        by_fold = np.zeros((FOLDS, *covariance.shape), np.float32)
        for fold in np.unique(folds[chosen]):
            held = folds[chosen] == fold
            right = Z[j[held]]
            right *= shares[held, None]
            by_fold[fold] = linalg.times(
                whitening.T, linalg.times(whitening.T, linalg.gram(Z[i[held]], right)).T
            )
        return cls(whitening, by_fold, max(float(np.linalg.norm(shares)), 1e-6))

    def strongest(self) -> float:
        return float(self._eigen(None)[0][-1])

    def shared_directions(self, without: int | None = None) -> Array:
        """The map onto the directions of most agreement, leaving out one fold's edges if asked."""
        correlations, axes = self._eigen(without)
        return self._map(np.maximum(correlations[-SHARED_DIRECTIONS:], 0), axes[:, -SHARED_DIRECTIONS:])

    def confirmed_directions(self) -> Array:
        """The map onto all directions, each weighted by its correlation along edges that did not pick it."""
        held_out = np.zeros(len(self.whitening))
        for fold, moments in enumerate(self.by_fold):
            axes = self._eigen(fold)[1]
            held_out += (axes * linalg.times(moments, axes)).sum(axis=0)
        return self._map(np.abs(isotonic_regression(held_out).x), self._eigen(None)[1])

    def _eigen(self, without: int | None) -> tuple[Array, Array]:
        return linalg.eigen(self.by_fold.sum(axis=0) - (0 if without is None else self.by_fold[without]))

    def _map(self, correlations: Array, axes: Array) -> Array:
        # The standard error is a floor: where the edges say nothing, every direction stays.
        return linalg.times(self.whitening, (axes * np.sqrt(correlations + self.standard_error))[:, ::-1])


def leading(Z: Array) -> Array:
    """A view of the strongest reduced features: enough for f and for judging, which repeat their work."""
    return Z[:, :LEADING_FEATURES]


def along_shared(Z: Array, directions: Array) -> Array:
    """Unit rows along `shared_directions`."""
    return kernels.unit_rows(kernels.product(leading(Z), directions))


def draw_folds(count: int, rng: np.random.Generator) -> Array:
    return rng.integers(FOLDS, size=count, dtype=np.uint8)

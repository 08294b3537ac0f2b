"""Which feature directions the edges bear out: those along which an edge's two ends are correlated."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from robustge._core import kernels, linalg
from robustge._core.arrays import Array
from robustge._core.edges import Edges

FOLDS = 5
LEADING_FEATURES, SHARED_DIRECTIONS = 192, 96
LARGE, TELLING = 50_000, 0.1
"""With more vertices than this and such a correlation, the graph's eigenvectors aren't worth their time."""
FEW_DIRECTIONS, NEGLIGIBLE = 32, 0.05
"""A large graph makes do with this many directions, if the last has this little of the first's agreement."""
SAMPLE_EDGES = 1 << 16
RIDGE = 1.5
"""In mean variances. Without it, whitening would let noise in faint directions pass for agreement."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """The covariance between the ends of each fold's edges, in whitened feature coordinates."""

    whitening: Array
    by_fold: Array
    standard_error: float
    is_large: bool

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
        return cls(whitening, by_fold, max(float(np.linalg.norm(shares)), 1e-6), edges.n > LARGE)

    def suffices(self) -> bool:
        """Whether the features can judge edges without the graph's eigenvectors."""
        return self.is_large and bool(self._eigen(None)[0][-1] >= TELLING)

    def shared_directions(self, without: int | None = None) -> Array:
        """The map onto the directions of most agreement, leaving out one fold's edges if asked."""
        correlations, axes = self._eigen(without)
        has_few = correlations[-FEW_DIRECTIONS:][0] < NEGLIGIBLE * correlations[-1]
        count = FEW_DIRECTIONS if self.is_large and has_few else SHARED_DIRECTIONS
        return self._map(np.maximum(correlations[-count:], 0), axes[:, -count:])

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

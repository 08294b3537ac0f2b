"""Evidence on every edge, and on unlinked pairs for comparison, that has not seen the pair itself."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from robustge._core import linalg
from robustge._core.arrays import Array
from robustge._core.edges import Edges
from robustge._core.ties import choose_knots, knot_positions, typical_ties
from robustge._features.directions import FOLDS, Agreement, draw_folds, leading
from robustge._judging.evidence import COLUMNS, WEIGHT, Evidence
from robustge._judging.ratio import Ratio, false_counts, fit_ratio, is_identified, separation

MIN_PAIRS, MAX_PAIRS = 5_000, 25_000
"""Bounds on the unlinked pairs, and a cap on the edges, that the ratio is fitted on."""
BAND_PRIOR = 200
"""A band of weights is pulled towards the overall false share as if by this many edges."""


class Estimate(NamedTuple):
    """The false share, overall and in each band of weights, and the ratio that it was read from."""

    ratio: Ratio
    share: float
    band_shares: Array
    is_identified: bool


class Trial:
    """Pairs in folds, each with the other folds' evidence. Ratios learn from the `eligible` edges."""

    def __init__(self, edges: Edges, Z: Array | None, eligible: Array, rng: np.random.Generator) -> None:
        self._edges, self._Z, self._rng = edges, Z, rng
        self._sample = eligible[linalg.sample_rows(len(eligible), rng, MAX_PAIRS)]
        self._i, self._j = edges.non_edges(min(max(len(edges), MIN_PAIRS), MAX_PAIRS), rng)
        self._folds, self._unlinked_folds = draw_folds(len(edges), rng), draw_folds(len(self._i), rng)
        self._eigenvectors: bool | None = None
        self.linked = np.zeros((len(edges), COLUMNS), np.float32)
        self._unlinked = np.zeros((len(self._i), COLUMNS), np.float32)
        self.linked[:, WEIGHT] = np.log(typical_ties(edges.weights) + np.float32(1e-3))
        knots = choose_knots(edges.weights[self._sample])
        self.bands = np.rint(knot_positions(edges.weights, knots)).astype(np.uint8)
        # As in eq. (1), the unlinked pairs get shuffled weights.
        donors = rng.choice(self._sample, len(self._i))
        self._unlinked[:, WEIGHT] = self.linked[donors, WEIGHT]
        self._fitted_bands = self.bands[np.concatenate([self._sample, donors])]

    def gather(self, ties: Array, report: Callable[[int, int], None]) -> None:
        """Work out all evidence afresh from edges of these strengths."""
        edges, Z, rng = self._edges, self._Z, self._rng
        agreement = None if Z is None else Agreement.measure(leading(Z), edges, ties, self._folds, rng)
        if self._eigenvectors is None:
            self._eigenvectors = agreement is None or not agreement.suffices()
        whole, entry_folds = edges.matrix(ties), self._folds.take(edges.of_entry)
        for fold in range(FOLDS):
            report(fold, FOLDS)
            held, others = np.flatnonzero(self._folds == fold), np.flatnonzero(self._unlinked_folds == fold)
            directions = None if agreement is None else agreement.shared_directions(fold)
            A = whole.copy()
            A.data *= entry_folds != fold
            evidence = Evidence(A, Z, directions, self._eigenvectors, rng)
            self.linked[held, :WEIGHT] = evidence(*edges.ends(held))
            self._unlinked[others, :WEIGHT] = evidence(self._i[others], self._j[others])
            del A, evidence

    def fit(self, columns: list[int], band_shares: Array, start: Ratio | None = None) -> Ratio:
        """The genuine edges' ratio, given the false share in each band of weights."""
        return fit_ratio(
            self.linked[self._sample], self._unlinked, columns, band_shares[self._fitted_bands], start
        )

    def estimate(self, columns: list[int]) -> Estimate:
        """Weights are left out here, as false edges may have weights of their own."""
        bands = range(self.bands.max() + 1)
        ratio = self.fit([column for column in columns if column != WEIGHT], np.zeros(len(bands)))
        linked, unlinked = ratio(self.linked[self._sample]), ratio(self._unlinked)
        counts = false_counts(linked, unlinked)
        share, band = float(counts.mean()), self.bands[self._sample]
        totals, sizes = (np.bincount(band, weights, len(bands)) for weights in (counts, None))
        band_shares = (totals + BAND_PRIOR * share) / (sizes + BAND_PRIOR)
        return Estimate(
            ratio, share, band_shares.clip(1 / len(self.bands), 1), is_identified(linked, unlinked, share)
        )

    def separation(self, column: int, share: float) -> float:
        return separation(self.linked[self._sample, column], self._unlinked[:, column], share)

"""What a weight means: where it lies among the graph's weights, and how strong a tie it stands for."""

from dataclasses import dataclass

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array

QUANTILE_KNOTS = 5


def typical_ties(weights: Array) -> Array:
    """Ties before anything is learned: 1 at the median weight, and growing like its logarithm."""
    if not len(weights) or weights.min() == weights.max():
        return np.ones(len(weights), np.float32)
    return np.asarray(np.log2(1 + weights.astype(np.float64) / np.median(weights)), np.float32)


def choose_knots(weights: Array) -> Array:
    """The distinct weights if they are few, else quantiles. One knot is left for the weight 0."""
    levels = np.unique(weights)
    if len(levels) >= kernels.MAX_KNOTS:
        levels = np.unique(np.quantile(weights, np.linspace(0, 1, QUANTILE_KNOTS), method="nearest"))
    return levels.astype(np.float64)


def knot_positions(weights: Array, knots: Array) -> Array:
    """Each weight's place among the knots, from 0 up, by its logarithm: no unit changes it."""
    if len(knots) == 1:
        return np.zeros(len(weights), np.float32)
    return np.interp(np.log(weights, dtype=np.float64), np.log(knots), np.arange(len(knots))).astype(
        np.float32
    )


@dataclass(frozen=True, eq=False)
class LearnedTies:
    """The tie that each knot's weight stands for. A negative one sets its ends apart."""

    knots: Array
    strengths: Array

    def __call__(self, weights: Array) -> Array:
        positions = knot_positions(weights, self.knots)
        return np.interp(positions, np.arange(len(self.knots)), self.strengths).astype(np.float32)

"""The Adam optimiser (Kingma and Ba, 2015), with its usual constants."""

import numpy as np

from robustge._core.arrays import Array

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8


def adam_step(parameters: Array, gradient: Array, moments: Array, step: int, rate: Array | float) -> None:
    """Update the parameters and their two stacked moments in place. Steps count from 1."""
    mean, square = moments
    mean += (1 - MEAN_DECAY) * (gradient - mean)
    square += (1 - SQUARE_DECAY) * (gradient * gradient - square)
    spread = np.sqrt(square / (1 - SQUARE_DECAY**step)) + EPSILON
    parameters -= rate / (1 - MEAN_DECAY**step) * mean / spread

"""How far to smooth: as far as held-out edges bear out."""

import math
from itertools import islice

import numpy as np

from robustge._core import diffusion, kernels
from robustge._core.arrays import Array
from robustge._core.edges import Edges
from robustge._core.pairs import random_pairs
from robustge._features.reducers import structural_features
from robustge._judging.ratio import auc

MAX_HOPS, BLIND_HOPS = 10, 2
RANDOM_PAIRS = 8192
SETTLED = 1e-3
"""Once a hop moves cosines by less than this, more hops only cost time."""
SAFE_AUC = 0.7
"""Where edges are less predictable than this, smoothing blurs more than it sharpens unless shown not to."""


def choose_hops(
    F: Array | None, edges: Edges, ties: Array, held_edges: Array, rng: np.random.Generator
) -> int:
    """The most hops after which F predicts the held-out edges as well as ever.

    Without F, the visible edges' own structural features stand in.
    """
    if not len(held_edges):
        return BLIND_HOPS
    visible = ties.copy()
    visible[held_edges] = 0
    A = edges.matrix(visible)
    F = structural_features(A, rng) if F is None else kernels.unit_rows(F)
    steps = diffusion.smoothing_steps(A, F)
    i, j = np.hstack([edges.ends(held_edges), random_pairs(edges.n, RANDOM_PAIRS, rng)])
    cosines = [_cosines(F, i, j)]
    for vectors in islice(steps, MAX_HOPS):
        cosines.append(_cosines(vectors, i, j))
        if np.abs(cosines[-1] - cosines[-2]).mean() < SETTLED:
            break
    held = len(held_edges)
    scores = np.array([auc(each[:held], each[held:], ties[held_edges]) for each in cosines])
    noise = math.sqrt(1 / 12 / held)  # The AUC's standard error at chance.
    if scores.max() < max(SAFE_AUC, 0.5 + 4 * noise) and scores.max() < scores[0] + 2 * noise:
        return 0
    return int(np.flatnonzero(scores >= scores.max() - noise)[-1])


def _cosines(vectors: Array, i: Array, j: Array) -> Array:
    left, right = (kernels.unit_rows(kernels.take_rows(vectors, rows)) for rows in (i, j))
    return np.asarray(np.einsum("ek,ek->e", left, right))

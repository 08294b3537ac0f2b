"""How far to smooth: as far as held-out edges bear out."""

import math

import numpy as np

from robustge import diffusion, kernels
from robustge.arrays import Array
from robustge.edges import Edges
from robustge.pairs import random_pairs
from robustge.ratio import auc

MAX_HOPS = 10
DEBUG = False


def choose_hops(F: Array, edges: Edges, ties: Array, held_edges: Array, rng: np.random.Generator) -> int:
    if not len(held_edges):
        return 2
    visible = ties.copy()
    visible[held_edges] = 0
    steps = diffusion.smoothing_steps(edges.matrix(visible), F)
    held, others = edges.ends(held_edges), random_pairs(edges.n, 8192, rng)

    def score(vectors: Array) -> float:
        return auc(_cosines(vectors, *held), _cosines(vectors, *others), ties[held_edges])

    scores = np.array([score(F)] + [score(next(steps)) for _ in range(MAX_HOPS)])
    if DEBUG:
        print(np.round(scores, 3))
    noise = 0.29 / math.sqrt(len(held_edges))
    if scores.max() < scores[0] + noise:
        return 0
    return int(np.flatnonzero(scores >= scores.max() - noise)[-1])


def _cosines(vectors: Array, i: Array, j: Array) -> Array:
    left, right = (kernels.unit_rows(kernels.take_rows(vectors, rows)) for rows in (i, j))
    return np.asarray(np.einsum("ek,ek->e", left, right))

"""Rings: cliques whose members' features agree no more than strangers' do, in a graph where features matter.

Their edges are set aside before the rest are judged, since they vouch for one another.
"""

import numpy as np

from robustge._core import kernels, linalg
from robustge._core.arrays import Array
from robustge._core.edges import Edges
from robustge._core.pairs import random_pairs
from robustge._judging.evidence import is_crowded
from robustge._judging.ratio import centred_ranks

MIN_FEATURES, MIN_SHARED_NEIGHBOURS = 16, 6
MIN_AGREEMENT, MAX_MEMBER_AGREEMENT = 0.12, 0.5
"""Edges outside cliques must outrank strangers by this much, and a member's by under this share of that."""
MIN_RING_SHARE = 0.01
SAMPLE_PAIRS = 8192


def in_rings(edges: Edges, Z: Array | None, eligible: Array, rng: np.random.Generator) -> Array:
    """Which of the `eligible` edges, a mask, join two members of a ring."""
    nothing = np.zeros(len(edges), bool)
    if Z is None or Z.shape[1] < MIN_FEATURES or is_crowded(edges.W):
        return nothing
    A, strangers = edges.matrix(eligible), kernels.pair_dots(Z, *random_pairs(edges.n, SAMPLE_PAIRS, rng))

    def examine(chosen: Array) -> tuple[Array, Array]:
        """Whether each edge lies in a clique, and how its ends' features rank among strangers'."""
        ends = edges.ends(chosen)
        is_closed = kernels.pair_dots(A, *ends) >= MIN_SHARED_NEIGHBOURS
        return is_closed & eligible[chosen], centred_ranks(kernels.pair_dots(Z, *ends), strangers)

    # A sample settles most graphs. Half of a ring's edges rank below the middle.
    sample = linalg.sample_rows(len(edges), rng, SAMPLE_PAIRS)
    is_closed, ranks = examine(sample)
    usual = ranks[~is_closed & eligible[sample]]
    if (
        len(usual) < 100
        or usual.mean() < MIN_AGREEMENT
        or np.mean(is_closed & (ranks < 0)) < MIN_RING_SHARE / 2
    ):
        return nothing

    is_closed, ranks = examine(np.arange(len(edges)))
    closed = edges.degrees(is_closed)
    is_member = edges.degrees(ranks * is_closed) < MAX_MEMBER_AGREEMENT * usual.mean() * closed
    is_member &= closed > MIN_SHARED_NEIGHBOURS
    found = np.asarray(is_closed & is_member[edges.i] & is_member[edges.j])
    return found if found.mean() >= MIN_RING_SHARE else nothing

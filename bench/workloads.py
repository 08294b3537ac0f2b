"""The graphs and embeddings that the objective is timed on."""

from functools import cache

import numpy as np
import scipy.sparse as sp

from robustge import datasets


def embeddings(n, K):
    return (np.random.default_rng(0).normal(size=(n, K)) * K**-0.25).astype(np.float32)


@cache
def dense_graph(n=4000):
    return datasets.truncated_normal(n).W.toarray()


@cache
def sparse_graph(n=100_000):
    """Ten edges per vertex."""
    return datasets.planted_partition(n, degree=20).W


def hub_graph(n=100_000):
    """As many edges, with power-law degrees and one vertex that is linked to all the others."""
    W = datasets.planted_partition(n, degree=19, mixing=1, power_law=2.2).W
    star = sp.csr_array((np.ones(n - 1, W.dtype), (np.zeros(n - 1, np.int32), np.arange(1, n))), W.shape)
    return W.maximum(star + star.T)

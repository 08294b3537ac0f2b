"""Seeded graphs with known clusters, and false edges for any graph."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp
from scipy.special import ndtr

from robustge._core.arrays import Array, Matrix, Sparse

Seed: TypeAlias = int | np.random.Generator | None
Pairs: TypeAlias = tuple[Array, Array]

PAPER_CLUSTERS = 4
PAPER_FEATURES = 20
RING_SIZE = 16
VERTICES_PER_SPAM_HUB = 100


class Dataset(NamedTuple):
    """Features, symmetric loop-free weights, and each vertex's true cluster."""

    X: Array
    W: Sparse
    labels: Array


def bernoulli(
    n: int = 200, *, inside: float = 0.05, across: float = 0.03, decoy: bool = False, random_state: Seed = 0
) -> Dataset:
    """The paper's first graph: a pair is linked with probability `inside` a cluster, or `across` two.

    With `decoy`, the features also hold a stronger split that has nothing to do with the graph.
    """
    if not (0 <= inside <= 1 and 0 <= across <= 1):
        raise ValueError(f"inside and across are probabilities, got {inside} and {across}")
    rng = np.random.default_rng(random_state)
    return _four_clusters(n, decoy, rng, lambda same: rng.random(len(same)) < np.where(same, inside, across))


def truncated_normal(
    n: int = 200, *, inside: float = 0.3, across: float = 2.0, decoy: bool = False, random_state: Seed = 0
) -> Dataset:
    """The paper's second graph: weights 0, 1 or 2 whose mean is 1 for every pair.

    A weight is a normal with centre 1 and spread `inside` a cluster or `across` two, cut to [-0.5, 2.5]
    and rounded. Swap the spreads for the wide-inside form. `decoy` is as in `bernoulli`.
    """
    if not (inside > 0 and across > 0):
        raise ValueError(f"inside and across are spreads above 0, got {inside} and {across}")
    rng = np.random.default_rng(random_state)

    def draw_weights(same: Array) -> Array:
        spread = np.where(same, inside, across)
        chance_of_one = (ndtr(0.5 / spread) - 0.5) / (ndtr(1.5 / spread) - 0.5)
        return np.where(rng.random(len(same)) < chance_of_one, 1, 2 * rng.integers(2, size=len(same)))

    return _four_clusters(n, decoy, rng, draw_weights)


def planted_partition(
    n: int = 100_000,
    *,
    n_clusters: int = 10,
    degree: float = 10.0,
    mixing: float = 0.0,
    n_features: int = 64,
    noise: float = 4.0,
    power_law: float | None = None,
    random_state: Seed = 0,
) -> Dataset:
    """A sparse binary graph of equal clusters, in time and memory linear in its edges.

    It draws n·degree/2 edges and drops loops and repeats. An edge picks its second end from the whole
    graph with probability `mixing`, and otherwise from its first end's cluster. Features are a standard
    normal centre per cluster plus normal `noise`. `power_law` is the exponent of the degrees' tail,
    above 2; without it degrees are Poisson.
    """
    if not 1 <= n_clusters <= n:
        raise ValueError(f"n_clusters must be between 1 and n = {n}, got {n_clusters}")
    if not (degree >= 0 and 0 <= mixing <= 1):
        raise ValueError(f"degree must be at least 0 and mixing in [0, 1], got {degree} and {mixing}")
    if power_law is not None and not power_law > 2:
        raise ValueError(f"power_law must be above 2, got {power_law}")
    rng = np.random.default_rng(random_state)
    count = round(n * degree / 2)
    # The member of rank r is drawn in proportion to r^(-1/(power_law - 1)); this inverts that distribution.
    skew = 1.0 if power_law is None else (power_law - 1) / (power_law - 2)
    vertex_at = rng.permutation(n)
    labels = np.empty(n, np.int64)
    labels[vertex_at] = np.arange(n) % n_clusters
    sizes = np.bincount(labels)

    def draw_members(clusters: Array) -> Array:
        ranks = (rng.random(count) ** skew * sizes[clusters]).astype(np.int64)
        return np.take(vertex_at, ranks * n_clusters + clusters)

    clusters = rng.integers(n_clusters, size=count)
    first = draw_members(clusters)
    strays = rng.random(count) < mixing
    clusters[strays] = rng.integers(n_clusters, size=strays.sum())
    W = _mirror(_upper_pattern(first, draw_members(clusters), n).astype(np.float32))

    X = rng.standard_normal((n, n_features), dtype=np.float32)
    X *= noise
    for cluster, centre in enumerate(rng.standard_normal((n_clusters, n_features), dtype=np.float32)):
        X[vertex_at[cluster::n_clusters]] += centre
    return Dataset(X, W, labels)


def add_false_edges(
    W: Matrix, rate: float = 1.0, *, kind: str = "uniform", random_state: Seed = 0
) -> tuple[Sparse, Sparse]:
    """Return symmetric W with false edges added, and a boolean matrix that marks them.

    It draws `rate` pairs per edge and drops loops, repeats and pairs that are linked already. The false
    edges' weights are drawn from the true ones. `kind` says where they fall:

    - "uniform": between any two vertices.
    - "hubs": from spammers, 1% of the vertices, to anyone.
    - "degree": between vertices picked in proportion to their degree.
    - "rings": within cliques of 16 random vertices.
    - "friends": between two neighbours of one vertex.
    """
    if kind not in FALSE_EDGE_KINDS:
        raise ValueError(f"kind must be one of {', '.join(FALSE_EDGE_KINDS)}, got {kind!r}")
    if not 0 <= rate < np.inf:
        raise ValueError(f"rate must be a finite number of at least 0, got {rate}")
    true = sp.csr_array(W, copy=True)
    true.eliminate_zeros()
    if true.shape[0] != true.shape[1] or true.nnz == 0:
        raise ValueError(f"W must be square and have edges, got shape {true.shape} with {true.nnz} entries")
    rng = np.random.default_rng(random_state)
    i, j = FALSE_EDGE_KINDS[kind](true, round(rate * true.nnz / 2), rng)
    marks = _upper_pattern(i, j, true.shape[0]) > true.astype(bool)
    false = sp.csr_array((rng.choice(true.data, marks.nnz), marks.indices, marks.indptr), shape=true.shape)
    return true + _mirror(false), _mirror(marks)


def _four_clusters(
    n: int, decoy: bool, rng: np.random.Generator, draw_weights: Callable[[Array], Array]
) -> Dataset:
    labels = rng.integers(PAPER_CLUSTERS, size=n)
    X = _decoy_features(labels, rng) if decoy else _mixture_features(labels, rng)
    i, j = np.triu_indices(n, 1)
    upper = np.zeros((n, n), np.float32)
    upper[i, j] = draw_weights(labels[i] == labels[j])
    return Dataset(X.astype(np.float32), _mirror(sp.csr_array(upper)), labels)


def _mixture_features(labels: Array, rng: np.random.Generator) -> Array:
    centres = rng.standard_normal((PAPER_CLUSTERS, 5)) @ rng.standard_normal((5, PAPER_FEATURES))
    X: Array = centres[labels] + rng.standard_normal((len(labels), PAPER_FEATURES))
    X *= 4 / np.linalg.norm(X, axis=1).mean()
    return X


def _decoy_features(labels: Array, rng: np.random.Generator) -> Array:
    axes, _ = np.linalg.qr(rng.standard_normal((PAPER_FEATURES, PAPER_FEATURES)))
    decoys = PAPER_CLUSTERS + rng.integers(PAPER_CLUSTERS, size=len(labels))
    X: Array = 3 * axes[labels] + 5 * axes[decoys] + rng.normal(0, 0.7, (len(labels), PAPER_FEATURES))
    return X


def _upper_pattern(i: Array, j: Array, n: int) -> Sparse:
    """The distinct pairs among (i, j), loops aside, as a boolean upper triangle."""
    index, proper = sp.get_index_dtype(maxval=n), i != j
    ends = np.minimum(i, j)[proper].astype(index), np.maximum(i, j)[proper].astype(index)
    return sp.csr_array((np.ones(proper.sum(), bool), ends), shape=(n, n))


def _mirror(upper: Sparse) -> Sparse:
    return sp.csr_array(upper + upper.T)


def _uniform_pairs(W: Sparse, count: int, rng: np.random.Generator) -> Pairs:
    return rng.integers(W.shape[0], size=count), rng.integers(W.shape[0], size=count)


def _hub_pairs(W: Sparse, count: int, rng: np.random.Generator) -> Pairs:
    n = W.shape[0]
    hubs = rng.choice(n, max(1, n // VERTICES_PER_SPAM_HUB), replace=False)
    return rng.choice(hubs, count), rng.integers(n, size=count)


def _degree_pairs(W: Sparse, count: int, rng: np.random.Generator) -> Pairs:
    return rng.choice(W.indices, count), rng.choice(W.indices, count)


def _ring_pairs(W: Sparse, count: int, rng: np.random.Generator) -> Pairs:
    first, second = np.triu_indices(RING_SIZE, 1)
    rings = rng.integers(W.shape[0], size=(count // len(first) + 1, RING_SIZE))
    return rings[:, first].ravel()[:count], rings[:, second].ravel()[:count]


def _friend_pairs(W: Sparse, count: int, rng: np.random.Generator) -> Pairs:
    friend = rng.choice(W.indices, count)
    first, second = W.indices[rng.integers(W.indptr[friend], W.indptr[friend + 1], size=(2, count))]
    return first, second


FALSE_EDGE_KINDS = {
    "uniform": _uniform_pairs,
    "hubs": _hub_pairs,
    "degree": _degree_pairs,
    "rings": _ring_pairs,
    "friends": _friend_pairs,
}

"""Cluster an embedding, and score it against known labels.

Rows are scaled to unit length first, so only directions count. A label is unknown if it is a negative
number, NaN, None or empty text; such vertices are left out of the scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, silhouette_score
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import normalize

from robustge._core.arrays import Array, Matrix

UNKNOWN = -1
CLUSTER_COUNTS = (*range(2, 13), 14, 16, 20, 25, 30)
STARTS = 10
SAMPLE, SAMPLE_PER_CLUSTER = 2000, 500
SCORE_NAMES = ("ARI", "NMI", "probe accuracy")


class ClusterScores(NamedTuple):
    ari: float
    nmi: float


class Scores(NamedTuple):
    ari: float
    nmi: float
    accuracy: float


def cluster(embedding: Matrix, n_clusters: int | None = None, *, random_state: int = 0) -> Array:
    """Each vertex's k-means cluster, from the best of ten starts on a sample.

    Without `n_clusters`, it takes the count from 2 to 30 with the best silhouette on a sample.
    """
    if n_clusters is None:
        n_clusters = _best_cluster_count(embedding, random_state)
    if not 1 <= n_clusters <= embedding.shape[0]:
        raise ValueError(f"cannot make {n_clusters} clusters of {embedding.shape[0]} vertices")
    vectors = normalize(embedding)
    sample = _sample(vectors, max(SAMPLE, SAMPLE_PER_CLUSTER * n_clusters), random_state)
    k_means = KMeans(n_clusters, n_init=STARTS, random_state=random_state).fit(sample)
    if sample is not vectors:
        k_means = KMeans(n_clusters, init=k_means.cluster_centers_, max_iter=50).fit(vectors)
    return np.asarray(k_means.labels_)


def cluster_scores(embedding: Matrix, labels: ArrayLike, *, random_state: int = 0) -> ClusterScores:
    """Adjusted Rand index and normalised mutual information of k-means, with one cluster per class."""
    vectors, classes = _labelled(embedding, labels)
    found = cluster(vectors, classes.max() + 1, random_state=random_state)
    return ClusterScores(adjusted_rand_score(classes, found), normalized_mutual_info_score(classes, found))


def probe_accuracy(embedding: Matrix, labels: ArrayLike, *, random_state: int = 0) -> float:
    """Accuracy of a logistic regression that is fitted on 10% of the labels and tested on the rest."""
    vectors, classes = _labelled(embedding, labels)
    vectors = normalize(vectors)
    order = np.random.default_rng(random_state).permutation(len(classes))
    train, test = np.split(order, [max(1, len(order) // 10)])
    if np.ptp(classes[train]) == 0:  # a tiny graph: the probe has seen one class, so it predicts that
        return float(np.mean(classes[test] == classes[train[0]]))
    probe = LogisticRegression(C=10, max_iter=500).fit(vectors[train], classes[train])
    return float(probe.score(vectors[test], classes[test]))


def evaluate(embedding: Matrix, labels: ArrayLike, *, repeats: int = 3) -> Scores:
    """ARI, NMI and probe accuracy, each the mean over `repeats` seeds."""
    classes, _ = encode_labels(labels)
    runs = [
        (
            *cluster_scores(embedding, classes, random_state=seed),
            probe_accuracy(embedding, classes, random_state=seed),
        )
        for seed in range(repeats)
    ]
    return Scores(*np.mean(runs, axis=0).tolist())


def encode_labels(labels: ArrayLike) -> tuple[Array, Array]:
    """Each vertex's class number (UNKNOWN where it has none), and the classes' sorted names."""
    values = np.asarray(labels)
    if values.dtype.kind in "biuf":
        known = values >= 0
    else:
        known = np.array([value is not None and value == value and value != "" for value in values], bool)
    classes = np.full(len(values), UNKNOWN)
    names, classes[known] = np.unique(values[known], return_inverse=True)
    return classes, names


def _labelled(embedding: Matrix, labels: ArrayLike) -> tuple[Matrix, Array]:
    classes, names = encode_labels(labels)
    if len(classes) != embedding.shape[0]:
        raise ValueError(f"there are {len(classes)} labels for {embedding.shape[0]} vertices")
    if len(names) < 2:
        raise ValueError(f"scoring needs labels of at least two classes, got {len(names)}")
    known = classes != UNKNOWN
    return embedding[known], classes[known]


def _sample(vectors: Matrix, size: int, random_state: int) -> Matrix:
    n = vectors.shape[0]
    return (
        vectors if n <= size else vectors[np.random.default_rng(random_state).choice(n, size, replace=False)]
    )


def _best_cluster_count(embedding: Matrix, random_state: int) -> int:
    sample = normalize(_sample(embedding, SAMPLE, random_state))
    distances = cosine_distances(sample)
    distinct = len(distances) - np.triu(distances < 1e-5, 1).any(axis=0).sum()

    def silhouette(count: int) -> float:
        found = KMeans(count, n_init=3, random_state=random_state).fit_predict(sample)
        return float(silhouette_score(distances, found, metric="precomputed"))

    counts = [count for count in CLUSTER_COUNTS if count <= min(distinct, len(distances) // 2)]
    return max(counts, key=silhouette, default=1)

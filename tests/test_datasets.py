import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import truncnorm

from robustge import datasets
from robustge.evaluation import cluster_scores

GENERATORS = [datasets.bernoulli, datasets.truncated_normal, datasets.planted_partition]


def assert_undirected(W):
    assert isinstance(W, sp.csr_array)
    assert W.has_canonical_format
    assert (W != W.T).nnz == 0
    assert not W.diagonal().any()
    assert W.data.all()


def weights_inside_and_across(W, labels):
    i, j = np.triu_indices(len(labels), 1)
    weights, same = W.toarray()[i, j], labels[i] == labels[j]
    return weights[same], weights[~same]


@pytest.mark.parametrize("generate", GENERATORS)
def test_graphs_are_undirected_and_seeded(generate):
    first, again, other = (generate(203, random_state=seed) for seed in (1, 1, 2))
    assert_undirected(first.W)
    assert len(first.X) == len(first.labels) == first.W.shape[0] == 203
    assert np.array_equal(first.X, again.X)
    assert (first.W != again.W).nnz == 0
    assert (first.W != other.W).nnz > 0


def test_bernoulli_has_the_papers_rates():
    X, W, labels = datasets.bernoulli(1000)
    inside, across = weights_inside_and_across(W, labels)
    assert (inside.mean(), across.mean()) == pytest.approx((0.05, 0.03), abs=0.002)
    assert np.linalg.norm(X, axis=1).mean() == pytest.approx(4)


@pytest.mark.parametrize("spreads", [(0.3, 2.0), (2.0, 0.3)])
def test_truncated_normal_is_a_cut_and_rounded_normal(spreads):
    _, W, labels = datasets.truncated_normal(800, inside=spreads[0], across=spreads[1])
    for weights, spread in zip(weights_inside_and_across(W, labels), spreads, strict=True):
        law = truncnorm(-1.5 / spread, 1.5 / spread, loc=1, scale=spread)
        shares = np.bincount(weights.astype(int)) / len(weights)
        assert shares == pytest.approx(np.diff(law.cdf([-0.5, 0.5, 1.5, 2.5])), abs=0.01)


def test_decoy_features_hold_the_clusters_but_mislead_k_means():
    X, _, labels = datasets.bernoulli(600, decoy=True)
    assert cluster_scores(X, labels).ari < 0.05
    centres = np.array([X[labels == k].mean(axis=0) for k in range(4)])
    assert np.linalg.norm(centres[1:] - centres[0], axis=1) == pytest.approx(3 * 2**0.5, rel=0.1)


@pytest.mark.parametrize("mixing", [0.0, 0.4])
def test_planted_partition_has_the_degree_and_mixing_asked_for(mixing):
    _, W, labels = datasets.planted_partition(50_000, n_clusters=4, degree=8, mixing=mixing, n_features=2)
    i, j = W.nonzero()
    assert W.nnz / 50_000 == pytest.approx(8, rel=0.01)
    assert np.mean(labels[i] != labels[j]) == pytest.approx(mixing * 3 / 4, abs=0.005)


def test_power_law_degrees_have_the_exponent_asked_for():
    degrees = datasets.planted_partition(100_000, n_features=1, power_law=3).W.sum(axis=0)
    tail = degrees[degrees >= 40]
    assert 1 + 1 / np.log(tail / 39.5).mean() == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("kind", datasets.FALSE_EDGE_KINDS)
def test_false_edges_are_marked_and_leave_the_true_ones(kind):
    W = datasets.planted_partition(3000, n_features=1).W
    W = W + 2 * W.multiply(W @ W > 0)
    noisy, false = datasets.add_false_edges(W, 0.5, kind=kind)
    assert_undirected(noisy)
    assert_undirected(false)
    assert (noisy - noisy.multiply(false) != W).nnz == 0
    assert 0.4 < false.nnz / W.nnz <= 0.501
    assert set(noisy[false.nonzero()]) == {1, 3}
    assert (datasets.add_false_edges(W, 0.5, kind=kind)[0] != noisy).nnz == 0


def test_each_kind_of_false_edge_falls_where_it_says():
    W = datasets.planted_partition(5000, n_features=1, power_law=3).W
    false = {kind: datasets.add_false_edges(W, 0.2, kind=kind)[1] * 1.0 for kind in datasets.FALSE_EDGE_KINDS}
    assert np.sort(false["hubs"].sum(axis=0))[-50:].sum() >= false["hubs"].nnz / 2
    assert np.corrcoef(false["degree"].sum(axis=0), W.sum(axis=0))[0, 1] > 0.7
    assert abs(np.corrcoef(false["uniform"].sum(axis=0), W.sum(axis=0))[0, 1]) < 0.1
    assert np.median((false["rings"] @ false["rings"])[false["rings"].nonzero()]) == 14
    assert (W @ W)[false["friends"].nonzero()].all()


def test_a_rate_of_zero_adds_nothing():
    W = datasets.bernoulli().W
    noisy, false = datasets.add_false_edges(W.toarray(), 0)
    assert (noisy != W).nnz == false.nnz == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: datasets.bernoulli(inside=2), "probabilities"),
        (lambda: datasets.truncated_normal(across=0), "spreads"),
        (lambda: datasets.planted_partition(5), "n_clusters"),
        (lambda: datasets.planted_partition(power_law=2), "power_law"),
        (lambda: datasets.add_false_edges(1 - np.eye(3), kind="spam"), "uniform, hubs"),
        (lambda: datasets.add_false_edges(1 - np.eye(3), -1), "rate"),
        (lambda: datasets.add_false_edges(np.zeros((3, 3))), "have edges"),
    ],
)
def test_bad_options_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

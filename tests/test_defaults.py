"""One set of defaults on features, graphs and false edges as they come."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import robustge
from robustge import datasets
from robustge.evaluation import cluster_scores, probe_accuracy


def ari(X, W, labels, **options):
    return cluster_scores(robustge.fit(X, W, **options).embedding_, labels).ari


@pytest.fixture(scope="module")
def planted():
    return datasets.planted_partition(2000, n_clusters=8, n_features=32, noise=2.5)


@pytest.mark.parametrize(
    "generate",
    [
        lambda seed: datasets.bernoulli(random_state=seed),
        lambda seed: datasets.truncated_normal(random_state=seed),
        lambda seed: datasets.bernoulli(600, decoy=True, random_state=seed),
        lambda seed: datasets.truncated_normal(decoy=True, random_state=seed),
        lambda seed: datasets.truncated_normal(inside=2.0, across=0.3, decoy=True, random_state=seed),
    ],
)
def test_the_papers_graphs_and_their_decoys(generate):
    assert np.mean([ari(*generate(seed)) for seed in range(3)]) > 0.9


def test_only_the_learned_weights_see_a_wide_spread_inside():
    graph = datasets.truncated_normal(inside=2.0, across=0.3, decoy=True)
    options = {
        "features": "raw",
        "trust": False,
        "hops": 0,
        "hidden": (),
        "n_components": 4,
        "max_steps": 300,
    }
    assert ari(*graph, weight_model="linear", **options) < 0.3
    assert ari(*graph, weight_model="learned", **options) > 0.9


@pytest.mark.parametrize("method", ["gamma", "beta", "ml"])
def test_the_unit_of_the_weights_changes_nothing(planted, method):
    X, W, _ = planted
    upper = sp.triu(W, format="csr").astype(float)
    upper.data = np.random.default_rng(0).lognormal(size=upper.nnz)
    small, large = (
        robustge.fit(X, upper * unit, method=method, max_steps=30).embedding_ for unit in (1e-6, 1e6)
    )
    np.testing.assert_allclose(small[:200] @ small.T, large[:200] @ large.T, atol=0.02)


@pytest.mark.parametrize("density", [0.15, 1])
def test_units_of_columns_and_constant_columns_change_nothing(planted, density):
    X, W, labels = planted
    X = X * (np.quantile(X, 1 - density) <= X)
    messy = np.column_stack([X * np.logspace(-9, 9, 32), np.full(len(X), 7.0), np.zeros(len(X))])
    assert ari(messy, W, labels) == pytest.approx(ari(X, W, labels), abs=0.02)


@pytest.mark.parametrize(
    "columns", [None, lambda n: np.ones((n, 1)), lambda n: sp.csr_array((n, 9)), sp.eye_array]
)
def test_structure_is_found_without_useful_features(planted, columns):
    assert ari(columns and columns(2000), planted.W, planted.labels) > 0.9


@pytest.mark.parametrize(("kind", "least_auc"), [("uniform", 0.9), ("hubs", 0.97), ("degree", 0.9)])
@pytest.mark.parametrize("rate", [0.2, 1])
def test_false_edges_are_counted_and_named(planted, kind, least_auc, rate):
    W, false = datasets.add_false_edges(planted.W, rate, kind=kind, random_state=5)
    fitted = robustge.fit(planted.X, W, max_steps=0)
    assert fitted.contamination_ == pytest.approx(false.nnz / W.nnz, abs=0.06)
    assert (fitted.edge_trust_ != fitted.edge_trust_.T).nnz == 0
    assert fitted.edge_trust_.nnz == W.nnz
    assert roc_auc_score(~false[W.nonzero()], fitted.edge_trust_[W.nonzero()]) > least_auc


@pytest.mark.parametrize("n_clusters", [2, 3])
def test_few_communities_still_get_a_verdict(n_clusters):
    X, W, _ = datasets.planted_partition(600, n_clusters=n_clusters, n_features=4, noise=0.3)
    dirty = datasets.add_false_edges(W, 0.5, random_state=5)[0]
    assert robustge.fit(X, dirty, max_steps=0).contamination_ == pytest.approx(1 / 3, abs=0.07)


def test_the_edges_of_a_featureless_tree_are_not_called_false():
    fitted = robustge.fit(None, nx.barabasi_albert_graph(3000, 1, seed=0), max_steps=0)
    assert np.isnan(fitted.contamination_)


def test_rings_of_fake_accounts_are_named():
    X, W, _ = datasets.planted_partition(4000, n_clusters=20, n_features=32, noise=1.0)
    dirty, false = datasets.add_false_edges(W, 0.5, kind="rings", random_state=5)
    fitted = robustge.fit(X, dirty, max_steps=0)
    assert fitted.contamination_ == pytest.approx(false.nnz / dirty.nnz, abs=0.06)
    assert roc_auc_score(~false[dirty.nonzero()], fitted.edge_trust_[dirty.nonzero()]) > 0.9


def test_weights_are_evidence_too(planted):
    dirty, false = datasets.add_false_edges(planted.W, 1, random_state=5)
    fitted = robustge.fit(planted.X, dirty + 9 * false, max_steps=0)
    assert roc_auc_score(~false[dirty.nonzero()], fitted.edge_trust_[dirty.nonzero()]) > 0.99


def test_a_clean_graph_is_trusted_and_a_random_one_gets_no_verdict(planted):
    assert robustge.fit(planted.X, planted.W, max_steps=0).contamination_ < 0.03
    fitted = robustge.fit(planted.X, datasets.planted_partition(2000, n_clusters=1, random_state=3).W)
    assert np.isnan(fitted.contamination_)
    assert (fitted.edge_trust_.data == 1).all()
    assert fitted.hops_ == 0


def test_a_probe_fitted_on_seen_vertices_works_on_unseen_ones(planted):
    X, W, labels = planted
    W = datasets.add_false_edges(W, 0.5)[0]
    fitted = robustge.fit(X[:1500], W[:1500, :1500])
    probe = LogisticRegression(C=10).fit(fitted.embedding_, labels[:1500])
    by_features = LogisticRegression().fit(X[:1500], labels[:1500]).score(X[1500:], labels[1500:])
    assert probe.score(fitted.transform(X[1500:]), labels[1500:]) > by_features - 0.05
    assert probe.score(fitted.transform(X, graph=W)[1500:], labels[1500:]) > 0.95


@pytest.mark.parametrize("options", [{}, {"trust": False}, {"features": "raw", "max_steps": 100}])
def test_score_pairs_predicts_hidden_links(planted, options):
    i, j = sp.triu(planted.W).nonzero()
    hidden = np.arange(len(i)) % 10 == 0
    visible = sp.csr_array((np.ones((~hidden).sum()), (i[~hidden], j[~hidden])), shape=planted.W.shape)
    fitted = robustge.fit(planted.X, visible, **options)
    linked = fitted.score_pairs(i[hidden], j[hidden])
    others = fitted.score_pairs(*np.random.default_rng(9).integers(2000, size=(2, len(linked))))
    assert roc_auc_score(np.arange(2 * len(linked)) < len(linked), np.r_[linked, others]) > 0.9


AWKWARD = {
    "one edge": nx.path_graph(2),
    "triangle": nx.complete_graph(3),
    "complete": nx.complete_graph(40),
    "star": nx.star_graph(300),
    "path": nx.path_graph(300),
    "matching": nx.Graph((2 * k, 2 * k + 1) for k in range(150)),
    "bipartite": nx.complete_bipartite_graph(5, 100),
    "mostly isolated": nx.disjoint_union(nx.complete_graph(12), nx.empty_graph(200)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("width", [0, 1, 300])
def test_awkward_graphs(name, width):
    W = nx.to_scipy_sparse_array(AWKWARD[name])
    X = np.random.default_rng(0).normal(size=(W.shape[0], width)) if width else None
    fitted = robustge.fit(X, W, max_steps=20)
    assert np.isfinite(fitted.embedding_).all()
    assert np.isfinite(fitted.score_pairs([0], [1])).all()
    assert ((fitted.edge_trust_.data > 0) & (fitted.edge_trust_.data <= 1)).all()


def test_a_bipartite_graph_puts_both_sides_in_one_space():
    _, W, labels = datasets.planted_partition(2000, n_clusters=4, degree=24, mixing=0.1)
    across = W[:1000, 1000:]
    assert ari(None, sp.block_array([[None, across], [across.T, None]]), labels) > 0.9


def test_cora_with_half_its_edges_false(real_graph):
    X, W, labels = real_graph("cora")
    fitted = robustge.fit(X, datasets.add_false_edges(W, 1)[0])
    assert probe_accuracy(fitted.embedding_, labels) > 0.8
    assert fitted.contamination_ == pytest.approx(0.5, abs=0.05)


def test_actor_gets_no_verdict(real_graph):
    fitted = robustge.fit(*real_graph("actor")[:2], max_steps=0)
    assert np.isnan(fitted.contamination_)
    assert (fitted.edge_trust_.data == 1).all()

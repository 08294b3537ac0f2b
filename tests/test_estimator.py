import multiprocessing
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import robustge
from robustge import RobustGE, datasets
from robustge._core.options import PAPER_EXACT
from robustge._fit import memory
from robustge._inputs import as_features

SETTINGS = [
    {},
    PAPER_EXACT,
    {"features": "raw"},
    {"method": "ml"},
    {"hops": 3, "hidden": (8, 8), "n_components": 5},
]


@pytest.fixture(scope="module")
def graph():
    X, W, labels = datasets.planted_partition(600, n_clusters=4, n_features=20, noise=2.0)
    return X, datasets.add_false_edges(W, 0.5)[0], labels


@pytest.fixture(scope="module")
def model(graph):
    return robustge.fit(*graph[:2], max_steps=20)


class OnARing(RobustGE):
    def fit(self, X, y=None, *, graph=None):
        n = as_features(X).X.shape[0]
        if n == 1:
            raise ValueError("1 sample makes no ring.")
        return super().fit(X, graph=sp.eye_array(n, k=1))


@parametrize_with_checks([OnARing(max_steps=2, hops=0)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("has_features", [True, False])
def test_transform_repeats_the_embedding(graph, options, has_features):
    X, W = graph[0] if has_features else None, graph[1]
    fitted = robustge.fit(X, W, max_steps=20, **options)
    assert fitted.embedding_.dtype == np.float32
    np.testing.assert_array_equal(fitted.transform(X, graph=W), fitted.embedding_)


def test_vertices_without_edges_are_isolated_vertices(graph):
    X, W, _ = graph
    fitted = robustge.fit(X, W, hops=3, max_steps=20)
    with_strays = fitted.transform(np.vstack([X, X[:5] + 1]), graph=sp.block_diag([W, sp.csr_array((5, 5))]))
    np.testing.assert_allclose(with_strays[-5:], fitted.transform(X[:5] + 1), atol=1e-5)


def test_the_paper_options_return_the_network_output(graph):
    X, W, _ = graph
    fitted = robustge.fit(X, W, hidden=(7,), n_components=3, max_steps=5, **PAPER_EXACT)
    (first, bias), (second, shift) = fitted._fitted.model.embedder.encoder.layers
    np.testing.assert_allclose(fitted.embedding_, np.maximum(X @ first + bias, 0) @ second + shift, atol=1e-5)


@pytest.mark.parametrize("width", [1, 7, 300])
def test_n_components_is_the_width(graph, width):
    assert robustge.fit(*graph[:2], n_components=width, max_steps=1).embedding_.shape == (600, width)


@pytest.mark.parametrize(
    "options", [{}, PAPER_EXACT | {"max_steps": 20}, {"method": "beta", "max_steps": 20}]
)
def test_threads_change_no_bit(options):
    X, W, _ = datasets.planted_partition(5000)
    W = datasets.add_false_edges(W, 0.5)[0]
    one, three = (robustge.fit(X, W, n_jobs=n_jobs, **options) for n_jobs in (1, 3))
    np.testing.assert_array_equal(one.embedding_, three.embedding_)
    np.testing.assert_array_equal(one.edge_trust_.data, three.edge_trust_.data)


def test_the_seed_matters(graph, model):
    for random_state in 1, None, np.random.default_rng(0), np.random.RandomState(0):
        other = robustge.fit(*graph[:2], max_steps=20, random_state=random_state)
        assert not np.array_equal(other.embedding_, model.embedding_)


def with_wide_indices(matrix):
    matrix = sp.csr_array(matrix)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


STORAGE = st.sampled_from([np.asfortranarray, sp.csc_matrix, sp.coo_array, sp.lil_array, with_wide_indices])


@settings(max_examples=10)
@given(STORAGE, STORAGE, st.sampled_from([np.float32, np.float64, np.int64]), st.sampled_from([0.1, 0.9]))
def test_storage_changes_nothing(store_X, store_W, dtype, density):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 9, (150, 30)) * (rng.random((150, 30)) < density)
    W = np.triu(datasets.planted_partition(150, n_clusters=3).W.toarray() * rng.integers(1, 30, (150, 150)))
    expected = robustge.fit(X, W + W.T, max_steps=5).embedding_
    found = robustge.fit(store_X(X.astype(dtype)), store_W((W + W.T).astype(dtype)), max_steps=5).embedding_
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-3)


@pytest.mark.parametrize("options", SETTINGS)
def test_inputs_are_neither_modified_nor_kept(graph, options):
    X, W = graph[0].copy(), graph[1].copy()
    for array in X, W.data, W.indices, W.indptr:
        array.flags.writeable = False
    fitted = robustge.fit(X, W, max_steps=3, **options)
    assert not np.shares_memory(fitted.edge_trust_.indices, W.indices)


@pytest.mark.parametrize("options", [{}, PAPER_EXACT | {"hidden": (4,)}])
def test_a_sparse_x_is_never_made_dense(options):
    n, d = 20_000, 2_000_000  # 160 GB if dense.
    columns = np.random.default_rng(0).integers(40, size=n) * (d // 40)
    X = sp.csr_array((np.ones(n), columns, np.arange(n + 1)), shape=(n, d))
    fitted = robustge.fit(X, sp.eye_array(n, k=1), max_steps=2, **options)
    assert np.isfinite(fitted.transform(X[:3])).all()


def test_scikit_learn_tools(graph, model):
    X, W, labels = graph
    np.testing.assert_array_equal(clone(model).fit_transform(X, graph=W), model.embedding_)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X), model.transform(X))
    pipeline = make_pipeline(StandardScaler(), RobustGE(max_steps=20), LogisticRegression())
    assert pipeline.fit(X, labels, robustge__graph=W).score(X, labels) > 0.8
    with pytest.raises(ValueError, match="cross-validation"):
        cross_val_score(pipeline, X, labels, params={"robustge__graph": W}, error_score="raise")


def test_results_carry_ids_and_columns_are_matched_by_name(graph):
    X, W, _ = graph
    ids = [f"v{k}" for k in range(len(X))]
    frame = pd.DataFrame(X, index=ids).add_prefix("x")
    network = nx.relabel_nodes(nx.from_scipy_sparse_array(W), dict(enumerate(ids)))
    fitted = RobustGE(max_steps=5).set_output(transform="pandas")
    table = fitted.fit_transform(frame[::-1], graph=network)
    assert list(table.index) == list(fitted.ids_) == ids[::-1]
    pd.testing.assert_frame_equal(fitted.transform(frame.iloc[:4, ::-1]), fitted.transform(frame[:4]))
    with pytest.raises(ValueError, match="lacks the fitted columns 'x3'"):
        fitted.transform(frame.drop(columns="x3"))


def test_a_featureless_model_places_new_vertices_by_their_edges():
    network = nx.relabel_nodes(nx.planted_partition_graph(2, 60, 0.3, 0.01, seed=0), str)
    fitted = robustge.fit(None, network)
    grown = nx.Graph([("new", "3"), ("new", "4"), *network.edges])
    placed = fitted.transform(None, graph=grown)[0]
    assert (fitted.embedding_[:60] @ placed).mean() > (fitted.embedding_[60:] @ placed).mean() + 0.2
    with pytest.raises(ValueError, match="needs graph="):
        fitted.transform(np.ones((2, 3)))
    with pytest.raises(ValueError, match="none of the graph's ids"):
        fitted.transform(None, graph=nx.Graph([("a", "b")]))


@pytest.mark.parametrize(
    "options",
    [
        {"gamma": 0},
        {"gamma": np.nan},
        {"beta": -1},
        {"method": "GAMMA"},
        {"n_components": 0},
        {"n_components": 10**9},
        {"hidden": (8, 0)},
        {"hidden": "wide"},
        {"hops": -1},
        {"shuffle": 3},
        {"max_steps": 1.5},
        {"batch_size": 0},
        {"learning_rate": 0},
        {"validation_fraction": 1},
        {"trust": "no"},
        {"features": None},
        {"weight_model": "learned", "method": "ml"},
        {"n_jobs": 0},
        {"random_state": -1},
        {"checkpoint": True},
    ],
)
def test_a_bad_option_is_named(graph, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        robustge.fit(*graph[:2], **options)


def test_bad_data_names_the_cause(graph, model):
    X, W, _ = graph
    for arguments, cause in [
        ((np.where(X[3, 4] == X, np.nan, X), W), "NaN in row 3, column 4"),
        ((X, -W), "not negative"),
        ((X[:10], W), "10 rows"),
        ((X, W * 0), "no edges"),
        ((X,), "needs a graph"),
    ]:
        with pytest.raises(ValueError, match=cause):
            robustge.fit(*arguments)
    with pytest.raises(ValueError, match="expecting 20 features"):
        model.transform(X[:, :5])
    with pytest.raises(ValueError, match="needs them too"):
        model.transform(None, graph=W)
    with pytest.raises(NotFittedError):
        RobustGE().transform(X)


def test_score_pairs_takes_any_shape_and_checks_rows(model):
    scores = model.score_pairs(np.arange(3)[:, None], np.arange(5, 9))
    assert scores.shape == (3, 4)
    np.testing.assert_allclose(model.score_pairs(6, 1), scores[1, 1], rtol=1e-5)
    assert model.score_pairs([], []).shape == (0,)
    for rows, cause in ([600], "holds 600"), ([-1], "holds -1"), (["a"], "row numbers"):
        with pytest.raises(ValueError, match=cause):
            model.score_pairs([0], rows)


def test_a_fit_that_cannot_fit_in_memory_is_refused(graph, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 1 << 10)
    with pytest.raises(MemoryError, match=r"needs about [\d.]+ GiB"):
        robustge.fit(*graph[:2])


def test_progress_goes_to_stderr_only_if_wanted(graph, capsys):
    robustge.fit(*graph[:2], max_steps=1)
    assert capsys.readouterr() == ("", "")
    robustge.fit(*graph[:2], max_steps=1, verbose=True)
    assert capsys.readouterr().err


def embed_generated_graph():
    return robustge.fit(*datasets.planted_partition(4000)[:2], max_steps=5).embedding_


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_fit():
    expected = embed_generated_graph()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(embed_generated_graph).get(60), expected)

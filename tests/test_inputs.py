import subprocess
import sys
import tracemalloc

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from robustge._inputs import as_features, as_graph, as_weights
from robustge._inputs.graph import Graph, merge_edges

# A repeat, a pair listed both ways, a loop and a zero.
EDGES = [(0, 1, 1.0), (0, 1, 2.0), (1, 0, 2.5), (2, 1, 4.0), (3, 3, 9.0), (0, 3, 0.0), (3, 2, 0.5)]
MERGED = np.array([[0, 3, 0, 0], [3, 0, 4, 0], [0, 4, 0, 0.5], [0, 0, 0.5, 0]])
COLUMNS = dict(zip(["source", "target", "weight"], map(list, zip(*EDGES, strict=True)), strict=True))
COO = sp.coo_array((COLUMNS["weight"], (COLUMNS["source"], COLUMNS["target"])), shape=(4, 4))
NAMED = pd.DataFrame({"source": ["b", "c"], "target": ["a", "b"], "weight": [1.0, 2.0]})
seeds = st.integers(0, 2**32 - 1)


def multidigraph():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(4))
    graph.add_weighted_edges_from(EDGES)
    return graph


SOURCES = {
    "dense": COO.toarray,
    "list": lambda: COO.toarray().tolist(),
    **{
        name: lambda name=name: COO.copy().asformat(name)
        for name in ["coo", "csr", "csc", "lil", "dok", "bsr", "dia"]
    },
    "csr_matrix": lambda: sp.csr_matrix(COO),
    "networkx": multidigraph,
    "igraph": lambda: igraph.Graph(
        [e[:2] for e in EDGES], directed=True, edge_attrs={"weight": COLUMNS["weight"]}
    ),
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "reordered columns": lambda: pl.DataFrame(COLUMNS).select("weight", "target", "source"),
    "categories": lambda: (
        pl.DataFrame(COLUMNS).cast({"source": str, "target": str}).cast({pl.String: pl.Categorical})
    ),
    "adjacency frame": lambda: pd.DataFrame(COO.toarray(), list("abcd"), list("abcd"))[list("dcab")],
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_follows_the_merge_rule(name):
    W = as_weights(SOURCES[name]())
    assert isinstance(W, sp.csr_array)
    assert W.has_canonical_format
    assert W.nnz == 6
    np.testing.assert_array_equal(W.toarray(), MERGED)


def test_a_flag_is_not_a_weight():
    assert as_weights(NAMED.drop(columns="weight").assign(is_fraud=[True, False])).nnz == 4


def test_notes_say_what_changed():
    assert as_graph(None, pd.DataFrame(COLUMNS)).notes == (
        "Edges run from column 'source' to 'target', weighted by 'weight'.",
        "Added up 1 repeated edge.",
        "Dropped 1 edge of weight 0.",
        "Dropped 1 loop.",
        "Merged 1 pair listed both ways, keeping the larger weight.",
    )


def test_a_symmetric_matrix_loses_only_its_diagonal():
    graph = as_graph(None, MERGED + np.diag([1, 0, 2, 0]))
    assert graph.notes == ("Dropped 2 loops.",)
    assert graph.W.nnz == 6
    np.testing.assert_array_equal(graph.W.toarray(), MERGED)


@given(seeds, st.integers(2, 30))
def test_merging_matches_the_rule_in_any_order(seed, n):
    rng = np.random.default_rng(seed)
    (sources, targets), weights = rng.integers(n, size=(2, 100)), rng.lognormal(0, 5, 100)
    summed = np.zeros((n, n))
    np.add.at(summed, (sources, targets), weights)
    W = merge_edges(sources, targets, weights, n)[0].toarray()
    np.testing.assert_allclose(W, np.maximum(summed, summed.T) * (1 - np.eye(n)), rtol=1e-13)
    order = rng.permutation(100)
    np.testing.assert_array_equal(
        merge_edges(sources[order], targets[order], weights[order], n)[0].toarray(), W
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_asymmetry_of_one_bit_is_merged(dtype):
    dense = np.array([[0, 1e9, 1e-9], [1e9, 0, 1e9], [1e-9, 1e9, 0]], dtype=dtype)
    dense[0, 2] = np.nextafter(dense[0, 2], dtype(1))
    W = as_weights(dense)
    assert W.dtype == dtype
    assert W[2, 0] == W[0, 2] == dense[0, 2]


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_canonical_weights_are_not_copied(index):
    W = as_weights(sp.random_array((2000, 2000), density=0.05, random_state=0))
    W.indices, W.indptr = W.indices.astype(index), W.indptr.astype(index)
    tracemalloc.start()
    result = as_weights(W)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.shares_memory(result.data, W.data)
    assert peak < W.data.nbytes / 10


def test_inputs_are_not_modified():
    parts = np.array([1, 2, 3, 0]), np.array([1, 0, 1, 0]), np.array([0, 3, 4])
    matrix = sp.csr_array(tuple(part.copy() for part in parts), shape=(2, 2))
    as_graph(matrix, matrix)
    for after, before in zip((matrix.data, matrix.indices, matrix.indptr), parts, strict=True):
        np.testing.assert_array_equal(after, before, strict=True)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (None, "Pass a matrix"),
        ("edges.csv", "read_graph"),
        (np.ones((20, 30)), "cross-validation"),
        (np.ones((10, 2)), "list of edges"),
        (np.array([[0, -1], [0, 0]]), r"W\[0, 1\] is -1"),
        (sp.csc_array([[0, 0], [np.nan, 0]]), r"W\[1, 0\] is NaN"),
        (np.diag([1, -1]), r"W\[1, 1\] is -1"),
        (np.diag([1, np.inf]), r"W\[1, 1\] is inf"),
        (np.eye(2) * 1j, "Complex"),
        (NAMED.assign(weight=[1, -2]), "from 'c' to 'b' is -2"),
        (NAMED.assign(weight=["1", "x"]), "'weight' must hold numbers"),
        (NAMED.assign(target=["a", None]), "no 'target' in row 1"),
        (pl.DataFrame({"u": [1.0, np.nan], "v": [2.0, 1.0]}), "no 'u' in row 1"),
        (pd.DataFrame({"u": [1, 2], "v": ["2", "3"]}), "as a number and as text"),
        (pd.DataFrame({"id": [2], "friend_id": [1], "age": [30]}), "an edge's ends"),
        (NAMED.drop(columns="weight").assign(p=3, q=2), "'p', 'q' could be the weight"),
    ],
)
def test_bad_graphs_are_named(graph, message):
    with pytest.raises(ValueError, match=message):
        as_weights(graph)


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"f": [3.0, 9, 1, 2]}, index=list("czab")),
        pd.DataFrame({"f": [3.0, 9, 1, 2], "id": list("czab")}, index=[5, 2, 7, 1]),
        pl.DataFrame({"name": list("czab"), "f": [3.0, 9, 1, 2]}),
        Graph(np.array([[3.0], [9], [1], [2]]), sp.csr_array((4, 4)), np.array(list("czab")), ("f",)),
    ],
)
def test_rows_are_matched_by_id(X):
    graph = as_graph(X, NAMED)
    assert graph.ids.tolist() == list("czab")
    assert graph.feature_names == ("f",)
    assert graph.X[:, 0].tolist() == [3, 9, 1, 2]
    assert dict(sp.triu(graph.W).todok()) == {(0, 3): 2, (2, 3): 1}


def test_integer_vertices_are_row_numbers_whatever_their_order():
    graph = as_graph(np.eye(3), nx.Graph([(2, 0)]))
    assert dict(sp.triu(graph.W).todok()) == {(0, 2): 1}


def test_ids_from_a_file_find_integer_ids_and_labels_follow():
    read = Graph(None, sp.csr_array([[0, 1.0], [1, 0]]), np.array(["7", "8"]), labels=np.array(["p", "q"]))
    graph = as_graph(pd.DataFrame({"f": [1, 2, 3]}, index=[8, 5, 7]), read)
    assert graph.labels.tolist() == ["q", None, "p"]
    assert graph.W[0, 2] == 1


def test_a_graph_brings_its_features_from_either_place():
    graph = Graph(np.eye(2), sp.csr_array([[0, 1.0], [1, 0]]), np.array(["a", "b"]), ("p", "q"))
    for arguments in (graph, None), (None, graph), (graph.X, graph), (graph, graph):
        result = as_graph(*arguments)
        assert result.X is graph.X
        assert result.feature_names == ("p", "q")


@pytest.mark.parametrize(
    ("X", "graph", "message"),
    [
        (np.eye(3), NAMED, "X has no ids"),
        (np.eye(3), MERGED, "3 rows, but the graph has 4"),
        (pd.DataFrame({"f": [1, 2]}, index=["a", "b"]), NAMED, "no row for .* 'c'"),
        (pd.DataFrame({"f": [1, 2, 3, 4]}, index=list("abca")), NAMED, "'a' occurs more than once"),
        (np.ones(4), MERGED, "must be 2-d"),
        (np.array([[1, 2], [3, np.inf]]), np.eye(2), "infinity in row 1, column 1"),
        (sp.csr_array([[0, 0], [np.nan, 0]]), np.eye(2), "NaN in row 1, column 0"),
        (pd.DataFrame({"f": pd.array([1, None]), "g": True}), np.eye(2), "NaN in row 1, column 'f'"),
        (pl.DataFrame({"f": [1, 2], "city": ["x", "y"]}), np.eye(2), "'city' must hold numbers"),
    ],
)
def test_bad_features_are_named(X, graph, message):
    with pytest.raises(ValueError, match=message):
        as_graph(X, graph)


@pytest.mark.parametrize(
    ("given", "kept"), [("f4", "f4"), ("f8", "f8"), ("?", "f4"), ("i8", "f8"), (">f4", "f4")]
)
def test_feature_types(given, kept):
    assert as_features(np.eye(2, dtype=given)).X.dtype == kept


def test_sparse_features_stay_sparse():
    frame = pd.DataFrame({"a": [0.0, 1], "b": [2.0, 0]}).astype(pd.SparseDtype(float, 0))
    for X in frame, sp.coo_matrix([[0, 2], [1, 0]]):
        assert as_features(X).X.toarray().tolist() == [[0, 2], [1, 0]]


def test_mapped_features_are_not_copied(tmp_path):
    np.save(tmp_path / "X.npy", np.ones((4, 3), dtype=np.float32))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert np.shares_memory(as_features(X).X, X)
    assert np.shares_memory(as_graph(X, MERGED).X, X)


def test_optional_libraries_are_not_imported():
    code = "import sys, robustge._inputs; print({'polars', 'pandas', 'networkx', 'igraph'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

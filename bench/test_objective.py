"""Value and gradient of eq. (1) beside NumPy and PyTorch. Run: pytest bench/test_objective.py"""

import numpy as np
import peers
import pytest
import torch
from workloads import dense_graph, embeddings, sparse_graph

import robustge

GAMMA = 1.0


def contestant(name, W, F):
    """A call that returns (J, dF) under shuffle 0. Only ours pays for drawing the shuffle."""
    loss = robustge.Objective(W, GAMMA, n_jobs=1 if name == "robustge, one thread" else None)
    if name.startswith("robustge"):
        return lambda: loss(F, shuffle=0)
    shuffled, dense = loss.shuffled(0), isinstance(W, np.ndarray)
    if name == "numpy":
        edges = None if dense else peers.edge_lists(W, shuffled)
        return lambda: (
            peers.numpy_dense(F, W, shuffled, GAMMA) if dense else peers.numpy_edges(F, edges, GAMMA)
        )
    objective = peers.torch_dense if dense else peers.torch_edges
    graph = (torch.tensor(W), torch.tensor(shuffled)) if dense else (peers.torch_edge_lists(W, shuffled),)
    if name == "torch.compile":
        objective = torch.compile(objective, dynamic=False)
    return lambda: peers.torch_value_and_gradient(objective, F, *graph, GAMMA)


@pytest.mark.parametrize("name", ["robustge", "robustge, one thread", "numpy", "torch", "torch.compile"])
@pytest.mark.parametrize(("graph", "K"), [(dense_graph, 16), (dense_graph, 32), (sparse_graph, 32)])
def test_value_and_gradient(benchmark, name, graph, K):
    W = graph()
    F = embeddings(W.shape[0], K)
    benchmark.group, benchmark.name = f"{graph.__name__}, K = {K}", name
    J, dF = benchmark.pedantic(contestant(name, W, F), rounds=7, warmup_rounds=1)

    expected_J, expected_dF = robustge.Objective(W, GAMMA)(F, shuffle=0)
    np.testing.assert_allclose(J, expected_J, rtol=1e-4)
    assert np.linalg.norm(dF - expected_dF) < 1e-3 * np.linalg.norm(expected_dF)

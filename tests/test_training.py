import numpy as np
import pytest
import scipy.sparse as sp

import robustge
from robustge import datasets, reference
from robustge._core import kernels
from robustge._core.edges import Edges
from robustge._core.options import PAPER_EXACT
from robustge._training.adam import adam_step
from robustge._training.encoder import Encoder
from robustge._training.loss import set_up


def sparse_graph(n=120):
    upper = sp.triu(datasets.planted_partition(n, n_clusters=3).W, format="csr")
    upper.data = np.random.default_rng(0).integers(1, 4, upper.nnz).astype(np.float32)
    return sp.csr_array(upper + upper.T)


def dense_graph(n=120):
    return datasets.truncated_normal(n).W


def problem_for(W, trust=None, /, **options):
    options, edges = robustge.RobustGE(**options)._options(), Edges.of(W)
    trust = np.ones(len(edges), np.float32) if trust is None else trust(len(edges)).astype(np.float32)
    return set_up(edges, trust, options, np.random.default_rng(0))


def normal(*shape, seed=1):
    return np.random.default_rng(seed).normal(0, 0.5, shape).astype(np.float32)


def knots_for(problem):
    return (
        np.empty((2, 0), np.float32)
        if problem.knots is None
        else problem.knots + normal(*problem.knots.shape)
    )


def cosine(a, b):
    return (a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("graph", [sparse_graph, dense_graph])
def test_training_follows_equation_one(graph):
    W, F = graph(), normal(120, 4)
    problem = problem_for(W, shuffle="mean", validation_fraction=0, **PAPER_EXACT)
    dF = problem.evaluate(problem.sample.whole(None), F, knots_for(problem), True)[1]
    assert cosine(dF, reference.mean_gamma_objective(F.astype(float), W.toarray(), 1.0)[1]) > 1 - 1e-5


@pytest.mark.parametrize("graph", [sparse_graph, dense_graph])
@pytest.mark.parametrize("method", ["ml", "beta"])
def test_baselines_follow_their_formulas(graph, method):
    W, F = graph().toarray().astype(float), normal(120, 4)
    problem = problem_for(sp.csr_array(W), method=method, validation_fraction=0, **PAPER_EXACT)
    dF = problem.evaluate(problem.sample.whole(None), F, problem.knots, True)[1]
    c = -np.log(W.sum() / (120 * 119))
    expected = reference.ml_objective(F, W, c) if method == "ml" else reference.beta_objective(F, W, c, 0.5)
    assert cosine(dF, expected[1]) > 1 - 1e-5


@pytest.mark.parametrize("graph", [sparse_graph, dense_graph])
@pytest.mark.parametrize(
    "options", [PAPER_EXACT, {}, {"shuffle": "mean"}, {"method": "ml"}, {"method": "beta"}]
)
def test_the_expected_batch_gradient_is_the_full_one(graph, options):
    W, F, rng = graph(), normal(120, 4) + np.float32(0.3), np.random.default_rng(2)
    options = options | {"validation_fraction": 0 if "method" in options else 0.1}
    problem = problem_for(W, rng.random, **options)
    knots, draws = knots_for(problem), 600
    (expected, total), (expected_knots, total_knots) = np.zeros((2, *F.shape)), np.zeros((2, *knots.shape))
    for _ in range(draws):
        _, dF, d_knots = problem.evaluate(problem.sample.whole(rng), F, knots, True)
        expected += dF / draws
        expected_knots += d_knots / draws
        batch = problem.sample.drawn(100 if graph is sparse_graph else 600, rng)
        _, dF, d_knots = problem.evaluate(batch, F[batch.rows], knots, True)
        np.add.at(total, batch.rows, dF / draws)
        total_knots += d_knots / draws
    assert cosine(total, expected) > 0.95
    assert (total * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.06)
    np.testing.assert_allclose(total_knots, expected_knots, atol=0.03 * max(1, np.abs(expected_knots).sum()))


@pytest.mark.parametrize("options", [PAPER_EXACT, {}, {"method": "beta"}])
@pytest.mark.parametrize("store", [np.asarray, sp.csr_array])
def test_the_parameters_gradient_matches_finite_differences(options, store):
    problem, X = problem_for(dense_graph(), **options), store(normal(120, 6))
    encoder, knots = Encoder.random((6, 9, 5), np.random.default_rng(0)), knots_for(problem)
    encoder.parameters[:] = normal(len(encoder.parameters))
    batch, outputs = problem.sample.whole(np.random.default_rng(0)), encoder.forward(X)
    gradient = encoder.backward(X, outputs, problem.evaluate(batch, outputs[-1], knots, True)[1])
    step = gradient * np.float32(3e-3 / np.linalg.norm(gradient))
    ahead, behind = (
        problem.evaluate(batch, Encoder(encoder.widths, encoder.parameters + move)(X), knots, False)[0]
        for move in (step, -step)
    )
    assert (ahead - behind) / 2 == pytest.approx(gradient @ step, rel=0.02)


def test_held_out_pairs_of_a_dense_graph_are_masked_and_not_zeroed():
    W, F = dense_graph().toarray(), normal(120, 4)
    first = problem_for(sp.csr_array(W))
    i, j = first.sample.held_pairs
    W[i, j] = W[j, i] = (W[i, j] + 1) % 3
    second = problem_for(sp.csr_array(W))
    losses = [
        problem.evaluate(problem.sample.whole(np.random.default_rng(0)), F, knots_for(first), False)[0]
        for problem in (first, second)
    ]
    assert losses[0] == pytest.approx(losses[1], rel=1e-6)


def test_trust_scales_an_edge_and_its_shuffled_copy():
    W, F, options = sparse_graph(), normal(120, 4), PAPER_EXACT | {"validation_fraction": 0}
    kept = np.arange(W.nnz // 2) % 2
    pruned = Edges.of(W).matrix(Edges.of(W).weights * kept).copy()
    pruned.eliminate_zeros()
    distrusting, without = (
        problem.evaluate(problem.sample.whole(np.random.default_rng(0)), F, knots_for(problem), True)[1]
        for problem in (problem_for(W, lambda _: kept, **options), problem_for(pruned, **options))
    )
    np.testing.assert_allclose(distrusting, without, atol=1e-7)


@pytest.mark.parametrize(("graph", "unused"), [(sparse_graph, "tile_pass"), (dense_graph, "edge_pass")])
def test_density_picks_the_traversal(graph, unused, monkeypatch):
    monkeypatch.delattr(kernels, unused)
    history = robustge.fit(
        normal(120, 5), graph(), max_steps=30, validation_fraction=0, **PAPER_EXACT
    ).history_
    assert history["step"].tolist() == [0, 10, 20, 30]


def test_held_out_edges_stop_a_fit_that_memorises():
    X, W = normal(300, 200), datasets.planted_partition(300, n_clusters=1).W
    stopped = robustge.fit(X, W, **PAPER_EXACT)
    best = stopped.history_["step"][stopped.history_["held_out_loss"].argmin()]
    assert stopped.history_["step"][-1] == best + 100
    np.testing.assert_array_equal(
        stopped.embedding_, robustge.fit(X, W, max_steps=best, **PAPER_EXACT).embedding_
    )


def test_a_diverging_fit_raises():
    with pytest.raises(FloatingPointError, match="diverged"):
        robustge.fit(normal(120, 5), sparse_graph(), method="ml", learning_rate=1e30, **PAPER_EXACT)


def test_adam_first_moves_each_parameter_by_the_learning_rate():
    parameters = np.zeros(3, np.float32)
    adam_step(parameters, np.array([5, -1e-3, 0], np.float32), np.zeros((2, 3), np.float32), 1, 0.1)
    np.testing.assert_allclose(parameters, [-0.1, 0.1, 0], rtol=1e-4)

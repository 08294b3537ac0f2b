import itertools
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from builds import (
    TOLERANCE,
    as_csr,
    assert_close,
    each_build,  # noqa: F401
    each_dtype,
    each_index,
    embeddings,
    sparse_weights,
    weights,
)

from robustge import reference
from robustge._core import kernels, native
from robustge._core.kernels import Term
from robustge._core.pairs import with_values


def on_edges(U, masses):
    rows = sp.csr_array(masses)
    return partial(kernels.edge_pass, W=with_values(rows, U[masses != 0]), masses=rows.data)


def on_pair_list(U, masses):
    """Every pair twice at half its mass, once each way round, in no order."""
    i, j = np.random.default_rng(0).permutation(np.argwhere(masses)).T
    return partial(kernels.pair_pass, i=i, j=j, weights=U[i, j], masses=masses[i, j] / 2)


def on_tiles(U, masses):
    return partial(kernels.tile_pass, layers=[(U, masses)])


each_traversal = pytest.mark.parametrize("traversal", [on_edges, on_pair_list, on_tiles])


@each_dtype
@each_traversal
@pytest.mark.parametrize(("loss", "beta"), [("ml", 0), ("beta", 0.1), ("beta", 1)])
def test_baselines(loss, beta, traversal, dtype):
    n, c = 203, 0.7
    W, F = weights(n, 0.2).astype(dtype), embeddings(n, 5, dtype) / 2
    zeros, knots, dF = np.zeros_like(W), np.array([[1], [-c]], dtype), np.zeros_like(F)
    sums = [
        traversal(zeros, masses)(Term(loss, beta, observed, knots=knots), F, dF)
        for observed, masses in [(True, W), (False, 1 - np.eye(n, dtype=dtype))]
    ]
    objective = reference.ml_objective if loss == "ml" else partial(reference.beta_objective, beta=beta)
    value, expected_dF, dc = objective(F.astype(float), W, c)
    assert_close(sum(part.value for part in sums), value, TOLERANCE[dtype])
    assert_close(dF, expected_dF, TOLERANCE[dtype])
    assert_close(-sum(part.knot_gradient[1, 0] for part in sums), dc, TOLERANCE[dtype])


@each_dtype
@each_traversal
@pytest.mark.parametrize("observed", [True, False])
@pytest.mark.parametrize("count", [1, 3, kernels.MAX_KNOTS])
def test_learned_weight_model(count, observed, traversal, dtype):
    n, gamma, scale = 77, 2.0, 0.25
    U = weights(n, 0.9, np.linspace(0, count - 1, 4 * count - 3)).astype(dtype)
    masses, F = weights(n, 0.3, seed=1).astype(dtype), embeddings(n, 9, dtype)
    knots, dF = embeddings(2, count, dtype, seed=2), np.zeros_like(F)
    sums = traversal(U, masses)(Term("gamma", gamma, observed, scale, knots), F, dF)
    expected = reference.learned_excess(F.astype(float), U, masses, knots, gamma, 1 if observed else -1)
    for actual, unscaled in zip((sums.value, dF, sums.knot_gradient), expected, strict=True):
        assert_close(actual, scale * unscaled, TOLERANCE[dtype])


@each_traversal
@pytest.mark.parametrize("observed", [True, False])
@pytest.mark.parametrize("loss", ["gamma", "beta", "ml"])
def test_gradients_match_finite_differences(loss, observed, traversal):
    run = traversal(weights(20, 1, (0, 0.4, 1.5, 2)), weights(20, 0.5, seed=1))
    F, knots, dF, step = embeddings(20, 3), embeddings(2, 3, seed=1) / 2, np.zeros((20, 3)), 1e-6
    along_F, along_knots = embeddings(20, 3, seed=2), embeddings(2, 3, seed=3)

    def value(distance):
        term = Term(loss, 0.5, observed, knots=knots + distance * along_knots)
        return run(term, F + distance * along_F, None).value

    sums = run(Term(loss, 0.5, observed, knots=knots), F, dF)
    slope = np.vdot(dF, along_F) + np.vdot(sums.knot_gradient, along_knots)
    assert sums.value == value(0)
    assert slope == pytest.approx((value(step) - value(-step)) / (2 * step), rel=1e-6)


@each_dtype
@pytest.mark.parametrize("K", [1, 7, 16, 32, 45, 64, 127, 128])
@pytest.mark.parametrize("count", [0, 1, 65, 9000])
def test_a_pair_list_adds_to_the_gradient(count, K, dtype):
    rng, F = np.random.default_rng(0), embeddings(300, K, dtype)
    (i, j), w = rng.integers(300, size=(2, count)), rng.random(count).astype(dtype)
    dF = np.ones_like(F)
    sums = kernels.pair_pass(Term("ml", 0, True), F, dF, i, j, w)
    listed = sp.coo_array((w.astype(float), (i, j)), (300, 300))
    assert_close(sums.value, -np.vdot(F, listed @ F), 10 * TOLERANCE[dtype])
    assert_close(dF, 1 - (listed + listed.T) @ F, TOLERANCE[dtype])


@each_dtype
def test_a_layer_may_be_one_number(dtype):
    F, term, ones = embeddings(200, 4, dtype), Term("gamma", 1, False), np.ones((200, 200), dtype)
    dF, expected_dF = np.zeros_like(F), np.zeros_like(F)
    value = kernels.tile_pass(term, F, dF, [(2.0, 0.5), (0.25, None)]).value
    expected = kernels.tile_pass(term, F, expected_dF, [(2 * ones, ones / 2), (ones / 4, ones)]).value
    assert_close(value, expected, TOLERANCE[dtype])
    assert_close(dF, expected_dF, TOLERANCE[dtype])


@each_dtype
@each_traversal
def test_a_pass_on_some_rows(traversal, dtype):
    W, F, term = weights(30, 0.3).astype(dtype), embeddings(50, 5, dtype), Term("gamma", 1, True)
    run, rows = traversal(W, W), np.random.default_rng(0).permutation(50)[:30]
    dF, expected_dF, d_rows = np.ones_like(F), np.ones_like(F), np.zeros_like(F[rows])
    value = run(term, F[rows], d_rows).value
    expected_dF[rows] += d_rows
    assert kernels.on_rows(rows, run, term, F, dF).value == value
    assert kernels.on_rows(rows, run, term, F, None).value == value
    assert_close(dF, expected_dF, TOLERANCE[dtype])


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (Term("hinge", 1, True), "unknown loss hinge"),
        (Term("gamma", 1, True, knots=np.ones((2, kernels.MAX_KNOTS + 1))), "too many knots"),
    ],
)
def test_bad_terms_are_refused(term, message):
    with pytest.raises(ValueError, match=message):
        kernels.tile_pass(term, embeddings(5, 2), None, [(1.0, None)])


@each_dtype
@each_index
def test_the_edge_pass_picks_rows_without_copying_them(index, dtype):
    W, F, term = as_csr(weights(150, 0.3), dtype, index), embeddings(200, 16, dtype), Term("gamma", 1, True)
    rows, dF, expected_dF = kernels.permutation(200, 0)[:150], np.ones_like(F), np.ones_like(F)
    expected = kernels.on_rows(rows, partial(kernels.edge_pass, W=W), term, F, expected_dF)
    assert kernels.edge_pass(term, F, dF, W, rows=rows).value == expected.value
    assert_close(dF, expected_dF, TOLERANCE[dtype])


@pytest.mark.parametrize("dF", [np.zeros((5, 2), np.float32), np.zeros((5, 2), order="F")])
def test_an_output_that_would_be_converted_is_refused(dF):
    with pytest.raises(TypeError, match="an output must be"):
        kernels.tile_pass(Term("gamma", 1, True), embeddings(5, 2), dF, [(1.0, None)])


@each_dtype
@pytest.mark.parametrize("width", [2, 3, 8])
def test_rescale_cuts_and_pads(width, dtype):
    A, out = embeddings(2001, 3, dtype), np.full((2001, width), np.nan, dtype)
    assert kernels.rescale(A, 4, out)
    np.testing.assert_array_equal(out, np.pad(4 * A, [(0, 0), (0, 5)])[:, :width])


@each_dtype
def test_rescale_reports_overflow_anywhere(dtype):
    A = embeddings(2001, 3, dtype)
    A[-1, -1] = np.finfo(dtype).max
    assert kernels.rescale(A, 1, A)
    assert not kernels.rescale(A, 4, A)


def test_consecutive_seeds_draw_every_permutation_equally_often():
    orders, counts = np.unique(
        [kernels.permutation(4, seed) for seed in range(9600)], axis=0, return_counts=True
    )
    assert orders.tolist() == [list(order) for order in itertools.permutations(range(4))]
    np.testing.assert_allclose(counts, 400, atol=80)


@each_dtype
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (1, 300, 203), (7, 5, 3), (150, 300, 37), (13, 2100, 64), (600, 16, 16)]
)
def test_dense_product(shape, transposed, dtype):
    rows, depth, columns = shape
    A, B = embeddings(rows, depth, dtype), embeddings(depth, columns, dtype, seed=1)
    if transposed:
        A, B = np.asfortranarray(A), np.asfortranarray(B)
    bias, gate = embeddings(1, columns, dtype, seed=2)[0], embeddings(rows, columns, dtype, seed=3)
    assert_close(kernels.product(A, B), A @ B, TOLERANCE[dtype])
    assert_close(kernels.product(A, B, bias, relu=True), np.maximum(A @ B + bias, 0), TOLERANCE[dtype])
    assert_close(kernels.product(A, B, gate=gate), A @ B * (gate > 0), TOLERANCE[dtype])


@each_dtype
@each_index
@pytest.mark.parametrize("K", [1, 13, 16, 32, 64, 203])
def test_sparse_product(K, index, dtype):
    A, B = as_csr(weights(300, 0.1)[:200], dtype, index), embeddings(300, K, dtype)
    bias, out = embeddings(1, K, dtype, seed=1)[0], np.full((200, K), np.nan, dtype)
    assert_close(kernels.product(A, B), A @ B, TOLERANCE[dtype])
    assert kernels.product(A, B, bias, relu=True, out=out) is out
    assert_close(out, np.maximum(A @ B + bias, 0), TOLERANCE[dtype])


@each_index
@pytest.mark.parametrize("K", [1, 13, 32])
def test_diffuse(K, index):
    A, shares = as_csr(weights(300, 0.1), np.float32, index), embeddings(300, 3, np.float32)
    B, start, out = (embeddings(300, K, np.float32, seed) for seed in range(3))
    moved = shares[:, :1] * (A @ B) + shares[:, 1:2] * B
    assert_close(kernels.diffuse(A, B, shares, out=out), moved, 1e-5)
    assert_close(kernels.diffuse(A, B, shares, start, out=out), moved + shares[:, 2:] * start, 1e-5)


def test_unit_rows_leaves_zero_rows_alone():
    A = np.array([[4, 5, 1], [0, 0, 0], [1, 1, 1]], np.float32)
    assert_close(kernels.unit_rows(A, np.ones(3, np.float32)), [[0.6, 0.8, 0], [0, 0, 0], [0, 0, 0]], 1e-6)


@each_dtype
@pytest.mark.parametrize("K", [1, 13, 32, 70])
def test_dense_pair_dots(K, dtype):
    A, B = embeddings(50, K, dtype), embeddings(50, K, dtype, seed=1)
    i, j = np.random.default_rng(0).integers(50, size=(2, 5000))
    assert_close(kernels.pair_dots(A, i, j), (A @ A.T)[i, j], TOLERANCE[dtype])
    assert_close(kernels.pair_dots(A, i, j, B), (A @ B.T)[i, j], TOLERANCE[dtype])


@each_dtype
@each_index
def test_sparse_pair_dots(index, dtype):
    A = weights(300, 0.05)
    i, j = np.random.default_rng(0).integers(300, size=(2, 5000))
    assert_close(kernels.pair_dots(as_csr(A, dtype, index), i, j), (A @ A.T)[i, j], TOLERANCE[dtype])


@each_dtype
@pytest.mark.parametrize("count", [0, 1, 5000])
def test_take_rows(count, dtype):
    A, rows = embeddings(50, 13, dtype), np.random.default_rng(0).integers(50, size=count)
    np.testing.assert_array_equal(kernels.take_rows(A, rows), A[rows])


def test_same_bits_at_any_thread_count():
    F, W = embeddings(3000, 64, np.float32), sparse_weights(3000, 20_000).astype(np.float32)
    i, j = np.random.default_rng(0).integers(3000, size=(2, 40_000))
    term = Term("gamma", 1, True, knots=embeddings(2, 2, np.float32))

    def results(n_jobs):
        dF = np.zeros_like(F)
        with native.using_threads(n_jobs):
            sums = kernels.pair_pass(term, F, dF, i, j, np.ones(len(i), np.float32))
            products = [kernels.product(A, B) for A, B in [(F, F[:64]), (F.T, F), (W, F)]]
            dots = [kernels.pair_dots(A, i, j) for A in (F, W)]
        return [np.asarray(result).tobytes() for result in (*sums, dF, *products, *dots)]

    assert results(1) == results(2) == results(5)

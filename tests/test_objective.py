import itertools
import tracemalloc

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

from robustge import Objective, reference
from robustge._core.pairs import MAX_MEAN_LEVELS

EDGES, TILES = 0.05, 0.7
each_traversal = pytest.mark.parametrize("density", [EDGES, TILES], ids=["edges", "tiles"])
each_shuffle = pytest.mark.parametrize("shuffle", [3, "mean"])


def expected(loss, W, F, gamma, shuffle):
    """The reference's scaled value and gradient."""
    F = F.astype(float)
    if shuffle == "mean":
        J, dF = reference.mean_gamma_objective(F, W, gamma)
    else:
        J, dF = reference.gamma_objective(F, W, sp.csr_array(loss.shuffled(shuffle)).toarray(), gamma)
    at_zero, _ = reference.gamma_objective(0 * F, W, W, gamma)
    return (J - at_zero) * loss.scale, dF * loss.scale


def assert_matches_reference(W, F, gamma=1.0, shuffle=3, given=None):
    loss, tolerance = Objective(W if given is None else given, gamma), TOLERANCE[F.dtype.type]
    J, dF = loss(F, shuffle, scaled=True)
    expected_J, expected_dF = expected(loss, W, F, gamma, shuffle)
    assert pytest.approx(expected_J, rel=tolerance, abs=tolerance) == J
    assert dF.dtype == F.dtype
    assert_close(dF, expected_dF, tolerance)


@each_dtype
@each_traversal
@each_shuffle
@pytest.mark.parametrize("gamma", [0.01, 0.3, 1, 10, 50])
def test_any_gamma(gamma, shuffle, density, dtype):
    assert_matches_reference(weights(67, density), embeddings(67, 5, dtype), gamma, shuffle)


@each_dtype
@each_traversal
@pytest.mark.parametrize("K", [1, 3, 8, 16, 17, 32, 33, 64, 100, 128, 300])
def test_any_width(K, density, dtype):
    assert_matches_reference(weights(101, density), embeddings(101, K, dtype))


@each_dtype
@each_traversal
@pytest.mark.parametrize("n", [2, 3, 31, 191, 192, 193, 397])
def test_any_size(n, density, dtype):
    assert_matches_reference(weights(n, density), embeddings(n, 7, dtype))


@each_dtype
@each_index
@pytest.mark.parametrize("stored", [np.float32, np.float64])
def test_any_storage(stored, index, dtype):
    W = weights(90, EDGES)
    assert_matches_reference(W, embeddings(90, 6, dtype), given=as_csr(W, stored, index))


@each_traversal
@each_shuffle
def test_unscaled_is_the_printed_formula(shuffle, density):
    W, F = weights(50, density), embeddings(50, 4)
    loss = Objective(W, gamma=2)
    J, dF = loss(F, shuffle)
    expected_J, expected_dF = (
        reference.mean_gamma_objective(F, W, 2)
        if shuffle == "mean"
        else reference.gamma_objective(F, W, loss.shuffled(shuffle), 2)
    )
    assert pytest.approx(expected_J, rel=1e-12) == J
    assert_close(dF, expected_dF, 1e-10)
    assert loss(0 * F, shuffle, scaled=True)[0] == 0


@each_traversal
@each_shuffle
@pytest.mark.parametrize("gamma", [0.01, 1, 50])
def test_gradient_matches_finite_differences(gamma, shuffle, density):
    loss, F, step = Objective(weights(30, density), gamma), embeddings(30, 2), 1e-6
    differences = [
        loss(F + nudge, shuffle, scaled=True)[0] - loss(F - nudge, shuffle, scaled=True)[0]
        for nudge in step * np.eye(F.size).reshape(-1, *F.shape)
    ]
    assert_close(loss(F, shuffle, scaled=True)[1].ravel(), np.divide(differences, 2 * step), 1e-6)


@each_dtype
@each_traversal
@each_shuffle
@pytest.mark.parametrize("gamma", [0.01, 1, 50])
def test_huge_scores_lose_no_accuracy(gamma, shuffle, density, dtype):
    # Products of these integers are exact, so the rounding of the scores excuses nothing.
    F = np.random.default_rng(0).choice([-100, -7, -1, 0, 1, 3, 100], (60, 2)).astype(dtype)
    assert (F @ F.T).min() <= -1e4
    assert_matches_reference(weights(60, density), F, gamma, shuffle)


@each_dtype
def test_more_than_2_to_the_32_pairs_and_a_giant_hub(dtype):
    n, gamma = 70_001, 1.0
    star = sp.coo_array((np.ones(n // 2), (np.full(n // 2, n - 1), np.arange(n // 2))), (n, n))
    W, F = sparse_weights(n, 50_000) + star + star.T, embeddings(n, 3, dtype)
    loss = Objective(W, gamma)
    at_zero, _ = reference.h(np.zeros(()), gamma)
    excess, d_excess = 0, 0
    for sign, edges in (1, W.tocoo()), (-1, loss.shuffled(0).tocoo()):
        scores = np.einsum("ek,ek->e", F[edges.row], F[edges.col], dtype=float)
        value, slope = reference.h(sign * edges.data * scores, gamma)
        excess += (value - at_zero).sum() / n**2
        d_excess += 2 * sp.coo_array((sign * edges.data * slope, edges.coords), W.shape) @ F / n**2

    J, dF = loss(F, 0, scaled=True)
    assert pytest.approx(-np.log1p(excess / (2 * at_zero)) / gamma * loss.scale, rel=TOLERANCE[dtype]) == J
    assert_close(dF, -d_excess / (gamma * (2 * at_zero + excess)) * loss.scale, TOLERANCE[dtype])


@each_traversal
def test_shuffled_holds_exactly_the_weights(density):
    W = weights(40, density, levels=np.arange(1.0, 500))
    shuffled = Objective(W).shuffled(7)
    np.testing.assert_array_equal(np.sort(shuffled, None), np.sort(W, None))
    np.testing.assert_array_equal(shuffled, shuffled.T)
    assert not shuffled.diagonal().any()
    assert (shuffled != W).any()
    assert (shuffled != Objective(W).shuffled(8)).any()
    np.testing.assert_array_equal(Objective(sp.coo_array(W)).shuffled(7).toarray(), shuffled)


def test_a_weight_is_as_likely_to_land_on_any_pair():
    W = np.zeros((4, 4))
    W[0, 1] = W[1, 0] = 1
    loss = Objective(W)
    landings = sum(loss.shuffled(shuffle) for shuffle in range(600))[np.triu_indices(4, 1)]
    np.testing.assert_allclose(landings, 100, atol=35)


def test_calls_without_a_number_count_through_the_shuffles():
    loss, F = Objective(weights(30, EDGES)), embeddings(30, 4)
    values = [loss(F)[0] for _ in range(3)]
    assert values == [loss(F, shuffle)[0] for shuffle in range(3)]
    assert len(set(values)) == 3


def test_mean_averages_the_bracket_over_every_permutation():
    W, F, gamma = weights(4, TILES), embeddings(4, 3), 2.0
    brackets = [
        np.exp(-gamma * reference.gamma_objective(F, W, W[np.ix_(order, order)], gamma)[0])
        for order in itertools.permutations(range(4))
    ]
    assert Objective(W, gamma)(F, "mean")[0] == pytest.approx(-np.log(np.mean(brackets)) / gamma, rel=1e-12)


def test_mean_takes_a_limited_number_of_distinct_weights():
    levels, F = np.arange(1, MAX_MEAN_LEVELS + 2) / 16, embeddings(40, 3)
    assert_matches_reference(weights(40, TILES, levels[:-1]), F, shuffle="mean")
    with pytest.raises(ValueError, match=f"up to {MAX_MEAN_LEVELS} distinct .* has {MAX_MEAN_LEVELS + 1}"):
        Objective(weights(40, TILES, levels))(F, "mean")


def test_mean_builds_no_square_array():
    n = 2000
    loss, F = Objective(sparse_weights(n, n)), embeddings(n, 2, np.float32)
    tracemalloc.start()
    loss(F, "mean")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < n * n / 4


@each_dtype
@pytest.mark.parametrize(
    ("W", "shuffle"),
    [(sparse_weights(5000, 40_000), 0), (weights(700, TILES), 0), (sparse_weights(800, 900), "mean")],
    ids=["edges", "tiles", "mean"],
)
def test_same_bits_at_any_thread_count(W, shuffle, dtype):
    F = embeddings(W.shape[0], 19, dtype)
    (J, dF), *others = (Objective(W, n_jobs=n_jobs)(F, shuffle) for n_jobs in (1, 2, 5))
    for other_J, other_dF in others:
        assert other_J == J
        assert other_dF.tobytes() == dF.tobytes()


@each_traversal
@each_shuffle
def test_inputs_are_neither_modified_nor_kept(shuffle, density):
    W, F = sp.csr_array(weights(40, density)), embeddings(40, 4)
    original_W, original_F = W.copy(), F.copy()
    F.flags.writeable = False
    loss = Objective(W)
    J, dF = loss(F, shuffle)
    assert (original_W != W).nnz == 0
    np.testing.assert_array_equal(F, original_F)

    W.data[:] = 9
    first_dF = dF.copy()
    assert loss(F, shuffle)[0] == J
    loss(2 * F, shuffle)
    np.testing.assert_array_equal(dF, first_dF)


@pytest.mark.parametrize(
    "convert",
    [np.asfortranarray, np.ndarray.tolist, lambda F: F.astype(int), lambda F: F.repeat(2, 1)[:, ::2]],
    ids=["fortran", "list", "integer", "strided"],
)
def test_any_form_of_embeddings(convert):
    loss, F = Objective(weights(30, EDGES)), np.round(3 * embeddings(30, 4))
    np.testing.assert_array_equal(loss(convert(F), 0)[1], loss(F, 0)[1])


@pytest.mark.parametrize(
    ("W", "options", "message"),
    [
        (np.zeros((3, 3)), {}, "no edges"),
        (np.array([[0, -1], [-1, 0]]), {}, "negative"),
        (np.array([[0, np.nan], [np.nan, 0]]), {}, "(?i)nan"),
        (weights(5, 1), {"gamma": 0}, "gamma must be"),
        (weights(5, 1), {"gamma": np.nan}, "gamma must be"),
        (weights(5, 1), {"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_graphs_and_options_are_named(W, options, message):
    with pytest.raises(ValueError, match=message):
        Objective(W, **options)


@pytest.mark.parametrize(
    ("F", "shuffle", "message"),
    [
        (np.ones((4, 2)), 0, r"shape \(5, K\).*\(4, 2\)"),
        (np.ones(5), 0, r"shape \(5, K\)"),
        (np.ones((5, 0)), 0, r"shape \(5, K\)"),
        (np.ones((5, 2), complex), 0, "must be real"),
        (np.ones((5, 2)), -1, "shuffle must be"),
        (np.ones((5, 2)), "all", "shuffle must be .*'mean'"),
    ],
)
def test_bad_calls_are_named(F, shuffle, message):
    with pytest.raises(ValueError, match=message):
        Objective(weights(5, 1))(F, shuffle)


@each_traversal
@pytest.mark.parametrize("vertex", [0, 1], ids=["isolated", "hub"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_an_entry_that_is_not_finite_is_named(value, vertex, density):
    F = embeddings(40, 3, np.float32)
    F[vertex, 2] = value
    with pytest.raises(ValueError, match=rf"F\[{vertex}, 2\] is {value}"):
        Objective(weights(40, density))(F)


@each_traversal
def test_overflow_raises(density):
    with pytest.raises(FloatingPointError, match="overflow float32"):
        Objective(weights(40, density))(1e30 * embeddings(40, 40, np.float32))

"""The kernels that merge edges and number ids, against plain Python."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from builds import as_csr, each_build, each_dtype, each_index, sparse_weights  # noqa: F401

from robustge._core import kernels, native
from robustge._inputs.factorize import factorized
from robustge._inputs.graph import merge_edges


def merged(sources, targets, weights):
    """The rule, as W's entries and the counts of repeats, zeros, loops and pairs listed both ways."""
    sums = defaultdict(float)
    for weight, i, j in sorted(zip(weights.tolist(), sources.tolist(), targets.tolist(), strict=True)):
        sums[i, j] += weight
    nonzero = {pair: weights.dtype.type(weight) for pair, weight in sums.items() if weight}
    kept = {(i, j): weight for (i, j), weight in nonzero.items() if i != j}
    W = {
        pair: max(weight, kept.get((j, i), 0)) for (i, j), weight in kept.items() for pair in ((i, j), (j, i))
    }
    counts = len(weights) - len(sums), len(sums) - len(nonzero), len(nonzero) - len(kept)
    return sorted(W.items()), (*counts, len(kept) - len(W) // 2, None)


@pytest.mark.parametrize(("dtype", "index"), [(np.float64, np.int32), (np.float32, np.int64)])
@pytest.mark.parametrize(
    ("n", "m", "skew"),
    [(0, 0, 1), (3, 0, 1), (1, 5, 1), (7, 50_000, 1), (300, 50_000, 1), (4097, 50_000, 8), (2**21, 999, 9)],
)
def test_merging_matches_plain_python(n, m, skew, dtype, index):
    rng = np.random.default_rng(m)
    sources, targets = rng.permutation(n).astype(index)[(n * rng.random((2, m)) ** skew).astype(int)]
    weights = (rng.lognormal(0, 5, m) * (rng.random(m) < 0.9)).astype(dtype)
    entries, counts = merged(sources, targets, weights)
    for threads in 1, 3:
        W = kernels.Rows(np.empty(n + 1, index), np.empty(2 * m, index), np.empty(2 * m, dtype))
        with native.using_threads(threads):
            assert kernels.merge_edges(sources, targets, weights, W) == counts
        pairs = zip(np.repeat(np.arange(n), np.diff(W.indptr)).tolist(), W.indices.tolist(), strict=False)
        assert list(zip(pairs, W.data, strict=False)) == entries


@each_dtype
def test_a_sum_that_overflows_is_named(dtype):
    weights = np.full(4, np.finfo(dtype).max)
    with pytest.raises(ValueError, match=r"W\[1, 0\] is inf"):
        merge_edges(np.array([2, 2, 1, 1]), np.array([0, 0, 0, 0]), weights, 3)


@each_dtype
@each_index
def test_any_one_change_to_a_merged_matrix_is_seen(dtype, index):
    W = as_csr(sparse_weights(600, 3000), dtype, index)
    assert kernels.is_merged(W)
    for k in range(0, W.nnz, 97):
        changed = W.copy()
        changed.data[k] = np.nextafter(W.data[k], dtype(0))
        assert not kernels.is_merged(changed)


@pytest.mark.parametrize(
    ("data", "indices", "indptr"),
    [
        *[([weight, weight], [1, 0], [0, 1, 2, 2]) for weight in (0, -1, np.inf, np.nan)],
        ([1], [1], [0, 0, 1, 1]),  # A loop.
        ([1, 1, 1], [1, 2, 0], [0, 1, 2, 3]),  # A directed cycle.
        ([1, 1, 1, 1], [2, 1, 0, 0], [0, 2, 3, 4]),  # Unsorted.
        ([1, 1, 1, 1], [1, 1, 0, 0], [0, 2, 4, 4]),  # Repeated.
    ],
)
def test_what_the_rule_would_change_is_not_merged(data, indices, indptr):
    assert not kernels.is_merged(sp.csr_array((data, indices, indptr), shape=(3, 3), dtype=float))


def assert_factorized(column):
    number = {}
    expected = [number.setdefault(cell, len(number)) for cell in column.to_list()]
    for threads in 1, 3:
        with native.using_threads(threads):
            distinct, codes = factorized(column)
        assert distinct.to_list() == list(number)
        assert codes.tolist() == expected


@pytest.mark.parametrize("prefix", [None, "", "vertex_é", "https://example.org/people/"])
def test_many_ids_in_sliced_chunks_are_numbered_exactly(prefix):
    # Among this many, several pairs share their 32-bit hash.
    column = pl.Series(np.random.default_rng(0).integers(400_000, size=300_000))
    column = column if prefix is None else prefix + column.cast(pl.String)
    assert_factorized(pl.concat([column[5:1000], column[:0], column[3:]], rechunk=False))


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([]),
        pl.Series([], dtype=pl.String),
        pl.Series(["a" * k + end + "a" * j for k in range(30) for end in ("", "b", "\0") for j in range(9)]),
        pl.Series([0.0, -0.0, 1.5, 1.5, 2], dtype=pl.Float32),
        pl.Series([2**64 - 1, 0, 2**63, 0], dtype=pl.UInt64),
        pl.Series([-1, 1, -1], dtype=pl.Int8),
        pl.Series([True, False, True]),
        pl.Series(list("bab"), dtype=pl.Categorical),
        pl.Series([date(2020, 1, 2), date(2020, 1, 1), date(2020, 1, 2)]),
        pl.Series([Decimal("1.5"), Decimal("1.2"), Decimal("1.5")]),
        pl.Series([b"b", b"a", b"b"]),
        pl.Series([(1, 2), (2, 1), (1, 2)], dtype=pl.Object),
    ],
    ids=lambda column: str(column.dtype),
)
def test_ids_of_any_type_are_numbered(column):
    assert_factorized(column)


@pytest.mark.parametrize("size", [0, 1, 100, 20_000])
def test_text_is_ordered_by_its_bytes(size):
    rng = np.random.default_rng(size)
    pieces = ["", "\0", "a", "b", "é", "seven__", "a long shared prefix"]
    text = ["".join(pieces[k] for k in row) for row in rng.integers(len(pieces), size=(size, 5))]
    order = kernels.text_order(pl.Series(text, dtype=pl.String))
    assert sorted(order) == list(range(size))
    assert [text[k] for k in order] == sorted(text, key=str.encode)

"""A graph as the library holds it, and the one rule that turns listed edges into its weights.

Repeats in one direction add up, the two directions merge by their maximum, and loops are dropped.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from robustge.arrays import Array, Matrix, Sparse


@dataclass(frozen=True, eq=False)
class Graph:
    """Features and weights whose rows are the same vertices in the same order.

    Attributes
    ----------
    X : (n, d) ndarray or csr_array of float32 or float64, or None
    W : (n, n) csr_array of float32 or float64
        Symmetric, with sorted indices, no diagonal and no stored zeros.
    ids : (n,) ndarray, or None for bare matrices
    feature_names : one name per column of X, or None
    labels : (n,) ndarray of text, with None where a vertex has no label; or None
    notes : short sentences on which columns were used and what was merged or dropped
    """

    X: "Matrix | None"
    W: Sparse
    ids: Array | None = None
    feature_names: tuple[str, ...] | None = None
    labels: Array | None = None
    notes: tuple[str, ...] = ()


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def as_floats(values: Array) -> Array:
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def merge_edges(
    sources: Array,
    targets: Array,
    weights: Array | None,
    n: int,
    ids: Array | None = None,
    *,
    is_matrix: bool = False,
) -> tuple[Sparse, list[str]]:
    """W for edges listed by vertex number, and notes on what changed. `ids` name vertices in errors."""
    weights = np.ones(len(sources)) if weights is None else as_floats(weights)
    if (k := _first_invalid(weights)) is not None:
        raise _weight_error(weights[k], sources[k], targets[k], ids)
    index = sp.get_index_dtype(maxval=max(n, len(weights)))
    ends = sources.astype(index, copy=False), targets.astype(index, copy=False)
    directed = sp.csr_array((weights.astype(np.float64, copy=False), ends), shape=(n, n))
    repeats = len(weights) - directed.nnz
    if repeats and (weights != np.rint(weights)).any():
        _add_repeats_in_order(directed, sources, targets, weights)
    W, notes = merge_matrix(directed.astype(weights.dtype, copy=False), ids, is_matrix=is_matrix)
    return W, [f"Added up {counted(repeats, 'repeated edge')}."] * bool(repeats) + notes


def _add_repeats_in_order(directed: Sparse, sources: Array, targets: Array, weights: Array) -> None:
    """Redo the rows that may hold a sum of three or more, whose rounding depends on the edges' order."""
    n, lengths = directed.shape[0], np.diff(directed.indptr)
    is_redone = np.bincount(sources, minlength=n) - lengths > 1
    edges = np.flatnonzero(is_redone[sources])
    if len(edges):
        edges = edges[np.argsort(weights[edges])]
        pairs = sources[edges].astype(np.int64) * n + targets[edges]
        order = np.argsort(pairs, kind="stable")
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        sums = np.add.reduceat(weights[edges[order]], starts, dtype=np.float64)
        directed.data[np.repeat(is_redone, lengths)] = sums


def merge_matrix(
    directed: Sparse, ids: Array | None = None, *, is_matrix: bool = True
) -> tuple[Sparse, list[str]]:
    """W for a float matrix with sorted, distinct entries. One that needs no change is not copied."""
    if (k := _first_invalid(directed.data)) is not None:
        row = int(np.searchsorted(directed.indptr, k, side="right")) - 1
        raise _weight_error(directed.data[k], row, directed.indices[k], ids)
    W, notes = directed, []
    if W.nnz and W.data.min() == 0:
        W = W.copy()
        W.eliminate_zeros()
        notes.append(f"Dropped {counted(directed.nnz - W.nnz, 'edge')} of weight 0.")
    if n_loops := int(np.count_nonzero(loops := W.diagonal())):
        W = W - sp.diags_array(loops, format="csr")
        notes.append(f"Dropped {counted(n_loops, 'loop')}.")
    listed = W.nnz
    if not _is_symmetric(W):
        W = W.maximum(W.T)
    if not is_matrix and (both_ways := listed - W.nnz // 2):
        notes.append(f"Merged {counted(both_ways, 'pair')} listed both ways, keeping the larger weight.")
    return W, notes


def _is_symmetric(W: Sparse) -> bool:
    """Freivalds' test, Wv = Wᵀv for a random v, which unlike a transpose needs no second matrix.

    Both products add the same terms in the same order, so they are compared exactly. The weights' bits,
    multiplied as wrapping integers, show the differences that are small enough for rounding to hide.
    """
    rng = np.random.default_rng(0)
    n, unsigned = W.shape[0], np.dtype(f"u{W.dtype.itemsize}")

    def agrees(A: Any, v: Array) -> bool:
        return np.array_equal(A @ v, A.T @ v)

    bits = sp.csr_array((W.data.view(unsigned), W.indices, W.indptr), shape=W.shape)
    odd = rng.integers(2**63, size=n).astype(unsigned) | 1
    return agrees(W, rng.uniform(-1, 1, n).astype(W.dtype)) and agrees(bits, odd)


def _first_invalid(weights: Array) -> int | None:
    if not len(weights) or (weights.min() >= 0 and weights.max() < np.inf):
        return None
    return int(np.argmin((weights >= 0) & (weights < np.inf)))


def _weight_error(weight: float, i: int, j: int, ids: Array | None) -> ValueError:
    place = f"W[{i}, {j}]" if ids is None else f"The weight from '{ids[i]}' to '{ids[j]}'"
    value = "NaN" if np.isnan(weight) else f"{weight:g}"
    return ValueError(f"{place} is {value}, but weights must be finite and not negative.")

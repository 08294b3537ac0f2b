"""A graph as the library holds it, and the one rule that turns listed edges into its weights.

Repeats in one direction add up, the two directions merge by their maximum, and loops are dropped.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from robustge._core import kernels
from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.messages import counted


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
    if weights is not None and (k := _first_invalid(weights := as_floats(weights))) is not None:
        raise _weight_error(weights[k], sources[k], targets[k], ids)
    room = 2 * len(sources)
    index, dtype = sp.get_index_dtype(maxval=max(n, room)), np.float64 if weights is None else weights.dtype
    W = kernels.Rows(np.empty(n + 1, index), np.empty(room, index), np.empty(room, dtype))
    ends = sources.astype(index, copy=False), targets.astype(index, copy=False)
    repeats, zeros, loops, both_ways, overflow = kernels.merge_edges(*ends, weights, W)
    if overflow:
        raise _weight_error(np.inf, overflow[0], overflow[1], ids)
    for array in W.indices, W.data:
        array.resize(W.indptr[-1], refcheck=False)  # Gives back the unused room without a copy.
    notes = _notes(repeats, zeros, loops, 0 if is_matrix else both_ways)
    return sp.csr_array((W.data, W.indices, W.indptr), shape=(n, n)), notes


def merge_matrix(matrix: Sparse, ids: Array | None = None) -> tuple[Sparse, list[str]]:
    """W for a float matrix with checked indices. One that needs no change is not copied."""
    if kernels.is_merged(matrix):
        return matrix, []
    # Similarity matrices need only lose their diagonal, which takes far less than sorting their entries.
    if loops := int(np.count_nonzero((diagonal := matrix.diagonal()) > 0)):
        W = matrix - sp.diags_array(diagonal, format="csr")
        if W.nnz + loops == matrix.nnz and kernels.is_merged(W):
            return W, _notes(loops=loops)
        del W
    entries = matrix.tocoo(copy=False)
    return merge_edges(entries.row, entries.col, entries.data, matrix.shape[0], ids, is_matrix=True)


def _notes(repeats: int = 0, zeros: int = 0, loops: int = 0, both_ways: int = 0) -> list[str]:
    notes = [
        (repeats, f"Added up {counted(repeats, 'repeated edge')}."),
        (zeros, f"Dropped {counted(zeros, 'edge')} of weight 0."),
        (loops, f"Dropped {counted(loops, 'loop')}."),
        (both_ways, f"Merged {counted(both_ways, 'pair')} listed both ways, keeping the larger weight."),
    ]
    return [note for count, note in notes if count]


def _first_invalid(weights: Array) -> int | None:
    if not len(weights) or (weights.min() >= 0 and weights.max() < np.inf):
        return None
    return int(np.argmin((weights >= 0) & (weights < np.inf)))


def _weight_error(weight: float, i: int, j: int, ids: Array | None) -> ValueError:
    place = f"W[{i}, {j}]" if ids is None else f"The weight from '{ids[i]}' to '{ids[j]}'"
    value = "NaN" if np.isnan(weight) else f"{weight:g}"
    return ValueError(f"{place} is {value}, but weights must be finite and not negative.")

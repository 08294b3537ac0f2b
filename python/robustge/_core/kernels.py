"""Typed calls into the C++ kernels. All are threaded, and give the same bits at any thread count."""

from collections.abc import Callable, Sequence
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from robustge._core import native
from robustge._core.arrays import Array, Matrix, Sparse

MAX_KNOTS: int = native.build.MAX_KNOTS
TILE_SIZE = 192
_CACHE_LINE = 64


class Term(NamedTuple):
    """One sum of an objective: scale · Σ mass · loss(t) over unordered pairs.

    Without knots, t = w·s. With (2, L) knots, t = φ(w)·s + b(w), where φ and b pass through the
    knots' two rows at w = 0, 1, ..., L - 1.
    """

    loss: str
    parameter: float
    observed: bool
    scale: float = 1.0
    knots: Array | None = None


class Sums(NamedTuple):
    value: float
    knot_gradient: Array


PairSum: TypeAlias = Callable[[Term, Array, Array | None], Sums]
"""A pass with its pairs bound: it takes the term, F and dF."""


class Rows(NamedTuple):
    """Room for a matrix's compressed rows."""

    indptr: Array
    indices: Array
    data: Array


def empty(shape: tuple[int, int], dtype: Any) -> Array:
    """An array that starts on a cache line, so that fetching a row touches as few lines as it can."""
    if (count := shape[0] * shape[1]) < 1 << 14:
        return np.empty(shape, dtype)
    memory = np.empty(count * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


def zeros_like(F: Array) -> Array:
    zeros = empty(F.shape, F.dtype)
    zeros.fill(0)
    return zeros


def _call(name: str, values: Array, indices: Array | None, *arguments: Any) -> Any:
    kernel = _kernel(native.build, name, values.itemsize, indices is not None and indices.itemsize)
    return kernel(*arguments, native.thread_count())


@cache
def _kernel(build: ModuleType, name: str, value_size: int, index_size: int) -> Any:
    return getattr(build, f"{name}_f{value_size}" + (f"_i{index_size}" if index_size else ""))


def _parts(matrix: Sparse) -> tuple[Array, Array, Array]:
    return matrix.indptr, matrix.indices, matrix.data


def _sums(term: Term, result: tuple[float, list[float], list[float]]) -> Sums:
    return Sums(result[0], np.array(result[1:])[:, : 0 if term.knots is None else term.knots.shape[1]])


def edge_pass(
    term: Term,
    F: Array,
    dF: Array | None,
    W: Sparse,
    masses: Array | None = None,
    rows: Array | None = None,
) -> Sums:
    """Sum `term` over W's edges and add its gradient to dF. `rows` acts as in `on_rows`, with no copies."""
    places = None if rows is None else rows.astype(W.indices.dtype, copy=False)
    return _sums(term, _call("edge_pass", F, W.indices, term, _parts(W), masses, places, F, dF))


def pair_pass(
    term: Term, F: Array, dF: Array | None, i: Array, j: Array, weights: Array, masses: Array | None = None
) -> Sums:
    """The edge pass over a list of pairs, which may repeat."""
    return _sums(term, _call("pair_pass", F, None, term, i, j, weights, masses, F, dF))


def tile_pass(
    term: Term,
    F: Array,
    dF: Array | None,
    layers: Sequence[tuple[Array | float, Array | float | None]],
) -> Sums:
    """Sum `term` over every pair, once per layer, and add its gradient to dF.

    A layer is (weights, masses), each an n×n array or one number for all pairs.
    """
    arrays = [
        tuple(np.full(TILE_SIZE, part, F.dtype) if np.isscalar(part) else part for part in layer)
        for layer in layers
    ]
    return _sums(term, _call("tile_pass", F, None, term, arrays, F, dF, TILE_SIZE))


def rescale(A: Array, factor: float, out: Array) -> bool:
    """Write factor · A, cut or padded with zeros, to `out`, which may be A. Return whether it is finite."""
    return bool(_call("rescale", A, None, A, factor, out))


def permutation(n: int, seed: int) -> Array:
    order: Array = native.build.permutation(int(seed) % 2**64, n)
    return order


def take_rows(A: Array, rows: Array) -> Array:
    taken = empty((len(rows), A.shape[1]), A.dtype)
    _call("move_rows", A, None, A, taken, rows, False)
    return taken


def on_rows(rows: Array, run: PairSum, term: Term, F: Array, dF: Array | None) -> Sums:
    """Run a pass on F[rows], which are distinct. A permutation of all rows shuffles the pass's weights."""
    taken = take_rows(F, rows)
    gradient = None if dF is None else zeros_like(taken)
    sums = run(term, taken, gradient)
    if gradient is not None:
        _call("move_rows", F, None, gradient, dF, rows, True)
    return sums


def product(
    A: Matrix,
    B: Array,
    bias: Array | None = None,
    *,
    relu: bool = False,
    gate: Array | None = None,
    out: Array | None = None,
) -> Array:
    """A @ B + bias in B's precision, then ReLU if asked.

    A dense A takes a `gate`: the result is 0 wherever the gate is not positive.
    `out` must not overlap A or B.
    """
    if out is None:
        out = empty((A.shape[0], B.shape[1]), B.dtype)
    if isinstance(A, np.ndarray):
        _call("dense_product", B, None, A, B, out, bias, relu, gate)
    else:
        _call("sparse_product", B, A.indices, _parts(A), B, out, bias, relu)
    return out


def diffuse(A: Sparse, B: Array, shares: Array, start: Array | None = None, *, out: Array) -> Array:
    """Each row's blend, by its three float32 `shares`, of A @ B, B and `start`."""
    _call("diffuse", B, A.indices, _parts(A), B, shares, start, out)
    return out


def unit_rows(A: Array, centre: Array | None = None) -> Array:
    """Subtract `centre` from A's float32 rows and scale them to length 1, in place. Zero rows stay zero."""
    _call("unit_rows", A, None, A, centre)
    return A


def pair_dots(A: Matrix, i: Array, j: Array, B: Array | None = None) -> Array:
    """The inner products of A's rows i with B's rows j. B defaults to A; a sparse A is square."""
    out = np.empty(len(i), A.dtype)
    if isinstance(A, np.ndarray):
        _call("pair_dots", A, None, A, A if B is None else B, i, j, out)
    else:
        _call("sparse_pair_dots", A.data, A.indices, _parts(A), i, j, out)
    return out


def merge_edges(sources: Array, targets: Array, weights: Array | None, W: Rows) -> Any:
    """Write the merge rule's result to W, which has room for two entries per edge. Return its counts."""
    return _call("merge_edges", W.data, W.indices, sources, targets, weights, *W)


def is_merged(W: Sparse) -> bool:
    return bool(_call("is_merged", W.data, W.indices, *_parts(W)))


def number_cells(column: Any) -> tuple[Array, Array]:
    """For Polars text or Int64 without nulls: each distinct value's first row, and each cell's number."""
    first_rows, numbers = native.build.number_cells(column.__arrow_c_stream__(), native.thread_count())
    return first_rows, numbers


def text_order(column: Any) -> Array:
    """The rows of Polars text without nulls, in ascending order of their bytes."""
    order: Array = native.build.text_order(column.__arrow_c_stream__())
    return order


def renumber(numbers: Array, renamed: Array) -> Array:
    """renamed[numbers] for int32 arrays, written over `numbers`."""
    result: Array = native.build.renumber(numbers, renamed, native.thread_count())
    return result

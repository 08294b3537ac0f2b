"""Eq. (1) as printed, for users who bring their own encoder."""

import math
from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from robustge._core import checks, kernels, native
from robustge._core.arrays import Array, Matrix
from robustge._core.pairs import Pairs, is_dense, with_values
from robustge._inputs import as_weights
from robustge._inputs.graph import as_floats


class Objective:
    """The value and gradient of eq. (1) for embeddings of one graph.

    Parameters
    ----------
    W : any graph that `fit` accepts. It is checked and copied once.
    gamma : γ > 0. The larger it is, the less an unlikely pair counts.
    n_jobs : threads; None uses every core.

    Attributes
    ----------
    scale : the constant (γ + 1) n² / edges by which `scaled=True` multiplies J - J(0).
    """

    def __init__(self, W: Any, gamma: float = 1.0, *, n_jobs: int | None = None) -> None:
        checks.power("gamma", gamma)
        native.check_n_jobs(n_jobs)
        self._W = as_weights(W).copy()
        if self._W.nnz == 0:
            raise ValueError("The graph has no edges.")
        self._given_dense = isinstance(W, np.ndarray)
        self._gamma, self._n_jobs = float(gamma), n_jobs
        self._pairs: dict[np.dtype[Any], Pairs] = {}
        self._next_shuffle = count()
        self._n: int = self._W.shape[0]
        self.scale = (self._gamma + 1) * self._n**2 / (self._W.nnz // 2)

    def __call__(
        self, F: ArrayLike, shuffle: int | Literal["mean"] | None = None, *, scaled: bool = False
    ) -> tuple[float, Array]:
        """Return J and its gradient in the (n, K) embeddings F, in F's precision.

        `shuffle` is a shuffle's number, "mean" for the second sum's mean over all shuffles, or None for
        a fresh one at each call (0, 1, 2, ...). With `scaled`, J becomes (J - J(0)) · scale, which is of
        order 1 on any graph: the form to train on.
        """
        checks.integer("shuffle", shuffle, 0, or_else=("mean", None))
        with native.using_threads(self._n_jobs):
            return self._evaluate(self._checked(F), shuffle, scaled)

    def shuffled(self, shuffle: int) -> Matrix:
        """The W* of this shuffle number: an array if W was one, else a csr_array."""
        checks.integer("shuffle", shuffle, 0)
        source = np.argsort(kernels.permutation(self._n, shuffle))
        moved = self._W[source][:, source]
        return moved.toarray() if self._given_dense else moved.sorted_indices()

    def _evaluate(self, F: Array, shuffle: int | Literal["mean"] | None, scaled: bool) -> tuple[float, Array]:
        gamma, n, K = self._gamma, self._n, F.shape[1]
        F = _padded(F)
        pairs, dF = self._pairs_in(F.dtype), kernels.zeros_like(F)
        observed, background = (kernels.Term("gamma", gamma, side) for side in (True, False))
        excess = pairs.sum(observed, F, dF).value
        if shuffle == "mean":
            excess += pairs.mean_sum(background, F, dF).value
        else:
            order = kernels.permutation(n, next(self._next_shuffle) if shuffle is None else shuffle)
            excess += pairs.shuffled_sum(order, background, F, dF).value

        # The bracket of eq. (1) is 2 h(0) (1 - lost).
        lost, factor = gamma / (gamma + 1) * excess / n**2, self.scale if scaled else 1.0
        gradient = dF if dF.shape[1] == K else np.empty((n, K), F.dtype)
        slope = factor / ((gamma + 1) * n**2 * (1 - lost))
        if not (math.isfinite(lost) and kernels.rescale(dF, slope, gradient)):
            raise FloatingPointError(f"The products of F's rows and the weights overflow {F.dtype}.")
        change = -math.log1p(-lost) / gamma
        return change * factor if scaled else change - math.log(2) / (gamma * (gamma + 1)), gradient

    def _pairs_in(self, dtype: np.dtype[Any]) -> Pairs:
        if dtype not in self._pairs:
            W = with_values(self._W, self._W.data.astype(dtype, copy=False))
            self._pairs[dtype] = Pairs(W.toarray() if is_dense(W) else W)
        return self._pairs[dtype]

    def _checked(self, embeddings: ArrayLike) -> Array:
        F = np.asarray(embeddings)
        if F.dtype.kind not in "biuf" or F.ndim != 2 or F.shape[0] != self._n or F.shape[1] == 0:
            raise ValueError(f"F must be real with shape ({self._n}, K), but it is {F.dtype} {F.shape}.")
        return np.ascontiguousarray(as_floats(F))


def _padded(F: Array) -> Array:
    """A copy whose rows are aligned and fill whole SIMD registers, which saves more than it costs."""
    padded = kernels.empty((len(F), F.shape[1] + -F.shape[1] % 8), F.dtype)
    if not kernels.rescale(F, 1, padded):
        i, k = np.argwhere(~np.isfinite(F))[0]
        raise ValueError(f"F[{i}, {k}] is {F[i, k]}, but embeddings must be finite.")
    return padded

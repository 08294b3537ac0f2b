"""The fitted map from a vertex's inputs and trusted edges to its embedding."""

from dataclasses import dataclass

import numpy as np

from robustge._core import diffusion, kernels, linalg
from robustge._core.arrays import Array, Matrix, Sparse
from robustge._training.encoder import Encoder

MAX_COMPONENTS = 256
LEARNED_SHARE, OWN_SHARE = 0.85, 0.45
"""The lengths of smoothed f(x) and of the vertex's own features, beside its smoothed features' 1."""
DOMINANT_SHARE, DAMPING = 0.02, 0.08


@dataclass(frozen=True, eq=False)
class Embedder:
    """f(x), smoothed. With `directions`, the features that edges bear out join it, and `axes` reduce both."""

    encoder: Encoder
    hops: int
    directions: Array | None = None
    axes: Array | None = None

    def __call__(self, inputs: Matrix, A: Sparse | None) -> Array:
        """A holds the trusted ties, or is None for vertices without edges."""
        return self.join(self.parts(inputs, A))

    def parts(self, inputs: Matrix, A: Sparse | None) -> list[Array]:
        if self.directions is None:
            F = self.encoder(inputs)
            return [F if A is None or not self.hops else diffusion.rescaled_smoothing(A, F, self.hops)]
        F = self.encoder(inputs[:, : self.encoder.widths[0]])
        own = kernels.unit_rows(kernels.product(inputs, self.directions))
        if np.count_nonzero(own[:, 0]) < len(own):
            F[~own.any(axis=1)] = 0  # Without features, f(x) is only its bias.
        parts = [kernels.unit_rows(F), own]
        if A is not None and self.hops:
            parts = [kernels.unit_rows(diffusion.smoothed(A, part, self.hops)) for part in parts]
        return [*parts, own]

    def join(self, parts: list[Array]) -> Array:
        if (axes := self.axes) is None:
            return parts[0]
        return linalg.in_blocks(lambda *blocks: kernels.product(np.concatenate(blocks, 1), axes), *parts)


def fit_axes(parts: list[Array], n_components: int | None) -> Array:
    """The principal axes of the weighted parts, side by side. Axes beyond their width are zero."""
    shares = np.repeat([LEARNED_SHARE, 1, OWN_SHARE], [part.shape[1] for part in parts])
    moments = linalg.gram(np.concatenate([linalg.spread_rows(part) for part in parts], 1))
    variances, vectors = linalg.eigen(moments * shares * shares[:, None])
    # Left alone, one or two dominant axes would decide every distance.
    dominance = variances / max(DOMINANT_SHARE * variances.sum(), 1e-30)
    vectors = (vectors * (1 + dominance**2) ** -DAMPING)[:, ::-1]
    axes = np.zeros((len(shares), n_components or min(MAX_COMPONENTS, len(shares))), np.float32)
    axes[:, : len(shares)] = shares[:, None] * vectors[:, : axes.shape[1]]
    return axes

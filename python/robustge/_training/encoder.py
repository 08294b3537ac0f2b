"""The map f: a ReLU network whose parameters are one flat vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from robustge._core import kernels, linalg
from robustge._core.arrays import Array, Matrix

INPUT_SIZE = 16
"""A step moves the first layer's outputs by the learning rate times a row's absolute sum, up to this."""


@dataclass(frozen=True, eq=False)
class Encoder:
    """`widths` runs from the input's to the output's. Each layer stores its matrix, then its bias."""

    widths: tuple[int, ...]
    parameters: Array

    @classmethod
    def random(cls, widths: Sequence[int], rng: np.random.Generator) -> "Encoder":
        size = sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
        encoder = cls(tuple(map(int, widths)), np.zeros(size, np.float32))
        for matrix, _ in encoder.layers:
            matrix[:] = rng.uniform(-1, 1, matrix.shape) / np.sqrt(len(matrix))
        return encoder

    @cached_property
    def layers(self) -> list[tuple[Array, Array]]:
        return self._split(self.parameters)

    def temper(self, X: Matrix, length: float) -> Array:
        """Scale the parameters down to suit X, until f(X) is about `length` long at most.

        Returns each parameter's share of Adam's step, which would otherwise undo this at once.
        """
        shares = np.ones_like(self.parameters)
        (first, _), *_ = layers = self._split(shares)
        first /= max(
            np.abs(X if isinstance(X, np.ndarray) else X.data).sum(dtype=float) / X.shape[0] / INPUT_SIZE, 1
        )
        for part in layers[-1]:
            part *= length
        self.parameters[:] *= shares
        found = np.sqrt(np.square(self(X), dtype=np.float64).sum(axis=1).mean())
        self.layers[-1][0][:] /= max(found / length, 1)
        return shares

    def __call__(self, X: Matrix) -> Array:
        return linalg.in_blocks(lambda block: self.forward(block)[-1], X)

    def forward(self, X: Matrix) -> list[Array]:
        """Every layer's output; the last is f(X)."""
        outputs: list[Array] = []
        for depth, (matrix, bias) in enumerate(self.layers, 1):
            X = kernels.product(X, matrix, bias, relu=depth < len(self.layers))
            outputs.append(X)
        return outputs

    def backward(self, X: Matrix, outputs: list[Array], dF: Array) -> Array:
        """The gradient in the parameters, given `forward(X)` and the gradient in f(X)."""
        gradient = np.empty_like(self.parameters)
        delta, ones = dF, np.ones((1, len(dF)), np.float32)
        for depth, (d_matrix, d_bias) in reversed(list(enumerate(self._split(gradient)))):
            inputs = outputs[depth - 1] if depth else X
            kernels.product(
                inputs.T if isinstance(inputs, np.ndarray) else inputs.T.tocsr(), delta, out=d_matrix
            )
            kernels.product(ones, delta, out=d_bias[None])
            if depth:
                delta = kernels.product(delta, self.layers[depth][0].T.copy(), gate=outputs[depth - 1])
        return gradient

    def _split(self, flat: Array) -> list[tuple[Array, Array]]:
        layers, start = [], 0
        for inputs, outputs in pairwise(self.widths):
            block = flat[start : start + (inputs + 1) * outputs].reshape(inputs + 1, outputs)
            layers.append((block[:-1], block[-1]))
            start += block.size
        return layers

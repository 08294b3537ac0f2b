"""What a fit minimises: the loss and its weight model, set up from the options and the graph."""

from dataclasses import dataclass

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array
from robustge._core.edges import Edges
from robustge._core.options import Options
from robustge._core.pairs import is_dense
from robustge._core.ties import LearnedTies, choose_knots, knot_positions
from robustge._training.batches import Background, Batch, Sample, hold_out

SHARPNESS = 5.0
"""The logit of two equal unit embeddings, (γ + 1) s. It is the same for every γ and method."""
MIN_SQUARE = np.float32(1e-3)
"""Added to squared lengths: a vertex without features starts at 0, where unit length has no gradient."""


@dataclass(frozen=True, eq=False)
class Problem:
    """`knots` holds the starting φ and b, or is None for w·s; `learned` marks the ones that train.

    If `length` is set, embeddings are scaled to it before they are compared.
    """

    sample: Sample
    loss: str
    parameter: float
    length: float | None
    knots: Array | None = None
    learned: Array | None = None
    knot_weights: Array | None = None

    @property
    def natural_length(self) -> float:
        """How long f(x) may be before logits outgrow 1: under w·s, heavy weights call for short vectors."""
        if self.knots is not None or self.length is not None:
            return 1.0
        return float(max(self.sample.values.mean(dtype=np.float64), 1) ** -0.5)

    def evaluate(
        self, batch: Batch, F: Array, knots: Array, gradient: bool
    ) -> tuple[float, Array | None, Array]:
        """The batch's loss, and its gradients in F (if asked) and in the knots."""
        if self.length is not None:
            scale = np.float32(self.length) / np.sqrt(np.einsum("ik,ik->i", F, F) + MIN_SQUARE)[:, None]
            F = F * scale
        dF = kernels.zeros_like(F) if gradient else None
        given = None if self.knots is None else knots
        observed, background = (
            run(kernels.Term(self.loss, self.parameter, run is batch.observed, knots=given), F, dF)
            for run in (batch.observed, batch.background)
        )
        if dF is not None and self.length is not None:
            dF -= F * (np.einsum("ik,ik->i", F, dF) / np.float32(self.length**2))[:, None]
            dF *= scale
        d_knots = observed.knot_gradient + background.knot_gradient
        return (
            observed.value + background.value,
            dF,
            d_knots if self.learned is None else d_knots * self.learned,
        )

    def ties(self, knots: Array) -> LearnedTies | None:
        """What training found each weight to say about its ends' similarity, beyond what 0 says."""
        if self.knot_weights is None or len(self.knot_weights) == 1:
            return None
        slopes = knots[0].astype(np.float64)
        strengths = slopes[1:] - slopes[0] if self.sample.zeros_count else slopes
        size = np.abs(LearnedTies(self.knot_weights, strengths)(self.sample.edges.weights)).mean()
        return LearnedTies(self.knot_weights, strengths / size) if size > 0 else None


def set_up(edges: Edges, trust: Array, options: Options, rng: np.random.Generator) -> Problem:
    held = hold_out(edges, options.validation_fraction, rng)
    dense = is_dense(edges.W)
    # Against uniform pairs, unit embeddings would spend their few dimensions on degree.
    shuffle: Background = "mean" if options.shuffle == "mean" else "draw" if options.raw or dense else "ends"
    parameter = float(options.beta if options.method == "beta" else options.gamma)
    length = None if options.raw else (SHARPNESS / (1 + parameter * (options.method != "ml"))) ** 0.5

    if options.method != "gamma":
        # μ is in units of the mean weight over all pairs, so c starts near its best value.
        masses = (trust * (edges.weights / edges.weights.max())).astype(np.float32)
        sample = Sample(edges, np.zeros_like(masses), masses, False, "all", *held)
        knots = np.array([[1], [-((length or 0) ** 2) / 2]], np.float32)
        return Problem(sample, options.method, parameter, length, knots, np.array([[0], [1]]))

    is_binary = edges.weights.min() == edges.weights.max()
    if options.weight_model == "linear" or (options.weight_model == "auto" and is_binary and not dense):
        values = edges.weights if options.weight_model == "linear" else np.ones(len(edges))
        return Problem(
            Sample(edges, values.astype(np.float32), trust, False, shuffle, *held), "gamma", parameter, length
        )

    knot_weights = choose_knots(edges.weights)
    values = knot_positions(edges.weights, knot_weights) + np.float32(dense)
    knots = np.zeros((2, len(knot_weights) + dense), np.float32)
    # An edge of a sparse graph hints at similarity. In a dense one, any weight may mean anything.
    knots[0] = not dense
    sample = Sample(edges, values, trust, dense, shuffle, *held)
    return Problem(sample, "gamma", parameter, length, knots, np.ones_like(knots), knot_weights)

"""Adam on the encoder and the weight model, until the held-out loss stops falling."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from robustge._core import kernels
from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.messages import Message, Option
from robustge._core.options import Options
from robustge._core.pairs import is_dense
from robustge._training.adam import adam_step
from robustge._training.batches import Batch
from robustge._training.encoder import Encoder
from robustge._training.loss import Problem

HIDDEN_WIDTH, OUTPUT_WIDTH, FEW_INPUTS = 128, 32, 16
BATCH_SIZE, ROWS_PER_EDGE = 1024, 3
FULL_BATCH_EDGES = 1 << 15
STEPS, RAW_STEPS = 150, 2000
CHECK_EVERY, PATIENCE = 10, 100
KNOT_LEARNING_RATE = 0.03


@dataclass(eq=False)
class State:
    """All that a fit needs in order to go on. `history` has a row of step and two losses per check."""

    parameters: Array
    moments: Array
    knots: Array
    knot_moments: Array
    best_parameters: Array
    best_knots: Array
    step: int = 0
    history: Array = field(default_factory=lambda: np.empty((0, 3)))

    @classmethod
    def start(cls, encoder: Encoder, problem: Problem) -> "State":
        parameters = encoder.parameters
        knots = np.empty((2, 0), np.float32) if problem.knots is None else problem.knots.copy()
        moments, knot_moments = (np.zeros((2, *part.shape), np.float32) for part in (parameters, knots))
        return cls(parameters, moments, knots, knot_moments, parameters.copy(), knots.copy())

    def best_step(self) -> int:
        """The check with the lowest held-out loss; without held-out pairs, the latest."""
        steps, _, held_out = self.history.T
        return int(steps[-1] if np.isnan(held_out[-1]) else steps[held_out.argmin()])


def layer_widths(inputs: int, options: Options) -> tuple[int, ...]:
    hidden = options.hidden
    if hidden is None:
        # On many reduced features, a hidden layer only helps f to memorise edges.
        hidden = (HIDDEN_WIDTH,) if options.raw or inputs < FEW_INPUTS else ()
    outputs = (options.raw and options.n_components) or OUTPUT_WIDTH
    return tuple(map(int, (inputs, *np.atleast_1d(hidden), outputs)))


def batch_size(W: Sparse, options: Options) -> int | None:
    """Edges per step, or None for the whole graph."""
    if options.batch_size != "auto":
        return None if options.batch_size == "full" else int(options.batch_size)
    is_small = W.shape[0] <= ROWS_PER_EDGE * BATCH_SIZE and W.nnz <= 2 * FULL_BATCH_EDGES
    return None if is_small or is_dense(W) else BATCH_SIZE


def step_limit(options: Options) -> int:
    return options.max_steps if options.max_steps is not None else RAW_STEPS if options.raw else STEPS


@np.errstate(over="ignore", invalid="ignore")  # A diverging fit raises instead.
def train(
    X: Matrix,
    widths: tuple[int, ...],
    shares: Array,
    problem: Problem,
    options: Options,
    state: State,
    seed: int,
    after_step: Callable[[], None],
) -> None:
    """Advance `state` to the end. Each step seeds its own draws, so a resumed fit repeats them."""
    encoder, limit = Encoder(widths, state.parameters), step_limit(options)
    size, rates = batch_size(problem.sample.edges.W, options), np.float32(options.learning_rate) * shares
    draw = problem.sample.whole if size is None else partial(problem.sample.drawn, size)
    held_out = problem.sample.held_out(np.random.default_rng([seed, 0, 1]))
    held_inputs = None if held_out is None else _inputs(X, held_out)
    while not len(state.history) or (state.history[-1, 0] < limit and not _has_stalled(state)):
        batch = draw(np.random.default_rng([seed, state.step]))
        inputs = _inputs(X, batch)
        outputs = encoder.forward(inputs)
        loss, dF, d_knots = problem.evaluate(batch, outputs[-1], state.knots, state.step < limit)
        if not math.isfinite(loss):
            raise FloatingPointError(
                Message(
                    f"Training diverged at step {state.step}. Lower ",
                    Option("learning_rate"),
                    ", or rescale X or the weights.",
                )
            )
        if state.step % CHECK_EVERY == 0 or state.step == limit:
            held_loss = math.nan
            if held_out is not None and held_inputs is not None:
                held_loss = problem.evaluate(held_out, encoder(held_inputs), state.knots, False)[0]
            _record(state, loss, held_loss if held_out is None or math.isfinite(held_loss) else math.inf)
        if dF is not None:
            gradient = encoder.backward(inputs, outputs, dF)
            gradient += np.float32(options.weight_decay) * state.parameters
            # One stray pair's huge gradient would freeze Adam for thousands of steps.
            shrink = np.float32(1 / max(float(np.linalg.norm(np.multiply(gradient, shares, dtype=float))), 1))
            state.step += 1
            adam_step(state.parameters, gradient * shrink, state.moments, state.step, rates)
            if state.knots.size:
                adam_step(state.knots, d_knots * shrink, state.knot_moments, state.step, KNOT_LEARNING_RATE)
            after_step()


def _record(state: State, loss: float, held_loss: float) -> None:
    state.history = np.vstack([state.history, [state.step, loss, held_loss]])
    if state.best_step() == state.step:
        state.best_parameters, state.best_knots = state.parameters.copy(), state.knots.copy()


def _has_stalled(state: State) -> bool:
    return bool(state.history[-1, 0] - state.best_step() >= PATIENCE)


def _inputs(X: Matrix, batch: Batch) -> Matrix:
    if batch.rows is None:
        return X
    return kernels.take_rows(X, batch.rows) if isinstance(X, np.ndarray) else X[batch.rows]

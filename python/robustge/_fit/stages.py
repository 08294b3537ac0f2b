"""A whole fit: reduce the features, judge the edges, train f, and refine it."""

from dataclasses import replace

import numpy as np

from robustge._core.arrays import Array, Matrix, Sparse
from robustge._core.edges import Edges
from robustge._core.messages import Message, Option
from robustge._core.options import Options
from robustge._core.progress import Progress
from robustge._core.ties import LearnedTies
from robustge._features.directions import Agreement, draw_folds, leading
from robustge._features.reducers import fit_reducer, single, structural_features
from robustge._fit.checkpoint import Checkpoint
from robustge._fit.model import Model, Stage, tie_strengths
from robustge._judging.verdict import Verdict, judge, no_verdict
from robustge._refining.embedder import Embedder, fit_axes
from robustge._refining.hops import choose_hops
from robustge._training.encoder import Encoder
from robustge._training.loop import State, layer_widths, step_limit, train
from robustge._training.loss import set_up


def fit_model(
    X: Matrix | None, W: Sparse, options: Options, checkpoint: Checkpoint, progress: Progress
) -> Model:
    seed, edges = checkpoint.seed, Edges.of(W)
    progress.stage("features")
    reducer = None
    if X is not None and (options.trust or not options.raw):
        reducer = fit_reducer(X, Stage.FEATURES.rng(seed))
    reduced = None if X is None or reducer is None else reducer(X)

    verdict = no_verdict(edges)
    if options.trust:
        verdict = checkpoint.verdict or judge(edges, reduced, Stage.TRUST.rng(seed), progress.stage)
        checkpoint.verdict = verdict

    from_structure = X is None or (reduced is None and not options.raw)
    if from_structure:
        progress.stage("structure")
        A = edges.matrix(tie_strengths(edges, None) * verdict.trust)
        reduced = structural_features(A, Stage.STRUCTURE.rng(seed))
    inputs = single(X) if X is not None and options.raw else reduced
    assert inputs is not None

    strongest = inputs if options.raw else np.ascontiguousarray(leading(np.asarray(inputs)))
    encoder, history, learned_ties, held_edges = _learn(
        strongest, edges, verdict.trust, options, checkpoint, progress
    )

    progress.stage("refinement")
    ties, rng = tie_strengths(edges, learned_ties) * verdict.trust, Stage.REFINEMENT.rng(seed)
    hops = options.hops
    if hops == "auto" and verdict.looks_random:
        hops = 0
    elif hops == "auto":
        # Features made from the graph have seen the held-out edges.
        hops = choose_hops(None if from_structure else encoder(strongest), edges, ties, held_edges, rng)
    del strongest
    embedder = Embedder(encoder, int(hops))
    if not options.raw:
        embedder = replace(embedder, directions=_directions(np.asarray(inputs), edges, ties, verdict, rng))
    parts = embedder.parts(inputs, edges.matrix(ties) if hops else None)
    if not options.raw:
        embedder = replace(embedder, axes=fit_axes(parts, options.n_components))
    embedding = embedder.join(parts)
    del parts
    if not np.isfinite(embedding.sum(dtype=np.float64)):
        raise FloatingPointError(
            Message("The embedding overflowed. Lower ", Option("learning_rate"), ", or rescale X.")
        )
    return Model(
        seed=seed,
        judges_edges=bool(options.trust),
        from_structure=from_structure,
        reducer=reducer,
        raw=options.raw,
        ties=learned_ties,
        embedder=embedder,
        link_ratio=verdict.link_ratio,
        reduced=reduced,
        weights=edges.weights,
        trust=edges.matrix(verdict.trust).copy(),
        contamination=verdict.contamination,
        embedding=embedding,
        history=history,
    )


def _learn(
    inputs: Matrix, edges: Edges, trust: Array, options: Options, checkpoint: Checkpoint, progress: Progress
) -> tuple[Encoder, Array, LearnedTies | None, Array]:
    """f at its best step, the history, what the weights turned out to mean, and the held-out edges."""
    rng, widths = Stage.SET_UP.rng(checkpoint.seed), layer_widths(inputs.shape[1], options)
    problem, start = set_up(edges, trust, options, rng), Encoder.random(widths, rng)
    shares = start.temper(inputs[:: edges.n // 1024 + 1], problem.natural_length)
    state = checkpoint.state = checkpoint.state or State.start(start, problem)

    def after_step() -> None:
        progress.stage("training", state.step, step_limit(options))
        checkpoint.save_if_due()

    checkpoint.save()
    train(inputs, widths, shares, problem, options, state, checkpoint.seed, after_step)
    checkpoint.save()
    encoder = Encoder(widths, state.best_parameters)
    return encoder, state.history, problem.ties(state.best_knots), problem.sample.held_edges


def _directions(Z: Array, edges: Edges, ties: Array, verdict: Verdict, rng: np.random.Generator) -> Array:
    if verdict.looks_random:  # Such edges have no say in which features stay.
        return leading(np.eye(Z.shape[1], dtype=np.float32)).copy()
    return Agreement.measure(Z, edges, ties, draw_folds(len(edges), rng), rng).confirmed_directions()

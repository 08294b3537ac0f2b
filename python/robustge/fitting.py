"""A whole fit: reduce the features, judge the edges, train f, and refine it."""

from dataclasses import replace

import numpy as np

from robustge.arrays import Array, Matrix, Sparse
from robustge.checkpoint import Checkpoint
from robustge.directions import Agreement, draw_folds
from robustge.edges import Edges
from robustge.embedder import Embedder, fit_axes
from robustge.encoder import Encoder
from robustge.features import fit_reducer, single, structural_features
from robustge.model import Model, Stage, tie_strengths
from robustge.options import Options
from robustge.problem import set_up
from robustge.progress import Progress
from robustge.reach import choose_hops
from robustge.training import State, layer_widths, step_limit, train
from robustge.trust import judge, no_verdict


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

    rng = Stage.SET_UP.rng(seed)
    problem, widths = set_up(edges, verdict.trust, options, rng), layer_widths(inputs.shape[1], options)
    encoder = Encoder.random(widths, rng)
    encoder.temper(inputs[:: edges.n // 1024 + 1])
    state = checkpoint.state = checkpoint.state or State.start(encoder, problem)

    def after_step() -> None:
        progress.stage("training", state.step, step_limit(options))
        checkpoint.save_if_due()

    checkpoint.save()
    train(inputs, widths, problem, options, state, seed, after_step)
    checkpoint.save()

    progress.stage("refinement")
    learned_ties, held_edges = problem.ties(state.best_knots), problem.sample.held_edges
    del problem
    ties, rng = tie_strengths(edges, learned_ties) * verdict.trust, Stage.REFINEMENT.rng(seed)
    encoder, hops = Encoder(widths, state.best_parameters), options.hops
    if hops == "auto" and verdict.looks_random:
        hops = 0
    elif hops == "auto":
        # Features made from the graph have seen the held-out edges.
        hops = choose_hops(None if from_structure else encoder(inputs), edges, ties, held_edges, rng)
    embedder, embedding = _refine(Embedder(encoder, int(hops)), inputs, edges, ties, options, rng)
    if not np.isfinite(embedding.sum(dtype=np.float64)):
        raise FloatingPointError("The embedding overflowed. Lower learning_rate, or rescale X.")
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
        history=state.history,
    )


def _refine(
    embedder: Embedder, inputs: Matrix, edges: Edges, ties: Array, options: Options, rng: np.random.Generator
) -> tuple[Embedder, Array]:
    if not options.raw:
        assert isinstance(inputs, np.ndarray)
        agreement = Agreement.measure(inputs, edges, ties, draw_folds(len(edges), rng), rng)
        embedder = replace(embedder, directions=agreement.confirmed_directions())
    parts = embedder.parts(inputs, edges.matrix(ties) if embedder.hops else None)
    if not options.raw:
        embedder = replace(embedder, axes=fit_axes(parts, options.n_components))
    return embedder, embedder.join(parts)

"""The scikit-learn face of the library."""

import secrets
from dataclasses import fields
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import NotFittedError

from robustge._core import checks, native
from robustge._core.arrays import Array
from robustge._core.atomic import FilePath
from robustge._core.messages import Message, Option
from robustge._core.options import Options, check_path
from robustge._core.progress import Progress
from robustge._fit import memory, saving
from robustge._fit.checkpoint import Checkpoint
from robustge._fit.new_data import columns_as_fitted, features_as_fitted
from robustge._fit.stages import fit_model
from robustge._inputs import as_features, as_graph
from robustge._inputs.graph import Graph


class RobustGE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embed a graph's vertices, and judge which of its edges are false.

    `features="raw", weight_model="linear", trust=False, hops=0` is the paper's method exactly.

    Parameters
    ----------
    n_components : the embedding's width. None gives up to 256, or 32 with raw features.
    hidden : the widths of f's hidden layers; () makes it linear. None picks () or (128,) to suit the input.
    gamma : γ > 0 of eq. (1). The larger it is, the less an unlikely pair counts.
    beta : β > 0, for `method="beta"`.
    method : "gamma" is eq. (1); "beta" and "ml" are the baselines β-GE and ML-GE.
    weight_model : "linear" is w·s, and "learned" is φ(w)·s + b(w). "auto" ignores the weights' unit,
        and learns φ and b unless the graph is sparse and unweighted.
    features : "auto" reduces X and keeps the directions that edges bear out; "raw" gives X to f as it is.
    trust : whether to judge the edges.
    hops : how far to smooth along trusted edges. With "auto", held-out edges decide.
    shuffle : "draw" takes a fresh shuffle at each step, and "mean" the mean over all shuffles.
    max_steps : the most Adam steps. None gives 150, or 2,000 with raw features.
    batch_size : edges per step, "full", or "auto": the whole graph if it is small or dense, else 1,024.
    learning_rate, weight_decay : Adam's step size, and the L2 penalty on f's parameters.
    validation_fraction : the share of edges, up to 2,048, held out to pick the step and the hops.
    checkpoint : a file that the fit saves its progress to, and resumes from if it exists.
    random_state : an integer, a NumPy generator, or None for a fresh seed.
    n_jobs : threads; None uses every core. The result does not depend on it.
    verbose : whether to show progress on stderr. None shows it for long fits in a terminal or notebook.

    Attributes
    ----------
    embedding_ : (n, K) float32, with rows in the input's order
    ids_ : the vertices' ids, or None for bare matrices
    edge_trust_ : csr_array shaped like W, with the probability that each edge is genuine
    contamination_ : the estimated share of false edges; NaN, with all trust 1, where the graph can't tell
    history_ : dict of the arrays "step", "train_loss" and "held_out_loss"
    hops_ : the hops of smoothing in use
    n_features_in_, feature_names_in_ : as in scikit-learn, where X has them
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        hidden: tuple[int, ...] | int | None = None,
        gamma: float = 1.0,
        beta: float = 0.5,
        method: Literal["gamma", "beta", "ml"] = "gamma",
        weight_model: Literal["auto", "linear", "learned"] = "auto",
        features: Literal["auto", "raw"] = "auto",
        trust: bool = True,
        hops: int | Literal["auto"] = "auto",
        shuffle: Literal["draw", "mean"] = "draw",
        max_steps: int | None = None,
        batch_size: int | Literal["auto", "full"] = "auto",
        learning_rate: float = 0.01,
        weight_decay: float = 1e-4,
        validation_fraction: float = 0.1,
        checkpoint: FilePath | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.n_components = n_components
        self.hidden = hidden
        self.gamma = gamma
        self.beta = beta
        self.method = method
        self.weight_model = weight_model
        self.features = features
        self.trust = trust
        self.hops = hops
        self.shuffle = shuffle
        self.max_steps = max_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.validation_fraction = validation_fraction
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, *, graph: Any = None) -> Self:
        """Fit to the features X, which may be None, and the graph. Labels `y` are never read."""
        options = self._options()
        native.check_n_jobs(self.n_jobs)
        check_path("checkpoint", self.checkpoint)
        checkpoint = Checkpoint(self.checkpoint, _seed(self.random_state))
        if graph is None and not isinstance(X, Graph):
            raise ValueError("A fit needs a graph: call fit(X, graph=W).")
        with native.using_threads(self.n_jobs), native.serial_blas(), Progress(self.verbose) as progress:
            given = as_graph(X, graph)
            if not given.W.nnz:
                raise ValueError("The graph has no edges.")
            memory.check_fit(given.X, given.W, options)
            checkpoint.resume(given.X, given.W, options, fixed_seed=self.random_state is not None)
            model = fit_model(given.X, given.W, options, checkpoint, progress)
        n_features = None if given.X is None else given.X.shape[1]
        return self._adopt(saving.Fitted(model, given.ids, n_features, given.feature_names))

    def fit_transform(self, X: Any, y: Any = None, *, graph: Any = None) -> Array:
        """Fit, and return `embedding_`."""
        return self.fit(X, y, graph=graph).embedding_

    def transform(self, X: Any, *, graph: Any = None) -> Array:
        """Embed vertices, seen or new, in the fitted space. Without a graph they count as isolated.

        A graph's edges are judged afresh, so a graph that holds the fitted one as well serves best.
        """
        fitted = self._checked_fit()
        with native.using_threads(self.n_jobs):
            if graph is not None or isinstance(X, Graph):
                given = as_graph(X, graph)
                with native.serial_blas():
                    return fitted.model.transform(features_as_fitted(given, fitted), given.W)
            if fitted.model.from_structure:
                raise ValueError(
                    Message(
                        "This model was fitted without features, so transform needs ",
                        Option("graph", ...),
                        ".",
                    )
                )
            features, _, names = as_features(X)
            return fitted.model.transform(columns_as_fitted(features, names, fitted), None)

    def score_pairs(self, i: ArrayLike, j: ArrayLike) -> Array:
        """Link scores for pairs of fitted vertices, given by row number. Higher is likelier."""
        model = self._checked_fit().model
        left, right = np.broadcast_arrays(
            *(checks.rows(name, rows, len(model.embedding)) for name, rows in (("i", i), ("j", j)))
        )
        with native.using_threads(self.n_jobs), native.serial_blas():
            return model.score_pairs(left.flatten(), right.flatten()).reshape(left.shape)

    def save(self, path: FilePath) -> None:
        """Write the model to exactly this path, atomically. `robustge.load` reads it."""
        fitted, parameters = self._checked_fit(), self.get_params()
        if not checks.is_integer(self.random_state) and self.random_state is not None:
            parameters["random_state"] = fitted.model.seed
        saving.save(path, parameters, fitted)

    def _options(self) -> Options:
        return Options(**{field.name: getattr(self, field.name) for field in fields(Options)})

    def _adopt(self, fitted: saving.Fitted) -> Self:
        model, self._fitted = fitted.model, fitted
        self.embedding_, self.ids_ = model.embedding, fitted.ids
        self.edge_trust_, self.contamination_ = model.trust, model.contamination
        steps, train_loss, held_out_loss = model.history.T
        self.history_ = {"step": steps.astype(int), "train_loss": train_loss, "held_out_loss": held_out_loss}
        self.hops_, self._n_features_out = model.embedder.hops, model.embedding.shape[1]
        for stale in "n_features_in_", "feature_names_in_":
            if hasattr(self, stale):
                delattr(self, stale)
        if fitted.n_features is not None:
            self.n_features_in_ = fitted.n_features
        if fitted.feature_names is not None:
            self.feature_names_in_ = np.array(fitted.feature_names, dtype=object)
        return self

    def _checked_fit(self) -> saving.Fitted:
        if not hasattr(self, "_fitted"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._fitted

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def fit(X: Any, W: Any = None, **options: Any) -> RobustGE:
    """Fit a `RobustGE` with these options. X may be None, and a `Graph` may stand for both X and W."""
    return RobustGE(**options).fit(X, graph=W)


def load(path: FilePath) -> RobustGE:
    """Read a model that `RobustGE.save` wrote."""
    parameters, fitted = saving.load(path)
    return RobustGE(**parameters)._adopt(fitted)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(4))
    checks.integer("random_state", random_state, 0, or_else=[None])
    return secrets.randbits(32) if random_state is None else int(random_state)

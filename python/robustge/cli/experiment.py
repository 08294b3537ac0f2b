"""The paper's experiment, reconstructed, with decoy set-ups and controls."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from robustge._core.options import PAPER_EXACT
from robustge.datasets import Dataset, bernoulli, truncated_normal
from robustge.estimator import fit
from robustge.evaluation import cluster_scores

NETWORK = {"hidden": (), "n_components": 4, "max_steps": 200, "validation_fraction": 0}
METHODS = {"ml": "ML-GE", "beta": "β-GE", "gamma": "eq. (1)"}


class Settings(NamedTuple):
    """What is tuned for each method and set-up. `power` is γ or β, and ML-GE has none.

    X is scaled to a mean row length of `input_norm`, which sets how large the scores start: the
    baselines' exp(s) needs a small start, and eq. (1) sometimes a large one.
    """

    power: float | None
    learning_rate: float
    weight_decay: float
    input_norm: float


class SetUp(NamedTuple):
    """`settings` come from bench/tune_paper.py. `published` is Table 1: mean ARI and its standard error."""

    generate: Callable[..., Dataset]
    settings: dict[str, Settings]
    published: dict[str, tuple[float, float]]


SET_UPS = {
    "Bernoulli": SetUp(
        bernoulli,
        {
            "ml": Settings(None, 0.03, 0.03, 2),
            "beta": Settings(0.25, 0.01, 0.03, 2),
            "gamma": Settings(1, 0.01, 0.03, 2),
        },
        {"ml": (0.66, 0.03), "beta": (0.81, 0.03), "gamma": (0.80, 0.03)},
    ),
    "truncated normal": SetUp(
        truncated_normal,
        {
            "ml": Settings(None, 0.03, 0.1, 2),
            "beta": Settings(1, 0.01, 0.3, 2),
            "gamma": Settings(10, 0.003, 0.003, 4),
        },
        {"ml": (0.01, 0.00), "beta": (0.27, 0.06), "gamma": (0.83, 0.03)},
    ),
    "decoy Bernoulli": SetUp(
        partial(bernoulli, 600, decoy=True),
        {
            "ml": Settings(None, 0.01, 0.01, 2),
            "beta": Settings(1, 0.03, 0.01, 2),
            "gamma": Settings(10, 0.003, 0.3, 4),
        },
        {},
    ),
    "decoy narrow-inside": SetUp(
        partial(truncated_normal, decoy=True),
        {
            "ml": Settings(None, 0.03, 0.003, 2),
            "beta": Settings(0.25, 0.01, 0.003, 2),
            "gamma": Settings(10, 0.003, 0.003, 4),
        },
        {},
    ),
    "decoy wide-inside": SetUp(
        partial(truncated_normal, inside=2.0, across=0.3, decoy=True),
        {
            "ml": Settings(None, 0.01, 0.001, 2),
            "beta": Settings(1, 0.03, 0.003, 2),
            "gamma": Settings(1, 0.01, 0.001, 2),
        },
        {},
    ),
}


def paper_ari(data: Dataset, method: str, settings: Settings, seed: int) -> float:
    """The ARI of a method run as the paper runs it."""
    X = data.X * (settings.input_norm / np.linalg.norm(data.X, axis=1).mean())
    power = {} if settings.power is None else {method: settings.power}
    optimiser = {"learning_rate": settings.learning_rate, "weight_decay": settings.weight_decay}
    return fitted_ari(data._replace(X=X), seed, method=method, **PAPER_EXACT, **NETWORK, **power, **optimiser)


def fitted_ari(data: Dataset, seed: int, **options: Any) -> float:
    model = fit(data.X, data.W, **options, random_state=seed, verbose=False)
    return cluster_scores(model.embedding_, data.labels).ari


def trial(set_up: SetUp, seed: int) -> dict[str, float]:
    """The ARI of each method, of the defaults and of the two controls, on one drawn graph."""
    data = set_up.generate(random_state=seed)
    return {
        **{name: paper_ari(data, method, set_up.settings[method], seed) for method, name in METHODS.items()},
        "defaults": fitted_ari(data, seed),
        "untrained f": fitted_ari(data, seed, **(PAPER_EXACT | NETWORK | {"max_steps": 0})),
        "k-means on X": cluster_scores(data.X, data.labels).ari,
    }

"""The paper's experiment, reconstructed, with decoy set-ups and controls."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from robustge.datasets import Dataset, bernoulli, truncated_normal
from robustge.estimator import fit
from robustge.evaluation import cluster_scores

PAPER_EXACT = {"features": "raw", "weight_model": "linear", "trust": False, "hops": 0}
NETWORK = {"hidden": (), "n_components": 4, "validation_fraction": 0}
METHODS = {"ml": "ML-GE", "beta": "β-GE", "gamma": "eq. (1)"}


class Settings(NamedTuple):
    """What is tuned for each method and set-up. `power` is γ or β, and ML-GE has none."""

    power: float | None
    max_steps: int
    learning_rate: float
    weight_decay: float

    def options(self, method: str) -> dict[str, Any]:
        """The options of `fit` that run `method` as the paper does."""
        tuned = self._asdict()
        power = tuned.pop("power")
        return PAPER_EXACT | NETWORK | tuned | {"method": method} | ({} if power is None else {method: power})


class SetUp(NamedTuple):
    """`settings` come from bench/tune_paper.py. `published` is Table 1: mean ARI and its standard error."""

    generate: Callable[..., Dataset]
    settings: dict[str, Settings]
    published: dict[str, tuple[float, float]]


SET_UPS = {
    "Bernoulli": SetUp(
        bernoulli,
        {},
        {"ml": (0.66, 0.03), "beta": (0.81, 0.03), "gamma": (0.80, 0.03)},
    ),
    "truncated normal": SetUp(
        truncated_normal,
        {},
        {"ml": (0.01, 0.00), "beta": (0.27, 0.06), "gamma": (0.83, 0.03)},
    ),
    "decoy Bernoulli": SetUp(
        partial(bernoulli, 600, decoy=True),
        {},
        {},
    ),
    "decoy narrow-inside": SetUp(
        partial(truncated_normal, decoy=True),
        {},
        {},
    ),
    "decoy wide-inside": SetUp(
        partial(truncated_normal, inside=2.0, across=0.3, decoy=True),
        {},
        {},
    ),
}


def fitted_ari(data: Dataset, options: dict[str, Any], seed: int) -> float:
    model = fit(data.X, data.W, **options, random_state=seed, verbose=False)
    return cluster_scores(model.embedding_, data.labels).ari


def trial(set_up: SetUp, seed: int) -> dict[str, float]:
    """The ARI of each method, of the defaults and of the two controls, on one drawn graph."""
    data = set_up.generate(random_state=seed)
    fits = {METHODS[method]: settings.options(method) for method, settings in set_up.settings.items()}
    fits |= {"defaults": {}, "untrained f": PAPER_EXACT | NETWORK | {"max_steps": 0}}
    scores = {name: fitted_ari(data, options, seed) for name, options in fits.items()}
    return scores | {"k-means on X": cluster_scores(data.X, data.labels).ari}

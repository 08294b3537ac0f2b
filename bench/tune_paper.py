"""Choose the settings in `robustge.paper`, with the same search for every method."""

import argparse
import itertools
from collections.abc import Callable
from functools import cache

import numpy as np

from robustge.cli.experiment import METHODS, SET_UPS, Settings, paper_ari
from robustge.datasets import Dataset

POWERS = {"ml": [None], "beta": [0.1, 0.25, 0.5, 1], "gamma": [0.3, 1, 3, 10]}
LEARNING_RATES, WEIGHT_DECAYS, INPUT_NORMS = [0.003, 0.01, 0.03], [0.001, 0.003, 0.01, 0.03, 0.1, 0.3], [2, 4]
ROUNDS = [(36, 2), (12, 6), (4, 16)]
"""Successive halving: how many candidates stay, and on how many seeds they are scored."""
FIRST_SEED = 1_000_000
"""Far above the seeds that are reported."""


def ari_or_zero(data: Dataset, method: str, settings: Settings, seed: int) -> float:
    """A fit that diverges scores as chance does."""
    try:
        return paper_ari(data, method, settings, seed)
    except FloatingPointError:
        return 0.0


def tune(generate: Callable[..., Dataset], method: str) -> tuple[Settings, float]:
    """The best settings found, and their mean ARI on the tuning seeds."""
    grid = itertools.product(POWERS[method], LEARNING_RATES, WEIGHT_DECAYS, INPUT_NORMS)
    candidates = [Settings(*point) for point in grid]
    np.random.default_rng(0).shuffle(candidates)
    graph = cache(lambda seed: generate(random_state=seed))
    ari = cache(lambda settings, seed: ari_or_zero(graph(seed), method, settings, seed))
    for kept, seeds in ROUNDS:
        means = {c: np.mean([ari(c, FIRST_SEED + k) for k in range(seeds)]) for c in candidates[:kept]}
        candidates = sorted(means, key=means.get, reverse=True)
    return candidates[0], float(means[candidates[0]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set-up", choices=SET_UPS, action="append")
    parser.add_argument("--method", choices=METHODS, action="append")
    args = parser.parse_args()
    for name, method in itertools.product(args.set_up or SET_UPS, args.method or METHODS):
        settings, ari = tune(SET_UPS[name].generate, method)
        print(f"{name}: {method!r}: Settings{tuple(settings)}  # {ari:.3f}", flush=True)

import numpy as np
import pytest

import robustge
from robustge._core.options import PAPER_EXACT
from robustge.cli.experiment import SET_UPS, paper_ari
from robustge.evaluation import cluster_scores, probe_accuracy


def mean_ari(name, method, seeds):
    set_up = SET_UPS[name]
    graphs = [set_up.generate(random_state=seed) for seed in range(seeds)]
    return np.mean([paper_ari(data, method, set_up.settings[method], k) for k, data in enumerate(graphs)])


@pytest.mark.parametrize("name", ["decoy Bernoulli", "decoy narrow-inside"])
def test_equation_1_finds_the_clusters_that_the_features_hide(name):
    X, _, labels = SET_UPS[name].generate()
    assert cluster_scores(X, labels).ari < 0.05
    assert mean_ari(name, "gamma", 4) > 0.9


@pytest.mark.parametrize("method", ["ml", "beta", "gamma"])
def test_every_method_learns_from_the_mean_but_only_equation_1_from_the_spread(method):
    assert mean_ari("decoy Bernoulli", method, 1) > 0.9
    assert (mean_ari("decoy narrow-inside", method, 2) > 0.8) == (method == "gamma")


each_method = pytest.mark.parametrize("method", ["ml", "beta", "gamma"])


@each_method
@pytest.mark.parametrize("unit", [1, 1e4])
def test_every_method_trains_at_the_default_rate_whatever_the_units(method, unit):
    X, W, labels = robustge.datasets.planted_partition(5000)
    untrained, trained = (
        robustge.fit(X * unit, W * unit, method=method, max_steps=steps, **PAPER_EXACT) for steps in (0, 200)
    )
    assert probe_accuracy(trained.embedding_, labels) > probe_accuracy(untrained.embedding_, labels) + 0.15


@each_method
@pytest.mark.parametrize("name", ["amazon_photo", "us_airports", "citeseer"])
def test_every_method_trains_on_real_features(real_graph, name, method):
    X, W, _ = real_graph(name)
    losses = robustge.fit(X, W, method=method, max_steps=200, **PAPER_EXACT).history_["held_out_loss"]
    assert losses.min() < losses[0] - 0.2

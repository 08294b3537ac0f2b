import numpy as np
import pytest

from robustge.cli.experiment import SET_UPS, paper_ari


def mean_ari(name, method, seeds):
    set_up = SET_UPS[name]
    graphs = [set_up.generate(random_state=seed) for seed in range(seeds)]
    return np.mean([paper_ari(data, method, set_up.settings[method], k) for k, data in enumerate(graphs)])


@pytest.mark.parametrize("name", ["Bernoulli", "truncated normal"])
def test_equation_1_reaches_the_published_score(name):
    assert mean_ari(name, "gamma", 8) >= SET_UPS[name].published["gamma"][0]


@pytest.mark.parametrize("method", ["ml", "beta", "gamma"])
def test_every_method_learns_from_the_mean_but_only_equation_1_from_the_spread(method):
    assert mean_ari("decoy Bernoulli", method, 1) > 0.9
    assert (mean_ari("decoy narrow-inside", method, 2) > 0.8) == (method == "gamma")

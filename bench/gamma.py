"""What γ buys: clustering quality against the share of outliers. Prints tables, and plots them."""

import argparse
import itertools
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from matplotlib.figure import Figure
from tune_paper import FIRST_SEED, ari_or_zero

from robustge.cli.experiment import Settings, fitted_ari
from robustge.datasets import Dataset, add_false_edges, bernoulli

VERTICES, SEEDS = 300, 10
WEIGHT_DECAYS, TUNING_SEEDS = [0.003, 0.01, 0.03, 0.1, 0.3], 2


class Curve(NamedTuple):
    method: str
    power: float | None
    colour: str


CURVES = {
    "γ = 0.1": Curve("gamma", 0.1, "#9ecae1"),
    "γ = 1": Curve("gamma", 1, "#4292c6"),
    "γ = 3": Curve("gamma", 3, "#08519c"),
    "γ = 10": Curve("gamma", 10, "#1b2130"),
    "β-GE, 0.5": Curve("beta", 0.5, "#ff725c"),
    "β-GE, 1": Curve("beta", 1, "#c2255c"),
    "ML-GE": Curve("ml", None, "#efb118"),
}


def with_false_edges(share: float, seed: int) -> Dataset:
    """Edges inside the clusters only, and then uniform draws that make up `share` of all those drawn."""
    rng = np.random.default_rng(seed)
    data = bernoulli(VERTICES, inside=0.03, across=0, decoy=True, random_state=rng)
    return data._replace(W=add_false_edges(data.W, share / (1 - share), random_state=rng)[0])


def with_wrong_weights(share: float, seed: int) -> Dataset:
    """Edges of weight 1, some across clusters, of which `share` become 10 to 1,000 times too heavy."""
    rng = np.random.default_rng(seed)
    data = bernoulli(VERTICES, inside=0.1, across=0.03, decoy=True, random_state=rng)
    upper = sp.triu(data.W, format="csr")
    is_wrong = rng.random(upper.nnz) < share
    upper.data[is_wrong] *= 10 ** rng.uniform(1, 3, is_wrong.sum())
    return data._replace(W=upper + upper.T)


OUTLIERS = {
    "false edges": (with_false_edges, [0, 0.5, 0.8, 0.9, 0.95]),
    "wrong weights": (with_wrong_weights, [0, 0.01, 0.03, 0.1, 0.3]),
}
PANELS = list(itertools.product(["paper-exact", "defaults"], OUTLIERS))


def measure(options: str, outliers: str, curve: Curve) -> np.ndarray:
    """ARI by share and seed. A paper-exact curve first gets its best weight decay, on other seeds."""
    generate, shares = OUTLIERS[outliers]

    def over(seeds, score):
        return np.array([[score(generate(share, seed), seed) for seed in seeds] for share in shares])

    if options == "defaults":
        power = {} if curve.power is None else {curve.method: curve.power}
        return over(range(SEEDS), lambda data, seed: fitted_ari(data, seed, method=curve.method, **power))

    def exact(seeds, weight_decay):
        settings = Settings(curve.power, 0.03, weight_decay, 2)
        return over(seeds, lambda data, seed: ari_or_zero(data, curve.method, settings, seed))

    tuning = range(FIRST_SEED, FIRST_SEED + TUNING_SEEDS)
    return exact(range(SEEDS), max(WEIGHT_DECAYS, key=lambda decay: exact(tuning, decay).mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", help="the picture to write")
    path = parser.parse_args().plot
    figure = Figure(figsize=(8.5, 6), layout="constrained")
    for axes, (options, outliers) in zip(figure.subplots(2, 2, sharey=True).flat, PANELS, strict=True):
        shares = [f"{share:.0%}" for share in OUTLIERS[outliers][1]]
        print(f"\n| {options}, {outliers} | {' | '.join(shares)} |\n" + "|---" * (len(shares) + 1) + "|")
        for name, curve in CURVES.items():
            ari = measure(options, outliers, curve)
            means, errors = ari.mean(axis=1), ari.std(axis=1, ddof=1) / SEEDS**0.5
            print(f"| {name} | {' | '.join(map('{:z.2f} ± {:.2f}'.format, means, errors))} |", flush=True)
            style = "o-" if curve.method == "gamma" else "s--"
            axes.errorbar(shares, means, errors, fmt=style, color=curve.colour, markersize=4, label=name)
        axes.set(title=f"{options}: {outliers}", xlabel="share of outliers", ylabel="adjusted Rand index")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(CURVES), frameon=False
    )
    figure.savefig(path)


if __name__ == "__main__":
    main()

"""Quality on real graphs, as Markdown tables. Usage: quality.py [SECTION ...] [--seeds N] [--plot FILE]"""

import argparse
from functools import cache

import numpy as np
import scipy.sparse as sp
import yardstick
from scipy.sparse.linalg import eigsh
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from tables import row, table
from yardstick import contaminate, score, smoothing_control

import robustge
from robustge import datasets
from robustge._core.options import PAPER_EXACT

MAIN = ["cora", "citeseer", "pubmed", "amazon_photo", "blogcatalog", "facebook"]
ABLATIONS = {
    "defaults": {},
    "without training": {"max_steps": 0},
    "without trust": {"trust": False},
    "without smoothing": {"hops": 0},
    "γ = 0.01": {"gamma": 0.01},
    "γ = 5": {"gamma": 5},
    "the paper exactly": PAPER_EXACT,
}
load = cache(yardstick.load)


def measures(X, clean, W, y, seed, **options):
    """NMI, accuracy, the AUC of trust, the estimated false share and the true one."""
    model = robustge.fit(X, W, random_state=seed, **options)
    is_true = np.asarray(clean[W.nonzero()]).ravel() > 0
    auc = np.nan if is_true.all() else roc_auc_score(is_true, model.edge_trust_[W.nonzero()])
    return np.array([*score(model.embedding_, y), auc, model.contamination_, 1 - is_true.mean()])


@cache
def one_run(graph, rate, seed, ablation):
    X, W, y = load(graph)
    return measures(X, W, contaminate(W, rate, seed), y, seed, **ABLATIONS[ablation])


def ours(graph, rate, seeds, ablation="defaults"):
    return np.mean([one_run(graph, rate, seed, ablation) for seed in range(seeds)], axis=0)


def peers(arguments):
    table("NMI / accuracy", "best peer, clean", "ours, clean", "best peer, 1:1", "ours, 1:1")
    cells = {}
    for graph in [*MAIN, "actor", "wordnet"]:
        seeds = 1 if graph == "wordnet" else arguments.seeds  # Scoring it takes minutes.
        cells[graph] = [
            scores
            for rate in (0, 1)
            for scores in (yardstick.best_peer(graph, rate), ours(graph, rate, seeds)[:2])
        ]
        row(graph, *cells[graph])
    row("mean of the first six", *np.mean([cells[graph] for graph in MAIN], axis=0))


def trust(arguments):
    table("", "clean: share", "1:10: AUC", "share / true", "1:1: AUC", "share / true")
    cells = []
    for graph in MAIN:
        clean, few, many = (ours(graph, rate, arguments.seeds) for rate in (0, 0.1, 1))
        cells.append([clean[3], few[2], abs(few[3] - few[4]), many[2], abs(many[3] - many[4])])
        row(graph, clean[3], few[2], few[3:], many[2], many[3:])
    row("mean; for shares, mean error", *np.mean(cells, axis=0))


def kinds(arguments):
    table("", "control", "ours", "graphs where ours is lower", "AUC", "share / true")
    for kind in "hubs", "degree", "rings", "friends":
        runs = []
        for X, W, y in map(load, MAIN):
            dirty = sp.csr_matrix(datasets.add_false_edges(W, 1, kind=kind, random_state=1)[0])
            runs.append([*score(smoothing_control(X, dirty, ""), y), *measures(X, W, dirty, y, 0)])
        mean, gains = np.nanmean(runs, axis=0), np.array(runs)[:, 2:4] - np.array(runs)[:, :2]
        losses = [f"{MAIN[g]} {('NMI', 'accuracy')[k]} {gains[g, k]:.3f}" for g, k in np.argwhere(gains < 0)]
        row(kind, mean[:2], mean[2:4], ", ".join(losses) or "none", mean[4], mean[5:])


def links(arguments):
    table("link AUC", "control's cosine", "ours")
    for graph in MAIN[:3]:
        row(graph, *np.mean([link_aucs(*load(graph)[:2], seed) for seed in range(arguments.seeds)], axis=0))


def link_aucs(X, W, seed):
    rng, pairs = np.random.default_rng([seed, 1]), np.array(sp.triu(W).nonzero())
    hidden, visible = np.split(rng.permutation(pairs, axis=1), [pairs.shape[1] // 10], axis=1)
    others = rng.integers(W.shape[0], size=(2, 2 * hidden.shape[1]))
    others = others[:, (others[0] != others[1]) & (np.asarray(W[tuple(others)]).ravel() == 0)]
    i, j = np.hstack([hidden, others])
    upper = sp.csr_matrix((np.ones(visible.shape[1], np.float32), tuple(visible)), W.shape)
    control = normalize(smoothing_control(X, upper + upper.T, ""))
    scores = (control[i] * control[j]).sum(1), robustge.fit(X, upper, random_state=seed).score_pairs(i, j)
    return [roc_auc_score(np.arange(len(i)) < hidden.shape[1], each) for each in scores]


def unseen(arguments):
    table("accuracy on 20% unseen vertices", "probe on X", "without their edges", "with their edges")
    for graph in MAIN[:4]:
        X, W, y = load(graph)
        is_seen = np.random.default_rng(0).random(len(y)) < 0.8
        train, test = is_seen & (y >= 0), ~is_seen & (y >= 0)
        model = robustge.fit(X[is_seen], W[is_seen][:, is_seen])
        plain, probe = (
            LogisticRegression(C=10, max_iter=500).fit(normalize(seen), y[train])
            for seen in (X[train], model.embedding_[train[is_seen]])
        )
        placed = model.transform(X[test]), model.transform(X, graph=W)[test]
        row(
            graph,
            plain.score(normalize(X[test]), y[test]),
            *(probe.score(normalize(Z), y[test]) for Z in placed),
        )


def featureless(arguments):
    table("NMI / accuracy", "false edges", "spectral, 16", "spectral, 128", "node2vec", "ours")
    for graph in "lastfm_asia_nofeatures", "polblogs", "primary_school":
        for rate in 0, 1:
            _, W, y = load(graph)
            W = contaminate(W, rate)
            scale = sp.diags(np.maximum(np.asarray(W.sum(1)).ravel(), 1) ** -0.5)
            spectral = (eigsh(scale @ W @ scale, k, which="LA", v0=np.ones(len(y)))[1] for k in (16, 128))
            rivals = [score(Z, y) for Z in (*spectral, yardstick.node2vec(W)[0])]
            row(graph, "1:1" if rate else "none", *rivals, ours(graph, rate, arguments.seeds)[:2])


def units(arguments):
    table("NMI / accuracy / false share", "W × 10⁻⁶", "W", "W × 10⁶")
    for graph in "us_airports", "mouse_connectome", "primary_school", "bitcoin_otc":
        X, W, y = load(graph)
        models = [robustge.fit(X, W * unit) for unit in (1e-6, 1, 1e6)]
        row(graph, *([*([] if y is None else score(m.embedding_, y)), m.contamination_] for m in models))


def ablation(arguments):
    table("mean NMI / accuracy", "clean", "1:1")
    for name in ABLATIONS:
        row(
            name,
            *(np.mean([ours(g, rate, 1, name)[:2] for g in MAIN], axis=0) for rate in (0, 1)),
        )


def plot(arguments):
    from matplotlib.figure import Figure

    rates = np.array([0, 0.1, 1, 3])
    curves = {
        "robustge": lambda graph, rate: ours(graph, rate, 1)[:2],
        "robustge, trust=False": lambda graph, rate: ours(graph, rate, 1, "without trust")[:2],
        "smoothing control": lambda graph, rate: score(
            smoothing_control(load(graph)[0], contaminate(load(graph)[1], rate), ""), load(graph)[2]
        ),
    }
    figure = Figure((9, 3.4), layout="constrained")
    panels = figure.subplots(1, 2)
    for name, scores in curves.items():
        means = np.array([np.mean([scores(graph, rate) for graph in MAIN], axis=0) for rate in rates])
        for panel, values, label in zip(panels, means.T, ["k-means NMI", "probe accuracy"], strict=True):
            panel.plot(100 * rates / (1 + rates), values, "o-", label=name)
            panel.set(xlabel="false edges (% of all edges)", ylabel=f"{label}, mean of six graphs")
    panels[0].legend(frameon=False)
    figure.savefig(arguments.plot, dpi=100)


if __name__ == "__main__":
    sections = {
        f.__name__: f for f in (peers, trust, kinds, links, unseen, units, ablation, plot, featureless)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", default="docs/images/quality.png")
    arguments = parser.parse_args()
    for name in arguments.sections or sections:
        sections[name](arguments)

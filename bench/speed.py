"""Whole fits and the other interfaces, beside their peers. Usage: speed.py [SECTION ...]"""

import argparse
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from tables import row, table
from workloads import dense_graph, embeddings, hub_graph, sparse_graph

import robustge
from robustge import datasets
from robustge._core.options import PAPER_EXACT


def seconds(call, repeat=3, number=1):
    time.sleep(0.3)  # The previous contestant's threads stop spinning.
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def shown(value):
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{value * scale:.3g} {unit}"


def fits(with_gnn=False):
    import yardstick

    table(
        "default fit",
        "robustge",
        "smoothing control",
        "ours / control",
        *["CCA-SSG", "CCA-SSG / ours"] * with_gnn,
    )
    for name in ["cora", "pubmed", "amazon_photo", *["wordnet"] * (not with_gnn)]:
        X, clean, _ = yardstick.load(name)
        for rate in (0,) if with_gnn else (0, 1):
            data = X, yardstick.contaminate(clean, rate), name
            ours = seconds(partial(robustge.fit, *data[:2]))
            control = seconds(partial(yardstick.smoothing_control, *data))
            cells = [name + ", 1:1" * rate, shown(ours), shown(control), f"{ours / control:.1f}"]
            if with_gnn:
                gnn = seconds(partial(yardstick.gnn("CCA-SSG"), *data), repeat=1)
                cells += [shown(gnn), f"{gnn / ours:.0f}"]
            row(*cells)


def gnn():
    fits(with_gnn=True)


def steps():
    import peers

    table("paper-exact step, 64-128-32", "robustge", "PyTorch", "PyTorch / ours")
    for name, W, size in [
        ("10⁵ vertices, 10⁶ edges, whole graph", sparse_graph(), "full"),
        ("the same, 1,024 edges a step", sparse_graph(), 1024),
        ("dense, 4,000 vertices", dense_graph(), "full"),
    ]:
        X, count = embeddings(W.shape[0], 64), 10 if size == "full" else 1000
        options = PAPER_EXACT | {
            "batch_size": size,
            "validation_fraction": 0,
            "hidden": (128,),
            "n_components": 32,
        }
        short, long = (
            seconds(lambda X=X, W=W, options=options | {"max_steps": limit}: robustge.fit(X, W, **options))
            for limit in (count, 3 * count)
        )
        ours, theirs = (long - short) / (2 * count), seconds(peers.torch_step(X, W, size), number=count // 5)
        row(name, shown(ours), shown(theirs), f"{theirs / ours:.1f}")


def featureless():
    import yardstick

    table("X=None on wordnet", "time", "NMI / accuracy")
    _, W, y = yardstick.load("wordnet")
    row(
        "robustge",
        shown(seconds(lambda: robustge.fit(None, W))),
        yardstick.score(robustge.fit(None, W).embedding_, y),
    )
    embedding, taken = yardstick.node2vec(W)
    row("PecanPy", shown(taken), yardstick.score(embedding, y))


def threads():
    table("n = 200", "one thread", "all threads")
    for generate in datasets.bernoulli, datasets.truncated_normal:
        X, W, _ = generate()
        for name, options in ("defaults", {}), ("paper-exact", PAPER_EXACT):
            times = (
                seconds(
                    lambda X=X, W=W, options=options | {"n_jobs": n_jobs}: robustge.fit(X, W, **options), 9
                )
                for n_jobs in (1, None)
            )
            row(f"{generate.__name__}, {name}", *map(shown, times))


def bare_products(model):
    """The products of `transform` for vertices without edges, with no scaling, normalising or checks."""
    fitted = model._fitted.model
    embedder, (*hidden, (last, bias)) = fitted.embedder, fitted.embedder.encoder.layers

    def raw(x):
        for matrix, shift in hidden:
            x = np.maximum(x @ matrix + shift, 0)
        return x @ last + bias

    def reduced(x):
        z = x @ fitted.reducer.basis
        own = z @ embedder.directions
        return np.concatenate([raw(z[:, : embedder.encoder.widths[0]]), own, own], 1) @ embedder.axes

    return raw if fitted.raw else reduced


def one_row():
    table("transform of one row", "robustge", "bare NumPy products", "ours / bare")
    W = sparse_graph(3000)
    for name, X, options in [
        ("64 dense features", embeddings(3000, 64), {}),
        ("768 dense features", embeddings(3000, 768), {}),
        ("5,000 sparse features", words(3000, 5000), {}),
        ("64 dense features, paper-exact", embeddings(3000, 64), PAPER_EXACT),
    ]:
        model, x = robustge.fit(X, W, max_steps=1, **options), X[:1]
        ours, bare = (seconds(lambda x=x, f=f: f(x), 9, 500) for f in (model.transform, bare_products(model)))
        row(name, shown(ours), shown(bare), f"{ours / bare:.1f}")


def words(n, d, per_row=30):
    columns = (d * np.random.default_rng(0).random(n * per_row) ** 4).astype(np.int32)
    return sp.csr_array(
        (np.ones(len(columns), np.float32), (np.arange(len(columns)) // per_row, columns)), (n, d)
    )


def shapes():
    table("input", "fit", "transform, with edges", "without", "first 10⁶ score_pairs", "next", "save", "load")
    X, W, _ = datasets.planted_partition(100_000, degree=20)
    weighted = sp.triu(W, format="csr")
    weighted.data = np.random.default_rng(0).lognormal(size=weighted.nnz)
    for name, features, graph, options in [
        ("200 vertices", *datasets.bernoulli()[:2], {}),
        ("10⁵ vertices, 10⁶ edges, d = 64", X, W, {}),
        ("+ 10⁶ false edges", X, datasets.add_false_edges(W, 1)[0], {}),
        ("continuous weights", X, weighted + weighted.T, {}),
        ("power law, one giant hub", X, hub_graph(), {}),
        ("d = 37, K = 13", X[:, :37], W, {"n_components": 13}),
        ("10⁶ sparse features", words(100_000, 1_000_000), W, {}),
        ("no features", None, W, {}),
        ("dense W, 4,000 vertices", datasets.truncated_normal(4000).X, dense_graph(), {}),
    ]:
        row(name, *interface_times(features, graph, options))


def interface_times(X, W, options):
    model, pairs = (
        robustge.RobustGE(**options),
        np.random.default_rng(0).integers(W.shape[0], size=(2, 10**6)),
    )
    with tempfile.TemporaryDirectory() as folder:
        calls = [
            lambda: model.fit(X, graph=W),
            lambda: model.transform(X, graph=W),
            None if X is None else lambda: model.transform(X),
            lambda: model.score_pairs(*pairs),
            lambda: model.score_pairs(*pairs),
            lambda: model.save(Path(folder, "model")),
            lambda: robustge.load(Path(folder, "model")),
        ]
        return [shown(seconds(call, 1)) if call else "" for call in calls]


if __name__ == "__main__":
    sections = {f.__name__: f for f in (fits, steps, threads, one_row, shapes, gnn, featureless)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    for section in parser.parse_args().sections or sections:
        sections[section]()

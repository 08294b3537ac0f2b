"""Gather a fitted model's results and write them into the page."""

import html
import json
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robustge._core.arrays import Array
from robustge._core.atomic import FilePath, atomic_path
from robustge.estimator import RobustGE
from robustge.evaluation import Scores, cluster, encode_labels
from robustge.report.layout import layout
from robustge.writers import id_text, rank_edges

SUSPECTS = 200
TRUST_BINS = 20
CURVE_POINTS = 500
MAP_GRID = 10_000


def write_report(
    path: FilePath,
    model: RobustGE,
    *,
    clusters: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    scores: Scores | None = None,
    title: str = "Graph embedding",
) -> None:
    """Write one HTML file with a map of the vertices, the most suspect edges and the training curve.

    `clusters` and `labels` hold one value per vertex and colour the map; `clusters` defaults to
    `evaluation.cluster`. `scores`, from `evaluation.evaluate`, are shown if given.
    """
    n, dimensions = model.embedding_.shape
    groups = {"cluster": cluster(model.embedding_) if clusters is None else clusters, "label": labels}
    colourings = {name: _colouring(name, values, n) for name, values in groups.items() if values is not None}
    x, y = np.rint(layout(model.embedding_).T * MAP_GRID).astype(int).tolist()
    i, j, trust = rank_edges(model.edge_trust_)
    doubted = np.flatnonzero(trust[:SUSPECTS] < 1)
    results = {
        "ids": id_text(np.arange(n) if model.ids_ is None else np.asarray(model.ids_)).to_list(),
        "x": x,
        "y": y,
        "grid": MAP_GRID,
        "dimensions": dimensions,
        "colourings": colourings,
        "edges": len(trust),
        "contamination": _numbers(np.array([model.contamination_]))[0],
        "suspects": list(zip(i[doubted].tolist(), j[doubted].tolist(), trust[doubted].tolist(), strict=True)),
        "trustCounts": np.histogram(trust, TRUST_BINS, (0, 1))[0].tolist(),
        "history": {name: _numbers(_thinned(values)) for name, values in model.history_.items()},
        "scores": None if scores is None else scores._asdict(),
    }
    page = Template(_asset("page.html")).substitute(
        title=html.escape(title),
        style=_asset("page.css"),
        script="\n".join(map(_asset, ["map.js", "charts.js", "page.js"])),
        # With no "<" in it, no id can close the script element.
        results=json.dumps(results, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _colouring(name: str, values: ArrayLike, n: int) -> dict[str, Any]:
    classes, names = encode_labels(values)
    if len(classes) != n:
        raise ValueError(f"there are {len(classes)} {name}s for {n} vertices")
    return {"classes": classes.tolist(), "names": [str(value) for value in names.tolist()]}


def _thinned(values: Array) -> Array:
    return np.take(values, np.linspace(0, len(values) - 1, min(len(values), CURVE_POINTS)).astype(int))


def _numbers(values: Array) -> list[float | None]:
    """JSON has no NaN."""
    return [value if np.isfinite(value) else None for value in values.tolist()]


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")

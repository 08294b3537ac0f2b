"""`robustge reproduce`: the paper's Table 1 beside ours."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import numpy as np

from robustge._core.atomic import atomic_path
from robustge._core.options import PAPER_EXACT
from robustge._core.progress import Progress
from robustge.cli import experiment
from robustge.cli.console import print_table
from robustge.cli.outputs import check_outputs

Column: TypeAlias = dict[str, tuple[float, float]]
"""One set-up's mean ARI and standard error, by the row's name."""

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
COLOURS = ["#efb118", "#ff725c", "#4269d0", "#3ca951", "#c4c9d4", "#868e9f"]


def run(args: Namespace) -> None:
    check_outputs(args, ["plot"])
    if args.plot and Path(args.plot).suffix.lower() not in PLOT_SUFFIXES:
        raise ValueError(f"--plot must end in one of {' '.join(PLOT_SUFFIXES)}, but it is {args.plot}.")
    if args.plot and not find_spec("matplotlib"):
        raise ImportError("--plot needs Matplotlib: pip install matplotlib")
    with Progress(None) as progress:
        ours = [_measure(name, args.seeds, progress) for name in experiment.SET_UPS]
    print(f"Adjusted Rand index of k-means: mean ± standard error over {args.seeds} seeds\n")
    rows = [[name, *(_cell(column, name) for column in ours)] for name in ours[0]]
    for method, name in experiment.METHODS.items():
        rows.append([f"paper's {name}", *(_cell(s.published, method) for s in experiment.SET_UPS.values())])
    print_table([["", *experiment.SET_UPS], *rows])
    _print_settings()
    if args.plot:
        _plot(args.plot, ours)


def _measure(name: str, seeds: int, progress: Progress) -> Column:
    trials = []
    for seed in range(seeds):
        progress.stage(name, seed, seeds)
        trials.append(experiment.trial(experiment.SET_UPS[name], seed))
    scores = {row: np.array([trial[row] for trial in trials]) for row in trials[0]}
    return {row: (ari.mean(), ari.std(ddof=1) / seeds**0.5) for row, ari in scores.items()}


def _cell(column: Column, row: str) -> str:
    return "{:z.2f} ± {:.2f}".format(*column[row]) if row in column else ""


def _print_settings() -> None:
    shared = ", ".join(f"{name}={value!r}" for name, value in (PAPER_EXACT | experiment.NETWORK).items())
    print(f"\nThe three methods run with\n{shared}\nand these settings, tuned on other seeds:\n")
    rows = [
        [name, experiment.METHODS[method], *("" if value is None else f"{value:g}" for value in settings)]
        for name, set_up in experiment.SET_UPS.items()
        for method, settings in set_up.settings.items()
    ]
    print_table([["", "", "γ or β", *experiment.Settings._fields[1:]], *rows])


def _plot(path: str, ours: list[Column]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    axes, width = figure.subplots(), 1 / (len(ours[0]) + 1.5)
    for k, (name, colour) in enumerate(zip(ours[0], COLOURS, strict=True)):
        means, errors = zip(*(column[name] for column in ours), strict=True)
        axes.bar(np.arange(len(ours)) + k * width, means, width, yerr=errors, color=colour, label=name)
    published = [
        (place + k * width, set_up.published[method][0])
        for place, set_up in enumerate(experiment.SET_UPS.values())
        for k, method in enumerate(experiment.METHODS)
        if set_up.published
    ]
    axes.plot(*zip(*published, strict=True), "D", color="white", markeredgecolor="black", label="the paper")
    axes.set_xticks(np.arange(len(ours)) + width * (len(ours[0]) - 1) / 2, list(experiment.SET_UPS))
    axes.set_ylabel("adjusted Rand index")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(ours[0]) + 1, frameon=False)
    with atomic_path(path) as temporary:
        figure.savefig(temporary)

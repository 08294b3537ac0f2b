"""Robust graph embedding for graphs whose edges can't be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robustge import datasets, evaluation
    from robustge._inputs.graph import Graph
    from robustge.estimator import RobustGE, fit, load
    from robustge.objective import Objective
    from robustge.readers import read_graph

__all__ = ["Graph", "Objective", "RobustGE", "datasets", "evaluation", "fit", "load", "read_graph"]

_HOMES = {
    "Graph": "_inputs.graph",
    "Objective": "objective",
    "RobustGE": "estimator",
    "fit": "estimator",
    "load": "estimator",
    "read_graph": "readers",
}


def __getattr__(name: str) -> Any:
    # Importing on first use keeps `robustge --help` from waiting for SciPy and scikit-learn.
    if name in _HOMES:
        return getattr(import_module(f"robustge.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"robustge.{name}")
    raise AttributeError(f"module 'robustge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

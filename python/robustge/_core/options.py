"""A fit's options, checked."""

import os
from dataclasses import dataclass
from typing import Any

from robustge._core import checks
from robustge._core.messages import Message, Option

MAX_WIDTH = 1 << 14
MAX_HOPS = 100
PAPER_EXACT: dict[str, Any] = {"features": "raw", "weight_model": "linear", "trust": False, "hops": 0}
"""The options under which the embedding is f(x) as the paper trains it."""


@dataclass(frozen=True)
class Options:
    """The options that shape the result. `RobustGE` documents them and holds their defaults."""

    n_components: int | None
    hidden: Any
    gamma: float
    beta: float
    method: str
    weight_model: str
    features: str
    trust: bool
    hops: Any
    shuffle: str
    max_steps: int | None
    batch_size: Any
    learning_rate: float
    weight_decay: float
    validation_fraction: float

    def __post_init__(self) -> None:
        checks.integer("n_components", self.n_components, 1, MAX_WIDTH, or_else=[None])
        if self.hidden is not None:
            for width in self.hidden if isinstance(self.hidden, tuple | list) else [self.hidden]:
                checks.integer("hidden", width, 1, MAX_WIDTH)
        checks.power("gamma", self.gamma)
        checks.power("beta", self.beta)
        checks.choice("method", self.method, ["gamma", "beta", "ml"])
        checks.choice("weight_model", self.weight_model, ["auto", "linear", "learned"])
        if self.weight_model == "learned" and self.method != "gamma":
            raise ValueError(
                Message(
                    Option("weight_model", "learned"),
                    " needs ",
                    Option("method", "gamma"),
                    f", not {self.method!r}.",
                )
            )
        checks.choice("features", self.features, ["auto", "raw"])
        checks.choice("trust", self.trust, [True, False])
        checks.integer("hops", self.hops, 0, MAX_HOPS, or_else=["auto"])
        checks.choice("shuffle", self.shuffle, ["draw", "mean"])
        checks.integer("max_steps", self.max_steps, 0, or_else=[None])
        checks.integer("batch_size", self.batch_size, 2, or_else=["auto", "full"])
        checks.number("learning_rate", self.learning_rate, 1e-12)
        checks.number("weight_decay", self.weight_decay, 0)
        checks.number("validation_fraction", self.validation_fraction, 0, 0.5)

    @property
    def raw(self) -> bool:
        return self.features == "raw"


def check_path(name: str, value: Any) -> None:
    if value is not None and not isinstance(value, str | os.PathLike):
        raise ValueError(f"{name} must be a path or None, but it is {value!r}.")

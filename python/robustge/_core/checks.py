"""Checks on users' options, with errors that name the option."""

import math
from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robustge._core.messages import Message, Option

MIN_POWER, MAX_POWER = 1e-6, 1e3


def _refuse(name: str, wanted: str, value: Any) -> ValueError:
    return ValueError(Message(Option(name), f" must be {wanted}, but it is {value!r}."))


def is_integer(value: Any, lowest: float = -math.inf) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= lowest


def integer(
    name: str, value: Any, lowest: int, highest: float = math.inf, *, or_else: Sequence[str | None] = ()
) -> None:
    if not (is_integer(value, lowest) and value <= highest) and not _is_among(value, or_else):
        raise _refuse(name, " or ".join([f"an integer {_span(lowest, highest)}", *map(repr, or_else)]), value)


def number(name: str, value: Any, lowest: float, highest: float = math.inf) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and lowest <= value <= highest):
        raise _refuse(name, f"a number {_span(lowest, highest)}", value)


def _span(lowest: float, highest: float) -> str:
    return f"of at least {lowest:g}" if highest == math.inf else f"from {lowest:g} to {highest:g}"


def rows(name: str, value: ArrayLike, n: int) -> NDArray[np.int64]:
    """Row numbers below n, as an int64 array."""
    numbers = np.asarray(value)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise ValueError(f"{name} must hold row numbers, but its type is {numbers.dtype}.")
    if len(outside := numbers[(numbers < 0) | (numbers >= n)]):
        raise ValueError(f"{name} holds {outside[0]}, but the rows are numbered from 0 to {n - 1}.")
    return numbers.astype(np.int64, copy=False)


def power(name: str, value: Any) -> None:
    """γ or β."""
    number(name, value, MIN_POWER, MAX_POWER)


def choice(name: str, value: Any, choices: Sequence[object]) -> None:
    if not _is_among(value, choices):
        raise _refuse(name, " or ".join(map(repr, choices)), value)


def _is_among(value: Any, choices: Sequence[object]) -> bool:
    return isinstance(value, Hashable) and value in choices

"""Checks on users' options, with errors that name the option."""

import math
from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Any

MIN_POWER, MAX_POWER = 1e-6, 1e3


def _refuse(name: str, wanted: str, value: Any) -> ValueError:
    return ValueError(f"{name} must be {wanted}, but it is {value!r}.")


def is_integer(value: Any, lowest: float = -math.inf) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= lowest


def integer(name: str, value: Any, lowest: int, *, or_else: Sequence[str | None] = ()) -> None:
    if not is_integer(value, lowest) and not _is_among(value, or_else):
        raise _refuse(name, " or ".join([f"an integer of at least {lowest}", *map(repr, or_else)]), value)


def number(name: str, value: Any, lowest: float, highest: float = math.inf) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and lowest <= value <= highest):
        span = f"of at least {lowest:g}" if highest == math.inf else f"from {lowest:g} to {highest:g}"
        raise _refuse(name, f"a number {span}", value)


def power(name: str, value: Any) -> None:
    """γ or β."""
    number(name, value, MIN_POWER, MAX_POWER)


def choice(name: str, value: Any, choices: Sequence[object]) -> None:
    if not _is_among(value, choices):
        raise _refuse(name, " or ".join(map(repr, choices)), value)


def _is_among(value: Any, choices: Sequence[object]) -> bool:
    return isinstance(value, Hashable) and value in choices

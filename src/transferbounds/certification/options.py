"""Checks of the values that `certify` and `plan` are given."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from transferbounds.core.errors import InputError, suggest


def number(name: str, value: Any, low: float, high: float = 1e30, strict: bool = False) -> float:
    real: Any = value if isinstance(value, Real) and not isinstance(value, bool) else float("nan")
    if not (low < real < high if strict else low <= real <= high):
        bounds = f"above {low:g}" if strict else f"of at least {low:g}"
        bounds += f" and {'below' if strict else 'at most'} {high:g}" * (high < 1e30)
        raise InputError(f"{name} must be a number {bounds}, not {value!r}.")
    return float(real)


def whole(name: str, value: Any, low: int, high: int) -> int:
    real: Any = value if isinstance(value, Real) and not isinstance(value, bool) else float("nan")
    if not low <= real <= high or real % 1:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(real)


def one_of(name: str, value: Any, choices: Iterable[str]) -> None:
    if value not in (known := list(choices)):
        raise InputError(f"{name} cannot be {value!r}. {suggest(value, known)}")


def names(value: Iterable[object] | str) -> list[str]:
    return [value] if isinstance(value, str) else [str(each) for each in value]

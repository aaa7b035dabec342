"""Checks of parameters, with messages that quote the rule and the offending value."""

import math
import numbers
from fractions import Fraction
from typing import cast

from edgesat.errors import ParameterError


def whole_number(name: str, value: object, *, least: int, most: float = math.inf) -> int:
    """Return `value` as an int, if it is a whole number within bounds."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0:
        whole = int(cast(float, value))
        if least <= whole <= most:
            return whole
    bounds = f"of at least {least}" if most == math.inf else f"from {least:,} to {most:,}"
    quoted = repr(value) if isinstance(value, str) else value
    raise ParameterError(f"{name} must be a whole number {bounds}, got {quoted}")


def real_number(name: str, value: object, *, least: float, most: float = math.inf) -> float:
    """Return `value`, a number or text such as ``"1/24"``, as a finite float within bounds."""
    number = _as_float(value)
    if not (math.isfinite(number) and least <= number <= most):
        bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ParameterError(f"{name} must be a number {bounds}, got {value}")
    return number


def newcomer_probability(value: object) -> float:
    """Return p, a number or text such as ``"1/24"``, as a float in (0, 1]."""
    number = _as_float(value)
    if not 0 < number <= 1:
        raise ParameterError(
            f"p must be above 0 and at most 1, written like 0.25 or 1/24, got {value}"
        )
    return number


def _as_float(value: object) -> float:
    if isinstance(value, float):  # A fit checks thousands of models.
        return float(value)
    try:
        if isinstance(value, str):
            return float(Fraction(value.replace(" ", ""))) if "/" in value else float(value)
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return float(value)
    except (ValueError, ZeroDivisionError, OverflowError):
        pass
    return math.nan

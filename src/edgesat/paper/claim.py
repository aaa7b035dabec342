"""A claim of the paper, judged part by part against a criterion that no run changes."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from edgesat.support.display import Shown

Status = Literal["holds", "holds in part", "does not hold", "not tested"]
Measured = float | str | Mapping[str, "Measured"] | None


@dataclass(frozen=True, kw_only=True)
class Claim(Shown):
    """One entry of ``claims.json``."""

    claim: str
    figure: str
    measured: Mapping[str, Measured]  # The numbers, to four significant digits.
    holds: bool  # True only if every part holds.
    status: Status
    criterion: str  # What each part must meet.
    parts_that_hold: tuple[str, ...]
    parts_that_fail: tuple[str, ...]
    note: str  # What a reader should know besides.

    @property
    def headline(self) -> str:
        return f"{self.claim} {self.status.capitalize()}."


def judge_claim(
    claim: str,
    figure: str,
    criterion: str,
    measured: Mapping[str, Measured],
    parts: Mapping[str, bool],
    note: str = "",
) -> Claim:
    """Sum up whether each of a claim's `parts` met the criterion."""
    held = tuple(name for name, holds in parts.items() if holds)
    failed = tuple(name for name in parts if name not in held)
    status: Status = "does not hold" if failed else "not tested"
    if held:
        status = "holds in part" if failed else "holds"
    return Claim(
        claim=claim,
        figure=figure,
        measured={name: _rounded(value) for name, value in measured.items()},
        holds=status == "holds",
        status=status,
        criterion=criterion,
        parts_that_hold=held,
        parts_that_fail=failed,
        note=note,
    )


def rises(values: Iterable[float | None]) -> bool:
    """Whether each value is above the last. One that could not be measured counts against it.

    >>> rises([1, 2, 3]), rises([1, 1, 3]), rises([None, 2, 3])
    (True, False, False)
    """
    return falls(list(values)[::-1])


def falls(values: Iterable[float | None], *, by: float = 0) -> bool:
    """Whether each value is below the last, by more than the share `by` of it.

    >>> falls([2, 1, 0.99]), falls([2, 1, 0.99], by=0.05)
    (True, False)
    """
    return all(
        before is not None and after is not None and after < before * (1 - by)
        for before, after in itertools.pairwise(values)
    )


def within(share: float, value: float | None, reference: float | None) -> bool:
    """Whether both were measured, and `value` differs from `reference` by at most this share."""
    return (
        value is not None and reference is not None and abs(value - reference) <= share * reference
    )


def _rounded(value: Measured) -> Measured:
    if isinstance(value, Mapping):
        return {name: _rounded(inner) for name, inner in value.items()}
    return float(f"{value:.4g}") if isinstance(value, float) else value

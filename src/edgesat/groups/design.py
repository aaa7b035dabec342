"""Who may be exchanged with whom: the animals of a comparison, and their permutations."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np
from scipy import special

from edgesat.errors import InputError
from edgesat.groups.units import Unit
from edgesat.network import FloatArray, IntArray
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.keywords import spell

Pairing = Literal["unpaired", "paired", "partly_paired", "set_aside"]
Cell = tuple[str, object]
"""A unit's group, and its animal."""

# Pairing is set aside if, even without animals' own differences, it costs this much variance.
_MOST_VARIANCE_LOST = 3


class Design:
    """The rows of a comparison: one for each animal in each of its groups.

    `rows` has each unit's row, so that an animal's trials in one group are averaged, and `members`
    each group's units. Each row has one of the `groups` and `blocks`, and is exchanged only within
    its block: an animal in several groups is one, and all other animals are block 0. `indicators`
    has a centred column for each group, and `contrasts` the difference for each of the `pairs`.
    """

    def __init__(self, cells: Sequence[Cell], paired_animals: Sequence[object] = ()) -> None:
        row_of = {cell: row for row, cell in enumerate(dict.fromkeys(cells))}
        block_of = {animal: block for block, animal in enumerate(paired_animals, start=1)}
        self.names = tuple(dict.fromkeys(group for group, _ in cells))
        self.rows = np.array([row_of[cell] for cell in cells])
        self.groups = np.array([self.names.index(group) for group, _ in row_of])
        self.blocks = np.array([block_of.get(animal, 0) for _, animal in row_of])
        self.paired_animals = len(paired_animals)
        self.pairing: Pairing = "unpaired"
        if paired_animals:
            self.pairing = "paired" if self.blocks.all() else "partly_paired"
        own, one = self.groups[self.rows], np.eye(len(self.names))
        self.members = {name: np.flatnonzero(own == at) for at, name in enumerate(self.names)}
        self.pairs = list(combinations(range(len(self.names)), 2))
        self.indicators = self.centred(one[self.groups])
        self.contrasts = np.array([one[second] - one[first] for first, second in self.pairs])

    def by_row(self, values: FloatArray) -> FloatArray:
        """Average the units of each row, leaving out NaN. Units lie along the first axis."""
        member = np.equal.outer(self.rows, np.arange(len(self.groups))).astype(float)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.nan_to_num(values.T) @ member / (np.isfinite(values.T) @ member)).T

    def centred(self, columns: FloatArray) -> FloatArray:
        """Subtract each block's mean."""
        member = np.equal.outer(self.blocks, self.blocks)
        return np.asarray(columns - member @ columns / member.sum(axis=1, keepdims=True))

    def permutations(self, count: int, generator: np.random.Generator) -> IntArray:
        """Draw orders of the rows within their blocks. The first is the one observed."""
        by_block = np.argsort(self.blocks, kind="stable")
        drawn = np.argsort(self.blocks + generator.random((count, len(self.blocks))), axis=1)
        drawn[0] = by_block
        return np.asarray(drawn[:, np.argsort(by_block)])

    @cached_property
    def smallest_p_value(self) -> float:
        """The share of permutations that divide the rows as observed, under any names."""
        labels = self.groups[self.permutations(4000, np.random.default_rng(0))]
        firsts = np.unique(self.groups, return_index=True)[1]
        return float((labels == labels[:, firsts[self.groups]]).all(axis=1).mean())

    def variances(self) -> FloatArray:
        """Of each contrast, for noise of variance 1; huge where blocks do not link its groups."""
        information = self.indicators.T @ self.indicators + 1e-6 * np.eye(len(self.names))
        return np.diag(self.contrasts @ np.linalg.solve(information, self.contrasts.T))


def plan_design(units: Sequence[Unit], paired: bool | None) -> Design:
    """Pair the units of one animal, unless told not to, or unless that leaves nothing to test.

    Taking paired units as independent is safe as long as an animal resembles itself.
    """
    cells: list[Cell] = [
        (unit.group, unit.animal or (unit.name if paired else place))
        for place, unit in enumerate(units)
    ]
    appearances = Counter(animal for _, animal in dict.fromkeys(cells))
    several = [animal for animal, count in appearances.items() if count > 1]
    if paired and not several:
        advice = f"{spell('animal')} says which animal a unit belongs to"
        raise InputError(f"no name appears in two groups, so nothing can be paired; {advice}")
    unpaired, design = Design(cells), Design(cells, several)
    if paired is False or not several:
        return unpaired
    too_few = not paired and design.smallest_p_value > LEVEL >= unpaired.smallest_p_value
    if too_few or (design.variances() > _MOST_VARIANCE_LOST * unpaired.variances()).any():
        unpaired.pairing = "set_aside"
        return unpaired
    return design


def mean_of(values: FloatArray) -> Estimate:
    """The mean of the animals that have a value, with Student's interval."""
    values = values[np.isfinite(values)]
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return Estimate(estimate=mean, low=mean, high=mean, determined=False)
    margin = float(special.stdtrit(count - 1, 1 - LEVEL / 2) * values.std(ddof=1) / count**0.5)
    return Estimate(estimate=mean, low=mean - margin, high=mean + margin)

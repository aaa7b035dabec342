"""Where a history's rule changed, by cumulative sums of each event's scores.

A quantity has a change point if a step in it is significant, and fits better than a trend.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from edgesat.history.events import Events
from edgesat.history.likelihood import Fit, Likelihood
from edgesat.history.rule import Menu, Rule
from edgesat.network import FloatArray, IntArray
from edgesat.support.estimate import LEVEL

MOST_CHANGES = 4
_FEWEST_EVENTS = 60
_FEWEST_OF_A_KIND = 15
_BLOCKS, _WIDE_BLOCKS = 200, 25
_TRIM = 0.1
_LEAST_STAGE = 0.1
"""A stage holds at least this share of the events, so that a few cannot make a finding."""
_STEP_MARGIN = 1.0
_SATURATION_POWERS = np.linspace(0, 3, 16)


@dataclass(frozen=True, kw_only=True)
class Change:
    """A step before `event`, in the quantities `names`."""

    event: int
    p_value: float
    names: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Changes:
    """`p_value` is that of the hypothesis that nothing changed; None if it cannot be tested."""

    steps: list[Change]
    trends: tuple[str, ...]
    p_value: float | None


@dataclass(frozen=True, eq=False)
class _Scan:
    """One quantity's z² for a step at each cut, and for its best trend."""

    name: str
    steps: FloatArray
    trend: float

    @property
    def peak(self) -> float:
        return float(self.steps.max())

    @property
    def is_step(self) -> bool:
        return self.peak > self.trend + _STEP_MARGIN


def comparable(menu: Menu, rule: Rule) -> list[str]:
    """The mechanisms of a rule, but for those that seem to change as hidden groups are learnt."""
    at_work = [each for each in menu.mechanisms if each.name in menu.at_work(rule)]
    learnt = {name for each in at_work if each.mimics for name in (each.name, *each.mimics)}
    return [each.name for each in at_work if each.name not in learnt]


def find_changes(
    likelihood: Likelihood, fit: Fit, events: Events, free: FloatArray | None
) -> Changes:
    """Split the history at its clearest step, and then each part in the same way.

    The mix of events is scanned too, given the chance `free` that an inside edge succeeds at each.
    """
    menu, table = likelihood.menu, likelihood.table
    if "exponent" not in fit.rule and "exponent" in menu.coefficients:
        fit = likelihood.of(fit.rule | {"exponent": 0.0})
    # A mechanism is scanned in one direction: that in which all its coefficients grow together.
    tested = comparable(menu, fit.rule)
    owned = np.array([np.isin([*fit.rule], menu.owned(fit.rule, name)) for name in tested])
    directions = owned.reshape(-1, len(fit.rule)) * np.where(fit.values == 0, 1, fit.values)
    scores = np.zeros((len(events), len(tested) + len(fit.rule)))
    by_entry = np.hstack([fit.scores @ directions.T, fit.scores])
    np.add.at(scores, table.steps.event[table.at[likelihood.at]], by_entry)
    scores /= np.maximum(np.linalg.norm(scores, axis=0), 1e-300)
    fewest = _LEAST_STAGE * events.counted.sum()

    def scan(at: IntArray) -> tuple[IntArray, list[_Scan]]:
        cuts = _cuts(events, at, _BLOCKS)
        if len(at) < _FEWEST_EVENTS or len(cuts) < 3:
            return cuts, []
        scanner = _Scanner(cuts, _cuts(events, at, _WIDE_BLOCKS), at)
        found = [] if free is None else [*_scan_mix(events, at, np.log(free[at]), scanner)]
        for column, name in enumerate(tested):
            squares = scores[at, column] ** 2
            # A sum that a few events dominate is far from normal.
            if squares.sum() ** 2 > _FEWEST_OF_A_KIND * np.sum(squares**2):
                found.append(scanner.scan(name, scores[at], column))
        for each in found:
            each.steps[np.minimum(cuts, len(at) - cuts) < fewest] = 0
        return cuts, [each for each in found if each.peak > 0]

    steps: list[Change] = []
    trends: list[str] = []
    parts, overall = [np.flatnonzero(events.counted)], None
    while parts and len(steps) < MOST_CHANGES:
        at = parts.pop(0)
        cuts, scans = scan(at)
        p_values = [min(len(scans) * _beyond(each.peak), 1.0) for each in scans]
        overall = overall if steps else min(p_values, default=None)
        # Parts share the level, so that more of them do not bring more false steps.
        clear = [
            each for each, p in zip(scans, p_values, strict=True) if p < LEVEL / (len(steps) + 1)
        ]
        if best := max(
            (each for each in clear if each.is_step), key=lambda s: s.peak, default=None
        ):
            cut = int(np.argmax(best.steps))
            alike = [
                each.name for each in clear if each.is_step and each.steps[cut] > 0.7 * each.peak
            ]
            steps.append(
                Change(
                    event=int(at[cuts[cut]]),
                    p_value=p_values[scans.index(best)],
                    names=tuple(dict.fromkeys(alike)),
                )
            )
            parts += np.split(at, [cuts[cut]])
        else:
            trends += [each.name for each in clear]
    steps.sort(key=lambda step: step.event)
    return Changes(steps=steps, trends=tuple(dict.fromkeys(trends)), p_value=overall)


def _beyond(peak: float) -> float:
    """The chance that the largest z² over the trimmed range exceeds `peak` (Miller–Siegmund)."""
    z = math.sqrt(max(peak, 1))
    span = 2 * math.log((1 - _TRIM) / _TRIM)
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi) * ((z - 1 / z) * span + 4 / z)


def _cuts(events: Events, at: IntArray, blocks: int) -> IntArray:
    """Where blocks of the events `at` begin. No block divides a time stamp."""
    times = events.times[at]
    wanted = np.linspace(0, len(at), blocks, endpoint=False).astype(int)[: len(at) * blocks]
    return np.unique(np.searchsorted(times, times[wanted]))


@dataclass(frozen=True, eq=False)
class _Scanner:
    cuts: IntArray
    wide_cuts: IntArray
    at: IntArray

    def scan(
        self, name: str, scores: FloatArray, column: int, rows: FloatArray | None = None
    ) -> _Scan:
        """Test one column of `scores`, allowing for the fit of all of them.

        The products of `rows` give the information; those of the scores, by default.
        """
        rows = scores if rows is None else rows
        whole = np.linalg.pinv(rows.T @ rows, 1e-10, hermitian=True)
        residual = scores[:, column] - rows[:, column] * (rows @ (whole @ scores.sum(axis=0)))
        sums = np.add.reduceat(residual, self.cuts)
        crossed = np.add.reduceat(rows * rows[:, [column]], self.cuts)
        own, middles = (
            crossed[:, column],
            (self.at[self.cuts] + self.at[np.append(self.cuts[1:] - 1, -1)]) / 2,
        )
        trends = np.array([middles, np.log(middles), middles**2])
        contrasts = np.vstack([np.triu(np.ones((len(own),) * 2)), trends / trends[:, -1:]])
        explained = contrasts @ crossed
        variance = contrasts**2 @ own - np.sum(explained @ whole * explained, axis=1)
        usable = variance > 1e-6 * own.sum()
        later = np.cumsum(own[::-1])[::-1] / max(own.sum(), 1e-300)
        usable[:-3] &= (later > _TRIM) & (later < 1 - _TRIM)
        squares = np.divide((contrasts @ sums) ** 2, variance, np.zeros(len(usable)), where=usable)
        squares /= self._dispersion(residual, rows[:, column] ** 2)
        return _Scan(name, squares[:-3], float(squares[-3:].max()))

    def _dispersion(self, residual: FloatArray, variance: FloatArray) -> float:
        """How much more neighbouring blocks differ than independent events would make them."""
        sums, weights = (np.add.reduceat(each, self.wide_cuts) for each in (residual, variance))
        sums, weights = sums[weights > 0], weights[weights > 0]
        if len(sums) < 4:
            return 1.0
        jumps = np.diff(sums / weights) ** 2 / (1 / weights[1:] + 1 / weights[:-1])
        return max(float(np.sort(jumps)[:-1].mean()) * (1 + 3 / len(jumps)), 1.0)


def _scan_mix(
    events: Events, at: IntArray, log_free: FloatArray, scanner: _Scanner
) -> Iterator[_Scan]:
    """Scan the kinds of event, and the links that an arrival brings."""
    # A tie's newcomers take its inside edges for their own, the more so the larger their share.
    times, nodes = events.times[at], events.nodes
    first, end = (np.searchsorted(events.times, times, side) for side in ("left", "right"))
    in_tie = (1 - nodes[first] / nodes[end]) * (end - first > 1)
    design = np.column_stack([np.ones(len(at)), in_tie])

    arrives = np.diff(nodes)[at] > 0
    if min(arrives.sum(), (~arrives).sum()) >= _FEWEST_OF_A_KIND:
        scans = []
        # Saturation thins the inside edges if attempts are lost, and does not if they are retried.
        for power in _SATURATION_POWERS:
            chance = _matching_chances(-power * log_free, float(arrives.sum()))
            rows = design * np.sqrt(chance * (1 - chance))[:, None]
            scans.append(scanner.scan("inside", design * (arrives - chance)[:, None], 0, rows))
        yield min(scans, key=lambda scan: scan.peak)

    sizes = events.sizes[at]
    if arrives.any() and arrives.sum() - np.bincount(sizes[arrives]).max() >= _FEWEST_OF_A_KIND:
        logs = np.log1p(sizes)
        centred = (logs - logs[arrives].mean()) * arrives
        yield scanner.scan(
            "m",
            design * (centred / centred[arrives].var())[:, None],
            0,
            design * (arrives / centred[arrives].std())[:, None],
        )


def _matching_chances(offsets: FloatArray, count: float) -> FloatArray:
    """The chances with these log odds, less one constant, that add up to `count`."""
    reach = float(np.abs(offsets).max()) + 30
    shift = optimize.brentq(
        lambda at: special.expit(at + offsets).sum() - count, -reach, reach, xtol=1e-6
    )
    return np.asarray(special.expit(shift + offsets))

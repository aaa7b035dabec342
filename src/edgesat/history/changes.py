"""Where a history's rule changed, by cumulative sums of each event's scores.

A quantity has a change point if a step in it is significant, fits better than a trend, and parts
stages that clearly differ.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import special

from edgesat.history.likelihood import Fit
from edgesat.history.order import date_of
from edgesat.history.paper_fit import best_logit
from edgesat.history.result import ChangePoint, Shift
from edgesat.history.selection import Selection
from edgesat.history.steps import Steps
from edgesat.history.verdict import Part
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.estimate import LEVEL
from edgesat.support.jit import Array

_MOST_CHANGES = 4
_FEWEST_EVENTS, _FEWEST_OF_A_KIND = 60, 15
_BLOCKS, _WIDE_BLOCKS = 200, 25
_TRIM = 0.1
"""A stage holds this share of the events, and of the information, so a few make no finding."""
_STEP_MARGIN, _LEAST_SHIFT = 1.0, 0.03
_SATURATION_POWERS = np.linspace(0, 3, 16)
CLEARLY = 1.5
"""A difference is clear beyond so many half-widths of its interval."""


class Changes:
    """Split a history at its clearest step, and then each part in the same way.

    `steps` has, by the event after each, its p-value and the quantities that change. `p_value`
    tests that nothing changed, and is None with too few events. The mix of events is scanned if
    the network `grows`: under any rule, a fixed population runs out of newcomers.
    """

    def __init__(self, fit: Fit, events: Steps, grows: bool) -> None:
        likelihood, menu, table = fit.likelihood, fit.likelihood.menu, fit.likelihood.table
        if "exponent" not in fit.rule and "exponent" in menu:
            fit = likelihood.of(fit.rule | {"exponent": 0.0})
        at_work = [each for each in menu.mechanisms if menu.owned(fit.rule, each.name)]
        # Hidden groups and their mimics seem to change as they are learnt.
        learnt = {name for each in at_work if each.mimics for name in (each.name, *each.mimics)}
        self.tested = [each.name for each in at_work if each.name not in learnt]
        self.events, self.grows, self.is_learning = events, grows, bool(learnt) or not grows
        # A mechanism is scanned in one direction: that in which all its coefficients grow together.
        owned = [[menu[x].mechanism == name for x in fit.rule] for name in self.tested]
        directions = np.reshape(owned, (-1, len(fit.rule))) * np.where(fit.values, fit.values, 1)
        scores, event = np.hstack([fit.scores @ directions.T, fit.scores]), table.steps.event
        self.scores = np.zeros((len(events), scores.shape[1]))
        np.add.at(self.scores, event[table.at[likelihood.at]], scores)
        self.scores /= np.maximum(np.linalg.norm(self.scores, axis=0), 1e-300)

        self.steps: dict[int, tuple[float, list[str]]] = {}
        self.trends: tuple[str, ...] = ()
        self.p_value: float | None = None
        parts = [np.flatnonzero(events.counted)]
        while parts and len(self.steps) < _MOST_CHANGES:
            parts += self._split(parts.pop(0))
        self.steps = dict(sorted(self.steps.items()))

    def _split(self, at: IntArray) -> list[IntArray]:
        """Note the clearest step among the events `at` and return its sides, or note any trends."""
        if len(at) < _FEWEST_EVENTS or len(cuts := self._cuts(at, _BLOCKS)) < 3:
            return []
        is_central = np.minimum(cuts, len(at) - cuts) >= _TRIM * self.events.counted.sum()
        scans = {name: (x[:-1] * is_central, x[-1]) for name, x in self._scans(at)}
        peaks = {name: steps.max() for name, (steps, _) in scans.items() if steps.any()}
        p_values = {name: min(len(peaks) * _beyond(peak), 1.0) for name, peak in peaks.items()}
        self.p_value = self.p_value if self.steps else min(p_values.values(), default=None)
        # Parts share the level, so that more of them do not bring more false steps.
        clear = [name for name in peaks if p_values[name] < LEVEL / (len(self.steps) + 1)]
        if not (stepped := [name for name in clear if peaks[name] > scans[name][1] + _STEP_MARGIN]):
            self.trends = tuple(dict.fromkeys([*self.trends, *clear]))
            return []
        cut = np.argmax(scans[best := max(stepped, key=peaks.__getitem__)][0])
        alike = [name for name in stepped if scans[name][0][cut] > 0.7 * peaks[name]]
        self.steps[int(at[cuts[cut]])] = p_values[best], alike
        return np.split(at, [cuts[cut]])

    def _cuts(self, at: IntArray, blocks: int) -> IntArray:
        """Where blocks of the events `at` begin. No block divides a time stamp."""
        times = self.events.times[at]
        return np.unique(np.searchsorted(times, times[np.arange(blocks) * len(at) // blocks]))

    def _scans(self, at: IntArray) -> Iterator[tuple[str, FloatArray]]:
        """Scan the kinds of event, the links that an arrival brings, and each mechanism."""
        events, scores = self.events, self.scores[at]
        # A tie's newcomers take its inside edges for their own, the more so the larger their share.
        first, end = (np.searchsorted(events.times, events.times[at], x) for x in ("left", "right"))
        in_tie = (1 - events.nodes[first] / events.nodes[end]) * (end - first > 1)
        design = np.column_stack([np.ones(len(at)), in_tie])
        arrives, sizes = np.diff(events.nodes)[at] > 0, events.sizes[at]
        if self.grows and min(arrives.sum(), (~arrives).sum()) >= _FEWEST_OF_A_KIND:
            scans = []
            # Saturation thins the inside edges if attempts are lost, but not if they are retried.
            for log_free in np.outer(_SATURATION_POWERS, np.log(events.free[at])):
                logit = best_logit(np.array([arrives, ~arrives, log_free]))
                chance = special.expit(logit - log_free)
                rows = design * np.sqrt(chance * (1 - chance))[:, None]
                scans.append(self._scan(at, design * (arrives - chance)[:, None], rows))
            yield "inside", min(scans, key=lambda squares: squares[:-1].max())
        commonest = np.bincount(sizes[arrives]).max(initial=0)
        if self.grows and arrives.sum() - commonest >= _FEWEST_OF_A_KIND:
            logs, rows = np.log1p(sizes), design * arrives[:, None]
            standard = (logs - logs[arrives].mean()) / logs[arrives].std()
            yield "m", self._scan(at, rows * standard[:, None], rows)
        for column, squares in enumerate(scores.T[: len(self.tested)] ** 2):
            # A sum that a few events dominate is far from normal.
            if squares.sum() ** 2 > _FEWEST_OF_A_KIND * squares @ squares:
                yield self.tested[column], self._scan(at, scores, scores, column)

    def _scan(self, at: IntArray, scores: Array, rows: Array, column: int = 0) -> Array:
        """One column's z² for a step at each cut, and last for its best trend.

        The fit of all columns is allowed for. The products of `rows` give the information.
        """
        cuts, whole = self._cuts(at, _BLOCKS), np.linalg.pinv(rows.T @ rows, 1e-10, hermitian=True)
        residual = scores[:, column] - rows[:, column] * (rows @ (whole @ scores.sum(axis=0)))
        crossed = np.add.reduceat(rows * rows[:, [column]], cuts)
        own, middles = crossed[:, column], (at[cuts] + at[np.append(cuts[1:] - 1, -1)]) / 2
        trends = np.array([middles, np.log(middles), middles**2])
        contrasts = np.vstack([np.triu(np.ones((len(own),) * 2)), trends / trends[:, -1:]])
        explained, sums = contrasts @ crossed, contrasts @ np.add.reduceat(residual, cuts)
        variance = contrasts**2 @ own - np.sum(explained @ whole * explained, axis=1)
        usable, later = variance > 1e-6 * own.sum(), explained[:-3, column] / max(own.sum(), 1e-300)
        usable[:-3] &= (later > _TRIM) & (later < 1 - _TRIM)
        squares = np.divide(sums**2, variance, np.zeros(len(usable)), where=usable)
        wide = np.add.reduceat([residual, rows[:, column] ** 2], self._cuts(at, _WIDE_BLOCKS), 1)
        return np.append(squares[:-3], squares[-3:].max()) / _dispersion(*wide[:, wide[1] > 0])

    def stages(self, selection: Selection) -> dict[int, Part]:
        """Fit each stretch between the changes in how partners are chosen, by its first event."""
        table, of_choice = selection.likelihood.table, selection.weighed.keys()
        cuts = [event for event, (_, names) in self.steps.items() if of_choice & names]
        stage = np.searchsorted(cuts, table.steps.event[table.at], side="right")
        parts = {cut: Part(selection, stage == at) for at, cut in enumerate([0, *cuts]) if cuts}
        return {event: part for event, part in parts.items() if part.sizes}

    def points(self, network: Network, stages: dict[int, Part]) -> Iterator[ChangePoint]:
        """The steps at which something differs clearly."""
        events, before = self.events, dict(zip([*stages][1:], stages.values(), strict=False))
        spans = pairwise(pairwise([0, *self.steps, len(events)]))
        for (event, (p_value, names)), sides in zip(self.steps.items(), spans, strict=True):
            old, new = (self._mix(*side) for side in sides)
            changed = {
                name: Shift(before=old[name], after=new[name])
                for name in names
                if name in old and abs(new[name] - old[name]) > _LEAST_SHIFT
            }
            if event in before:
                changed |= self._shifts(before[event], stages[event], names)
            if changed:
                time = float(events.times[event])
                yield ChangePoint(
                    edge=int(events.bounds[event]) + 1,
                    time=None if network.times is None else time + network.time_zero,
                    date=date_of(time, network),
                    p_value=p_value,
                    changed=changed,
                )

    def _mix(self, first: int, end: int) -> dict[str, float]:
        """Among some events, the share of inside edges and the links that an arrival brings."""
        at = first + np.flatnonzero(self.events.counted[first:end])
        counts, arrives = self.events.counts[at], np.diff(self.events.nodes)[at] > 0
        brought = self.events.sizes[at] @ arrives / max(arrives.sum(), 1)
        return {"inside": float(counts @ ~arrives / counts.sum()), "m": float(brought)}

    def _shifts(self, earlier: Part, later: Part, names: list[str]) -> Iterator[tuple[str, Shift]]:
        """While fixed rates or groups are being learnt, the same rule looks different over time."""
        for name in filter((earlier.shown | later.shown).__contains__, later.sizes):
            old, new = earlier.sizes[name].effect, later.sizes[name].effect
            reach = np.hypot(old.high - old.low, new.high - new.low) / 2
            reach *= 2 * CLEARLY if self.is_learning else 1 if name in names else CLEARLY
            is_clear = abs(new.estimate - old.estimate) > max(reach, later.sizes[name].small / 2)
            if is_clear and (name in self.tested or not self.is_learning):
                yield name, Shift(before=old.estimate, after=new.estimate)


def _beyond(peak: float) -> float:
    """The chance that the largest z² over the trimmed range exceeds `peak` (Miller–Siegmund)."""
    z, span = math.sqrt(max(peak, 1)), 2 * math.log((1 - _TRIM) / _TRIM)
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi) * ((z - 1 / z) * span + 4 / z)


def _dispersion(sums: FloatArray, weights: FloatArray) -> float:
    """How much more neighbouring blocks differ than independent events would make them."""
    jumps = np.sort(np.diff(sums / weights) ** 2 / (1 / weights[1:] + 1 / weights[:-1]))
    return max(float(jumps[:-1].mean()) * (1 + 3 / len(jumps)), 1.0) if len(jumps) > 2 else 1.0

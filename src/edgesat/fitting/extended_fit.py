"""Fit the extended model, with or without inside edges, by simulation-based inference.

Waves of simulations close in on the parameters that reproduce the degrees. A last table,
grown from the posterior, gives the joint uncertainty and calibrates the test.
"""

from dataclasses import dataclass, replace

import numpy as np

from edgesat.engine.ensemble import Ensemble
from edgesat.estimate import LEVEL, Estimate
from edgesat.fitting.old_emulator import Emulator, Region, normalised
from edgesat.fitting.extended_space import ExtendedSpace
from edgesat.fitting.goodness import Reference, judge
from edgesat.fitting.histograms import cdfs, degree_grid, mean_log_degrees
from edgesat.fitting.model_fit import ModelFit
from edgesat.fitting.regression import least_squares, polynomial
from edgesat.fitting.target import Target, affordable
from edgesat.models.extended import Extended
from edgesat.network import FloatArray

_CANDIDATES_FOR_REFITS = 1000
# Waves follow the likelihood to this power, so that they cover more than the posterior.
_WAVE_POWER = 0.5
# The posterior is widened a little too, since the likelihood is only emulated.
_POSTERIOR_POWER = 0.8
_LOG_SCALED = ("p", "m")
_REACH = 0.25


def wave_plan(edges: int) -> tuple[int, int]:
    """The number of waves and their size. Larger networks pin the parameters more tightly."""
    return 4 + (edges > 2_000) + (edges > 20_000), affordable(edges, most=260, fewest=160)


def fit_attachment(target: Target) -> ModelFit:
    """Fit and test the extended model with p = 1."""
    return _fit(target, inside_edges=False)


def fit_extended(target: Target) -> ModelFit:
    """Fit and test the extended model."""
    return _fit(target, inside_edges=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Wave:
    points: FloatArray
    right_boost: FloatArray
    edge_excess: FloatArray
    summaries: FloatArray
    networks: Ensemble


class _Search:
    """The simulations so far, and what they say about the region of the last wave."""

    def __init__(self, target: Target, space: ExtendedSpace) -> None:
        self.target, self.space = target, space
        self.rng = np.random.default_rng(target.branch("search").seed)
        self.observed = mean_log_degrees(target.histogram, target.n)
        self._waves: list[_Wave] = []

    def grow(self, points: FloatArray) -> _Wave:
        boost = self.boost(points)
        own = self.target.branch("wave", len(self._waves))
        networks = own.simulate(self.space.models(points, boost), 1)
        edge_excess = np.log(networks.edge_counts / self.space.edges)
        wave = _Wave(
            points=points,
            right_boost=boost + self.space.boost_needed(points, edge_excess),
            edge_excess=edge_excess,
            summaries=mean_log_degrees(networks.histograms, self.target.n),
            networks=networks,
        )
        self._waves.append(wave)
        return wave

    def emulator(self) -> Emulator:
        # Early waves missed the edge count by more than the emulator can allow for.
        recent = self._waves[-3:]
        return Emulator(
            Region.around(recent[-1].points),
            np.vstack([wave.points for wave in recent]),
            np.concatenate([wave.edge_excess for wave in recent]),
            np.vstack([wave.summaries for wave in recent]),
        )

    def boost(self, points: FloatArray) -> FloatArray:
        """The correction to inside attempts that the last wave suggests for these points."""
        if not self._waves or not self.space.inside_edges:
            return np.zeros(len(points))
        last = self._waves[-1]
        region = Region.around(last.points)
        coefficients, _ = least_squares(polynomial(region.whiten(last.points), 2), last.right_boost)
        boost = polynomial(region.whiten(points), 2) @ coefficients
        return np.clip(boost, last.right_boost.min(), last.right_boost.max())

    def draw(self, emulator: Emulator, count: int, power: float) -> FloatArray:
        """Draw points from the posterior, with the likelihood raised to `power`."""
        start = np.resize(self._waves[-1].points, (count, self.space.dimensions))
        return emulator.sample(self.observed, start, power, self.rng)


def _fit(target: Target, *, inside_edges: bool) -> ModelFit:
    # A forest has fewer edges than any growth can make: aim at the nearest count that it can.
    edges = max(target.edges, target.n - 1)
    space = ExtendedSpace(n=target.n, edges=edges, inside_edges=inside_edges)
    search = _Search(target, space)
    waves, size = wave_plan(target.edges)
    search.grow(search.rng.random((3 * size // 2, space.dimensions)))
    for _ in range(waves - 1):
        search.grow(search.draw(search.emulator(), size, _WAVE_POWER))
    emulator = search.emulator()
    table = search.grow(search.draw(emulator, target.replicates, _POSTERIOR_POWER))

    model = _closest_model(search, emulator, table)
    networks = target.branch("estimate").simulate([model], max(target.replicates // 3, 99))
    prior = space.parameters(search.rng.random((4000, space.dimensions)), np.zeros(4000))
    posterior = space.parameters(table.points, table.right_boost)
    posterior["m"] = _blur_m(search, table, posterior["m"])
    names = [name for name in prior if name != "p" or space.inside_edges]
    priors = {name: _central_range(prior[name]) for name in names}
    lost_share = _estimate(float(networks.lost_shares.mean()), table.networks.lost_shares)
    parameters = {
        name: _against_prior(name, model.parameters[name], posterior[name], priors[name])
        for name in names
    }
    if parameters["m"].high > target.n / 2:  # Most newcomers then link to all, whatever m is.
        parameters["m"] = replace(parameters["m"], determined=False)
    return judge(
        target,
        networks,
        parameters=parameters,
        settings=model.parameters,
        priors=priors,
        lost_share=lost_share if space.inside_edges else None,
        reference=Reference(networks=table.networks, fitted=_refit_all(search, emulator, table)),
    )


def _closest_model(search: _Search, emulator: Emulator, table: _Wave) -> Extended:
    """The point with the smallest KS distance among the likelier part of the posterior.

    Parameter by parameter medians would not do: on a curved ridge they lie off it.
    """
    target = search.target
    tops = degree_grid(int(target.degrees.max()), all_up_to=32, ratio=1.05)
    shape = polynomial(Region.around(table.points).whiten(table.points), 2)
    features = np.column_stack([shape, table.edge_excess / max(table.edge_excess.std(), 1e-3)])
    coefficients, _ = least_squares(features, cdfs(table.networks.histograms, tops))
    gaps = np.abs(shape @ coefficients[:-1] - cdfs(target.histogram, tops)).max(axis=1)
    logs = emulator.log_likelihoods(search.observed, table.points)[0]
    point = table.points[[np.argmin(np.where(logs >= np.quantile(logs, 0.25), gaps, np.inf))]]
    boost = search.boost(point)
    for step in range(2 if search.space.inside_edges else 0):
        trial = target.branch("polish", step).simulate(search.space.models(point, boost), 40)
        excess = np.log([trial.edge_counts.mean() / search.space.edges])
        boost = boost + search.space.boost_needed(point, excess)
    return search.space.models(point, boost)[0]


def _refit_all(search: _Search, emulator: Emulator, table: _Wave) -> FloatArray:
    """The posterior mean point of the data, then of each simulated network, from one emulator."""
    simulated = emulator.at_observed_edges(table.points, table.edge_excess, table.summaries)
    candidates = search.draw(emulator, _CANDIDATES_FOR_REFITS, _WAVE_POWER)
    logs = emulator.log_likelihoods(np.vstack([search.observed, simulated]), candidates)
    return normalised(logs) @ candidates


def _blur_m(search: _Search, table: _Wave, m: FloatArray) -> FloatArray:
    """Add the doubt that the edge count leaves: it is random, and depends on the start graph."""
    target = search.target
    brought_share = 1 - search.space.inside_per_node(table.points) * target.n / target.edges
    start_shift = search.rng.uniform(-1, 1, len(m)) * np.minimum(m / target.n, 0.25)
    return np.maximum(m * np.exp(start_shift - brought_share * table.edge_excess), 1)


def _central_range(draws: FloatArray) -> tuple[float, float]:
    low, high = np.quantile(draws, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return low, high


def _estimate(value: float, draws: FloatArray) -> Estimate:
    low, high = _central_range(draws)
    return Estimate(estimate=value, low=min(low, value), high=max(high, value))


def _reaching_the_paper(name: str, found: Estimate) -> Estimate:
    """Extend an interval to the paper's value, if that lies within a quarter of its width.

    The posterior is one-sided at those values: they end the prior or a ridge, and rounding
    puts a corner at each whole m. Cutting both tails would shut them out too often.
    """
    value = {"m": found.low // 1, "m_spread": 0.0, "a": 1.0, "fitness_spread": 0.0}.get(name)
    margin = _REACH * (found.high - found.low)
    if value is None or not found.low - margin <= value <= found.high + margin:
        return found
    return replace(found, low=min(found.low, value), high=max(found.high, value))


def _against_prior(
    name: str, value: float, draws: FloatArray, prior: tuple[float, float]
) -> Estimate:
    """Call a parameter determined if its interval is under half as wide as its prior."""
    found = _reaching_the_paper(name, _estimate(value, draws))
    if name in _LOG_SCALED:
        # The edge count alone narrows these priors, so a tight interval counts in any case.
        determined = found.high / found.low < max((prior[1] / prior[0]) ** 0.5, 2)
    else:
        # An interval that reaches the prior's upper end was cut by the prior, not by the data.
        determined = found.high - found.low < (prior[1] - prior[0]) / 2 and found.high < prior[1]
    return Estimate(estimate=value, low=found.low, high=found.high, determined=determined)

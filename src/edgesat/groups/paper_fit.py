"""The paper's model for whole groups: one m for each, and the p that matches each unit's edges."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from edgesat.groups.design import Design, mean_of
from edgesat.groups.features import Feature
from edgesat.groups.results import PaperFit
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.histograms import binned
from edgesat.snapshot.saturation_fit import candidate_ms, match_p, model_at_p, rough_fits
from edgesat.snapshot.target import Target
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.parallel import Runner

_FEWEST_NODES, _SMALL_EDGES = 4, 3000
_SPREAD = (0, 0.2, 0.4, 0.6, 0.8)  # The quantiles of a group's candidates for m that are tried.
_CLEAR_LOG_LIKELIHOOD = 3.0


def fit_paper(
    targets: Sequence[Target], grid: IntArray, survivals: FloatArray, design: Design, runner: Runner
) -> tuple[list[Feature], dict[str, PaperFit]]:
    """Return each unit's p, if the groups share an m, and each group's fit.

    `survivals` has a row for each unit, at the degrees `grid`.
    """
    able = np.flatnonzero([each.n >= max(_FEWEST_NODES, each.degrees[-1] + 1) for each in targets])
    fitted, groups = [targets[unit] for unit in able.tolist()], design.groups[design.rows][able]
    if len(set(groups)) < len(design.names):
        return [], {}
    candidates = [candidate_ms(each) for each in fitted]
    pools = [np.hstack(list(compress(candidates, groups == group))) for group in set(groups)]
    ms = np.unique([np.quantile(pool, _SPREAD, method="lower") for pool in pools]).tolist()
    scores, ps = np.transpose(runner.map(partial(rough_fits, ms), fitted, "fitting p"), (2, 0, 1))
    count = 199 if max(each.edges for each in fitted) < _SMALL_EDGES else 39
    values, fits = np.full(len(targets), np.nan), {}
    for group, name in enumerate(design.names):
        units, chosen = able[groups == group], _choose_m(scores, groups == group)
        values[units], m = ps[groups == group, chosen], ms[chosen]
        own = [targets[unit] for unit in units.tolist()]
        jobs = list(zip(own, values[units].tolist(), strict=True))
        simulated = runner.map(partial(_survivals, grid, count, m), jobs, "testing the model")
        p = _group_p(design.by_row(values)[design.groups == group], own, m)
        fits[name] = _judge(p, m, survivals[units].mean(axis=0), np.mean(simulated, axis=0))
    if len({fit.m for fit in fits.values()}) > 1:  # At another m, the same p means something else.
        return [], fits
    holds = not any(fit.rejected for fit in fits.values())  # Then p is the same at every size.
    return [Feature("paper", "p", "the paper's p", values, () if holds else ("nodes",))], fits


def _choose_m(scores: FloatArray, members: np.ndarray) -> int:
    """A group takes the column that is likeliest for all, unless it clearly favours another."""
    shared, best = np.argmax(scores.sum(axis=0)), np.argmax(scores[members].sum(axis=0))
    gains = scores[members, best] - scores[members, shared]
    noise = 2 * gains.std() * len(gains) ** 0.5
    return int(best if gains.sum() > _CLEAR_LOG_LIKELIHOOD + noise else shared)


def _group_p(animals: FloatArray, targets: Sequence[Target], m: int) -> Estimate:
    """The animals' mean. With one, or all alike, only the model says how far p could be."""
    p, one = mean_of(animals), targets[0]
    if p.low == p.high or all(each.size == one.size for each in targets):
        own = match_p(one.n, one.edges, min(m, one.n - 1), seed=one.seed, runner=one.runner)
        reach = (np.array([own.low, own.high]) - own.estimate) / len(animals) ** 0.5
        low, high = (p.estimate + reach).tolist()
        p = replace(p, low=low, high=high, determined=len(animals) > 1 or own.determined)
    return replace(p, low=max(p.low, 0), high=min(p.high, 1))


def _survivals(grid: IntArray, count: int, m: int, job: tuple[Target, float]) -> FloatArray:
    """Of `count` networks like a unit. Its edge count set p, so they have about as many edges."""
    target, p = job
    model = model_at_p(target.n, target.edges, min(m, target.n - 1), p)
    networks = target.simulate(model, count * (3 if p < 1 and target.edges < _SMALL_EDGES else 1))
    nearest = np.argsort(np.abs(networks.edge_counts - target.edges), kind="stable")[:count]
    counts = binned(networks.histograms, np.append(grid, max(target.n, grid[-1] + 1)))
    return np.asarray(1 - np.cumsum(counts[np.sort(nearest)], axis=1)[:, :-1] / target.n)


def _judge(p: Estimate, m: int, observed: FloatArray, simulated: FloatArray) -> PaperFit:
    """Rank the group's largest gap from the model among those of groups that the model grew."""
    curves = np.vstack([observed, simulated])
    gaps = np.abs(curves - curves.mean(axis=0)).max(axis=1)
    p_value = float(np.mean(gaps >= gaps[0] - 1e-12))
    band = np.vstack([simulated.mean(axis=0), np.quantile(simulated, [0.05, 0.95], axis=0)])
    return PaperFit(p, m, p_value, p_value <= LEVEL, *map(tuple, band.tolist()))

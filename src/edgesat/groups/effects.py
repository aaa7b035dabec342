"""The mechanisms' effects: the trained posterior of each unit, and what a group's have in common.

A unit's median effect is one more measure for the permutations. But every posterior leans towards
the prior, and takes one mechanism for another, in the same way. More animals do not average that
out, so a group's posterior is its typical animal's, narrowed only by the rest of the doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtr, ndtri

from edgesat.groups.design import Design, mean_of
from edgesat.groups.features import MOST_MISSING, Feature
from edgesat.groups.results import Difference
from edgesat.models.composed.model import COMPOSED, MECHANISMS
from edgesat.network import FloatArray
from edgesat.snapshot.mechanisms import check
from edgesat.snapshot.snapshot import MOST_EDGES
from edgesat.snapshot.space import Space
from edgesat.snapshot.target import Target
from edgesat.snapshot.trained import NAMES, Reading
from edgesat.support.estimate import LEVEL, Estimate, central_range
from edgesat.support.parallel import Runner

FEWEST_NODES = 15
_MOST_CHECKED, _DRAWS = 5, 200
_SCORES = ndtri(np.arange(1, 200) / 200)
_MEDIAN = len(_SCORES) // 2
_SHARED_DOUBT = 2 / 3
"""The share of a posterior's variance that replicates have in common, in groups from the prior."""


@dataclass(frozen=True, eq=False)
class Effects:
    """By group: `estimates`, and the posterior's `quantiles`, a row for each mechanism.

    A group of networks too small or too large has neither. Estimates are empty where the law
    cannot make the networks.
    """

    features: list[Feature] = field(default_factory=list)
    estimates: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    quantiles: dict[str, FloatArray] = field(default_factory=dict)

    def with_doubt(self, found: Difference) -> Difference:
        """An effect differs only if the permutations and the posteriors both say so."""
        if found.kind != "mechanism" or found.low is None or found.high is None:
            return found
        row, laws = NAMES.index(found.name), self.quantiles
        gaps = np.subtract.outer(laws[found.second][row], laws[found.first][row])
        p_value = max(found.p_value or 0, min(2 * float(np.mean(gaps * found.difference <= 0)), 1))
        low, high = central_range(gaps)
        low, high = min(low, found.low), max(high, found.high)
        return replace(found, low=low, high=high, p_value=p_value, differs=p_value <= LEVEL)


def read_effects(targets: Sequence[Target], design: Design, runner: Runner) -> Effects:
    """Effects become features only if the law can make the networks of every group."""
    animals = np.bincount(design.groups)[design.groups[design.rows]]
    jobs = list(zip(targets, animals, strict=True))
    quantiles = np.array(runner.map(_quantiles, jobs, "weighing mechanisms"))
    found, by_row = Effects(), design.by_row(quantiles)
    for group, (name, members) in enumerate(design.members.items()):
        read = [targets[unit] for unit in members.tolist() if np.isfinite(quantiles[unit]).all()]
        if len(read) >= (1 - MOST_MISSING) * len(members):
            own = by_row[design.groups == group]
            typical = found.quantiles[name] = np.nanmedian(own, axis=0)
            estimates = dict(zip(NAMES, map(_estimate, own.swapaxes(0, 1), typical), strict=True))
            found.estimates[name] = estimates if _can_be_made(read, runner) else {}
    if all(map(found.estimates.get, design.names)):
        for each, values in zip(MECHANISMS, quantiles[..., _MEDIAN].T, strict=True):
            label = f"effect of {each.phrase}"
            found.features.append(Feature("mechanism", each.name, label, values))
    return found


def _quantiles(job: tuple[Target, int]) -> FloatArray:
    target, animals = job
    if target.n < FEWEST_NODES or target.edges > MOST_EDGES or target.degrees[-1] >= target.n:
        return np.full((len(NAMES), len(_SCORES)), np.nan)
    laws = map(Reading.of(target.inputs).effect_law, NAMES)
    levels = ndtr(_SCORES * np.sqrt(_SHARED_DOUBT + (1 - _SHARED_DOUBT) / animals))
    return np.array([np.interp(levels, chances, sizes) for sizes, chances in laws])


def _estimate(animals: FloatArray, typical: FloatArray) -> Estimate:
    """The mean of the medians. Its error adds to the posterior's, within what any allows."""
    mean, (low, high) = mean_of(animals[:, _MEDIAN]), central_range(typical)
    below, above = np.hypot([mean.estimate - low, high - mean.estimate], mean.high - mean.estimate)
    low = max(mean.estimate - below, np.nanmin(animals))
    high = min(mean.estimate + above, np.nanmax(animals))
    return Estimate(estimate=mean.estimate, low=float(low), high=float(high))


def _can_be_made(members: Sequence[Target], runner: Runner) -> bool:
    """Whether most of a few networks, spread over the group's sizes, pass the check of `fit`."""
    ordered = sorted(members, key=lambda each: each.edges)
    count = min(len(ordered), ordered[-1].affordable(_MOST_CHECKED, fewest=1 / _MOST_CHECKED))
    some = [ordered[(2 * place + 1) * len(ordered) // (2 * count)] for place in range(count)]
    return bool(np.median(runner.map(_p_value, some, "checking mechanisms")) > LEVEL)


def _p_value(target: Target) -> float:
    posterior = Reading.of(target.inputs).posterior(Space(COMPOSED, target.size), _DRAWS)
    return check(posterior, target).p_value

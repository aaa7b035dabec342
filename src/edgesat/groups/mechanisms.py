"""The effects of the composed model's mechanisms, fitted to a group's replicates together.

Rounds of simulation close in on the group's mean statistics, and a local regression of effects
on statistics reads them off. Its residuals measure how far mechanisms can stand in for each other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from edgesat.engine.workspace import pair_count
from edgesat.groups.design import Design
from edgesat.groups.results import Difference
from edgesat.measure._statistics_kernels import DEGREE_COUNT
from edgesat.measure.statistics import rescale
from edgesat.models.composed.model import COMPOSED, MECHANISMS
from edgesat.models.family import Size
from edgesat.network import FloatArray
from edgesat.snapshot.simulation import simulate
from edgesat.snapshot.space import Points, Space
from edgesat.support.estimate import LEVEL, Estimate
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed

FEWEST_NODES, MOST_EDGES = 15, 5000
UNITS = {each.name: each.effect.unit for each in MECHANISMS} | {"ageing": "log(1 + rate)"}

_POINTS, _PARENTS = 500, 60
# Later rounds average several networks for each point, as the data do.
_NETWORKS_PER_POINT = (1, 1, 2, 2, 4, 4)
_MOST_EDGES_TO_AVERAGE = 1000
_LIKENESS, _REDRAWN_SWITCHES = 0.85, 0.2
_LEAST_SPREAD, _RIDGE = 0.01, 3.0
_FARTHEST = 3.0
_Z = float(special.ndtri(1 - LEVEL / 2))


@dataclass(frozen=True, eq=False)
class Effects:
    """An estimate and its standard error for each of `MECHANISMS`."""

    values: FloatArray
    errors: FloatArray

    def estimates(self) -> dict[str, Estimate]:
        ends = _within_range(self.values + np.outer([0, -_Z, _Z], self.errors))
        return {
            each.name: Estimate(estimate=value, low=low, high=high)
            for each, (value, low, high) in zip(MECHANISMS, ends.T.tolist(), strict=True)
        }


def suits(size: Size) -> bool:
    """Whether networks are large enough to show mechanisms, and small enough to simulate."""
    possible = size.nodes / 2 <= size.edges <= pair_count(size.nodes)
    return possible and size.nodes >= FEWEST_NODES and size.edges <= MOST_EDGES


def fit_effects(rows: FloatArray, size: Size, seed: int, runner: Runner) -> Effects | None:
    """Fit the statistics of a group's animals, a row each. None if no mix comes near them."""
    observed = rescale(rows)[:, 1:]  # The size fixes the mean degree.
    most = len(rows) if size.edges <= _MOST_EDGES_TO_AVERAGE else 1
    statistics, effects = _close_in(observed.mean(axis=0), size, most, seed, runner)
    centre, spread = statistics.mean(axis=0), statistics.std(axis=0) + _LEAST_SPREAD
    near, animals = (statistics - centre) / spread, (observed - centre) / spread
    inverse = np.linalg.inv(near.T @ near + _RIDGE * np.eye(len(centre)))
    target = animals.mean(axis=0)
    leverage = target @ inverse @ target
    if leverage > _FARTHEST * np.quantile(np.sum(near @ inverse * near, axis=1), 0.99):
        return None
    deviations = effects - effects.mean(axis=0)
    slopes = inverse @ near.T @ deviations
    unexplained = np.sum((deviations - near @ slopes) ** 2, axis=0) / (len(near) - len(centre))
    between_animals = (animals @ slopes).var(axis=0) / max(len(rows) - 1, 1)
    # Points with a mechanism switched off cannot rule out a negligible effect of it.
    least = np.array([each.effect.small for each in MECHANISMS]) / _Z
    errors = np.sqrt(unexplained * (1 + leverage) + between_animals)
    return Effects(_within_range(effects.mean(axis=0) + target @ slopes), np.maximum(errors, least))


def _close_in(
    target: FloatArray, size: Size, most: int, seed: int, runner: Runner
) -> tuple[FloatArray, FloatArray]:
    """Return the statistics and effects of the simulations that come nearest to `target`."""
    space, generator = Space(COMPOSED, size), np.random.default_rng(derive_seed(seed, "points"))
    rounds, statistics, effects = [space.draw(2 * _POINTS, generator)], [], []
    runner.report("fitting mechanisms", 0, len(_NETWORKS_PER_POINT))
    for index, wanted in enumerate(_NETWORKS_PER_POINT):
        count = min(wanted, most)
        settings = space.settings(rounds[-1])
        grown = simulate(
            COMPOSED,
            {name: np.repeat(column, count) for name, column in settings.items()},
            size.nodes,
            edges=size.edges,
            structure=len(target) >= DEGREE_COUNT,
            seed=derive_seed(seed, index),
            runner=Runner(workers=runner.workers, executor=runner.executor),
        )
        made = grown.effects | {"ageing": np.log1p(grown.effects["ageing"])}
        columns = np.column_stack([made[each.name] for each in MECHANISMS])
        effects.append(columns.reshape(len(rounds[-1]), count, -1).mean(axis=1))
        rows = rescale(grown.statistics)[:, 1:]
        statistics.append(rows.reshape(len(rounds[-1]), count, -1).mean(axis=1))
        runner.report("fitting mechanisms", index + 1, len(_NETWORKS_PER_POINT))

        covariance = np.cov(statistics[-1].T)
        metric = (covariance + np.diag(np.diag(covariance) + 2 * _LEAST_SPREAD**2)) / 2
        gaps = np.vstack(statistics) - target
        nearest = np.argsort(np.sum(gaps @ np.linalg.inv(metric) * gaps, axis=1))[:_POINTS]
        parents = Points.join(rounds)[generator.choice(nearest[:_PARENTS], _POINTS)]
        rounds.append(_moved(parents, space, generator))
    return np.vstack(statistics)[nearest], np.vstack(effects)[nearest]


def _moved(points: Points, space: Space, generator: np.random.Generator) -> Points:
    """Take a step that would leave the prior as it is."""
    shape = points.z.shape
    z = _LIKENESS * points.z + np.sqrt(1 - _LIKENESS**2) * generator.normal(size=shape)
    redrawn = generator.random(shape) < _REDRAWN_SWITCHES
    on = np.where(redrawn, generator.random(shape) < space.chances, points.on)
    return space.settled(Points(z, on))


def _within_range(effects: FloatArray) -> FloatArray:
    lows = [-np.inf if each.name == "preference" else 0 for each in MECHANISMS]
    highs = [1 if each.effect.unit.startswith("share") else np.inf for each in MECHANISMS]
    return np.clip(effects, lows, highs)


def effect_differences(
    effects: Sequence[Effects | None], design: Design, tested: Sequence[Difference]
) -> Iterator[Difference]:
    """Compare the groups' effects, with Bonferroni's correction.

    An effect differs only where the structure does, which the permutations have `tested`.
    """
    count = len(MECHANISMS) * len(design.pairs)
    for a, b in design.pairs:
        first, second, names = effects[a], effects[b], (design.names[a], design.names[b])
        if first is None or second is None:
            continue
        own = (d for d in tested if d.kind == "structure" and (d.first, d.second) == names)
        gate = min((each.p_value for each in own if each.p_value is not None), default=None)
        for index, mechanism in enumerate(MECHANISMS):
            difference = float(second.values[index] - first.values[index])
            error = float(np.hypot(first.errors[index], second.errors[index]))
            margin = float(special.ndtri(1 - LEVEL / 2 / count)) * error
            alone = float(min(2 * count * special.ndtr(-abs(difference) / error), 1))
            yield Difference(
                kind="mechanism",
                name=mechanism.name,
                label=mechanism.phrase,
                first=names[0],
                second=names[1],
                first_mean=float(first.values[index]),
                second_mean=float(second.values[index]),
                difference=difference,
                low=None if gate is None else difference - margin,
                high=None if gate is None else difference + margin,
                standardised=None,
                p_value=None if gate is None else max(gate, alone),
                differs=gate is not None and max(gate, alone) <= LEVEL,
                at_equal=(),
            )

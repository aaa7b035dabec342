"""A whole comparison: cut the units to one length, measure them, and permute the animals."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from edgesat._version import __version__
from edgesat.answers import Answer
from edgesat.groups import features, mechanisms
from edgesat.groups.design import Design, plan_design
from edgesat.groups.differences import (
    clearest_first,
    find_differences,
    group_means,
    mean_of,
    usable,
)
from edgesat.groups.features import Feature, Size
from edgesat.groups.length import Length, Recording, equalise
from edgesat.groups.paper_fit import UnitFit, can_be_fitted, fit_units
from edgesat.groups.results import Group, GroupFindings, PaperFit, UnitValues
from edgesat.groups.units import Unit
from edgesat.measure._statistics_kernels import DEGREE_COUNT
from edgesat.measure.hump import Hump, measure_hump
from edgesat.measure.statistics import STATISTICS, measure
from edgesat.models.family import Size as NetworkSize
from edgesat.network import Data, FloatArray, IntArray, Network, Values
from edgesat.snapshot.histograms import degree_grid
from edgesat.support.estimate import LEVEL
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.seeds import derive_seed


@dataclass(frozen=True, kw_only=True, eq=False)
class Measured:
    """The units' features, and their survival functions at `grid`.

    `samples` are the positive degrees, or the values. `fits` are by the unit's position.
    Those and `statistics` are missing where no growth model applies.
    """

    features: list[Feature]
    samples: list[np.ndarray]
    sizes: dict[Size, FloatArray]
    grid: np.ndarray
    fits: dict[int, UnitFit] = field(default_factory=dict)
    statistics: FloatArray | None = None

    @property
    def survivals(self) -> FloatArray:
        below = [np.searchsorted(np.sort(each), self.grid, side="right") for each in self.samples]
        return np.asarray(1 - np.array(below) / self.sizes["nodes"][:, np.newaxis])


def compare_units(
    units: Sequence[Unit], *, paired: bool | None, length: Length, seed: int, runner: Runner
) -> GroupFindings:
    """Find all that can be said of how the groups differ."""
    recordings, control = equalise(units, length, derive_seed(seed, "thinning"))
    design = plan_design([recording.unit for recording in recordings], paired)
    with serial_blas():
        measured = measure_units(recordings, design, seed, runner)
        kept = usable(measured.features, design)
        effects = _fit_mechanisms(measured, design, seed, runner)
        groups = _groups(recordings, design, measured, kept, effects)
        if all(group.paper and not group.paper.rejected for group in groups.values()):
            # Where the paper's model holds, its p is the same at every size.
            kept = [replace(f, sizes=()) if (f.kind, f.name) == ("paper", "p") else f for f in kept]
        unrecorded = control.clock is None and not isinstance(units[0].data, Values)
        sizes = measured.sizes if unrecorded else {}
        tested = find_differences(kept, design, sizes, derive_seed(seed, "permutations"))
        whole = None
        if control.clock == "transitions" and control.share_used < 1:
            whole = _test_whole_sequences(units, paired, derive_seed(seed, "whole"))

    differences = list(tested.differences)
    if effects is not None:
        differences += mechanisms.effect_differences(effects, design, tested.differences)
    differ: Answer = "yes" if tested.p_value <= LEVEL else "no"
    untested = tested.differences and all(each.p_value is None for each in tested.differences)
    if design.smallest_p_value > LEVEL or untested:
        differ = "unknown"
    return GroupFindings(
        p_value=tested.p_value,
        differ=differ,
        smallest_p_value=max(design.smallest_p_value, 1 / tested.permutations),
        whole_p_value=whole,
        permutations=tested.permutations,
        pairing=design.pairing,
        paired_animals=design.paired_animals,
        length=control,
        unmatched=tested.unmatched,
        degrees=tuple(measured.grid.tolist()),
        groups=groups,
        measures=group_means(kept, design),
        differences=tuple(sorted(differences, key=clearest_first)),
        version=__version__,
        seed=seed,
    )


def measure_units(
    recordings: Sequence[Recording], design: Design, seed: int, runner: Runner
) -> Measured:
    """Measure all that every unit's kind of data allows."""
    data = [recording.unit.data for recording in recordings]
    samples: list[np.ndarray]
    samples = [d.values if isinstance(d, Values) else d.degrees[d.degrees > 0] for d in data]
    nodes = np.array([len(each) for each in samples], float)
    found = [features.hump_feature(data)]
    if values := [each for each in data if isinstance(each, Values)]:
        pooled = np.concatenate(samples)
        return Measured(
            features=[*features.value_features(values), *found],
            samples=samples,
            sizes={"nodes": nodes},
            grid=np.geomspace(pooled.min(), pooled.max(), 50),
        )

    edges = np.array([each.sum() // 2 for each in samples], float)
    networks = [each for each in data if isinstance(each, Network)]
    count = len(STATISTICS) if len(networks) == len(data) else DEGREE_COUNT
    rows = np.array([row[:count] for row in runner.map(_measure, data, "measuring")])
    found += features.structure_features(rows)
    if recordings[0].length is not None:
        found += [Feature(kind="paper", name="nodes", label="nodes", values=nodes)]
    if recordings[0].steps is not None:
        found += features.sequence_features(recordings)
    measured = Measured(
        features=found,
        samples=samples,
        sizes={"nodes": nodes, "edges": edges},
        grid=degree_grid(int(1.5 * max(map(np.max, samples))) + 1, all_up_to=24, ratio=1.08),
    )
    fitted = [unit for unit, each in enumerate(samples) if can_be_fitted(each)]
    groups = design.groups[design.rows][fitted]
    if any(each.two_mode for each in networks) or len(set(groups)) < len(design.names):
        return measured

    degrees = [samples[unit] for unit in fitted]
    fits = fit_units(degrees, groups, measured.grid, derive_seed(seed, "paper"), runner)
    if len({fit.m for fit in fits}) == 1:  # At another m, the same p means something else.
        p = np.full(len(data), np.nan)
        p[fitted] = [fit.p.estimate for fit in fits]
        found.insert(
            0, Feature(kind="paper", name="p", label="the paper's p", values=p, sizes=("nodes",))
        )
    fit_of = dict(zip(fitted, fits, strict=True))
    return replace(measured, features=found, fits=fit_of, statistics=rows)


def _measure(data: Data) -> FloatArray:
    assert not isinstance(data, Values)
    return measure(data)


def _fit_mechanisms(
    measured: Measured, design: Design, seed: int, runner: Runner
) -> list[mechanisms.Effects | None] | None:
    """Fit each group at its units' typical size, if all are of a size that allows it."""
    if measured.statistics is None:
        return None
    logs = design.by_row(np.log(np.column_stack(list(measured.sizes.values()))))
    members = [design.groups == group for group in range(len(design.names))]
    sizes = [NetworkSize(*map(round, np.exp(logs[own].mean(axis=0)).tolist())) for own in members]
    if not all(map(mechanisms.suits, sizes)):
        return None
    rows = design.by_row(measured.statistics)
    return [
        mechanisms.fit_effects(rows[own], size, derive_seed(seed, "mechanisms", group), runner)
        for group, (own, size) in enumerate(zip(members, sizes, strict=True))
    ]


def _test_whole_sequences(units: Sequence[Unit], paired: bool | None, seed: int) -> float:
    shares = list(features.sequence_features(equalise(units, "whole")[0]))
    return find_differences(shares, plan_design(units, paired), {}, seed).p_value


def _groups(
    recordings: Sequence[Recording],
    design: Design,
    measured: Measured,
    kept: list[Feature],
    effects: list[mechanisms.Effects | None] | None,
) -> dict[str, Group]:
    table, edges = np.column_stack([each.values for each in kept]), measured.sizes.get("edges")
    units = [
        UnitValues(
            name=recording.unit.name,
            animal=recording.unit.animal,
            length=recording.length,
            nodes=len(measured.samples[index]),
            edges=None if edges is None else int(edges[index]),
            checksum=recording.unit.data.origin.checksum,
            values=tuple(None if np.isnan(value) else value for value in table[index].tolist()),
        )
        for index, recording in enumerate(recordings)
    ]
    groups, survivals = {}, measured.survivals
    for group, name in enumerate(design.names):
        members = np.flatnonzero(design.groups[design.rows] == group)
        groups[name] = Group(
            animals=int(np.sum(design.groups == group)),
            units=tuple(units[index] for index in members),
            survival=tuple(survivals[members].mean(axis=0).tolist()),
            paper=_paper_fit(measured, survivals, design, group),
            hump=None if edges is None else _pooled_hump([measured.samples[i] for i in members]),
            effects=None
            if effects is None
            else (own.estimates() if (own := effects[group]) else {}),
        )
    return groups


def _paper_fit(
    measured: Measured, survivals: FloatArray, design: Design, group: int
) -> PaperFit | None:
    """Rank the group's largest gap from the model among those of groups that the model grew."""
    members = [unit for unit in measured.fits if design.groups[design.rows[unit]] == group]
    if not members:
        return None
    fits = [measured.fits[unit] for unit in members]
    simulated = np.mean([fit.survivals for fit in fits], axis=0)
    curves = np.vstack([survivals[members].mean(axis=0), simulated])
    gaps = np.abs(curves - curves.mean(axis=0)).max(axis=1)
    p_value = float(np.mean(gaps >= gaps[0] - 1e-12))
    estimates = np.full((len(survivals), 1), np.nan)
    estimates[members, 0] = [fit.p.estimate for fit in fits]
    p = mean_of(design.by_row(estimates))
    if p.low == p.high:  # One animal, or all alike: only the model says how far p could be.
        ends = np.mean([(fit.p.low, fit.p.high) for fit in fits], axis=0)
        low, high = (p.estimate + (ends - p.estimate) / len(fits) ** 0.5).tolist()
        p = replace(p, low=low, high=high, determined=len(fits) > 1 or fits[0].p.determined)
    low, high = np.quantile(simulated, [0.05, 0.95], axis=0)
    return PaperFit(
        p=replace(p, low=max(p.low, 0), high=min(p.high, 1)),
        m=fits[0].m,
        p_value=p_value,
        rejected=p_value <= LEVEL,
        mean=tuple(simulated.mean(axis=0).tolist()),
        low=tuple(low.tolist()),
        high=tuple(high.tolist()),
    )


def _pooled_hump(degrees: list[IntArray]) -> Hump:
    pooled = np.concatenate(degrees)
    onset, largest = int(np.quantile(pooled, 0.05)), float(np.mean(list(map(np.max, degrees))))
    return measure_hump(np.bincount(pooled), m=onset, largest=largest, nodes=len(pooled))

"""A whole comparison: cut the units to one length, measure them, and permute the animals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from edgesat._version import __version__
from edgesat.groups import features
from edgesat.groups.attributes import homophily_features
from edgesat.groups.design import Design, plan_design
from edgesat.groups.differences import clearest_first, find_differences, group_means, usable
from edgesat.groups.effects import Effects, read_effects
from edgesat.groups.length import Length, equalise
from edgesat.groups.paper_fit import fit_paper
from edgesat.groups.results import Group, GroupFindings, PaperFit, UnitValues
from edgesat.groups.units import Unit, without_copies
from edgesat.measure.hump import Hump, measure_hump
from edgesat.network import Degrees, FloatArray, Network
from edgesat.snapshot.histograms import degree_grid
from edgesat.snapshot.target import FEWEST_REPLICATES, Target
from edgesat.support.jit import Array
from edgesat.support.parallel import Runner
from edgesat.support.seeds import derive_seed


def compare_units(
    given: list[Unit], paired: bool | None, length: Length, named: Any, seed: int, runner: Runner
) -> GroupFindings:
    """Find all that can be said of how the groups differ, in the attributes `named` too."""
    whole, copies = without_copies(given)
    units, control = equalise(whole, length, derive_seed(seed, "thinning"))
    design, (grid, survivals) = plan_design(units, paired), _survivals(units)
    data = [each.data for each in units]
    alike = homophily_features(data, **named) if any(named.values()) else []
    found, papers, effects = _measure(units, grid, survivals, design, seed, runner)
    found, whole_p_value = found + alike, None
    if control.clock == "transitions":
        found += features.sequence_features(units, design if control.longest else None)
        if control.share_used < 1:
            shares = list(features.sequence_features(equalise(whole, "whole")[0]))
            whole_p_value = find_differences(shares, plan_design(whole, paired), {}, seed).p_value
    found, sizes = usable(found, design), {} if control.clock else features.sizes_of(units)
    tested = find_differences(found, design, sizes, derive_seed(seed, "permutations"))
    differences = sorted(map(effects.with_doubt, tested.differences), key=clearest_first)
    table = np.column_stack([each.values for each in found])
    groups = {
        name: Group(
            animals=len(set(design.rows[members])),
            units=tuple(_values_of(units[index], table[index]) for index in members),
            survival=tuple(survivals[members].mean(axis=0).tolist()),
            paper=papers.get(name),
            hump=_pooled_hump([units[index] for index in members]),
            effects=effects.estimates.get(name),
        )
        for name, members in design.members.items()
    }
    return GroupFindings(
        **vars(replace(tested, differences=tuple(differences))),
        whole_p_value=whole_p_value,
        length=control,
        copies=copies,
        degrees=tuple(grid.tolist()),
        groups=groups,
        measures=tuple(group_means(found, design, effects)),
        version=__version__,
        seed=seed,
    )


def _survivals(units: Sequence[Unit]) -> tuple[np.ndarray, FloatArray]:
    """Some degrees or values, and each unit's share above them."""
    pooled = np.concatenate([each.sample for each in units])
    grid: np.ndarray = np.geomspace(pooled.min(), pooled.max(), 50)
    if units[0].edges:
        grid = degree_grid(int(1.5 * pooled.max()) + 1, all_up_to=24, ratio=1.08)
    below = [np.sort(each.sample).searchsorted(grid, "right") / len(each.sample) for each in units]
    return grid, 1 - np.array(below)


def _measure(
    units: list[Unit], grid: Array, survivals: FloatArray, design: Design, seed: int, runner: Runner
) -> tuple[list[features.Feature], dict[str, PaperFit], Effects]:
    """Measure all that every unit's kind of data allows."""
    found = [features.hump_feature([each.data for each in units])]
    if not units[0].edges:
        return [*features.value_features(units), *found], {}, Effects()
    networks = [each.data for each in units if isinstance(each.data, Network)]
    graphs = networks if len(networks) == len(units) else [Degrees(degrees=u.sample) for u in units]
    targets = runner.map(partial(_target, seed), list(enumerate(graphs)), "measuring")
    found += features.structure_features(units, np.array([each.statistics for each in targets]))
    if any(each.two_mode for each in networks):
        return found, {}, Effects()
    p, papers = fit_paper(targets, grid, survivals, design, runner)
    effects = read_effects(targets, design, runner)
    return [*p, *found, *effects.features], papers, effects


def _target(seed: int, numbered: tuple[int, Network | Degrees]) -> Target:
    place, data = numbered
    return Target.of(data, FEWEST_REPLICATES, derive_seed(seed, "unit", place), Runner(workers=1))


def _values_of(unit: Unit, row: FloatArray) -> UnitValues:
    values = tuple(None if np.isnan(value) else value for value in row.tolist())
    nodes, checksum = len(unit.sample), unit.data.origin.checksum
    return UnitValues(unit.name, unit.animal, unit.length, nodes, unit.edges, checksum, values)


def _pooled_hump(units: Sequence[Unit]) -> Hump | None:
    if not units[0].edges:
        return None
    pooled = np.concatenate([each.sample for each in units])
    onset, largest = int(np.quantile(pooled, 0.05)), np.mean([each.sample.max() for each in units])
    return measure_hump(np.bincount(pooled), m=onset, largest=float(largest), nodes=len(pooled))

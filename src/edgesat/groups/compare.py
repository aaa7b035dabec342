"""A whole comparison: cut the units to one length, measure them, and permute the animals."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from edgesat._version import __version__
from edgesat.groups import features
from edgesat.groups.attributes import homophily_features
from edgesat.groups.design import Design, plan_design
from edgesat.groups.differences import clearest_first, find_differences, group_means, usable
from edgesat.groups.effects import Effects, read_effects
from edgesat.groups.features import Feature, Size
from edgesat.groups.length import Length, Recording, equalise
from edgesat.groups.paper_fit import fit_paper
from edgesat.groups.results import Group, GroupFindings, PaperFit, UnitValues
from edgesat.groups.units import Unit, without_copies
from edgesat.measure.hump import Hump, measure_hump
from edgesat.mechanisms.chosen import Names
from edgesat.network import Degrees, FloatArray, IntArray, Network, Values
from edgesat.snapshot.histograms import degree_grid
from edgesat.snapshot.target import FEWEST_REPLICATES, Target
from edgesat.support.estimate import LEVEL
from edgesat.support.parallel import Runner, serial_blas
from edgesat.support.seeds import derive_seed


@dataclass(frozen=True, eq=False)
class Measured:
    """The units' positive degrees or values, their survival functions at `grid`, and the rest."""

    features: list[Feature]
    samples: list[np.ndarray]
    sizes: dict[Size, FloatArray]
    grid: np.ndarray
    survivals: FloatArray
    papers: dict[str, PaperFit] = field(default_factory=dict)
    effects: Effects = field(default_factory=Effects)


def compare_units(
    units: Sequence[Unit],
    *,
    paired: bool | None,
    length: Length,
    seed: int,
    runner: Runner,
    attributes: Names = None,
    position: Names = None,
) -> GroupFindings:
    """Find all that can be said of how the groups differ."""
    units, copies = without_copies(units)
    recordings, control = equalise(units, length, derive_seed(seed, "thinning"))
    design = plan_design([recording.unit for recording in recordings], paired)
    with serial_blas():
        data = [recording.unit.data for recording in recordings]
        alike = homophily_features(data, attributes, position) if attributes or position else []
        measured = measure_units(recordings, design, seed, runner)
        found = measured.features + alike
        if control.clock == "transitions":
            found = [
                *found,
                *features.sequence_features(recordings, design if control.longest else None),
            ]
        kept, whole = usable(found, design), None
        if not any(fit.rejected for fit in measured.papers.values()):
            # Where the paper's model holds, its p is the same at every size.
            kept = [replace(f, sizes=()) if (f.kind, f.name) == ("paper", "p") else f for f in kept]
        sizes = {} if control.clock else measured.sizes
        tested = find_differences(kept, design, sizes, derive_seed(seed, "permutations"))
        if control.clock == "transitions" and control.share_used < 1:
            shares = list(features.sequence_features(equalise(units, "whole")[0]))
            whole = find_differences(shares, plan_design(units, paired), {}, seed).p_value

    differences = sorted(map(measured.effects.with_doubt, tested.differences), key=clearest_first)
    untested = differences and all(each.p_value is None for each in differences)
    is_open = design.smallest_p_value > LEVEL or untested
    return GroupFindings(
        p_value=tested.p_value,
        differ="unknown" if is_open else "yes" if tested.p_value <= LEVEL else "no",
        smallest_p_value=max(design.smallest_p_value, 1 / tested.permutations),
        whole_p_value=whole,
        permutations=tested.permutations,
        pairing=design.pairing,
        paired_animals=design.paired_animals,
        length=control,
        copies=copies,
        unmatched=tested.unmatched,
        degrees=tuple(measured.grid.tolist()),
        groups=_groups(recordings, design, measured, kept),
        measures=tuple(group_means(kept, design, measured.effects)),
        differences=tuple(differences),
        version=__version__,
        seed=seed,
    )


def measure_units(
    recordings: Sequence[Recording], design: Design, seed: int, runner: Runner
) -> Measured:
    """Measure all that every unit's kind of data allows."""
    data = [recording.unit.data for recording in recordings]
    graphs = [each for each in data if not isinstance(each, Values)]
    samples: list[np.ndarray]
    samples = [d.values if isinstance(d, Values) else d.degrees[d.degrees > 0] for d in data]
    nodes, pooled = np.array([len(each) for each in samples], float), np.concatenate(samples)
    grid: np.ndarray = np.geomspace(pooled.min(), pooled.max(), 50)
    if graphs:
        grid = degree_grid(int(1.5 * pooled.max()) + 1, all_up_to=24, ratio=1.08)
    below = np.array([np.searchsorted(np.sort(each), grid, side="right") for each in samples])
    survivals, found = 1 - below / nodes[:, np.newaxis], [features.hump_feature(data)]
    if not graphs:
        return Measured([*features.value_features(samples), *found], samples, {}, grid, survivals)

    if not all(isinstance(each, Network) for each in graphs):
        graphs = [Degrees(degrees=each) for each in samples]
    targets = runner.map(partial(_target, seed), list(enumerate(graphs)), "measuring")
    found += features.structure_features(np.array([each.statistics for each in targets]))
    if recordings[0].length is not None:
        found += [Feature("paper", "nodes", "number of nodes", nodes)]
    edges = np.array([each.edges for each in targets], float)
    measured = Measured(found, samples, {"nodes": nodes, "edges": edges}, grid, survivals)
    if any(isinstance(each, Network) and each.two_mode for each in data):
        return measured
    p, papers = fit_paper(targets, survivals, grid, design, runner)
    effects = read_effects(targets, design, runner)
    found = [*p, *found, *effects.features]
    return replace(measured, features=found, papers=papers, effects=effects)


def _target(seed: int, numbered: tuple[int, Network | Degrees]) -> Target:
    place, data = numbered
    return Target.of(data, FEWEST_REPLICATES, derive_seed(seed, "unit", place), Runner(workers=1))


def _groups(
    recordings: Sequence[Recording], design: Design, measured: Measured, kept: list[Feature]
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
    return {
        name: Group(
            animals=int(np.sum(design.groups == group)),
            units=tuple(units[index] for index in members),
            survival=tuple(measured.survivals[members].mean(axis=0).tolist()),
            paper=measured.papers.get(name),
            hump=None if edges is None else _pooled_hump([measured.samples[i] for i in members]),
            effects=measured.effects.estimates.get(name),
        )
        for group, (name, members) in enumerate(design.members.items())
    }


def _pooled_hump(degrees: list[IntArray]) -> Hump:
    pooled = np.concatenate(degrees)
    onset, largest = int(np.quantile(pooled, 0.05)), float(np.mean(list(map(np.max, degrees))))
    return measure_hump(np.bincount(pooled), m=onset, largest=largest, nodes=len(pooled))

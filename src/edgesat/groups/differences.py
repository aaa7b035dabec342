"""From a number for each unit to the groups' means, and the differences between them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from edgesat.groups.design import Design, mean_of
from edgesat.groups.effects import Effects
from edgesat.groups.features import MOST_MISSING, Feature, Size
from edgesat.groups.permutation import PermutationTest
from edgesat.groups.results import Difference, GroupTest, Measure
from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL

# Sizes within this ratio of each other count as equal.
_LIKE_SIZE = 1.1


def usable(features: Sequence[Feature], design: Design) -> list[Feature]:
    """Keep those that most units have, and some unit of every group."""
    known = {each: design.groups[np.isfinite(design.by_row(each.values))] for each in features}
    enough, every = (1 - MOST_MISSING) * len(design.groups) - 1e-9, set(design.groups)
    return [each for each, rows in known.items() if len(rows) >= enough and set(rows) == every]


def group_means(features: Sequence[Feature], design: Design, effects: Effects) -> Iterator[Measure]:
    for each in features:
        rows = design.by_row(each.values)
        means = {name: mean_of(rows[design.groups == at]) for at, name in enumerate(design.names)}
        if each.kind == "mechanism":
            means = {name: effects.estimates[name][each.name] for name in means}
        yield Measure(kind=each.kind, name=each.name, label=each.label, means=means)


def find_differences(
    features: Sequence[Feature], design: Design, sizes: Mapping[Size, FloatArray], seed: int
) -> GroupTest:
    """Test all features together, each at equal values of those `sizes` that it depends on."""
    uneven = [size for size, values in sizes.items() if values.max() > _LIKE_SIZE * values.min()]
    logs = {size: design.by_row(np.log(sizes[size])) for size in uneven}
    overlaps = {size: _overlap(values, design) for size, values in logs.items()}
    by_sizes: dict[tuple[Size, ...], list[Feature]] = {}
    for feature in features:
        by_sizes.setdefault(tuple(s for s in feature.sizes if s in logs), []).append(feature)
    sets = []
    for held, members in by_sizes.items():
        scores = [each.values if each.scores is None else each.scores for each in members]
        table = design.by_row(np.column_stack(scores))
        covariates = np.reshape([logs[size] for size in held], (-1, len(table))).T
        pairs = np.all([np.ones(len(design.pairs)), *(overlaps[size] for size in held)], axis=0)
        sets.append((np.where(np.isnan(table), np.nanmean(table, 0), table), covariates, pairs))

    columns = [(feature, held) for held, members in by_sizes.items() for feature in members]
    families = np.unique([feature.kind for feature, _ in columns], return_inverse=True)[1]
    test = PermutationTest(design, sets, families, seed)
    found = [d for at, each in enumerate(columns) for d in _differences(*each, design, test, at)]
    is_open = design.smallest_p_value > LEVEL or (found and all(d.p_value is None for d in found))
    return GroupTest(
        p_value=test.p_value,
        differ="unknown" if is_open else "yes" if test.p_value <= LEVEL else "no",
        smallest_p_value=max(design.smallest_p_value, 1 / test.permutations),
        permutations=test.permutations,
        pairing=design.pairing,
        paired_animals=design.paired_animals,
        unmatched=tuple(size for size, overlap in overlaps.items() if not overlap.all()),
        differences=tuple(found),
    )


def _differences(
    feature: Feature, held: tuple[Size, ...], design: Design, test: PermutationTest, column: int
) -> Iterator[Difference]:
    """One for each pair of groups, unless all animals have one value."""
    rows = design.by_row(feature.values)
    means = np.array([np.nanmean(rows[design.groups == at]) for at in range(len(design.names))])
    freedom = max(np.isfinite(rows).sum() - len(means), 1)
    spread = float(np.sqrt(np.nansum((rows - means[design.groups]) ** 2) / freedom))
    for pair, (first, second) in enumerate(design.pairs):
        p_value, margin = test.p_values[pair, column].item(), test.margins[pair, column].item()
        tested, plain = not np.isnan(p_value), means[second] - means[first]
        difference = float(test.differences[pair, column] if tested else plain)
        if np.nanmax(rows) - np.nanmin(rows) > 1e-9:
            yield Difference(
                kind=feature.kind,
                name=feature.name,
                label=feature.label,
                first=design.names[first],
                second=design.names[second],
                first_mean=float(means[first]),
                second_mean=float(means[second]),
                difference=difference,
                low=difference - margin if tested else None,
                high=difference + margin if tested else None,
                standardised=difference / spread if spread > 1e-9 else None,
                p_value=p_value if tested else None,
                differs=p_value <= LEVEL,
                at_equal=() if not tested else held if feature.scores is None else ("length",),
            )


def _overlap(logs: FloatArray, design: Design) -> np.ndarray:
    """For each pair of groups, whether equal sizes can be compared without extrapolating."""
    own = [logs[design.groups == group] for group in range(len(design.names))]
    ranges = np.array([(each.min(), each.max()) for each in own])[np.array(design.pairs)]
    return np.asarray(ranges[..., 0].max(axis=1) <= ranges[..., 1].min(axis=1))


def clearest_first(each: Difference) -> tuple[float, float]:
    if each.p_value is None or each.high is None:
        return 2, -abs(each.standardised or 0)
    return each.p_value, -abs(each.difference) / (each.high - each.difference + 1e-300)

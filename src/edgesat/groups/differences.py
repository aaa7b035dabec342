"""From a number for each unit to the groups' means, and the differences between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edgesat.groups.design import Design, mean_of
from edgesat.groups.effects import Effects
from edgesat.groups.features import MOST_MISSING, Feature, Size
from edgesat.groups.permutation import Measures, contrast_groups
from edgesat.groups.results import Difference, Measure
from edgesat.network import FloatArray
from edgesat.support.estimate import LEVEL

# Sizes within this ratio of each other count as equal.
_LIKE_SIZE = 1.1


@dataclass(frozen=True, kw_only=True)
class Tested:
    """The test of any difference, and each difference."""

    p_value: float
    permutations: int
    differences: tuple[Difference, ...]
    unmatched: tuple[Size, ...]


def usable(features: Sequence[Feature], design: Design) -> list[Feature]:
    """Keep those that most units have, and some unit of every group."""
    known = [np.isfinite(design.by_row(each.values)) for each in features]
    return [
        feature
        for feature, rows in zip(features, known, strict=True)
        if rows.mean() >= 1 - MOST_MISSING and len(set(design.groups[rows])) == len(design.names)
    ]


def group_means(features: Sequence[Feature], design: Design, effects: Effects) -> Iterator[Measure]:
    for each in features:
        rows = design.by_row(each.values)
        means = {name: mean_of(rows[design.groups == at]) for at, name in enumerate(design.names)}
        if each.kind == "mechanism":
            means = {name: effects.estimates[name][each.name] for name in means}
        yield Measure(kind=each.kind, name=each.name, label=each.label, means=means)


def find_differences(
    features: Sequence[Feature], design: Design, sizes: Mapping[Size, FloatArray], seed: int
) -> Tested:
    """Test all features together, each at equal values of those `sizes` that it depends on."""
    logs = {
        size: design.by_row(np.log(values))
        for size, values in sizes.items()
        if values.max() > _LIKE_SIZE * values.min()
    }
    overlaps = {size: _overlap(values, design) for size, values in logs.items()}
    kinds = list(dict.fromkeys(feature.kind for feature in features))
    by_sizes: dict[tuple[Size, ...], list[Feature]] = {}
    for feature in features:
        by_sizes.setdefault(tuple(s for s in feature.sizes if s in logs), []).append(feature)

    sets, tables = [], []
    for held, members in by_sizes.items():
        tables.append(design.by_row(np.column_stack([each.values for each in members])))
        scores = [each.values if each.scores is None else each.scores for each in members]
        table = design.by_row(np.column_stack(scores))
        needed = [overlaps[size] for size in held]
        sets.append(
            Measures(
                values=np.where(np.isfinite(table), table, np.nanmean(table, axis=0)),
                covariates=np.reshape([logs[size] for size in held], (-1, len(design.groups))).T,
                families=np.array([kinds.index(each.kind) for each in members]),
                comparable=np.all([np.ones(len(design.pairs), bool), *needed], axis=0),
            )
        )
    found, table = contrast_groups(design, sets, seed), np.hstack(tables)
    means = np.array([np.nanmean(table[design.groups == g], 0) for g in range(len(design.names))])
    freedom = np.isfinite(table).sum(axis=0) - len(design.names)
    spreads = np.sqrt(np.nansum((table - means[design.groups]) ** 2, 0) / np.maximum(freedom, 1))
    varied = np.nanmax(table, axis=0) - np.nanmin(table, axis=0) > 1e-9

    columns = [(feature, held) for held, members in by_sizes.items() for feature in members]
    differences = []
    for (pair, column), p_value in np.ndenumerate(found.p_values):
        (first, second), (feature, held) = design.pairs[pair], columns[column]
        if not varied[column]:
            continue
        tested, margin = not np.isnan(p_value), float(found.margins[pair, column])
        held = held if feature.scores is None else ("length",)
        plain = means[second, column] - means[first, column]
        difference = float(found.differences[pair, column] if tested else plain)
        spread = float(spreads[column])
        differences.append(
            Difference(
                kind=feature.kind,
                name=feature.name,
                label=feature.label,
                first=design.names[first],
                second=design.names[second],
                first_mean=float(means[first, column]),
                second_mean=float(means[second, column]),
                difference=difference,
                low=difference - margin if tested else None,
                high=difference + margin if tested else None,
                standardised=difference / spread if spread > 1e-9 else None,
                p_value=float(p_value) if tested else None,
                differs=bool(p_value <= LEVEL),
                at_equal=held if tested else (),
            )
        )
    return Tested(
        p_value=found.p_value,
        permutations=found.permutations,
        differences=tuple(differences),
        unmatched=tuple(size for size, overlap in overlaps.items() if not overlap.all()),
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

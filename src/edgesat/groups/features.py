"""What is measured on each unit. Nothing here knows which group a unit is in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgesat.groups.length import Recording
from edgesat.measure.log_bins import LogBins, fit_power_laws, tally
from edgesat.measure.statistics import STATISTICS
from edgesat.network import Data, FloatArray, Network, Values

Kind = Literal["paper", "mechanism", "structure", "values", "act", "transition"]
Size = Literal["nodes", "edges"]

MOST_ACTS, MOST_TRANSITIONS = 100, 300
_QUANTILES = (10, 25, 50, 75, 90)


@dataclass(frozen=True, kw_only=True, eq=False)
class Feature:
    """A number for each unit, NaN where it has none.

    Where lengths are not recorded, it is compared at equal values of `sizes`.
    """

    kind: Kind
    name: str
    label: str
    values: FloatArray
    sizes: tuple[Size, ...] = ("nodes", "edges")


def structure_features(rows: FloatArray) -> Iterator[Feature]:
    """Name the columns of `measure`. The mean degree goes with p, which it determines."""
    for statistic, values in zip(STATISTICS, rows.T, strict=False):
        name, label = statistic.name, statistic.label
        if name == "mean_degree":
            yield Feature(kind="paper", name=name, label=label, values=values, sizes=("nodes",))
        else:
            yield Feature(kind="structure", name=name, label=label, values=values)


def value_features(samples: Sequence[Values]) -> Iterator[Feature]:
    logs = [np.log10(sample.values) for sample in samples]
    quantiles = np.array([np.percentile(each, _QUANTILES) for each in logs])
    for percent, values in zip(_QUANTILES, quantiles.T, strict=True):
        label = f"log₁₀ of percentile {percent}"
        yield Feature(kind="values", name=f"percentile_{percent}", label=label, values=values)
    spreads = np.array([each.std(ddof=1) if len(each) > 1 else np.nan for each in logs])
    yield Feature(kind="values", name="spread", label="spread of log₁₀ values", values=spreads)


def hump_feature(data: Sequence[Data]) -> Feature:
    values = np.array([_top_octave_excess(each) for each in data])
    return Feature(kind="paper", name="hump", label="hump (log₂ excess at the top)", values=values)


def _top_octave_excess(data: Data) -> float:
    """The count in the top octave, over that of a power law fitted below it, as a log.

    The paper's humpiness is this ratio at its peak, which one small network cannot resolve.
    """
    sample = tally(data)
    first = sample.values[np.searchsorted(np.cumsum(sample.counts), sample.size / 4)]
    largest = sample.values[-1]
    bins = LogBins.spanning(first, largest, per_octave=8, step=sample.step)
    counts = sample.counts_between(bins.edges)
    below = bins.lasts <= largest / 2
    if np.count_nonzero(counts[below]) < 3:
        return np.nan
    expected = fit_power_laws(bins, counts, below).expected[0]
    return float(np.log2((counts[~below].sum() + 0.5) / (expected[~below].sum() + 0.5)))


def sequence_features(recordings: Sequence[Recording]) -> Iterator[Feature]:
    """Each common act's and transition's share of a unit's steps. Acts are matched by name."""
    transitions = [_count_transitions(recording) for recording in recordings]
    acts: list[Counter[tuple[str, ...]]] = [Counter() for _ in recordings]
    for steps, ends in zip(transitions, acts, strict=True):
        for (before, after), count in steps.items():
            ends[(before,)] += count
            ends[(after,)] += count
    yield from _shares("act", acts, MOST_ACTS)
    yield from _shares("transition", transitions, MOST_TRANSITIONS)


def _count_transitions(recording: Recording) -> Counter[tuple[str, ...]]:
    network = recording.unit.data
    assert isinstance(network, Network)
    assert recording.steps is not None
    names = network.names or list(map(str, range(network.n_nodes)))
    keys, counts = np.unique(recording.steps @ np.array([len(names), 1]), return_counts=True)
    pairs = (divmod(key, len(names)) for key in keys.tolist())
    labels = ((names[before], names[after]) for before, after in pairs)
    return Counter(dict(zip(labels, counts.tolist(), strict=True)))


def _shares(kind: Kind, counts: list[Counter[tuple[str, ...]]], most: int) -> Iterator[Feature]:
    totals, pooled = np.array([each.total() for each in counts]), Counter[tuple[str, ...]]()
    for each, total in zip(counts, totals, strict=True):
        pooled.update({key: count / total for key, count in each.items()})
    for key, _ in pooled.most_common(most):
        values, name = np.array([each[key] for each in counts]) / totals, " → ".join(key)
        yield Feature(kind=kind, name=name, label=name, values=values)

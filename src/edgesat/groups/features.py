"""What is measured on each unit. Nothing here treats one group unlike another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from edgesat.groups.design import Design
from edgesat.groups.units import Unit
from edgesat.measure.log_bins import LogBins, fit_power_laws, tally
from edgesat.measure.statistics import STATISTICS
from edgesat.network import Data, FloatArray, IntArray, Network

Kind = Literal["paper", "mechanism", "structure", "values", "act", "transition"]
Size = Literal["nodes", "edges", "length"]

_MOST_ACTS, _MOST_TRANSITIONS = 100, 300
MOST_MISSING = 0.2
"""A measure that more of the units lack is not compared."""

_QUANTILES = (10, 25, 50, 75, 90)


@dataclass(frozen=True, eq=False)
class Feature:
    """A number for each unit, NaN where it has none.

    Where lengths are not recorded, it is compared at equal values of `sizes`. If there are
    `scores`, which allow for length, they are tested in place of the values.
    """

    kind: Kind
    name: str
    label: str
    values: FloatArray
    sizes: tuple[Size, ...] = ("nodes", "edges")
    scores: FloatArray | None = None


def sizes_of(units: Sequence[Unit]) -> dict[Size, FloatArray]:
    nodes, edges = np.array([(len(each.sample), each.edges) for each in units], float).T
    return {"nodes": nodes, "edges": edges} if units[0].edges else {}


def structure_features(units: Sequence[Unit], rows: FloatArray) -> Iterator[Feature]:
    """Name the columns of `measure`. The mean degree goes with p, which it determines."""
    for statistic, values in zip(STATISTICS, rows.T, strict=False):
        if statistic.name == "mean_degree":
            yield Feature("paper", statistic.name, statistic.label, values, sizes=("nodes",))
        else:
            yield Feature("structure", statistic.name, statistic.label, values)
    if units[0].length is not None:
        yield Feature("paper", "nodes", "number of nodes", sizes_of(units)["nodes"])


def value_features(units: Sequence[Unit]) -> Iterator[Feature]:
    logs = [np.log10(each.sample) for each in units]
    quantiles = np.array([np.percentile(each, _QUANTILES) for each in logs])
    for percent, values in zip(_QUANTILES, quantiles.T, strict=True):
        yield Feature("values", f"percentile_{percent}", f"log₁₀ of percentile {percent}", values)
    spreads = np.array([each.std(ddof=1) if len(each) > 1 else np.nan for each in logs])
    yield Feature("values", "spread", "spread of log₁₀ values", spreads)


def hump_feature(data: Sequence[Data]) -> Feature:
    values = np.array([_top_octave_excess(each) for each in data])
    return Feature("paper", "hump", "log₂ excess at the top (hump)", values)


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


def sequence_features(units: Sequence[Unit], design: Design | None = None) -> Iterator[Feature]:
    """Each common act's and transition's share of a unit's steps; with a `design`, scores too."""
    numbers, steps = dict[str, int](), []
    for each in units:
        assert isinstance(each.data, Network)
        names = each.data.names or map(str, range(each.data.n_nodes))
        own = np.array([numbers.setdefault(name, len(numbers)) for name in names])
        steps.append(own[each.steps])
    acts, ends, lengths = list(numbers), np.vstack(steps), np.array(list(map(len, steps)))
    pairs, codes = np.unique(ends @ [len(acts), 1], return_inverse=True)
    transitions = [f"{acts[pair // len(acts)]} → {acts[pair % len(acts)]}" for pair in pairs]
    at_ends = (_marked(ends[:, 0], len(acts)) + _marked(ends[:, 1], len(acts))) / 2
    yield from _shares("act", acts, at_ends, lengths, _MOST_ACTS, design)
    made = _marked(codes, len(pairs))
    yield from _shares("transition", transitions, made, lengths, _MOST_TRANSITIONS, design)


def _marked(columns: IntArray, width: int) -> Any:
    """A sparse matrix with a 1 in each row."""
    return sparse.eye_array(width, format="csr")[columns]


def _shares(
    kind: Kind, names: list[str], events: Any, lengths: IntArray, most: int, design: Design | None
) -> Iterator[Feature]:
    """`events` has a row for each step of each unit in turn, and a column for each name."""
    owners = _marked(np.repeat(np.arange(len(lengths)), lengths), len(lengths))
    pooled = np.repeat(1 / lengths, lengths) @ events
    common = np.argsort(-pooled, kind="stable")[: min(most, np.count_nonzero(pooled))]
    shares = (owners.T @ events[:, common]).toarray() / lengths[:, np.newaxis]
    excess = _excess(events[:, common], owners, lengths, design) if design else None
    for column, name in enumerate(names[each] for each in common):
        values = shares[:, column]
        scores = None if excess is None else values.mean() + excess[:, column]
        yield Feature(kind, name, name, values, scores=scores)


def _excess(events: Any, owners: Any, lengths: IntArray, design: Design) -> FloatArray:
    """What each unit did, less what all units that were still running did at the same step.

    As in Gehan's test of survival times, steps count by the share still running, and the end of a
    recording adds nothing. The scale makes a constant difference between groups come out as itself.
    """
    places = np.concatenate([np.arange(length) for length in lengths])
    running = lengths[:, np.newaxis] > np.arange(lengths.max())
    weights = running.mean(axis=0)
    done = (owners.T * weights[places]) @ events
    usual = running @ (_marked(places, len(weights)).T @ events) / len(lengths)
    by_group = np.array([running[own].mean(axis=0) for own in design.members.values()])
    compared = 1 / np.mean(1 / np.maximum(by_group, 1e-9), axis=0)
    return np.asarray((done.toarray() - usual) / (weights @ compared))

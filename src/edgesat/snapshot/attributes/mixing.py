"""Who links to whom: the links within each class of nodes, or at each distance."""

import numpy as np

from edgesat.mechanisms.attribute import Attribute
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.attributes.regression import Pairs
from edgesat.snapshot.attributes.result import Mixing
from edgesat.support.estimate import Estimate
from edgesat.support.text import number

MOST_CLASSES = 6


def classes_of(attribute: Attribute) -> tuple[IntArray, list[str]]:
    """The largest categories, or the quarters of a number. Other nodes get -1."""
    known, values = attribute.is_known, attribute.values[:, 0]
    if attribute.reading != "categories":
        bands, labels = _bands(values, values[known], 4)
        return np.where(known, bands, -1), labels
    sizes = np.bincount(values[known].astype(int))
    largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
    classes = np.where(np.isin(values, largest), np.searchsorted(largest, values), -1)
    return classes, [attribute.labels[code] for code in largest]


def _bands(values: FloatArray, among: FloatArray, count: int) -> tuple[IntArray, list[str]]:
    cuts = np.unique(np.quantile(among, np.arange(count) / count, method="lower"))
    labels = [f"from {number(cut, 4 if cut > 999 else 3)}" for cut in cuts]
    return np.searchsorted(cuts[1:], values, side="right"), labels


def mixing_of(attribute: Attribute, pairs: Pairs, chances: FloatArray) -> tuple[Mixing, ...]:
    """`chances` are each pair's, given the rest of the network. Pairs with a blank are left out."""
    known = attribute.is_known[pairs.ends].all(axis=1)
    ends, linked, weights = pairs.ends[known], pairs.linked[known], pairs.weights[known]
    if not linked.any():
        return ()
    if attribute.reading == "position":
        apart = np.linalg.norm(np.subtract(*attribute.values[ends.T]), axis=1)
        rows, labels = _bands(apart, apart[linked > 0], MOST_CLASSES)
    else:
        classes, labels = classes_of(attribute)
        one, other = classes[ends.T]
        rows = np.where((one == other) & (one >= 0), one, len(labels))
        labels = [*labels, "all other links"]
    links, chances = pairs.totals(pairs.linked), chances[known]
    by_degrees = weights * links[0, ends[:, 0]] * links[-1, ends[:, 1]]
    parts = linked, weights * chances, weights**2 * chances * (1 - chances), by_degrees
    observed, mean, variance, plain = (np.bincount(rows, each, len(labels)) for each in parts)
    low, high = np.maximum(mean + np.outer([-2, 2], np.sqrt(variance)), 0).round(1).tolist()
    return tuple(
        Mixing(
            label=label,
            observed=int(observed[at]),
            predicted=Estimate(estimate=round(float(mean[at]), 1), low=low[at], high=high[at]),
            by_degrees=round(float(plain[at] * linked.sum() / plain.sum()), 1),
        )
        for at, label in enumerate(labels)
    )

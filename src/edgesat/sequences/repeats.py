"""Observed repeats against the paper's F(k, t): a direct test of saturation.

A repeated contact is a lost step that was seen. Given one end i of a contact between existing
nodes, the paper's rule makes it a repeat with chance F_i, less the part for drawing i itself.
Each chance uses only the network so far, so repeats minus chances form a martingale.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from edgesat.network import EdgeArray, FloatArray, IntArray, Network, first_rows, pair_keys
from edgesat.support.estimate import LEVEL
from edgesat.support.jit import Array, kernel
from edgesat.support.seeds import derive_seed

Outcome = Literal["as_predicted", "more", "fewer", "other_pattern", "too_few"]

_MOST_BINS = 8
# The variance of a count of repeats at which it is close enough to normal.
_LEAST_VARIANCE = 5.0
# A new edge changes F for every neighbour of its ends. These many changes take about a second.
_MOST_UPDATES = 500_000_000
_Z = float(special.ndtri(1 - LEVEL / 2))


@dataclass(frozen=True)
class RepeatShare:
    """The share of repeats among some contacts, and the paper's prediction with its 95% range.

    `first`, `last` and `centre` are degrees, or positions in the list of contacts from 1.
    """

    first: int
    last: int
    centre: float
    contacts: int
    observed: float
    predicted: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class RepeatsTest:
    """How often contacts between existing nodes repeat an edge, against the paper's rule."""

    outcome: Outcome  # "other_pattern" is the predicted share in all, at other degrees or times.
    summary: str = ""
    # Of the shares in all, by degree and over time together. None for "too_few".
    p_value: float | None
    contacts: int
    examined: int  # The first contacts, which were replayed: all, but in huge networks.
    overall: RepeatShare
    by_degree: tuple[RepeatShare, ...]
    over_time: tuple[RepeatShare, ...]


def compare_repeats(network: Network, seed: int) -> RepeatsTest | None:
    """Test the repeats. None where the order is unknown, or no repeat was recorded."""
    contacts = network.contacts
    if contacts is None or len(contacts) == network.n_edges or network.two_mode:
        return None
    if network.sequences is None:
        # Files often put the smaller id first, which would give the partner away.
        turned = np.random.default_rng(derive_seed(seed, "ends")).random(len(contacts)) < 0.5
        contacts = np.where(turned[:, np.newaxis], contacts[:, ::-1], contacts)
    repeated, chances, degrees = replay_contacts(contacts, network.degrees)
    places = np.flatnonzero(degrees)
    if not len(places):
        return None
    outcomes = repeated[places], chances[places]
    (overall,), p_overall = _shares(places + 1, *outcomes, most=1)
    by_degree, p_degree = _shares(degrees[places], *outcomes, most=_MOST_BINS)
    over_time, p_time = _shares(places + 1, *outcomes, most=_MOST_BINS)
    p_value = min(1.0, 3 * min(p_overall, p_degree, p_time))
    outcome: Outcome = "as_predicted"
    if np.sum(chances * (1 - chances)) < _LEAST_VARIANCE:
        outcome = "too_few"
    elif p_value <= LEVEL and overall.low <= overall.observed <= overall.high:
        outcome = "other_pattern"
    elif p_value <= LEVEL:
        outcome = "more" if overall.observed > overall.high else "fewer"
    return RepeatsTest(
        outcome=outcome,
        p_value=None if outcome == "too_few" else p_value,
        contacts=len(contacts),
        examined=len(chances),
        overall=overall,
        by_degree=by_degree,
        over_time=over_time,
    )


def replay_contacts(
    contacts: EdgeArray, final_degrees: IntArray
) -> tuple[np.ndarray, FloatArray, IntArray]:
    """Give for each contact whether it is a repeat, the chance of that, and its first end's degree.

    The chance and the degree are 0 where a newcomer arrives, and in its opening run of contacts.
    """
    repeated = np.ones(len(contacts), bool)
    repeated[first_rows(pair_keys(contacts))] = False
    chances, degrees = np.zeros(len(contacts)), np.zeros(len(contacts), np.int64)
    done = _replay(contacts, repeated, np.append(0, np.cumsum(final_degrees)), chances, degrees)
    return repeated[:done], chances[:done], degrees[:done]


def _shares(
    values: IntArray, repeated: np.ndarray, chances: FloatArray, *, most: int
) -> tuple[tuple[RepeatShare, ...], float]:
    """Bin the contacts by `values`, with like numbers in each, and test all bins together."""
    distinct, index = np.unique(values, return_inverse=True)
    summed = None, repeated, chances, chances * (1 - chances), values
    sums = np.cumsum([np.append(0.0, np.bincount(index, weights)) for weights in summed], axis=1)
    counts, variances, cuts = sums[0], sums[3], [0]
    for cut in np.searchsorted(counts, counts[-1] * np.arange(1, most) / most):
        before, after = variances[cut] - variances[cuts[-1]], variances[-1] - variances[cut]
        if min(before, after) >= _LEAST_VARIANCE:
            cuts.append(int(cut))
    cuts.append(len(distinct))
    count, seen, expected, variance, total = np.diff(sums[:, cuts], axis=1)
    margin = _Z * np.sqrt(np.maximum(variance, 0))
    firsts, lasts = distinct[cuts[:-1]], distinct[np.subtract(cuts[1:], 1)]
    rates = np.clip(np.array([seen, expected, expected - margin, expected + margin]) / count, 0, 1)
    columns = firsts, lasts, total / count, count.astype(int), *rates
    shares = tuple(map(RepeatShare, *(column.tolist() for column in columns)))
    misfit = np.sum((seen - expected) ** 2 / np.maximum(variance, _LEAST_VARIANCE))
    return shares, float(special.chdtrc(len(count), misfit))


@kernel
def _replay(contacts: Array, repeated: Array, starts: Array, chances: Array, then: Array) -> int:
    """Keep each node's degree and the sum of its neighbours' degrees. Return the contacts done."""
    degrees, around, met = np.zeros_like(starts), np.zeros_like(starts), np.zeros_like(starts)
    neighbours = np.empty(starts[-1], np.int32)
    ends, updates, newest = 0, 0, -1
    for place in range(len(contacts)):
        i, j = contacts[place, 0], contacts[place, 1]
        if degrees[i] == 0 or degrees[j] == 0:
            newest = j if degrees[j] == 0 else i
        elif i != newest and j != newest:
            linked, others = around[i], ends - degrees[i]
            if newest >= 0:  # A contact with it would have counted in its opening run.
                linked -= degrees[newest] if met[i] == newest + 1 else 0
                others -= degrees[newest]
            chances[place], then[place], newest = linked / others, degrees[i], -1
        if repeated[place]:
            continue
        if newest >= 0:
            met[i + j - newest] = newest + 1
        for node, partner in ((i, j), (j, i)):
            for slot in range(starts[node], starts[node] + degrees[node]):
                around[neighbours[slot]] += 1
            neighbours[starts[node] + degrees[node]] = partner
            degrees[node] += 1
        around[i] += degrees[j]
        around[j] += degrees[i]
        ends += 2
        updates += degrees[i] + degrees[j]
        if updates > _MOST_UPDATES:
            return place + 1
    return len(contacts)

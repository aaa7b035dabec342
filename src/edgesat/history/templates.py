"""The templates from which a newcomer may have copied its partners.

Templates beside the same partners are merged into one of equal effect, and all that are
beside none into another. Nothing here depends on a rule, so it is done once for a history.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from edgesat.history.events import MOST_PARTNERS, Events
from edgesat.network import EdgeArray, FloatArray, IntArray
from edgesat.support.jit import lean_kernel
from edgesat.support.parallel import stop_if_abandoned

FORMS = ("copying", "copying_large", "copying_whole", "copying_own")
"""The template is any node, one with enough links, one duplicated whole, or a node's own links."""

LARGE_DEGREE = 400
_NEIGHBOURS_PER_CALL = 1 << 19
_MOST_EVENTS_PER_CALL = 1 << 20


def _priors() -> FloatArray:
    size, degree = np.ogrid[: MOST_PARTNERS + 1, : LARGE_DEGREE + 1]
    enough, lost = degree >= size, np.maximum(degree - size, 0)
    # A duplicate keeps each link with a chance that has the law Beta(4, 5).
    kept = special.comb(degree, size) * special.beta(size + 4, lost + 5) / special.beta(4, 5)
    return np.stack([np.ones(enough.shape), enough + 1e-6, kept + 1e-12]).astype(float)


PRIORS = _priors()
"""The weight of a template, by the first three forms, the newcomer's links and its own."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Surroundings:
    """What lay around the partners of each event. Sets of partners are held as bits.

    Attributes
    ----------
    degrees, linked, afresh : ndarray
        For each partner: its degree, the partners linked to it, and Σ 1/k over its neighbours.
    bounds : ndarray
        Where each event's templates begin.
    forms, beside, links, chances : ndarray
        For each template: its place in `FORMS`, its partners, its degree and its chance.
    """

    degrees: IntArray
    linked: IntArray
    afresh: FloatArray
    bounds: IntArray
    forms: IntArray
    beside: IntArray
    links: FloatArray
    chances: FloatArray


def survey(events: Events, sizes: IntArray) -> Surroundings:
    """Look around the events with a positive entry in `sizes`."""
    starts, neighbours = events.adjacency
    reach = np.diff(starts)[events.drawn] * np.repeat(sizes > 0, events.sizes)
    work = np.append(0, np.cumsum(reach))[events.drawn_bounds]
    nodes, counts = np.zeros((4, events.n_nodes), np.int64), np.zeros(LARGE_DEGREE + 2, np.int64)
    (degrees, linked), afresh = np.zeros((2, len(reach)), np.int64), np.zeros(len(reach))
    totals, parts, first = np.zeros((len(FORMS), len(events))), [], 0
    while first < len(events):
        stop_if_abandoned()
        end = int(np.searchsorted(work, work[first] + _NEIGHBOURS_PER_CALL, "right")) - 1
        end = min(max(end, first + 1), first + _MOST_EVENTS_PER_CALL)
        near = np.zeros((work[end] - work[first] + 1, 5), np.int64)
        found = _list_neighbours(
            first, end, sizes, events.edges, events.edge_bounds, events.drawn, events.drawn_bounds,
            events.nodes, starts, neighbours, PRIORS, nodes, counts,
            degrees, linked, afresh, totals, near,
        )  # fmt: skip
        event, beside, links, own_beside, own_links = near[:found].T
        priors = PRIORS[:, sizes[event], np.minimum(links, LARGE_DEGREE)] / totals[:3, event]
        parts += _merge(range(3), event, beside, links, priors)
        own = (own_links > 1) & (own_beside > 0)
        priors = 1 / totals[3:, event[own]]
        parts += _merge(range(3, 4), event[own], own_beside[own], own_links[own], priors)
        first = end

    at = np.flatnonzero(sizes)
    for form in range(len(FORMS)):
        near_ones = [part for part in parts if len(part) and part[0, 1] == form]
        listed = np.concatenate([np.zeros((0, 5)), *near_ones])
        rest = 1 - np.bincount(listed[:, 0].astype(int), listed[:, 4], len(events))[at]
        columns = at, form, 0, totals[form, at] > 0, np.maximum(rest, 0)
        parts.append(np.column_stack(np.broadcast_arrays(*columns)))
    table = np.concatenate(parts)
    event, forms, beside, links, chances = table[np.argsort(table[:, 0], kind="stable")].T.copy()
    return Surroundings(
        degrees=degrees,
        linked=linked,
        afresh=afresh,
        bounds=np.searchsorted(event, np.arange(len(events) + 1)),
        forms=forms.astype(np.int64),
        beside=beside.astype(np.int64),
        links=links,
        chances=chances,
    )


def _merge(
    forms: range, event: IntArray, beside: IntArray, links: IntArray, priors: FloatArray
) -> list[FloatArray]:
    """Keep the chance to copy one partner, Σ prior/k, and to copy two, Σ prior/k(k − 1)."""
    can_run_out = links == np.bitwise_count(beside)
    keys = ((event - event[:1].sum()) << MOST_PARTNERS | beside) << 1 | can_run_out
    _, one, group = np.unique(keys, return_index=True, return_inverse=True)
    merged = []
    for form, prior in zip(forms, priors, strict=True):
        once = np.bincount(group, prior / links)
        twice = np.bincount(group, prior / (links * np.maximum(links - 1, 1)))
        degree = np.where(can_run_out[one], links[one], 1 + once / twice)
        columns = event[one], form, beside[one], degree, once * degree
        merged.append(np.column_stack(np.broadcast_arrays(*columns)))
    return merged


@lean_kernel
def _list_neighbours(
    first: int, end: int, sizes: IntArray, edges: EdgeArray, edge_bounds: IntArray,
    drawn: IntArray, drawn_bounds: IntArray, present: IntArray,
    starts: IntArray, neighbours: IntArray, priors: FloatArray, nodes: IntArray, counts: IntArray,
    degrees: IntArray, linked: IntArray, afresh: FloatArray, totals: FloatArray, near: IntArray,
) -> int:  # fmt: skip
    """List the partners' neighbours in `near`, and return how many there are.

    `counts` holds the number of nodes by degree, and last the number with several own links.
    """
    degree, own, beside, place, found = nodes[0], nodes[1], nodes[2], nodes[3], 0
    for event in range(first, end):
        base, size, listed = drawn_bounds[event], sizes[event], found
        for member in range(size):
            partner = drawn[base + member]
            for slot in range(starts[partner], starts[partner] + degree[partner]):
                node = neighbours[slot]
                if beside[node] == 0:
                    near[found, 0], place[node] = node, found
                    found += 1
                beside[node] |= 1 << member
                afresh[base + member] += 1 / degree[node]
                for chosen in range(starts[node], starts[node] + own[node]):
                    near[place[node], 3] |= (neighbours[chosen] == partner) << member
        for slot in range(base, base + size):
            degrees[slot], linked[slot] = degree[drawn[slot]], beside[drawn[slot]]
        for row in range(listed, found):
            node = near[row, 0]
            near[row, 0], near[row, 1] = event, beside[node]
            near[row, 2], near[row, 4], beside[node] = degree[node], own[node], 0
        for links in range(1, (LARGE_DEGREE + 1) * (size > 0)):
            for form in range(3):
                totals[form, event] += counts[links] * priors[form, size, links]
        totals[3, event] = counts[-1]

        for edge in range(edge_bounds[event], edge_bounds[event + 1]):
            for side in range(2):
                node = edges[edge, side]
                counts[min(degree[node], LARGE_DEGREE)] -= 1
                degree[node] += 1
                counts[min(degree[node], LARGE_DEGREE)] += 1
                if node >= present[event]:
                    own[node] += 1
                    counts[-1] += own[node] == 2
    return found

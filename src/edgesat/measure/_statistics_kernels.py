"""The kernels behind `statistics`. They fill a row in the order of `STATISTICS`.

Linked nodes are renumbered by rising degree, so that a pass over each node's earlier
neighbours finds all triangles and 4-cycles in O(edges × arboricity) (Chiba and Nishizeki).
Indices are unsigned, which spares Numba's test for negative ones.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edgesat.measure._profile_kernels import WIDTH, profile_nodes
from edgesat.support.jit import Array, count_bits, kernel, part

BANDS = (0.0, 0.1, 0.3, 0.55, 0.75, 0.9, 0.97, 1.0)
"""Quantiles of degree, between which the mean log degree is taken."""

DEGREE_COUNT = len(BANDS) + 3
SOURCES = 64
WALK_STEPS = 10
_LANES = 8
# Once a search has one node in so many at its front, asking every node beats spreading from those.
_WIDE = 8
_INDEX = np.uint32
_BANDS = np.array(BANDS)
_SIGNS = (2 * (np.arange(256)[:, np.newaxis] >> np.arange(_LANES) & 1) - 1).astype(np.float32)


def _mix_rows(
    context: Any, target: Any, source: Any, row: Any, others: Any, own: Any, share: Any
) -> Any:
    """``target[row] = own * source[row] + share * source[others].sum(axis=0)``.

    A row of `_LANES` numbers is one vector, and the sum stays in a register.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), _LANES)
        written, read, listed = (
            context.make_array(signature.args[at])(context, builder, arguments[at])
            for at in (0, 1, 3)
        )

        def address(array: Any, index: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [index])

        def scaled(values: Any, factor: Any) -> Any:
            factors = ir.Constant(vector, None)
            for lane in range(_LANES):
                factors = builder.insert_element(factors, factor, cgutils.int32_t(lane))
            return builder.fmul(values, factors)

        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, listed.nitems) as loop:
            other = builder.load(builder.gep(listed.data, [loop.index]))
            values = builder.load(address(read, builder.zext(other, cgutils.intp_t)), align=4)
            builder.store(builder.fadd(builder.load(total), values), total)
        kept = scaled(builder.load(address(read, arguments[2]), align=4), arguments[4])
        mixed = builder.fadd(kept, scaled(builder.load(total), arguments[5]))
        builder.store(mixed, address(written, arguments[2]), align=4)
        return context.get_dummy_value()

    return types.void(target, source, types.intp, others, types.float32, types.float32), generate


mix_rows = intrinsic(_mix_rows)


@part
def _log_integral(x: float) -> float:
    return x * math.log(x) - x


@part
def _summarise_degrees(tally: Array, out: Array) -> None:
    """Ties are spread evenly over k ± 1/2, so that a band moves smoothly with a model."""
    n = ends = squares = largest = 0
    for k in range(1, len(tally)):
        n, ends, squares = n + tally[k], ends + tally[k] * k, squares + tally[k] * k * k
        largest = k if tally[k] else largest
    out[0], out[1], out[3] = ends / n, largest, tally[1] / n
    out[2] = math.sqrt(max(squares / n - (ends / n) ** 2, 0.0))
    k, below = 1, 0
    for band in range(len(_BANDS) - 1):
        at, stop, total = _BANDS[band] * n, _BANDS[band + 1] * n, 0.0
        while at < stop:
            while below + tally[k] <= at:
                below, k = below + tally[k], k + 1
            to, count = min(stop, float(below + tally[k])), tally[k]
            first, last = k - 0.5 + (at - below) / count, k - 0.5 + (to - below) / count
            at, total = to, total + count * (_log_integral(last) - _log_integral(first))
        out[4 + band] = math.exp(total / (n * (_BANDS[band + 1] - _BANDS[band])))


@kernel
def measure_degrees(degrees: Array, out: Array) -> None:
    """Fill the first `DEGREE_COUNT` entries, for the degrees of one network."""
    tally = np.zeros(len(degrees) + 1, np.int64)
    for k in degrees:
        tally[_INDEX(k)] += 1
    _summarise_degrees(tally, out)


@part
def _count_cycles(
    start: Array, filled: Array, adjacent: Array, closed: Array, counts: Array, triangles: Array
) -> tuple[int, int]:
    """Complete the adjacency lists; return the 4-cycles, and the edges in no triangle.

    On entry each list holds the earlier neighbours. `counts` carry the top node in their
    high half, so that they never need clearing.
    """
    n, squares = len(triangles), 0
    for top in range(n):
        base, own, stop = (top + 1) << 32, 0, filled[top]
        for position in range(start[top], stop):
            counts[n + adjacent[position]] = base
        for position in range(start[top], stop):
            middle = adjacent[position]
            for place in range(start[middle], filled[middle]):
                far = adjacent[place]
                count = max(counts[far], base)
                squares += count - base
                counts[far] = count + 1
                closed[place] |= counts[n + far] == base
        for position in range(start[top], stop):
            middle = adjacent[position]
            shared = max(counts[middle], base) - base
            own += shared
            triangles[middle] += shared
            closed[position] |= shared > 0
            adjacent[filled[middle]] = top
            filled[middle] += 1
        triangles[top] += own // 2
    unclosed = 0
    for node in range(n):
        for position in range(start[node], start[node + 1]):
            unclosed += (adjacent[position] < node) & (closed[position] == 0)
    return squares, unclosed


@part
def _mark_hubs(k: Array, hubs: int, hub: Array) -> float:
    """Weigh the `hubs` highest degrees 1, sharing the last places among ties; sum over pairs."""
    n, above, tied = len(k), 0, 0
    for node in range(n):
        above, tied = above + (k[node] > k[n - hubs]), tied + (k[node] == k[n - hubs])
    share = (hubs - above) / tied
    for node in range(n - above - tied, n):
        hub[node] = 1 if node >= n - above else share
    return (hubs * hubs - above - tied * share * share) / 2


@part
def _clustering(k: Array, triangles: Array, hub: Array, hubs: int, out: Array) -> None:
    n, corners, wedges, local, of_hubs, in_cliques = len(k), 0, 0, 0.0, 0.0, 0
    for node in range(n):
        pairs = k[node] * (k[node] - 1) // 2
        share = triangles[node] / max(pairs, 1)
        corners, wedges, local = corners + triangles[node], wedges + pairs, local + share
        of_hubs += share * hub[node]
        in_cliques += share == 1
    out[0], out[1] = corners / max(wedges, 1), local / n
    out[2], out[3] = of_hubs / hubs, in_cliques / n


@part
def _mixing(k: Array, logs: Array, high: Array, low: Array, hub: Array, out: Array) -> float:
    """Assortativities, and the hubs' links and F, summed. Returns the paths of three edges."""
    n, ends = len(k), 2.0 * len(high)
    mean = mean_log = variance = variance_log = covariance = covariance_log = paths = 0.0
    for node in range(n):
        logs[node] = logs[node - 1] if node and k[node] == k[node - 1] else math.log(k[node])
        mean, mean_log = mean + k[node] * k[node], mean_log + k[node] * logs[node]
    mean, mean_log = mean / ends, mean_log / ends
    rich = around_hubs = 0.0
    for node in range(n):
        logs[node] -= mean_log
        variance += k[node] * (k[node] - mean) ** 2
        variance_log += k[node] * logs[node] * logs[node]
        around_hubs += k[node] * hub[node]
    for edge in range(len(high)):
        one, other = high[edge], low[edge]
        covariance += (k[one] - mean) * (k[other] - mean)
        covariance_log += logs[one] * logs[other]
        paths += (k[one] - 1) * (k[other] - 1)
        rich += hub[one] * hub[other]
        around_hubs += k[other] * hub[one] + k[one] * hub[other]
    varies = k[0] < k[n - 1]
    out[0] = 2 * covariance / variance if varies else math.nan
    out[1] = 2 * covariance_log / variance_log if varies else math.nan
    out[2], out[3] = rich, around_hubs / ends
    return paths


@part
def _cores(k: Array, start: Array, adjacent: Array, left: Array, queue: Array, out: Array) -> int:
    """Peel level by level, and return the size of the last. A node is queued as it falls to one."""
    n, head, tail, level, total = len(k), 0, 0, k[0] - 1, 0
    for node in range(n):
        left[node] = k[node]
    first = innermost = 0
    while tail < n:
        level, innermost = level + 1, n - tail
        while k[first] < level:
            first += 1
        for node in range(first, n):
            queue[tail] = node
            tail += left[node] == level
        while head < tail:
            node, head, total = queue[head], head + 1, total + level
            for position in range(start[node], start[node + 1]):
                other = adjacent[position]
                left[other] -= 1
                queue[np.uint64(tail)] = other
                tail += left[other] == level
    out[0], out[1] = level, total / n
    return innermost


@part
def _components(start: Array, adjacent: Array, label: Array, queue: Array, out: Array) -> int:
    """Label each node by its component, from 1, and return the largest one's label."""
    n, count, giant, most = len(label), 0, 0, 0
    for root in range(n):
        if label[root]:
            continue
        count, head, tail = count + 1, 0, 1
        queue[0], label[root] = root, count
        while head < tail:
            node, head = queue[head], head + 1
            for position in range(start[node], start[node + 1]):
                other = adjacent[position]
                queue[np.uint64(tail)] = other
                tail += label[other] == 0
                label[other] = count
        if tail > most:
            giant, most = count, tail
    out[0], out[1] = most / n, count
    return giant


@part
def _distances(start: Array, adjacent: Array, words: Array, queue: Array, out: Array) -> None:
    """Search from `SOURCES` nodes at once, a bit for each, evenly spaced in rank of degree."""
    n = len(start) - 1
    seen, fresh, offered = words[0], words[1], words[2]
    sources = active = min(SOURCES, n)
    for source in range(sources):
        node = (2 * source + 1) * n // (2 * sources)
        queue[source] = node
        seen[node] = fresh[node] = np.uint64(1) << np.uint64(source)
    distance = pairs = total = squares = 0
    while active:
        distance, touched = distance + 1, n
        if _WIDE * active > n:
            for node in range(n):
                news = np.uint64(0)
                for position in range(start[node], start[node + 1]):
                    news |= seen[adjacent[position]]
                queue[n + node], offered[node] = node, news
            touched, active = 2 * n, 0
        for place in range(active):
            node = queue[place]
            news = fresh[node]
            for position in range(start[node], start[node + 1]):
                other = adjacent[position]
                queue[np.uint64(touched)] = other
                touched += offered[other] == 0
                offered[other] |= news
        active = reached = 0
        for place in range(n, touched):
            node = queue[place]
            news = offered[node] & ~seen[node]
            fresh[node], offered[node], queue[np.uint64(active)] = news, 0, node
            seen[node] |= news
            active, reached = active + (news != 0), reached + count_bits(news)
        pairs, total = pairs + reached, total + reached * distance
        squares += reached * distance * distance
    out[0] = total / pairs
    out[1] = math.sqrt(max(squares / pairs - out[0] * out[0], 0.0))


@part
def _persistence(start: Array, adjacent: Array, label: Array, giant: int, rows: Array) -> float:
    """Smooth fixed patterns of signs over the giant component; how alike are neighbours then?

    The result is a Rayleigh quotient of the random walk's matrix, which rises towards its
    second eigenvalue: it is near 1 where groups or distance slow the walk.
    """
    n, values, sums, means, ends = len(label), rows[0], rows[1], rows[2, 0], 0
    for node in range(n):
        word = np.uint64(node + 1) * np.uint64(0x9E3779B97F4A7C15)
        word = (word ^ (word >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        k, signs = np.float32(start[node + 1] - start[node]), _SIGNS[word >> np.uint64(56)]
        size = np.float32(label[node] == giant) / np.sqrt(k)
        ends += (start[node + 1] - start[node]) * (label[node] == giant)
        for lane in range(_LANES):
            values[node, lane] = size * signs[lane]
            means[lane] += k * size * signs[lane]
    for node in range(n):
        share = np.float32((label[node] == giant) / ends)
        for lane in range(_LANES):
            values[node, lane] -= share * means[lane]
    for step in range(WALK_STEPS + 1):
        for node in range(n):
            others = adjacent[start[node] : start[node + 1]]
            # A third of each value stays put, so that patterns that only alternate die out.
            own, share = np.float32(1 / 3), np.float32(2 / 3) / np.float32(len(others))
            if step == WALK_STEPS:
                own, share = np.float32(0), np.float32(1)
            mix_rows(sums, values, node, others, own, share)
        if step < WALK_STEPS:
            values, sums = sums, values
    alike = norm = 0.0
    for node in range(n):
        product = square = np.float32(0)
        for lane in range(_LANES):
            product += sums[node, lane] * values[node, lane]
            square += values[node, lane] * values[node, lane]
        alike, norm = alike + float(product), norm + float(square) * (start[node + 1] - start[node])
    # Below this, as in a star or a clique, only rounding is left.
    return alike / norm if norm > 1e-8 else 0.0


@kernel
def measure_networks(ends: Array, bounds: Array, degrees: Array, out: Array) -> None:
    """Measure each network, whose edge ends lie between two `bounds`, into a row of both arrays.

    If `out` has room for the statistics of degrees only, structure is not measured. With
    room beyond all statistics, the size of the innermost core follows, and then the profile.
    """
    for row in range(len(out)):
        first, edges = bounds[row], (bounds[row + 1] - bounds[row]) // 2
        size, degree, found = degrees.shape[1], degrees[row], out[row]
        tally = np.zeros(size + 1, np.int64)
        for position in range(first, first + 2 * edges):
            degree[_INDEX(ends[position])] += 1
        for node in range(size):
            tally[_INDEX(degree[node])] += 1
        if edges:
            _summarise_degrees(tally, found)
        if not edges or len(found) == DEGREE_COUNT:
            continue

        n, tally[0] = 0, 0
        for value in range(1, size):
            n, tally[value] = n + tally[value], n
        rank, k = np.zeros(size, _INDEX), np.zeros(n, np.int64)
        for node in range(size):
            if degree[node]:
                rank[node] = tally[degree[node]]
                k[rank[node]] = degree[node]
                tally[degree[node]] += 1
        start, filled = np.zeros(n + 1, _INDEX), np.zeros(n, _INDEX)
        for node in range(n):
            filled[node], start[node + 1] = start[node], start[node] + k[node]
        high, low = np.zeros(edges, _INDEX), np.zeros(edges, _INDEX)
        adjacent, closed = np.zeros(2 * edges, _INDEX), np.zeros(2 * edges, np.uint8)
        for edge in range(edges):
            one = rank[_INDEX(ends[np.uint64(first + 2 * edge)])]
            other = rank[_INDEX(ends[np.uint64(first + 2 * edge + 1)])]
            high[edge], low[edge] = max(one, other), min(one, other)
            adjacent[filled[high[edge]]] = low[edge]
            filled[high[edge]] += 1

        hubs, at = max(math.ceil(math.sqrt(n)), 2), DEGREE_COUNT
        counts, triangles = np.zeros(2 * n, np.int64), np.zeros(n, np.int64)
        squares, unclosed = _count_cycles(start, filled, adjacent, closed, counts, triangles)
        hub = np.zeros(n, np.float64)
        hub_pairs = _mark_hubs(k, hubs, hub)
        _clustering(k, triangles, hub, hubs, found[at:])
        paths = _mixing(k, np.zeros(n, np.float64), high, low, hub, found[at + 6 :])
        found[at + 8], found[at + 9] = found[at + 8] / hub_pairs, found[at + 9] / hubs
        for node in range(n):
            paths -= triangles[node]
        found[at + 4], found[at + 5] = unclosed / edges, 4 * squares / max(paths, 1.0)
        queue, label = np.zeros(2 * n + 1, _INDEX), np.zeros(n, _INDEX)
        innermost = _cores(k, start, adjacent, counts, queue, found[at + 10 :])
        if len(found) > at + 17:
            found[at + 17] = innermost
        giant = _components(start, adjacent, label, queue, found[at + 12 :])
        _distances(start, adjacent, np.zeros((3, n), np.uint64), queue, found[at + 14 :])
        rows = np.zeros((3, n, _LANES), np.float32)
        found[at + 16] = _persistence(start, adjacent, label, giant, rows)
        if len(found) > WIDTH:
            shared, space = np.zeros(n, np.int64), np.zeros(WIDTH, np.float64)
            profile_nodes(k, start, adjacent, shared, queue, space, found[at + 18 :])

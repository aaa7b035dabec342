"""The growing graph that every mechanism works on: its links, neighbours and weights.

Weights sit in the leaves of a tree of sums. Each sum is recomputed from its four
children, never adjusted, so that it cannot drift however widely the weights differ.
The `root` is the lowest sum that covers all nodes present.
"""

from typing import Any, NamedTuple

import numpy as np

from edgesat.engine._primitives import ONE, TWO, draw_uniform, find_slot, link, pair_key
from edgesat.support.jit import Array, Word, count_bits, part

# fmt: off
RULE = (
    "edges", "preference", "fitness", "fitness_skew", "ageing", "inside", "pace", "closure",
    "copying", "locality", "reach", "dimensions", "group_spread", "teams", "team_size",
    "team_spread", "m_spread", "densification", "founding", "static", "evenness", "turns",
    "inheritance",
)
_COUNTERS = (
    "nodes", "made", "owed", "reserved", "inside_goal", "inside_due", "last_arrival", "isolated",
    "next_isolated", "pool_used", "powers_known", "touched", "anchor", "template", "steps", "lost",
    "work", "root",
    "choices", "by_inside", "by_closure", "by_copying", "by_locality", "by_teams",
)
RUN = np.dtype([
    *((name, np.float64) for name in RULE),
    *((name, np.int64) for name in _COUNTERS),
    ("stream", np.uint64),
])
NODE = np.dtype([
    ("pull", np.float64),  # The part of its weight that never changes.
    ("x", np.float64), ("y", np.float64), ("span", np.float64), ("stretch", np.float64),
    ("wish", np.float64),  # Of an arrival: its claim on the edges that are left to share out.
    ("list", np.int64),  # Where its neighbours start in the pool.
    ("degree", np.int32), ("misses", np.int32),
    ("blocked", np.int32),  # The nodes that there were when it last found none free nearby.
    ("joins", np.int32),  # Of an arrival, at its first node: the newcomers in it.
    ("brings", np.int32), ("is_team", np.bool_), ("founds", np.bool_),
], align=True)
# fmt: on

NOBODY = -1
_FIRST_LIST = 4
_THREE, _SIX, _LOW_BITS = np.uint64(3), np.uint64(6), np.uint64(63)


class Graph(NamedTuple):
    """One run's rule and counters, and the arrays that it grows in."""

    run: Any
    ends: Array
    side: int  # The bits in a row of the matrix of links, in whole words; 0 for a table.
    node: Array
    tree: Array
    powers: Array
    links: Array
    pool: Array
    touched: Array  # The nodes whose weights must be renewed after this event.
    members: Array
    slots: Array  # The nodes in order of their hidden position.
    cells: Array
    places: Array  # On a square, the position in each slot.
    offers: Array


def workspace(n: int, edges: int, links: Array, *, lists: bool) -> tuple[Array, ...]:
    """The arrays of a `Graph`, from `node` on. Without `lists`, neighbours are not kept."""
    return (
        np.zeros(n, NODE),
        np.zeros(2 * 4 ** (((n - 1).bit_length() + 1) // 2)),  # The children of i start at 4i.
        np.zeros(n + 1),
        links,
        np.empty(8 * edges + _FIRST_LIST * n if lists else 0, np.uint32),
        *(np.empty(2 * n + 8, kind) for kind in (np.int64, np.int64, np.uint32, np.uint32)),
        np.empty((n, 2)),
        np.empty(n + 1),
    )


@part
def uniform(g: Graph) -> float:
    g.run.stream, fraction = draw_uniform(g.run.stream)
    return fraction


@part
def happens(g: Graph, chance: float) -> bool:
    return chance > 0 and uniform(g) < chance


@part
def below(g: Graph, bound: int) -> int:
    return int(uniform(g) * bound)


@part
def entry(g: Graph, node: int) -> Any:
    return g.node[np.uint64(node)]


@part
def weight(g: Graph, node: int) -> Any:
    return g.tree[np.uint64(len(g.tree) // 2 + node)]


@part
def total_weight(g: Graph) -> Any:
    return g.tree[np.uint64(g.run.root)]


@part
def admit(g: Graph, nodes: int) -> None:
    """Count so many nodes as present, and raise the root until it covers them."""
    g.run.nodes = nodes
    while nodes * g.run.root > len(g.tree) // 2:
        g.tree[np.uint64(g.run.root // 4)] = total_weight(g)
        g.run.root //= 4


@part
def set_weight(g: Graph, node: int, value: float) -> None:
    at, root, tree = np.uint64(len(g.tree) // 2 + node), np.uint64(g.run.root), g.tree
    while at > root:
        tree[at] = value
        value += tree[at ^ ONE] + (tree[at ^ TWO] + tree[at ^ _THREE])
        at >>= TWO
    tree[at] = value


@part
def draw_weighted(g: Graph) -> int:
    """Draw a node in proportion to its weight. Some node must have weight."""
    leaves, tree = np.uint64(len(g.tree) // 2), g.tree
    while True:
        rest, at = uniform(g) * total_weight(g), np.uint64(g.run.root)
        while at < leaves:
            at <<= TWO
            one = tree[at]
            two = one + tree[at + ONE]
            three = two + tree[at + TWO]
            at += np.uint64(rest >= one) + np.uint64(rest >= two) + np.uint64(rest >= three)
            rest -= max(one * (rest >= one), max(two * (rest >= two), three * (rest >= three)))
        if tree[at] > 0:  # Rounding can end on an empty leaf.
            return int(np.int64(at - leaves))


@part
def touch(g: Graph, node: int) -> None:
    g.touched[np.uint64(g.run.touched)] = node
    g.run.touched += 1


@part
def is_free(g: Graph, one: int, other: int) -> bool:
    """A bit matrix holds each link both ways, so that one chooser's lookups stay in one row."""
    if g.side:
        bit = np.uint64(one) * np.uint64(g.side) + np.uint64(other)
        return (one != other) & bool((g.links[bit >> _SIX] >> (bit & _LOW_BITS)) & ONE == 0)
    return (one != other) & bool(g.links[find_slot(g.links, pair_key(one, other))] == 0)


@part
def neighbour(g: Graph, node: int, index: int) -> int:
    return int(np.int64(g.pool[np.uint64(entry(g, node).list + index)]))


@part
def any_neighbour(g: Graph, node: int) -> int:
    return neighbour(g, node, below(g, entry(g, node).degree))


@part
def _free_bits(g: Graph, of: int, chooser: int, word: int) -> Word:
    words = g.side // 64
    itself = np.uint64(word == chooser // 64) << np.uint64(chooser % 64)
    taken = g.links[np.uint64(chooser * words + word)] | itself
    return g.links[np.uint64(of * words + word)] & ~taken


@part
def _free_in_row(g: Graph, of: int, chooser: int) -> int:
    """`free_neighbour` for a hub, by comparing two rows of the matrix, 64 nodes at a time."""
    count = 0
    for word in range(g.side // 64):
        count += count_bits(_free_bits(g, of, chooser, word))
    passed = below(g, count) if count else 0
    for word in range(g.side // 64 if count else 0):
        bits = _free_bits(g, of, chooser, word)
        if passed < count_bits(bits):
            for _ in range(passed):
                bits &= bits - ONE
            return int(64 * word + count_bits(~bits & (bits - ONE)))
        passed -= count_bits(bits)
    return NOBODY


@part
def _in_order(g: Graph, count: int, place: int) -> int:
    """The offer at this place by node number, so that a table gives what a matrix would."""
    low, high = 0, len(g.node)
    while high - low > 1:
        middle, lower = (low + high) // 2, 0
        for index in range(count):
            lower += g.offers[np.uint64(index)] < middle
        low, high = (middle, high) if lower <= place else (low, middle)
    return low


@part
def free_neighbour(g: Graph, of: int, chooser: int) -> int:
    """Draw uniformly among the neighbours of a node that `chooser` could link to."""
    degree, count, words = entry(g, of).degree, 0, (len(g.node) + 63) // 64
    for _ in range(min(degree, 2 + min(words, degree) // 8)):
        other = any_neighbour(g, of)
        if is_free(g, chooser, other):
            return other
    if g.side and degree > words:
        return _free_in_row(g, of, chooser)
    for index in range(degree):
        g.offers[np.uint64(count)] = other = neighbour(g, of, index)
        count += is_free(g, chooser, other)
    if count == 0:
        return NOBODY
    place = below(g, count)
    return _in_order(g, count, place) if degree > words else int(g.offers[place])


@part
def add_edge(g: Graph, one: int, other: int) -> None:
    """Link two nodes, unless they are linked."""
    if not link(g.links, g.side, one, other):
        return
    if g.side:
        bit = np.uint64(max(one, other)) * np.uint64(g.side) + np.uint64(min(one, other))
        g.links[bit >> _SIX] |= ONE << (bit & _LOW_BITS)
    for end in range(2):
        node, degree = entry(g, one), entry(g, one).degree
        if len(g.pool):
            # A list moves to twice the room whenever its length reaches a power of two.
            if degree == 0 or (degree >= _FIRST_LIST and degree & (degree - 1) == 0):
                for index in range(degree):
                    g.pool[np.uint64(g.run.pool_used + index)] = neighbour(g, one, index)
                node.list = g.run.pool_used
                g.run.pool_used += max(2 * degree, _FIRST_LIST)
            g.pool[np.uint64(node.list + degree)] = other
        g.ends[np.uint64(2 * g.run.made + end)] = one
        g.run.isolated -= degree == 0
        node.degree, one, other = degree + 1, other, one
    g.run.made += 1

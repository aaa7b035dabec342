"""Networks with planted attribute effects, from generators that share no code with edgesat.

Each takes a matrix of log factors on pairs, and gives about three edges for each node.
"""

import numpy as np
from scipy.optimize import brentq

import edgesat as es

N, PER_NODE = 200, 3


def _independent(weights, rng):
    upper = np.triu_indices(len(weights), 1)
    rates = weights[upper] / weights[upper].sum()
    level = brentq(lambda c: -np.expm1(-c * rates).sum() - PER_NODE * len(weights), 1, 1e9)
    return np.column_stack(upper)[rng.random(len(rates)) < -np.expm1(-level * rates)]


def uniform(logs, rng):
    return _independent(np.exp(logs), rng)


def hubs(logs, rng):
    """Chung and Lu's graph, with Pareto weights of exponent 2.5."""
    weights = rng.pareto(1.5, len(logs)) + 1
    return _independent(np.outer(weights, weights) * np.exp(logs), rng)


def blocks(logs, rng):
    """Six hidden blocks, which hold three links in four."""
    block, weights = rng.integers(6, size=len(logs)), rng.lognormal(0, 0.5, len(logs))
    within = 1 + 14 * (block[:, None] == block)
    return _independent(within * np.outer(weights, weights) * np.exp(logs), rng)


def space(logs, rng):
    """Links fall off exponentially with distance on a hidden square."""
    places = rng.random((len(logs), 2))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    return _independent(np.exp(logs - apart / 0.06), rng)


def _grown(logs, rng, closure):
    order, near = rng.permutation(len(logs)), np.zeros(logs.shape, bool)
    edges = [(a, b) for at, a in enumerate(order[: PER_NODE + 1]) for b in order[:at]]
    for a, b in edges:
        near[a, b] = near[b, a] = True
    for new in order[PER_NODE + 1 :]:
        degrees, anchor = near.sum(axis=1), None
        for _ in range(PER_NODE):
            free = ~near[new] & (np.arange(len(logs)) != new)
            closes = anchor is not None and rng.random() < closure and (near[anchor] & free).any()
            weights = (near[anchor] if closes else degrees) * free * np.exp(logs[new])
            other = rng.choice(len(logs), p=weights / weights.sum())
            near[new, other] = near[other, new] = True
            edges.append((new, other))
            anchor = anchor if closes else other
    return np.array(edges)


def barabasi_albert(logs, rng):
    return _grown(logs, rng, 0)


def holme_kim(logs, rng):
    """The factor weighs each choice, whether or not it closes a triangle."""
    return _grown(logs, rng, 0.6)


def friends(logs, rng):
    """Any node meets a friend's friend or anyone, and the two link with a chance by the factor."""
    n, edges, chances = len(logs), [], np.exp(logs - logs.max())
    near = [[] for _ in range(n)]
    while len(edges) < PER_NODE * n:
        a, closes, through, to, luck = rng.random(5).tolist()
        a, b = int(a * n), int(to * n)
        if closes < 0.6 and near[a]:
            others = near[near[a][int(through * len(near[a]))]]
            b = others[int(to * len(others))]
        if a != b and b not in near[a] and luck < chances[a, b]:
            near[a].append(b)
            near[b].append(a)
            edges.append((a, b))
    return np.array(edges)


def in_turn(logs, rng):
    """Fellows's LOLOG: each pair has one turn, and a partner shared by then gives 12-fold odds."""
    pairs = rng.permutation(np.column_stack(np.triu_indices(len(logs), 1)))
    own = logs[pairs[:, 0], pairs[:, 1]]
    odds = (
        rng.logistic(size=len(pairs)) + own + np.log(0.6 * PER_NODE * len(logs) / np.exp(own).sum())
    )
    near, edges = [set() for _ in logs], []
    for (a, b), log in zip(pairs[odds > -2.5].tolist(), odds[odds > -2.5], strict=True):
        if log > 0 or near[a] & near[b]:
            near[a].add(b)
            near[b].add(a)
            edges.append((a, b))
    return np.array(edges)


def thinned(logs, rng):
    """The nearest pairs on a hidden square, each kept with a chance in proportion to its factor."""
    places, pairs = rng.random((len(logs), 2)), np.column_stack(np.triu_indices(len(logs), 1))
    own = logs[pairs[:, 0], pairs[:, 1]]
    kept = pairs[rng.random(len(pairs)) < np.exp(own - own.max())]
    apart = np.linalg.norm(places[kept[:, 0]] - places[kept[:, 1]], axis=1)
    return kept[np.argsort(apart)[: PER_NODE * len(logs)]]


GENERATORS = [uniform, hubs, blocks, space, barabasi_albert, holme_kim, friends, in_turn, thinned]


def planted(generator, seed, *, homophily=0.0, sociality=0.0, minority=0.5, numeric=False, n=N):
    """A network whose nodes have the attribute `x`."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n) if numeric else 1.0 * (rng.random(n) < minority)
    x = x / x.std() if numeric else x
    alike = -np.abs(x[:, None] - x) if numeric else x[:, None] == x
    edges = generator(homophily * alike + sociality * (x[:, None] + x), rng)
    return es.Network(n_nodes=n, edges=edges, attributes={"x": x})


def in_classes(generator, seed, factor, count=6, n=N):
    """A network whose nodes prefer their own of several classes `x`."""
    rng = np.random.default_rng(seed)
    x = rng.integers(count, size=n)
    edges = generator(np.log(factor) * (x[:, None] == x), rng)
    return es.Network(n_nodes=n, edges=edges, attributes={"x": x})


def placed(generator, seed, exponent):
    """Links fall as a power of the distance between known places `east` and `north`."""
    rng = np.random.default_rng(seed)
    places = rng.random((N, 2))
    apart = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(N)
    edges = generator(-exponent * np.log(np.maximum(apart, 0.005)), rng)
    return es.Network(
        n_nodes=N, edges=edges, attributes={"east": places[:, 0], "north": places[:, 1]}
    )


def directed(generator, seed, *, answered=0.0, sending=0.0, n=N // 2):
    """Each direction is drawn apart, and then a share of all links is `answered`."""
    rng = np.random.default_rng(seed)
    x, arcs = 1.0 * (rng.random(n) < 0.5), set()
    chances = np.zeros((n, n))
    if generator == "hubs":
        weights = rng.pareto(1.5, n) + 1
        chances += np.outer(weights, weights)
    elif generator == "blocks":
        block = rng.integers(6, size=n)
        chances += 1 + 14 * (block[:, None] == block)
    elif generator == "space":
        places = rng.random((n, 2))
        chances += np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / 0.08)
    chances = (chances + (generator == "uniform")) * np.exp(sending * x)[:, None] * (1 - np.eye(n))
    for a, b in np.argwhere(rng.random((n, n)) < -np.expm1(-5 * n * chances / chances.sum())):
        arcs |= {(a, b), (b, a)} if rng.random() < answered else {(a, b)}
    edges = sorted({tuple(sorted(arc)) for arc in arcs})
    arcs = np.array(sorted(arcs), np.int32)
    return es.Network(n_nodes=n, edges=edges, arcs=arcs, attributes={"x": x})

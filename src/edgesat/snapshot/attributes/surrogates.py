"""Surrogates on the data's own nodes: the links are swapped, and their totals are held.

Each node keeps its degree, and so sociality is kept exactly. The totals are each attribute's
likeness over all links, the triangles, and the links that are answered.
"""

from collections.abc import Mapping

import numpy as np

from edgesat.errors import ParameterError
from edgesat.mechanisms.attribute import likeness
from edgesat.mechanisms.chosen import choose_attributes
from edgesat.mechanisms.sociality import contrasts
from edgesat.network import Network, Origin, arc_keys, first_rows, pair_keys
from edgesat.support.jit import Array, lean_kernel, part
from edgesat.support.parallel import stop_if_abandoned
from edgesat.support.seeds import RNGLike, derive_seed, resolve_seed

Factors = Mapping[str, float] | None
_ROUNDS, _TRIALS_PER_LINK, _TRIALS_PER_CALL = 100, 4, 1 << 16
_OWNER, _OTHER, _MATE, _SENDS = range(4)
_TRIANGLES, _ANSWERED = -2, -1
_GAIN = 0.3


def relinked(
    network: Network, attributes: Array, closes: bool, seed: int, index: int, homophily: Array = ()
) -> Network:
    """One of the numbered surrogates. Its triangles are held only if it `closes` them.

    Where each attribute's `homophily` is given, that weighs the links, and its total is free.
    """
    links = network.links
    generator = np.random.default_rng(derive_seed(seed, "surrogate", index))
    # A slot for each end of a link, with each node's together.
    order = np.argsort(links.ravel(), kind="stable")
    sends = (order % 2 == 0) | (not network.directed)
    ends = links.ravel().astype(np.int64)
    slots = np.column_stack([ends[order], ends[order ^ 1], np.argsort(order)[order ^ 1], sends])
    first = np.searchsorted(slots[:, _OWNER], np.arange(network.n_nodes + 1))
    notes = np.array([each.notes for each in attributes])
    marks, totals = np.zeros(network.n_nodes + 1, np.int64), np.zeros((4, len(notes) + 2))
    drift, pull, stiffness, _ = totals
    stiffness[:] = 1 / np.sqrt(len(links))
    stiffness[_TRIANGLES] *= closes / max(len(links) / network.n_nodes / 3, 1)
    pull[: len(homophily)], stiffness[: len(homophily)] = homophily, 0
    for _ in range(_ROUNDS):
        for left in range(_TRIALS_PER_LINK * len(links), 0, -_TRIALS_PER_CALL):
            stop_if_abandoned()
            trials = generator.choice(np.flatnonzero(sends), (min(left, _TRIALS_PER_CALL), 2))
            luck = generator.exponential(size=len(trials))
            _swap((slots, first, notes, marks), totals, trials, luck)
        pull -= _GAIN * stiffness * drift  # The method of multipliers.
    return _with_links(network, slots[slots[:, _SENDS] > 0, :_MATE], seed)


def plant(
    network: Network, homophily: Factors = None, sociality: Factors = None, *, rng: RNGLike = None
) -> Network:
    """Relink a network's nodes, so that their attributes have effects of your choice.

    `sociality`, as in ``{"sex:M": 2, "age": 1.5}``, has factors on the number of links. Moving
    links breaks some triangles. `homophily`, as in ``{"sex": 3}``, keeps degrees and triangles.
    """
    homophily, sociality, seed = homophily or {}, sociality or {}, resolve_seed(rng)
    ends, weights = network.links.flatten(), np.ones(network.n_nodes)
    for name, factor in [*homophily.items(), *sociality.items()]:
        if isinstance(factor, str) or not 0 < factor < np.inf:
            raise ParameterError(f"effects are positive factors, but that of {name} is {factor!r}")
    for key, factor in sociality.items():
        attribute = choose_attributes(network, [name := key.partition(":")[0]], None)[0]
        scores = {f"{name}:{k}" if k else name: x for k, x in contrasts(attribute).items()}
        if key not in scores:
            raise ParameterError(f"the sociality of {name} takes {[*scores]}, got {key!r}")
        weights *= factor ** scores[key]
    surplus, generator = weights[ends] / weights[ends].mean() - 1, np.random.default_rng(seed)
    if (moves := generator.random(len(ends)) < -surplus).any():
        ends[moves] = generator.choice(ends, moves.sum(), p=surplus.clip(0) / surplus.clip(0).sum())
    network = _with_links(network, ends.reshape(-1, 2)[ends[::2] != ends[1::2]], seed)
    chosen, logs = choose_attributes(network, homophily, None), np.log([*homophily.values()])
    return relinked(network, chosen, True, seed, 0, logs) if chosen else network


def _with_links(network: Network, links: Array, seed: int) -> Network:
    return Network(
        n_nodes=network.n_nodes,
        edges=links[first_rows(pair_keys(links))],
        arcs=links[first_rows(arc_keys(links))].astype(np.int32) if network.directed else None,
        names=network.names,
        attributes=network.attributes,
        origin=Origin(source="a surrogate with attributes", seed=seed),
    )


@part
def _count(slots: Array, first: Array, one: int, other: int, sends: int) -> int:
    count = 0
    for slot in range(first[one], first[one + 1]):
        count += (slots[slot, _OTHER] == other) & (slots[slot, _SENDS] == sends)
    return count


@part
def _tally(graph: tuple[Array, ...], change: Array, at: int, sign: int) -> None:
    """Add or take away all that the link in this slot counts for."""
    slots, first, notes, marks = graph
    one, other = slots[at, _OWNER], slots[at, _OTHER]
    for index in range(len(notes)):
        change[index] += sign * likeness(notes[index], one, other)
    if _count(slots, first, one, other, 0):  # The pair is linked with or without it.
        change[_ANSWERED] += sign
        return
    for slot in range(first[one], first[one + 1]):
        marks[slots[slot, _OTHER]] = slots[slot, _OTHER] >= 0
    for slot in range(first[other], first[other + 1]):
        change[_TRIANGLES] += sign * marks[slots[slot, _OTHER]]
        marks[slots[slot, _OTHER]] = 0
    for slot in range(first[one], first[one + 1]):
        marks[slots[slot, _OTHER]] = 0


@part
def _join(slots: Array, one: int, other: int) -> None:
    slots[one, _OTHER], slots[one, _MATE] = slots[other, _OWNER], other
    slots[other, _OTHER], slots[other, _MATE] = slots[one, _OWNER], one


@lean_kernel
def _swap(graph: tuple[Array, ...], totals: Array, trials: Array, luck: Array) -> None:
    """Turn a–b and c–d into a–d and c–b by Metropolis's rule, each total being on a spring."""
    slots, first, _, _ = graph
    drift, pull, stiffness, change = totals[0], totals[1], totals[2], totals[3]
    for trial in range(len(trials)):
        s, t = trials[trial, 0], trials[trial, 1]
        a, b, c, d = slots[s, _OWNER], slots[s, _OTHER], slots[t, _OWNER], slots[t, _OTHER]
        if a == d or c == b or _count(slots, first, a, d, 1) or _count(slots, first, c, b, 1):
            continue
        at_b, at_d, gain = slots[s, _MATE], slots[t, _MATE], luck[trial]
        for at in (s, t):
            _tally(graph, change, at, -1)
            slots[at, _OTHER] = slots[slots[at, _MATE], _OTHER] = -1
        for at, mate in ((s, at_d), (t, at_b)):
            _join(slots, at, mate)
            _tally(graph, change, at, 1)
        for k in range(len(change)):
            gain += change[k] * (pull[k] - stiffness[k] * (drift[k] + change[k] / 2))
        for k in range(len(change)):
            drift[k], change[k] = drift[k] + change[k] * (gain > 0), 0
        if gain <= 0:
            _join(slots, s, at_b)
            _join(slots, t, at_d)

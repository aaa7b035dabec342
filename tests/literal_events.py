"""Literal generators of timed events, which share no code with the package."""

import numpy as np
import polars as pl

import edgesat as es


def network_of(rows, **reading):
    table = pl.DataFrame(rows, schema=["source", "target", "when"], orient="row")
    return es.as_network(table, time="when", **reading)


def directed_events(
    seed, n=80, events=2500, *, inertia=0.0, reply=0.0, closure=0.0, burst=0.0, spread=0.0,
    groups=1, popular=0.0, arrive=0.0,
):  # fmt: skip
    """A sender acts by its fixed activity, or goes on with chance `burst`.

    It writes again to an earlier receiver, answers an earlier sender, or writes to a friend's
    friend, each with its chance. Otherwise it picks by fixed appeal, eight times as readily in its
    own hidden group, and by messages received to the power `popular`.
    With chance `arrive` the sender is a newcomer.
    """
    rng, most = np.random.default_rng(seed), n + events
    activity, appeal = rng.lognormal(0, spread, (2, most))
    group, received = rng.integers(groups, size=most), np.zeros(most)
    sent, got, rows, time, sender = [[] for _ in group], [[] for _ in group], [], 0.0, 0

    def any_of(nodes):
        return nodes[rng.integers(len(nodes))] if nodes else sender

    for _ in range(events):
        if rng.random() < arrive:
            sender, n = n, n + 1
        elif rng.random() >= burst:
            sender = rng.choice(n, p=activity[:n] / activity[:n].sum())
        way, receiver = np.searchsorted(np.cumsum([inertia, reply, closure]), rng.random()), sender
        if way < 2:
            receiver = any_of((sent, got)[way][sender])
        elif way == 2:
            friend = any_of(sorted({*sent[sender], *got[sender]}))
            receiver = any_of(sorted({*sent[friend], *got[friend]}))
        if receiver == sender:
            weights = appeal[:n] * (1 + received[:n]) ** popular
            weights *= (1 + 7 * (group[:n] == group[sender])) * (np.arange(n) != sender)
            receiver = rng.choice(n, p=weights / weights.sum())
        sent[sender].append(receiver)
        got[receiver].append(sender)
        received[receiver], time = received[receiver] + 1, time + rng.exponential()
        rows.append((f"n{sender}", f"n{receiver}", time))
    return network_of(rows, directed=True)

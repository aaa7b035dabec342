"""Sequences and contact lists, made literally and without the package's engine."""

import io

import numpy as np

import edgesat as es


def zipf_draws(generator, symbols, length):
    weights = 1 / np.arange(1, symbols + 1)
    return generator.choice(symbols, length, p=weights / weights.sum())


def markov_chain(generator, symbols, concentration=0.3):
    chain = generator.gamma(concentration, size=(symbols, symbols)) + 1e-3
    np.fill_diagonal(chain, 0)
    return chain / chain.sum(axis=1, keepdims=True)


def walk(generator, chain, length):
    cumulative, path = chain.cumsum(axis=1), [0]
    for draw in generator.random(length - 1):
        path.append(int(cumulative[path[-1]].searchsorted(draw * cumulative[path[-1], -1])))
    return path


def as_sequences(*bouts):
    text = "\n".join(" ".join(f"s{symbol}" for symbol in bout) for bout in bouts)
    return es.read(io.BytesIO(text.encode()), format="sequence")


def paper_contacts(generator, nodes, p, m, loyalty=0.0):
    """The paper's rule with its lost steps. `loyalty` is the chance of repeating any old edge."""
    contacts = [(i, j) for i in range(m + 1) for j in range(i)]
    linked, ends, size = set(map(frozenset, contacts)), list(np.ravel(contacts)), m + 1

    def draw():
        return ends[int(generator.random() * len(ends))]

    while size < nodes:
        if generator.random() < p:
            targets = set()
            while len(targets) < m:
                targets.add(draw())
            step, size = [(size, target) for target in targets], size + 1
        elif generator.random() < loyalty:
            step = [contacts[int(generator.random() * len(contacts))]]
        else:
            step = [pair for pair in [(draw(), draw())] if pair[0] != pair[1]]
        for pair in step:
            contacts.append(pair)
            if frozenset(pair) not in linked:
                linked.add(frozenset(pair))
                ends += pair
    return contacts


def as_contacts(contacts):
    """Put the smaller id first, as many files do."""
    rows = "".join(f"n{min(pair)},n{max(pair)},{time}\n" for time, pair in enumerate(contacts))
    return es.read(io.BytesIO(f"source,target,time\n{rows}".encode()), time="time")

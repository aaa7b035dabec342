"""A generator as a user would write it, where another process can import it."""

import numpy as np


def ring_of_pairs(n_nodes, n_edges, rng, beta=0.1, k=2):
    """a ring with stray links"""
    one = np.repeat(np.arange(n_nodes), k)
    ahead = (one + np.tile(np.arange(1, k + 1), n_nodes)) % n_nodes
    stray = rng.integers(n_nodes, size=len(one))
    return np.column_stack([one, np.where(rng.random(len(one)) < beta, stray, ahead)])

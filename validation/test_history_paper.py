"""Histories read from time-stamped files: coverage of the paper's p, and recovery of m."""

import numpy as np
import polars as pl
import pytest

from edgesat.engine.grow import grow
from edgesat.history.paper_fit import fit_paper_rule
from edgesat.history.replay import Replay
from edgesat.io.reader import read
from tests.histories import stamped

NODES = 300
NETWORKS = 402
CLOCKS = {
    "no ties": lambda network: np.arange(network.n_edges),
    "three edges a time": lambda network: np.arange(network.n_edges) // 3,
    "twenty times in all": lambda network: 20 * np.arange(network.n_edges) // network.n_edges,
}


def through_file(network, times, generator, path):
    """Save with shuffled names, ends and rows, so that only the time column holds the order."""
    network = stamped(network, times, generator)
    names = generator.permutation(network.n_nodes)[network.edges]
    table = pl.DataFrame({"source": names[:, 0], "target": names[:, 1], "time": times})
    table[generator.permutation(len(table))].write_csv(path)
    return read(path, time="time")


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("m", [1, 2, 4])
def test_intervals_cover_p_and_m_is_right(m, clock, tmp_path):
    generator = np.random.default_rng([m, list(CLOCKS).index(clock)])
    outcomes = []
    for p in np.resize([1 / 24, 1 / 6, 1 / 2], NETWORKS):
        network = grow(NODES, p=p, m=m, rng=generator)
        times = CLOCKS[clock](network)
        fit = fit_paper_rule(
            Replay(through_file(network, times, generator, tmp_path / "edges.csv"))
        )
        outcomes.append((fit.p.low <= p <= fit.p.high, fit.m.estimate == m))
    covered, right_m = np.mean(outcomes, axis=0)
    print(f"\nm={m}, {clock}: p covered {covered:.1%}, m right {right_m:.1%}")
    assert 0.92 <= covered <= 0.98
    assert right_m >= 0.99

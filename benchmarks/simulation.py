"""The work of a fit, against what a user would write: igraph growing and measuring a graph."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import igraph
import networkx as nx
import numpy as np

import edgesat as es
from benchmarks.timing import in_fresh_process, peak_bytes, report, seconds, take_turns
from edgesat.engine._graph import RULE
from edgesat.models.composed.model import COMPOSED
from edgesat.models.family import Size
from edgesat.snapshot.simulation import simulate
from edgesat.snapshot.space import Space

ONE_CORE = es.Runner(workers=1)


def baseline(n, rounds):
    for _ in range(rounds):
        graph = igraph.Graph.Barabasi(n, 3)
        graph.degree()
        graph.transitivity_undirected()
        graph.transitivity_avglocal_undirected()
        graph.assortativity_degree()
        graph.coreness()
        graph.average_path_length()


def grown_and_measured(n, settings):
    return partial(simulate, COMPOSED, settings, n, edges=3 * n, seed=1, runner=ONE_CORE)


def one_network(n, count, rounds, target):
    space = Space(COMPOSED, Size(n, 3 * n))
    plain = es.Composed(edges=3 * n, preference=1).parameters
    kinds = {
        "the baseline's rule": {name: np.full(count, float(plain[name])) for name in RULE},
        "the prior's mixes": space.settings(space.draw(count, np.random.default_rng(1))),
    }
    works = [grown_and_measured(n, settings) for settings in kinds.values()]
    works[0]()
    *ours, theirs = take_turns(*works, partial(baseline, n, rounds))
    for kind, times in zip(kinds, ours, strict=True):
        each = [time / count for time in times], [time / rounds for time in theirs]
        report(f"{n:,} nodes, {kind}", *each, target)


def fit_alone(n):
    graph = es.as_network(nx.powerlaw_cluster_graph(n, 3, 0.5, seed=1))
    return seconds(partial(es.fit, graph, rng=1)), peak_bytes()


def main():
    one_network(300, 1000, 100, "10×")
    one_network(3000, 200, 2, "30×")

    graph, results = es.as_network(nx.powerlaw_cluster_graph(300, 3, 0.5, seed=1)), []
    fits = [lambda k=k: results.append(es.fit(graph, rng=1, workers=k)) for k in (2, 1)]
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("forkserver")) as pool:

        def apart():
            return list(pool.map(partial(es.fit, rng=1, workers=1), [graph] * 2))

        results += [*apart(), es.fit(graph, rng=1)]
        two, one, both, rounds = take_turns(*fits, apart, partial(baseline, 300, 700))
    report("default fit, 300 nodes, against 700 rounds", two, rounds, "1×")
    report("two workers, against one", two, one, "1.8×")
    report("this machine's limit: two separate processes", [t / 2 for t in both], one, "none")
    assert all(result == results[0] for result in results)

    small, large = (in_fresh_process(fit_alone, n) for n in (300, 3000))
    time, memory = np.divide(large, small)
    print(f"ten times the edges: {time:.1f}× the time, {memory:.1f}× the memory (at most 12×)")


if __name__ == "__main__":
    main()

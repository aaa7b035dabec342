"""The time and memory that a history takes, at several sizes, and with one huge hub."""

import time

import numpy as np

import edgesat as es
from benchmarks.timing import peak_bytes

PLANTED = {"preference": 0.8, "fitness": 0.5, "inside": 0.5, "closure": 0.3}


def grown(edges):
    return es.grow(edges // 4, model=es.Composed(edges=edges, **PLANTED), rng=1)


def with_a_hub(edges):
    """Every newcomer links to the first node, and to one other."""
    new = np.arange(2, edges // 2)
    others = np.random.default_rng(1).integers(1, new)
    pairs = np.column_stack([new, 0 * new, new, others]).reshape(-1, 2)
    return es.Network(n_nodes=edges // 2, edges=np.vstack([(1, 0), pairs]), ordered=True)


def main():
    es.fit_history(es.grow(100, p=0.3, m=2, rng=1))
    for make in grown, with_a_hub:
        for edges in 2000, 20_000, 200_000:
            network, began = make(edges), time.process_time()
            es.fit_history(network, workers=1)
            seconds, peak = time.process_time() - began, peak_bytes() / 1e6
            print(f"{make.__name__}, {edges:,} edges: {seconds:.1f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()

"""Compilation, memory, the cost of an edge at each size, and how near memory speed it is."""

import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import numba
import numpy as np

import edgesat as es
from benchmarks.timing import in_fresh_process, peak_bytes, seconds, take_turns
from edgesat.engine._primitives import draw_below, prefetch

P, M = 1 / 24, 2


def first_calls(cache):
    """Seconds for each first call, with compiled code kept in the folder `cache`."""
    os.environ["NUMBA_CACHE_DIR"] = cache
    numba.core.config.reload_config()
    return seconds(lambda: es.grow(1000, p=P, m=M)), seconds(lambda: es.fit(es.example()))


def memory_per_edge(n):
    es.grow(30_000, p=P, m=M)
    before = peak_bytes()
    network = es.grow(n, p=P, m=M, rng=1)
    network.degrees.max()
    return (peak_bytes() - before) / network.n_edges, peak_bytes() / network.n_edges


def grow_and_save(n, path):
    networks = []
    growing = seconds(lambda: networks.append(es.grow(n, p=P, m=M, rng=1)))
    return networks[0].n_edges, growing, seconds(lambda: es.write(networks[0], path)), peak_bytes()


@numba.njit
def only_reads(ends, table, steps):
    """Each step's random reads, prefetched: two in the edges so far, and one in the table."""
    stream = scout = np.uint64(1)
    total, lead = 0, 32
    for step in range(-lead, steps):
        ahead = max(len(ends) * (step + lead) // (steps + lead), 1)
        for _ in range(2):
            scout, position = draw_below(scout, ahead)
            prefetch(ends, position)
        scout, position = draw_below(scout, len(table))
        prefetch(table, position)
        if step >= 0:
            for _ in range(2):
                stream, position = draw_below(stream, max(len(ends) * step // (steps + lead), 1))
                total += ends[position]
            stream, position = draw_below(stream, len(table))
            total += table[position]
    return total


def main():
    with tempfile.TemporaryDirectory() as cache:
        for which in ("compiling", "compiled"):
            grow, fit = in_fresh_process(first_calls, cache)
            print(f"first call in a process, {which}: grow {grow:.1f} s, then fit {fit:.1f} s")

    added, whole = in_fresh_process(memory_per_edge, 10**6)
    print(
        f"peak bytes an edge, 20 million edges: {added:.1f} added, {whole:.1f} in all (target 28)"
    )

    for n in (10**3, 10**4, 10**5, 10**6):
        work = partial(es.grow, n, p=P, m=M, rng=1)
        edges, (times,) = work().n_edges, take_turns(work, rounds=3 + 10**5 // n)
        print(f"n={n:,}: {edges:,} edges, {1e9 * statistics.median(times) / edges:.0f} ns an edge")

    ends, table = np.ones(2 * edges, np.int32), np.ones(int(1.3 * edges), np.int64)
    only_reads(ends, table, 1)
    ours, floor = take_turns(work, partial(only_reads, ends, table, int(n / P)), rounds=3)
    ratio = statistics.median(np.divide(ours, floor))
    print(f"n={n:,} takes {ratio:.1f}× as long as its random reads alone ({min(floor):.2f} s)")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.parquet")
        edges, growing, saving, peak = in_fresh_process(grow_and_save, 4_800_000, path)
        print(
            f"{edges:,} edges: grown in {growing:.0f} s, saved as Parquet in {saving:.0f} s "
            f"({path.stat().st_size / 1e6:,.0f} MB), peak {peak / 1e9:.1f} GB"
        )


if __name__ == "__main__":
    main()

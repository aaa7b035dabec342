"""How the cost of the pair closure grows with n, as ratios to its cost at n = 1,000."""

import timeit
from functools import partial

from edgesat.paper.theory.closure import solve_closure


def edge_count(n):
    return solve_closure(n, p=1 / 24, m=2).n_edges


def distribution(n):
    return solve_closure(n, p=1 / 24, m=2).degree_distribution


def main():
    sizes = (1000, 10_000, 100_000, 1_000_000)
    for label, task in (("K(t) and F(k,t)", edge_count), ("with P(k)", distribution)):
        seconds = [min(timeit.repeat(partial(task, n), number=1, repeat=3)) for n in sizes]
        for n, taken in zip(sizes, seconds, strict=True):
            print(f"{label:<16} n={n:>9,} {taken:7.3f} s {taken / seconds[0]:6.1f}×")


if __name__ == "__main__":
    main()

"""The tail fit against the powerlaw package, rewiring against igraph, and a fit's evidence."""

import warnings

import numpy as np
import powerlaw

import edgesat as es
from benchmarks.timing import seconds, take_turns
from edgesat.shape.power_law import fit_power_law
from edgesat.shape.tail_rivals import compare_rivals


def our_tail(degrees):
    values, counts = np.array(np.unique(degrees, return_counts=True), dtype=float)
    law = fit_power_law(values, counts, discrete=True)
    rivals = compare_rivals(values[values >= law.xmin], counts[values >= law.xmin], discrete=True)
    return law.xmin, law.exponent, *(ratio.log_ratio for ratio in rivals.values())


def their_tail(degrees):
    with warnings.catch_warnings(action="ignore"):
        fit = powerlaw.Fit(degrees, discrete=True, estimate_discrete=False, verbose=False)
        rivals = ("lognormal", "exponential", "truncated_power_law")
        ratios = [fit.distribution_compare("power_law", rival)[0] for rival in rivals]
    return fit.xmin, fit.power_law.alpha, *ratios


def best_of_three(*works):
    return map(min, take_turns(*works, rounds=3))


def main():
    degrees = es.grow(10_000, p=0.5, m=2, rng=1).degrees
    print("x_min, exponent, and log ratios against lognormal, exponential, truncated")
    print("  edgesat ", np.round(our_tail(degrees), 2).tolist())
    theirs = seconds(lambda: print("  powerlaw", np.round(their_tail(degrees), 2).tolist()))
    (ours,) = best_of_three(lambda: our_tail(degrees))
    print(f"tail and rivals: {ours:.3f} s, powerlaw takes {theirs / ours:.1f}×")

    for n in (300, 20_000):
        network = es.grow(n, p=1 / 24, m=2, rng=1)
        tail, hump = best_of_three(
            lambda network=network: es.fit_tail(network, rng=1, workers=1),
            lambda network=network: es.assess_hump(network, rng=1, workers=1),
        )
        print(f"{n:,} nodes, one core: tail with 999 refits {tail:.2f} s, hump {hump:.2f} s")

    network = es.grow(7000, p=1 / 24, m=2, rng=1)
    graph = network.to_igraph()
    ours, theirs = best_of_three(
        lambda: es.rewire(network, rng=1), lambda: graph.rewire(10 * network.n_edges)
    )
    print(f"rewiring {network.n_edges:,} edges: {ours:.3f} s, igraph takes {theirs / ours:.1f}×")


if __name__ == "__main__":
    main()

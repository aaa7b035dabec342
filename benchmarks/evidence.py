"""The tail fit against the powerlaw package, rewiring against igraph, and the cost of a history."""

import timeit
import warnings

import numpy as np
import powerlaw

from edgesat.engine.grow import grow
from edgesat.engine.rewire import rewire
from edgesat.evidence.power_law import fit_power_law
from edgesat.evidence.tail_rivals import compare_rivals
from edgesat.history.paper_rule import fit_history


def seconds(task):
    return min(timeit.repeat(task, number=1, repeat=3))


def our_tail(degrees):
    law = fit_power_law(degrees, discrete=True)
    rivals = compare_rivals(degrees[degrees >= law.xmin], law.xmin, discrete=True)
    return law.xmin, law.exponent, *(ratio.log_ratio for ratio in rivals.values())


def their_tail(degrees):
    with warnings.catch_warnings(action="ignore"):
        fit = powerlaw.Fit(degrees, discrete=True, estimate_discrete=False, verbose=False)
        rivals = ("lognormal", "exponential", "truncated_power_law")
        ratios = [fit.distribution_compare("power_law", rival)[0] for rival in rivals]
    return fit.xmin, fit.power_law.alpha, *ratios


def main():
    degrees = grow(10_000, p=0.5, m=2, rng=1).degrees.astype(float)
    print("x_min, exponent, and log ratios against lognormal, exponential, truncated")
    print("  edgesat ", np.round(our_tail(degrees), 2).tolist())
    began = timeit.default_timer()
    print("  powerlaw", np.round(their_tail(degrees), 2).tolist())
    theirs, ours = timeit.default_timer() - began, seconds(lambda: our_tail(degrees))
    print(f"tail and rivals  {ours:6.3f} s, powerlaw takes {theirs / ours:.1f}×")

    network = grow(7000, p=1 / 24, m=2, rng=1)
    graph = network.to_igraph()
    ours = seconds(lambda: rewire(network, rng=1))
    theirs = seconds(lambda: graph.rewire(10 * network.n_edges))
    print(f"rewiring         {ours:6.3f} s, igraph takes {theirs / ours:.1f}×")
    print(f"history          {seconds(lambda: fit_history(network)):6.3f} s")
    print(f"(both on {network.n_edges:,} edges)")


if __name__ == "__main__":
    main()

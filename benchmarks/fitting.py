"""Whole fits with the default settings, against 1,000 bootstrap fits by `powerlaw`."""

import warnings
from functools import partial

import numpy as np

import edgesat as es
from benchmarks.timing import report, seconds, take_turns
from tests.corpus import CORPUS

ROUNDS = 5


def main():
    import powerlaw

    if not CORPUS.exists():
        print("skipped: set EDGESAT_CORPUS to a folder that holds networks/email-Eu-core.txt")
        return
    network, rng = es.read(CORPUS / "networks/email-Eu-core.txt"), np.random.default_rng(1)
    degrees = network.degrees[network.degrees > 0]

    def bootstrap():
        with warnings.catch_warnings(action="ignore"):
            for _ in range(1000 // ROUNDS):
                sample = rng.choice(degrees, len(degrees))
                _ = powerlaw.Fit(sample, discrete=True, verbose=0).power_law.alpha

    one, every = (partial(es.fit, network, models=names, rng=1) for names in (["saturation"], None))
    es.fit(es.example("florentine"), rng=1)  # Loads the kernels.
    ours, share = take_turns(one, bootstrap, rounds=ROUNDS)
    theirs = [ROUNDS * time for time in share]
    report("email-Eu-core, saturation model", ours, theirs, "50×")
    report("email-Eu-core, every model", [seconds(every)] * ROUNDS, theirs, "2×")


if __name__ == "__main__":
    main()

"""The fitter by simulation, where the posterior is known exactly."""

import numpy as np
from scipy import stats

import edgesat as es
from edgesat.snapshot.posterior import Posterior, fit_by_simulation
from edgesat.snapshot.space import Space
from edgesat.snapshot.target import Target

NODES = 60
PAIRS = np.column_stack(np.triu_indices(NODES, 1))


def coin_flips(n_nodes, n_edges, rng, chance, idle):
    return PAIRS[rng.random(len(PAIRS)) < chance]


def test_a_binomial_chance_gets_its_beta_posterior_and_an_idle_unknown_its_prior():
    data = es.Network(n_nodes=NODES, edges=coin_flips(0, 0, np.random.default_rng(1), 0.3, 0))
    family = es.custom_model("coin", coin_flips, {"chance": (0.1, 0.9), "idle": (0, 1)}).family
    target, rng = Target.of(data, None, 1, es.Runner(workers=1)), np.random.default_rng(2)
    prior = Posterior.of_prior(Space(family, target.size), rng)
    found = fit_by_simulation(prior, target, rounds=5, networks=200)
    draws, exact = (
        found.sample(2000, rng),
        stats.beta(data.n_edges + 1, len(PAIRS) - data.n_edges + 1),
    )
    assert abs(draws["chance"].mean() - exact.mean()) < 0.5 * exact.std()
    assert 0.75 < draws["chance"].std() / exact.std() < 1.3
    assert draws["idle"].std() > 0.2
    assert found.points.on.all()

"""The law's likelihood and its draws, against literal sums and against each other."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

import edgesat as es
from edgesat.history.choice import draw_steps, empty_rows
from edgesat.history.events import read_events
from edgesat.history.likelihood import Likelihood, Scorer
from edgesat.history.steps import ARC, STEP, with_repeats
from edgesat.history.table import Table, menu_for
from edgesat.history.world import advance, world_for
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.fitness import log_spread
from tests.literal_events import directed_events
from tests.literal_growth import Literal


def likelihood_of(network, alternatives=20, all_events=False, mechanisms=None):
    steps = with_repeats(read_events(network), network, all_events)
    menu = menu_for(steps, mechanisms or [*catalogue().values()])
    return Likelihood(Table(steps, menu, alternatives))


def test_with_all_alternatives_the_likelihood_is_the_literal_sum():
    history = Literal(1, edges=150, m=2, preference=1, closure=0.4, inside=0.4)
    n = len(history.around)
    network = es.Network(n_nodes=n, edges=history.edges, ordered=True)
    likelihood, rule = likelihood_of(network, n), {"exponent": 0.8, "decay": 2.0, "closure": 0.3}
    steps, around, literal = likelihood.table.steps, [set() for _ in range(n)], []

    def chance(node, barred, anchors, weights):
        by_weight = weights[node] / np.delete(weights, list(barred)).sum()
        options = [around[anchor] - barred for anchor in anchors] or [set()]
        by_closure = np.mean(
            [(node in free) / len(free) if free else by_weight for free in options]
        )
        return 0.7 * by_weight + 0.3 * by_closure

    for step in range(len(steps)):
        seen = steps.nodes[step]
        weights = np.array([len(x) for x in around[:seen]]) ** 0.8 * np.exp(2 * np.arange(seen) / n)
        chosen = steps.members_of(step).tolist()
        if steps.scored[step] and steps.is_inside[step]:
            ends = [
                weights[i] / weights.sum() * chance(j, around[i] | {i}, around[i], weights)
                for i, j in (chosen, chosen[::-1])
            ]
            literal.append(sum(ends))
        elif steps.scored[step] and len(chosen) == 2:
            second = chance(chosen[1], {chosen[0]}, chosen[:1], weights)
            literal.append(weights[chosen[0]] / weights.sum() * second)
        elif steps.scored[step]:
            literal.append(np.nan)
        for one, other in steps.contacts[steps.bounds[step] : steps.bounds[step + 1]].tolist():
            around[one].add(other)
            around[other].add(one)
    known = ~np.isnan(literal)
    assert known.sum() > 70
    ours, off = (likelihood.of(each).logs[known] for each in (rule, rule | {"closure": 0.32}))
    errors = np.abs(ours - np.log(literal)[known])
    # The free neighbours of a hub are counted in a sample.
    assert np.quantile(errors, 0.9) < 1e-5 < errors.max() < 0.01 < np.median(np.abs(off - ours))


@pytest.mark.parametrize(
    ("rule", "tolerance"),
    [
        ({"exponent": 0.7, "exponent_of_choosers": -0.2, "closure": 0.3, "copying": 0.2}, 1e-3),
        ({"nearness": 0.5, "run": 0.1, "picked": 0.3, "freshness": 0.1}, 1e-3),
        ({"exponent": 0.3, "decay": 1.0, "variance": 0.4, "variance_of_choosers": 0.2}, 0.15),
    ],
)
def test_scores_are_the_slopes_of_the_likelihood(rule, tolerance):
    network = Literal(1, edges=400, varied_m=True, fitness=1, inside=0.5).network("steps")
    likelihood = likelihood_of(network)
    for (name, value), slope in zip(rule.items(), likelihood.of(rule).slope, strict=True):
        up, down = (likelihood.of(rule | {name: value + step}).height for step in (1e-3, -1e-3))
        assert slope == pytest.approx((up - down) / 2e-3, rel=tolerance, abs=10 * tolerance)


def test_sampled_alternatives_give_the_estimates_of_all():
    network = Literal(1, edges=900, preference=1, closure=0.4, inside=0.6).network("steps")
    start = {"exponent": 0.5, "closure": 0.2, "copying": 0.1}
    sampled, exact = (likelihood_of(network, count).maximise(start) for count in (20, 300))
    assert np.all(np.abs(sampled.values - exact.values) < np.sqrt(exact.covariance.diagonal()))


@pytest.mark.parametrize("shape", [0.0, 1.0])
def test_expected_fitness_is_the_posterior_mean(shape):
    table = likelihood_of(Literal(1, edges=600, fitness=1).network()).table
    scorer = Scorer(table, {"variance": 0.8, "shape": shape})
    expected = np.exp(scorer.final_fitness()[0][::20, 1])
    prior = (
        stats.gamma(1 / 0.8, scale=0.8) if shape else stats.lognorm(0.8**0.5, scale=np.exp(-0.4))
    )
    grid, records = np.geomspace(1e-4, 300, 2000), scorer.records.of[::20]
    hits, exposure = (records[name].sum(axis=1)[:, None] for name in ("hits", "exposure"))
    posterior = prior.pdf(grid) * stats.gamma.pdf(grid * (exposure + 1e-9), hits + 1)
    means = integrate.trapezoid(posterior * grid, grid) / integrate.trapezoid(posterior, grid)
    assert expected == pytest.approx(means, rel=0.005 if shape else 0.05)
    logs = np.log(prior.rvs(100_000, random_state=1))
    assert log_spread(0.8, shape) == pytest.approx(logs.std(), rel=0.02)


def test_draws_follow_the_chances_that_the_rule_gives():
    network = directed_events(1, n=40, events=500, inertia=0.3, reply=0.2)
    likelihood = likelihood_of(network, all_events=True)
    steps, scales = likelihood.table.steps, likelihood.table.scales
    rule = {"exponent": 1.0, "nearness": 1.0, "pair_closure": 0.2, "inertia_by_count": 0.2}
    rule |= {"reciprocity": 1.0, "pair_copying": 0.1, "freshness": 0.3}
    fit = replace(es.fit_history(network, all_events=True), rule=rule)
    menu = likelihood.menu.narrowed(rule)
    world = world_for(steps, menu, scales)
    advance(world, steps, len(steps))
    sender, drawn = steps.contacts[-1, 0], np.zeros((20_000, 2), np.int64)
    drawn[:, 0], fitness = sender, np.zeros((40, 2))
    draw_steps(
        world, STEP, menu.weights(rule), fitness, empty_rows(65, len(menu.columns)), drawn, 2
    )
    names = [network.names[label] for label in steps.labels]
    others = [node for node in range(40) if node != sender]
    pairs, counts = [(names[sender], names[node]) for node in others], Counter(drawn[:, 1].tolist())

    def p_value(fit):
        chances = np.exp(fit.log_chance(network, pairs, [steps.times[-1] + 1] * len(pairs)))
        assert chances.sum() == pytest.approx(1 - 20 / 500, abs=0.02)  # The rest is for newcomers.
        return stats.chisquare([counts[x] for x in others], 20_000 * chances / chances.sum()).pvalue

    assert (steps.kinds == ARC).mean() > 0.9
    assert p_value(fit) > 1e-3 > p_value(replace(fit, rule=rule | {"inertia_by_count": 0.25}))


@pytest.mark.parametrize("name", [name for name, each in catalogue().items() if each.unknowns])
def test_the_terms_find_what_the_composed_kernel_draws(name):
    """Each mechanism states its law twice: as a quick draw, and as terms."""
    size = 0.6 if catalogue()[name].effect.is_share else 3.5 * catalogue()[name].effect.small
    model = es.Composed(edges=1500, **{name: 0.9 if name == "locality" else size})
    fit = es.fit_history(es.grow(500, model=model, rng=1))
    found, yes = fit.mechanisms, {x for x, each in fit.mechanisms.items() if each.needed == "yes"}
    assert yes == {name} or (not yes and [name in group for group in fit.either] == [True])
    if name not in ("teams", "locality"):  # Their shares count links that the draw's does not.
        effect = found[name].effect
        assert abs(effect.estimate - size) < 0.75 * (effect.high - effect.low)

"""The composed model reduces to the classics, as closely as docs/model.md says."""

import random
from dataclasses import replace

import numpy as np
import pytest

import edgesat as es
from tests.models import classics
from tests.models.samples import agreement, from_kernel, largest_gap, shape


def papers_model(rng, n, p, m):
    return es.grow(n, p=p, m=m, rng=rng.getrandbits(32)).edges


# fmt: off
EXACT = {
    "Barabási–Albert": (
        (papers_model, 30, 1, 3), {"m": 3, "preference": 1}, {"preference": 1.2}),
    "Barabási–Albert from a star": (
        (classics.barabasi_albert, 30, 2), {"edges": 56, "preference": 1}, {"preference": 1.2}),
    "non-linear preference": (
        (classics.nonlinear_preference, 30, 2, 1.5), {"m": 2, "preference": 1.5},
        {"preference": 1.35}),
    "Holme–Kim": (
        (classics.holme_kim, 30, 3, 0.6), {"m": 3, "preference": 1, "closure": 0.6},
        {"closure": 0.5}),
    "Bianconi–Barabási": (
        (classics.bianconi_barabasi, 30, 2),
        {"m": 2, "preference": 1, "fitness": 1, "fitness_skew": -1}, {"fitness_skew": 0}),
    "exponential ageing": (
        (classics.exponential_ageing, 30, 2, 6), {"m": 2, "preference": 1, "ageing": 5},
        {"ageing": 4}),
    "Erdős–Rényi, dense": (
        (classics.erdos_renyi, 30, 150), {"edges": 150, "static": 1}, {"fitness": 0.15}),
    "fixed weights, dense": (
        (classics.static_fitness, 30, 200, 0.4), {"edges": 200, "static": 1, "fitness": 0.4},
        {"fitness": 0.35}),
}

# The generator, the settings, the largest gap allowed, and a near miss that exceeds it.
APPROXIMATE = {
    "Erdős–Rényi, sparse": (
        (classics.erdos_renyi, 100, 150), {"static": 1}, 1.1, {"fitness": 0.4}),
    "Chung–Lu": (
        (classics.chung_lu, 100, 400, 0.6), {"static": 1, "fitness": 0.6}, 0.9, {"fitness": 0.45}),
    "Watts–Strogatz": (
        (classics.watts_strogatz, 100, 6, 0.2),
        {"static": 1, "turns": 1, "locality": 0.8, "reach": 6}, 0.5, {"locality": 0.75}),
    "planted partition": (
        (classics.planted_partition, 4, 25, 0.3, 0.02),
        {"static": 1, "locality": 0.77, "reach": 25, "dimensions": 0}, 1.1, {"locality": 0.83}),
    "geometric": (
        (classics.geometric, 100, 8),
        {"static": 1, "locality": 1, "reach": 7.3, "dimensions": 2}, 1.1, {"locality": 0.97}),
    "duplication–divergence": (
        (classics.duplication_divergence, 100, 0.4),
        {"copying": 1, "inheritance": 1, "densification": 0.3}, 1.4, {"inheritance": 0}),
    "power-law ageing": (
        (classics.power_law_ageing, 100, 2, 1), {"preference": 1, "ageing": 7}, 1.5,
        {"ageing": 4}),
}
# fmt: on


def sample(generator, *arguments, count):
    rng = random.Random(1)
    return [generator(rng, *arguments) for _ in range(count)]


def gap_at_each_size(networks, settings_at):
    """Compare each network with a composed one of its own linked nodes and edges."""
    ours = [
        es.Composed(edges=len(edges), **settings_at(len(edges)))
        .simulate(len(np.unique(edges)), key)
        .edges
        for key, edges in enumerate(networks)
    ]
    return largest_gap(shape(ours, 100), shape(networks, 100))


@pytest.mark.parametrize("case", EXACT)
def test_it_has_the_law_of_a_classic(case):
    classic, settings, near_miss = EXACT[case]
    theirs, model = shape(sample(*classic, count=600), 30), es.Composed(**settings)
    missed = replace(model, **near_miss)
    assert agreement(shape(from_kernel(30, model, 2000), 30), theirs) > 1e-3
    assert agreement(shape(from_kernel(30, missed, 2000), 30), theirs) < 1e-4


@pytest.mark.parametrize("case", APPROXIMATE)
def test_it_comes_close_to_a_classic(case):
    classic, settings, allowed, near_miss = APPROXIMATE[case]
    networks = sample(*classic, count=150)
    name, gap = gap_at_each_size(networks, lambda edges: settings)
    print(f"{case}: {gap:.1f} in {name}")
    assert gap < allowed < gap_at_each_size(networks, lambda edges: settings | near_miss)[1]


@pytest.mark.parametrize("p", [1 / 3, 1 / 12])
def test_it_comes_close_to_the_papers_model_if_inside_edges_speed_up(p):
    networks = sample(papers_model, 100, p, 2, count=150)

    def at_pace(pace):
        return lambda edges: {"preference": 1, "inside": 1 - 197 / edges, "pace": pace}

    name, gap = gap_at_each_size(networks, at_pace(1.35))
    print(f"the paper's model at p = {p:.3f}: {gap:.1f} in {name}")
    assert gap < 0.8 < gap_at_each_size(networks, at_pace(1))[1]

import dataclasses
import random

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

from edgesat.api.shape import fit_tail
from edgesat.network import Degrees, Values
from edgesat.shape.power_law import PowerLaw, draw_power_law, fit_power_law, share_at_least
from edgesat.shape.tail import TailFit
from edgesat.shape.tail_rivals import compare_rivals
from tests.awkward_networks import AWKWARD


def quick(data, **options):
    return fit_tail(data, **{"replicates": 19, "rng": 1, **options})


def survives_json(fit):
    return msgspec.json.decode(msgspec.json.encode(fit), type=TailFit) == fit


@pytest.mark.parametrize(
    ("name", "xmin", "exponent", "n_tail"),
    [
        ("words", 7, "1.95", 2958),
        ("blackouts", 230_000, "2.3", 59),
        ("cities", 52_460, "2.37", 580),
        ("flares", 323, "1.79", 1711),
    ],
)
def test_the_table_of_clauset_shalizi_and_newman(corpus, name, xmin, exponent, n_tail):
    fit = quick(Values(values=np.loadtxt(corpus / "values" / f"{name}.txt")))
    assert fit.xmin == pytest.approx(xmin, rel=1e-4)
    assert (f"{fit.exponent:.{len(exponent) - 2}f}", fit.n_tail) == (exponent, n_tail)
    assert fit.p_value > 0.1


def brute_force(x, discrete):
    """The definition, literally: at each x_min, maximise the likelihood, and compare the CDFs."""

    def fit_from(xmin):
        tail = np.sort(x[x >= xmin])
        if discrete:
            exponent = optimize.minimize_scalar(
                lambda a: a * np.log(tail).mean() + np.log(special.zeta(a, xmin)),
                bounds=(1.001, 600 / np.log(xmin + 1)),
                options={"xatol": 1e-9},
            ).x
            k = np.arange(xmin, tail[-1] + 1)
            law = np.cumsum(k**-exponent) / special.zeta(exponent, xmin)
            gaps = law - np.searchsorted(tail, k, "right") / len(tail)
        else:
            exponent = 1 + 1 / np.log(tail / xmin).mean()
            gaps = 1 - (tail / xmin) ** (1 - exponent) - np.arange(len(tail)) / len(tail)
        return np.abs(gaps).max(), xmin, exponent

    return min(map(fit_from, np.unique(x)[:-1]))


SHAPES = {
    "zipf": lambda generator, n: np.minimum(generator.zipf(2.1, n), 5000),
    "geometric": lambda generator, n: generator.geometric(0.15, n),
    "poisson": lambda generator, n: 1 + generator.poisson(9, n),
    "pareto": lambda generator, n: 1 + generator.pareto(1.3, n),
    "rounded": lambda generator, n: 0.05 + generator.lognormal(0, 1.5, n).round(1),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_search_agrees_with_brute_force(shape):
    generator, discrete = np.random.default_rng(1), shape not in ("pareto", "rounded")
    for n in (12, 20, 30, 45, 70, 150, 400, 1500):
        x = SHAPES[shape](generator, n).astype(float)
        values, counts = np.unique(x, return_counts=True)
        law = fit_power_law(values, counts.astype(float), discrete=discrete)
        assert (law.distance, law.xmin, law.exponent) == pytest.approx(
            brute_force(x, discrete), rel=1e-5
        )


def test_a_small_sample_gets_the_exponent_at_which_the_likelihood_peaks():
    fit = quick([1] * 8 + [2, 2, 2, 3, 5, 9])
    assert (fit.xmin, round(fit.exponent, 3)) == (1, 2.088)


def test_a_planted_tail_above_a_flat_body_is_recovered():
    generator = np.random.default_rng(1)
    values = np.append(generator.uniform(0, 5, 1500), 5 * (1 + generator.pareto(1.5, 1500)))
    fit = quick(Values(values=values))
    assert fit.verdict == "plausible"
    assert fit.exponent == pytest.approx(2.5, abs=3 * fit.exponent_error)
    assert 4.5 < fit.xmin < 10


def test_a_cut_off_power_law_is_not_called_plausible():
    values = 1 + np.random.default_rng(1).pareto(0.5, 3000)
    assert quick(Values(values=values[values < 300])).verdict == "rejected"


@pytest.mark.parametrize(("size", "exponent"), [(110, 3.2), (45, 2)])
def test_a_tail_that_is_steep_or_has_few_values_is_given_its_exponent(size, exponent):
    values = 15 * ((np.arange(size) + 0.8) / size) ** (-1 / (exponent - 1))
    fit = quick(np.round(values).astype(int))
    assert values.max() < 10 * fit.xmin or fit.n_tail < 50
    assert fit.exponent == pytest.approx(exponent, abs=0.2)
    assert f"exponent {fit.exponent:.2f}" in fit.summary


def test_a_short_tail_is_given_no_exponent_in_words():
    fit = quick(np.random.default_rng(1).poisson(3, 200))
    assert fit.verdict in {"too_short", "rejected"}
    assert "exponent" not in fit.summary


@pytest.mark.parametrize(
    "values",
    [
        np.repeat(np.arange(2, 8), [3, 40, 200, 50, 6, 1]),
        [4] * 999 + [1, 5, 40],
        np.random.default_rng(1).normal(100, 0.01, 500),
        [10**9, 10**9 + 1, 10**9 + 2] * 30,
    ],
)
def test_nearly_constant_data_have_no_exponent(values):
    fit = quick(Values(values=np.array(values, dtype=float)))
    assert (fit.verdict, fit.exponent) == ("none", None)


@pytest.mark.parametrize("name", ["no edges", "ring", "complete", "star", "path"])
def test_under_three_distinct_degrees_have_no_exponent(name):
    fit = quick(AWKWARD[name])
    assert (fit.verdict, fit.xmin, fit.exponent, fit.n_tail) == ("none", None, None, None)
    assert survives_json(fit)


@settings(max_examples=25)
@given(
    st.lists(st.integers(1, 12), min_size=3, max_size=30)
    | st.lists(st.integers(900, 905), min_size=3, max_size=8)
    | st.lists(st.floats(1e-30, 1e30), min_size=3, max_size=30)
)
@pytest.mark.filterwarnings("error")
def test_any_small_sample_gives_finite_numbers_and_no_claim(values):
    fit = quick(Values(values=np.array(values, dtype=float)))
    assert fit.verdict in {"none", "rejected", "too_short"}
    assert survives_json(fit)


def test_a_seed_repeats_on_any_workers_and_the_random_module_is_left_alone():
    data = Degrees(degrees=np.random.default_rng(1).zipf(2.5, 300))
    random.seed(1)
    state = random.getstate()
    fit = quick(data, workers=1, replicates=299)
    assert random.getstate() == state
    random.seed(2)
    assert quick(data, workers=4, replicates=299) == fit
    assert quick(data, rng=2, replicates=299) != fit


def test_zeros_are_left_out():
    degrees = np.random.default_rng(1).zipf(2.5, 200)
    assert quick(np.append(degrees, [0] * 50)) == quick(degrees)


@pytest.mark.parametrize(("xmin", "exponent"), [(1, 2.5), (7, 1.6), (40, 30)])
def test_discrete_draws_follow_the_hurwitz_zeta_law(xmin, exponent):
    law = PowerLaw(xmin=xmin, exponent=exponent, distance=0, discrete=True)
    draws = draw_power_law(law, 100_000, np.random.default_rng(1))
    counts = np.bincount(np.minimum(draws - xmin, 8).astype(int))

    def p_value(exponent):
        above = special.zeta(exponent, xmin + np.arange(9)) / special.zeta(exponent, xmin)
        return stats.chisquare(counts, -len(draws) * np.diff(above, append=0)).pvalue

    assert p_value(exponent) > 1e-3
    assert p_value(1.03 * exponent) < 1e-3


def test_the_share_above_stays_right_where_zeta_underflows():
    law = PowerLaw(xmin=900, exponent=300, distance=0, discrete=True)
    terms = (np.arange(900, 2000) / 900) ** -300.0
    assert share_at_least(law, np.array([905.0])) == pytest.approx(
        terms[5:].sum() / terms.sum(), 1e-3
    )
    gentle = dataclasses.replace(law, xmin=1, exponent=2)
    assert share_at_least(gentle, np.array([2.0])) == pytest.approx(1 - 6 / np.pi**2)


def test_continuous_likelihood_ratios_match_closed_forms():
    values = np.random.default_rng(1).lognormal(1, 1, 2000)
    tail = np.sort(np.append(values[values > 2], 2))

    def best(log_density, guess):
        found = optimize.minimize(lambda at: -log_density(*at).sum(), guess, method="Nelder-Mead")
        return log_density(*found.x)

    def lognormal(mu, sigma):
        law = stats.lognorm(sigma, scale=np.exp(mu))
        return law.logpdf(tail) - law.logsf(2)

    def truncated(exponent, rate):
        total = integrate.quad(lambda x: x**-exponent * np.exp(-rate * x), 2, np.inf)[0]
        return -exponent * np.log(tail) - rate * tail - np.log(total)

    power = stats.pareto.logpdf(tail, 1 / np.log(tail / 2).mean(), scale=2)
    gaps = {
        "lognormal": power - best(lognormal, [1, 1]),
        "exponential": power - stats.expon.logpdf(tail, 2, tail.mean() - 2),
        "truncated_power_law": power - best(truncated, [1, 0.1]),
    }
    rivals = compare_rivals(tail, np.ones(len(tail)), discrete=False)
    for name, gap in gaps.items():
        assert rivals[name].log_ratio == pytest.approx(gap.sum(), abs=1e-3)
    vuong = gaps["exponential"].mean() / gaps["exponential"].std() * len(tail) ** 0.5
    assert rivals["exponential"].p_value == pytest.approx(2 * stats.norm.sf(abs(vuong)), rel=1e-3)
    assert rivals["lognormal"].favours == rivals["truncated_power_law"].favours == "rival"


def test_the_discrete_likelihood_ratio_matches_zipf_against_geometric():
    values = np.random.default_rng(1).zipf(2.2, 2000).astype(float)
    tallied = np.array(np.unique(values, return_counts=True))
    law = fit_power_law(*tallied, discrete=True)
    assert law.xmin == 1
    gaps = stats.zipf.logpmf(values, law.exponent) - stats.geom.logpmf(values, 1 / values.mean())
    ratio = compare_rivals(*tallied, discrete=True)["exponential"]
    assert ratio.log_ratio == pytest.approx(gaps.sum(), abs=1e-3)
    assert ratio.favours == "power_law"

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from edgesat import InputError, as_data
from edgesat.groups.design import plan_design
from edgesat.groups.differences import find_differences
from edgesat.groups.features import Feature
from edgesat.groups.permutation import _Regression
from edgesat.groups.units import Unit

ANY = as_data([1, 1])


def design_of(paired=None, **animals):
    units = [
        Unit(group=group, name=str(animal), animal=str(animal), data=ANY)
        for group, members in animals.items()
        for animal in members
    ]
    return plan_design(units, paired)


def t_statistic(design, values, covariates=None):
    covariates = np.empty((len(values), 0)) if covariates is None else covariates[:, None]
    measures = values[:, None], covariates, np.ones(len(design.pairs), bool)
    regression = _Regression(design, measures, np.ones((len(values), 1)))
    differences, errors = regression(np.arange(len(values))[None])
    return (differences / errors)[0, 0, 0]


def compared(design, table, sizes=None, seed=1):
    features = [
        Feature(kind="paper" if i == 0 else "structure", name=str(i), label="", values=column)
        for i, column in enumerate(table.T)
    ]
    return find_differences(features, design, sizes or {}, seed)


def test_statistics_are_welchs_the_paired_one_and_robust_least_squares():
    values, size = np.random.default_rng(1).normal(size=(2, 14))
    apart = design_of(a=range(5), b=range(5, 14))
    welch = stats.ttest_ind(values[5:], values[:5], equal_var=False)
    assert t_statistic(apart, values) == pytest.approx(welch.statistic)
    paired = stats.ttest_rel(values[7:], values[:7])
    assert t_statistic(design_of(a=range(7), b=range(7)), values) == pytest.approx(paired.statistic)
    terms = sm.add_constant(np.column_stack([apart.groups, size]))
    robust = sm.OLS(values, terms).fit(cov_type="HC2")
    assert t_statistic(apart, values, size) == pytest.approx(robust.tvalues[1])


def test_one_measure_gets_the_exact_permutation_p_value():
    values = np.random.default_rng(2).normal(size=12) + np.repeat([0, 1], 6)
    exact = stats.permutation_test(
        (values[:6], values[6:]), lambda a, b: abs(a.mean() - b.mean()), alternative="greater"
    ).pvalue
    found = compared(design_of(a=range(6), b=range(6, 12)), values[:, None])
    assert found.p_value == pytest.approx(exact, abs=3 * (exact / 2000) ** 0.5)


def test_permutations_keep_each_animal_and_the_unpaired_apart():
    design = design_of(a=[*range(6), 10, 11], b=[12, *range(6)])
    orders = design.permutations(500, np.random.default_rng(3))
    assert design.pairing == "partly_paired"
    assert (orders[0] == np.arange(15)).all()
    assert (design.blocks[orders] == design.blocks).all()
    assert (np.sort(orders) == np.arange(15)).all()
    assert set(orders[:, 8]) == {6, 7, 8}


@pytest.mark.parametrize(
    ("animals", "smallest"),
    [
        ({"a": range(3), "b": range(3, 6)}, 2 / 20),
        ({"a": [0], "b": range(1, 10)}, 1 / 10),
        ({"a": range(6), "b": range(6)}, 2 / 64),
        ({"a": [0, 1], "b": [2, 3], "c": [4, 5]}, 6 / 90),
    ],
)
def test_the_smallest_p_value_is_that_of_counting(animals, smallest):
    assert design_of(**animals).smallest_p_value == pytest.approx(smallest, rel=0.2)


def test_pairing_is_set_aside_where_it_would_leave_no_test():
    assert design_of(a=range(5), b=range(5)).pairing == "set_aside"
    assert design_of(True, a=range(5), b=range(5)).pairing == "paired"
    assert design_of(False, a=range(8), b=range(8)).pairing == "unpaired"
    assert design_of(a=range(8), b=range(8), c=range(8, 16)).pairing == "set_aside"
    with pytest.raises(InputError, match="nothing can be paired"):
        design_of(True, a=range(5), b=range(5, 10))


def test_lists_are_paired_by_position_only_on_request():
    units = [Unit(group=g, name=str(i), animal=None, data=ANY) for g in "ab" for i in range(7)]
    assert plan_design(units, None).pairing == "unpaired"
    assert plan_design(units, True).blocks.tolist() == [*range(1, 8)] * 2


def test_pairing_finds_what_differences_between_animals_hide():
    generator = np.random.default_rng(4)
    animals = {"a": [*range(10), 20, 21, 22], "b": [*range(10), 23, 24, 25]}
    table = 8 * generator.normal(size=(26, 5))[[*animals["a"], *animals["b"]]]
    table += generator.normal(size=(26, 5))
    table[13:, 0] += 3
    paired = compared(design_of(**animals), table)
    assert [each.name for each in paired.differences if each.differs] == ["0"]
    assert paired.differences[0].low < 3 < paired.differences[0].high
    assert compared(design_of(False, **animals), table).p_value > 0.2


def test_trials_of_one_animal_count_once():
    design = design_of(a=[0] * 10 + [1] * 10, b=[2] * 10 + [3] * 10)
    assert design.by_row(np.arange(40.0)[:, None])[:, 0].tolist() == [4.5, 14.5, 24.5, 34.5]
    assert compared(design, np.arange(40.0)[:, None]).p_value > 0.25


def test_p_values_are_uniform_and_agree_with_the_intervals():
    generator, design = np.random.default_rng(5), design_of(a="abcd", b="efghi", c="jklmno")
    p_values = []
    for seed in range(80):
        found = compared(design, generator.lognormal(size=(15, 6)), seed=seed)
        p_values.append(found.p_value)
        for each in found.differences:
            assert each.differs == (not each.low <= 0 <= each.high)
            assert each.p_value >= found.p_value
    assert stats.kstest(p_values, "uniform").pvalue > 0.01
    assert stats.kstest(np.square(p_values), "uniform").pvalue < 0.01


def test_what_follows_size_is_no_difference_and_is_not_extrapolated():
    generator, design = np.random.default_rng(6), design_of(a=range(15), b=range(15, 30))
    nodes = np.concatenate([np.linspace(20, 50, 15), np.linspace(40, 100, 15)])
    table = np.log(nodes)[:, None] + 0.1 * generator.normal(size=(30, 3))
    assert compared(design, table).p_value < 0.01
    assert compared(design, table, {"nodes": nodes}).p_value > 0.05
    apart = compared(design, table, {"nodes": nodes + 100 * design.groups})
    assert (apart.p_value, apart.unmatched) == (1, ("nodes",))
    assert {each.p_value for each in apart.differences} == {None}

"""The one rule for answers, on evidence that is given."""

import numpy as np
import pytest

from edgesat.answers import Evidence, MechanismAnswer, decide, odds_between
from edgesat.mechanisms.catalogue import catalogue
from edgesat.report.wording import saturation_answer
from edgesat.support.estimate import Estimate

NAMES = ["preference", "fitness", "closure"]
EFFECT = Estimate(estimate=0.5, low=0.3, high=0.7)


def weighed(chances, slight=()):
    """`chances` are those of sets, written as the mechanisms' initials."""
    sets = np.array([[name[0] in initials for name in NAMES] for initials in chances])
    weights = np.array(list(chances.values()))
    alone = dict(zip(NAMES, weights @ sets, strict=True))
    return Evidence(
        mechanisms=[catalogue()[name] for name in NAMES],
        sets=sets,
        weights=weights,
        sizeable={name: 0 if name in slight else chance for name, chance in alone.items()},
        effects=dict.fromkeys(NAMES, EFFECT),
        probability=alone,
    )


def decided(chances, doubts=None, slight=()):
    return decide(weighed(chances, slight), doubts or {})


@pytest.mark.parametrize(
    ("chance", "needed"), [(0.96, "yes"), (0.94, "unknown"), (0.06, "unknown"), (0.04, "no")]
)
def test_an_answer_takes_strong_evidence(chance, needed):
    answer = decided({"c": chance, "": 1 - chance}).mechanisms["closure"]
    assert (answer.needed, answer.probability) == (needed, pytest.approx(chance))
    assert answer.effect.determined == (needed != "unknown")


def test_a_sure_but_negligible_effect_is_not_needed():
    assert decided({"c": 1.0}, slight=["closure"]).mechanisms["closure"].needed == "no"


@pytest.mark.parametrize(
    ("chances", "either"),
    [
        ({"p": 0.5, "f": 0.48, "": 0.02}, (("preference", "fitness"),)),
        ({"p": 0.5, "f": 0.4, "": 0.1}, ()),
        ({"p": 0.9, "f": 0.09, "": 0.01}, ()),
        ({"p": 0.34, "f": 0.33, "c": 0.33}, (("preference", "fitness", "closure"),)),
    ],
)
def test_a_group_is_surely_needed_while_no_member_nearly_suffices(chances, either):
    assert decided(chances).either == either


def test_a_doubt_withdraws_the_answer_and_all_that_rests_on_it():
    chances = {"pc": 0.5, "fc": 0.5}
    assert decided(chances).explanations == (("closure",),)
    found = decided(chances, {"closure": "A check failed.", "fitness": "A check failed."})
    assert (found.either, found.explanations) == ((), ())
    assert found.mechanisms["closure"].needed == "unknown"
    assert found.mechanisms["closure"].reason == "A check failed."


@pytest.mark.parametrize(
    ("chances", "explanations"),
    [
        ({"pc": 0.85, "c": 0.15}, (("preference", "closure"),)),
        ({"pc": 0.6, "c": 0.4}, (("closure",),)),
        ({"p": 0.5, "f": 0.5}, ()),
        ({"": 0.9, "p": 0.1}, ((),)),
    ],
)
def test_only_a_probable_set_is_named(chances, explanations):
    assert decided(chances).explanations == explanations


def test_odds_set_the_one_alone_against_the_other_alone():
    odds = odds_between(weighed({"p": 0.3, "pc": 0.3, "f": 0.2, "pf": 0.2}))
    assert odds["preference"]["fitness"] == pytest.approx(3, rel=1e-4)
    assert odds["fitness"]["preference"] == pytest.approx(1 / 3, rel=1e-4)
    assert odds["preference"]["closure"] == 1000


@pytest.mark.parametrize(
    ("inside", "low", "high", "matters"),
    [
        ("yes", 0.3, 0.5, "yes"),
        ("yes", 0.2, 0.5, "unknown"),
        ("unknown", 0.3, 0.5, "unknown"),
        ("yes", 0.05, 0.2, "no"),
    ],
)
def test_saturation_matters_where_inside_edges_are_needed_and_many_lost(inside, low, high, matters):
    answer = MechanismAnswer(needed=inside, reason="", effect=None)
    assert saturation_answer(answer, Estimate(estimate=low, low=low, high=high))[0] == matters

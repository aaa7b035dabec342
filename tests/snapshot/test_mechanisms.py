"""The rules for yes, no and unknown, on trials whose outcomes are given."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest

from edgesat.models.composed.model import COMPOSED, MECHANISMS
from edgesat.models.family import Size
from edgesat.report.mechanisms import answer_for
from edgesat.snapshot.inquiry import inquire
from edgesat.snapshot.joint_test import Rank
from edgesat.snapshot.mechanisms import judge_mechanisms
from edgesat.snapshot.space import Points, Space
from edgesat.snapshot.trial import Outcome

SPACE = Space(COMPOSED, Size(300, 900))
NAMES = [mechanism.name for mechanism in MECHANISMS]


def judge(modes, *, nodes=300, simpler=None):
    """Each mode is its mechanisms' effects, its evidence, and its p-values: for each half,
    and then past the priors' bounds, where those differ."""
    effects = {
        name: np.array([mode[0].get(name, 0.0) for mode in modes])
        for name in [*NAMES, "lost_share"]
    }
    on = np.array([[name in mode[0] for name in SPACE.names] for mode in modes])
    points = Points(np.arange(len(modes))[:, np.newaxis] * np.ones(on.shape), on)

    @functools.cache
    def trial(index):
        one, *others = modes[index][2:]
        other, past = [*others, one, one][:2]

        def settle(level, past_bounds=False):
            halves = (past, past) if past_bounds else (one, other)
            return Outcome(tuple(Rank(round(1000 * p), 1000, 1) for p in halves))

        grown = SimpleNamespace(effects={name: each[[index]] for name, each in effects.items()})
        return SimpleNamespace(
            settle=settle,
            evidence=modes[index][1],
            lead_over=lambda rival: modes[index][1] - rival.evidence - 15 * rival.at_bound,
            at_bound=len(others) == 2,
            final=settle(0.05),
            fails_past_bounds=lambda level: past <= level,
            closest=SimpleNamespace(networks=lambda _: grown, gap=index),
        )

    def draw(count, purpose, chances):
        rows = np.random.default_rng(1).choice(len(modes), count, p=chances / chances.sum())
        drawn.effects = {name: each[rows] for name, each in effects.items()}
        return points[rows], rows

    drawn = SimpleNamespace()
    target = SimpleNamespace(n=nodes, affordable=lambda most, fewest: most, grow=lambda *_: drawn)
    target.branch = lambda _: target
    posterior = SimpleNamespace(
        space=SPACE,
        target=target,
        halves=[SimpleNamespace(modes=SimpleNamespace(points=points))],
        evidence=np.array([mode[1] for mode in modes], float),
        misfit=np.linspace(1, 0.5, len(modes)),
        trial=trial,
        draw=draw,
    )
    return judge_mechanisms(inquire(posterior), simpler or {})


CLOSURE, TEAMS = {"closure": 0.6}, {"teams": 0.5}


@pytest.mark.parametrize(
    ("modes", "needed", "cause"),
    [
        ([(CLOSURE, 0, 0.5), (TEAMS, -20, 0)], "yes", "rivals_fail"),
        ([(CLOSURE, 0, 0.5), (TEAMS, -6, 0)], "yes", "rivals_fail"),
        ([(CLOSURE, 0, 0.5), (TEAMS, -20, 0.03)], "yes", "rivals_fail"),
        ([(CLOSURE, 0, 0.5), (TEAMS, -20, 0.2)], "unknown", "only_less_probable"),
        (
            [(TEAMS, 0, 0.01), (CLOSURE, -4.5, 0.5), (TEAMS | CLOSURE, -9, 0.5)],
            "unknown",
            "too_close",
        ),
        ([(CLOSURE, 0, 0.5), (TEAMS, -6, 0.02)], "unknown", "too_close"),
        ([(CLOSURE, 0, 0.5), (TEAMS, -2, 0)], "unknown", "too_close"),
        ([(CLOSURE, 0, 0.5), (TEAMS, -20, 0, 0, 0.2)], "unknown", "at_bound"),
        ([(CLOSURE, 0, 0.5), (TEAMS, -6, 0.2)], "unknown", "substitute"),
        ([(CLOSURE, 0, 0.01), (TEAMS, -20, 0)], "unknown", "nothing_fits"),
        ([(TEAMS, 0, 0.5), (TEAMS | CLOSURE, -8, 0.5)], "no", "negligible"),
        ([(TEAMS, 0, 0.5), (TEAMS | {"closure": 0.05}, 0, 0.5)], "no", "negligible"),
        ([(TEAMS, 0, 0.5), (TEAMS | CLOSURE, -2, 0.5)], "unknown", "too_little"),
    ],
)
def test_an_answer_claims_no_more_than_the_trials_show(modes, needed, cause):
    judgement = judge(modes).judgements["closure"]
    assert (judgement.needed, judgement.cause) == (needed, cause)
    assert answer_for("closure", judgement).reason.endswith(".")
    assert judge(modes, nodes=20).judgements["closure"].needed == "unknown"


def test_a_simpler_model_that_fits_without_a_mechanism_forbids_a_yes():
    modes = [(CLOSURE, 0, 0.5), (TEAMS, -20, 0)]
    assert judge(modes, simpler={frozenset(): 0.3}).judgements["closure"].needed == "unknown"


def test_the_simplest_model_that_fits_forbids_a_no_for_what_it_has():
    found = judge(
        [(TEAMS, 0, 0.5)], simpler={frozenset({"inside"}): 0.3, frozenset({"fitness"}): 0.3}
    )
    answers = found.judgements["inside"].needed, found.judgements["fitness"].needed
    assert (*answers, found.saturation_matters) == ("unknown", "no", "unknown")


def test_explanations_are_the_smallest_sets_that_pass_and_the_most_probable_is_first():
    found = judge([(CLOSURE | TEAMS, 0, 0.9), (TEAMS, -1, 0.3), (CLOSURE, -3, 0.6), ({}, -30, 0)])
    assert found.explanations == (("teams",), ("closure",))
    assert found.judgements["teams"].substitutes == ("closure",)


def test_where_nothing_fits_the_closest_set_is_described_without_intervals():
    found = judge([(CLOSURE, 0, 0.01), (TEAMS, -20, 0)])
    assert (found.explanations, found.closest) == ((), ("closure",))
    assert not found.judgements["closure"].effect.determined


@pytest.mark.parametrize(
    ("lost", "rival", "matters"), [(0.4, 0, "yes"), (0.1, 0, "no"), (0.4, 0.3, "unknown")]
)
def test_saturation_matters_where_inside_edges_are_needed_and_many_are_lost(lost, rival, matters):
    found = judge([({"inside": 0.5, "lost_share": lost}, 0, 0.5), (TEAMS, -6, rival)])
    assert found.saturation_matters == matters


@pytest.mark.parametrize(("odds", "needed", "high"), [(100, "unknown", 0.15), (5000, "no", 0)])
def test_a_sizeable_effect_is_ruled_out_only_by_long_odds(odds, needed, high):
    found = judge([({}, 0, 0.5), ({"copying": 0.15}, -np.log(odds), 0.5)]).judgements["copying"]
    assert (found.needed, found.effect.high) == (needed, high)

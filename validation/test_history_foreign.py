"""Answers on histories that the law did not make."""

import numpy as np
import pytest

import edgesat as es
from tests.literal_events import network_of
from validation.foreign_generators import HISTORIES
from validation.foreign_histories import DIRECTED, OTHERS

FIRST_SEED = 100


@pytest.mark.parametrize(
    ("cases", "seeds"),
    [(HISTORIES, 10), (DIRECTED, 3), (OTHERS, 3)],
    ids=["foreign", "directed", "others"],
)
def test_few_answers_are_false_and_most_mechanisms_are_named(cases, seeds):
    false, named, changes = [], [], []
    for name, (generate, absent, present) in cases.items():
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            made = generate(seed)
            network = network_of(made) if isinstance(made, list) else made
            fit = es.fit_history(network, all_events=network.directed, workers=1)
            answers = {key: each.needed for key, each in fit.mechanisms.items()}
            wrong = [key for key in absent if answers.get(key) == "yes"]
            wrong += [f"no {key}" for key in present if answers[key] == "no"]
            found = [answers[key] == "yes" or any(key in x for x in fit.either) for key in present]
            if wrong or not all(found) or fit.change_points:
                changed = [[*point.changed] for point in fit.change_points]
                print(f"\n{name} {seed}: false {wrong}, named {found}, changes {changed}", end="")
            false.append(bool(wrong))
            changes.append(bool(fit.change_points))
            named += found
    print(
        f"\nfalse in {sum(false)} of {len(false)} runs, a change point in {sum(changes)};", end=" "
    )
    print(f"named {sum(named)} of {len(named)}")
    assert np.mean(false) <= 0.05
    assert np.mean(named) >= 0.7

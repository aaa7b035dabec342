"""The kernel has the law of its twin, and the same test tells it from a near miss."""

import random
from dataclasses import replace

import pytest

import edgesat as es
from tests.models import composed_twin
from tests.models.samples import agreement, from_kernel, shape_and_history

NODES, EDGES, LITERAL, COMPILED = 24, 56, 300, 1500

# fmt: off
CASES = {
    "nothing on": ({}, {"preference": 0.3}),
    "preference": ({"preference": 1.3}, {"preference": 1.1}),
    "aversion": ({"preference": -2}, {"preference": -1.3}),
    "fitness": ({"fitness": 1}, {"fitness": 0.8}),
    "bounded fitness": ({"fitness": 1.5, "fitness_skew": -1}, {"fitness_skew": -0.4}),
    "heavy fitness": ({"fitness": 1.5, "fitness_skew": 0.7}, {"fitness_skew": -0.3}),
    "ageing": ({"ageing": 6}, {"ageing": 5}),
    "inside": ({"inside": 0.5}, {"inside": 0.45}),
    "late inside": ({"inside": 0.5, "pace": 3}, {"pace": 2.7}),
    "inside among hubs": ({"inside": 0.55, "preference": 4}, {"preference": 2}),
    "closure": ({"closure": 0.6}, {"closure": 0.5}),
    "copying": ({"copying": 0.8}, {"copying": 0.6}),
    "duplicates": ({"copying": 1, "inheritance": 0.8}, {"inheritance": 0.5}),
    "ring": ({"locality": 0.9, "reach": 5}, {"reach": 7}),
    "square": ({"locality": 0.9, "reach": 4, "dimensions": 2}, {"locality": 0.75}),
    "groups": ({"locality": 0.9, "reach": 8, "dimensions": 0, "group_spread": 0.6},
               {"locality": 0.75}),
    "teams": ({"teams": 0.5, "team_size": 1.5, "team_spread": 0.8}, {"teams": 0.35}),
    "varied m": ({"m_spread": 1}, {"m_spread": 0.8}),
    "densification": ({"densification": 1}, {"densification": 0.8}),
    "founding": ({"founding": 0.15}, {"founding": 0.1}),
    "forest": ({"edges": 19, "preference": 1}, {"preference": 0.3}),
    "static": ({"static": 1, "fitness": 0.8}, {"fitness": 0.65}),
    "static and sparse": ({"static": 1, "edges": 20, "fitness": 1.5}, {"fitness": 0.8}),
    "evenness": ({"static": 1, "fitness": 0.3, "evenness": 4}, {"evenness": 2}),
    "turns": ({"static": 1, "turns": 1, "locality": 0.8, "reach": 5}, {"locality": 0.72}),
    "static square": ({"static": 1, "locality": 1, "reach": 5, "dimensions": 2}, {"reach": 7}),
    "static mix": ({"static": 1, "teams": 0.3, "closure": 0.4, "copying": 0.5, "fitness": 0.5},
                   {"teams": 0.1}),
    "inside mix": ({"inside": 0.5, "closure": 0.3, "copying": 0.6, "locality": 0.8, "reach": 6},
                   {"closure": 0.5}),
    "everything": ({"preference": 0.8, "fitness": 0.5, "ageing": 2, "inside": 0.3, "closure": 0.3,
                    "copying": 0.4, "inheritance": 0.5, "locality": 0.6, "reach": 6, "teams": 0.3,
                    "m_spread": 0.7, "densification": 0.5, "founding": 0.05}, {"teams": 0.1}),
}
# fmt: on


@pytest.mark.parametrize("case", CASES)
def test_the_kernel_matches_its_twin(case):
    settings, near_miss = CASES[case]
    model, rng = es.Composed(**{"edges": EDGES} | settings), random.Random(1)
    grown = [composed_twin.grow(NODES, model, rng) for _ in range(LITERAL)]
    literal = shape_and_history(grown, NODES)
    ours, missed = (
        shape_and_history(from_kernel(NODES, each, COMPILED), NODES)
        for each in (model, replace(model, **near_miss))
    )
    assert agreement(ours, literal) > 1e-3
    assert agreement(missed, literal) < 1e-4

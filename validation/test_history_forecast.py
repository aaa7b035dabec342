"""Forecasts against what an independent generator went on to do."""

import numpy as np
from scipy import stats

import edgesat as es
from tests.literal_growth import Literal

RULES = [
    {"preference": 1, "inside": 0.8},
    {"fitness": 1, "inside": 0.6},
    {"preference": 1, "closure": 0.5, "inside": 0.6},
    {"preference": 1, "ageing": 4, "teams": 0.4},
]
RUNS = 20


def test_bands_hold_what_happened_and_links_form_as_often_as_foretold():
    networks = [
        Literal([96, index, run], edges=1200, **rule).network("steps")
        for index, rule in enumerate(RULES)
        for run in range(RUNS)
    ]
    tests = [es.forecast(each, 200, replicates=59, rng=1, workers=1).back_test for each in networks]
    fields = [
        name for name in vars(tests[0]) if name.startswith(("degrees", "hubs", "gain", "link"))
    ]
    mean = {name: np.mean([getattr(test, name) for test in tests]) for name in fields}
    bands = [(test.outlook.new_nodes, test.new_nodes) for test in tests]
    mean["new_nodes_covered"] = np.mean([band.low <= count <= band.high for band, count in bands])
    print("\n", {name: round(float(value), 3) for name, value in mean.items()})
    assert min(mean["degrees_covered"], mean["hubs_covered"]) >= 0.92
    # There is only one count of new nodes in each history, so its coverage is rough.
    assert (
        stats.binomtest(round(mean["new_nodes_covered"] * len(tests)), len(tests), 0.95).pvalue
        > 0.01
    )
    assert mean["gain_error"] < mean["gain_error_by_degree"]
    assert 0.75 < mean["links_formed"] / mean["links_expected"] < 1.33

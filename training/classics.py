"""The paper's rule and its relatives, which the composed model's prior seldom comes near."""

import numpy as np

from edgesat.models.extended import Extended
from edgesat.models.saturation import rough_inside_edges
from edgesat.models.word_web import WordWeb
from training.labelled import Labelled, log_uniform


def classics(size, count, rng):
    return (_classic(size.nodes, size.edges, rng) for _ in range(count))


def _classic(n, edges, rng):
    m = int(log_uniform(rng, 1, max(min(edges / n, 10), 1) + 0.999))
    rates = np.append(0, np.geomspace(0.01, 2000, 40))
    made = [rough_inside_edges(n, 1 / (1 + rate)) for rate in rates]
    rate = np.interp(edges - m * n, made, rates)
    if rng.random() < 0.1:
        m, model = 1, WordWeb(c=2 * max(edges - n, 1) / n**2)
    else:
        varied = {
            "m_spread": rng.uniform(0, 1.5),
            "a": rng.uniform(0.4, 1.3),
            "fitness_spread": rng.uniform(0.1, 1.2),
        }
        kept = {name: value for name, value in varied.items() if rng.random() < 0.25}
        model = Extended(p=1 / (1 + rate), m=m, **kept)
    grown = model.simulate(n, int(rng.integers(2**63)))
    effects = {"preference": getattr(model, "a", 1)}
    if spread := getattr(model, "fitness_spread", 0):
        effects["fitness"] = spread
    if rate or isinstance(model, WordWeb):
        effects["inside"] = max(1 - m * (n - (m + 1) / 2) / len(grown.edges), 0)
        effects["lost_share"] = grown.lost_share
    return Labelled(grown.edges, effects)

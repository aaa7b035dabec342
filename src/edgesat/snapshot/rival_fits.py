"""Fit the word web and the uniform random graph to one network's degrees."""

import math

from edgesat.engine.workspace import pair_count
from edgesat.models.random_graph import RandomGraph
from edgesat.models.word_web import WordWeb
from edgesat.snapshot.edge_match import EdgeMatch
from edgesat.snapshot.goodness import judge_model
from edgesat.snapshot.model_fit import ModelFit
from edgesat.snapshot.target import Target
from edgesat.support.estimate import Estimate


def fit_word_web(target: Target) -> ModelFit:
    """Match c to the edge count, and test the result."""

    def c_at(level: float) -> float:
        return 2 * math.expm1(level) / target.n

    n, seed, runner = target.n, target.seed, target.runner
    match = EdgeMatch(lambda level: WordWeb(c=c_at(level)), n, target.edges, n - 1, seed, runner)
    level, lost_share = match.refine(match.rough_level())
    c = Estimate(estimate=c_at(level.estimate), low=c_at(level.low), high=c_at(level.high))
    model, settings = WordWeb(c=c.estimate), {"c": c.estimate}
    return judge_model(target, model, parameters={"c": c}, settings=settings, lost_share=lost_share)


def fit_random(target: Target) -> ModelFit:
    """Test the uniform random graph, which has nothing to fit.

    Only linked nodes are judged, as for every model, and an edge list shows no others. So
    the graph gets as many more nodes as it would be expected to leave isolated.
    """
    nodes = target.n + _unseen_nodes(target.n, target.edges)
    model = RandomGraph(edges=min(target.edges, pair_count(nodes)))
    return judge_model(target, model, nodes=nodes, parameters={}, settings=model.parameters)


def _unseen_nodes(linked: int, edges: int) -> int:
    nodes = float(linked)
    for _ in range(50):
        isolated_share = (1 - min(2 * edges / (nodes * (nodes - 1)), 1)) ** (nodes - 1)
        nodes = linked / (1 - isolated_share)
    return round(nodes) - linked

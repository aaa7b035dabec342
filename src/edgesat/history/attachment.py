"""The attachment kernel A(k), as a power of degree and with no form assumed; and each fitness."""

from dataclasses import replace

import numpy as np

from edgesat.history.effects import Z
from edgesat.history.growth import fitness_posterior
from edgesat.history.likelihood import Likelihood
from edgesat.history.result import Kernel, NodeFitness
from edgesat.history.rule import SHAPE, Rule
from edgesat.mechanisms.law import Law, Term
from edgesat.mechanisms.preference import PREFERENCE
from edgesat.network import Network
from edgesat.support.estimate import Estimate

_CHOICES_PER_KNOT = 10
_MOST_KNOTS = 9


def power_alone(likelihood: Likelihood) -> tuple[Estimate, Rule]:
    """Fit k**a with nothing else on, but for saturation."""
    rule = {"exponent": 0.5, "free_by_degree": 0.5}
    fit = likelihood.maximise({k: v for k, v in rule.items() if k in likelihood.menu.coefficients})
    value, reach = fit.rule["exponent"], Z * float(np.sqrt(fit.covariance[0, 0]))
    found = Estimate(estimate=value, low=value - reach, high=value + reach, determined=reach < 1)
    return found, fit.rule


def attachment_kernel(likelihood: Likelihood, rule: Rule) -> Kernel | None:
    """Put in place of the rule's preference a curve that is straight, in logs, between knots."""
    table, menu = likelihood.table, likelihood.menu
    logs = table.rows.terms[:, menu.coefficients["exponent"].column]
    is_counted = likelihood.used[table.entry_of_pick] & (table.plan_of_picks["reading"] == 0)
    degrees = np.sort(np.exp(logs[table.sheets.pick_rows[is_counted]]).round().astype(int))
    ratio = max(1.6, (degrees[-1] / degrees[0]) ** (1 / (_MOST_KNOTS - 1)))
    knots = [int(degrees[0])]
    while knots[-1] < degrees[-1]:
        above = degrees[degrees > knots[-1]]
        knot = max(round(knots[-1] * ratio), int(above[:_CHOICES_PER_KNOT][-1]))
        is_last = np.sum(degrees > knot) < _CHOICES_PER_KNOT or knot * ratio**0.5 > degrees[-1]
        knots.append(int(degrees[-1]) if is_last else knot)
    if len(knots) < 2:
        return None
    reference = min(knots, key=lambda knot: abs(np.log(knot / np.median(degrees))))
    free = np.array(knots) != reference
    start = {f"knot {k}": rule.get("exponent", 0) * float(np.log(k / reference)) for k in knots}
    del start[f"knot {reference}"]
    hats = [np.interp(logs, np.log(knots), peak) for peak in np.eye(len(knots))[free]]
    curve = replace(
        PREFERENCE, name="kernel", law=Law(terms=tuple(Term(k, low=-40, high=40) for k in start))
    )
    table = replace(
        table,
        menu=replace(menu, mechanisms=[*menu.mechanisms, curve]),
        rows=table.rows._replace(terms=np.hstack([table.rows.terms, np.array(hats, np.float32).T])),
    )
    others = {
        name: at for name, at in rule.items() if name not in menu.owned(rule, PREFERENCE.name)
    }
    fit = Likelihood(table, likelihood.used).maximise(start | others, 0.5)
    ends = np.zeros((3, len(knots)))
    errors = np.minimum(np.sqrt(fit.covariance.diagonal()[: len(start)]), 10)
    ends[:, free] = fit.values[: len(start)] + np.outer([0, -Z, Z], errors)
    estimate, low, high = map(tuple, np.exp(ends).tolist())
    return Kernel(degrees=tuple(knots), estimate=estimate, low=low, high=high, reference=reference)


def node_fitness(network: Network, likelihood: Likelihood, rule: Rule) -> NodeFitness:
    """Tabulate each node's fitness, in the role in which it varies more: mostly, as a partner."""
    side = 1 - np.argmax(likelihood.menu.weights(rule).extras[:SHAPE][::-1])
    logs, variance = (each[:, side] for each in fitness_posterior(likelihood.table, rule))
    order = np.argsort(-logs, kind="stable")
    spread = np.outer([0, -Z, Z], np.sqrt(variance)) - np.outer([0, 0.5, 0.5], variance)
    fitness, low, high = map(tuple, np.exp(logs + spread)[:, order].round(4).tolist())
    labels = likelihood.table.steps.labels[order].tolist()
    return NodeFitness(
        node=tuple(str(i) if network.names is None else network.names[i] for i in labels),
        degree=tuple(network.degrees[labels].tolist()),
        fitness=fitness,
        low=low,
        high=high,
    )

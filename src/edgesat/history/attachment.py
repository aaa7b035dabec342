"""The attachment kernel A(k), as a power of degree and with no form assumed."""

import numpy as np
from scipy import special

from edgesat.history.fitness import posterior
from edgesat.history.likelihood import Fit, Likelihood
from edgesat.history.result import Kernel, NodeFitness
from edgesat.history.selection import Z, measure
from edgesat.history.terms import TERMS, Rule
from edgesat.history.weights import EXPOSURE, HITS
from edgesat.network import Network
from edgesat.support.estimate import LEVEL, Estimate

_CHOICES_PER_KNOT = 10
_MOST_KNOTS = 9


def power_alone(likelihood: Likelihood) -> Fit:
    """Fit k**a with nothing else on."""
    return likelihood.maximise(
        {"exponent": 0.5} | ({"retry": 0.5} if likelihood.bears_on("retry") else {})
    )


def attachment_exponent(fit: Fit) -> Estimate:
    value, error = measure(fit, lambda rule: rule["exponent"])
    return Estimate(
        estimate=value, low=value - Z * error, high=value + Z * error, determined=Z * error < 1
    )


def attachment_kernel(likelihood: Likelihood, rule: Rule) -> Kernel | None:
    """Put in place of the rule's preference a curve that is straight, in logs, between knots."""
    choices = likelihood.choices
    used = np.repeat(likelihood.used, choices.events.sizes)
    degrees = np.sort(choices.events.drawn_degrees[used])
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
    slope = rule.get("exponent", 0)
    start = {f"knot {k}": slope * float(np.log(k / reference)) for k in knots if k != reference}
    others = {
        name: at
        for name, at in rule.items()
        if TERMS[name].mechanism != "preference" and name not in ("even", "pair_both_even")
    }
    fixed = {name: others.pop(name) for name in ("bounded", "heavy") if name in others}
    fit = likelihood.maximise(start | others, fixed | {f"knot {reference}": 0.0}, roughly=True)
    logs, errors = np.array([measure(fit, lambda at, k=k: at[f"knot {k}"]) for k in knots]).T  # type: ignore[misc]
    estimate, low, high = np.exp(logs + np.outer([0, -Z, Z], errors)).tolist()
    return Kernel(
        degrees=tuple(knots),
        estimate=tuple(estimate),
        low=tuple(low),
        high=tuple(high),
        reference=reference,
    )


def node_fitness(network: Network, likelihood: Likelihood, fit: Fit) -> NodeFitness:
    """Tabulate each node's fitness, under a rule that has fitness on."""
    events = likelihood.choices.events
    state = likelihood.weigh(fit.rule, fit.point.credit, to_end=True).state
    mean, shape = posterior(fit.rule, state[:, HITS], state[:, EXPOSURE])
    ends = np.array([LEVEL / 2, 1 - LEVEL / 2])[:, None]
    variance = np.log1p(1 / shape)
    lognormal = special.ndtri(ends) * np.sqrt(variance) - variance / 2
    low, high = mean * np.exp(lognormal)
    order = np.argsort(-mean, kind="stable")
    labels = events.labels[order].tolist()
    return NodeFitness(
        node=tuple(str(i) if network.names is None else network.names[i] for i in labels),
        degree=tuple(network.degrees[labels].tolist()),
        fitness=tuple(mean[order].round(4).tolist()),
        low=tuple(low[order].round(4).tolist()),
        high=tuple(high[order].round(4).tolist()),
    )

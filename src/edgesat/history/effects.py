"""How large things are in a fitted rule: each mechanism's effect, the kernel, and each fitness."""

import math
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy import special

from edgesat.history.events import names_of
from edgesat.history.likelihood import Fit, Likelihood, Scorer
from edgesat.history.result import Kernel, NodeFitness
from edgesat.history.rule import CHOOSER, OF_PAIRS, PARTNER, ROLES, SHAPE, Coefficient, Rule
from edgesat.mechanisms.fitness import log_spread
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.mechanisms.preference import PREFERENCE
from edgesat.network import FloatArray, IntArray, Network
from edgesat.support.estimate import LEVEL, Estimate

Z = float(special.ndtri(1 - LEVEL / 2))
_VAST_SPREAD = 3
_VAGUE = 8
"""An interval that is wider than so many small sizes determines nothing."""
_FEWEST_CHOOSERS, _CHOICES_PER_KNOT, _MOST_KNOTS = 10, 10, 9


class Size(NamedTuple):
    effect: Estimate
    sizeable: float  # The chance that it is above the `small` size.
    small: float
    of_choosers: bool = False  # Whether it is sizeable only in who chooses, not in who is chosen.


def size_of(mechanism: Mechanism, fit: Fit) -> Size:
    menu, small = fit.likelihood.menu, mechanism.effect.small
    owned, usual = menu.owned(fit.rule, mechanism.name), menu[menu.usual[mechanism.name]]
    if usual.of == "hidden":
        square, error = _squared_spread(fit)
        if square > 4 * error:
            return _size(square**0.5, error / (2 * square**0.5), small, 0)
        ends = np.sqrt(np.maximum(square + Z * error * np.array([0, -1, 1]), 0))
        if square > _VAST_SPREAD**2:  # Its error is then in proportion to itself.
            ends = np.sqrt(square * np.exp(Z * min(error / square, 3) * np.array([0, -1, 1])))
        return Size(_estimate(ends, small), _size(square, error, small**2, 0).sizeable, small)
    if mechanism.effect.is_share:
        return _size(*_share(owned, fit), small, 0, 1)
    partners, choosers = (
        _size(*_in_usual_units(owned, usual, roles, fit), small, -np.inf if usual.low < 0 else 0)
        for roles in (OF_PAIRS, (CHOOSER,))
    )
    is_seen = fit.pick_weights @ (fit.likelihood.table.roles == CHOOSER) >= _FEWEST_CHOOSERS
    is_larger = is_seen and choosers.sizeable > 0.5 > partners.sizeable
    return choosers._replace(of_choosers=True) if is_larger else partners


def share_of_edges(part: IntArray, sizes: IntArray) -> Estimate:
    """The share of edges in some events, with Wilson's interval for edges that come in clumps."""
    total, squares, own = sizes.sum(), int(sizes @ sizes), int(part @ part)
    share = float(part.sum() / total)
    spread = (1 - share) ** 2 * own + share**2 * max(squares - own, 0)
    count = total**2 * (share * (1 - share) / spread if 0 < share < 1 else 1 / squares)
    reach = Z * np.sqrt(share * (1 - share) / count + Z**2 / 4 / count**2) * np.array([-1, 1])
    low, high = ((share + Z**2 / 2 / count + reach) / (1 + Z**2 / count)).round(12).tolist()
    return Estimate(estimate=share, low=abs(low), high=high)


def _estimate(ends: FloatArray, small: float) -> Estimate:
    value, low, high = (ends.round(4) + 0.0).tolist()
    is_narrow = high - low < max(_VAGUE * small, abs(value))
    return Estimate(estimate=value, low=low, high=high, determined=is_narrow)


def _size(value: float, error: float, small: float, least: float, most: float = np.inf) -> Size:
    ends = np.clip(value + Z * error * np.array([0, -1, 1]), least, most)
    beyond = special.ndtr((np.array([value, -value]) - small) / max(error, 1e-9))
    return Size(_estimate(ends, small), float(beyond[0] + beyond[1] * (least < 0)), small)


def _linear(by_name: Rule, fit: Fit) -> tuple[float, float]:
    """A weighted sum of the coefficients, and its standard error."""
    slopes = np.array([by_name.get(name, 0.0) for name in fit.rule])
    return float(slopes @ fit.values), math.sqrt(max(slopes @ fit.covariance @ slopes, 0))


def _side_of_fitness(fit: Fit) -> int:
    """The role in which fitness varies more: mostly, as a partner."""
    variance = fit.likelihood.menu.weights(fit.rule).extras
    return CHOOSER if variance[CHOOSER] > variance[PARTNER] else PARTNER


def _squared_spread(fit: Fit) -> tuple[float, float]:
    menu, side = fit.likelihood.menu, _side_of_fitness(fit)

    def square(rule: Rule) -> float:
        return log_spread(*menu.weights(rule).extras[[side, SHAPE]]) ** 2

    hidden = {name: at for name, at in fit.rule.items() if menu[name].of == "hidden"}
    slopes = {x: (square(hidden | {x: hidden[x] + 1e-4}) - square(hidden)) / 1e-4 for x in hidden}
    return square(hidden), _linear(slopes, fit)[1]


def _in_usual_units(
    owned: list[str], usual: Coefficient, roles: tuple[int, ...], fit: Fit
) -> tuple[float, float]:
    """What some terms are worth together, in these roles, by regression on the usual one."""
    table, slopes = fit.likelihood.table, {usual.name: 1.0}
    rows, terms = table.sheets.pick_rows, table.sheets.rows.terms

    def contrast(each: Coefficient) -> FloatArray:
        """Of each pick with the alternative just before it."""
        difference = terms[rows, each.column] - terms[rows - 1, each.column]
        return np.where(np.isin(table.roles, each.roles), difference, 0).astype(float)

    weights = fit.pick_weights * (np.diff(rows, prepend=-1) > 1) * np.isin(table.roles, roles)
    weights, total = weights * contrast(usual), weights @ contrast(usual) ** 2
    for each in (table.menu[name] for name in owned if name != usual.name and total > 0):
        slopes[each.name] = 0 if each.column is None else weights @ contrast(each) / total
    return _linear(slopes, fit)


def _share(owned: list[str], fit: Fit) -> tuple[float, float]:
    """The share of the links that could, that went by a mechanism's ways to a partner.

    Where it also has terms, it is the share of choices that would have gone elsewhere without it.
    """
    likelihood, menu, weights = fit.likelihood, fit.likelihood.menu, fit.pick_weights
    every = (menu[name] for name in menu.owned(menu, menu[owned[0]].mechanism or ""))
    ways = {x.name: x.way for x in every if x.way is not None and x.roles == OF_PAIRS}
    finds = likelihood.table.sheets.ways[:, [*ways.values()], 1]
    slopes = weights @ finds / (weights @ finds.max(axis=1, initial=0) + 1e-9)
    by_ways = _linear(dict(zip(ways, slopes, strict=True)), fit)
    owned = [name for name in owned if fit.rule[name]] or owned[:1]
    if ways.keys() >= set(owned):
        return by_ways
    without = likelihood.of(fit.rule | dict.fromkeys(owned, 0.0)).pick_chances

    def moved(chances: FloatArray) -> float:
        shares = np.maximum(1 - without / np.maximum(chances, 1e-300), 0) * weights
        sides = np.minimum(likelihood.table.roles, PARTNER)
        counts = np.maximum(np.bincount(sides, weights), likelihood.choices / 2)
        return float(np.max(np.bincount(sides, shares) / counts))

    share, z = moved(fit.pick_chances), math.sqrt(2 * fit.gain_of(owned))
    if z > 1:
        return max(by_ways, (share, share / z))
    error = _linear({owned[0]: 1}, fit)[1]
    if fit.ridge[[*fit.rule].index(owned[0])] * error**2 > 0.1:  # The data say nothing of it.
        return share, 1.0
    return share, moved(likelihood.of(fit.rule | {owned[0]: error}).pick_chances)


def power_alone(likelihood: Likelihood) -> tuple[Estimate, Rule]:
    """Fit k**a with nothing else on, but for saturation."""
    fit = likelihood.maximise({"exponent": 0.5})
    return _size(*_linear({"exponent": 1}, fit), PREFERENCE.effect.small, -np.inf).effect, fit.rule


def attachment_kernel(likelihood: Likelihood, rule: Rule) -> Kernel | None:
    """Put in place of the rule's preference a curve that is straight, in logs, between knots."""
    table, sheets, menu = copy(likelihood.table), likelihood.table.sheets, copy(likelihood.menu)
    logs = sheets.rows.terms[:, menu["exponent"].column]
    is_counted = likelihood.used[table.entry_of_pick] & (sheets.picks["reading"] == 0)
    degrees = np.sort(np.exp(logs[sheets.pick_rows[is_counted]]).round().astype(int))
    ratio = max(1.6, (degrees[-1] / degrees[0]) ** (1 / (_MOST_KNOTS - 1)))
    knots = [int(degrees[0])]
    while len(above := degrees[degrees > knots[-1]]):
        knot = max(round(knots[-1] * ratio), int(above[:_CHOICES_PER_KNOT][-1]))
        is_last = np.sum(degrees > knot) < _CHOICES_PER_KNOT or knot * ratio**0.5 > degrees[-1]
        knots.append(int(degrees[-1]) if is_last else knot)
    if len(knots) < 2:
        return None
    reference = min(knots, key=lambda knot: abs(np.log(knot / np.median(degrees))))
    start = {f"knot {k}": rule.get("exponent", 0) * math.log(k / reference) for k in knots}
    for column, name in enumerate(start, len(menu.columns)):
        menu[name] = Coefficient(name, low=-40, high=40, roles=ROLES, column=column)
    menu.columns = [*menu.columns, *map(menu.__getitem__, start)]
    hats = np.array([np.interp(logs, np.log(knots), x) for x in np.eye(len(knots))], np.float32)
    rows = sheets.rows._replace(terms=np.hstack([sheets.rows.terms, hats.T]))
    table.menu, table.sheets = menu, sheets._replace(rows=rows)
    others = {name: at for name, at in rule.items() if menu[name].mechanism != PREFERENCE.name}
    free = {name: at for name, at in start.items() if name != f"knot {reference}"}
    fit = Likelihood(table, likelihood.used).maximise(free | others, 0.5)
    values, errors = np.array([_linear({name: 1}, fit) for name in start]).T
    ends = np.exp(values + np.outer([0, -Z, Z], np.minimum(errors, 10)))
    estimate, low, high = map(tuple, ends.tolist())
    return Kernel(degrees=tuple(knots), estimate=estimate, low=low, high=high, reference=reference)


def node_fitness(network: Network, fit: Fit) -> NodeFitness:
    table = fit.likelihood.table
    logs, variance = Scorer(table, fit.rule).final_fitness()[..., _side_of_fitness(fit)]
    order = np.argsort(-logs, kind="stable")
    spread = np.outer([0, -Z, Z], np.sqrt(variance)) - np.outer([0, 0.5, 0.5], variance)
    fitness, low, high = map(tuple, np.exp(logs + spread)[:, order].round(4).tolist())
    nodes = table.steps.labels[order]
    names, degrees = tuple(names_of(network, nodes)), tuple(network.degrees[nodes].tolist())
    return NodeFitness(node=names, degree=degrees, fitness=fitness, low=low, high=high)

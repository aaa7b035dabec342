"""The same mechanisms in other forms than the composed model's, so that a form is not a finding."""

import numba
import numpy as np

from training.labelled import Labelled, log_uniform, log_weights

MOST_NODES = 2000
FIRST, LAST, ANY = range(3)
RULE = np.dtype(
    [
        (name, float)
        for name in [
            "links",
            "varied",
            "closure",
            "anchor",
            "copying",
            "mother",
            "theft",
            "inside",
            "introduced",
            "leave",
        ]
    ]
)


def other_forms(size, count, rng):
    return (_other_form(size.nodes, size.edges, rng) for _ in range(count))


def _other_form(n, edges, rng):
    effects, rule = {}, np.zeros(1, RULE)[0]
    by_degree, fitness, by_age = np.ones(n), np.ones(n), np.ones(n + 1)
    degrees, ages, per_node = np.arange(n), np.arange(n + 1), max(edges / n, 1)
    if rng.random() < 0.45:  # Initial attractiveness, which bends the kernel.
        start = log_uniform(rng, 0.3, 4) * per_node if rng.random() < 0.5 else 0.05
        power = 1 if rng.random() < 0.6 else rng.uniform(0.4, 1.4)
        by_degree = (degrees + start) ** power
        effects["preference"] = power * 3 * per_node / (3 * per_node + start)
    if rng.random() < 0.25:
        fitness = np.exp(logs := log_weights(rng, n))
        effects["fitness"] = logs.std()
    if rng.random() < 0.25:
        window = per_node * log_uniform(rng, 1, max(n / per_node / 3, 1.1))
        by_age = (
            (1.0 + ages) ** -rng.uniform(0.6, 3) if rng.random() < 0.6 else (ages <= window) + 1e-9
        )
        effects["ageing"] = np.nan
    rule["varied"], rule["anchor"] = rng.integers(3), rng.integers(3)
    rule["closure"] = min(rng.uniform(0.2, 1.2), 1) * (rng.random() < 0.45)
    if not rule["closure"] and rng.random() < 0.4:
        rule["copying"] = min(rng.uniform(0.3, 1.4), 1)
        rule["mother"], rule["theft"] = rng.random(2) * [0.5, 0.4] * (rng.random(2) < 0.3)
    if rng.random() < 0.3:
        rule["inside"] = rng.uniform(0.15, 0.8) * (1 - 1 / max(per_node, 1.3))
        rule["introduced"] = rng.uniform(0.3, 1) * bool(rule["closure"])
    rule["leave"] = rng.uniform(0, 0.35) * (rng.random() < 0.12)
    rule["links"] = max(per_node * (1 - rule["inside"]), 1)
    if rule["varied"] == 0 and rng.random() < 0.7:
        rule["links"] = round(rule["links"])
    linked, made = _grow(rule, by_degree, fitness, by_age, rng)
    shares = dict(zip(("closure", "copying", "inside"), made[1:] / max(made[0], 1), strict=True))
    effects |= {name: share for name, share in shares.items() if share}
    if effects.get("copying", 0) > 0.9:  # Then no weight had a say.
        effects = {name: effects[name] for name in effects.keys() & shares.keys()}
    return Labelled(np.argwhere(np.triu(linked)), effects)


@numba.njit(cache=True)
def _pick(row, rng):
    found = np.flatnonzero(row)
    return found[int(rng.random() * len(found))] if len(found) else -1


@numba.njit(cache=True)
def _link(linked, degree, one, other, present=True):
    if one < 0 or other < 0 or one == other or linked[one, other] == present:
        return 0
    linked[one, other] = linked[other, one] = present
    degree[one] += 2 * present - 1
    degree[other] += 2 * present - 1
    return 1


@numba.njit(cache=True)
def _grow(rule, by_degree, fitness, by_age, rng):
    """Returns the matrix; and the links in all, by closure, by copying and between old nodes."""
    n = len(fitness)
    linked, degree = np.zeros((n, n), np.bool_), np.zeros(n, np.int64)
    made, totals, due = np.zeros(4), np.zeros(n), 0.0
    for new in range(1, n):
        total = 0.0
        for old in range(new):
            totals[old] = total = total + by_degree[degree[old]] * fitness[old] * by_age[new - old]
        wanted = int(rule.links + rng.random())
        if rule.varied:
            extra = rule.links - 1
            wanted = 1 + rng.poisson(extra * (rng.exponential() if rule.varied == 2 else 1))
        template, anchor = int(rng.random() * new), -1
        if rule.copying == 1:
            wanted = max(
                rng.binomial(degree[template], min(rule.links * new / (degree.sum() + 1), 0.9)), 1
            )
        for _ in range(min(wanted, new)):
            closes, copies = (
                anchor >= 0 and rng.random() < rule.closure,
                rng.random() < rule.copying,
            )
            through = template if copies else anchor if closes else -1
            if closes and rule.anchor == ANY:
                through = _pick(linked[new, :new], rng)
            other = _pick(linked[through, :new] & ~linked[new, :new], rng) if through >= 0 else -1
            made[2 if copies else 1] += other >= 0
            if copies and other >= 0 and degree[template] > 1 and rng.random() < rule.theft:
                _link(linked, degree, template, other, False)
            for _ in range(30 if other < 0 else 0):
                other = np.searchsorted(totals[:new], rng.random() * total)
                if not linked[new, other]:
                    break
            made[0] += _link(linked, degree, new, other)
            anchor = other if anchor < 0 or rule.anchor == LAST else anchor
        if rng.random() < rule.mother:
            made[0] += _link(linked, degree, new, template)
        due += rule.links * rule.inside / (1 - rule.inside)
        for _ in range(int(due)):
            one, introduced = int(rng.random() * new), rng.random() < rule.introduced
            other = np.searchsorted(totals[:new], rng.random() * total)
            if introduced:
                one, other = _pick(linked[one, :new], rng), _pick(linked[one, :new], rng)
            gained = _link(linked, degree, one, other)
            made[0], made[1], made[3] = (
                made[0] + gained,
                made[1] + gained * introduced,
                made[3] + gained,
            )
        due -= int(due)
        if rng.random() < rule.leave:
            gone = int(rng.random() * new)
            fitness[gone] = 1e-12
            for other in np.flatnonzero(linked[gone]):
                _link(linked, degree, gone, other, False)
    return linked, made

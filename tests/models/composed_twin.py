"""The composed model's law, written literally in plain Python.

This is the readable statement of the rule, and the oracle for the compiled kernel.
`grow` returns the edges in order of creation. `rng` is a `random.Random`.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

GROUPS, RING, SQUARE = 0, 1, 2
PATIENCE = 16


def grow(n, model, rng):
    growth = Growth(n, model, rng)
    if model.static:
        growth.link_without_growth()
    else:
        growth.grow(plan_arrivals(n, growth.total, model, rng))
    return growth.edges


def pairs(count):
    return count * (count - 1) // 2


def rounded(value, rng):
    """Round up or down at random, keeping the mean."""
    return math.floor(value + rng.random())


def lognormal(mean, spread, rng):
    return mean * rng.lognormvariate(-(spread**2) / 2, spread)


def extra_members(model, rng):
    return rounded(lognormal(model.team_size, model.team_spread, rng), rng)


def fitness(model, rng):
    """The log is a blend of a normal and an exponential variable at the same quantile."""
    quantile, skew = rng.random(), abs(model.fitness_skew)
    blend = (1 - skew) * NormalDist().inv_cdf(quantile) + skew * (-math.log(1 - quantile) - 1)
    return math.exp(model.fitness * (blend if model.fitness_skew >= 0 else -blend))


@dataclass
class Arrival:
    """Newcomers who join together."""

    first: int
    size: int
    founds: bool
    is_team: bool
    wish: float = 0.0
    further: int = 0

    @property
    def fewest(self):
        """They link to each other and, unless they found a component, to one earlier node."""
        return pairs(self.size) + (0 if self.founds else self.size)

    @property
    def room(self):
        return 0 if self.founds else self.size * (self.first - 1)


def plan_arrivals(n, edges, model, rng):
    """Return the arrivals, and the number of inside edges."""
    arrivals, first = [], 0
    inside = model.inside * edges
    slack = edges - n  # The edges that are left if each later node brings one.
    for_teams = max(slack - inside, 0)
    while first < n:
        left = n - first
        founding = max(model.founding, -slack / max(left + slack - 1, 1))
        founds = first == 0 or (left > 1 and rng.random() < founding)
        arrival = Arrival(first, 2 if founds else 1, founds, rng.random() < model.teams)
        smallest = arrival.size
        if arrival.is_team:
            arrival.size = min(smallest + extra_members(model, rng), left)
        affordable = slack - inside - for_teams * max(0.75 - first / n, 0)
        while arrival.size > smallest and arrival.fewest - arrival.size > affordable:
            arrival.size -= 1
        if not founds:
            arrival.wish = arrival.size * ((first + 1) / n) ** model.densification
            if model.m_spread:
                arrival.wish *= rng.gammavariate(model.m_spread**-2, model.m_spread**2) + 1e-12
        arrivals.append(arrival)
        slack -= arrival.fewest - arrival.size
        first += arrival.size
    inside = min(math.floor(inside + 0.5), slack)
    are_alike = not (model.m_spread or model.densification or model.teams)
    share_out(slack - inside, arrivals, are_alike, rng)
    return arrivals, inside


def share_out(spare, arrivals, are_alike, rng):
    """Give out edges in proportion to wish, as far as each arrival has room for them."""
    level, wishes, left = 0, sum(each.wish for each in arrivals), spare
    for each in sorted((each for each in arrivals if each.wish), key=lambda a: a.room / a.wish):
        level = min(left / wishes, each.room / each.wish)
        if left / wishes <= each.room / each.wish:
            break
        left, wishes = left - each.room, wishes - each.wish
    running, given = rng.random(), 0
    whole = math.ceil(level - 1e-9)
    excess = sum(min(whole, each.room) for each in arrivals) - spare
    if are_alike and excess <= pairs(whole + 1):
        level, running = whole, running - excess  # The first go short, so that m stays whole.
    for each in arrivals:
        running += min(level * each.wish, each.room)
        each.further = max(min(math.floor(running), spare) - given, 0)
        given += each.further


class Places:
    """Hidden positions. A node's `span` is the share of the space that is within its reach."""

    def __init__(self, n, model, rng):
        self.n, self.dimensions = n, model.dimensions
        if model.dimensions == SQUARE:
            self.position = self.centre = [(rng.random(), rng.random()) for _ in range(n)]
            self.span = [model.reach / n] * n
            return
        self.position = rng.sample(range(n), n)
        if model.dimensions == GROUPS:
            group_at, bound = [], 0
            while len(group_at) < n:
                bound += lognormal(model.reach, model.group_spread, rng)
                group = range(len(group_at), min(math.floor(bound + 0.5), n))
                group_at += [group] * len(group)
            groups = [group_at[slot] for slot in self.position]
            self.centre = [(group[0] + group[-1]) / 2 for group in groups]
            self.span = [len(group) / n for group in groups]
        elif model.turns:
            ahead = [max(rounded(model.reach / 2, rng), 1) for _ in range(n)]
            self.centre = [
                (at + (k + 1) / 2) % n for at, k in zip(self.position, ahead, strict=True)
            ]
            self.span = [(k - 0.5) / n for k in ahead]
        else:
            self.centre = self.position
            self.span = [(model.reach + 2 * rng.random()) / n for _ in range(n)]

    def is_near(self, one, other, span):
        if self.dimensions == SQUARE:
            return math.pi * math.dist(self.centre[one], self.position[other]) ** 2 <= span
        apart = abs(self.centre[one] - self.position[other])
        return 2 * min(apart, self.n - apart) <= span * self.n


class Growth:
    """A network, and the event that is under way in it."""

    def __init__(self, n, model, rng):
        self.n, self.model, self.rng, self.total = n, model, rng, model.expected_edges(n)
        self.edges, self.neighbours = [], [set() for _ in range(n)]
        self.fitness = [fitness(model, rng) if model.fitness else 1 for _ in range(n)]
        self.places = Places(n, model, rng) if model.locality else None
        self.misses = [0] * n
        self.present = n if model.static else 0
        self.owed = 0  # Edges that were planned for earlier arrivals, less those that they made.

    # The order of events.

    def grow(self, plan):
        arrivals, inside = plan
        made_inside = 0
        for index, arrival in enumerate(arrivals):
            limit = self.total - sum(later.fewest for later in arrivals[index:])
            progress = self.present / max(arrivals[-1].first, 1)
            due = math.floor(inside * progress**self.model.pace + 0.5)
            while made_inside < due and len(self.edges) < min(pairs(self.present), limit):
                before = len(self.edges)
                self.link_inside(min(before + inside - made_inside, limit))
                made_inside += len(self.edges) - before
            self.arrive(arrival, limit + arrival.fewest)
        while len(self.edges) < self.total:
            self.link_inside(self.total)

    def link_without_growth(self):
        """Each node without a link has one of the last edges kept for it."""
        turn = 0
        while left := self.total - len(self.edges):
            alone = [node for node in range(self.n) if not self.neighbours[node]]
            if len(alone) > left:
                self.link(alone[0], alone[1])
            elif len(alone) == left:
                self.begin_event()
                self.link(alone[0], self.seek(alone[0]))
            elif self.model.turns:
                self.begin_event()
                one = turn % self.n
                self.recruit([one], self.event_size(), self.total - len(alone) + (one in alone))
            else:
                self.link_inside(self.total - len(alone))
            turn += 1

    # The events.

    def begin_event(self):
        """Weights stand as they are now until the event ends."""
        model, self.anchor, self.template, self.weights = self.model, None, None, []
        for node in range(self.present):
            degree, age = len(self.neighbours[node]), (self.present - node) / self.n
            if model.static:
                weight = self.fitness[node] * (self.fitness[node] / (degree + 1)) ** model.evenness
            else:
                weight = self.fitness[node] * degree**model.preference
            self.weights.append(weight * math.exp(-model.ageing * age))

    def arrive(self, arrival, limit):
        self.begin_event()
        before, one, planned = len(self.edges), arrival.first, arrival.fewest + arrival.further
        to_come = self.n - one - arrival.size
        brings = planned + self.owed / min(1 + to_come / 3, 20)
        if self.model.copying and self.present:
            brings = self.choose_template(brings)
        goal = min(before + rounded(brings, self.rng), limit) if to_come else limit
        self.owed += planned
        members = []
        for newcomer in range(one, one + arrival.size):
            self.join(members, newcomer, limit)
        while not arrival.founds and len(self.edges) < limit:
            # A team takes another member if at least half of that member's edges are still due.
            cost = len(members) / 2 if arrival.is_team else 1
            if len(self.edges) - before >= arrival.fewest and goal - len(self.edges) < cost:
                break
            if (partner := self.seek(one)) is None:
                break
            if arrival.is_team:
                self.join(members, partner, limit)
            else:
                self.link(one, partner)
        self.present += arrival.size
        self.owed -= len(self.edges) - before

    def link_inside(self, limit):
        """Attempts are repeated until one falls on a free pair."""
        rng, everyone, lost = self.rng, range(self.present), 0
        closes, copies, near = self.toss()
        self.begin_event()
        while True:
            self.anchor = self.template = None
            one = self.draw(everyone) if lost < 2 * PATIENCE else rng.choice(everyone)
            other = self.close_triangle(one) if closes and not lost else None
            if other is not None:
                break
            other = self.copy_link(one) if copies and not lost else None
            if other is None and near and lost < 2 * PATIENCE:
                other = self.draw_near(one, insists=lost >= PATIENCE)
            elif other is None:
                other = self.draw(everyone) if lost < PATIENCE else rng.choice(everyone)
            if other is not None and self.free(one, [other]):
                self.anchor = other
                break
            lost += 1
        self.link(one, other)
        self.recruit([one, other], self.event_size(), limit)

    def event_size(self):
        is_team = self.rng.random() < self.model.teams
        return 3 + extra_members(self.model, self.rng) if is_team else 2

    def recruit(self, members, size, limit):
        while len(members) < size and len(self.edges) < limit:
            if (partner := self.seek(members[0])) is None:
                return
            self.join(members, partner, limit)

    def join(self, members, member, limit):
        for earlier in members:
            if len(self.edges) < limit and member not in self.neighbours[earlier]:
                self.link(earlier, member)
        members.append(member)

    def link(self, one, other):
        self.edges.append((one, other))
        self.neighbours[one].add(other)
        self.neighbours[other].add(one)

    # The choice of a partner.

    def toss(self):
        chances = self.model.closure, self.model.copying, self.model.locality
        return [self.rng.random() < chance for chance in chances]

    def seek(self, one):
        closes, copies, near = self.toss()
        if closes and (other := self.close_triangle(one)) is not None:
            return other
        other = self.copy_link(one) if copies else None
        if other is None:
            is_linked_newcomer = one >= self.present and self.neighbours[one]
            if copies and is_linked_newcomer and 4 * self.owed < self.n - one - 16:
                return None  # Later newcomers will make up for it.
            other = self.draw_near(one) if near else self.draw(self.free(one, range(self.present)))
        self.anchor = other
        return other

    def free(self, one, nodes):
        return [node for node in nodes if node != one and node not in self.neighbours[one]]

    def draw(self, nodes):
        weights = [self.weights[node] for node in nodes]
        return self.rng.choices(nodes, weights)[0] if nodes else None

    def any_of(self, nodes):
        return self.rng.choice(sorted(nodes)) if nodes else None

    def close_triangle(self, one):
        if not self.neighbours[one]:
            return None
        anchor = self.any_of(self.neighbours[one]) if self.anchor is None else self.anchor
        return self.any_of(self.free(one, self.neighbours[anchor]))

    def choose_template(self, brings):
        """Return the edges that the newcomer brings: for a true duplicate, those that it keeps."""
        self.template = self.rng.randrange(self.present)
        if brings <= 1 or self.rng.random() >= self.model.inheritance:
            return brings
        mean_degree = 2 * len(self.edges) / self.present
        chance = max(brings - math.exp(0.6 * (1 - brings)), 0.05) / mean_degree
        while not (kept := sum(self.rng.random() < chance for _ in self.neighbours[self.template])):
            self.template = self.rng.randrange(self.present)
        return kept

    def copy_link(self, one):
        for _ in range(3):
            if self.template is None:
                if not self.neighbours[one]:
                    return None
                self.template = self.any_of(self.neighbours[self.any_of(self.neighbours[one])])
            if free := self.free(one, self.neighbours[self.template]):
                return self.any_of(free)
            self.template = None
        return None

    def draw_near(self, one, insists=True):
        places, free = self.places, self.free(one, range(self.present))
        while True:
            span = places.span[one] * (1 if places.dimensions == GROUPS else self.n / self.present)
            near = [other for other in free if places.is_near(one, other, span)]
            if near or span > 2 * math.pi:
                return self.draw(near)
            self.misses[one] += 1
            if not insists and self.misses[one] < 8 + 4 * self.total / self.n:
                return None
            self.misses[one] = 0
            places.span[one] *= 1.5

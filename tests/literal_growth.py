"""A literal generator of histories, which shares no code with the package."""

import itertools

import numpy as np

from edgesat.network import Network


class Literal:
    """Grow by the given mechanisms, drawing every weight afresh for every event.

    `later` holds the settings that take over halfway. The keywords from `offset` on
    choose forms of the mechanisms that other programs use.
    """

    DEFAULTS = dict(  # noqa: C408, RUF012
        m=3, preference=0.0, fitness=0.0, ageing=0.0, inside=0.0, closure=0.0, copying=0.0,
        teams=0.0, offset=0.0, fitness_law="lognormal", power_ageing=0.0, anchor="last",
        template="fixed", first_end="weight", varied_m=False, groups=0,
    )  # fmt: skip

    def __init__(self, seed, edges=2000, later=None, **settings):
        self.random = np.random.default_rng(seed)
        vars(self).update(self.DEFAULTS | settings)
        self.around, self.edges, self.steps, self.step = [], [], [], 0
        self.degree, self.quality = np.zeros(edges + 9), np.ones(edges + 9)
        self.group = self.random.integers(max(self.groups, 1), size=edges + 9)
        per_arrival = self.m + self.inside / (1 - self.inside)
        self.lifetime = edges / per_arrival
        for one, other in itertools.combinations([self.join() for _ in range(self.m + 1)], 2):
            self.link(one, other)
        while len(self.edges) < edges:
            if later and 2 * len(self.edges) >= edges:
                vars(self).update(later)
            self.step += 1
            self.weigh()
            if self.happens(self.inside):
                self.link_inside()
            elif self.happens(self.teams):
                self.add_team()
            else:
                self.add_newcomer()

    @property
    def true_ageing(self):
        return self.ageing * len(self.around) / self.lifetime

    def network(self, clock="edges"):
        """Stamp each edge, each step, or each of so many edges; shuffle what is then tied."""
        count = len(self.edges)
        named = {"edges": np.arange(count), "steps": np.array(self.steps)}
        times = named[clock] if clock in named else np.arange(count) // clock
        order = np.lexsort((self.random.random(count), times))
        labels = self.random.permutation(len(self.around))
        edges = self.random.permuted(labels[np.array(self.edges)[order]], axis=1)
        return Network(n_nodes=len(labels), edges=edges, ordered=True, times=times.astype(float))

    def happens(self, chance):
        return self.random.random() < chance

    def any_of(self, nodes):
        return sorted(nodes)[self.random.integers(len(nodes))] if nodes else None

    def join(self):
        laws = {
            "lognormal": lambda: np.exp(self.fitness * self.random.normal()),
            "uniform": lambda: self.random.random() ** self.fitness,
            "exponential": lambda: self.random.exponential() ** self.fitness,
            "two kinds": lambda: 1 + 4 * self.fitness * self.happens(0.2),
        }
        self.quality[len(self.around)] = laws[self.fitness_law]()
        self.around.append(set())
        return len(self.around) - 1

    def link(self, one, other):
        self.around[one].add(other)
        self.around[other].add(one)
        self.degree[[one, other]] += 1
        self.edges.append((one, other))
        self.steps.append(self.step)

    def weigh(self):
        n = len(self.around)
        age = np.arange(n)[::-1]
        youth = np.exp(-self.ageing * age / self.lifetime) * (age + 1.0) ** -self.power_ageing
        self.weights = (self.degree[:n] + self.offset) ** self.preference * self.quality[:n] * youth

    def draw(self, barred=(), chooser=None):
        weights = self.weights.copy()
        if self.groups and chooser is not None:
            weights[self.group[: len(weights)] == self.group[chooser]] *= 10 * self.groups
        weights[list(barred)] = 0
        running = np.cumsum(weights)
        if running[-1] > 0:
            return int(np.searchsorted(running, self.random.random() * running[-1], "right"))
        return None

    def add_newcomer(self):
        n, partners, anchor = len(self.around), [], None
        template = self.random.integers(n)
        for _ in range(min(self.random.geometric(1 / self.m), n) if self.varied_m else self.m):
            partner, way = None, self.random.random()
            if way < self.closure and partners:
                through = {"last": anchor, "first": partners[0], "any": self.any_of(partners)}
                partner = self.any_of(self.around[through[self.anchor]] - set(partners))
                if partner is not None:
                    partners.append(partner)
                    continue
            elif self.closure <= way < self.closure + self.copying:
                template = self.random.integers(n) if self.template == "afresh" else template
                options = self.around[template] - set(partners)
                own = {node for node in options if node < template}
                partner = self.any_of(own if self.template == "own" else options)
            anchor = self.draw(partners, n) if partner is None else partner
            partners.append(anchor)
        newcomer = self.join()
        for partner in partners:
            self.link(newcomer, partner)

    def add_team(self):
        size, members = self.random.integers(3, 6), []
        for _ in range(min(self.random.integers(1, size), len(self.around))):
            members.append(self.draw(members))
        members += [self.join() for _ in range(size - len(members))]
        for one, other in itertools.combinations(members, 2):
            if other not in self.around[one]:
                self.link(one, other)

    def link_inside(self):
        even = self.first_end == "uniform"
        one = int(self.random.integers(len(self.around))) if even else self.draw()
        barred, way, other = self.around[one] | {one}, self.random.random(), None
        if way < self.closure + self.copying:
            through = self.any_of(self.around[one])
            if way >= self.closure:
                through = self.any_of(self.around[through])
            other = self.any_of(self.around[through] - barred)
            other = self.draw(barred, one) if other is None else other
        else:
            other = self.draw(barred if even or self.first_end == "retry" else (), one)
        if other is not None and other not in barred:
            self.link(one, other)

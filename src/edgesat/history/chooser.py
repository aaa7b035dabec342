"""Draw the choices to which the likelihood gives chances, one form of a mechanism at a time."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate, count
from random import Random
from typing import TypeVar

import numpy as np

from edgesat.history.templates import FORMS, LARGE_DEGREE, PRIORS
from edgesat.history.terms import Rule, share_of, shares
from edgesat.network import FloatArray

Item = TypeVar("Item")

_PATIENCE = 200
_ACCEPTANCE = (PRIORS / PRIORS.max(axis=2, keepdims=True)).tolist()


class Graph:
    """A graph that grows by events, and can be taken back to an earlier size."""

    def __init__(self) -> None:
        self.neighbours: list[list[int]] = []
        self.linked: list[set[int]] = []
        self.own: list[int] = []
        self.ends: list[int] = []
        self.largest = 0

    def add(self, edges: Iterable[Iterable[int]], nodes: int) -> None:
        """Add one event's edges, after which there are so many `nodes`."""
        before, neighbours = len(self.own), self.neighbours
        for _ in range(before, nodes):
            neighbours.append([])
            self.linked.append(set())
        for one, other in edges:
            for node, partner in (one, other), (other, one):
                neighbours[node].append(partner)
                self.linked[node].add(partner)
                self.ends.append(node)
                self.largest = max(self.largest, len(neighbours[node]))
        self.own += map(len, neighbours[before:])

    def take_back(self, nodes: int, edges: int, largest: int) -> None:
        for node in self.ends[2 * edges :]:
            self.linked[node].remove(self.neighbours[node].pop())
        del self.neighbours[nodes:], self.linked[nodes:], self.own[nodes:], self.ends[2 * edges :]
        self.largest = largest


class Urn:
    """Draws by weight in logarithmic time. A rise adds a ticket, and a fall is met by rejection."""

    def __init__(self, weights: FloatArray, random: Random) -> None:
        self.random = random.random
        self.fill(weights)

    def fill(self, weights: FloatArray) -> None:
        self.weights: list[float] = weights.tolist()
        self.issued, self.total = self.weights.copy(), float(weights.sum())
        self.owners, self.running = list(range(len(weights))), np.cumsum(weights).tolist()

    def set(self, node: int, weight: float) -> None:
        if node == len(self.weights):
            self.weights.append(0.0)
            self.issued.append(0.0)
        self.total += weight - self.weights[node]
        self.weights[node] = weight
        if weight > self.issued[node]:
            self.owners.append(node)
            self.running.append(self.running[-1] + weight - self.issued[node])
            self.issued[node] = weight

    def draw(self, barred: Container[int] = (), chooser: int = -1) -> int | None:
        if self.running[-1] > 8 * self.total:
            self.fill(np.array(self.weights))
        for _ in range(min(_PATIENCE, 8 + len(self.weights) // 4)):
            ticket = bisect_right(
                self.running, self.random() * self.running[-1], hi=len(self.owners) - 1
            )
            node = self.owners[ticket]
            if (
                node not in barred
                and node != chooser
                and self.random() * self.issued[node] < self.weights[node]
            ):
                return node
        free = [node for node in range(len(self.weights)) if node not in barred and node != chooser]
        running = list(accumulate(self.weights[node] for node in free))
        return (
            free[bisect_right(running, self.random() * running[-1], hi=len(free) - 1)]
            if free
            else None
        )


class Chooser:
    """Makes choices in `graph` as it stands, and leaves it unchanged."""

    def __init__(self, rule: Rule, graph: Graph, urn: Urn, random: Random) -> None:
        self.graph, self.urn, self.random = graph, urn, random.random
        self.relay, self.retry = rule.get("relay", 0), rule.get("retry", 0)
        self.ways = {kind: shares(rule, kind)[0] for kind in ("partners", "pairs")}
        self.copyings = {k: v for k, v in self.ways["partners"].items() if k.startswith("copying")}
        self.templates = {k: v for k, v in self.copyings.items() if k in FORMS}
        self.patience = 20 * _PATIENCE
        self.closure = share_of(rule, "partners", "closure")

    def partners(self, size: int) -> list[int]:
        """Choose so many existing nodes for a newcomer or a team."""
        neighbours, anchor = self.graph.neighbours, -1
        chosen: list[int] = []
        copied = self._template(size)
        for _ in range(min(size, len(neighbours))):
            way, partner = self._way(self.ways["partners"]), None
            if way.startswith("closure") and chosen:
                through = {"closure": anchor, "closure_first": chosen[0]}.get(
                    way, self._any(chosen)
                )
                partner = self._free(neighbours[through], chosen)
            if partner is None:
                if way.startswith("closure") and self.random() < self.relay:
                    way = self._way(self.copyings, 1 - self.closure)
                if way in FORMS:
                    partner = self._free(copied, chosen)
                elif way == "copying_afresh":
                    while (partner := self._any(self._any(neighbours))) in chosen:
                        pass
                elif way == "even":
                    partner = self._free(range(len(neighbours)), chosen)
                partner = self.urn.draw(chosen) if partner is None else partner
                anchor = partner if partner is not None else anchor
            chosen += [] if partner is None else [partner]
        return chosen

    def pair(self, first: int | None = None) -> tuple[int, int] | None:
        """Choose two nodes that are not linked; the `first` may be given. None if all are."""
        graph, n = self.graph, len(self.graph.own)
        if len(graph.ends) >= n * (n - 1):
            return None
        way = self._way(self.ways["pairs"]) or (
            "retry" if first is not None or self.random() < self.retry else "lost"
        )
        for tries in count():
            if tries == self.patience:
                # Nearly every likely pair is linked, and will be next time too.
                way, self.patience = "pair_one_even", max(self.patience // 2, _PATIENCE // 4)
            one, other = self._attempt(way, first)
            if other is not None and one != other and other not in graph.linked[one]:
                return one, other
        return None

    def _attempt(self, way: str, first: int | None) -> tuple[int, int | None]:
        graph, neighbours = self.graph, self.graph.neighbours
        if way in ("pair_closure_wedge", "pair_closure_pivot"):
            by_wedge = way.endswith("wedge")
            around = neighbours[self._any(graph.ends)] if by_wedge else self._any(neighbours)
            accepted = not by_wedge or self.random() * graph.largest < len(around)
            return self._any(around), self._any(around) if accepted else None
        by_weight = way in ("lost", "retry", "pair_closure", "pair_copying", "pair_by_degree")
        one = (self.urn.draw() or 0) if by_weight else self._any(range(len(neighbours)))
        one = one if first is None else first
        linked, other = graph.linked[one], None
        if len(linked) == len(neighbours) - 1:
            return one, None
        if way == "lost":
            return one, self.urn.draw()
        if way == "pair_both_even":
            return one, self._any(range(len(neighbours)))
        if way == "pair_by_degree":
            other = self._free(graph.ends, linked, one)
        elif way == "pair_closure_distinct":
            two_away = set().union(*(graph.linked[node] for node in linked))
            other = self._free(sorted(two_away), linked, one)
        elif way.startswith(("pair_closure", "pair_copying")):
            through = self._any(neighbours[one])
            through = self._any(neighbours[through]) if "copying" in way else through
            other = self._free(neighbours[through], linked, one)
        return one, self.urn.draw(linked, one) if other is None else other

    def _template(self, size: int) -> list[int]:
        """Choose a template, and return the partners that it offers."""
        form, graph = self._way(self.templates, sum(self.templates.values())), self.graph
        for _ in range(10 * _PATIENCE if form else 0):
            node = self._any(range(len(graph.own)))
            around = graph.neighbours[node]
            if form == "copying_own":
                if graph.own[node] > 1:
                    return around[: graph.own[node]]
            elif (
                self.random() < _ACCEPTANCE[FORMS.index(form)][size][min(len(around), LARGE_DEGREE)]
            ):
                return around
        return []

    def _way(self, ways: dict[str, float], total: float = 1.0) -> str:
        rest = self.random() * total
        for name, share in ways.items():
            if (rest := rest - share) < 0:
                return name
        return ""

    def _any(self, items: Sequence[Item]) -> Item:
        return items[int(self.random() * len(items))]

    def _free(self, nodes: Sequence[int], barred: Container[int], chooser: int = -1) -> int | None:
        for _ in range(4 if nodes else 0):
            if (node := self._any(nodes)) not in barred and node != chooser:
                return node
        free = [node for node in nodes if node not in barred and node != chooser]
        return self._any(free) if free else None

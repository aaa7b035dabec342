"""The coefficients that some mechanisms offer. A *rule* gives a value to each one that is on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

import numpy as np

from edgesat.mechanisms.law import Need, Term
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import FloatArray

Rule = dict[str, float]

CHOOSER, PARTNER, OF_NEWCOMER = ROLES = tuple(range(3))
CHOOSERS_VARIANCE, PARTNERS_VARIANCE, SHAPE, APART, PICKED_SHARE = EXTRAS = tuple(range(5))
_HIDDEN = {
    "variance": (CHOOSERS_VARIANCE, PARTNERS_VARIANCE),
    "variance_of_choosers": (CHOOSERS_VARIANCE,),
    "variance_of_partners": (PARTNERS_VARIANCE,),
    "shape": (SHAPE,),
    "roles_apart": (APART,),
    "picked": (PICKED_SHARE,),  # Of single links to a newcomer, in which the existing node chose.
}
OF_PAIRS = (PARTNER, OF_NEWCOMER)
_ROLES_OF = {"node": ROLES, "pair": OF_PAIRS, "chooser": (CHOOSER,), "hidden": ()}
_APART = {"of_choosers": CHOOSER, "of_newcomers": OF_NEWCOMER}


@dataclass(frozen=True, kw_only=True)
class Coefficient(Term):
    """It weighs a `column` of terms in some `roles`, is the share of a `way`, or is hidden.

    It comes from the law of its `source`, and is evidence of `mechanism` unless that is None.
    """

    source: str | None = None
    mechanism: str | None = None
    roles: tuple[int, ...] = ()
    column: int | None = None
    way: int | None = None


@dataclass(frozen=True, kw_only=True)
class Scales:
    """Of a fitted history: its nodes, its typical step in time, and its records' share of loops."""

    nodes: int
    tick: float
    loops: float = 0.0
    # The shares of copying and closure, and the exponent, by which templates are weighed.
    presumed: tuple[float, float, float] = (0.5, 0.1, 0.0)


class Weights(NamedTuple):
    """A rule as the kernels take it: by role and column, by way, and in the order of `EXTRAS`."""

    terms: FloatArray
    shares: FloatArray
    extras: FloatArray


class Menu(dict[str, Coefficient]):
    """All that these mechanisms offer to a history that `has` such data, and so many contacts."""

    def __init__(
        self,
        mechanisms: Iterable[Mechanism],
        has: frozenset[Need] = frozenset(get_args(Need)),
        contacts: float = np.inf,
    ) -> None:
        self.mechanisms: Sequence[Mechanism] = [x for x in mechanisms if has.issuperset(x.needs)]
        self.columns = [x for each in self.mechanisms for x in each.law.terms if x.of != "hidden"]
        self.ways = [way for each in self.mechanisms for way in each.law.ways]
        self.usual: dict[str, str] = {}  # For each mechanism of choice, its usual form.
        self["picked"] = Coefficient("picked", "hidden", low=0, high=1)
        for mechanism in self.mechanisms:
            name, law = mechanism.name, mechanism.law
            for term in law.terms:
                if has.issuperset(term.needs) and contacts >= term.fewest:
                    self._add_term(Coefficient(**vars(term), source=name), term)
            for way in (way for way in law.ways if has.issuperset(way.needs)):
                roles, at = (CHOOSER,) if way.finds_chooser else OF_PAIRS, self.ways.index(way)
                own = Coefficient(way.name, low=0, high=1, source=name, mechanism=name)
                self[way.name] = replace(own, roles=roles, way=at)
            if owned := self.owned(self, name):
                self.usual[name] = name if name in owned else owned[0]

    def _add_term(self, own: Coefficient, term: Term) -> None:
        column = None if term.of == "hidden" else self.columns.index(term)
        own = replace(own, mechanism=None if term.is_nuisance else own.source, column=column)
        self[term.name] = replace(own, roles=_ROLES_OF[term.of])
        for suffix, role in _APART.items() if term.of == "node" and not term.spread else ():
            name = f"{term.name}_{suffix}"
            self[name] = replace(own, name=name, low=-term.high, after=term.name, roles=(role,))

    def owned(self, rule: Iterable[str], *mechanisms: str) -> list[str]:
        return [name for name in rule if self[name].mechanism in mechanisms]

    def at_work(self, rule: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, (self[name].mechanism for name in rule)))

    def bounds(self, rule: Rule) -> FloatArray:
        return np.array([(self[name].low, self[name].high) for name in rule]).reshape(-1, 2).T

    def completed(self, rule: Rule) -> Rule:
        """Add or drop the noise that comes with a coefficient."""
        noise = {x: rule.get(x, 0.0) for x in self if self[x].spread and self[x].after in rule}
        return {x: at for x, at in rule.items() if x in noise or not self[x].spread} | noise

    def narrowed(self, rule: Rule) -> "Menu":
        """Keep only the mechanisms that the rule draws on."""
        return Menu(x for x in self.mechanisms if any(self[name].source == x.name for name in rule))

    def weights(self, rule: Rule) -> Weights:
        terms, shares = np.zeros((len(ROLES), len(self.columns))), np.zeros(len(self.ways))
        extras = np.zeros(len(EXTRAS))
        for name, value in rule.items():
            if self[name].of == "hidden":
                extras[[*_HIDDEN[name]]] += value
            elif self[name].way is None:
                terms[self[name].roles, self[name].column] += value
            else:
                shares[self[name].way] += value
        return Weights(terms, shares, extras)

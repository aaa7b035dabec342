"""The coefficients that some mechanisms offer, and a rule's place in the kernels' arrays.

A *rule* gives a value to each coefficient that is on.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edgesat.mechanisms.law import Need, Term, Way
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import FloatArray, IntArray

Rule = dict[str, float]

CHOOSER, PARTNER, OF_NEWCOMER = ROLES = range(3)
CHOOSERS_VARIANCE, PARTNERS_VARIANCE, SHAPE, APART, PICKED_SHARE = EXTRAS = tuple(range(5))
_HIDDEN = {
    "variance": (CHOOSERS_VARIANCE, PARTNERS_VARIANCE),
    "variance_of_choosers": (CHOOSERS_VARIANCE,),
    "variance_of_partners": (PARTNERS_VARIANCE,),
    "shape": (SHAPE,),
    "roles_apart": (APART,),
}
_ROLES_OF = {"node": tuple(ROLES), "pair": (PARTNER, OF_NEWCOMER), "chooser": (CHOOSER,)}
_APART = {"of_choosers": CHOOSER, "of_newcomers": OF_NEWCOMER}


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    """It weighs a `column` of terms in some `roles`, is the share of a `way`, or sets `extras`.

    It comes from the law of its `source`, and is evidence of `mechanism` unless that is None.
    """

    name: str
    source: str | None = None
    mechanism: str | None = None
    low: float = 0.0
    high: float = 1.0
    after: str | None = None
    spread: float = 0.0
    column: int | None = None
    roles: tuple[int, ...] = ()
    way: int | None = None
    extras: tuple[int, ...] = ()

    @property
    def is_of_pairs(self) -> bool:
        return self.roles == _ROLES_OF["pair"]


class Weights(NamedTuple):
    """A rule as the kernels take it: by role and column, by way, and in the order of `EXTRAS`."""

    terms: FloatArray
    shares: FloatArray
    extras: FloatArray


@dataclass(frozen=True, eq=False)
class Menu:
    """All that these `mechanisms` offer to a history that has so many `contacts`."""

    mechanisms: Sequence[Mechanism]
    has: frozenset[Need] = frozenset({"time", "direction", "all_events", "repeats", "first_links"})
    contacts: float = np.inf

    @cached_property
    def columns(self) -> list[Term]:
        return [term for each in self.mechanisms for term in each.law.terms if term.of != "hidden"]

    @cached_property
    def ways(self) -> list[Way]:
        return [way for each in self.mechanisms for way in each.law.ways]

    @cached_property
    def coefficients(self) -> dict[str, Coefficient]:
        return {each.name: each for each in self._offered()}

    @cached_property
    def usual(self) -> dict[str, str]:
        """For each mechanism of choice, the coefficient of its usual form."""
        found: dict[str, str] = {}
        for name, each in self.coefficients.items():
            if each.mechanism and (each.mechanism not in found or name == each.mechanism):
                found[each.mechanism] = name
        return {each.name: found[each.name] for each in self.mechanisms if each.name in found}

    def owned(self, rule: Iterable[str], *mechanisms: str) -> list[str]:
        return [name for name in rule if self.coefficients[name].mechanism in mechanisms]

    def at_work(self, rule: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, (self.coefficients[name].mechanism for name in rule)))

    def completed(self, rule: Rule) -> Rule:
        """Add or drop the noise that comes with a coefficient."""
        noise = [each for each in self.coefficients.values() if each.spread]
        added = {each.name: 0.0 for each in noise if each.after in rule}
        kept = {x: at for x, at in rule.items() if x in added or not self.coefficients[x].spread}
        return kept | added | kept

    def narrowed(self, rule: Rule) -> "Menu":
        """Keep only the mechanisms that the rule draws on."""
        used = {self.coefficients[name].source for name in rule}
        return Menu([each for each in self.mechanisms if each.name in used], self.has)

    def places(self, names: Iterable[str], columns: IntArray, ways: IntArray) -> FloatArray:
        """A row for each coefficient: what it adds to `Weights`, laid end to end."""
        chosen, width = [self.coefficients[name] for name in names], len(ROLES) * len(columns)
        rows = np.zeros((len(chosen), width + len(ways) + len(EXTRAS)))
        column_at = {column: at for at, column in enumerate(columns.tolist())}
        for row, each in zip(rows, chosen, strict=True):
            places = [width + len(ways) + extra for extra in each.extras]
            if each.column is not None:
                places = [role * len(columns) + column_at[each.column] for role in each.roles]
            elif each.way is not None:
                places = [width + ways.tolist().index(each.way)]
            row[places] = 1
        return rows

    def weights(self, rule: Rule) -> Weights:
        columns, ways = np.arange(len(self.columns)), np.arange(len(self.ways))
        return split(np.array([*rule.values()]) @ self.places(rule, columns, ways), len(columns))

    def _offered(self) -> Iterator[Coefficient]:
        # The share of single links to a newcomer in which the existing node chose.
        yield Coefficient(name="picked", extras=(PICKED_SHARE,))
        for mechanism in self.mechanisms:
            own = Coefficient(name="", source=mechanism.name, mechanism=mechanism.name)
            for term in mechanism.law.terms:
                if self.has.issuperset(term.needs) and self.contacts >= term.fewest:
                    yield from self._of_term(own, term)
            for way in mechanism.law.ways:
                roles = _ROLES_OF["chooser" if way.finds_chooser else "pair"]
                if self.has.issuperset(way.needs):
                    yield replace(own, name=way.name, way=self.ways.index(way), roles=roles)

    def _of_term(self, own: Coefficient, term: Term) -> Iterator[Coefficient]:
        own = replace(own, name=term.name, low=term.low, high=term.high, after=term.after)
        own = replace(own, spread=term.spread, mechanism=None if term.is_nuisance else own.source)
        if term.of == "hidden":
            yield replace(own, extras=_HIDDEN[term.name])
            return
        yield (own := replace(own, column=self.columns.index(term), roles=_ROLES_OF[term.of]))
        for suffix, role in _APART.items() if term.of == "node" and not term.spread else ():
            name = f"{term.name}_{suffix}"
            yield replace(own, name=name, low=-term.high, after=term.name, roles=(role,))


def split(flat: FloatArray, columns: int) -> Weights:
    width, last = len(ROLES) * columns, len(flat) - len(EXTRAS)
    return Weights(flat[:width].reshape(len(ROLES), columns), flat[width:last], flat[last:])

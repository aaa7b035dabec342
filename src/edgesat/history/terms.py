"""The terms of the rule of attachment. A *rule* gives a value to each term that is on.

Each mechanism has the form that `Composed` grows, and variants that other generators use.
Without the variants, a mechanism of another form would be mistaken for a second mechanism.
"""

from dataclasses import dataclass
from typing import Literal

Rule = dict[str, float]

CHOICE_MECHANISMS = ("preference", "fitness", "ageing", "closure", "copying")


@dataclass(frozen=True)
class Term:
    """One parameter. It shapes the weights, or takes a share of one kind of event's choices.

    Shares are taken in the order of `TERMS`, each from what the earlier ones left.
    """

    mechanism: str | None
    acts_on: Literal["weights", "partners", "pairs", "relay", "saturation"]
    variant: bool = False
    low: float = 0.0
    high: float = 0.999
    start: float = 0.05


TERMS = {
    "exponent": Term("preference", "weights", low=-8, high=8, start=0.5),
    "bend": Term("preference", "weights", True, low=-6, high=6, start=0),
    "variance": Term("fitness", "weights", high=9, start=0.1),
    "bounded": Term("fitness", "weights", True, high=1, start=0.3),
    "heavy": Term("fitness", "weights", True, high=1, start=0.3),
    "decay": Term("ageing", "weights", low=-20, high=500, start=0),
    "power_decay": Term("ageing", "weights", True, high=4, start=0.1),
    "closure": Term("closure", "partners"),
    "closure_any": Term("closure", "partners", True),
    "closure_first": Term("closure", "partners", True),
    "copying": Term("copying", "partners"),
    "copying_large": Term("copying", "partners", True),
    "copying_whole": Term("copying", "partners", True),
    "copying_own": Term("copying", "partners", True),
    "copying_afresh": Term("copying", "partners", True),
    "even": Term(None, "partners", True),
    "relay": Term("copying", "relay", high=1, start=0.5),
    "pair_closure": Term("closure", "pairs"),
    "pair_closure_even": Term("closure", "pairs", True),
    "pair_closure_distinct": Term("closure", "pairs", True),
    "pair_closure_wedge": Term("closure", "pairs", True),
    "pair_closure_pivot": Term("closure", "pairs", True),
    "pair_copying": Term("copying", "pairs"),
    "pair_copying_even": Term("copying", "pairs", True),
    "pair_by_degree": Term("preference", "pairs", True),
    "pair_one_even": Term(None, "pairs", True),
    "pair_both_even": Term(None, "pairs", True),
    "retry": Term(None, "saturation", high=1, start=0.5),
}

OF_A_WALK = ("pair_closure", "pair_closure_distinct", "pair_copying")
"""The only ways to choose a pair that still apply where its first end is given."""

KNOT = Term("preference", "weights", low=-40, high=40, start=0)
"""The term ``knot K`` is the log of the attachment kernel at degree K."""


def term(name: str) -> Term:
    return TERMS.get(name, KNOT)


def shares(rule: Rule, acts_on: str) -> tuple[dict[str, float], float]:
    """Return the positive shares of one kind of event, and what is left for the weights.

    >>> shares({"closure": 0.5, "copying": 0.5}, "partners")
    ({'closure': 0.5, 'copying': 0.25}, 0.25)
    """
    taken, left = {}, 1.0
    for name, each in TERMS.items():
        if each.acts_on == acts_on and rule.get(name):
            taken[name] = left * rule[name]
            left -= taken[name]
    return taken, left


def share_of(rule: Rule, acts_on: str, mechanism: str) -> float:
    taken = shares(rule, acts_on)[0]
    return sum(share for name, share in taken.items() if TERMS[name].mechanism == mechanism)

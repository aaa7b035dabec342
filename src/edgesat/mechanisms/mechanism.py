"""What a mechanism's file declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from edgesat.mechanisms.law import Law, Need
from edgesat.mechanisms.prior import Unknown
from edgesat.support.text import in_ten, number, percent


@dataclass(frozen=True, kw_only=True)
class Effect:
    """How a mechanism's size is told. It is measured in `unit`, and is negligible below `small`."""

    unit: str
    small: float
    in_words: Callable[[float], str]
    is_share: bool = False

    def in_figures(self, size: float) -> str:
        return percent(size) if self.is_share else number(size, 2)


def share_of_links(predicate: str) -> Effect:
    """The effect of a mechanism that makes some links, and not others."""
    in_words = partial(_so_many, predicate)
    return Effect(unit="share of links", small=0.1, in_words=in_words, is_share=True)


def _so_many(predicate: str, share: float) -> str:
    return f"{in_ten(share)} {predicate}"


@dataclass(frozen=True, kw_only=True)
class Mechanism:
    """One way in which links form."""

    name: str
    rank: float  # Its place in tables.
    phrase: str
    meaning: str
    effect: Effect
    needs: tuple[Need, ...] = ()  # What the data must have for it to be weighed.
    # Its prior in the composed model, where the one of its own name switches it on. Empty if the
    # trained posterior does not weigh it.
    unknowns: Mapping[str, Unknown] = field(default_factory=dict)
    # Its terms and ways to meet, by which a history is scored and continued.
    law: Law = field(default_factory=Law)
    # The mechanisms that can seem to be at work because this one is seen only in part.
    mimics: tuple[str, ...] = ()

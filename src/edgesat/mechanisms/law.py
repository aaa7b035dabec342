"""A mechanism's part in the one law by which a history is scored and continued.

A node is chosen by one of the *ways to meet*, each with its share, or else among all free nodes
with a chance in proportion to exp(sum of *terms*). Choosers are drawn in the same manner.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from edgesat.mechanisms.past import Past
from edgesat.network import FloatArray
from edgesat.support.jit import Array

Need = Literal["time", "direction", "all_events", "repeats", "first_links"]
Feature = Literal["node", "pair", "chooser", "hidden"]

ANYONE = -2
"""As a go-between, a node that is drawn uniformly."""
MOST_ROUTES = 256

ITSELF, NEIGHBOUR, BROUGHT = range(3)
"""A way leads to a listed node, to any neighbour of it, or to one that it brought on arrival."""


@dataclass(frozen=True)
class Term:
    """One coefficient of the law."""

    name: str
    # What it describes. A ``node`` term acts on choosers and partners, which may then differ.
    of: Feature = "node"
    low: float = -20.0
    high: float = 20.0
    after: str | None = None  # A term that it only refines, and that must be in the rule first.
    needs: tuple[Need, ...] = ()
    # If given, its coefficient is noise of this size, which always comes with the term `after`.
    spread: float = 0.0
    # A larger coefficient is as much a sign of whatever `mimics` the mechanism.
    plain_up_to: float = float("inf")
    fewest: int = 0  # The contacts that a history must have for this term to mean anything.
    # Whether it is only allowed for, and is no evidence of the mechanism.
    is_nuisance: bool = False
    remark: str = ""  # A sentence for the user, where the rule has this term.


@dataclass(frozen=True)
class Way:
    """A way to meet a partner, or to come to be the chooser."""

    name: str
    leads_to: int = NEIGHBOUR
    finds_chooser: bool = False
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True, kw_only=True, eq=False)
class Law:
    """The terms and ways of one mechanism. Its usual form bears its name, or is first.

    The functions are each a `lean_kernel`. `notes` is the mechanism's own memory, with a row
    for each node and two spare last ones, or with a row for each `arc`.
    """

    terms: tuple[Term, ...] = ()
    ways: tuple[Way, ...] = ()
    # Writes a row of `out` for each of `nodes`, with a column for each term. `chooser` is negative
    # while the chooser itself is being drawn.
    measure: Callable[[Past, Array, int, Array, Array], None] | None = None
    # Lists the nodes that a way goes by, at most `MOST_ROUTES`, and returns how many.
    route: Callable[[Past, Array, int, int, Array, Array], int] | None = None
    # Is told of each contact, after `past`.
    learn: Callable[[Past, Array, int, int], None] | None = None
    notes: int = 0
    notes_on_arcs: bool = False
    # The terms and ways whose effect passes with time, which no fixed trait can mimic.
    fading: tuple[str, ...] = ()
    # The notes to begin with: a row for each of the network's nodes, such as its attributes.
    given: FloatArray | None = None

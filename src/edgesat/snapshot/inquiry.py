"""Which sets of mechanisms fit: the trials, in the order in which they are held."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from edgesat.models.family import Columns
from edgesat.network import FloatArray
from edgesat.snapshot.generic import Posterior
from edgesat.snapshot.modes import shares
from edgesat.snapshot.trial import Outcome
from edgesat.support.estimate import LEVEL

Names = frozenset[str]

DECISIVE_ODDS = 1000
"""A set is no explanation if another that fits is so many times more probable."""

_MOST_SETS_TRIED = 10
# A set is worth a trial if its evidence, and its misfit under the emulator, are within these.
_PLAUSIBLE_EVIDENCE, _PLAUSIBLE_MISFIT = 5.0, 1.7
_DRAWS = 1200


class Inquiry:
    """The trials of sets of mechanisms, each by its most probable mode."""

    def __init__(self, posterior: Posterior) -> None:
        self.posterior, space = posterior, posterior.space
        self.names = [mechanism.name for mechanism in space.family.mechanisms]
        self.switches = posterior.halves[0].modes.points.on
        self.sets = [
            Names(name for name, on in zip(self.names, row, strict=True) if on)
            for row in self.switches[:, space.mechanisms]
        ]
        self.chances = shares(posterior.evidence)
        self.outcomes: dict[int, Outcome] = {}

    def passes(self, mode: int) -> bool:
        if mode not in self.outcomes:
            self.outcomes[mode] = self.posterior.trial(mode).settle(LEVEL)
        return self.outcomes[mode].p_value > LEVEL and not self.is_outweighed(mode)

    @property
    def passed(self) -> list[int]:
        return sorted(mode for mode in self.outcomes if self.passes(mode))

    def is_outweighed(self, mode: int) -> bool:
        """A set that varies widely can pass the test, and yet predict the data far worse."""
        best = min((at for at, each in self.outcomes.items() if each.p_value > LEVEL), default=mode)
        evidence, trial = self.posterior.evidence, self.posterior.trial
        bar = math.log(DECISIVE_ODDS)
        return bool(
            evidence[best] - evidence[mode] > bar and trial(best).lead_over(trial(mode)) > bar
        )

    def champions(self, without: str | None = None) -> list[int]:
        """The likeliest mode; the one that fits best; and the likeliest in the other regime."""
        modes = np.flatnonzero([without not in names for names in self.sets])
        evidence = self.posterior.evidence[modes]
        if not len(modes):
            return []
        plausible = modes[evidence > evidence.max() - _PLAUSIBLE_EVIDENCE]
        best_fitting = plausible[np.argmin(self.posterior.misfit[plausible])]
        regime = self.switches[modes, self.posterior.space.names.index("static")]
        return list(
            dict.fromkeys(map(int, [modes[0], best_fitting, *modes[regime != regime[0]][:1]]))
        )

    def confirm(self) -> int:
        """Return the mode to report, tested at full size: the best that passes, or the closest."""
        trial = self.posterior.trial
        while True:
            mode = min(
                self.passed or self.outcomes,
                key=lambda at: at if self.passed else trial(at).closest.gap,
            )
            if self.outcomes[mode] is trial(mode).final:
                return mode
            self.outcomes[mode] = trial(mode).final

    def find_smallest_sets(self) -> None:
        """Try the probable sets in turn, and below each that passes, its subsets."""
        any(map(self.passes, self.champions()))
        self.confirm()
        if not self.passed:
            return
        tried = len(self.outcomes)
        for mode in self._candidates():
            if len(self.outcomes) >= tried + _MOST_SETS_TRIED:
                break
            if not any(self.sets[other] <= self.sets[mode] for other in self.passed):
                self.passes(mode)

    def explanations(self) -> list[Names]:
        """The sets that pass and hold no smaller one that does, the most probable first."""
        passed = list(dict.fromkeys(self.sets[mode] for mode in self.passed))
        smallest = [names for names in passed if not any(other < names for other in passed)]
        return sorted(
            smallest, key=lambda names: -self.chances @ [names <= each for each in self.sets]
        )

    def ordered(self, names: Names) -> tuple[str, ...]:
        return tuple(name for name in self.names if name in names)

    def _candidates(self) -> Iterator[int]:
        firsts = {names: mode for mode, names in reversed(list(enumerate(self.sets)))}
        behind = self.posterior.evidence[self.passed[0]] - self.posterior.evidence
        hopeful = (self.posterior.misfit < _PLAUSIBLE_MISFIT) & (behind < math.log(DECISIVE_ODDS))
        modes = sorted(at for at in firsts.values() if hopeful[at])
        floor = self.posterior.evidence[0] - _PLAUSIBLE_EVIDENCE
        for mode in [*self.passed, *(at for at in modes if self.posterior.evidence[at] > floor)]:
            subsets = [at for at in modes if self.sets[at] < self.sets[mode]]
            yield from sorted(subsets, key=lambda at: len(self.sets[at]))
            yield mode

    def strongest_rivals(self, name: str) -> list[int]:
        """Try the best sets without a mechanism, unless one is known to pass or nothing does."""
        if not self.passed or any(name not in self.sets[mode] for mode in self.passed):
            return []
        modes = self.champions(without=name)
        return [] if any(map(self.passes, modes)) else modes

    def draw_effects(self) -> tuple[Columns, FloatArray]:
        """Grow networks from the posterior, with more of its rarer modes, and weigh them back."""
        posterior, chances = self.posterior, np.sqrt(self.chances)
        chances[[mode for mode, each in self.outcomes.items() if each.p_value <= LEVEL]] = 0
        count = posterior.target.affordable(_DRAWS, fewest=0.25)
        points, modes = posterior.draw(count, "effects", chances)
        space, target = posterior.space, posterior.target.branch("effects")
        grown = target.grow(space.family, space.settings(points))
        return grown.effects, chances[modes] / chances[modes].sum()


@dataclass(frozen=True, eq=False)
class Record:
    """An inquiry that is over, with the mode to report and each mechanism's failed rivals.

    `effects` are those of networks from the posterior, with their weights; None if nothing fits.
    """

    inquiry: Inquiry
    mode: int
    rivals: dict[str, list[int]]
    effects: tuple[Columns, FloatArray] | None


def inquire(posterior: Posterior) -> Record:
    """Find the smallest sets that fit; then try to do without each mechanism; then confirm."""
    inquiry = Inquiry(posterior)
    inquiry.find_smallest_sets()
    rivals = {name: inquiry.strongest_rivals(name) for name in inquiry.names}
    mode = inquiry.confirm()
    return Record(inquiry, mode, rivals, inquiry.draw_effects() if inquiry.passed else None)

"""Turn the many small stages of a fit into one, with one estimate of the time left."""

from collections.abc import Sequence
from dataclasses import replace

from edgesat.models.family import Family
from edgesat.snapshot.target import Target

_LABEL, _TICKS = "fitting models", 1000
# Work that outruns its plan is taken to have a little left.
_OVERRUN = 1.15


class Work:
    """The planned and the spent work on each family, in networks weighed by their rough cost."""

    def __init__(self, families: Sequence[Family], target: Target) -> None:
        self._target, self._ticks = target, 0
        self._planned = {each: self._plan(each) for each in families}
        self._spent = dict.fromkeys(families, 0)

    def target_for(self, family: Family) -> Target:
        """The target, with a runner whose stages count towards this family's work."""
        so_far = 0

        def count(label: str, done: int, total: int) -> None:
            nonlocal so_far
            more, so_far = done - so_far if done else 0, done
            self._add(family, more * self._cost(family))

        return replace(self._target, runner=replace(self._target.runner, progress=count))

    def finish(self, family: Family) -> None:
        """Drop what was planned for a family and not needed."""
        self._planned[family] = 0

    def close(self) -> None:
        self._target.runner.report(_LABEL, _TICKS, _TICKS)

    def _is_searched(self, family: Family) -> bool:
        return bool(family.unknowns(self._target.size))

    def _cost(self, family: Family) -> int:
        return 12 if family.mechanisms else 5 if self._is_searched(family) else 1

    def _plan(self, family: Family) -> int:
        fitted = self._target.affordable(1600, fewest=0.3) if self._is_searched(family) else 1000
        return (fitted + self._target.replicates // 2) * self._cost(family)

    def _add(self, family: Family, cost: int) -> None:
        self._spent[family] += cost
        total = sum(
            max(self._planned[each], _OVERRUN * spent) if self._planned[each] else spent
            for each, spent in self._spent.items()
        )
        share = sum(self._spent.values()) / max(total, 1)
        self._ticks = max(self._ticks, int((_TICKS - 1) * share))
        self._target.runner.report(_LABEL, self._ticks, _TICKS)

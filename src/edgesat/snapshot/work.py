"""Turn the many small stages of a fit into one, with one estimate of the time left."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import replace

from edgesat.models.family import Family
from edgesat.snapshot.search import HALVES, plan_effort
from edgesat.snapshot.space import Space
from edgesat.snapshot.target import Target

_LABEL, _TICKS = "fitting models", 1000
# The microseconds of statistics around each batch, and the batches that trials usually take.
_STAGE, _TRIAL_STAGES = 8000, 150
# Work that outruns its plan is taken to have a little left.
_OVERRUN = 1.15


class Work:
    """The planned and the spent work on each family, in rough microseconds of one core.

    `sharper` are the families that are fitted without a search.
    """

    def __init__(
        self, families: Sequence[Family], target: Target, sharper: Collection[Family]
    ) -> None:
        self._per_network = {
            each: _network_cost(each, target, each in sharper) for each in families
        }
        self._planned = {each: _cost(each, target, self._per_network[each]) for each in families}
        self._target, self._ticks = target, 0
        self._finished: set[Family] = set()
        self._spent, self._lock = dict.fromkeys(families, 0), threading.Lock()

    def target_for(self, family: Family) -> Target:
        """The target, with a runner whose stages count towards this family's work."""
        stage = threading.local()  # Each thread is in one stage at a time.

        def count(label: str, done: int, total: int) -> None:
            more, stage.done = done - stage.done if done else 0, done
            each = 1 if label == "learning" else self._per_network[family]
            self._add(family, more * each + _STAGE * (done == total))

        return replace(self._target, runner=replace(self._target.runner, progress=count))

    def finish(self, family: Family) -> None:
        """Drop what was planned for a family and not needed."""
        self._finished.add(family)

    def close(self) -> None:
        self._target.runner.report(_LABEL, _TICKS, _TICKS)

    def _add(self, family: Family, cost: int) -> None:
        with self._lock:
            self._spent[family] += cost
            total = sum(
                spent if each in self._finished else max(self._planned[each], _OVERRUN * spent)
                for each, spent in self._spent.items()
            )
            share = sum(self._spent.values()) / max(total, 1)
            self._ticks = max(self._ticks, int((_TICKS - 1) * share))
            self._target.runner.report(_LABEL, self._ticks, _TICKS)


def _network_cost(family: Family, target: Target, is_sharper: bool) -> int:
    """About the microseconds that growing and measuring one network takes."""
    # Large networks leave the cache, and their hubs run out of free partners.
    composed = 0.25 * max(target.edges / 3000, 1) ** 0.35
    per_edge = composed if family.mechanisms else 0.02 if is_sharper else 0.1
    overhead = 10 if family.grow_many or is_sharper else 1000
    return round(overhead + per_edge * (target.n + target.edges))


def _cost(family: Family, target: Target, per_network: int) -> int:
    space, networks = Space(family, target.size), target.replicates
    if not len(space.varies):
        return 4 * networks * per_network + 6 * _STAGE
    effort = plan_effort(space, target)
    networks += sum(effort.networks) + effort.unseen
    cost = HALVES * sum(effort.lessons) + networks * per_network + 20 * _STAGE
    if family.mechanisms:
        return cost + _TRIAL_STAGES * _STAGE + target.affordable(6000, fewest=0.1) * per_network
    # A plain model that fails on structure, as most do, is fitted again to the degrees.
    return round(cost * (1.6 if target.has_structure else 1))

"""Turn the many small stages of a fit into one, with one estimate of the time left."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import replace

from edgesat.fitting.search import HALVES, plan_effort
from edgesat.fitting.space import Space
from edgesat.fitting.target import Target
from edgesat.models.family import Family

_LABEL, _TICKS = "fitting models", 1000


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
        self._target = target
        self._spent, self._lock = dict.fromkeys(families, 0), threading.Lock()

    def target_for(self, family: Family) -> Target:
        """The target, with a runner whose stages count towards this family's work."""
        stage = threading.local()  # Each thread is in one stage at a time.

        def count(label: str, done: int, total: int) -> None:
            more, stage.done = done - stage.done if done else 0, done
            self._add(family, more * (1 if label == "learning" else self._per_network[family]))

        return replace(self._target, runner=replace(self._target.runner, progress=count))

    def finish(self, family: Family) -> None:
        """Drop what was planned for a family and not needed."""
        self._planned[family] = min(self._planned[family], self._spent[family])

    def close(self) -> None:
        self._target.runner.report(_LABEL, _TICKS, _TICKS)

    def _add(self, family: Family, cost: int) -> None:
        with self._lock:
            self._spent[family] += cost
            done = sum(min(self._spent[each], most) for each, most in self._planned.items())
            share = done / max(sum(self._planned.values()), 1)
            self._target.runner.report(_LABEL, int((_TICKS - 1) * share), _TICKS)


def _network_cost(family: Family, target: Target, is_sharper: bool) -> int:
    """About the microseconds that growing and measuring one network takes."""
    per_edge = 0.25 if family.mechanisms else 0.02 if is_sharper else 0.12
    return round(
        (10 if family.grow_many or is_sharper else 50) + per_edge * (target.n + target.edges)
    )


def _cost(family: Family, target: Target, per_network: int) -> int:
    space, networks = Space(family, target.size), 2 * target.replicates
    if not len(space.varies):
        return 2 * networks * per_network
    effort = plan_effort(space, target)
    networks += sum(effort.networks) + effort.unseen
    if family.mechanisms:
        networks += target.affordable(4000, fewest=0.25)
    # A plain model that fails on structure, as most do, is fitted again to the degrees.
    fits = 2 if target.has_structure and not family.mechanisms else 1
    return fits * (networks * per_network + HALVES * sum(effort.lessons))

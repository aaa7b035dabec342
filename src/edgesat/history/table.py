"""Replay a history once, and tabulate each choice beside its alternatives.

A step may have several *readings*: which end chose, or in which order a newcomer picked. Its
chance is their sum. A reading is a run of *picks*, and picks in the same *slot* share alternatives.
"""

from collections.abc import Iterable
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from edgesat.engine._graph import NOBODY
from edgesat.engine._primitives import draw_word
from edgesat.history.choice import Rows, add_rows, empty_rows, way_chances
from edgesat.history.rule import CHOOSER, OF_NEWCOMER, PARTNER, Menu, Scales
from edgesat.history.steps import ARC, ARRIVAL, PAIR, PICKED, SET, STEP, UNSEEN, Script, Steps
from edgesat.history.world import STEPS_PER_CALL, World, take_steps, world_for
from edgesat.mechanisms.law import Need
from edgesat.mechanisms.mechanism import Mechanism
from edgesat.network import pair_keys
from edgesat.support.jit import Array, lean_kernel
from edgesat.support.parallel import while_awaited

ALTERNATIVES = 20
ALL_ORDERS, MOST_PICKS = 4, 96
"""Enough picks for all orders of four partners."""
_ENOUGH_STEPS, _LEAST_SHARE = 16_000, 1 / 8
_PICK = np.dtype([(x, np.int64) for x in ("member", "role", "reading", "slot", "opens", "earlier")])
"""`earlier` counts the partners that a newcomer has picked before this one."""
_CHOOSES, _IS_CHOSEN = (0, CHOOSER, 0, 0, 1, 0), (1, PARTNER, 0, 1, 1, 0)
_FIXED_PICKS = {
    ARC: [_CHOOSES, _IS_CHOSEN],
    PAIR: [_CHOOSES, _IS_CHOSEN, (1, CHOOSER, 1, 0, 0, 0), (0, PARTNER, 1, 2, 1, 0)],
    STEP: [(1, PARTNER, 0, 0, 1, 0)],
    PICKED: [_CHOOSES],
    ARRIVAL: [(0, OF_NEWCOMER, 0, 0, 1, 0), (0, CHOOSER, 1, 1, 1, 0)],
}


class Sheets(NamedTuple):
    """The arrays of a table. A pick's row follows the alternatives of any slot that it opens."""

    steps: Array  # The step of each entry.
    kinds: Array
    pick_bounds: Array
    picks: Array
    pick_rows: Array
    pick_scales: Array  # Turns a pick's share of the rows' weight into its chance.
    ways: Array  # For each pick, the `way_chances`.
    rows: Rows
    alternatives: int
    sampling_loss: float = 0.0  # Of log chance, on average, under uniform choice.


class Table:
    """An entry for each step that shows a choice or, in a long history, for a `share` of them."""

    def __init__(
        self,
        steps: Steps,
        menu: Menu,
        alternatives: int = ALTERNATIVES,
        least_share: float = _LEAST_SHARE,
        scales: Scales | None = None,
    ) -> None:
        gaps, seen = np.diff(np.unique(steps.times)), np.flatnonzero(steps.kinds != UNSEEN)
        tick = float(np.median(gaps)) if len(gaps) else 1.0
        self.steps, self.menu = steps, menu
        self.scales = scales or Scales(nodes=len(steps.labels), tick=tick)
        self.share = min(max(_ENOUGH_STEPS / max(len(seen), 1), least_share), 1.0)
        self.at = at = seen[np.random.default_rng(0).random(len(seen)) < self.share]
        self.choices, self.passed_over = steps.choices[at], _passed_over(steps, at)

        has_link, sizes = _has_link(steps, at), steps.sizes[at]
        self.is_partly_summed = has_link & (sizes > ALL_ORDERS)
        plans = [*map(_picks, steps.kinds[at].tolist(), sizes.tolist(), has_link.tolist())]
        picks = np.concatenate([np.zeros(0, np.int64), *plans]).view(_PICK)
        bounds = np.cumsum([0, *map(len, plans)]) // len(_CHOOSES)
        self.roles, self.entry_of_pick = picks["role"], np.repeat(range(len(at)), np.diff(bounds))
        rows = empty_rows(picks["opens"].sum() * alternatives + len(picks) + 1, len(menu.columns))
        ways = np.zeros((len(picks), len(menu.ways), 2), np.float32)
        own, scale = np.zeros(len(picks), int), np.zeros(len(picks))
        sheets = Sheets(at, steps.kinds[at], bounds, picks, own, scale, ways, rows, alternatives)
        world, end = world_for(steps, menu, self.scales), 0
        for first in while_awaited(range(0, len(at), STEPS_PER_CALL)):
            end = _fill(world, steps.script, sheets, first, first + STEPS_PER_CALL, end)

        rows, starts = Rows(*(each[:end] for each in rows)), np.append(0, own + 1)[:-1]
        total, squares = np.add.reduceat([rows.weights, rows.weights**2], starts, axis=1)
        excess = (squares / total**2 - 1 / (alternatives + 1))[(own > starts) & (scale > 0)]
        loss = float(excess.sum() / max(2 * len(excess), 1))
        self.sheets = sheets._replace(rows=rows, sampling_loss=loss)
        self._narrowed: dict[tuple[str, ...], Sheets] = {}

    def narrowed(self, names: tuple[str, ...], columns: list[int], ways: list[int]) -> Sheets:
        """The sheets with only the terms and ways of these coefficients, which a climb reuses."""
        if names not in self._narrowed:
            rows = self.sheets.rows._replace(terms=self.sheets.rows.terms.take(columns, axis=1))
            sheets = self.sheets._replace(rows=rows, ways=self.sheets.ways.take(ways, axis=1))
            self._narrowed = {names: sheets}
        return self._narrowed[names]


def menu_for(steps: Steps, mechanisms: Iterable[Mechanism]) -> Menu:
    """What these mechanisms offer, of all that such steps can show."""
    has: list[Need] = ["time", "all_events" if steps.all_events else "first_links"]
    has += ["direction"] if steps.directed else []
    has += ["repeats"] if len(steps.contacts) > steps.n_edges else []
    return Menu(mechanisms, frozenset(has), len(steps.contacts))


def _passed_over(steps: Steps, at: Array) -> tuple[Array, Array, Array]:
    """Of steps with no entry: bounds by entry, the members, and their chance to have chosen."""
    step = np.repeat(np.arange(len(steps)), steps.sizes)
    kind, is_first = steps.kinds[step], np.diff(step, prepend=-1) > 0
    chose = np.where(kind == PAIR, 0.5, (kind == PICKED) | ((kind == ARC) & is_first))
    kept = (kind != UNSEEN) & ~np.isin(step, at) & ~((kind == STEP) & is_first)
    return np.searchsorted(step[kept], np.append(at, len(steps))), steps.members[kept], chose[kept]


def _has_link(steps: Steps, at: Array) -> Array:
    """Whether two of a set's members are ever linked. Only then does their order matter much."""
    found, linked = np.zeros(len(at), bool), set(np.unique(pair_keys(steps.contacts)).tolist())
    for entry in np.flatnonzero(steps.kinds[at] == SET):
        pairs = combinations(sorted(steps.members_of(at[entry]).tolist()), 2)
        found[entry] = any(one << 32 | other in linked for one, other in pairs)
    return found


@cache
def _picks(kind: int, size: int, has_link: bool) -> Array:
    """The fields of a step's picks, end to end."""
    orders = [*permutations(range(size))] if has_link and size <= ALL_ORDERS else [range(size)]
    if has_link and size > ALL_ORDERS:
        shuffled = np.random.default_rng(0).permutation
        turns = [shuffled(size) for _ in range(MOST_PICKS // size)]
        orders = [np.roll(turns[at // size], at).tolist() for at in range(len(turns))]
    picks, slots = [], dict[object, int]()
    for reading, order in enumerate(orders):
        for earlier, member in enumerate(order):
            # The terms depend on the earlier picks. A large set has too many to sample for each.
            state = frozenset(order[:earlier]) if size <= ALL_ORDERS else earlier
            opens, slot = state not in slots, slots.setdefault(state, len(slots))
            picks.append((member, OF_NEWCOMER, reading, slot, opens, earlier))
    return np.ravel(_FIXED_PICKS.get(kind, picks))


@lean_kernel
def _fill(world: World, script: Script, sheets: Sheets, first: int, end: int, row: int) -> int:
    """Tabulate the entries from `first` to `end`, from `row` on. Return the next row."""
    past, rows, count = world.past, sheets.rows, sheets.alternatives
    for entry in range(first, min(end, len(sheets.steps))):
        step = sheets.steps[entry]
        take_steps(world, script, step)
        past.now.time, newcomer = script.times[step], past.now.nodes
        members = script.members[script.member_bounds[step] : script.member_bounds[step + 1]]
        for at in range(sheets.pick_bounds[entry], sheets.pick_bounds[entry + 1]):
            pick = sheets.picks[at]
            node = members[pick.member]
            chooser = members[1 - pick.member] if pick.role == PARTNER else NOBODY
            if pick.role == OF_NEWCOMER:  # Its neighbours are its earlier picks.
                chooser, past.node[newcomer].degree = newcomer, pick.earlier
                past.pool[pick.earlier] = node
            # Both ends get the same random numbers, so that luck favours neither as the chooser.
            lot = np.uint64(step * MOST_PICKS + (1 if pick.role == PARTNER else pick.slot))
            past.now.stream = draw_word(lot)[1]
            row = add_rows(world, chooser, count if pick.opens else -count, node, rows, row)
            sheets.pick_rows[at] = row - 1
            sheets.pick_scales[at] = (newcomer > count) * (count + 1) / rows.weights[row - 1]
            way_chances(world, chooser, node, sheets.ways[at])
        past.node[newcomer].degree = 0
    return row

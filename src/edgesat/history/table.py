"""Replay a history once, and tabulate each choice beside its alternatives.

A step may have several *readings*: which end chose, or in which order a newcomer picked. Its
chance is their sum. A reading is a run of *picks*, and picks in the same *slot* share alternatives.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from edgesat.engine._graph import NOBODY
from edgesat.engine._primitives import draw_word
from edgesat.history.choice import Rows, add_rows, empty_rows, way_chances
from edgesat.history.events import Mask
from edgesat.history.rule import CHOOSER, OF_NEWCOMER, PARTNER, Menu
from edgesat.history.steps import ARC, ARRIVAL, PAIR, PICKED, SET, STEP, UNSEEN, Steps
from edgesat.history.world import STEPS_PER_CALL, Scales, Script, World, take_steps, world_for
from edgesat.network import IntArray, pair_keys
from edgesat.support.jit import Array, lean_kernel
from edgesat.support.parallel import stop_if_abandoned

ALTERNATIVES = 20
MOST_PICKS = 96
"""Enough for all orders of four partners."""
ALL_ORDERS = 4
_ENOUGH_STEPS, _LEAST_SHARE = 16_000, 1 / 8
PICK = np.dtype(
    [(name, np.int64) for name in ("member", "role", "reading", "slot", "opens", "earlier")]
)
"""`earlier` has a bit for each member that a newcomer has picked before this one."""


class Sheets(NamedTuple):
    """The arrays of a table. A pick's row follows the alternatives of any slot that it opens."""

    steps: Array  # The step of each entry.
    kinds: Array
    plan: Array  # Where each entry's picks start in `plans`.
    plans: Array
    pick_bounds: Array
    pick_rows: Array
    pick_scales: Array  # Turns a pick's share of the rows' weight into its chance.
    row_members: Array  # The bit of the member that a row is, if any.
    even_share: float  # Of a row among a pick and its alternatives.
    sampling_loss: float = 0.0  # Of log chance, on average, under uniform choice.


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    """An entry for each step that shows a choice or, in a long history, for a `share` of them."""

    steps: Steps
    menu: Menu
    scales: Scales
    sheets: Sheets
    rows: Rows
    way_chances: Array
    share: float
    is_partly_summed: Mask

    @property
    def at(self) -> IntArray:
        return np.asarray(self.sheets.steps)

    @cached_property
    def choices(self) -> IntArray:
        return self.steps.choices[self.at]

    @cached_property
    def entry_of_pick(self) -> IntArray:
        return np.repeat(np.arange(len(self.at)), np.diff(self.sheets.pick_bounds))

    @cached_property
    def plan_of_picks(self) -> Array:
        shift = (self.sheets.plan - self.sheets.pick_bounds[:-1])[self.entry_of_pick]
        return self.sheets.plans[shift + np.arange(len(shift))]

    @cached_property
    def roles(self) -> IntArray:
        return np.array(self.plan_of_picks["role"])

    @cached_property
    def passed_over(self) -> tuple[IntArray, IntArray, Array]:
        """Of steps with no entry: bounds by entry, the members, and their chance to have chosen."""
        steps = self.steps
        is_passed = steps.kinds != UNSEEN
        is_passed[self.at] = False
        step = np.repeat(np.arange(len(steps)), steps.sizes)
        kind, is_first = steps.kinds[step], np.arange(len(step)) == steps.member_bounds[step]
        chose = np.where(kind == PAIR, 0.5, (kind == PICKED) | ((kind == ARC) & is_first))
        kept = is_passed[step] & ~((kind == STEP) & is_first)
        bounds = np.searchsorted(step[kept], np.append(self.at, len(steps)))
        return bounds, steps.members[kept], chose[kept]


def tabulate(
    steps: Steps,
    menu: Menu,
    scales: Scales,
    alternatives: int = ALTERNATIVES,
    *,
    thinned: bool = True,
) -> Table:
    at = np.flatnonzero(steps.kinds != UNSEEN)
    share = min(max(_ENOUGH_STEPS / max(len(at), 1), _LEAST_SHARE if thinned else 1), 1.0)
    at = at[np.random.default_rng(0).random(len(at)) < share]
    kinds, sizes, has_link = steps.kinds[at], steps.sizes[at], _has_link(steps, at)
    shapes, shape = np.unique(
        np.column_stack([kinds, sizes, has_link]), axis=0, return_inverse=True
    )
    plans = [_plan(*each) for each in shapes.tolist()] or [np.zeros(0, PICK)]
    lengths = np.array([len(plan) for plan in plans])
    slots = np.array([plan["opens"].sum() for plan in plans])[shape]
    picks = int(lengths[shape].sum())
    rows = empty_rows(int(slots.sum()) * alternatives + picks + 1, len(menu.columns))
    sheets = Sheets(
        steps=at,
        kinds=kinds,
        plan=(np.cumsum(lengths) - lengths)[shape],
        plans=np.concatenate(plans),
        pick_bounds=np.append(0, np.cumsum(lengths[shape])),
        pick_rows=np.zeros(picks, np.int64),
        pick_scales=np.zeros(picks),
        row_members=np.zeros(len(rows.nodes), np.int64),
        even_share=1 / (alternatives + 1),
    )
    ways = np.zeros((picks, len(menu.ways), 2), np.float32)
    world, script, end = world_for(steps, menu, scales), Script.of(steps), 0
    for first in range(0, len(at), STEPS_PER_CALL):
        stop_if_abandoned()
        last = min(first + STEPS_PER_CALL, len(at))
        end = _fill(world, script, sheets, rows, ways, alternatives, first, last, end)
    starts, weights = np.append(0, sheets.pick_rows + 1)[:-1], rows.weights[:end]
    squares = np.add.reduceat(weights**2, starts) / np.add.reduceat(weights, starts) ** 2
    is_sampled = (sheets.pick_rows > starts) & (sheets.pick_scales > 0)
    loss = np.sum(squares[is_sampled] - sheets.even_share) / max(2 * is_sampled.sum(), 1)
    return Table(
        steps=steps,
        menu=menu,
        scales=scales,
        sheets=sheets._replace(sampling_loss=float(loss)),
        rows=Rows(*(each[:end] for each in rows)),
        way_chances=ways,
        share=share,
        is_partly_summed=has_link & (sizes > ALL_ORDERS),
    )


def _has_link(steps: Steps, at: IntArray) -> Mask:
    """Whether two of a set's members are ever linked. Only then does their order matter much."""
    found, keys = np.zeros(len(at), bool), np.unique(pair_keys(steps.contacts))
    sizes = steps.sizes[at] * (steps.kinds[at] == SET)
    for size in np.unique(sizes[sizes > 1]).tolist():
        places = np.array([*combinations(range(size), 2)])
        pairs = steps.members[steps.member_bounds[at[sizes == size], None, None] + places]
        linked = np.isin(pair_keys(pairs.reshape(-1, 2)), keys)
        found[sizes == size] = linked.reshape(len(pairs), -1).any(axis=1)
    return found


@cache
def _plan(kind: int, size: int, has_link: bool) -> Array:
    chooser, partner, of_newcomer = (0, CHOOSER, 0, 0, 1, 0), (1, PARTNER, 0, 1, 1, 0), OF_NEWCOMER
    fixed = {
        ARC: [chooser, partner],
        PAIR: [chooser, partner, (1, CHOOSER, 1, 0, 0, 0), (0, PARTNER, 1, 2, 1, 0)],
        STEP: [(1, PARTNER, 0, 0, 1, 0)],
        PICKED: [chooser],
        ARRIVAL: [(0, of_newcomer, 0, 0, 1, 0), (0, CHOOSER, 1, 1, 1, 0)],
    }
    if kind in fixed:
        return np.array(fixed[kind], PICK)
    orders = [tuple(range(size))]
    if has_link and size <= ALL_ORDERS:
        orders = [*permutations(range(size))]
    elif has_link:
        shuffled = np.random.default_rng(0).permutation
        turns = [shuffled(size).tolist() for _ in range(MOST_PICKS // size)]
        orders = [tuple(np.roll(turns[at // size], at).tolist()) for at in range(len(turns))]
    picks = [
        (member, of_newcomer, reading, slot, reading == 0, sum(1 << each for each in order[:slot]))
        for reading, order in enumerate(orders)
        for slot, member in enumerate(order)
    ]
    return np.array(picks, PICK)


@lean_kernel
def _fill(
    world: World,
    script: Script,
    sheets: Sheets,
    rows: Rows,
    ways: Array,
    count: int,
    first: int,
    end: int,
    row: int,
) -> int:
    """Tabulate the entries from `first` to `end`, from `row` on. Return the next row."""
    past = world.past
    for entry in range(first, end):
        step = sheets.steps[entry]
        take_steps(world, script, sheets.steps[entry - 1] if entry else 0, step)
        past.now.time, newcomer = script.times[step], past.now.nodes
        members = script.members[script.member_bounds[step] : script.member_bounds[step + 1]]
        for pick in range(sheets.pick_bounds[entry], sheets.pick_bounds[entry + 1]):
            plan = sheets.plans[sheets.plan[entry] + pick - sheets.pick_bounds[entry]]
            node, chooser = members[plan.member], NOBODY
            if plan.role == PARTNER:
                chooser = members[1 - plan.member]
            elif plan.role == OF_NEWCOMER:
                chooser, past.node[newcomer].degree = newcomer, plan.slot
            # Both ends get the same random numbers, so that luck favours neither as the chooser.
            lot = np.uint64(step * MOST_PICKS + (1 if plan.role == PARTNER else plan.slot))
            past.now.stream, begin = draw_word(lot)[1], row
            row = add_rows(world, chooser, count if plan.opens else -count, node, rows, row)
            for each in range(begin, row - 1):
                for member in range(len(members)):
                    sheets.row_members[each] |= (rows.nodes[each] == members[member]) << member
            sheets.pick_rows[pick] = row - 1
            sheets.pick_scales[pick] = (newcomer > count) * (count + 1) / rows.weights[row - 1]
            way_chances(world, chooser, node, ways[pick])
            if plan.role == OF_NEWCOMER:
                past.pool[plan.slot] = node
        past.node[newcomer].degree = 0
    return row

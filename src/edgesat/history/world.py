"""A history being replayed or grown: its past, and the mechanisms that watch it.

Kernels call a mechanism's functions by address. Each is so compiled and cached on its own, and
any list of mechanisms runs without compiling anything again.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edgesat.history.rule import Menu
from edgesat.history.steps import Steps
from edgesat.mechanisms.law import MOST_ROUTES
from edgesat.mechanisms.past import Past, add_contact, empty_past
from edgesat.network import IntArray
from edgesat.support.jit import Array, lean_kernel, part
from edgesat.support.parallel import stop_if_abandoned

STEPS_PER_CALL = 1 << 12
_LAW = np.dtype([(name, np.int64) for name in ("measure", "learn", "column", "notes", "on_arcs")])
_WAY = np.dtype([(name, np.int64) for name in ("route", "law", "index", "leads_to", "of_chooser")])


@dataclass(frozen=True, kw_only=True)
class Scales:
    """Of a fitted history: its nodes, its typical step in time, and its records' share of loops."""

    nodes: int
    tick: float
    loops: float = 0.0


class World(NamedTuple):
    past: Past
    laws: Array
    ways: Array
    of_nodes: Array
    of_arcs: Array
    routes: Array
    route_weights: Array


class Script(NamedTuple):
    """The arrays of `Steps` that kernels read."""

    contacts: Array
    bounds: Array
    members: Array
    member_bounds: Array
    nodes: Array
    times: Array

    @staticmethod
    def of(steps: Steps) -> "Script":
        return Script(*(getattr(steps, name) for name in Script._fields))


def scales_of(steps: Steps) -> Scales:
    gaps = np.diff(np.unique(steps.times))
    return Scales(nodes=len(steps.labels), tick=float(np.median(gaps)) if len(gaps) else 1.0)


def new_world(menu: Menu, scales: Scales, labels: IntArray, edges: int) -> World:
    """An empty world, with room for so many `edges`, and for nodes that are like the `labels`."""
    past, laws = empty_past(len(labels), edges), [each.law for each in menu.mechanisms]
    past.now["horizon"], past.now["tick"] = scales.nodes, scales.tick
    widths, column, table = [0, 0], 0, np.zeros(len(laws), _LAW)
    for index, law in enumerate(laws):
        calls = _address(law.measure, "measure"), _address(law.learn, "learn")
        table[index] = (*calls, column, widths[law.notes_on_arcs], law.notes_on_arcs)
        widths[law.notes_on_arcs] += law.notes
        column += sum(term.of != "hidden" for term in law.terms)
    of_nodes = np.zeros((len(labels) + 3, widths[0]))
    for law, first in zip(laws, table["notes"], strict=True):
        if law.given is not None:
            of_nodes[: len(labels), first : first + law.notes] = law.given[labels]
    ways = [
        (_address(law.route, "route"), at, index, way.leads_to, way.finds_chooser)
        for at, law in enumerate(laws)
        for index, way in enumerate(law.ways)
    ]
    return World(
        past=past,
        laws=table,
        ways=np.array(ways, _WAY),
        of_nodes=of_nodes,
        of_arcs=np.zeros((2 * edges, widths[1])),
        routes=np.zeros(MOST_ROUTES, np.int64),
        route_weights=np.zeros(MOST_ROUTES),
    )


def world_for(steps: Steps, menu: Menu, scales: Scales) -> World:
    world = new_world(menu, scales, steps.labels, steps.n_edges)
    world.past.now["directed"], world.past.now["repeats"] = steps.directed, steps.all_events
    return world


def copy_of(world: World) -> World:
    past = Past(*(each.copy() for each in world.past))
    return World(past, *(each.copy() for each in world[1:]))


def advance(world: World, script: Script, first: int, end: int) -> None:
    for start in range(first, end, STEPS_PER_CALL):
        stop_if_abandoned()
        take_steps(world, script, start, min(start + STEPS_PER_CALL, end))


@cache
def _address(function: Any, kind: str) -> int:
    if function is None:
        return 0
    nodes, whole = types.int64[::1], types.int64
    rest = {
        "measure": (whole, nodes, types.float32[:, :]),
        "route": (whole, whole, nodes, types.float64[::1]),
        "learn": (whole, whole),
    }
    arguments = (numba.typeof(empty_past(0, 0)), types.float64[:, :], *rest[kind])
    function.compile(arguments)
    compiled = function.overloads[arguments]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _call_address(context: Any, address: Any, arguments: Any) -> Any:
    """Call compiled code that returns one word: a count, or None."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(types.int64, arguments.types)
        function = builder.inttoptr(values[0], kind.as_pointer())
        given = arguments.types, cgutils.unpack_tuple(builder, values[1])
        return context.call_conv.call_function(builder, function, types.int64, *given)[1]

    return types.int64(types.int64, arguments), generate


call_address = intrinsic(_call_address)


@part
def _ask(world: World, law: Any, address: int, rest: tuple[Any, ...]) -> int:
    notes = (world.of_arcs if law.on_arcs else world.of_nodes)[:, law.notes :]
    return int(call_address(address, (world.past, notes, *rest)))


@part
def measure(world: World, chooser: int, nodes: Array, out: Array) -> None:
    """Write every term of each of `nodes`."""
    for row in range(len(nodes)):
        for column in range(out.shape[1]):
            out[row, column] = 0
    for law in world.laws:
        if law.measure:
            _ask(world, law, law.measure, (np.int64(chooser), nodes, out[:, law.column :]))


@part
def list_routes(world: World, chooser: int, way: Any) -> int:
    rest = np.int64(chooser), way.index, world.routes, world.route_weights
    return _ask(world, world.laws[way.law], way.route, rest)


@lean_kernel
def happen(world: World, contacts: Array, nodes: int) -> None:
    """Add one step's contacts, after which there are so many `nodes`."""
    past, before = world.past, world.past.now.nodes
    past.node[before].degree, past.now.nodes = 0, nodes
    for index in range(len(contacts)):
        sender, receiver = np.int64(contacts[index, 0]), np.int64(contacts[index, 1])
        add_contact(past, int(sender), int(receiver))
        for law in world.laws:
            if law.learn:
                _ask(world, law, law.learn, (sender, receiver))
    for node in range(before, nodes):
        past.node[node].brought, past.node[node].born_by = past.node[node].degree, past.now.edges


@lean_kernel
def take_steps(world: World, script: Script, first: int, end: int) -> None:
    for step in range(first, end):
        world.past.now.time = script.times[step]
        contacts = script.contacts[script.bounds[step] : script.bounds[step + 1]]
        happen(world, contacts, script.nodes[step + 1])

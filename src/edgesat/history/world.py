"""A history being replayed or grown: its past, and the mechanisms that watch it.

Kernels call a mechanism's functions by address. Each is so compiled and cached on its own, and
any list of mechanisms runs without compiling anything again.
"""

from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from edgesat.history.rule import Menu, Scales
from edgesat.history.steps import Script, Steps
from edgesat.mechanisms.law import MOST_ROUTES
from edgesat.mechanisms.past import Past, add_contact, empty_past
from edgesat.network import IntArray
from edgesat.support.jit import Array, lean_kernel, part
from edgesat.support.parallel import while_awaited

STEPS_PER_CALL = 1 << 12
_LAW = np.dtype([(name, np.int64) for name in ("measure", "learn", "column", "notes", "on_arcs")])
_WAY = np.dtype([(name, np.int64) for name in ("route", "law", "index", "leads_to", "of_chooser")])
_MEASURE = types.int64, types.int64[::1], types.float32[:, :]
_ROUTE = types.int64, types.int64, types.int64[::1], types.float64[::1]
_LEARN = types.int64, types.int64


class World(NamedTuple):
    past: Past
    laws: Array
    ways: Array
    of_nodes: Array
    of_arcs: Array
    routes: Array
    route_weights: Array


def new_world(menu: Menu, scales: Scales, labels: IntArray, edges: int) -> World:
    """An empty world, with room for so many `edges`, and for nodes that are like the `labels`."""
    past, laws = empty_past(len(labels), edges), [each.law for each in menu.mechanisms]
    past.now["horizon"], past.now["tick"] = scales.nodes, scales.tick
    past.now["copied"], past.now["closed"], past.now["power"] = scales.presumed
    notes, column, table = [np.zeros((len(labels) + 3, 0)), np.zeros((2 * edges, 0))], 0, []
    for law in laws:
        calls = _address(law.measure, _MEASURE), _address(law.learn, _LEARN)
        table.append((*calls, column, notes[law.notes_on_arcs].shape[1], law.notes_on_arcs))
        notes[law.notes_on_arcs] = np.pad(notes[law.notes_on_arcs], ((0, 0), (0, law.notes)))
        if law.given is not None:
            notes[0][: len(labels), -law.notes :] = law.given[labels]
        column += sum(term.of != "hidden" for term in law.terms)
    ways = [
        (_address(law.route, _ROUTE), at, index, way.leads_to, way.finds_chooser)
        for at, law in enumerate(laws)
        for index, way in enumerate(law.ways)
    ]
    routes = np.zeros(MOST_ROUTES, np.int64), np.zeros(MOST_ROUTES)
    return World(past, np.array(table, _LAW), np.array(ways, _WAY), notes[0], notes[1], *routes)


def world_for(steps: Steps, menu: Menu, scales: Scales) -> World:
    world = new_world(menu, scales, steps.labels, steps.n_edges)
    world.past.now["directed"], world.past.now["repeats"] = steps.directed, steps.all_events
    return world


def advance(world: World, steps: Steps, end: int) -> None:
    for start in while_awaited(range(world.past.now["steps"], end, STEPS_PER_CALL)):
        take_steps(world, steps.script, min(start + STEPS_PER_CALL, end))


@cache
def _address(function: Any, rest: tuple[Any, ...]) -> int:
    if function is None:
        return 0
    function.compile(arguments := (numba.typeof(empty_past(0, 0)), types.float64[:, :], *rest))
    compiled = function.overloads[arguments]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


@intrinsic  # type: ignore[untyped-decorator]
def _call_address(context: Any, address: Any, arguments: Any) -> Any:
    """Call compiled code that returns one word: a count, or None."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(types.int64, arguments.types)
        function = builder.inttoptr(values[0], kind.as_pointer())
        given = arguments.types, cgutils.unpack_tuple(builder, values[1])
        return context.call_conv.call_function(builder, function, types.int64, *given)[1]

    return types.int64(types.int64, arguments), generate


@part
def ask(world: World, law: Any, address: int, rest: tuple[Any, ...]) -> int:
    """Call one of a law's functions, with its own notes."""
    notes = (world.of_arcs if law.on_arcs else world.of_nodes)[:, law.notes :]
    return int(_call_address(address, (world.past, notes, *rest)))


@lean_kernel
def happen(world: World, contacts: Array, nodes: int) -> None:
    """Add one step's contacts, after which there are so many `nodes`."""
    past, before = world.past, world.past.now.nodes
    past.node[before].degree, past.now.nodes, past.now.steps = 0, nodes, past.now.steps + 1
    for index in range(len(contacts)):
        sender, receiver = np.int64(contacts[index, 0]), np.int64(contacts[index, 1])
        add_contact(past, int(sender), int(receiver))
        for law in world.laws:
            if law.learn:
                ask(world, law, law.learn, (sender, receiver))
    for node in range(before, nodes):
        past.node[node].brought, past.node[node].born_by = past.node[node].degree, past.now.edges


@lean_kernel
def take_steps(world: World, script: Script, end: int) -> None:
    for step in range(world.past.now.steps, end):
        world.past.now.time = script.times[step]
        contacts = script.contacts[script.bounds[step] : script.bounds[step + 1]]
        happen(world, contacts, script.nodes[step + 1])

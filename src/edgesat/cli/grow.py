"""`edgesat grow`: make one network and save it."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edgesat.cli.options import ForceOption, SeedOption, as_flag, check_outputs, option
from edgesat.errors import ParameterError
from edgesat.keywords import spelled_by
from edgesat.progress import note, show_progress
from edgesat.text import counted

if TYPE_CHECKING:
    from edgesat.engine.model import Model

_VARIETY = ("m_spread", "a", "fitness_spread")
# For each model, the options that it needs and those that it may take.
_OPTIONS = {
    "random": (("edges",), ()),
    "barabasi_albert": (("m",), ("start",)),
    "saturation": (("p", "m"), ("start",)),
    "word_web": (("c",), ("start",)),
    "attachment": (("m",), (*_VARIETY, "start")),
    "extended": (("p", "m"), (*_VARIETY, "start")),
}


def grow(
    nodes: Annotated[int, option("--nodes -n", "N", "The final number of nodes.")],
    p: Annotated[
        str | None, option("--p", "P", "The chance that a step adds a node: 0.25 or 1/24.")
    ] = None,
    m: Annotated[float | None, option("--m", "M", "The edges that a newcomer brings.")] = None,
    model: Annotated[str, option("--model", "NAME", f"{', '.join(_OPTIONS)}.")] = "saturation",
    m_spread: Annotated[
        float | None, option("--m-spread", "X", "attachment, extended: how much m varies (0).")
    ] = None,
    a: Annotated[
        float | None, option("--a", "X", "attachment, extended: the power of degree (1).")
    ] = None,
    fitness_spread: Annotated[
        float | None,
        option("--fitness-spread", "X", "attachment, extended: s.d. of log fitness (0)."),
    ] = None,
    c: Annotated[str | None, option("--c", "X", "word_web: step t adds c·t inside edges.")] = None,
    edges: Annotated[int | None, option("--edges", "K", "random: the number of edges.")] = None,
    start: Annotated[
        str | None, option("--start", "FILE", "Grow from this connected network.")
    ] = None,
    start_format: Annotated[
        str | None, option("--start-format", "NAME", "As --format of fit, for --start.")
    ] = None,
    start_columns: Annotated[
        str | None, option("--start-columns", "A,B", "As --columns of fit, for --start.")
    ] = None,
    output: Annotated[
        Path | None, option("--output -o", "FILE", "Where to save it. Else CSV goes to stdout.")
    ] = None,
    format: Annotated[
        str | None,
        option("--format", "NAME", "csv, tsv, parquet, graphml, gml or mtx. Else by FILE's name."),
    ] = None,
    drop_isolated: Annotated[
        bool, typer.Option("--drop-isolated", help="Let CSV and TSV leave out isolated nodes.")
    ] = False,
    force: ForceOption = False,
    seed: SeedOption = None,
) -> None:
    """Grow one network, and save its edges in order of creation.

    For example: edgesat grow --nodes 1000 --p 1/24 --m 2 --seed 1 -o net.csv
    """
    from edgesat.engine.grow import grow as grow_network
    from edgesat.io.reader import read
    from edgesat.io.writer import NETWORK, output_format, write
    from edgesat.seeds import resolve_seed

    if m is not None and m.is_integer():
        m = int(m)
    given = {"p": p, "m": m, "c": c, "edges": edges, "start": start}
    given |= {"m_spread": m_spread, "a": a, "fitness_spread": fitness_spread}
    rule = _build_model(model, {name: value for name, value in given.items() if value is not None})
    if start is None and (start_format or start_columns):
        raise ParameterError("--start-format and --start-columns need --start FILE")
    if output == Path("-"):
        output = None
    check_outputs([(output, NETWORK)], [] if start is None else [start], force)
    format = output_format(output or "stdout.csv", format)
    seed = resolve_seed(seed)

    with spelled_by(partial(as_flag, prefix="start-")):
        first = None if start is None else read(start, format=start_format, columns=start_columns)
    with show_progress() as progress:
        network = grow_network(nodes, model=rule, start=first, rng=seed, progress=progress)
    write(network, output or sys.stdout.buffer, format, drop_isolated=drop_isolated, force=force)
    note(f"Grew {counted(nodes, 'node')} and {counted(network.n_edges, 'edge')} with seed {seed}.")


def _build_model(name: str, given: dict[str, Any]) -> Model:
    from edgesat.models.catalogue import FAMILIES

    name = name.lower().replace("-", "_")
    if name not in _OPTIONS:
        raise ParameterError(f"--model must be one of {', '.join(_OPTIONS)}, got {name}")
    needed, optional = _OPTIONS[name]
    for key in given:
        if key not in needed + optional:
            takers = [model for model, (some, more) in _OPTIONS.items() if key in some + more]
            raise ParameterError(
                f"--{key.replace('_', '-')} does not apply to the {name} model; "
                f"it goes with --model {' or '.join(takers)}"
            )
    if missing := [f"--{key}" for key in needed if key not in given]:
        raise ParameterError(f"the {name} model needs {' and '.join(missing)}")
    settings = {key: value for key, value in given.items() if key != "start"}
    return FAMILIES[name].build(**settings)

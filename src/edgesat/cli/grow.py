"""`edgesat grow`: make one network and save it."""

from __future__ import annotations

import inspect
import math
import sys
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from edgesat.cli.options import ForceOption, SeedOption, as_flag, check_outputs, option
from edgesat.errors import ParameterError
from edgesat.support.keywords import spelled_by
from edgesat.support.progress import note, show_progress
from edgesat.support.text import counted, listed

if TYPE_CHECKING:
    from edgesat.engine.model import Model
    from edgesat.network import Network


class _WithParameters(TyperCommand):
    """Adds an option for each parameter of any model. The models load only if it is used."""

    def get_params(self, ctx: Any) -> list[Any]:
        *own, help_option = super().get_params(ctx)
        return [*own, *_parameter_options(), help_option]

    def invoke(self, ctx: Any) -> Any:
        given = {each.name: ctx.params.pop(each.name) for each in _parameter_options()}
        ctx.obj = {name: _as_number(text) for name, text in given.items() if text is not None}
        return super().invoke(ctx)


@cache
def _parameter_options() -> list[Any]:
    from edgesat.models.catalogue import FAMILIES

    meanings = {name: text for each in FAMILIES.values() for name, text in each.meanings.items()}
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None, option(as_flag(name, None), "X", f"{', '.join(_takers(name))}: {text}.")
            ],
        )
        for name, text in meanings.items()
    ]

    def holder() -> None: ...

    vars(holder)["__signature__"] = inspect.Signature(parameters)
    holder.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False)
    app.command()(holder)
    return list(typer.main.get_command(app).params)


def _takers(name: str) -> list[str]:
    from edgesat.models.catalogue import FAMILIES

    return [family.name for family in FAMILIES.values() if name in family.meanings]


def _as_number(text: str) -> float | str:
    """Anything else, such as 1/24, is for the model to read or refuse."""
    try:
        return int(value) if (value := float(text)).is_integer() else value
    except ValueError:
        return text


def grow(
    context: typer.Context,
    nodes: Annotated[int, option("--nodes -n", "N", "The final number of nodes.")],
    model: Annotated[
        str, option("--model", "NAME", "Any that fit knows; see the parameters below.")
    ] = "saturation",
    start: Annotated[
        str | None, option("--start", "FILE", "Grow from this connected network.")
    ] = None,
    start_format: Annotated[
        str | None, option("--start-format", "NAME", "As --format of fit, for --start.")
    ] = None,
    start_columns: Annotated[
        str | None, option("--start-columns", "A,B", "As --columns of fit, for --start.")
    ] = None,
    node_table: Annotated[
        str | None, option("--node-table", "FILE", "Attributes, with ids from 0 or 1 by arrival.")
    ] = None,
    homophily: Annotated[
        str | None, option("--homophily", "A=2,B=1.5", "Relink, with these factors for like nodes.")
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
    from edgesat.io.convert import as_network
    from edgesat.io.reader import read
    from edgesat.io.writer import NETWORK, output_format, write
    from edgesat.support.seeds import resolve_seed

    rule = _build_model(model, context.obj)
    if start is None and (start_format or start_columns):
        raise ParameterError("--start-format and --start-columns need --start FILE")
    if output == Path("-"):
        output = None
    check_outputs([(output, NETWORK)], [*filter(None, [start, node_table])], force)
    format = output_format(output or "stdout.csv", format)
    seed = resolve_seed(seed)

    with spelled_by(partial(as_flag, prefix="start-")):
        first = None if start is None else read(start, format=start_format, columns=start_columns)
    with show_progress() as progress:
        network = grow_network(nodes, model=rule, start=first, rng=seed, progress=progress)
    network = as_network(network, node_table=node_table) if node_table else network
    network = _with_homophily(network, homophily, seed) if homophily else network
    write(network, output or sys.stdout.buffer, format, drop_isolated=drop_isolated, force=force)
    note(f"Grew {counted(nodes, 'node')} and {counted(network.n_edges, 'edge')} with seed {seed}.")


vars(grow)["cls"] = _WithParameters


def _with_homophily(network: Network, factors: str, seed: int) -> Network:
    from edgesat.mechanisms.chosen import choose_attributes
    from edgesat.snapshot.attributes.surrogates import relinked

    logs = {}
    for name, _, text in (each.rpartition("=") for each in factors.split(",")):
        if isinstance(factor := _as_number(text), str) or not 0 < factor < math.inf:
            raise ParameterError(f"--homophily takes positive factors, as in sex=2, got {factors}")
        logs[name.strip()] = math.log(factor)
    chosen = choose_attributes(network, logs, None)
    return relinked(network, chosen, True, seed, 0, [*logs.values()])


def _build_model(name: str, given: dict[str, Any]) -> Model:
    from edgesat.models.catalogue import FAMILIES

    family = FAMILIES.get(name.lower().replace("-", "_"))
    if family is None:
        raise ParameterError(f"--model must be one of {', '.join(FAMILIES)}, got {name}")
    for key in given:
        if key not in family.meanings:
            raise ParameterError(
                f"{as_flag(key, None)} does not apply to the {family.name} model; "
                f"it goes with --model {listed(_takers(key), 'or')}"
            )
    if missing := [as_flag(key, None) for key in family.required if key not in given]:
        raise ParameterError(f"the {family.name} model needs {listed(missing)}")
    return family.build(**given)

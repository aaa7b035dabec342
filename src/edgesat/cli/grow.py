"""`edgesat grow`: make one network and save it."""

import sys
from copy import copy
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import edgesat as es
from edgesat.cli.options import ForceOption, SeedOption, as_flag, check_outputs, option
from edgesat.errors import ParameterError
from edgesat.support.keywords import spelled_by
from edgesat.support.progress import note
from edgesat.support.text import counted, listed


class _WithParameters(TyperCommand):
    """Adds an option for each parameter of any model. The models load only if it is used."""

    def get_params(self, ctx: Any) -> list[Any]:
        from edgesat.models.catalogue import FAMILIES

        *own, help_option = super().get_params(ctx)
        plain: Any = next(each for each in own if each.name == "start")
        for name, text in {k: x for f in FAMILIES.values() for k, x in f.meanings.items()}.items():
            own.append(added := copy(plain))
            added.name, added.opts, added.metavar = name, [as_flag(name, None)], "X"
            added.help = f"{', '.join(_takers(name))}: {text}."
        return [*own, help_option]

    def invoke(self, ctx: Any) -> Any:
        given = {name: ctx.params.pop(name) for name in [*ctx.params] if _takers(name)}
        ctx.obj = {name: _as_number(text) for name, text in given.items() if text is not None}
        return super().invoke(ctx)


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
    sociality: Annotated[
        str | None, option("--sociality", "A:X=2,B=1.5", "Factors on the nodes' numbers of links.")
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
    from edgesat.io.writer import NETWORK, output_format
    from edgesat.snapshot.attributes.surrogates import plant
    from edgesat.support.seeds import resolve_seed

    rule = _build_model(model, context.obj)
    if start is None and (start_format or start_columns):
        raise ParameterError("--start-format and --start-columns need --start FILE")
    output = None if output == Path("-") else output
    check_outputs([(output, NETWORK)], [*filter(None, [start, node_table])], force)
    format = output_format(output or "stdout.csv", format)
    seed = resolve_seed(seed)

    with spelled_by(partial(as_flag, prefix="start-")):
        first = (
            None if start is None else es.read(start, format=start_format, columns=start_columns)
        )
    network = es.grow(nodes, model=rule, start=first, rng=seed, progress=True)
    network = es.as_network(network, node_table=node_table) if node_table else network
    if homophily or sociality:
        network = plant(network, _factors(homophily), _factors(sociality), rng=seed)
    es.write(network, output or sys.stdout.buffer, format, drop_isolated=drop_isolated, force=force)
    note(f"Grew {counted(nodes, 'node')} and {counted(network.n_edges, 'edge')} with seed {seed}.")


vars(grow)["cls"] = _WithParameters


def _factors(text: str | None) -> dict[str, Any]:
    parts = [each.partition("=") for each in text.split(",")] if text else []
    return {name.strip(): _as_number(factor) for name, _, factor in parts}


def _build_model(name: str, given: dict[str, Any]) -> Any:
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

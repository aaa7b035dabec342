"""`edgesat describe`: what a file holds, and how it was read."""

from dataclasses import asdict
from json import dumps
from typing import Annotated

import typer

import edgesat as es
from edgesat.cli import options
from edgesat.io.options import ReadOptions
from edgesat.support.text import counted, printable


@options.reads_data
def describe(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A data file, or - for stdin.")],
    reading: ReadOptions,
    json: options.JsonOption = False,
) -> None:
    """Count a file's nodes and edges, and say how it was read."""
    options.note_reading(found := es.describe(es.read(file, **reading)))
    if json:
        print(dumps(asdict(found), indent=2))
        return
    counts = {
        "Values" if found.kind == "values" else "Nodes": found.nodes,
        "Edges": found.edges,
        "Directed links": found.arcs,
        "Largest degree": found.max_degree,
        "Largest value": found.largest_value,
        "Isolated nodes": found.isolated,
        "Components": found.components,
    }
    if found.kind == "network":
        counts |= {"Loops dropped": found.loops_dropped, "Repeats merged": found.repeats_merged}
    print(printable(found.source))
    for label, count in counts.items():
        if count is not None:
            print(f"  {label:<15}{count:>12,.12g}")
    if found.attributes:
        print("Attributes of the nodes")
    width = max([14, *map(len, found.attributes)])
    for name, each in found.attributes.items():
        tally = f"{counted(each.distinct, 'distinct value')}, {counted(each.blanks, 'blank')}"
        print(f"  {printable(name):<{width}} {each.kind}, {tally}")

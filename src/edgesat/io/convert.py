"""Accept whatever describes data: a file, an object in memory, or an example's name."""

from typing import Unpack

from edgesat.errors import InputError, ParameterError
from edgesat.io.options import Column, ReadOptions, parse_options
from edgesat.io.reader import load
from edgesat.network import Data, Network, with_origin


def as_data(data: object, **options: Unpack[ReadOptions]) -> Data:
    """Convert whatever describes a network, its degrees or a sample of values.

    Parameters
    ----------
    data : object
        A path; a NetworkX or igraph graph; a sparse or dense adjacency matrix; an edge table
        (Polars, pandas, an array or a list of pairs); or a flat sequence of numbers, which are
        degrees if all are whole and values otherwise. A Network, Degrees or Values is returned
        as it is, but for any `node_table`.
    **options
        The keywords of `read`. Of a graph, `time` names an edge attribute.

    Examples
    --------
    >>> as_data([("a", "b"), ("b", "c")]).n_nodes
    3
    >>> as_data([1, 2, 1]).n_edges
    2
    """
    return load(data, parse_options(**options))[()]


def as_network(data: object, **options: Unpack[ReadOptions]) -> Network:
    """Convert as `as_data` does, but refuse data that has no edges to show."""
    network = as_data(data, **options)
    if not isinstance(network, Network):
        raise InputError(f"a network is needed, got only {type(network).__name__.lower()}")
    return network


def as_units(
    data: object, by: list[Column], **options: Unpack[ReadOptions]
) -> dict[tuple[str, ...], Data]:
    """Read one long table as a data set for each combination of values in the columns `by`."""
    return load(data, parse_options(**options), by)


# For each name: NetworkX's function, a title, and the credit.
EXAMPLES = {
    "karate": ("karate_club_graph", "Zachary's karate club", "Zachary 1977"),
    "lesmis": ("les_miserables_graph", "Characters of Les Misérables", "Knuth 1993"),
    "florentine": ("florentine_families_graph", "Florentine families", "Breiger and Pattison 1986"),
}


def example(name: str = "karate") -> Network:
    """Return an example network: ``"karate"``, ``"lesmis"`` or ``"florentine"``.

    Examples
    --------
    >>> example("karate").n_edges
    78
    """
    if name not in EXAMPLES:
        raise ParameterError(f"example must be one of {', '.join(EXAMPLES)}, got {name}")
    import networkx

    function, title, credit = EXAMPLES[name]
    network = as_network(getattr(networkx, function)())
    reading = f"example network from NetworkX ({credit})"
    return with_origin(network, source=title, reading=reading)

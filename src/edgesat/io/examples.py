"""Small real networks that come with NetworkX."""

from edgesat.errors import ParameterError
from edgesat.io.convert import as_network
from edgesat.network import Network, with_origin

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

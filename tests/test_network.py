import numpy as np
import pytest

from edgesat.errors import InputError
from edgesat.network import Network, with_origin


def test_a_list_of_pairs_makes_a_network():
    network = Network(n_nodes=4, edges=[(0, 1), (2, 1)])
    assert (network.edges.dtype, network.degrees.tolist()) == (np.int32, [1, 2, 1, 0])
    assert Network(n_nodes=1, edges=[]).edges.shape == (0, 2)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"edges": [[0, 5]]}, r"\[0, 5\] is not between nodes 0 to 1"),
        ({"edges": [[-1, 0]]}, "not between"),
        ({"edges": [[0, 2**32 + 1]]}, "not between"),
        ({"edges": [[1, 1]]}, "no loop"),
        ({"edges": [[0, 1], [1, 0]]}, "no pair twice"),
        ({"edges": [[0, 0.5]]}, "whole numbers"),
        ({"edges": [[0, 1], [1]]}, "pairs"),
        ({"edges": None}, "pairs"),
        ({"n_nodes": -1}, "n_nodes"),
        ({"names": ["a"]}, "1 names for 2 nodes"),
        ({"times": [1, 2]}, "one number for each edge"),
    ],
)
def test_what_is_no_simple_graph_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Network(**{"n_nodes": 2, "edges": [[0, 1]], **fields})


def test_the_trusted_way_in_copies_nothing():
    edges = np.array([[0, 1]], dtype=np.int32)
    network = Network.trusted(n_nodes=2, edges=edges, ordered=True)
    renamed = with_origin(network, source="here")
    assert renamed.edges is edges
    assert (renamed.ordered, renamed.names, renamed.origin.source) == (True, None, "here")
    assert network.origin.source != "here"

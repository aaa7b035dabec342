"""A random network, written in any layout, reads back as itself or is refused."""

import random

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from edgesat.errors import InputError
from edgesat.io.convert import as_data
from edgesat.io.reader import read
from tests.io.graphs import pairs

WORDS = "oak elm ash yew fir box bay lime pine larch teak fig palm alder birch cedar rowan holly"
NAMINGS = {
    "from 0": lambda rng, n: range(n),
    "from 1": lambda rng, n: range(1, n + 1),
    "ids": lambda rng, n: rng.sample(range(5, 900), n),
    "words": lambda rng, n: rng.sample(WORDS.split(), n),
    "codes": lambda rng, n: [f"id{i}" for i in rng.sample(range(40), n)],
}
WEIGHTS = [lambda rng: 1, lambda rng: rng.randint(1, 9), lambda rng: rng.randint(1, 99) / 100]


def random_network(rng):
    n = rng.randint(4, 16)
    graph = nx.gnm_random_graph(n, rng.randint(3, min(2 * n, n * (n - 1) // 2)), seed=rng)
    names, weight = list(rng.choice(list(NAMINGS.values()))(rng, n)), rng.choice(WEIGHTS)
    named = nx.Graph()
    named.add_nodes_from(names)
    named.add_weighted_edges_from((names[i], names[j], weight(rng)) for i, j in graph.edges)
    return named


def edge_frame(graph):
    return nx.to_pandas_edgelist(graph)


def crosstab(graph, **options):
    frame = edge_frame(graph)
    return pd.crosstab(frame["source"], frame["target"], **options)


def pivot(graph, **options):
    return edge_frame(graph).pivot_table("weight", "source", "target", **options)


def melted(graph):
    matrix = nx.to_pandas_adjacency(graph).rename_axis("Var1")
    return matrix.reset_index().melt("Var1", var_name="Var2")


def as_r(frame, separator=","):
    """As write.csv, or as write.table, which leaves out the corner."""
    numbered = frame.set_axis([str(i + 1) for i in range(len(frame))])
    frame = numbered if isinstance(frame.index, pd.RangeIndex) else frame.rename(index=str)
    frame = frame.rename(columns=str).rename_axis(index=None)
    return frame.to_csv(sep=separator, quoting=2, index_label=separator == "," and "")


def by_igraph(method):
    def write(graph, path):
        converted = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
        converted.vs["name"] = list(map(str, graph))
        getattr(converted, method)(str(path))

    return write


def metis(graph):
    number = {node: str(i) for i, node in enumerate(graph, 1)}
    rows = (" ".join(number[other] for other in graph[node]) + "\n" for node in graph)
    return f"{len(graph)} {graph.size()}\n{''.join(rows)}"


def dl(graph):
    rows = nx.to_pandas_adjacency(graph).to_csv(sep=" ", header=False, index=False)
    return f"DL N={len(graph)}\nLABELS:\n{','.join(map(str, graph))}\nDATA:\n{rows}"


adjacency = nx.to_pandas_adjacency
TEXTS = {
    "edges": lambda g: edge_frame(g).to_csv(index=False),
    "edges with an index": lambda g: edge_frame(g).to_csv(),
    "edges without a header": lambda g: edge_frame(g).to_csv(index=False, header=False, sep=" "),
    "pairs": lambda g: edge_frame(g).iloc[:, :2].to_csv(index=False, header=False, sep="\t"),
    "nameless columns": lambda g: edge_frame(g).set_axis(range(3), axis=1).to_csv(),
    "decimal commas": lambda g: edge_frame(g).to_csv(index=False, sep=";", decimal=","),
    "write.csv": lambda g: as_r(edge_frame(g).set_axis(["V1", "V2", "V3"], axis=1)),
    "write.table": lambda g: as_r(edge_frame(g), " "),
    "tuples": lambda g: "".join(f"{edge}\n" for edge in g.edges),
    "melted": lambda g: as_r(melted(g)),
    "melted, any heading": lambda g: melted(g).rename(columns={"value": "kg"}).to_csv(index=False),
    "matrix": lambda g: adjacency(g).to_csv(),
    "matrix by R": lambda g: as_r(adjacency(g).rename(index=str), " "),
    "shuffled matrix": lambda g: adjacency(g).sample(frac=1, random_state=1).to_csv(),
    "matrix, labels above": lambda g: adjacency(g).to_csv(index=False),
    "matrix, labels beside": lambda g: adjacency(g).to_csv(header=False),
    "marks": lambda g: adjacency(g).map(lambda x: "x" if x else "").to_csv(),
    "crosstab": lambda g: crosstab(g).to_csv(),
    "crosstab with totals": lambda g: crosstab(g, margins=True).to_csv(),
    "table by R": lambda g: as_r(crosstab(g).rename(index=str)),
    "pivot": lambda g: pivot(g).to_csv(),
    "pivot with means": lambda g: pivot(g, margins=True).to_csv(),
    "dl": dl,
}
NAMELESS = {
    "bare matrix": lambda g: adjacency(g).to_csv(index=False, header=False, sep=" "),
    "metis": metis,
}
FILES = {
    "nx.edgelist": nx.write_edgelist,
    "nx.adjlist": nx.write_adjlist,
    "nx.gexf": nx.write_gexf,
    "igraph.graphml": by_igraph("write_graphml"),
    "igraph.gml": by_igraph("write_gml"),
    "igraph.lgl": by_igraph("write_lgl"),
    "igraph.ncol": by_igraph("write_ncol"),
    "pivot.parquet": lambda g, path: pivot(g).rename(columns=str).to_parquet(path),
    "pivot.xlsx": lambda g, path: pivot(g).to_excel(path, engine="xlsxwriter"),
}
FRAMES = {"frame": edge_frame, "adjacency frame": adjacency, "crosstab frame": crosstab}
ROUNDS = 9


def read_back(layout, graph, folder):
    if layout in FRAMES:
        return as_data(FRAMES[layout](graph))
    path = folder / (layout if layout in FILES else "net.txt")
    if layout in FILES:
        FILES[layout](graph, path)
    else:
        path.write_text((TEXTS | NAMELESS)[layout](graph), encoding="utf-8")
    return read(path)


@pytest.mark.parametrize("layout", [*TEXTS, *NAMELESS, *FILES, *FRAMES])
def test_a_random_network_reads_back_as_itself_or_is_refused(tmp_path, layout):
    rng, refused = random.Random(layout), 0
    for _ in range(ROUNDS):
        graph = random_network(rng)
        try:
            network = read_back(layout, graph, tmp_path)
        except InputError:
            refused += 1
            continue
        found = pairs(network)
        if layout in NAMELESS:
            found = [tuple(sorted(map(str, ends))) for ends in np.array(graph)[network.edges]]
        assert sorted(found) == sorted(tuple(sorted(map(str, edge))) for edge in graph.edges)
        assert len(graph) - nx.number_of_isolates(graph) <= network.n_nodes <= len(graph)
    assert refused <= ROUNDS / 3

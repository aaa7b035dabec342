"""Whatever is done to a file, reading gives sound data or an InputError."""

import gzip
import io
import random

import networkx as nx
import numpy as np
import polars as pl
import pytest

from edgesat.errors import InputError
from edgesat.io.convert import as_network
from edgesat.io.options import FORMATS
from edgesat.io.reader import read
from edgesat.io.writer import write
from edgesat.measure.description import describe
from edgesat.network import Network

TEXTS = {
    "a.csv": 'Title\nfrom,to,time\n"a, x",b,2024-01-02\nb,Zoë,2024-01-03 10:00\n# end\n',
    "b.txt": "% sym\n1 2 5\n2 3 7\n3 4 1\n4 1 2\n",
    "c.csv": ",a,b,c\na,0,1,NA\nb,1,0,2\nc,0,1,0\n",
    "d.txt": "degree\n1\n2\n1\n",
    "e.net": '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcslist\n1 2 3\n*Matrix\n0 1 0\n0 0 1\n0 0 0\n',
    "f.sif": "a pp b c\nd\n",
    "g.gexf": "\n".join(nx.generate_gexf(nx.path_graph(3))).replace("lastmodifieddate", "d"),
    "h.mtx": "%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0\n",
}
TEXTS |= {
    "o.dl": "dl n=3 format=edgelist1\nlabels embedded\ndata:\na b 1\nb c 2\n",
    "p.dl": "dl nr=2 nc=2\nrow labels:\na b\ndata:\n0 1\n1 1\n",
    "q.graph": "3 2 1\n2 5\n1 5 3 1\n2 1\n",
    "r.lgl": "# a\nb 1\n# b\nc 2\n",
    "t.json": '{"nodes": [{"id": "a","x":1}, {"id": 2}], "links": [{"source": "a", "target": 2}]}',
    "u.csv": "id,friend1,friend2\n1,2,3\n2,1;3,NA\n3,-1,\n",
    "s.csv": "source,1,2,All\n0,1,,1\n1,,2,2\nAll,1,2,3\n",
}
WRITTEN = ["i.graphml", "j.gml", "k.mtx", "l.parquet"]
PIECES = [*(bytes([byte]) for byte in b"\n\t ,;\"'#%*-09[]<>&\0\xff"), b"9" * 12, "²".encode()]
OPTIONS = [{}] * 12 + [{"time": 3}, {"columns": "1,2"}, {"format": "sequence", "columns": "1"}]
OPTIONS += [{"two_mode": True}, {"project": 1}, {"min_weight": 1}]
OPTIONS += [{"format": "sequence", "columns": "2-"}, {"directed": True}, {"missing": "1,a"}]
OPTIONS += [{"split": ";"}, {"split": ";", "project": 2}, {"format": "adjlist"}]


def original(name, folder):
    if name in TEXTS:
        return TEXTS[name].encode()
    if name in WRITTEN:
        write(as_network([("a", "b"), ("b", "c")]), folder / name)
    elif name.endswith(".xlsx"):
        pl.DataFrame({"from": ["a", "b"], "to": ["b", "c"]}).write_excel(folder / name)
    else:
        (folder / name).write_bytes(gzip.compress(b"a b\nb c\n", mtime=0))
    return (folder / name).read_bytes()


def damage(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 1, 1, 5, 20, len(content)])
        piece = rng.choice([b"", rng.choice(PIECES), rng.randbytes(1), content[start:end] * 2])
        content = content[:start] + piece + content[end:]
    return content


@pytest.mark.parametrize("name", [*TEXTS, *WRITTEN, "m.xlsx", "n.gz"])
def test_damaged_files_raise_only_input_errors(tmp_path, name):
    content, rng = original(name, tmp_path), random.Random(name)
    refused = 0
    for _ in range(50):
        file = io.BytesIO(damage(content, rng))
        file.name = name
        try:
            data = read(file, **rng.choice([*OPTIONS, *[{"format": rng.choice(FORMATS)}] * 6]))
        except InputError:
            refused += 1
            continue
        if isinstance(data, Network):
            assert len(np.unique(np.sort(data.edges), axis=0)) == data.n_edges
            assert (data.edges[:, 0] != data.edges[:, 1]).all()
            assert data.edges.max(initial=0) < data.n_nodes
            assert data.names is None or len(set(data.names)) == data.n_nodes
        assert describe(data).nodes > 0
    assert refused


def test_damaged_node_tables_raise_only_input_errors():
    rng, refused = random.Random(1), 0
    for _ in range(100):
        table = io.BytesIO(damage(b"id,sex,age,born\na,F,1.5,2020-01-02\nb,,NA,\nc,M,3,\n", rng))
        try:
            network = as_network([("a", "b")], node_table=table)
        except InputError:
            refused += 1
            continue
        assert network.names[:2] == ["a", "b"]
    assert 0 < refused < 100

"""Matrices, graph formats and real files."""

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

from robustge import read_graph

# A repeat, a pair listed both ways, and an edge with no weight.
LISTED = [("a", "b", 1), ("a", "b", 2), ("b", "a", 2.5), ("b", "Zoë", None)]
MERGED = [[0, 3, 0], [3, 0, 1], [0, 1, 0]]
NAMES = ["a", "b", "Zoë"]


def listing(vertex, edge, weight):
    vertices = "".join(vertex.format(k=k + 1, name=name) for k, name in enumerate(NAMES))
    numbered = [
        (u, v, NAMES.index(u) + 1, NAMES.index(v) + 1, weight.format(w) if w else "") for u, v, w in LISTED
    ]
    return vertices, "".join(edge.format(u=u, v=v, i=i, j=j, w=w) for u, v, i, j, w in numbered)


UNDIRECTED = {
    "graphml": """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="w" for="edge" attr.name="Weight" attr.type="double"/>
        <key id="x" for="node" attr.name="x" attr.type="int"/>
        <graph edgedefault="undirected">{}{}</graph></graphml>""".format(
        *listing(
            '<node id="{name}"><data key="x">{k}</data></node>',
            '<edge source="{u}" target="{v}" directed="false">{w}</edge>',
            '<data key="w">{}</data>',
        )
    ),
    "gexf": """<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph>
        <attributes class="node"><attribute id="0" title="x" type="integer"/></attributes>
        <nodes>{}</nodes><edges>{}</edges></graph></gexf>""".format(
        *listing(
            '<node id="{name}"><attvalues><attvalue for="0" value="{k}"/></attvalues></node>',
            '<edge source="{u}" target="{v}" type="undirected" {w}/>',
            'weight="{}"',
        )
    ),
    "gml": "graph [ directed 0\n{}{}]".format(
        *listing('node [ id {k} label "{name}" x {k} ]\n', "edge [ source {i} target {j} {w} ]\n", "value {}")
    ),
    "net": "*Vertices 3\n{}*Arcs\n*Edges\n{}".format(*listing('{k} "{name}" {k} 0\n', "{i} {j} {w}\n", "{}")),
}


@pytest.fixture
def read(tmp_path):
    def read(text, name, **options):
        (tmp_path / name).write_bytes(text.encode())
        return read_graph(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("suffix", UNDIRECTED)
def test_graph_formats_follow_the_merge_rule(read, suffix):
    graph = read(UNDIRECTED[suffix], "graph.txt")
    assert (graph.ids.tolist(), graph.W.toarray().tolist(), graph.X) == (NAMES, MERGED, None)
    graph = read(UNDIRECTED[suffix], f"graph.{suffix}", features=["x"], weight="none")
    assert graph.X.tolist() == [[1], [2], [3]]
    assert graph.W[0, 1] == 2


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml"])
def test_what_networkx_writes(tmp_path, suffix):
    getattr(nx, f"write_{suffix}")(karate := nx.karate_club_graph(), tmp_path / f"karate.{suffix}")
    graph = read_graph(tmp_path / f"karate.{suffix}", labels="club")
    np.testing.assert_array_equal(graph.W.toarray(), nx.to_numpy_array(karate))
    assert graph.labels.tolist() == [club for _, club in karate.nodes(data="club")]


@pytest.mark.parametrize("suffix", ["graphml", "gml", "net"])
def test_what_igraph_writes(tmp_path, suffix):
    written = igraph.Graph(
        [(0, 1), (1, 2)], vertex_attrs={"name": list("abc")}, edge_attrs={"weight": [3, 1]}
    )
    written.write(str(tmp_path / f"graph.{suffix}"))
    graph = read_graph(tmp_path / f"graph.{suffix}")
    assert (graph.ids.tolist(), graph.W.toarray().tolist()) == (list("abc"), MERGED)


def test_stored_attributes_join_a_node_table(read, tmp_path):
    (tmp_path / "nodes.csv").write_bytes("id,age\nZoë,5\nnew,6\nb,7\na,8\n".encode())
    graph = read(UNDIRECTED["gml"], "graph.gml", nodes=tmp_path / "nodes.csv", labels="x")
    assert graph.X.tolist() == [[5], [6], [7], [8]]
    assert graph.labels.tolist() == ["3", None, "2", "1"]


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Edgeslist\n2 1 3\n",
        "*vertices 3\n*matrix\n0 1 0\n0 0 1\n0 0 0\n",
        '*Network n\n*Vertices 3\n1 "same"\n2 "same"\n3 "other"\n*Arcs\n1 2 c Red\n*Edges\n2 3\n',
    ],
)
def test_pajek_sections(read, text):
    graph = read(text, "graph.net")
    assert graph.ids.tolist() == ["1", "2", "3"]
    assert graph.W.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("W.mtx", lambda path, W: scipy.io.mmwrite(path, sp.coo_array(W))),
        ("W.mtx", scipy.io.mmwrite),
        ("W.npz", lambda path, W: sp.save_npz(path, sp.csr_array(W))),
        ("W.npz", lambda path, W: np.savez(path, adj=W, y=[1, 2, 3])),
        ("W.npy", np.save),
        ("W.npy", lambda path, W: np.save(path, [[0, 1, 3], [1, 2, 1]])),
    ],
)
def test_matrices(tmp_path, name, write):
    write(tmp_path / name, np.array(MERGED))
    assert read_graph(tmp_path / name).W.toarray().tolist() == MERGED


def test_a_rectangular_matrix_is_bipartite(read):
    text = "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 5\n"
    graph = read(text, "W.mtx", bipartite=True)
    assert (graph.ids.tolist(), graph.W[0, 2]) == (["source:1", "target:1", "target:2"], 5)
    with pytest.raises(ValueError, match=r"1 × 2 .*bipartite=True"):
        read(text, "W.mtx")


MARKET = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", MARKET + f"{10**12} {10**12} 1\n1 2 1\n", "declares 1,000,000,000,000 vertices"),
        ("g.mtx", MARKET + f"9 9 {10**12}\n1 2 1\n", "declares 1,000,000,000,000 entries"),
        ("g.mtx", MARKET + "3 3 2\n1 2 1\n", "can't be read as Matrix Market"),
        ("g.mtx", MARKET + "3 3 1\n1 2 nan\n", "line 3: a value is not a finite"),
        ("g.mtx", MARKET + "3 3 1\n1 2 1,5\n", "line 3"),
        ("g.net", f"*Vertices {10**12}\n*Edges\n1 2\n", "declares 1,000,000,000,000 vertices"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "line 3: vertices are numbered from 1 to 2"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 1e999\n", "line 3: the weight inf"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 0,5\n", "line 3: '1 2 0,5' is not valid"),
        ("g.gml", UNDIRECTED["gml"].replace("2.5", "-2.5"), "from 'b' to 'a': the weight is -2.5"),
        ("g.graphml", UNDIRECTED["graphml"][:-20], "can't be read as GraphML.*line 4"),
        ("g.npz", "text", "can't be read as npz"),
        ("g.npy", "text", "can't be read as npy"),
        ("g.parquet", "text", "can't be read as Parquet"),
    ],
)
def test_errors(read, name, text, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(text, name)


def test_options_for_other_formats_are_refused(read):
    with pytest.raises(ValueError, match=r"source= does not apply"):
        read(UNDIRECTED["gml"], "graph.gml", source="a")


@pytest.mark.parametrize(
    ("name", "nodes", "counts"),
    [
        ("cora.cites", "cora.content.gz", (2708, 5278, 1433)),
        ("wiki-Vote.txt", None, (7115, 100762, 0)),
        ("out.foodweb-baydry", None, (128, 2106, 0)),
        ("karate.mtx", None, (34, 78, 0)),
        ("west0067.mtx", None, (67, 287, 0)),
        ("asoiaf-all-edges.csv", "asoiaf-all-nodes.csv", (796, 2823, 0)),
        ("musae_PTBR_edges.csv", "musae_PTBR_target.csv", (1912, 31299, 4)),
        ("polblogs.gml", None, (1490, 16715, 0)),
        ("quakers-network.graphml", None, (96, 162, 0)),
        ("USAir97.net", None, (332, 2126, 0)),
        ("LesMiserables.gexf", None, (77, 254, 0)),
        ("relationship.csv", None, (179, 1975, 0)),
        ("soc-sign-bitcoinalpha.csv", None, (3783, 14124, 0)),
        ("../graphs/cora.npz", None, (2708, 5278, 1433)),
    ],
)
def test_real_files(shared, name, nodes, counts):
    folder, negative = shared / "data" / "files", "error"
    if name in ("west0067.mtx", "soc-sign-bitcoinalpha.csv"):
        with pytest.raises(ValueError, match=r"the weight is -.*negative="):
            read_graph(folder / name)
        negative = "abs"
    graph = read_graph(folder / name, nodes and folder / nodes, negative=negative)
    assert (len(graph.ids), graph.W.nnz // 2, 0 if graph.X is None else graph.X.shape[1]) == counts

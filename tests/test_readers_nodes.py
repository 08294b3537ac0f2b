"""Node tables and feature matrices."""

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

from robustge.readers import read_graph, read_nodes

PEOPLE = "id,age,member,city,team\n3,30,True,Rome,1\n1,10,false,Oslo,0\n2,20.5,TRUE,,1\n"


@pytest.fixture
def save(tmp_path):
    def save(text, name="nodes.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def path_graph(save):
    return save("1,2,5\n2,3,7\n", "edges.csv")


def test_rows_follow_the_node_table(save, path_graph):
    graph = read_graph(path_graph, save(PEOPLE + "9,90,no,Rome,\n"), labels="team")
    assert graph.ids.tolist() == ["3", "1", "2", "9"]
    assert graph.feature_names == ("age", "member")
    assert graph.X.tolist() == [[30, 1], [10, 0], [20.5, 1], [90, 0]]
    assert graph.labels.tolist() == ["1", "0", "1", None]
    assert dict(sp.triu(graph.W).todok()) == {(0, 2): 7, (1, 2): 5}
    assert graph.notes[1:] == (
        "Vertex ids are in column 'id' of nodes.csv.",
        "Features: 'age', 'member'.",
        "Not used as features: 'city'.",
        "Labels: 'team'.",
        "nodes.csv adds 1 vertex without edges.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "3,0.5\n1,1.5\n2,2.5\n",
        "3\t0.5\tx\n1\t1.5\ty\n2\t2.5\tz\n",
        "\ufeffPeople;\r\r ID ;Size\r3;0,5\r;\r1;1,5\r2;2,5\rTotal;4,5\r",
        "size,node\n0.5,3\n1.5,1\n2.5,2\n",
        "id,size,new_id\n71,0.5,3\n72,1.5,1\n73,2.5,2\n",
        ",code,size\n1,3,0.5\n2,1,1.5\n3,2,2.5\n",
        ",size\n3,0.5\n1,1.5\n2,2.5\n",
        "id,0\n3,0.5\n1,1.5\n2,2.5\n",
        "id,400.5\n3,0.5\n1,1.5\n2,2.5\n",
        "# id size\n3 0.5\n1 1.5\n2 2.5\n",
    ],
)
def test_layouts(save, path_graph, text):
    graph = read_graph(path_graph, save(text))
    assert graph.ids.tolist() == ["3", "1", "2"]
    assert graph.X.tolist() == [[0.5], [1.5], [2.5]]


def test_feature_names_give_the_same_columns_from_another_table(save, path_graph):
    fitted = read_graph(path_graph, save(PEOPLE), features=["city", "age"])
    assert fitted.feature_names == ("city=Oslo", "city=Rome", "age")
    assert fitted.X.tolist() == [[0, 1, 30], [1, 0, 10], [0, 0, 20.5]]
    new = read_nodes(save("AGE,name,City\n5,p,Rome\n6,q,Lima\n"), features=np.array(fitted.feature_names))
    assert new.feature_names == fitted.feature_names
    assert new.ids.tolist() == ["p", "q"]
    assert new.X.tolist() == [[0, 1, 5], [0, 0, 6]]
    assert (new.W.shape, new.W.nnz) == ((2, 2), 0)
    assert "No feature stands for 'Lima' in 'City'." in new.notes


def test_many_categories_are_sparse(save):
    path = save("id,word\n" + "".join(f"{k},a={k:03}\n" for k in range(200)))
    graph = read_nodes(path, features=["word"])
    np.testing.assert_array_equal(graph.X.toarray(), np.eye(200))
    assert (read_nodes(path, features=graph.feature_names).X != graph.X).nnz == 0


def test_new_vertices_without_ids_are_numbered(save):
    graph = read_nodes(save("x,y\n1,2\n3,4\n"), features=["x", "y"])
    assert (graph.ids.tolist(), graph.X.tolist()) == (["0", "1"], [[1, 2], [3, 4]])


def test_a_single_column_of_names(save):
    assert read_nodes(save("id\nAnn Lee\nBob Ray\n")).ids.tolist() == ["Ann Lee", "Bob Ray"]


def test_labels_may_cover_only_some_vertices(save, path_graph):
    graph = read_graph(path_graph, save("id,team\n3,red\n1,blue\n"), labels="team")
    assert graph.X is None
    assert dict(zip(graph.ids, graph.labels, strict=True)) == {"3": "red", "1": "blue", "2": None}


def test_typed_tables(tmp_path, path_graph):
    frame = pl.DataFrame({"id": [3, 1, 2], "on": [True, False, True], "tags": [[1], [2], []], "n": [4, 5, 6]})
    frame.write_parquet(tmp_path / "nodes.parquet")
    assert read_graph(path_graph, tmp_path / "nodes.parquet").X.tolist() == [[1, 4], [0, 5], [1, 6]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x\n1,5\n2,6\n", {}, "no row for 1 of the graph's vertices, such as '3'"),
        ("id,x\n1,5\n2,6\n3,7\n2,8\n", {}, "line 5, column 'id': the id '2' occurs a second time"),
        ("id,x\n1,5\n2,NA\n3,7\n", {}, "line 3, column 'x': 'NA' is not a finite number"),
        ("id,x\na,5\nb,6\n", {}, "no column holds the graph's ids"),
        ("id,old_id\n1,2\n2,3\n3,1\n", {}, "'id', 'old_id' could hold the ids"),
        ("id,x,x\n1,2,3\n", {}, "2 columns named 'x'"),
        (PEOPLE, {"features": ["team"], "labels": "team"}, "'team' holds the ids or the labels"),
        (PEOPLE, {"features": ["height"]}, "no column 'height'"),
    ],
)
def test_errors(save, path_graph, text, options, message):
    with pytest.raises(ValueError, match=message):
        read_graph(path_graph, save(text), **options)


def test_columns_need_a_table(path_graph):
    with pytest.raises(ValueError, match="node table"):
        read_graph(path_graph, labels="team")


@pytest.mark.parametrize(("text", "first"), [("0 2\n", 0), ("1 3\n", 1)])
def test_a_matrix_of_features_is_matched_by_row_number(save, tmp_path, text, first):
    np.save(tmp_path / "X.npy", np.ones((3, 100_000), dtype=np.float32))
    graph = read_graph(save(text), tmp_path / "X.npy")
    assert graph.ids.tolist() == [str(first + k) for k in range(3)]
    assert graph.W[0, 2] == 1
    assert isinstance(graph.X.base, np.memmap)


@pytest.mark.parametrize(("text", "message"), [("1 2\n", "from 0 or from 1"), ("1 7\n", "not the numbers")])
def test_a_matrix_of_features_is_never_matched_by_guess(save, tmp_path, text, message):
    np.save(tmp_path / "X.npy", np.eye(3))
    with pytest.raises(ValueError, match=message):
        read_graph(save(text), tmp_path / "X.npy")

"""Edge lists, as people save them."""

import bz2
import gzip
import lzma
import os
import unicodedata

import networkx as nx
import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from robustge import read_graph
from robustge.readers import files

PATH = {("a", "b"): 1.5, ("b", "c"): 2}
PLAIN = {("1", "2"): 1, ("2", "3"): 1}


def edges(graph):
    return {(graph.ids[i], graph.ids[j]): w for (i, j), w in sp.triu(graph.W).todok().items()}


@pytest.fixture
def read(tmp_path):
    def read(contents, name="edges.csv", **options):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return read_graph(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a,b,1.5\nb,c,2",
        "a b  1.5 \n  b\tc 2\n",
        "a b 1,5\nb c 2,0\n",
        "a|b|1.5\nb|c|2\n",
        "a;b;1,5\nb;c;2\n",
        'a, "b", 1.5\n"b", c, 2\n',
        "a,b,1.5,1407470400\nb,c,2,1407470401\n",
        "a,b,knows,1.5\nb,c,likes,2\n",
        "a b {'weight': 1.5}\nb c {'kind': 'x', 'weight': np.float64(2.0)}\n",
        "% sym weighted\n% 2 3 3\na b 1.5\n# a remark\nb c 2\n",
        "# weight,to,from\n1.5,b,a\n2,c,b\n",
        "Friends\n\na,b,1.5\nb,c,2\n",
        "sep=;\nsource;target;weight\na;b;1,5\nb;c;2\n",
        "Made by,Ann\nRows,2\n\nsource,target,weight\na,b,1.5\nb,c,2\nTotal,,3.5\n",
        "Friends, by year,\n,,\nwho,whom,hours\na,b,1.5\n,,\nb,c,2\n",
        ",u,v,hours\n0,a,b,1.5\n1,b,c,2\n",
        "#,u,v,hours\n1,a,b,1.5\n2,b,c,2\n",
        "weight,tonodeid,fromnodeid\n1.5,b,a\n2,c,b\n",
        ",0,1,2\n0,a,b,1.5\n1,b,c,2\n",
        "id,Weight,year,Target,Source,\n7,1.5,1999,b,a,\n8,2,2001,c,b,\n",
        "source,target,weight\na,b,1.5\nsource,target,weight\nb,c,2\n",
        'source,target,weight,note\na,b,1.5,5" nail\nb,c,2,"two\nlines"\n',
        "source,target,weight\na,b,1.5,\nb,c,2,\n",
        ",a,b,c\na,0,1.5,0\nb,1.5,0,2\nc,0,2,0\n",
    ],
)
def test_layouts(read, text):
    assert edges(read(text)) == PATH


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "u,v\n1,2\n2,3\n",
        "node_1,node_2\n1,2\n2,3\n",
        "1 2 1407470400\n2 3 1407470401\n",
        "from,to,year,distance\n1,2,1999,5\n2,3,2000,6\n",
        "src,dst,is_fraud\n1,2,0\n2,3,1\n",
        "1 2 {}\n2 3 {}\n",
    ],
)
def test_unweighted_layouts(read, text):
    assert edges(read(text)) == PLAIN


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("source,target\n007,7\nNA,10\n9,null\n", ["007", "7", "9", "10", "NA", "null"]),
        ("#rust,#python\n#python,#c\n", ["#c", "#python", "#rust"]),
        ("from,to\n%20,a\n#,a\n", ["#", "%20", "a"]),
        ("Lee, A\tRay, B\nRay, B\tDoe, C\n", ["Doe, C", "Lee, A", "Ray, B"]),
        ("Ann Lee,Bob Ray\nBob Ray,Cy Doe\n", ["Ann Lee", "Bob Ray", "Cy Doe"]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2", "node3", "node4"]),
        ("gene1,gene2\nTP53,MDM2\n", ["MDM2", "TP53"]),
        ("the,of,5\nfrom,to,3\n", ["from", "of", "the", "to"]),
        ("x^2,y,1\ny,z,1\n", ["x^2", "y", "z"]),
        ("from,to\nZoë,A B\nA\u00a0B," + unicodedata.normalize("NFD", "Zoë"), ["A B", "Zoë"]),
    ],
)
def test_ids_stay_text(read, text, ids):
    assert read(text).ids.tolist() == ids


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2"], [1234.5, 2]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1\u00a0234,5", "2"], [1234.5, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234,567", "2,000"], [1234567, 2000]),
        (["1.234", "0.125"], [1.234, 0.125]),
        (["1,5E+03", "TRUE"], [1500, 1]),
    ],
)
def test_numbers_in_any_locale(read, cells, values):
    assert list(edges(read("from;to;weight\na;b;{}\nb;c;{}\n".format(*cells))).values()) == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("source,target\n", "no rows"),
        ("a\nb\n", "one column"),
        ("from,to,w\na,b,1\n\nb,c,x\nc,d,2\n", "line 4, column 'w': 'x' is not"),
        ('from,to,w\n"a\nz",b,1\nb,c,\n', "line 4, column 'w': the value is missing"),
        ("from,to\na,b\nc,\n", "line 3, column 'to': the id is missing"),
        ("from,to,w\na,b,1,5\nb,c,2\n", "line 2: '5' lies beyond"),
        ("from,to\n" + "a,b\n" * 300 + "Lee, A,b\n", "line 302: there are 3 fields"),
        ("1 2\n2 3 5\n3 4 5\n", "line 1: there are 2 fields"),
        ('from,to\na,b\n"b,c\nc,d\n', "line 3: a quote"),
        ("from;to;w\na;b;1,200\nb;c;3\n", "line 2, column 'w': '1,200' could be 1200 or 1.2"),
        ("from;to;w\na;b;1.200\nb;c;3\n", "'1.200' could be 1.2 or 1200"),
        ("from,to,p,q\na,b,3,2\n", "'p', 'q' could be the weight.*weight='none'"),
        ("ann,bob\ncy,dee\n", "line 1: .* could be a header or an edge"),
        ("ann,bob\nsource,target\ncy,dee\n", "line 2 looks like the header"),
        ("from,to,w\n-,-,kg\n1,2,3\n2,3,4\n", "line 2 looks like a second header"),
        ("userId,movieId\n1,2\n2,3\n", "the id '2' is in both.*bipartite=True"),
        ("a,likes,b\nb,likes,c\n", "an edge's ends"),
        ("a pp b\nc pp d\ne pp f\n", "an edge's ends"),
        ("id,friend_id,age\n2,1,30\n3,1,40\n", "an edge's ends"),
        ("target,weight,date\na,1,2020-01-02\n", "an edge's ends"),
        ("from,to\n1,2.0\n2,3.0\n", "both '2' and '2.0'"),
        ("from,to,w\na,b,1\nb,c,-2\n", "line 3, column 'w': the weight is -2.*negative='drop'"),
        ("from,to\na,b\nZoë,b\n".encode("latin-1"), "line 3: this is not UTF-8"),
        ("from,to\na,b\n".encode("utf-16"), "not UTF-8"),
        ('{"nodes": [], "links": []}', "is JSON"),
    ],
)
def test_errors_name_the_cause_and_place(read, text, message):
    with pytest.raises(ValueError, match=f"edges.csv.*{message}"):
        read(text)


def test_options_settle_what_is_ambiguous(read):
    assert read("ann,bob\ncy,dee\n", source="ANN", target="bob").ids.tolist() == ["cy", "dee"]
    assert len(read("ann,bob\ncy,dee\n", source="1", target="2").ids) == 4
    assert edges(read("a,likes,b,1.5\nb,likes,c,2\n", source="1", target="3")) == PATH
    assert edges(read("from,to,p,q\na,b,7,1.5\nb,c,7,2\n", weight="q")) == PATH
    assert edges(read("from,to,weight\n1,2,7\n2,3,8\n", weight="none")) == PLAIN
    with pytest.raises(ValueError, match=r"no column 'x'. It has 'from', 'to'"):
        read("from,to\na,b\n", weight="x")


def test_notes_say_what_was_left_out(read):
    assert read("# top\nFriends\nfrom,to,km\na,b,3\n# aside\nTotal,,3\n").notes == (
        "Skipped 1 comment among the rows.",
        "Skipped 1 line above the table in edges.csv.",
        "Skipped the row of totals.",
        "Edges run from column 'from' to 'to', unweighted.",
        "Not used in the edge list: 'km'.",
    )


def test_ids_that_differ_only_in_case_are_pointed_out(read):
    graph = read("from,to\nAnn,Bob\nANN,Bob\n")
    assert len(graph.ids) == 3
    assert "Kept apart ids that differ only in letter case, such as 'ANN', 'Ann'." in graph.notes


def test_negative_weights(read):
    text = "a,b,1.5\nb,c,-2\n"
    assert edges(read(text, negative="abs")) == PATH
    dropped = read(text, negative="drop")
    assert (edges(dropped), len(dropped.ids)) == ({("a", "b"): 1.5}, 3)
    assert "Dropped 1 negative weight." in dropped.notes
    with pytest.raises(ValueError, match="negative must be"):
        read(text, negative="keep")


def test_bipartite_ids_stay_apart(read):
    expected = {("source:1", "target:1"): 1, ("source:2", "target:1"): 1}
    assert edges(read("user,item\n1,1\n2,1\n", bipartite=True)) == expected
    assert edges(read("% bip unweighted\n1 1\n2 1\n")) == expected


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files(read, suffix, module):
    packed = module.compress(b"a,b,1.5\nb,c,2\n")
    assert edges(read(packed, f"edges.csv.{suffix}")) == PATH
    with pytest.raises(ValueError, match="can't be read"):
        read(packed[:-9], f"edges.csv.{suffix}")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (path := tmp_path / "huge.csv").touch()
    os.truncate(path, files.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="more than 8 GiB"):
        read_graph(path)


def test_parquet_keeps_ids_of_mixed_types_together(tmp_path):
    pl.DataFrame({"src": [1, 2], "dst": [2.0, 3.0]}).write_parquet(tmp_path / "edges.parquet")
    assert edges(read_graph(tmp_path / "edges.parquet")) == PLAIN


def test_a_workbook_may_hold_both_tables(tmp_path):
    pytest.importorskip("fastexcel")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Read me"])
    for title, rows in {
        "Nodes": [["Id", "age"], ["007", 1], [7, 2.5]],
        "Sheet3": [[], ["Friends"], ["Id", "Source", "Target", "Weight"], [1, 7, "007", 1e-9 / 3]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "graph.xlsx")
    graph = read_graph(path, path)
    assert edges(graph) == {("007", "7"): pytest.approx(1e-9 / 3, rel=1e-12, abs=0)}
    assert graph.X.tolist() == [[1], [2.5]]


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setattr("robustge.readers.tables.find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"robustge\[xlsx\]"):
        read(b"", "edges.xlsx")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_large_enough_to_be_mapped(read, line_end):
    graph = read(line_end.join(f"vertex{k},vertex{k + 1}" for k in range(60_000)), "edges [1].csv")
    assert (len(graph.ids), graph.W.nnz) == (60_001, 120_000)


def test_what_networkx_writes(tmp_path):
    nx.write_edgelist(graph := nx.les_miserables_graph(), tmp_path / "edges")
    read = read_graph(tmp_path / "edges")
    np.testing.assert_array_equal(read.W.toarray(), nx.to_numpy_array(graph, read.ids))


@settings(max_examples=150)
@given(st.integers(0, 2**32 - 1))
def test_row_order_and_spelling_change_nothing(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)

    def choose(*options):
        return options[rng.integers(len(options))]

    separator = choose(",", ";", "\t", "|", " ", ", ")
    names = choose(
        ["1", "2", "10", "007", "7"], ["NA", "Zoë", "贾母", "b-1", "x"], ["A Lee", "B", "C de D", "E", "F"]
    )
    quote = '"{}"' if separator == " " and "A Lee" in names else choose("{}", '"{}"')
    mark = "." if "," in separator and quote == "{}" else choose(".", ",")
    rows = [(*rng.choice(names, 2), f"{rng.uniform(0.01, 50):.2f}") for _ in range(rng.integers(3, 40))]
    path = tmp_path_factory.getbasetemp() / "spelled.csv"
    path.write_bytes("\n".join(map(",".join, [("source", "target", "weight"), *rows])).encode())
    clean = read_graph(path)

    header = choose([], [("source", "target", "weight")], [("FROM", "TO", "WEIGHT")], [("u", "v", "hours")])
    spelled = header + [(u, v, w.replace(".", mark)) for u, v, w in rng.permutation(rows)]
    ending = choose("", separator)
    lines = [separator.join(map(quote.format, row)) + ending for row in spelled]
    lines.insert(rng.integers(len(lines)), choose("", "  ", separator * 2))
    title = choose([], ["Friends"], ["Friends of 2020, by hours; draft", ""], ["# made by hand"])
    line_end = choose("\n", "\r\n", "\r")
    text = choose("", "\ufeff") + line_end.join(title + lines) + choose("", line_end, line_end * 3)
    path.write_bytes(text.encode())
    graph = read_graph(path)
    assert graph.ids.tolist() == clean.ids.tolist(), text
    assert edges(graph) == edges(clean), text

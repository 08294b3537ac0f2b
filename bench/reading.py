"""Reading files and in-memory inputs, beside the bare libraries. Run: python bench/reading.py [PART...]"""

import argparse
import gzip
import tempfile
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import scipy.io
import scipy.sparse as sp
from pyarrow import csv as arrow_csv

from robustge._inputs import as_features, as_weights
from robustge.readers import read_graph, read_nodes


def seconds(call, repeat=3):
    """The best time of one call."""
    number = max(1, int(0.02 / (first := timeit.timeit(call, number=1))))
    return min(first, min(timeit.repeat(call, number=number, repeat=repeat - 1)) / number)


def show(name, ours, peers=None, repeat=3):
    line = f"{name:42}{1e3 * (time := seconds(ours, repeat)):11.3f} ms"
    if peers:
        best, peer = min((seconds(call, repeat), peer) for peer, call in peers.items())
        line += f"   {peer:9}{1e3 * best:10.3f} ms {time / best:6.1f}x"
    print(line, flush=True)


def edge_table(m, text=True):
    """m edges in random order among m / 10 vertices."""
    rng, n = np.random.default_rng(0), m // 10
    ids = pl.Series(rng.permutation(n))
    ids = "user_" + ids.cast(pl.String) if text else ids
    ends = {end: ids.gather(rng.integers(n, size=m)) for end in ("source", "target")}
    return pl.DataFrame(ends | {"weight": rng.integers(1, 1000, m) / 10})


def matrix(m):
    sources, targets, weights = (column.to_numpy() for column in edge_table(m, text=False))
    ends = sources.astype(np.int32), targets.astype(np.int32)
    return sp.csr_array((weights, ends), shape=(m // 10, m // 10))


def large_csv(folder):
    edge_table(10**7).write_csv(path := folder / "edges.csv")
    peers = {"Polars": partial(pl.read_csv, path), "PyArrow": partial(arrow_csv.read_csv, path)}
    show("CSV, 10,000,000 rows", partial(read_graph, path), peers, repeat=4)


def by_hand(folder):
    edge_table(10**7).write_csv(path := folder / "edges.csv")

    def read():
        frame = pl.read_csv(path)
        ids = pl.Enum(pl.concat([frame["source"], frame["target"]]).unique())
        ends = frame.select(pl.col("source", "target").cast(ids).to_physical()).to_numpy().T
        W = sp.csr_array((frame["weight"].to_numpy(), ends), shape=(len(ids.categories),) * 2)
        return W.maximum(W.T)

    show("  the same graph by Polars and SciPy", read, repeat=2)


def formats(folder):
    def compare(name, rows, write, peer, read, ours=read_graph):
        write(path := folder / name)
        show(f"{name}, {rows:,} rows", partial(ours, path), {peer: partial(read, path)}, repeat=2)

    for m in 10**3, 10**6:
        table, W = edge_table(m), matrix(m)
        packed = gzip.compress(table.write_csv().encode(), 1)
        spaced = {"separator": " "}
        compare("edges.csv", m, table.write_csv, "Polars", pl.read_csv)
        compare("edges.txt", m, partial(table.write_csv, **spaced), "Polars", partial(pl.read_csv, **spaced))
        compare("edges.csv.gz", m, partial(Path.write_bytes, data=packed), "Polars", pl.read_csv)
        compare("edges.parquet", m, table.write_parquet, "Polars", pl.read_parquet)
        compare("graph.mtx", m, partial(scipy.io.mmwrite, a=W), "SciPy", scipy.io.mmread)
        compare("graph.npz", m, partial(sp.save_npz, matrix=W), "SciPy", sp.load_npz)
    m = 20_000
    compare("edges.xlsx", m, edge_table(m).write_excel, "Polars", pl.read_excel)
    graph = nx.from_scipy_sparse_array(matrix(m))
    for kind in "graphml", "gexf", "gml", "pajek":
        write, read = (getattr(nx, f"{verb}_{kind}") for verb in ("write", "read"))
        compare(f"graph.{kind}", m, partial(write, graph), "NetworkX", read)
    nodes = pl.DataFrame(np.random.default_rng(0).normal(size=(10**5, 64)).round(4)).with_row_index("id")
    compare("nodes.csv, 64 features", 10**5, nodes.write_csv, "Polars", pl.read_csv, read_nodes)


def objects(folder):
    for m in 10**3, 10**7:
        W = as_weights(directed := matrix(m))
        show(f"symmetric CSR, {m:,} edges", partial(as_weights, W))
        show(f"directed CSR, {m:,} edges", partial(as_weights, directed))
    tracemalloc.start()
    as_weights(W)
    print(f"  symmetric CSR allocates {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MiB at its peak")
    tracemalloc.stop()
    for m in 10**3, 10**6:
        table = edge_table(m)
        show(f"Polars edge table, {m:,} rows", partial(as_weights, table))
        show(
            f"pandas edge table, {m:,} rows",
            partial(as_weights, pd.DataFrame(table.to_dict(as_series=False))),
        )
    graph = nx.from_scipy_sparse_array(matrix(10**5))
    show("NetworkX, 100,000 edges", partial(as_weights, graph))
    show("igraph, 100,000 edges", partial(as_weights, igraph.Graph.from_networkx(graph)))
    show("dense W, 4,000 vertices", partial(as_weights, 1 - np.eye(4000)))
    np.save(folder / "X.npy", X := np.ones((10**6, 64), dtype=np.float32))
    show("X, one row of 64", partial(as_features, X[:1]))
    show("X, 1,000,000 × 64, memory-mapped", partial(as_features, np.load(folder / "X.npy", mmap_mode="r")))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large_csv, by_hand, formats, objects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    for name in parser.parse_args().parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))

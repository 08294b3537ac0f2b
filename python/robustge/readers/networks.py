"""GraphML, GEXF and GML, through NetworkX.

Each is marked as a directed multigraph first. NetworkX would otherwise forget which way an edge was
listed, or refuse a repeat, and the merge rule needs both.
"""

import io
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from robustge._inputs.column_roles import AMOUNT, WEIGHT, mentions, weight_candidates
from robustge.readers.edge_columns import choose_weight
from robustge.readers.files import File
from robustge.readers.listing import Listing
from robustge.readers.numbering import as_text
from robustge.readers.table import Table
from robustge.readers.values import is_numeric, numbers

MAX_NETWORK_BYTES = 2**30


def read_network(file: File, weight: str | None) -> Listing:
    import networkx as nx

    file.check_size(len(file.buffer), MAX_NETWORK_BYTES)
    text = file.text() if file.format == "GML" else ""
    # NetworkX lets through whatever a malformed file makes it trip on.
    with file.parsing(Exception), warnings.catch_warnings(action="ignore"):
        if file.format == "GML":
            graph = nx.parse_gml(
                re.sub(
                    r"(?<![^\r\n])\s*graph\s*\[", r"\g<0> directed 1 multigraph 1 ", text, count=1
                ).splitlines(),
                None,
            )
        elif file.format == "GEXF":
            graph = nx.read_gexf(_directed(bytes(file.buffer), b"defaultedgetype", b"type"))
        else:
            graph = nx.read_graphml(
                _directed(bytes(file.buffer), b"edgedefault", b"directed"), force_multigraph=True
            )
    nodes = _attributes(file, graph.nodes.values(), graph.graph.get("node_default", {}), "vertex")
    ids = as_text(pl.Series([str(node) for node in graph], dtype=pl.String))
    # igraph numbers GraphML vertices too, as n0, n1 and so on.
    if file.format == "GML" or ids.to_list() == [f"n{k}" for k in range(len(ids))]:
        ids = names_if_distinct([nodes.frame[key] for key in ("label", "name") if key in nodes.frame], ids)
    number = {node: k for k, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    sources, targets = (np.array([number[edge[end]] for edge in edges], dtype=np.int64) for end in (0, 1))
    table = _attributes(file, (edge[2] for edge in edges), graph.graph.get("edge_default", {}), "edge")
    named = [name for name in table.frame.columns if mentions(name, WEIGHT | AMOUNT)]
    weight = choose_weight(
        table, weight, weight_candidates(named, lambda name: is_numeric(table.frame[name]))
    )
    weights = numbers(replace(table, frame=table.frame.fill_null("1")), [weight])[:, 0] if weight else None

    def place(k: int) -> str:
        return f"{file.path}, the edge from '{ids[int(sources[k])]}' to '{ids[int(targets[k])]}'"

    note = f"Edges are weighted by '{weight}'." if weight else "Edges are unweighted."
    return Listing(ids, sources, targets, weights, place, (note,), attributes=nodes)


def names_if_distinct(candidates: list[pl.Series], numbers: pl.Series) -> pl.Series:
    """GML and Pajek number their vertices, and keep the names that users know in a label."""
    return next(
        (names for names in map(as_text, candidates) if names.drop_nulls().n_unique() == len(numbers)),
        numbers,
    )


def _directed(xml: bytes, graph_key: bytes, edge_key: bytes) -> io.BytesIO:
    for tag, key in (b"graph", graph_key), (b"edge", edge_key):
        xml = re.sub(rb"(<%b\b[^>]*?)\s%b\s*=\s*[\"']\w*[\"']" % (tag, key), rb"\1", xml)
    return io.BytesIO(re.sub(rb"<graph(?=[\s>])", rb'<graph %b="directed"' % graph_key, xml.lstrip()))


def _attributes(file: File, records: Iterable[dict[str, Any]], defaults: dict[str, Any], unit: str) -> Table:
    rows = [defaults | record for record in records]
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [str(row[name]) if name in row else None for row in rows] for name in names}
    return Table.of(pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String)), file.path, unit)

"""Pajek networks.

NetworkX's parser merges vertices that share a label, reads adjacency lists as weights and drops bad
weights, all in silence.
"""

import re

import numpy as np
import polars as pl

from robustge.readers.files import File
from robustge.readers.listing import Listing, counting_ids
from robustge.readers.networks import MAX_NETWORK_BYTES, names_if_distinct
from robustge.readers.table import Table

_FIELD = re.compile(r'"[^"]*"|\S+')


def read_pajek(file: File, is_weighted: bool) -> Listing:
    file.check_size(len(file.buffer), MAX_NETWORK_BYTES)
    section, n, matrix_row = "", 0, 0
    vertices: dict[int, list[str]] = {}
    edges: list[tuple[int, int, float, int]] = []
    for line, text in enumerate(file.text().splitlines(), 1):
        if not (fields := text.split()) or fields[0].startswith("%"):
            continue
        try:
            if fields[0].startswith("*"):
                section, matrix_row = fields[0].lower(), 0
                if section == "*vertices":
                    if n:
                        break  # A project file goes on with partitions or other networks.
                    n = int(fields[1])
            elif section == "*vertices":
                vertices[int(fields[0])] = [field.strip('"') for field in _FIELD.findall(text)[1:]]
            elif section in ("*arcs", "*edges"):
                has_weight = len(fields) > 2 and not fields[2].isalpha()
                edges.append((int(fields[0]), int(fields[1]), float(fields[2]) if has_weight else 1, line))
            elif section in ("*arcslist", "*edgeslist"):
                edges += [(int(fields[0]), int(field), 1, line) for field in fields[1:]]
            elif section == "*matrix" and len(fields) == n:
                matrix_row += 1
                edges += [(matrix_row, k, w, line) for k, w in enumerate(map(float, fields), 1) if w]
            else:
                raise ValueError
        except (ValueError, IndexError):
            raise ValueError(
                f"{file.path}, line {line}: '{text.strip()[:60]}' is not valid in {section}."
            ) from None
    file.check_vertices(n)
    listed = np.array(edges, dtype=np.float64).reshape(-1, 4)

    def place(k: int) -> str:
        return f"{file.path}, line {edges[k][3]}"

    if (is_unknown := ((listed[:, :2] < 1) | (listed[:, :2] > n)).any(axis=1)).any():
        raise ValueError(f"{place(int(is_unknown.argmax()))}: vertices are numbered from 1 to {n:,}.")
    described = [vertices.get(k + 1, []) for k in range(n if vertices else 0)]
    columns = {
        name: pl.Series([fields[k] if k < len(fields) else None for fields in described], dtype=pl.String)
        for k, name in enumerate(["label", "x", "y", "z"])
    }
    ids = names_if_distinct([columns["label"]], counting_ids(n, 1))
    sources, targets = listed[:, :2].T.astype(np.int64) - 1
    attributes = Table.of(pl.DataFrame(columns), file.path, "vertex") if vertices else None
    return Listing(ids, sources, targets, listed[:, 2] if is_weighted else None, place, attributes=attributes)

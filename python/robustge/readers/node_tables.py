"""A table of vertices, and which of its columns holds their ids."""

from functools import partial

import polars as pl

from robustge._core.messages import Message, Option, listed
from robustge._inputs.column_roles import is_heading, is_id, is_row_number, is_total
from robustge.readers.files import File
from robustge.readers.headers import Clues, Row
from robustge.readers.listing import counting_ids
from robustge.readers.numbering import as_text, check_ids
from robustge.readers.table import Table
from robustge.readers.tables import read_table
from robustge.readers.values import is_numeric, numeric_columns

_ID_COLUMN = Option("id_column", ...)


def read_node_table(
    file: File, id_column: str | None, named: list[str], vertices: pl.Series | None
) -> tuple[Table, pl.Series, str | None]:
    """The table, its ids and their column. `named` are its other columns that the user asked for."""
    clues = Clues(
        {"node", "nodes", "vertices"},
        partial(_names_columns, [id_column or "", *named]),
        partial(_starts_with_vertex, vertices),
    )
    table, _ = read_table(file, clues)
    if not table.frame.height:
        raise ValueError(f"{table.path} has no rows.")
    if id_column is not None:
        key: str | None = table.find(id_column)
    else:
        key = _first_key(table, named) if vertices is None else _matching_key(table, vertices)
    if key is None:
        return table.noting("Vertices are numbered from 0."), counting_ids(table.frame.height, 0), None
    last = table.frame.row(-1, named=True)
    is_vertex = table.frame.height == 1 or (vertices is not None and str(last[key]) in vertices)
    if not is_vertex and any(map(is_total, last.values() if last[key] is None else [last[key]])):
        table = table.rows(slice(-1)).noting("Skipped the row of totals.")
    check_ids(table, key)
    ids = as_text(table.frame[key])
    if not (is_first := ids.is_first_distinct()).all():
        row = (~is_first).arg_true()[0]
        advice = (
            "" if id_column else Message(" If another column holds the ids, name it with ", _ID_COLUMN, ".")
        )
        raise ValueError(
            Message(f"{table.place(row, key)}: the id '{ids[row]}' occurs a second time.", advice)
        )
    return table.noting(f"Vertex ids are in column '{key}' of {table.path.name}."), ids, key


def _names_columns(given: list[str], row: Row) -> bool:
    wanted = {name.casefold() for name in given if name and not name.isdigit()}
    if len(row) > 1 and all(map(is_heading, row)):
        return True
    return any(cell.casefold() in wanted or (is_id(cell) and is_heading(cell)) for cell in row)


def _starts_with_vertex(vertices: pl.Series | None, table: Table, heads_numbers: bool) -> bool:
    first = as_text(table.frame[:1, 0])
    if heads_numbers:
        return False
    if vertices is not None and first[0] in vertices:
        return True
    if table.frame.row(0)[1:] == tuple(map(str, range(table.frame.width - 1))) and table.frame.width > 3:
        return False
    return bool(numeric_columns(table.frame[:1]))


def _tiers(table: Table) -> list[list[str]]:
    """The columns that may hold ids, likeliest first."""
    columns = {c.name: c for c in table.frame if not (c.dtype.is_nested() or c.dtype == pl.Binary)}
    others = [name for name in columns if not is_row_number(name)]
    return [
        list(filter(is_id, columns)),
        others[:1],
        [name for name in others[1:50] if not is_numeric(columns[name])],
        list(filter(is_row_number, columns)),
    ]


def _matching_key(table: Table, vertices: pl.Series) -> str:
    for tier in _tiers(table):
        texts = {name: as_text(table.frame[name]) for name in tier}
        found = {name: int(vertices.is_in(text.implode()).sum()) for name, text in texts.items()}
        best = [name for name in tier if found[name] == max(found.values())]
        if best and 2 * found[best[0]] > min(len(vertices), table.frame.height):
            if not all(texts[name].equals(texts[best[0]]) for name in best):
                doubt = f"{table.path}: any of {listed(best)} could hold the ids."
                raise ValueError(Message(doubt, " Choose with ", _ID_COLUMN, "."))
            return best[0]
    raise ValueError(
        Message(
            f"{table.path}: no column holds the graph's ids, such as {listed(vertices[:3])}. "
            f"Its columns are {listed(table.frame.columns)}. Add the ids, or name their column with ",
            _ID_COLUMN,
            ".",
        )
    )


def _first_key(table: Table, named: list[str]) -> str | None:
    """With no graph to match, a first column of fractions is a feature rather than the ids."""
    taken = {column for name in named for column in table.matches(name.partition("=")[0])}
    for name in (name for tier in _tiers(table) for name in tier if name not in taken):
        column = table.frame[name]
        if is_id(name) or not is_numeric(column) or not as_text(column).str.contains("[.,]").any():
            return name
    return None

"""Where the table is among a file's cells: which rows are titles, which is the header, which are data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from robustge.graph import counted
from robustge.readers.table import Table
from robustge.readers.values import MISSING

Row = Sequence[str]
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?|true|false", re.IGNORECASE)
_SAMPLE_ROWS, _MAX_TITLE_ROWS = 100, 30


class Clues(NamedTuple):
    """What the reader of one kind of table can tell about a row."""

    names_columns: Callable[[Row], bool]
    """Whether it holds the names that this kind of table is known by."""
    is_data: Callable[[Table, bool], bool]
    """Whether a table's first row is data, given whether it is text above numbers. May raise."""


def with_header(cells: Table, clues: Clues) -> Table:
    """The data rows under their columns' names, without titles, empty rows and empty columns."""
    cells = _without_blanks(cells)
    rows = [[cell or "" for cell in row] for row in cells.frame.head(_SAMPLE_ROWS).rows()]
    body = rows[len(rows) // 2 :]
    width = max(Counter(map(_filled, body)).items(), key=lambda item: item[::-1])[0]
    numeric = [k for k, column in enumerate(zip(*body, strict=True)) if _mostly_numbers(column)]

    def heads_numbers(row: Row) -> bool:
        is_text = [
            not _NUMBER.fullmatch(row[k]) and row[k].casefold() not in MISSING for k in numeric if row[k]
        ]
        return bool(is_text) and all(is_text)

    def has_numbers(row: Row) -> bool:
        is_counting = len(row) > 2 and row[1:] == [str(k) for k in range(len(row) - 1)]
        return bool(numeric) and all(_NUMBER.fullmatch(row[k]) for k in numeric) and not is_counting

    top = rows[:_MAX_TITLE_ROWS]
    start = next((k for k, row in enumerate(top) if clues.names_columns(row) and not has_numbers(row)), None)
    if start is not None:
        is_adjacent = start and cells.numbers[start] - cells.numbers[start - 1] == 1
        if is_adjacent and _filled(rows[start - 1]) >= max(width, 2) and not heads_numbers(rows[start]):
            raise ValueError(
                f"{cells.place(start)} looks like the header, but what is above it looks like data. "
                "Start the file with the header."
            )
        return _named(_from_row(cells, start))
    start = next((k for k, row in enumerate(top) if _filled(row) + (not row[0]) >= width), 0)
    table = _from_row(cells, start)
    if not rows[start][0] or not clues.is_data(table, heads_numbers(rows[start])):
        if start + 1 < len(rows) and len(numeric) > 1 and heads_numbers(rows[start + 1]):
            raise ValueError(f"{table.place(1)} looks like a second header. Keep one row of column names.")
        return _named(table)
    for k, row in enumerate(rows[:start]):
        if _filled(row) > 1 and all(_NUMBER.fullmatch(row[j]) for j in numeric if row[j]):
            raise ValueError(
                f"{cells.place(k)}: there are {_filled(row)} fields, but most rows have {width}."
            )
    used = max(k for row in body if _filled(row) == width for k, cell in enumerate(row) if cell) + 1
    return replace(_narrowed(table, used), has_header=False)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _mostly_numbers(cells: Row) -> bool:
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > _filled(cells)


def _without_blanks(cells: Table) -> Table:
    frame = cells.frame
    if not (used := [column.name for column in frame if column.null_count() < frame.height]):
        raise ValueError(f"{cells.path} is empty.")
    cells = replace(cells, frame=frame[used])
    if all(column.has_nulls() for column in cells.frame):
        return cells.rows(cells.frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series())
    return cells


def _from_row(cells: Table, start: int) -> Table:
    if not start:
        return cells
    table = _without_blanks(cells.rows(slice(start, None)))
    return table.noting(f"Skipped {counted(start, cells.unit)} above the table in {cells.path.name}.")


def _narrowed(table: Table, width: int) -> Table:
    """A cell beyond the table's width means that a separator stands inside a value."""
    for column in table.frame[:, width:]:
        if column.null_count() < len(column):
            row = column.is_not_null().arg_true()[0]
            raise ValueError(
                f"{table.place(row)}: '{column[row]}' lies beyond the table's {counted(width, 'column')}. "
                "Name every column in the header, and quote values that hold the separator."
            )
    return replace(table, frame=table.frame[:, :width])


def _named(table: Table) -> Table:
    header = table.frame.row(0)
    width = max(k for k, cell in enumerate(header) if cell) + 1
    names = [(cell or "").strip() or f"Unnamed: {k}" for k, cell in enumerate(header[:width])]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{table.place(0)}: the header has {count} columns named '{name}'.")
    if table.frame.height == 1:
        raise ValueError(f"{table.path} has a header but no rows.")
    table = _narrowed(table.rows(slice(1, None)), width)
    table = replace(table, frame=table.frame.rename(dict(zip(table.frame.columns, names, strict=True))))
    # Files joined end to end repeat the header.
    is_header = (pl.nth(k).eq_missing(cell) for k, cell in enumerate(header[: min(width, 3)]))
    if (repeats := table.frame.select(pl.all_horizontal(is_header)).to_series()).any():
        return table.rows(~repeats).noting(f"Skipped {counted(int(repeats.sum()), 'repeated header')}.")
    return table

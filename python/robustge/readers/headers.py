"""Where the table is among a file's cells: which rows are titles, which is the header, which are data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from robustge._core.messages import counted
from robustge.readers.table import Table
from robustge.readers.values import MISSING

Row = Sequence[str]
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'\s]*(?<!,)([eE][-+]?\d+)?|true|false", re.IGNORECASE)
_SAMPLE_ROWS, MAX_TITLE_ROWS = 100, 30


class Clues(NamedTuple):
    """What the reader of one kind of table can tell about a sheet or a row."""

    sheet_words: set[str]
    """Words in the name of a workbook's sheet for this kind of table."""
    names_columns: Callable[[Row], bool]
    """Whether it holds the names that this kind of table is known by."""
    is_data: Callable[[Table, bool], bool]
    """Whether a table's first row is data, given whether it is text above numbers. May raise."""


class _Top:
    """The first rows, and the shape of the data as the lower half of them shows it."""

    def __init__(self, cells: Table) -> None:
        self.rows = [[cell or "" for cell in row] for row in cells.frame.head(_SAMPLE_ROWS).rows()]
        self.numbers = cells.numbers.head(_SAMPLE_ROWS).to_list()
        body = self.rows[len(self.rows) // 2 :]
        self.filled = max(Counter(map(_filled, body)).items(), key=lambda item: item[::-1])[0]
        self.width = (
            max(k for row in body if _filled(row) == self.filled for k, cell in enumerate(row) if cell) + 1
        )
        self.numeric = [k for k, column in enumerate(zip(*body, strict=True)) if _mostly_numbers(column)]

    def above_numbers(self, k: int) -> list[str]:
        return [row[j] for row in self.rows[k : k + 1] for j in self.numeric if row[j]]

    def heads_numbers(self, k: int) -> bool:
        cells = self.above_numbers(k)
        return bool(cells) and not any(
            _NUMBER.fullmatch(cell) or cell.casefold() in MISSING for cell in cells
        )

    def has_numbers(self, k: int) -> bool:
        cells, row = self.above_numbers(k), self.rows[k]
        # pandas names columns 0, 1, 2 and so on.
        is_counting = len(row) > 2 and row[1:] == [str(j) for j in range(len(row) - 1)]
        return bool(cells) and all(map(_NUMBER.fullmatch, cells)) and not is_counting

    def is_above_gap(self, k: int) -> bool:
        return k + 1 < len(self.rows) and bool(self.numbers[k + 1] - self.numbers[k] > 1)

    def is_title(self, k: int) -> bool:
        filled = _filled(self.rows[k])
        is_apart = self.is_above_gap(k) and (filled > self.filled or self.heads_numbers(k + 1))
        return filled + (not self.rows[k][0]) < self.filled or (is_apart and not self.has_numbers(k))


def with_header(cells: Table, clues: Clues) -> Table:
    """The data rows under their columns' names, without titles, empty rows and empty columns."""
    cells = _without_blanks(cells)
    top = _Top(cells)
    candidates = range(min(len(top.rows), MAX_TITLE_ROWS))
    start = next((k for k in candidates if clues.names_columns(top.rows[k]) and not top.has_numbers(k)), None)
    if start is None:
        start = next((k for k in candidates if not top.is_title(k)), 0)
        table = _from_row(cells, start)
        if top.rows[start][0] and clues.is_data(table, top.heads_numbers(start)):
            _check_skipped(cells, top, start)
            return replace(_narrowed(table, top.width), has_header=False)
    elif start and not (top.is_title(start - 1) or top.is_above_gap(start - 1) or top.heads_numbers(start)):
        raise ValueError(
            f"{cells.place(start)} looks like the header, but what is above it looks like data. "
            "Start the file with the header."
        )
    if len(below := top.above_numbers(start + 1)) > 1 and not any(map(_NUMBER.fullmatch, below)):
        raise ValueError(f"{cells.place(start + 1)} looks like a second header or a row of units. Remove it.")
    return _named(_from_row(cells, start))


def _check_skipped(cells: Table, top: _Top, start: int) -> None:
    """With no header to mark where the table starts, a short first row may be data."""
    for k in range(start):
        is_like_data = top.has_numbers(k) or not (top.above_numbers(k) or top.is_above_gap(start - 1))
        if is_like_data and (filled := _filled(top.rows[k])) > 1:
            raise ValueError(f"{cells.place(k)}: there are {filled} fields, but most rows have {top.filled}.")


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

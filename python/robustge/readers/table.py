"""A table that knows where in its file each cell is."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from robustge._core.messages import listed


def trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    """Text without the spaces around it, and null where nothing else is left."""
    text = pl.all().str.strip_chars()
    return cells.select(pl.when(text != "").then(text))


@dataclass(frozen=True)
class Table:
    """Without a header, columns are named by position from "1". `numbers` count rows in the file's `unit`."""

    frame: pl.DataFrame
    path: Path
    numbers: pl.Series
    unit: str = "row"
    has_header: bool = True
    separator: str = ""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, frame: pl.DataFrame, path: Path, unit: str = "row", first: int = 1) -> Self:
        return cls(frame, path, pl.int_range(first, first + frame.height, dtype=pl.UInt32, eager=True), unit)

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def rows(self, kept: slice | pl.Series) -> Self:
        if isinstance(kept, slice):
            return replace(self, frame=self.frame[kept], numbers=self.numbers[kept])
        return replace(self, frame=self.frame.filter(kept), numbers=self.numbers.filter(kept))

    def place(self, row: int, column: str | None = None) -> str:
        number = self.numbers[row]
        if self.unit == "line":
            breaks = pl.sum_horizontal(pl.all().str.count_matches("\n").sum())
            number += self.frame[:row].select(breaks).item()
        return f"{self.path}, {self.unit} {number}" + ("" if column is None else f", column '{column}'")

    @cached_property
    def _names(self) -> set[str]:
        return set(self.frame.columns)

    def matches(self, name: str) -> list[str]:
        if name in self._names:
            return [name]
        return [column for column in self.frame.columns if column.casefold() == name.strip().casefold()]

    def find(self, name: str) -> str:
        """The column that a user means by `name`."""
        if len(found := self.matches(name)) == 1:
            return found[0]
        known = f"It has {listed(self.frame.columns)}."
        if not self.has_header:
            known = f"It has no header, so its columns are named 1 to {self.frame.width}."
        raise ValueError(f"{self.path} has no column '{name}'. {known}")

"""Which row of an edge table is its header, and which columns are the ends and the weight."""

import re
from itertools import combinations
from typing import NamedTuple

import polars as pl

from robustge._core.messages import Message, Option, listed
from robustge._inputs.column_roles import edge_ends, is_heading, named_ends, weight_candidates, words
from robustge.readers.headers import Row
from robustge.readers.table import Table
from robustge.readers.values import is_flag, is_numeric, numeric_columns

_UNIX_TIMES = 3e8, 5e12  # From 1979 in seconds to 2128 in milliseconds.
_BOTH_ENDS = Message(Option("source", ...), " and ", Option("target", ...), ".")


class EdgeColumns(NamedTuple):
    """The columns that the user named."""

    source: str | None
    target: str | None
    weight: str | None


def names_edge_columns(given: EdgeColumns, row: Row) -> bool:
    wanted = {name.casefold() for name in given if name and not name.isdigit() and name != "none"}
    if wanted and wanted <= {cell.casefold() for cell in row}:
        return True
    return named_ends([cell for cell in row if is_heading(cell)]) is not None


def starts_with_edge(given: EdgeColumns, table: Table, heads_numbers: bool) -> bool:
    first, rest = [cell or "" for cell in table.frame.row(0)], table.frame[1:, :2]
    if len(first) < 2 or not rest.height:
        return not (heads_numbers or all(map(is_heading, first)))
    if not heads_numbers and numeric_columns(table.frame[:1]):
        return True
    if any(column.is_in(first[:2]).any() for column in rest):
        return True
    if heads_numbers or named_ends(first):
        return False
    shapes = {re.sub(r"\d+", "0", cell or "") for column in rest.head(100) for cell in column}
    if any(re.sub(r"\d+", "0", cell) in shapes for cell in first[:2]):
        return True
    nouns = [[word for word in words(cell) if len(word) > 1 and not word.isdigit()] for cell in first[:2]]
    if all(map(is_heading, first[:2])) or nouns[0] == nouns[1] != []:
        return False
    if any(name and name.isdigit() for name in given):
        return True
    raise ValueError(
        Message(
            f"{table.place(0)}: {listed(first)} could be a header or an edge. Give the ends by name if it "
            "is a header, or as 1 and 2 if it is an edge, with ",
            _BOTH_ENDS,
        )
    )


def choose_ends(table: Table, given: EdgeColumns) -> tuple[str, str]:
    source, target = (name and table.find(name) for name in given[:2])
    if not (source and target):
        guessed = _guessed_ends(table, given)
        source = source or next(name for name in guessed if name != target)
        target = target or next(name for name in guessed[::-1] if name != source)
    if source == target:
        raise ValueError(f"The column '{source}' can't be both the source and the target.")
    return source, target


def _guessed_ends(table: Table, given: EdgeColumns) -> tuple[str, str]:
    names = [name for name in table.frame.columns if name not in table.matches(given.weight or "")]
    ends = edge_ends(names if len(names) > 1 else table.frame.columns)
    if ends is None or (ends != named_ends(names) and _has_likelier_ends(table, *ends)):
        raise ValueError(
            Message(
                f"{table.path}: which of the columns {listed(table.frame.columns)} are an edge's ends?",
                " Choose with ",
                _BOTH_ENDS,
            )
        )
    return ends


def _has_likelier_ends(table: Table, source: str, target: str) -> bool:
    """In subject, relation, object, the ends are the columns that share values, and neither is constant."""
    sample = table.frame.head(1000)
    text = {c.name: set(c.drop_nulls()) for c in sample if c.dtype == pl.String and not is_numeric(c)}
    linked = [{a, b} for a, b in combinations(text, 2) if text[a] & text[b]]
    if linked:
        return {source, target} not in linked
    others = [values for name, values in text.items() if name not in (source, target)]
    return len(text.get(target, ())) == 1 and any(len(values) > 1 for values in others)


def choose_weight(table: Table, given: str | None, guesses: list[str]) -> str | None:
    if given is not None:
        return None if given == "none" and not table.matches(given) else table.find(given)
    if len(guesses) > 1:
        raise ValueError(
            Message(
                f"{table.path}: any of {listed(guesses)} could be the weight. Choose one with ",
                Option("weight", ...),
                ", or pass ",
                Option("weight", "none"),
                ".",
            )
        )
    return guesses[0] if guesses else None


def weight_guesses(table: Table, source: str, target: str) -> list[str]:
    others = [name for name in table.frame.columns if name not in (source, target)]
    if table.has_header:
        return weight_candidates(
            others, lambda name: is_numeric(table.frame[name]), lambda name: is_flag(table.frame[name])
        )
    # SNAP and KONECT put the weight first, and the time, if there is no weight, in its place.
    for name in filter(lambda name: is_numeric(table.frame[name]), others):
        values = table.frame[name].cast(pl.Int64, strict=False)
        if not values.is_between(*_UNIX_TIMES).fill_null(False).all():
            return [name]
    return []

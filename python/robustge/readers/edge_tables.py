"""Edges from a table: which columns are the ends, and which is the weight."""

import re
from functools import partial
from typing import NamedTuple

import polars as pl

from robustge.columns import (
    TIME,
    WEIGHT,
    edge_ends,
    is_heading,
    is_total,
    listed,
    mentions,
    named_ends,
    used_columns,
    weight_candidates,
    words,
)
from robustge.readers.files import File
from robustge.readers.headers import Clues, Row
from robustge.readers.listing import Listing, counting_ids, two_sided
from robustge.readers.matrices import matrix_listing
from robustge.readers.numbering import as_text, check_ids, numbered
from robustge.readers.table import Table, option
from robustge.readers.tables import read_table
from robustge.readers.values import is_numeric, numbers, numeric_columns

_UNIX_TIMES = 3e8, 5e12  # From 1979 in seconds to 2128 in milliseconds.


class EdgeColumns(NamedTuple):
    """The columns that the user named."""

    source: str | None
    target: str | None
    weight: str | None


def read_edge_table(file: File, given: EdgeColumns, bipartite: bool) -> Listing:
    clues = Clues(
        {"edge", "edges", "links"}, partial(_names_columns, given), partial(_starts_with_edge, given)
    )
    table, comments = read_table(file, clues)
    is_konect_bipartite = any(re.match(r"%\s*bip\s", comment) for comment in comments[:1])
    return table_listing(table, given, bipartite or is_konect_bipartite)


def table_listing(table: Table, given: EdgeColumns, bipartite: bool) -> Listing:
    if table.frame.width < 2:
        raise ValueError(f"{table.path} has one column, but an edge list needs a source and a target.")
    if not table.frame.height:
        raise ValueError(f"{table.path} has no rows.")
    if not any(given) and (matrix := _as_matrix(table, bipartite)):
        return matrix
    source, target = _ends(table, given)
    last = table.frame.row(-1, named=True)
    if None in (last[source], last[target]) and any(map(is_total, last.values())):
        table = table.rows(slice(-1)).noting("Skipped the row of totals.")
    weight = choose_weight(table, given.weight, _weight_guesses(table, source, target))
    ends = table.frame[source], table.frame[target]
    m = table.frame.height
    if any(end.has_nulls() or end.dtype.is_nested() or end.dtype == pl.Binary for end in ends):
        check_ids(table, source)
        check_ids(table, target)
    if bipartite:
        (left, sources), (right, targets) = map(numbered, ends)
        ids, targets = two_sided(left, right), targets + len(left)
    else:
        ids, codes = numbered(pl.concat(ends if ends[0].dtype == ends[1].dtype else map(as_text, ends)))
        sources, targets = codes[:m], codes[m:]
    if ids.has_nulls():
        check_ids(table, source)
        check_ids(table, target)
    _check_spelling(table, ids)
    used = used_columns(source, target, weight)
    notes = (*table.notes, used, *["The two columns' ids are kept apart."] * bipartite)
    weights = numbers(table, [weight])[:, 0] if weight else None
    return Listing(ids, sources, targets, weights, lambda row: table.place(row, weight), notes)


def choose_weight(table: Table, given: str | None, guesses: list[str]) -> str | None:
    if given is not None:
        return None if given == "none" and not table.matches(given) else table.find(given)
    if len(guesses) > 1:
        raise ValueError(
            f"{table.path}: any of {listed(guesses)} could be the weight. "
            f"Choose one with {option('weight')}, or pass {option('weight', 'none')}."
        )
    return guesses[0] if guesses else None


def _names_columns(given: EdgeColumns, row: Row) -> bool:
    wanted = {name.casefold() for name in given if name and not name.isdigit() and name != "none"}
    if wanted and wanted <= {cell.casefold() for cell in row}:
        return True
    return named_ends([cell for cell in row if is_heading(cell)]) is not None


def _starts_with_edge(given: EdgeColumns, table: Table, heads_numbers: bool) -> bool:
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
    stems = [[word for word in words(cell) if len(word) > 1 and not word.isdigit()] for cell in first[:2]]
    if all(map(is_heading, first[:2])) or stems[0] == stems[1] != []:
        return False
    if any(name and name.isdigit() for name in given):
        return True
    raise ValueError(
        f"{table.place(0)}: {listed(first)} could be a header or an edge. Give the ends by name if it is a "
        f"header, or as 1 and 2 if it is an edge, with {option('source')} and {option('target')}."
    )


def _as_matrix(table: Table, bipartite: bool) -> Listing | None:
    """A table whose rows and columns are the same vertices is an adjacency matrix."""
    frame = table.frame
    if table.has_header and frame.width == frame.height + 1 > 2:
        ids, names = as_text(frame[:, 0]), as_text(pl.Series(frame.columns[1:]))
        if set(ids) == set(names):
            column = dict(zip(names, frame.columns[1:], strict=True))
            return _matrix(table, [column[id_] for id_ in ids], ids, bipartite)
    if not table.has_header and frame.width == frame.height > 4 and numeric_columns(frame) == frame.columns:
        return _matrix(table, frame.columns, counting_ids(frame.height, 0), bipartite)
    return None


def _matrix(table: Table, names: list[str], ids: pl.Series, bipartite: bool) -> Listing:
    values = numbers(table, names, "Write 0 where there is no edge.")
    notes = (*table.notes, "Read the table as an adjacency matrix.")
    return matrix_listing(table.path, values, ids, ids, bipartite, notes)


def _ends(table: Table, given: EdgeColumns) -> tuple[str, str]:
    source, target = (name and table.find(name) for name in given[:2])
    if not (source and target):
        names = [name for name in table.frame.columns if name not in table.matches(given.weight or "")]
        guessed = edge_ends(names if len(names) > 1 else table.frame.columns)
        if not (source or target or named_ends(names)):
            _check_guessed_ends(table, *guessed)
        source = source or next(name for name in guessed if name != target)
        target = target or next(name for name in guessed[::-1] if name != source)
    if source == target:
        raise ValueError(f"The column '{source}' can't be both the source and the target.")
    return source, target


def _check_guessed_ends(table: Table, source: str, target: str) -> None:
    """Refuse to take the first two columns where their names or values speak against it."""
    advice = f"Choose with {option('source')} and {option('target')}."
    if any(is_heading(name) and mentions(name, TIME | WEIGHT) for name in (source, target)):
        raise ValueError(f"{table.path}: which of {listed(table.frame.columns)} are an edge's ends? {advice}")
    # In subject, relation, object, the ends are the columns that share values.
    text = {c.name: set(c) for c in table.frame.head(1000) if c.dtype == pl.String and not is_numeric(c)}
    linked = [(a, b) for a in text for b in text if a < b and (text[a] & text[b]) - {None}]
    if linked and tuple(sorted((source, target))) not in linked:
        raise ValueError(
            f"{table.path}: the ends could be the columns {listed((source, target))} or {listed(linked[0])}. "
            + advice
        )


def _weight_guesses(table: Table, source: str, target: str) -> list[str]:
    others = [name for name in table.frame.columns if name not in (source, target)]
    if table.has_header:
        return weight_candidates(others, lambda name: is_numeric(table.frame[name]))
    # SNAP and KONECT put the weight first, and the time, if there is no weight, in its place.
    for name in filter(lambda name: is_numeric(table.frame[name]), others):
        values = table.frame[name].cast(pl.Int64, strict=False)
        if not values.is_between(*_UNIX_TIMES).fill_null(False).all():
            return [name]
    return []


def _check_spelling(table: Table, ids: pl.Series) -> None:
    """A column that passed through floats spells 7 as 7.0, which would split the vertex in two."""
    integers = ids.cast(pl.Int64, strict=False)
    if 0 < integers.null_count() < len(ids):
        others = ids.filter(integers.is_null())
        values = others.str.normalize("NFKC").cast(pl.Float64, strict=False)
        if not values.has_nulls() and (is_twin := values.is_in(integers.cast(pl.Float64).implode())).any():
            k = is_twin.arg_true()[0]
            raise ValueError(
                f"{table.path} has both '{values[k]:.0f}' and '{others[k]}' as ids. Ids are text: "
                "spell each one way."
            )

"""Numbers from cells, in the spellings that spreadsheets and locales give them."""

import numpy as np
import polars as pl

from robustge._core.arrays import Array
from robustge._core.messages import Message
from robustge.readers.table import Table

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "\\n"]
_SAMPLE_ROWS = 1000
_BOOLEANS = {"true": "1", "false": "0", "yes": "1", "no": "0"}


def numeric_columns(frame: pl.DataFrame) -> list[str]:
    """Those whose values are mostly numbers or booleans: one bad cell is an error, not a text column."""
    plain = frame.head(_SAMPLE_ROWS).select(pl.col(pl.String).cast(pl.Float64, strict=False))
    clean = {column.name for column in plain if not column.has_nulls()}
    return [column.name for column in frame if column.name in clean or is_numeric(column)]


def is_numeric(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric() or column.dtype == pl.Boolean
    sample = column.drop_nulls().head(_SAMPLE_ROWS)
    if not sample.cast(pl.Float64, strict=False).has_nulls():
        return len(sample) > 0
    text = _tidy(sample).drop_nulls()
    readable = _read(text, ".").is_not_null() | _read(text, ",").is_not_null()
    return len(text) > 0 and 2 * readable.sum() >= len(text)


def is_flag(column: pl.Series) -> bool:
    return set(_tidy(column.unique().head(20).cast(pl.String))) <= {"0", "1", "0.0", "1.0", None}


def numbers(table: Table, names: list[str], advice: str = "") -> Array:
    """Columns as a finite float64 matrix, or an error that names the first other cell."""
    frame = table.frame[names]
    for column in frame:
        if not (column.dtype == pl.String or is_numeric(column)):
            raise ValueError(f"{table.path}: the column '{column.name}' holds {column.dtype}, not numbers.")
    values = frame.cast(pl.Float64, strict=False)
    values = values.with_columns(
        _localized(table, cells.name)
        for cells, parsed in zip(frame, values, strict=True)
        if cells.dtype == pl.String and (parsed.has_nulls() or _may_group_by_points(table, cells))
    )
    matrix = values.to_numpy(order="c")
    if not (is_finite := np.isfinite(matrix)).all():
        row, k = map(int, np.argwhere(~is_finite)[0])
        what = (
            "the value is missing" if frame[row, k] is None else f"'{frame[row, k]}' is not a finite number"
        )
        raise ValueError(Message(f"{table.place(row, names[k])}: {what}.", " " * bool(advice), advice))
    return matrix


def _may_group_by_points(table: Table, cells: pl.Series) -> bool:
    """Where semicolons separate the fields, 1.200 may be more than a thousand."""
    return table.separator == ";" and not cells.str.contains(r"^-?0\.|\.(\d\d?|\d{4,})$").any()


def _localized(table: Table, name: str) -> pl.Series:
    column = table.frame[name]
    distinct = column.unique()
    text = _tidy(distinct)
    point, comma = (column.replace_strict(distinct, _read(text, mark)) for mark in ".,")
    if point.null_count() == comma.null_count() and (differs := point != comma).any():
        row = differs.arg_true()[0]
        if "," in column[row] or table.separator == ";":
            raise ValueError(
                f"{table.place(row, name)}: '{column[row]}' could be {point[row]:g} or {comma[row]:g}. "
                "Save the numbers without thousands separators, or with other than three decimals."
            )
    return (comma if comma.null_count() < point.null_count() else point).alias(name)


def _tidy(text: pl.Series) -> pl.Series:
    text = text.str.normalize("NFKC").str.strip_chars().str.to_lowercase().str.replace("−", "-")
    return text.replace(_BOOLEANS | dict.fromkeys(MISSING))


def _read(text: pl.Series, decimal_mark: str) -> pl.Series:
    """The values under one convention, and null where they break it."""
    group = "[, '’]" if decimal_mark == "." else "[. '’]"
    is_grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+([{decimal_mark}]\d*)?$")
    plain = text.str.replace_all(group, "").zip_with(is_grouped.fill_null(False), text)
    return (plain if decimal_mark == "." else plain.str.replace_many([",", "."], [".", ","])).cast(
        pl.Float64, strict=False
    )

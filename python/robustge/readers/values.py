"""Numbers from cells, in the spellings that spreadsheets and locales give them."""

import polars as pl

from robustge.arrays import Array
from robustge.readers.table import Table

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "\\n"]
_BOOLEANS = {"true": "1", "false": "0", "yes": "1", "no": "0"}


def is_numeric(column: pl.Series) -> bool:
    """Whether most values are numbers or booleans, so that one bad cell is an error, not a text column."""
    if column.dtype != pl.String:
        return column.dtype.is_numeric() or column.dtype == pl.Boolean
    sample = column.drop_nulls().head(1000)
    if not sample.cast(pl.Float64, strict=False).has_nulls():
        return len(sample) > 0
    text = _tidy(sample).drop_nulls()
    readable = _read(text, ".").is_not_null() | _read(text, ",").is_not_null()
    return len(text) > 0 and 2 * readable.sum() >= len(text)


def numbers(table: Table, name: str, advice: str = "") -> Array:
    """A column as finite float64, or an error that names the first other cell."""
    column = table.frame[name]
    if not (column.dtype == pl.String or is_numeric(column)):
        raise ValueError(f"{table.path}: the column '{name}' holds {column.dtype}, not numbers.")
    values = column.cast(pl.Float64, strict=False)
    # Where semicolons separate the fields, 1.200 may be more than a thousand.
    if column.dtype == pl.String and (values.has_nulls() or table.separator == ";"):
        values = _localized(table, name)
    if (is_bad := ~values.is_finite().fill_null(False)).any():
        row = is_bad.arg_true()[0]
        what = "the value is missing" if column[row] is None else f"'{column[row]}' is not a finite number"
        raise ValueError(f"{table.place(row, name)}: {what}. {advice}".strip())
    return values.to_numpy()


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
    return comma if comma.null_count() < point.null_count() else point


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

"""Write vectors, clusters and edge trust to files, atomically."""

from pathlib import Path

import numpy as np
import polars as pl

from robustge._core.arrays import Array, Sparse
from robustge._core.atomic import FilePath, atomic_path

TABLE_FORMATS = {"": "csv", ".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}
VECTOR_FORMATS = TABLE_FORMATS | {".npy": "npy", ".vec": "word2vec", ".w2v": "word2vec", ".txt": "word2vec"}


def write_embedding(path: FilePath, embedding: Array, ids: Array) -> None:
    """One row per vertex, in the format that the suffix of `path` names."""
    file_format = vector_format(path, ids)
    if file_format == "npy":
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            np.save(file, embedding)
        return
    table = pl.from_numpy(embedding, [f"z{k}" for k in range(embedding.shape[1])], orient="row")
    table.insert_column(0, id_text(ids))
    if file_format == "word2vec":
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            file.write(b"%d %d\n" % embedding.shape)
            file.flush()
            table.write_csv(file, include_header=False, separator=" ", quote_style="never")
    else:
        _write_table(path, table)


def write_ids(path: FilePath, ids: Array) -> None:
    """The vertices in the order of the vectors' rows."""
    _write_table(path, id_text(ids).to_frame())


def write_clusters(path: FilePath, clusters: Array, ids: Array) -> None:
    _write_table(path, pl.DataFrame({"id": id_text(ids), "cluster": clusters}))


def write_edge_trust(path: FilePath, trust: Sparse, ids: Array) -> None:
    """One row per edge, the most suspect first."""
    i, j, values = rank_edges(trust)
    names = id_text(ids)
    _write_table(path, pl.DataFrame({"source": names.gather(i), "target": names.gather(j), "trust": values}))


def rank_edges(trust: Sparse) -> tuple[Array, Array, Array]:
    """Each edge's two ends and its trust, once per edge, the most suspect first."""
    entries = trust.tocoo()
    upper = np.flatnonzero(entries.row < entries.col)
    order = upper[np.argsort(entries.data[upper], kind="stable")]
    return entries.row[order], entries.col[order], entries.data[order]


def id_text(ids: Array) -> pl.Series:
    return pl.Series("id", [str(name) for name in ids.tolist()], pl.String)


def table_format(path: FilePath) -> str:
    """The format that the suffix of `path` names, or a ValueError."""
    return _format_by_suffix(path, TABLE_FORMATS)


def vector_format(path: FilePath, ids: Array | None = None) -> str:
    """As `table_format`, for vectors; it also refuses ids that the format cannot hold."""
    file_format = _format_by_suffix(path, VECTOR_FORMATS)
    if file_format == "word2vec" and ids is not None:
        names = id_text(ids)
        if len(unfit := names.filter(names.str.contains(r"\s|^$"))):
            raise ValueError(
                f"word2vec text cannot hold the blank in id {unfit[0]!r}: write .csv or .parquet"
            )
    return file_format


def _format_by_suffix(path: FilePath, formats: dict[str, str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in formats:
        raise ValueError(f"cannot write {path}: its name must end in one of {' '.join(formats).strip()}")
    return formats[suffix]


def _write_table(path: FilePath, table: pl.DataFrame) -> None:
    file_format = table_format(path)
    with atomic_path(path) as temporary:
        if file_format == "parquet":
            table.write_parquet(temporary)
        else:
            separator = "\t" if file_format == "tsv" else ","
            table.with_columns(_as_spreadsheet_text(pl.col(pl.String))).write_csv(
                temporary, separator=separator
            )


def _as_spreadsheet_text(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before what a spreadsheet would run as a formula; negative numbers are harmless.

    Such text that starts with apostrophes already gets one more, so that two ids never become one.
    """
    is_formula = text.str.contains(r"^['\s]*[=+\-@]") & ~text.str.contains(r"^-\d+(\.\d+)?$")
    return pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text)

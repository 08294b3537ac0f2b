import csv

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

from robustge import writers

IDS = np.array(["007", "NA", 'a,"b"', "林黛玉", "-3"], object)
VECTORS = (np.random.default_rng(0).normal(size=(5, 3)) * [1e-12, 1, 1e12]).astype(np.float32)


def read_rows(path, **dialect):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **dialect))


@pytest.mark.parametrize(
    ("name", "header", "dialect"),
    [
        ("out.CSV", ["id", "z0", "z1", "z2"], {}),
        ("out", ["id", "z0", "z1", "z2"], {}),
        ("out.tsv", ["id", "z0", "z1", "z2"], {"delimiter": "\t"}),
        ("out.vec", ["5", "3"], {"delimiter": " ", "quoting": csv.QUOTE_NONE}),
    ],
)
def test_text_formats_lose_nothing(tmp_path, name, header, dialect):
    writers.write_embedding(tmp_path / name, VECTORS, IDS)
    first, *rows = read_rows(tmp_path / name, **dialect)
    assert first == header
    assert [row[0] for row in rows] == list(IDS)
    assert np.array_equal(np.array([row[1:] for row in rows], np.float32), VECTORS)


def test_binary_formats_lose_nothing(tmp_path):
    ids = np.array(["=1+1", *IDS[1:]], object)
    writers.write_embedding(tmp_path / "out.NPY", VECTORS, ids)
    writers.write_embedding(tmp_path / "out.parquet", VECTORS, ids)
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert table["id"].to_list() == list(ids)
    assert np.array_equal(table.drop("id").to_numpy(), VECTORS)
    assert np.array_equal(np.load(tmp_path / "out.NPY"), VECTORS)


def test_formulas_stay_text_and_distinct(tmp_path):
    formulas, harmless = ["=1+1", "'=1+1", "+1", "-A1", "@sum", "\t=1"], ["-1.5", "a=b", "'t Hooft"]
    writers.write_clusters(tmp_path / "out.csv", np.arange(9), np.array(formulas + harmless))
    assert [row[0] for row in read_rows(tmp_path / "out.csv")[1:]] == [
        f"'{id_}" for id_ in formulas
    ] + harmless


def test_every_edge_is_listed_once_most_suspect_first(tmp_path):
    trust = sp.csr_array(([0.9, 0.9, 0.0, 0.0], ([0, 1, 1, 2], [1, 0, 2, 1])))
    writers.write_edge_trust(tmp_path / "out.csv", trust, np.array(["a", "=b", "c"]))
    assert (tmp_path / "out.csv").read_text() == "source,target,trust\n'=b,c,0.0\na,'=b,0.9\n"


@pytest.mark.parametrize(("name", "cause"), [("out.xlsx", "must end in"), ("out.vec", "'New York'")])
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, cause):
    with pytest.raises(ValueError, match=cause):
        writers.write_embedding(tmp_path / name, VECTORS[:1], np.array(["New York"]))
    assert not list(tmp_path.iterdir())

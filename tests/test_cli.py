import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

import robustge
from robustge._core.options import PAPER_EXACT
from robustge.cli import experiment, main
from robustge.datasets import add_false_edges, planted_partition

EMBED = "embed edges.csv --nodes nodes.csv -o out.csv"
COMMAND = [sys.executable, "-m", "robustge"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a graph of six clusters whose edges are a third false."""
    monkeypatch.chdir(tmp_path)
    X, W, labels = planted_partition(300, n_clusters=6, n_features=4, noise=0.3)
    W, is_false = add_false_edges(W, 0.5)
    ids, (i, j) = np.array([f"{k:04}" for k in range(300)]), sp.triu(W).nonzero()
    pl.DataFrame({"source": ids[i], "target": ids[j]}).write_csv("edges.csv")
    columns = dict(zip("abcd", X.T, strict=True))
    town = np.resize(["Oslo", "Lima"], 300)
    pl.DataFrame({"id": ids, **columns, "town": town, "kind": labels}).write_csv("nodes.csv")
    return is_false


@pytest.fixture
def run(capsys):
    def call(command, status=0):
        try:
            code = main(command.split())
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        assert code == status, printed.err
        return printed

    return call


def table(path):
    return pl.read_csv(path, schema_overrides={"id": pl.String})


def vectors(path):
    return table(path).drop("id").to_numpy().astype(np.float32)


def figure(name, text):
    return float(re.search(rf"^{name} +([\d.]+)", text, re.MULTILINE)[1])


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


def test_embed_writes_every_output(run, folder):
    with open("edges.csv", "a") as file:
        file.write("0001,0001\n")
    out, err = run(
        f"{EMBED} --labels kind --clusters c.csv --n-clusters 6 --edge-trust t.csv --model m --report r.html"
    )
    for said in "Features: 'a', 'b', 'c', 'd'.", "Not used as features: 'town'.", "Dropped 1 loop.":
        assert said in err
    assert figure("ARI", out) > 0.8
    assert 15 < figure("false edges, estimated", out) < 45
    assert table("out.csv")["id"].to_list() == table("nodes.csv")["id"].to_list()
    assert np.array_equal(vectors("out.csv"), robustge.load("m").embedding_)
    assert table("c.csv")["cluster"].n_unique() == figure("clusters", out) == 6
    suspects = pl.read_csv("t.csv")[:100]
    assert folder[suspects["source"].to_numpy(), suspects["target"].to_numpy()].mean() > 0.9
    assert "<title>edges.csv</title>" in Path("r.html").read_text("utf-8")


def test_labels_change_nothing_but_the_scores(run):
    run(f"{EMBED} --features a,b,c,d --clusters c.csv")
    without = contents()
    run(f"{EMBED} --labels kind --clusters c.csv")
    assert contents() == without


def test_flags_reach_the_fit(run):
    run(
        "embed edges.csv --nodes nodes.csv --features a --features town -o out.npy --ids ids.csv "
        "--dimensions 3 --gamma 2 "
        "--raw-features --no-trust --hops 0 --weight-model linear --hidden 8,4 --max-steps 20"
        " --learning-rate 0.02 --weight-decay 0 --seed 5 --jobs 1"
    )
    graph = robustge.read_graph("edges.csv", "nodes.csv", features=["a", "town"])
    options = {"gamma": 2, "hidden": (8, 4), "max_steps": 20, "learning_rate": 0.02, "weight_decay": 0}
    model = robustge.fit(graph, n_components=3, random_state=5, **PAPER_EXACT, **options)
    assert np.array_equal(np.load("out.npy"), model.embedding_)
    assert table("ids.csv")["id"].to_list() == list(graph.ids)


def test_a_checkpoint_resumes_only_its_own_fit(run):
    run(f"{EMBED} --checkpoint state")
    first = vectors("out.csv")
    run(f"{EMBED} --checkpoint state")
    assert np.array_equal(vectors("out.csv"), first)
    assert "other data or options" in run(f"{EMBED} --checkpoint state --gamma 3", 1).err


def test_transform_reads_the_fitted_columns(run):
    run(f"{EMBED} --features b,a,town --model m")
    run("transform m --nodes nodes.csv --edges edges.csv -o again.csv")
    assert np.allclose(vectors("again.csv"), vectors("out.csv"), atol=1e-5)

    Path("new.csv").write_text("town,a,extra,id,b\nOslo,1,7,new,2\n")
    run("transform m --nodes new.csv -o new.tsv")
    written = pl.read_csv("new.tsv", separator="\t")
    assert written["id"].to_list() == ["new"]
    assert np.allclose(
        written.drop("id"), robustge.load("m").transform(np.array([[2.0, 1, 0, 1]])), atol=1e-5
    )

    assert "give them with --nodes" in run("transform m --edges edges.csv -o x.csv", 1).err
    Path("new.csv").write_text("id,a,b,town\np,1,2,Oslo\nq,,2,Lima\n")
    assert re.search(r"line 3, column 'a'[^-]*$", run("transform m --nodes new.csv -o x.csv", 1).err)


def test_transform_places_a_new_vertex_by_its_edges_alone(run):
    run("embed edges.csv -o out.csv --model m --hops 2")
    assert "needs --edges" in run("transform m --nodes nodes.csv -o x.csv", 1).err
    kinds = dict(table("nodes.csv")["id", "kind"].rows())
    with open("edges.csv", "a") as file:
        file.writelines([f"new,{name}\n" for name in kinds if kinds[name] == 0][:15])
    run("transform m --edges edges.csv -o more.csv")
    is_new = (table("more.csv")["id"] == "new").to_numpy()
    nearest = (vectors("out.csv") @ vectors("more.csv")[is_new][0]).argmax()
    assert kinds[table("out.csv")["id"][int(nearest)]] == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("embed edges.csv -o ./edges.csv", "--output ./edges.csv would overwrite the input edges.csv"),
        (f"{EMBED} --checkpoint link.csv", "would overwrite the input nodes.csv"),
        (f"{EMBED} --edge-trust out.csv", "--edge-trust out.csv would overwrite the file of --output"),
        ("transform edges.csv --nodes nodes.csv -o edges.csv", "would overwrite the input"),
        (f"{EMBED} --report absent/r.html", "--report: cannot write absent/r.html: there is no folder"),
        (f"{EMBED} --model .", "it is a folder"),
        (f"{EMBED} --clusters c.npy", "must end in one of .csv"),
        ("embed edges.csv -o -", "--output needs the name of a file"),
        ("embed absent.csv -o out.csv", "absent.csv"),
        ("embed signed.csv -o out.csv", "Pass --negative drop or --negative abs."),
        ("embed signed.csv -o out.vec --negative abs", "the blank in id 'a b'"),
        ("embed edges.csv -o out.csv --id-column id", "error: --id-column needs a node table"),
        (f"{EMBED} --gamma -1", "error: --gamma must be"),
        (f"{EMBED} --dimensions 99999", "error: --dimensions must be"),
        (f"{EMBED} --weight-model learned --method ml", "--weight-model learned needs --method gamma"),
        (f"{EMBED} --raw-features --learning-rate 1e30", "Lower --learning-rate"),
        (f"{EMBED} --clusters c.csv --n-clusters 301", "only 300 vertices"),
        (f"{EMBED} --n-clusters 3", "needs --clusters"),
        ("transform edges.csv --nodes nodes.csv -o out.csv", "edges.csv is not a robustge model"),
        ("transform m -o out.csv", "--nodes, --edges or both"),
        ("transform m --nodes nodes.csv --weight w -o out.csv", "error: --weight needs --edges"),
        ("reproduce --plot table.txt", "--plot must end in"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, command, cause):
    Path("link.csv").symlink_to("nodes.csv")
    Path("signed.csv").write_text("source,target,weight\na b,c,1\nc,d,-2\n")
    Path("out.csv").write_text("kept")
    before = contents()
    out, err = run(command, 1)
    assert err.splitlines()[-1].startswith("robustge: error: ")
    assert cause in err.splitlines()[-1]
    assert (out, contents()) == ("", before)


@pytest.mark.parametrize("command", ["", "embed edges.csv", f"{EMBED} --hops far", "demo --vertices 5"])
def test_a_usage_error_is_one_line(run, command):
    assert re.fullmatch(r"robustge: error: .*--help'\.\n", run(command, 2).err)


def test_terminal_codes_in_a_file_are_not_passed_on(run):
    Path("nodes.csv").write_text(Path("nodes.csv").read_text().replace("town", "\x1b[2Jtown"))
    assert r"'\x1b[2Jtown'" in run(EMBED).err


def test_a_users_text_is_not_mistaken_for_an_option(run):
    Path("edges.csv").write_text("source,target,weight\na,b,1\nb,c,x method='ml' {0}\n")
    assert "'x method='ml' {0}' is not a finite number" in run("embed edges.csv -o out.csv", 1).err


def test_demo_beats_its_controls(run):
    out = run("demo --vertices 3000").out
    assert figure("defaults", out) > figure("features alone", out) + 0.2
    assert figure("edge AUC", out) > 0.85
    assert figure("false edges, estimated", out) == pytest.approx(figure("false edges, true", out), abs=10)


def test_reproduce_prints_every_row_and_plots(run):
    pytest.importorskip("matplotlib")
    out = run("reproduce --seeds 2 --plot table.png").out
    for name in *experiment.METHODS.values(), "defaults", "untrained f", "k-means on X":
        assert re.search(rf"^{re.escape(name)}( +-?\d\.\d\d ± \d\.\d\d){{5}}$", out, re.MULTILINE)
    assert re.search(r"paper's eq. \(1\) +0.80 ± 0.03 +0.83 ± 0.03", out)
    assert re.search(r"truncated normal +eq. \(1\) +10 ", out)
    assert Path("table.png").read_bytes().startswith(b"\x89PNG")


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "reproduce" in done.stdout
    assert not re.search("numpy|scipy|polars", done.stderr)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_cleanly():
    before = contents()
    with subprocess.Popen(
        [*COMMAND, *EMBED.split(), "--hidden", "4096,4096", "--max-steps", "100000"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    ) as process:
        next(line for line in process.stderr if line.startswith("Read "))
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("robustge: interrupted\n", 130)
    assert contents() == before


def test_a_closed_pipe_ends_quietly_and_keeps_the_output():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *EMBED.split()], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == 141
    assert done.stderr.splitlines()[-1].startswith("Wrote 300 vectors")
    assert len(vectors("out.csv")) == 300

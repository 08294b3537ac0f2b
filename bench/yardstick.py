"""The real graphs, the scoring protocol and the peers, from a folder that is not part of the project.

The folder is $ROBUSTGE_SHARED, or ../shared. It holds data/graphs/*.npz, protocol.py, peers.py and peers.tsv.
"""

import csv
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse as sp

FOLDER = Path(os.environ.get("ROBUSTGE_SHARED", Path(__file__).parents[2] / "shared"))
if not (FOLDER / "protocol.py").exists():
    sys.exit(f"This benchmark needs the real graphs, and {FOLDER} lacks them. Set ROBUSTGE_SHARED.")
sys.path.append(str(FOLDER))

from protocol import contaminate, load, score  # noqa: E402, F401

_peers = runpy.run_path(str(FOLDER / "peers.py"))
smoothing_control, gnn = _peers["smoothed"], _peers["gnn"]


def best_peer(graph, rate):
    """The best published NMI and the best accuracy, each from whichever peer has it."""
    with (FOLDER / "peers.tsv").open() as file:
        rows = list(csv.reader(file, delimiter="\t"))
    return np.array([row[3:5] for row in rows if row[:2] == [graph, str(rate)]], float).max(axis=0)


def node2vec(W):
    """PecanPy's embedding and its seconds. $PECANPY_PYTHON names a Python that has PecanPy."""
    with tempfile.TemporaryDirectory() as folder:
        sp.save_npz(f"{folder}/in.npz", sp.csr_matrix(W))
        script = Path(__file__).with_name("node2vec.py")
        subprocess.run(
            [os.environ["PECANPY_PYTHON"], script, f"{folder}/in.npz", f"{folder}/out.npz"], check=True
        )
        with np.load(f"{folder}/out.npz") as result:
            return result["embedding"], float(result["seconds"])

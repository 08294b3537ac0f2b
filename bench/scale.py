"""Time and peak memory of a default fit as graphs grow. Usage: scale.py [VERTICES ...] [--false RATE]

Each vertex has 10 edges and 64 features, and X is memory-mapped. Each fit runs in a process of its own.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import scipy.sparse as sp
from tables import row, table

import robustge
from robustge import datasets, evaluation
from robustge._fit import memory


def generate(folder, n, rate):
    X, W, labels = datasets.planted_partition(n, degree=20 / (1 + rate))
    np.save(f"{folder}/X.npy", X)
    np.save(f"{folder}/labels.npy", labels)
    del X
    sp.save_npz(f"{folder}/W.npz", datasets.add_false_edges(W, rate)[0] if rate else W, compressed=False)


def peak_gib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def measure(folder):
    X, W = np.load(f"{folder}/X.npy", mmap_mode="r"), sp.load_npz(f"{folder}/W.npz")
    model = robustge.RobustGE()
    before, started = peak_gib() + X.nbytes / 2**30, time.perf_counter()
    model.fit(X, graph=W)
    seconds, peak = time.perf_counter() - started, peak_gib()
    predicted = memory.needed_bytes(X, W, model._options()) / 2**30
    accuracy = evaluation.probe_accuracy(model.embedding_[:50_000], np.load(f"{folder}/labels.npy")[:50_000])
    return f"{seconds:.1f} s", *(f"{gib:.2f} GiB" for gib in (peak, peak - before, predicted)), accuracy


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vertices", nargs="*", type=float, default=[1e5, 1e6])
    parser.add_argument("--false", type=float, default=0, help="false edges per true edge")
    arguments = parser.parse_args()
    table("vertices", "time", "peak, with mapped X", "beyond the inputs", "by the formula", "probe accuracy")
    for n in map(int, arguments.vertices):
        with tempfile.TemporaryDirectory() as folder:
            in_fresh_process(generate, folder, n, arguments.false)
            row(f"{n:,}", *in_fresh_process(measure, folder))

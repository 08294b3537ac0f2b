"""Objective away from its headline sizes, and its mean over all shuffles. Run: pytest -s on this file."""

import multiprocessing
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from workloads import dense_graph, embeddings, hub_graph, sparse_graph

from robustge import Objective
from robustge._core import kernels

SHAPES = {
    "dense, n = 200": (partial(dense_graph, 200), 32),
    "sparse, n = 200": (partial(sparse_graph, 200), 32),
    "power law with a giant hub": (hub_graph, 32),
    "dense, K = 33": (dense_graph, 33),
    "sparse, K = 33": (sparse_graph, 33),
}


@pytest.mark.parametrize("n_jobs", [None, 1])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(benchmark, shape, n_jobs):
    graph, K = SHAPES[shape]
    W = graph()
    loss, F = Objective(W, n_jobs=n_jobs), embeddings(W.shape[0], K)
    benchmark.group, benchmark.name = shape, "one thread" if n_jobs else "all threads"
    _, dF = benchmark.pedantic(loss, (F, 0), rounds=500 if len(F) < 1000 else 7, warmup_rounds=1)
    assert dF.any()


@pytest.mark.parametrize("K", [32, 64, 128])
def test_mini_batch(benchmark, K):
    count = 8192
    F = kernels.take_rows(embeddings(2 * count, K), np.arange(2 * count))
    i, j = np.random.default_rng(0).integers(len(F), size=(2, count))
    dF, ones = kernels.zeros_like(F), np.ones(count, np.float32)
    benchmark.group, benchmark.name = f"{count} listed pairs", f"K = {K}"
    arguments = kernels.Term("gamma", 1.0, True), F, dF, i, j, ones, ones
    benchmark.pedantic(kernels.pair_pass, arguments, rounds=200, warmup_rounds=1)
    assert dF.any()


def megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def mean_over_shuffles(W, F):
    with_inputs, start = megabytes("VmRSS"), time.perf_counter()
    J, _ = Objective(W)(F, "mean", scaled=True)
    return J, time.perf_counter() - start, megabytes("VmHWM") - with_inputs


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_mean_over_all_shuffles():
    """Once, in a fresh process whose peak memory is this call's, with the check of W included."""
    W = sparse_graph()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        J, seconds, memory = pool.submit(mean_over_shuffles, W, embeddings(W.shape[0], 32)).result()
    print(f"\nshuffle='mean' on {W.shape[0]:,} vertices: {seconds:.1f} s, {memory:.0f} MB beyond the inputs")
    assert np.isfinite(J)

import multiprocessing
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from builds import each_build, embeddings, sparse_weights, weights  # noqa: F401

from robustge import Objective
from robustge._core import kernels, native


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_from_another_thread_stops_a_long_pass(n_jobs):
    """The pass would take minutes, and the timer's thread can run only while the GIL is released."""
    F = embeddings(500_000, 1, np.float32)
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    # A shell starts background jobs with SIGINT ignored.
    handler, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    timer.start()
    try:
        with native.using_threads(n_jobs), pytest.raises(KeyboardInterrupt):
            kernels.tile_pass(kernels.Term("gamma", 1, False), F, np.zeros_like(F), [(1.0, None)])
    finally:
        timer.join()
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - start < 20


def test_python_threads_can_share_an_objective():
    loss, F = Objective(sparse_weights(3000, 20_000)), embeddings(3000, 8)
    with ThreadPoolExecutor(3) as pool:
        gradients = list(pool.map(lambda shuffle: loss(F, shuffle)[1], range(6)))
    for shuffle, dF in enumerate(gradients):
        np.testing.assert_array_equal(dF, loss(F, shuffle)[1])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_after_a_threaded_pass_still_computes():
    loss, F = Objective(weights(500, 0.5), n_jobs=2), embeddings(500, 8)
    J, _ = loss(F, 0)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(loss(F, 0)[0]))
    child.start()
    try:
        assert answers.get(timeout=30) == J
    finally:
        child.kill()
        child.join()


def test_n_jobs_counts_back_from_all_cores_and_is_restored():
    cores = native.thread_count()
    for n_jobs, threads in [(None, cores), (-1, cores), (-2, max(1, cores - 1)), (-999, 1), (3, 3)]:
        with native.using_threads(n_jobs):
            assert native.thread_count() == threads
    assert native.thread_count() == cores


def test_loading_a_build_leaves_subnormals_alone():
    assert np.float32(1e-40) * np.float32(0.5) > 0

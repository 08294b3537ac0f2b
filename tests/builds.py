"""Shared by the tests of the C++ layer: a fixture over its builds, random inputs and a comparison."""

import numpy as np
import pytest
import scipy.sparse as sp

from robustge._core import native

TOLERANCE = {np.float32: 1e-4, np.float64: 1e-10}
each_dtype = pytest.mark.parametrize("dtype", TOLERANCE)
each_index = pytest.mark.parametrize("index", [np.int32, np.int64])


@pytest.fixture(autouse=True, params=native.INSTRUCTION_SETS)
def each_build(request, monkeypatch):
    """Importing this runs a module's tests on every build that the CPU can."""
    monkeypatch.setattr(native, "build", native.load_build(request.param))


def embeddings(n, K, dtype=np.float64, seed=0):
    """Rows whose scores are of order 1."""
    return (np.random.default_rng(seed).normal(size=(n, K)) * K**-0.25).astype(dtype)


def weights(n, density, levels=(0.5, 1.0, 2.0), seed=0):
    """Dense symmetric weights. Vertex 1 is a hub; from n = 5 on, 0, n/2 and n - 1 are isolated."""
    rng = np.random.default_rng(seed)
    linked = rng.random((n, n)) < density
    linked[1] = linked[:, 1] = True
    if n >= 5:
        linked[[0, n // 2, -1]] = linked[:, [0, n // 2, -1]] = False
    upper = np.triu(linked * rng.choice(levels, (n, n)), 1)
    return upper + upper.T


def sparse_weights(n, edges, seed=0):
    i, j = np.random.default_rng(seed).integers(n, size=(2, edges))
    upper = sp.triu(sp.coo_array((np.ones(edges), (np.minimum(i, j), np.maximum(i, j))), (n, n)), 1)
    return (upper + upper.T).tocsr()


def as_csr(A, dtype, index):
    A = sp.csr_array(A, dtype=dtype)
    A.indices, A.indptr = A.indices.astype(index), A.indptr.astype(index)
    return A


def assert_close(actual, expected, tolerance):
    """By norm, so that an entry that happens to cancel does not decide."""
    assert np.shape(actual) == np.shape(expected)
    assert np.linalg.norm(np.subtract(actual, expected, dtype=float)) <= tolerance * np.linalg.norm(expected)

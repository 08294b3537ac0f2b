"""Each kernel's share of the machine's SGEMM peak or memory bandwidth. Run: python bench/roofline.py"""

import time
import timeit

import numpy as np
import torch
from workloads import dense_graph, embeddings, sparse_graph

from robustge._core import kernels, native

K = 32
TERM = kernels.Term("gamma", 1.0, True)


def rate(amount, call):
    """Billions per second, at the best of five calls."""
    time.sleep(0.3)  # The previous contestant's threads stop spinning.
    return amount / min(timeit.repeat(call, number=1, repeat=5)) / 1e9


def aligned_embeddings(n):
    F = kernels.take_rows(embeddings(n, K), np.arange(n))
    return F, kernels.zeros_like(F)


def arithmetic():
    """Only matrix products count as work, so the loss lowers a tile pass's share."""
    A, W = embeddings(2048, 2048), dense_graph()
    n, (F, dF) = len(W), aligned_embeddings(len(W))
    X, layer = embeddings(16384, 128), embeddings(128, 256)
    out = kernels.product(X, layer)
    return {
        "NumPy's SGEMM": rate(2 * len(A) ** 3, lambda: A @ A),
        "tile pass": rate(3 * K * n * (n - 1), lambda: kernels.tile_pass(TERM, F, dF, [(W, None)])),
        "dense product": rate(2 * len(X) * layer.size, lambda: kernels.product(X, layer, out=out)),
    }


def traffic():
    """Bytes that a loop asks for, wherever they lie: rows found in cache can lift a share past 100%."""
    source, target = torch.ones(1 << 26), torch.ones(1 << 26)
    W = sparse_graph()
    F, dF = aligned_embeddings(W.shape[0])
    order = kernels.permutation(len(F), 0)
    entries = W.nnz * F[0].nbytes + W.data.nbytes + W.indices.nbytes
    return {
        "PyTorch's in-place sum": rate(3 * source.nbytes, lambda: target.add_(source)),
        "edge pass": rate(entries + 3 * F.nbytes, lambda: kernels.edge_pass(TERM, F, dF, W)),
        "shuffled edge pass": rate(
            entries + 3 * F.nbytes, lambda: kernels.edge_pass(TERM, F, dF, W, rows=order)
        ),
        "sparse product": rate(entries + F.nbytes, lambda: kernels.product(W, F, out=dF)),
    }


def main():
    print(f"{native.INSTRUCTION_SETS[-1]}, {native.thread_count()} threads, float32, K = {K}")
    for unit, rates in ("GFLOP/s", arithmetic()), ("GB/s", traffic()):
        peak = next(iter(rates.values()))
        for name, value in rates.items():
            print(f"{name:24}{value:7.1f} {unit:8}{value / peak:5.0%}")


if __name__ == "__main__":
    main()

"""How much memory a fit needs, and a refusal if the machine lacks it. docs/performance.md has the formula."""

from itertools import pairwise
from pathlib import Path

import psutil

from robustge._core.arrays import Matrix, Sparse
from robustge._core.options import Options
from robustge._core.pairs import is_dense
from robustge._features.directions import SHARED_DIRECTIONS
from robustge._features.reducers import RANK, structure_width
from robustge._refining.embedder import MAX_COMPONENTS
from robustge._training.loop import ROWS_PER_EDGE, batch_size, layer_widths

CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def check_fit(X: Matrix | None, W: Sparse, options: Options) -> None:
    needed, available = needed_bytes(X, W, options), available_bytes()
    if needed > available:
        raise MemoryError(
            f"A fit of {W.shape[0]:,} vertices and {W.nnz // 2:,} edges with these options needs about "
            f"{needed / 2**30:.1f} GiB beyond its inputs, but {available / 2**30:.1f} GiB is available."
        )


def needed_bytes(X: Matrix | None, W: Sparse, options: Options) -> int:
    """The peak of the fit's three hungriest stages."""
    n, edges = W.shape[0], W.nnz // 2
    rank = structure_width(n) if X is None else min(X.shape[1], RANK)
    widths = layer_widths(X.shape[1] if X is not None and options.raw else rank, options)
    if options.raw:
        rank *= options.trust
        refining = 4 * n * (rank + 4 * widths[-1])
    else:
        width = options.n_components or min(MAX_COMPONENTS, 2 * rank + widths[-1])
        refining = 4 * n * (3 * rank + widths[-1] + max(width, rank + widths[-1]))
    judging = 105 * edges + 4 * n * (rank + 3 * min(rank, SHARED_DIRECTIONS) + 32)
    parameters = sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
    rows = n if (size := batch_size(W, options)) is None else ROWS_PER_EDGE * size
    training = 4 * n * rank + 32 * parameters + 12 * rows * sum(widths[1:]) + 16 * n * n * is_dense(W)
    return int(max(judging * options.trust, 70 * edges + max(refining, training)))


def available_bytes() -> int:
    available = psutil.virtual_memory().available + psutil.swap_memory().free
    usage = psutil.Process().memory_info()
    for path in map(Path, CONTAINER_LIMITS):
        if path.exists() and (limit := path.read_text().strip()).isdigit():
            # Pages of mapped files can be dropped.
            available = min(available, int(limit) - usage.rss + getattr(usage, "shared", 0))
    return int(available)

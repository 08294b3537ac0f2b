"""A fit's progress on disk, so that a killed fit can go on to the same result."""

import os
import time
import zlib
from dataclasses import astuple

import numpy as np

from robustge._core.arrays import Matrix, Sparse
from robustge._core.atomic import FilePath, check_writable
from robustge._core.options import Options
from robustge._judging.ratio import Ratio
from robustge._judging.verdict import Verdict
from robustge._storage import archive
from robustge._training.loop import State

VERSION = 1
MIN_SECONDS = 1.0
WORK_PER_SAVE = 20
"""Saves are spaced so that they take at most about one part in this many of the time."""


class Checkpoint:
    """Holds the seed, the verdict on the edges and the training state. Without a path it saves nothing."""

    def __init__(self, path: FilePath | None, seed: int) -> None:
        self.path, self.seed = path, seed
        self.verdict: Verdict | None = None
        self.state: State | None = None
        self._fingerprint, self._due = 0, 0.0

    def resume(self, X: Matrix | None, W: Sparse, options: Options, fixed_seed: bool) -> None:
        if self.path is None:
            return
        check_writable(self.path)
        self._fingerprint = _fingerprint([X, W], repr((astuple(options), fixed_seed and self.seed)))
        if os.path.exists(self.path):
            fingerprint, *saved = archive.read(self.path, "checkpoint", VERSION, [Verdict, Ratio, State])
            if fingerprint != self._fingerprint:
                raise ValueError(
                    f"The checkpoint {self.path} is of a fit with other data or options. "
                    "Delete it, or give another path."
                )
            self.seed, self.verdict, self.state = saved

    def save(self) -> None:
        if self.path is not None:
            started = time.monotonic()
            content = [self._fingerprint, self.seed, self.verdict, self.state]
            archive.write(self.path, "checkpoint", VERSION, content)
            self._due = started + max(MIN_SECONDS, WORK_PER_SAVE * (time.monotonic() - started))

    def save_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.save()


def _fingerprint(matrices: list[Matrix | None], settings: str) -> int:
    digest = zlib.crc32(settings.encode())
    for matrix in matrices:
        if matrix is None:
            continue
        digest = zlib.crc32(repr(matrix.shape).encode(), digest)
        for part in (
            [matrix] if isinstance(matrix, np.ndarray) else [matrix.indptr, matrix.indices, matrix.data]
        ):
            for block in np.array_split(part, part.size // (1 << 22) + 1):
                digest = zlib.crc32(np.ascontiguousarray(block).data, digest)
    return digest

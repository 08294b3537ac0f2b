"""Which build of the C++ kernels runs, and on how many threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from types import ModuleType

from threadpoolctl import ThreadpoolController

from robustge import checks


def load_build(instruction_set: str) -> ModuleType:
    return import_module(f"robustge._kernels_{instruction_set}")


INSTRUCTION_SETS: list[str] = load_build("baseline").instruction_sets()
"""The builds that this CPU can run, slowest first."""

build = load_build(INSTRUCTION_SETS[-1])

_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)
_importing_process = os.getpid()


def thread_count() -> int:
    """The threads for the next kernel call. A negative n_jobs counts back from all cores."""
    # OpenMP's pool does not survive a fork, and a child that used it would hang.
    if os.getpid() != _importing_process:
        return 1
    n_jobs = _n_jobs.get() or -1
    return n_jobs if n_jobs > 0 else max(1, int(build.available_threads()) + 1 + n_jobs)


def check_n_jobs(n_jobs: int | None) -> None:
    if n_jobs is not None and not (checks.is_integer(n_jobs) and n_jobs != 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0, but it is {n_jobs!r}.")


@contextmanager
def using_threads(n_jobs: int | None) -> Iterator[None]:
    token = _n_jobs.set(n_jobs)
    try:
        yield
    finally:
        _n_jobs.reset(token)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Threaded BLAS would spin against OpenMP's pool, and its bits depend on the thread count."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield

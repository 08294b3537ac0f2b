"""Which build of the C++ kernels runs, and on how many threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from types import ModuleType

from threadpoolctl import ThreadpoolController

from robustge._core import checks


def load_build(instruction_set: str) -> ModuleType:
    return import_module(f"robustge._kernels_{instruction_set}")


INSTRUCTION_SETS: list[str] = load_build("baseline").instruction_sets()
"""The builds that this CPU can run, slowest first."""

build = load_build(INSTRUCTION_SETS[-1])

_threads: ContextVar[int] = ContextVar("threads", default=0)
_is_forked = False


def _note_fork() -> None:
    global _is_forked
    _is_forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def thread_count() -> int:
    """The threads for the next kernel call."""
    # OpenMP's pool does not survive a fork, and a child that used it would hang.
    return 1 if _is_forked else _threads.get() or int(build.available_threads())


def check_n_jobs(n_jobs: int | None) -> None:
    if n_jobs is not None and not (checks.is_integer(n_jobs) and n_jobs != 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0, but it is {n_jobs!r}.")


class using_threads:
    """A context in which kernels take `n_jobs` threads. A negative n_jobs counts back from all cores."""

    def __init__(self, n_jobs: int | None) -> None:
        n_jobs = int(n_jobs or -1)
        self._count = n_jobs if n_jobs > 0 else max(1, build.available_threads() + 1 + n_jobs)

    def __enter__(self) -> None:
        self._token = _threads.set(self._count)

    def __exit__(self, *_: object) -> None:
        _threads.reset(self._token)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Threaded BLAS would spin against OpenMP's pool, and its bits depend on the thread count."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield

"""One line on stderr that says what a fit is doing."""

import sys
from types import TracebackType

from tqdm import tqdm

QUIET_SECONDS = 2.0


class Progress:
    """With `verbose` None it shows only on a terminal or in a notebook, once a fit has run for a while."""

    def __init__(self, verbose: bool | None) -> None:
        self._bar = tqdm(
            total=1,
            disable=None if verbose is None and not _in_notebook() else verbose is not None and not verbose,
            delay=0 if verbose else QUIET_SECONDS,
            leave=False,
            miniters=0,
            bar_format="{desc:<22} {bar:20} {elapsed}",
        )

    def stage(self, name: str, done: int = 0, total: int = 1) -> None:
        if not self._bar.disable:
            self._bar.set_description_str(name, refresh=False)
            self._bar.total = total
            self._bar.update(done - self._bar.n)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._bar.close()


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules

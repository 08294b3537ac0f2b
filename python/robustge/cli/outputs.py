"""Check the output paths before any work is done."""

import os
from argparse import Namespace
from collections.abc import Callable, Hashable

from robustge._core.atomic import check_writable
from robustge.writers import table_format, vector_format

FORMAT_CHECKS: dict[str, Callable[[str], str]] = {
    "output": vector_format,
    "ids": table_format,
    "clusters": table_format,
    "edge_trust": table_format,
}


def check_outputs(args: Namespace, outputs: list[str], inputs: list[str] | None = None) -> None:
    """Refuse an output that can't be written, or would replace another file that `args` names."""
    paths = {name: path for name, path in vars(args).items() if path is not None}
    taken = {_identity(paths[name]): f"the input {paths[name]}" for name in inputs or [] if name in paths}
    for name in filter(paths.__contains__, outputs):
        path, flag = paths[name], "--" + name.replace("_", "-")
        if path in ("", "-") or path.endswith(os.sep):
            raise ValueError(f"{flag} needs the name of a file, but it is {path!r}.")
        if (identity := _identity(path)) in taken:
            raise ValueError(f"{flag} {path} would overwrite {taken[identity]}.")
        taken[identity] = f"the file of {flag}"
        try:
            check_writable(path)
            FORMAT_CHECKS.get(name, str)(path)
        except (OSError, ValueError) as error:
            raise ValueError(f"{flag}: {error}.") from error


def _identity(path: str) -> Hashable:
    """The same for every name of one file."""
    if not os.path.exists(path):
        return os.path.realpath(path)
    status = os.stat(path)
    return status.st_dev, status.st_ino

"""Write a file completely or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """Yield a temporary sibling of `path`; on success, flush it to disk and rename it to `path`.

    The temporary name keeps the suffix, since NumPy and Matplotlib act on it. A symbolic link is
    written through, and a replaced file keeps its permissions.
    """
    target = check_writable(path)
    temporary = target.with_name(f".robustge-{secrets.token_hex(8)}{Path(path).suffix}")
    try:
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: FilePath) -> Path:
    """Return the real path that `atomic_path` would replace, or raise an OSError that says why it can't."""
    target = Path(os.path.realpath(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(f"cannot write {path}: it is a folder or a device, not a file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {path}: permission denied")
    return target

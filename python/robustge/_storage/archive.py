"""Versioned files of plain data: an npz whose `header` is JSON that names the other arrays.

Nothing is pickled, and reading builds only the classes that the caller lists.
"""

import json
import math
import zipfile
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from robustge._core.arrays import Array
from robustge._core.atomic import FilePath, atomic_path


def write(path: FilePath, kind: str, version: int, content: Any) -> None:
    arrays: dict[str, Any] = {}
    header = {"kind": f"robustge {kind}", "version": version, "content": _encoded(content, arrays)}
    arrays["header"] = np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays)


def read(path: FilePath, kind: str, version: int, classes: Iterable[type]) -> Any:
    with open(path, "rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file)
            header = json.loads(arrays["header"].tobytes())
            if header["kind"] != f"robustge {kind}":
                raise ValueError(f"it is a {header['kind']}")
            if header["version"] <= version:
                return _decoded(header["content"], arrays, {cls.__name__: cls for cls in classes})
        except (
            zipfile.BadZipFile,
            KeyError,
            ValueError,
            TypeError,
            EOFError,
            OSError,
            RuntimeError,
        ) as error:
            raise ValueError(
                f"{path} is not a robustge {kind}, or is cut short or damaged ({error})."
            ) from None
    raise ValueError(
        f"{path} has format {header['version']}, and this version reads up to {version}. Upgrade robustge."
    )


def _encoded(value: Any, arrays: dict[str, Array]) -> Any:
    """JSON's own values stand for themselves, and anything else is an object with a `type`."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"type": "float", "value": repr(value)}
    if isinstance(value, list):
        return [item if type(item) is str else _encoded(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"type": "tuple", "value": _encoded(list(value), arrays)}
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OT":
            return {"type": "objects", "value": _encoded(value.tolist(), arrays)}
        arrays[name := f"array_{len(arrays)}"] = value
        return {"type": "array", "value": name}
    if isinstance(value, sp.csr_array):
        return {
            "type": "csr",
            "value": _encoded([value.data, value.indices, value.indptr, value.shape], arrays),
        }
    if is_dataclass(value) or isinstance(value, dict):
        items = value if isinstance(value, dict) else {f.name: getattr(value, f.name) for f in fields(value)}
        return {
            "type": type(value).__name__,
            "value": {key: _encoded(item, arrays) for key, item in items.items()},
        }
    return str(value)  # An id such as a date or a UUID.


def _decoded(value: Any, arrays: Any, classes: dict[str, type]) -> Any:
    if isinstance(value, list):
        return [item if type(item) is str else _decoded(item, arrays, classes) for item in value]
    if not isinstance(value, dict):
        return value
    kind, inner = value["type"], value["value"]
    if isinstance(inner, dict):
        return (classes | {"dict": dict})[kind](
            **{key: _decoded(item, arrays, classes) for key, item in inner.items()}
        )
    inner = _decoded(inner, arrays, classes)
    if kind == "csr":
        return sp.csr_array(tuple(inner[:3]), shape=inner[3])
    if kind == "objects":
        return np.fromiter(inner, object, len(inner))
    return arrays[inner] if kind == "array" else {"float": float, "tuple": tuple}[kind](inner)

"""A file's bytes and format, and the limits on its size."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAX_BYTES = 8 * 2**30
MAX_VERTICES = 10**8

_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FORMATS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "spreadsheet"),
    **dict.fromkeys([".parquet", ".pq"], "Parquet"),
    ".npy": "npy",
    ".npz": "npz",
    ".graphml": "GraphML",
    ".gexf": "GEXF",
    ".gml": "GML",
}
_OPENINGS = {
    "Matrix Market": rb"%%MatrixMarket",
    "Pajek": rb"(\s*%.*\n)*\s*\*(network|vertices)\s",
    "GraphML": rb"\s*(<[?!][^>]*>\s*)*<graphml",
    "GEXF": rb"\s*(<[?!][^>]*>\s*)*<gexf",
    "GML": rb"(\s*(#|creator|version).*\n)*\s*graph\s*\[",
    "Parquet": rb"PAR1\x15",
    "a zip archive": rb"PK\x03\x04",
    "gzip data without the extension .gz": rb"\x1f\x8b",
    "JSON": rb"\s*(\[\s*)?\{\s*\"|\s*\[\s*\[",
    "HTML or XML": rb"\s*<(\?xml|!doctype|html)",
}
_READABLE = {*_FORMATS.values(), "Matrix Market", "Pajek", "text"}


class File:
    """A local file or pipe, read once. Its format comes from a telling extension or from its opening."""

    def __init__(self, path: Path) -> None:
        self.path = path
        decompress = _DECOMPRESSORS.get(path.suffix.lower())
        suffix = Path(path.stem if decompress else path.name).suffix.lower()
        self.format = _FORMATS.get(suffix, "")
        self.is_mapped = self.format == "npy" and not decompress
        self.data = b"" if self.is_mapped else self._contents(decompress).removeprefix(codecs.BOM_UTF8)
        opening = self.data[: 2**16]
        found = (name for name, pattern in _OPENINGS.items() if re.match(pattern, opening, re.IGNORECASE))
        self.format = self.format or next(found, "text")
        if self.format not in _READABLE:
            raise ValueError(
                f"{path} is {self.format}. The readable formats are delimited text, Parquet, xlsx, "
                "Matrix Market, npy, npz, GraphML, GML, GEXF and Pajek, also as .gz, .bz2 or .xz."
            )

    def _contents(self, decompress: Callable[[Path], Any] | None) -> bytes:
        self.check_size(self.path.stat().st_size)
        if not decompress:
            return self.path.read_bytes()
        blocks: list[bytes] = []
        with self.parsing(EOFError, OSError, zlib.error, lzma.LZMAError), decompress(self.path) as stream:
            while block := stream.read(2**24):
                blocks.append(block)
                self.check_size(len(blocks) * 2**24)
        return b"".join(blocks)

    def check_size(self, size: int, limit: int = MAX_BYTES) -> None:
        if size > limit:
            raise ValueError(f"{self.path} holds more than {limit / 2**30:g} GiB, the limit for its format.")

    def check_vertices(self, n: int) -> None:
        if n > MAX_VERTICES:
            raise ValueError(f"{self.path} declares {n:,} vertices, but the limit is {MAX_VERTICES:,}.")

    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            line = len((self.data[: error.start] + b".").splitlines())
            raise ValueError(
                f"{self.path}, line {line}: this is not UTF-8. Save the file as UTF-8."
            ) from None

    @contextmanager
    def parsing(self, *errors: type[Exception]) -> Iterator[None]:
        """Name the file in a library's errors."""
        try:
            yield
        except errors as error:
            cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
            what = self.format or self.path.suffix
            raise ValueError(f"{self.path} can't be read as {what}: {cause}.") from error

"""A file's bytes and format, and the limits on its size."""

import bz2
import codecs
import gzip
import lzma
import mmap
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Buffer = bytes | mmap.mmap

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
    """A local file or pipe, read or mapped once. Its format comes from its extension or opening."""

    def __init__(self, path: Path) -> None:
        self.path = path
        decompress = _DECOMPRESSORS.get(path.suffix.lower())
        suffix = Path(path.stem if decompress else path.name).suffix.lower()
        self.format = _FORMATS.get(suffix, "")
        self.buffer = self._contents(decompress)
        if self.buffer[:3] == codecs.BOM_UTF8:
            self.buffer = self.buffer[3:]
        opening = self.buffer[: 2**16]
        found = (name for name, pattern in _OPENINGS.items() if re.match(pattern, opening, re.IGNORECASE))
        self.format = self.format or next(found, "text")
        if self.format not in _READABLE:
            raise ValueError(
                f"{path} is {self.format}. The readable formats are delimited text, Parquet, xlsx, "
                "Matrix Market, npy, npz, GraphML, GML, GEXF and Pajek, also as .gz, .bz2 or .xz."
            )

    @property
    def is_mapped(self) -> bool:
        """Whether the buffer is the file on disk, which a library may then open itself."""
        return isinstance(self.buffer, mmap.mmap)

    def _contents(self, decompress: Callable[[Path], Any] | None) -> Buffer:
        self.check_size(size := self.path.stat().st_size)
        if not decompress:
            with self.path.open("rb") as plain:
                return mmap.mmap(plain.fileno(), 0, access=mmap.ACCESS_READ) if size > 2**20 else plain.read()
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
            return str(self.buffer, "utf-8")
        except UnicodeDecodeError as error:
            line = len((self.buffer[: error.start] + b".").splitlines())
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


def with_plain_line_ends(data: Buffer) -> Buffer:
    """Polars and SciPy take LF and CRLF, but not a bare CR."""
    has_bare_cr = data.find(b"\r") >= 0 and re.search(rb"\r[^\n]", data)
    return re.sub(rb"\r+\n|\r", b"\n", data) if has_bare_cr else data

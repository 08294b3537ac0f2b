"""The cells of delimited text, whatever its separator, line ends and comments."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import polars as pl

from robustge._core.messages import counted
from robustge._inputs.column_roles import is_heading, is_id, named_ends
from robustge.readers.files import Buffer, File, with_plain_line_ends
from robustge.readers.headers import MAX_TITLE_ROWS
from robustge.readers.table import Table, trimmed

_SAMPLE_BYTES, _SAMPLE_LINES = 2**18, 200
_BLOCK_BYTES = 2**18
# "#python" may be an id and "#" a column's name. Among the data, "%20" may be an id too.
_COMMENT = r"[ \t]*(?:```|[#%](?:[ #%=*-]|\r?$))"
_NO_CELLS = re.compile(rf'{_COMMENT}|%(?![,;|])|\s*$|"?sep=."?$')
_NUMBERS_APART = re.compile(r"\d+ +\d+\t")
_DECIMAL_COMMA = re.compile(r"([^\s,]+\s+){2,}-?\d+,\d+(\s+[-\d,]+)*")


def delimited_cells(file: File) -> tuple[Table, list[str]]:
    """Every cell as text, with no header taken; and the comments above the table."""
    data = with_plain_line_ends(file.buffer)
    comments, lines = _sample(file, data)
    if re.fullmatch(r"[^{]+\s\{('.*)?\}", lines[0]):
        data = _without_edge_dicts(data)
        comments, lines = _sample(file, data)
    with file.parsing(csv.Error):
        separator = _separator(lines)
        rows = _split(lines, separator)
    data, n_emptied = _with_comments_emptied(data, len(comments))
    frame = _parse(file, _regular(data, separator, lines), separator, len(comments), max(map(len, rows)))
    # The last comment is often the header: "# FromNodeId ToNodeId".
    names = [name.strip() for name in _split(["".join(comments[-1:]).lstrip("#% \t")], separator)[0]]
    has_names = len(names) == len(rows[0]) and is_heading(names[0]) and (named_ends(names) or is_id(names[0]))
    if is_header := bool(has_names) and not all(map(is_heading, rows[0][:2])):
        frame = pl.concat(
            [pl.DataFrame(dict(zip(frame.columns, names, strict=False))), frame], how="diagonal"
        )
    table = Table.of(frame, file.path, "line", first=len(comments) + (not is_header))
    notes = [f"Skipped {counted(n_emptied, 'comment')} among the rows."] * bool(n_emptied)
    return replace(table, separator=separator, notes=tuple(notes)), comments


def _sample(file: File, data: Buffer) -> tuple[list[str], list[str]]:
    """The comments and blank lines that open the file, and the first of its other lines."""
    end = data.find(b"\n", _SAMPLE_BYTES)
    if b"\0" in (sample := data[: end if end > 0 else None]):
        raise ValueError(f"{file.path} is not UTF-8 text: it holds NUL bytes. Save the file as UTF-8.")
    lines = sample.decode(errors="replace").replace("\r", "").split("\n")
    kept = list(islice((k for k, line in enumerate(lines) if not _NO_CELLS.match(line)), _SAMPLE_LINES))
    if not kept:
        raise ValueError(f"{file.path} is empty.")
    return lines[: kept[0]], [lines[k] for k in kept]


def _with_comments_emptied(data: Buffer, start: int) -> tuple[Buffer, int]:
    """Lines keep their numbers. Only the comments below line `start` are counted."""
    offset = 0
    for _ in range(start):
        offset = data.find(b"\n", offset) + 1
    comment = re.compile(rf"(?m)\n{_COMMENT}.*".encode())
    if not (_holds_any(data, b"#%`") and comment.search(data, offset)):
        return data, 0
    body, count = comment.subn(b"\n", data[offset:])
    return data[:offset] + body, count


def _without_edge_dicts(data: Buffer) -> bytes:
    """NetworkX's write_edgelist ends each line with the edge's attributes: {'weight': 3}."""
    data = re.sub(rb"\{.*'weight': (?:np\.\w+\()?([^,})]+).*\}", rb"\1", data)
    return re.sub(rb"\{.*\}", b"1", data)


def _holds_any(data: Buffer, characters: bytes) -> bool:
    """By blocks, which stay in cache from one character to the next."""
    starts = range(0, len(data), _BLOCK_BYTES)
    return any(
        data.find(bytes([c]), start, start + _BLOCK_BYTES) >= 0 for start in starts for c in characters
    )


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # A long cell would pass csv's limit on a field's size.
    return list(csv.reader((line[:100_000] for line in lines), delimiter=separator, skipinitialspace=True))


def _separator(lines: list[str]) -> str:
    """The separator that finds a header, or else gives the most rows one width. Spaces come last."""
    below_titles = min(len(lines) // 2, MAX_TITLE_ROWS)
    scores = {}
    for separator in "\t;|,":
        rows = _split(lines, separator)
        widths = Counter(len(row) for row in rows[below_titles:] if any(row))
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        has_header = any(sum(map(is_heading, row)) >= 2 for row in rows[:MAX_TITLE_ROWS])
        if has_header or (width > 1 and not _is_spaced(lines, below_titles, separator)):
            # On a tie, a tab is never part of a name, and a comma before a space usually is.
            is_prose = separator == "," and ", " in lines[-1]
            scores[separator] = (has_header, count * (width > 1), separator == "\t", width * (not is_prose))
    is_one_column = len(lines[0].split()) == 1 and is_heading(lines[0]) and is_id(lines[0])
    return max(scores, key=scores.__getitem__, default="\t" if is_one_column else " ")


def _is_spaced(lines: list[str], start: int, rival: str) -> bool:
    """Whether spaces separate the fields, and the rival is only a decimal comma or a tab among spaces."""
    body = [line.replace('"', "").strip() for line in lines[start:]]
    if rival == ",":
        return all(_DECIMAL_COMMA.fullmatch(line) for line in body if "," in line)
    if rival != "\t":
        return False
    is_uneven = len({line.strip().count("\t") for line in lines}) > 1
    if is_uneven and len({len(line.split()) for line in lines}) == 1 and all(s[-1:].isdigit() for s in body):
        return True
    return all(_NUMBERS_APART.match(line) or "\t" not in line for line in body)


def _regular(data: Buffer, separator: str, sample: list[str]) -> Buffer:
    """The same lines, without the padding that Polars would read as cells."""
    if separator == " ":
        data = bytes(data).replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r").strip(b" ")
    if any(f'{separator} "' in line for line in sample):
        return re.sub(f'({re.escape(separator)}) +"(?=[^"])'.encode(), rb'\1"', data)
    return data


def _parse(file: File, data: Buffer, separator: str, start: int, width: int) -> pl.DataFrame:
    source = file.path.absolute() if file.is_mapped and data is file.buffer else bytes(data)
    try:
        frame = pl.read_csv(
            source, has_header=False, separator=separator, skip_lines=start, infer_schema=False, glob=False
        )
    except (pl.exceptions.PolarsError, OSError):
        frame = _parse_ragged(file, bytes(data), separator, start, width)
    frame.columns = [str(k + 1) for k in range(frame.width)]
    return trimmed(frame) if _holds_any(data, b' \t"'.replace(separator.encode(), b"")) else frame


def _parse_ragged(file: File, data: bytes, separator: str, start: int, width: int) -> pl.DataFrame:
    """For what Polars refuses without naming the line: rows wider than the first, and stray quotes."""
    body = data.split(b"\n", start)[-1]
    try:
        return pl.read_csv(
            separator.join("x" * width).encode() + b"\n" + body, separator=separator, infer_schema=False
        )
    except pl.exceptions.PolarsError:
        file.text()
    reader = csv.reader(io.StringIO(body.decode()), delimiter=separator, strict=True)
    rows, line = [], start + 1
    try:
        for row in reader:
            if any(row[width:]):
                raise ValueError(f"{file.path}, line {line}: there are {len(row)} fields, but {width} above.")
            rows.append([cell or None for cell in row[:width]] + [None] * (width - len(row)))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{file.path}, line {line}: a quote is unclosed or misplaced ({error}).") from None
    return pl.DataFrame(rows, schema={str(k): pl.String for k in range(width)}, orient="row")

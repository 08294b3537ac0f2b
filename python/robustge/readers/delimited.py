"""The cells of delimited text, whatever its separator, line ends and comments."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import polars as pl

from robustge.columns import is_heading, is_id, named_ends
from robustge.readers.files import File
from robustge.readers.table import Table

_SAMPLE_BYTES, _SAMPLE_LINES = 2**18, 200
# "#python" is an id, and "# python" a comment.
_COMMENT = r"[ \t]*(?:%|#(?!\w)|```)"
_NUMBERS_APART = re.compile(r"[-+\d.eE]+ +[-+\d.eE]+")
_DECIMAL_COMMA = re.compile(r"(\S+\s+){2,}-?\d+,\d+(\s+[-\d,]+)*")


def delimited_cells(file: File) -> tuple[Table, list[str]]:
    """Every cell as text, with no header taken; and the comments above the table."""
    data = _with_plain_line_ends(file.data)
    end = data.find(b"\n", _SAMPLE_BYTES)
    if b"\0" in (sample := data[: end if end > 0 else None]):
        raise ValueError(f"{file.path} is not UTF-8 text: it holds NUL bytes. Save the file as UTF-8.")
    lines = sample.decode(errors="replace").replace("\r", "").split("\n")
    preamble = re.compile(rf"{_COMMENT}|\s*$|\"?sep=.\"?$")
    start = next((k for k, line in enumerate(lines) if not preamble.match(line)), None)
    if start is None:
        raise ValueError(f"{file.path} is empty.")
    comments, lines = lines[:start], lines[start : start + _SAMPLE_LINES]
    if any(re.fullmatch(r"[^{]+\s\{('.*)?\}", line) for line in lines[:1]):
        data, lines = _without_edge_dicts(data), [_without_edge_dicts(s.encode()).decode() for s in lines]
    separator = _separator([line for line in lines if not preamble.match(line)])
    data = _regular(data, separator, lines)
    rows = _split([line for line in lines if not preamble.match(line)], separator)
    # The last comment is often the header: "# FromNodeId ToNodeId".
    last_comment = "".join(comments[-1:]).lstrip("#% \t")
    names = [name.strip() for row in _split([last_comment], separator) for name in row]
    if len(names) == len(rows[0]) and (named_ends(names) or is_id(names[0])) and is_heading(names[0]):
        header = None if any(map(is_heading, rows[0])) else names
    else:
        header = None
    frame = _parse(file, data, separator, start, [len(row) for row in rows])
    if header:
        frame = pl.concat(
            [pl.DataFrame(dict(zip(frame.columns, header, strict=False))), frame], how="diagonal"
        )
    table = Table.of(frame, file.path, "line", first=start + (not header))
    return replace(table, separator=separator), comments


def _with_plain_line_ends(data: bytes) -> bytes:
    """Polars takes LF and CRLF, but not a bare CR."""
    return re.sub(rb"\r+\n?", b"\n", data) if b"\r" in data and re.search(rb"\r[^\n]", data) else data


def _without_edge_dicts(data: bytes) -> bytes:
    """NetworkX's write_edgelist ends each line with the edge's attributes: {'weight': 3}."""
    data = re.sub(rb"\{.*'weight': (?:np\.\w+\()?([^,})]+).*\}", rb"\1", data)
    return re.sub(rb"\{.*\}", b"1", data)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # A long cell would pass csv's limit on a field's size.
    return list(csv.reader((line[:100_000] for line in lines), delimiter=separator, skipinitialspace=True))


def _separator(lines: list[str]) -> str:
    """The separator that finds a header, or else gives the most rows one width. Spaces come last."""
    scores = {}
    for separator in "\t;|,":
        rows = _split(lines, separator)
        width, count = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])
        has_header = any(len(row) >= 2 and sum(map(is_heading, row)) >= 2 for row in rows[:30])
        typical = [row for row in rows if len(row) == width]
        if has_header or (width > 1 and not all(_NUMBERS_APART.fullmatch(row[0]) for row in typical)):
            # On a tie, tabs are never part of a name, and a comma before a space usually is.
            is_prose = separator == "," and ", " in lines[-1]
            scores[separator] = (has_header, count * (width > 1), separator == "\t", width * (not is_prose))
    best = max(scores, key=scores.__getitem__, default=" ")
    spaced = [line for line in lines if line.count(",") and not _DECIMAL_COMMA.fullmatch(line.strip())]
    if best == "," and not scores[","][0] and not spaced:
        return " "
    is_one_column = best == " " and len(lines[0].split()) == 1 and is_heading(lines[0])
    return "\t" if is_one_column and is_id(lines[0]) else best


def _regular(data: bytes, separator: str, sample: list[str]) -> bytes:
    """The same lines, with comments emptied and without the padding that Polars would read as cells."""
    if b"#" in data or b"%" in data or b"`" in data:
        data = re.sub(rf"\n{_COMMENT}.*".encode(), b"\n", data)
    if separator == " ":
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").replace(b" \r", b"\r").strip(b" ")
    if any(f'{separator} "' in line for line in sample):
        return re.sub(f'({re.escape(separator)}) +"(?=[^"])'.encode(), rb'\1"', data)
    return data


def _parse(file: File, data: bytes, separator: str, start: int, widths: list[int]) -> pl.DataFrame:
    try:
        frame = pl.read_csv(data, has_header=False, separator=separator, skip_lines=start, infer_schema=False)
    except pl.exceptions.PolarsError:
        frame = _parse_ragged(file, data, separator, start, max(widths))
    frame.columns = [str(k + 1) for k in range(frame.width)]
    is_padded = separator != " " and (b" " in data or b'"' in data)
    return frame.select(pl.all().str.strip_chars().replace("", None)) if is_padded else frame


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

"""Splitting CSV and its relatives into cells.

pyarrow splits a regular file. The csv module splits one with odd rows or quotes, and finds the
line numbers for messages.
"""

import codecs
import collections
import csv
import functools
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pycaretfolds.core.errors import InputError
from pycaretfolds.files import layout
from pycaretfolds.files.layout import SAMPLED_ROWS, Grid, Record
from pycaretfolds.files.options import Options

# A tie goes to the earlier: beside semicolons, commas are decimal marks.
_SEPARATORS = "\t;,|"
_BLOCK_BYTES = 2**23
_BATCH_ROWS = 20_000
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|$)")


@dataclass(frozen=True)
class _Text:
    """UTF-8 text from byte `offset` on, which has `lines_above` lines before it."""

    data: bytes
    offset: int = 0
    lines_above: int = 0

    def after(self, count: int) -> "_Text":
        offset = self.offset
        for line in islice(_LINE.finditer(self.data, offset), count):
            offset = line.end()
        return _Text(self.data, offset, self.lines_above + count)

    def records(self, sep: str, checked: bool = True) -> Iterator[tuple[int, Record]]:
        """Yield each record with the number of its first line."""
        stream = io.BytesIO(self.data)
        stream.seek(self.offset)
        lines: list[str] = []

        def noting() -> Iterator[str]:
            for line in io.TextIOWrapper(stream, "utf-8", newline=None):
                lines.append(line)
                yield line

        number = self.lines_above + 1
        try:
            for record in csv.reader(noting(), delimiter=sep, skipinitialspace=True):
                if checked and (len(lines) > 1 or "\n" in "".join(record[-1:])):
                    next(csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True))
                yield number, record
                number += len(lines)
                lines.clear()
        except csv.Error as error:
            if checked:
                raise InputError(
                    f"A quote on line {number} is not closed where its cell ends, or a cell there "
                    f"is longer than {csv.field_size_limit():,} characters. Correct that line."
                ) from error


def split_text(data: bytes, extension: str, options: Options) -> tuple[Grid, str]:
    """Return the table's cells, and the separator between them."""
    text = _Text(_as_utf8(data, options.encoding)).after(options.skip or 0)
    if hint := re.compile(rb'"?sep=([ -~\t])"?[\r\n]').match(text.data, text.offset):  # Excel's
        text, options = text.after(1), replace(options, sep=options.sep or hint[1].decode())
    sep = options.sep or _separator(text, extension, options)
    text = _with_doubled_quotes(text, sep)
    sample = list(islice(text.records(sep), SAMPLED_ROWS))
    records = [record for _, record in sample]
    start = layout.first_row(records, options, lambda at: f"line {sample[at][0]}")
    header, below = records[start], sample[start + options.header :]
    body = text.after(below[0][0] - 1 - text.lines_above) if below else _Text(b"")
    widths = {len(record) for _, record in below[: options.nrows] if not layout.is_blank(record)}
    # write.table leaves out the name over the row names.
    width = len(header) + (widths == {len(header) + 1})
    columns = _split_quickly(body, sep, width) or _split_carefully(body, sep, width, options.nrows)

    def place(row: int) -> str:
        lines = (line for line, record in body.records(sep) if not layout.is_blank(record))
        return f"line {next(islice(lines, row, None))}"

    return Grid(header, [cells[: options.nrows] for cells in columns], place), sep


def _as_utf8(data: bytes, encoding: str) -> bytes:
    if not (codecs.lookup(encoding).name.startswith("utf-8") and data.isascii()):
        try:
            data = data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        except UnicodeError as error:
            raise InputError(
                f"It is not {encoding.removesuffix('-sig')} text (byte "
                f"{getattr(error, 'start', 0)} does not fit). Set `encoding` to the one it was "
                "saved in: Excel on Windows uses cp1252 or utf-16. If it is a workbook, R data or "
                "Parquet, give it that extension."
            ) from error
    if (nul := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, nul) + 1
        raise InputError(
            f"It has a NUL byte on line {line}, so it is binary, damaged, or text that needs "
            "`encoding` set, for example to utf-16-le."
        )
    return data


def _separator(text: _Text, extension: str, options: Options) -> str:
    """Choose the separator that cuts the most rows into the same number of cells."""

    head = _Text(text.data[text.offset : text.after(SAMPLED_ROWS).offset])

    @functools.cache
    def sample(sep: str) -> list[Record]:
        found = _with_doubled_quotes(head, sep).records(sep, checked=False)
        return [record for _, record in found if not layout.is_blank(record)]

    def agreement(sep: str) -> float:
        widths = list(map(len, sample(sep)))
        count = max(collections.Counter(w for w in widths if w > 1).values(), default=0)
        return count / len(widths) if count else 0

    best = max(_SEPARATORS, key=agreement)
    rows = sample(best)
    if extension not in (".csv", ".tsv") and agreement(" ") > max(agreement(best), 0.5):
        return " "
    if rows and len(rows[0]) == 1 and best == ",":
        cells = [",".join(row) for row in rows[1:]]
        if all(re.fullmatch(r"-?\d+(,\d+)?(e[-+]\d+)?|NA", cell) for cell in cells):
            if options.decimal is None and (cell := next((c for c in cells if "," in c), None)):
                raise InputError(
                    f"Its header has one name, so {cell!r} may be one number or two cells. "
                    'Set `decimal` to "," for one, or `sep` to "," for two.'
                )
            return ";" if options.decimal == "," else ","
    return best if agreement(best) else ","


def _with_doubled_quotes(text: _Text, sep: str) -> _Text:
    """Respell the \\" of write.table, where it cannot be a backslash that ends a cell."""
    ends = re.escape(sep.encode()) + rb"\r\n"
    if b"\\" in text.data and re.search(rb'\\"(?:[^"%s]|"[%s])' % (ends, ends), text.data):
        return replace(text, data=text.data.replace(b'\\"', b'""'))
    return text


def _split_quickly(body: _Text, sep: str, width: int) -> list[pa.ChunkedArray] | None:
    """Split with pyarrow, unless it fails or might have misread a quote."""
    if sep == " ":
        return None
    names = list(map(str, range(width)))
    quoted = b'"' in body.data
    try:
        columns = pyarrow.csv.read_csv(
            pa.py_buffer(body.data)[body.offset :],
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=sep, newlines_in_values=quoted),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        ).columns
    except pa.ArrowInvalid:
        return None
    if quoted and any(_has_odd_quotes(chunk) for cells in columns for chunk in cells.chunks):
        return None
    return layout.without_blank_rows(columns)


def _has_odd_quotes(cells: pa.StringArray) -> bool:
    """Look for a quote after padding, or a line break, which an unclosed quote would swallow."""
    data = cells.buffers()[2].to_pybytes()
    if b"\n" in data or b"\r" in data:
        return True
    return b'"' in data and bool(pc.any(pc.match_substring_regex(cells, '^ +"')).as_py())


def _split_carefully(body: _Text, sep: str, width: int, nrows: int | None) -> list[pa.ChunkedArray]:
    def rows() -> Iterator[Record]:
        for line, record in body.records(sep):
            if layout.is_blank(record):
                continue
            if len(record) < width or not layout.is_blank(record[width:]):
                raise InputError(
                    f"The table has {width} columns, but line {line} has {len(record)}: "
                    f"{sep.join(record)[:60]!r}. Correct that line, quoting any cell that holds "
                    f"{sep!r}. If it is no part of the table, set `skip` or `nrows`; if the "
                    "separator is another, set `sep`."
                )
            yield record[:width]

    wanted, batches = islice(rows(), nrows), []
    while batch := layout.as_columns(islice(wanted, _BATCH_ROWS)):
        batches.append(batch)
    return [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]

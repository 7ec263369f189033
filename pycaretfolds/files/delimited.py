"""Finding the separator and the table in CSV and its relatives, for `read_table`."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from pycaretfolds.core.errors import InputError
from pycaretfolds.files import layout
from pycaretfolds.files.layout import SAMPLED_ROWS, Grid
from pycaretfolds.files.options import Options
from pycaretfolds.files.splitting import DecodedText, Record, as_columns, as_text, split_regular

# A tie goes to the earlier: beside semicolons, commas are decimal marks.
_SEPARATORS = "\t;,|"


def split_text(data: bytes, extension: str, options: Options) -> tuple[Grid, str]:
    """Return the table's cells, and the separator between them."""
    text = as_text(data, options.encoding, "encoding").from_line((options.skip or 0) + 1)
    if hint := re.compile(rb'"?sep=([ -~\t])"?\n').match(text.data, text.offset):  # Excel's
        text = text.from_line(text.line + 1)
    sep = options.sep or (hint[1].decode() if hint else _separator(text, extension, options))
    text = _respelt(text, sep)
    sample = list(islice(_records(text, sep), SAMPLED_ROWS))
    start = layout.first_row(
        [row for _, row in sample], options, lambda at: f"line {sample[at][0]}"
    )
    header, below = sample[start][1], sample[start + options.header :]
    body = text.from_line(below[0][0]) if below else DecodedText(b"")
    widths = {len(row) for _, row in below[: options.nrows] if not layout.is_blank(row)}
    named = max(at for at, cell in enumerate(header, 1) if cell.strip())
    # write.table has no name over the row names, and a header may end in a needless separator.
    fitting = [width for width in widths if named <= width <= len(header) + (len(widths) == 1)]
    width = min(fitting, default=len(header))
    is_aligned = sep == " " and any(run in body.data for run in (b"  ", b"\n ", b" \n"))
    regular = None if is_aligned else split_regular(body, sep, width)
    columns = (
        layout.without_blank_rows(regular)
        if regular
        else as_columns(islice(_fitted_rows(body, sep, width), options.nrows), width)
    )

    def place(row: int) -> str:
        lines = (line for line, record in _records(body, sep) if not layout.is_blank(record))
        return f"line {next(islice(lines, row, None))}"

    return Grid(header[:width], [cells[: options.nrows] for cells in columns], place), sep


def _records(text: DecodedText, sep: str) -> Iterator[tuple[int, Record]]:
    """Yield each record with the number of its first line."""
    lines, number = list[str](), text.line

    def noting() -> Iterator[str]:
        for line in text.lines():
            lines.append(line)
            yield line

    try:
        for record in csv.reader(noting(), delimiter=sep, skipinitialspace=True):
            if len(lines) > 1 or "\n" in "".join(record[-1:]):
                next(csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True))
            yield number, record
            number += len(lines)
            lines.clear()
    except csv.Error as error:
        raise InputError(
            f"A quote on line {number} is not closed where its cell ends, or a cell there is "
            f"longer than {csv.field_size_limit():,} characters. Correct that line."
        ) from error


def _fitted_rows(body: DecodedText, sep: str, width: int) -> Iterator[Record]:
    for line, record in _records(body, sep):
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


def _separator(text: DecodedText, extension: str, options: Options) -> str:
    """Choose the separator that cuts the most rows into the same number of cells."""
    head = "".join(islice(text.lines(), SAMPLED_ROWS))
    unquoted = re.sub(r'(?<![^\s;,|])"(?:\\"|""|[^"])*"', "q", head)

    def agreement(sep: str | None) -> float:
        rows = (line.split(sep) for line in unquoted.split("\n"))
        widths = [len(row) for row in rows if not layout.is_blank(row)]
        return max(map(widths.count, set(widths) - {1}), default=0) / max(len(widths), 1)

    best = max(_SEPARATORS, key=agreement)
    # Where spaces align the columns, a tab is only more space.
    is_aligned = best == "\t" and re.search(r"\S {2,}\S", unquoted)
    rival = min(agreement(best), 0.9 if is_aligned else 1)
    if extension not in (".csv", ".tsv") and agreement(None) > max(rival, 0.5):
        return " "
    one_column = r"(?i)\s*[^,\n]*[^,\s](\n+(-?\d+(,\d+)?(e[-+]\d+)?|NA))+\s*"
    if "," in unquoted and re.fullmatch(one_column, unquoted):
        if options.decimal is None:
            raise InputError(
                "Its header has one name, so a row with a comma may be one number or two cells. "
                'Set `decimal` to "," for one, or `sep` to "," for two.'
            )
        return ";" if options.decimal == "," else ","
    return best if agreement(best) else ","


def _respelt(text: DecodedText, sep: str) -> DecodedText:
    """Double write.table's \\", unless it may end a cell. Beside spaces, tabs become spaces."""
    data, ends = text.data[text.offset :], re.escape(sep.encode()) + rb"\n"
    if b"\\" in data and re.search(rb'\\"(?:[^"%s]|"[%s])' % (ends, ends), data):
        data = data.replace(b'\\"', b'""')
    return DecodedText(data.replace(b"\t", b" ") if sep == " " else data, line=text.line)

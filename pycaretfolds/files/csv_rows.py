"""The rows and cells that R's read.csv finds in a text, where it loses and invents none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.splitting import DecodedText, Record, as_columns, split_regular

#: R counts the columns in this many lines.
_COUNTED_LINES = 5
_QUOTED = r'"[^"]*(?:""[^"]*)*"'
_QUOTED_PART = re.compile(f"({_QUOTED})")
_WHOLLY_QUOTED = re.compile(rf"[ \t]*{_QUOTED}[ \t]*")
_BETWEEN_SPACES = re.compile(r'"((?:[^"\\]|\\.)*)"|([^ \t\n]+)')


@dataclass(frozen=True)
class Dialect:
    """`sep` is "" for any run of spaces and tabs. `strip` drops padding outside quotes."""

    sep: str
    strip: bool

    @property
    def padding(self) -> str:
        return " \t".replace(self.sep, "") if self.strip else ""


def split_as_r(
    text: DecodedText, dialect: Dialect, header: bool, nrows: int | None
) -> tuple[Record | None, list[pa.ChunkedArray]]:
    """Return the header and the columns. There is one more column if the first has row names."""
    counted = min(_COUNTED_LINES, header + (nrows or _COUNTED_LINES))
    top = list(islice(_records(text, dialect), counted))
    if not top:
        raise InputError("It has no lines to read. Check `skip` and the step that wrote it.")
    width = max(len(record) for _, record in top)
    names = next(_records(text, replace(dialect, strip=True)))[1] if header else None
    if names is not None:
        _check_header(names, top)
        text = text.from_line(top[1][0]) if len(top) > 1 else DecodedText(b"")
    # The few rows of a peek are found sooner one by one.
    is_peek = nrows is not None and nrows * 100 < len(text.data) // width
    columns = None if is_peek else _regular_columns(text, dialect, width)
    columns = columns or as_columns(islice(_filled_rows(text, dialect, width), nrows), width)
    return names, [cells[:nrows] for cells in columns]


def _check_header(names: list[str], top: list[tuple[int, list[str]]]) -> None:
    line, widest = max(top, key=lambda numbered: len(numbered[1]))
    if names == [""]:
        raise InputError(f"The header, on line {top[0][0]}, is blank. Set `skip` to pass over it.")
    rows = [record for _, record in top[1:] if record != [""]]
    has_row_names = all(len(record) == len(names) + 1 for record in rows)
    if len(widest) > len(names) and not has_row_names:
        raise InputError(
            f"Line {line} has {len(widest)} cells, but the header has {len(names)}, so R would "
            "stop or shift the columns. Check `sep` and `skip`, and quote any cell that holds "
            "the separator."
        )


def _regular_columns(
    text: DecodedText, dialect: Dialect, width: int
) -> list[pa.ChunkedArray] | None:
    if not dialect.sep:
        return None
    if dialect.strip and any(space.encode() in text.data for space in dialect.padding):
        pad, sep = f"[{dialect.padding}]*", rf"\x{ord(dialect.sep):02x}"
        whole = pa.array([b"\n%b\n" % text.data[text.offset :]], pa.large_binary())
        stripped = pc.replace_substring_regex(whole, rf'("[^"]*")|{pad}([{sep}\n]){pad}', r"\1\2")
        text = DecodedText(stripped[0].as_py())
    columns = split_regular(text, dialect.sep, width)
    return [columns[0].filter(pc.not_equal(columns[0], ""))] if columns and width == 1 else columns


def _filled_rows(text: DecodedText, dialect: Dialect, width: int) -> Iterator[Record]:
    for line, record in _records(text, dialect):
        if len(record) > width and record[width:] != [""]:
            raise InputError(
                f"The table has {width} columns, but line {line} has {len(record)} cells, and R "
                "would wrap the rest into a row of their own. Correct that line, quoting any cell "
                "that holds the separator."
            )
        if record != [""]:
            yield record[:width] + [""] * (width - len(record))


def _records(text: DecodedText, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Yield the cells of each line that is not empty, with its number."""
    sep, padding, lines = dialect.sep, dialect.padding, enumerate(text.lines(), text.line)
    cell = re.compile(rf'((?:"[^"]*"|[^"{re.escape(sep)}])*){re.escape(sep)}')
    for number, line in lines:
        if line == "\n":
            continue
        if not sep:
            yield number, _cells_between_spaces(line, number)
        elif '"' in line and (padding or not _only_loses_quotes(line, sep)):
            cells = cell.findall(_with_quotes_closed(line, lines, number) + sep)
            yield number, [_unquoted(found, sep, padding, number) for found in cells]
        else:
            cells = line.removesuffix("\n").replace('"', "").split(sep)
            yield number, [found.strip(padding) for found in cells] if padding else cells


def _only_loses_quotes(line: str, sep: str) -> bool:
    parts = line.split('"')
    return len(parts) % 2 == 1 and '""' not in line and sep not in "".join(parts[1::2])


def _with_quotes_closed(line: str, rest: Iterator[tuple[int, str]], number: int) -> str:
    lines, quotes = [line], line.count('"')
    while quotes % 2:
        if (following := next(rest, None)) is None:
            raise _stray_quote(number)
        lines.append(following[1])
        quotes += following[1].count('"')
    return "".join(lines).removesuffix("\n")


def _unquoted(cell: str, sep: str, padding: str, number: int) -> str:
    """R takes a quote anywhere in a cell to open or close a quoted part."""
    if '"' not in cell:
        return cell.strip(padding)
    swallows = "\n" in cell or (sep in cell and not cell.lstrip().startswith('"'))
    if swallows and not _WHOLLY_QUOTED.fullmatch(cell):
        raise _stray_quote(number)
    text = ""
    for part in _QUOTED_PART.split(cell.rstrip(padding)):
        if part.startswith('"'):
            text += part[1:-1].replace('""', '"')
        else:
            text += part if text else part.lstrip(padding)
    return text


def _cells_between_spaces(line: str, number: int) -> list[str]:
    """Here a quote counts only at the start of a cell, and a backslash escapes one."""
    found = _BETWEEN_SPACES.findall(line)
    if '"' in line and any(bare.startswith('"') for _, bare in found):
        raise _stray_quote(number)
    return [bare or quoted.replace('\\"', '"') for quoted, bare in found] or [""]


def _stray_quote(number: int) -> InputError:
    return InputError(
        f"A quote on line {number} is not closed where its cell ends, so R would swallow the cells "
        "or rows after it. Put that cell in quotes and double the quote inside it, or use "
        "read_table, which keeps such a quote as text."
    )

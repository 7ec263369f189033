"""Lines of text as columns of cells: what `read_csv` and `read_table` share.

pyarrow splits a regular file. Each reader has its own rules for one with odd rows or quotes.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError

Record = Sequence[str]

_BLOCK_BYTES = 2**23
_CACHED_BYTES = 2**17
_BATCH_ROWS = 20_000
_ROWS_WORTH_THREADS = 50_000


@dataclass(frozen=True)
class DecodedText:
    """UTF-8 text from byte `offset` on, which is the start of line number `line`."""

    data: bytes
    offset: int = 0
    line: int = 1

    def from_line(self, line: int) -> "DecodedText":
        passed = islice(re.compile(rb".*\n?").finditer(self.data, self.offset), line - self.line)
        return DecodedText(
            self.data, max((found.end() for found in passed), default=self.offset), line
        )

    def lines(self) -> Iterator[str]:
        stream = io.BytesIO(self.data)
        stream.seek(self.offset)
        return io.TextIOWrapper(stream, "utf-8", newline="\n")


def as_text(data: bytes, encoding: str, argument: str) -> DecodedText:
    """Decode a file in the encoding that `argument` gave, with one kind of line ending."""
    try:
        if not (encoding in ("utf-8", "utf-8-sig") and data.isascii()):
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, TypeError):
        raise argument_error(
            argument, 'one that Python knows, such as "cp1252"', encoding
        ) from None
    except UnicodeError as error:
        raise InputError(
            f"It is not {encoding.removesuffix('-sig')} text (byte {getattr(error, 'start', 0)} "
            f"does not fit). Set `{argument}` to the one it was saved in: Excel on Windows uses "
            "cp1252 or utf-16. If it is a workbook, R data or Parquet, give it that extension."
        ) from error
    if (nul := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, nul) + 1
        raise InputError(
            f"It has a NUL byte on line {line}, so it is binary, damaged, or text that needs "
            f"`{argument}` set, for example to utf-16-le."
        )
    return DecodedText(
        data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    )


def split_regular(body: DecodedText, sep: str, width: int) -> list[pa.ChunkedArray] | None:
    """Split rows of `width` cells whose quotes enclose whole cells. Otherwise return None."""
    names, quoted = list(map(str, range(width))), body.data.find(b'"', body.offset) >= 0
    if quoted and not _quotes_enclose_cells(body, sep):
        return None
    try:
        return pyarrow.csv.read_csv(  # type: ignore[no-any-return]
            pa.py_buffer(body.data)[body.offset :],
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=sep, newlines_in_values=quoted),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        ).columns
    except pa.ArrowInvalid:
        return None


def _quotes_enclose_cells(body: DecodedText, sep: str) -> bool:
    data, is_open = np.frombuffer(body.data, np.uint8, offset=body.offset), 0
    for start in range(0, len(data), _CACHED_BYTES):
        quotes = start + np.flatnonzero(data[start : start + _CACHED_BYTES] == ord('"'))
        # At either end of the text, a quote is its own neighbour.
        outside = np.concatenate([quotes[is_open::2] - 1, quotes[1 - is_open :: 2] + 1])
        if data.take(outside, mode="clip").tobytes().translate(None, f'"\n{sep}'.encode()):
            return False
        is_open ^= len(quotes) % 2
    return not is_open


def as_columns(records: Iterable[Record], width: int) -> list[pa.ChunkedArray]:
    """Turn rows of `width` cells into columns."""
    rows, batches = iter(records), []
    while batch := list(islice(rows, _BATCH_ROWS)):
        batches.append([pa.array(cells, pa.string()) for cells in zip(*batch, strict=True)])
    return [pa.chunked_array([batch[at] for batch in batches], pa.string()) for at in range(width)]


def each_column(convert: Callable[[Any], Any], columns: Sequence[pa.ChunkedArray]) -> list[Any]:
    """Convert columns, in threads if they are long."""
    if not columns or len(columns[0]) < _ROWS_WORTH_THREADS:
        return list(map(convert, columns))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(convert, columns))

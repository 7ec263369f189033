"""Where the table is among a file's rows of text, and what its columns are called."""

import collections
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.files.options import Options
from pycaretfolds.files.splitting import Record
from pycaretfolds.rbase.names import with_suffixes

#: How many rows are looked at to find the header and the separator.
SAMPLED_ROWS = 60

_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_NO_NAME = re.compile(rf"{_NUMBER.pattern}|\W+")


@dataclass(frozen=True)
class Grid:
    """Columns of text under their header. `place` says where in the file a row is: "line 7"."""

    header: Record
    columns: list[pa.ChunkedArray]
    place: Callable[[int], str]


def is_blank(record: Record) -> bool:
    return not "".join(record).strip()


def is_number(cell: str) -> bool:
    """Say whether a cell looks like a number, under either decimal mark."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def first_row(records: Sequence[Record], options: Options, place: Callable[[int], str]) -> int:
    """Find the header among the first records, passing over titles and notes above it."""
    rows = {at: [c.strip() for c in row] for at, row in enumerate(records) if not is_blank(row)}
    if not rows:
        raise InputError(f"It holds no table{' below `skip`' if options.skip else ''}.")
    if options.skip is not None or not options.header:
        return next(iter(rows))
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    numeric = {at for at, cells in enumerate(columns) if mostly_numbers(cells[1:], options)}
    start = _after_preamble(rows, sum(map(any, columns)), numeric)
    heads = [cell for at, cell in enumerate(rows[start]) if at in numeric]
    is_from_pandas = rows[start] == ["", *map(str, range(len(rows[start]) - 1))]
    if not is_from_pandas and _are_values([cell for cell in heads if cell not in options.gaps]):
        raise InputError(
            f"The table starts on {place(start)} with values ({quote_list(rows[start], 4)}), not "
            "column names. If it has no header, turn `header` off; if that is the header, set "
            "`skip` to the number of lines above it."
        )
    return start


def mostly_numbers(cells: Sequence[str], options: Options) -> bool:
    filled = [cell for cell in cells if cell not in options.gaps][-10:]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _after_preamble(rows: dict[int, list[str]], width: int, numeric: set[int]) -> int:
    def names_numbers(at: int) -> bool:
        cells = [cell for column, cell in enumerate(rows.get(at, ())) if column in numeric]
        return bool(cells) and all(cell not in ("", "NA") and not is_number(cell) for cell in cells)

    filled, top = {at: sum(map(bool, row)) for at, row in rows.items()}, next(iter(rows))
    # A lone name, with none over the row names, is a header unless another follows it.
    is_lone = width == 2 and filled[top] == 1 and bool(rows[top][-1])
    if is_lone and top + 1 in rows and not names_numbers(top + 1):
        return top
    start = next((at for at in rows if 2 * filled[at] > width), top)
    # Notes as wide as half the table end at an empty row, above a full header.
    below = next((at for at in rows if at > start and at - 1 not in rows), start)
    notes = [filled[at] for at in rows if start <= at < below]
    are_notes = len(notes) == 1 or width not in notes
    return below if are_notes and filled[below] == width and names_numbers(below) else start


def _are_values(heads: list[str]) -> bool:
    """Say whether numbers head the number columns, other than a scale of years or wavelengths."""
    if not any(map(is_number, heads)) or not all(map(_NO_NAME.fullmatch, heads)):
        return False
    scale = [float(head) for head in heads if re.fullmatch(r"\d+(\.\d+)?", head)]
    are_years = len(heads) > 1 and all(re.fullmatch(r"(19|20)\d\d", head) for head in heads)
    in_order = len(set(scale)) == len(heads) and sorted(scale) in (scale, scale[::-1])
    return not (in_order and (are_years or len(scale) > 7))


def _blank_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells))


def without_blank_rows(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Drop rows whose every cell is empty."""
    blank = _blank_cells(columns[0])
    for cells in columns[1:]:
        if pc.any(blank).as_py():
            blank = pc.and_(blank, _blank_cells(cells))
    if not pc.any(blank).as_py():
        return columns
    return [cells.filter(pc.invert(blank)) for cells in columns]


def named_columns(
    grid: Grid, options: Options
) -> tuple[dict[str, pa.ChunkedArray], pa.ChunkedArray | None]:
    """Return the columns by name, and the row names if the file has them."""
    if not len(grid.columns[0]):
        raise InputError("It has a header but no rows. Check the step that wrote it.")
    header = [cell.strip() for cell in grid.header] if options.header else []
    one_short = options.header and len(header) < len(grid.columns)
    if one_short and not _is_empty(grid.columns[-1]):
        header.insert(0, "")
        if not _are_distinct(grid.columns[0]):
            raise InputError(
                "The header is one name short of the rows, and the first column cannot be row "
                "names, as it repeats. Add the missing name, or set `sep` or `skip`."
            )
    named = zip_longest(header, grid.columns, fillvalue="")
    kept = [(name, cells) for name, cells in named if name or not _is_empty(cells)]
    if not options.header:
        return {f"V{at + 1}": cells for at, (_, cells) in enumerate(kept)}, None
    has_row_names = len(kept) > 1 and not kept[0][0] and _are_distinct(kept[0][1])
    row_names = kept.pop(0)[1] if has_row_names else None
    names = distinct_names([name for name, _ in kept], options)
    return dict(zip(names, (cells for _, cells in kept), strict=True)), row_names


def _is_empty(cells: pa.ChunkedArray) -> bool:
    return bool(pc.all(_blank_cells(cells)).as_py())


def _are_distinct(cells: pa.ChunkedArray) -> bool:
    return len(pc.unique(cells)) == len(cells)


def distinct_names(names: Sequence[str], options: Options) -> list[str]:
    """Name unnamed columns X, X.1 and so on, as R does, and likewise repeats that are not used."""
    for name, count in collections.Counter(names).items():
        if name and count > 1 and options.used(name):
            raise InputError(f"More than one column is named {name!r}. Rename all but one.")
    return with_suffixes(names, [name or "X" for name in names])

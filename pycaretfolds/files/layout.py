"""Where the table is among a file's rows of text, and what its columns are called."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.errors import InputError, listing
from pycaretfolds.files.options import Options

Record = Sequence[str]

#: How many rows are looked at to find the header and the separator.
SAMPLED_ROWS = 60

_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")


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


def as_columns(records: Iterable[Record]) -> list[pa.StringArray]:
    """Turn rows of one length into columns."""
    return [pa.array(cells, pa.string()) for cells in zip(*records, strict=True)]


def first_row(records: Sequence[Record], options: Options, place: Callable[[int], str]) -> int:
    """Find the header among the first records, passing over titles and notes above it."""
    rows = {at: [c.strip() for c in row] for at, row in enumerate(records) if not is_blank(row)}
    if not rows:
        raise InputError("It holds no table." + " Lower `skip`." * bool(options.skip))
    if options.skip is not None or not options.header:
        return next(iter(rows))
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    numeric = [at for at, cells in enumerate(columns) if mostly_numbers(cells[1:])]
    start = _after_preamble(rows, sum(map(any, columns)), numeric)
    if _is_data(rows[start], numeric):
        raise InputError(
            f"The table starts on {place(start)} with values ({listing(rows[start], 4)}), not "
            "column names. If it has no header, turn `header` off; if that is the header, set "
            "`skip` to the number of lines above it."
        )
    return start


def mostly_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in ("", "NA")]
    return 2 * sum(map(is_number, filled[-10:])) > len(filled[-10:])


def _after_preamble(rows: dict[int, list[str]], width: int, numeric: list[int]) -> int:
    def filled(at: int) -> int:
        return sum(map(bool, rows[at]))

    def names_numbers(at: int) -> bool:
        cells = [rows[at][column] for column in numeric if column < len(rows[at])]
        return bool(cells) and all(cell not in ("", "NA") and not is_number(cell) for cell in cells)

    order = list(rows)
    if width == 2 and filled(order[0]) == 1 and len(order) > 1:
        # A lone name, with none over the row names, is a header unless another follows it.
        lone = len(rows[order[0]]) == 1 or not rows[order[0]][0]
        if lone and order[1] == order[0] + 1 and not names_numbers(order[1]):
            return order[0]
    start = next((at for at in order if 2 * filled(at) > width), order[0])
    for previous, at in pairwise(at for at in order if at >= start):
        if filled(at) > filled(previous) or at > previous + 1:
            # Notes as wide as half the table end at an empty row, above a fuller header.
            set_apart = at > previous + 1 and filled(at) >= filled(start)
            return at if set_apart and names_numbers(at) and filled(at) == width else start
    return start


def _is_data(cells: Record, numeric: list[int]) -> bool:
    """Say whether numbers head the number columns, other than a scale of years or wavelengths."""
    heads = [cells[at] for at in numeric if at < len(cells) and cells[at] not in ("", "NA")]
    if not heads or not all(map(is_number, heads)):
        return False
    if not all(re.fullmatch(r"\d{1,9}(\.\d+)?", head) for head in heads):
        return True
    scale = np.array(heads, float)
    steps = np.diff(scale)
    are_years = all(re.fullmatch(r"(19|20)\d\d", head) for head in heads)
    are_positions = heads == list(map(str, range(len(heads)))) and not cells[0]  # pandas's
    is_regular = len(scale) > 7 or (len(scale) > 2 and np.ptp(steps) == 0)
    in_order = (steps > 0).all() or (steps < 0).all()
    return not (are_positions or (in_order and (is_regular or (are_years and len(scale) > 1))))


def blank_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Flag the cells that hold only spaces."""
    return pc.equal(pc.binary_length(pc.utf8_trim_whitespace(cells)), 0)


def without_blank_rows(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Drop rows whose every cell is empty."""
    blank = blank_cells(columns[0])
    for cells in columns[1:]:
        if pc.any(blank).as_py():
            blank = pc.and_(blank, blank_cells(cells))
    if not pc.any(blank).as_py():
        return columns
    return [cells.filter(pc.invert(blank)) for cells in columns]


def named_columns(
    grid: Grid, options: Options
) -> tuple[dict[str, pa.ChunkedArray], pa.ChunkedArray | None]:
    """Return the columns by name, and the row names if the file has them."""
    if not grid.columns or not len(grid.columns[0]):
        raise InputError("It has a header but no rows. Check the step that wrote it.")
    header = [cell.strip() for cell in grid.header] if options.header else []
    one_short = options.header and len(header) < len(grid.columns)
    if one_short and not pc.all(blank_cells(grid.columns[-1])).as_py():
        header.insert(0, "")
        if not _are_distinct(grid.columns[0]):
            raise InputError(
                "The header is one name short of the rows, and the first column cannot be row "
                "names, as it repeats. Add the missing name, or set `sep` or `skip`."
            )
    kept = [
        (name or "", cells)
        for name, cells in zip_longest(header, grid.columns)
        if name or (cells is not None and not pc.all(blank_cells(cells)).as_py())
    ]
    if not options.header:
        return {f"V{at + 1}": cells for at, (_, cells) in enumerate(kept)}, None
    has_row_names = len(kept) > 1 and not kept[0][0] and _are_distinct(kept[0][1])
    row_names = kept.pop(0)[1] if has_row_names else None
    names = distinct_names([name for name, _ in kept], options)
    return dict(zip(names, (cells for _, cells in kept), strict=True)), row_names


def _are_distinct(cells: pa.ChunkedArray) -> bool:
    return len(pc.unique(cells)) == len(cells)


def distinct_names(names: Sequence[str], options: Options) -> list[str]:
    """Name unnamed columns X, X.1 and so on, as R does, and likewise repeats that are not used."""
    taken, repeats, result = set(names), dict[str, int](), []
    for name in names:
        stem = name or "X"
        if name in repeats and name and options.used(name):
            raise InputError(f"More than one column is named {name!r}. Rename all but one.")
        unique = stem
        while (not name or name in repeats) and unique in taken:
            repeats[name] = repeats.get(name, 0) + 1
            unique = f"{stem}.{repeats[name]}"
        repeats.setdefault(name, 0)
        taken.add(unique)
        result.append(unique)
    return result

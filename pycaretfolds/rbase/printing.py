"""R's layout of named vectors, matrices and tables of statistics, on an 80-column console."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.formatting import format_numbers, format_p_values

_CONSOLE = 80
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def padded_numbers(values: Iterable[float], digits: int = 7) -> list[str]:
    """R's `format`: one notation and one width for all."""
    return padded(format_numbers(values, digits))


def padded(cells: Sequence[str]) -> list[str]:
    """Align cells to the right, at one width."""
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]


def one_number(value: float, digits: int = 7) -> str:
    """R's `format` of a computed number, which is NaN rather than NA where it is undefined."""
    return "NaN" if math.isnan(value) else format_numbers([value], digits)[0]


def significant(value: float, digits: int) -> str:
    """R's `format(signif(value, digits))`."""
    return one_number(float(f"{value:.{digits - 1}e}"))


def zapsmall(values: Sequence[float], digits: int) -> list[float]:
    """Round to about `digits` digits of the largest value."""
    largest = max((abs(value) for value in values if not math.isnan(value)), default=0)
    decimals = max(digits - math.log10(largest), 0) if largest else digits
    return [*map(float, rounded(values, decimals))]


def named_vector(names: Sequence[str], cells: Sequence[str], gap: int = 1) -> str:
    """Put each cell under its name, on as many pairs of lines as they need."""
    width = max(map(_width, [*names, *cells]))
    step = max(_CONSOLE // (width + gap), 1)
    return "\n".join(
        "".join(_right(text, width) + " " * gap for text in texts[start : start + step])
        for start in range(0, len(names), step)
        for texts in (names, cells)
    )


def matrix(row_names: Sequence[str], columns: Sequence[tuple[str, Sequence[str]]]) -> str:
    """Align cells to the right under their headers. Columns that do not fit go below."""
    return "\n".join(matrix_blocks(row_names, columns))


def matrix_blocks(
    row_names: Sequence[str], columns: Sequence[tuple[str, Sequence[str]]]
) -> list[str]:
    """Return a `matrix` as its blocks of columns, each as wide as the console at most."""
    margin = max(map(_width, row_names), default=0)
    stub = [name + " " * (margin - _width(name)) for name in ("", *row_names)]
    blocks: list[list[str]] = []
    used = _CONSOLE
    for header, cells in columns:
        width = 1 + max(map(_width, [header, *cells]))
        if used + width >= _CONSOLE:
            blocks.append(stub)
            used = margin
        pairs = zip(blocks[-1], [header, *cells], strict=True)
        blocks[-1] = [line + _right(cell, width) for line, cell in pairs]
        used += width
    return list(map("\n".join, blocks))


def with_p_values(
    row_names: Sequence[str],
    columns: Sequence[tuple[str, Sequence[str]]],
    header: str,
    p_values: Sequence[float],
    digits: int,
    missing: Sequence[str],
) -> str:
    """Lay out a matrix and p-values, with stars if any earns one. `missing` is a text per row."""
    known = iter(format_p_values([p for p in p_values if not math.isnan(p)], digits))
    cells = [
        text if math.isnan(p) else next(known) for p, text in zip(p_values, missing, strict=True)
    ]
    if not any(p < _STARS[-1][0] for p in p_values):
        return matrix(row_names, [*columns, (header, cells)])
    stars = [next((mark for most, mark in _STARS if p <= most), " ") for p in p_values]
    stars = [mark.ljust(max(map(len, stars))) for mark in stars]
    return f"{matrix(row_names, [*columns, (header, cells), ('', stars)])}\n{_LEGEND}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    marks = sum(unicodedata.category(letter) in ("Mn", "Me", "Cf") for letter in text)
    return len(text) - marks + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)


def _right(text: str, width: int) -> str:
    return " " * (width - _width(text)) + text

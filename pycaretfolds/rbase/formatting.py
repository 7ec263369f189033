"""How R writes numbers and tables as text."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence

import numpy as np


def format_numbers(
    values: Iterable[float], digits: int = 7, *, scientific: bool = True
) -> list[str]:
    """R's `format(values, digits=, trim=TRUE)`: one notation, enough digits for each value.

    >>> format_numbers([1.5, 10.25, float("nan")]), format_numbers([100000.0])
    (['1.50', '10.25', 'NA'], ['1e+05'])
    """
    floats = [float(value) + 0.0 for value in values]
    shapes = [_shape(value, digits) for value in floats if math.isfinite(value)]
    pattern = ""
    if shapes:
        decimals = max(max(needed - 1 - exponent, 0) for _, exponent, needed in shapes)
        fixed_width = max(sign + max(exponent, 0) + 1 for sign, exponent, _ in shapes)
        mantissa = max(needed for _, _, needed in shapes) - 1
        scientific_width = max(sign for sign, _, _ in shapes) + 5 + mantissa + (mantissa > 0)
        fixed = fixed_width + decimals + (decimals > 0) <= scientific_width
        pattern = f".{decimals}f" if fixed or not scientific else f".{mantissa}e"
    return [format(value, pattern) if math.isfinite(value) else _special(value) for value in floats]


def _shape(value: float, digits: int) -> tuple[int, int, int]:
    """Return the sign's width, the power of ten and the significant digits needed."""
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return int(value < 0), int(exponent), max(len(mantissa.replace(".", "").rstrip("0")), 1)


def _special(value: float) -> str:
    return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def format_p_values(values: Sequence[float], digits: int = 4) -> list[str]:
    """R's `format.pval`: small values share a notation, and tiny ones are a bound."""
    cells = ["NA"] * len(values)
    for low, high in ((sys.float_info.epsilon, 1e-4), (1e-4, math.inf)):
        places = [place for place, value in enumerate(values) if low <= value < high]
        spelt = format_numbers([values[place] for place in places], digits)
        for place, cell in zip(places, spelt, strict=True):
            cells[place] = cell
    # The bound is spelt about as wide as the values beside it.
    usual = math.inf if digits > 3 else 0
    width = max((len(cell) for cell in cells if cell != "NA"), default=usual)
    bound = "<2e-16" if width <= 6 else "< 2e-16" if width == 7 or digits <= 3 else "< 2.2e-16"
    return [
        bound if value < sys.float_info.epsilon else cell
        for value, cell in zip(values, cells, strict=True)
    ]


def as_character(value: object) -> str:
    """R's `as.character` for one value: 1.0 is "1", 100000.0 is "1e+05" and True is "TRUE"."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return format_numbers([float(value)], 15)[0]
    return str(value)


def format_table(
    columns: Mapping[str, Sequence[str]],
    row_names: Sequence[str] | None = None,
    *,
    gap: int = 1,
    left: bool = False,
) -> str:
    """Lay out cells under their headers as R prints a matrix, right-aligned unless `left`."""
    align = str.ljust if left else str.rjust
    blocks = [[header, *cells] for header, cells in columns.items()]
    blocks = [[align(cell, max(map(len, block))) for cell in block] for block in blocks]
    if row_names is not None:
        width = max(map(len, row_names), default=0)
        blocks.insert(0, [name.ljust(width) for name in ("", *row_names)])
    return "\n".join((" " * gap).join(row).rstrip() for row in zip(*blocks, strict=True))

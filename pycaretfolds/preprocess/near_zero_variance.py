"""Counting a predictor's distinct values, to tell whether it hardly varies."""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.preprocess.columns import known
from pycaretfolds.rbase.formatting import format_numbers

_PRINTED_DIGITS = 7


class ValueCounts(NamedTuple):
    """How many times commoner the top value is than the next, and how many values there are."""

    ratio: float
    n_distinct: int
    n_rows: int

    @property
    def percent(self) -> float:
        """The distinct values as a percentage of the rows."""
        return 100 * self.n_distinct / self.n_rows

    def is_near_zero(self, freq_cut: float, unique_cut: float) -> bool:
        """Say whether the column is constant, or has one dominant value and few others."""
        return self.n_distinct <= 1 or (self.ratio > freq_cut and self.percent <= unique_cut)


def variety_of_counts(counts: IntArray, n_rows: int) -> ValueCounts:
    """Measure a column from the count of each value that occurs in it."""
    if len(counts) < 2:
        return ValueCounts(0.0, int(counts.any()), n_rows)
    top = counts.argmax()
    second = max(counts[:top].max(initial=0), counts[top + 1 :].max(initial=0))
    return ValueCounts(float(counts[top] / second), len(counts), n_rows)


def variety_of_numbers(column: FloatArray, as_printed: bool = False) -> ValueCounts:
    """Measure a numeric column, in which the ratio takes numbers equal to 15 digits as one.

    With `as_printed`, numbers are one value throughout if R prints them alike.
    """
    values = known(column)
    values.sort()
    ends = (values[1:] != values[:-1]).nonzero()[0]
    below, above = values[ends], values[ends + 1]
    pattern = _printed_pattern(np.append(values[:1], above)) if as_printed else ".14e"
    last_place = 10.0 ** -int(pattern[1:-1])
    with np.errstate(over="ignore"):
        reach = 2 * last_place * (np.abs(above) if pattern.endswith("e") else 1)
        close = (above - below <= reach).nonzero()[0]
    pairs = zip(below[close].tolist(), above[close].tolist(), strict=True)
    alike = close[[format(low, pattern) == format(high, pattern) for low, high in pairs]]
    edges = np.concatenate(
        [[-1], np.delete(ends, alike) if len(alike) else ends, [len(values) - 1]]
    )
    measured = variety_of_counts(edges[1:] - edges[:-1], len(column))
    return (
        measured if as_printed else measured._replace(n_distinct=measured.n_distinct + len(alike))
    )


def _printed_pattern(ascending: FloatArray) -> str:
    """Return the format in which R prints these numbers together, from the few that decide it."""
    values = ascending[np.isfinite(ascending) & (np.abs(ascending) > 1e-300)]
    if len(values) == 0:
        return ".0f"
    exponents = np.floor(np.log10(np.abs(values)))
    digits = np.rint(np.abs(values) / 10**exponents * 10 ** (_PRINTED_DIGITS - 1)).astype(np.int32)
    zeros = np.sum([digits % 10**place == 0 for place in range(1, _PRINTED_DIGITS)], axis=0)
    deciding = values[[0, -1, int(zeros.argmin()), int((zeros + exponents).argmin())]]
    printed = format_numbers(deciding, _PRINTED_DIGITS)[0]
    return f".{_PRINTED_DIGITS - 1}e" if "e" in printed else f".{len(printed.partition('.')[2])}f"

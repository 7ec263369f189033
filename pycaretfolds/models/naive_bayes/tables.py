"""Each column's distribution within each class, and the likelihoods of new rows under them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import kernel_array
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.density import POINTS, bandwidth, density, height_at, normal_density
from pycaretfolds.rbase.elementary import log

_STEPS_PER_TERM = 40
_TERMS_AT_ONCE = 2**17


class Tables(NamedTuple):
    """A numeric column has a normal curve for each class, or a kernel estimate if any are held.

    Column `j` has `sizes[j]` levels, whose `shares` start at row `starts[j]`. With none it is a
    number, and `starts[j]` is its row in the other arrays, whose next axis is the class.
    """

    sizes: IntArray
    starts: IntArray
    shares: FloatArray
    means: FloatArray
    sds: FloatArray
    ends: FloatArray
    heights: FloatArray


@dataclass(frozen=True, eq=False)
class Summary:
    """What any setting needs of the training rows. `counts` are (levels, classes), by column."""

    sample: Sample
    counts: dict[int, FloatArray]
    #: The numeric columns of each class's rows, and their statistics as (columns, classes).
    groups: list[FloatArray]
    numeric: IntArray
    means: FloatArray
    sds: FloatArray

    @classmethod
    def of(cls, sample: Sample) -> "Summary":
        reject_huge(sample.x)
        classes, counts = len(sample.classes), {}
        for column, levels in levels_of(sample).items():
            known = ~np.isnan(codes := sample.x[:, column])
            cells = codes[known].astype(np.intp) * classes + sample.y[known]
            found = np.bincount(cells, minlength=len(levels) * classes)
            counts[column] = found.reshape(-1, classes).astype(float)
        numeric = np.delete(np.arange(len(sample.names)), list(counts))
        numbers = sample.x[:, numeric] if counts else sample.x
        groups = [numbers.compress(sample.y == code, axis=0) for code in range(classes)]
        means = np.column_stack([extended.mean(group) for group in groups])
        sds = np.sqrt(np.column_stack([extended.variance(group) for group in groups]))
        return cls(sample, counts, groups, numeric, means, sds)

    def describe_first(self, flagged: np.ndarray) -> str:
        """Name the columns flagged in an array like `sds`, and the first class concerned."""
        columns, classes = np.nonzero(flagged)
        names = np.take(self.sample.names, self.numeric[columns[classes == classes[0]]])
        return f"{quote_list(names)} in class {self.sample.classes[classes[0]]!r}"

    def require_spreads(self) -> None:
        """Refuse a class that has too few values of a numeric column."""
        if (unknown := np.isnan(self.sds)).any():
            raise InputError(
                f"The training rows have fewer than two values of {self.describe_first(unknown)}, "
                "so naive Bayes has no density there. Drop or merge rare classes."
            )

    def estimates(self, adjust: float) -> tuple[FloatArray, FloatArray]:
        """Return the `ends` and `heights` of kernel estimates, `adjust` times the usual width."""
        self.require_spreads()
        if len(self.numeric) and not adjust > 0:
            raise InputError(f"A kernel estimate needs `adjust` above 0, but it is {adjust:g}.")
        ends, heights = np.empty((*self.sds.shape, 2)), np.empty((*self.sds.shape, POINTS))
        for at in np.ndindex(self.sds.shape):
            values = self.groups[at[1]][:, at[0]]
            values = values[~np.isnan(values)]
            width = adjust * bandwidth(values, float(self.sds[at]))
            ends[at], heights[at] = density(values, width)
        return ends, heights

    def tables(
        self, shares: dict[int, FloatArray], estimates: tuple[FloatArray, FloatArray] | None = None
    ) -> Tables:
        """Pack each factor's `shares` with the normal curves, or with kernel `estimates`."""
        sizes = np.zeros(len(self.sample.names), np.intp)
        sizes[list(shares)] = [len(table) for table in shares.values()]
        starts = np.cumsum(sizes) - sizes
        starts[self.numeric] = np.arange(len(self.numeric))
        stacked = np.vstack([np.empty((0, len(self.groups))), *shares.values()])
        ends, heights = estimates or (np.empty((0, 0, 2)), np.empty((0, 0, POINTS)))
        return Tables(sizes, starts, stacked, self.means, self.sds, ends, heights)


def kind_of_column(sample: Sample, column: int) -> str:
    """Say what R would call it. What preprocessing or a formula made is a number."""
    return (sample.kinds or {}).get(sample.names[column], "number")


def levels_of(sample: Sample) -> dict[int, tuple[str, ...]]:
    """Return the levels of each column that is not a number, in the columns' order."""
    levels = {**(sample.factors or {}), **(sample.ordered or {})}
    for column, name in enumerate(sample.names):
        if (kind := kind_of_column(sample, column)) == "logical":
            levels[column] = ("FALSE", "TRUE")
        elif kind == "time":
            raise InputError(
                f"R's naive Bayes takes each distinct time in {name!r} for a category. Convert "
                "that column to numbers, or drop it."
            )
    return dict(sorted(levels.items()))


def smoothed(counts: FloatArray, laplace: float, levels: int) -> FloatArray:
    """Return each level's share of each class, with `laplace` added for this many `levels`."""
    with np.errstate(invalid="ignore", divide="ignore"):  # a class may have no rows
        return np.asarray((counts + laplace) / (counts.sum(axis=0) + laplace * levels))


def log_likelihoods(
    tables: Tables, x: FloatArray, nearest: bool, threshold: float, eps: float
) -> Iterator[FloatArray]:
    """Yield them for blocks of rows, shaped (columns, rows, classes). A missing value gives 0.

    A likelihood or a standard deviation of `eps` or less counts as `threshold`.
    """
    width, classes = len(tables.sizes), tables.shares.shape[1]
    step = max(_TERMS_AT_ONCE // (width * classes), 1)
    for start in range(0, max(len(x), 1), step):
        rows = kernel_array(x[start : start + step].T)
        terms = np.zeros((*rows.shape, classes))
        _fill.sized(terms.size * _STEPS_PER_TERM)(tables, rows, nearest, threshold, eps, terms)
        yield terms


@Kernel
def _fill(
    tables: Tables, x: FloatArray, nearest: bool, threshold: float, eps: float, terms: FloatArray
) -> None:
    for column in range(len(x)):
        at = tables.starts[column]
        for code in range(terms.shape[2]):
            values, found = x[column], terms[column, :, code]
            if tables.sizes[column]:
                for row in range(len(values)):
                    if values[row] >= 0:
                        found[row] = tables.shares[at + int(values[row]), code]
            elif len(tables.heights):
                first, last = tables.ends[at, code, 0], tables.ends[at, code, 1]
                heights = tables.heights[at, code]
                for row in range(len(values)):
                    found[row] = height_at(first, last, heights, values[row], nearest)
            else:
                mean, sd = tables.means[at, code], tables.sds[at, code]
                for row in range(len(values)):
                    found[row] = normal_density(values[row], mean, threshold if sd <= eps else sd)
            for row in range(len(values)):
                likelihood = threshold if found[row] <= eps else found[row]
                term = -np.inf if likelihood == 0 else log(likelihood)
                found[row] = term if values[row] == values[row] else 0.0


def log_of(values: FloatArray) -> FloatArray:
    """Return the logs of a few numbers that may be zero."""
    return np.array([log(value) if value else -np.inf for value in values.tolist()])


def log_posteriors(
    log_priors: FloatArray, blocks: Iterator[FloatArray], precise: bool
) -> FloatArray:
    """Add up `log_likelihoods`, as R's `sum` does if `precise`. Rounding decides between ties."""
    totals = []
    for terms in blocks:
        if precise:
            total = extended.total(terms.reshape(len(terms), -1)).reshape(terms.shape[1:])
            totals.append(np.where(np.isnan(terms).any(axis=0), np.nan, log_priors + total))
        else:
            totals.append(sum(terms, log_priors))
    return np.vstack(totals)


def first_best(scores: FloatArray) -> IntArray:
    """R's `which.max` of each row, which passes over NaN: -1 if there is nothing else."""
    is_best = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
    return np.where(is_best.any(axis=1), is_best.argmax(axis=1), -1)

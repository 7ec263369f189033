"""Each column's distribution within each class, and the likelihoods of new rows under them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import kernel_array
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.density import POINTS, bandwidth, density, height_at, normal_density
from pycaretfolds.rbase.elementary import log

_STEPS_PER_TERM = 40
_TERMS_AT_ONCE = 2**17
_NEAR_TIE = 1e-10
_TINY = 1e-290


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

    def undefined_classes(self) -> IntArray:
        """List the classes with too few values for a distribution of some column."""
        return np.flatnonzero(np.isnan(np.vstack([self.sds, self.shares])).any(axis=0))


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
        elif levels.get(column) == ():
            raise InputError(f"Every value of {name!r} is missing. Drop that column.")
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


class Rules(NamedTuple):
    """A likelihood or a standard deviation of `eps` or less counts as `threshold`.

    A kernel estimate may be read at its `nearest` point. R's `sum` is `precise`.
    """

    threshold: float
    eps: float
    nearest: bool
    precise: bool


def log_posteriors(priors: FloatArray, tables: Tables, x: FloatArray, rules: Rules) -> FloatArray:
    """Return the log of prior times likelihood, shaped (rows, classes), passing over gaps."""
    log_priors = np.array([[log(prior) if prior else -np.inf] for prior in priors.tolist()])
    scores = log_priors + _log_likelihoods(tables, x, rules, by_column=False)[0]
    # Rounding decides between classes that tie, so those rows are done again as R does them.
    best = np.fmax.reduce(scores, axis=0)
    is_close = scores >= best - _NEAR_TIE * (len(tables.sizes) + np.abs(best))
    tied = np.flatnonzero(is_close.sum(axis=0) > 1)
    step = max(_TERMS_AT_ONCE // (len(tables.sizes) * len(priors)), 1)
    for rows in (tied[start : start + step] for start in range(0, len(tied), step)):
        terms = _log_likelihoods(tables, x[rows], rules, by_column=True)
        if rules.precise:
            totals = extended.total(terms.reshape(len(terms), -1)).reshape(terms.shape[1:])
            scores[:, rows] = np.where(np.isnan(terms).any(axis=0), np.nan, log_priors + totals)
        else:
            scores[:, rows] = sum(terms, log_priors)
    return np.asarray(scores.T)


def _log_likelihoods(tables: Tables, x: FloatArray, rules: Rules, by_column: bool) -> FloatArray:
    """Return R's own terms as (columns, classes, rows), or just one sum of nearly the same."""
    classes = tables.shares.shape[1]
    terms = np.zeros((x.shape[1] if by_column else 1, classes, len(x)))
    fill = _fill.sized(x.size * classes * _STEPS_PER_TERM)
    fill(tables, kernel_array(x.T), rules, by_column, terms)
    return terms


@subroutine
def _floored_log(likelihood: float, rules: Rules) -> float:
    return log(rules.threshold if likelihood <= rules.eps else likelihood)


@Kernel
def _fill(tables: Tables, x: FloatArray, rules: Rules, by_column: bool, terms: FloatArray) -> None:
    found = np.zeros(x.shape[1])
    for column in range(len(x)):
        at, values = tables.starts[column], x[column]
        for code in range(terms.shape[1]):
            if tables.sizes[column]:
                logs = np.empty(tables.sizes[column])
                for level in range(len(logs)):
                    logs[level] = _floored_log(tables.shares[at + level, code], rules)
                for row in range(len(values)):
                    found[row] = logs[int(values[row]) if values[row] > 0 else 0]
            elif len(tables.heights):
                first, last = tables.ends[at, code, 0], tables.ends[at, code, 1]
                heights = tables.heights[at, code]
                for row in range(len(values)):
                    height = height_at(first, last, heights, values[row], rules.nearest)
                    found[row] = _floored_log(height, rules)
            else:
                mean, sd = tables.means[at, code], tables.sds[at, code]
                sd = rules.threshold if sd <= rules.eps else sd
                peak = log(normal_density(mean, mean, sd))
                for row in range(len(values)):
                    z = (values[row] - mean) / sd
                    found[row] = peak - 0.5 * z * z
                # Near `eps` or underflow, the density itself must be worked out.
                safe = max(log(max(rules.eps, _TINY)), peak + log(_TINY)) + 1
                for row in range(len(values)):
                    if by_column or found[row] < safe:
                        found[row] = _floored_log(normal_density(values[row], mean, sd), rules)
            totals = terms[column if by_column else 0, code]
            for row in range(len(values)):
                totals[row] += found[row] if values[row] == values[row] else 0.0


def first_best(scores: FloatArray) -> IntArray:
    """R's `which.max` of each row, which passes over NaN: -1 if there is nothing else."""
    is_best = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
    return np.where(is_best.any(axis=1), is_best.argmax(axis=1), -1)

"""R's `runif`, `rnorm`, `rbinom` and `sample`."""

import numbers
from collections.abc import Callable, Sized
from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pycaretfolds.core.arguments import (
    LARGEST_INTEGER,
    argument_error,
    flag,
    number,
    public,
    whole_number,
)
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.tables import as_column, as_floats, kind_of, reject_other_order
from pycaretfolds.rbase.binomial import binomials
from pycaretfolds.rbase.stream import Seed, drawing_from, stream_for
from pycaretfolds.rbase.weighted import weighted_indices
from pycaretfolds.resampling.rows import Rows, as_rows

T = TypeVar("T")
Vector = TypeVar("Vector", bound=Sized)

_MOST_LABELS = 10  # a weighted draw from so few numbers is meant to label rows
_LARGEST_IN_RANGE = 2**53  # as far as R counts exactly
# Past this, R's rbinom can overflow when it squares a draw's distance from the mode.
_LARGEST_BINOMIAL_VARIANCE = 10**7


@public
def runif(
    n: int | Sized, min: ArrayLike = 0, max: ArrayLike = 1, *, seed: Seed = None
) -> FloatArray:
    """Draw ``n`` uniform numbers, bit for bit as R does.

    As in R, vectors of bounds are recycled, and a vector as ``n`` stands for its length.

    Parameters
    ----------
    min, max : float or array-like
        The bounds.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> runif(2, seed=1).round(7).tolist()
    [0.2655087, 0.3721239]
    """
    n = _count(n)
    reject_other_order(max, "max", min, "min")
    low, high = _recycled("min", min, n), _recycled("max", max, n)
    if np.count_nonzero(high < low):
        raise argument_error("max", "at least `min`", max)
    return _stretched(stream_for(seed).uniforms, n, high - low, low)


@public
def rnorm(
    n: int | Sized, mean: ArrayLike = 0, sd: ArrayLike = 1, *, seed: Seed = None
) -> FloatArray:
    """Draw ``n`` normal numbers, bit for bit as R does.

    As in R, vectors of means and sds are recycled, and a vector as ``n`` stands for its length.

    Parameters
    ----------
    mean, sd : float or array-like
        The distribution's centre and standard deviation.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> rnorm(2, seed=1).round(7).tolist()
    [-0.6264538, 0.1836433]
    >>> rnorm(2, mean=[10, 20], seed=1).round(7).tolist()
    [9.3735462, 20.1836433]
    """
    n = _count(n)
    reject_other_order(sd, "sd", mean, "mean")
    centre, spread = _recycled("mean", mean, n), _recycled("sd", sd, n)
    if np.count_nonzero(spread < 0):
        raise argument_error("sd", "at least 0", sd)
    return _stretched(stream_for(seed).normals, n, spread, centre)


@public
def rbinom(n: int | Sized, size: ArrayLike, prob: ArrayLike, *, seed: Seed = None) -> Array:
    """Draw ``n`` counts of successes in ``size`` trials, exactly as R does.

    As in R, vectors of sizes and chances are recycled, and a vector as ``n`` stands for its length.
    The counts are integers, unless a missing parameter makes some NaN.

    Parameters
    ----------
    prob : float or array-like
        The chance of success in each trial.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> rbinom(6, 1, 0.5, seed=1).tolist()
    [0, 0, 1, 1, 0, 1]
    """
    n = _count(n)
    reject_other_order(prob, "prob", size, "size")
    trials = np.atleast_1d(_recycled("size", size, n))
    chances = np.atleast_1d(_recycled("prob", prob, n))
    if ((trials < 0) | (trials >= LARGEST_INTEGER) | (trials > np.floor(trials))).any():
        raise argument_error("size", f"a whole number from 0 to {LARGEST_INTEGER - 1:,}", size)
    if ((chances < 0) | (chances > 1)).any():
        raise argument_error("prob", "from 0 to 1", prob)
    variances = trials * chances * (1 - chances)
    if (variances > _LARGEST_BINOMIAL_VARIANCE).any():
        raise InputError(
            f"size * prob * (1 - prob) must be at most {_LARGEST_BINOMIAL_VARIANCE:,}, past which "
            "R's draws spread too widely. Add up draws of smaller sizes."
        )
    missing = _missing_parameters(variances)
    if not missing.any():
        return binomials(stream_for(seed), trials, chances, n)
    trials, chances = np.where(missing, 0, trials), np.where(missing, 0, chances)
    return np.where(missing, np.nan, binomials(stream_for(seed), trials, chances, n))


def _count(n: Any) -> int:
    if pd.api.types.is_list_like(n) and np.ndim(n) == 1:
        if len(n) != 1:
            return len(n)
        [n] = n
    return whole_number("n", n, low=0)


def _recycled(name: str, value: Any, n: int) -> float | FloatArray:
    if not pd.api.types.is_list_like(value):
        return number(name, value)
    return np.resize(_finite_numbers(name, value), n)


def _finite_numbers(name: str, value: object) -> FloatArray:
    column = as_column(value, name)
    if kind_of(column, name) not in ("number", "logical"):
        raise argument_error(name, "a number or a vector of numbers", value)
    values = as_floats(column)
    reject_infinite(values, name)
    return values


def _missing_parameters(combined: float | FloatArray) -> BoolArray:
    missing = np.asarray(np.isnan(combined))
    if missing.any():
        warn(f"{missing.sum()} of the {missing.size} values are missing, as their parameters are.")
    return missing


def sampling_weights(value: object, name: str, count: int) -> FloatArray:
    """Check for one weight for each of `count` values to draw from."""
    weights = _finite_numbers(name, value)
    if len(weights) != count:
        raise InputError(
            f"`{name}` must have one weight for each of the {count} values to draw from, "
            f"but it has {len(weights)}."
        )
    reject_missing(np.isnan(weights), name, "Give those a weight of 0 to leave them out.")
    if weights.min() < 0:
        raise InputError(f"`{name}` must be zero or more, but one is {weights.min():g}.")
    return weights


def _stretched(
    draw: Callable[[int], FloatArray], n: int, factor: float | FloatArray, shift: float | FloatArray
) -> FloatArray:
    """As in R, nothing is drawn for a value that has no spread, or a missing parameter."""
    if isinstance(factor, float) and isinstance(shift, float):
        values = draw(n) if factor else np.zeros(n)
    else:
        drawn = ~_missing_parameters(factor + shift) & (factor != 0)
        values = np.zeros(n)
        values[drawn] = draw(int(drawn.sum()))
    values *= factor
    values += shift
    return values


@overload
def sample(
    x: float | np.integer[Any] | range | pd.RangeIndex | Rows,
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    seed: Seed = None,
) -> Rows: ...
@overload
def sample(
    x: pd.Index,
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    seed: Seed = None,
) -> Rows | pd.Index: ...
@overload
def sample(
    x: list[T] | tuple[T, ...],
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    seed: Seed = None,
) -> list[T]: ...
@overload
def sample(
    x: Vector,
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    seed: Seed = None,
) -> Vector: ...
@public
def sample(
    x: Any,
    size: float | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    seed: Seed = None,
) -> Any:
    """Sample as R does: a sequence gives its elements, and a lone integer ``n`` gives ``Rows``.

    R's ``sample(1:nrow(df), m)`` is ``sample(len(df), m)``. ``range(n)``, ``np.arange(n)`` and a
    default index give the same ``Rows``. Any other range or index of integers gives ``Rows`` that
    know no table, and so refuse to be negated. As in R, a fraction in ``size`` (say
    ``0.75 * len(df)``) is cut off. ``prob`` gives each value a weight; they need not sum to 1.

    Parameters
    ----------
    x : int or array-like
        The values to draw from, or their count.
    replace : bool, default False
        Whether a value can be drawn again.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> sample(10, 3, seed=1).to_r().tolist(), sample(list("abcdefghij"), 3, seed=1)
    ([9, 4, 7], ['i', 'd', 'g'])
    >>> sample([1, 2], 10, replace=True, prob=[0.7, 0.3], seed=1)
    [1, 1, 1, 2, 1, 2, 2, 1, 1, 1]
    """
    is_count = isinstance(x, numbers.Real)
    if not is_count and (
        not pd.api.types.is_list_like(x, allow_sets=False)
        or getattr(x, "ndim", 1) != 1
        or not hasattr(x, "__len__")
        or isinstance(x, dict)
    ):
        raise argument_error(
            "x", "a count or a vector", x, " For rows, use df.iloc[sample(len(df))]."
        )
    count = whole_number("x", x) if is_count else len(x)
    size = count if size is None else whole_number("size", number("size", size, 0) // 1, low=0)
    if size > count and not (flag("replace", replace) and count):
        raise InputError(
            f"`size` must be at most the {count} values of `x`, but it is {size}. "
            "Use replace=True to repeat values."
        )
    if isinstance(x, range) and max(abs(x.start), abs(x.stop)) > _LARGEST_IN_RANGE:
        raise argument_error("x", "a range within 2**53 of 0", x, " Pass list(x).")
    if prob is None:
        picks = stream_for(seed).indices(count, size, flag("replace", replace))
    else:
        reject_other_order(prob, "prob", x, "x")
        weights = sampling_weights(prob, "prob", count)
        if is_count and count <= _MOST_LABELS < size:
            warn(
                f"sample({count}, ...) gives positions from 0, so R's `== 1` picks other rows. "
                f"For R's numbers, use np.array(sample({list(range(1, count + 1))}, ...))."
            )
        with drawing_from(seed) as stream:
            picks = weighted_indices(stream, weights, size, flag("replace", replace), "prob")
    return as_rows(picks, count, axis=None) if is_count else _elements(x, picks)


def _elements(x: Any, picks: IntArray) -> Any:
    if isinstance(x, list | tuple):
        return [x[pick] for pick in picks.tolist()]
    if isinstance(x, range | pd.RangeIndex):
        n_rows = len(x) if range(x.start, x.stop, x.step) == range(len(x)) else None
        return as_rows(x.start + x.step * picks, n_rows, axis=None).copy()
    is_index = isinstance(x, pd.Index)
    if (is_index or type(x) is np.ndarray) and x.dtype.kind == "i":
        values = np.asarray(x)
        if np.array_equal(values, np.arange(len(x))):
            return as_rows(picks, len(x), axis=None).copy()
        if is_index and not x.hasnans:
            return as_rows(values[picks], None).copy()
    return x.iloc[picks] if isinstance(x, pd.Series) else x[picks]

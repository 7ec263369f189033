"""dplyr's row samplers: one plain sample of row numbers in each group."""

import math
from collections.abc import Callable, Hashable, Sequence

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, flag, number, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_categorical, column_named, column_or_vector, kind_of
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.rbase.weighted import weighted_indices
from pycaretfolds.resampling.draws import sampling_weights
from pycaretfolds.resampling.other_packages.tables import table_to_split
from pycaretfolds.resampling.row_sets import PackedRowSets

Columns = Hashable | Sequence[Hashable] | None


@public
def sample_n(
    tbl: object,
    size: float,
    replace: bool = False,
    weight: object = None,
    *,
    group_by: Columns = None,
    seed: Seed = None,
) -> pd.DataFrame:
    """Draw ``size`` rows of a table, or of each group, as dplyr does.

    The rows keep their index, so the others are ``df.drop(drawn.index)``.

    Parameters
    ----------
    tbl : table
        The rows to draw from.
    size : int
        How many to draw.
    replace : bool, default False
        Whether a row can be drawn again.
    weight : str or array-like, optional
        A column, or one weight per row.
    group_by : str or list of str, optional
        The columns of R's ``group_by()``. Groups come in sorted order, capitals first.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> sample_n({"x": range(1, 11)}, 3, seed=1)["x"].tolist()
    [9, 4, 7]
    """
    size = number("size", size, 0)
    table = table_to_split(tbl, "tbl")
    groups, weights = _groups(table, group_by, "group_by"), _weights(weight, "weight", table, "tbl")
    return _drawn(table, groups, lambda counts: np.full(len(counts), size), replace, weights, seed)


@public
def sample_frac(
    tbl: object,
    size: float = 1,
    replace: bool = False,
    weight: object = None,
    *,
    group_by: Columns = None,
    seed: Seed = None,
) -> pd.DataFrame:
    """Draw a share of the rows, rounded to the nearest count. The rest is as in ``sample_n``.

    Parameters
    ----------
    tbl : table
        The rows to draw from.
    size : float, default 1
        The share to draw.
    replace, weight, group_by, seed
        As in ``sample_n``.

    Examples
    --------
    >>> sample_frac({"x": range(1, 11)}, 0.29, seed=1)["x"].tolist()
    [9, 4, 7]
    """
    size = number("size", size, 0, math.inf if flag("replace", replace) else 1)
    table = table_to_split(tbl, "tbl")
    groups, weights = _groups(table, group_by, "group_by"), _weights(weight, "weight", table, "tbl")
    return _drawn(table, groups, lambda counts: np.rint(counts * size), replace, weights, seed)


@public
def slice_sample(
    data: object,
    *,
    n: float | None = None,
    prop: float | None = None,
    by: Columns = None,
    weight_by: object = None,
    replace: bool = False,
    group_by: Columns = None,
    seed: Seed = None,
) -> pd.DataFrame:
    """Draw ``n`` rows, or a share ``prop`` rounded down, as dplyr does. The default is one row.

    A group that is too small gives all its rows, and a negative size is how much to leave out.
    Groups ``by`` columns come in order of appearance. The rest is as in ``sample_n``.

    Parameters
    ----------
    data : table
        The rows to draw from.
    weight_by
        As ``weight`` in ``sample_n``.
    replace, group_by, seed
        As in ``sample_n``.

    Examples
    --------
    >>> slice_sample({"x": range(1, 11)}, prop=0.29, seed=1)["x"].tolist()
    [9, 4]
    """
    if n is not None and prop is not None:
        raise InputError("Give `n` or `prop`, but not both.")
    if by is not None and group_by is not None:
        raise InputError("Give `by` or `group_by`, but not both.")
    if prop is not None:
        amount = number("prop", prop)
    else:
        amount = 1 if n is None else n if n == math.inf else number("n", n)
        if amount < math.inf and amount % 1:
            raise InputError(f"`n` must be a whole number, but it is {n}. For a share, use `prop`.")

    def sizes(counts: IntArray) -> FloatArray:
        wanted: FloatArray = np.full(len(counts), float(amount))
        if prop is not None:
            wanted *= counts
        if amount < 0:
            return np.maximum(np.ceil(counts + wanted), 0)
        return wanted if replace else np.minimum(wanted, counts)

    table = table_to_split(data, "data")
    groups = _groups(table, group_by, "group_by") if by is None else _groups(table, by, "by")
    weights = _weights(weight_by, "weight_by", table, "data")
    return _drawn(table, groups, sizes, replace, weights, seed)


def _weights(value: object, name: str, table: pd.DataFrame, table_name: str) -> pd.Series | None:
    """Return checked weights, under their argument's name."""
    if value is None:
        return None
    column = column_or_vector(value, name, table, table_name)
    return pd.Series(sampling_weights(column, name, len(table)), name=name, copy=False)


def _groups(table: pd.DataFrame, labels: Columns, name: str) -> PackedRowSets | None:
    """Group rows in sorted order for "group_by", and in order of appearance for "by"."""
    listed = labels if isinstance(labels, list | tuple) else [] if labels is None else [labels]
    if not listed:
        return None
    if not all(map(pd.api.types.is_scalar, listed)):
        raise InputError(f"`{name}` must be a column's name, or a list of names.")
    in_order = name == "group_by"
    codes, count = _coded(column_named(table, listed[0], name), name, in_order)
    for label in listed[1:]:
        inner, width = _coded(column_named(table, label, name), name, in_order)
        codes, count = _coded(pd.Series(codes * width + inner), name, in_order)
    return PackedRowSets.grouped(codes, count)


def _coded(column: pd.Series, name: str, in_order: bool) -> tuple[IntArray, int]:
    """Number the distinct values. In order, text goes by code points and missing values last."""
    values = as_categorical(column) if kind_of(column, name) == "factor" else column
    codes, distinct = pd.factorize(values, sort=in_order, use_na_sentinel=in_order)
    missing = codes < 0
    codes[missing] = len(distinct)
    return codes, len(distinct) + int(missing.any())


def _drawn(
    table: pd.DataFrame,
    groups: PackedRowSets | None,
    sizes_of: Callable[[IntArray], FloatArray],
    replace: bool,
    weights: pd.Series | None,
    seed: Seed,
) -> pd.DataFrame:
    """Draw from each group in turn. A fraction of a row in a size is cut off."""
    counts = np.array([len(table)]) if groups is None else groups.sizes()
    wanted, replace = sizes_of(counts), flag("replace", replace)
    if not replace and (wanted > counts).any():
        source = "the table" if groups is None else "the smallest group"
        raise InputError(
            f"`size` must be at most the {counts.min()} rows of {source}, but it is "
            f"{wanted.max():.15g}. Use replace=True to repeat rows."
        )
    if wanted.sum() > LARGEST_INTEGER:
        raise InputError(f"A sample can have at most {LARGEST_INTEGER:,} rows. Ask for fewer.")
    sizes = wanted.astype(np.intp)
    with drawing_from(seed) as stream:
        if weights is None:
            picks = stream.samples(counts, sizes, replace)
        else:
            values, name = weights.to_numpy(), str(weights.name)
            shares = [values] if groups is None else [values[rows] for rows in groups]
            parts = [
                weighted_indices(stream, share, size, replace, name)
                for share, size in zip(shares, sizes.tolist(), strict=True)
                if size
            ]
            picks = np.concatenate([np.zeros(0, np.intp), *parts])
        if groups is not None:
            picks = groups.rows[np.repeat(groups.offsets[:-1], sizes) + picks]
        return table.take(picks)

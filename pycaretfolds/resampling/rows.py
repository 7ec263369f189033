"""Row positions whose negative is "all the other rows", as in R."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pycaretfolds.core.arguments import whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError


def checked_positions(positions: ArrayLike, n_rows: int, name: str, base: int = 0) -> IntArray:
    """Return a copy that counts from 0, given row numbers that count from `base`, or a mask."""
    values = np.asarray(positions)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.dtype == bool and values.shape == (n_rows,):
        return np.flatnonzero(values)
    whole = values.dtype.kind in "iu" or (values.dtype.kind == "f" and not (values % 1).any())
    if values.ndim != 1 or not whole:
        raise InputError(f"{name} must be a vector of whole row numbers, but it is not.")
    if len(values) and not base <= values.min() <= values.max() < n_rows + base:
        outside = values[(values < base) | (values >= n_rows + base)][0]
        hint = " R counts from 1: subtract 1." if base == 0 and outside == n_rows else ""
        raise InputError(
            f"{name} must hold rows from {base} to {n_rows - 1 + base}, "
            f"but it holds {outside:.0f}.{hint}"
        )
    return values.astype(np.intp) - base


def other_rows(positions: IntArray, n_rows: int) -> IntArray:
    """Return the rows not among `positions`, ascending."""
    absent = np.ones(n_rows, bool)
    absent[positions] = False
    return np.flatnonzero(absent)


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Rows) else value


def _of_plain(method: str) -> Any:
    def call(self: "Rows", *args: Any, **kwargs: Any) -> Any:
        return getattr(np.asarray(self), method)(*args, **kwargs)

    return call


class Rows(np.ndarray[Any, np.dtype[np.intp]]):
    """Read-only 0-based positions in a table of ``n_rows`` rows.

    ``-rows``, ``~rows`` and ``rows.complement()`` are the other rows, so R's ``df[-idx, ]`` is
    ``df.iloc[-idx]``. Slices stay ``Rows``; arithmetic and ``copy()`` give plain arrays.

    Examples
    --------
    >>> rows = Rows([0, 3], 5)
    >>> (-rows).tolist(), rows.to_r().tolist()
    ([1, 2, 4], [1, 4])
    """

    n_rows: int | None

    def __new__(cls, positions: ArrayLike, n_rows: int) -> "Rows":
        n_rows = whole_number("n_rows", n_rows, low=0)
        return as_rows(checked_positions(positions, n_rows, "`positions`"), n_rows)

    def complement(self) -> "Rows":
        """Return the table's other rows, ascending."""
        if self.n_rows is None:
            raise InputError("This array no longer knows its table. Use Rows(positions, n_rows).")
        return as_rows(other_rows(np.asarray(self), self.n_rows), self.n_rows)

    def to_r(self) -> IntArray:
        """Return R's row numbers, which count from 1."""
        return np.asarray(self) + 1

    def __neg__(self) -> "Rows":
        return self.complement()

    def __invert__(self) -> "Rows":
        return self.complement()

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        if self.n_rows is not None and np.ndim(part) == 1:
            return as_rows(part, self.n_rows)
        return part

    def __array_finalize__(self, source: Any) -> None:
        self.n_rows = None

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if "out" in kwargs:
            kwargs["out"] = tuple(map(_plain, kwargs["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return super().__array_function__(function, types, tuple(map(_plain, args)), kwargs)

    def flatten(self, order: Any = "C") -> Any:
        return self[np.unravel_index(np.arange(self.size), self.shape, order)]

    ravel = flatten

    # pandas must not store Rows, or it would negate a column by complementing it. It unwraps
    # anything with this `_typ`, and keeps what the other methods return.
    _typ = "npy_extension"
    to_numpy = _of_plain("view")
    argsort = _of_plain("argsort")
    astype = _of_plain("astype")
    copy = _of_plain("copy")
    reshape = _of_plain("reshape")
    take = _of_plain("take")
    view = _of_plain("view")

    def __reduce__(self) -> Any:
        return as_rows, (np.array(self), self.n_rows)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.__reduce__()

    def __copy__(self) -> "Rows":
        return self

    def __deepcopy__(self, memo: Any) -> "Rows":
        return self

    def __repr__(self) -> str:
        shown = np.array2string(np.asarray(self), separator=", ", threshold=20, prefix="Rows(")
        return f"Rows({shown}, n_rows={self.n_rows})"


def as_rows(positions: IntArray, n_rows: int) -> Rows:
    """Wrap positions that are known to be valid, without copying them."""
    rows = np.asarray(positions, np.intp).view(Rows)
    rows.n_rows = n_rows
    rows.flags.writeable = False
    return rows

"""Row positions whose negative is "all the other rows", as in R."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from pycaretfolds.core.arguments import whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError

# numpy's functions that return positions if they are given some: picked from the first argument,
# from a list of arrays, or from the first two arguments.
_SELECTING = {
    *("sort", "partition", "unique", "unique_values", "flip", "flipud", "fliplr", "roll"),
    *("take", "take_along_axis", "delete", "insert", "repeat", "tile", "resize"),
    *("copy", "astype", "ravel", "reshape", "squeeze", "expand_dims", "atleast_1d", "atleast_2d"),
    *("transpose", "swapaxes", "moveaxis", "split", "array_split", "hsplit", "vsplit"),
}
_JOINING = {"concatenate", "hstack", "vstack", "stack", "column_stack"}
_SET_OPERATIONS = {"union1d", "intersect1d", "setdiff1d", "setxor1d"}


def checked_positions(positions: ArrayLike, n_rows: int, name: str, base: int = 0) -> IntArray:
    """Return a copy that counts from 0, given row numbers that count from `base`, or a mask."""
    values = np.asarray(positions.within(n_rows) if isinstance(positions, OtherRows) else positions)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.dtype == bool and values.shape == (n_rows,):
        return np.flatnonzero(values)
    whole = values.dtype.kind in "iu" or (values.dtype.kind == "f" and not (values % 1).any())
    if values.ndim != 1 or not whole:
        raise InputError(f"{name} must be a vector of whole row numbers, but it is not.")
    _reject_outside(values, n_rows, name, base)
    return values.astype(np.intp) - base


def _reject_outside(values: IntArray, n_rows: int, name: str, base: int = 0) -> None:
    if values.size and not base <= values.min() <= values.max() < n_rows + base:
        outside = values[(values < base) | (values >= n_rows + base)][0]
        hint = " R counts from 1: subtract 1." if base == 0 and outside == n_rows else ""
        raise InputError(
            f"{name} must hold rows from {base} to {n_rows - 1 + base}, "
            f"but it holds {outside:.0f}.{hint}"
        )


def other_rows(positions: IntArray, n_rows: int) -> IntArray:
    """Return the rows not among `positions`, ascending."""
    absent = np.ones(n_rows, bool)
    absent[positions] = False
    return np.flatnonzero(absent)


def _plain(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(np.asarray(item) if isinstance(item, Rows) else item for item in value)
    return np.asarray(value) if isinstance(value, Rows) else value


def _giving_plain(method: str) -> Any:
    def call(self: "Rows", *args: Any, **kwargs: Any) -> Any:
        return getattr(np.asarray(self), method)(*args, **kwargs)

    return call


def _giving_rows(method: str) -> Any:
    def call(self: "Rows", *args: Any, **kwargs: Any) -> Any:
        return self._derived(getattr(np.asarray(self), method)(*args, **kwargs))

    return call


class Rows(np.ndarray[Any, np.dtype[np.intp]]):
    """0-based positions in a table of ``n_rows`` rows. Those that a function returns are read-only.

    ``-rows`` and ``~rows`` are the other rows, so R's ``df[-idx, ]`` is ``df.iloc[-idx]``.
    Slicing, sorting, copying, reshaping, joining and numpy's set operations give ``Rows`` again.
    Arithmetic and ``np.asarray`` give plain numbers.

    As in R, ``df.iloc[-rows]`` keeps the further rows of a longer pandas table. numpy and polars
    do not show an index their length, so give it: ``array[rows.complement(len(array))]``.

    Parameters
    ----------
    positions : array-like
        Whole numbers from 0, or a mask.
    n_rows : int
        The length of the table, or its width if these are columns.
    axis : {0, 1}, optional
        Whether these are rows or columns. By default, the side of a table that has ``n_rows``
        entries, or else its longer side.

    Examples
    --------
    >>> rows = Rows([3, 0], 5)
    >>> (-np.sort(rows)).tolist(), rows.to_r().tolist()
    ([1, 2, 4], [4, 1])
    """

    #: None where the table is unknown. Such positions select rows, but refuse to be negated.
    n_rows: int | None
    axis: int | None

    def __new__(cls, positions: ArrayLike, n_rows: int, *, axis: int | None = None) -> "Rows":
        n_rows = whole_number("n_rows", n_rows, low=0)
        axis = None if axis is None else whole_number("axis", axis, 0, 1)
        return as_rows(checked_positions(positions, n_rows, "`positions`"), n_rows, axis)

    def complement(self, n_rows: int | None = None) -> "Rows":
        """Return the other rows of their own table, or of one of ``n_rows`` rows, ascending."""
        n_rows = self.n_rows if n_rows is None else whole_number("n_rows", n_rows, low=0)
        if n_rows is None:
            raise InputError(
                "These numbers are not positions in one known table, so their other rows are "
                "unknown. For positions, use rows.complement(len(df)), and note that R's 1:n is "
                "range(n). For index labels, use df.drop(rows). To negate them as numbers, use "
                "-np.asarray(rows)."
            )
        positions = np.asarray(self)
        _reject_outside(positions, n_rows, "The rows to leave out")
        return as_rows(other_rows(positions, n_rows), n_rows, self.axis)

    def to_r(self) -> IntArray:
        """Return R's row numbers, which count from 1."""
        return np.asarray(self) + 1

    def __neg__(self) -> "Rows":
        others = self.complement()
        return _viewed_as(OtherRows, others, others.n_rows, others.axis)

    def __invert__(self) -> "Rows":
        return -self

    def _derived(self, result: Any) -> Any:
        """Mark an array of these positions as being in the same table. Anything else passes."""
        if not _is_integer_array(result):
            return result
        return _viewed_as(Rows, result, self.n_rows, self.axis)

    @overload  # type: ignore[override]
    def __getitem__(self, key: int | np.integer[Any] | tuple[int, int]) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: object) -> "Rows": ...
    def __getitem__(self, key: Any) -> Any:
        return self._derived(np.asarray(self)[key])

    def __iter__(self) -> Iterator[Any]:
        plain = iter(np.asarray(self))
        return plain if self.ndim == 1 else map(self._derived, plain)

    def __array_finalize__(self, source: Any) -> None:
        self.n_rows = self.axis = None

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        if method == "__call__" and not kwargs and _negates(ufunc, inputs):
            return -self
        if "out" in kwargs:
            kwargs["out"] = _plain(kwargs["out"])
        return getattr(ufunc, method)(*_plain(inputs), **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        options = {name: _plain(value) for name, value in kwargs.items()}
        result = super().__array_function__(function, types, tuple(map(_plain, args)), options)
        given = [*args, *kwargs.values()]
        first = given[0] if given else ()
        if function.__name__ in _SELECTING and isinstance(first, Rows):
            return _marking_positions(function, result, first._derived)
        if function.__name__ in _JOINING:
            return _joined(result, first)
        if function is np.append:
            return _joined(result, given[:2])
        if function.__name__ in _SET_OPERATIONS:
            return _marking_positions(function, result, lambda array: _combined(array, given[:2]))
        return result

    if not TYPE_CHECKING:  # numpy's own annotations suit these
        compress = _giving_rows("compress")
        flatten = _giving_rows("flatten")
        ravel = _giving_rows("ravel")
        repeat = _giving_rows("repeat")
        reshape = _giving_rows("reshape")
        squeeze = _giving_rows("squeeze")
        swapaxes = _giving_rows("swapaxes")
        take = _giving_rows("take")
        transpose = _giving_rows("transpose")
        copy = __copy__ = _giving_rows("copy")
        T = property(transpose)

        def astype(self, *args, **kwargs):
            converted = np.asarray(self).astype(*args, **kwargs)
            # pandas' RangeIndex.take names a `casting`, and stores the result unchecked.
            return converted if "casting" in kwargs else self._derived(converted)

        argpartition = _giving_plain("argpartition")
        argsort = _giving_plain("argsort")
        view = _giving_plain("view")

    # pandas must not store Rows, or it would negate a column by complementing it. It unwraps
    # anything with this `_typ`.
    _typ = "npy_extension"
    to_numpy = _giving_plain("view")

    def __reduce__(self) -> Any:
        return _viewed_as, (type(self), np.array(self), self.n_rows, self.axis)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.__reduce__()

    def __deepcopy__(self, memo: Any) -> "Rows":
        return self.copy()

    def __repr__(self) -> str:
        shown = np.array2string(np.asarray(self), separator=", ", threshold=20, prefix="Rows(")
        return f"Rows({shown}, n_rows={self.n_rows})"


class OtherRows(Rows):
    """What ``-rows`` gives. pandas calls it with the table, whose further rows it then takes in."""

    def __call__(self, table: Any) -> Rows:
        shape = table.shape
        if self.axis is not None and len(shape) == 2:
            return self.within(shape[self.axis])
        # pandas does not say which side it is indexing. On the shorter one, these would overrun.
        known = self.n_rows or 0
        return self.within(known if known in shape else max(shape))

    def within(self, length: int) -> Rows:
        """Return these rows and those that a table of this length has beyond their own."""
        known, positions = self.n_rows or 0, np.asarray(self)
        if length > known:
            positions = np.concatenate([positions, np.arange(known, length)])
        return as_rows(positions, max(length, known), self.axis)

    def __neg__(self) -> Rows:  # type: ignore[override]
        return self.complement()

    def _derived(self, result: Any) -> Any:
        if _is_integer_array(result) and np.array_equal(result, np.asarray(self)):
            return _viewed_as(OtherRows, result, self.n_rows, self.axis)
        return super()._derived(result)


def as_rows(positions: IntArray, n_rows: int | None, axis: int | None = 0) -> Rows:
    """Wrap positions that are known to be valid, without copying them."""
    rows = _viewed_as(Rows, np.asarray(positions, np.intp), n_rows, axis)
    rows.flags.writeable = False
    return rows


def _viewed_as(kind: type[Rows], positions: IntArray, n_rows: int | None, axis: int | None) -> Rows:
    rows = np.asarray(positions).view(kind)
    rows.n_rows, rows.axis = n_rows, axis
    return rows


def _is_integer_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0 and value.dtype.kind in "iu"


def _negates(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> bool:
    """Spot the other spellings of `-rows`, such as `-1 * rows`."""
    if ufunc is np.multiply:
        return any(isinstance(factor, int | np.integer) and factor == -1 for factor in inputs)
    return ufunc is np.negative or ufunc is np.invert


def _marking_positions(function: Any, result: Any, mark: Callable[[Any], Any]) -> Any:
    """Mark each piece of a split, but only the first of several results: the rest are counts."""
    if isinstance(result, np.ndarray):
        return mark(result)
    if function.__name__.endswith("split"):
        return [mark(piece) for piece in result]
    return (mark(result[0]), *result[1:]) if isinstance(result, tuple) else result


def _combined(result: Any, parts: Sequence[Any]) -> Any:
    sources = [part for part in parts if isinstance(part, Rows)]
    is_beside_data = np.ndim(result) > 1 and len(sources) < len(parts)
    if is_beside_data or not sources or not _is_integer_array(result):
        return result
    lengths = {source.n_rows for source in sources}
    n_rows = lengths.pop() if len(lengths) == 1 else None
    axis = next((source.axis for source in sources if source.axis is not None), None)
    return _viewed_as(Rows, result, n_rows, axis)


def _joined(result: Any, parts: Sequence[Any]) -> Any:
    are_negated = result.ndim == 1 and all(isinstance(part, OtherRows) for part in parts)
    # R's c(-a, -b) keeps the rows that are in every part. If there are none, it was not meant.
    if are_negated and 1 < len(parts) <= np.bincount(result, minlength=1).max():
        raise InputError(
            "Joining -a and -b is ambiguous. To leave out both, as R's c(-a, -b) does, use "
            "-np.concatenate([a, b]). To list the other rows of each, join a.complement() and "
            "b.complement()."
        )
    return _combined(result, parts)

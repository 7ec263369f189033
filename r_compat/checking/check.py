"""One compared quantity, and how tables, vectors and single values are compared."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.rbase.formatting import as_character

_FLOAT_HOLDERS = (float, np.ndarray, pd.Series, pd.DataFrame)


@dataclass(frozen=True)
class Difference:
    """Where two results part, and what each has there."""

    where: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Check:
    """One quantity. Of its `compared` values, `differing` are further apart than `tolerance`.

    `largest` is the largest gap between two finite numbers, absolute up to 1 and relative above.
    It is None for rows and labels, which have no tolerance. A value that is missing on both sides
    is not counted as compared.
    """

    quantity: str
    compared: int
    differing: int = 0
    largest: float | None = None
    tolerance: float = 0.0
    first: Difference | None = None

    @property
    def passed(self) -> bool:
        return self.first is None


def mismatch(quantity: str, where: str, ours: object, theirs: object) -> Check:
    """Fail a quantity whose values cannot even be lined up."""
    return Check(quantity, 0, 1, first=Difference(where, str(ours), str(theirs)))


def shown(value: Any) -> str:
    """Spell a value in full, with text quoted so that odd characters stay visible."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "missing"
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return repr(value) if isinstance(value, str | float) else str(value)


def plain(label: object) -> str:
    """Spell a label, quoting it only if it would not print as it is."""
    return str(label) if str(label).isprintable() and str(label) else repr(str(label))


def compare_labels(quantity: str, ours: Iterable[Any], theirs: Iterable[Any]) -> Check:
    """Compare two sequences of names, in order."""
    left, right = list(ours), list(theirs)
    difference = _first_unlike(left, right, "")
    if difference is None:
        return Check(quantity, len(left))
    unlike = sum(not _alike(*pair) for pair in zip(left, right, strict=False))
    size = max(len(left), len(right))
    return Check(quantity, size, unlike + abs(len(left) - len(right)), first=difference)


def _alike(ours: Any, theirs: Any) -> bool:
    """Labels that went through R come back as R spells them, so 1 is "1" and True is "TRUE"."""
    return as_character(ours) == as_character(theirs)


def _first_unlike(ours: Sequence[Any], theirs: Sequence[Any], what: str) -> Difference | None:
    if ours == theirs:
        return None
    for position in range(max(len(ours), len(theirs))):
        pair = [side[position : position + 1] for side in (ours, theirs)]
        if not all(pair) or not _alike(pair[0][0], pair[1][0]):
            left, right = (shown(found[0]) if found else "nothing" for found in pair)
            return Difference(f"{what}position {position}", left, right)
    return None


def compare_tables(
    quantity: str,
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    tolerance: float = EXACT,
    row_name: Callable[[int], str] | None = None,
) -> Check:
    """Compare labels, then every cell. Given `row_name`, rows pair up by position alone."""
    if len(ours) != len(theirs):
        return mismatch(quantity, "number of rows", len(ours), len(theirs))
    unlike = _first_unlike(list(ours.columns), list(theirs.columns), "column name at ")
    if unlike is None and row_name is None and not ours.index.equals(theirs.index):
        unlike = _first_unlike(list(ours.index), list(theirs.index), "row name at ")
    if unlike is not None:
        return Check(quantity, 0, 1, first=unlike)
    compared = differing = 0
    gaps, cells = [], []
    for column in range(ours.shape[1]):
        left, right = ours.iloc[:, column], theirs.iloc[:, column]
        wrong, found = _column_differences(left, right, tolerance)
        compared += int((left.notna().to_numpy() | right.notna().to_numpy()).sum())
        differing += int(wrong.sum())
        gaps += [float(found.max())] if len(found) else []
        cells += [(int(wrong.argmax()), column)] if wrong.any() else []
    first = None
    if cells:
        row, column = min(cells)
        label = ours.index[row]
        place = f"position {label}" if isinstance(label, int | np.integer) else plain(label)
        parts = [place if row_name is None else row_name(row)]
        parts += [plain(ours.columns[column])] if ours.columns[column] != "" else []
        pair = (shown(side.iloc[row, column]) for side in (ours, theirs))
        first = Difference(", ".join(filter(None, parts)), *pair)
    largest = max(gaps, default=None)
    return Check(quantity, compared, differing, largest, tolerance if gaps else 0.0, first)


def _column_differences(
    ours: pd.Series, theirs: pd.Series, tolerance: float
) -> tuple[BoolArray, FloatArray]:
    """Flag the cells that differ, and measure the gaps between finite numbers."""
    missing = ours.isna().to_numpy(), theirs.isna().to_numpy()
    wrong, present = missing[0] != missing[1], ~(missing[0] | missing[1])
    left, right = ours[present].infer_objects(), theirs[present].infer_objects()
    kinds = left.dtype.kind + right.dtype.kind
    if "f" not in kinds or not set(kinds) <= set("fiub"):
        wrong[present] = _unlike_labels(left, right)
        return wrong, np.zeros(0)
    a, b = left.to_numpy(np.float64), right.to_numpy(np.float64)
    gaps = _gaps(a, b)
    wrong[present] = ~((a == b) | (gaps <= tolerance))
    return wrong, gaps[np.isfinite(gaps)]


def _unlike_labels(ours: pd.Series, theirs: pd.Series) -> BoolArray:
    left, right = np.asarray(ours), np.asarray(theirs)
    if left.dtype != right.dtype:
        left, right = ours.to_numpy(object), theirs.to_numpy(object)
    unlike: BoolArray = np.asarray(left != right, bool)
    unlike[unlike] = [not _alike(*pair) for pair in zip(left[unlike], right[unlike], strict=True)]
    return unlike


def compare_values(quantity: str, ours: Any, theirs: Any, tolerance: float = EXACT) -> Check:
    """Compare tables, vectors, matrices or single values. None is something that a side lacks."""
    if ours is None or theirs is None:
        left, right = ("nothing" if side is None else "values" for side in (ours, theirs))
        return Check(quantity, 0) if left == right else mismatch(quantity, "", left, right)
    if (check := _matching_floats(quantity, ours, theirs, tolerance)) is not None:
        return check
    labelled = all(isinstance(side, pd.Series | pd.DataFrame) for side in (ours, theirs))
    place = "" if pd.api.types.is_scalar(ours) else "position {}"
    tables = _as_table(ours), _as_table(theirs)
    return compare_tables(quantity, *tables, tolerance, None if labelled else place.format)


def _matching_floats(quantity: str, ours: Any, theirs: Any, tolerance: float) -> Check | None:
    """Pass the usual case without building tables, which costs more than many a call does."""
    if not all(isinstance(side, _FLOAT_HOLDERS) for side in (ours, theirs)):
        return None
    axes = (getattr(side, "axes", ()) for side in (ours, theirs))
    left, right = np.asarray(ours), np.asarray(theirs)
    if (
        not left.dtype == right.dtype == np.float64
        or left.shape != right.shape
        or not left.size
        or (left.ndim > 1 and isinstance(ours, pd.DataFrame) != isinstance(theirs, pd.DataFrame))
        or not all(a.is_(b) or a.tolist() == b.tolist() for a, b in zip(*axes, strict=False))
    ):
        return None
    largest = float(_gaps(left, right).max())  # NaN if any value is missing or infinite
    return Check(quantity, left.size, 0, largest, tolerance) if largest <= tolerance else None


def _gaps(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    with np.errstate(all="ignore"):
        gaps: FloatArray = np.abs(ours - theirs) / np.maximum(1, np.abs(theirs))
    return gaps


def _as_table(values: Any) -> pd.DataFrame:
    if getattr(values, "ndim", 1) == 2:
        return pd.DataFrame(values)
    if not isinstance(values, pd.Series):
        values = pd.Series([values] if pd.api.types.is_scalar(values) else values)
    return pd.DataFrame({"": values})


def total(quantity: str, checks: Iterable[tuple[str, Check]]) -> Check:
    """Add up the checks of a quantity's named parts."""
    parts = list(checks)
    first = next(
        (
            Difference(
                ", ".join(filter(None, [plain(name), found.where])), found.ours, found.theirs
            )
            for name, check in parts
            if (found := check.first)
        ),
        None,
    )
    return Check(
        quantity,
        sum(check.compared for _, check in parts),
        sum(check.differing for _, check in parts),
        max((check.largest for _, check in parts if check.largest is not None), default=None),
        max((check.tolerance for _, check in parts), default=0.0),
        first,
    )

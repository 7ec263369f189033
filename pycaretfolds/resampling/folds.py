"""The containers that splitters return."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pycaretfolds.core.arguments import one_of, public, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.formatting import format_table
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.row_sets import PackedRowSets, RowSets, complements
from pycaretfolds.resampling.rows import Rows, as_rows, checked_positions

Side = Literal["train", "test"]

_MOST_REPEATS = 10**6
_MOST_STORED = 10**9
_SHOWN_FOLDS = 12
_SHOWN_ROWS = 8


def repeat_count(name: str, times: object, n_rows: int) -> int:
    """Check a number of repeats, each of which stores up to `n_rows` row numbers."""
    return whole_number(name, times, high=max(min(_MOST_REPEATS, _MOST_STORED // n_rows), 1))


def numbered(prefix: str, count: int) -> list[str]:
    """caret's names, padded to one width: Fold1 to Fold9, but Fold01 to Fold10."""
    width = len(str(count))
    return [prefix + str(number).zfill(width) for number in range(1, count + 1)]


@dataclass(frozen=True, eq=False, repr=False)
class Folds(Printable, Mapping[str, Rows]):
    """An ordered mapping from caret's names to ``Rows``; ``folds[0]`` is the first.

    ``side`` says whether those are the rows trained on ("train") or held out ("test").
    The object itself can be scikit-learn's ``cv=``.
    """

    names: Sequence[str]
    train_sets: RowSets
    test_sets: RowSets
    side: Side
    n_rows: int
    provenance: Provenance

    @classmethod
    def holding_out(
        cls, names: Sequence[str], sets: RowSets, n_rows: int, provenance: Provenance
    ) -> "Folds":
        """Hold out each of `sets` and train on the rest."""
        return cls(names, complements(sets, n_rows), sets, "test", n_rows, provenance)

    @classmethod
    def training_on(
        cls, names: Sequence[str], sets: RowSets, n_rows: int, provenance: Provenance
    ) -> "Folds":
        """Train on each of `sets` and hold out the rest."""
        return cls(names, sets, complements(sets, n_rows), "train", n_rows, provenance)

    @classmethod
    @public
    def from_rows(
        cls,
        rows: Mapping[str, ArrayLike] | Iterable[ArrayLike],
        n_rows: int,
        *,
        side: Side,
        base: int,
    ) -> "Folds":
        """Build folds from lists of row numbers that count from ``base``: 1 for R's, or 0.

        Examples
        --------
        >>> folds = Folds.from_rows({"a": [1, 4], "b": [2, 3]}, 4, side="test", base=1)
        >>> folds["a"].tolist(), (-folds["a"]).tolist()
        ([0, 3], [1, 2])
        """
        one_of("side", side, ("train", "test"))
        n_rows, base = whole_number("n_rows", n_rows), whole_number("base", base, 0, 1)
        given = list(rows.values() if isinstance(rows, Mapping) else rows)
        if not given:
            raise InputError("There must be at least one fold, but none was given.")
        names = list(map(str, rows)) if isinstance(rows, Mapping) else None
        names = names or numbered("Resample", len(given))
        sets = [
            checked_positions(positions, n_rows, f"Fold {name!r}", base)
            for name, positions in zip(names, given, strict=True)
        ]
        repeating = [name for name, part in zip(names, sets, strict=True) if has_repeats(part)]
        if repeating and side == "test":
            raise InputError(f"Fold {repeating[0]!r} holds out a row twice. List each row once.")
        build = cls.holding_out if side == "test" else cls.training_on
        return build(names, PackedRowSets.of(sets, bool(repeating)), n_rows, Provenance())

    @property
    def sets(self) -> RowSets:
        """The row sets of this object's own side."""
        return self.train_sets if self.side == "train" else self.test_sets

    def showing(self, side: Side, names: Sequence[str] | None = None) -> "Folds":
        """Return the same splits as a mapping to the rows of `side`."""
        names = self.names if names is None else names
        return Folds(names, self.train_sets, self.test_sets, side, self.n_rows, self.provenance)

    def splits(self) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield plain ``(train, test)`` arrays, one pair at a time."""
        for train, test in zip(self.train_sets, self.test_sets, strict=True):
            yield np.require(train, np.intp, "O"), np.require(test, np.intp, "O")

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """``splits()``, under scikit-learn's name."""
        if X is not None:
            self.check_length(count_rows(X))
        return self.splits()

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """``len()``, under scikit-learn's name."""
        return len(self)

    def check_length(self, n_rows: int) -> None:
        """Refuse a table other than the one these folds were made for."""
        if n_rows != self.n_rows:
            raise InputError(
                f"These folds were made for {self.n_rows} rows, but the data has {n_rows}. "
                "Make them from the same rows, after dropping any."
            )

    def to_frame(self) -> pd.DataFrame:
        """Return each fold's rows, end to end: ``Resample`` and the 0-based ``row``."""
        listed = self.sets.packed()
        names = np.repeat(np.array(self.names, object), listed.sizes())
        return pd.DataFrame({"Resample": names, "row": listed.rows.astype(np.intp)})

    def to_r(self) -> dict[str, IntArray]:
        """Return R's row numbers, which count from 1."""
        return {name: rows.to_r() for name, rows in self.items()}

    @functools.cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __getitem__(self, key: str | int) -> Rows:
        if isinstance(key, str):
            if key not in self._positions:
                raise KeyError(f"There is no fold {key!r}. They are {quote_list(self.names, 3)}.")
            key = self._positions[key]
        elif isinstance(key, tuple):
            self._refuse_as_rows()
        elif not isinstance(key, int | np.integer):
            raise TypeError(f"A fold is picked by its name or its position, not by {key!r}.")
        count = len(self.names)
        if not -count <= key < count:
            raise IndexError(
                f"There is no fold at position {key}: positions count from 0, so the last of "
                f"{count} is folds[{count - 1}], or folds[{self.names[-1]!r}]."
            )
        return as_rows(self.sets[int(key) % count], self.n_rows)

    def _refuse_as_rows(self) -> NoReturn:
        raise InputError(
            "These are Folds, a mapping with one set of rows per resample, so they cannot select "
            f"rows as a whole. Pick one, as in folds[{self.names[0]!r}], or pass list=False to "
            "createDataPartition or createResample."
        )

    if not TYPE_CHECKING:  # to a type checker, these are plain errors

        def __array__(self, dtype=None, copy=None):
            if np.dtype(dtype).kind != "O":
                self._refuse_as_rows()
            cell = np.empty(1, object)  # pandas is storing this object in a table
            cell[0] = self
            return cell.reshape(())

        def __neg__(self):
            self._refuse_as_rows()

        __invert__ = __neg__

    def __contains__(self, key: object) -> bool:
        return key in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Folds)
            and (self.side, list(self.names)) == (other.side, list(other.names))
            and self.has_splits_of(other)
        )

    def has_splits_of(self, other: "Folds") -> bool:
        """Say whether both train and test on the same rows, whatever their names and sides."""
        return (
            (len(self), self.n_rows) == (len(other), other.n_rows)
            and all(map(np.array_equal, self.train_sets, other.train_sets))
            and all(map(np.array_equal, self.test_sets, other.test_sets))
        )

    def __str__(self) -> str:
        shown = range(min(len(self), _SHOWN_FOLDS))
        side = "training" if self.side == "train" else "held-out"
        table = {
            "train": [str(len(self.train_sets[position])) for position in shown],
            "test": [str(len(self.test_sets[position])) for position in shown],
        }
        sizes = format_table(table, [self.names[position] for position in shown], gap=2)
        starts = [f"{side} rows, from 0", *(_start(self.sets[position]) for position in shown)]
        lines = [f"{line}  {start}" for line, start in zip(sizes.split("\n"), starts, strict=False)]
        more = [f"and {len(self) - len(shown)} more"] if len(self) > len(shown) else []
        count = f"{len(self)} resample{'s' if len(self) > 1 else ''}"
        return "\n".join([f"{count} of {self.n_rows} rows", *lines, *more])


def _start(rows: IntArray) -> str:
    return " ".join(map(str, rows[:_SHOWN_ROWS])) + (" ..." if len(rows) > _SHOWN_ROWS else "")


def has_repeats(rows: IntArray) -> bool:
    """Say whether a row is listed twice."""
    return bool((np.diff(np.sort(rows)) == 0).any())


def count_rows(table: Any) -> int:
    """Count the rows of anything scikit-learn takes as X, sparse matrices included."""
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


@dataclass(frozen=True, repr=False)
class TimeSlices(Printable):
    """Windows to train on, and the rows that follow each. Both are ``Folds``."""

    train: Folds
    test: Folds

    def splits(self) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield plain ``(train, test)`` arrays, one pair at a time."""
        return self.train.splits()

    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """``splits()``, under scikit-learn's name."""
        return self.train.split(X)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the slices."""
        return len(self.train)

    def __str__(self) -> str:
        return str(self.train)

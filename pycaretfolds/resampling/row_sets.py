"""Sequences of row sets, stored so that leave-one-out and time slices cost linear memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.compiled import INTERPRETED_STEPS, Kernel
from pycaretfolds.resampling.rows import other_rows


class RowSets(ABC):
    """One array of row positions per resample."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, position: int) -> IntArray: ...

    @abstractmethod
    def sizes(self) -> IntArray:
        """Count the rows in each set."""

    def __iter__(self) -> Iterator[IntArray]:
        return (self[position] for position in range(len(self)))

    def packed(self) -> "PackedRowSets":
        """Return all the sets end to end."""
        return self.between(0, len(self))

    def between(self, start: int, stop: int) -> "PackedRowSets":
        """Return the sets from `start` up to `stop`, end to end."""
        return PackedRowSets.of([self[position] for position in range(start, stop)])


@dataclass(frozen=True, eq=False)
class PackedRowSets(RowSets):
    """Sets laid end to end: set `i` is `rows[offsets[i]:offsets[i + 1]]`."""

    rows: IntArray
    offsets: IntArray
    may_repeat: bool = False

    @classmethod
    def of(cls, sets: Sequence[IntArray], may_repeat: bool = False) -> "PackedRowSets":
        return cls(np.concatenate(sets), offsets_of([len(rows) for rows in sets]), may_repeat)

    @classmethod
    def joined(cls, parts: Sequence["PackedRowSets"]) -> "PackedRowSets":
        """The sets of each part in turn. None may repeat a row."""
        sizes = np.concatenate([part.sizes() for part in parts])
        return cls(np.concatenate([part.rows for part in parts]), offsets_of(sizes))

    @classmethod
    def whole(cls, n_rows: int) -> "PackedRowSets":
        """One set of all the rows."""
        return cls(np.arange(n_rows), np.array([0, n_rows]))

    @classmethod
    def singles(cls, n_rows: int) -> "PackedRowSets":
        """Each row on its own."""
        return cls(np.arange(n_rows), np.arange(n_rows + 1))

    @classmethod
    def grouped(cls, codes: IntArray, groups: int) -> "PackedRowSets":
        """The rows of each code from 0 to `groups - 1`, ascending."""
        offsets = offsets_of(count_codes(codes, groups))
        rows = np.empty(len(codes), np.intp)
        _distribute.sized(len(codes))(codes, offsets[:-1].copy(), rows)
        return cls(rows, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> IntArray:
        return self.rows[self.offsets[position] : self.offsets[position + 1]]

    def sizes(self) -> IntArray:
        return self.offsets[1:] - self.offsets[:-1]

    def owners(self) -> IntArray:
        """Say which set each of `rows` is in."""
        return np.repeat(np.arange(len(self)), self.sizes())

    def between(self, start: int, stop: int) -> "PackedRowSets":
        offsets = self.offsets[start : stop + 1]
        return PackedRowSets(
            self.rows[offsets[0] : offsets[-1]], offsets - offsets[0], self.may_repeat
        )

    def without_empty(self) -> "PackedRowSets":
        offsets = self.offsets[np.concatenate(([True], self.sizes() > 0))]
        return PackedRowSets(self.rows, offsets, self.may_repeat)


@dataclass(frozen=True, eq=False)
class Complements(RowSets):
    """The rows that each of `others` leaves out."""

    others: RowSets
    n_rows: int

    def __len__(self) -> int:
        return len(self.others)

    def __getitem__(self, position: int) -> IntArray:
        return other_rows(self.others[position], self.n_rows)

    def sizes(self) -> IntArray:
        if isinstance(self.others, PackedRowSets) and self.others.may_repeat:
            return np.array([len(rows) for rows in self])
        return self.n_rows - self.others.sizes()


@dataclass(frozen=True, eq=False)
class Ranges(RowSets):
    """Runs of consecutive rows. Neither `starts` nor `stops` ever falls."""

    starts: IntArray
    stops: IntArray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, position: int) -> IntArray:
        return np.arange(self.starts[position], self.stops[position])

    def sizes(self) -> IntArray:
        return self.stops - self.starts

    def between(self, start: int, stop: int) -> PackedRowSets:
        starts = self.starts[start:stop]
        sizes = self.stops[start:stop] - starts
        offsets = offsets_of(sizes)
        rows = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)
        return PackedRowSets(rows, offsets)


def complements(sets: RowSets, n_rows: int) -> RowSets:
    """Return the other side of each set."""
    return sets.others if isinstance(sets, Complements) else Complements(sets, n_rows)


def offsets_of(sizes: Sequence[int] | np.ndarray) -> IntArray:
    """Return the bounds of pieces of these sizes laid end to end."""
    offsets = np.zeros(len(sizes) + 1, np.intp)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def count_codes(codes: IntArray, groups: int) -> IntArray:
    """Count each code from 0 to `groups - 1`."""
    if len(codes) < INTERPRETED_STEPS:
        return np.bincount(codes, minlength=groups)
    counts = np.zeros(groups, np.intp)
    _count.compiled(codes, counts)  # bincount makes three passes
    return counts


@Kernel
def _count(codes: IntArray, counts: IntArray) -> None:
    for code in codes:
        counts[np.uint64(code)] += 1


@Kernel
def _distribute(codes: IntArray, cursors: IntArray, out: IntArray) -> None:
    for row in range(len(codes)):
        code = np.uint64(codes[row])
        out[np.uint64(cursors[code])] = row
        cursors[code] += 1


def partition_bounds(sets: PackedRowSets, n_rows: int) -> IntArray | None:
    """If the sets are one partition of the rows after another, return which set starts each."""
    repeats, extra = divmod(len(sets.rows), n_rows)
    if extra or not repeats:
        return None
    ends = np.arange(repeats + 1) * n_rows
    bounds = np.searchsorted(sets.offsets, ends)
    covered = np.zeros((repeats, n_rows), bool)
    for seen, rows in zip(covered, sets.rows.reshape(repeats, n_rows), strict=True):
        seen[rows] = True
    return bounds if covered.all() and (sets.offsets[bounds] == ends).all() else None

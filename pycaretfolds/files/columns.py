"""The type of each column of text, chosen as read.csv would unless that is plainly a mistake."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.files import dates, numbers
from pycaretfolds.files.options import Options, UnclearCell

_ANY_NUMBER = "|".join(numbers.number_pattern(mark, grouped=True) for mark in ".,")
_LOGICAL = re.compile("T|F|(?i:true|false)")
_MOST_LABELS = 1000
_MOST_DOSES = 6
_PROBED_CELLS = 1000


def decimal_mark(columns: Sequence[pa.ChunkedArray]) -> str | None:
    """Return the mark that more columns show to be the decimal one, if either is."""
    points, commas = (
        sum(numbers.shows_decimal(cells[:_PROBED_CELLS], mark) for cells in columns)
        for mark in ".,"
    )
    return None if points == commas else "." if points > commas else ","


@dataclass(frozen=True)
class ColumnTyper:
    """Types the columns of one file. `mark` is None if its decimal mark is not known."""

    place: Callable[[int], str]
    mark: str | None
    is_workbook: bool
    options: Options

    def values(self, raw: pa.ChunkedArray) -> Any:
        """Return numbers, logicals or dates, an UnclearCell, or None for labels. It never warns."""
        # A workbook's numbers have no leading zeros, so "007" was saved as text on purpose.
        if self.is_workbook and pc.any(pc.match_substring_regex(raw, r"^0\d+$")).as_py():
            return None
        values = numbers.tidy_numbers(raw, self.options.na, self.mark or ".", not self.is_workbook)
        if values is not None and (self.mark or values.dtype.kind == "i"):
            return values
        cells = pc.utf8_trim_whitespace(raw)
        missing = numbers.among(cells, self.options.gaps)
        try:
            values = self._converted(cells.filter(~missing) if missing.any() else cells)
        except UnclearCell as unclear:
            return unclear
        if isinstance(values, np.ndarray | None):
            return None if values is None else numbers.with_missing(values, missing)
        times = values.take(pa.array(np.cumsum(~missing) - 1, mask=missing))
        return times.to_pandas(types_mapper=dates.DATE_TYPES.get)

    def column(self, name: str, raw: pa.ChunkedArray, values: Any) -> Any:
        """Complete what `values` found, complaining only of a column that is used."""
        if not isinstance(values, UnclearCell | None):
            return values
        cells = pc.utf8_trim_whitespace(raw)
        if values is not None and self.options.used(name):
            cell, problem, advice = values.args
            raise InputError(
                f"Column {name!r} has {cell[:60]!r} on {self._place_of(cell, cells)}, "
                f"{problem}. {advice}, or name the column in `text` to keep it as labels."
            )
        # readxl takes an empty cell to be missing, but read.csv does not.
        na = ("", *self.options.na) if self.is_workbook else self.options.na
        labels = pc.if_else(numbers.among(cells, na), pa.scalar(None, pa.string()), cells)
        if self.options.used(name) and name not in self.options.text:
            self._warn_of_odd_labels(name, labels)
        return labels.to_pandas()

    def _place_of(self, cell: str, cells: pa.ChunkedArray) -> str:
        return self.place(pc.index(cells, cell).as_py())

    def _converted(self, cells: pa.ChunkedArray) -> Any | None:
        """Convert cells of which none is missing, or return None for labels."""
        if not len(cells):
            return np.zeros(0, bool)
        mark, grouped = self.mark or ".", self.options.decimal is not None
        if (values := numbers.any_numbers(cells, mark, not self.is_workbook, grouped)) is not None:
            pointed = [] if self.mark else cells.filter(pc.match_substring(cells, "."))
            if len(pointed) and not numbers.shows_decimal(pointed, "."):
                raise self._stray(pointed[0].as_py())
            return values
        counts = pc.value_counts(cells)
        distinct, times = counts.field("values"), counts.field("counts").to_numpy()

        def mostly(flags: Any) -> bool:
            flags = flags.to_numpy(zero_copy_only=False)
            return bool(2 * times[flags].sum() > len(cells) or 2 * flags.sum() > len(flags))

        if len(distinct) < _MOST_LABELS and all(map(_LOGICAL.fullmatch, distinct.tolist())):
            return numbers.among(cells, [word for word in distinct.tolist() if word[0] in "Tt"])
        if pc.any(dates.date_like(distinct[:10])).as_py() and mostly(dates.date_like(distinct)):
            return dates.as_times(distinct, self.options.dates).take(pc.index_in(cells, distinct))
        # A few values that recur, such as doses of 5% and 10%, make a fair factor.
        varied = len(distinct) > min(_MOST_DOSES, len(cells) / 3)
        like = f"{_ANY_NUMBER}|{numbers.NUMBER_LIKE}" if varied else _ANY_NUMBER
        if mostly(pc.match_substring_regex(distinct, like)):
            fits = pc.match_substring_regex(distinct, numbers.number_pattern(mark, grouped))
            raise self._stray(distinct.filter(pc.invert(fits))[0].as_py())
        return None

    def _stray(self, cell: str) -> UnclearCell:
        if pc.match_substring_regex(cell, _ANY_NUMBER).as_py() and not self.options.decimal:
            return UnclearCell(
                cell,
                "which is a number only if its marks are known",
                'Set `decimal` to "." or "," and the other will be taken to mark thousands',
            )
        return UnclearCell(
            cell,
            "which is not a number, so R would make the whole column a factor",
            "Correct it, add it to `na` if it means missing",
        )

    def _warn_of_odd_labels(self, name: str, labels: pa.ChunkedArray) -> None:
        if empty := pc.sum(pc.equal(labels, "")).as_py():
            warn(
                f"Column {name!r} is empty in {empty} of {len(labels)} rows. As in R, that is the "
                'label "", not a missing value. Add "" to `na` to make it missing.'
            )
        distinct = pc.unique(labels[: 2 * _MOST_LABELS])  # identifiers show at once
        distinct = pc.unique(labels).drop_null() if len(distinct) < _MOST_LABELS else distinct
        spellings: dict[str, str] = {}
        for label in distinct.to_pylist() if len(distinct) < _MOST_LABELS else ():
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if (other := spellings.setdefault(plain, label)) != label:
                warn(
                    f"Column {name!r} has both {other!a} and {label!a} (first on "
                    f"{self._place_of(label, labels)}). As in R, they are different labels."
                )
                return

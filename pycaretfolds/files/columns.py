"""The type of each column of text, chosen as read.csv would unless that is plainly a mistake."""

import functools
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

_LOGICALS = {"true": True, "false": False}
_MOST_COMPARED_LABELS = 1000
_MOST_DOSES = 6
_PROBED_CELLS = 1000


@dataclass(frozen=True)
class ColumnTyper:
    """Types the `columns` of one file. `sep` is None for a workbook, whose numbers are exact."""

    columns: Sequence[pa.ChunkedArray]
    place: Callable[[int], str]
    sep: str | None
    options: Options

    def values(self, raw: pa.ChunkedArray) -> Any:
        """Return numbers, logicals or dates, an UnclearCell, or None for labels. It never warns."""
        # A workbook's numbers have no leading zeros, so "007" was saved as text on purpose.
        if self.sep is None and pc.any(pc.match_substring_regex(raw, r"^0\d+$")).as_py():
            return None
        try:
            if (values := self._numbers(raw, numbers.tidy_numbers, na=self.options.na)) is None:
                cells = pc.utf8_trim_whitespace(raw)
                missing = numbers.among(cells, self.options.gaps)
                values = _spread(self._values(cells.filter(~missing)), missing)
        except UnclearCell as unclear:
            return unclear
        return values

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
        missing = numbers.among(cells, self.options.na if self.sep else ("", *self.options.na))
        labels = pc.if_else(missing, pa.scalar(None, pa.string()), cells)
        if self.options.used(name) and name not in self.options.text:
            self._warn_of_odd_labels(name, labels)
        return labels.to_pandas()

    @property
    def _marks(self) -> str:
        return self.options.decimal or ("." if self.sep in (",", None) else ".,")

    @functools.cached_property
    def _marks_shown(self) -> list[str]:
        heads = [cells[:_PROBED_CELLS] for cells in self.columns]
        return [m for m in self._marks if any(numbers.shows_decimal(cells, m) for cells in heads)]

    def _place_of(self, cell: str, cells: pa.ChunkedArray) -> str:
        return self.place(pc.index(cells, cell).as_py())

    def _values(self, cells: pa.ChunkedArray) -> Any | None:
        """Convert cells of which none is missing, or return None for labels."""
        if not len(cells):
            return np.zeros(0, bool)
        grouped = self.options.decimal is not None
        if (values := self._numbers(cells, numbers.any_numbers, grouped=grouped)) is not None:
            return values
        counts = pc.value_counts(cells)
        distinct, times = counts.field("values"), counts.field("counts").to_numpy()

        def mostly(flags: Any) -> bool:
            flags = flags.to_numpy(zero_copy_only=False)
            return bool(2 * times[flags].sum() > len(cells) or 2 * flags.sum() > len(flags))

        if len(distinct) < _MOST_COMPARED_LABELS and (truths := _logicals(distinct.to_pylist())):
            return np.array(truths)[pc.index_in(cells, distinct).to_numpy()]
        if pc.any(dates.date_like(distinct[:10])).as_py() and mostly(dates.date_like(distinct)):
            return dates.as_times(distinct, self.options.dates).take(pc.index_in(cells, distinct))
        patterns = (numbers.number_pattern(mark, grouped) for mark in self._marks)
        fits = max((pc.match_substring_regex(distinct, p) for p in patterns), key=np.count_nonzero)
        number_like = pc.match_substring_regex(distinct, numbers.NUMBER_LIKE)
        # A few values that recur, such as doses of 5% and 10%, make a fair factor.
        varied = len(distinct) > min(_MOST_DOSES, len(cells) / 3)
        if mostly(pc.or_(number_like, fits) if varied else fits):
            raise self._stray(distinct.filter(pc.invert(fits))[0].as_py())
        return None

    def _numbers(self, cells: pa.ChunkedArray, read: Callable[..., Any], **how: Any) -> Any | None:
        for mark in self._marks:
            if (values := read(cells, mark=mark, as_r=self.sep is not None, **how)) is not None:
                if len(self._marks) > 1 and self.sep != " " and values.dtype.kind == "f":
                    self._reject_possible_thousands(cells, mark)
                return values
        return None

    def _reject_possible_thousands(self, cells: pa.ChunkedArray, mark: str) -> None:
        if numbers.shows_decimal(cells, mark) or self._marks_shown == [mark]:
            return
        if len(marked := cells.filter(pc.match_substring_regex(cells, rf"\d[{mark}]\d"))):
            problem = f"where {mark!r} may mark decimals or thousands"
            raise UnclearCell(marked[0].as_py(), problem, 'Set `decimal` to "." or ","')

    def _stray(self, cell: str) -> UnclearCell:
        spellings = "|".join(numbers.number_pattern(mark, True) for mark in ".,")
        if pc.match_substring_regex(cell, spellings).as_py() and not self.options.decimal:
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
        distinct = pc.unique(labels).drop_null()
        spellings: dict[str, str] = {}
        for label in distinct.to_pylist() if len(distinct) < _MOST_COMPARED_LABELS else ():
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if (other := spellings.setdefault(plain, label)) != label:
                warn(
                    f"Column {name!r} has both {other!a} and {label!a} (first on "
                    f"{self._place_of(label, labels)}). As in R, they are different labels."
                )
                return


def _logicals(words: list[str]) -> list[bool] | None:
    spelt = [{"T": "true", "F": "false"}.get(word, word.lower()) for word in words]
    return [_LOGICALS[word] for word in spelt] if _LOGICALS.keys() >= set(spelt) else None


def _spread(values: Any, missing: Any) -> Any:
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        return None if values is None else numbers.with_missing(values, missing)
    times = values.take(pa.array(np.cumsum(~missing) - 1, mask=missing))
    return times.to_pandas(types_mapper=dates.DATE_TYPES.get)

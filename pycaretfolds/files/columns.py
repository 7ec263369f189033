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
class Typist:
    """Types the `columns` of one file. `sep` is None for a workbook, whose numbers are exact."""

    columns: Sequence[pa.ChunkedArray]
    place: Callable[[int], str]
    sep: str | None
    options: Options

    def typed(self, name: str, raw: pa.ChunkedArray) -> Any:
        """Return numbers, logicals, dates or labels."""
        cells = pc.utf8_trim_whitespace(raw)
        if name not in self.options.text:
            missing = _among(cells, ("", "NA", *self.options.na))
            try:
                values = self._values(cells.filter(~missing))
            except UnclearCell as unclear:
                if self.options.used(name):
                    cell, problem, advice = unclear.args
                    raise InputError(
                        f"Column {name!r} has {cell[:60]!r} on {self._place_of(cell, cells)}, "
                        f"{problem}. {advice}, or name the column in `text` to keep it as labels."
                    ) from None
            else:
                if values is not None:
                    return _spread(values, missing)
        return self._labels(name, cells)

    def plain(self, raw: pa.ChunkedArray) -> Any | None:
        """Return a column of nothing but tidy numbers. Other threads may call this."""
        if any(character.isdigit() for word in self.options.na for character in word):
            return None
        try:
            return self._plain_numbers(raw)
        except UnclearCell:
            return None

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
        if (values := self._plain_numbers(cells)) is not None:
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
        grouped = self.options.decimal is not None
        fits = {
            mark: pc.match_substring_regex(distinct, numbers.number_pattern(mark, grouped))
            for mark in self._marks
        }
        mark = max(fits, key=lambda mark: pc.sum(fits[mark]).as_py())
        if pc.all(fits[mark]).as_py():
            return numbers.plain_numbers(numbers.respelt(cells, mark), ".", self.sep is not None)
        number_like = pc.match_substring_regex(distinct, numbers.NUMBER_LIKE)
        # A few values that recur, such as doses of 5% and 10%, make a fair factor.
        varied = len(distinct) > min(_MOST_DOSES, len(cells) / 3)
        if mostly(pc.or_(number_like, fits[mark]) if varied else fits[mark]):
            raise self._stray(distinct.filter(pc.invert(fits[mark]))[0].as_py())
        return None

    def _plain_numbers(self, cells: pa.ChunkedArray) -> Any | None:
        for mark in self._marks:
            values = numbers.plain_numbers(cells, mark, self.sep is not None)
            if values is not None:
                if len(self._marks) > 1 and self.sep != " " and values.dtype.kind == "f":
                    self._reject_possible_thousands(cells, mark)
                return values
        return None

    def _reject_possible_thousands(self, cells: pa.ChunkedArray, mark: str) -> None:
        if not numbers.shows_decimal(cells, mark) and self._marks_shown != [mark]:
            marked = cells.filter(pc.match_substring_regex(cells, rf"\d[{mark}]\d"))
            if len(marked):
                raise UnclearCell(
                    marked[0].as_py(),
                    f"where {mark!r} may mark decimals or thousands",
                    'Set `decimal` to "." or ","',
                )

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

    def _labels(self, name: str, cells: pa.ChunkedArray) -> Any:
        # readxl takes an empty cell to be missing, but read.csv does not.
        missing = _among(cells, (*self.options.na, *[""] * (self.sep is None)))
        labels = pc.if_else(missing, pa.scalar(None, pa.string()), cells)
        if self.options.used(name) and name not in self.options.text:
            self._warn_of_odd_labels(name, labels)
        return labels.to_pandas()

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


def _among(cells: pa.ChunkedArray, words: Sequence[str]) -> Any:
    return pc.is_in(cells, pa.array(words, pa.string())).to_numpy()


def _logicals(words: list[str]) -> list[bool] | None:
    spelt = [{"T": "true", "F": "false"}.get(word, word.lower()) for word in words]
    return [_LOGICALS[word] for word in spelt] if _LOGICALS.keys() >= set(spelt) else None


def _spread(values: Any, missing: Any) -> Any:
    if isinstance(values, np.ndarray):
        return numbers.with_missing(values, missing)
    positions = pa.array(np.cumsum(~missing) - 1, mask=missing)
    return values.take(positions).to_pandas()

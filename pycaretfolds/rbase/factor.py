"""R's factors: integer codes into ordered, named levels."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.tables import as_categorical, as_list, kind_of
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.formatting import as_character

_MOST_REMEMBERED = 100


@dataclass(frozen=True, eq=False)
class Factor:
    """`codes` index `levels`, with -1 for missing. `values` are the levels as Python had them."""

    codes: IntArray
    levels: tuple[str, ...]
    values: tuple[Any, ...]
    ordered: bool = False

    def counts(self) -> IntArray:
        """Count the rows of each level."""
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.levels) + 1)[1:]

    def with_levels(self, kept: Sequence[int] | IntArray) -> "Factor":
        """Keep the levels at these positions, in this order. Rows of other levels go missing."""
        recode = np.full(len(self.levels) + 1, -1, np.int32)
        recode[np.asarray(kept, np.intp)] = np.arange(len(kept))
        return Factor(
            recode[self.codes],
            tuple(self.levels[position] for position in kept),
            tuple(self.values[position] for position in kept),
            self.ordered,
        )

    def without_unused(self) -> "Factor":
        """R's `droplevels`."""
        return self.with_levels(np.flatnonzero(self.counts()))

    def to_pandas(self, codes: IntArray | None = None) -> pd.Categorical:
        """Return these rows, or other codes into the same levels, as a Categorical."""
        chosen: Any = self.codes if codes is None else codes
        if not _are_few_strings(self.values):
            return pd.Categorical.from_codes(chosen, pd.Index(self.values), ordered=self.ordered)
        return pd.Categorical.from_codes(chosen, dtype=_text_dtype(self.values, self.ordered))


def label_index(labels: Sequence[object]) -> pd.Index:
    """Return `pd.Index(labels)`, quickly if they were seen before."""
    if _are_few_strings(labels) and len(set(labels)) == len(labels):
        return _text_dtype(tuple(labels), False).categories.copy()
    return pd.Index(list(labels))


def _are_few_strings(labels: Sequence[object]) -> bool:
    return 0 < len(labels) <= _MOST_REMEMBERED and all(type(label) is str for label in labels)


@functools.lru_cache(maxsize=32)
def _text_dtype(labels: tuple[object, ...], ordered: bool) -> pd.CategoricalDtype:
    """pandas can take longer to check a few labels than a small model takes to predict."""
    return pd.CategoricalDtype(pd.Index(labels), ordered)


def as_factor(column: pd.Series, name: str) -> Factor:
    """R's `as.factor`: a Categorical keeps its levels, text is collated and numbers ascend."""
    kind = kind_of(column, name)
    if kind == "factor":
        labels = as_categorical(column)
        return spelt(labels.codes, as_list(labels.categories), bool(labels.ordered), name)
    if kind == "text":
        return collated(labels_as_found(column, name))
    codes, values = pd.factorize(column, sort=True)
    if kind != "number":
        return spelt(codes, values.tolist(), False, name)
    # Numbers that agree to 15 digits share a level.
    merged, levels = pd.factorize(np.array([as_character(value) for value in values], object))
    first = np.unique(merged, return_index=True)[1]
    return Factor(np.append(merged, -1)[codes], tuple(levels), tuple(values[first].tolist()))


def labels_as_found(column: pd.Series, name: str) -> Factor:
    """Code a column's distinct values in order of first appearance."""
    codes, values = distinct_values(column)
    return spelt(codes, as_list(values), False, name)


def distinct_values(column: pd.Series) -> tuple[IntArray, Any]:
    """Return what `pd.factorize` does, without the cost of an index of the values."""
    values: Any = column.values if isinstance(column.dtype, np.dtype) else column.array
    return pd.factorize(values)


def collated(labels: Factor) -> Factor:
    """Put the levels in R's order of text."""
    return labels.with_levels(text_order(labels.levels))


def spelt(codes: IntArray, values: list[Any], ordered: bool, name: str) -> Factor:
    """Name each level as R spells its value."""
    levels = tuple(map(as_character, values))
    if len(set(levels)) < len(levels):
        clashes = pd.Index(levels)[pd.Index(levels).duplicated()]
        raise InputError(
            f"`{name}` has different labels that R spells alike: {quote_list(clashes)}. "
            "Rename them."
        )
    return Factor(codes, levels, tuple(values), ordered)


def recoded(factor: Factor, like: Factor) -> Factor:
    """Match rows to another factor's levels by label. Rows with any other label go missing."""
    positions = {level: position for position, level in enumerate(like.levels)}
    recode = np.array([*(positions.get(level, -1) for level in factor.levels), -1], np.int32)
    return replace(like, codes=recode[factor.codes])


def matched(found: Factor, known: Factor, label: str, rows: BoolArray | None = None) -> Factor:
    """Match new rows to the training levels, refusing any other label among `rows`."""
    result = recoded(found, known)
    is_new = (result.codes < 0) & (found.codes >= 0) & (True if rows is None else rows)
    if is_new.any():
        unseen = [found.levels[code] for code in np.unique(found.codes[is_new])]
        raise InputError(
            f"{label} has new levels, which the model has never seen: {quote_list(unseen)}. "
            f"It knows {quote_list(known.levels)}. Drop or relabel those rows."
        )
    return result


def without_rows(factor: Factor) -> Factor:
    """Keep a factor's levels and none of its data."""
    return replace(factor, codes=np.zeros(0, np.int32))

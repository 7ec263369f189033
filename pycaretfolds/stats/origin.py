"""What ties a fit to the user's table: its call, its terms and the labels of its rows."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.tables import column_names
from pycaretfolds.formula.design import Design, Encoder
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.rewriting import without_dot
from pycaretfolds.formula.syntax import quoted, spelt_name
from pycaretfolds.formula.wrapping import wrapped_call
from pycaretfolds.stats.families import Family, as_family
from pycaretfolds.stats.new_rows import TableReader


class TermColumns(NamedTuple):
    """The labels of a term's variables, and its columns in the model matrix."""

    variables: tuple[str, ...]
    columns: range

    @property
    def label(self) -> str:
        return ":".join(self.variables)


def terms_of(design: Design) -> tuple[TermColumns, ...]:
    """List a design's terms. The intercept is not one, but it takes column 0."""
    return terms_with_widths(design.encoder, design.widths)


@functools.lru_cache(maxsize=32)
def terms_with_widths(encoder: Encoder, widths: tuple[int, ...]) -> tuple[TermColumns, ...]:
    """List an encoder's terms, given the number of columns of each."""
    variables, first, terms = encoder.terms.variables, int(encoder.terms.intercept), []
    for parts, width in zip(encoder.layout, widths, strict=True):
        labels = tuple(variables[part.position].label for part in parts)
        terms.append(TermColumns(labels, range(first, first + width)))
        first += width
    return tuple(terms)


def columns_of(terms: Iterable[TermColumns], intercept: bool) -> IntArray:
    """List the columns of any intercept and of these terms."""
    return np.array([*range(intercept), *(at for term in terms for at in term.columns)], np.intp)


@dataclass(frozen=True, eq=False)
class ModelCall:
    """A call of "lm" or "glm". `arguments` holds those that were given, in R's order.

    `data` is None for a model that `train` fitted to columns of its own making.
    """

    function: str
    formula: str
    arguments: Mapping[str, Any]

    @property
    def data(self) -> pd.DataFrame | None:
        table: pd.DataFrame | None = self.arguments["data"]
        return table

    @functools.cached_property
    def full_formula(self) -> str:
        """The formula with its dot written out."""
        if self.data is None:
            return self.formula
        return without_dot(self.formula, column_names(self.data))

    def __str__(self) -> str:
        written = {
            name.replace("_", "."): _written(name, value, self.data)
            for name, value in self.arguments.items()
        }
        return wrapped_call(self.function, self.formula, written)


def _written(name: str, value: object, table: pd.DataFrame | None) -> str:
    """Write an argument as in R. Its own name stands in for that of the caller's variable."""
    if name == "family":
        return _written_family(value)
    if name == "na_action":
        return str(value).replace("_", ".")
    if isinstance(value, str):
        return spelt_name(value) if table is not None and value in table.columns else value
    if isinstance(value, Mapping) and name == "control":
        return f"list({', '.join(f'{key} = {setting:g}' for key, setting in value.items())})"
    return f"{value:g}" if isinstance(value, int | float) else name


def _written_family(value: object) -> str:
    family = as_family(value)
    if isinstance(value, str):
        return quoted(family.name, '"')
    if family.link_name != family.distribution.default_link:
        return f'{family.name}(link = "{family.link_name}")'
    return f"{family.name}()" if isinstance(value, Family) else family.name


@dataclass(frozen=True, eq=False)
class Origin:
    """`labels` index the rows that were offered; `complete` flags those fitted, unless all were.

    With `pads`, as under R's `na.exclude`, results per row keep a place for the others.
    """

    call: ModelCall
    response: str
    terms: Sequence[TermColumns]
    reader: TableReader
    labels: pd.Index
    complete: BoolArray | None = None
    pads: bool = False

    @property
    def response_label(self) -> str:
        """The response as the formula writes it, in backticks if it needs them."""
        left = parse(self.call.formula)[0]
        return self.response if left is None else left.label

    @functools.cached_property
    def fitted_labels(self) -> pd.Index:
        return self.labels if self.complete is None else self.labels[self.complete]

    @property
    def n_incomplete(self) -> int:
        return len(self.labels) - len(self.fitted_labels)

    def per_row(
        self, values: FloatArray, among: BoolArray | None = None, filler: float = np.nan
    ) -> tuple[FloatArray, pd.Index]:
        """Pad and label values for the fitted rows, or for those of them that `among` flags."""
        if self.complete is None or not self.pads:
            return values, self.fitted_labels if among is None else self.fitted_labels[among]
        shown = np.ones(len(self.labels), bool)
        shown[self.complete] = True if among is None else among
        padded = np.full((np.count_nonzero(shown), *values.shape[1:]), filler, np.float64)
        padded[self.complete[shown]] = values
        return padded, self.labels[shown]

    def series(
        self, values: FloatArray, among: BoolArray | None = None, filler: float = np.nan
    ) -> "pd.Series[float]":
        """Return `per_row` as a Series of its own."""
        return pd.Series(*self.per_row(values, among, filler), dtype=float, copy=True)

"""What `train`'s lm and glm share: the origin of their `finalModel`, and their importance."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.syntax import Node, spelt_name
from pycaretfolds.models.data.readers import ColumnReader, holds_own_columns, reader_of
from pycaretfolds.models.protocol import Sample, Source
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.observations import with_intercept
from pycaretfolds.stats.origin import ModelCall, Origin, TermColumns


@dataclass(frozen=True, eq=False)
class _SourceReader:
    source: Source
    intercept: bool
    columns: IntArray | slice

    @property
    def variables(self) -> Sequence[str]:
        return () if self.source.reader is None else self.source.variables

    def read(self, table: pd.DataFrame, names: Sequence[str]) -> tuple[FloatArray, None]:
        reader, own = reader_of(self.source), tuple(names[self.intercept :])
        if holds_own_columns(table, own, self.source):
            x = ColumnReader(own, {}, {}).read(table)[0]
        else:
            x = reader.read(table)[0][:, self.columns]
        return with_intercept(x, self.intercept), None


def term_columns(
    names: Sequence[str], factor_of: Mapping[str, str], intercept: bool
) -> list[TermColumns]:
    """As in caret, each column is a term of its own, except the dummies of a factor in `x`."""
    terms, first = [], int(intercept)
    for label, dummies in itertools.groupby(names, lambda name: factor_of.get(name, name)):
        terms.append(TermColumns((label,), range(first, first + len(list(dummies)))))
        first = terms[-1].columns.stop
    return terms


def origin_of(
    sample: Sample,
    function: str,
    intercept: bool,
    options: Mapping[str, object],
    columns: IntArray | None = None,
) -> Origin:
    """Describe a fit to the final sample, or to these of its `columns`."""
    source = sample.source
    assert source is not None
    names = sample.names if columns is None else [sample.names[at] for at in columns]
    terms, formula = term_columns(names, sample.factor_of, intercept), source.formula
    if columns is not None:
        right = " + ".join(formula_label(term) for term in terms) or "1"
        formula = f"{cast(Node, parse(formula)[0]).label} ~ {right}"
    elif not (intercept or formula.endswith("- 1")):
        formula += " - 1"
    weighted = {} if sample.weights is None else {"weights": "weights"}
    call = ModelCall(function, formula, {**options, "data": None, **weighted})
    assert sample.labels is not None
    reader = _SourceReader(source, intercept, slice(None) if columns is None else columns)
    return Origin(call, source.response, terms, reader, sample.labels)


def formula_label(term: TermColumns) -> str:
    """Write a column's name, which may have backticks already, as one name in a formula."""
    return spelt_name(term.label.replace("`", ""))


@np.errstate(all="ignore")
def statistic_sizes(estimate: Estimate) -> pd.DataFrame:
    """caret's importance: the size of each predictor's t or z statistic."""
    first = int(estimate.rows.intercept)
    names = estimate.kept_names[first:]
    if isinstance(estimate, GeneralizedEstimate):
        lost = [] if first else list(names[:1])
    else:
        lost = [name for name in names if "Intercept" in name]
    if lost:
        raise InputError(
            f"caret's varImp takes {quote_list(lost)} for the intercept, and silently leaves it "
            "out. Its measure is the size of each statistic in summary(fit).coefficients."
        )
    sizes = np.abs(estimate.kept_coefficients / estimate.standard_errors)
    return pd.DataFrame({"Overall": sizes[first:]}, names)

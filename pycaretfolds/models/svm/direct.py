"""What `ksvm` and `svm` share as direct calls: the columns they scale, and reading new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.formula.parser import parse
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.direct.schema import RowsToPredict
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm.fitted import SupportVectorFit


def columns_to_scale(name: str, chosen: object, sample: Sample) -> BoolArray:
    """Read the argument `name`: one flag, or with x and y one for each column."""
    assert sample.source is not None
    if np.ndim(chosen) == 0:  # type: ignore[arg-type]
        terms = [sample.source.factor_of.get(column) for column in sample.names]
        spared = {term for term in set(terms) if term is not None and _is_lone_factor(term)}
        return np.array([flag(name, chosen) and term not in spared for term in terms])
    flags = np.asarray(chosen)
    if sample.source.by_formula or flags.dtype != bool or flags.shape != (len(sample.names),):
        raise argument_error(name, "True, False or, with x and y, one of those per column", chosen)
    return flags


def _is_lone_factor(term: str) -> bool:
    """R leaves its dummies unscaled, but not an interaction's, nor those of a backticked name."""
    node = parse(f"~ {term}")[1]
    return node.kind == "call" or (node.kind == "name" and node.name == term)


def reject_fractional_classes(sample: Sample) -> None:
    """Refuse measurements that a `type` would turn into one class for each value."""
    assert sample.source is not None
    values = () if sample.source.classes is None else sample.source.classes.values
    if any(isinstance(value, float) and value % 1 for value in values):
        raise InputError(
            f"Classes must be labels or whole numbers, but `{sample.source.response}` has "
            "fractions. Choose a regression, or convert it with .astype(str)."
        )


@dataclass(frozen=True, eq=False, repr=False)
class DirectSvm(DirectFit):
    """`core` is the fit that predicts, for one cost."""

    core: SupportVectorFit
    fitted_values: "pd.Series[Any] | None"

    def fitted(self) -> "pd.Series[Any]":
        """Return the predictions for the training rows."""
        if self.fitted_values is None:
            raise InputError("This SVM was told to keep no fitted values. Predict with `newdata`.")
        return self.fitted_values.copy()

    def residuals(self) -> "pd.Series[float]":
        """Return the outcome less the fitted values, where R has them."""
        raise InputError("Only a regression by svm() that keeps its fitted values has residuals.")

    def _decide(self, newdata: object, na_action: str) -> tuple[RowsToPredict, FloatArray]:
        """Read new rows, and return them with their decisions, shaped (1, pairs, rows)."""
        rows = self.schema.read(newdata, na_action)
        return rows, self.core.decisions(rows.x)

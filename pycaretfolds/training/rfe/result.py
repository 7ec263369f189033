"""What `rfe` returns."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.printing import matrix
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.training.rfe.control import RfeControl
from pycaretfolds.training.rfe.picking import mean_importance

_VARIABLES_SHOWN = 5


class SubsetPredictor(Protocol):
    """The final model, fitted here or in R, with what makes its columns from a table."""

    def predict(self, newdata: object, seed: Seed) -> Any: ...


@dataclass(frozen=True, eq=False, repr=False)
class RFE(Printable):
    """The variables that recursive feature elimination chose, and the model fitted to them.

    Attributes
    ----------
    results : DataFrame
        One row per number of ``Variables``: its mean scores, and their sd over resamples.
    optVariables : list of str
        The chosen ``optsize`` variables, the most important first.
    variables : DataFrame
        The importance of each ``var`` that was kept, for each size and resample.
    resample : DataFrame or None
        The chosen size's scores on each resample.
    pred : DataFrame or None
        Held-out predictions, with ``saveDetails``. ``rowIndex`` counts from 0.
    fit
        The model on all rows: the result of ``lm``, ``randomForest`` or ``train``.
    control : RfeControl
        With the ``index``, ``indexOut`` and ``seeds`` that were used.
    obsLevels : tuple
        The classes; empty for regression.
    """

    results: pd.DataFrame
    optVariables: list[str]
    optsize: int
    variables: pd.DataFrame
    resample: pd.DataFrame | None
    pred: pd.DataFrame | None
    fit: Any
    metric: str
    maximize: bool
    perfNames: tuple[str, ...]
    control: RfeControl
    obsLevels: tuple[Any, ...]
    provenance: Provenance
    predictor: SubsetPredictor

    @property
    def bestSubset(self) -> int:
        """caret's other name for ``optsize``."""
        return self.optsize

    @public
    def predict(self, newdata: object, *, seed: Seed = None) -> "pd.Series[Any] | pd.DataFrame":
        """Predict from the chosen variables, matching columns by name.

        As in caret, a model with probabilities gives a table of ``pred`` and a column per class,
        and a formula needs all its variables and leaves out incomplete rows (here with a warning).
        """
        found: pd.Series[Any] | pd.DataFrame = self.predictor.predict(newdata, seed)
        return found

    @public
    def varImp(self, drop: bool = False, *, scale: bool = True) -> pd.DataFrame:
        """Return each variable's mean importance on the resamples that kept it at the chosen size.

        ``drop`` leaves only those in ``optVariables``. As in caret, ``scale`` has no effect.
        """
        means = mean_importance(self.chosen_rows(self.variables), skip_missing=False)
        return (
            means[means.index.isin(self.optVariables)] if flag("drop", drop) else means
        ).to_frame()

    def chosen_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the chosen size's rows of ``variables``, ``pred`` or ``resample``."""
        return table[table["Variables"] == self.optsize]

    def __str__(self) -> str:
        columns = [(str(name), _cells(column)) for name, column in self.results.items()]
        marks = ["*" if size == self.optsize else "" for size in self.results["Variables"]]
        top = self.optVariables[:_VARIABLES_SHOWN]
        return "\n\n".join(
            [
                "Recursive feature selection",
                f"Outer resampling method: {self.resampling}",
                "Resampling performance over subset size:",
                matrix([""] * len(marks), [*columns, ("Selected", marks)]),
                f"The top {len(top)} variables (out of {self.optsize}):\n   {', '.join(top)}",
            ]
        )

    @property
    def resampling(self) -> str:
        """The outer resampling, in the words of the printout."""
        return self.control.resampling.describe(len(self.control.index))


def _cells(column: pd.Series) -> list[str]:
    cells = format_numbers(column, 4)
    is_mean = not str(column.name).endswith("SD")
    return [
        "NaN" if is_mean and np.isnan(value) else cell
        for value, cell in zip(column, cells, strict=True)
    ]

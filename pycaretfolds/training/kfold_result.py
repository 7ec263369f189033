"""What `kfoldLM` returns."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.spelling import format_numbers, format_table
from pycaretfolds.resampling.folds import Folds


@dataclass(frozen=True, eq=False, repr=False)
class KFoldLM(Printable):
    """A cross-validated linear model.

    Attributes
    ----------
    resample : DataFrame
        Each fold's scores. ``TrainRsquared`` is ``summary(lm)$r.squared`` on the training rows.
        The rest are on held-out rows: ``Rsquared`` is caret's squared correlation, and
        ``RsquaredTraditional`` is 1 - SSE/SST, as scikit-learn's.
    results : DataFrame
        One row: the mean of each score, and its sd (divisor n - 1) as ``RMSESD`` and so on.
    pooled : DataFrame
        One row: the held-out scores over all predictions at once, averaged over repeats.
    folds : Folds
        The held-out rows.
    models : mapping
        Each fold's statsmodels results, by name or position, without any aliased columns.
    n_incomplete : int
        Rows left out for a missing predictor.
    """

    HELD_OUT: ClassVar = ("RMSE", "Rsquared", "RsquaredTraditional", "MAE")

    formula: str
    folds: Folds
    resample: pd.DataFrame
    results: pd.DataFrame
    pooled: pd.DataFrame
    n_incomplete: int
    models: Mapping[str, Any]
    provenance: Provenance
    predictions: Callable[[], pd.DataFrame]
    fit_all_rows: Callable[[], Any]

    @functools.cached_property
    def pred(self) -> pd.DataFrame:
        """Every held-out prediction: ``pred``, ``obs``, 0-based ``rowIndex`` and ``Resample``."""
        return self.predictions()

    @functools.cached_property
    def finalModel(self) -> Any:
        """The statsmodels results on all rows."""
        return self.fit_all_rows()

    def __str__(self) -> str:
        means, pooled = self.results.iloc[0], self.pooled.iloc[0]
        table = {
            name: format_numbers([means[name], means[f"{name}SD"], pooled[name]], 4)
            for name in self.HELD_OUT
        }
        mean, sd = format_numbers([means["TrainRsquared"], means["TrainRsquaredSD"]], 4)
        left_out = f" ({self.n_incomplete} with missing predictors, not fitted or scored)"
        lines = [
            self.formula,
            f"Linear model, {len(self.folds)} resamples of {self.folds.n_rows} rows"
            + left_out * bool(self.n_incomplete),
            "",
            "On held-out rows:",
            format_table(table, ["mean", "sd", "pooled"], gap=2),
            "",
            "On training rows (how well it fits, not how well it predicts):",
            f"TrainRsquared mean {mean}, sd {sd}",
        ]
        return "\n".join(lines)

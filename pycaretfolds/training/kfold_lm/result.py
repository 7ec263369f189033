"""What `kfoldLM` returns."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.formatting import format_numbers, format_table
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.stats.dispatch import r_method
from pycaretfolds.stats.fitted import LinearModel
from pycaretfolds.stats.summaries import LinearSummary


class FoldModels(Mapping[str, LinearModel]):
    """Each fold's model, by name or position, fitted when it is first asked for."""

    def __init__(self, folds: Folds, fit: Callable[[int], LinearModel]) -> None:
        self._folds, self._fit = folds, fit
        self._fitted: dict[int, LinearModel] = {}

    def __getitem__(self, key: str | int) -> LinearModel:
        self._folds[key]  # raises for a fold that is not there
        position = self._folds.names.index(key) if isinstance(key, str) else key % len(self)
        if position not in self._fitted:
            self._fitted[position] = self._fit(position)
        return self._fitted[position]

    def __iter__(self) -> Iterator[str]:
        return iter(self._folds)

    def __len__(self) -> int:
        return len(self._folds)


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
        Each fold's model, as ``lm`` returns it, by name or position.
    n_incomplete : int
        Rows left out of the fits for a missing predictor.
    """

    HELD_OUT: ClassVar = ("RMSE", "Rsquared", "RsquaredTraditional", "MAE")

    formula: str
    folds: Folds
    resample: pd.DataFrame
    results: pd.DataFrame
    pooled: pd.DataFrame
    n_incomplete: int
    models: FoldModels
    provenance: Provenance
    predictions: Callable[[], pd.DataFrame]
    fit_all_rows: Callable[[], LinearModel]

    @functools.cached_property
    def pred(self) -> pd.DataFrame:
        """Every held-out prediction: ``pred``, ``obs``, 0-based ``rowIndex`` and ``Resample``."""
        return self.predictions()

    @functools.cached_property
    def finalModel(self) -> LinearModel:
        """The model of all rows, as ``lm`` returns it."""
        return self.fit_all_rows()

    def predict(self, newdata: object = None, *args: Any, **options: Any) -> "pd.Series[float]":
        """Predict with ``finalModel``, matching columns by name. The options are ``predict``'s."""
        found: pd.Series[float] = r_method("predict", self.finalModel)(newdata, *args, **options)
        return found

    def summary(self) -> LinearSummary:
        """Summarise ``finalModel``, as R's ``summary`` does."""
        found: LinearSummary = r_method("summary", self.finalModel)()
        return found

    def _incomplete_note(self) -> str:
        unscored = self.pred.loc[self.pred["pred"].isna(), "rowIndex"].nunique()
        fate = "not fitted or scored" if unscored == self.n_incomplete else "not fitted"
        return f" ({self.n_incomplete} with missing predictors, {fate})"

    def __str__(self) -> str:
        means, pooled = self.results.iloc[0], self.pooled.iloc[0]
        table = {
            name: format_numbers([means[name], means[f"{name}SD"], pooled[name]], 4)
            for name in self.HELD_OUT
        }
        mean, sd = format_numbers([means["TrainRsquared"], means["TrainRsquaredSD"]], 4)
        left_out = self._incomplete_note() if self.n_incomplete else ""
        lines = [
            self.formula,
            f"Linear model, {len(self.folds)} resamples of {self.folds.n_rows} rows{left_out}",
            "",
            "On held-out rows:",
            format_table(table, ["mean", "sd", "pooled"], gap=2),
            "",
            "On training rows (how well it fits, not how well it predicts):",
            f"TrainRsquared mean {mean}, sd {sd}",
        ]
        return "\n".join(lines)

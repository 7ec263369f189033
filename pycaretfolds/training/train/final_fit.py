"""The chosen candidate, fitted on all rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import na_action_of
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_floats
from pycaretfolds.core.unnamed import as_new_frame
from pycaretfolds.models.data.readers import ColumnReader, TermReader
from pycaretfolds.models.protocol import Fit, Model, Parity, Sample
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.training.train.bounds import Limits
from pycaretfolds.training.train.pipeline import Transform, predict_finite


@dataclass(frozen=True, eq=False)
class FinalFit:
    """`sample` is what the model saw; `table` and `response` are the rows it came from."""

    model: Model
    fit: Fit
    sample: Sample
    transform: Transform | None
    reader: TermReader | ColumnReader
    classes: Factor | None
    table: pd.DataFrame
    response: Sample
    by_formula: bool
    limits: Limits | None
    #: The table's own column behind a formula's response, and whether any rows were left out.
    raw_response: pd.Series | None
    omits_rows: bool
    stand_ins: tuple[str, ...] | None

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> Any:
        if type == "prob" and not self.model.has_probabilities:
            raise InputError(f'{self.model.name} gives no probabilities. Use type="raw".')
        table = self.table if newdata is None else as_new_frame(newdata, "newdata", self.stand_ins)
        default = "na.omit" if self.by_formula and newdata is not None else "na.pass"
        x, index = self._rows(
            table, na_action_of(na_action or default), explicit=na_action is not None
        )
        with drawing_from(seed) as stream:
            keeps_draws = type == "raw" or self.fit.draws_for_probabilities
            streams = [stream if keeps_draws else stream.copy()]
            values = predict_finite(self.fit, x, streams, type == "prob", gaps=True)[-1][0]
        if (np.isnan(values) if values.dtype.kind == "f" else values < 0).any():
            self._warn_of_unusable_rows(x)
        if self.limits is not None:
            values = values.clip(*self.limits)
        if self.classes is None:
            return pd.Series(values, index, name="pred")
        if type == "prob":
            return pd.DataFrame(values, index, list(self.classes.values))
        return pd.Series(self.classes.to_pandas(values), index, name="pred")

    def residuals(self) -> "pd.Series[float]":
        """Subtract the predictions from the outcome, where caret does just that for any method."""
        causes = {
            "a computed outcome such as log(y)": self.raw_response is not None,
            "rows left out by `subset` or `na_action`": self.omits_rows,
            "`predictionBounds`": self.limits is not None,
            "`indexFinal`": not self.table.index.equals(self.sample.labels),
        }
        for cause in filter(causes.get, causes):
            raise InputError(
                f"With {cause}, caret's residuals are wrong for some methods. Subtract "
                "predict(fit, data) from the outcome."
            )
        found: pd.Series[float] = self.response.y - self.predict(None, "raw", None, None)
        return found.rename(None)

    def _warn_of_unusable_rows(self, x: Any) -> None:
        if isinstance(x, np.ndarray) and not (usable := self.fit.can_predict(x)).all():
            warn(
                f"{np.count_nonzero(~usable)} of {len(x)} rows get no prediction (first at "
                f"position {usable.argmin()}): a predictor is missing, or undefined after "
                "preprocessing. For gaps, train with an imputing step, rpart or gbm."
            )

    def _rows(self, table: pd.DataFrame, na_action: str, explicit: bool) -> tuple[Any, pd.Index]:
        x, complete = self.reader.read(table, keep_incomplete=na_action == "na.pass")
        index = table.index
        if complete is not None:
            advice = 'Use na_action="na.pass" to keep them, to be imputed or predicted as missing.'
            if na_action == "na.fail" or not complete.any():
                reject_missing(~complete, "newdata", advice)
            if not explicit:
                count = np.count_nonzero(~complete)
                warn(f"{count} rows with missing predictors are left out, as in caret. {advice}")
            x, index = x[complete], index[complete]
        if self.model.input_kind == "frame" and isinstance(x, np.ndarray):
            x = pd.DataFrame(x, columns=self.response.names)
        return x if self.transform is None else self.transform.apply(x), index

    @property
    def coefficients(self) -> pd.Series | None:
        return self.fit.verified_coefficients(self.sample)

    def final_model(self) -> Any:
        return self.fit.final_model(self.sample)

    def pre_process(self) -> Any:
        from pycaretfolds.preprocess.pre_process import PreProcess

        if self.transform is None:
            return None
        ignored = [self.response.names[position] for position in self.transform.passed]
        return PreProcess(self.transform.steps, tuple(ignored))

    def importance(self, use_model: bool, nonpara: bool) -> tuple[pd.DataFrame, str]:
        own = self.fit.importance(self.sample) if use_model else None
        if own is not None:
            return own, self.model.name
        from pycaretfolds.models.filter_importance import model_free_importance

        as_caret, outcome = self.model.parity is not Parity.NONE, self.response
        if as_caret and self.raw_response is not None:
            outcome = Sample(None, as_floats(self.raw_response), ())
        raw = ColumnReader.learn(self.table).sample_of(self.table, outcome)
        complete = complete_rows(raw.x)
        if as_caret and (self.omits_rows or not complete.all()):
            raise InputError(
                "caret's model-free importance reads the whole table, with its incomplete rows and "
                "those outside `subset`, which distorts it. Train on a table of just the complete "
                "rows that you want, or use a method with its own importance."
            )
        return model_free_importance(raw.take(np.flatnonzero(complete)), nonpara, as_caret)

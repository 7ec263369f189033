"""The chosen candidate, fitted on all rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.tables import as_frame, reject_missing
from pycaretfolds.formula.coding import suffixes_of
from pycaretfolds.formula.syntax import spelt_name
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample, Source
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.rbase.factor import Factor, without_rows
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.training.fitting import Recipe, Transform, predict_finite
from pycaretfolds.training.predictors import ColumnReader, Encoded, TermReader
from pycaretfolds.training.problem import Problem, na_rule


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

    @classmethod
    def of(
        cls, recipe: Recipe, encoded: Encoded, problem: Problem, best: Candidate, stream: Stream
    ) -> "FinalFit":
        labelled = replace(encoded.sample, labels=problem.table.index)
        sample, transform = recipe.prepare(labelled, stream)
        sample = replace(sample, source=_source(encoded, problem, transform is not None))
        return cls(
            recipe.model,
            recipe.model.fit_final(sample, best, stream),
            sample,
            transform,
            encoded.reader,
            None if problem.outcome is None else without_rows(problem.outcome),
            problem.table[list(encoded.variables)],
            replace(encoded.sample, x=None),
            by_formula=problem.design is not None,
        )

    def predict(self, newdata: object, type: str, na_action: str | None, seed: Seed) -> Any:
        if type == "prob" and not self.model.has_probabilities:
            raise InputError(f'{self.model.name} gives no probabilities. Use type="raw".')
        table = self.table if newdata is None else as_frame(newdata, "newdata")
        default = "na.omit" if self.by_formula and newdata is not None else "na.pass"
        x, index = self._rows(table, na_rule(na_action or default), explicit=na_action is not None)
        with drawing_from(seed) as stream:
            values = predict_finite(self.fit, x, [stream], type == "prob", gaps=True)[-1][0]
        if self.classes is None:
            return pd.Series(values, index, name="pred")
        if type == "prob":
            return pd.DataFrame(values, index, list(self.classes.values))
        return pd.Series(self.classes.to_pandas(values), index, name="pred")

    def _rows(self, table: pd.DataFrame, na_action: str, explicit: bool) -> tuple[Any, pd.Index]:
        (x, complete), index = self.reader.read(table), table.index
        if complete is not None and na_action != "na.pass":
            advice = 'Use na_action="na.pass" to keep them, to be imputed or predicted as missing.'
            if na_action == "na.fail" or not complete.any():
                reject_missing(~complete, "newdata", advice)
            if not explicit:
                count = np.count_nonzero(~complete)
                warn(f"{count} rows with missing predictors are left out, as in caret. {advice}")
            x, index = x[complete], index[complete]
        if self.model.takes == "frame" and isinstance(x, np.ndarray):
            x = pd.DataFrame(x, columns=self.response.names)
        return x if self.transform is None else self.transform.apply(x), index

    def final_model(self) -> Any:
        return self.fit.final_model(self.sample)

    def pre_process(self) -> Any:
        from pycaretfolds.preprocess.pre_process import PreProcess

        if self.transform is None:
            return None
        ignored = [self.response.names[position] for position in self.transform.passed]
        return PreProcess.from_fitted(self.transform.steps, ignored)

    def importance(self) -> pd.DataFrame:
        own = self.fit.importance(self.sample)
        if own is not None:
            return own
        from pycaretfolds.models.filter_importance import filter_importance

        raw = ColumnReader.learn(self.table).sample_of(self.table, self.response)
        complete = np.flatnonzero(complete_rows(raw.x))
        return filter_importance(raw.take(complete), self.model.parity is not Parity.NONE)


def _source(encoded: Encoded, problem: Problem, is_preprocessed: bool) -> Source:
    reader, variables = None if is_preprocessed else encoded.reader, tuple(encoded.variables)
    if problem.design is not None:
        response = str(problem.design.response_name)
        return Source(problem.design.formula, response, variables, reader, {})
    response = "y" if problem.response.name is None else str(problem.response.name)
    factor_of = {
        label + suffix: label
        for label, factor in encoded.dummy_factors.items()
        for suffix in suffixes_of(factor, contrasted=True)
    }
    return Source(f"{spelt_name(response)} ~ .", response, variables, reader, factor_of)

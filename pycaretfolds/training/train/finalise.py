"""Stage 5, finalise: fit the chosen candidate on all rows, and assemble the result."""

from dataclasses import replace
from typing import Any

import pandas as pd

from pycaretfolds.core.tables import kind_of
from pycaretfolds.formula.syntax import columns_used, spelt_name
from pycaretfolds.models.protocol import Source
from pycaretfolds.preprocess.listed_columns import warn_of_unlisted
from pycaretfolds.rbase.factor import without_rows
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds, numbered
from pycaretfolds.training.data.predictors import Encoded
from pycaretfolds.training.data.rows import TrainingData
from pycaretfolds.training.train.final_fit import FinalFit
from pycaretfolds.training.train.plan import Plan
from pycaretfolds.training.train.prepare import Setup
from pycaretfolds.training.train.result import Heading, Train
from pycaretfolds.training.train.select import Selection


def finalise(setup: Setup, plan: Plan, selection: Selection, stream: Stream) -> Train[Any]:
    """Fit on the stream that `plan` left, as caret does."""
    data, control, folds, model = setup.data, setup.control, plan.folds, plan.pipeline.model
    final = _final_fit(setup, plan, selection.best, stream)
    if control.timingSamps:
        timed = stream.indices(len(data.y), control.timingSamps, replace=True)
        final.predict(final.table.iloc[timed], "raw", "na.pass", stream)
    if final.transform is not None:
        warn_of_unlisted(final.transform.steps)
    count = len(folds)
    heading = Heading(
        model.label,
        len(data.y),
        len(setup.encoded.variables),
        None if final.transform is None else final.transform.steps.describe(),
        f"Supplied ({count} resamples)" if plan.are_folds_given else control.describe(count),
        () if final.transform is None else tuple(final.transform.steps.method),
    )
    held_out = folds.showing("test", _held_out_names(folds))
    return Train(
        method=model.name,
        results=selection.results,
        bestTune=selection.best_tune,
        resample=selection.resample,
        pred=selection.pred,
        failures=selection.failures,
        metric=selection.metric,
        maximize=selection.maximize,
        perfNames=selection.metrics,
        control=replace(control, index=folds.showing("train"), indexOut=held_out, seeds=plan.seeds),
        levels=data.labels,
        provenance=Provenance(stream.sample_kind),
        heading=heading,
        predictor=final,
        confusion_counts=selection.confusion,
    )


def _final_fit(setup: Setup, plan: Plan, best: int, stream: Stream) -> FinalFit:
    data, encoded, model = setup.data, setup.encoded, plan.pipeline.model
    sample = replace(encoded.sample, labels=data.table.index)
    if setup.final_rows is not None:
        sample = sample.take(setup.final_rows)
    sample, transform = plan.pipeline.prepare(sample, stream)
    sample = replace(sample, source=_source(encoded, data, transform is not None))
    return FinalFit(
        model,
        model.fit_final(sample, plan.candidates[best], stream),
        sample,
        transform,
        encoded.reader,
        None if data.outcome is None else without_rows(data.outcome),
        data.table[list(encoded.variables)],
        replace(encoded.sample, x=None),
        by_formula=data.design is not None,
        limits=setup.limits,
        raw_response=_raw_response(data),
        omits_rows=data.kept is not None,
        stand_ins=data.stand_ins,
    )


def _held_out_names(folds: Folds) -> list[str]:
    """caret names `indexOut` on its own."""
    if len(folds) and folds.names[0].startswith("Training"):
        return [name.replace("Training", "Testing") for name in folds.names]
    return numbered("Resample", len(folds))


def _raw_response(data: TrainingData) -> pd.Series | None:
    """caret keeps the column of numbers inside a response such as log(y), not the response."""
    if data.design is None:
        return None
    response = data.design.encoder.terms.variables[0]
    names = [] if response.kind == "name" else columns_used([response])
    if len(names) == 1 and kind_of(data.table[names[0]], names[0]) == "number":
        return data.table[names[0]]
    return None


def _source(encoded: Encoded, data: TrainingData, is_preprocessed: bool) -> Source:
    reader, variables = None if is_preprocessed else encoded.reader, tuple(encoded.variables)
    classes = None if data.outcome is None else without_rows(data.outcome)
    if data.design is not None:
        response = str(data.design.response_name)
        return Source(data.design.formula, response, variables, reader, {}, classes)
    response = "y" if data.response.name is None else str(data.response.name)
    formula, factor_of = f"{spelt_name(response)} ~ .", encoded.sample.factor_of
    return Source(formula, response, variables, reader, factor_of, classes, False, data.stand_ins)

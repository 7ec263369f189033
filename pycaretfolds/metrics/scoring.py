"""Scoring every candidate on every resample, as `train` does after its loop."""

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.metrics import class_summaries, classification, summaries
from pycaretfolds.metrics.regression import regression_scores
from pycaretfolds.rbase.factor import Factor

Summary = Callable[..., Any]

_ON_PROBABILITIES = (summaries.twoClassSummary, summaries.prSummary, summaries.mnLogLoss)
_BUILT_IN = (summaries.defaultSummary, summaries.multiClassSummary, *_ON_PROBABILITIES)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Held-out predictions, with the resamples laid end to end between `offsets`.

    `obs` holds floats, or codes into the levels of `outcome`. `pred` is (candidates, rows), NaN
    or -1 where a fit failed. `rows` are positions in the data. `prob` is (candidates, rows,
    classes).
    """

    obs: Array
    pred: Array
    offsets: IntArray
    rows: IntArray
    outcome: Factor | None = None
    prob: FloatArray | None = None
    weights: FloatArray | None = None

    def table(
        self, candidates: IntArray, order: Sequence[str], more: Iterable[tuple[Any, Any]] = ()
    ) -> pd.DataFrame:
        """Lay out caret's table, candidate by candidate, with "rowIndex" and "weights" in order."""

        def each(values: Any) -> Any:
            return values if len(candidates) == 1 else np.tile(values, len(candidates))

        columns: list[Any] = [("pred", self.pred[candidates].ravel()), ("obs", each(self.obs))]
        if self.outcome is not None:
            columns = [(name, self.outcome.to_pandas(codes)) for name, codes in columns]
            if self.prob is not None:
                by_class = self.prob[candidates].reshape(-1, len(self.outcome.levels)).T
                columns += zip(self.outcome.values, by_class, strict=True)
        per_row = {"rowIndex": np.asarray(self.rows).astype(np.intp), "weights": self.weights}
        columns += [(name, each(per_row[name])) for name in order if per_row[name] is not None]
        columns += more
        if len(dict(columns)) < len(columns):
            raise InputError(
                "A class must not be named 'pred', 'obs', 'weights' or 'rowIndex', or as any "
                "other column of the table of held-out predictions. Rename the class."
            )
        return pd.DataFrame(dict(columns), copy=False)


def needs_probabilities(summary: Summary) -> bool:
    """Say whether this summary function is known to need `classProbs=True`."""
    return summary in _ON_PROBABILITIES


def is_built_in(summary: Summary) -> bool:
    """Say whether this is one of caret's summary functions, which draw no random numbers."""
    return summary in _BUILT_IN


def score(summary: Summary, held: HeldOut, model: str | None) -> dict[str, FloatArray]:
    """Return each of the summary function's metrics, shaped (candidates, resamples)."""
    if summary is summaries.defaultSummary:
        return _default_scores(held)
    if not is_built_in(summary):
        return _own_scores(summary, held, model)
    codes = held.pred, held.obs, held.offsets
    if summary is summaries.multiClassSummary:
        if held.outcome is None:
            raise InputError("multiClassSummary needs classes, but the outcome is numeric.")
        return class_summaries.multi_class_scores(*codes, len(held.outcome.levels), held.prob)
    if held.outcome is None or held.prob is None:
        raise InputError(
            f"{summary.__name__} needs class probabilities. Use it with an outcome of classes "
            "and trainControl(classProbs=True)."
        )
    if summary is summaries.mnLogLoss:
        return {"logLoss": classification.log_loss(held.pred, held.obs, held.prob, held.offsets)}
    summaries.reject_other_than_two(held.outcome.levels, summary.__name__)
    if summary is summaries.prSummary:
        return class_summaries.precision_scores(*codes, held.prob[..., 0])
    return classification.two_class_scores(held.pred, held.obs, held.prob[..., 0], held.offsets)


def _default_scores(held: HeldOut) -> dict[str, FloatArray]:
    if held.outcome is None:
        scores = regression_scores(held.pred, held.obs, held.offsets)
        del scores["RsquaredTraditional"]
        return scores
    n_classes = len(held.outcome.levels)
    return classification.agreement(
        classification.class_margins(held.pred, held.obs, held.offsets, n_classes)
    )


def _own_scores(summary: Summary, held: HeldOut, model: str | None) -> dict[str, FloatArray]:
    shape = (len(held.pred), len(held.offsets) - 1)
    scores: dict[str, FloatArray] = {}
    for candidate in range(shape[0]):
        frame = held.table(np.array([candidate]), ["weights", "rowIndex"])
        for resample, rows in enumerate(map(slice, held.offsets[:-1], held.offsets[1:])):
            lev = None if held.outcome is None else list(held.outcome.values)
            metrics = _checked_metrics(summary(frame[rows].reset_index(drop=True), lev, model))
            scores = scores or {name: np.empty(shape) for name in metrics}
            if metrics.keys() != scores.keys():
                raise InputError(
                    "`summaryFunction` must return the same metrics every time, but it returned "
                    f"{quote_list(scores)} and then {quote_list(metrics)}. "
                    "Use NaN for an undefined one."
                )
            for name, value in metrics.items():
                scores[name][candidate, resample] = value
    return scores


def _checked_metrics(result: object) -> dict[str, float]:
    if isinstance(result, Mapping | pd.Series):
        metrics = {
            name: np.nan if value is None or value is pd.NA else value
            for name, value in result.items()
            if isinstance(name, str)
        }
        are_numbers = all(isinstance(value, numbers.Real) for value in metrics.values())
        if are_numbers and 0 < len(metrics) == len(result):
            return metrics
    raise argument_error(
        "summaryFunction(data, lev, model)",
        "a dict or Series of numbers with distinct names",
        result,
        ' For example, return {"MedianError": value}.',
    )

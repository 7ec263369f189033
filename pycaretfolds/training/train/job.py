"""What `train` does with one set of training rows: balance, preprocess, fit and predict."""

import collections
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.protocol import (
    Candidate,
    CandidateError,
    Fit,
    Model,
    Sample,
    Shortcut,
    finite_rows,
)
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.preprocess.pipeline import FittedSteps, Steps
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.balance import down_sampled_rows, up_sampled_rows
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.engine.loop import STAND_IN, FoldPredictions, unseen_levels

_UNDEFINED = "undefined after preprocessing (as zero or less is after Box-Cox)"


@dataclass(frozen=True, eq=False)
class Transform:
    """Fitted preprocessing of the `numeric` columns. Those that stand for factors pass through."""

    steps: FittedSteps
    numeric: IntArray
    passed: IntArray
    order: IntArray
    names: tuple[str, ...]

    @classmethod
    def learn(cls, steps: Steps, sample: Sample, passed: IntArray) -> "Transform":
        numeric = np.delete(np.arange(len(sample.names)), passed)
        x = np.asarray(sample.x, np.float64)
        names = tuple(sample.names[position] for position in numeric)
        if len(passed):
            fitted = steps.fit(x[:, numeric], names, complete_rows(x[:, passed]))
        else:
            fitted = steps.fit(x, names)
        joined = [*(sample.names[position] for position in passed), *fitted.names]
        order = np.arange(len(joined))
        if len(passed) and fitted.kept is not None:
            order = np.argsort(np.concatenate([passed, numeric[fitted.kept]]))
        elif len(passed):  # principal components come last
            others = joined[: len(joined) - len(fitted.components)]
            order[: len(others)] = np.argsort([sample.names.index(name) for name in others])
        return cls(fitted, numeric, passed, order, tuple(joined[position] for position in order))

    def apply(self, x: Any) -> Any:
        values = np.asarray(x, np.float64)
        if len(self.passed):
            changed = self.steps.apply(values[:, self.numeric])
            values = np.hstack([values[:, self.passed], changed])[:, self.order]
        else:
            values = self.steps.apply(values)
        return pd.DataFrame(values, columns=self.names) if isinstance(x, pd.DataFrame) else values

    def apply_to(self, sample: Sample) -> Sample:
        def moved(
            levels: Mapping[int, tuple[str, ...]] | None,
        ) -> Mapping[int, tuple[str, ...]] | None:
            return levels and {self.names.index(sample.names[at]): levels[at] for at in levels}

        x, factors, ordered = self.apply(sample.x), moved(sample.factors), moved(sample.ordered)
        return replace(sample, x=x, names=self.names, factors=factors, ordered=ordered)


@dataclass(frozen=True, eq=False)
class FitPipeline:
    """The model, and what is done to training rows before it sees them."""

    model: Model
    steps: Steps | None
    passed: IntArray
    sampling: str | None
    #: Some missing predictors are not imputed. Unless the model `fits_gaps`, their rows are left
    #: out, as R's lm and glm do.
    has_gaps: bool

    def check(self, sample: Sample) -> None:
        """Refuse settings for which R's numbers would be wrong."""
        if (
            self.sampling is not None
            and sample.weights is not None
            and self.model.misaligns_weights
        ):
            raise InputError(
                f"caret's `sampling` leaves `weights` behind, so its {self.model.name} silently "
                "gives rows the weights of other rows. Use one of the two, or balance the rows "
                "first with upSample or downSample, keeping the weights as a column."
            )

    def prepare(self, sample: Sample, stream: Stream | None) -> tuple[Sample, Transform | None]:
        """Balance the classes (given a stream), then learn and apply the preprocessing."""
        self.check(sample)
        if self.sampling is not None and stream is not None:
            pick = up_sampled_rows if self.sampling == "up" else down_sampled_rows
            sample = sample.take(pick(sample.y, sample.classes, stream))
        transform = None
        if self.steps is not None:
            transform = Transform.learn(self.steps, sample, self.passed)
            sample = transform.apply_to(sample)
            if not sample.names:
                raise InputError("Preprocessing removed every predictor.")
        if self.has_gaps and not self.model.fits_gaps:
            sample = sample.take(np.flatnonzero(complete_rows(sample.x)))
        return sample, transform


def predict_finite(
    fit: Fit, x: Any, streams: Sequence[Stream], probabilities: bool, gaps: bool
) -> list[Array]:
    """Return predictions, then any probabilities.

    If `x` may have `gaps` or infinite values, rows that the fit cannot predict come out missing.
    """
    if not gaps or not isinstance(x, np.ndarray):
        if probabilities:
            return list(fit.predict_with_probabilities(x, streams))
        return [fit.predict(x, streams)]
    usable = fit.can_predict(x)
    some = x if usable.all() else x[usable] if usable.any() else np.zeros((1, x.shape[1]))
    with np.errstate(invalid="ignore"):  # infinite values may cancel
        answers = predict_finite(fit, some, streams, probabilities, gaps=False)
    if usable.all():
        return answers
    spread = []
    for found in answers:
        missing = np.nan if found.dtype.kind == "f" else -1
        spread.append(np.full((len(found), len(x), *found.shape[2:]), missing))
        spread[-1][:, usable] = found
    return spread


def _review_held_out(fit: Fit, x: FloatArray, pred: Array) -> None:
    """Report what missing or infinite predictors did to the predictions for held-out rows."""
    if fit.fails_on_gaps and not fit.can_predict(x).all():
        raise InputError(
            f"A held-out row has a predictor that is missing, or {_UNDEFINED}, so this model "
            "predicts none of them, as in R. Impute the gaps; for Box-Cox, shift that column above "
            "zero, or leave the step out."
        )
    doubtful = pred[:, ~finite_rows(x)]
    if (np.isnan(doubtful) if pred.dtype.kind == "f" else doubtful < 0).any():
        warn(
            "Some held-out rows get no prediction, and the scores leave them out, as in caret. "
            f"They have a predictor that is missing, or {_UNDEFINED}."
        )
    if np.isinf(doubtful).any():
        warn(f"Some scores are infinite, as in caret: a held-out predictor is {_UNDEFINED}.")


@dataclass(frozen=True, eq=False)
class TuningJob:
    """Every candidate on any resample. `seeds[resample, seed_numbers[candidate]]` seeds a fit."""

    pipeline: FitPipeline
    sample: Sample
    candidates: Sequence[Candidate]
    groups: Sequence[IntArray]
    seed_numbers: IntArray
    seeds: IntArray
    sample_kind: str
    probabilities: bool
    #: The factors behind dummy columns, and whether a level unseen in training fails the fit.
    factors: Mapping[str, Factor]
    unseen_level_fails: bool

    def __post_init__(self) -> None:
        self.pipeline.check(self.sample)

    @property
    def part_count(self) -> int:
        return len(self.groups)

    def shortcut(self, folds: Folds) -> Shortcut | None:
        pipeline = self.pipeline
        if pipeline.steps is not None or pipeline.sampling is not None or pipeline.has_gaps:
            return None
        return pipeline.model.shortcut(self.sample, self.candidates, folds)

    def accepts(self, train: IntArray, test: IntArray) -> bool:
        lacking = unseen_levels(self.factors, train, test)
        if self.unseen_level_fails:
            return not lacking
        for lack in lacking:
            self._report(lack)
        return True

    def run(self, resample: int, parts: range, train: IntArray, test: IntArray) -> FoldPredictions:
        groups = [self.groups[part] for part in parts]
        outcome = self._blank(np.concatenate(groups), len(test))
        if not len(test):
            return outcome
        training, held_out = self.sample.take(train), self.sample.x.take(test, axis=0)
        if self.factors:  # to follow the rows through sampling and the removal of gaps
            training = replace(training, labels=pd.Index(train))
        line_of = {candidate: line for line, candidate in enumerate(outcome.candidates.tolist())}
        prepared, pending = None, collections.deque(groups)
        while pending:
            group = pending.popleft()
            lines = [line_of[candidate] for candidate in group.tolist()]
            numbers = self.seed_numbers[group].tolist()
            by_number = {
                n: Stream(int(self.seeds[resample, n]), self.sample_kind) for n in set(numbers)
            }
            streams = [by_number[number] for number in numbers]
            outcome.streams.update(by_number)
            try:
                if prepared is None or self.pipeline.sampling is not None:
                    sample, transform = self.pipeline.prepare(training, streams[0])
                    if sample.labels is not None:
                        for lack in unseen_levels(self.factors, sample.labels.to_numpy(), test):
                            self._report(lack)
                    prepared = sample, held_out if transform is None else transform.apply(held_out)
                fit = self.pipeline.model.fit(
                    prepared[0], [self.candidates[i] for i in group], streams
                )
                found = self._predict(fit, prepared[1], streams)
                outcome.pred[lines] = found[0]
                if outcome.prob is not None:
                    outcome.prob[lines] = found[1]
                outcome.withheld.update(group[self._withholds(found[0], prepared[1])].tolist())
            except CandidateError as error:
                axis = str(self.pipeline.model.shared_axis)
                for candidate in group.tolist():
                    if len(group) == 1 or self.candidates[candidate][axis] == error.value:
                        outcome.failures[candidate] = str(error)
                        outcome.withheld.add(candidate)
                    else:
                        pending.append(np.array([candidate]))
            except MemoryError:
                raise
            except Exception as error:  # the rest of the run is kept, as in caret
                why = (
                    str(error)
                    if isinstance(error, InputError)
                    else f"{type(error).__name__}: {error}"
                )
                outcome.failures.update(dict.fromkeys(group.tolist(), why))
        return outcome

    def _predict(self, fit: Fit, x: Any, streams: Sequence[Stream]) -> list[Array]:
        may_have_gaps = self.pipeline.has_gaps or self.pipeline.steps is not None
        gaps = may_have_gaps and isinstance(x, np.ndarray) and not np.isfinite(x).all()
        found = predict_finite(fit, x, streams, self.probabilities, gaps)
        if gaps:
            _review_held_out(fit, x, found[0])
        if self.sample.classes and (unanswered := found[0] < 0).any():
            # A score from just the rows that a candidate could decide would flatter it.
            if gaps:
                unanswered &= complete_rows(x) & fit.can_predict(x)
            found[0] = np.where(unanswered.any(axis=1, keepdims=True), -1, found[0])
        return found

    def _withholds(self, pred: Array, x: Any) -> BoolArray:
        """Flag the candidates that answer for no row, though the rows are complete."""
        silent = np.asarray((pred < 0 if self.sample.classes else np.isnan(pred)).all(axis=1))
        # Where knn has too many ties, R has no answer either, and caret averages the rest.
        if silent.any() and (self.pipeline.model.name == "knn" or pd.isna(np.asarray(x)).any()):
            silent[:] = False
        return silent

    def _blank(self, candidates: IntArray, rows: int) -> FoldPredictions:
        shape, classes = (len(candidates), rows), len(self.sample.classes)
        prob = np.full((*shape, classes), np.nan) if self.probabilities else None
        return FoldPredictions(candidates, np.full(shape, -1 if classes else np.nan), prob)

    def _report(self, lack: str) -> None:
        if self.unseen_level_fails:
            raise InputError(f"{lack} Merge rare levels, or train with a formula.")
        warn(f"{lack} {STAND_IN}")

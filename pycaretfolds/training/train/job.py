"""The loop's job in `train`: fit every candidate on one resample, and predict its held-out rows."""

import collections
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.protocol import (
    Candidate,
    CandidateError,
    Fit,
    Fitter,
    Sample,
    Shortcut,
    finite_rows,
)
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.data.unseen_levels import AS_OTHER_LEVEL, unseen_levels
from pycaretfolds.training.engine.loop import FoldPredictions
from pycaretfolds.training.train.pipeline import FitPipeline, predict_finite

_UNDEFINED = "undefined after preprocessing (as zero or less is after Box-Cox)"
_UNPREDICTED = (
    "Some held-out rows get no prediction, and the scores leave them out, as in caret. "
    f"They have a predictor that is missing, or {_UNDEFINED}."
)
# Steps that at most shift and scale columns which vary and have no gaps.
_RESCALING = frozenset({"center", "scale", "range", "zv", "medianImpute"})


def _review_held_out(fit: Fit, x: FloatArray, pred: Array, probabilities: bool) -> None:
    """Report what missing or infinite predictors do to `pred`, and blank it where R does."""
    if fit.fails_on_gaps and not fit.can_predict(x).all():
        cause = f"A held-out row has a predictor that is missing, or {_UNDEFINED}, so this model"
        if not (probabilities and fit.probabilities_survive_gaps):
            raise InputError(
                f"{cause} predicts none of them, as in R. Impute the gaps; for Box-Cox, shift that "
                "column above zero, or leave the step out."
            )
        warn(f"{cause} predicts no classes, as in R. The other rows' probabilities are scored.")
        pred[:] = -1
        return
    doubtful = pred[:, ~finite_rows(x)]
    if (np.isnan(doubtful) if pred.dtype.kind == "f" else doubtful < 0).any():
        warn(_UNPREDICTED)
    if np.isinf(doubtful).any():
        warn(f"Some scores are infinite, as in caret: a held-out predictor is {_UNDEFINED}.")


@dataclass(eq=False)
class TuningPredictions(FoldPredictions):
    #: Candidates that get no predictions here, where R's would be junk.
    withheld: set[int] = field(default_factory=set)
    #: Where each fit's stream stands after predicting, by its seed number.
    streams: dict[int, Stream] = field(default_factory=dict)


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
        """Return the model's shortcut, if it has one and the rows are at most rescaled."""
        pipeline, model, steps = self.pipeline, self.pipeline.model, self.pipeline.steps
        if pipeline.sampling is not None:
            return None
        found = None
        if steps is None:
            found = model.shortcut(self.sample, self.candidates, folds)
        elif _RESCALING.issuperset(steps.methods):
            low, high = steps.rangeBounds
            overshoot = abs(low) / (high - low)
            found = model.rescaled_shortcut(self.sample, self.candidates, folds, overshoot)
        if found is not None:
            self._add_warnings(found, folds)
        return found

    def _add_warnings(self, found: Shortcut, folds: Folds) -> None:
        """Say what `run` would of unseen levels, and of held-out rows with gaps."""
        complete = None
        if self.pipeline.has_gaps:
            complete, tests = complete_rows(self.sample.x), folds.test_sets.packed()
            for position in np.unique(tests.owners()[~complete[tests.rows]]).tolist():
                found.warnings.setdefault(position, []).append(_UNPREDICTED)
        # A level that only incomplete rows have has no column, so those resamples are checked too.
        for position, messages in found.warnings.items() if self.factors else ():
            train, test = folds.train_sets[position], folds.test_sets[position]
            train = train if complete is None else train[complete[train]]
            try:
                messages[:0] = self._level_warnings(train, test)
            except InputError:  # the fit will report it
                found.refit[position] = True

    def run(
        self, resample: int, parts: range, train: IntArray, test: IntArray
    ) -> TuningPredictions:
        groups = [self.groups[part] for part in parts]
        found = self._blank(np.concatenate(groups), len(test))
        if not len(test):
            return found
        row_of = {candidate: row for row, candidate in enumerate(found.candidates.tolist())}
        fitter, pending = None, collections.deque(groups)
        while pending:
            group = pending.popleft()
            numbers = self.seed_numbers[group].tolist()
            found.streams.update({n: self.seeded_stream(resample, n) for n in set(numbers)})
            streams = [found.streams[number] for number in numbers]
            try:
                if fitter is None or self.pipeline.sampling is not None:
                    fitter, held_out = self._prepare(train, test, streams[0])
                fit = fitter([self.candidates[i] for i in group], streams)
                answers = self._predict(fit, held_out, streams)
                rows = [row_of[candidate] for candidate in group.tolist()]
                found.pred[rows] = answers[0]
                if found.prob is not None:
                    found.prob[rows] = answers[1]
                found.withheld.update(group[self._withholds(answers[0], held_out)].tolist())
            except CandidateError as error:
                axis = str(self.pipeline.model.shared_axis)
                for candidate in group.tolist():
                    if len(group) == 1 or self.candidates[candidate][axis] == error.value:
                        found.failures[candidate] = str(error)
                        found.withheld.add(candidate)
                    else:
                        pending.append(np.array([candidate]))
            except MemoryError:
                raise
            except Exception as error:  # the rest of the run is kept, as in caret
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                found.failures.update(dict.fromkeys(group.tolist(), f"{kind}{error}"))
        return found

    def seeded_stream(self, resample: int, number: int) -> Stream:
        """Return the stream as it stands before a fit."""
        return Stream(int(self.seeds[resample, number]), self.sample_kind)

    def _prepare(self, train: IntArray, test: IntArray, stream: Stream) -> tuple[Fitter, Any]:
        """Return what fits the training rows, and the held-out rows preprocessed like them."""
        sample, x = self.sample.take(train), self.sample.x.take(test, axis=0)
        if self.factors:  # to follow the rows through sampling and the removal of gaps
            sample = replace(sample, labels=pd.Index(train))
        sample, transform = self.pipeline.prepare(sample, stream)
        if sample.labels is not None:
            for message in self._level_warnings(sample.labels.to_numpy(), test):
                warn(message)
        x = x if transform is None else transform.apply(x)
        return self.pipeline.model.fitter(sample), x

    def _predict(self, fit: Fit, x: Any, streams: Sequence[Stream]) -> list[Array]:
        may_have_gaps = self.pipeline.has_gaps or self.pipeline.steps is not None
        gaps = may_have_gaps and isinstance(x, np.ndarray) and not np.isfinite(x).all()
        found = predict_finite(fit, x, streams, self.probabilities, gaps)
        if gaps:
            _review_held_out(fit, x, found[0], self.probabilities)
        if self.sample.classes and (unanswered := found[0] < 0).any():
            # A score from just the rows that a candidate could decide would flatter it.
            if gaps:
                unanswered &= complete_rows(x) & fit.can_predict(x)
            found[0] = np.where(unanswered.any(axis=1, keepdims=True), -1, found[0])
        return found

    def _withholds(self, pred: Array, x: Any) -> BoolArray:
        """Flag the candidates that answer for no row, though the rows are complete."""
        silent = np.asarray((pred < 0 if self.sample.classes else np.isnan(pred)).all(axis=1))
        if silent.any() and (self.pipeline.model.unanswered_in_r or pd.isna(np.asarray(x)).any()):
            silent[:] = False
        return silent

    def _blank(self, candidates: IntArray, rows: int) -> TuningPredictions:
        shape, classes = (len(candidates), rows), len(self.sample.classes)
        prob = np.full((*shape, classes), np.nan) if self.probabilities else None
        return TuningPredictions(candidates, np.full(shape, -1 if classes else np.nan), prob)

    def _level_warnings(self, train: IntArray, test: IntArray) -> list[str]:
        unseen = unseen_levels(self.factors, train, test)
        if unseen and self.unseen_level_fails:
            raise InputError(f"{unseen[0]} Merge rare levels, or train with a formula.")
        return [f"{sentence} {AS_OTHER_LEVEL}" for sentence in unseen]

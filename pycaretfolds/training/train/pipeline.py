"""What `train` does with one set of training rows: balance, preprocess, fit and predict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import (
    Fit,
    Model,
    Sample,
)
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.preprocess.pipeline import FittedSteps, Steps
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.balance import down_sampled_rows, up_sampled_rows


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
        return cls.of(fitted, sample.names, passed)

    @classmethod
    def of(cls, fitted: FittedSteps, names: tuple[str, ...], passed: IntArray) -> "Transform":
        """Place steps that were fitted to the other columns among those that are `passed`."""
        numeric = np.delete(np.arange(len(names)), passed)
        joined = [*(names[position] for position in passed), *fitted.names]
        order = np.arange(len(joined))
        if len(passed) and fitted.kept is not None:
            order = np.argsort(np.concatenate([passed, numeric[fitted.kept]]))
        elif len(passed):  # principal components come last
            others = joined[: len(joined) - len(fitted.components)]
            order[: len(others)] = np.argsort([names.index(name) for name in others])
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
    padded = []
    for found in answers:
        missing = np.nan if found.dtype.kind == "f" else -1
        padded.append(np.full((len(found), len(x), *found.shape[2:]), missing))
        padded[-1][:, usable] = found
    return padded

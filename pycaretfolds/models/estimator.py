"""Any scikit-learn estimator or pipeline as a model for `train`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from pycaretfolds.core.arguments import LARGEST_INTEGER
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, suggestion
from pycaretfolds.models.grids import remembering
from pycaretfolds.models.protocol import Candidate, Fit, Model, Sample
from pycaretfolds.rbase.stream import Stream


def estimator_model(estimator: Any, tuned: Sequence[str], labels: tuple[Any, ...]) -> Model:
    """Wrap `estimator`, to tune the parameters `tuned` and fit on these class labels."""
    known = estimator.get_params()
    for name in tuned:
        if name not in known:
            raise InputError(
                f"`tuneGrid` has a column {name!r}, which is not a parameter of "
                f"{type(estimator).__name__}.{suggestion(name, known)}"
            )
    tasks = {
        "regression": not is_classifier(estimator),
        "classification": not is_regressor(estimator),
    }
    return remembering(
        _Estimator(clone(estimator), labels),
        name=type(estimator).__name__,
        label=" ".join(repr(estimator).split()),
        parameters=tuple(tuned),
        tasks=tuple(task for task, able in tasks.items() if able),
        has_probabilities=hasattr(estimator, "predict_proba"),
        uses_weights=has_fit_parameter(_last_step(estimator)[1], "sample_weight"),
    )


def _last_step(estimator: Any) -> tuple[str, Any]:
    """Return the prefix that reaches a pipeline's final estimator, and that estimator."""
    prefix = ""
    while isinstance(estimator, Pipeline):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, estimator


@dataclass(frozen=True, eq=False)
class _Estimator(Model):
    estimator: Any
    labels: tuple[Any, ...]

    takes = "frame"

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        estimator = clone(self.estimator).set_params(**clone(dict(candidates[0]), safe=False))
        # Left unseeded, an estimator would make the run depend on numpy's global generator.
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        for name in unseeded:
            estimator.set_params(**{name: int(streams[0].indices(LARGEST_INTEGER, 1)[0])})
        weighting = {f"{_last_step(estimator)[0]}sample_weight": sample.weights}
        y = np.array(self.labels)[sample.y] if self.labels else sample.y
        estimator.fit(sample.x, y, **({} if sample.weights is None else weighting))
        return _EstimatorFit(estimator, pd.Index(self.labels))


@dataclass(frozen=True, eq=False)
class _EstimatorFit(Fit):
    estimator: Any
    labels: pd.Index

    def predict(self, x: Any, streams: Sequence[Stream]) -> Array:
        values = np.ravel(self.estimator.predict(x))
        return np.atleast_2d(
            self.labels.get_indexer(pd.Index(values)) if len(self.labels) else values
        )

    def probabilities(self, x: Any) -> FloatArray:
        table = np.zeros((1, len(x), len(self.labels)))
        table[0][:, self.labels.get_indexer(self.estimator.classes_)] = (
            self.estimator.predict_proba(x)
        )
        return table

    def importance(self, sample: Sample) -> pd.DataFrame | None:
        values = getattr(self.estimator, "feature_importances_", None)
        return None if values is None else pd.DataFrame({"Overall": values}, list(sample.names))

    def final_model(self, sample: Sample) -> Any:
        return self.estimator

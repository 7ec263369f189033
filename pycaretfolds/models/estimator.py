"""Any scikit-learn estimator or pipeline as a model for `train`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.pipeline import Pipeline

from pycaretfolds.core.arguments import LARGEST_INTEGER
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, suggestion
from pycaretfolds.models.estimator_weights import fit_weighted, takes_weights
from pycaretfolds.models.protocol import Candidate, Fit, Model, Sample
from pycaretfolds.rbase.stream import Stream


def _has_probabilities(estimator: Any) -> bool:
    while isinstance(estimator, Pipeline):
        estimator = estimator.steps[-1][1]
    # Until it is fitted, a stack hides the methods of its default final estimator.
    is_default_stack = getattr(estimator, "final_estimator", False) is None
    return hasattr(type(estimator) if is_default_stack else estimator, "predict_proba")


class EstimatorModel(Model):
    """An `estimator`, whose parameters `tuned` are tuned, to be fitted on these class `labels`."""

    input_kind = "frame"

    def __init__(self, estimator: Any, tuned: Sequence[str], labels: tuple[Any, ...]) -> None:
        self.name, known = type(estimator).__name__, estimator.get_params()
        for name in tuned:
            if name not in known:
                raise InputError(
                    f"`tuneGrid` has a column {name!r}, which is not a parameter of "
                    f"{self.name}.{suggestion(name, known)}"
                )
        self.estimator, self.parameters, self.labels = clone(estimator), tuple(tuned), labels
        self.label = " ".join(repr(estimator).split())
        if is_classifier(estimator):
            self.tasks = ("classification",)
        elif is_regressor(estimator):
            self.tasks = ("regression",)
        self.has_probabilities = _has_probabilities(estimator)
        self.uses_weights = takes_weights(estimator)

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
        y = np.array(self.labels)[sample.y] if self.labels else sample.y
        if sample.weights is None:
            estimator.fit(sample.x, y)
        else:
            fit_weighted(estimator, sample.x, y, sample.weights)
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

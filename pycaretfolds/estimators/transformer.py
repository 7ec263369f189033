"""`preProcess` as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pycaretfolds.core.arrays import Array
from pycaretfolds.estimators.base import CaretEstimator, is_table
from pycaretfolds.preprocess.pre_process import preProcess


class CaretPreProcess(TransformerMixin, CaretEstimator):  # type: ignore[misc]
    """caret's ``preProcess`` as a scikit-learn transformer.

    An array gives an array. A table gives a DataFrame, whose factors and text pass through.

    Parameters
    ----------
    method : str, list of str or dict, default ("center", "scale")
        The steps, as for ``preProcess``. An array's columns are named "x0", "x1" and so on.
    **options
        Other arguments of ``preProcess``, such as ``pcaComp``. They are parameters like any other.

    Attributes
    ----------
    preProcess_ : PreProcess
        What was learnt.

    Examples
    --------
    >>> CaretPreProcess("range").fit_transform([[1], [2], [5]]).ravel().tolist()
    [0.0, 0.25, 1.0]
    """

    def __init__(
        self,
        method: str | Sequence[str] | Mapping[str, Sequence[str]] = ("center", "scale"),
        **options: Any,
    ) -> None:
        self.method = method
        self._options = options

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn the steps from ``X``. No step uses ``y``."""
        table = self._training_table(X, gaps=True, least_rows=2)
        self.preProcess_ = preProcess(table, self.method, **self._options)
        return self

    def transform(self, X: Any) -> pd.DataFrame | Array:
        """Apply the steps. The columns come in the order of ``get_feature_names_out``."""
        check_is_fitted(self, "preProcess_")
        table = self.preProcess_.predict(self._new_table(X, gaps=True))
        return table if is_table(X) else table.to_numpy(copy=True)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns that pass the filters, and then any principal components."""
        check_is_fitted(self, "preProcess_")
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        renamed = dict(zip(self._input_names(), given, strict=True))
        steps = self.preProcess_.fitted
        kept = [renamed[name] for name in steps.remaining(self._input_names())]
        return np.array([*kept, *steps.components], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

"""`train` as a scikit-learn regressor and classifier."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list, warn
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.tables import as_floats, kind_of, paired_column
from pycaretfolds.estimators.base import CaretEstimator
from pycaretfolds.models.data.readers import labelled_columns
from pycaretfolds.models.protocol import Model
from pycaretfolds.models.registry import METHODS, model_class
from pycaretfolds.rbase.stream import Seed, Stream, stream_for
from pycaretfolds.training.train.call import train
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.result import Train

_IMPUTING = ("knnImpute", "medianImpute")
# These are `train`'s, and would otherwise slip through among the method's options.
_INSTEAD = {
    "seed": "random_state",
    "form": "formula",
    "weights": "fit(X, y, sample_weight)",
    "groups": "fit(X, y, groups=...)",
    **dict.fromkeys(("x", "y", "data", "subset"), "fit(X, y)"),
}


class _Trained(CaretEstimator):
    """Calls `train`, and gives each new row one answer."""

    def __init__(
        self,
        method: Any = "rf",
        preProcess: object = None,
        *,
        formula: str | None = None,
        na_action: str | None = None,
        metric: str | None = None,
        maximize: bool | None = None,
        trControl: TrainControl | None = None,
        tuneGrid: object = None,
        tuneLength: int | None = None,
        folds: object = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
        **options: Any,
    ) -> None:
        self.method = method
        self.preProcess = preProcess
        self.formula = formula
        self.na_action = na_action
        self.metric = metric
        self.maximize = maximize
        self.trControl = trControl
        self.tuneGrid = tuneGrid
        self.tuneLength = tuneLength
        self.folds = folds
        self.n_jobs = n_jobs
        self.random_state = random_state
        self._options = options

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Tune and fit with ``train``, whose ``weights`` and ``groups`` these are."""
        if self.__sklearn_is_fitted__():  # a failed fit must not pair it with new columns
            del self.train_
        for name in self._options.keys() & _INSTEAD.keys():
            raise InputError(f"`{name}` is not a parameter here. Use {_INSTEAD[name]}.")
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        takes_gaps = self._takes_gaps()
        table = self._training_table(X, takes_gaps or self.na_action is not None, least_rows=2)
        if not hasattr(y, "to_numpy") or len(y.shape) > 1:
            y = column_or_1d(y, warn=True)
        outcome = self._outcome(paired_column(y, "y", table, "X"))
        stream = stream_for(self.random_state)
        if self.random_state is not None:
            stream = stream.copy()
        self.train_: Train = train(
            *self._data_arguments(table, outcome.set_axis(table.index)),
            self.method,
            self.preProcess,
            weights=_per_row(sample_weight, "sample_weight", table),
            groups=_per_row(groups, "groups", table),
            na_action=self.na_action or ("na.pass" if takes_gaps else "na.fail"),
            metric=self.metric,
            maximize=self.maximize,
            trControl=self.trControl,
            tuneGrid=self.tuneGrid,
            tuneLength=self.tuneLength,
            folds=self.folds,
            n_jobs=self.n_jobs,
            seed=stream,
            **self._options,
        )
        self._stream: Stream = stream.copy()
        return self

    def _outcome(self, y: pd.Series) -> pd.Series:
        raise NotImplementedError

    def _data_arguments(self, table: pd.DataFrame, y: pd.Series) -> tuple[object, object]:
        """Return `train`'s x and y, or its formula and data."""
        formula, model = self.formula, self._model()
        if formula is None:
            if model is None or model.input_kind != "numbers" or not labelled_columns(table):
                return table, y
            formula = "~ ."
        if not isinstance(formula, str) or not formula.lstrip().startswith("~"):
            rule = 'a formula with no left side, such as "~ a + log(b)"'
            raise argument_error("formula", rule, formula, " The outcome is `fit`'s y.")
        name = "y"
        while name in table.columns:
            name += "_"
        return f"{name} {formula}", table.assign(**{name: y})

    def _model(self) -> Model | type[Model] | None:
        """Return what declares the method's abilities, unless it is an estimator or unknown."""
        if isinstance(self.method, str) and self.method in METHODS:
            return model_class(self.method)
        return self.method if isinstance(self.method, Model) else None

    def _takes_gaps(self) -> bool:
        steps = [self.preProcess] if isinstance(self.preProcess, str) else self.preProcess
        if isinstance(steps, Collection) and any(step in _IMPUTING for step in steps):
            return True
        if (model := self._model()) is not None:
            return model.fits_gaps
        has_tags = hasattr(self.method, "__sklearn_tags__")
        return has_tags and get_tags(self.method).input_tags.allow_nan

    def _answers(self, X: Any, type: str) -> Any:
        """Predict from the stream as `fit` left it, so that random ties fall alike each time."""
        check_is_fitted(self, "train_")
        table = self._new_table(X, self._takes_gaps() or self.na_action is not None)
        with gathering_warnings() as messages:
            answers = self.train_.predict(table, type, "na.pass", seed=self._stream.copy())
        lacking = answers.isna().to_numpy().reshape(len(table), -1).any(axis=1)
        if lacking.any():
            gaps = table.columns[table[lacking].isna().any()]
            cause = (
                f"Values are missing in {quote_list(gaps)}. Impute them, as with "
                'preProcess="medianImpute" (for factors, with formula="~ ."), or use rpart or gbm.'
                if len(gaps)
                else " ".join(messages) or "The model is undefined there."
            )
            raise InputError(
                f"{lacking.sum()} of {len(table)} rows of `X` have no prediction (first at "
                f"position {lacking.argmax()}). {cause}"
            )
        for message in messages:
            warn(message)
        return answers

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "train_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_gaps()
        return tags


def _per_row(values: Any, name: str, table: pd.DataFrame) -> Array | None:
    if values is None:
        return None
    column = values if isinstance(values, pd.Series) else np.asarray(values)
    return paired_column(column, name, table, "X").to_numpy()


class CaretRegressor(RegressorMixin, _Trained):  # type: ignore[misc]
    """caret's ``train`` as a scikit-learn regressor: ``fit`` tunes, then fits the best candidate.

    Parameters
    ----------
    method, preProcess, metric, maximize, trControl, tuneGrid, tuneLength, folds, n_jobs
        As for ``train``.
    formula : str, optional
        A right side, such as ``"~ ."`` or ``"~ a + log(b)"``. Without it the call is
        ``train(x, y)``, unless ``X`` has factors and the method needs dummy columns for them.
    na_action : str, optional
        By default, missing predictors are refused unless the method or ``preProcess`` takes them.
    random_state : int or Stream, optional
        R's ``set.seed``. By default, ``fit`` draws from the shared stream.
    **options
        Arguments of the method, such as ``ntree``. They are parameters like any other.

    Attributes
    ----------
    train_ : Train
        With its ``results``, ``bestTune`` and ``finalModel``.

    Examples
    --------
    >>> model = CaretRegressor("lm", random_state=1).fit([[i] for i in range(20)], range(1, 41, 2))
    >>> model.predict([[30]]).round(2).tolist()
    [61.0]
    """

    def predict(self, X: Any) -> FloatArray:
        """Return one number for each row. A row that the model cannot answer is an error."""
        return np.array(self._answers(X, "raw"), np.float64)

    def _outcome(self, y: pd.Series) -> pd.Series:
        if kind_of(y, "y") not in ("number", "logical"):
            raise InputError("`y` must hold numbers. For classes, use CaretClassifier.")
        return pd.Series(as_floats(y))


class CaretClassifier(ClassifierMixin, _Trained):  # type: ignore[misc]
    """caret's ``train`` as a scikit-learn classifier: ``fit`` tunes, then fits the best one.

    Integers, booleans and text are all classes. ``train`` sees them in R's order of levels, or in
    a Categorical's own; ``classes_`` and ``predict_proba`` are in scikit-learn's order.

    Parameters
    ----------
    method, preProcess, metric, maximize, trControl, tuneGrid, tuneLength, folds, n_jobs
        As for ``train``.
    formula, na_action, random_state, **options
        As for `CaretRegressor`.

    Attributes
    ----------
    train_ : Train
        With its ``results``, ``bestTune`` and ``finalModel``.
    classes_ : ndarray
        The labels, sorted.

    Examples
    --------
    >>> model = CaretClassifier("lda", random_state=1)
    >>> model.fit([[i] for i in range(40)], [7] * 20 + [3] * 20).predict([[2], [35]]).tolist()
    [7, 3]
    """

    def predict(self, X: Any) -> Array:
        """Return one class for each row. A row that the model cannot answer is an error."""
        codes = self._answers(X, "raw").cat.codes.to_numpy()
        return np.asarray(self.classes_[self._class_positions()[codes]])

    def _has_probabilities(self) -> bool:
        if (model := self._model()) is None:
            return hasattr(self.method, "predict_proba")
        is_asked = getattr(self.trControl, "classProbs", False)
        return model.has_probabilities and (is_asked or not model.needs_class_probs)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> FloatArray:
        """Return a column for each of ``classes_``. Some methods need ``classProbs=True``."""
        by_level = self._answers(X, "prob").to_numpy(np.float64)
        return np.asarray(by_level[:, np.argsort(self._class_positions())])

    def _class_positions(self) -> Array:
        """Return the place in `classes_` of each of R's levels."""
        return np.searchsorted(self.classes_, np.array(self.train_.levels, self.classes_.dtype))

    def _outcome(self, y: pd.Series) -> pd.Series:
        reject_missing(y.isna().to_numpy(), "y")
        labels = np.asarray(y)
        if kind_of(y, "y") in ("number", "logical"):
            reject_infinite(as_floats(y), "y")
            labels = np.array(labels.tolist()) if labels.dtype == object else labels
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError("`y` must have two or more classes, but it has one class.")
        if kind_of(y, "y") == "text":
            return y
        return y.astype("category").cat.remove_unused_categories()

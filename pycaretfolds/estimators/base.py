"""What the estimators share: R's further arguments as parameters, and reading `X`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.core.tables import as_frame, mark_unlabelled


class CaretEstimator(BaseEstimator):  # type: ignore[misc]
    """`_options` holds the keywords that `__init__` does not name. `fit` checks them."""

    _options: dict[str, Any]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, with any further arguments that were given."""
        return {**super().get_params(deep), **self._options}

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Any other name is a further argument, which ``fit`` checks."""
        named = self._get_param_names()
        own = {name: value for name, value in params.items() if name.split("__")[0] in named}
        super().set_params(**own)
        self._options = self._options | {name: params[name] for name in params if name not in own}
        return self

    def _training_table(self, X: Any, gaps: bool, least_rows: int) -> pd.DataFrame:
        """Learn the names and number of the columns, and return `X` under those names."""
        return self._table(X, gaps, reset=True, least_rows=least_rows)

    def _new_table(self, X: Any, gaps: bool) -> pd.DataFrame:
        """Return the training columns of `X`: by name, or by position if neither has names."""
        names = getattr(self, "feature_names_in_", None)
        if (names is not None) != _has_names(X):
            this, that = ("", "no ") if names is None else ("no ", "")
            raise InputError(
                f"`X` has {this}column names, but the training data had {that}column names, so "
                "they cannot be matched. Give `fit` and later calls the same kind of table."
            )
        if names is not None:
            X = as_frame(X, "X")
            if absent := [name for name in names if name not in X.columns]:
                hint = suggestion(absent[0], X.columns.difference(names))
                raise InputError(f"`X` lacks the training column {quote_list(absent)}.{hint}")
            X = X[names]
        return self._table(X, gaps, reset=False, least_rows=1)

    def _table(self, X: Any, gaps: bool, reset: bool, least_rows: int) -> pd.DataFrame:
        if is_table(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            table = as_frame(X, "X")
            return table if _has_names(X) else table.set_axis(self._input_names(), axis=1)
        values = validate_data(
            self,
            X,
            reset=reset,
            dtype=np.float64,
            ensure_all_finite="allow-nan" if gaps else True,
            ensure_min_samples=least_rows,
        )
        return mark_unlabelled(pd.DataFrame(values, columns=self._input_names()))

    def _input_names(self) -> list[str]:
        numbered = (f"x{position}" for position in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))


def is_table(X: object) -> bool:
    """Say whether each column has its own type, as in pandas and polars."""
    return hasattr(X, "columns")


def _has_names(X: Any) -> bool:

    return is_table(X) and all(isinstance(name, str) for name in X.columns)

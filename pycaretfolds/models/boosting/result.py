"""The boosted model that users see: what `gbm` returns, and the `finalModel` of "gbm"."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, one_of, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.boosting.trees import Trees, chance, in_fitting_order
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.softmax import softmax


@dataclass(frozen=True, eq=False, repr=False)
class GbmModel(DirectFit):
    """Boosted trees.

    Attributes
    ----------
    train_error, valid_error, cv_error : Series or None
        The mean deviance after 1, 2, ... trees: on the training rows, on those past
        ``train_fraction``, and over the ``cv_folds``.
    cv_fitted : Series, DataFrame or None
        Each row's held-out score, at the best number of trees.
    """

    predicts_gaps = True

    trees: Trees
    #: The rows, of which the first `nTrain` were fitted. Predictions for new rows need neither.
    data: Sample
    nTrain: int
    call: str | None = None
    cv_error: "pd.Series[float] | None" = None
    cv_fitted: "pd.Series[float] | pd.DataFrame | None" = None

    @property
    def n_trees(self) -> int:
        return self.trees.rounds

    @property
    def distribution(self) -> str:
        return self.trees.distribution

    @property
    def initF(self) -> float:
        """The score that the first tree starts from."""
        return self.trees.initF

    @functools.cached_property
    def train_error(self) -> "pd.Series[float]":
        return self._errors(0, self.nTrain)

    @functools.cached_property
    def valid_error(self) -> "pd.Series[float] | None":
        rows = len(self.data.y)
        return self._errors(self.nTrain, rows) if self.nTrain < rows else None

    def _errors(self, start: int, stop: int) -> "pd.Series[float]":
        rows = in_fitting_order(self.data, self.distribution).take(np.arange(start, stop))
        return by_trees(self.trees.deviances(rows))

    @property
    def best_n_trees(self) -> int:
        """The best number by ``valid_error``, or else by ``cv_error``, or else all of them."""
        errors = self.cv_error if self.valid_error is None else self.valid_error
        return self.n_trees if errors is None else best_of(errors)

    def _rounds(self, name: str, count: object) -> int:
        if count is None:
            return self.best_n_trees
        if (rounds := whole_number(name, count)) > self.n_trees:
            warn(f"`{name}` is {rounds}, but the model has {self.n_trees} trees. All are used.")
        return min(rounds, self.n_trees)

    @overload
    def predict(
        self, newdata: object = ..., n_trees: int | None = ..., type: str = ...
    ) -> "pd.Series[float] | pd.DataFrame": ...
    @overload
    def predict(self, newdata: object, n_trees: Sequence[int], type: str = ...) -> pd.DataFrame: ...
    @public
    def predict(self, newdata: object = None, n_trees: Any = None, type: str = "link") -> Any:
        """Predict for ``newdata``, by default the model's own rows. Gaps have their own branches.

        Parameters
        ----------
        n_trees : int or list of int, optional
            By default ``best_n_trees``. A list gives a column for each.
        type : {"link", "response"}
            As in R, classes get log odds unless probabilities are asked for. A multinomial model
            gives a column for each class, and takes one ``n_trees``.
        """
        is_link, is_list = (
            one_of("type", type, ("link", "response")) == "link",
            np.ndim(n_trees) > 0,
        )
        counts = [self._rounds("n_trees", one) for one in (n_trees if is_list else [n_trees])]
        if not counts or (len(counts) > 1 and self.distribution == "multinomial"):
            raise InputError("`n_trees` must be one number here. Call predict once for each.")
        if newdata is None:
            rows, x = self.schema.label(self.data.labels), self.data.x
        else:
            x = (rows := self.schema.read(newdata, gaps=True)).x
        scores = self.trees.scores(x, np.array(counts))
        if self.distribution == "multinomial":
            return rows.table(scores[0] if is_link else softmax(scores)[0])
        values = (
            scores[:, :, 0]
            if is_link or self.distribution == "gaussian"
            else chance(scores[:, :, 0])
        )
        return rows.table(values.T, counts) if is_list else rows.numbers(values[0])

    def influence(self, n_trees: int | None = None) -> "pd.Series[float]":
        """Add up the squared error that each predictor's splits save."""
        names = list(self.schema.names)
        return pd.Series(self.trees.influence(self._rounds("n_trees", n_trees), len(names)), names)

    @public
    def varImp(self, scale: bool = True, *, numTrees: int | None = None) -> pd.DataFrame:
        """Return the ``influence`` of the first ``numTrees`` trees, by default the best number."""
        return self.influence(self._rounds("numTrees", numTrees)).to_frame("Overall")

    @public
    def summary(
        self,
        cBars: int | None = None,
        n_trees: int | None = None,
        plotit: bool = True,
        order: bool = True,
        *,
        normalize: bool = True,
    ) -> pd.DataFrame:
        """Return each predictor's influence over all the trees, in percent and largest first."""
        found = self.influence(self.n_trees if n_trees is None else n_trees)
        if flag("order", order):
            found = found.sort_values(ascending=False, kind="stable")
        shares = 100 * found / found.sum() if flag("normalize", normalize) else found
        return pd.DataFrame({"var": found.index, "rel_inf": shares})

    def verified_parts(self) -> Mapping[str, object]:
        names = ("initF", "train_error", "valid_error", "cv_error", "cv_fitted")
        return {name: getattr(self, name) for name in names}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        return [{}, {"n_trees": (self.n_trees + 1) // 2, "type": "response"}]

    def verified_importance(self) -> Mapping[str, object]:
        return {"numTrees": self.n_trees}

    def __str__(self) -> str:
        errors = {"cross-validation": self.cv_error, "test-set": self.valid_error}
        return "\n".join(
            [
                *([self.call] if self.call else []),
                f"A gradient boosted model with {self.distribution} loss function.",
                f"{self.n_trees} iterations were performed.",
                *(
                    f"The best {name} iteration was {best_of(found)}."
                    for name, found in errors.items()
                    if found is not None
                ),
                f"There were {len(self.schema.names)} predictors of which "
                f"{np.count_nonzero(self.influence())} had non-zero influence.",
            ]
        )


def by_trees(errors: FloatArray) -> "pd.Series[float]":
    """Label errors by the number of trees, from 1."""
    return pd.Series(errors, pd.RangeIndex(1, len(errors) + 1, name="n_trees"))


def best_of(errors: "pd.Series[float]") -> int:
    """Return the number of trees with the least error."""
    return int(errors.argmin()) + 1

"""caret's resampling schemes as scikit-learn splitters, for ``cv=``.

An integer ``random_state`` is R's ``set.seed`` and gives the same splits on every call. With
None (the shared stream) or a ``Stream``, each call to ``split`` draws on, as calls do in R.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator

from pycaretfolds.core.arguments import LARGEST_INTEGER, flag
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, warn
from pycaretfolds.core.tables import (
    as_column,
    as_floats,
    kind_of,
    reject_other_length,
    reject_other_order,
)
from pycaretfolds.rbase.stream import Seed, get_stream, stream_for
from pycaretfolds.resampling.bootstrap import createResample
from pycaretfolds.resampling.folds import Folds, count_rows
from pycaretfolds.resampling.k_fold import createFolds, createMultiFolds, groupKFold
from pycaretfolds.resampling.partition import createDataPartition
from pycaretfolds.resampling.time_slices import createTimeSlices

# An outcome of more distinct codes than this is taken for a count.
_MOST_CODED_CLASSES = 50


# Not a BaseEstimator: LassoCV and its kin pass on the parameters of a `cv` that has get_params.
class _Splitter(BaseCrossValidator):  # type: ignore[misc]
    _splits_on = "y"
    as_classes: bool | None = False

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield ``(train, test)`` row positions."""
        reject_other_order(y, "y", X, "X")
        reject_other_order(groups, "groups", X, "X")
        self._reject_ambiguous(y)
        return self.caret_folds(X, y, groups).splits()

    def caret_folds(self, X: Any, y: Any = None, groups: Any = None, seed: Seed = None) -> Folds:
        """Return the splits as ``Folds``, taking numbers as R does unless ``as_classes`` is set.

        ``seed`` stands in for a ``random_state`` of None.
        """
        if groups is not None and self._splits_on != "groups":
            warn(f"{type(self).__name__} ignores `groups`. CaretGroupKFold keeps them together.")
        return self._folds(self._vector(X, y, groups), self._seed(seed))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the splits that ``split`` will give. With no data, count those asked for."""
        asked = self._asked_for()
        if asked is not None and {"X": X, "y": y, "groups": groups}[self._splits_on] is None:
            return asked
        with gathering_warnings():  # split gives them
            return len(self._folds(self._vector(X, y, groups), stream_for(self._seed()).copy()))

    def __setattr__(self, name: str, value: Any) -> None:
        # Stacking puts a numpy generator in place of None, to get the same splits for each model.
        is_unseeded = name == "random_state" and vars(self).get(name, 0) is None
        if is_unseeded and isinstance(value, np.random.RandomState):
            value = int(get_stream().indices(LARGEST_INTEGER, 1)[0]) + 1
        super().__setattr__(name, value)

    def _seed(self, otherwise: Seed = None) -> Seed:
        seed: Seed = getattr(self, "random_state", None)
        return otherwise if seed is None else seed

    def _reject_ambiguous(self, y: Any) -> None:
        if self.as_classes is None and _is_one_outcome(y) and _are_class_codes(as_column(y, "y")):
            raise InputError(
                "`y` holds only the whole numbers from 0 up, which may be class codes (some of "
                "scikit-learn's classifiers turn labels into those) or numbers. Say which: "
                f"{type(self).__name__}(..., as_classes=True) balances each class, as R does a "
                "factor, and as_classes=False bins them, as R does numbers."
            )

    def _vector(self, X: Any, y: Any, groups: Any) -> Any:
        name, splitter = self._splits_on, type(self).__name__
        given = {"X": X, "y": y, "groups": groups}[name]
        if name == "y" and X is not None and not _is_one_outcome(y):
            warn(f"{splitter} has no single outcome `y` to balance on, so it splits at random.")
            return pd.Categorical.from_codes(np.zeros(count_rows(X), np.int8), pd.Index(["all"]))
        if given is None:
            raise InputError(f"{splitter} needs `{name}` to split on, but it is None.")
        if name == "X":
            return pd.RangeIndex(count_rows(X))
        column = as_column(given, name)
        if X is not None:
            reject_other_length(column, name, count_rows(X), "X")
        as_classes = self.as_classes is not None and flag("as_classes", self.as_classes)
        if as_classes and kind_of(column, name) in ("number", "time"):
            return column.astype("category")
        return column

    def _asked_for(self) -> int | None:
        return getattr(self, "n_splits", None)

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        raise NotImplementedError


def _is_one_outcome(y: Any) -> bool:
    return y is not None and getattr(y, "shape", ())[1:] in ((), (1,))


def _are_class_codes(y: pd.Series) -> bool:
    """Spot the codes 0 to K-1 of a few classes, which have two rows or more on average."""
    if kind_of(y, "y") != "number":
        return False
    most = min(_MOST_CODED_CLASSES, len(y) // 2)
    values = as_floats(y)
    # A look at the first few spares most outcomes a pass over their rows.
    if not all(0 <= value < most and value.is_integer() for value in values[:20].tolist()):
        return False
    distinct = np.sort(pd.unique(values))
    return 2 <= len(distinct) <= most and np.array_equal(distinct, np.arange(len(distinct)))


@dataclass(eq=False, repr=False)
class CaretKFold(_Splitter):
    """``createFolds``: k folds stratified on ``y``, for regression as well as classification.

    Numbers are binned by quantile, as in R. If they stand for classes, set ``as_classes=True``.
    An outcome of just the codes 0 to K-1 could be either, so it is refused until ``as_classes`` is
    True or False. With no outcome or several, the folds are random but not stratified.

    Parameters
    ----------
    n_splits : int, default 10
        Number of folds.
    random_state : int or Stream, optional
        An integer is R's ``set.seed``. By default each call draws from the shared stream.
    as_classes : bool, optional
        Whether numbers in ``y`` are classes.

    Examples
    --------
    >>> y = ["a", "b"] * 6
    >>> train, test = next(CaretKFold(3, random_state=1).split(y, y))
    >>> test.tolist()  # R: 1 3 8 10
    [0, 2, 7, 9]
    """

    n_splits: int = 10
    random_state: Seed = None
    _: KW_ONLY
    as_classes: bool | None = None

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        return createFolds(vector, self.n_splits, seed=seed)


@dataclass(eq=False, repr=False)
class CaretRepeatedKFold(_Splitter):
    """``createMultiFolds``: ``CaretKFold`` repeated ``n_repeats`` times on one stream.

    Parameters
    ----------
    n_splits : int, default 10
        Number of folds in each repeat.
    random_state : int or Stream, optional
        An integer is R's ``set.seed``. By default each call draws from the shared stream.
    as_classes : bool, optional
        As in ``CaretKFold``.
    """

    n_splits: int = 10
    n_repeats: int = 5
    random_state: Seed = None
    _: KW_ONLY
    as_classes: bool | None = None

    def _asked_for(self) -> int:
        return self.n_splits * self.n_repeats

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        return createMultiFolds(vector, self.n_splits, self.n_repeats, seed=seed)


@dataclass(eq=False, repr=False)
class CaretPartition(_Splitter):
    """``createDataPartition``: stratified splits that train on a share ``train_size``.

    Parameters
    ----------
    n_splits : int, default 1
        Number of partitions.
    random_state : int or Stream, optional
        An integer is R's ``set.seed``. By default each call draws from the shared stream.
    n_breaks : int, optional
        Number of quantile breaks for a numeric ``y``: caret's ``groups``.
    as_classes : bool, optional
        As in ``CaretKFold``.
    """

    n_splits: int = 1
    train_size: float = 0.5
    random_state: Seed = None
    _: KW_ONLY
    n_breaks: int | None = None
    as_classes: bool | None = None

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        share, breaks = self.train_size, self.n_breaks
        return createDataPartition(vector, self.n_splits, share, groups=breaks, seed=seed)


@dataclass(eq=False, repr=False)
class CaretBootstrap(_Splitter):
    """``createResample``: train on a bootstrap sample, and test on the rows it missed.

    Parameters
    ----------
    n_splits : int, default 10
        Number of bootstrap samples.
    random_state : int or Stream, optional
        An integer is R's ``set.seed``. By default each call draws from the shared stream.
    """

    _splits_on = "X"

    n_splits: int = 10
    random_state: Seed = None

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        return createResample(vector, self.n_splits, seed=seed)


@dataclass(eq=False, repr=False)
class CaretGroupKFold(_Splitter):
    """``groupKFold``: each group draws one of ``n_splits`` folds, so some may stay empty.

    Parameters
    ----------
    n_splits : int, optional
        The most folds: by default the number of groups.
    random_state : int or Stream, optional
        An integer is R's ``set.seed``. By default each call draws from the shared stream.
    """

    _splits_on = "groups"
    __metadata_request__split = {"groups": True}  # noqa: RUF012

    n_splits: int | None = None
    random_state: Seed = None

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        return groupKFold(vector, self.n_splits, seed=seed)


@dataclass(eq=False, repr=False)
class CaretTimeSlices(_Splitter):
    """``createTimeSlices``: train on a window of rows, and test on the next ``horizon``.

    Parameters
    ----------
    initial_window : int
        Rows in the first training window.
    fixed_window : bool, default True
        If False, every window starts at the first row.
    skip : int, default 0
        Windows to pass over between slices.
    """

    _splits_on = "X"

    initial_window: int
    horizon: int = 1
    _: KW_ONLY
    fixed_window: bool = True
    skip: int = 0

    def _folds(self, vector: Any, seed: Seed) -> Folds:
        window, fixed = self.initial_window, self.fixed_window
        return createTimeSlices(vector, window, self.horizon, fixed, self.skip).train

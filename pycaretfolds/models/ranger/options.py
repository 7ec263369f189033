"""The arguments that `train(method="ranger")` and `ranger` share, and what they mean for a fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, number, one_of, whole_number
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import level_counts

PerClass = Sequence[float] | FloatArray | pd.Series

_MOST_TREES = 100_000
_MOST_THREADS = 1024
_MOST_RANDOM_SPLITS = 100_000
_MOST_LEVELS = 53
# Eight million sets at every node, which keeps R busy for days.
_MOST_LEVELS_SEARCHED = 24
_SHARE_WITHOUT_REPLACEMENT = 0.632

_IMPORTANCES = ("none", "impurity", "permutation")
_OTHER_IMPORTANCES = ("impurity_corrected", "impurity_unbiased")
_REGRESSION_RULES = ("variance", "extratrees", "maxstat")
_CLASS_RULES = ("gini", "extratrees")
_OTHER_RULES = ("beta", "poisson", "hellinger", "logrank", "C", "auc")


@dataclass(frozen=True)
class Options:
    """ranger's arguments, apart from the three that caret tunes."""

    num_trees: int = 500
    importance: str = "none"
    min_bucket: int | None = None
    max_depth: int | None = None
    replace: bool = True
    sample_fraction: float | PerClass | None = None
    class_weights: PerClass | None = None
    num_random_splits: int = 1
    alpha: float = 0.5
    respect_unordered_factors: str | bool | None = None
    scale_permutation_importance: bool = False
    keep_inbag: bool = False
    num_threads: int | None = None

    def __post_init__(self) -> None:
        whole_number("num_trees", self.num_trees, 1, _MOST_TREES)
        whole_number("num_random_splits", self.num_random_splits, 1, _MOST_RANDOM_SPLITS)
        _choice("importance", self.importance, _IMPORTANCES, _OTHER_IMPORTANCES)
        number("alpha", self.alpha, 0, 1)
        threads_of(self.num_threads)
        for name in ("min_bucket", "max_depth"):
            count_or_default(name, getattr(self, name), 0)
        for name in ("replace", "scale_permutation_importance", "keep_inbag"):
            flag(name, getattr(self, name))
        self.factor_rule("")

    def factor_rule(self, splitrule: str) -> str:
        """Say how unordered factors are split."""
        given = self.respect_unordered_factors
        if given is None:
            return "partition" if splitrule == "extratrees" else "ignore"
        if isinstance(given, bool | np.bool_):
            return "order" if given else "ignore"
        return one_of("respect_unordered_factors", given, ("ignore", "order", "partition"))

    def fractions(self, classes: Sequence[str]) -> FloatArray:
        """Return the one share of the rows that a tree draws, or a share for each class."""
        given = self.sample_fraction
        if given is None:
            return np.array([1.0 if self.replace else _SHARE_WITHOUT_REPLACEMENT])
        if pd.api.types.is_list_like(given):
            return _per_class("sample_fraction", given, classes, most=1)
        return np.array([number("sample_fraction", given, 0, 1)])

    def weights_of(self, classes: Sequence[str]) -> FloatArray:
        """Return each class's weight, or a single 1 for a numeric outcome."""
        if self.class_weights is None:
            return np.ones(len(classes) or 1)
        weights = _per_class("class_weights", self.class_weights, classes, most=math.inf)
        if not weights.all():
            advice = " R's leaves are undefined where only that class remains."
            raise argument_error("class_weights", "above 0", self.class_weights, advice)
        return weights

    def partitioned(self, sample: Sample, splitrule: str) -> BoolArray:
        """Flag the columns that are split into sets of levels, refusing those that cannot be."""
        levels = level_counts(sample) * (self.factor_rule(splitrule) == "partition")
        for column in np.flatnonzero(levels):
            name, codes = sample.names[column], sample.x[:, column]
            if splitrule == "maxstat":
                reason = "maxstat only makes cuts"
            elif np.isnan(codes).any():
                reason = "it has missing values"
            elif levels[column] > _MOST_LEVELS:
                reason = f"it has {levels[column]} levels, and the limit is {_MOST_LEVELS}"
            elif splitrule != "extratrees" and len(np.unique(codes)) > _MOST_LEVELS_SEARCHED:
                reason = f"more than {_MOST_LEVELS_SEARCHED} levels make too many sets to try"
            else:
                continue
            raise InputError(
                f"ranger cannot split {name!r} into sets of levels, because {reason}. "
                'Set respect_unordered_factors to "order" or "ignore".'
            )
        return levels > 0


def checked_rule(name: str, splitrule: object, sample: Sample) -> str:
    """Return a split rule that suits the outcome; None stands for the default."""
    rules = _CLASS_RULES if sample.classes else _REGRESSION_RULES
    return rules[0] if splitrule is None else _choice(name, splitrule, rules, _OTHER_RULES)


def count_or_default(name: str, value: object, default: int) -> int:
    """As in ranger, 0 means the default too."""
    return (value is not None and whole_number(name, value, low=0)) or default


def threads_of(num_threads: object) -> int | None:
    """Read `num_threads` for `using_threads`."""
    if num_threads is None:
        return None
    return whole_number("num_threads", num_threads, 0, _MOST_THREADS) or None


def _choice(name: str, value: object, ours: Sequence[str], only_in_r: Sequence[str]) -> str:
    if isinstance(value, str) and value in only_in_r:
        raise InputError(
            f"ranger's {value!r} is not supported. For `{name}`, choose from {quote_list(ours)}."
        )
    return one_of(name, value, ours)


def _per_class(name: str, values: object, classes: Sequence[str], most: float) -> FloatArray:
    if not classes:
        raise InputError(f"`{name}` has a value for each class, but the outcome is numeric.")
    rule = f"a list of {len(classes)} numbers, for {quote_list(classes)} in that order"
    # R takes named values by position too, so names in another order would mislead.
    labels = values.index if isinstance(values, pd.Series) else pd.RangeIndex(0)
    is_misnamed = not isinstance(labels, pd.RangeIndex) and list(map(str, labels)) != list(classes)
    given = np.asarray(values, object)
    if given.shape != (len(classes),) or is_misnamed:
        raise argument_error(name, rule, values)
    return np.array([number(name, value, 0, most) for value in given])

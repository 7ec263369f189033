"""The arguments that `train(method="ranger")` and `ranger` share, and what they mean for a fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import (
    LARGEST_INTEGER,
    argument_error,
    flag,
    number,
    one_of,
    whole_number,
)
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, PROBABILITY, REGRESSION

PerClass = Sequence[float] | FloatArray | pd.Series

_MOST_TREES = 100_000
_MOST_THREADS = 1024
_MOST_RANDOM_SPLITS = 100_000
_NODE_SIZES = {REGRESSION: 5, CLASSIFICATION: 1, PROBABILITY: 10}
_SHARE_WITHOUT_REPLACEMENT = 0.632

_IMPORTANCES = ("none", "impurity", "permutation")
_OTHER_IMPORTANCES = ("impurity_corrected", "impurity_unbiased")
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
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), low=0)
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


@dataclass(frozen=True)
class Tuning:
    """The kind of forest, and the three settings that caret tunes."""

    kind: int
    mtry: int
    splitrule: str
    min_node_size: int

    @classmethod
    def of(
        cls,
        sample: Sample,
        probability: bool,
        mtry: object,
        splitrule: object,
        min_node_size: object,
    ) -> "Tuning":
        """Check them. As in ranger, a fraction is dropped, and None or 0 means the default."""
        kind = REGRESSION if not sample.classes else PROBABILITY if probability else CLASSIFICATION
        width = len(sample.names)
        tried = 0 if mtry is None else int(number("mtry", mtry, 0))
        if tried > width:
            raise argument_error("mtry", f"at most the number of predictors, {width}", mtry)
        size = 0 if min_node_size is None else number("min_node_size", min_node_size, 0)
        rule = checked_rule("splitrule", splitrule, sample)
        size = int(min(size, LARGEST_INTEGER)) or _NODE_SIZES[kind]
        return cls(kind, tried or math.isqrt(width), rule, size)


def rules_for(sample: Sample) -> tuple[str, ...]:
    """List the split rules that suit the outcome, the default first."""
    return ("gini", "extratrees") if sample.classes else ("variance", "extratrees", "maxstat")


def checked_rule(name: str, splitrule: object, sample: Sample) -> str:
    """Return a split rule that suits the outcome; None stands for the default."""
    rules = rules_for(sample)
    return rules[0] if splitrule is None else _choice(name, splitrule, rules, _OTHER_RULES)


def warn_of_gaps(sample: Sample) -> None:
    if not sample.classes and np.isnan(sample.x).any():
        warn(
            "As in R, ranger's regression counts the outcomes of rows with a missing predictor "
            "twice when it scores a split, which makes for poor splits. Impute the gaps first."
        )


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

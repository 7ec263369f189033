"""`method="xgbTree"`: its options and its grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.models.grids import check_counts, check_range, largest_first, uniform_between
from pycaretfolds.models.protocol import (
    Candidate,
    Fit,
    Fitter,
    Model,
    Parity,
    Sample,
    SharedWorkModel,
)
from pycaretfolds.models.xgb.booster import package
from pycaretfolds.models.xgb.fitted import ExtremeBoostedTrees
from pycaretfolds.models.xgb.growth import Trainer
from pycaretfolds.rbase.stream import Stream

_MOST_ROUNDS = 1_000_000
_DEEPEST = 1000
# That makes 97,556 candidates.
_LONGEST_GRID = 29
_LARGEST_SETTING = 1e38
_TUNED_IN_XGBOOST = ("max_depth", "eta", "gamma", "min_child_weight")
# caret numbers its fits by these, in this order.
_OF_ONE_FIT = ("eta", "max_depth", "gamma", "colsample_bytree", "min_child_weight", "subsample")


@dataclass(frozen=True)
class ExtremeBoosting(SharedWorkModel):
    """Boosted trees as R's xgboost 1.7 grows them, on the rows and columns that R draws.

    Fitting needs the `xgboost` extra, and predicting does not. `lambda_` and `alpha` penalise the
    leaves' squares and sizes, and `max_delta_step` caps them. Of two classes, `scale_pos_weight`
    weighs the first. `objective` follows from the outcome. Each split learns a side for gaps.
    """

    name = "xgbTree"
    label = "eXtreme Gradient Boosting"
    parameters = (
        *("nrounds", "max_depth", "eta", "gamma"),
        *("colsample_bytree", "min_child_weight", "subsample"),
    )
    parity = Parity.EXACT
    r_packages = ("xgboost",)
    uses_weights = True
    shared_axis = "nrounds"
    fits_gaps = True
    misaligns_weights = True
    ignored_options = ("verbosity", "print_every_n", "eval_metric")

    lambda_: float = 1
    alpha: float = 0
    max_delta_step: float = 0
    scale_pos_weight: float = 1
    objective: str | None = None
    nthread: int | None = None

    def __post_init__(self) -> None:
        for name in ("lambda_", "alpha", "max_delta_step", "scale_pos_weight"):
            number(name, getattr(self, name), 0, _LARGEST_SETTING)
        if self.nthread is not None:
            whole_number("nthread", self.nthread, low=-1)

    @property
    def fits_on_threads(self) -> bool:  # type: ignore[override]
        """Each fit has one thread, and `nthread=1` keeps them from running together."""
        return self.nthread != 1

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if random:
            drawn = {
                "nrounds": 1 + stream.indices(1000, length, replace=True),
                "max_depth": 1 + stream.indices(10, length, replace=True),
                "eta": uniform_between(0.001, 0.6, length, stream),
                "gamma": uniform_between(0, 10, length, stream),
                "colsample_bytree": uniform_between(0.3, 0.7, length, stream),
                "min_child_weight": stream.indices(21, length, replace=True),
                "subsample": uniform_between(0.25, 1, length, stream),
            }
            return pd.DataFrame(drawn)
        if length > _LONGEST_GRID:
            raise argument_error("tuneLength", f"at most {_LONGEST_GRID} for xgbTree", length)
        slowest_first: dict[str, Any] = {
            "subsample": np.linspace(0.5, 1, length),
            "colsample_bytree": [0.6, 0.8],
            "eta": [0.3, 0.4],
            "nrounds": range(50, 50 * length + 1, 50),
            "max_depth": range(1, length + 1),
        }
        rows = pd.MultiIndex.from_product(list(slowest_first.values()), names=list(slowest_first))
        return rows.to_frame(index=False).assign(gamma=0, min_child_weight=1)

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        package()
        check_range(grid, "nrounds", 1, _MOST_ROUNDS)
        check_counts(grid, "nrounds")
        for depth in grid["max_depth"].tolist():
            whole_number('tuneGrid["max_depth"]', depth, 1, _DEEPEST)
        for parameter in ("eta", "gamma", "min_child_weight"):
            check_range(grid, parameter, 0, _LARGEST_SETTING)
        for parameter in ("colsample_bytree", "subsample"):
            check_range(grid, parameter, 0, 1, above=True)
        self._objective(sample)
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort([grid[name] for name in reversed(self.parameters[:-1])])

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return largest_first(grid, "nrounds")

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return grid.groupby(list(_OF_ONE_FIT)).ngroup().to_numpy(np.intp)

    def _objective(self, sample: Sample) -> str:
        by_classes = {0: "reg:squarederror", 2: "binary:logistic"}
        suitable = by_classes.get(len(sample.classes), "multi:softprob")
        if self.objective not in (None, suitable):
            rule = f"{suitable!r} for this outcome, the only one supported"
            raise argument_error("objective", rule, self.objective)
        return suitable

    def fitter(self, sample: Sample) -> Fitter:
        trainer, objective = Trainer(sample, self.scale_pos_weight), self._objective(sample)
        fixed = {"lambda": self.lambda_, "alpha": self.alpha, "max_delta_step": self.max_delta_step}

        def fit(candidates: Sequence[Candidate], streams: Sequence[Stream]) -> Fit:
            rounds, one = np.array([int(each["nrounds"]) for each in candidates]), candidates[0]
            settings = fixed | {name: one[name] for name in _TUNED_IN_XGBOOST}
            shares = one["subsample"], one["colsample_bytree"]
            trees = trainer.boost(int(rounds.max()), *shares, settings, streams[0])
            return ExtremeBoostedTrees(objective, rounds, sample.names, len(sample.classes), *trees)

        return fit

"""randomForest's arguments, and what they come to for one set of training rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, argument_error, flag, number, whole_number
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_column, reject_other_order
from pycaretfolds.models.forest.draws import Bag
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import level_counts, reject_many_levels
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.formatting import as_character

#: One number per class or stratum: in the order of the levels, or by name.
PerLevel = Sequence[float] | Mapping[Any, float] | pd.Series | np.ndarray

_MOST_TREES = 100_000
_MOST_SHUFFLES = 10_000
_MOST_LEVELS = 53
_MOST_ROWS_PAIRED = 20_000
_FEW_VALUES = 5


@dataclass(frozen=True)
class ForestSettings:
    """The arguments that `train` and `randomForest` share. None stands for R's default."""

    ntree: int = 500
    replace: bool = True
    classwt: PerLevel | None = None
    cutoff: PerLevel | None = None
    strata: object = None
    sampsize: float | PerLevel | None = None
    nodesize: int | None = None
    maxnodes: int | None = None
    importance: bool = False
    nPerm: int = 1
    proximity: bool = False
    oob_prox: bool = True
    keep_inbag: bool = False

    def __post_init__(self) -> None:
        whole_number("ntree", self.ntree, 1, _MOST_TREES)
        whole_number("nPerm", self.nPerm, 1, _MOST_SHUFFLES)
        for name in ("replace", "importance", "proximity", "oob_prox", "keep_inbag"):
            flag(name, getattr(self, name))
        for name in ("nodesize", "maxnodes"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name))

    @property
    def is_stratified(self) -> bool:
        """Whether `sampsize` has a number per stratum."""
        return pd.api.types.is_list_like(self.sampsize) and len(self.sampsize) > 1  # type: ignore[arg-type]

    def changed(self) -> dict[str, object]:
        """Return the arguments that are not at their defaults."""
        given = {one.name: getattr(self, one.name) for one in fields(ForestSettings)}
        return {
            name: value
            for name, value in given.items()
            if not np.array_equal(value, getattr(ForestSettings, name))
        }

    def check(self, sample: Sample) -> None:
        """Refuse what no forest can be grown on, and warn of what would surprise."""
        reject_many_levels(sample.names, level_counts(sample), _MOST_LEVELS, "rf")
        if self.proximity and len(sample.y) > _MOST_ROWS_PAIRED:
            raise InputError(
                f"`proximity` has a number for each pair of rows, so it takes at most "
                f"{_MOST_ROWS_PAIRED:,} rows, but there are {len(sample.y):,}."
            )
        if self.strata is not None and not self.is_stratified:
            warn("`strata` is ignored, as in R, unless `sampsize` has a number for each stratum.")
        if sample.classes:
            if self.maxnodes == 1:
                raise argument_error("maxnodes", "at least 2 for classes", 1, " R would hang.")
            self.class_weights(sample)
            class_cutoff(self.cutoff, sample.classes)
            return
        reject_huge(sample.y)
        if self.is_stratified:
            raise argument_error("sampsize", "one number for a numeric outcome", self.sampsize)
        if self.classwt is not None or self.cutoff is not None:
            warn("`classwt` and `cutoff` are ignored, as in R: the outcome is numeric.")
        if len(np.unique(sample.y)) <= _FEW_VALUES:
            warn(
                f"The outcome has {_FEW_VALUES} or fewer distinct values, and rf treats them as "
                'numbers. To classify, convert it with .astype("category").'
            )

    def class_weights(self, sample: Sample) -> FloatArray:
        """Return the weight of a row of each class. By default that is 1, up to rounding."""
        counts, size = np.bincount(sample.y, minlength=len(sample.classes)), len(sample.y)
        if not counts.all():
            names = quote_list(np.array(sample.classes)[counts == 0])
            raise InputError(f"rf needs every class, but these training rows lack {names}.")
        if self.classwt is None:
            return counts / size * size / counts
        priors = _per_level("classwt", self.classwt, sample.classes)
        weights: FloatArray = priors / priors.cumsum()[-1] * size / counts
        return weights

    def bag(self, sample: Sample) -> Bag:
        """Say how each tree's rows are drawn."""
        if self.is_stratified:
            return Bag.of(*self._strata_and_sizes(sample), bool(self.replace))
        rows, given = len(sample.y), self.sampsize
        if given is None:
            given = rows if self.replace else math.ceil(0.632 * rows)
        elif pd.api.types.is_list_like(given):
            given = next(iter(pd.Series(given)), None)
        size = int(number("sampsize", given, 2 if sample.classes else 1, rows))
        return Bag.of(np.zeros(rows, np.intp), np.array([size]), bool(self.replace))

    def _strata_and_sizes(self, sample: Sample) -> tuple[IntArray, IntArray]:
        codes, levels = sample.y, sample.classes
        if self.strata is not None:
            if sample.labels is not None:
                reject_other_order(self.strata, "strata", sample.labels.to_series(), "data")
            strata = as_factor(as_column(self.strata, "strata"), "strata")
            codes, levels = strata.codes, strata.levels
            if len(codes) != len(sample.y) or (codes < 0).any():
                raise InputError(
                    f"`strata` must have a value for each of the {len(sample.y)} training rows, "
                    f"but it has {np.count_nonzero(codes >= 0)}. Without it, the strata are the "
                    "classes."
                )
        sizes, counts = (
            _per_level("sampsize", self.sampsize, levels),
            np.bincount(codes, minlength=len(levels)),
        )
        for level, size, count in zip(levels, sizes, counts, strict=True):
            if not 1 <= size <= count:
                raise argument_error(f"sampsize[{level!r}]", f"from 1 to its {count} rows", size)
        return codes, sizes.astype(np.int64)

    def most_nodes(self, sample_size: int) -> int:
        """Count the nodes that a tree may have."""
        if self.maxnodes is not None and self.maxnodes > sample_size + 1:
            warn(f"`maxnodes` has no effect: it is more than a tree's {sample_size} rows.")
        return 2 * min(int(self.maxnodes or LARGEST_INTEGER), sample_size + 1) - 1


def default_mtry(sample: Sample) -> int:
    """Return the root of the number of columns, or for a numeric outcome a third of it."""
    width = len(sample.names)
    return math.isqrt(width) if sample.classes else max(width // 3, 1)


def usable_mtry(asked: float, width: int) -> int:
    """Round `mtry`, and bring it within the number of columns, as R does."""
    mtry = min(max(round(float(asked)), 1), width)
    if not 1 <= asked <= width:
        warn(f"mtry = {asked:g} is not from 1 to the {width} columns, so {mtry} is used.")
    return mtry


def class_cutoff(given: PerLevel | None, classes: Sequence[str]) -> FloatArray:
    """Return what each class's share of the votes is divided by. Regression has none."""
    if given is None or not classes:
        return np.ones(len(classes)) / len(classes)
    cutoff = _per_level("cutoff", given, classes)
    if extended.total(cutoff) > 1:
        raise argument_error("cutoff", "numbers that sum to at most 1", cutoff.tolist())
    return cutoff


def _per_level(name: str, given: Any, levels: Sequence[str]) -> FloatArray:
    """Read a positive number for each level. A Series is named unless it just counts its rows."""
    rule = f"a positive number for each of {quote_list(levels)}"
    is_series = isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex)
    if is_series or isinstance(given, Mapping):
        by_name = {as_character(level): value for level, value in given.items()}
        values = [by_name[level] for level in levels] if by_name.keys() == set(levels) else []
    else:
        values = list(given) if pd.api.types.is_list_like(given) else []
    if len(values) != len(levels) or min(number(name, value) for value in values) <= 0:
        raise argument_error(name, rule, given)
    return np.array(values, np.float64)

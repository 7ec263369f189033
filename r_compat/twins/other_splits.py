"""The splitters of caTools, dplyr, rsample and boot, run in R."""

from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.other_packages.rsample import InitialSplit
from pycaretfolds.stats.cross_validation import CvGlm
from r_compat.objects import Callback
from r_compat.twins.inputs import per_row, table_of, vector_of, without_none
from r_compat.twins.linear_models import RModel, r_model
from r_compat.twins.packages import require_package
from r_compat.twins.row_sets import folds_from, two_sided
from r_compat.twins.settings import drawing_from, provenance, run
from r_compat.twins.signatures import overloaded, signed_like


@signed_like(pycaretfolds.sample_split)
def sample_split(Y: object, SplitRatio: float, group: object, seed: Seed) -> np.ndarray:
    """Run caTools' ``sample.split``."""
    require_package("caTools", "sample_split")
    groups = None if group is None else vector_of(group, "group")
    with drawing_from(seed):
        return np.asarray(
            run("split_by_catools", Y=vector_of(Y, "Y"), SplitRatio=SplitRatio, group=groups)
        )


@signed_like(pycaretfolds.sample_n)
def sample_n(tbl: object, weight: object, **given: Any) -> pd.DataFrame:
    """Run dplyr's ``sample_n``."""
    return _by_dplyr("sample_n", tbl, weight, **given)


@signed_like(pycaretfolds.sample_frac)
def sample_frac(tbl: object, weight: object, **given: Any) -> pd.DataFrame:
    """Run dplyr's ``sample_frac``."""
    return _by_dplyr("sample_frac", tbl, weight, **given)


@signed_like(pycaretfolds.slice_sample)
def slice_sample(data: object, weight_by: object, **given: Any) -> pd.DataFrame:
    """Run dplyr's ``slice_sample``."""
    return _by_dplyr("slice_sample", data, weight_by, **given)


def _by_dplyr(
    verb: str,
    data: object,
    weights: object,
    group_by: Any,
    seed: Seed,
    by: Any = None,
    **given: object,
) -> pd.DataFrame:
    require_package("dplyr", verb)
    table, labels = table_of(data, "data"), group_by if by is None else by
    listed = labels if isinstance(labels, list | tuple) else [] if labels is None else [labels]
    with drawing_from(seed):
        rows = run(
            "rows_by_dplyr",
            verb=verb,
            n_rows=len(table),
            keys=[per_row(str(label), "group_by", table) for label in listed] or None,
            sorted=by is None,
            weights=per_row(weights, "weight", table),
            arguments=without_none(given),
        )
    return table.take(rows - 1)


@signed_like(pycaretfolds.initial_split)
def initial_split(data: object, **given: Any) -> InitialSplit:
    """Run rsample's ``initial_split``."""
    table = table_of(data, "data")
    return InitialSplit(**vars(_by_rsample("initial_split", table, **given)), data=table.copy())


@signed_like(pycaretfolds.vfold_cv)
def vfold_cv(data: object, **given: Any) -> Folds:
    """Run rsample's ``vfold_cv``, and list each fold's training rows."""
    return _by_rsample("vfold_cv", table_of(data, "data"), **given)


@signed_like(pycaretfolds.bootstraps)
def bootstraps(data: object, **given: Any) -> Folds:
    """Run rsample's ``bootstraps``, and list each sample's rows."""
    return _by_rsample("bootstraps", table_of(data, "data"), **given)


def _by_rsample(
    splitter: str, table: pd.DataFrame, strata: object, seed: Seed, **arguments: object
) -> Folds:
    require_package("rsample", splitter)
    with drawing_from(seed):
        found = run(
            "splits_by_rsample",
            splitter=splitter,
            n_rows=len(table),
            strata=per_row(strata, "strata", table),
            arguments=arguments,
        )
        made_by = provenance(True, ("rsample",))
    return two_sided(found["train"], found["test"], len(table), made_by)[0]


@signed_like(overloaded(pycaretfolds.cv_glm))
def cv_glm(data: object, glmfit: RModel, cost: Any, K: float | None, seed: Seed) -> CvGlm:
    """Run boot's ``cv.glm``."""
    require_package("boot", "cv_glm")
    table, fit = table_of(data, "data"), r_model(glmfit, "glmfit").fit
    arguments: dict[str, object] = {"K": len(table) if K is None else K}
    if cost is not None:
        arguments["cost"] = Callback(lambda *sides: cost(*(np.array(one, float) for one in sides)))
    with drawing_from(seed):
        found = run("cross_validated_glm", data=table, fit=fit, arguments=arguments)
        folds = folds_from(found["folds"], len(table), "test", provenance(True, ("boot",)))
    return CvGlm(int(found["K"][0]), found["delta"], folds)

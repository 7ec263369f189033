"""`gbm` and its functions, in R."""

import pandas as pd

import pycaretfolds
from r_compat.twins.direct import RFit, RFunction, r_fit
from r_compat.twins.signatures import signed_like

_GBM = RFunction(
    "gbm",
    "gbm",
    parts="gbm_parts",
    methods={"predict": "gbm_prediction", "summary": "gbm_summary"},
    text_as_factors=True,
)


@signed_like(pycaretfolds.gbm)
def gbm(keep_data: bool, verbose: bool, **given: object) -> RFit:
    """Run gbm's ``gbm``."""
    return _GBM.run(**given)


@signed_like(pycaretfolds.gbm_perf)
def gbm_perf(object: RFit, method: str | None, **for_the_picture: bool) -> int:
    """Run gbm's ``gbm.perf``."""
    return int(r_fit(object).call("gbm_best", method=method))


@signed_like(pycaretfolds.relative_influence)
def relative_influence(object: RFit, **given: float | None) -> pd.Series:
    """Run gbm's ``relative.influence``."""
    return pd.Series(r_fit(object).call("gbm_influence", **given))

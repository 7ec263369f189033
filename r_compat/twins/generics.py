"""R's generics, for results that were made in R."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError
from pycaretfolds.stats.criteria import LogLik
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.train.result import Train
from r_compat.twins.direct import RFit
from r_compat.twins.linear_models import RModel, RSummary, r_model
from r_compat.twins.packages import require_package
from r_compat.twins.settings import run
from r_compat.twins.trained import predictor_in_r


def _made_in_r(generic: str, result: Any) -> Any:
    """Refuse a result of pycaretfolds, whose own method would then be compared with itself."""
    maker = result
    if isinstance(result, Train | KFoldLM):
        maker = result.predictor if isinstance(result, Train) else result.finalModel
    if not type(maker).__module__.startswith("r_compat."):
        raise InputError(
            f"r_compat.{generic} needs a result that was made in R, but it is given pycaretfolds' "
            f"{type(result).__name__}. To verify, pass the report of the call that made it."
        )
    return result


def _generic(name: str, *models: object, **arguments: object) -> Any:
    """Run a generic that takes a model which was called directly too, such as a multinom."""
    fits = [(one if isinstance(one, RFit) else r_model(one)).fit for one in models]
    return run("model_generic", generic=name, fits=fits, arguments=arguments)


def predict(object: object, newdata: object = None, *args: Any, **options: Any) -> Any:
    """Run R's ``predict``."""
    if isinstance(object, Mapping):
        return {name: predict(one, newdata, *args, **options) for name, one in object.items()}
    if isinstance(object, list | tuple):
        return [predict(one, newdata, *args, **options) for one in object]
    return _made_in_r("predict", object).predict(newdata, *args, **options)


def summary(object: object, *args: Any, **options: Any) -> Any:
    """Run R's ``summary``. A result that has none here is returned as it is."""
    result = _made_in_r("summary", object)
    return result.summary(*args, **options) if hasattr(type(result), "summary") else result


def coef(object: object, *args: Any, **options: Any) -> Any:
    """Run R's ``coef``."""
    if isinstance(object, RSummary):
        return object.coefficients
    if isinstance(object, RFit):
        return object.call("coef", **dict(zip(["s"], args, strict=False)), **options)
    return r_model(object).call("coef", **dict(zip(["complete"], args, strict=False)), **options)


@public
def fitted(object: RModel | RFit | Train) -> Any:
    """Run R's ``fitted``."""
    if isinstance(object, Train):
        return predictor_in_r(object, "fitted").per_row("fitted")
    if isinstance(object, RFit):
        return object.call("fitted")
    return pd.Series(r_model(object).per_row("fitted"))


@public
def residuals(object: RModel | RFit | Train, type: str | None = None) -> Any:
    """Run R's ``residuals``."""
    if isinstance(object, Train):
        return predictor_in_r(object, "residuals").per_row("residuals")
    if isinstance(object, RFit):
        return object.call("residuals")
    return r_model(object).per_row("residuals", type=type)


@public
def vcov(object: RModel | RFit, complete: bool = True) -> pd.DataFrame:
    """Run R's ``vcov``."""
    return pd.DataFrame(_generic("vcov", object, complete=complete))


@public
def confint(
    object: RModel | RFit,
    parm: str | int | Sequence[str | int] | None = None,
    level: float = 0.95,
    trace: bool = False,
) -> pd.DataFrame:
    """Run R's ``confint``."""
    return _intervals("confint", object, parm, level)


@public
def confint_default(
    object: RModel, parm: str | int | Sequence[str | int] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Run R's ``confint.default``."""
    return _intervals("confint.default", r_model(object), parm, level)


def _intervals(
    function: str, object: RModel | RFit, parm: str | int | Sequence[str | int] | None, level: float
) -> pd.DataFrame:
    model = object if isinstance(object, RFit) else r_model(object)
    names, chosen = model.coefficients.axes[-1], None
    if parm is not None:
        listed = [parm] if isinstance(parm, str | int) else parm
        chosen = [one if isinstance(one, str) else names[one] for one in listed]
    return pd.DataFrame(object.call(function, parm=chosen, level=level))


@public
def logLik(object: RModel | RFit) -> LogLik:
    """Run R's ``logLik``."""
    value, df, rows = _generic("logLik", object)
    return LogLik.of(value, int(df), int(rows) if rows % 1 == 0 else rows)


@public
def AIC(object: RModel | RFit, *others: RModel | RFit, k: float = 2) -> float | pd.DataFrame:
    """Run R's ``AIC``."""
    return _criterion(_generic("AIC", object, *others, k=k))


@public
def BIC(object: RModel | RFit, *others: RModel | RFit) -> float | pd.DataFrame:
    """Run R's ``BIC``."""
    return _criterion(_generic("BIC", object, *others))


def _criterion(found: Any) -> float | pd.DataFrame:
    return _numbered(found) if isinstance(found, pd.DataFrame) else float(found[0])


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(range(1, len(table) + 1))


@public
def deviance(object: RModel | RFit) -> Any:
    """Run R's ``deviance``."""
    found = _generic("deviance", object)
    return found if len(found) > 1 else float(found[0])


@public
def nobs(object: RModel) -> int:
    """Run R's ``nobs``."""
    return int(r_model(object).call("nobs")[0])


@public
def anova(
    object: RModel,
    *others: RModel,
    test: str | bool | None = None,
    dispersion: float | None = None,
    scale: float = 0,
) -> pd.DataFrame:
    """Run R's ``anova``."""
    options = {"test": test, "dispersion": dispersion, "scale": scale or None}
    if test is False and not r_model(object).is_glm:  # R spells that as NULL, which cannot cross
        return anova(object, *others, scale=scale).iloc[:, : 4 if others else None]
    table = pd.DataFrame(r_model(object).call("anova", *map(r_model, others), **options))
    return _numbered(table) if others else table


@public
def hatvalues(model: RModel) -> pd.Series:
    """Run R's ``hatvalues``."""
    return pd.Series(r_model(model, "model").per_row("hatvalues"))


@public
def cooks_distance(model: RModel) -> pd.Series:
    """Run R's ``cooks.distance``."""
    return pd.Series(r_model(model, "model").per_row("cooks.distance"))


@public
def rstandard(model: RModel, *, type: str | None = None) -> pd.Series:
    """Run R's ``rstandard``."""
    return pd.Series(r_model(model, "model").per_row("rstandard", type=type))


@public
def rstudent(model: RModel) -> pd.Series:
    """Run R's ``rstudent``."""
    return pd.Series(r_model(model, "model").per_row("rstudent"))


@public
def vif(mod: RModel) -> Any:
    """Run car's ``vif``."""
    require_package("car", "vif")
    return r_model(mod, "mod").call("vif")

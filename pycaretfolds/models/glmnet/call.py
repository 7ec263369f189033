"""`glmnet` and `cv_glmnet`, called directly."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import (
    abbreviated,
    argument_error,
    flag,
    number,
    public,
    reject_unknown,
    whole_number,
)
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, each_warning_once, quote_list, warn
from pycaretfolds.core.tables import as_floats, kind_of, paired_column
from pycaretfolds.models.glmnet.cross_validation import held_out_curve
from pycaretfolds.models.glmnet.cv_result import CrossValidatedPath
from pycaretfolds.models.glmnet.inputs import family_of, lambdas_of, read_sample
from pycaretfolds.models.glmnet.measures import Measure
from pycaretfolds.models.glmnet.options import PathOptions
from pycaretfolds.models.glmnet.result import ElasticNetPath, call_text
from pycaretfolds.models.glmnet.solver import Path, PathSolver
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from

_FEWEST_FOLDS = _FEWEST_PER_GROUP = 3


@public
def glmnet(
    x: object,
    y: object,
    family: str = "gaussian",
    weights: object = None,
    *,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: object = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-7,
    penalty_factor: object = None,
    lower_limits: object = -np.inf,
    upper_limits: object = np.inf,
    maxit: int = 100_000,
    trace_it: int = 0,
    control: Mapping[str, float] | None = None,
) -> ElasticNetPath:
    """Fit the lasso, ridge or elastic net along a path of lambdas, as R's ``glmnet`` does.

    ``coef(fit, s)`` and ``predict(fit, new, s)`` read it at any lambda ``s``, and ``cv_glmnet``
    chooses one. As in R, the default family is gaussian even for an outcome of 0 and 1.

    Parameters
    ----------
    x : table or array
        Two or more columns of numbers, with no gaps. For factors, pass
        ``model_matrix(formula, data).iloc[:, 1:]``.
    y : array-like
        The outcome: numbers, or classes for the other families.
    family : {"gaussian", "binomial", "multinomial"}
    weights : array-like, optional
        Case weights.
    alpha : float, default 1
        From 0 (ridge) to 1 (lasso).
    nlambda, lambda_min_ratio : optional
        The most lambdas, and the last over the first: 0.0001, or 0.01 with more columns than
        rows. The path ends early once the fit stops improving.
    lambda_ : number or array-like, optional
        Lambdas to fit instead.
    standardize : bool, default True
        Penalise the columns as if they had unit variance. Coefficients keep the columns' units.
    intercept : bool, default True
        Whether to fit one.
    penalty_factor, lower_limits, upper_limits : number or array-like, optional
        One for each column. A factor of 0 always keeps its column, and ``inf`` never does.
    thresh, maxit, control : optional
        When coordinate descent stops. ``control`` is a dict that may hold the other two.
    trace_it : int
        Accepted, with no effect.

    Examples
    --------
    >>> from pycaretfolds import coef
    >>> x = {"a": [1, 2, 3, 4, 5, 6], "b": [1, 0, 1, 1, 0, 1]}
    >>> coef(glmnet(x, [1, 3, 2, 5, 4, 7]), s=0.5).round(3)
    lambda         0.5
    (Intercept)  1.091
    a            0.736
    b            0.000
    """
    arguments = _without_defaults(locals())
    tracer = _Tracer.of(arguments)
    sample = read_sample("glmnet", x, y, weights, tracer.family)
    return tracer.result(sample, arguments)


def cv_glmnet(
    x: object,
    y: object,
    weights: object = None,
    *,
    lambda_: object = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: object = None,
    alignment: str = "lambda",
    grouped: bool = True,
    keep: bool = False,
    parallel: bool = False,
    trace_it: int = 0,
    control: Mapping[str, float] | None = None,
    seed: Seed = None,
    **options: Any,
) -> CrossValidatedPath:
    """Choose glmnet's lambda by cross-validation, on the folds that R's ``cv.glmnet`` draws.

    The result has ``lambda_min`` and ``lambda_1se``. As in R, ``coef`` and ``predict`` use the
    latter, the sparser model, unless they are given ``s="lambda.min"``.

    Parameters
    ----------
    x, y, weights
        As in ``glmnet``.
    lambda_ : array-like, optional
        The lambdas to try: by default the path of the fit to all rows.
    type_measure : {"default", "mse", "mae", "deviance", "class", "auc"}
        By default "mse" for numbers and "deviance" for classes.
    nfolds : int, default 10
        At least 3. The folds are not balanced on ``y``.
    foldid : array-like, optional
        Each row's fold, numbered from 1, as from ``createFolds(y, list=False)``. Nothing is drawn.
    alignment : {"lambda", "fraction"}
        Read each fold's path at the whole path's lambdas, or step by step.
    grouped : bool, default True
        Take the standard error across folds, rather than across rows.
    keep : bool, default False
        Keep the held-out predictions, as ``fit_preval``.
    parallel : bool
        Has no effect: large fits share the processor's cores anyway.
    trace_it, control
        As in ``glmnet``.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.
    **options
        Those of ``glmnet``, such as ``family`` and ``alpha``.

    Examples
    --------
    >>> x = {"a": range(12), "b": [1, 0, 0] * 4}
    >>> fit = cv_glmnet(x, [1, 3, 2, 5, 4, 7, 6, 9, 7, 9, 12, 11], nfolds=4, seed=1)
    >>> round(fit.lambda_min, 4), round(fit.lambda_1se, 4)
    (0.4116, 0.9507)
    """
    reject_unknown("cv_glmnet", options, [*_DEFAULTS, *inspect.signature(cv_glmnet).parameters])
    arguments = _without_defaults(
        {"weights": weights, "lambda_": lambda_, "control": control, **options}
    )
    tracer = _Tracer.of(arguments)
    by_step = abbreviated("alignment", alignment, ("lambda", "fraction")) == "fraction"
    if tracer.lambdas is not None and len(tracer.lambdas) < 2:
        raise argument_error("lambda_", "two or more lambdas to choose from", lambda_)
    sample = read_sample("cv_glmnet", x, y, weights, tracer.family)
    with drawing_from(seed) as stream, each_warning_once():
        folds = (
            _drawn_folds(nfolds, len(sample.y), stream)
            if foldid is None
            else _given_folds(foldid, sample)
        )
        rows_per_fold = len(folds) / folds.max()
        measure = Measure.of(type_measure, tracer.family, rows_per_fold)
        if flag("grouped", grouped) and rows_per_fold < _FEWEST_PER_GROUP:
            warn("The folds have under 3 rows each, so grouped=False is used, as in R.")
            grouped = False
        whole = tracer.result(sample, arguments)

        def fit(rows: Sample) -> FloatArray:
            path, steps = tracer.path(rows), np.arange(len(whole.lambda_))
            return (
                path.coefficients.take(steps, 0, mode="clip") if by_step else path.at(whole.lambda_)
            )

        curve = held_out_curve(sample, folds, fit, measure, grouped, flag("keep", keep))
    shown = {
        "type_measure": None if type_measure == "default" else type_measure,
        "nfolds": None if nfolds == 10 else nfolds,
        "foldid": foldid,
    }
    scores = curve.scores if curve.scores is None else curve.scores.T
    found = CrossValidatedPath(
        whole.schema,
        whole,
        curve.means,
        curve.errors,
        measure.name,
        folds,
        scores[:, 0] if scores is not None and scores.shape[1] == 1 else scores,
        call_text(whole.schema, "cv.glmnet", **shown, **arguments),
    )
    if curve.has_ties[found.index].any():
        warn(
            "At the chosen lambda the classes tie in some fold, as no predictor is left. In R, "
            "rounding error picks one, and here the first is taken, so the choice may not be R's."
        )
    return found


_DEFAULTS = {
    name: one.default
    for name, one in inspect.signature(glmnet).parameters.items()
    if one.default is not one.empty
}


def _without_defaults(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Keep those of glmnet's options that would have been typed."""
    return {
        name: value
        for name, value in arguments.items()
        if name in _DEFAULTS
        and not (type(value) is type(_DEFAULTS[name]) and value == _DEFAULTS[name])
    }


@dataclass(frozen=True)
class _Tracer:
    """The checked options of one call, which trace a path on any rows."""

    options: PathOptions
    family: str
    alpha: float
    lambdas: FloatArray | None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "_Tracer":
        given = {**_DEFAULTS, **arguments}
        family, control = family_of(given["family"]), given["control"] or {}
        if not isinstance(control, Mapping):
            raise argument_error("control", 'a dict such as {"thresh": 1e-10}', control)
        reject_unknown("glmnet", control, ("thresh", "maxit", "trace_it"))
        options = PathOptions.among({**given, **control, "family": family})
        options.check_options()
        lambdas = given["lambda_"]
        lambdas = None if lambdas is None else np.sort(lambdas_of("lambda_", lambdas))[::-1]
        return cls(options, family, number("alpha", given["alpha"], 0, 1), lambdas)

    def path(self, sample: Sample) -> Path:
        return PathSolver(sample, self.options).path(self.alpha, given=self.lambdas)

    def result(self, sample: Sample, arguments: Mapping[str, Any]) -> ElasticNetPath:
        return ElasticNetPath.of(sample, self.path(sample), self.options, self.alpha, arguments)


def _drawn_folds(nfolds: object, rows: int, stream: Stream) -> IntArray:
    """Shuffle the fold numbers, recycled to the number of rows."""
    count = whole_number("nfolds", nfolds, _FEWEST_FOLDS)
    return stream.indices(rows, rows) % count + 1


def _given_folds(foldid: object, sample: Sample) -> IntArray:
    assert sample.labels is not None
    column = paired_column(foldid, "foldid", sample.labels.to_series(), "x")
    is_numeric = kind_of(column, "foldid") == "number"
    numbers = np.unique(as_floats(column)) if is_numeric else np.zeros(0)
    if len(numbers) < _FEWEST_FOLDS or (numbers != np.arange(len(numbers)) + 1).any():
        raise InputError(
            f"`foldid` must number {_FEWEST_FOLDS} or more folds from 1, with none left out, but "
            f"it has {quote_list(sorted(column.dropna().unique()))}{' and gaps' * column.hasnans}."
        )
    return as_floats(column).astype(np.intp)

"""`gbm` called directly, with its cross-validation, and the functions that read it."""

import inspect

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import (
    LARGEST_INTEGER,
    argument_error,
    flag,
    number,
    one_of,
    public,
    whole_number,
)
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.threads import in_threads
from pycaretfolds.models.boosting.result import GbmModel, best_of, by_trees
from pycaretfolds.models.boosting.trees import (
    DISTRIBUTIONS,
    MOST_LEVELS,
    MOST_SPLITS,
    MOST_TREES,
    Settings,
    Trees,
    grow_trees,
    in_fitting_order,
)
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import level_counts, reject_many_levels
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from

_ONLY_IN_R = (
    *("adaboost", "coxph", "huberized", "laplace", "pairwise", "poisson", "quantile", "tdist"),
)


@public
def gbm(
    formula: str,
    distribution: str | None = None,
    data: object = None,
    weights: object = None,
    *,
    n_trees: int = 100,
    interaction_depth: int = 1,
    n_minobsinnode: int = 10,
    shrinkage: float = 0.1,
    bag_fraction: float = 0.5,
    train_fraction: float = 1,
    cv_folds: int = 0,
    keep_data: bool = True,
    verbose: bool = False,
    class_stratify_cv: bool | None = None,
    n_cores: int | None = None,
    seed: Seed = None,
) -> GbmModel:
    """Boost small trees, as R's ``gbm`` does, on the rows that it draws.

    As in R, ``data`` is the third argument, so name it. Predictors may have gaps.

    Parameters
    ----------
    formula, data : str and table
        An R formula, and the table that has its variables.
    distribution : {"gaussian", "bernoulli", "multinomial"}, optional
        By default "bernoulli" for an outcome of two values, which must be 0 and 1, and
        "multinomial" for more classes.
    weights : array-like or str, optional
        Case weights, as in ``lm``.
    n_trees : int, default 100
        Number of trees.
    interaction_depth : int, default 1
        The splits in each tree.
    n_minobsinnode : int, default 10
        The fewest rows in a leaf.
    shrinkage : float, default 0.1
        The share of each tree's step that is taken.
    bag_fraction : float, default 0.5
        The share of the training rows that is drawn for each tree.
    train_fraction : float, default 1
        The share of the rows, from the top, that is fitted. The others give ``valid_error``.
    cv_folds : int, default 0
        With 2 or more, those rows are first cross-validated, which gives ``cv_error``.
    keep_data, verbose
        Accepted, with no effect.
    class_stratify_cv : bool, optional
        Whether each fold has its share of every class. By default, only for "multinomial".
    n_cores : int, optional
        With 1, R reseeds its own stream for each fold, and so do we. Other values change nothing.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> fit = gbm("y ~ x", data={"x": range(60), "y": [0] * 30 + [1] * 30}, seed=1)
    >>> fit.predict({"x": [3, 50]}, type="response").round(2).tolist()
    [0.0, 1.0]
    """
    if data is None:
        raise InputError('gbm needs its table by name, as in R: gbm("y ~ .", data=table).')
    if isinstance(distribution, str) and distribution in _ONLY_IN_R:
        raise InputError(
            f"gbm's distribution {distribution!r} is not supported. Choose from "
            f"{quote_list(DISTRIBUTIONS)}."
        )
    named = None if distribution is None else one_of("distribution", distribution, DISTRIBUTIONS)
    sample = read_data(
        "gbm",
        formula=formula,
        data=data,
        weights=weights,
        na_action="na.pass",
        factors="codes",
        classes_from=ANY_KIND if named == "multinomial" else ("factor", "text"),
        empty_classes="drop",
        fits_gaps=True,
    )
    reject_many_levels(sample.names, level_counts(sample), MOST_LEVELS, "gbm")
    settings = Settings(
        _distribution(named, sample),
        whole_number("n_trees", n_trees, high=MOST_TREES),
        whole_number("interaction_depth", interaction_depth, high=MOST_SPLITS),
        whole_number("n_minobsinnode", n_minobsinnode),
        number("shrinkage", shrinkage, 0),
        number("bag_fraction", bag_fraction, 0, 1),
    )
    used = int(number("train_fraction", train_fraction, 0, 1) * len(sample.y))
    schema, cv_error, cv_fitted = Schema.of(sample), None, None
    with drawing_from(seed) as stream:
        if (count := whole_number("cv_folds", cv_folds, 0, max(used, 1))) > 1:
            training = sample.take(np.arange(used))
            folds = _folds(training, count, _is_stratified(class_stratify_cv, settings), stream)
            errors, scores = _cross_validated(training, settings, folds, stream, n_cores == 1)
            rows, cv_error = schema.label(training.labels), by_trees(errors)
            cv_fitted = rows.table(scores) if sample.classes else rows.numbers(scores[:, 0])
        trees = grow_trees(sample, settings, stream, used)
    given = {"n_trees": n_trees, "interaction_depth": interaction_depth, "shrinkage": shrinkage}
    given |= {"n_minobsinnode": n_minobsinnode, "bag_fraction": bag_fraction}
    given |= {"train_fraction": train_fraction, "cv_folds": cv_folds}
    changed = {name: value for name, value in given.items() if value != _DEFAULTS[name]}
    call = schema.call("gbm", distribution=named, weights=weights, **changed)
    return GbmModel(schema, trees, sample, used, call, cv_error, cv_fitted)


_DEFAULTS = {name: one.default for name, one in inspect.signature(gbm).parameters.items()}


def _distribution(named: str | None, sample: Sample) -> str:
    values = np.unique(sample.y)
    guess = "bernoulli" if len(values) == 2 else "multinomial" if sample.classes else "gaussian"
    distribution = named or guess
    if distribution == "bernoulli" and (sample.classes or not np.isin(values, (0, 1)).all()):
        raise InputError(
            'gbm\'s "bernoulli", which is its guess for two values, needs an outcome of 0s and 1s. '
            "Write one, as in \"I(y == 'yes') ~ .\", or name another `distribution`."
        )
    if distribution == "gaussian" and sample.classes:
        raise argument_error("distribution", '"multinomial" for classes', named)
    return distribution


def _is_stratified(given: bool | None, settings: Settings) -> bool:
    if given is None:
        return settings.distribution == "multinomial"
    return flag("class_stratify_cv", given) and settings.distribution != "gaussian"


def _folds(sample: Sample, count: int, stratified: bool, stream: Stream) -> IntArray:
    if sample.weights is not None and np.ptp(sample.weights) > 0:
        raise InputError(
            "With `cv_folds`, R's gbm silently gives rows the weights of other rows. Use one of "
            'the two, or cross-validate with train(..., method="gbm", weights=...).'
        )
    strata, folds = sample.y * stratified, np.zeros(len(sample.y), np.intp)
    values, sizes = np.unique(strata, return_counts=True)
    if sizes.min() < count or (sample.classes and len(np.unique(sample.y)) < len(sample.classes)):
        raise InputError(
            f"gbm cannot make {count} folds, as some class has fewer training rows than that. "
            "Lower `cv_folds`, or shuffle the rows if `train_fraction` cuts a class off."
        )
    for value, size in zip(values, sizes.tolist(), strict=True):
        folds[strata == value] = stream.indices(size, size) % count
    return folds


def _cross_validated(
    sample: Sample, settings: Settings, folds: IntArray, stream: Stream, reseeds: bool
) -> tuple[FloatArray, FloatArray]:
    """Return the mean held-out deviance by round, and the held-out scores at the best."""
    count = int(folds.max()) + 1
    seeds = -LARGEST_INTEGER + (2.0**32 - 1) * stream.uniforms(count)
    streams = [stream.reseeded(int(seed)) for seed in seeds]

    def fit_fold(fold: int) -> tuple[Trees, FloatArray]:
        rows, used = sample.take(np.argsort(folds == fold, stable=True)), np.sum(folds != fold)
        trees = grow_trees(rows, settings, streams[fold], used)
        held_out = in_fitting_order(rows, settings.distribution).take(np.arange(used, len(folds)))
        return trees, trees.deviances(held_out) * len(held_out.y)

    fits = list(in_threads(fit_fold, range(count), count * settings.n_trees * sample.x.size))
    if reseeds:
        stream.move_to(streams[-1])
    errors = np.sum([total for _, total in fits], axis=0) / len(folds)
    scores = np.zeros((len(folds), len(sample.classes) or 1))
    for fold, (trees, _) in enumerate(fits):
        scores[folds == fold] = trees.scores(sample.x[folds == fold], errors.argmin()[None] + 1)[0]
    return errors, scores


def _model(object: object) -> GbmModel:
    if not isinstance(object, GbmModel):
        raise argument_error("object", "a model from gbm", type(object).__name__)
    return object


@public
def gbm_perf(
    object: GbmModel,
    plot_it: bool = True,
    oobag_curve: bool = False,
    overlay: bool = True,
    method: str | None = None,
) -> int:
    """Return the best number of trees, by the "test" rows if there are any, or else by "cv".

    It draws nothing: ``plots.plot(object)`` shows the errors. R's "OOB" is not supported.

    Parameters
    ----------
    object : GbmModel
        A result of ``gbm``.
    plot_it, oobag_curve, overlay
        Accepted, with no effect.
    method : {"test", "cv"}, optional
        Which errors to choose by.

    Examples
    --------
    >>> line = {"x": range(90), "y": range(90)}
    >>> gbm_perf(gbm("y ~ x", data=line, n_trees=20, cv_folds=3, seed=1))
    20
    """
    fit = _model(object)
    if method == "OOB":
        raise InputError('R\'s method="OOB" is not supported. Fit with cv_folds=5, and use "cv".')
    default = "cv" if fit.valid_error is None else "test"
    by_folds = one_of("method", method or default, ("cv", "test")) == "cv"
    if (errors := fit.cv_error if by_folds else fit.valid_error) is None:
        needed = "cv_folds above 1" if by_folds else "train_fraction below 1"
        raise InputError(
            f"gbm_perf needs a model that was fitted with {needed}. R's fallback, "
            'method="OOB", is not supported.'
        )
    return best_of(errors)


@public
def relative_influence(
    object: GbmModel, n_trees: int | None = None, scale_: bool = False, sort_: bool = False
) -> "pd.Series[float]":
    """Add up the squared error that each predictor's splits save, by default in the best trees.

    ``scale_`` makes the largest 1, and ``sort_`` puts it first.

    Parameters
    ----------
    object : GbmModel
        A result of ``gbm``.
    n_trees : int, optional
        How many of the first trees count.

    Examples
    --------
    >>> fit = gbm("y ~ .", data={"x": range(60), "z": [1] * 60, "y": range(60)}, seed=1)
    >>> relative_influence(fit, scale_=True).to_dict()
    {'x': 1.0, 'z': 0.0}
    """
    found = _model(object).influence(n_trees)
    found = found / found.max() if flag("scale_", scale_) else found
    return found.sort_values(kind="stable")[::-1] if flag("sort_", sort_) else found

"""k-fold cross-validation of one linear model."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, warn
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.missing import no_complete_row, reject_missing
from pycaretfolds.core.snapshots import EditWatch, snapshot, watching_for_edits
from pycaretfolds.core.tables import as_floats, as_frame, column_or_vector, kind_of
from pycaretfolds.formula.design import Design, build_design, design_of_columns
from pycaretfolds.formula.invariance import rebased_names
from pycaretfolds.metrics.regression import regression_scores
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.models.data.per_row import case_weights
from pycaretfolds.models.linear.blocks import Dummies, LinearRows
from pycaretfolds.models.linear.coefficients import linear_predictor
from pycaretfolds.models.linear.shortcut import LinearShortcut, linear_shortcut
from pycaretfolds.rbase.least_squares import MOST_GROWTH
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.resampling.folds import Folds, numbered, repeat_count
from pycaretfolds.resampling.k_fold import repeated_folds
from pycaretfolds.resampling.supplied import as_folds, reject_empty_sides, reject_stray_groups
from pycaretfolds.stats.estimates import LinearEstimate, warn_aliased
from pycaretfolds.stats.fitted import LinearModel
from pycaretfolds.stats.new_rows import FormulaReader
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.origin import ModelCall, Origin, terms_of
from pycaretfolds.training.data.unseen_levels import AS_OTHER_LEVEL, unseen_levels
from pycaretfolds.training.engine import loop, scores
from pycaretfolds.training.engine.predictions import prediction_table
from pycaretfolds.training.kfold_lm.result import FoldModels, KFoldLM

_NOTABLE_RSQUARED = 0.1
_FEW_DUMMIES = 10


@public
def kfoldLM(
    data: object,
    k: int = 10,
    formula: str | None = None,
    *,
    strata: object = None,
    folds: object = None,
    groups: object = None,
    repeats: int = 1,
    weights: object = None,
    engine: str = "auto",
    n_jobs: int | None = None,
    seed: Seed = None,
) -> KFoldLM:
    """Cross-validate a linear model, as R's loop over ``createFolds``, ``lm`` and ``predict`` does.

    ``Rsquared`` is measured on held-out rows. ``TrainRsquared``, which tutorials often report
    instead, is measured on the rows each model was fitted to.

    Parameters
    ----------
    data : table
        Rows with a missing predictor keep their fold, but are not fitted. As in R, they are
        scored only if what they miss has no coefficient.
    k : int, default 10
        Number of folds. The number of rows gives leave-one-out, which costs one fit.
    formula : str, optional
        An R formula. By default the first column is regressed on the rest, as in ``lm(data)``.
    strata : str or array-like, optional
        What the folds are balanced on; by default the response.
    folds : optional
        Your own splits, in place of ``k``: ``Folds``, a scikit-learn splitter, one fold number
        per row, or ``(train, test)`` pairs.
    groups : str or array-like, optional
        Passed to a scikit-learn splitter in ``folds``.
    repeats : int, default 1
        Repeat the k folds, as ``createMultiFolds`` does.
    weights : str or array-like, optional
        Case weights for the fit. As in caret, held-out scores are not weighted.
    engine : {"auto", "statsmodels"}
        "auto" solves all folds from one pass over the data wherever that is sure to equal a refit
        to 1e-9. "statsmodels" refits every fold.
    n_jobs : int, optional
        Workers for the refits, as in joblib. The results do not depend on it.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> kfoldLM(data, 2, "y ~ x", seed=1).resample["Resample"].tolist()
    ['Fold1', 'Fold2']
    """
    table = snapshot(as_frame(data, "data"))
    if isinstance(k, str):
        raise argument_error("k", "a number of folds", k, " Pass a formula third, or as formula=.")
    design = _design(formula, table)
    response = _response(design, table)
    job = _LinearJob(
        table,
        design,
        as_floats(response),
        case_weights(weights, table),
        one_of("engine", engine, ("auto", "statsmodels")),
    )
    repeats = repeat_count("repeats", repeats, len(table))
    if folds is not None and (k != 10 or repeats != 1 or strata is not None):
        raise InputError("`folds` replaces `k`, `repeats` and `strata`. Give it without them.")
    reject_stray_groups(folds, groups)
    with drawing_from(seed) as stream, watching_for_edits(table, "data") as watch:
        if folds is None:
            name = "strata" if strata is not None else str(design.response_name)
            balanced = response if strata is None else column_or_vector(strata, name, table)
            suffixes = numbered(".Rep", repeats) if repeats > 1 else [""]
            splits = repeated_folds(balanced, k, suffixes, stream, name)
        else:
            splits = as_folds(folds, "folds", table, response, groups, stream)
            reject_empty_sides(splits)
        run, train_rsquared = _cross_validate(job, splits, n_jobs)
    return _result(job, splits.showing("test"), run, train_rsquared, watch)


def _design(formula: str | None, table: pd.DataFrame) -> Design:
    if formula is None:
        return design_of_columns(table, table.columns[0])
    return build_design(formula, table)


def _response(design: Design, table: pd.DataFrame) -> pd.Series:
    name = str(design.response_name)
    if design.response is None:
        raise InputError('`formula` must have a response on its left, as in "y ~ x".')
    if kind_of(design.response, name) not in ("number", "logical"):
        raise InputError(
            f"The response must be numbers, but `{name}` is not. Name a numeric column in "
            '`formula`, or use train(..., method="glm") for classes.'
        )
    if design.complete is not None:
        advice = f'Drop those rows first: data.dropna(subset=["{name}"]).'
        reject_missing(design.response.isna().to_numpy(), name, advice)
        if not design.complete.any():
            raise no_complete_row(table, design.encoder.terms.columns)
    return design.response


def _widest_dummies(design: Design) -> Dummies | None:
    """Find the factor with the most dummy columns of its own, if they are worth setting apart."""
    widest, first = None, 0
    for (part, *others), width in zip(design.encoder.layout, design.widths, strict=True):
        if not others and width > (_FEW_DUMMIES if widest is None else widest.count):
            factor = design.factors.get(design.encoder.terms.variables[part.position].label)
            if factor is not None and not (factor.ordered and part.contrasted):
                places = factor.codes.astype(np.intp) + (not part.contrasted)
                if design.complete is not None:
                    places[~design.complete] = 0
                widest = Dummies(first, width, places)
        first += width
    return widest


def _scores(held: HeldOut) -> scores.Scores:
    return regression_scores(held.pred, held.obs, held.offsets)


@dataclass(eq=False)
class _LinearPredictions(loop.FoldPredictions):
    train_rsquared: float = np.nan


@dataclass(frozen=True, eq=False)
class _LinearJob:
    table: pd.DataFrame
    design: Design
    y: FloatArray
    weights: FloatArray | None
    engine: str

    part_count = 1

    def shortcut(self, folds: Folds) -> LinearShortcut | None:
        design = self.design
        if self.engine != "auto" or (rebased := rebased_names(design, self.table)) is None:
            return None
        y = self.y if design.offset is None else self.y - design.offset
        rows = LinearRows(
            design.columns,
            y,
            design.intercept,
            self.weights,
            design.complete,
            dummies=_widest_dummies(design),
        )
        if (found := linear_shortcut(rows, design.names, folds)) is None:
            return None
        if design.offset is not None:
            found.pred[:] += design.offset[folds.test_sets.packed().rows]
        for position, absent in found.absent.items():
            if not rebased.isdisjoint(absent):  # it need not be zero in the fold's own basis
                found.refit[position] = True
        for position, messages in found.warnings.items():
            messages += self._level_warnings(folds.train_sets[position], folds.test_sets[position])
        return found

    def _level_warnings(self, train: IntArray, test: IntArray) -> list[str]:
        design = self.design
        unseen = unseen_levels(design.factors, _usable(design, train), _usable(design, test))
        return [f"{sentence} {AS_OTHER_LEVEL}" for sentence in unseen]

    def run(
        self, resample: int, parts: range, train: IntArray, test: IntArray
    ) -> _LinearPredictions:
        found = _LinearPredictions(np.arange(1), np.full((1, len(test)), np.nan))
        try:
            design, estimate = self.fit(train)
        except InputError as error:
            found.failures[0] = str(error)
            return found
        warn_aliased(estimate.aliased_names)
        for message in self._level_warnings(train, test):
            warn(message)
        coefficients = estimate.solution.coefficients
        if estimate.rank and not (self.engine == "auto" and _is_well_conditioned(estimate)):
            from pycaretfolds.stats.statsmodels_fits import statsmodels_coefficients

            coefficients = statsmodels_coefficients(estimate)
        found.train_rsquared = estimate.r_squared
        with np.errstate(invalid="ignore"):  # an incomplete row may hold infinite values
            found.pred[0] = linear_predictor(design.matrix(test), coefficients, design.intercept)
        if design.offset is not None:
            found.pred[0] += design.offset[test]
        return found

    def fit(self, train: IntArray) -> tuple[Design, LinearEstimate]:
        """Return the design as learnt from these rows, and the fit to the complete ones."""
        design = self.design.relearned(train)
        rows = Observations.of_design(design, _usable(design, train), self.y, self.weights)
        return design, LinearEstimate.of(rows)

    def model(self, train: IntArray | None) -> LinearModel:
        """Return the model of these rows, or of all, as `lm` would."""
        table = self.table if train is None else self.table.iloc[train]
        train = np.arange(len(self.y)) if train is None else train
        with gathering_warnings():  # the loop has given them
            design, estimate = self.fit(train)
        weighted = {} if self.weights is None else {"weights": self.weights[train]}
        origin = Origin(
            ModelCall("lm", design.formula, {"data": table, **weighted}),
            str(design.response_name),
            terms_of(design),
            FormulaReader(design.encoder),
            table.index,
            None if design.complete is None else design.complete[train],
        )
        return LinearModel.of(estimate, origin)


def _cross_validate(
    job: _LinearJob, folds: Folds, n_jobs: int | None
) -> tuple[loop.Resampled, FloatArray]:
    """Also return each fold's R squared on its training rows."""
    shortcut = job.shortcut(folds)
    train_rsquared = np.full(len(folds), np.nan) if shortcut is None else shortcut.train_rsquared

    def note(position: int, found: _LinearPredictions) -> None:
        train_rsquared[position] = found.train_rsquared

    target = loop.Target(job.y)
    run = loop.resample(
        job, target, folds, _scores, shortcut=shortcut, keep=True, n_jobs=n_jobs, on_fold=note
    )
    for (position, _), why in run.failures.items():
        raise InputError(f"{folds.names[position]} cannot be fitted. {why}")
    return run, train_rsquared


@np.errstate(all="ignore")
def _is_well_conditioned(estimate: LinearEstimate) -> bool:
    """Say whether any stable solver gives these predictions, to the shortcut's tolerance."""
    condition = estimate.condition
    fit_to_noise = np.linalg.norm(estimate.solution.effects) / np.sqrt(estimate.deviance)
    return bool(condition * (condition + fit_to_noise) < MOST_GROWTH)


def _usable(design: Design, rows: IntArray) -> IntArray:
    return rows if design.complete is None else rows[design.complete[rows]]


def _model(job: _LinearJob, watch: EditWatch, folds: Folds, position: int | None) -> LinearModel:
    watch.reject_edits()
    return job.model(None if position is None else folds.train_sets[position])


def _one_row(values: FloatArray, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(values[np.newaxis], columns=index_of(names), copy=False)


def _result(
    job: _LinearJob, folds: Folds, run: loop.Resampled, train_rsquared: FloatArray, watch: EditWatch
) -> KFoldLM:
    held, complete = run.held_out, job.design.complete
    assert held is not None
    by_fold = {"TrainRsquared": train_rsquared}
    by_fold |= {name: run.scores[name][0] for name in KFoldLM.HELD_OUT}
    pooled = scores.pooled_scores(held, _scores, folds.n_rows)
    if (
        pooled["Rsquared"][0] > _NOTABLE_RSQUARED > pooled["RsquaredTraditional"][0]
        and scores.correlates_negatively(held)[0]
    ):
        warn(f"{scores.NEGATIVE_CORRELATION} Read RsquaredTraditional.")
    means, sds = scores.mean_and_sd(np.array(list(by_fold.values())), are_rivals=False)
    columns = [*by_fold, *(f"{name}SD" for name in by_fold)]
    return KFoldLM(
        formula=job.design.formula,
        folds=folds,
        resample=pd.DataFrame({"Resample": folds.names, **by_fold}, copy=False),
        results=_one_row(np.concatenate([means, sds]), columns),
        pooled=_one_row(
            np.concatenate([pooled[name] for name in KFoldLM.HELD_OUT]), KFoldLM.HELD_OUT
        ),
        n_incomplete=0 if complete is None else int(np.count_nonzero(~complete)),
        models=FoldModels(folds, functools.partial(_model, job, watch, folds)),
        provenance=Provenance(folds.provenance.sample_kind),
        predictions=functools.partial(prediction_table, held, folds.names),
        fit_all_rows=functools.partial(_model, job, watch, folds, None),
    )

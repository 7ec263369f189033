"""The gaps that are accounted for. Any other gap is a failure.

A rule names the stages, kind and message of a gap, and checks the case itself. `row` is the test
that the rule's row in docs/differences.md names.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds import model_matrix
from pycaretfolds.core.tolerances import EXACT, ILL_CONDITIONED, LOST_DIGITS, SEPARATED
from sweep.cases import Case
from sweep.gaps import Gap
from sweep.in_r import ALONE

BOTH_STOP = "both stop"
JUNK = "refused where R is junk"
VALID = "refused where R is valid"
ANSWERED = "answered where R stops"
LISTED = "a listed difference"

LEAPS = ("leapForward", "leapBackward")
STEPWISE = ("lmStepAIC", "glmStepAIC")
NEW_ROWS = ("raw", "prob")
ANY_NEW_ROWS = (*NEW_ROWS, *(stage + ALONE for stage in NEW_ROWS))
NETWORKS = ("nnet", "multinom")
CART = ("rpart", "rpart2", "treebag")
SVMS = ("svmLinear", "svmRadial", "svmPoly")


@dataclass(frozen=True)
class Evidence:
    case: Case
    gap: Gap
    ours: dict
    theirs: dict

    @property
    def candidate(self):
        """The gap's candidate, or else the one that R chose."""
        return self.gap.candidate or self.theirs["bestTune"].iloc[0].to_dict()

    def r_says(self, pattern):
        said = [*self.theirs["warnings"], *self.theirs["errors"].values()]
        return any(re.search(pattern, text, re.DOTALL) for text in said)

    def we_say(self, pattern):
        """Whether a refusal, a failed fit or a warning says this of the gap's resample."""
        failures, name = self.ours.get("failures", pd.DataFrame()), self.gap.resample
        said = [*self.ours["errors"].values()]
        if len(failures):
            said += failures.loc[failures["Resample"] == name, "error"].tolist()
        for text in self.ours["warnings"]:
            if name is None or re.match(rf"In (every resample|[^:]*('{name}'|\d more))", text):
                said.append(text)
        return any(re.search(pattern, text) for text in said)

    def training_rows(self):
        """The predictors on the gap's resample, or on all rows."""
        x = self.case.tables.x
        if self.case.arguments.get("na_action") == "na.omit":
            x = x[x.notna().all(axis=1).to_numpy() & self.case.tables.y.notna().to_numpy()]
        return (
            x if self.gap.resample is None else x.iloc[self.theirs["index"][self.gap.resample] - 1]
        )


@dataclass(frozen=True)
class Rule:
    """With no `methods`, it holds for all."""

    name: str
    verdict: str
    stages: tuple
    kinds: tuple
    holds: Callable[[Evidence], bool]
    message: str = ""
    methods: tuple = ()
    row: str | None = None

    def covers(self, seen):
        return (
            seen.gap.stage in self.stages
            and seen.gap.kind in self.kinds
            and (not self.methods or seen.case.method in self.methods)
            and re.search(self.message, seen.gap.message) is not None
            and bool(self.holds(seen))
        )


def _weighs_and_samples(seen):
    return "weights" in seen.case.arguments and "sampling" in seen.case.control


def _has_labels_in_x(seen):
    return not seen.case.formula and seen.case.messes & {"text", "category", "ordered", "date"}


def _has_gaps(seen):
    return seen.case.tables.x.isna().any(axis=None)


def _has_new_gaps(seen):
    return seen.case.tables.new.isna().any(axis=None)


def _has_new_level(seen):
    return (seen.case.tables.new.astype(str) == "novel").any(axis=None)


def _has_scarce_level(seen):
    return seen.case.tables.x.astype(str).isin(["rare", "beside"]).any(axis=None)


def _only_rows_with_gaps_have_new_levels(seen):
    new = seen.case.tables.new
    return _has_new_level(seen) and "novel" not in new.dropna().astype(str).to_numpy()


def _lacks_a_spread(seen):
    spreads = seen.ours["results"].get(f"{seen.ours['train'].metric}SD")
    return spreads is None or spreads.isna().any() or (spreads == 0).any()


def _rank_and_width(seen):
    """Of the training rows' model matrix, not counting the intercept."""
    numbers = seen.training_rows().ffill().bfill()
    matrix = model_matrix(seen.case.formula or "y ~ .", numbers.assign(y=0.0)).to_numpy()
    lengths = np.linalg.norm(matrix, axis=0)
    varies = np.ptp(matrix, axis=0) > 0
    return np.linalg.matrix_rank(matrix / np.where(lengths > 0, lengths, 1)) - 1, varies.sum()


def _has_components_of_collinear_columns(seen):
    rank, width = _rank_and_width(seen)
    return "pca" in seen.case.steps and rank < width


def _is_past_the_rank(seen):
    if not seen.we_say("The predictors have rank"):
        return False
    asked, (rank, _) = seen.candidate["ncomp"], _rank_and_width(seen)
    # A resample can lose a level, and imputing can tie one column to another.
    may_fall = seen.gap.resample is None or _has_gaps(seen)
    return asked > rank - may_fall


def _is_tied_in_r(seen):
    """We say so, and R gives every row one class or, if asked, equal probabilities."""
    if not seen.we_say("classes are tied"):
        return False
    theirs = seen.theirs["pred"] if seen.gap.theirs is None else seen.gap.theirs
    if "Resample" in theirs:
        return (theirs.groupby("Resample")["pred"].nunique() == 1).any()
    return (theirs.dropna().nunique() == 1).all()


def _is_separable_in_r(seen):
    probabilities = seen.gap.theirs.drop(columns="pred", errors="ignore")
    return (
        len(seen.case.classes) == 3
        and probabilities.min(axis=None) < 1e-9
        and seen.gap.size <= ILL_CONDITIONED
    )


def _is_lasso_on_duplicates(seen):
    return (
        seen.candidate["alpha"] == 1
        and "duplicate" in seen.case.messes
        and seen.gap.size <= ILL_CONDITIONED
    )


def _ties_on_components(seen):
    scores = seen.theirs["results"]["RMSE"]
    return "pca" in seen.case.steps and np.sort(scores)[1] - scores.min() < EXACT


def _renumbers_text(seen):
    """Whether R's rf trains on, or predicts, rows that lack one of the labels of text in x."""
    case, gap = seen.case, seen.gap
    if case.formula or "text" not in case.messes:
        return False
    name, new = case.tables.names["text"], case.tables.new
    if gap.stage == "fit":
        parts = [seen.training_rows(), case.tables.x.iloc[gap.ours.index - 1]]
    else:
        parts = [new.dropna() if gap.stage.endswith(ALONE) else new]
    return any(part[name].nunique() < case.tables.x[name].nunique() for part in parts)


def _has_an_unscaled_date(seen):
    return (
        "date" in seen.case.messes
        and not {"scale", "range", "pca", "knnImpute"} & {*seen.case.steps}
        and seen.candidate["ncomp"] > 2
        and seen.gap.size <= LOST_DIGITS
    )


def _imputes_beside_a_boolean_with_gaps(seen):
    tables = seen.case.tables
    name = tables.names.get("boolean")
    return (
        "medianImpute" in seen.case.steps
        and not seen.case.formula
        and name is not None
        and (tables.x[name].hasnans or tables.new[name].hasnans)
        and seen.r_says('fitted with type "(logical|numeric)" but type "(numeric|logical)"')
    )


STOP, R_STOP = ("we stop",), ("R stops",)
NO_SCORE = ("we stop", "we lack")
TUNING = ("train", "fit")
NUMBERS = ("fit", "scores", *ANY_NEW_ROWS)

RULES = [
    Rule(
        "YeoJohnson with a formula", JUNK, ("train",), STOP,
        lambda seen: seen.case.formula and "YeoJohnson" in seen.case.steps,
        message="silently skips", row="test_caret_skips_yeo_johnson_given_a_formula",
    ),
    Rule(
        "gbm with weights and sampling", JUNK, ("train",), STOP, _weighs_and_samples,
        message="leaves `weights` behind", methods=("gbm",),
        row="test_weights_with_sampling_are_refused_as_caret_misaligns_them",
    ),
    Rule(
        "labels in x that glmnet turns to NA", JUNK, ("train",), STOP,
        lambda seen: _has_labels_in_x(seen) and seen.r_says("NAs introduced by coercion"),
        message="needs numbers in `x`", methods=("glmnet",),
        row="test_labels_in_x_are_refused_where_glmnet_turns_them_to_na",
    ),
    Rule(
        "a new level of text in x, which rf renumbers", JUNK, ANY_NEW_ROWS, STOP,
        lambda seen: not seen.case.formula and "text" in seen.case.messes and _has_new_level(seen),
        message="has new levels", methods=("rf",),
        row="test_rf_keeps_the_meaning_of_text_where_r_renumbers_it",
    ),
    Rule(
        "components past the rank", JUNK, TUNING, NO_SCORE, _is_past_the_rank,
        methods=("pls", "pcr"),
        row="test_components_past_the_rank_get_no_score_where_r_scores_noise",
    ),
    Rule(
        "glmnet's classes tie", JUNK, (*TUNING, *ANY_NEW_ROWS), NO_SCORE, _is_tied_in_r,
        methods=("glmnet",), row="test_balanced_classes_with_no_predictors_left_get_no_score",
    ),
    Rule(
        "leaps with an aliased column before another", JUNK, TUNING, NO_SCORE,
        lambda seen: seen.we_say("R's leaps then silently") and seen.r_says("linear dependencies"),
        methods=LEAPS, row="test_sizes_that_leaps_garbles_get_no_score",
    ),
    Rule(
        "elasticnet on aliased columns without a ridge", JUNK, TUNING, NO_SCORE,
        lambda seen: seen.we_say("rounding then decides where R's path goes"),
        methods=("ridge", "lasso", "enet"),
        row="test_fractions_that_rounding_can_spoil_get_no_score",
    ),
    Rule(
        "a glm that diverges", JUNK, TUNING, NO_SCORE,
        lambda seen: seen.we_say("The glm diverged") and seen.r_says("numerically 0 or 1"),
        methods=("glm", "glmStepAIC"),
        row="test_a_glm_that_diverges_is_refused_as_rs_depends_on_rounding",
    ),
    Rule(
        "the final gbm diverges", JUNK, ("train",), STOP,
        lambda seen: not len(seen.theirs["raw"]), message="^gbm diverged", methods=("gbm",),
        row="test_trees_past_a_divergence_get_no_score",
    ),
    Rule(
        "oneSE with no spread, for which R chooses NA", JUNK, ("train",), STOP,
        lambda seen: seen.theirs["bestTune"].isna().all(axis=None), message="^oneSE needs",
        row="test_refusal_names_the_cause_and_leaves_the_stream",
    ),
    Rule(
        "a missing class, which caret makes a fold of its own", JUNK, ("train",), STOP,
        lambda seen: seen.case.classes and seen.case.control.get("method") == "cv"
        and len(seen.theirs["index"]) > seen.case.control["number"],
        message="`y` must have no missing values",
        row="test_a_missing_class_is_refused_where_caret_adds_a_fold",
    ),
    Rule(
        "nnet regression without linout", JUNK, ("train",), STOP,
        lambda seen: "linout" not in seen.case.arguments and not seen.case.classes,
        message="without `linout`", methods=("nnet",),
        row="test_regression_without_linout_is_refused_where_r_predicts_one",
    ),
    Rule(
        "text in x, which nb renumbers", JUNK, TUNING, NO_SCORE,
        lambda seen: seen.we_say("takes one text for another") and _has_labels_in_x(seen),
        methods=("nb",), row="test_nb_gives_no_score_where_r_renumbers_text",
    ),
    Rule(
        "treebag on a row that lacks every predictor", JUNK, TUNING, NO_SCORE,
        lambda seen: seen.we_say("predicts none of them") and seen.r_says("longer object length"),
        methods=("treebag",), row="test_a_row_with_no_predictor_costs_treebag_its_resample",
    ),
    Rule(
        "treebag on a new row that lacks every predictor", JUNK, NEW_ROWS, ("we lack", "values"),
        lambda seen: _has_new_gaps(seen) and seen.r_says("not a multiple of vector length"),
        methods=("treebag",), row="test_a_row_with_no_predictor_costs_treebag_its_resample",
    ),
    Rule(
        "an SVM after Yeo-Johnson", LISTED, NUMBERS, ("values",),
        lambda seen: "YeoJohnson" in seen.case.steps and seen.gap.size <= ILL_CONDITIONED,
        methods=SVMS,
        row="test_after_yeo_johnson_the_solver_may_stop_elsewhere_as_rs_does_after_a_nudge",
    ),
    Rule(
        "glmnet on three separable classes", LISTED, ("fit", "prob"), ("values",),
        _is_separable_in_r, methods=("glmnet",),
        row="test_there_r_differs_as_much_from_itself_on_reversed_rows",
    ),
    Rule(
        "the lasso on duplicate columns", LISTED, NUMBERS, ("values",), _is_lasso_on_duplicates,
        methods=("glmnet",), row="test_the_lasso_on_duplicate_columns_agrees_to_solver_tolerance",
    ),
    Rule(
        "elasticnet on a date that Box-Cox flattens", LISTED, NUMBERS, ("values",),
        lambda seen: "date" in seen.case.messes and "BoxCox" in seen.case.steps
        and seen.gap.size <= ILL_CONDITIONED,
        methods=("ridge", "lasso", "enet"), row="test_a_column_that_box_cox_flattens_costs_digits",
    ),
    Rule(
        "a copy of a column, which R's ridge may let join late", LISTED, NUMBERS, ("values",),
        lambda seen: "duplicate" in seen.case.messes and seen.candidate["lambda"] > 0,
        methods=("ridge", "enet"),
        row="test_a_copy_always_shares_its_slope_where_rounding_lets_rs_join_late",
    ),
    Rule(
        "ridge on principal components, where every lambda ties", LISTED, ("bestTune",),
        ("values",), _ties_on_components, methods=("ridge", "enet"),
        row="test_on_principal_components_every_lambda_is_the_same_fit",
    ),
    Rule(
        "rows that lack a label of text in x, which rf renumbers", LISTED, ("fit", *ANY_NEW_ROWS),
        ("values",), _renumbers_text, methods=("rf",),
        row="test_rf_keeps_the_meaning_of_text_where_r_renumbers_it",
    ),
    Rule(
        "components of collinear columns, whose signs may flip", LISTED, NUMBERS, ("values",),
        _has_components_of_collinear_columns, methods=("rf", "nnet"),
        row="test_components_of_exactly_collinear_columns_are_rs_up_to_sign",
    ),
    Rule(
        "a glm under separation", LISTED, NUMBERS, ("values",),
        lambda seen: seen.r_says("numerically 0 or 1") and seen.gap.size <= SEPARATED,
        methods=("glm", "glmStepAIC"), row="test_separation_stops_where_r_stops_with_its_warnings",
    ),
    Rule(
        "pls on columns of very different sizes", LISTED, NUMBERS, ("values",),
        _has_an_unscaled_date, methods=("pls",),
        row="test_pls_keeps_its_digits_on_columns_of_very_different_sizes",
    ),
    Rule(
        "labels or gaps in x, with which R fits but cannot predict", BOTH_STOP, ("train",), STOP,
        lambda seen: seen.case.control["method"] == "none"
        and "raw" + ALONE in seen.theirs["errors"],
        message="needs numbers in `x`|cannot use missing values", methods=("lda", "qda", "knn"),
    ),
    Rule(
        "factors or dates in x for pls and pcr", VALID, ("train",), STOP, _has_labels_in_x,
        message="needs numbers in `x`", methods=("pls", "pcr"),
    ),
    Rule(
        "gaps in x for an SVM", VALID, ("train",), STOP, _has_gaps,
        message="cannot use missing values", methods=(*SVMS, "svmLinear2"),
    ),
    Rule(
        "a gap in y that no fold is drawn on", VALID, ("train",), STOP,
        lambda seen: seen.case.control.get("method") in ("none", "LOOCV", "timeslice")
        and seen.case.tables.y.isna().any(),
        message="`y` must have no missing values",
    ),
    Rule(
        "a gap in y, whose row the model drops", VALID, ("train",), STOP,
        lambda seen: not seen.case.formula and seen.case.tables.y.isna().any(),
        message="`y` must have no missing values", methods=(*NETWORKS, "naive_bayes"),
    ),
    Rule(
        "a new level in x, on a row that a network drops", VALID, NEW_ROWS, STOP,
        lambda seen: not seen.case.formula and _only_rows_with_gaps_have_new_levels(seen),
        message="has new levels", methods=NETWORKS,
    ),
    Rule(
        "a new level in x for nb", VALID, ANY_NEW_ROWS, STOP,
        lambda seen: not seen.case.formula and _has_new_level(seen),
        message="has new levels", methods=("nb",),
    ),
    Rule(
        "a new level in x for ranger", VALID, ANY_NEW_ROWS, STOP,
        lambda seen: not seen.case.formula and _has_new_level(seen),
        message="has new levels", methods=("ranger",),
    ),
    Rule(
        "a gap in a factor that ranger splits into sets", JUNK, NEW_ROWS, ("we lack",),
        lambda seen: not seen.case.formula and seen.candidate["splitrule"] == "extratrees"
        and seen.case.tables.new.select_dtypes(exclude="number").isna().any(axis=None),
        methods=("ranger",), row="test_a_gap_in_a_partitioned_factor_is_refused",
    ),
    Rule(
        "a new level in x for gbm", VALID, ANY_NEW_ROWS, STOP,
        lambda seen: not seen.case.formula and _has_new_level(seen),
        message="has new levels", methods=("gbm",),
    ),
    Rule(
        "a new level of a factor in x that the search dropped", VALID, ANY_NEW_ROWS, STOP,
        lambda seen: not seen.case.formula and _has_new_level(seen),
        message="has new levels", methods=STEPWISE,
    ),
    Rule(
        "leaps with one predictor at most", ANSWERED, ("train", *ANY_NEW_ROWS), R_STOP,
        lambda seen: seen.ours["train"].bestTune["nvmax"].item() == 1
        and seen.r_says("subscript out of bounds|non-conformable"),
        methods=LEAPS,
    ),
    Rule(
        "weights with sampling", ANSWERED, ("train",), R_STOP,
        lambda seen: _weighs_and_samples(seen)
        and seen.r_says(r"lengths differ|elements in weights"),
    ),
    Rule(
        "oneSE with no spread", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.case.control.get("selectionFunction") == "oneSE"
        and _lacks_a_spread(seen),
        message="could not be determined|missing value where TRUE/FALSE|invalid 'times'|NA/NaN/Inf",
    ),
    Rule(
        "oneSE with one candidate, for which R chooses NA", ANSWERED, ("bestTune",), ("values",),
        lambda seen: len(seen.ours["results"]) == 1
        and seen.theirs["bestTune"].isna().all(axis=None),
    ),
    Rule(
        "tolerance beside a candidate with no score", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.case.control.get("selectionFunction") == "tolerance"
        and seen.ours["results"][seen.ours["train"].metric].hasnans,
        message="could not be determined",
    ),
    Rule(
        "leave-one-out with a level that reaches no fit", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.case.control.get("method") == "LOOCV"
        and seen.r_says("predictions failed.*has new levels? (rare|beside)"),
        methods=("lm", "glm", *CART),
    ),
    Rule(
        "a level found only beside gaps, of a factor that the search dropped", ANSWERED, ("train",),
        R_STOP, lambda seen: seen.r_says("predictions failed.*has new levels? beside"),
        methods=STEPWISE,
    ),
    Rule(
        "a level found only beside gaps, which costs R a resample", ANSWERED, ("fit",),
        ("R lacks",),
        lambda seen: "level beside gaps" in seen.case.messes and seen.r_says(
            rf"failed for {seen.gap.resample}:.*(rows in use has changed|new levels? beside)"
        ),
        methods=STEPWISE, row="test_a_level_found_only_beside_gaps_costs_no_resample",
    ),
    Rule(
        "odd names for rpart", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.r_says("undefined columns selected")
        and ("odd names" in seen.case.messes or "east end" in seen.case.tables.x.to_numpy()),
        methods=CART,
    ),
    Rule(
        "odd names for nb", ANSWERED, (*TUNING, *ANY_NEW_ROWS), ("R stops", "R lacks"),
        lambda seen: seen.r_says("Not all variable names used in object"), methods=("nb",),
        row="test_nb_answers_for_names_that_stop_klar",
    ),
    Rule(
        "new rows with fewer levels for naive_bayes", ANSWERED, ANY_NEW_ROWS, R_STOP,
        lambda seen: "category" in seen.case.messes and _has_scarce_level(seen),
        message="misses some levels", methods=("naive_bayes",),
    ),
    Rule(
        "a date in x for gbm", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.r_says("date is not of type numeric"), methods=("gbm",),
    ),
    Rule(
        "probabilities on a resample that lacks a level", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.case.control.get("classProbs") and _has_scarce_level(seen),
        message="task . failed.*(has new levels? (rare|beside)|subscript out of bounds)",
        methods=("glm", "naive_bayes", *NETWORKS, *CART),
    ),
    Rule(
        "one candidate of gbm diverges", ANSWERED, ("train",), R_STOP,
        lambda seen: seen.we_say("gbm diverged"),
        message="differing number of rows: 0", methods=("gbm",),
    ),
    Rule(
        "a level that a training fold lacks", ANSWERED, ("train",), R_STOP, _has_scarce_level,
        message="has new levels? (rare|beside)", methods=("kfoldLM",),
    ),
    Rule(
        "text with a level that rpart's resample lacks", ANSWERED, ("fit",), ("R lacks",),
        lambda seen: _has_scarce_level(seen)
        and seen.r_says(rf"predictions failed for {seen.gap.resample}:.*has new levels"),
        methods=CART, row="test_rpart_scores_text_as_r_scores_a_factor",
    ),
    Rule(
        "a new level on a row that gets no prediction", ANSWERED, ("raw",), R_STOP,
        _only_rows_with_gaps_have_new_levels, message="has new levels? novel", methods=("kfoldLM",),
    ),
    Rule(
        "one new row with a gap stops R", ANSWERED, NEW_ROWS, R_STOP, _has_new_gaps,
        message="missing values in newdata|no missing values are allowed|subscript type 'list'",
        methods=("rf", "knn", "pls"),
    ),
    Rule(
        "one new row with a gap blanks kernlab's predictions", ANSWERED, NEW_ROWS,
        ("R lacks", "row count"),
        lambda seen: _has_new_gaps(seen) and seen.r_says("kernlab.*failed; returning NAs"),
        methods=SVMS, row="test_one_new_row_with_a_gap_costs_only_its_own_prediction",
    ),
    Rule(
        "e1071 drops a new row with a gap", ANSWERED, NEW_ROWS, ("row count",),
        lambda seen: _has_new_gaps(seen) and len(seen.gap.theirs) == len(seen.gap.ours.dropna()),
        methods=("svmLinear2",),
        row="test_a_new_row_with_a_gap_keeps_its_place_where_e1071_drops_it",
    ),
    Rule(
        "medianImpute turns a boolean with a gap into a number", ANSWERED,
        (*TUNING, *ANY_NEW_ROWS), ("R stops", "R lacks"), _imputes_beside_a_boolean_with_gaps,
        row="test_a_boolean_with_a_gap_keeps_its_type_through_imputation",
    ),
    Rule(
        "new rows with fewer levels for rf", ANSWERED, ANY_NEW_ROWS, R_STOP,
        lambda seen: not seen.case.formula and "category" in seen.case.messes
        and _has_scarce_level(seen),
        message="Type of predictors in new data do not match", methods=("rf",),
    ),
]  # fmt: skip

"""What R has and pycaretfolds lacks, so that asking for it gets that answer and a way out."""

from collections.abc import Collection

from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.core.r_names import CARET_METHODS, OTHER_CARET_FUNCTIONS

_ROC_BOOTSTRAP = ("boot_n", "boot_stratified", "reuse_auc", "progress", "parallel")
_LACKING_IN_XGBOOST = (
    *("base_score", "booster", "colsample_bylevel", "colsample_bynode", "num_parallel_tree"),
    *("early_stopping_rounds", "watchlist", "tree_method", "grow_policy", "max_leaves", "max_bin"),
    *("monotone_constraints", "interaction_constraints"),
)
_LACKING_IN_RANGER = (
    *("minprop", "poisson_tau", "split_select_weights", "always_split_variables", "inbag"),
    *("local_importance", "regularization_factor", "regularization_usedepth", "holdout"),
    *("quantreg", "time_interest", "save_memory", "node_stats", "status_variable_name"),
)

_GLMNET = (
    *("offset", "dfmax", "pmax", "exclude", "type_gaussian", "type_logistic", "type_multinomial"),
    *("standardize_response", "relax", "cox_ties"),
)
#: R's arguments that ours lack, by the name of our function.
ARGUMENTS: dict[str, tuple[str, ...]] = {
    "bootstraps": ("apparent",),
    "confint": ("test",),
    "cooks_distance": ("infl", "res", "sd", "hat", "dispersion"),
    "coords": ("ignore_partial_auc", "as_list", "drop", "as_matrix"),
    "gbm": ("var_monotone",),
    "glm": ("etastart", "mustart", "method", "singular_ok", "contrasts"),
    "glmnet": _GLMNET,
    "cv_glmnet": (*_GLMNET, "gamma"),
    "hatvalues": ("infl",),
    "lda": ("nu",),
    "lm": ("method", "singular_ok", "contrasts"),
    "logLik": ("REML",),
    "model_matrix": ("contrasts_arg", "xlev"),
    "multinom": ("contrasts", "summ", "censored"),
    "nnet": ("contrasts", "censored", "Hess"),
    "predict": ("predict_all", "nodes", "proximity"),
    "predict_lm": ("pred_var", "rankdeficient", "tol"),
    "qda": ("nu",),
    "randomForest": ("xtest", "ytest", "weights", "localImp", "corr_bias"),
    "ranger": _LACKING_IN_RANGER,
    "read_csv": (
        *("quote", "fill", "comment_char", "colClasses", "col_names", "as_is", "numerals"),
        *("encoding", "text", "blank_lines_skip", "allowEscapes", "flush", "skipNul", "tryLogical"),
    ),
    "rfe": ("contrasts",),
    "roc": (
        *("density_controls", "density_cases", "density", "algorithm", "ci_method", "subset"),
        *("smooth", "smooth_method", "smooth_n", "partial_auc", "partial_auc_focus", "na_action"),
        *("partial_auc_correct", "allow_invalid_partial_auc_correct", "print_auc", "legacy_axes"),
        *_ROC_BOOTSTRAP,
    ),
    "roc_test": ("sensitivity", "specificity", "ties_method", *_ROC_BOOTSTRAP),
    "rstandard": ("infl", "sd"),
    "rstudent": ("infl", "res"),
    "sample_frac": ("_env",),
    "sample_n": ("_env",),
    "set_seed": ("kind", "normal_kind"),
    "step": ("keep",),
    "stepAIC": ("keep", "use_start"),
    "summary_glm": ("correlation", "symbolic_cor"),
    "summary_lm": ("correlation", "symbolic_cor"),
    "diff": ("test",),
    "train": (
        *_LACKING_IN_RANGER,
        *_LACKING_IN_XGBOOST,
        "contrasts",
        "coob",
        "ns",
        "comb",
        "force_in",
        "force_out",
        "censored",
        "summ",
        "usepoisson",
        "bw",
    ),
    "vif": ("type",),
}

_CHOICES = {
    "resampling scheme": (
        *("optimism_boot", "boot_all", "adaptive_cv", "adaptive_boot", "adaptive_LGOCV"),
    ),
    "sampling": ("smote", "rose"),
    "preprocessing step": (
        *("expoTrans", "invHyperbolicSine", "bagImpute", "ica", "spatialSign", "conditionalX"),
    ),
}

#: R's second names for functions that we have under the first.
SYNONYMS = {
    "ci": "ci.auc",
    "coefficients": "coef",
    "fitted.values": "fitted",
    "nzv": "nearZeroVar",
    "resid": "residuals",
}

_OTHER_METHODS = (
    "Run it in R with r_compat.train(..., method={!r}), or pass a scikit-learn estimator as "
    "train's `method`."
)
_IN_TRAIN = {
    **{"knnreg": "knn"},
    **{"plsr": "pls", "plsda": "pls", "C5_0": "C5.0", "party": "ctree"},
}
_INSTEAD = {
    "varImpPlot": "Use pycaretfolds.plots.varImpPlot.",
    **{name.replace(".", "_"): f"Use {ours.replace('.', '_')}." for name, ours in SYNONYMS.items()},
    "getModelInfo": "modelLookup() lists the methods.",
    "compare_models": "Use resamples([first, second]).diff().",
    "diff": "Use resamples(...).diff().",
    "testing": "Use initial_split(...).testing().",
    "analysis": "Use data.iloc[fold], for a fold of vfold_cv or bootstraps.",
    "assessment": "Use data.iloc[-fold], for a fold of vfold_cv or bootstraps.",
    **dict.fromkeys(("prediction", "performance"), "For ROCR's, use roc, auc and coords."),
    "plot": "Use pycaretfolds.plots.plot.",
    **dict.fromkeys(
        ("caretEnsemble", "caretList", "caretStack", "mice", "SMOTE", "recipe", "recipes"),
        "Pass a scikit-learn estimator or pipeline as train's `method`, or run single methods in R "
        "with r_compat.train.",
    ),
}


def reject_unsupported_choice(kind: str, value: object, ours: Collection[str]) -> None:
    """Refuse a value that caret takes and we do not."""
    if isinstance(value, str) and value in _CHOICES[kind]:
        raise InputError(
            f"caret's {kind} {value!r} is not supported. Choose from {quote_list(ours, most=20)}."
        )


def unknown_method(method: str, ours: Collection[str]) -> InputError:
    """Explain a `method` that `train` does not have."""
    if method in CARET_METHODS:
        return InputError(
            f"caret's method {method!r} is not supported. {_OTHER_METHODS.format(method)} "
            "modelLookup() lists the built-in ones."
        )
    return InputError(
        f"`method` must be one of {quote_list(ours, most=20)}, but it is {method!r}."
        f"{suggestion(method, ours)} You can also pass a scikit-learn estimator, "
        "or run any of caret's methods in R with r_compat.train."
    )


def pointer(name: str, our_methods: Collection[str]) -> str:
    """Say what to use for an R name that the package lacks; nothing for any other name."""
    method = _IN_TRAIN.get(name, name)
    if name in _INSTEAD:
        return _INSTEAD[name]
    if method in our_methods:
        return f"Use train(..., method={method!r})."
    if method in CARET_METHODS:
        return _OTHER_METHODS.format(method)
    if name in OTHER_CARET_FUNCTIONS:
        return "It is caret's, but has not been ported. Call it in R; write_folds shares the folds."
    return ""

"""Each ported function has R's arguments, in R's order and with R's defaults, or says otherwise."""

import inspect

import numpy as np
import pandas as pd
import pytest

import pycaretfolds
from pycaretfolds.core import unsupported
from pycaretfolds.core.r_names import CARET_METHODS, OTHER_CARET_FUNCTIONS
from pycaretfolds.stats import prediction, summaries

FUNCTIONS = {
    name: value
    for name in pycaretfolds.__all__
    if inspect.isfunction(value := getattr(pycaretfolds, name))
}
OUR_OWN = {
    *("diagnose", "get_collation", "set_collation", "get_stream", "kfoldLM"),
    *("read_folds", "write_folds", "read_table", "save_model", "load_model"),
}
# These hand their arguments on, to the methods that follow.
GENERICS = {"predict", "summary", "coef"}
METHODS = {
    "predict.lm": prediction.predict_lm,
    "predict.glm": prediction.predict_glm,
    "predict.train": pycaretfolds.Train.predict,
    "summary.lm": summaries.summary_lm,
    "summary.glm": summaries.summary_glm,
    "summary.resamples": pycaretfolds.Resamples.summary,
    "diff.resamples": pycaretfolds.Resamples.diff,
}
# R's function, where it is a method. The first of several gives the order.
IN_R = {
    **{name: f"{name}.default" for name in ("dummyVars", "preProcess", "resamples", "update")},
    **{name: f"{name}.lm" for name in ("hatvalues", "logLik", "rstudent", "vcov", "vif")},
    **{name: f"{name}.glm" for name in ("anova", "confint", "residuals")},
    **{name: f"{name}.default" for name in ("sensitivity", "specificity", "precision", "recall")},
    **{name: f"{name}.default" for name in ("posPredValue", "negPredValue", "BoxCoxTrans")},
    "F_meas": "F_meas.default",
    "rfe": "rfe.default rfe.formula",
    "confusionMatrix": "confusionMatrix.default confusionMatrix.train",
    "cooks_distance": "cooks.distance.lm cooks.distance.glm",
    **{name: f"{name}.default {name}.formula" for name in ("lda", "qda")},
    "knn3": "knn3.matrix knn3.formula",
    "model_matrix": "model.matrix.default",
    "naiveBayes": "naiveBayes.default naiveBayes.formula",
    "nnet": "nnet.default nnet.formula",
    "randomForest": "randomForest.default randomForest.formula",
    "svm": "svm.default svm.formula",
    "read_csv": "read.csv read.table",
    "prune": "prune.rpart",
    **{"roc": "roc.default roc.formula", "coords": "coords.roc", "roc_test": "roc.test.roc"},
    **{"auc": "auc.default", "ci_auc": "ci.auc.default"},
    "rstandard": "rstandard.lm",
    **{name: name for name in ("initial_split", "vfold_cv", "sample_n", "sample_frac")},
    "slice_sample": "slice_sample",
    "train": "train.default train.formula",
    "varImp": "varImp.train",
}
PORTED = {n: f for n, f in FUNCTIONS.items() if n not in OUR_OWN | GENERICS} | METHODS

# How ours differ: "+name" is an argument that R's lacks, "name=" has another default, and "name@"
# is the first that can be given by position where R has another. "-name" is one that only R has,
# other than those in `unsupported.ARGUMENTS`.
DIFFERENCES = {
    "anova": "+scale",  # R's anova of several linear models has it
    "BoxCoxTrans": "+lambda_",  # R hands it to MASS's boxcox
    "featurePlot": "+layout +adjust +type +scales +auto_key +ax",  # R hands most to lattice
    "modelCor": "+use +method",  # R hands them to cor
    "rfe": "+n_jobs",
    "rfeControl": "seeds=",  # pd.NA is R's NA, and None its NULL
    "ci_auc": "+conf_level +method",  # R's hands them on to its method for a curve
    "confusionMatrix": "norm=",  # None, as only a model's table has one
    "expand_grid": "+values stringsAsFactors= values@",  # a dict too; text stays text
    "gbm": "formula= distribution= data=",  # R guesses a distribution that is not given
    "glm": "+epsilon +maxit +trace na_action=",  # glm.control's; R's option is na.omit too
    **dict.fromkeys(("knn3", "lda", "qda"), "na_action="),
    **dict.fromkeys(("glmnet", "cv_glmnet"), "+lambda_ control= -lambda"),  # a keyword; None
    "lm": "na_action=",
    "model_matrix": "data=",  # there is no workspace to default to
    # R's hands the optimiser's arguments on to nnet.
    "multinom": "+decay +maxit +trace +MaxNWts +abstol +reltol na_action=",
    "nnet": "na_action=",
    "ksvm": "+formula +data",  # those of its method for formulas
    "predict.glm": "+interval",  # to refuse what R ignores
    "predict.lm": "weights=",  # None, to tell whether any were given
    "randomForest": "proximity=",  # R's is on only without an outcome
    "readRDS": "+path +n_rows +side path@ -file -refhook",
    "read_csv": "nrows= fileEncoding= dec@",
    # R's hands the settings on to rpart.control.
    "rpart": "+minsplit +minbucket +cp +maxcompete +maxsurrogate +usesurrogate +xval "
    "+surrogatestyle +maxdepth",
    "rpart_control": "minsplit=",  # None, as it follows from a minbucket that is given alone
    **dict.fromkeys(("sample_n", "sample_frac"), "+group_by"),  # a table has no groups of its own
    "slice_sample": "+data +group_by data@ -_data",
    "set_seed": "sample_kind= sample_kind@",  # there is one generator
    "svm": "+decision_values",  # R ignores it
    "train": "+folds +groups +n_jobs",
    "trainControl": "+pooled +foldSeed preProcOptions= adaptive=",  # None for R's values
    "update": "-evaluate",
}

FORMALS = """function(names) {
    others <- c(
        "nnet", "e1071", "caTools", "rsample", "boot", "dplyr", "pROC",
        "randomForest", "ranger", "rpart", "gbm", "glmnet", "class"
    )
    homes <- lapply(c("caret", "stats", "utils", "MASS", "car", "base", others), asNamespace)
    found <- lapply(names, function(name) {
        if (name == "ksvm") {  # an S4 method keeps its arguments in a function inside it
            method <- getMethod("ksvm", "matrix", asNamespace("kernlab"))
            return(as.list(formals(unRematchDefinition(method))))
        }
        home <- Find(function(home) exists(name, home, inherits = FALSE), homes)
        as.list(formals(get(name, home)))
    })
    found <- do.call(c, found)
    found <- found[!duplicated(names(found))]
    # A default that is no constant depends on other arguments, or is a function.
    constants <- list2env(mget(c("c", "/", "rep", "-", "list"), baseenv()), parent = emptyenv())
    lapply(found, function(default) {
        if (identical(default, quote(expr = ))) return("<required>")
        tryCatch(eval(default, constants), error = function(condition) "<computed>")
    })
}"""


def same_default(ours, theirs):
    if theirs is None or isinstance(theirs, dict):
        return ours is theirs
    values = [None if value is pd.NA else value for value in np.ravel(theirs).tolist()]
    if values == ["<computed>"]:
        return ours is not inspect.Parameter.empty
    if values == ["<required>"]:
        return ours is None or ours is inspect.Parameter.empty
    if np.ravel(np.array(ours, object)).tolist() == values:
        return True
    # R lists an argument's choices, and takes the first.
    return len(values) > 1 and isinstance(values[0], str) and ours in (None, values[0])


def differences(function, formals, is_method):
    theirs = {name.replace(".", "_"): value for name, value in formals.items()}
    ours = list(inspect.signature(function).parameters.values())
    ours = [one for one in ours if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    if is_method:  # the first argument is the object
        ours, theirs = ours[1:], dict(list(theirs.items())[1:])
    found = [f"+{one.name}" for one in ours if one.name not in theirs and one.name != "seed"]
    found += [
        f"{one.name}="
        for one in ours
        if one.name in theirs and not same_default(one.default, theirs[one.name])
    ]
    by_position = [one.name for one in ours if one.kind is not one.KEYWORD_ONLY]
    found += [f"{a}@" for a, b in zip(by_position, [*theirs, *[""] * 99], strict=False) if a != b][
        :1
    ]
    explained = {
        "___",
        *(one.name for one in ours),
        *unsupported.ARGUMENTS.get(function.__name__, ()),
    }
    return " ".join(found + [f"-{name}" for name in theirs if name not in explained])


@pytest.mark.parametrize("name", PORTED)
def test_a_signature_is_rs_or_differs_as_listed(r, name):
    function = PORTED[name]
    formals = r(FORMALS, IN_R.get(name, name.replace("_", ".")).split())

    assert differences(function, formals, name in METHODS) == DIFFERENCES.get(name, "")


@pytest.mark.parametrize(
    ("name", "argument"), [(n, one) for n, names in unsupported.ARGUMENTS.items() for one in names]
)
def test_an_argument_that_only_r_has_is_refused_as_such(name, argument):
    function = next(one for one in PORTED.values() if one.__name__ == name)
    takes_options = ("train", "cv_glmnet")
    given = ("y ~ x", {"y": [1, 2, 4], "x": [1, 2, 3]}) if name in takes_options else ()
    with pytest.raises(TypeError, match=f"^R's argument '{argument}' is not supported.$"):
        function(*given, **{argument: None})


def test_the_lists_of_carets_names_are_whole(r):
    code = """function() {
        methods <- getNamespaceInfo("caret", "S3methods")
        exported <- setdiff(getNamespaceExports("caret"), paste0(methods[, 1], ".", methods[, 2]))
        list(names(getModelInfo()), sort(chartr(".", "_", exported)))
    }"""
    methods, functions = r(code)

    assert set(methods) == CARET_METHODS
    assert set(functions) - set(pycaretfolds.__all__) == OTHER_CARET_FUNCTIONS


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sbf", "is caret's, but has not been ported"),
        ("plsr", r"train\(\.\.\., method='pls'\)"),
        ("nzv", "nearZeroVar"),
        ("nothing", r"has no 'nothing'\.$"),
        *(
            (name, r"(?=.*r_compat\.train)(?=.*scikit-learn)")
            for name in ("gam", "C5_0", "earth", "cubist", "rda", "party", "caretEnsemble", "mice")
        ),
    ],
)
def test_a_missing_r_name_gets_a_pointer(name, message):
    with pytest.raises(AttributeError, match=message):
        getattr(pycaretfolds, name)

"""One small model of every kind that can be saved, and the new rows that it is asked about.

`python -m support.saved_cases`, run in tests/, writes the sample files that are missing. One that
exists is never written again: it stands for the files that users have.
"""

import json
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pycaretfolds as pcf
from pycaretfolds.models.registry import METHODS, model_class
from pycaretfolds.saved.archive import VERSION

SAMPLES = Path(__file__).parents[1] / "saved" / "samples"
N_ROWS = 61
LABEL = "patient-"


def rows(count, seed):
    stream = pcf.Stream(seed)
    a, b, noise = (np.asarray(pcf.runif(count, seed=stream)) * 4 + 1 for _ in range(3))
    group = np.resize(["007", "b", "c", "b", "c"], count)
    y = a + 2 * (group == "b") - b / 2 + noise / 2
    table = {
        "a": a,
        "b": b,
        "g": pd.Categorical(group),
        "y": y,
        "two": pd.Categorical(np.where(y > 3.7, "yes", "no")),
        "three": pd.Categorical(np.select([y < 3, y < 4.5], ["low", "mid"], "top")),
    }
    return pd.DataFrame(table, [f"{LABEL}{at}" for at in range(count)])


DATA, NEW = rows(N_ROWS, 1), rows(6, 2)[["g", "b", "a"]]
NEW.iloc[2, 2] = np.nan
X = DATA[["a", "b"]]

OPTIONS = {
    "rf": {"ntree": 3},
    "ranger": {"num_trees": 3, "importance": "impurity"},
    "treebag": {"nbagg": 2},
    "nnet": {"maxit": 5},
    "multinom": {"maxit": 5},
    "glmnet": {"nlambda": 8},
    "glmStepAIC": {"family": "binomial"},
}
GRIDS = {
    "gbm": {"n_trees": 4, "interaction_depth": 2, "shrinkage": 0.1, "n_minobsinnode": 3},
    "xgbTree": {
        **{"nrounds": 3, "max_depth": 2, "eta": 0.3, "gamma": 0},
        **{"colsample_bytree": 1, "min_child_weight": 1, "subsample": 1},
    },
    "rpart": {"cp": 0.01},
    "rpart2": {"maxdepth": 2},
    "naive_bayes": {"laplace": 0, "usekernel": False, "adjust": 1},
    "nb": {"fL": 0, "usekernel": True, "adjust": 1},
}


def trained(method, outcome=None, by_formula=True, **options):
    if outcome is None:
        outcome = "two" if "classification" in model_class(method).tasks else "y"
    control = pcf.trainControl("cv", 2, classProbs=outcome != "y", savePredictions="final")
    options = {"trControl": control, "tuneLength": 1, "seed": 1} | OPTIONS.get(method, {}) | options
    if method in GRIDS:
        options["tuneGrid"] = GRIDS[method]
    if not by_formula:
        return pcf.train(DATA[["a", "b", "g"]], DATA[outcome], method, **options)
    right = "a + b" if method == "qda" else "a + b + g"
    return pcf.train(f"{outcome} ~ {right}", DATA, method, **options)


def eliminated(functions, **options):
    control = pcf.rfeControl(functions, method="cv", number=2, saveDetails=True)
    return pcf.rfe(X, DATA["y"], [1], rfeControl=control, seed=1, **options)


BASES = "log(y) ~ poly(a, 2) + splines::ns(b, 2) + g:scale(a) + I(b^3 * 0.12345678901234567)"
NUMBERS, CLASSES = "y ~ a + b + g", "three ~ a + b + g"
CASES = {f"train-{method}": partial(trained, method) for method in METHODS} | {
    "train-steps": partial(trained, "lm", preProcess=["BoxCox", "knnImpute", "pca"]),
    "train-columns": partial(trained, "rpart", "three", False, preProcess="medianImpute"),
    "train-aliased": lambda: pcf.train(
        "y ~ a + b + I(a + b)",
        DATA,
        "ridge",
        trControl=pcf.trainControl("boot", 2),
        tuneGrid={"lambda": [0]},
        seed=1,
    ),
    "train-slices": lambda: trained(
        "lm", trControl=pcf.trainControl("timeslice", initialWindow=55, horizon=3)
    ),
    "lm": lambda: pcf.lm(BASES, DATA, weights="a"),
    "glm": lambda: pcf.glm("two ~ a + g + offset(b / 9)", pcf.binomial("probit"), DATA),
    "step": lambda: pcf.step(pcf.lm("y ~ a * b + g", DATA), trace=0),
    "kfoldLM": lambda: pcf.kfoldLM(DATA, formula=NUMBERS, k=3, seed=1),
    "rfe-lm": partial(eliminated, pcf.lmFuncs),
    "rfe-rf": partial(eliminated, pcf.rfFuncs, ntree=3),
    "rfe-caret": partial(
        eliminated, pcf.caretFuncs, method="lm", trControl=pcf.trainControl("none")
    ),
    "preProcess": lambda: pcf.preProcess(X, ["YeoJohnson", "range", "medianImpute"]),
    "dummyVars": lambda: pcf.dummyVars("~ a * g", DATA),
    "BoxCoxTrans": lambda: pcf.BoxCoxTrans(DATA["a"]),
    "glmnet": lambda: pcf.glmnet(X, DATA["three"], "multinomial", nlambda=5),
    "cv_glmnet": lambda: pcf.cv_glmnet(X, DATA["y"], nfolds=3, nlambda=5, keep=True, seed=1),
    "lda": lambda: pcf.lda(CLASSES, DATA),
    "qda": lambda: pcf.qda("three ~ a + b", DATA),
    "knn3": lambda: pcf.knn3(CLASSES, DATA),
    "naiveBayes": lambda: pcf.naiveBayes(CLASSES, DATA.astype({"g": str})),
    "nnet": lambda: pcf.nnet(NUMBERS, DATA, size=2, linout=True, maxit=5, seed=1),
    "multinom": lambda: pcf.multinom(CLASSES, DATA, maxit=5),
    "ksvm": lambda: pcf.ksvm(CLASSES, DATA, prob_model=True, seed=1),
    "svm": lambda: pcf.svm(NUMBERS, DATA, cross=2, seed=1),
    "rpart": lambda: pcf.rpart(CLASSES, DATA, seed=1),
    "randomForest": lambda: pcf.randomForest(
        CLASSES, DATA, ntree=3, proximity=True, keep_inbag=True, importance=True, seed=1
    ),
    "ranger": lambda: pcf.ranger(NUMBERS, DATA, num_trees=3, keep_inbag=True, seed=1),
    "gbm": lambda: pcf.gbm(
        NUMBERS, data=DATA, n_trees=5, n_minobsinnode=3, train_fraction=0.8, cv_folds=2, seed=1
    ),
}


def fit(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return CASES[name]()


def answers(model):
    """Return a model's predictions for the new rows, as tables."""
    new = NEW["a"] if isinstance(model, pcf.BoxCoxTransformation) else NEW
    new = new.dropna() if isinstance(model, pcf.RangerForest | pcf.RFE) else new
    asked = [{}]
    if isinstance(model, pcf.Train):
        types = ("raw", "prob") if model.levels else ("raw",)
        asked = [{"type": kind, "na_action": "na.pass"} for kind in types]
    elif isinstance(model, pcf.LinearModel):
        asked = [{"interval": "prediction"}]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pcf.set_seed(1)
        found = [pcf.predict(model, new, **options) for options in asked]
    if hasattr(found[0], "verified_parts"):
        found = list(found[0].verified_parts().values())
    return [
        pd.DataFrame(one.reshape(len(one), -1) if isinstance(one, np.ndarray) else one)
        for one in found
    ]


def cells(model):
    """Return the answers as one list for JSON, which keeps every bit of a float."""
    flat = (cell for table in answers(model) for cell in table.astype(object).to_numpy().ravel())
    return [None if pd.isna(cell) else cell for cell in flat]


def write_missing_samples():
    folder = SAMPLES / f"format-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    for name in CASES:
        if not (path := folder / f"{name}.pcf").exists():
            pcf.save_model(model := fit(name), path)
            path.with_suffix(".json").write_text(json.dumps(cells(model)) + "\n")


if __name__ == "__main__":
    write_missing_samples()

"""kfoldLM beside the loops and libraries that do the same job, on the same folds."""

from functools import partial

import numpy as np
import pandas as pd
import tables
from cvmatrix.cvmatrix import CVMatrix
from measure import Case, InR
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from statsmodels.regression.linear_model import OLS

import pycaretfolds as pcf

R_LOOP = """folds <- {folds}
mean(sapply(folds, function(fold) {{
    fit <- lm({formula}, x[-fold, ])
    summary(fit)$r.squared
    postResample(predict(fit, x[fold, ]), x$y[fold])[["MAE"]]
}}))"""


def matrix(table):
    return pd.get_dummies(tables.predictors(table), drop_first=True, dtype=float).to_numpy(float)


def with_cvmatrix(table, tests):
    x, y = matrix(table), table["y"].to_numpy()
    products = CVMatrix(center_X=True, center_Y=True, scale_X=False, scale_Y=False, copy=False)
    products.fit(x, y)
    errors = []
    for test in tests:
        (xx, xy), (x_mean, _, y_mean, _) = products.training_XTX_XTY(test)
        predictions = (x[test] - x_mean) @ np.linalg.solve(xx, xy) + y_mean
        errors.append(np.abs(predictions.ravel() - y[test]).mean())
    return np.mean(errors)


def with_scikit_learn(table, folds):
    scoring = "neg_mean_absolute_error"
    return -cross_val_score(
        LinearRegression(), matrix(table), table["y"], cv=folds, scoring=scoring
    ).mean()


def with_statsmodels(table, folds):
    x, y = np.c_[np.ones(len(table)), matrix(table)], table["y"].to_numpy()
    return np.mean(
        [
            np.abs(OLS(y[train], x[train]).fit().predict(x[test]) - y[test]).mean()
            for train, test in folds.splits()
        ]
    )


def contenders(make, peers, k=10, repeats=1, formula="y ~ ."):
    """Ours and R draw their folds inside the timing. The Python peers are given them."""
    table = make()
    folds = pcf.createMultiFolds(table["y"], k, repeats, seed=1).showing("test")
    tests = [np.asarray(rows) for rows in folds.values()]
    draw = (
        f"unlist(replicate({repeats}, createFolds(x$y, {k}), simplify = FALSE), recursive = FALSE)"
    )
    available = {
        "R loop": lambda: InR(R_LOOP.format(folds=draw, formula=formula), table),
        "cvmatrix": lambda: partial(with_cvmatrix, table, tests),
        "scikit-learn": lambda: partial(with_scikit_learn, table, folds),
        "statsmodels": lambda: partial(with_statsmodels, table, folds),
    }
    return {
        "ours": lambda: (
            pcf.kfoldLM(table, k, formula, repeats=repeats, seed=1).results["MAE"].item()
        ),
        **{name: available[name]() for name in peers},
    }


def cases():
    everyone = ("R loop", "cvmatrix", "scikit-learn", "statsmodels")
    rows = [
        (
            "Boston",
            "small",
            tables.boston,
            everyone,
            {},
            {"R loop": 3, "cvmatrix": 1, "scikit-learn": 3},
        ),
        (
            "200,000 x 50",
            "large",
            partial(tables.regression, 200_000, 50),
            everyone,
            {},
            {"cvmatrix": 2, "scikit-learn": 25},
        ),
        (
            "1,000,000 x 20",
            "large",
            partial(tables.regression, 10**6, 20),
            everyone[1:3],
            {},
            {"cvmatrix": 2},
        ),
        ("10,000,000 x 20", "huge", partial(tables.regression, 10**7, 20), ["cvmatrix"], {}, {}),
        (
            "wide, 5,000 x 1,000",
            "large",
            partial(tables.regression, 5000, 1000),
            ["cvmatrix"],
            {},
            {"cvmatrix": 2},
        ),
        (
            "50,000 with 300 levels",
            "large",
            partial(tables.with_factor, 50_000, 300),
            ["cvmatrix"],
            {},
            {"cvmatrix": 2},
        ),
        (
            "200,000 x 20, 5% missing",
            "large",
            partial(tables.with_gaps, 200_000, 20),
            ["R loop"],
            {},
            {},
        ),
        ("Boston, 1,000 resamples", "large", tables.boston, everyone, {"repeats": 100}, {}),
        ("Boston, leave-one-out", "small", tables.boston, everyone[:2], {"k": 506}, {}),
        (
            "100,000 x 10 with a spline",
            "large",
            partial(tables.regression, 10**5, 10),
            ["R loop"],
            {"formula": "y ~ splines::ns(x0, 4) + x1 + x2"},
            {},
        ),
    ]
    rare = partial(tables.with_rare_levels, 50_000, 200)
    rows.append(("50,000 with rare levels", "large", rare, ["scikit-learn"], {}, {}))
    for name, size, make, peers, options, targets in rows:
        yield Case(f"kfoldLM, {name}", size, partial(contenders, make, peers, **options), targets)
    yield from pairs()


def beside(make, call, changed, plain):
    """Time a call with one thing changed. The plain call has another answer, and is not checked."""
    table = make()

    def timed(options):
        call(table, **options)

    return {"ours": partial(timed, changed), "plain call": partial(timed, plain)}


def k_fold(table, formula="y ~ .", k=10, **options):
    return pcf.kfoldLM(table, k, formula, seed=1, **options)


def trained(table, method="lm", scheme=("cv", 10), **options):
    return pcf.train("y ~ .", table, method, trControl=pcf.trainControl(*scheme), seed=1, **options)


def windows(table, rows, is_fixed):
    control = pcf.trainControl("timeslice", initialWindow=rows // 3, fixedWindow=is_fixed)
    return pcf.train("y ~ .", table[:rows], "lm", trControl=control, seed=1)


def pairs():
    """A target of 0.25x allows the changed call four times as long as the plain one."""

    def pair(name, make, call, changed, plain=None, target=0.5):
        build = partial(beside, make, call, changed, plain or {})
        return Case(name, "large", build, {"plain call": target} if target else {})

    large = partial(tables.regression, 300_000, 20)
    targets = {"poly(x0, 3)": 0.25, "scale(x0)": 0.25, "exp(x0)": None, "splines::ns(x0, 3)": None}
    for term, target in targets.items():
        changed = {"formula": f"y ~ . - x0 + {term}"}
        yield pair(f"kfoldLM, 300,000 x 20, with {term}", large, k_fold, changed, target=target)
    yield pair(
        "kfoldLM, 300,000 x 20, with weights", large, k_fold, {"weights": np.arange(300_000)}
    )
    yield pair(
        "kfoldLM, 6,000 rows, leave-one-out with poly(x0, 3)",
        partial(tables.regression, 6000, 5),
        partial(k_fold, k=6000),
        {"formula": "y ~ poly(x0, 3) + x1"},
        {"formula": "y ~ poly(x0, 3, raw = TRUE) + x1"},
    )
    for steps in (["center", "scale"], ["range"]):
        name = f"train lm, 300,000 x 20, with {' and '.join(steps)}"
        yield pair(name, large, trained, {"preProcess": steps})
    yield pair("train lm, 300,000 x 20, as a gaussian glm", large, trained, {"method": "glm"})
    yield pair(
        "train lm, 6,000 rows, LOOCV with gaps kept",
        partial(tables.with_gaps, 6000, 5),
        partial(trained, scheme=["LOOCV"]),
        {"na_action": "na.pass"},
        {"na_action": "na.omit"},
    )
    for kind in ("growing", "fixed"):
        yield pair(
            f"train lm, {kind} windows, 30,000 rows beside 3,000",
            partial(tables.regression, 30_000, 5),
            partial(windows, is_fixed=kind == "fixed"),
            {"rows": 30_000},
            {"rows": 3000},
            target=0.1,
        )

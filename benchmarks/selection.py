"""Feature selection, and caret's small functions."""

from functools import partial

import numpy as np
import pandas as pd
import tables
from measure import Case, InR
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LinearRegression

import pycaretfolds as pcf

TARGET = {"caret": 3}
RATES = (
    "sensitivity",
    "specificity",
    "posPredValue",
    "negPredValue",
    "precision",
    "recall",
    "F_meas",
)


def elimination(table, functions, in_r="", **options):
    x, y = table().drop(columns="y"), table()["y"]
    control = pcf.rfeControl(getattr(pcf, functions), method="cv", number=5)
    caret = f"""rfe(x, y, c(2, 4, 6),
        rfeControl = rfeControl({functions}, method = "cv", number = 5){in_r})$results[[2]]"""
    return {
        "ours": lambda: pcf.rfe(
            x, y, [2, 4, 6], rfeControl=control, seed=1, **options
        ).results.iloc[:, 1],
        "caret": InR(caret, x, y),
    }


def every_size(n, p):
    table = tables.regression(n, p)
    x, y = table.drop(columns="y"), table["y"]
    control = pcf.rfeControl(pcf.lmFuncs, True, "cv", number=5)

    def with_scikit_learn():
        RFECV(LinearRegression(), cv=5).fit(x, y)

    caret = 'rfe(x, y, 1:ncol(x), rfeControl = rfeControl(lmFuncs, TRUE, "cv", number = 5))'
    return {
        "ours": lambda: pcf.rfe(x, y, range(1, p), rfeControl=control, seed=1).results["RMSE"],
        "caret": InR(f"{caret}$results$RMSE", x, y),
        "scikit-learn": with_scikit_learn,
    }


def held_out(n, classes):
    prob = np.random.default_rng(1).dirichlet(np.ones(classes), n)
    obs = tables.labels(n, classes).astype("category")
    pred = pd.Categorical.from_codes(prob.argmax(axis=1), obs.cat.categories)
    return pd.DataFrame(prob, columns=obs.cat.categories).assign(pred=pred, obs=obs)


def rates(n):
    pred, obs = (held_out(n, 2)[name] for name in ("pred", "obs"))
    return {
        "ours": lambda: [getattr(pcf, name)(pred, obs) for name in RATES],
        "caret": InR(f"c({', '.join(f'{name}(x, y)' for name in RATES)})", pred, obs),
    }


def summary(name, n, classes):
    table = held_out(n, classes)
    return {
        "ours": lambda: getattr(pcf, name)(table),
        "caret": InR(f"{name}(x, levels(x$obs))", table),
    }


def combinations(n, p):
    x = tables.regression(n, p - 2).assign(total=lambda table: table["x0"] + table["x1"])
    return {
        "ours": lambda: pcf.findLinearCombos(x).remove.to_r(),
        "caret": InR("findLinearCombos(x)$remove", x),
    }


def rough_fix(n):
    x = tables.with_gaps(n, 10)
    return {
        "ours": lambda: pcf.na_roughfix(x)["x0"],
        "R": InR("randomForest::na.roughfix(x)$x0", x),
        "pandas": lambda: x.fillna(x.median())["x0"],
    }


def box_cox(n):
    y = np.exp(tables.numbers(n))
    return {
        "ours": lambda: pcf.BoxCoxTrans(y).predict(y)[:9],
        "caret": InR("predict(BoxCoxTrans(x), x)[1:9]", y),
    }


def filter_scores(make, n):
    x, y = make(n, 10).drop(columns="y"), make(n, 10)["y"]
    return {
        "ours": lambda: pcf.filterVarImp(x, y).iloc[:, 0],
        "caret": InR("filterVarImp(x, y)[[1]]", x, y),
    }


def inspection():
    table, control = tables.boston(), pcf.trainControl("cv")
    fits = [pcf.train("y ~ .", table, name, trControl=control, seed=1) for name in ("lm", "glmnet")]
    caret = """if (!exists("inspected")) inspected <<- lapply(c("lm", "glmnet"), function(name) {
        set.seed(1); train(y ~ ., x, method = name, trControl = trainControl("cv"))
    })
    predictors(inspected); lapply(inspected, getTrainPerf); modelCor(resamples(inspected))[2]"""

    def ours():
        pcf.predictors(fits), list(map(pcf.getTrainPerf, fits))
        return pcf.modelCor(pcf.resamples(fits)).iloc[1, 0]

    return {"ours": ours, "caret": InR(caret, table)}


def cases():
    def case(name, size, *call, **options):
        return Case(name, size, partial(*call, **options), TARGET)

    knn = {"method": "knn", "trControl": pcf.trainControl("cv", 5)}
    in_r = ', method = "knn", trControl = trainControl("cv", 5)'
    yield case("rfe lmFuncs, Boston, 5 cv", "small", elimination, tables.boston, "lmFuncs")
    yield case(
        "rfe caretFuncs knn, Pima", "small", elimination, tables.pima, "caretFuncs", in_r, **knn
    )
    yield case("rfe lmFuncs, reranking 20,000 x 15", "large", every_size, 20_000, 15)
    yield case(
        "rfe rfFuncs, Pima, 100 trees",
        "small",
        elimination,
        tables.pima,
        "rfFuncs",
        ", ntree = 100",
        ntree=100,
    )
    yield case(
        "rfe rfFuncs, Boston, 200 trees",
        "large",
        elimination,
        tables.boston,
        "rfFuncs",
        ", ntree = 200",
        ntree=200,
    )
    yield case("predictors, getTrainPerf and modelCor", "small", inspection)
    for size, n in (("small", 500), ("large", 50_000)):
        yield case(f"sensitivity and six more, {n:,}", size, rates, n)
        yield case(f"prSummary, {n:,}", size, summary, "prSummary", n, 2)
        yield case(f"multiClassSummary, {n:,}, 3 classes", size, summary, "multiClassSummary", n, 3)
        yield case(f"findLinearCombos, {n:,} x 40", size, combinations, n, 40)
        yield Case(f"na_roughfix, {n:,} x 10", size, partial(rough_fix, n), {"R": 3})
        yield case(f"BoxCoxTrans, {n:,}", size, box_cox, n)
        for make in (tables.regression, tables.classification):
            yield case(f"filterVarImp, {make.__name__}, {n:,} x 10", size, filter_scores, make, n)

"""train beside caret and GridSearchCV, on the same resamples and the same grid."""

from functools import partial

import numpy as np
import tables
from measure import Case, InR
from sklearn import (
    cross_decomposition,
    decomposition,
    discriminant_analysis,
    ensemble,
    linear_model,
    neighbors,
    svm,
    tree,
)
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pycaretfolds as pcf

SCHEMES = {
    "10 x 10 cv": ("repeatedcv", 10, 10),
    "10 x 3 cv": ("repeatedcv", 10, 3),
    "5 cv": ("cv", 5),
    "1,000 boot": ("boot", 1000),
    "LOOCV": ("LOOCV",),
}


def nearest_estimator(method, results, y):
    """Return scikit-learn's form of a method, and of the candidates in `results`."""

    def values(name):
        return sorted(set(results[name].tolist()))

    def scaled(estimator):
        return make_pipeline(StandardScaler(), estimator)

    match method:
        case "lm":
            return linear_model.LinearRegression(), {}
        case "glm":
            return linear_model.LogisticRegression(C=float("inf"), solver="newton-cholesky"), {}
        case "glmnet":
            grid = {"elasticnet__alpha": values("lambda"), "elasticnet__l1_ratio": values("alpha")}
            return scaled(linear_model.ElasticNet()), grid
        case "knn":
            return neighbors.KNeighborsRegressor(), {"n_neighbors": values("k")}
        case "pls":
            return cross_decomposition.PLSRegression(scale=False), {"n_components": values("ncomp")}
        case "pcr":
            steps = decomposition.PCA(), linear_model.LinearRegression()
            return make_pipeline(*steps), {"pca__n_components": values("ncomp")}
        case "lda":
            return discriminant_analysis.LinearDiscriminantAnalysis(), {}
        case "qda":
            return discriminant_analysis.QuadraticDiscriminantAnalysis(), {}
        case "rpart":
            limits = {"min_samples_split": 20, "min_samples_leaf": 7}
            return tree.DecisionTreeRegressor(**limits), {
                "ccp_alpha": [cp * y.var() for cp in values("cp")]
            }
        case "svmLinear":
            return scaled(svm.SVC(kernel="linear")), {}
        case "svmLinear2":
            return scaled(svm.SVC(kernel="linear")), {"svc__C": values("cost")}
        case "svmPoly":
            names = {"degree": "degree", "gamma": "scale", "C": "C"}
            grid = {f"svc__{theirs}": values(ours) for theirs, ours in names.items()}
            return scaled(svm.SVC(kernel="poly", coef0=1)), grid
        case "svmRadial":
            return scaled(svm.SVC(gamma=values("sigma")[0])), {"svc__C": values("C")}
        case "rf":
            return ensemble.RandomForestClassifier(500), {"max_features": values("mtry")}
    grid = {"n_estimators": values("n_trees"), "max_depth": values("interaction_depth")}
    return ensemble.GradientBoostingRegressor(subsample=0.5, min_samples_leaf=10), grid


def contenders(method, make, scheme, length, peers):
    table, control = make(), SCHEMES[scheme]
    x, y = tables.predictors(table), table["y"]
    metric = "RMSE" if y.dtype.kind == "f" else "Accuracy"
    na_action = "na.pass" if x.isna().any(axis=None) else "na.fail"
    fit = partial(
        pcf.train,
        "y ~ .",
        table,
        method,
        trControl=pcf.trainControl(*control),
        tuneLength=length,
        na_action=na_action,
        seed=1,
    )
    model = fit()
    quiet = ", verbose = FALSE" * (method == "gbm")
    caret = f"""fit <- train(y ~ ., x, method = "{method}", tuneLength = {length}{quiet},
        na.action = {na_action}, trControl = trainControl({", ".join(map(repr, control))}))
        sort(fit$results${metric})"""

    def grid_search():
        GridSearchCV(*nearest_estimator(method, model.results, y), cv=model.control.index).fit(x, y)

    def path_search():
        alphas, ratios = (sorted(set(model.results[name])) for name in ("lambda", "alpha"))
        search = linear_model.ElasticNetCV(l1_ratio=ratios, alphas=alphas, cv=model.control.index)
        search.fit(StandardScaler().fit_transform(x), y)

    available = {"GridSearchCV": grid_search, "ElasticNetCV": path_search}
    return {
        "ours": lambda: fit().results[metric].sort_values(),
        **{name: InR(caret, table) if name == "caret" else available[name] for name in peers},
    }


def estimator():
    table, grid = tables.boston(), {"alpha": [0.1, 1.0, 10.0]}
    x, y, cv = tables.predictors(table), table["y"], pcf.CaretRepeatedKFold(10, 3, random_state=1)
    search = GridSearchCV(linear_model.Ridge(), grid, cv=cv, scoring="neg_mean_absolute_error")
    return {
        "ours": lambda: pcf.train(x, y, linear_model.Ridge(), tuneGrid=grid, folds=cv).results[
            "MAE"
        ],
        "GridSearchCV": lambda: -search.fit(x, y).cv_results_["mean_test_score"],
    }


def with_gaps(make):
    """Blank a tenth of the predictors' values."""
    table = make()
    is_gap = np.random.default_rng(0).random(table.shape) < 0.1
    return table.mask(is_gap & (table.columns != "y"))


def cases():
    both, five = ("caret", "GridSearchCV"), {"caret": 5, "GridSearchCV": 5}
    three = dict.fromkeys(both, 3)
    data = {
        "Boston": (tables.boston, "small"),
        "Boston with gaps": (partial(with_gaps, tables.boston), "small"),
        "Pima": (tables.pima, "small"),
        "100,000 x 10": (partial(tables.regression, 10**5, 10), "large"),
        "100,000 x 10, classes": (partial(tables.classification, 10**5, 10), "large"),
        "5,000 x 10, classes": (partial(tables.classification, 5000, 10), "large"),
        "wide, 200 x 2,000": (partial(tables.regression, 200, 2000), "large"),
        "1,000,000 x 20": (partial(tables.regression, 10**6, 20), "huge"),
    }
    rows = [
        ("lm", "Boston", "10 x 10 cv", 1, both, {"caret": 20}),
        ("lm", "Boston", "LOOCV", 1, ["caret"], {"caret": 200}),
        ("lm", "Boston", "1,000 boot", 1, both, {}),
        ("glmnet", "Boston", "10 x 3 cv", 10, [*both, "ElasticNetCV"], five | {"ElasticNetCV": 2}),
        *((name, "Boston", "10 x 3 cv", 10, both, five) for name in ("knn", "pls", "rpart")),
        *((name, "Pima", "10 x 3 cv", 1, both, {"caret": 4}) for name in ("glm", "lda")),
        ("rpart", "Boston with gaps", "10 x 3 cv", 10, both, {}),
        ("gbm", "Boston with gaps", "5 cv", 3, ["caret"], {}),
        ("qda", "Pima", "10 x 3 cv", 1, both, {}),
        ("glmnet", "Pima", "10 x 3 cv", 10, ["caret"], {}),
        *((name, "Boston", "5 cv", 3, both, {}) for name in ("pcr", "gbm")),
        *((name, "Pima", "5 cv", 3, both, three) for name in ("svmLinear", "svmRadial")),
        ("rf", "Pima", "5 cv", 3, both, {}),
        *(
            (name, "100,000 x 10", "5 cv", 3, both, {})
            for name in ("lm", "glmnet", "pls", "pcr", "rpart")
        ),
        ("knn", "100,000 x 10", "5 cv", 3, ["GridSearchCV"], {}),
        ("gbm", "100,000 x 10", "5 cv", 3, ["caret"], {}),
        *((name, "100,000 x 10, classes", "5 cv", 1, both, {}) for name in ("glm", "lda", "qda")),
        *(
            (name, "5,000 x 10, classes", "5 cv", 2, both, three)
            for name in ("svmLinear", "svmRadial")
        ),
        ("rf", "5,000 x 10, classes", "5 cv", 2, ["caret"], {}),
        *((name, "wide, 200 x 2,000", "5 cv", 3, both, {}) for name in ("glmnet", "pls")),
        *((name, "1,000,000 x 20", "5 cv", 3, ["GridSearchCV"], {}) for name in ("lm", "glmnet")),
        ("lm", "1,000,000 x 20", "LOOCV", 1, [], {}),
    ]
    for method, name, scheme, length, peers, targets in rows:
        make, size = data[name]
        build = partial(contenders, method, make, scheme, length, peers)
        yield Case(f"train {method}, {name}, {scheme}", size, build, targets)
    yield Case("train Ridge(), Boston, 10 x 3 cv", "small", estimator)

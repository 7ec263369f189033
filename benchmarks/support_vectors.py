"""ksvm, svm, svmPoly and svmLinear2 beside their R originals and scikit-learn."""

from functools import partial

import tables
from measure import Case, InR
from models import contenders
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import pycaretfolds as pcf

ORIGINALS = {"ksvm": ("kernlab", "b", "@b"), "svm": ("e1071", "rho", "$rho")}


def called(name, make):
    """Each side fits a radial machine, and predicts its training rows."""
    table, (package, ours, theirs) = make(), ORIGINALS[name]
    x, y = tables.predictors(table), table["y"]

    def in_scikit_learn():
        machine, target = (SVR, (y - y.mean()) / y.std()) if y.dtype.kind == "f" else (SVC, y)
        make_pipeline(StandardScaler(), machine()).fit(x, target).predict(x)

    return {
        "ours": lambda: getattr(getattr(pcf, name)("y ~ .", table, seed=1), ours),
        package: InR(f"{package}::{name}(y ~ ., x){theirs}", table),
        "scikit-learn": in_scikit_learn,
    }


def cases():
    data = {
        "Boston": (tables.boston, "small"),
        "Pima": (tables.pima, "small"),
        "3,000 x 10, classes": (partial(tables.classification, 3000, 10), "large"),
        "10,000 x 20, classes": (partial(tables.classification, 10_000, 20), "large"),
    }
    for function, (package, _, _) in ORIGINALS.items():
        for name in ("Boston", "Pima", "10,000 x 20, classes"):
            make, size = data[name]
            yield Case(f"{function}, {name}", size, partial(called, function, make), {package: 3})
    targets = {"caret": 3, "GridSearchCV": 3}
    for method in ("svmPoly", "svmLinear2"):
        for name, length in (("Pima", 3), ("3,000 x 10, classes", 2)):
            make, size = data[name]
            build = partial(contenders, method, make, "5 cv", length, list(targets))
            yield Case(f"train {method}, {name}, 5 cv", size, build, targets)

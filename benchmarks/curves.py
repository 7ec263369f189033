"""ROC curves, beside pROC and scikit-learn."""

from functools import partial

import numpy as np
from measure import Case, InR
from sklearn import metrics
from tables import classification

import pycaretfolds as pcf

SIZES = {"small": 506, "large": 500_000}


def curve(table, score="x0"):
    return pcf.roc(table["y"], table[score], direction="<", quiet=True)


def in_r(score):
    return f'pROC::roc(x$y, x${score}, direction = "<", quiet = TRUE)'


# Each includes tracing its curves.
CALLS = {
    "roc and auc": (lambda x: curve(x).auc, f"{in_r('x0')}$auc"),
    "ci_auc": (lambda x: pcf.ci_auc(curve(x)), f"pROC::ci.auc({in_r('x0')})"),
    "coords, best": (
        lambda x: pcf.coords(curve(x), "best")["threshold"],
        f'pROC::coords({in_r("x0")}, "best")$threshold',
    ),
    "roc_test, paired": (
        lambda x: pcf.roc_test(curve(x), curve(x, "x1")).statistic,
        f"pROC::roc.test({in_r('x0')}, {in_r('x1')})$statistic",
    ),
}


def contenders(name, n):
    table, (ours, theirs) = classification(n, 2), CALLS[name]
    found = {"ours": lambda: np.asarray(ours(table)), "pROC": InR(f"as.numeric({theirs})", table)}
    if name == "roc and auc":
        found["scikit-learn"] = lambda: metrics.roc_auc_score(table["y"].cat.codes, table["x0"])
    return found


def cases():
    for size, n in SIZES.items():
        for name in CALLS:
            yield Case(f"{name}, {n:,}", size, partial(contenders, name, n), {"pROC": 3})

"""The splitters and random draws, through the API and as scikit-learn's `cv=`."""

from collections import deque
from functools import partial

import numpy as np
import pandas as pd
from measure import Case, InR
from sklearn import model_selection as sk
from tables import labels, numbers

import pycaretfolds as pcf

SIZES = {"small": 506, "large": 10**6, "huge": 10**7}


def exhaust(cv, y, groups=None):
    deque(cv.split(np.empty((len(y), 0)), y, groups), maxlen=0)


def quartiles(y):
    return pd.qcut(y, 4, labels=False) if y.dtype.kind == "f" else y


def folds(y):
    cv = sk.StratifiedKFold(10, shuffle=True, random_state=1)
    return {
        "ours": lambda: pcf.createFolds(y, seed=1)[0].to_r(),
        "caret": InR("createFolds(x)[[1]]", y),
        "scikit-learn": lambda: exhaust(cv, quartiles(y)),
    }


def partition(y):
    cv = sk.StratifiedShuffleSplit(1, train_size=0.8, random_state=1)
    return {
        "ours": lambda: pcf.createDataPartition(y, p=0.8, seed=1)[0].to_r(),
        "caret": InR("createDataPartition(x, p = 0.8)[[1]]", y),
        "scikit-learn": lambda: exhaust(cv, quartiles(y)),
    }


def bootstrap(y, times=10):
    return {
        "ours": lambda: pcf.createResample(y, times, seed=1)[0].to_r(),
        "caret": InR(f"createResample(x, {times})[[1]]", y),
    }


def repeated(y, times):
    return {
        "ours": lambda: list(pcf.createMultiFolds(y, 10, times, seed=1).values())[-1].to_r(),
        "caret": InR(f"createMultiFolds(x, 10, {times})[[{10 * times}]]", y),
    }


def grouped(groups):
    return {
        "ours": lambda: next(iter(list(pcf.groupKFold(groups, 10, seed=1).values()))).to_r(),
        "caret": InR("groupKFold(x, 10)[[1]]", groups),
        "scikit-learn": lambda: exhaust(sk.GroupKFold(10), groups, groups),
    }


def slices(y):
    window, skip = len(y) // 2, len(y) // 100
    return {
        "ours": lambda: pcf.createTimeSlices(y, window, skip=skip).test[-1].to_r(),
        "caret": InR(f"rev(createTimeSlices(x, {window}, skip = {skip})$test)[[1]]", y),
    }


def balanced(name, n):
    x, y = numbers(n).to_frame("v").assign(w=1.0), pd.Categorical(numbers(n) > 1)
    return {
        "ours": lambda: getattr(pcf, name)(x, y, seed=1)["v"],
        "caret": InR(f"{name}(x, y)$v", x, y),
    }


def draws(name, n):
    def ours():
        values = getattr(pcf, name)(n, seed=1)
        return values.to_r() if name == "sample" else values

    return {"ours": ours, "R": InR(f"{name}({n})")}


def as_cv(y):
    return {
        "ours": lambda: exhaust(pcf.CaretKFold(10, random_state=1), y),
        "scikit-learn": lambda: exhaust(sk.StratifiedKFold(10, shuffle=True), quartiles(y)),
    }


def cases():
    for size, n in SIZES.items():
        target = {"large": {"caret": 8}}.get(size, {})
        small_target = {"small": {"caret": 3}}.get(size, target)
        yield Case(f"createFolds, {n:,} numbers", size, lambda n=n: folds(numbers(n)), small_target)
        yield Case(f"createDataPartition, {n:,}", size, lambda n=n: partition(numbers(n)), target)
        yield Case(f"createResample, {n:,} x 10", size, lambda n=n: bootstrap(numbers(n)), target)
        yield Case(f"CaretKFold.split, {n:,}", size, lambda n=n: as_cv(numbers(n)))
        if size == "huge":
            continue
        yield Case(
            f"createFolds, {n:,} labels, Categorical",
            size,
            lambda n=n: folds(labels(n).astype("category")),
            target,
        )
        yield Case(f"createFolds, {n:,} labels, text", size, lambda n=n: folds(labels(n)), target)
        yield Case(f"createMultiFolds, {n:,} x 3", size, lambda n=n: repeated(numbers(n), 3))
        yield Case(
            f"groupKFold, {n:,} in {n // 10:,} groups",
            size,
            lambda n=n: grouped(labels(n, n // 10)),
        )
        yield Case(f"createTimeSlices, {n:,}", size, lambda n=n: slices(numbers(n)))
        for name in ("upSample", "downSample"):
            yield Case(f"{name}, {n:,}", size, partial(balanced, name, n))
    for name in ("runif", "rnorm", "sample"):
        yield Case(f"{name}, 1,000,000", "large", partial(draws, name, 10**6))
    yield Case("createFolds, 100,000 in 2,000 classes", "large", lambda: folds(labels(10**5, 2000)))
    yield Case("createResample, 506 x 1,000", "large", lambda: bootstrap(numbers(506), 1000))

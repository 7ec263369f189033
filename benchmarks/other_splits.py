"""Weighted draws, and the splitters of caTools, dplyr, rsample and boot."""

from functools import partial

import numpy as np
from measure import Case, InR
from tables import boston, classification, labels, numbers, pima, regression

import pycaretfolds as pcf

SIZES = {"small": 506, "large": 10**6}


def weighted(n, size, replace):
    weights = numbers(n).abs()
    return {
        "ours": lambda: pcf.sample(n, size, replace, weights, seed=1).to_r(),
        "R": InR(f"sample({n}, {size}, {str(replace).upper()}, x)", weights),
    }


def binomial(n, size):
    return {"ours": lambda: pcf.rbinom(n, size, 0.7, seed=1), "R": InR(f"rbinom({n}, {size}, .7)")}


def catools(n):
    y = labels(n).astype("category")
    return {
        "ours": lambda: pcf.sample_split(y, 0.7, seed=1),
        "R": InR("caTools::sample.split(x, .7)", y),
    }


def first_rows(folds):
    return folds[0].to_r()


# Ours and R's, on a table `x` with numbers `y` and classes `g`.
ON_A_TABLE = {
    "sample_n": (lambda x: pcf.sample_n(x, 100, seed=1)["y"], "dplyr::sample_n(x, 100)$y"),
    "sample_frac": (lambda x: pcf.sample_frac(x, 0.7, seed=1)["y"], "dplyr::sample_frac(x, .7)$y"),
    "slice_sample by class": (
        lambda x: pcf.slice_sample(x, prop=0.7, by="g", seed=1)["y"],
        "dplyr::slice_sample(x, prop = .7, by = g)$y",
    ),
    "initial_split by quartile": (
        lambda x: pcf.initial_split(x, strata="y", seed=1).training()["y"],
        "rsample::training(rsample::initial_split(x, strata = y))$y",
    ),
    "vfold_cv by class": (
        lambda x: first_rows(pcf.vfold_cv(x, strata="g", seed=1)),
        "rsample::vfold_cv(x, strata = g)$splits[[1]]$in_id",
    ),
    "bootstraps x 5": (
        lambda x: first_rows(pcf.bootstraps(x, 5, seed=1)),
        "rsample::bootstraps(x, 5)$splits[[1]]$in_id",
    ),
}


def on_a_table(name, n):
    table = regression(n, 4).assign(g=labels(n).astype("category"))
    ours, theirs = ON_A_TABLE[name]
    return {"ours": lambda: np.asarray(ours(table)), "R": InR(theirs, table)}


def cross_validated(make_table, formula, family, K):
    table = make_table()
    return {
        "ours": lambda: pcf.cv_glm(table, pcf.glm(formula, family, table), K=K, seed=1).delta,
        "R": InR(f"boot::cv.glm(x, glm({formula}, {family}, x), K = {K})$delta", table),
    }


def cases():
    def case(name, size, *call):
        return Case(name, size, partial(*call), {"R": 3})

    for size, n in SIZES.items():
        yield case(f"sample(prob=), {n:,} from 2", size, weighted, 2, n, True)
        yield case(f"sample(prob=), {n:,} from 1,000", size, weighted, 1000, n, True)
        few = min(n, 50_000)
        yield case(f"sample(prob=), half of {few:,}", size, weighted, few, few // 2, False)
        yield case(f"rbinom, {n:,} of 1 trial", size, binomial, n, 1)
        yield case(f"rbinom, {n:,} of 1,000 trials", size, binomial, n, 1000)
        yield case(f"sample_split, {n:,}", size, catools, n)
        for name in ON_A_TABLE:
            yield case(f"{name}, {n:,}", size, on_a_table, name, n)
    for name, size, *call in (
        ("leave-one-out, Boston", "small", boston, "y ~ poly(lstat, 3)", "gaussian", 506),
        ("logistic, Pima, 10 folds", "small", pima, "y ~ .", "binomial", 10),
        (
            "100,000 x 10, 10 folds",
            "large",
            partial(regression, 10**5, 10),
            "y ~ .",
            "gaussian",
            10,
        ),
        (
            "logistic, 50,000 x 10",
            "large",
            partial(classification, 50_000, 10),
            "y ~ .",
            "binomial",
            10,
        ),
    ):
        yield case(f"cv_glm, {name}", size, cross_validated, *call)

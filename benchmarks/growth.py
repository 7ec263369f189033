"""How each method's time and memory grow with ten times the rows, or ten times the columns."""

import functools
import timeit

import tables
from measure import measure

import pycaretfolds as pcf
from pycaretfolds.models.registry import model_class

COLUMNS = 5
# Rows are doubled until a call takes this long, or fixed costs would hide its growth.
LEAST_SECONDS = 0.02
OPTIONS = {"rf": {"ntree": 50}, "ranger": {"num_trees": 50}}


def regresses(method):
    """Say whether a method predicts any numbers by default. nnet keeps between 0 and 1."""
    return "regression" in model_class(method).tasks and method != "nnet"


def training(method, rows, columns):
    """Return a call that tries one candidate on three folds."""
    table = (tables.regression if regresses(method) else tables.classification)(rows, columns)
    options = {"trControl": pcf.trainControl("cv", 3), "tuneLength": 1, "seed": 1}
    return functools.partial(
        pcf.train, "y ~ .", table, method, **options, **OPTIONS.get(method, {})
    )


def timings(method):
    """Return a number of rows, and the method's timings: on those, on more, and on more columns."""
    rows = 2000
    while min(timeit.repeat(training(method, rows, COLUMNS), number=1, repeat=3)) < LEAST_SECONDS:
        rows *= 2
    shapes = (rows, COLUMNS), (10 * rows, COLUMNS), (rows, 10 * COLUMNS)
    return rows, [measure(training(method, *shape), False) for shape in shapes]

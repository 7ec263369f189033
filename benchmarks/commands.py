"""Whole processes: the commands beside Rscript, and first calls with their imports."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import tables
from growth import regresses
from linear import R_LOOP
from measure import Case

COMMANDS = {
    "folds": (
        ["--y", "y"],
        "cat(length(createFolds(x$y)[[1]]))",
        lambda out: len(out["folds"]["Fold01"]),
    ),
    "kfold-lm": (
        ["--formula", "y ~ ."],
        "cat(format(digits = 15, {"
        + R_LOOP.format(folds="createFolds(x$y)", formula="y ~ .")
        + "}))",
        lambda out: out["results"][0]["MAE"],
    ),
    "train": (
        ["--formula", "y ~ .", "--method", "pls", "--resampling", "cv"],
        """fit <- train(y ~ ., x, method = "pls", trControl = trainControl("cv"))
        cat(format(fit$results$RMSE[1], digits = 15))""",
        lambda out: out["results"][0]["RMSE"],
    ),
}


def output(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@functools.cache
def csv_file(n):
    path = Path(tables.SCRATCH.name, f"{n}.csv")
    (tables.boston() if n == 506 else tables.regression(n, 10).round(4)).to_csv(path, index=False)
    return path


def contenders(command, n):
    options, code, answer = COMMANDS[command]
    script = Path(tables.SCRATCH.name, "script.R")
    script.write_text(f"library(caret); x <- read.csv(commandArgs(TRUE)); set.seed(1)\n{code}")
    ours = (sys.executable, "-m", "pycaretfolds", command, csv_file(n), *options, "--seed", "1")
    return {
        "ours": lambda: answer(json.loads(output(*ours, "--json"))),
        "Rscript": lambda: float(output("Rscript", script, csv_file(n))),
    }


def cases():
    targets = {"folds": {"Rscript": 2}, "kfold-lm": {"Rscript": 1}}
    for size, n in (("small", 506), ("large", 10**5), ("huge", 10**6)):
        for command in COMMANDS:
            build = functools.partial(contenders, command, n)
            target = targets.get(command, {}) if size == "small" else {}
            yield Case(f"`{command}` on a CSV of {n:,} rows", size, build, target, in_process=False)


def first_calls(method):
    """Time a method in a new process: just after installing, then on a later run."""
    pima = tables.EXAMPLES / "PimaIndiansDiabetes.csv"
    file, y = (csv_file(506), "y") if regresses(method) else (pima, "diabetes")
    options = ["--formula", f"{y} ~ .", "--method", method, "--resampling", "cv", "--number", "5"]
    command = [sys.executable, "-m", "pycaretfolds", "train", file, *options]
    with tempfile.TemporaryDirectory() as cache:
        variables = os.environ | {"NUMBA_CACHE_DIR": cache}
        return timeit.repeat(lambda: output(*command, env=variables), number=1, repeat=2)

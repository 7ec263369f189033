"""Whole processes: the commands beside Rscript, and first calls with their imports."""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tables
from growth import regresses
from linear import R_LOOP
from measure import Case

from pycaretfolds.models.registry import METHODS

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


def first_calls():
    """Yield each job's seconds as a new process: just after installing, then on later runs."""
    boston, pima = csv_file(506), tables.EXAMPLES / "PimaIndiansDiabetes.csv"
    jobs = {"folds": ["folds", boston, "--y", "y"], "kfold-lm": ["kfold-lm", boston]}
    for method in METHODS:
        file, y = (boston, "y") if regresses(method) else (pima, "diabetes")
        options = ["--method", method, "--resampling", "cv", "--number", "5"]
        jobs[f"train {method}"] = ["train", file, "--formula", f"{y} ~ .", *options]
    for name, arguments in jobs.items():
        with tempfile.TemporaryDirectory() as cache:
            seconds = []
            for _ in range(2):
                started = time.perf_counter()
                output(
                    sys.executable,
                    "-m",
                    "pycaretfolds",
                    *arguments,
                    env=os.environ | {"NUMBA_CACHE_DIR": cache},
                )
                seconds.append(time.perf_counter() - started)
        yield name, *seconds

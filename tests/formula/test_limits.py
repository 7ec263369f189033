"""Requests past the limits are refused quickly, in a process too small to attempt them."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pycaretfolds.formula import limits
from pycaretfolds.formula.design import build_design

CAPPED = """
import json, resource, sys, time
import numpy as np, pandas as pd
from pycaretfolds import InputError
from pycaretfolds.formula.design import build_design

rows = np.arange(300_000)
data = pd.DataFrame({f"x{number}": rows + 0.5 for number in range(25)})
data = data.assign(id=rows.astype(str), code=pd.Categorical(rows), g=pd.Categorical(rows % 4000))
build_design("~ factor(g) + id", data[:3])
with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
outcomes = {}
for name, formula in json.load(sys.stdin).items():
    start = time.process_time()
    try:
        outcome = str(len(build_design(formula, data).names)) + " columns"
    except (InputError, MemoryError, RecursionError) as error:
        outcome = f"{type(error).__name__}: {error}"
    outcomes[name] = outcome, time.process_time() - start
json.dump(outcomes, sys.stdout)
"""
TWELVE = "(" + " + ".join(f"x{number}" for number in range(12)) + ")"
REQUESTS = {
    "power": ("x0 ~ .^20", "more than 5,000 terms"),
    "product": ("x0 ~ " + " * ".join(f"x{n}" for n in range(25)), "more than 5,000 terms"),
    "repeats": (f"~ ({TWELVE}^12)^12", "steps"),
    "many products": (f"~ {TWELVE}^12", "at most 4 GiB"),
    "text id": ("x0 ~ id", "id has 300,000 levels, and each needs a column. If it identifies"),
    "categorical id": ("x0 ~ code", "leave it out, as in `y ~ . - code`"),
    "numeric id": ("x0 ~ factor(x1)", "factor(x1) has 300,000 levels"),
    "cells": ("x0 ~ g", "8.9 GiB. g has 4,000 levels"),
    "interaction": ("x0 ~ g:factor(g)", "16,000,000. The widest term is g:factor(g)"),
    "many calls": ("~ " + " + ".join(f"I(x1 + {n})" for n in range(4000)), "at most 4 GiB"),
    "many bases": ("~ " + " + ".join(f"poly(x{n}, 900, raw = T)" for n in range(3)), "4 GiB"),
    "degree": ("~ poly(x1, 1e9)", "at most 5,000 columns"),
    "mixed degree": ("~ poly(x1, x2, x3, x4, degree = 99)", "at most 5,000 columns"),
    "knots": ("~ ns(x1, 1e12)", "at most 5,000 columns"),
    "bins": ("~ cut(x1, 1e12)", "at most 5,001 intervals"),
    "sequence": ("~ I(x1 %in% 1:1e12)", "within 5,001 steps"),
    "arguments": ("~ pmin(" + "-x1, " * 4000 + "1)", "at most 4 GiB"),
    "brackets": ("~ " + "(" * 9000 + "x1" + ")" * 9000, "nest at most 50 deep"),
    "calls": ("~ " + "abs(" * 9000 + "x1" + ")" * 9000, "nest at most 50 deep"),
    "signs": ("~ " + "-" * 9000 + "x1", "nest at most 50 deep"),
    "exponents": ("~ I(x1" + "^1" * 9000 + ")", "nest at most 50 deep"),
    "length": ("~ x1" + " + x1" * 50_000, "at most 200,000 characters"),
}


@pytest.fixture(scope="module")
def outcomes():
    formulas = json.dumps({name: formula for name, (formula, _) in REQUESTS.items()})
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=formulas,
        capture_output=True,
        text=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", REQUESTS)
def test_refused_before_the_work(outcomes, name):
    message, seconds = outcomes[name]

    assert message.startswith("InputError")
    assert REQUESTS[name][1] in message
    assert len(message) < 600
    assert seconds < 5


def test_requests_at_the_limits_are_met():
    names = [f"x{number}" for number in range(limits.MOST_COLUMNS)]
    data = pd.DataFrame(np.ones((2, len(names))), columns=names)
    nested = "abs(" * limits.MOST_DEPTH + "x0" + ")" * limits.MOST_DEPTH

    assert build_design("~ " + " + ".join(names), data).names == tuple(names)
    assert build_design(f"~ I({' + '.join(names)})", data).matrix().tolist() == [[5000], [5000]]
    assert build_design(f"~ {nested}", data).names == (nested,)
    assert build_design("~ (x0 + x1)^1e9", data).names == ("x0", "x1", "x0:x1")


def test_an_id_column_can_be_removed_as_advised():
    rows = np.arange(2.0 * limits.MOST_LEVELS)
    data = pd.DataFrame({"y": rows, "x": rows, "id": rows.astype(str)})
    assert build_design("y ~ . - id", data).names == ("x",)

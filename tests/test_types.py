"""What a type checker sees in a user's script."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import pycaretfolds

SCRIPT = """
from typing import Any, assert_type

import numpy as np
import pandas as pd

import pycaretfolds as p

table = pd.DataFrame()
line, logistic = p.lm("y ~ x", table), p.glm("y ~ x", p.binomial, table)
folded, tuned = p.kfoldLM(table), p.train("y ~ x", table, method="lm")

assert_type(p.predict(line, table), "pd.Series[float]")
assert_type(p.predict(line, table, interval="prediction"), pd.DataFrame)
assert_type(p.predict(logistic, table, type="response"), "pd.Series[float]")
assert_type(p.predict(logistic, table, se_fit=True).fit, "pd.Series[float]")
assert_type(p.predict(folded, table), "pd.Series[float]")
assert_type(p.predict(tuned, table), "pd.Series[Any]")
assert_type(p.predict(tuned, table, type="prob"), pd.DataFrame)
assert_type(p.predict(p.preProcess(table), table), pd.DataFrame)
assert_type(tuned.predict(table), "pd.Series[Any]")
assert_type(tuned.predict(table, type="prob"), pd.DataFrame)
assert_type(folded.predict(table), "pd.Series[float]")

assert_type(folded.finalModel, p.LinearModel)
assert_type(folded.models[0].params, "pd.Series[float]")
assert_type(tuned.finalModel, p.LinearModel)
assert_type(p.train("y ~ x", table, "glm").finalModel, p.GeneralizedLinearModel)
assert_type(p.summary(tuned).r_squared, float)
assert_type(p.summary(logistic), p.GeneralizedSummary)
assert_type(p.step(logistic), p.GeneralizedLinearModel)
assert_type(p.AIC(line), float)
assert_type(p.coef(line), "pd.Series[float]")
assert_type(p.resamples({"a": tuned, "b": p.train("y ~ x", table)}), p.Resamples)
assert_type(p.varImp(tuned), p.VarImp)

tree, boosted = p.rpart("y ~ x", table), p.gbm("y ~ x", data=table)
assert_type(p.predict(tree, table), "pd.Series[float] | pd.DataFrame")
assert_type(p.predict(tree, table, type="class"), "pd.Series[Any]")
assert_type(p.predict(p.prune(tree, 0.1), table, type="prob"), pd.DataFrame)
assert_type(p.summary(tree).cptable, pd.DataFrame)
assert_type(p.summary(boosted), pd.DataFrame)
assert_type(p.varImp(boosted), pd.DataFrame)

assert_type(p.sample(10, 3), p.Rows)
assert_type(p.sample(table["y"], 3), "pd.Series[Any]")
assert_type(p.createFolds(table["y"]), p.Folds)
assert_type(p.createDataPartition(table["y"], list=False), p.Rows)
"""


@pytest.mark.skipif(find_spec("mypy") is None, reason="mypy comes with the dev extra")
def test_a_users_script_meets_real_types(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", tmp_path / "script.py"],
        cwd=Path(pycaretfolds.__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout

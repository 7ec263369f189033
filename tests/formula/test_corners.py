"""Rare expressions whose result is not R's, as the manual says."""

import pandas as pd
import pytest

from pycaretfolds import model_matrix

DATA = pd.DataFrame({"x": [-1.0, 1, 2], "d": pd.to_timedelta([1, 4, 9], unit="s")})


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.xfail(raises=AssertionError, reason="NaN is missing, and types follow the expression")
@pytest.mark.parametrize("formula", ["~ factor(log(x))", "~ ifelse(x < 5, x > 0, 2)", "~ sqrt(d)"])
def test_corners_that_differ_from_r(r, formula):
    code = """function(f, d) {
        d$d <- as.difftime(d$d, units = "secs")
        tryCatch(colnames(model.matrix(as.formula(f), d)), error = function(e) "error")
    }"""
    theirs = r(code, formula, DATA.assign(d=[1, 4, 9]))
    assert list(model_matrix(formula, DATA).columns) == theirs.tolist()

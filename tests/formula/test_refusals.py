"""Formulas that cannot be used get an error that names the cause and points at it."""

import re

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError
from pycaretfolds.formula.design import build_design
from support.checks import assert_close
from support.datasets import dataset

MALFORMED = [
    ("", "must have a ~"),
    ("y + x", "must have a ~"),
    ("y ~", "needs a name or a value here, but it ends"),
    ("y ~ x ~ z", "A formula has one ~"),
    ("y ~ (x + z", "needs an operator or )"),
    ("y ~ my var", "in backticks"),
    ("y ~ `x", "never closed"),
    ("y ~ data$x", "Name columns on their own"),
    ("y ~ x; z", "cannot have ';'"),
    ("y ~ I(x<-1)", "add a space"),
    ("y ~ I(l && l)", "Use &"),
    ("y ~ I(0 < x < 1)", "cannot chain comparisons"),
    ("y ~ I(x %*% z)", "only %%, %/% and %in%"),
    (r"y ~ I(s == '\q')", "unknown escape"),
    ("y ~ x + 2", "only 0 or 1"),
    ("y ~ 'x'", "Quote a name with backticks"),
    ("y ~ x^0.5", "I(x^0.5)"),
    ("y ~ log(.)", "only as a term"),
    ("y ~ I(2)", "not a constant"),
    ("y ~ sepal_length", "Did you mean 'Sepal.Length'?"),
    ("y ~ I(l == True)", "use TRUE"),
    ("y ~ C(k)", "use factor()"),
    ("y ~ np.log(z)", "Did you mean 'log'?"),
    ("y ~ system('ls')", "system(), which is not supported"),
    ("y ~ `__import__`('os')", "not supported"),
    ("y ~ other::log(z)", "not supported"),
    ("y ~ log()", "needs its argument `x`"),
    ("y ~ log(z, 2, 3)", "too many arguments"),
    ("y ~ log(x = z, x = z)", "twice"),
    ("y ~ scale(x, centre = FALSE)", "Did you mean 'center'?"),
    ("y ~ I(x - mean(x, 0.1))", "too many arguments"),
    ("y ~ log(s)", "needs numbers here, not text"),
    ("y ~ log(day)", "as.numeric()"),
    ("y ~ factor(day + 1e9)", "years 1 to 9999"),
    ("y ~ log(poly(x, 2))", "a term of its own"),
    ("y ~ cbind(x, c(1, 2))", "would silently recycle"),
    ("y ~ I(x:z)", "For a product, use *"),
    ("y ~ I(s < 'b')", "an ordered factor"),
    ("y ~ poly(gap, 2)", "cannot take missing values"),
    ("y ~ poly(k, 3)", "Lower the degree"),
    ("y ~ poly(x, 0)", "whole `degree` of at least 1"),
    ("y ~ ns(x, knots = 99)", "needs its knots between"),
    ("y ~ ns(pmax(z, 15), 2)", "knot on its lower boundary"),
    ("y ~ cut(x, c(0, 0, 1))", "distinct `breaks`"),
    ("y ~ cut(x, 3, labels = c('a', 'b'))", "2 `labels` for 3 levels"),
    ("y ~ relevel(a, 'top')", "The levels are 'lo', 'mid', 'hi'"),
    ("y ~ relevel(s, 'apple')", "needs an unordered factor"),
    ("y ~ factor(k * 0)", "at least two levels"),
    ("y ~ log(k - 4)", "`log(k - 4)` must have no infinite values"),
    ("log(k - 4) ~ x", "`log(k - 4)` must have no infinite values"),
    ("y ~ x + offset(1 / (k - 4))", "must have no infinite values"),
    ("y ~ scale(1 / (k - 4))", "cannot take infinite values"),
    ("y ~ I(z * 1e200):I(w * 1e200)", "must have no infinite values"),
]
#: R runs all of these without an error.
JUNK_IN_R = [
    ("y ~ 1 * x", "silently drop the other side"),
    ("y ~ z + x:1", "silently drop the other side"),
    ("y ~ I(k == c(4, 6))", "use %in%"),
    ("y ~ ifelse(l, a, 0)", "turn the factor in `yes` into its codes"),
    ("y ~ x + stats::offset(z)", "ordinary predictor"),
    ("y ~ I(gap - mean(gap))", "na.rm = TRUE"),
    ("y ~ scale(k * 0 + 0.1)", "do not vary"),
    ("y ~ I(a + 1)", "not a factor"),
    ("y ~ I(o > 'z')", "the levels are 'e'"),
    ("y ~ I(when - when)", "as.numeric()"),
    ("y ~ bs(pmin(z, 3), 4)", "needs its knots between"),
]


@pytest.mark.parametrize(("formula", "message"), MALFORMED + JUNK_IN_R)
def test_the_cause_is_named(mixed, formula, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build_design(formula, mixed)


def test_r_runs_the_junk(r, mixed):
    runs = """function(texts, data) vapply(texts, function(text)
        is.matrix(model.matrix(as.formula(text, env = asNamespace("splines")), data)), NA)"""
    assert r(runs, [formula for formula, _ in JUNK_IN_R], mixed).all()


def test_the_error_points_at_the_expression(mixed):
    with pytest.raises(InputError) as caught:
        build_design("y ~ x + log(s) + z", mixed)
    assert str(caught.value).splitlines()[1:] == ["  y ~ x + log(s) + z", "              ^"]


def test_a_long_formula_is_shown_in_part(mixed):
    with pytest.raises(InputError, match=r"\.\.\..* lag\(z\) .*\.\.\.\n +\^{6}$") as caught:
        build_design("y ~ " + "x + " * 500 + "lag(z)" + " + x" * 500, mixed)
    assert len(str(caught.value)) < 400


def test_the_callers_variables_are_out_of_reach(mixed):
    with pytest.raises(InputError, match="needs a column 'mixed'"):
        build_design("y ~ mixed", mixed)


def test_a_formula_must_be_text(mixed):
    with pytest.raises(InputError, match="`formula` must be text"):
        build_design(["y", "x"], mixed)


def test_a_column_that_r_would_lose_from_the_dot(r):
    data = pd.DataFrame({"y": [1.0, 2.0], "log": [3.0, 5.0], "x": [1.0, 0.0]})
    assert list(r("function(data) model.matrix(log(y) ~ ., data)", data)) == ["(Intercept)", "x"]
    with pytest.raises(InputError, match="silently leave column 'log' out"):
        build_design("log(y) ~ .", data)


def test_poly_stops_where_rs_columns_go_wrong(r):
    data = dataset("BostonHousing")[["crim"]]
    disagreement = r("function(x) max(abs(predict(poly(x, 12), x) - poly(x, 12)))", data["crim"])

    assert disagreement > 0.1
    assert len(build_design("~ poly(crim, 11)", data).names) == 11
    with pytest.raises(InputError, match="Lower the degree"):
        build_design("~ poly(crim, 12)", data)


def test_polynomial_contrasts_stop_where_rs_break_down(r):
    data = pd.DataFrame({"k": np.tile(np.arange(23), 2)})
    assert_close(
        build_design("~ ordered(k)", data[data["k"] < 22]).matrix()[:22], r("contr.poly", 22)
    )
    # True polynomials on evenly spaced points are symmetric in size; R's no longer are.
    broken = np.abs(r("contr.poly", 23).to_numpy())
    assert np.abs(broken - broken[::-1]).max() > 0.01
    with pytest.raises(InputError, match="at most 22 levels"):
        build_design("~ ordered(k)", data)

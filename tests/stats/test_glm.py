"""One glm fit against R's `glm` and `summary.glm`."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.genmod import families
from statsmodels.genmod.families import links
from statsmodels.genmod.generalized_linear_model import GLMResultsWrapper

from pycaretfolds import CaretWarning, InputError, coef, glm, train, trainControl, varImp
from pycaretfolds.core.tolerances import EXACT, SEPARATED
from support.checks import assert_close
from support.datasets import dataset

GLM = """function(x, y, family, link, weights, control) {
    said <- character()
    family <- if (is.null(link)) get(family)() else get(family)(link = link)
    fit <- withCallingHandlers(
        glm(y ~ ., family, cbind(x, y = y), weights = weights, control = as.list(control)),
        warning = function(w) said <<- c(said, conditionMessage(w)))
    table <- coef(summary(fit))
    list(table = data.frame(unname(table), row.names = rownames(table)),
         means = unname(fitted(fit)), said = as.list(said),
         scalars = c(fit$deviance, fit$df.residual, fit$iter, fit$converged))
}"""


def columns(name, outcome):
    table = dataset(name)
    return table.drop(columns=outcome).select_dtypes("number"), table[outcome]


def fitted(x, y, weights=None, **options):
    """Fit through train, whose glm is the same as the direct call's."""
    control = trainControl("none")
    return train(x, y, "glm", weights=weights, trControl=control, **options)


def assert_as_r(r, x, y, name, family=None, link=None, weights=None, gap=EXACT, **control):
    """Compare everything R reports, and return our warnings and R's."""
    theirs = r(GLM, x, y, name, link, weights, control or None)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CaretWarning)
        direct = glm("y ~ .", family or name, x.assign(y=y), weights, control=control)
    with warnings.catch_warnings(action="ignore"):
        fit = pickle.loads(
            pickle.dumps(fitted(x, y, weights, family=family or name, control=control))
        )
    result = fit.finalModel

    assert_close(coef(direct), coef(result))
    assert isinstance(result, GLMResultsWrapper)
    assert result.params.index.tolist() == theirs["table"].index.tolist()
    table = np.column_stack([result.params, result.bse, result.tvalues, result.pvalues])
    assert_close(table, theirs["table"], gap)
    scalars = [result.deviance, result.df_resid, result.fit_history["iteration"], result.converged]
    assert_close(scalars, theirs["scalars"])
    assert_close(
        fit.predict(x, "prob").iloc[:, 1] if fit.levels else fit.predict(x), theirs["means"]
    )
    importance = varImp(fit, scale=False).importance["Overall"]
    assert_close(importance, theirs["table"].iloc[1:, 2].abs())
    return [str(warning.message) for warning in caught], [
        str(np.ravel(s)[0]) for s in theirs["said"]
    ]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("data", "outcome", "name", "family", "link"),
    [
        ("mtcars", "mpg", "gaussian", None, None),
        ("longley", "Employed", "gaussian", families.Gaussian, None),
        ("mtcars", "mpg", "gaussian", families.Gaussian(links.Log()), "log"),
        ("mtcars", "mpg", "Gamma", None, None),
        ("swiss", "Fertility", "Gamma", families.Gamma(links.Log()), "log"),
        ("swiss", "Fertility", "inverse.gaussian", "inverse_gaussian", None),
        ("mtcars", "carb", "poisson", None, None),
        ("mtcars", "carb", "quasipoisson", None, None),
        ("mtcars", "hp", "poisson", families.Poisson(links.Sqrt()), "sqrt"),
        ("PimaIndiansDiabetes", "diabetes", "binomial", None, None),
        ("tips", "sex", "quasibinomial", None, None),
        ("tips", "sex", "binomial", families.Binomial(links.Probit()), "probit"),
        ("tips", "sex", "binomial", families.Binomial(links.CLogLog()), "cloglog"),
        ("tips", "sex", "binomial", families.Binomial(links.Cauchy()), "cauchit"),
    ],
)
def test_families_match_r(r, data, outcome, name, family, link, weighted):
    x, y = columns(data, outcome)
    weights = (np.arange(len(y)) % 5).astype(float) if weighted else None
    assert assert_as_r(r, x, y, name, family, link, weights) == ([], [])


def test_aliased_columns_are_dropped_left_to_right(r):
    x, y = columns("mtcars", "carb")
    x = pd.DataFrame({"one": 1.0, "double": 2 * x.wt, "wt": x.wt, "hp": x.hp, "sum": x.wt + x.hp})
    (warning,), _ = assert_as_r(r, x, y, "poisson")
    assert warning.startswith("Dropped 'one', 'wt', 'sum'")


def test_separation_stops_where_r_stops_with_its_warnings(r):
    x, y = columns("iris", "Species")
    x, y = x[:100], y[:100].cat.remove_unused_categories()
    ours, theirs = assert_as_r(r, x, y, "binomial", gap=SEPARATED)
    assert ours == theirs
    assert len(ours) == 2


@pytest.mark.parametrize("control", [{"maxit": 2}, {"epsilon": 1e-2}, {"epsilon": 1e-12}])
def test_control_moves_the_stopping_point(r, control):
    ours, theirs = assert_as_r(r, *columns("tips", "sex"), "binomial", **control)
    assert ours == theirs


def test_a_step_that_leaves_the_range_is_halved(r):
    x, y = pd.DataFrame({"x": np.arange(8.0)}), pd.Series([0.0, 1, 2, 3, 3, 3, 10, 5])
    family = families.Poisson(links.Identity())
    ours, theirs = assert_as_r(r, x, y, "poisson", family, "identity")
    assert "step size truncated" in ours[0]
    assert len(ours) == len(theirs)


def test_final_model_summarises_and_predicts():
    x, y = columns("PimaIndiansDiabetes", "diabetes")
    fit = fitted(x, y)
    result = pickle.loads(pickle.dumps(fit.finalModel))
    assert "(Intercept)" in str(result.summary())
    assert_close(result.predict(), fit.predict(x, "prob")["pos"])
    assert round(result.aic, 1) == 741.4  # R prints: AIC: 741.4
    assert round(result.null_deviance, 1) == 993.5


@given(st.integers(0, 2**31))
def test_whole_weights_equal_repeated_rows(seed):
    random = np.random.RandomState(seed)
    x, y, counts = random.randn(30, 2), random.poisson(3, 30) * 1.0, random.randint(0, 4, 30)
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y})
    weighted = glm("y ~ .", "poisson", table, weights=counts)
    repeated = glm("y ~ .", "poisson", table, subset=np.repeat(np.arange(30), counts))
    assert_close(weighted.predict(table), repeated.predict(table))


@pytest.mark.parametrize(
    ("data", "outcome", "options", "message"),
    [
        ("iris", "Species", {}, "two classes, but it has 3"),
        ("tips", "sex", {"family": "gaussian"}, '"binomial" for two classes'),
        ("mtcars", "mpg", {"family": "binomial"}, "from 0 to 1, but position 0 holds 21"),
        ("mtcars", "am", {"family": "Gamma"}, "above 0, but position 3 holds 0"),
        ("mtcars", "mpg", {"family": "gamma"}, "Did you mean 'Gamma'"),
        ("mtcars", "mpg", {"family": 3}, "or statsmodels' family"),
        ("mtcars", "mpg", {"family": families.Tweedie()}, "or statsmodels' family"),
        ("tips", "sex", {"family": families.Binomial(links.LogLog())}, "it has LogLog"),
        ("mtcars", "am", {"family": families.Gaussian(links.Log())}, "no valid coefficients"),
        ("mtcars", "mpg", {"maxit": 0}, "`maxit` must be"),
        ("mtcars", "mpg", {"epsilon": 0}, "`epsilon` must be above 0"),
        ("mtcars", "mpg", {"control": 50}, "`control` must be a dict"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*holds two numbers")
def test_bad_input_is_refused(data, outcome, options, message):
    with pytest.raises(InputError, match=message):
        fitted(*columns(data, outcome), **options)


def test_fractional_successes_warn_as_in_r():
    with pytest.warns(CaretWarning, match="non-integer #successes"):
        fitted(*columns("tips", "sex"), weights=np.full(244, 1.5))


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_a_glm_that_diverges_is_refused_as_rs_depends_on_rounding(r):
    code = """function(d) sapply(list(d, d[rev(seq_len(nrow(d))), ]),
                                 function(rows) glm(Class ~ ., binomial, rows)$deviance)"""
    credit = dataset("GermanCredit")
    tables = [credit.iloc[np.random.RandomState(s).permutation(1000)[:120]] for s in (5, 20, 21)]
    forwards, backwards = np.array([r(code, table) for table in tables]).T
    assert np.abs(forwards - backwards).max() > 1
    for table in tables:
        with pytest.raises(InputError, match="The glm diverged"):
            glm("Class ~ .", "binomial", table)

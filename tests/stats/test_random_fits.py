"""Random lm and glm fits against R, in every generic. The first few dozen are recorded."""

import contextlib
import io
import pickle

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as p
from support import live
from support.checks import assert_close
from support.linear_cases import FAMILIES, random_case

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

RECORDED = len(FAMILIES)
IN_ALL = 320
#: The searches in which R compares the wrong models, or infinite AICs. test_stepwise.py shows how.
JUNK_SEARCHES = {
    **dict.fromkeys([110, 302, 315], "forward both"),
    **dict.fromkeys([136, 305], "backward forward both"),
    289: "both",
}

GENERICS = """function(call, variables) {
    library(splines)
    scope <- list2env(variables, parent = globalenv())
    text <- function(value) paste(capture.output(print(value)), collapse = "\\n")
    attempt <- function(value) tryCatch(value, error = function(condition) NULL)
    fit <- scope$fit <- eval(str2lang(call), scope)
    new <- variables$new
    is_glm <- inherits(fit, "glm")
    found <- summary(fit)
    smaller <- eval(quote(update(fit, . ~ 1 + a, subset = NULL)), scope)
    last <- tail(attr(terms(fit), "term.labels"), 1)
    nested <- eval(bquote(update(fit, .(paste(". ~ . -", last)))), scope)
    on_new <- predict(fit, new, se.fit = TRUE)
    by_term <- predict(fit, new, type = "terms", se.fit = TRUE)
    types <- c("deviance", "pearson", "working", "response", "partial")
    stepped <- function(call) attempt({
        trace <- capture.output(chosen <- eval(call, scope))
        list(trace = paste(trace, collapse = "\\n"), coef = coef(chosen), text = text(chosen),
             path = as.matrix(chosen$anova[-1]), steps = as.character(chosen$anova$Step))
    })
    list(
        text = text(fit), summary_text = text(found), coef = coef(fit), table = coef(found),
        numbers = unlist(if (is_glm) found[c("dispersion", "null.deviance", "df.null", "iter")]
                         else found[c("sigma", "r.squared", "adj.r.squared", "fstatistic")]),
        fitted = fitted(fit), residuals = sapply(types, residuals, object = fit, simplify = FALSE),
        vcov = vcov(fit), confint = attempt(rbind(confint(fit, level = 0.9))),
        scalars = c(logLik(fit), attr(logLik(fit), "df"), AIC(fit), BIC(fit), deviance(fit),
                    nobs(fit)),
        anova = as.matrix(anova(fit)), anova_text = text(anova(fit)),
        nested = attempt(sapply(c("F", "Chisq"), simplify = FALSE, function(test) {
            table <- anova(nested, fit, test = test)
            list(table = as.matrix(table), text = text(table))
        })),
        smaller = coef(smaller), on_new = on_new[1:2], by_term = by_term[1:2],
        means = predict(fit, new, type = "response", se.fit = TRUE)[1:2], own = predict(fit),
        intervals = if (!is_glm) sapply(c("confidence", "prediction"), simplify = FALSE,
            function(kind) predict(fit, new, interval = kind, level = 0.8)),
        hatvalues = hatvalues(fit), cooks_distance = cooks.distance(fit),
        rstandard = rstandard(fit), rstudent = rstudent(fit), vif = attempt(car::vif(fit)),
        backward = stepped(quote(step(fit))),
        forward = stepped(quote(step(fit, ~ . + count + flag * size, direction = "forward"))),
        both = stepped(quote(MASS::stepAIC(fit, list(upper = ~ .^2 + count), k = 3)))
    )
}"""


def assert_same(ours, theirs):
    """Compare the labels too, which R holds as text."""
    for axis in range(ours.ndim) if isinstance(theirs, pd.Series | pd.DataFrame) else ():
        assert list(map(str, ours.axes[axis])) == list(map(str, theirs.axes[axis]))
    assert_close(ours, theirs)


def assert_same_residuals(ours, theirs):
    """A deviance residual is a root, so where a row is fitted exactly its square is compared."""
    is_exact = np.abs(np.asarray(theirs)) < 1e-7
    assert_same(ours.mask(is_exact, ours**2), theirs.mask(is_exact, theirs**2))


def assert_same_or_both_refuse(compute, theirs, check=assert_same):
    if theirs is None:
        with pytest.raises(p.InputError):
            compute()
    else:
        check(compute(), theirs)


def check_fit(model, theirs):
    found = p.summary(model)
    assert str(model) == theirs["text"][0]
    assert str(found) == theirs["summary_text"][0]
    assert_same(p.coef(model), theirs["coef"])
    assert_same(p.coef(found), theirs["table"])
    if isinstance(model, p.LinearModel):
        f = [] if found.fstatistic is None else found.fstatistic
        assert_close([found.sigma, found.r_squared, found.adj_r_squared, *f], theirs["numbers"])
    else:
        numbers = [found.dispersion, found.null_deviance, found.df_null, found.iter]
        assert_close(numbers, theirs["numbers"])
    assert_same(p.fitted(model), theirs["fitted"])
    for kind, values in theirs["residuals"].items():
        assert_same_residuals(p.residuals(model, kind), values)
    assert_same(p.vcov(model), theirs["vcov"])
    likelihood = p.logLik(model)
    scalars = [likelihood, likelihood.df, p.AIC(model), p.BIC(model), p.deviance(model)]
    assert_close([*scalars, p.nobs(model)], theirs["scalars"])
    assert_same_or_both_refuse(lambda: p.confint(model, level=0.9), theirs["confint"], assert_close)
    for name in ("hatvalues", "cooks_distance", "rstandard", "rstudent"):
        assert_same_residuals(getattr(p, name)(model), theirs[name])
    assert_same_or_both_refuse(lambda: p.vif(model), theirs["vif"])


def check_predictions(model, new, theirs):
    for name, kind in (
        ("on_new", {}),
        ("means", {"type": "response"}),
        ("by_term", {"type": "terms"}),
    ):
        found = p.predict(model, new, se_fit=True, **kind)
        assert_same(found.fit, theirs[name]["fit"])
        assert_same(found.se_fit, theirs[name]["se.fit"])
    assert_same(p.predict(model), theirs["own"])
    for kind, table in (theirs["intervals"] or {}).items():
        assert_same(p.predict(model, new, interval=kind, level=0.8), table)


def check_statsmodels(model, new, theirs):
    assert_same(model.params, theirs["table"].iloc[:, 0])
    assert_close(np.c_[model.bse, model.tvalues, model.pvalues], theirs["table"].iloc[:, 1:])
    assert_same(model.predict(new), theirs["means"]["fit"])
    with np.errstate(divide="ignore"):  # statsmodels tries the inverse link on 0
        bands = model.get_prediction(new).summary_frame()
    assert_close(bands["mean"], theirs["means"]["fit"])
    assert_close(bands["mean_se"], theirs["means"]["se.fit"])
    assert_close(model.fittedvalues, theirs["fitted"][model.fittedvalues.index.map(str)])
    assert_close(
        model.ssr if isinstance(model, p.LinearModel) else model.deviance, theirs["scalars"][4]
    )


def check_anova(model, theirs):
    table = p.anova(model)
    assert_same(table, theirs["anova"])
    assert str(table) == theirs["anova_text"][0]
    nested = p.update(model, f". ~ . - {model.origin.terms[-1].label}")

    def check_nested(tables, theirs):
        for test, table in tables.items():
            assert_close(table, theirs[test]["table"])
            if table["Df"].iloc[1]:  # otherwise the gap that is printed is rounding
                assert str(table) == theirs[test]["text"][0]

    assert_same_or_both_refuse(
        lambda: {test: p.anova(nested, model, test=test) for test in ("F", "Chisq")},
        theirs["nested"],
        check_nested,
    )
    assert_same(p.coef(p.update(model, ". ~ 1 + a", subset=None)), theirs["smaller"])


def check_steps(model, theirs, junk):
    searches = {
        "backward": lambda: p.step(model),
        "forward": lambda: p.step(model, "~ . + count + flag * size", direction="forward"),
        "both": lambda: p.stepAIC(model, {"upper": "~ .^2 + count"}, k=3),
    }
    for name, search in searches.items():
        if name in junk:
            with pytest.raises(p.InputError, match="R's step would silently|AIC is Inf"):
                search()
            continue
        with contextlib.redirect_stdout(io.StringIO()) as trace:

            def check(chosen, theirs):
                assert trace.getvalue() == theirs["trace"][0] + "\n"
                assert chosen.anova["Step"].tolist() == theirs["steps"].tolist()
                assert_close(chosen.anova.iloc[:, 1:], theirs["path"])
                assert_same(p.coef(chosen), theirs["coef"])
                assert str(chosen) == theirs["text"][0]

            assert_same_or_both_refuse(search, theirs[name], check)


def check_case(ask, seed):
    case = random_case(seed)
    theirs = ask(GENERICS, case.r_call(), case.r_variables())
    before = p.get_stream().to_r()
    model = pickle.loads(pickle.dumps(case.fit()))

    check_fit(model, theirs)
    check_predictions(model, case.new, theirs)
    check_statsmodels(model, case.new, theirs)
    check_anova(model, theirs)
    check_steps(model, theirs, JUNK_SEARCHES.get(seed, ""))
    assert (p.get_stream().to_r() == before).all()


@pytest.mark.parametrize("seed", range(RECORDED))
def test_every_generic_equals_rs(r, seed):
    check_case(r, seed)


@pytest.mark.live
@pytest.mark.parametrize("seed", range(RECORDED, IN_ALL))
def test_hundreds_more_equal_live_r(seed):
    check_case(live.run_r, seed)

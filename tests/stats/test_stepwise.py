"""Stepwise searches on real tables, and those in which R compares the wrong models."""

import numpy as np
import pytest

import pycaretfolds as p
from support.checks import assert_close
from support.datasets import dataset

CARS, AIR, QUINE = dataset("mtcars"), dataset("airquality"), dataset("quine")


def test_a_search_from_the_empty_model_up_to_another_model(r, capsys):
    code = """function(data) capture.output(chosen <- step(lm(mpg ~ 1, data),
        formula(lm(mpg ~ ., data)), direction = "forward", k = log(32)))"""
    chosen = p.step(p.lm("mpg ~ 1", CARS), p.lm("mpg ~ .", CARS), direction="forward", k=np.log(32))
    assert capsys.readouterr().out.splitlines() == r(code, CARS).tolist()
    assert isinstance(chosen, p.LinearModel)


def test_interactions_between_bounds(r, capsys):
    code = """function(data) capture.output(chosen <- MASS::stepAIC(
        lm(log(Days + 2.5) ~ Eth * Sex + Age + Lrn, data),
        list(lower = ~ Lrn, upper = ~ Eth * Sex * Age * Lrn), steps = 5))"""
    scope = {"lower": "~ Lrn", "upper": "~ Eth * Sex * Age * Lrn"}
    with pytest.warns(p.CaretWarning, match="Dropped"):
        p.stepAIC(p.lm("log(Days + 2.5) ~ Eth * Sex + Age + Lrn", QUINE), scope, steps=5)
    assert capsys.readouterr().out.splitlines() == r(code, QUINE).tolist()


def test_the_starting_model_is_left_as_it_was():
    start = p.lm("mpg ~ wt + qsec", CARS)
    assert p.step(start, trace=0).anova["Step"].tolist() == [""]
    assert start.anova is None


def test_a_term_that_r_would_lose_from_its_comparison(r):
    formula = "mpg ~ wt:factor(cyl) + factor(cyl) + wt"
    code = """function(formula, data) {
        fit <- lm(as.formula(formula), data)
        c(deviance(fit), add1(fit, "hp")["<none>", "RSS"])
    }"""
    own, compared = r(code, formula, CARS)
    assert compared > 1.1 * own
    with pytest.raises(p.InputError, match="silently leave 'wt:factor.cyl.' out"):
        p.step(p.lm(formula, CARS), "~ . + hp", trace=0)
    assert p.step(p.lm("mpg ~ factor(cyl) * wt", CARS), "~ . + hp", trace=0).rank == 7


def test_an_offset_that_r_would_lose_from_its_comparison(r):
    code = "function(d) drop1(lm(mpg ~ 0 + wt + offset(qsec), d))['wt', 'RSS']"
    assert_close(r(code, CARS), [(CARS["mpg"] ** 2).sum()])
    with pytest.raises(p.InputError, match="silently ignore the offset"):
        p.step(p.lm("mpg ~ 0 + wt + offset(qsec)", CARS), trace=0)


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize(
    ("model", "scope", "message"),
    [
        (lambda: p.lm("Temp ~ Wind", AIR), "~ . + Ozone", "from 153 to 116"),
        (lambda: p.glm("carb ~ wt", p.quasipoisson, CARS), None, "AIC is NaN"),
        (lambda: p.glm("mpg ~ wt", data=CARS, weights="am"), None, "AIC is Inf"),
        (lambda: p.lm("mpg ~ wt", CARS), "~ hp", "upper scope lacks 'wt'"),
        (lambda: p.lm("mpg ~ wt", CARS), {"lower": "~ hp"}, "lower scope has 'hp'"),
        (lambda: p.lm("mpg ~ wt", CARS), 3, "`scope` must be a formula"),
    ],
)
def test_a_search_that_cannot_compare_is_refused(model, scope, message):
    with pytest.raises(p.InputError, match=message):
        p.step(model(), scope, trace=0)


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_dropping_an_aliased_term_costs_exactly_nothing(r):
    table = CARS.assign(
        mpg=CARS["mpg"] * 1e4 / 3, manual=1 - CARS["am"], both=CARS["wt"] + CARS["hp"]
    )
    theirs = r("function(data) step(lm(mpg ~ ., data), trace = 0)$anova$Deviance", table)
    assert_close(p.step(p.lm("mpg ~ .", table), trace=0).anova["Deviance"], theirs)

"""Calls of lm, glm and the generics: corners against R, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pycaretfolds as p
from support.checks import assert_close
from support.datasets import dataset

CARS = dataset("mtcars").set_axis(range(1, 33))
TIPS, AIR = dataset("tips"), dataset("airquality")
LINE = p.lm("tip ~ total_bill + day", TIPS)
LOGISTIC = p.glm("smoker ~ tip + day", p.binomial, TIPS)

TEXTS = """function(call, data) {
    fit <- eval(str2lang(call))
    lapply(list(fit, summary(fit), logLik(fit)),
           function(x) paste(capture.output(print(x)), collapse = "\\n"))
}"""
LONG = "a_rather_long_name_of_a_column"
CORNERS = {
    "no terms": ("mpg ~ 0", None, CARS),
    "intercept only": ("mpg ~ 1", None, CARS),
    "few rows": ("mpg ~ wt + hp", None, CARS[:7]),
    "no rows to spare": ("mpg ~ wt + hp + qsec", None, CARS[:4]),
    "more columns than rows": ("mpg ~ .", None, CARS[14:20]),
    "one row missing": ("mpg ~ wt", None, CARS.assign(wt=CARS["wt"].mask(CARS.index == 2))),
    "huge and tiny": ("I(mpg * 1e9) ~ I(wt * 1e12) + I(hp / 1e7)", None, CARS),
    "too wide": (f"mpg ~ {LONG} * log({LONG})", None, CARS.assign(**{LONG: CARS["wt"]})),
    "wide letters": ("mpg ~ 重さ + é", None, CARS.assign(**{"重さ": CARS["wt"], "é": CARS["hp"]})),
    "a matrix": ("mpg ~ cbind(wt, hp, log(disp)) + cbind(am + 1, vs + 1)", None, CARS),
    "nested breaks": (
        "mpg ~ wt + hp + qsec + drat + I(disp * wt + hp * qsec + drat * disp + gear * carb) + "
        "ifelse(am == 1 & vs == 0, log(disp, base = 2), pmax(carb, gear, cyl, am, vs)) + am:vs",
        None,
        CARS,
    ),
    "named columns": ("cbind(yes = carb, no = 8 - carb) ~ cbind(mass = wt, hp)", "binomial", CARS),
    "glm, no terms": ("am ~ 0", "binomial", CARS),
    "glm, offset only": ("carb ~ offset(log(wt))", "poisson", CARS),
    "glm, quasi": ("carb ~ wt", "quasipoisson", CARS),
    "glm, fractions": ("wt ~ hp", "poisson", CARS),
}


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("name", CORNERS)
def test_printouts_in_corners(r, name):
    formula, family, data = CORNERS[name]
    call = f"glm({formula}, '{family}', data)" if family else f"lm({formula}, data)"
    model = p.glm(formula, family, data) if family else p.lm(formula, data)
    ours = [model, p.summary(model), p.logLik(model)]
    assert list(map(str, ours)) == [text[0] for text in r(TEXTS, call, data)]


@pytest.mark.filterwarnings("error")
def test_every_form_of_a_binomial_response(r):
    theirs = r("function(d) coef(glm(am ~ cyl, binomial, d))", CARS)
    is_manual = CARS["am"] == 1
    labels = is_manual.map({True: "manual", False: "automatic"})
    counts = CARS.groupby("cyl", as_index=False)["am"].agg(yes="sum", n="size")
    for response in (
        CARS["am"],
        is_manual,
        is_manual.astype("boolean"),
        labels,
        labels.astype("category"),
    ):
        assert_close(p.coef(p.glm("y ~ cyl", "binomial", CARS.assign(y=response))), theirs)
    grouped = r("function(d) coef(glm(cbind(yes, n - yes) ~ cyl, binomial, d))", counts)
    assert_close(p.coef(p.glm("cbind(yes, n - yes) ~ cyl", p.binomial(), counts)), grouped)
    assert_close(p.coef(p.glm("yes / n ~ cyl", p.binomial, counts, "n")), grouped)


def test_three_classes_are_the_first_against_the_rest(r):
    with pytest.warns(p.CaretWarning, match="'6', '8' together against '4'"):
        model = p.glm("factor(cyl) ~ qsec", "binomial", CARS)
    assert_close(p.coef(model), r("function(d) coef(glm(factor(cyl) ~ qsec, binomial, d))", CARS))


def test_start_offset_and_control(r):
    code = """function(d) {
        fit <- glm(am ~ wt, binomial("log"), d, start = c(-0.1, -0.3), offset = -hp / 300,
                   control = list(maxit = 4))
        list(coef(fit), predict(fit, d[1:3, ], "response"), fit$null.deviance)
    }"""
    options = {"start": [-0.1, -0.3], "offset": "-hp / 300", "control": {"maxit": 4}}
    with pytest.warns(p.CaretWarning, match="glm.fit"):
        model = p.glm("am ~ wt", p.binomial("log"), CARS, **options)
    theirs = r(code, CARS)
    assert_close(p.coef(model), theirs[0])
    assert_close(p.predict(model, CARS[:3], "response"), theirs[1])
    assert_close([model.null_deviance], theirs[2])


def test_subsets(r):
    code = """function(d, rows) list(
        coef(lm(Temp ~ poly(Wind, 2) + factor(Month), d, -rows)),
        coef(lm(Temp ~ poly(Wind, 2), d, c(rows, rows[1:9]))),
        capture.output(summary(lm(Temp ~ Wind, d, Ozone > 30, 1 / Solar.R)))[-(1:3)])"""
    rows = p.Rows(np.arange(40), len(AIR))
    others, repeats, lines = r(code, AIR, rows.to_r())
    assert_close(p.coef(p.lm("Temp ~ poly(Wind, 2) + factor(Month)", AIR, -rows)), others)
    assert_close(p.coef(p.lm("Temp ~ poly(Wind, 2)", AIR, np.r_[rows, rows[:9]])), repeats)
    found = p.summary(p.lm("Temp ~ Wind", AIR, "Ozone > 30", "1 / Solar.R"))
    assert f"{found}\n".splitlines()[3:] == lines.tolist()


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_options_of_the_generics(r):
    code = """function(d) {
        fit <- lm(mpg ~ wt + factor(cyl), d, weights = carb)
        small <- lm(mpg ~ wt, d, weights = carb)
        counts <- glm(carb ~ wt + hp, poisson, d)
        lapply(list(
            predict(fit, interval = "prediction"),
            predict(fit, d[1:4, ], interval = "pred", weights = ~ gear, level = 0.5),
            predict(fit, d[1:4, ], interval = "conf", scale = 2, df = 7),
            predict(fit, type = "terms", terms = "wt"),
            attr(predict(fit, type = "terms"), "constant"),
            predict(counts, d[1:4, ], "response", TRUE, 3)$se.fit,
            confint(fit, 2:3, 0.999), confint(counts, c("hp", "wt")),
            coef(summary(counts, dispersion = 2)), rstandard(fit, type = "predictive"),
            rstandard(counts, type = "pearson"), AIC(fit, small, k = 3), BIC(fit, small),
            anova(small, fit, test = "Cp"), anova(fit, small, scale = 4), anova(counts, test = "F"),
            anova(counts, dispersion = 2), anova(counts, test = FALSE),
            step(fit, scale = 9, trace = 0)$anova[-1]
        ), function(x) unname(as.matrix(x)))
    }"""
    fit = p.lm("mpg ~ wt + factor(cyl)", CARS, weights="carb")
    small, counts = p.update(fit, "~ wt"), p.glm("carb ~ wt + hp", p.poisson, CARS)
    ours = [
        p.predict(fit, interval="prediction"),
        p.predict(fit, CARS[:4], interval="pred", weights="gear", level=0.5),
        p.predict(fit, CARS[:4], interval="conf", scale=2, df=7),
        p.predict(fit, type="terms", terms="wt"),
        [p.predict(fit, type="terms").attrs["constant"]],
        p.predict(counts, CARS[:4], "response", True, 3).se_fit,
        p.confint(fit, [1, 2], 0.999),
        p.confint(counts, ["hp", "wt"]),
        p.coef(p.summary(counts, dispersion=2)),
        p.rstandard(fit, type="predictive"),
        p.rstandard(counts, type="pearson"),
        p.AIC(fit, small, k=3),
        p.BIC(fit, small),
        p.anova(small, fit, test="Cp"),
        p.anova(fit, small, scale=4),
        p.anova(counts, test="F"),
        p.anova(counts, dispersion=2),
        p.anova(counts, test=False),
        p.step(fit, scale=9, trace=0).anova.iloc[:, 1:],
    ]
    for found, expected in zip(ours, r(code, CARS), strict=True):
        assert_close(pd.DataFrame(found), expected)
    assert p.confint(fit, level=0.999).columns.tolist() == ["0.05 %", "99.95 %"]


@pytest.mark.parametrize(
    "change",
    [
        "~ . + hp:wt - cyl",
        "log(.) ~ .^2 - 1",
        ". / 2 ~ am + . : vs + offset(gear)",
        "qsec ~ (. - wt) * am",
        ". ~ 1",
    ],
)
def test_update_rewrites_the_formula_as_r_does(r, change):
    code = """function(d, change) {
        fit <- lm(mpg + 1 ~ . - disp + log(wt), d[c("mpg", "cyl", "disp", "wt")])
        vapply(list(formula(fit), update(formula(fit), change)), deparse1, "")
    }"""
    model = p.lm("mpg + 1 ~ . - disp + log(wt)", CARS[["mpg", "cyl", "disp", "wt"]])
    ours = [model.formula, p.update(model, change, data=CARS).formula]
    assert ours == r(code, CARS, change).tolist()


def test_a_row_outside_the_aliased_relation_is_rs_with_a_warning():
    with pytest.warns(p.CaretWarning, match="Dropped 'b'"):
        model = p.lm("y ~ a + b", {"y": [1, 3, 2, 5], "a": [1, 2, 3, 4], "b": [2, 4, 6, 8]})
    with pytest.warns(p.CaretWarning, match="In 1 of 2 rows, 'b' does not follow"):
        assert_close(p.predict(model, {"a": [5, 5], "b": [10, 0]}), [5.5, 5.5])


def test_a_row_of_leverage_one_has_no_scaled_residual(r):
    model = p.lm("mpg ~ wt + factor(carb)", CARS)
    assert_close(
        p.hatvalues(model), r("function(d) hatvalues(lm(mpg ~ wt + factor(carb), d))", CARS)
    )
    for diagnostic in (p.rstandard, p.rstudent, p.cooks_distance):
        assert diagnostic(model).isna().tolist() == CARS["carb"].isin([6, 8]).tolist()


def test_later_edits_to_the_table_do_not_reach_the_model():
    table = CARS.copy()
    model = p.lm("mpg ~ wt", table)
    table.iloc[:, :] = 0.0
    handed_out = p.fitted(model)
    handed_out.iloc[:] = 0.0
    untouched = p.lm("mpg ~ wt", CARS)
    assert_close(model.fittedvalues, untouched.fittedvalues)
    assert_close(p.fitted(model), untouched.fittedvalues)
    assert_close(p.coef(p.update(model, "~ . + hp")), p.coef(p.lm("mpg ~ wt + hp", CARS)))


def test_the_generics_take_carets_results():
    x, control = CARS[["wt", "hp"]], p.trainControl("cv", 3, classProbs=True)
    fits = {m: p.train("smoker ~ tip", TIPS, m, trControl=control, seed=1) for m in ("glm", "lda")}
    compared, steps, dummies = p.resamples(fits), p.preProcess(x), p.dummyVars("~ day", TIPS)

    assert p.predict(fits["lda"], TIPS, "prob").equals(fits["lda"].predict(TIPS, "prob"))
    assert p.predict(steps, x).equals(steps.predict(x))
    assert p.predict(dummies, newdata=TIPS).equals(dummies.predict(TIPS))
    assert str(p.summary(compared, "Kappa")) == str(compared.summary("Kappa"))
    assert p.summary(fits["glm"]).family == p.binomial()
    assert [p.summary(one) for one in (fits["lda"], steps, dummies)] == [
        fits["lda"].finalModel,
        steps,
        dummies,
    ]
    with pytest.raises(p.InputError, match="pass the result of train"):
        p.predict(p.train("tip ~ size + total_bill", TIPS, "pls").finalModel, TIPS)
    with pytest.raises(p.InputError, match="Pass its .finalModel"):
        p.coef(fits["glm"])


def test_text_is_escaped_in_a_notebook():
    model = p.lm("mpg ~ .", CARS[["mpg", "wt"]].set_axis(["mpg", "<b>"], axis=1))
    for result in (model, p.summary(model), p.anova(model)):
        assert "&lt;b&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()


@pytest.mark.parametrize("model", [LINE, LOGISTIC])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(day="Mon"), "day has new levels.*'Mon'"),
        (lambda t: t.drop(columns="day"), "needs a column 'day'"),
        (lambda t: t.assign(day=1.5), "'day' must hold a factor"),
        (
            lambda t: t.astype({"tip": str, "total_bill": str}),
            "'(tip|total_bill)' must hold numbers",
        ),
    ],
)
def test_unsuitable_new_rows_are_named(model, change, message):
    for predict in (model.predict, model.get_prediction, lambda new: p.predict(model, new)):
        with pytest.raises(p.InputError, match=message):
            predict(change(TIPS))


def test_incomplete_new_rows():
    new = TIPS[:3].assign(total_bill=[9, np.nan, 9])
    assert p.predict(LINE, new).isna().tolist() == [False, True, False]
    assert p.predict(LINE, new, interval="conf", na_action="na.omit").index.tolist() == [0, 2]
    with pytest.raises(p.InputError, match="1 of 3 is missing"):
        p.predict(LINE, new, na_action="na.fail")


GAPS = CARS.assign(wt=CARS["wt"].mask(CARS.index == 2), hp=CARS["hp"].mask(CARS.index == 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: p.lm("~ wt", CARS), "must have a response"),
        (lambda: p.lm("day ~ tip", TIPS), "`day` holds classes"),
        (lambda: p.lm("cbind(mpg, hp) ~ wt", CARS), "must be one column"),
        (lambda: p.kfoldLM(CARS, 3, "poly(mpg, 2) ~ wt"), "needs one column"),
        (lambda: p.lm("mpg ~ wt", GAPS, na_action="na.fail"), "1 of 32 is missing"),
        (lambda: p.lm("mpg ~ wt", CARS.assign(wt=np.nan)), r"Every row.*'wt' \(32\)"),
        (lambda: p.lm("mpg ~ wt", CARS, "cyl > 9"), "picks none"),
        (lambda: p.lm("mpg ~ wt", CARS, [0, 32]), "rows from 0 to 31"),
        (lambda: p.lm("mpg ~ wt", CARS, -np.arange(1, 5)), "To leave rows out"),
        (lambda: p.lm("mpg ~ wt", CARS, [True, False]), "one value per row"),
        (lambda: p.lm("mpg ~ wt", CARS, (CARS["am"] == 1)[::-1]), "another order"),
        (lambda: p.lm("mpg ~ wt", CARS, weights=CARS["hp"][::-1]), "another order"),
        (lambda: p.lm("mpg ~ wt", CARS, weights="-hp"), "zero or more"),
        (lambda: p.lm("mpg ~ wt", CARS, weights="0 * hp"), "no complete rows with weight"),
        (lambda: p.lm("mpg ~ wt", CARS, weights="hpp"), "`weights` must be a column.*'hp'"),
        (lambda: p.lm("mpg ~ wt", CARS, weights="system('ls')"), "not supported"),
        (lambda: p.predict(p.lm("mpg ~ wt", CARS, offset=CARS["hp"]), CARS), "was a vector"),
        (lambda: p.glm("am ~ wt", CARS), "second argument is `family`"),
        (lambda: p.glm("sex ~ tip", "binomial", TIPS, subset="sex == 'Male'"), "only 'Male'"),
        (lambda: p.glm("cbind(carb, 2 - carb) ~ wt", "binomial", CARS), "zero or more"),
        (lambda: p.glm("am ~ wt", "binomial", CARS, start=[0]), "2 numbers"),
        (lambda: p.binomial("logistic"), "Did you mean 'logit'"),
        (lambda: p.predict(LINE, level=95), "between 0 and 1"),
        (lambda: p.predict(LINE, type="prob"), "'response', 'terms'"),
        (lambda: p.predict(LOGISTIC, interval="confidence"), "silently ignores `interval`"),
        (lambda: p.predict(TIPS, TIPS), "does not take a DataFrame"),
        (lambda: p.confint(LINE, "total"), "`parm` must be one of"),
        (lambda: p.AIC(p.kfoldLM(CARS, 3)), "Pass its .finalModel"),
        (lambda: p.anova(LINE, p.lm("size ~ day", TIPS)), "they model tip and size"),
        (lambda: p.anova(LINE, p.glm("tip ~ day", data=TIPS)), "one is an lm and one a glm"),
        (lambda: p.anova(p.lm("mpg ~ 1", GAPS), p.lm("mpg ~ wt", GAPS)), "32 and 31 rows"),
        (lambda: p.anova(p.lm("mpg ~ hp", GAPS), p.lm("mpg ~ wt", GAPS)), "different rows"),
        (lambda: p.vif(p.lm("mpg ~ wt", CARS)), "two or more terms"),
    ],
)
def test_refusal_names_the_cause(call, message):
    with pytest.raises(p.InputError, match=message):
        call()


def test_a_misspelt_argument_and_one_that_we_lack():
    with pytest.raises(TypeError, match="Did you mean 'se_fit'"):
        p.predict(LINE, sefit=True)
    with pytest.raises(TypeError, match="R's argument 'contrasts' is not supported"):
        p.lm("mpg ~ wt", CARS, contrasts={})


@given(st.integers(0, 2**31), st.booleans())
def test_plain_numbers_take_a_quicker_way_to_the_same_model(seed, intercept):
    draw = np.random.RandomState(seed)
    kinds = draw.choice(["float64", "float32", "int64", "uint8"], 4)
    table = pd.DataFrame(
        {
            name: draw.uniform(0, 99, 20).astype(kind)
            for name, kind in zip(["a", "y", "b c", "d"], kinds, strict=True)
        }
    )
    formula = "y ~ ." if intercept else "y ~ . + 0"
    quick, general = p.lm(formula, table), p.lm(formula, table.convert_dtypes())
    new = table.iloc[:5, ::-1]

    assert p.coef(quick).equals(p.coef(general))
    assert p.predict(quick, new).equals(p.predict(general, new.convert_dtypes()))
    assert str(p.anova(quick)) == str(p.anova(general))


def test_leverages_of_an_ill_conditioned_fit(r):
    formula = "mpg ~ poly(hp, 7, raw = TRUE) + I(1.7e9 + 200 * qsec)"
    theirs = r("function(f, d) hatvalues(lm(as.formula(f), d))", formula, CARS)
    assert_close(p.hatvalues(p.lm(formula, CARS)), theirs)

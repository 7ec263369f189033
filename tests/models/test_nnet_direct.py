"""`nnet` and `multinom` called directly, against R's."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as pcf
import r_compat
from pycaretfolds import CaretWarning, InputError, Stream, multinom, nnet, predict, summary
from pycaretfolds.core.tolerances import SEPARATED
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.live import run_r
from support.r_arithmetic import needs_reference_exp
from support.random_classes import random_table

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS, CARS, BIRTHS = dataset("iris"), dataset("mtcars"), dataset("birthwt")
FEW = IRIS[::3]


def test_the_check_values():
    network = nnet("Species ~ .", IRIS, size=3, decay=0.1, seed=1)
    assert round(network.value, 10) == 24.2534702766
    assert round(multinom("Species ~ .", IRIS, decay=0.1).value, 10) == 26.0393515794


def test_the_weights_have_rs_bits(r):
    needs_reference_exp(r)
    code = """function(d) {
        set.seed(1)
        nnet::nnet(Type ~ ., d, size = 5, maxit = 400, trace = FALSE)$wts
    }"""
    glass = dataset("Glass")
    assert nnet("Type ~ .", glass, size=5, maxit=400, seed=1).wts.tolist() == list(r(code, glass))


CALLS = {
    "classes": (("Species ~ .", FEW), {"size": 2, "decay": 5e-4, "rang": 0.1}),
    "two classes": (("factor(am) ~ wt + factor(cyl)", CARS), {"size": 1, "weights": "gear"}),
    "numbers": (("log(mpg) ~ wt * am", CARS), {"size": 2, "linout": True, "skip": True}),
    "entropy": ((CARS[["wt", "drat"]], CARS["am"]), {"size": 2, "entropy": True, "decay": 0.1}),
    "indicators": ((FEW.iloc[:, :4], pd.get_dummies(FEW["Species"])), {"size": 2, "softmax": True}),
    "two outcomes": ((CARS[["wt", "drat"]], CARS[["am", "vs"]]), {"size": 2, "maxit": 20}),
    "a decay each": (("am ~ wt", CARS), {"size": 1, "decay": np.array([0.1, 0, 0.2, 0])}),
    "subset": (("Species ~ .", FEW), {"size": 1, "subset": "Species != 'virginica'"}),
}


@pytest.mark.parametrize("name", CALLS)
def test_nnet_is_rs(r, name):
    needs_reference_exp(r)
    inputs, options = CALLS[name]
    assert_same_as_r(r, nnet, *inputs, **options)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("race ~ age + lwt + factor(ftv > 0)", {}),
        ("low ~ age + smoke + I(2 * smoke)", {"weights": "race", "subset": "age > 20"}),
        ("race ~ factor(smoke) + age - 1", {"decay": 0.5, "maxit": 5}),
        ("race ~ 1", {}),
    ],
)
def test_multinom_is_rs(r, formula, options):
    needs_reference_exp(r)
    assert_same_as_r(r, multinom, formula, BIRTHS[::2], **options)


def random_call(seed):
    draws = np.random.RandomState(seed)
    table = random_table(draws, classes=draws.randint(2, 5))
    options = {"decay": draws.choice([0, 1e-3, 0.3]), "maxit": draws.choice([5, 100, 200])}
    if draws.rand() < 0.3:
        options["weights"] = draws.randint(0, 4, len(table)) / 2
    return draws, table, options


@pytest.mark.live
def test_nnet_on_random_calls():
    needs_reference_exp(run_r)
    for seed in range(100):
        draws, table, options = random_call(seed)
        options |= {"size": draws.randint(1, 5), "skip": bool(draws.rand() < 0.3)}
        formula = "y ~ ."
        if seed % 3 == 0:
            formula, options["linout"] = "a ~ .", True
        assert_same_as_r(None, nnet, formula, table, seed=seed, **options)


@pytest.mark.live
def test_multinom_on_random_calls():
    needs_reference_exp(run_r)
    for seed in range(100):
        _, table, options = random_call(seed)
        assert_same_as_r(None, multinom, "y ~ .", table, **options)


SUMMARY = """function(formula, d, ratios) {
    fit <- nnet::multinom(as.formula(formula), d, Hess = TRUE, trace = FALSE)
    found <- summary(fit, digits = 5, Wald.ratios = ratios)
    list(printout = capture.output(found)[-(1:3)], errors = unname(found$standard.errors),
        bounds = c(confint(fit, "(Intercept)", 0.9)), vcov = vcov(fit),
        numbers = c(AIC(fit), BIC(fit), logLik(fit), deviance(fit)))
}"""


@pytest.mark.parametrize("ratios", [False, True])
@pytest.mark.parametrize("formula", ["race ~ age + lwt + smoke", "low ~ age + factor(race)"])
def test_standard_errors_and_criteria(r, formula, ratios):
    fit, theirs = multinom(formula, BIRTHS), r(SUMMARY, formula, BIRTHS, ratios)
    ours = summary(fit, digits=5, Wald_ratios=ratios)
    lines, expected = str(ours).splitlines(), list(theirs["printout"])
    start = expected.index("Coefficients:")
    assert lines[lines.index("Coefficients:") :] == expected[start:]
    assert_close(ours.standard_errors, theirs["errors"])
    assert_close(pcf.vcov(fit), theirs["vcov"])
    assert list(pcf.vcov(fit)) == list(theirs["vcov"])
    assert_close(pcf.confint(fit, 0, 0.9).to_numpy().ravel(), theirs["bounds"])
    numbers = [pcf.AIC(fit), pcf.BIC(fit), pcf.logLik(fit), pcf.deviance(fit)]
    assert_close(numbers, theirs["numbers"])


def test_standard_errors_that_r_understates_come_with_a_warning(r):
    formula = "race ~ I(bwt * 100) + smoke"
    with pytest.warns(CaretWarning, match="standard errors are too small"):
        ours = summary(multinom(formula, BIRTHS)).standard_errors
    assert_close(ours, r(SUMMARY, formula, BIRTHS, False)["errors"], SEPARATED)
    sound = summary(multinom("race ~ I(bwt / 1000) + smoke", BIRTHS)).standard_errors
    assert (ours["smoke"] < sound["smoke"] / 100).all()


def test_the_summary_of_a_network(r):
    needs_reference_exp(r)
    code = """function(d) {
        set.seed(1)
        capture.output(summary(nnet::nnet(mpg ~ ., d, size = 2, skip = TRUE, linout = TRUE,
            decay = 1e-4, trace = FALSE)))
    }"""
    fit = nnet("mpg ~ .", CARS, size=2, skip=True, linout=True, decay=1e-4, seed=1)
    assert str(summary(fit)).splitlines() == list(r(code, CARS))


@pytest.mark.live
def test_verify_passes_and_notices_a_wrong_answer(monkeypatch):
    needs_reference_exp(run_r)
    model = r_compat.verify(multinom, "race ~ age + smoke", BIRTHS)
    assert model
    for generic in (summary, pcf.coef, pcf.AIC, pcf.logLik, pcf.vcov, pcf.fitted, pcf.deviance):
        assert r_compat.verify(generic, model), generic
    assert r_compat.verify(pcf.confint, model, ["smoke", 0], 0.9)
    network = r_compat.verify(nnet, "Species ~ .", IRIS, size=2, seed=1)
    assert network
    for generic in (summary, pcf.coef, pcf.residuals):
        assert r_compat.verify(generic, network), generic
    monkeypatch.setattr("pycaretfolds.models.nnet.model.uniform_between", lambda *given: 0.1)
    assert not r_compat.verify(nnet, "Species ~ .", IRIS, size=2, seed=1)


def test_rows_with_gaps_get_no_answer_and_draw_nothing(r):
    needs_reference_exp(r)
    new = FEW[:4].assign(**{"Sepal.Width": [3, np.nan, 2, np.nan]})
    fit = assert_same_as_r(r, nnet, "Species ~ .", FEW, size=1, rang=0, maxit=0, newdata=new)
    stream = Stream(1)
    assert predict(fit, new[1::2], type="class", seed=stream).isna().all()
    assert stream == Stream(1)


def test_an_unused_first_class_has_probabilities_but_no_names():
    fit = nnet("Species ~ .", IRIS[50:], size=1, seed=1)
    assert list(predict(fit, IRIS)) == ["versicolor", "virginica"]
    with pytest.raises(InputError, match="wrong names"):
        predict(fit, IRIS, type="class")


@pytest.mark.parametrize("method", ["nnet", "multinom"])
def test_a_final_model_is_a_direct_fit_that_survives_pickling(method):
    control = pcf.trainControl("none")
    trained = pcf.train("Species ~ .", IRIS, method, trControl=control, seed=1)
    final = pickle.loads(pickle.dumps(trained.finalModel))
    kind = {"nnet": "raw", "multinom": "probs"}[method]
    assert_close(predict(final, IRIS.iloc[:, ::-1], type=kind), trained.predict(IRIS, "prob"))
    assert_close(pcf.fitted(final), trained.predict(IRIS, "prob"))
    assert pcf.varImp(final).equals(pcf.varImp(trained, scale=False).importance)
    assert "Petal.Width" in str(final)
    assert len(str(summary(trained))) > len(str(final))


def test_only_a_search_that_is_cut_short_warns():
    with pytest.warns(CaretWarning, match="stopped after 3 iterations"):
        multinom("race ~ age", BIRTHS, maxit=3)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        summary(multinom("race ~ age", BIRTHS))


def test_bad_input_names_the_cause():
    with pytest.raises(InputError, match="needs `size`"):
        nnet("Species ~ .", IRIS)
    with pytest.raises(InputError, match="linout=True"):
        nnet("mpg ~ .", CARS, size=1)
    with pytest.raises(InputError, match="fitted to numbers"):
        nnet("am ~ wt", CARS, size=1).predict(CARS, type="class")
    with pytest.raises(InputError, match="must hold numbers or booleans"):
        nnet(IRIS.iloc[:, :2], IRIS.iloc[:, 3:], size=1)
    with pytest.raises(InputError, match="two or more classes"):
        multinom("Species ~ .", IRIS[:50])
    with pytest.raises(InputError, match="does not take a Nnet|must be a model from"):
        pcf.AIC(nnet("am ~ wt", CARS, size=1))
    with pytest.raises(TypeError, match="'censored' is not supported"):
        nnet("am ~ wt", CARS, size=1, censored=True)
    with pytest.raises(TypeError, match="Did you mean 'linout'"):
        nnet("mpg ~ wt", CARS, size=1, lineout=True)

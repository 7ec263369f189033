"""verify of lm, glm and their generics, and of predictions from shuffled columns."""

import pickle

import pytest

import pycaretfolds as p
import r_compat
from pycaretfolds.stats.new_rows import FormulaReader
from support.datasets import dataset
from support.linear_cases import random_case

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")]

CARS = dataset("mtcars").set_axis([f"car {n}" for n in range(32)])
TIPS = dataset("tips")


@pytest.mark.parametrize("seed", range(30))
def test_random_fits_match(seed):
    case = random_case(seed)
    name, link = case.family or ("", "")
    family = [getattr(p, name.replace(".", "_"))(link)] if name else []
    report = r_compat.verify(
        p.glm if name else p.lm, case.formula, *family, case.data, **case.options
    )
    report.raise_for_mismatch()
    assert "predictions from shuffled columns" in [check.quantity for check in report.checks]
    r_compat.verify(p.predict, report, case.new, se_fit=True).raise_for_mismatch()


@pytest.fixture(scope="module", params=["lm", "glm"])
def report(request):
    if request.param == "lm":
        return r_compat.verify(p.lm, "mpg ~ wt * factor(am) + qsec", CARS, weights="carb")
    table = CARS.assign(vs=CARS["vs"].map({0: "V", 1: "straight"}))
    return r_compat.verify(p.glm, "vs ~ wt + gear + factor(am)", p.binomial("probit"), table)


GENERICS = [
    *((name, {}) for name in ("summary", "coef", "fitted", "residuals", "vcov", "confint")),
    *((name, {}) for name in ("logLik", "AIC", "BIC", "deviance", "nobs", "anova", "vif")),
    *((name, {}) for name in ("hatvalues", "cooks_distance", "rstandard", "rstudent")),
    ("predict", {}),
    ("predict", {"newdata": CARS[::-3], "type": "terms"}),
    ("residuals", {"type": "partial"}),
    ("confint", {"parm": 1, "level": 0.9}),
    ("confint_default", {}),
    ("confint_default", {"parm": ["wt"], "level": 0.999}),
    ("varImp", {}),
    ("update", {"formula_": ". ~ . - wt + drat", "subset": "cyl < 9", "weights": None}),
    ("step", {"trace": 0}),
    ("stepAIC", {"scope": "~ . + drat", "trace": 0}),
]


@pytest.mark.parametrize(("function", "arguments"), GENERICS)
def test_each_generic_matches(report, function, arguments):
    r_compat.verify(getattr(p, function), report, **arguments).raise_for_mismatch()


def test_a_python_model_is_refitted_in_r():
    small, large = p.lm("tip ~ size", TIPS), p.lm("tip ~ size + day", TIPS)
    assert r_compat.verify(p.anova, small, large, test="Chisq")
    assert r_compat.verify(p.anova, small, large, test=False)
    assert r_compat.verify(p.AIC, small, large)
    assert r_compat.verify(p.step, small, {"upper": large}, trace=0)
    assert r_compat.verify(p.predict, large, TIPS, interval="prediction", weights="size")


def test_carets_results_go_through_their_reports():
    control = p.trainControl("cv", 3)
    trained = r_compat.verify(p.train, "tip ~ log(size) + day", TIPS, "lm", trControl=control)
    folded = r_compat.verify(p.kfoldLM, TIPS, 3, "tip ~ poly(size, 2) + day")
    for made in (trained, folded):
        assert r_compat.verify(p.predict, made, TIPS[:9])
        assert r_compat.verify(p.summary, made)
        with pytest.raises(p.InputError, match="pass the report"):
            r_compat.verify(p.predict, made.ours, TIPS)


@pytest.mark.parametrize(
    "call", [(p.lm, "mpg ~ .", CARS), (p.kfoldLM, CARS, 3, "mpg ~ .")], ids=["lm", "kfoldLM"]
)
def test_reading_columns_by_position_is_a_mismatch(monkeypatch, call):
    by_name = FormulaReader.read
    monkeypatch.setattr(
        FormulaReader,
        "read",
        lambda self, new, names: by_name(self, new.set_axis(CARS.columns, axis=1), names),
    )
    assert all("shuffled" in check.quantity for check in r_compat.verify(*call).mismatches)
    assert not r_compat.verify(*call)


def test_rs_model_prints_pickles_and_compares(report):
    theirs = pickle.loads(pickle.dumps(report.theirs))
    assert (
        str(theirs).split("Coefficients")[1] == str(report.ours).split("Coefficients")[1].rstrip()
    )
    assert r_compat.compare(report.ours, theirs)
    assert r_compat.compare(p.coef(report.ours), r_compat.coef(theirs))
    assert not r_compat.compare(p.update(report.ours, subset="cyl > 4 | wt > 2"), theirs)


def test_an_expression_is_checked_before_r_runs_it(tmp_path):
    with pytest.raises(p.InputError, match="file.create, which is not supported"):
        r_compat.lm("mpg ~ wt", CARS, subset=f"file.create('{tmp_path}/made')")
    assert not list(tmp_path.iterdir())

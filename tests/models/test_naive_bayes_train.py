"""`naive_bayes` and `nb` in train, against caret. `nb` needs the R of environments/klar.yml."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, train, trainControl
from support.checks import assert_close
from support.datasets import dataset
from support.r_arithmetic import needs_reference_exp
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS, PIMA = dataset("iris"), dataset("PimaIndiansDiabetes")[:150]
GLASS = dataset("Glass").assign(Type=lambda d: d["Type"].cat.rename_categories("t{}".format))
CV = {"method": "cv", "number": 3}
LOG_LOSS = CV | {"classProbs": True, "summaryFunction": "mnLogLoss"}
BOTH = pytest.mark.parametrize("method", ["naive_bayes", "nb"])
KLAR = pytest.mark.environment("klar")


def grid(method, laplace=(0,), usekernel=(False,), adjust=(1,)):
    return {
        "fL" if method == "nb" else "laplace": laplace,
        "usekernel": usekernel,
        "adjust": adjust,
    }


@pytest.fixture
def both(r):
    needs_reference_exp(r)

    def run(*inputs, control=LOG_LOSS, **options):
        metric = "logLoss" if "summaryFunction" in control else "Accuracy"
        return train_both(r, *inputs, control=control, metric=metric, **options)

    return run


@BOTH
@pytest.mark.parametrize(
    ("formula", "data"), [("Species ~ .", IRIS), ("diabetes ~ .", PIMA)], ids=["iris", "Pima"]
)
def test_the_default_grid(both, method, formula, data):
    found = both(formula, data, method, control=CV, newdata=data[::17], importance=True)
    found.assert_same()


@BOTH
def test_outliers_in_the_empty_stretches_of_a_kernel_estimate(both, method):
    """There R's estimate is rounding error, or else zero and so 0.001."""
    settings = {"tuneGrid": grid(method, usekernel=[True], adjust=[0.3, 1]), "newdata": GLASS[::20]}
    both("Type ~ .", GLASS, method, preProcess=["center", "scale"], **settings).assert_same()


def mixed():
    cars = dataset("Cars93")
    x = cars[["Price", "AirBags", "Cylinders", "Horsepower"]].assign(
        drive=cars["DriveTrain"].cat.add_categories("unused"),
        size=pd.cut(cars["Length"], 3, labels=["s", "m", "l"]),
        manual=cars["Man.trans.avail"] == "Yes",
        text=np.resize(["a", "b", "b"], 93),
    )
    return x, cars["Origin"].cat.rename_categories(["home", "away"])


@BOTH
def test_factors_text_booleans_and_priors(both, method):
    x, y = mixed()
    x.loc[[4, 9], "AirBags"] = np.nan
    tried = grid(method, [0, 0.5], [False, True], [1.5])
    both((x, y), None, method, tuneGrid=tried, prior=[1, 3], newdata=x[:12]).assert_same()


@BOTH
def test_exact_ties_between_classes_follow_rs_rounding(both, method):
    draws = np.random.RandomState(2)
    x = pd.DataFrame({name: pd.Categorical(draws.choice(["u", "v"], 24)) for name in "abcde"})
    y = pd.Series(pd.Categorical(np.resize(["p", "q", "r"], 24)))
    control = {"method": "LGOCV", "number": 30, "p": 0.5}
    both((x, y), None, method, control=control, tuneGrid=grid(method, [0, 1])).assert_same()


@BOTH
def test_an_adjust_of_zero_fails_only_the_kernel(both, method):
    found = both("Species ~ .", IRIS, method, tuneGrid=grid(method, [0], [False, True], [0, 2]))
    found.assert_same()
    assert len(found.ours.failures) == 3


@BOTH
def test_a_column_that_is_constant_in_a_class(both, method):
    data = IRIS.assign(dummy=(np.arange(150) > 70) * (np.arange(150) % 2.0))
    found = both("Species ~ .", data, method, control=CV)
    found.assert_same()
    errors = found.ours.failures.get("error", [])
    assert ["'dummy' in class 'setosa'" in one for one in errors] == [True] * 3 * (method == "nb")


@BOTH
@pytest.mark.parametrize("kept", [0, 1])
def test_a_resample_with_too_little_of_a_class_gets_no_score(both, method, kept):
    index = {"A": np.arange(50 - kept, 140), "B": np.arange(0, 150, 2), "C": np.arange(0, 150, 3)}
    found = both("Species ~ .", IRIS, method, control=CV | {"index": index})
    found.assert_same_table("results")
    assert set(found.ours.failures["Resample"]) == {"A"}


def test_naive_bayes_passes_over_gaps(both):
    data = PIMA.assign(insulin=PIMA["insulin"].replace(0, np.nan))
    x, y = data.drop(columns="diabetes"), data["diabetes"]
    both((x, y), None, "naive_bayes", newdata=x[:9]).assert_same()


def test_naive_bayes_fails_on_text_that_a_resample_lacks(both):
    x, y = mixed()
    x.loc[5, "text"] = "rare"
    found = both((x, y), None, "naive_bayes", control=CV)
    found.assert_same_table("results")
    assert found.ours.failures["error"].str.contains("'text' has a value").sum() == 2


@KLAR
def test_nb_gives_no_score_where_r_renumbers_text(r):
    x = pd.DataFrame({"text": ["a", "b"] * 6, "z": np.repeat(np.arange(6.0), 2)})
    y = x["text"].astype("category")
    code = "function(x, y) as.character(predict(klaR::NaiveBayes(x, y), x[2, ])$class)"
    assert list(r(code, x, y)) == ["a"]
    with pytest.warns(CaretWarning, match="takes one text for another"), pytest.raises(InputError):
        train(x, y, "nb", trControl=trainControl("LOOCV"))
    fit = train(x, y, "nb", tuneGrid=grid("nb"), trControl=trainControl("none"))
    assert fit.predict(x[1:2]).tolist() == ["b"]


@KLAR
def test_nb_answers_for_names_that_stop_klar(r):
    formula, fixed = "Species ~ log(Petal.Width) + Sepal.Width", {"tuneGrid": grid("nb")}
    code = """function(formula, d) tryCatch(predict(train(as.formula(formula), d, "nb",
        tuneGrid = data.frame(fL = 0, usekernel = FALSE, adjust = 1),
        trControl = trainControl("none")), d, type = "prob"), error = conditionMessage)"""
    assert "Not all variable names" in r(code, formula, IRIS)[0]
    plain = r(code, "Species ~ z + Sepal.Width", IRIS.assign(z=np.log(IRIS["Petal.Width"])))
    fit = train(formula, IRIS, "nb", trControl=trainControl("none"), **fixed)
    assert_close(fit.predict(IRIS, "prob"), plain)


@KLAR
def test_nb_has_no_probabilities_where_the_likelihoods_underflow(both):
    x, y = IRIS.iloc[:, :4] * 1e50, IRIS["Species"]
    x = pd.concat([x, x.add_prefix("again.")], axis=1)
    control = {"method": "none", "classProbs": True}
    found = both((x, y), None, "nb", control=control, tuneGrid=grid("nb"), newdata=x[::40])
    found.assert_same()
    with pytest.warns(CaretWarning, match="no probabilities"):
        assert found.ours.predict(x, "prob").isna().all(axis=None)


@pytest.mark.parametrize("name", ["naive_bayes", "nb"])
def test_bad_input_names_the_cause(name):
    x, y = IRIS.iloc[:, :4], IRIS["Species"]
    for table, options, message in [
        (x.assign(day=pd.date_range("2020", periods=150)), {}, "each distinct time in 'day'"),
        (x, {"prior": [1, 1]}, "one probability for each class"),
        (x, {"prior": [0, 0, 0]}, "`prior` must be"),
        (x, {"tuneGrid": grid(name, [-1])}, "at least 0"),
        (x, {"tuneGrid": grid(name, usekernel=["no"])}, "usekernel.*True or False"),
        (x, {"tuneGrid": grid(name, [0], [True], [1e-320, 1e308])}, "too narrow or too wide"),
        (x * 1e70, {}, "Rescale"),
    ]:
        with pytest.raises(InputError, match=message):
            train(table, y, name, trControl=trainControl(**CV), **options)


def test_nb_names_the_ways_round_gaps():
    with pytest.raises(InputError, match=r"gaps.*medianImpute"):
        train(IRIS.iloc[:, :4].mask(IRIS.iloc[:, :4] == 3), IRIS["Species"], "nb")

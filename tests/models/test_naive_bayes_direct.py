"""`naiveBayes` against e1071's."""

import pickle

import numpy as np
import pandas as pd
import pytest

import r_compat
from pycaretfolds import CaretWarning, InputError, naiveBayes, predict, train, trainControl
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.random_classes import random_table

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS = dataset("iris")
CARS = dataset("Cars93")[["Type", "Price", "Luggage.room", "AirBags", "Manufacturer", "Origin"]]


def test_numbers(r):
    assert_same_as_r(r, naiveBayes, IRIS.iloc[:, :4], IRIS["Species"])


@pytest.mark.parametrize(
    "options", [{}, {"laplace": 0.5, "na_action": "na.omit", "subset": "Price < 40"}], ids=len
)
def test_factors_and_gaps(r, options):
    assert_same_as_r(r, naiveBayes, "Origin ~ .", CARS, **options)


@pytest.mark.live
def test_random_calls():
    for seed in range(100):
        draws = np.random.RandomState(seed)
        table = random_table(draws, classes=draws.randint(2, 5))
        if seed % 4 == 0 and table.shape[1] > 2:  # categories alone give exact ties
            table = table.drop(columns="a")
        inputs = ("y ~ .", table) if seed % 2 else (table.drop(columns="y"), table["y"])
        assert_same_as_r(None, naiveBayes, *inputs, laplace=draws.choice([0, 0, 1, 0.3]))


def test_threshold_and_eps(r):
    code = """function(d) predict(e1071::naiveBayes(Species ~ ., d), d[c(1, 71, 134), ],
        type = "raw", threshold = 0.05, eps = 0.12)"""
    fit = naiveBayes("Species ~ .", IRIS)
    assert_close(predict(fit, IRIS.iloc[[0, 70, 133]], "raw", 0.05, 0.12), r(code, IRIS))


def test_laplace_on_text_is_rs_with_a_warning(r):
    table = CARS[["AirBags", "Origin"]].astype({"AirBags": str})
    assert_same_as_r(r, naiveBayes, "Origin ~ .", table, laplace=1)
    with pytest.warns(CaretWarning, match="sum to over 1"):
        assert (naiveBayes("Origin ~ .", table, 1).tables["AirBags"].sum(axis=1) > 1).all()


def test_a_class_with_too_few_rows_is_never_predicted_and_has_no_probabilities(r):
    fit = assert_same_as_r(r, naiveBayes, "Species ~ .", IRIS[49:])
    code = 'function(d) all(is.na(predict(e1071::naiveBayes(Species ~ ., d), d, type = "raw")))'
    assert r(code, IRIS[49:])[0]
    with pytest.raises(InputError, match="too few training rows"):
        predict(fit, IRIS, type="raw")
    with pytest.warns(CaretWarning, match="too few rows of 'setosa'"):
        naiveBayes("Species ~ .", IRIS[49:])


def test_a_computed_term_is_refused_where_r_ignores_it(r):
    code = """function(d) range(
        predict(e1071::naiveBayes(Species ~ log(Petal.Width), d), d, type = "raw"))"""
    assert_close(r(code, IRIS), [1 / 3, 1 / 3])
    with pytest.raises(InputError, match="leaves it out when it predicts"):
        naiveBayes("Species ~ log(Petal.Width)", IRIS)


def test_labels_keep_their_type_and_many_columns_do_not_underflow():
    draws = np.random.RandomState(1)
    y = np.arange(40) % 2 == 1
    x = draws.randn(40, 3000) + y[:, None]
    fit = naiveBayes(x, y)
    assert predict(fit, x).tolist() == y.tolist()
    assert_close(predict(fit, x, type="raw")[True], y.astype(float))


@pytest.mark.parametrize("name", ["naive_bayes", "nb"])
def test_a_final_model_predicts_prints_and_survives_pickling(name):
    x, y = CARS[["Price", "AirBags"]], CARS["Origin"]
    trained = train(x, y, name, trControl=trainControl("cv", 2), seed=1)
    final = pickle.loads(pickle.dumps(trained.finalModel))
    assert_close(predict(final, x, type="prob"), trained.predict(x, "prob"))
    assert_close(final.tables["AirBags"], pd.crosstab(y, x["AirBags"], normalize="index"))
    assert "Driver only" in str(final)


@pytest.mark.live
def test_verify_passes_and_notices_a_wrong_answer(monkeypatch):
    assert r_compat.verify(naiveBayes, "Origin ~ .", CARS, laplace=1)
    monkeypatch.setattr("pycaretfolds.models.naive_bayes.tables.log", np.sqrt)
    assert not r_compat.verify(naiveBayes, "Origin ~ .", CARS, laplace=1)


def test_bad_input_names_the_cause():
    with pytest.raises(InputError, match="`laplace` must be"):
        naiveBayes("Species ~ .", IRIS, -1)
    with pytest.raises(InputError, match="Every value of 'z' is missing"):
        naiveBayes("Species ~ .", IRIS.assign(z=pd.Categorical([None] * 150)))
    with pytest.raises(InputError, match="takes no interactions"):
        naiveBayes("Origin ~ Price * Type", CARS)
    with pytest.raises(InputError, match="`threshold` must be above 0"):
        naiveBayes("Species ~ .", IRIS).predict(IRIS, threshold=0)
    with pytest.raises(InputError, match="new levels"):
        naiveBayes("Origin ~ Type", CARS).predict({"Type": ["Truck"]})

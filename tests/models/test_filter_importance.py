import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError
from pycaretfolds.models.filter_importance import filter_importance
from pycaretfolds.models.protocol import Sample
from support.checks import assert_close
from support.datasets import dataset

FILTER = """function(x, y) {
    scores <- caret::filterVarImp(x, y, nonpara = TRUE)
    list(names(scores), unname(as.matrix(scores)))
}"""


def sample_of(x, y):
    def levels(column):
        return tuple(column.cat.categories) if column.dtype == "category" else ()

    def numbers(column):
        return column.cat.codes.to_numpy() if levels(column) else column.to_numpy(float)

    factors = {i: levels(x[name]) for i, name in enumerate(x) if levels(x[name])}
    return Sample(x.apply(numbers).to_numpy(float), numbers(y), tuple(x), levels(y), None, factors)


def assert_as_r(r, x, y):
    columns, scores = r(FILTER, x, y.values)

    ours = filter_importance(sample_of(x, y))

    assert ours.index.tolist() == list(x)
    assert ours.columns.tolist() == list(columns)
    assert_close(ours, scores)


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("mtcars", "mpg"),
        ("Sacramento", "price"),
        ("longley", "Employed"),
        ("tips", "tip"),
        ("PimaIndiansDiabetes", "diabetes"),
        ("iris", "Species"),
        ("tips", "smoker"),
    ],
)
def test_real_data_with_a_constant_column(r, name, outcome):
    data = dataset(name).assign(constant=0.1)

    assert_as_r(r, data.drop(columns=outcome), data[outcome])


def test_where_loess_gives_way_to_a_line(r):
    random = np.random.RandomState(1)
    x = pd.DataFrame(
        {
            "a fifth distinct": np.arange(50.0) % 10,
            "under a fifth": np.arange(50.0) % 9,
            "no width": np.r_[np.zeros(38), random.rand(12)],
            "just enough width": np.r_[np.zeros(36), random.rand(14)],
        }
    )

    assert_as_r(r, x, pd.Series(random.normal(size=50)))


@pytest.mark.parametrize("rows", [2, 3, 4, 5, 6])
def test_very_few_rows(r, rows):
    data = dataset("mtcars").tail(rows)

    assert_as_r(r, data[["disp", "wt", "carb", "vs"]], data["mpg"])


@pytest.mark.parametrize(("name", "outcome"), [("BostonHousing", "medv"), ("iris", "Petal.Width")])
def test_a_lone_factor_makes_caret_read_numbers_as_text(r, name, outcome):
    data = dataset(name)
    data["digits"] = 1000 + np.random.RandomState(1).rand(len(data))

    with pytest.warns(CaretWarning, match="exactly one factor"):
        assert_as_r(r, data.drop(columns=outcome), data[outcome])


@pytest.mark.filterwarnings("ignore:With exactly one factor")
def test_a_lone_factor_of_many_numbers_is_smoothed_over_them(r):
    data = dataset("mtcars")
    labels = pd.Categorical(data["hp"].astype(int).astype(str))

    assert_as_r(r, data[["wt"]].assign(hp=labels), data["mpg"])


def test_a_lone_factor_stops_caret_with_classes_but_is_scored_as_one_of_two_is(r):
    data = dataset("tips")
    x, y = data[["tip", "day", "sex"]], data["smoker"]
    stops = 'function(x, y) inherits(try(caret::filterVarImp(x, y), TRUE), "try-error")'

    assert r(stops, x[["tip", "day"]], y.values)[0]
    assert_close(filter_importance(sample_of(x[["tip", "day"]], y)), r(FILTER, x, y.values)[1][:2])


def test_four_classes_are_refused_because_caret_mixes_them_up(r):
    y = pd.Series(pd.Categorical(list("abcd") * 5))
    x = pd.DataFrame({"marks b": 1.0 * (y == "b"), "marks d": 1.0 * (y == "d")})

    # Either column sets its class apart from every other, so every area should be 1.
    assert r(FILTER, x, y.values)[1].min() == 0.5
    with pytest.raises(InputError, match="With 4 classes"):
        filter_importance(sample_of(x, y))


@pytest.mark.parametrize("labels", ["a b,a.b,a-b", "1st,_x,.5", ".ok,if,TRUE", "é,NA_real_"])
def test_classes_are_spelt_as_r_spells_column_names(r, labels):
    y = pd.Series(pd.Categorical(labels.split(",") * 6, labels.split(",")))

    assert_as_r(r, pd.DataFrame(np.random.RandomState(1).rand(len(y), 2), columns=["u", "v"]), y)

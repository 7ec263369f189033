import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError
from pycaretfolds.formula.dummies import dummyVars
from support.checks import assert_close
from support.datasets import dataset

DUMMY_VARS = """function(text, data, new, ...) {
    made <- dummyVars(as.formula(text, env = globalenv()), data, ...)
    list(columns = predict(made, new), printout = capture.output(print(made)), vars = made$vars,
         facVars = as.character(made$facVars))
}"""
COLUMNS = ["y", "x", "gap", "a", "b", "o", "u", "s", "sgap", "l", "k", "day", "my var"]
OPTIONS = [{}, {"fullRank": True}, {"levelsOnly": True}, {"sep": "_"}, {"sep": None}]
FORMULAS = [
    "y ~ .",
    "~ a * b + x:u",
    "~ 0 + o + a",
    "log(y) ~ . - a - s",
    "~ factor(k) + I(x > 0):s + poly(x, 2) + o:b",
    "y ~ x + a + s + l + o + b + x:a + a:s + s:l + l:o + o:b + I(x^2) + log(y + k) + exp(x)",
]


def assert_carets(r, formula, data, new, **options):
    theirs = r(DUMMY_VARS, formula, data, new, **options)
    dummies = pickle.loads(pickle.dumps(dummyVars(formula, data, **options)))
    ours = dummies.predict(new)

    assert ours.columns.tolist() == theirs["columns"].columns.tolist()
    assert ours.index.equals(new.index)
    assert_close(ours, theirs["columns"])
    assert str(dummies).splitlines() == [line.rstrip() for line in theirs["printout"]]
    assert list(dummies.vars) == theirs["vars"].tolist()
    assert list(dummies.facVars) == theirs["facVars"].tolist()


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("formula", FORMULAS)
def test_columns_and_printout_are_carets(r, mixed, fresh, formula, options):
    fresh.loc[2, "a"] = None
    assert_carets(r, formula, mixed[COLUMNS], fresh[COLUMNS], **options)


@pytest.mark.parametrize("name", ["Servo", "tips", "esoph"])
def test_real_data(r, name):
    data = dataset(name)
    assert_carets(r, "~ .", data, data.iloc[::15])


def test_odd_names_levels_and_values(r):
    data = pd.DataFrame({"x1": list("012"), "a b": list("uvu"), "h": ["", "h", "$:"]})
    data = data.astype("category").assign(x11=[1, np.inf, 3])
    assert_carets(r, "~ .", data, data)


def test_text_keeps_its_training_columns_where_caret_loses_some(r, mixed):
    data, new = mixed[["y", "s"]], pd.DataFrame({"y": 1.0, "s": ["cherry", "apple"]})
    theirs = r(DUMMY_VARS, "y ~ s", data, new)["columns"]
    ours = dummyVars("y ~ s", data).predict(new[["s"]])

    assert list(theirs) == ["sapple", "scherry"]
    assert_close(ours[list(theirs)], theirs)
    assert ours["sBanana"].tolist() == [0, 0]


def test_a_name_that_caret_would_mislabel_is_refused(r):
    data = pd.DataFrame({"x1": pd.Categorical(list("012")), "x11": [1, 2, 3]})
    assert list(r(DUMMY_VARS, "~ .", data, data, levelsOnly=True)["columns"]) == list("0121")
    for option in ("levelsOnly", "fullRank"):
        with pytest.raises(InputError, match="mistake column 'x11' for a level of 'x1'"):
            dummyVars("~ .", data, **{option: True})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sep": 1}, "`sep` must be text or None"),
        ({"fullRank": "yes"}, "`fullRank` must be True or False"),
        ({"levelsOnly": True}, "'u', 'v' belong to several"),
    ],
)
def test_bad_options_are_refused(mixed, options, message):
    with pytest.raises(InputError, match=message):
        dummyVars("~ b + twin", mixed.assign(twin=mixed["b"]), **options)


def test_a_new_level_is_refused_even_beside_a_gap(mixed):
    with pytest.raises(InputError, match="a has new levels"):
        dummyVars("~ a + x", mixed).predict({"a": ["top"], "x": [np.nan]})


def test_incomplete_rows_can_be_left_out_or_refused(r):
    air = dataset("airquality")[:12]
    code = """function(data) {
        unname(predict(dummyVars(Ozone ~ Solar.R + Wind, data), data, na.action = na.omit))
    }"""
    dummies = dummyVars("Ozone ~ Solar.R + Wind", air)
    kept = dummies.predict(air, "na.omit")

    assert_close(kept, r(code, air))
    assert kept.index.equals(air["Solar.R"].dropna().index)
    with pytest.raises(InputError, match="missing"):
        dummies.predict(air, "na.fail")

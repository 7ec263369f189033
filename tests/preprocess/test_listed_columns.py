"""caret's list form of `method`, which gives each step its own columns."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest

import r_compat
from pycaretfolds import CaretWarning, InputError, preProcess
from pycaretfolds.core.tolerances import EXACT, YEO_JOHNSON
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

AIR = dataset("airquality").iloc[:60].astype(float)
AIR = AIR.assign(kind=["u", "v"] * 30, gust=AIR["Wind"] ** 1.1, Month=np.sqrt(AIR["Day"]) % 1)
NUMERIC = AIR.columns.drop("kind").tolist()
IN_R = """function(x, method) {
    steps <- caret::preProcess(x, method)
    list(method = Filter(length, steps$method), new = predict(steps, head(x[rev(names(x))], 12)),
         dim = steps$dim, mean = steps$mean, std = steps$std, median = steps$median,
         rotation = steps$rotation, printout = capture.output(steps))}"""
EXAMPLES = [
    {"range": ["Wind", "Ozone"]},
    {"center": ["Temp", "Wind"], "scale": ["Day", "Wind"]},
    {"pca": ["Temp", "Day", "Wind"], "center": ["Ozone"]},
    {"pca": ["Temp", "Day", "Wind"], "range": ["Ozone"]},
    {"knnImpute": ["Ozone", "Wind", "Temp"], "medianImpute": ["Solar.R"]},
    {"corr": ["Temp", "Day"], "scale": ["Wind", "gust"]},
    {"corr": ["Temp"], "ignore": ["gust"], "remove": ["Day"]},
    {"center": ["kind", "Day"]},
]


def random_method(seed):
    rng = random.Random(seed)
    scaling = rng.choice([["range"], ["center", "scale", "BoxCox"]])
    steps = [*scaling, "YeoJohnson", "pca", "zv", "corr", rng.choice(["knnImpute", "medianImpute"])]
    return {step: rng.sample(NUMERIC, rng.randint(4, 6)) for step in rng.sample(steps, 3)}


@pytest.mark.parametrize("method", [*EXAMPLES, *map(random_method, range(30))], ids="+".join)
def test_each_step_acts_on_its_columns_as_in_caret(r, method):
    theirs = r(IN_R, AIR, method)
    tolerance = YEO_JOHNSON if "YeoJohnson" in method else EXACT

    ours = pickle.loads(pickle.dumps(preProcess(AIR, method)))
    new = ours.predict(AIR.iloc[:12, ::-1])

    assert ours.method == {step: list(names) for step, names in theirs["method"].items()}
    assert list(ours.dim) == theirs["dim"].tolist()
    assert new.columns.tolist() == theirs["new"].columns.tolist()
    assert_close(new.drop(columns="kind"), theirs["new"].drop(columns="kind"), tolerance)
    for field in ("mean", "std", "median", "rotation"):
        if theirs[field] is None:
            assert getattr(ours, field) is None
        else:
            assert getattr(ours, field).index.tolist() == theirs[field].index.tolist()
            assert_close(getattr(ours, field), theirs[field], tolerance)
    if "YeoJohnson" not in method:
        assert str(ours).split() == " ".join(theirs["printout"]).split()


def test_other_columns_are_not_needed_checked_or_converted():
    x = pd.DataFrame({"a": [1, 3], "id": [2**60 + 1, 5], "wild": [np.inf, 0]})
    fitted = preProcess(x, {"range": "a"})

    pd.testing.assert_frame_equal(fitted.predict(x), x.assign(a=[0.0, 1]))
    assert fitted.predict({"a": [2]})["a"].tolist() == [0.5]
    assert fitted.ranges.to_dict("list") == {"a": [1, 3]}


@pytest.mark.live
@pytest.mark.parametrize("method", [{"range": "Wind"}, *EXAMPLES[1:3]], ids="+".join)
def test_verify_takes_the_list_form(method):
    assert r_compat.verify(preProcess, AIR, method)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"corr": ["Temp", "Day"]}, "look at every numeric column, and removed"),
        ({"knnImpute": ["Ozone", "Wind"]}, "rescales every numeric column, 'Solar.R'"),
        ({"center": ["kind", "Day"]}, "skips 'kind'"),
        ({"pca": ["Day"]}, '"pca" is left out'),
    ],
)
def test_surprises_in_the_list_form_warn(method, message):
    with pytest.warns(CaretWarning, match=message):
        preProcess(AIR, method)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({}, "steps with their columns"),
        ({"centre": ["Day"]}, "Did you mean 'center'"),
        ({"center": ["day"]}, "there is no 'day'. Did you mean 'Day'"),
        ({"center": [1]}, "there is no '1'"),
        ({"center": ["Day"], "range": ["Wind"]}, "cannot combine 'range' with 'center'"),
        ({"knnImpute": ["Day", "Wind"], "medianImpute": ["Day"]}, "gives 'Day' to both"),
    ],
)
def test_a_bad_list_form_is_refused(method, message):
    with pytest.raises(InputError, match=message):
        preProcess(AIR, method)

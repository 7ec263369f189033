"""Each step and their combinations, on real data, against caret."""

import random

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError
from pycaretfolds.core.tolerances import EXACT, YEO_JOHNSON
from pycaretfolds.preprocess.pre_process import preProcess
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

STEPS = ["center", "scale", "range", "BoxCox", "YeoJohnson", "pca", "zv", "nzv", "corr"]
STEPS += ["medianImpute", "knnImpute"]
NAMES = ["airquality", "BostonHousing", "Glass", "iris", "mtcars", "PimaIndiansDiabetes"]
PRE_PROCESS = """function(x, new, method, options) {
    fitted <- do.call(caret::preProcess, c(list(x, method), options))
    list(new = predict(fitted, new), method = fitted$method,
         text = paste(trimws(capture.output(fitted), "right"), collapse = "\\n"))
}"""


def split(name, constant):
    """Training rows and six new ones, with gaps in both and in any factor."""
    table, draws = dataset(name), np.random.RandomState(1)
    table = table.iloc[draws.permutation(len(table))[:250]].reset_index(drop=True)
    for position, label in enumerate(table.columns[-4:]):
        table[label] = table[label].mask(
            (draws.rand(len(table)) < 0.03) | (table.index == position)
        )
    if constant:
        table.insert(2, "constant", 0.1)
    return table.iloc[6:], table.iloc[:6]


def assert_carets(r, x, new, method, **options):
    theirs = r(PRE_PROCESS, x, new, method, options)
    fitted = preProcess(x, method, **options)
    ours = fitted.predict(new)

    assert fitted.method == {step: list(names) for step, names in theirs["method"].items()}
    assert ours.columns.tolist() == theirs["new"].columns.tolist()
    numbers = [table.select_dtypes("number").astype(float) for table in (ours, theirs["new"])]
    assert_close(*numbers, YEO_JOHNSON if "YeoJohnson" in method else EXACT)
    assert str(fitted) == theirs["text"][0].rstrip()


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("name", NAMES)
def test_each_step_alone(r, name, step):
    assert_carets(r, *split(name, constant=step not in ("pca", "corr")), [step])


@pytest.mark.parametrize("seed", range(48))
def test_combinations_in_any_order(r, seed):
    pick = random.Random(seed)
    method = pick.choice([[], ["center"], ["scale"], ["center", "scale"], ["range"]])
    method += [pick.choice(["knnImpute", "medianImpute"])][: pick.randint(0, 1)]
    others = ["zv", "nzv", "corr", "YeoJohnson", "pca", *["BoxCox"] * ("range" not in method)]
    method += pick.sample(others, pick.randint(2, 4))
    pick.shuffle(method)
    options = pick.choice(
        [
            {},
            {"k": 2, "cutoff": 0.6, "rangeBounds": [-1.5, 2]},
            {"thresh": 0.7, "fudge": 0.5, "numUnique": 8},
            {"pcaComp": 1, "freqCut": 2, "uniqueCut": 15},
        ]
    )
    constant = "zv" in method or "nzv" in method
    assert_carets(r, *split(NAMES[seed % len(NAMES)], constant), method, **options)


@pytest.mark.parametrize(
    ("name", "method", "options"),
    [
        ("Sonar", ["BoxCox", "pca"], {}),
        ("gasoline", ["pca"], {"thresh": 0.999}),
        ("gasoline", ["corr"], {"cutoff": 0.98}),
        ("GermanCredit", ["zv", "corr"], {"cutoff": 0.5}),
        ("GermanCredit", ["nzv", "corr", "center"], {}),
        ("longley", ["pca"], {"thresh": 1}),
        ("Sacramento", ["BoxCox"], {}),
        ("Vehicle", ["BoxCox", "center", "scale"], {}),
    ],
)
def test_wide_collinear_and_dummy_data(r, name, method, options):
    table = dataset(name)
    assert_carets(r, table, table.iloc[:2], method, **options)


@pytest.mark.parametrize("step", [step for step in STEPS if step not in ("pca", "knnImpute")])
def test_columns_with_one_value_or_none(r, step):
    x = dataset("mtcars").iloc[:, :3].assign(none=np.nan, one=[7] + [np.nan] * 31)
    new = x.iloc[:2].assign(none=[4, np.nan], one=[np.nan, 5])
    assert_carets(r, x, new, [step])


def test_corr_beside_a_constant_stops_only_where_caret_does(r):
    x = dataset("mtcars").assign(constant=1)
    fails = (
        'function(x) inherits(try(caret::preProcess(x, "corr", cutoff = 0.5), TRUE), "try-error")'
    )

    assert_carets(r, x, x.iloc[:2], ["corr"], cutoff=0.8)
    assert r(fails, x).all()
    with pytest.raises(InputError, match="correlations of 'constant' are missing"):
        preProcess(x, "corr", cutoff=0.5)


def test_box_cox_of_new_values_that_are_not_positive(r):
    x = dataset("mtcars")[["mpg", "cyl", "disp", "gear"]]
    assert_carets(r, x, pd.DataFrame([[0.0] * 4, [-1.0] * 4], columns=x.columns), ["BoxCox"])


def test_yeo_johnson_of_both_signs(r):
    x = dataset("swiss") - dataset("swiss").median()
    assert_carets(r, x, x.iloc[:6] * 2, ["YeoJohnson"])


@pytest.mark.parametrize("noise", [1, 1e-4])
@pytest.mark.parametrize("seed", range(3))
def test_components_of_tall_data_have_rs_signs(r, seed, noise):
    draws = np.random.RandomState(seed)
    values = draws.normal(size=(3000, 5)) @ draws.normal(size=(5, 7))
    x = pd.DataFrame(values + noise * draws.normal(size=values.shape), columns=list("abcdefg"))
    assert_carets(r, x, x.iloc[:3], ["pca"], pcaComp=7)


def test_components_of_exactly_collinear_columns_are_rs_up_to_sign(r):
    x = dataset("GermanCredit")
    theirs = r(PRE_PROCESS, x, x.iloc[:3], ["zv", "pca"], {})["new"].iloc[:, 1:]
    ours = preProcess(x, ["zv", "pca"]).predict(x.iloc[:3]).iloc[:, 1:]
    assert_close(ours * np.sign(ours.iloc[0] * theirs.iloc[0]), theirs)


def lambdas_of_years(r):
    draws = np.random.RandomState(0)
    x = pd.DataFrame(1950 + draws.gamma(40, 0.7, (30, 200)).round()).add_prefix("year")
    theirs = r('function(x) caret::preProcess(x, "YeoJohnson")$yj', x)
    return preProcess(x, "YeoJohnson").lambdas["YeoJohnson"], theirs


@pytest.mark.xfail(
    raises=AssertionError,
    reason="Near 1950 and lambda -3, rounding outweighs the likelihood's slope.",
)
def test_yeo_johnson_of_values_with_little_relative_spread(r):
    assert_close(*lambdas_of_years(r), YEO_JOHNSON)


def test_there_the_lambdas_agree_within_five_percent(r):
    assert_close(*lambdas_of_years(r), 0.05)

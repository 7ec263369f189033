"""findLinearCombos, BoxCoxTrans and filterVarImp, against caret."""

import pickle

import numpy as np
import pandas as pd
import pytest

import r_compat
from pycaretfolds import (
    BoxCoxTrans,
    CaretWarning,
    InputError,
    filterVarImp,
    findLinearCombos,
    get_stream,
    predict,
)
from support.checks import assert_close
from support.datasets import dataset

CARS = dataset("mtcars")


@pytest.fixture(autouse=True)
def _nothing_is_drawn(_default_settings):
    before = get_stream().copy()
    yield
    assert get_stream() == before


def dependent_columns(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(2, 25), rng.integers(2, 12)
    x = rng.normal(size=(n, p)).round(2) if seed % 2 else rng.integers(0, 2, (n, p)) * 1.0
    x[0, 0] = 1
    for column in rng.choice(np.arange(1, p), rng.integers(0, p), replace=False):
        x[:, column] = x @ (rng.integers(-2, 3, p) * (rng.random(p) < 0.3))
    return x * 10.0 ** rng.integers(-2, 3, p)


def test_linear_combinations_are_carets(r):
    tables = [dependent_columns(seed) for seed in range(200)]
    code = """function(tables) sapply(lapply(tables, findLinearCombos), function(found) {
        parts <- c(found$linearCombos, list(found$remove))
        paste(sapply(parts, paste, collapse = " "), collapse = ";")
    })"""

    for table, theirs in zip(tables, r(code, tables), strict=True):
        found = findLinearCombos(table)
        parts = (" ".join(map(str, one.to_r())) for one in (*found.linearCombos, found.remove))
        assert ";".join(parts) == theirs


def test_the_columns_to_remove_can_be_negated():
    table = CARS.assign(total=CARS["wt"] + CARS["hp"], heavy=CARS["wt"] > 3, nothing=0)

    assert list(table.iloc[:, -findLinearCombos(table).remove]) == [*CARS, "heavy"]
    assert list(CARS.iloc[:, -findLinearCombos(CARS).remove]) == list(CARS)
    assert findLinearCombos(np.zeros((3, 2))).remove.tolist() == [0, 1]


def test_a_long_table_is_read_in_blocks():
    x = np.random.default_rng(1).normal(size=(30_000, 5))
    x[:, 3] = x[:, 0] - x[:, 2]
    assert [one.tolist() for one in findLinearCombos(x).linearCombos] == [[3, 0, 2]]


def skewed(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(6, 40)
    x = rng.normal(size=n).round(3)
    y = (4 + (x + rng.normal(size=n)).clip(-3, 3)) ** rng.choice([-2, -1, 0.5, 1, 2, 5])
    y = np.array([float(f"{value:.5g}") for value in y * 10.0 ** rng.integers(-3, 6)])
    options = {"fudge": rng.choice([0.2, 0.05, 0.5]), "numUnique": rng.choice([3, 3, 10])}
    if seed % 7 == 0:
        y[0] = rng.choice([0, -1])
    if seed % 5 == 0:
        y[1], options["na_rm"] = np.nan, bool(seed % 7)
    if seed % 3 == 0:
        options["x"] = x if seed % 2 else pd.Categorical(np.arange(n) % 3)
    if seed % 11 == 0:
        options["lambda_"] = np.arange(-12, 13) / 4
    return {"y": y, **options}


def test_box_cox_is_carets(r):
    calls = [skewed(seed) for seed in range(100)]
    code = """function(calls) lapply(calls, function(call) {
        fit <- do.call(BoxCoxTrans, setNames(call, sub("_$", "", sub("_rm", ".rm", names(call)))))
        numbers <- c(fit$lambda, fit$n, fit$ratio, fit$skewness, predict(fit, c(0.5, 7, NA)))
        list(numbers, paste(trimws(capture.output(fit), "right"), collapse = "\\n"))
    })"""

    for call, (numbers, printout) in zip(calls, r(code, calls), strict=True):
        fit = BoxCoxTrans(**call)
        found = [fit.lambda_, fit.n, fit.ratio, fit.skewness, *predict(fit, [0.5, 7, None])]
        assert_close(found, numbers)
        assert [line.rstrip() for line in str(fit).split("\n")] == printout[0].rstrip().split("\n")


def test_box_cox_keeps_the_index_survives_pickling_and_warns_of_zeros():
    fit = pickle.loads(pickle.dumps(BoxCoxTrans(CARS["hp"])))

    pd.testing.assert_series_equal(fit.predict(CARS["hp"][::-1]), np.log(CARS["hp"][::-1]))
    with pytest.warns(CaretWarning, match="needs positive values"):
        assert fit.predict([0]).tolist() == [-np.inf]


def scored_alone(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(20, 50), rng.integers(2, 5)
    x = pd.DataFrame(rng.normal(size=(n, p)).round(rng.integers(0, 3))).add_prefix("x ")
    y, nonpara = x["x 0"] + rng.normal(size=n).round(2), bool(seed % 4 == 1)
    for number in range(rng.choice([0, 1, 2] if nonpara else [0, 2])):
        x[f"f{number}"] = pd.Categorical(rng.choice(list("abc"), n), list("cab"))
    if seed % 2 == 0:
        count = 2 + seed % 4 // 2
        codes = np.argsort(y.to_numpy(), stable=True).argsort() * count // n
        y = pd.Categorical.from_codes(codes, ["lo", "1st", "hi"][:count])
    elif seed % 8 == 3:
        x.iloc[rng.integers(0, n, 3), 1] = np.nan
    return x, y, nonpara


@pytest.mark.filterwarnings("ignore:With exactly one factor")
def test_filter_scores_are_carets(r):
    calls = [scored_alone(seed) for seed in range(100)]
    code = "function(calls) lapply(calls, function(call) do.call(filterVarImp, call))"

    for call, theirs in zip(calls, r(code, calls), strict=True):
        ours = filterVarImp(*call)
        assert (list(ours.index), list(ours)) == (list(theirs.index), list(theirs))
        assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: findLinearCombos(dataset("iris")), "'Species' does not"),
        (lambda: findLinearCombos(dataset("airquality")), "'Ozone', 'Solar.R' has some"),
        (lambda: BoxCoxTrans(list("abc")), "`y` must be a vector of numbers"),
        (lambda: BoxCoxTrans([1, 2, None, 4]), "Use na_rm=True"),
        (lambda: BoxCoxTrans([1, 2, 4], [1, None, 3]), "`x` must have no missing"),
        (lambda: BoxCoxTrans([np.nan], na_rm=True), "all are missing"),
        (lambda: BoxCoxTrans([1, 2, np.inf]), "no infinite values"),
        (lambda: BoxCoxTrans([1, 2, 4], fudge=0), "`fudge` must be above 0"),
        (lambda: BoxCoxTrans([1, 2, 4]).predict(CARS), "must be one column"),
        (lambda: filterVarImp({"a": [1, None, 3]}, list("aba")), "distorted by missing values"),
        (lambda: filterVarImp(CARS, CARS["carb"].astype(str)), "With 6 classes"),
        (lambda: filterVarImp(CARS, [1, 2]), "one value per row"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.live
def test_verify_notices_a_wrong_answer():
    combos = r_compat.verify(findLinearCombos, CARS.assign(total=CARS["wt"] + CARS["hp"]))
    power = r_compat.verify(BoxCoxTrans, CARS["hp"])

    assert combos
    assert power
    assert not r_compat.compare(findLinearCombos(CARS.assign(total=CARS["wt"])), combos.theirs)
    assert not r_compat.compare(BoxCoxTrans(CARS["hp"], lambda_=[0, 1]), power.theirs)

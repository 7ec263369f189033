import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds import InputError, preProcess
from pycaretfolds.preprocess import redundancy
from pycaretfolds.preprocess.correlations import Correlations
from pycaretfolds.preprocess.filters import findCorrelation, nearZeroVar
from support.checks import assert_close
from support.datasets import dataset

CUTOFFS = [0.2, 0.5, 0.75, 0.9, 0.99]
FIND = """function(x, cutoffs, exact) lapply(cutoffs, function(cutoff)
    do.call(caret::findCorrelation, c(list(cor(x, use = "pairwise"), cutoff), exact = exact)))"""
ODD_COLUMNS = pd.DataFrame(
    {
        "rounding": [0.3, 0.1 + 0.2, 0.3, 0.3],
        "unused": pd.Categorical(["a"] * 4, ["a", "b"]),
        "text": ["a", "a", None, "b"],
        "flag": [True, True, True, False],
        "none": np.nan,
        "one": [1, None, None, None],
        "infinite": [np.inf, np.inf, -np.inf, 0],
    }
)


@pytest.mark.parametrize("cuts", [(19, 10), (2, 60)], ids=str)
@pytest.mark.parametrize("name", ["airquality", "GermanCredit", "Glass", "Sacramento", "odd"])
def test_near_zero_variance_is_carets(r, name, cuts):
    x = ODD_COLUMNS if name == "odd" else dataset(name)
    theirs = r("caret::nearZeroVar", x, *cuts, True)

    ours = nearZeroVar(x, *cuts, saveMetrics=True)

    assert list(map(list, ours.axes)) == list(map(list, theirs.axes))
    assert_close(ours, theirs)
    assert nearZeroVar(x, *cuts).to_r().tolist() == r("caret::nearZeroVar", x, *cuts).tolist()
    assert nearZeroVar(x, *cuts, names=True) == theirs.index[theirs["nzv"]].tolist()


@pytest.mark.parametrize("exact", [None, True, False])
@pytest.mark.parametrize(
    "name", ["airquality", "BostonHousing", "gasoline", "GermanCredit", "longley", "Sonar"]
)
def test_correlated_columns_are_carets_in_carets_order(r, name, exact):
    x = dataset(name).select_dtypes("number").iloc[:, :105]
    x = x.loc[:, x.nunique() > 1]

    ours = [findCorrelation(x.corr(), cutoff, exact=exact).to_r().tolist() for cutoff in CUTOFFS]

    assert ours == [found.tolist() for found in r(FIND, x, CUTOFFS, exact)]


@pytest.mark.parametrize("exact", [True, False])
def test_duplicated_columns_tie_as_in_caret(r, exact):
    x = dataset("mtcars").assign(twin=lambda d: d["hp"], manual=lambda d: 1 - d["am"])
    ours = [findCorrelation(x.corr(), cutoff, exact=exact).to_r().tolist() for cutoff in CUTOFFS]
    assert ours == [found.tolist() for found in r(FIND, x, CUTOFFS, exact)]


@pytest.mark.parametrize("exact", [True, False])
def test_verbose_gives_carets_account_counting_from_0(r, capsys, exact):
    code = """function(x, exact)
        capture.output(invisible(caret::findCorrelation(cor(x), 0.7, TRUE, exact = exact)))"""
    theirs = " ".join(r(code, dataset("mtcars"), exact))
    theirs = re.sub(r"(row|column) +(\d+)", lambda m: f"{m[1]} {int(m[2]) - 1}", theirs)

    findCorrelation(dataset("mtcars").corr(), 0.7, verbose=True, exact=exact)

    assert capsys.readouterr().out.split() == theirs.split()


@pytest.mark.parametrize("beside", [[True], ["text"]], ids=["booleans", "text"])
def test_numbers_count_as_one_where_they_do_in_caret(r, beside):
    draws = np.random.RandomState(0)
    sizes = [(-121, 1e-3), (0.3, 1e-16), (1e9, 300), (1e-9, 1e-14), (0, 1), (1e17, 1e12), (5, 1e-5)]
    x = pd.DataFrame(
        {f"{at}": at + spread * draws.normal(size=90).round(2) for at, spread in sizes}
    )
    x = x.assign(tiny_too=[1e-4, *x.iloc[1:, 0]], other=beside * 90)

    assert_close(nearZeroVar(x, saveMetrics=True), r("caret::nearZeroVar", x, saveMetrics=True))


def test_a_column_flagged_only_by_carets_rounding_is_refused(r):
    x = pd.DataFrame({"time": 1e9 + np.array([0.1, 0.2, 0.3]), "text": list("abc")})

    assert r("caret::nearZeroVar", x).tolist() == [1]
    with pytest.raises(InputError, match="flag 'time' only because it rounds"):
        nearZeroVar(x)


def test_foreach_judges_each_column_on_its_own(r):
    x = pd.DataFrame({"time": 1e9 + np.array([0.1, 0.2, 0.3]), "text": list("aaa")})
    theirs = r("caret::nearZeroVar", x, 19, 10, True, False, True, False)
    assert_close(nearZeroVar(x, 19, 10, True, False, True, False), theirs)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_wide_table_filtered_in_bands_loses_carets_columns(r, monkeypatch, gaps):
    draws = np.random.RandomState(1)
    x = draws.normal(size=(25, 130)).round(2)
    x[draws.rand(*x.shape) < gaps] = np.nan
    x = pd.DataFrame(x[:, draws.randint(130, size=200)]).add_prefix("x")
    theirs = r("function(x) caret::preProcess(x, 'corr', cutoff = 0.6)$method$remove", x)

    for held in (1, 7 * 200, 200 * 200):
        monkeypatch.setattr(redundancy, "_HELD_AT_ONCE", held)
        assert preProcess(x, "corr", cutoff=0.6).method["remove"] == list(theirs)


def test_30000_columns_are_filtered_without_their_7_gb_matrix():
    x = np.random.RandomState(2).normal(size=(100, 30_000))
    x[:, 29_000] = -x[:, 5]  # the two tie, and caret then drops the first
    tracemalloc.start()
    try:
        removed = preProcess(x, "corr").method["remove"]
        assert tracemalloc.get_traced_memory()[1] < 300e6
    finally:
        tracemalloc.stop()
    assert removed == ["V6"]


def test_finding_nothing_keeps_every_column():
    x = dataset("iris").iloc[:, :2]
    assert x.iloc[:, -nearZeroVar(x)].equals(x)
    assert x.iloc[:, -findCorrelation(x.corr())].equals(x)


@given(st.integers(0, 9999), st.sampled_from([0, 0.2, 0.6]))
def test_pairwise_correlations_are_those_of_pandas(seed, share):
    draws = np.random.RandomState(seed)
    x = draws.randint(3, size=(9, 4)) + 1e3 * (draws.rand(9, 4) < 0.1)
    x[draws.rand(9, 4) < share] = np.nan
    with np.errstate(all="ignore"):
        assert_close(Correlations(x).lower_rows(0, 4), pd.DataFrame(x).corr())
        assert_close(Correlations(x).lower_rows(1, 3), pd.DataFrame(x).corr().iloc[1:3, :3])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: findCorrelation(dataset("mtcars")), "32 rows and 11 columns"),
        (lambda: findCorrelation(dataset("mtcars").cov()), "outside -1 to 1"),
        (lambda: findCorrelation([[1, 0.5], [0.95, 1]], exact=False), "not symmetric"),
        (lambda: findCorrelation([[1]]), "at least 2"),
        (lambda: findCorrelation(np.eye(2), 90), "`cutoff` must be a number from 0 to 1"),
        (lambda: findCorrelation(dataset("mtcars").assign(k=1).corr(), 0.5), "of 'k' are missing"),
        (lambda: findCorrelation(dataset("mtcars").assign(k=1).corr(), exact=False), "of 'k'"),
        (lambda: nearZeroVar([[1]], uniqueCut=200), "`uniqueCut` must be"),
        (lambda: nearZeroVar("data.csv"), "must be a table"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()

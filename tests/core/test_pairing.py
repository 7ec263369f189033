"""Two pandas arguments with the same labels in another order are refused, and no others."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold

import pycaretfolds as pcf
from pycaretfolds.core.tables import reject_other_order
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS = dataset("mtcars").reset_index(drop=True)[["mpg", "wt", "carb", "gear"]]
CV = pcf.trainControl("cv", 3)


def classes(column):
    return np.char.mod("%d", column) if isinstance(column, np.ndarray) else column.astype(str)


def by_groups(splitter):
    return lambda d, v: pcf.kfoldLM(d, folds=splitter, groups=v).results


# Each takes a table, and a vector that goes with its rows.
WITH_A_TABLE = {
    "weights": lambda d, v: pcf.kfoldLM(d, 3, weights=v, seed=1).results,
    "strata": lambda d, v: pcf.kfoldLM(d, 3, strata=v, seed=1).results,
    "fold numbers": lambda d, v: pcf.kfoldLM(d, folds=v).results,
    "groups": by_groups(pcf.CaretGroupKFold(3, 1)),
    "groups for scikit-learn": by_groups(GroupKFold(2)),
    "train's weights": lambda d, v: (
        pcf.train("mpg ~ wt", d, "lm", weights=v, trControl=CV, seed=1).results
    ),
    "train's groups": lambda d, v: (
        pcf.train("mpg ~ wt", d, "lm", folds=GroupKFold(2), groups=v).results
    ),
    "upSample": lambda d, v: pcf.upSample(d, classes(v), seed=1)["mpg"],
    "downSample": lambda d, v: pcf.downSample(d, classes(v), seed=1)["mpg"],
    "a splitter's y": lambda d, v: next(pcf.CaretKFold(3, 1).split(d, v))[1],
    "a splitter's groups": lambda d, v: next(pcf.CaretGroupKFold(3, 1).split(d, None, v))[1],
}
WITH_A_VECTOR = {
    **{name: getattr(pcf, name) for name in ("postResample", "RMSE", "MAE", "R2")},
    "confusionMatrix": lambda a, b: pcf.confusionMatrix(a, b).table,
    "a dict of Series": lambda a, b: pcf.defaultSummary({"pred": a, "obs": b}),
    "upSample": lambda a, b: pcf.upSample(a, classes(b), seed=1)["x"],
    "rnorm": lambda a, b: pcf.rnorm(32, a, b, seed=1),
    "runif": lambda a, b: pcf.runif(32, a, b + 9, seed=1),
}
CALLS = {
    **{name: (call, lambda d: d) for name, call in WITH_A_TABLE.items()},
    **{f"{name}, vectors": (call, lambda d: d["gear"]) for name, call in WITH_A_VECTOR.items()},
}
SHUFFLED = CARS.iloc[pcf.sample(32, seed=1)]
REPEATED = CARS.iloc[pcf.sample(32, replace=True, seed=1)]


@pytest.mark.parametrize("name", CALLS)
def test_another_order_is_refused_and_leaves_the_stream(name):
    call, first = CALLS[name]
    before = pcf.get_stream().copy()
    with pytest.raises(pcf.InputError, match=r"another order.*\.loc\[.*\.to_numpy\(\)"):
        call(first(CARS), SHUFFLED["carb"])

    assert pcf.get_stream() == before


@pytest.mark.parametrize(
    "table", [SHUFFLED, REPEATED, CARS[3:]], ids=["shuffled", "repeats", "part"]
)
@pytest.mark.parametrize("name", CALLS)
def test_rows_taken_together_are_paired_by_position(name, table):
    call, first = CALLS[name]
    fresh = table.reset_index(drop=True)
    expected = call(first(fresh), fresh["carb"])

    assert_close(call(first(table), table["carb"]), expected)
    assert_close(call(first(table), table["carb"].to_numpy()), expected)
    if table is not SHUFFLED:
        assert_close(call(first(table), fresh["carb"]), expected)


@pytest.mark.parametrize("name", WITH_A_TABLE)
def test_a_table_without_an_index_clashes_with_none(name):
    call, columns = WITH_A_TABLE[name], SHUFFLED.to_dict("list")
    expected = call(SHUFFLED, SHUFFLED["carb"])

    assert_close(call(pl.DataFrame(columns), SHUFFLED["carb"]), expected)
    if "splitter" not in name:
        assert_close(call(columns, SHUFFLED["carb"]), expected)


def test_either_way_out_gives_rs_score(r):
    pred, obs = SHUFFLED["wt"], CARS["mpg"]
    code = "function(p, o) postResample(p, o)"

    assert_close(pcf.postResample(pred.loc[obs.index], obs), r(code, CARS["wt"], obs))
    assert_close(pcf.postResample(pred.to_numpy(), obs), r(code, pred, obs))


def test_series_in_a_dict_are_not_joined_on_their_labels(r):
    pred, obs = pd.Series([1.0, 2, 4]), pd.Series([1.0, 3, 3], [2, 5, 9])
    theirs = r("function(p, o) defaultSummary(data.frame(pred = p, obs = o))", pred, obs)

    assert_close(pcf.defaultSummary({"pred": pred, "obs": obs}), theirs)
    with pytest.raises(pcf.InputError, match="it has 2 for 3 rows"):
        pcf.defaultSummary({"pred": pred, "obs": obs[:2]})


INDEXES = {
    "integers": pd.Index,
    "text": lambda codes: pd.Index([f"row {code}" for code in codes]),
    "with a gap": lambda codes: pd.Index([code or np.nan for code in codes]),
    "dates": lambda codes: pd.to_datetime(codes, unit="D", utc=True),
    "categories": pd.CategoricalIndex,
    "two levels": lambda codes: pd.MultiIndex.from_tuples([divmod(code, 2) for code in codes]),
}


@pytest.mark.parametrize("kind", INDEXES)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=4))
def test_only_a_reordering_is_refused(kind, pairs):
    first, second = map(list, zip(*pairs, strict=True))
    a, b = (pd.Series(0, INDEXES[kind](codes)) for codes in (first, second))
    if first != second and sorted(first) == sorted(second):
        advice = "pass a.loc" if len(set(first)) == len(first) else "make the labels distinct"
        with pytest.raises(pcf.InputError, match=f"by label, {advice}"):
            reject_other_order(a, "a", b, "b")
    else:
        assert reject_other_order(a, "a", b, "b") is None


@pytest.mark.parametrize("kind", ["text", "dates", "two levels"])
def test_labels_of_another_kind_are_other_labels(kind):
    assert pcf.RMSE(pd.Series([1, 2], INDEXES[kind]([1, 0])), pd.Series([1, 2])) == 0


@pytest.mark.live
def test_the_twins_refuse_another_order_too():
    import r_compat

    for call in (
        lambda v: r_compat.RMSE(CARS["wt"], v),
        lambda v: r_compat.defaultSummary({"pred": CARS["wt"], "obs": v}),
        lambda v: r_compat.upSample(CARS, classes(v)),
        lambda v: r_compat.kfoldLM(CARS, 3, weights=v),
    ):
        with pytest.raises(pcf.InputError, match="another order"):
            call(SHUFFLED["carb"])
    assert r_compat.verify(pcf.kfoldLM, SHUFFLED.to_numpy(), 3, weights=SHUFFLED["carb"])
    assert r_compat.verify(pcf.upSample, SHUFFLED, classes(SHUFFLED["carb"]).tolist())

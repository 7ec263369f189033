"""na_roughfix, alone and as the `na_action` of a tree or a forest, against R's."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, lda, na_roughfix, randomForest, rpart
from support.datasets import dataset
from support.direct_parity import assert_same_as_r

AIR = dataset("airquality")


def gappy_table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(8, 14)
    table = pd.DataFrame(
        {
            "number": rng.normal(size=rows).round(2),
            "count": rng.integers(0, 9, rows).astype(float),
            "kind": pd.Categorical(rng.choice(list("abc"), rows), list("cab")),
            "rank": pd.Categorical(rng.choice(list("xy"), rows), list("yx"), ordered=True),
        }
    )
    for name in table:
        table.loc[rng.integers(0, rows, rng.integers(0, 5)), name] = np.nan
    return table


def test_random_tables_are_filled_as_in_r(r):
    tables = [gappy_table(seed) for seed in range(100)]
    code = """function(tables) do.call(rbind, lapply(tables, randomForest::na.roughfix))"""
    ours = pd.concat(map(na_roughfix, tables))
    assert ours.to_dict("list") == r(code, tables).to_dict("list")
    assert ours.dtypes.equals(tables[0].dtypes)


def test_text_booleans_and_whole_numbers_keep_their_labels_and_the_table_is_unchanged():
    table = pd.DataFrame(
        {
            "text": ["B", "a", None, "B", "a"],
            "flag": pd.array([True, None, True, False, True], "boolean"),
            "whole": pd.array([1, 2, None, 3, 4], "Int64"),
        },
        list("vwxyz"),
    )
    before, filled = table.copy(), na_roughfix(table)

    assert filled.loc["x", ["text", "whole"]].tolist() == ["a", 2.5]  # R sorts "a" before "B"
    assert filled.loc["w", "flag"]
    assert table.equals(before)
    assert na_roughfix([1, None, 4]).tolist() == [1, 2.5, 4]


def test_a_column_with_nothing_to_fill_from_is_refused():
    with pytest.raises(InputError, match="`x` has no values"):
        na_roughfix({"x": [np.nan, np.nan], "y": [1, 2]})
    with pytest.raises(InputError, match="`day` holds times"):
        na_roughfix({"day": pd.to_datetime(["2024-01-01", None])})


@pytest.mark.parametrize("function", [randomForest, rpart])
@pytest.mark.parametrize("subset", [None, "Wind > 9"])
def test_as_the_na_action_it_fills_the_chosen_rows(r, function, subset):
    month = AIR["Month"].astype("category").mask(AIR["Day"] % 7 == 0)
    table = AIR.assign(Month=month)
    options = {"ntree": 5} if function is randomForest else {"xval": 2}
    options |= {"subset": subset, "na_action": "na.roughfix", "newdata": table.dropna()[:9]}
    with pytest.warns(CaretWarning, match="missing values of `Ozone` too"):
        assert_same_as_r(r, function, "Ozone ~ .", table, **options)


def test_a_model_of_dummy_columns_refuses_it():
    with pytest.raises(InputError, match="`na_action` must be one of"):
        lda("Month ~ Ozone", AIR, na_action="na.roughfix")

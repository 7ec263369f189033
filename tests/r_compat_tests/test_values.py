"""What a value becomes in R, and what it is when it comes back."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds import InputError
from r_compat import RWarning, session

pytestmark = pytest.mark.live

DAY, MOMENT = datetime.date(2024, 2, 29), pd.Timestamp("2024-02-29 12:30:01.250001")
DESCRIBE = "function(x) list(class(x)[1], is.na(x), format(x[1], digits = 15))"


@pytest.mark.parametrize(
    ("values", "kind", "first"),
    [
        ([1.5, np.nan], "numeric", "1.5"),
        (pd.array([1.5, None], "Float64"), "numeric", "1.5"),
        (pd.array([7, None], "Int8"), "integer", "7"),
        (pd.array([7, None], "int64[pyarrow]"), "integer", "7"),
        (pd.array([-(2**31), None], "Int64"), "numeric", "-2147483648"),
        (pd.array([2**40 + 1, None], "UInt64"), "numeric", "1099511627777"),
        ([True, None], "logical", "TRUE"),
        (pd.array([False, None], "boolean"), "logical", "FALSE"),
        (["NA", None], "character", "NA"),
        (pd.array(["", None], "string[pyarrow]"), "character", ""),
        (pd.Categorical(["NA", None]), "factor", "NA"),
        (pd.Categorical([10, None], ordered=True), "ordered", "10"),
        (pd.cut([1, 9], [0, 5]), "ordered", "(0, 5]"),
        ([DAY, None], "Date", "2024-02-29"),
        ([datetime.date(1500, 1, 2), None], "Date", "1500-01-02"),
        (pd.array([DAY, None], pd.ArrowDtype(pa.date32())), "Date", "2024-02-29"),
        (
            [pd.Timestamp("2024-02-29 01:00", tz="Asia/Tokyo"), None],
            "POSIXct",
            "2024-02-28 16:00:00",
        ),
        ([pd.Timedelta("90s"), None], "difftime", "90 secs"),
        (pl.Series([7, None]), "numeric", "7"),
        (pl.Series(["b", None], dtype=pl.Enum(["b", "a"])), "factor", "b"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_type_arrives_with_its_missing_value_and_returns_with_it(in_r, values, kind, first):
    found, missing, spelt = in_r(DESCRIBE, values)

    assert (found[0], missing.tolist(), spelt[0]) == (kind, [False, True], first)
    assert pd.isna(session.call("identity", values)).tolist() == [False, True]


@pytest.mark.parametrize(
    "values",
    [[DAY], [MOMENT], [pd.Timedelta("1 days 2.000003s")], [2**53], [-(2**31) + 1], [0.1 + 0.2]],
)
def test_values_come_back_unchanged(values):
    assert list(session.call("identity", values)) == values


def test_a_factor_keeps_its_levels_their_order_and_the_unused_ones(in_r):
    sizes = pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True)

    assert in_r("function(x) x < 'M'", sizes).tolist() == [True, False]
    pd.testing.assert_extension_array_equal(session.call("identity", sizes), sizes)


def test_an_arrow_dictionary_keeps_its_levels_and_their_order():
    coded = pa.DictionaryArray.from_arrays([2, 0, None], ["S", "M", "L"], ordered=True)
    sizes = pd.Categorical(["L", "S", None], ["S", "M", "L"], ordered=True)
    returned = session.call("identity", pd.arrays.ArrowExtensionArray(coded))

    pd.testing.assert_extension_array_equal(returned, sizes)


def test_dates_and_difftimes_keep_their_units_there_and_back(in_r):
    made = """data.frame(day = as.Date(c("2024-02-29", NA)),
        stay = as.difftime(c(1.5, NA), units = "weeks"))"""
    table = in_r(f"function() {made}")

    assert (table["day"][0], table["stay"][0]) == (DAY, 1.5)
    assert in_r(f"function(d) identical(d, {made})", table).tolist() == [True]


def test_integer_categories_keep_their_order_however_large():
    levels = [10, 2, 2**60, 2**60 + 1]
    assert session.call("levels", pd.Categorical([2], levels)).tolist() == list(map(str, levels))


def test_integers_that_r_cannot_tell_apart_give_a_warning():
    with pytest.warns(RWarning, match="pass them as text"):
        session.call("identity", [2**60, 2**60 + 1])


@given(st.lists(st.text(st.characters(exclude_characters="\0", codec="utf-8")), min_size=1))
def test_any_text_stays_text(texts):
    assert session.call("identity", texts).tolist() == texts
    assert session.call("nchar", texts).tolist() == list(map(len, texts))


def test_latin1_text_from_r_is_decoded(in_r):
    code = "function() {x <- iconv('\\u00e9', 'UTF-8', 'latin1'); setNames(x, x)}"
    assert in_r(code).to_dict() == {"é": "é"}


@pytest.mark.parametrize(
    "value",
    [
        ["a\0"],
        pd.Series(["\ud800"], dtype=object),
        [1, "a"],
        {1, 2},
        object(),
        np.zeros((1, 1, 1)),
        pd.Categorical([1, "1"]),
    ],
    ids=range(7),
)
def test_what_r_cannot_hold_is_refused(value):
    with pytest.raises(InputError):
        session.call("identity", value)


def test_an_object_of_rs_pickles(in_r):
    twice = pickle.loads(pickle.dumps(in_r("function() function(x) 2 * x")))
    assert session.call(twice, 21).tolist() == [42]

"""The kinds of column and column name that a table may have."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pycaretfolds import CaretWarning, InputError, set_collation
from pycaretfolds.formula.design import build_design, design_of_columns
from pycaretfolds.formula.model_matrix import model_matrix
from support.checks import assert_close

MODEL_MATRIX = "function(text, data) model.matrix(as.formula(text), data)"


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_nullable_and_arrow_columns(r, mixed, assert_same_matrix, backend):
    formula = "y ~ . + I(k^2) + I(gap > 3) + factor(big) + ifelse(l, s, 'none')"
    data = mixed[["y", "k", "big", "l", "s", "gap", "day", "when", "span"]]
    converted = data.convert_dtypes(dtype_backend=backend)
    for row, name in enumerate(["k", "l", "s", "when", "span"]):
        converted.loc[row, name] = None
    if backend == "pyarrow":
        converted = converted.astype({"day": pd.ArrowDtype(pa.date32())})
    design = build_design(formula, converted)

    assert_same_matrix(design, r(MODEL_MATRIX, formula, data.iloc[5:]))
    assert_close(design.encoder.encode(data).matrix()[8:11], design.matrix()[8:11])


def test_arrow_dictionaries_and_polars_tables(r, mixed):
    import polars

    data = mixed[["x", "s", "l"]]
    theirs = r(MODEL_MATRIX, "~ .", data)
    coded = pd.arrays.ArrowExtensionArray(pa.array(data["s"].tolist()).dictionary_encode())

    assert_close(model_matrix("~ .", polars.from_pandas(data)), theirs)
    assert set(model_matrix("~ 0 + s", data.assign(s=coded))) == {"sapple", "sBanana", "scherry"}


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64", "float32"])
def test_small_types_neither_overflow_nor_xor(dtype):
    k = np.array([4, 6, 120], dtype)
    ours = model_matrix("~ 0 + I(k^2) + I(k * k * k * k * k) + I(-k)", {"k": k})
    assert ours.to_numpy().tolist() == [[v**2, v**5, -v] for v in (4, 6, 120)]


def test_any_column_name_is_data_not_code(r, assert_same_matrix):
    names = [
        "y`\n",
        "Intercept",
        "1",
        "(Intercept)",
        "a` + `b",
        "log(x)",
        "__import__('os')",
        "x\ny",
    ]
    data = pd.DataFrame(np.arange(24.0).reshape(3, 8), columns=names)
    design = design_of_columns(data, names[0])

    assert design.response_name == names[0]
    assert (design.matrix() == data.iloc[:, 1:]).all(axis=None)
    assert build_design(design.formula, data).names == design.names
    assert_same_matrix(design_of_columns(data, None), r(MODEL_MATRIX, "~ .", data))


def test_dates_far_from_today(r):
    written = ["9999-12-31", "1500-01-01", "2020-02-29"]
    days = r("function(x) as.numeric(as.Date(x))", written)
    ours = model_matrix("~ 0 + d + factor(d)", {"d": [*map(date.fromisoformat, written), None]})

    assert ours["d"].tolist() == days.tolist()
    assert list(ours)[1:] == [f"factor(d){day}" for day in sorted(written)]


def test_names_that_r_cannot_hold_work_too():
    data = pd.DataFrame({"": [1.0], ".": [2.0], "\0": [3.0]})
    assert design_of_columns(data, "").matrix().tolist() == [[2, 3]]


def test_text_levels_follow_the_collation(mixed):
    assert build_design("~ s", mixed).names == ("sBanana", "scherry")
    with set_collation("C"):
        assert build_design("~ s", mixed).names == ("sapple", "scherry")


def test_floats_are_not_copied_and_the_table_is_left_alone(mixed):
    before = mixed.copy()
    design = build_design("a ~ x + scale(z) + s * gap", mixed)

    assert np.shares_memory(design.columns[0], mixed["x"].to_numpy())
    assert list(design.factors) == ["s"]
    pd.testing.assert_series_equal(design.response, before["a"])
    pd.testing.assert_frame_equal(mixed, before)


def test_gaps_are_found_anywhere_in_a_long_table():
    values = np.random.RandomState(0).uniform(size=(70_000, 4))
    values[5, 1] = 1e200
    data = pd.DataFrame(values, columns=list("yabc"))
    assert build_design("y ~ .", data).complete is None

    data.loc[69_999, "c"] = data.loc[8192, "y"] = np.nan
    design, rows = build_design("y ~ .", data), np.arange(69_998, 0, -1)
    assert np.flatnonzero(~design.complete).tolist() == [8192, 69_999]
    assert (design.matrix(rows) == values[rows, 1:]).all()


def test_an_infinite_value_counts_only_where_it_is_used():
    data = pd.DataFrame({"y": [1, 2, np.nan], "x": [1, 2, np.inf], "z": [np.inf, 1, 2]})

    assert build_design("y ~ . - z + pmin(z, 5)", data).matrix([0, 1]).tolist() == [[1, 5], [2, 1]]
    with pytest.raises(InputError, match="`z` must have no infinite values"):
        build_design("y ~ .", data)


def test_only_gaps_that_a_transform_makes_get_a_warning(mixed, recwarn):
    build_design("y ~ log(gap)", mixed)
    assert not recwarn
    with pytest.warns(CaretWarning, match=r"log\(x\) is undefined in \d+ of 20 rows"):
        design = build_design("y ~ log(x)", mixed)
    assert design.complete.tolist() == (mixed["x"] > 0).tolist()


def test_a_small_tables_id_column_gets_a_warning(mixed):
    with pytest.warns(CaretWarning, match="id has a level for every row"):
        build_design("y ~ id", mixed.assign(id=[f"row {number}" for number in range(20)]))

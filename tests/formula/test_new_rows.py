"""Encoding new rows, and relearning on a training fold."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError
from pycaretfolds.formula.design import build_design
from support.checks import assert_close
from support.datasets import dataset

FIT_ON_SOME_ROWS = """function(text, data, rows) {
    fit <- lm(as.formula(text, env = asNamespace("splines")), data[rows, ])
    frame <- model.frame(terms(fit), data, xlev = fit$xlevels)
    list(x = model.matrix(terms(fit), frame), y = as.numeric(model.response(frame)))
}"""
DEPEND_ON_OTHER_ROWS = [
    *["I(x - mean(x))", "I(z > median(z))", "cut(x, 3)", "cut(z, quantile(z), include.lowest = T)"],
    *["I(scale(x)^2)", "poly(scale(x), 2)", "base::scale(x)", "polym(x, z, degree = 2)"],
    *["as.numeric(factor(z))", "x + offset(scale(z))"],
]


@pytest.mark.filterwarnings("ignore:.*extrapolated")
@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ ns(hp, 3) + factor(cyl)",
        "scale(mpg) ~ poly(wt, 2) * scale(hp)",
        "mpg ~ bs(disp, 5) + as.numeric(factor(am))",
        "mpg ~ ns(hp, knots = quantile(hp, 0.4))",
    ],
)
def test_relearning_is_lm_on_those_rows_then_predict(r, assert_same_matrix, formula):
    cars, rows = dataset("mtcars"), np.r_[0:14, 19:30, 3, 3]
    theirs = r(FIT_ON_SOME_ROWS, formula, cars, rows + 1)
    design = build_design(formula, cars)
    before = design.matrix()
    relearned = design.relearned(rows)

    assert_same_matrix(relearned, theirs["x"])
    assert_same_matrix(relearned.encoder.encode(cars), theirs["x"])
    assert_close(relearned.response, theirs["y"])
    assert (design.encoder.encode(cars).matrix() == before).all()


@pytest.mark.parametrize("right", DEPEND_ON_OTHER_ROWS)
def test_what_r_would_work_out_afresh_is_refused_where_it_differs(mixed, fresh, right):
    design = build_design(f"y ~ {right}", mixed)

    assert (design.encoder.encode(mixed).matrix() == design.matrix()).all()
    with pytest.raises(InputError, match="depends on the other rows"):
        design.encoder.encode(fresh)
    with pytest.raises(InputError, match="depends on the other rows"):
        design.relearned(np.arange(15))


def test_rows_too_few_for_the_degree_are_refused(mixed):
    with pytest.raises(InputError, match="Lower the degree"):
        build_design("y ~ poly(k, 2)", mixed).relearned(np.flatnonzero(mixed["k"] != 4))


@pytest.mark.parametrize(
    "right", ["x * a + log(z)", "poly(x, 2, raw = TRUE)", "cut(z, c(0, 9, 20))", "as.numeric(a)"]
)
def test_row_by_row_formulas_learn_nothing(mixed, right):
    assert not build_design(f"y ~ {right}", mixed).learns_from_rows


def test_columns_match_by_name_and_levels_by_label(mixed):
    formula = "y ~ a * s + o + I(o > 'c') + as.numeric(a) + relevel(factor(big), '7') + l - w"
    design = build_design(formula, mixed)
    new = mixed.drop(columns=["y", "w"]).iloc[:, ::-1]
    new = new.astype({"a": object, "s": "category", "big": float})
    new["o"] = new["o"].cat.reorder_categories(list("abcde"), ordered=False)

    for rows in ([3], [0, 1], range(20)):
        encoded = design.encoder.encode(new.iloc[rows])
        assert (encoded.names, encoded.response) == (design.names, None)
        assert (encoded.matrix() == design.matrix(np.array(rows))).all()


@pytest.mark.parametrize("column", ["x", "a", "s", "l", "day"])
def test_a_lone_missing_value_has_no_kind_to_clash(mixed, column):
    encoder = build_design("y ~ x + a + s + l + day", mixed).encoder
    assert encoder.encode(mixed.head(1).assign(**{column: None})).complete.tolist() == [False]


@pytest.mark.parametrize(
    ("right", "change", "message"),
    [
        ("s", {"s": "kiwi"}, "s has new levels.*'kiwi'.*knows 'apple'"),
        ("u", {"u": "q"}, "u has new levels.*'q'"),
        ("factor(k)", {"k": 5}, r"factor\(k\) has new levels.*'5'"),
        ("as.numeric(a)", {"a": "top"}, "a has new levels.*'top'"),
        ("x", {"x": "1.5"}, "'x' must hold numbers.*holds text"),
        ("a", {"a": 1}, "'a' must hold a factor.*holds numbers"),
        ("l", {"l": 1}, "'l' must hold booleans.*holds numbers"),
        ("day", {"day": pd.Timestamp("2020-01-01")}, "must hold dates.*holds date-times"),
        ("log(z)", {"z": 0.0}, r"`log\(z\)` must have no infinite"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(mixed, fresh, right, change, message):
    with pytest.raises(InputError, match=message):
        build_design(f"y ~ {right}", mixed).encoder.encode(fresh.assign(**change))


def test_a_missing_column_is_named_even_if_r_has_a_constant_of_that_name():
    encoder = build_design("~ log(pi)", pd.DataFrame({"pi": [1.0, 2.0]})).encoder
    with pytest.raises(InputError, match="column 'pi', but the new data has none"):
        encoder.encode(pd.DataFrame({"x": [1.0]}))


def test_the_encoder_holds_no_data():
    x = np.arange(50_000.0)
    data = pd.DataFrame({"x": x, "g": np.where(x % 2, "a", "b"), "id": pd.Categorical(x)})
    design = build_design("~ . - id + poly(x, 2) + splines::ns(x, 3) + factor(g)", data)
    assert len(pickle.dumps(design.encoder)) < 5_000

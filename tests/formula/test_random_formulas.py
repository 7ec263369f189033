"""Seeded random formulas against R: term algebra, coding, precedence and spelling."""

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds import InputError
from pycaretfolds.formula.design import build_design
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.syntax import spelt_name
from support.checks import assert_close

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

# Weighted column sums stand for the values, which keeps the recording small.
SUMMARIES = """function(texts, data) lapply(texts, function(text) {
    made <- model.matrix(as.formula(text), data)
    list(names = c("", colnames(made)), sums = as.vector(seq_len(nrow(made)) %*% made))
})"""


def random_terms(draw, depth):
    if depth == 0 or draw.random() < 0.15:
        return draw.choice(["a", "b", "l", "x", "z", "log(z)", "ordered(k)"])
    left, right = random_terms(draw, depth - 1), random_terms(draw, depth - 1)
    operator = draw.choice(["+", "+", "+", "-", "*", ":", ":", "/", "%in%", "^"])
    if operator == "^":
        return f"(({left} + {right})^{draw.choice([2, 2, 3, 9])})"
    return draw.choice(["{} {} {}", "({} {} {})"]).format(left, operator, right)


def random_arithmetic(draw, depth):
    if depth == 0:
        return draw.choice(["x", "z", "gap", "l", "2", "0.50", "3L", "1e-1"])
    left, right = random_arithmetic(draw, depth - 1), random_arithmetic(draw, draw.randrange(depth))
    forms = ["{}+{}", "{} -{}", "{}*{}", "{} / z+{}", "-{}^2*{}", "({}>{})", "({}|{})", "(!{}&{})"]
    return draw.choice([*forms, "({})-({})", "pmax({},{})"]).format(left, right)


def assert_match_r(r, designs, data):
    for (formula, design), theirs in zip(
        designs.items(), r(SUMMARIES, list(designs), data), strict=True
    ):
        rows = np.arange(len(data)) if design.complete is None else np.flatnonzero(design.complete)
        matrix = np.c_[np.ones((len(rows), int(design.intercept))), design.matrix(rows)]
        names = ["(Intercept)"] * design.intercept + list(design.names)

        assert names == theirs["names"][1:].tolist(), formula
        assert_close(np.arange(1, len(rows) + 1) @ matrix, theirs["sums"])


def test_term_algebra_is_rs(r, mixed):
    draw, data, designs = random.Random(1), mixed[["y", "a", "b", "l", "x", "z", "k"]], {}
    while len(designs) < 400:
        ending = draw.choice(["", "", " - 1", " + 0", " + ."])
        formula = f"y ~ {random_terms(draw, draw.choice([2, 3]))}{ending}"
        try:
            designs[formula] = build_design(formula, data)
        except InputError as error:
            if "no term on one side" not in str(error):
                raise
    assert_match_r(r, designs, data)


def test_precedence_and_spelling_are_rs(r, mixed):
    draw, data = random.Random(2), mixed[["x", "z", "gap", "l"]]
    formulas = [f"~ I(x * 0 + {random_arithmetic(draw, 3)})" for _ in range(200)]
    assert_match_r(r, {formula: build_design(formula, data) for formula in formulas}, data)


def test_names_get_backticks_where_r_gives_them(r):
    names = [
        "a.b",
        ".a",
        "._",
        ".1",
        "_a",
        "1",
        "a b",
        "if",
        "TRUE",
        "NA",
        "T",
        "in",
        "a-b",
        "a\\b",
    ]
    names += [
        "a`b",
        "a\nb",
        "a\tb",
        "a'\"b",
        "é",
        "e\u0301",
        "変数",
        "น้ำ",
        "กิน",
        "x²",
        "x٣",
        "µ",
        "€",
    ]
    theirs = r("function(x) vapply(x, function(n) deparse(as.name(n), backtick = TRUE), '')", names)
    assert [spelt_name(name) for name in names] == theirs.tolist()


@given(st.text(min_size=1).filter(lambda name: "\0" not in name and name != "."))
def test_any_name_is_read_back_from_its_spelling(name):
    assert parse(f"~ {spelt_name(name)}")[1].name == name


PIECES = [
    *"xg.01-+*/:^(),~!&=<`'",
    "%in%",
    "I(",
    "poly(",
    "cut(",
    "factor(",
    "c(",
    "ns(",
    "NA",
    "2",
]


@given(st.randoms(use_true_random=False).map(lambda draw: random.Random(draw.getrandbits(32))))
def test_any_text_gives_finite_columns_or_an_input_error(draw):
    data = pd.DataFrame({"x": [1.0, 2, 4, 8], "g": list("abab")})
    for _ in range(20):
        try:
            design = build_design("~" + " ".join(draw.choices(PIECES, k=draw.randint(1, 6))), data)
        except InputError:
            continue
        assert np.isfinite(design.matrix()[design.complete]).all()

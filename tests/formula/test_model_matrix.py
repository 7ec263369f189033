"""Formulas against R's model matrix, on the training rows and on new ones."""

import pickle

import numpy as np
import pytest

from pycaretfolds import CaretWarning
from pycaretfolds.formula.design import build_design
from pycaretfolds.formula.model_matrix import model_matrix
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

AS_LM = """function(text, data, new) {
    formula <- as.formula(text, env = asNamespace("splines"))
    frame <- model.frame(formula, data, drop.unused.levels = TRUE)
    terms <- delete.response(terms(frame))
    list(train = model.matrix(terms(frame), frame), rows = as.integer(rownames(frame)),
         response = as.numeric(model.response(frame)), name = names(frame)[1],
         offset = as.numeric(model.offset(frame)),
         new = if (!is.null(new))
             model.matrix(terms, model.frame(terms, new, xlev = .getXlevels(terms, frame))))
}"""

ALGEBRA = """
x + z; x * z; x:z; x / z; x %in% z; (x + z + w)^2; (x + z + w)**3 - x:z; x + z - 1; 0 + x
-1 + x; x + (z - 1); x - 1 + 1; x - (z + 0); 1; x + x; z:x + x; (x + z):(w + k); x * z * w - z
(x + z) / w; x / (z + w); (x + z) %in% w; x * z %in% w; +x; x + NULL; x + FALSE
x + offset(z); x + offset(log(z)) + offset(w); x * offset(z); x - gap; x - log(gap)
"""
FACTORS = """
a; a - 1; a + b; a * b; a:b; a:b - 1; a + a:b; a / b; b %in% a; x:a; x * a; a:x + b:x; x + a:b - 1
x:a + b - 1; a * b * x; a:b + a:s; (a + b + l)^2; o; o - 1; o * b; o:x; u; u * x; s; s:b; l; l - 1
l:x; l * a; sgap; sgap + gap; a * gap; `น้ำ`
"""
ARITHMETIC = """
I(x^2); I(k^2); I(-x^2); I(2^-x); I(w^2^3); I(x - z - w); I(x / z * w); I(x + z * w); I((x + z) * w)
I(k %% 3); I(x %% -1.5); I(x %/% 0.7); I(-k %% 3); I(x * 1e-3 + 1e5 + 100000L + 0x10 + .50)
I(pi * x); I(x * l); I(l + l); I(+l); I(gap^0)
"""
LOGIC = """
I(x > 0); x > 0; I(gap > 3); I(x >= 0 & z < 10); I(x <= 0 | gap > 3); I(x > 0 & gap > 3); !l
I(!x > 0 & l); I(k != 6); I(a == "hi"); I(s != 'apple'); I(k == "4"); I(sgap == "m"); I(o > "c")
I(k %in% c(4, 8)); I(s %in% c("apple", "cherry")); I(gap %in% 1:3); I(sgap %in% c("m", NA))
I(l == TRUE); I(l == T); is.na(gap); is.na(sgap); as.logical(k - 4); I(s == "\\u0061pple")
ifelse(x > 0, z, w); ifelse(gap > 3, 1, 0); ifelse(is.na(gap), 0, gap); ifelse(l, "yes", "No")
ifelse(x > 0, s, "other"); ifelse(l, x > 0, FALSE); ifelse(test = l, no = 1, yes = x)
ifelse(x > -1, x, NA); ifelse(gap > 3, "a", 1)
"""
MATHS = """
log(z) + log2(z) + log10(z) + log1p(z); log(z, 2); log(base = 3, z); log(z, b = 10); log(x)
sqrt(z) + exp(x) + expm1(x) + abs(x) + sign(x); floor(x) + ceiling(x) + trunc(x); round(x)
round(x, 1) + round(w, 1) + round(z, -1); sin(x) + cos(x) + tan(x) + atan(x) + asin(w) + acos(w)
sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(y) + atanh(w); gamma(w) + lgamma(z); base::log(z)
plogis(x) + qlogis(w) + pnorm(x) + qnorm(w); pmin(x, 1); pmax(x, w, 0.5); pmax(gap, 2)
pmin(gap, 2, na.rm = TRUE); log(Sepal.Length); log(lambda); `my var`; log(`my var`):`x`; 変数
pmax(l, x > 0); pmax(l)
"""
CONVERSIONS = """
factor(k); as.factor(k) * x; factor(big); factor(big * 1); factor(big * 2L); factor(w > 0.5)
factor(u); factor(o); ordered(k); as.ordered(s); factor(o, ordered = FALSE); droplevels(u)
factor(k, levels = c(8, 6, 4)); factor(k, c(8, 4)); factor(k, labels = c("S", "M", "L"))
factor(k, levels = c(4, 6, 8), labels = c("small", "small", "large")); factor(s, labels = "g")
ordered(s, levels = c("cherry", "apple", "Banana")); relevel(a, ref = "hi"); relevel(factor(k), 2)
as.numeric(a); as.numeric(l); as.integer(x); as.numeric(digits); as.numeric(factor(s))
as.character(k); as.numeric(as.character(factor(k))); cut(z, c(0, 5, 10, 20))
cut(x, c(-Inf, 0, 1, Inf), right = FALSE); cut(z, seq(0, 20, by = 10), labels = c("low", "high"))
cut(w, seq(0, 1, length.out = 4), dig.lab = 2, ordered_result = TRUE); cut(z, 0:4 * 5, FALSE)
cut(k, c(4, 6, 8), include.lowest = TRUE); cut(z, c(5, 10, 20))
"""
TIMES = """
day; when; span; as.numeric(day); I(as.numeric(when) / 3600); factor(day); day:x; poly(day, 2)
I(day - as.Date("2020-01-05")); I(day > as.Date("2020-01-05")); as.Date(when)
factor(as.Date(w * 2))
"""
BASES = """
poly(x, 1); poly(x, 3); poly(x, degree = 5); poly(z, 3, raw = TRUE); poly(gap, 2, raw = TRUE)
poly(x, z, degree = 2); poly(x, z, w, degree = 2, raw = TRUE); poly(x, 2) * b; poly(log(z), 2)
poly(x, 2):poly(z, 2); stats::poly(x, 2); poly(x, 2) + gap; scale(x); scale(gap); scale(x) * a
scale(x, scale = FALSE); scale(z, center = FALSE); scale(x, center = 1, scale = 2)
scale(z, center = min(z), scale = max(z) - min(z)); ns(x); ns(x, 3); splines::ns(z, df = 5)
ns(x, knots = c(1, -1)); ns(z, 4, intercept = TRUE); ns(gap, 2); ns(x, 3, Boundary.knots = c(-1, 1))
ns(z, knots = quantile(z, c(0.3, 0.6))); ns(x, 2) * b; ns(pmax(x, 0), 4); bs(x); bs(z, 6)
bs(gap, 4); bs(x, degree = 1, knots = 0); bs(z, df = 5, degree = 2, intercept = TRUE)
splines::bs(z, knots = c(5, 10), Boundary.knots = c(0, 25)); bs(x, 2); bs(z, knots = c(8, 8))
bs(pmax(z, 15), 4)
"""
#: R works these out afresh for new rows, so only the training rows are compared.
UNKEPT = """
cut(x, 3); cut(z, quantile(z), include.lowest = TRUE); I(x - mean(x)); I(x / sd(x) + var(z))
I(z > median(z)); I(gap / max(gap, na.rm = TRUE)); I(z / sum(z)); I(scale(x)^2); I(poly(x, 2))
polym(x, z, degree = 2); bs(z, Boundary.knots = range(z, 0))
"""
RESPONSES = """
log(y); y + z; y / z; y^2; -y; I(y > 5); y > 5; `my var`; gap; a; scale(y); factor(k)
"""


def cases(*blocks):
    lines = [line for block in blocks for line in block.strip().splitlines()]
    return [case for line in lines for case in line.split("; ")]


@pytest.fixture
def check(r, assert_same_matrix):
    def against_r(formula, data, new=None):
        design = build_design(formula, data)
        used = [name for name in data if name in formula or " ." in formula]
        theirs = r(AS_LM, formula, data[used], None if new is None else new[used])
        rows = np.arange(len(data)) if design.complete is None else np.flatnonzero(design.complete)

        assert (rows + 1).tolist() == theirs["rows"].tolist()
        assert_same_matrix(design, theirs["train"])
        assert_close([] if design.offset is None else design.offset[rows], theirs["offset"])
        if new is not None:
            encoder = pickle.loads(pickle.dumps(design.encoder))
            assert_same_matrix(encoder.encode(new), theirs["new"])
        return design, rows, theirs

    return against_r


@pytest.mark.parametrize(
    "right", cases(ALGEBRA, FACTORS, ARITHMETIC, LOGIC, MATHS, CONVERSIONS, TIMES, BASES)
)
def test_training_and_new_rows_get_rs_columns(check, mixed, fresh, right):
    if not right.isascii():
        pytest.importorskip("icu")
    check(f"y ~ {right}", mixed, fresh)


@pytest.mark.parametrize("right", cases(UNKEPT))
def test_summaries_of_the_training_rows_are_rs(check, mixed, right):
    design, _, _ = check(f"y ~ {right}", mixed)
    assert design.learns_from_rows


@pytest.mark.parametrize("left", cases(RESPONSES))
def test_the_left_side_is_arithmetic_and_stays_out_of_the_dot(check, mixed, left):
    data = mixed[["y", "z", "my var", "gap", "a", "k"]]
    design, rows, theirs = check(f"{left} ~ .", data)
    response = design.response.iloc[rows]

    assert design.response_name == theirs["name"][0]
    assert_close(
        response.cat.codes + 1 if response.dtype == "category" else response, theirs["response"]
    )


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("mtcars", "mpg ~ . - qsec + wt:hp"),
        ("mtcars", "mpg ~ poly(hp, 10) + ns(disp, 6)"),
        ("iris", "log(`Sepal.Length`) ~ .^2"),
        ("airquality", "Ozone ~ . - Solar.R"),
        ("esoph", "ncases ~ agegp + tobgp * alcgp"),
        ("quine", "Days ~ Sex / (Age + Eth * Lrn)"),
        ("warpbreaks", "breaks ~ log(breaks):wool + . * tension"),
    ],
)
def test_real_data(check, name, formula):
    data = dataset(name)
    check(formula, data, data.iloc[::9])


@pytest.mark.parametrize("formula", ["y ~ x + y", "y ~ a * y"])
def test_a_response_on_the_right_is_dropped_with_a_warning(check, mixed, formula):
    with pytest.warns(CaretWarning, match="response is also a term"):
        check(formula, mixed)


def test_high_degrees_on_skewed_data(r):
    data = dataset("BostonHousing")[["crim", "zn"]]
    formula = "~ poly(crim, 10) + splines::bs(zn, 8) + splines::ns(zn, 6)"
    theirs = r(
        "function(text, data) model.matrix(as.formula(text), data)[seq(1, 506, 20), ]",
        formula,
        data,
    )
    assert_close(model_matrix(formula, data).iloc[::20], theirs)


@pytest.mark.parametrize(
    "formula", ["~ u * x", "y ~ 0 + u + gap", "~ factor(gap > 9 | is.na(gap)) + gap"]
)
def test_model_matrix_keeps_unused_levels_and_the_index(r, mixed, formula):
    data = mixed[["y", "x", "u", "gap"]].set_axis(range(100, 120))
    theirs = r("function(text, data) model.matrix(as.formula(text), data)", formula, data)
    ours = model_matrix(formula, data)

    assert ours.columns.tolist() == theirs.columns.tolist()
    assert (ours.index - 99).tolist() == theirs.index.astype(int).tolist()
    assert_close(ours, theirs)

"""`ranger` grows R's trees: on published values, on real tables and on random ones."""

import pickle
from random import Random

import numpy as np
import pandas as pd
import pytest

import pycaretfolds
import r_compat
from pycaretfolds import CaretWarning, InputError, Stream, get_stream, predict, ranger
from pycaretfolds.core import compiled, threads
from pycaretfolds.models.ranger import generator
from support.datasets import dataset
from support.direct_parity import assert_same_as_r

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS, IRIS, AIR = dataset("mtcars"), dataset("iris"), dataset("airquality")
SERVO = dataset("Servo")[::2]

_I = np.arange(1, 50)
_A, _B = 1 + 7 * _I % 11, 1 + _I**2 % 13
PREDICTORS = pd.DataFrame({"a": _A, "b": _B, "f": pd.Categorical(_I % 5)})
NUMBERS = PREDICTORS.assign(y=(_A * _B + _I % 5) % 7 / 10)
CLASSES = PREDICTORS.assign(y=pd.Categorical((_A + _B + _I // 10) % 3))


@pytest.mark.parametrize(
    ("data", "options", "nodes", "error", "impurity", "permutation"),
    [
        (NUMBERS, {"splitrule": "variance"}, 300, 0.0613071733, 0.5525130502, -0.0085159183),
        (NUMBERS, {"splitrule": "extratrees"}, 280, 0.0512113754, 0.5122099123, -0.0006164525),
        (NUMBERS, {"splitrule": "maxstat"}, 54, 0.0510617646, 1.5753975554, -0.0030293371),
        (CLASSES, {"splitrule": "gini"}, 418, 0.7755102041, 12.9821494789, -0.0562267802),
        (
            CLASSES,
            {"splitrule": "extratrees", "probability": True},
            *(152, 0.5107124600, 5.3874072498, -0.0061651810),
        ),
    ],
)
def test_values_from_ranger_0_18(data, options, nodes, error, impurity, permutation):
    for measure, expected in {"impurity": impurity, "permutation": permutation}.items():
        for seed in (Stream(1), 570175512):
            fit = ranger("y ~ .", data, 10, 2, measure, seed=seed, **options)
            assert len(fit.forest.trees.child) == nodes
            assert fit.prediction_error == pytest.approx(error, abs=1e-10)
            assert fit.variable_importance["a"] == pytest.approx(expected, abs=1e-10)


def test_the_generic_gives_the_importance_that_was_asked_for():
    fit = ranger("y ~ .", NUMBERS, 10, 2, "impurity", seed=Stream(1))
    assert pycaretfolds.importance(fit)["a"] == pytest.approx(0.5525130502, abs=1e-10)
    with pytest.raises(InputError, match="has no importance"):
        pycaretfolds.importance(ranger("y ~ .", NUMBERS, 2))


def test_tied_votes_fall_as_in_r():
    stream = Stream(1)
    classes = predict(ranger("y ~ .", CLASSES, 2, seed=stream), CLASSES, seed=stream).predictions
    assert "".join(map(str, classes[:20])) == "12222020110002120221"
    assert stream.uniforms(1)[0] == pytest.approx(0.5728534, abs=1e-7)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({}, 5.7450327918),
        ({"replace": False}, 5.9362294384),
        ({"case_weights": range(1, 33)}, 6.4377412354),
    ],
)
def test_errors_on_mtcars_from_r(options, error):
    fit = ranger("mpg ~ .", CARS, seed=Stream(1), **options)
    assert fit.prediction_error == pytest.approx(error, abs=1e-10)


def test_the_generator_and_its_shuffle():
    state, items = np.empty(generator.WORDS + 1, np.uint64), np.arange(8)
    with np.errstate(over="ignore"):
        generator.start(state, 1)
        generator.shuffle(state, items)
        generator.start(state, 5489)
        words = [generator.next_word(state) for _ in range(10_000)]
    assert items.tolist() == [6, 7, 4, 0, 1, 3, 2, 5]
    assert words[-1] == 9981545732273789042  # as the C++ standard requires of mt19937_64


CALLS = {
    "classes": ("Species ~ .", IRIS[::2], {"num_trees": 4, "importance": "impurity"}),
    "a class with no rows": ("Species ~ .", IRIS[:100:3], {"probability": True}),
    "an expression": ("log(mpg) ~ wt + cyl", CARS, {"keep_inbag": True, "num_trees": 3}),
    "ordered levels": ("Class ~ .", SERVO, {"respect_unordered_factors": True, "mtry": 2.7}),
    "gaps": ("Temp ~ .", AIR[:60], {"importance": "permutation"}),
    "booleans": ("I(mpg > 20) ~ wt + hp", CARS, {"num_trees": 2}),
    "numbers as classes": ("gear ~ .", CARS, {"classification": True, "num_trees": 4}),
    "numbers' probabilities": ("cyl ~ .", CARS, {"probability": True}),
    "weights by name": ("mpg ~ hp + qsec", CARS, {"case_weights": "wt", "oob_error": False}),
    "x and y": (None, None, {"x": CARS[["wt", "hp"]], "y": CARS["mpg"]}),
    "an outcome by name": (None, CARS, {"dependent_variable_name": "hp"}),
}


@pytest.mark.parametrize("case", CALLS)
def test_a_call_is_rs(r, case):
    formula, data, options = CALLS[case]
    arguments = {"formula": formula, "data": data, "num_trees": 12} | options
    given = {name: value for name, value in arguments.items() if value is not None}
    assert_same_as_r(r, ranger, **given)


def random_table(random, rows, classes, gaps):
    """Columns with ties and without, and factors with few levels, many, and unused ones."""
    numbers, columns = np.random.RandomState(random.randrange(2**31)), {}
    for position in range(random.choice([1, 2, 4, 7, 31 if rows < 100 else 3])):
        kind = random.choice(["factor", "text", "ordered", "ties", "ties", "distinct", "distinct"])
        levels = random.choice([2, 3, 6, 9, 53 if position == 1 else 4])
        codes = numbers.randint(random.random() < 0.2, levels, rows)
        labels = pd.Categorical.from_codes(codes, [f"l{code:02}" for code in range(levels)])
        column = pd.Series(
            {
                "factor": labels,
                "text": labels.astype(object),
                "ordered": labels.as_ordered(),
                "ties": codes / 10,
                "distinct": numbers.standard_normal(rows),
            }[kind]
        )
        columns[f"v{position}"] = column.mask(gaps & (numbers.random_sample(rows) < 0.15))
    y = np.round(codes + numbers.standard_normal(rows), random.choice([0, 1, 5]))
    if classes:
        y = pd.Categorical([f"c{one:02}" for one in numbers.permutation(rows) % classes])
    return pd.DataFrame(columns).assign(y=y)


def random_call(seed, sizes=(12, 31, 60, 150, 400)):
    random = Random(seed)
    rows = random.choice(sizes)
    classes = random.choice([0, 0, 0, 2, 2, 3, 5, 35 if rows > 100 else 4])
    rule = random.choice(["extratrees", *(["gini"] if classes else ["variance", "maxstat"])])
    gaps = rule in ("gini", "variance") and random.random() < 0.35
    data = random_table(random, rows, classes, gaps)
    width, few_levels = data.shape[1] - 1, "v1" not in data or data["v1"].dtype.kind == "f"
    partitions = rule == "extratrees" or (rule != "maxstat" and few_levels and not gaps)
    factor_rules = ["ignore", *["order"] * (classes < 3), *["partition"] * partitions]
    optional = {
        "mtry": random.choice([1, min(2, width), random.randint(1, width)]),
        "min_node_size": random.choice([1, 3, 12]),
        "min_bucket": random.randint(2, 5),
        "max_depth": random.randint(1, 5),
        "replace": False,
        "scale_permutation_importance": True,
        "respect_unordered_factors": random.choice(factor_rules),
        "sample_fraction": 0.6,
    }
    if classes:
        optional["probability"] = True
        optional["class_weights"] = [random.randint(1, 8) / 10 for _ in range(classes)]
    if rule == "extratrees":
        optional["num_random_splits"] = random.randint(2, 4)
    if rule == "maxstat":
        optional["alpha"] = random.choice([0.1, 0.9])
    options = {name: value for name, value in optional.items() if random.random() < 0.35}
    if (sampling := random.random()) < 0.25:
        options["case_weights"] = [(row % 9) / 3 for row in random.sample(range(rows), rows)]
    elif sampling < 0.45 and classes in (2, 3):
        options["sample_fraction"] = [random.choice([0.1, 0.15, 0.25]) for _ in range(classes)]
    options["importance"] = random.choice(["impurity", "permutation"])
    # With few trees, equal importances leave a standard error of mere rounding.
    trees = 10 if "scale_permutation_importance" in options else random.choice([2, 4, 10])
    return data, options | {"splitrule": rule, "num_trees": trees}


@pytest.mark.parametrize("seed", range(12))
def test_a_random_fit_is_rs(r, seed):
    data, options = random_call(seed, sizes=(12, 31, 60))
    assert_same_as_r(r, ranger, "y ~ .", data, seed=seed, **options)


@pytest.mark.live
@pytest.mark.parametrize("first", range(100, 340, 40))
def test_many_random_fits_are_rs(first):
    for seed in range(first, first + 40):
        data, options = random_call(seed)
        try:
            assert_same_as_r(None, ranger, "y ~ .", data, seed=seed, newdata=data, **options)
        except AssertionError as error:
            error.add_note(f"with seed {seed}: {options}")
            raise


@pytest.mark.live
@pytest.mark.parametrize("classes", [0, 3])
def test_gaps_in_small_nodes_of_a_large_table_go_where_rs_do(classes):
    numbers = np.random.RandomState(classes)
    x = pd.DataFrame(numbers.standard_normal((900, 6))).add_prefix("v")
    y = pd.Categorical(numbers.randint(0, 3, 900)) if classes else x["v0"].round(1) + x["v1"] ** 2
    x = x.round({"v4": 0, "v5": 0}).mask(numbers.random_sample(x.shape) < 0.2)
    assert_same_as_r(None, ranger, "y ~ .", x.assign(y=y), num_trees=40, mtry=4)


def test_a_number_as_seed_is_rangers_own(r):
    code = """function(d) {
        fit <- ranger::ranger(Species ~ ., d, num.trees = 2, seed = 42)
        list(as.character(predict(fit, d, seed = 7)$predictions),
             predict(fit, d, predict.all = TRUE)$predictions)
    }"""
    before, flowers = get_stream().copy(), IRIS[50::3]
    fit = ranger("Species ~ .", flowers, num_trees=2, seed=42)
    classes, by_tree = r(code, flowers)
    assert fit.predict(flowers, seed=7).predictions.tolist() == list(classes)
    assert get_stream() == before
    assert (predict(fit, data=flowers, predict_all=True).predictions.to_numpy() == by_tree).all()


def test_incomplete_rows_can_be_left_out(r):
    code = """function(d) ranger::ranger(
        Temp ~ ., d, num.trees = 9, na.action = "na.omit", seed = 1)$predictions"""
    ours = ranger("Temp ~ .", AIR[:40], 9, na_action="na.omit", seed=1).predictions
    assert ours.index.equals(AIR[:40].dropna().index)
    np.testing.assert_array_equal(ours, r(code, AIR[:40]))


def test_rangers_regression_scores_gaps_twice(r):
    code = """function(d) sapply(c(0, 1000), function(shift) ranger::ranger(
        x = d[c("Ozone", "Solar.R")], y = d$Temp + shift, num.trees = 50, seed = 1)$r.squared)"""
    x = AIR[["Ozone", "Solar.R"]]
    with pytest.warns(CaretWarning, match="twice when it scores a split"):
        ours = [ranger(x=x, y=AIR["Temp"] + shift, num_trees=50, seed=1) for shift in (0, 1000)]
    theirs = r(code, AIR)
    assert theirs[0] != pytest.approx(theirs[1], abs=1e-3)  # a sound score ignores a shift
    assert [fit.r_squared for fit in ours] == pytest.approx(theirs, abs=1e-12)


def test_a_gap_in_a_partitioned_factor_is_refused(r):
    code = """function(d) {
        fit <- ranger::ranger(Class ~ ., d, num.trees = 9, splitrule = "extratrees", seed = 1)
        sapply(c(NA, "A"), function(level)
            predict(fit, transform(d, Motor = factor(level, levels(Motor))))$predictions[1:9])
    }"""
    as_gap, as_first_level = np.asarray(r(code, SERVO)).T
    assert (as_gap == as_first_level).all()
    fit = ranger("Class ~ .", SERVO, 9, splitrule="extratrees")
    with pytest.raises(InputError, match="'Motor' has missing values"):
        fit.predict(SERVO.assign(Motor=SERVO["Motor"].shift()))


def everything(fit, data):
    parts = [*fit.verified_parts().values(), fit.predict(data, seed=1).predictions]
    return [np.asarray(part).tobytes() if np.ndim(part) == 0 else str(part) for part in parts] + [
        part.tobytes() for part in (*fit.forest.trees, fit.variable_importance.to_numpy())
    ]


@pytest.mark.parametrize("seed", range(8))
def test_results_depend_neither_on_threads_nor_on_compilation(monkeypatch, seed):
    data, options = random_call(seed, sizes=(31,))
    monkeypatch.setattr(compiled, "INTERPRETED_STEPS", np.inf)
    interpreted = everything(ranger("y ~ .", data, seed=3, num_threads=1, **options), data)
    monkeypatch.setattr(compiled, "INTERPRETED_STEPS", 0)
    monkeypatch.setattr(threads, "STEPS_WORTH_THREADS", 0)
    with threads.using_threads(3):
        assert everything(ranger("y ~ .", data, seed=3, **options), data) == interpreted


def test_a_forest_survives_pickling_and_reads_columns_by_name():
    fit = ranger("Class ~ .", SERVO, 5, respect_unordered_factors="order")
    new = SERVO.iloc[::-1, ::-1].astype({"Motor": str})
    again = pickle.loads(pickle.dumps(fit)).predict(new)
    assert again.predictions.equals(fit.predict(SERVO).predictions[::-1])
    assert "Sample size:                      84" in str(again)
    assert "ranger(formula = Class ~ ., data = data, num.trees = 5" in str(fit)


MANY_LEVELS = pd.DataFrame({"y": range(120), "f": pd.Categorical(np.arange(120) % 60)})


@pytest.mark.parametrize(
    ("formula", "data", "options", "message"),
    [
        ("mpg ~ .", CARS, {"mtry": 11}, "at most the number of predictors, 10"),
        ("mpg ~ .", CARS, {"splitrule": "gini"}, "one of 'variance', 'extratrees', 'maxstat'"),
        ("mpg ~ .", CARS, {"splitrule": "poisson"}, "'poisson' is not supported"),
        ("mpg ~ .", CARS, {"importance": "impurity_corrected"}, "is not supported"),
        ("mpg ~ .", CARS, {"sample_fraction": 0.01}, "leaves none of the 32 rows"),
        ("mpg ~ .", CARS, {"class_weights": [1, 2]}, "the outcome is numeric"),
        ("mpg ~ .", CARS, {"case_weights": "am", "replace": False}, "only 13 have a weight"),
        ("mpg ~ .", CARS, {"case_weights": [0] * 32}, "weight"),
        ("mpg ~ .", CARS, {"seed": 0}, "`seed` must be a whole number of at least 1"),
        ("Temp ~ .", AIR, {"splitrule": "extratrees"}, "some in 'Ozone', 'Solar.R'"),
        ("Temp ~ .", AIR, {"na_action": "na.fail"}, "missing"),
        ("Ozone ~ .", AIR, {}, "missing"),
        ("Species ~ .", IRIS, {"class_weights": [1, 0, 1]}, "above 0"),
        ("Species ~ .", IRIS, {"class_weights": {"setosa": 1}}, "a list of 3 numbers"),
        ("Species ~ .", IRIS, {"sample_fraction": [0.5] * 3, "replace": False}, "that has 50"),
        ("Motor ~ .", SERVO, {"respect_unordered_factors": "order"}, "more than two classes"),
        ("y ~ .", MANY_LEVELS, {"splitrule": "extratrees"}, "60 levels, and the limit is 53"),
    ],
)
def test_what_ranger_refuses(formula, data, options, message):
    before = get_stream().copy()
    with pytest.raises(InputError, match=message):
        ranger(formula, data, 3, **options)
    assert get_stream() == before


def test_a_search_that_would_not_end_is_refused():
    data = MANY_LEVELS.assign(f=pd.Categorical(np.arange(120) % 40))
    with pytest.raises(InputError, match="too many sets to try"):
        ranger("y ~ .", data, respect_unordered_factors="partition")


def test_rs_other_arguments_are_refused_by_name():
    with pytest.raises(TypeError, match="R's argument 'quantreg' is not supported"):
        ranger("mpg ~ .", CARS, quantreg=True)
    with pytest.raises(InputError, match="'se' is not supported"):
        ranger("mpg ~ .", CARS, 3).predict(CARS, type="se")


@pytest.mark.live
def test_verify_notices_another_forest():
    report = r_compat.verify(ranger, "Species ~ .", IRIS, num_trees=5, importance="impurity")
    assert report
    assert not r_compat.compare(ranger("Species ~ .", IRIS, 5, seed=2), report.theirs)
    assert r_compat.verify(pycaretfolds.importance, report)
    ours, theirs = (
        package.predict(package.ranger("mpg ~ .", CARS, 5, seed=2), CARS).predictions
        for package in (pycaretfolds, r_compat)
    )
    assert ours.tolist() == theirs.tolist()

"""`rpart` called directly, against R's."""

import numpy as np
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    RpartTree,
    Stream,
    predict,
    printcp,
    prune,
    rpart,
    rpart_control,
    summary,
    varImp,
)
from r_compat import verify
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.train_parity import train_both
from support.tree_cases import WITH_PROBABILITIES, case, table_with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def random_call(seed):
    """Return a table with ties, factors and often gaps, and arguments that suit it."""
    x, y, weights = table_with_gaps(seed, rows=60 + seed % 7 * 15)
    random, classes = np.random.RandomState(seed), seed % 4 and 1 + seed % 4
    if random.rand() < 0.4:
        x = x.ffill().bfill()
    choices = {
        "cp": [0, 0.003, 0.05, 0.6, -1],
        "minsplit": [2, 5, 12],
        "minbucket": [1, 3],
        "maxdepth": [1, 3],
        "maxcompete": [0, 2],
        "maxsurrogate": [0, 1],
        "usesurrogate": [0, 1],
        "xval": [0, 3, len(x)],
        "na_action": ["na.omit"] if len(x.dropna()) > 30 else [None],
        "cost": [0.5 + random.rand(x.shape[1])],
    }
    parms = {
        "split": ["information"],
        "prior": [
            {2: [0.25, 0.75], 3: [0.5, 0.25, 0.25], 4: [0.125, 0.125, 0.25, 0.5]}.get(classes)
        ],
        "loss": [random.randint(1, 4, (classes, classes)) * (1 - np.eye(classes))],
    }

    def some(options):
        drawn = {name: one[random.randint(len(one))] for name, one in options.items()}
        return {
            name: one for name, one in drawn.items() if random.rand() < 0.25 and one is not None
        }

    arguments = some(choices) | {"weights": weights, "parms": (classes and some(parms)) or None}
    if "usesurrogate" in arguments:
        arguments["xval"] = 0
    return x.assign(y=y.mask(random.rand(len(y)) < random.choice([0, 0.03]))), arguments


def assert_same_reports(formula, data, seed, **arguments):
    """The summary and the cp table, of a tree and of its pruned form."""
    tree = verify(rpart, formula, data, seed=seed, **arguments)
    cps = tree.ours.cptable["CP"]
    pruned = verify(prune, tree, cps[len(cps) // 2])
    for report in (tree, pruned, verify(summary, tree), verify(printcp, pruned)):
        report.raise_for_mismatch()


@pytest.mark.live
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_calls_equal_live_r(first):
    for seed in range(first, first + 50):
        data, arguments = random_call(seed)
        if seed % 9:
            assert_same_as_r(None, rpart, "y ~ .", data, seed=seed, **arguments)
        else:
            assert_same_reports("y ~ .", data, seed, **arguments)


@pytest.mark.parametrize("seed", [2, 4, 5, 15])
def test_a_slice_of_those_calls(r, seed):
    data, arguments = random_call(seed)
    assert_same_as_r(r, rpart, "y ~ .", data, seed=seed, **arguments)


@pytest.mark.parametrize("name", ["iris", "mtcars", "Servo"])
def test_real_tables_and_their_pruned_trees(r, name):
    assert_same_as_r(r, rpart, *case(name), then=lambda package, fit: package.prune(fit, 0.05))


@pytest.mark.live
@pytest.mark.parametrize("name", ["BostonHousing", "Glass", "Sacramento", "Sonar", "tips", "esoph"])
def test_the_summaries_of_real_tables(name):
    assert_same_reports(*case(name), seed=1)


def test_the_published_cp_table_of_iris():
    assert rpart(*case("iris"), seed=1).cptable["xerror"].round(8).tolist() == [1.14, 0.63, 0.11]


def test_the_summary_and_printcp_are_rs(r):
    code = """function(data) {
        set.seed(1)
        rpart <- rpart::rpart
        fit <- rpart(Ozone ~ ., data, cp = 0.05)
        lapply(c(summary, rpart::printcp), function(show) capture.output(invisible(show(fit))))
    }"""
    data = dataset("airquality")
    fit = rpart("Ozone ~ .", data, cp=0.05, seed=1)
    for ours, theirs in zip((summary(fit), printcp(fit)), r(code, data), strict=True):
        assert [line.rstrip() for line in str(ours).splitlines()] == [
            line.rstrip() for line in "\n".join(theirs).rstrip().splitlines()
        ]


def test_old_sampling_given_folds_and_a_control(r):
    control = {"minbucket": 3, "cp": 0.02}
    assert_same_as_r(r, rpart, *case("mtcars"), control=control, sample_kind="Rounding")
    assert_same_as_r(r, rpart, *case("mtcars"), xval=np.arange(32) % 4 + 1)
    assert_same_as_r(r, rpart, *case("mtcars"), xval=1)


def test_a_numeric_outcome_as_classes_keeps_its_labels(r):
    fit = assert_same_as_r(r, rpart, "gear ~ mpg + wt", dataset("mtcars"), method="class")

    assert predict(fit, type="class").cat.categories.tolist() == [3, 4, 5]
    assert predict(fit).columns.tolist() == [3, 4, 5]


def test_a_last_class_with_no_rows_has_probability_zero_where_r_stops(r):
    fit = assert_same_as_r(r, rpart, "Species ~ .", dataset("iris")[:100])
    assert not predict(fit)["virginica"].any()


def test_a_tree_with_no_split_is_not_cross_validated(r):
    with pytest.warns(CaretWarning, match="its xerror is 0, as in R"):
        fit = assert_same_as_r(r, rpart, *case("mtcars"), cp=0.9)
    assert not varImp(fit)["Overall"].any()


def test_light_classes_get_rs_probabilities_and_a_warning(r):
    data = dataset("iris")[20:]
    with pytest.warns(CaretWarning, match="distorts rpart's probabilities"):
        assert_same_as_r(r, rpart, "Species ~ Sepal.Width", data, weights=np.full(130, 1 / 130))


def test_xerror_is_refused_where_r_counts_other_rows_errors(r):
    """At the last cp, each held-out loss is that of the tree that `xpred.rpart` grows."""
    code = """function(data) sapply(c(2, 0), function(use) {
        folds <- rep_len(1:3, nrow(data))
        fit <- rpart::rpart(Temp ~ ., data, usesurrogate = use, xval = folds)
        held_out <- rpart::xpred.rpart(fit, folds)
        sum((held_out[, ncol(held_out)] - data$Temp)^2) / fit$frame$dev[1] -
            fit$cptable[nrow(fit$cptable), "xerror"]
    })"""
    data = dataset("airquality")
    usual, without = np.abs(r(code, data))

    assert usual < 1e-8 < without
    with pytest.raises(InputError, match="stop short of a leaf"):
        rpart("Temp ~ .", data, usesurrogate=0)


def test_leaves_of_no_rows_are_refused_where_they_stunt_rs_tree(r):
    code = """function(data) sapply(1:2, function(minsplit) {
        nrow(rpart::rpart(y ~ ., data, minsplit = minsplit, xval = 0)$frame)
    })"""
    data = random_call(0)[0]
    stunted, whole = r(code, data)

    assert stunted < whole
    with pytest.raises(InputError, match="minbucket=0"):
        rpart("y ~ .", data, minsplit=1)
    assert_same_as_r(r, rpart, *case("iris"), minsplit=1)


def test_a_constant_outcome_is_refused_where_r_has_no_cp(r):
    assert np.isnan(r("function() rpart::rpart(y ~ x, data.frame(x = 1:30, y = 1))$cptable[1]"))
    with pytest.raises(InputError, match="the outcome is constant"):
        rpart("y ~ x", {"x": range(30), "y": [1] * 30})


def test_a_setting_beside_control_is_refused_as_r_ignores_it(r):
    code = "function() rpart::rpart(mpg ~ ., mtcars, cp = 0.3, control = list(xval = 0))$control$cp"
    assert r(code) == 0.01
    with pytest.raises(InputError, match="ignores `cp` beside `control`"):
        rpart(*case("mtcars"), cp=0.3, control={"xval": 0})


@pytest.mark.parametrize("given", [{}, {"minsplit": 5}, {"minbucket": 4, "cp": 0, "maxdepth": 3}])
def test_rpart_control_is_rs(r, given):
    theirs = r("function(given) unlist(do.call(rpart::rpart.control, as.list(given)))", given)
    assert rpart_control(**given) == theirs.to_dict()


@pytest.mark.parametrize("options", [{"surrogates": True}, {"competes": False}])
def test_the_options_of_varimp(r, options):
    code = "function(options) do.call(varImp, c(list(rpart::rpart(Species ~ ., iris)), options))"
    assert_close(
        varImp(rpart(*case("iris")), **options).sort_index(), r(code, options).sort_index()
    )


def test_train_takes_priors_and_losses_and_returns_the_same_kind_of_tree(r):
    parms = {"prior": [0.75, 0.25], "loss": np.array([[0, 1.0], [3, 0]])}
    formula, data = case("PimaIndiansDiabetes")
    arguments = {"control": WITH_PROBABILITIES, "parms": parms, "newdata": data[:20]}
    both = train_both(r, formula, data[:200], "rpart", importance=True, **arguments)

    both.assert_same()
    assert isinstance(both.ours.finalModel, RpartTree)
    assert_close(predict(both.ours.finalModel, data[:20]), both.theirs["prob"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "poisson"}, "'poisson' is not supported"),
        ({"method": "anova"}, "needs numbers for this outcome"),
        ({"surrogatestyle": 1}, "surrogatestyle=1 is not supported"),
        ({"maxdepth": 31}, "`maxdepth` must be at most 30"),
        ({"control": {"minsplitt": 3}}, "Did you mean 'minsplit'"),
        ({"xval": [1, 2]}, "each of the 150 rows"),
        ({"xval": [1] * 150}, "one fold holds all the rows"),
        ({"cost": [1, 2]}, "4 positive numbers"),
        ({"parms": {"prior": [0.5, 0.2, 0.2]}}, "3 shares that add up to 1"),
        ({"parms": {"prior": "equal"}}, "must be numbers"),
        ({"parms": {"loss": np.ones((3, 3))}}, "zeros on its diagonal"),
    ],
)
def test_a_refusal_names_the_cause_and_leaves_the_stream(arguments, message):
    stream = Stream(1)
    with pytest.raises(InputError, match=message):
        rpart(*case("iris"), seed=stream, **arguments)
    assert stream == Stream(1)


def test_a_regression_tree_has_no_classes():
    with pytest.raises(InputError, match='method="class"'):
        predict(rpart("am ~ .", dataset("mtcars")), type="class")

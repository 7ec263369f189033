"""`roc`, `auc`, `ci_auc`, `coords` and `roc_test` against pROC."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import r_compat
from pycaretfolds import CaretWarning, InputError, auc, ci_auc, coords, get_stream, roc, roc_test
from support.checks import assert_close
from support.datasets import dataset
from support.live import run_r

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS, IRIS = dataset("mtcars"), dataset("iris")
IN_PROC = """function(calls) lapply(calls, function(call) {
    said <- character()
    traced <- function(name, table) withCallingHandlers(
        if (call$by_formula) {
            do.call(pROC::roc, c(list(reformulate(name, "y"), table), call$options))
        } else {
            y <- table$y
            assign(name, table[[name]])
            do.call(pROC::roc, c(list(quote(y), as.name(name)), call$options))
        },
        message = function(condition) {
            said <<- c(said, conditionMessage(condition))
            invokeRestart("muffleMessage")
        })
    roc1 <- traced("a", call$table)
    roc2 <- traced("b", if (call$same_rows) call$table else call$table[-1, ])
    interval <- pROC::ci.auc(roc1, call$level)
    test <- pROC::roc.test(roc1, roc2, "delong", alternative = call$side, conf.level = call$level)
    list(
        said = paste(said, collapse = ""),
        curve = unname(cbind(roc1$thresholds, roc1$specificities, roc1$sensitivities)),
        numbers = as.numeric(c(roc1$auc, interval, unlist(test[c(
            "statistic", "p.value", "estimate", "conf.int", "parameter")]))),
        printed = c(tail(capture.output(roc1), 2), capture.output(interval), capture.output(test)),
        points = lapply(call$points, function(arguments) {
            found <- do.call(pROC::coords, c(list(roc1), arguments))
            list(names(found), unname(as.matrix(found)) + 0)
        })
    )
})"""


def random_call(seed, sizes):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    n = int(rng.choice(sizes))
    is_case = rng.random(n) < pick(0.5, 0.5, 0.1)
    is_case[:8] = [False, True] * 4
    classes = pick(["no", "yes"], ["b", "B"], [0, 1], [False, True], [10.0, 2.0], ["z", "k"])
    y = pd.Series(np.take(classes, is_case * 1))
    if classes[0] == "z":
        y = y.where((rng.random(n) > 0.2) | (y.index < 8), "m")
        y = y.astype(pd.CategoricalDtype(list("zkm")))
    table = pd.DataFrame({"y": y})
    for name in "ab":
        scores = rng.normal(size=n) + is_case * pick(0, 1, 2, -1)
        table[name] = pick(scores, scores.round(1), scores.round(), 1 + scores.round(1) * 2**-49)
    if rng.random() < 0.15:
        grades = pick(["lo", "mid", "hi"], ["1", "2.5", "10"])
        table["a"] = pd.Categorical(rng.choice(grades, n), grades, ordered=True)
    if rng.random() < 0.4:
        table = table.astype({"y": "boolean"} if y.dtype == bool else {})
        table = table.mask((rng.random((n, 3)) < 0.1) & (np.arange(n) >= 8)[:, None])
    options = {"percent": pick(False, False, True), "direction": pick("auto", "auto", "<", ">")}
    options |= pick({}, {}, {"levels": classes[::-1]})
    full = 100 if options["percent"] else 1
    rates = full * np.array([0, 0.25, 0.5, 0.9, 1, 1 / 3])
    best = {"x": "best", "best.method": pick("youden", "closest.topleft")}
    return {
        "seed": seed,
        "table": table,
        "options": options,
        "by_formula": pick(True, False),
        "same_rows": pick(True, True, False),
        "level": pick(0.95, 0.9, 0.995),
        "side": pick("two.sided", "less", "greater"),
        "points": [
            best | {"best.weights": pick([1, 0.5], [3, 0.2]), "ret": pick("all", ["t", "topleft"])},
            {"x": "local maximas"},
            {"x": [0, 1, -0.3, 2.5, np.inf, -np.inf], "ret": ["thr", "sens", "ppe", "acc"]},
            {"x": rates, "input": pick("sp", "se", "fpr", "tnr", "recall", "1-sensitivity")},
            {"x": [0, 1.5, 2], "input": pick("tp", "fp", "tn", "fn")},
            {"x": "all", "ret": "all" if n > 20 else "youden"},
        ],
    }


def assert_matches_proc(ask, calls, capsys):
    before = get_stream().copy()
    for call, expected in zip(calls, ask(IN_PROC, calls), strict=True):
        capsys.readouterr()
        curves, table = [], call["table"]
        for name, rows in (("a", table), ("b", table if call["same_rows"] else table[1:])):
            if call["seed"] % 3 == 1 and "category" not in rows.dtypes.astype(str).tolist():
                rows = pl.from_pandas(rows)
            given = (f"y ~ {name}", rows) if call["by_formula"] else (rows["y"], rows[name])
            curves.append(roc(*given, **call["options"]))
        curve, interval = curves[0], ci_auc(curves[0], call["level"])
        test = roc_test(*curves, "delong", alternative=call["side"], conf_level=call["level"])

        assert capsys.readouterr().err == expected["said"][0]
        np.testing.assert_array_equal(coords(curve), expected["curve"])
        rest = test.conf_int or [test.parameter]
        numbers = [auc(curve), *interval, test.statistic, test.p_value, *test.estimate, *rest]
        assert_close(numbers, expected["numbers"])
        printed = [*str(curve).split("\n")[-2:], str(interval), *str(test).split("\n"), ""]
        assert printed == expected["printed"].tolist()
        for arguments, (names, cells) in zip(call["points"], expected["points"], strict=True):
            found = coords(curve, **{key.replace(".", "_"): one for key, one in arguments.items()})
            assert found.columns.tolist() == names.tolist()
            assert_close(found, cells)
    assert get_stream() == before


def test_curves_points_and_tests_are_procs(r, capsys):
    assert_matches_proc(r, [random_call(seed, [12, 20]) for seed in range(16)], capsys)


@pytest.mark.live
def test_curves_points_and_tests_are_procs_on_many_calls(capsys):
    calls = [random_call(seed, [9, 16, 40, 80, 400]) for seed in range(100, 300)]
    assert_matches_proc(run_r, calls, capsys)


def test_each_form_prints_as_in_r(r):
    code = """function(data) {
        controls <- c(1, 2, NA, 3); cases <- 2:6; am <- data$am; wt <- data$wt
        curves <- c(
            list(pROC::roc(controls = controls, cases = cases), pROC::roc(am, wt)),
            pROC::roc(am ~ hp + qsec, data))
        c(lapply(unname(curves), capture.output),
          list(tail(capture.output(pROC::roc(vs ~ log(hp), data, ci = TRUE)), 3)))
    }"""
    several = roc("am ~ hp + qsec", data=CARS)
    curves = [roc(controls=[1, 2, None, 3], cases=range(2, 7)), roc(CARS["am"], CARS["wt"])]
    *whole, last = (lines.tolist() for lines in r(code, CARS))

    assert list(several) == ["hp", "qsec"]
    assert [str(curve).split("\n") for curve in (*curves, *several.values())] == whole
    saved = pickle.dumps(roc(formula="vs ~ log(hp)", data=CARS, ci=True).auc)
    assert str(pickle.loads(saved).roc).split("\n")[-3:] == last


def test_an_area_is_a_number_and_an_edit_does_not_reach_the_curve():
    scores = np.array([0.1, 0.4, 0.35, 0.8])
    area = auc(response=[0, 0, 1, 1], predictor=scores, quiet=True)
    scores[:] = 0

    assert (area + 1, f"{area:.1%}", area.roc.cases.tolist()) == (1.75, "75.0%", [0.35, 0.8])


def test_booleans_score_as_0_and_1():
    assert auc(CARS["am"], CARS["wt"] < 3) == auc(CARS["am"], (CARS["wt"] < 3) * 1)


def test_a_formulas_curve_pairs_with_a_vectors_only_when_told(r):
    code = """function(x) {
        by_vector <- pROC::roc(x$am, x$hp)
        c(pROC::roc.test(pROC::roc(am ~ wt, x), by_vector)$p.value,
          pROC::roc.test(pROC::roc(x$am, x$wt), by_vector)$p.value)
    }"""
    curves = roc("am ~ wt", CARS), roc(CARS["am"], CARS["hp"])
    with pytest.warns(CaretWarning, match="pass paired=True"):
        unpaired = roc_test(*curves)
    assert_close([unpaired.p_value, roc_test(*curves, paired=True).p_value], r(code, CARS))


def test_curves_that_rank_alike_do_not_differ(r):
    code = "function(x) with(x, pROC::roc.test(pROC::roc(am, wt), pROC::roc(am, 2 * wt)))$p.value"
    test = roc_test(roc(CARS["am"], CARS["wt"]), auc(CARS["am"], 2 * CARS["wt"]))
    assert test.p_value == r(code, CARS)[0]


def by_weight(**options):
    return roc(CARS["am"], CARS["wt"], **options)


def perfect():
    return roc([0, 0, 1, 1], [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roc(IRIS["Species"], IRIS["Sepal.Width"]), "only the first two"),
        (lambda: roc([0, 1], pd.Categorical(["a", "b"], ordered=True)), "count its levels"),
        (lambda: ci_auc(perfect()), "no width"),
        (lambda: roc_test(perfect(), perfect()), "Both areas are 1"),
        (lambda: roc_test(by_weight(), by_weight(), paired=False), "paired test would suit"),
        (lambda: roc_test(by_weight(), by_weight(direction="<"), "delong"), "opposite directions"),
    ],
)
def test_it_warns_where_proc_does(call, message):
    with pytest.warns(CaretWarning, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roc([0, 1], [1, np.inf]), "no infinite"),
        (lambda: roc([0, 1, 1], [1, 2, None], na_rm=False), "no missing"),
        (lambda: ci_auc([0, 1, 1], [1, 2, 3]), "two controls and two cases"),
        (lambda: roc_test(perfect(), roc([0, 1, 0, 1], [1, 3, 2, 4])), "Neither area varies"),
    ],
)
def test_what_proc_answers_with_na_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roc_test(by_weight(), by_weight(direction="<")), "switches to a bootstrap"),
        (lambda: roc_test(by_weight(), by_weight(), "venkatraman"), "not supported"),
        (lambda: ci_auc(by_weight(), method="bootstrap"), "not supported"),
        (lambda: by_weight(plot=True), r"plots\.plot"),
        (lambda: coords(by_weight(), transpose=True), "not supported"),
        (lambda: auc(by_weight(), partial_auc=[1, 0.8]), "'partial_auc' is not supported"),
        (lambda: auc([0, 1], [1, 2], smooth=True), "'smooth' is not supported"),
        (lambda: ci_auc(by_weight(), boot_n=100), "'boot_n' is not supported"),
    ],
)
def test_the_rest_of_proc_is_refused_by_name(call, message):
    with pytest.raises((InputError, TypeError), match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: roc([1, 1], [1, 2]), "two classes"),
        (lambda: roc([0, 1], ["a", "b"]), "rather than the predicted classes"),
        (lambda: roc([0, 1], [1, 2, 3]), "one value per row"),
        (lambda: roc([0, 1], [1, None]), "no case"),
        (lambda: roc(IRIS["Species"][50:], IRIS["Sepal.Width"][50:]), "no control"),
        (lambda: roc(CARS["am"], CARS["wt"][::-1]), "another order"),
        (lambda: roc(CARS["am"], CARS[["wt", "hp"]]), "one column"),
        (lambda: roc(CARS["am"]), "just one of"),
        (lambda: roc("am ~ wt"), "just one of"),
        (lambda: roc("am ~ wt:hp", CARS), "no interaction"),
        (lambda: roc("am ~ Wt", CARS), "Did you mean 'wt'"),
        (lambda: by_weight(levels=[0, 2]), "from '0', '1'"),
        (lambda: by_weight(levels=[1, 1]), "from '0', '1'"),
        (lambda: auc("am ~ wt + hp", CARS), "one predictor"),
        (lambda: auc(by_weight(), direction="<"), "already traced"),
        (lambda: ci_auc(by_weight(), conf_level=95), "`conf_level` must be between"),
        (lambda: roc_test(by_weight(), perfect(), "delong", paired=True), "same response"),
        (lambda: roc_test(CARS["am"], CARS["wt"], CARS["hp"]), "must be a ROC curve"),
        (lambda: coords(by_weight(), 1.1, "specificity"), "from 0 to 1"),
        (lambda: coords(by_weight(), 0.5, "accuracy"), "`input` must be one of"),
        (lambda: coords(by_weight(), "best", best_weights=[1, 1]), "prevalence"),
        (lambda: coords(by_weight(), [1, None]), "no missing"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.live
@pytest.mark.parametrize("seed", range(12))
def test_verify_passes_on_messy_rows(seed):
    call = random_call(seed, [40])
    table = call["table"]
    curves = r_compat.verify(roc, "y ~ a + b", table, **call["options"])
    single = r_compat.verify(roc, table["y"], table["a"], ci=True, **call["options"])

    for report in curves, single, r_compat.verify(roc_test, single, curves.ours["b"], "delong"):
        report.raise_for_mismatch()
    assert str(single.theirs) == str(single.ours)


@pytest.mark.live
def test_verify_notices_a_wrong_curve_or_test():
    curve, other = by_weight(), roc(CARS["am"], CARS["hp"])
    test = r_compat.verify(roc_test, curve, other)

    assert test
    assert not r_compat.compare(replace(test.ours, p_value=0.5), test.theirs)
    assert not r_compat.compare(by_weight(direction="<"), r_compat.roc(CARS["am"], CARS["wt"]))
    assert not r_compat.compare({"x": curve}, {"x": other})
    assert not r_compat.verify(auc, replace(curve, area=0.5))

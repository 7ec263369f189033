"""The splitters of caTools, dplyr and rsample against R, and their folds put to use."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

import pycaretfolds as pcf
import r_compat
from pycaretfolds import CaretWarning, InputError, Stream
from support.checks import assert_close
from support.datasets import dataset
from support.live import run_r

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS, IRIS = dataset("mtcars"), dataset("iris")
KEYS = ["text", "factor", "flag", "few", "tied", "number"]

# Each gives row numbers: those drawn, or each split's two sides with a 0 after each.
ROWS = """function(name, calls) lapply(calls, function(call) {
    set.seed(call$seed, sample.kind = call$kind)
    table <- call$table
    arguments <- call$arguments
    if (name == "sample_split") {
        group <- if (!is.null(arguments$group)) table[[arguments$group]]
        rows <- which(caTools::sample.split(table[[arguments$Y]], arguments$SplitRatio, group))
    } else if (name %in% getNamespaceExports("dplyr")) {
        table <- dplyr::group_by(table, dplyr::pick(dplyr::all_of(arguments$group_by)))
        if (is.null(arguments$group_by)) table <- call$table
        arguments$group_by <- NULL
        for (one in intersect(names(arguments), c("weight", "weight_by"))) {
            arguments[[one]] <- as.name(arguments[[one]])
        }
        rows <- do.call(getExportedValue("dplyr", name), c(list(table), arguments))$row
    } else {
        found <- do.call(getExportedValue("rsample", name), c(list(table), arguments))
        splits <- if (name == "initial_split") list(found) else found$splits
        rows <- unlist(lapply(splits, function(one) c(one$in_id, 0, rsample::complement(one), 0)))
    }
    c(rows, runif(1))
})"""


def messy_table(rng, n):
    """Rare classes, ties, gaps, and labels whose order depends on the collation."""
    shares = rng.dirichlet(np.ones(5))
    table = pd.DataFrame(
        {
            "row": np.arange(1, n + 1),
            "text": rng.choice(["b", "A", "a", "_c", "É"], n, p=shares),
            "factor": pd.Categorical(rng.choice(list("zmkbq"), n, p=shares), list("zyqmkb")),
            "flag": pd.array(rng.random(n) < rng.random(), "boolean"),
            "few": rng.choice([2, 10, -1, 0.5, 1e5], n, p=shares),
            "tied": rng.poisson(rng.choice([1.5, 6]), n) * 1.0,
            "number": rng.normal(size=n),
            "weight": rng.integers(1, 4, n) / rng.choice([1, 7]),
        }
    )
    if rng.random() < 0.4:
        table[KEYS] = table[KEYS].mask(rng.random((n, len(KEYS))) < 0.08)
    return table


def arguments_of(name, rng, n):
    def pick(*options):
        return options[rng.integers(len(options))]

    strata = {"strata": pick(None, *KEYS), "breaks": pick(4, 4, 1, 2, 7)}
    strata["pool"] = pick(0.1, 0.1, 0, 0.05, 0.3, 0.9)
    keys = pick(None, None, *KEYS[:4], ["flag", "text"], ["factor", "few"])
    with_replacement, weight = pick(True, False), pick(None, "weight")
    dplyr = {"replace": with_replacement, "group_by": keys, "weight": weight}
    slices = {"replace": with_replacement, pick("by", "group_by"): keys, "weight_by": weight}
    arguments = {
        "sample_split": {
            "Y": pick(*KEYS),
            "SplitRatio": pick(2 / 3, 0.7, 0.5, 0.29, 0.01, 1, 5, n - 1),
            "group": pick(None, None, "tied", "text"),
        },
        "sample_n": {"size": pick(0, 1, 3, 5.5) if with_replacement or not keys else 1, **dplyr},
        "sample_frac": {"size": pick(0.5, 0.7, 0.29, 1, 1 + with_replacement / 2), **dplyr},
        "slice_sample": slices
        | pick({}, {"n": pick(0, 2, 9, -2)}, {"prop": pick(0.29, 0.5, 0.8, 1.5, -0.3)}),
        "initial_split": {"prop": pick(0.75, 0.8, 0.7, 0.58), **strata},
        "vfold_cv": {"v": pick(2, 3, 5, 10), "repeats": pick(1, 1, 2), **strata},
        "bootstraps": {"times": pick(1, 2, 3), **strata},
    }[name]
    return {key: value for key, value in arguments.items() if value is not None}


def random_call(name, seed, sizes):
    rng = np.random.default_rng(seed)
    n, kind = int(rng.choice(sizes)), "Rounding" if seed % 5 == 0 else "Rejection"
    arguments = arguments_of(name, rng, n)
    return {"seed": seed, "kind": kind, "table": messy_table(rng, n), "arguments": arguments}


def our_rows(name, table, arguments, stream):
    if name == "sample_split":
        columns = {key: table[arguments[key]] for key in ("Y", "group") if key in arguments}
        return np.flatnonzero(pcf.sample_split(**arguments | columns, seed=stream)) + 1
    found = getattr(pcf, name)(table, **arguments, seed=stream)
    if isinstance(found, pd.DataFrame):
        return found["row"]
    return np.concatenate([np.r_[train + 1, 0, test + 1, 0] for train, test in found.splits()])


def assert_rows_match(ask, name, calls):
    for call, expected in zip(calls, ask(ROWS, name, calls), strict=True):
        stream, table = Stream(call["seed"], call["kind"]), call["table"]
        if call["seed"] % 4 == 1:
            levels = pl.Enum(list(table["factor"].cat.categories))
            table = pl.from_pandas(table.astype({"factor": object})).cast({"factor": levels})
        rows = our_rows(name, table, call["arguments"], stream)
        where = f"seed {call['seed']}: {call['arguments']}"
        np.testing.assert_array_equal(np.r_[rows, stream.uniforms(1)], expected, where)


NAMES = [
    *("sample_split", "sample_n", "sample_frac", "slice_sample"),
    *("initial_split", "vfold_cv", "bootstraps"),
]


@pytest.mark.parametrize("name", NAMES)
def test_rows_and_stream_are_rs(r, name):
    assert_rows_match(r, name, [random_call(name, seed, [12, 45]) for seed in range(12)])


@pytest.mark.live
@pytest.mark.parametrize("name", NAMES)
def test_rows_and_stream_are_rs_on_many_calls(name):
    sizes = [11, 20, 39, 40, 61, 100, 150, 450]
    assert_rows_match(run_r, name, [random_call(name, seed, sizes) for seed in range(100, 220)])


def test_folds_have_rsamples_names(r):
    code = """function(x) lapply(
        list(rsample::vfold_cv(x), rsample::vfold_cv(x, 3, 10), rsample::bootstraps(x)),
        function(set) names(rsample::rsample2caret(set)$index))"""
    ours = pcf.vfold_cv(CARS), pcf.vfold_cv(CARS, 3, 10), pcf.bootstraps(CARS)
    assert [list(folds) for folds in ours] == [names.tolist() for names in r(code, CARS)]


def test_a_split_gives_rsamples_tables_and_printout(r):
    code = """function(x) {
        set.seed(1)
        split <- rsample::initial_split(x, 0.8, "Species")
        list(rsample::training(split), rsample::testing(split), capture.output(split))
    }"""
    training, testing, printed = r(code, IRIS)
    table = IRIS.copy()
    split = pcf.initial_split(table, 0.8, "Species", seed=1)
    table.iloc[:, 0] = 0.0

    for loaded in (split, pickle.loads(pickle.dumps(split))):
        assert loaded.training().to_numpy().tolist() == training.to_numpy().tolist()
        assert loaded.testing().to_numpy().tolist() == testing.to_numpy().tolist()
        assert repr(loaded).split("\n") == printed.tolist()


SPLITS = {
    "initial_split": {"prop": 0.7, "strata": "cyl"},
    "vfold_cv": {"v": 4, "repeats": 2, "strata": "am"},
    "bootstraps": {"times": 4},
}


@pytest.mark.parametrize("name", SPLITS)
def test_every_consumer_trains_on_the_analysis_rows(r, name, tmp_path):
    code = """function(x, name, arguments) {
        set.seed(1)
        found <- do.call(getExportedValue("rsample", name), c(list(x), arguments))
        vapply(if (name == "initial_split") list(found) else found$splits, function(split) {
            fit <- lm(mpg ~ wt, rsample::analysis(split))
            with(rsample::assessment(split), sqrt(mean((mpg - coef(fit)[1] - coef(fit)[2] * wt)^2)))
        }, 0)
    }"""
    expected = r(code, CARS, name, SPLITS[name])
    made = getattr(pcf, name)(CARS, **SPLITS[name], seed=1)
    versions = [made]
    for path in (tmp_path / "folds.rds", tmp_path / "folds.csv"):
        pcf.write_folds(made, path)
        versions.append(pcf.read_folds(path))

    for folds in versions:
        assert folds == made
        for fit in (
            pcf.train("mpg ~ wt", CARS, "lm", folds=folds),
            pcf.train("mpg ~ wt", CARS, "lm", trControl=pcf.trainControl("cv", index=folds)),
            pcf.kfoldLM(CARS, formula="mpg ~ wt", folds=folds),
        ):
            assert_close(fit.resample.set_index("Resample")["RMSE"][list(folds)], expected)
        scoring = "neg_root_mean_squared_error"
        scores = cross_val_score(
            LinearRegression(), CARS[["wt"]], CARS["mpg"], cv=folds, scoring=scoring
        )
        assert_close(-scores, expected)


def test_drawn_rows_keep_their_labels_and_types():
    table = pd.DataFrame({0: pd.Categorical(list("abab")), 1: [1, 2, 3, 4]}, list("wxyz"))
    drawn = pcf.sample_n(table, 1, weight=1, group_by=0, seed=1)

    pd.testing.assert_frame_equal(drawn, table.loc[drawn.index])
    assert drawn[0].tolist() == ["a", "b"]
    assert len(pcf.slice_sample(table, n=np.inf)) == 4


def test_as_many_folds_as_rows_leave_one_out():
    assert sorted((-fold).item() for fold in pcf.vfold_cv(CARS, 32).values()) == list(range(32))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pcf.sample_split([1, 2, None] * 4), "4 missing values"),
        (lambda: pcf.sample_split(CARS["am"], 1), "one row, not all"),
        (lambda: pcf.sample_split(CARS["am"], 0.5, CARS["cyl"], seed=1), "on both sides"),
        (lambda: pcf.initial_split(CARS, strata="mpg"), "too little data"),
        (lambda: pcf.initial_split(IRIS[:70], strata="Sepal.Width"), "3 bins, not 4"),
        (lambda: pcf.bootstraps(IRIS[:53], strata="Species", pool=0), "only 5.7%"),
        (lambda: pcf.vfold_cv(CARS, 20, strata="am"), "19 folds, not 20"),
    ],
)
def test_a_surprising_split_comes_with_a_warning(call, message):
    with pytest.warns(CaretWarning, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pcf.sample_split(CARS), "must be one column"),
        (lambda: pcf.sample_split(CARS["am"], 32), "rows below 32"),
        (lambda: pcf.sample_split(CARS["am"], 2.5), "whole number of rows"),
        (lambda: pcf.sample_split(CARS["am"], -0.5), "at least 0"),
        (lambda: pcf.sample_split(CARS["am"], 0.5, [1, 2]), "one value per row"),
        (lambda: pcf.sample_split(CARS["am"], 0.5, CARS["vs"][::-1]), "another order"),
        (lambda: pcf.sample_n(CARS, 33), "32 rows of the table"),
        (lambda: pcf.sample_n(CARS, 8, group_by="cyl"), "7 rows of the smallest group"),
        (lambda: pcf.sample_n(CARS, 1e12, True), "at most 2,147,483,647 rows"),
        (lambda: pcf.sample_n(CARS.groupby("cyl"), 1), "group_by="),
        (lambda: pcf.sample_n(pl.from_pandas(CARS).group_by("cyl"), 1), "group_by="),
        (lambda: pcf.sample_n(CARS, 1, group_by=CARS["cyl"]), "a column's name"),
        (lambda: pcf.sample_n(CARS, 1, weight="Wt"), "Did you mean 'wt'"),
        (lambda: pcf.sample_n(CARS, 3, weight="am", group_by="cyl"), "`weight` must give weight"),
        (lambda: pcf.sample_frac(CARS, 1.5), "from 0 to 1"),
        (lambda: pcf.slice_sample(CARS, n=1, prop=0.5), "not both"),
        (lambda: pcf.slice_sample(CARS, by="am", group_by="vs"), "not both"),
        (lambda: pcf.slice_sample(CARS, n=0.7), "use `prop`"),
        (lambda: pcf.initial_split(CARS, 1), "between 0 and 1"),
        (lambda: pcf.initial_split(CARS, 0.01), "no training rows"),
        (lambda: pcf.initial_split(CARS, strata=pd.date_range("2020", periods=32)), "dates"),
        (lambda: pcf.vfold_cv(CARS, 33), "at most the 32 rows"),
        (lambda: pcf.vfold_cv(CARS[:3], 2, strata=list("abc")), "one fold"),
        (lambda: pcf.bootstraps(CARS, strata=CARS["am"][::-1]), "another order"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(call, message):
    before = pcf.get_stream().copy()
    with pytest.raises(InputError, match=message):
        call()
    assert pcf.get_stream() == before


@pytest.mark.live
def test_verify_notices_other_rows():
    split = r_compat.verify(pcf.initial_split, CARS, seed=1)
    swapped = replace(split.ours, train_sets=split.ours.test_sets)

    assert split
    assert split.theirs.testing().equals(split.ours.testing())
    assert not r_compat.compare(swapped, split.theirs)
    assert not r_compat.compare(pcf.sample_n(CARS, 5, seed=1), r_compat.sample_n(CARS, 5, seed=2))

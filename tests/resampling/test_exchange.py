import gzip
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pycaretfolds import (
    Folds,
    InputError,
    createDataPartition,
    createFolds,
    createMultiFolds,
    createResample,
    createTimeSlices,
    train,
    trainControl,
)
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.exchange import read_folds, write_folds
from pycaretfolds.resampling.supplied import from_pairs, leave_one_out
from support.checks import assert_close
from support.datasets import dataset
from support.live import run_r

SAMPLES = Path(__file__).parent / "stored_folds"
Y = dataset("mtcars")["mpg"]
FORMATS = [".rds", ".csv"]
KINDS = {
    "held out": lambda: createFolds(Y, 5, seed=1),
    "repeated": lambda: createMultiFolds(Y, 3, 2, seed=1),
    "bootstrap": lambda: createResample(Y, 3, seed=1),
    "out of bag": lambda: createResample(Y, 3, seed=1).showing("test"),
    "slices": lambda: createTimeSlices(Y, 20, 3, skip=2),
    "one side of slices": lambda: createTimeSlices(Y, 20, 3, fixedWindow=False).test,
    "unsorted pairs": lambda: from_pairs([([3, 1], [0, 2]), ([2], [3])], 5),
    "an empty set": lambda: Folds.from_rows({"a": [], "b": [1]}, 3, side="test", base=0),
    "odd names": lambda: Folds.from_rows(
        {name: [at] for at, name in enumerate(["NA", "007", 'é,"', "=1", "'=1", "train", "Total"])},
        9,
        side="test",
        base=0,
    ),
}
SAVE = """function() {
    path <- tempfile(); on.exit(unlink(path)); y <- mtcars$mpg; set.seed(1)
    %s
    as.integer(readBin(path, "raw", file.size(path)))
}"""
RMSE = """function(index, out = NULL) train(mpg ~ wt + hp, mtcars, method = "lm",
    trControl = trainControl("cv", index = index, indexOut = out))$results$RMSE"""


@pytest.fixture
def saved(r, tmp_path):
    """Return the path of what some R code saves."""

    def save(code):
        path = tmp_path / ("folds.rds" if "saveRDS" in code else "folds.csv")
        path.write_bytes(bytes(r(SAVE % code).tolist()))
        return path

    return save


def our_rmse(folds):
    control = trainControl("cv", index=folds)
    return train("mpg ~ wt + hp", dataset("mtcars"), method="lm", trControl=control).results["RMSE"]


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("kind", KINDS)
def test_folds_come_back_whole(tmp_path, kind, extension):
    path = tmp_path / f"folds{extension}"
    write_folds(KINDS[kind](), path)

    assert read_folds(path) == KINDS[kind]()


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("kind", ["held out", "slices"])
def test_files_of_the_first_format_still_open(kind, extension):
    assert read_folds(SAMPLES / (kind.replace(" ", "_") + extension)) == KINDS[kind]()


@pytest.mark.parametrize("name", ["held_out.rds", "slices.rds"])
def test_rds_is_written_byte_for_byte_as_in_the_first_format(tmp_path, name):
    write_folds(read_folds(SAMPLES / name), tmp_path / name)
    written, stored = (gzip.decompress((at / name).read_bytes()) for at in (tmp_path, SAMPLES))

    assert written == stored


def test_rds_keeps_the_provenance():
    made = read_folds(SAMPLES / "held_out.rds").provenance

    assert made == Provenance("Rejection", "ICU", "pycaretfolds 0.1.0")


@pytest.mark.live
@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("held out", "createFolds(y, 5)"),
        ("bootstrap", "createResample(y, 3)"),
        ("slices", "createTimeSlices(y, 20, 3, skip = 2)"),
    ],
)
def test_the_rds_is_what_caret_returns(tmp_path, kind, call):
    write_folds(KINDS[kind](), tmp_path / "folds.rds")
    code = f"""function(path) {{
        y <- mtcars$mpg; set.seed(1); identical(readRDS(path)[TRUE], {call})
    }}"""

    assert run_r(code, str(tmp_path / "folds.rds")).tolist() == [True]


@pytest.mark.live
@pytest.mark.parametrize(
    ("kind", "name", "arguments"),
    [
        ("repeated", "f.rds", "readRDS(path)"),
        ("bootstrap", "f.csv", "with(read.csv(path), split(row_from_1, Resample))"),
        ("slices", "f.rds", "readRDS(path)$train, readRDS(path)$test"),
    ],
)
def test_r_gets_our_rmse_from_our_file(tmp_path, kind, name, arguments):
    write_folds(KINDS[kind](), tmp_path / name)
    theirs = run_r(f"function(path) ({RMSE})({arguments})", str(tmp_path / name))

    assert_close(our_rmse(KINDS[kind]()), theirs)


def test_descending_sequences_keep_every_row(saved):
    folds = read_folds(saved("saveRDS(list(a = 5:1, b = 10:6), path)"), n_rows=10, side="test")

    assert [sorted(rows + 1) for rows in folds.values()] == [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]


def test_we_get_rs_rmse_from_its_file(r, saved):
    made = "createMultiFolds(mtcars$mpg, 4, 2)"
    folds = read_folds(saved(f"saveRDS({made}, path)"), n_rows=32, side="train")

    assert_close(our_rmse(folds), r(f"function() {{set.seed(1); i <- {made}; ({RMSE})(i)}}"))


@pytest.mark.parametrize(
    ("code", "needed", "expected"),
    [
        ("saveRDS(createFolds(y, 5), path)", {"n_rows": 32, "side": "test"}, KINDS["held out"]),
        ("saveRDS(createFolds(y, 5, list = FALSE), path)", {}, KINDS["held out"]),
        ("write.csv(createFolds(y, 5, list = FALSE), path)", {}, KINDS["held out"]),
        ("saveRDS(createTimeSlices(y, 20, 3, skip = 2), path)", {"n_rows": 32}, KINDS["slices"]),
        pytest.param(
            """out <- createFolds(y, 5); index <- lapply(out, setdiff, x = 1:32)
            saveRDS(trainControl(index = index, indexOut = out)[c("index", "indexOut")], path)""",
            {"n_rows": 32},
            lambda: KINDS["held out"]().showing("train"),
            id="index and indexOut",
        ),
        (
            "write.csv(stack(createFolds(y, 5)), path)",
            {"n_rows": 32, "side": "test", "base": 1},
            KINDS["held out"],
        ),
        (
            "saveRDS(createDataPartition(y, 2, list = FALSE), path)",
            {"n_rows": 32, "side": "train"},
            lambda: createDataPartition(Y, 2, seed=1),
        ),
        (
            "write.csv(createDataPartition(y, list = FALSE), path)",
            {"n_rows": 32, "side": "train", "base": 1},
            lambda: createDataPartition(Y, seed=1),
        ),
    ],
)
def test_rs_files_need_just_what_they_do_not_state(saved, code, needed, expected):
    path = saved(code)

    assert read_folds(path, **needed) == expected()
    for name in needed:
        with pytest.raises(InputError, match=f"Set `{name}` to"):
            read_folds(path, **{**needed, name: None})


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("list(a = 0:3)", "from 1 to 32, but it holds 0"),
        ("list(a = c(1L, NA))", "missing"),
        ("list(a = 1.5)", "whole row numbers"),
        ("list(a = 'x')", "list of row numbers"),
        ("list(a = 1, a = 2)", "distinct names"),
        ("list()", "at least one fold"),
        ("list(train = list(1:3), test = list(3:4))", "both trains and tests"),
        ("list(train = list(1, 2), test = list(3))", "2 training sets, but 1"),
        ("sample(32, 20)", "looks like row numbers"),
        ("cars", "no layout of folds"),
        ("structure(list(a = 1), folds_format = 2L)", "newer"),
    ],
)
def test_files_that_hold_no_valid_folds(saved, value, message):
    with pytest.raises(InputError, match=message):
        read_folds(saved(f"saveRDS({value}, path)"), n_rows=32, side="train")


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("claim", [{"n_rows": 31}, {"side": "train"}, {"base": 0}])
def test_an_argument_cannot_contradict_the_file(extension, claim):
    with pytest.raises(InputError, match="as the file states"):
        read_folds(SAMPLES / f"held_out{extension}", **claim)


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: "Folds for the study\n\n" + text,
        lambda text: text.upper().replace("FOLD", "Fold"),
        lambda text: text.replace("row_from_1", "Row From 1").replace(",", ";"),
    ],
    ids=["a title", "capitals", "words and semicolons"],
)
def test_a_csv_that_was_saved_again_holds_the_same_folds(tmp_path, resaved):
    (tmp_path / "f.csv").write_text(resaved((SAMPLES / "held_out.csv").read_text()))

    assert read_folds(tmp_path / "f.csv") == KINDS["held out"]()


def test_a_shuffled_csv_keeps_its_pairs(tmp_path):
    header, *lines = (SAMPLES / "slices.csv").read_text().splitlines()
    random.Random(1).shuffle(lines)
    (tmp_path / "f.csv").write_text("\n".join([header, *lines]))
    pairs = read_folds(tmp_path / "f.csv").splits()

    assert [min(test) - max(rows) for rows, test in pairs] == [1] * 4


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1"])
def test_a_name_is_never_written_as_a_formula(tmp_path, name):
    write_folds(Folds.from_rows({name: [0]}, 2, side="test", base=0), tmp_path / "f.csv")

    assert (tmp_path / "f.csv").read_text().splitlines()[1].startswith(f'"\'{name}"')


def test_a_refusal_leaves_the_old_file(tmp_path):
    path, folds = tmp_path / "f.csv", KINDS["held out"]()
    path.write_text("old")

    for bad in (replace(folds, names=["\t=1", *"bcde"]), dict(folds), np.arange(3)):
        with pytest.raises(InputError):
            write_folds(bad, path)
    with pytest.raises(InputError, match=r"ends in \.rds or \.csv"):
        write_folds(folds, tmp_path / "f.txt")
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {path: "old"}


@pytest.mark.parametrize("extension", FORMATS)
def test_leave_one_out_is_linear(tmp_path, extension):
    path, folds = tmp_path / f"f{extension}", leave_one_out(5000)
    write_folds(folds, path)

    assert path.stat().st_size < 40 * 5000
    assert read_folds(path).to_frame().equals(folds.to_frame())
    with pytest.raises(InputError, match=r'showing\("test"\)'):
        write_folds(folds.showing("train"), path)

"""The commands, as a user types them."""

import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import pycaretfolds as pcf
from pycaretfolds.cli.main import main
from pycaretfolds.files import tables
from support.checks import assert_close
from support.datasets import dataset
from support.live import run_r

DATA = Path(__file__).parents[2] / "examples" / "data"
BOSTON, PIMA = "BostonHousing.csv", "PimaIndiansDiabetes.csv"


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def record(line):
    result = run(f"{line} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_kfold_lm_on_boston():
    line = f"kfold-lm {BOSTON} --formula 'medv ~ .' --k 5 --seed 42"

    assert_close(record(line)["results"][0]["RMSE"], 4.829304830401)
    assert "4.8293" in run(line).stdout


def test_kfold_lm_without_a_formula():
    results = record(f"kfold-lm {BOSTON} --k 5 --strata medv --seed 42")["results"]
    assert_close(results[0]["TrainRsquared"], 0.459494340833244)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--y medv --k 4", "createFolds(d$medv, 4)"),
        ("--y medv --return-train", "createFolds(d$medv, returnTrain = TRUE)"),
        ("--y rad --text rad --k 3", "createFolds(factor(d$rad), 3)"),
        ("--y medv --scheme repeated --k 2 --times 2", "createMultiFolds(d$medv, 2, 2)"),
        ("--y medv --scheme partition --p 0.8", "createDataPartition(d$medv, p = 0.8)"),
        ("--scheme bootstrap --times 2", "createResample(d$medv, 2)"),
        ("--y rad --scheme group --k 3", "groupKFold(d$rad, 3)"),
        (
            "--scheme timeslice --initial-window 300 --horizon 9 --growing --skip-windows 99",
            "createTimeSlices(d$medv, 300, 9, FALSE, 99)$train",
        ),
    ],
)
def test_every_scheme_prints_and_saves_rs_folds(r, options, code):
    theirs = r(f"function(d) {{set.seed(3); {code}}}", dataset("BostonHousing"))
    theirs = {name: (rows - 1).tolist() for name, rows in theirs.items()}
    printed = record(f"folds {BOSTON} --seed 3 {options} --output folds.rds")
    saved = pcf.read_folds("folds.rds")

    assert printed.get("folds", printed.get("train")) == theirs
    assert {name: rows.tolist() for name, rows in getattr(saved, "train", saved).items()} == theirs


def test_train_with_a_grid_and_probabilities(r):
    code = """function(d) {
        set.seed(5)
        control <- trainControl("repeatedcv", 3, 2, classProbs = TRUE, sampling = "down",
                                summaryFunction = twoClassSummary)
        train(diabetes ~ ., d, method = "knn", preProcess = c("center", "scale"), metric = "ROC",
              tuneGrid = data.frame(k = c(3, 15)), trControl = control)$results$ROC
    }"""
    printed = record(
        f"train {PIMA} --formula diabetes~. --method knn --resampling repeatedcv --number 3 "
        "--repeats 2 --summary twoClassSummary --metric ROC --sampling down "
        "--preprocess center,scale --grid k=3,15 --seed 5"
    )
    assert_close(
        [line["ROC"] for line in printed["results"]], r(code, dataset("PimaIndiansDiabetes"))
    )


@pytest.mark.parametrize("command", ["kfold-lm", "train --method lm"])
def test_saved_folds_can_be_used(command):
    run(f"folds {BOSTON} --y medv --k 5 --seed 42 --output folds.csv")
    results = record(f"{command} {BOSTON} --formula medv~. --folds folds.csv")["results"]

    assert_close(results[0]["RMSE"], 4.829304830401)


def test_a_drawn_seed_is_shown_and_repeats():
    first = record(f"folds {BOSTON} --y medv")
    assert record(f"folds {BOSTON} --y medv --seed {first['seed']}") == first


def test_undefined_scores_are_null():
    assert record(f"kfold-lm {BOSTON} --k 506")["results"][0]["Rsquared"] is None


@pytest.mark.parametrize(
    "command", ["folds --y medv", "kfold-lm", "train --formula medv~rm --method knn --number 2"]
)
def test_plot(command):
    run(f"{command} {BOSTON} --plot picture.png")
    assert Path("picture.png").read_bytes().startswith(b"\x89PNG")


def test_a_header_in_capitals_gives_the_same_result():
    Path("loud.csv").write_text(Path(BOSTON).read_text().upper())
    results = record("kfold-lm loud.csv --formula medv~. --k 5 --seed 42")["results"]

    assert_close(results[0]["RMSE"], 4.829304830401)


def test_a_stray_cell_matters_only_in_a_column_that_is_used():
    Path("odd.csv").write_text(Path(BOSTON).read_text().replace("0.02731", "0.02?"))

    assert run("kfold-lm odd.csv --formula medv~rm").exit_code == 0
    assert "0.02?" in run("kfold-lm odd.csv --formula medv~.").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kfold-lm absent.csv", "absent.csv"),
        (f"kfold-lm {BOSTON} --formula medv~rooms", "rooms"),
        (f"kfold-lm {BOSTON} --formula \"medv~system('ls')\"", "system"),
        (f"kfold-lm {BOSTON} --k 2.5", "--k"),
        (f"kfold-lm {BOSTON} --seed 99999999999", "seed"),
        (f"kfold-lm {BOSTON} --jobs 0", "--jobs"),
        (f"kfold-lm {BOSTON} --collation klingon", "collation"),
        (f"kfold-lm {BOSTON} --plot nowhere/a.png", "no folder"),
        (f"kfold-lm {PIMA} --formula diabetes~.", "must be numbers"),
        (f"folds {BOSTON}", "needs --y"),
        (f"folds {BOSTON} --y medw", "Did you mean 'medv'"),
        (f"folds {BOSTON} --y medv --p 0.8", "does not apply"),
        (f"folds {BOSTON} --y medv --output {BOSTON}", "overwrite the input"),
        (f"folds {BOSTON} --y medv --k 1 --output titanic.csv", "at least 2"),
        (f"train {BOSTON} --formula medv~. --method forest", "must be one of"),
        (f"train {BOSTON} --formula medv~. --option ntrees=5", "Did you mean 'ntree'"),
        (f"train {BOSTON} --formula medv~. --method knn --grid k", "NAME=VALUE"),
        (f"train {BOSTON} --formula medv~. --method knn --grid k=a", "k"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_damages_nothing(line, message):
    result = run(line)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    for name in (BOSTON, "titanic.csv"):
        assert Path(name).read_bytes() == (DATA / name).read_bytes()


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("kfold-lm titanic.csv --formula Age~Fare", "Add --na-action na.omit"),
        ("kfold-lm titanic.csv --formula Fare~Age --na-action na.fail", "177 of 891 rows. Add"),
        ("train titanic.csv --formula Fare~Age --method lm", "--na-action na.omit"),
        ("folds titanic.csv --y Age", "Delete those rows from the file"),
        ("folds titanic.csv --y Survived", "name the column in --text"),
        (f"folds {BOSTON} --y medv --k 1", "--k must be"),
        (f"folds {BOSTON} --y medv --encoding klingon", "--encoding must be"),
        (f"kfold-lm {PIMA} --formula diabetes~.", "in --formula, or use the train command"),
        (f"train {BOSTON} --formula medv~rm --method pls", "--grid ncomp=1, or use --method lm"),
        (f"train {BOSTON} --formula medv~. --tune-length 0", "--tune-length must be"),
        (f"train {BOSTON} --formula medv~. --resampling timeslice", "needs --initial-window"),
        (f"folds {BOSTON} --y medw", "Error: --y must name a column"),
        ("kfold-lm bare.csv", "add --no-header; if that is the header, set --skip"),
        ("kfold-lm infinite.csv", "`k` must have no infinite values"),
    ],
)
def test_messages_speak_of_options_and_not_of_python(line, advice):
    Path("bare.csv").write_text("1,2.5\n3,4\n5,7\n")
    Path("infinite.csv").write_text("y,k\n1,Inf\n3,4\n5,7\n")

    assert advice in run(line).stderr


def test_kfold_lm_can_drop_rows_with_gaps_as_r_does(r):
    code = """function(d) {
        d <- na.omit(d); set.seed(1)
        errors <- lapply(createFolds(d$Ozone, 3), function(rows) {
            d$Ozone[rows] - predict(lm(Ozone ~ Solar.R, d[-rows, ]), d[rows, ])
        })
        mean(sapply(errors, function(e) sqrt(mean(e^2))))
    }"""
    table = dataset("airquality")
    table.assign(unused=None).to_csv("air.csv", index=False)
    printed = record("kfold-lm air.csv --formula Ozone~Solar.R --k 3 --seed 1 --na-action na.omit")

    assert_close([printed["results"][0]["RMSE"]], r(code, table))


@pytest.mark.parametrize("command", ["kfold-lm", "train --method lm"])
def test_saved_folds_count_the_rows_that_na_omit_leaves(command):
    line = f"{command} titanic.csv --formula Fare~Age --na-action na.omit --folds folds.rds"
    pcf.write_folds(pcf.createFolds(range(891), 3), "folds.rds")
    assert "for 891 rows, but 714 rows of FILE are in use" in run(line).stderr

    pcf.write_folds(pcf.createFolds(range(714), 3), "folds.rds")
    assert len(record(line)["resample"]) == 3


TYPED = """set.seed(1); d <- data.frame(y = rnorm(12), rank = 12:1, day = .Date(sample(900, 12)),
    stay = .difftime(sample(30, 12), "days"), g = gl(2, 6, labels = c("b", "a")),
    row.names = letters[1:12])"""


@pytest.mark.live
def test_a_difftime_named_in_another_case_keeps_its_unit():
    run_r(f"function(path) {{{TYPED}; saveRDS(d, path)}}", str(Path("d.rds").absolute()))
    line = """kfold-lm d.rds --k 3 --seed 1 --formula 'y ~ as.numeric({}, "weeks")'"""

    assert record(line.format("STAY"))["results"] == record(line.format("stay"))["results"]


def file_checks(line):
    found = json.loads(run(f"{line} --k 3 --seed 1 --verify --json").stdout)["verification"]
    outcomes = {c["quantity"]: c["passed"] for c in found["checks"] if "file" in c["quantity"]}
    return outcomes, " ".join(found["notes"])


@pytest.mark.live
@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("d.rds", "saveRDS(d, path)"),
        ("d.RData", "other <- 1; save(other, d, file = path)"),
        ("d.csv", "write.csv(d, path)"),
        ("d.csv", "write.csv2(d, path, row.names = FALSE)"),
        ("d.txt", "write.table(d, path)"),
    ],
)
def test_under_verify_r_reads_the_file_itself(name, call):
    run_r(f"function(path) {{{TYPED}; {call}; NULL}}", str(Path(name).absolute()))
    outcomes, notes = file_checks(f"kfold-lm {name}")

    assert outcomes == {f"{part} in the file": True for part in ("rows", "types", "cells")}
    assert "our copy" not in notes


@pytest.mark.live
@pytest.mark.parametrize(
    ("misread", "part"),
    [
        (lambda table: table[:-2], "rows"),
        (lambda table: table.astype({"day": "datetime64[s]"}), "types"),
        (lambda table: table.assign(g=table["g"].cat.reorder_categories(["a", "b"])), "types"),
        (lambda table: table.assign(stay=table["stay"] * 86400), "cells"),
    ],
)
def test_a_misread_file_is_a_mismatch(monkeypatch, misread, part):
    run_r(f"function(path) {{{TYPED}; saveRDS(d, path)}}", str(Path("d.rds").absolute()))
    read = tables.read_r_table
    monkeypatch.setattr(tables, "read_r_table", lambda *given: misread(read(*given)))

    assert file_checks("kfold-lm d.rds")[0][f"{part} in the file"] is False


@pytest.mark.live
def test_verify_says_what_r_could_not_read():
    table = pcf.read_table(BOSTON)[["medv", "rm"]][:20]
    table.to_parquet("d.parquet")
    table.assign(day=[f"{day + 1} Feb 2024" for day in range(20)]).to_csv("d.csv", index=False)

    assert file_checks("kfold-lm d.parquet")[0] == {}
    assert "R was given our copy of the table" in file_checks("kfold-lm d.parquet")[1]
    assert "R does not read 'day' unaided" in file_checks("kfold-lm d.csv")[1]


@pytest.mark.live
@pytest.mark.parametrize(
    "command",
    [
        "folds --y medv",
        "folds --scheme timeslice --initial-window 500",
        "kfold-lm",
        "train --formula medv~. --method knn --number 3",
    ],
)
def test_verify(command):
    result = run(f"{command} {BOSTON} --seed 1 --report report.html --json")

    assert result.exit_code == 0, result.output
    assert "verification" in json.loads(result.stdout)
    assert "<html" in Path("report.html").read_text()


@pytest.mark.live
def test_a_mismatch_exits_1(monkeypatch):
    monkeypatch.setattr(
        "pycaretfolds.resampling.strata.text_order", lambda labels: range(len(labels))
    )
    assert run(f"folds {BOSTON} --y medv --seed 1 --verify").exit_code == 1


def process(line, **options):
    command = [sys.executable, "-m", "pycaretfolds", *shlex.split(line)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


@pytest.mark.parametrize(
    ("line", "code"), [(f"folds {BOSTON} --y medv --verify", 2), ("doctor", 1)]
)
def test_a_missing_r_is_never_a_pass(monkeypatch, line, code):
    monkeypatch.setenv("R_HOME", "nowhere")
    with process(line) as running:
        output = running.stdout.read()

    assert running.returncode == code
    assert "install" in output
    assert "Traceback" not in output


def test_redirected_output_is_utf8_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    Path("d.csv").write_text("Łódź,x\n1,2\n3,5\n4,4\n7,9\n", "utf-8")
    with process("kfold-lm d.csv --k 4", encoding="utf-8") as running:
        assert "Łódź ~" in running.stdout.read()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_a_long_run(jobs):
    line = f"train {BOSTON} --formula medv~. --method svmRadial --number 20000 --jobs {jobs}"
    with process(line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as running:
        assert "seed" in running.stdout.readline()
        time.sleep(3)
        running.send_signal(signal.SIGINT)
        try:
            output = running.communicate(timeout=30)[0]
        finally:
            running.kill()

    assert running.returncode in (130, -signal.SIGINT)
    assert "Traceback" not in output

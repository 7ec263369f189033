"""`train --save` and `predict`, as a user types them."""

import csv
import io
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import pycaretfolds as pcf
from pycaretfolds.cli.main import main
from support.saved_cases import CASES, DATA, NEW, SAMPLES

NO_OUTCOME = ("preProcess", "dummyVars", "BoxCoxTrans")


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv")


def run(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def rows(line):
    result = run(line)
    assert result.exit_code == 0, result.output
    return list(csv.reader(io.StringIO(result.stdout)))


def sample(name):
    return shlex.quote(str(SAMPLES / "format-1" / f"{name}.pcf"))


def test_train_saves_what_predict_uses():
    DATA.to_csv("data.csv", index=False)
    run("train data.csv --formula 'y ~ a + b + g' --method lm --number 2 --seed 1 --save m.pcf")

    assert run("predict m.pcf new.csv --output out.csv").stdout == ""
    found = pd.read_csv("out.csv", index_col=0, float_precision="round_trip")["pred"]
    expected = pcf.predict(pcf.lm("y ~ a + b + g", DATA), NEW)
    pd.testing.assert_series_equal(found, expected, check_names=False, rtol=1e-10)


@pytest.mark.parametrize("name", [name for name in CASES if name not in NO_OUTCOME])
def test_every_model_answers_for_every_row(name):
    header, *found = rows(f"predict {sample(name)} new.csv")

    assert [row[:4] for row in [header, *found]] == list(csv.reader(io.StringIO(NEW.to_csv())))
    assert all(row[-1] for row in found[:2] + found[3:])
    assert header[4:] == ["pred"] or name == "glmnet"
    if found[0][-1].isalpha() and name != "glmnet":
        header, *shares = rows(f"predict {sample(name)} new.csv --type prob")
        assert f"prob_{found[0][-1]}" in header
        assert sum(map(float, shares[0][4:])) == pytest.approx(1)


@pytest.mark.parametrize(
    "fit",
    [
        lambda: pcf.gbm("two ~ a + b", "multinomial", DATA, n_minobsinnode=3, seed=1),
        lambda: pcf.ranger("two ~ a + b", DATA, num_trees=9, probability=True, seed=1),
        lambda: pcf.svm("two ~ a + b", DATA, probability=True, seed=1),
        lambda: pcf.nnet("two ~ a + b", DATA, size=1, seed=1),
        lambda: pcf.multinom("two ~ a + b", DATA),
        lambda: pcf.cv_glmnet(DATA[["a", "b"]], DATA["two"], family="binomial", nfolds=3, seed=1),
    ],
)
def test_two_classes(fit):
    pcf.save_model(fit(), "m.pcf")
    Path("new.csv").write_text("a,b\n1.1,4.9\n,2\n4.9,1.1\n")
    classes, shares = rows("predict m.pcf new.csv"), rows("predict m.pcf new.csv --type prob")

    assert [row[2] for row in classes[1::2]] == ["no", "yes"]
    assert shares[0] == ["a", "b", "prob_no", "prob_yes"]
    assert float(shares[1][2]) > 0.5 > float(shares[3][2])


def test_text_stays_text_and_gaps_keep_their_rows():
    Path("new.csv").write_text(
        'id;G;a;b;=note;pred\n001;007;1,50;-2,0;=1+1;x\n002;007;NA;2;"@a;b";\n003;;2;2;-2+3;NA\n'
    )
    header, *found = rows(f"predict {sample('kfoldLM')} new.csv")

    assert header == ["id", "G", "a", "b", "'=note", "pred", ".pred"]
    assert [row[:-1] for row in found] == [
        ["001", "007", "1,50", "-2,0", "'=1+1", "x"],
        ["002", "007", "NA", "2", "'@a;b", ""],
        ["003", "", "2", "2", "'-2+3", "NA"],
    ]
    expected = pcf.predict(pcf.lm("y ~ a + b + g", DATA), {"a": [1.5], "b": [-2], "g": ["007"]})
    assert float(found[0][-1]) == pytest.approx(expected[0])
    assert [row[-1] for row in found[1:]] == ["", ""]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"predict {sample('lm')} new.csv --output new.csv", "would overwrite"),
        (f"predict {sample('lm')} new.csv --type prob", "predicts numbers"),
        (f"predict {sample('dummyVars')} new.csv", "predicts no outcome"),
        (f"predict new.csv {sample('lm')}", "not a file from save_model"),
        ("predict absent.pcf new.csv", "no such file"),
        ("train new.csv --formula 'a ~ b' --save m.rds", "must end in .pcf"),
    ],
)
def test_refusals(line, cause):
    before, result = Path("new.csv").read_bytes(), run(line)

    assert (result.exit_code, Path("new.csv").read_bytes()) == (2, before)
    assert cause in result.output

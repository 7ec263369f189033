"""The scripts in examples/, at a small size, against scikit-learn on the same rows."""

import functools
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_digits
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pycaretfolds import createFolds, sample, set_seed, train, trainControl
from support.checks import assert_close

EXAMPLES = Path(__file__).parents[1] / "examples"

pytestmark = pytest.mark.filterwarnings("error::pycaretfolds.CaretWarning")


@functools.cache
def example(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


def test_titanic(tmp_path, capsys):
    picture = tmp_path / "accuracy.svg"
    ranking, coefficients = example("titanic").main(["--trees", "20", "--plot", str(picture)])

    assert len(ranking) == 8
    assert ranking["mean"].is_monotonic_decreasing
    assert "Accuracy over 10 folds" in capsys.readouterr().out
    assert all(name in picture.read_text("utf-8") for name in ranking.index)
    # A published run on other folds has these accuracies.
    for name, published in {"forest": 0.814, "logistic": 0.787}.items():
        mean, sd = ranking.loc[name]
        assert abs(mean - published) < 2 * sd / np.sqrt(10)
    assert coefficients.nsmallest(3).index.tolist() == ["Sexmale", "Pclass", "Age"]

    table = pd.read_csv(EXAMPLES / "data" / "titanic.csv")
    x = table[["Pclass", "Age", "Fare"]].assign(
        male=table["Sex"] == "male", alone=table["SibSp"] + table["Parch"] == 0
    )
    y = table["Survived"].astype("category")
    control = trainControl("repeatedcv", 10, 1)
    folds = train(x[["Fare"]], y, GaussianNB(), trControl=control, seed=1).control.index
    # As caret does, scale by the known ages and then fill in the rest.
    for name, model in {"logistic": LogisticRegression(), "naive Bayes": GaussianNB()}.items():
        pipeline = make_pipeline(StandardScaler(), SimpleImputer(strategy="median"), model)
        assert_close(ranking.loc[name, "mean"], cross_val_score(pipeline, x, y, cv=folds).mean())


def test_small_samples(capsys):
    errors = example("small_samples").main(["--seeds", "12"])

    assert errors.shape == (12, 12)
    gain = errors["createFolds", "RMSE", "pooled"] - errors["createFolds", "RMSE", "mean"]
    assert f"{gain.mean():.2f} ± {gain.std() / np.sqrt(12):.2f}" in capsys.readouterr().out
    # Over one set of predictions, 1 - SSE/SST falls as RMSE rises, so both choose alike.
    pooled = errors.xs("pooled", axis=1, level=2).swaplevel(axis=1)
    assert_close(pooled["1 - SSE/SST"], pooled["RMSE"])
    # Even on sorted rows, pooling never settles for a model that is no better than the mean.
    assert pooled.mean().max() < 0.85 * load_diabetes().target.std()


def test_beating_the_holdout(tmp_path, capsys):
    picture = tmp_path / "gaps.png"
    arguments = ["--trials", "8", "--rows", "100", "--k", "2", "10", "--plot", str(picture)]
    runs = example("beating_the_holdout").main(arguments)

    assert runs["k"].tolist() == [2, 10] * 8
    gaps = runs.set_index("k").abs().groupby("k").mean()
    assert gaps.loc[10, "k-fold"] < gaps.loc[10, "hold-out"]
    assert f"{100 * gaps.loc[10, 'k-fold']:.2f} ± " in capsys.readouterr().out
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_the_gaps_are_those_of_a_plain_loop():
    x, y = load_digits(return_X_y=True)
    drawn = sample(len(y), 90, seed=1)
    set_seed(2)
    gaps = example("beating_the_holdout").gaps(x, pd.Categorical(y), drawn, 3)

    expected = []
    for kept, held in createFolds(["row"] * 90, 3, seed=2).splits():
        is_wrong = SVC().fit(x[drawn[kept]], y[drawn[kept]]).predict(x) != y
        expected.append(is_wrong[drawn[held]].mean() - np.delete(is_wrong, drawn).mean())
    assert_close([gaps["hold-out"], gaps["k-fold"]], [expected[0], np.mean(expected)])

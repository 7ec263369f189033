"""What `trainControl("oob")` asks of a model, and what it refuses. The forests hold it to caret."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import (
    CaretWarning,
    Fit,
    InputError,
    Model,
    Stream,
    confusionMatrix,
    resamples,
    train,
    trainControl,
)

DATA = pd.DataFrame({"y": np.arange(20.0) % 7, "x": np.arange(20.0)})


class Zeros(Fit):
    def predict(self, x, streams):
        return np.zeros((1, len(x)))


@dataclass(frozen=True)
class Drawing(Model):
    """Its out-of-bag error is its first draw."""

    name, label, parameters, has_out_of_bag = "drawing", "A Draw", ("size",), True

    def grid(self, sample, length, random, stream):
        return pd.DataFrame({"size": np.arange(length)})

    def fit(self, sample, candidates, streams):
        return Zeros()

    def out_of_bag_scores(self, sample, candidate, stream):
        return {"RMSE": stream.uniforms(1)[0], "rows": len(sample.y)}


def test_each_candidate_is_fitted_once_to_all_rows_on_its_own_seed():
    control = trainControl("oob", seeds=[[3, 1, 2], 4], savePredictions=True)
    model = train("y ~ x", DATA, Drawing(), trControl=control)

    assert model.results["RMSE"].tolist() == [Stream(seed).uniforms(1)[0] for seed in (3, 1, 2)]
    assert model.results["rows"].tolist() == [20] * 3
    assert model.bestTune["size"].item() == model.results["RMSE"].idxmin()
    assert (model.resample, model.pred, len(model.control.index)) == (None, None, 0)
    assert "No pre-processing\nResampling results across" in str(model)


def test_what_needs_resamples_is_refused():
    control = trainControl("oob")
    model = train("y ~ x", DATA, Drawing(), trControl=control)
    with pytest.raises(InputError, match="lm has no out-of-bag scores"):
        train("y ~ x", DATA, "lm", trControl=control)
    with pytest.raises(InputError, match="`folds` cannot be combined"):
        train("y ~ x", DATA, Drawing(), trControl=control, folds=4)
    with pytest.raises(InputError, match="oneSE"):
        train("y ~ x", DATA, Drawing(), trControl=trainControl("oob", selectionFunction="oneSE"))
    with pytest.raises(InputError, match="no scores per resample"):
        resamples([model, model])
    with pytest.raises(InputError, match='"oob"'):
        confusionMatrix(model)


def test_an_index_is_ignored_with_a_warning():
    with pytest.warns(CaretWarning, match='ignored by method="oob"'):
        control = trainControl("oob", index={"first": range(10)})
    assert train("y ~ x", DATA, Drawing(), trControl=control).results["rows"].eq(20).all()

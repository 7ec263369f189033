"""One model's scores per resample, and its predictions."""

import numpy as np
import pytest
from plots.drawn import assert_legible, legend_names, points, row_names

from pycaretfolds import InputError, kfoldLM, train, trainControl
from pycaretfolds.plots import plot_predictions, plot_rsquared, plot_scores
from support.checks import assert_close


def tuned(cars, method="cv", **control):
    """Fit a model whose chosen candidate is neither first nor last, in the grid or the results."""
    control = trainControl(method, 4, **control)
    model = train(
        "mpg ~ wt", cars, "knn", tuneGrid={"k": [20, 15, 4, 1]}, trControl=control, seed=1
    )
    assert model.bestTune["k"].item() == 4
    return model


@pytest.mark.parametrize("metric", ["Rsquared", "RsquaredTraditional"])
def test_training_and_held_out_rsquared_share_their_folds_row(ax, fit, metric):
    plot_rsquared(fit, metric=metric, ax=ax)

    assert row_names(ax) == list(fit.folds)
    assert_close(points(ax, "Training"), [fit.resample["TrainRsquared"], range(4)])
    assert_close(points(ax, "Held out"), [fit.resample[metric], range(4)])
    assert_close(points(ax, "Held out mean")[0, :1], fit.results[metric])
    assert_close(points(ax, "Pooled")[0, :1], fit.pooled[metric])


@pytest.mark.parametrize("metric", ["Rsquared", "RsquaredTraditional"])
def test_leave_one_out_has_only_a_pooled_rsquared(ax, leave_one_out, metric):
    plot_rsquared(leave_one_out, metric=metric, ax=ax)

    pooled = leave_one_out.pooled[metric].item()
    assert [name for name in legend_names(ax) if "Held" in name] == [
        f"Held out, pooled {pooled:.3f}"
    ]


def test_the_mean_covers_resamples_that_are_not_drawn(ax, cars):
    fit = kfoldLM(cars, 5, "mpg ~ wt", repeats=50, seed=1)
    plot_scores(fit, ax=ax)

    assert points(ax, "Held out").shape == (2, 200)
    assert ax.get_title() == "200 of 250 resamples"
    assert_close(points(ax, "Held out mean")[0, :1], fit.results["RMSE"])
    assert_legible(ax)


@pytest.mark.parametrize("kept", ["final", "all"])
def test_scores_are_the_chosen_candidates(ax, cars, kept):
    plot_scores(tuned(cars, returnResamp=kept), metric="MAE", ax=ax)
    assert_close(points(ax, "Held out")[0], tuned(cars).resample["MAE"])


def test_scores_that_do_not_exist_are_refused(ax, cars, leave_one_out):
    with pytest.raises(InputError, match="no scores per resample"):
        plot_scores(tuned(cars, "LOOCV"), ax=ax)
    with pytest.raises(InputError, match="Rsquared is undefined throughout"):
        plot_scores(leave_one_out, metric="Rsquared", ax=ax)
    with pytest.raises(InputError, match="Did you mean 'RMSE'"):
        plot_scores(leave_one_out, metric="rmse", ax=ax)


def test_observed_is_drawn_against_predicted_on_equal_axes(ax, fit):
    plot_predictions(fit, ax=ax)

    assert_close(points(ax, "Predictions"), fit.pred[["pred", "obs"]].T)
    assert ax.get_xlim() == ax.get_ylim()
    assert f"RMSE {fit.pooled['RMSE'].item():.3g}" in ax.get_title()


@pytest.mark.parametrize(
    ("method", "saved"), [("cv", "final"), ("cv", "all"), ("boot", "all"), ("LOOCV", "none")]
)
def test_predictions_are_the_chosen_candidates(ax, cars, method, saved):
    model = tuned(cars, method, savePredictions=saved)
    plot_predictions(model, ax=ax)
    assert_close(points(ax, "Predictions"), model.pred.query("k == 4")[["pred", "obs"]].T)


def test_incomplete_pairs_are_left_out_and_a_constant_has_no_rsquared(ax):
    plot_predictions([2, 2, None, 2], [2, 2, 3, None], ax=ax)
    assert ax.get_title() == "2 predictions: RMSE 0"
    assert ax.get_xlim()[0] < 2 < ax.get_xlim()[1]


def test_a_million_predictions_are_counted_in_bins(ax):
    pred, noise = np.random.RandomState(0).normal(size=(2, 1_000_000))
    obs = 2 * pred + noise
    (image,) = plot_predictions(pred, obs, ax=ax).images

    expected, *_ = np.histogram2d(obs, pred, 100, [ax.get_ylim(), ax.get_xlim()])
    assert_close(image.get_array().filled(0), expected)
    assert (image.origin, tuple(image.get_extent())) == ("lower", ax.get_xlim() + ax.get_ylim())
    assert_legible(ax)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "unless `obs` is given"),
        (([1, 2], [1]), "one value per row"),
        ((["a", "b"], ["a", "a"]), "use plot_confusion"),
        (([1, None], [None, 2]), "every pair has a missing value"),
        (([1, np.inf], [1, 2]), "infinite"),
    ],
)
def test_bad_vectors_are_refused(ax, arguments, message):
    with pytest.raises(InputError, match=message):
        plot_predictions(*arguments, ax=ax)


def test_a_model_without_predictions_says_how_to_keep_them(ax, cars):
    with pytest.raises(InputError, match="savePredictions"):
        plot_predictions(tuned(cars), ax=ax)

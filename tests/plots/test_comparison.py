"""Resamples and their differences."""

import numpy as np
import pytest
from plots.drawn import artist, assert_legible, legend_names, points, row_names, spans
from scipy.stats import ttest_1samp

from pycaretfolds import InputError, kfoldLM, resamples
from pycaretfolds.plots import offscreen_axes, plot_differences, plot_resamples
from support.checks import assert_close


def intervals(ax):
    """Map each row's name to its kind, and its lower end, estimate and upper end."""
    found = {}
    for lines in ax.collections:
        kind = lines.get_label()
        for (lower, upper), (estimate, row) in zip(spans(lines), points(ax, kind).T, strict=True):
            found[row_names(ax)[int(row)]] = kind, [lower, estimate, upper]
    return found


@pytest.mark.parametrize(("given", "metric"), [(None, "RMSE"), ("Rsquared", "Rsquared")])
def test_each_model_has_its_scores_on_its_row_in_the_order_given(ax, compared, given, metric):
    plot_resamples(compared, metric=given, ax=ax)

    scores = compared.scores(metric)[row_names(ax)]
    assert row_names(ax) == ["weight", "gears", "both"]
    assert_close(points(ax, "Mean"), [scores.mean(), range(3)])
    assert_close(spans(artist(ax, "Middle half")), scores.quantile([0.25, 0.75]).T)
    values, heights = points(ax, "Resample")
    for row, name in enumerate(scores):
        assert_close(values[heights.round() == row], scores[name])


def test_each_mean_has_its_confidence_interval(ax, compared):
    plot_resamples(compared, conf_level=0.9, ax=ax)

    scores = compared.scores("RMSE")
    expected = [ttest_1samp(scores[name], 0).confidence_interval(0.9) for name in scores]
    assert_close(spans(artist(ax, "90% interval")), expected)
    assert legend_names(ax)[:2] == ["Mean", "90% interval"]


def test_each_pair_has_its_interval_marked_by_whether_it_holds_zero(ax, compared):
    differences = compared.diff()
    drawn = intervals(plot_differences(differences, metric="MAE", ax=ax))

    assert {kind for kind, _ in drawn.values()} == {"Excludes 0", "Includes 0"}
    assert ax.get_title() == "98.333% intervals (Bonferroni, 3 pairs)"
    for test in differences.statistics.query("metric == 'MAE'").itertuples():
        kind, values = drawn[f"{test.model1} − {test.model2}"]
        assert_close(values, [test.lower, test.estimate, test.upper])
        assert (kind == "Excludes 0") == (test.p_adjusted < 0.05)


def test_against_one_model_turns_pairs_round(ax, compared):
    differences = compared.diff("RMSE", adjustment="none")
    before = differences.statistics.copy()
    drawn = intervals(plot_differences(differences, against="gears", ax=ax))

    tests = before.set_index(["model1", "model2"])[["lower", "estimate", "upper"]]
    assert set(drawn) == {"weight − gears", "both − gears"}
    assert_close(drawn["weight − gears"][1], tests.iloc[0])
    assert_close(drawn["both − gears"][1], -tests.iloc[2, ::-1])
    assert ax.get_title() == "95% intervals"
    assert differences.statistics.equals(before)


def test_one_resample_gives_no_interval(ax, cars):
    split = [(np.arange(20), np.arange(20, 32))]
    fits = [kfoldLM(cars, formula=formula, folds=split) for formula in ("mpg ~ wt", "mpg ~ hp")]
    assert legend_names(plot_differences(resamples(fits).diff(), ax=ax)) == ["No interval"]
    assert "95% interval" not in legend_names(plot_resamples(resamples(fits), ax=offscreen_axes()))


def test_ten_models_with_long_names_over_100_resamples_all_keep_their_names(cars):
    fits = {
        f"a model with a very long name that uses {name} and nothing else besides": kfoldLM(
            cars, 5, f"mpg ~ {name}", repeats=20, seed=1
        )
        for name in cars.columns[1:]
    }
    for draw, result, rows in (
        (plot_resamples, resamples(fits), 10),
        (plot_differences, resamples(fits).diff("RMSE"), 45),
    ):
        ax = draw(result, ax=offscreen_axes())
        assert len(set(row_names(ax))) == rows
        assert_legible(ax)


def test_bad_input_is_refused(ax, compared, leave_one_out):
    with pytest.raises(InputError, match="a result of resamples"):
        plot_differences(compared, ax=ax)
    with pytest.raises(InputError, match="Did you mean 'gears'"):
        plot_differences(compared.diff(), against="gear", ax=ax)
    with pytest.raises(InputError, match="Rsquared is undefined throughout"):
        plot_resamples(resamples([leave_one_out] * 2), metric="Rsquared", ax=ax)

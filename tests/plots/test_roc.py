"""What `plot_roc` draws."""

import numpy as np
import pytest

from pycaretfolds import InputError, coords, roc
from pycaretfolds.plots import offscreen_axes, plot, plot_roc, save_plot
from support.datasets import dataset

CARS = dataset("mtcars")
CURVES = roc("am ~ wt + hp + qsec", CARS, quiet=True)


def curves_on(ax):
    return [line for line in ax.lines if line.get_gid() == "roc"]


def test_curves_share_axes_whether_given_together_or_added():
    together, added = plot(CURVES, ax=offscreen_axes()), offscreen_axes()
    for curve in CURVES.values():
        plot(curve, ax=added)

    for ax in together, added:
        for line, curve in zip(curves_on(ax), CURVES.values(), strict=True):
            np.testing.assert_array_equal(line.get_xydata(), coords(curve, ret=["sp", "se"]))
        names = [text.get_text() for text in ax.get_legend().get_texts()]
        assert names == [f"{name} (AUC {curve.auc:.3f})" for name, curve in CURVES.items()]
        assert len({line.get_color() for line in curves_on(ax)}) == 3
        assert (len(ax.lines), ax.xaxis_inverted(), ax.get_xlabel()) == (4, True, "Specificity")


def test_add_draws_on_the_current_axes():
    first = plot(CURVES["wt"])
    assert plot(CURVES["hp"], add=True, col="red") is first
    assert [line.get_color() for line in curves_on(first)][1:] == ["red"]


def test_legacy_axes_count_up_and_the_best_threshold_is_marked():
    curve = roc("am ~ wt", CARS, percent=True, quiet=True)
    ax = plot_roc(curve, legacy_axes=True, print_thres="best", ax=offscreen_axes())

    assert ax.get_xlabel() == "100 - Specificity (%)"
    assert ax.xaxis.get_major_formatter()(80) == "20"
    assert [list(text.xy) for text in ax.texts] == coords(curve, "best").values[:, 1:].tolist()
    with pytest.raises(InputError, match="percent=True, or none"):
        plot_roc(CURVES["wt"], ax=ax)


def test_a_long_or_odd_name_keeps_its_area(tmp_path):
    ax = save_plot({"_$a$ " + "long " * 20: CURVES["wt"]}, tmp_path / "roc.png")
    assert ax.get_legend().get_texts()[0].get_text().endswith(f"(AUC {CURVES['wt'].auc:.3f})")


def test_anything_else_is_refused():
    with pytest.raises(InputError, match="a result of roc"):
        plot_roc([0, 1])

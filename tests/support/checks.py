"""Comparisons with R's answers."""

import numpy as np

from pycaretfolds.core.tolerances import EXACT


def assert_close(ours, theirs, tolerance=EXACT):
    """Shapes and missing values match; gaps are absolute up to 1 and relative above."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    assert ours.shape == theirs.shape
    np.testing.assert_array_equal(np.isnan(ours), np.isnan(theirs), err_msg="missing values differ")
    scale = np.maximum(1, np.abs(np.nan_to_num(theirs, posinf=1, neginf=1)))
    np.testing.assert_allclose(ours / scale, theirs / scale, rtol=0, atol=tolerance)

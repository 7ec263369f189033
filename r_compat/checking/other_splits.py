"""Comparing the results of boot's `cv.glm`."""

from pycaretfolds.stats.cross_validation import CvGlm
from r_compat.checking.check import Check, compare_values
from r_compat.checking.rows import compare_folds


def compare_cv_glm(ours: CvGlm, theirs: CvGlm) -> list[Check]:
    return [
        compare_values("K", ours.K, theirs.K),
        *compare_folds(ours.folds, theirs.folds),
        compare_values("delta", ours.delta, theirs.delta),
    ]

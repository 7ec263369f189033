"""Comparing ROC curves and tests of them."""

from pycaretfolds.stats.roc.results import Roc, RocTest
from r_compat.checking.check import Check, compare_labels, compare_values, total


def compare_curves(ours: Roc, theirs: Roc) -> list[Check]:
    sides = ([*curve.levels, curve.direction] for curve in (ours, theirs))
    parts = ("controls", "cases", "thresholds", "sensitivities", "specificities", "area", "ci")
    return [compare_labels("levels and direction", *sides), *_compare_parts(ours, theirs, parts)]


def compare_named_curves(ours: dict[str, Roc], theirs: dict[str, Roc]) -> list[Check]:
    """Compare what a formula with several predictors gives."""
    shared = [name for name in ours if name in theirs]
    checks = [(name, one) for name in shared for one in compare_curves(ours[name], theirs[name])]
    return [compare_labels("predictors", ours, theirs), total("curves", checks)]


def compare_tests(ours: RocTest, theirs: RocTest) -> list[Check]:
    sides = ([test.method, test.alternative] for test in (ours, theirs))
    parts = ("estimate", "statistic", "parameter", "p_value", "conf_int")
    return [compare_labels("kind of test", *sides), *_compare_parts(ours, theirs, parts)]


def _compare_parts(ours: object, theirs: object, names: tuple[str, ...]) -> list[Check]:
    pairs = {name: (getattr(ours, name), getattr(theirs, name)) for name in names}
    return [
        compare_values(name, *pair)
        for name, pair in pairs.items()
        if any(side is not None for side in pair)
    ]

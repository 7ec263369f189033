"""A formula's left side as the numbers that `lm` or a glm's family fits."""

from dataclasses import replace

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.formula.design import Design
from pycaretfolds.formula.values import Basis, Numbers, to_factor
from pycaretfolds.stats.families import Family
from pycaretfolds.stats.observations import Observations

_NEARLY_WHOLE = 1e-3


def observations(
    design: Design, rows: IntArray | None, weights: FloatArray | None, family: Family | None
) -> Observations:
    """Take these complete rows, or all. `family` is None for `lm`."""
    outcome, name = design.outcome, design.response_name
    if outcome is None:
        raise InputError('`formula` must have a response on its left, as in "y ~ x".')
    if isinstance(outcome, Numbers):
        return Observations.of_design(design, rows, outcome.values, weights)
    is_binomial = family is not None and family.is_binomial
    if isinstance(outcome, Basis):
        if not is_binomial or len(outcome.columns) != 2:
            raise InputError(
                f"The response must be one column, or cbind(successes, failures) in a binomial "
                f"glm, but {name} has {len(outcome.columns)}. Fit a model to each."
            )
        successes, failures = outcome.columns
        found = Observations.of_design(design, rows, successes, weights)
        return _with_trials(found, failures if rows is None else failures[rows], str(name))
    if not is_binomial:
        raise InputError(
            f"The response must be numbers, but `{name}` holds classes. Convert it, or for two "
            'classes use glm(formula, "binomial", data).'
        )
    classes = to_factor(outcome, str(name))
    present = np.unique(classes.codes if rows is None else classes.codes[rows])
    _check_classes([classes.levels[code] for code in present], str(name))
    return Observations.of_design(design, rows, (classes.codes != present[0]) * 1.0, weights)


def _check_classes(classes: list[str], name: str) -> None:
    if len(classes) < 2:
        raise InputError(
            f"`{name}` must have two classes, but these rows have only {classes[0]!r}, which R "
            "would silently model as the failure. Fit rows of both classes."
        )
    if len(classes) > 2:
        warn(
            f"`{name}` has {len(classes)} classes, so as in R this models "
            f"{quote_list(classes[1:])} together against {classes[0]!r}."
        )


def _with_trials(found: Observations, failures: FloatArray, name: str) -> Observations:
    if min(found.y.min(), failures.min()) < 0:
        raise InputError(f"The counts in {name} must be zero or more. Is the second one the total?")
    trials = found.y + failures
    shares = np.divide(found.y, trials, out=np.zeros(len(trials)), where=trials > 0)
    return replace(found, y=shares, weights=found.prior_weights * trials, trials=trials)


def suited_to(family: Family, rows: Observations) -> Observations:
    """Check the outcome against the family. A binomial row without weight counts as 0, as in R."""
    if family.is_binomial and rows.weights is not None and rows.trials is None:
        rows = replace(rows, y=np.where(rows.weights > 0, rows.y, 0))
    check_outcome(family, rows.y, rows.weights if rows.trials is None else rows.trials)
    return rows


def check_outcome(family: Family, y: FloatArray, trials: FloatArray | None) -> None:
    """Refuse values outside the family's range, and warn of fractions of a success."""
    outside = ~family.distribution.allows_outcome(y)
    if outside.any():
        raise InputError(
            f"The {family.name} family needs an outcome of {family.distribution.outcomes}, but "
            f"position {outside.argmax()} holds {y[outside.argmax()]:g}. Choose another `family`."
        )
    if family.name == "binomial":
        successes = y if trials is None else y * trials
        if (np.abs(successes - np.round(successes)) > _NEARLY_WHOLE).any():
            warn('non-integer #successes in a binomial glm! family="quasibinomial" allows them.')

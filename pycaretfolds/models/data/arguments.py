"""The two ways to give a model its data: a formula and a table, or x and y."""

from pycaretfolds.core.errors import InputError
from pycaretfolds.formula.terms import Terms


def data_arguments(
    function: str, x: object, y: object, formula: object, data: object
) -> tuple[object, object]:
    """Return the formula's text and the table, or x and y, from wherever in the call they stand."""
    given = [value for value in (formula, x, y, data) if value is not None]
    if len(given) == 2 and (isinstance(given[0], str) or (x is not None and y is not None)):
        return given[0], given[1]
    raise InputError(
        f'{function} needs a formula and data, as in {function}("y ~ .", data), or x and y.'
    )


def check_sides(terms: Terms, needs_predictor: bool = True) -> None:
    """Refuse a formula that lacks a response or a predictor."""
    if terms.response is None:
        raise InputError('The formula must have a response on its left, as in "y ~ x".')
    if needs_predictor and not terms.predictors:
        raise InputError('The formula must have a predictor on its right, as in "y ~ x".')
